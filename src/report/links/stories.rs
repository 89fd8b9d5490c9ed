//! What the page needs of paths and verdicts.

use crate::links::Model;
use crate::run::Run;
use anyhow::Result;
use serde_json::Value;

pub fn data(_run: &Run, _model: &Model) -> Result<Value> {
    Ok(Value::Null)
}
