//! `predict`.

use super::args::Training;
use super::console::{self, say};
use super::prediction_args::PredictArgs;
use super::runs;
use super::studies::{self, Opened};
use super::train::complete;
use crate::export;
use crate::run::Request;
use crate::table::Format;
use crate::work::InMemory;
use anyhow::Result;

pub fn predict(args: PredictArgs, format: Format) -> Result<()> {
    let PredictArgs { run, study, out } = args;
    let (trained, _) = runs::open(&run)?;
    trained.deepimv()?;
    let opened = studies::open(&study)?;
    let request = Request::prediction(&opened.study, &trained)?;
    // In-sample predictions must not replace the out-of-fold ones on the samples.
    let is_own_study = opened.study.name == trained.study.name;
    let run = if out.is_some() || (opened.imported.is_some() && !is_own_study) {
        complete(
            request,
            Opened { imported: opened.imported.filter(|_| !is_own_study), ..opened },
            &Training { out, ..Training::default() },
        )?
    } else {
        request.notes.iter().for_each(|note| say(note));
        request.train(opened.study, tch::Device::Cpu, &InMemory)?
    };
    export::predictions::write(&run.expect("not a shard"), format, &mut console::out_as(format)?)
}
