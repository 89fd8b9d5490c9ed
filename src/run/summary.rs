//! A run in plain words, and its headline figures.

use super::{Model, Run, link_summary, prediction_summary};
use anyhow::Result;
use indexmap::IndexMap;

pub type Summary = (Vec<String>, IndexMap<String, Option<f64>>);

pub fn summarise(run: &Run) -> Result<Summary> {
    Ok(match &run.model {
        Model::Bayrel(model) => (link_summary::lines(&run.study, model)?, link_summary::figures(model)),
        Model::Deepimv(model) => {
            prediction_summary::summarise(model, run.manifest.settings.get("applied_from").and_then(|id| id.as_str()))
        }
    })
}
