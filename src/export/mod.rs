//! A run's results as tables and as GraphML.

pub mod evaluation;
pub mod explanation;
mod graphml;

pub use graphml::graph;

use crate::bayrel::Link;
use crate::deepimv::Prediction;
use crate::row;
use crate::run::Run;
use crate::table::{Cell, Format, Writer};
use anyhow::Result;
use itertools::Itertools;
use std::io::Write;

pub const PAIR_COLUMNS: [&str; 15] = [
    "source",
    "target",
    "probability",
    "q_value",
    "affinity",
    "correlation",
    "specific_correlation",
    "affinity_sd",
    "samples",
    "status",
    "learned_from",
    "source_view",
    "target_view",
    "source_name",
    "target_name",
];

fn pair_row<'a>(run: &'a Run, ends: [(usize, usize); 2], link: &Link) -> Vec<Cell<'a>> {
    let ([(a, i), (b, j)], scores) = (ends.map(|(view, feature)| (&run.study.views[view], feature)), link.scores);
    row![
        &a.features[i],
        &b.features[j],
        scores.probability,
        link.q_value,
        link.affinity,
        scores.correlation,
        scores.specific_correlation,
        link.affinity_sd,
        scores.samples,
        link.status.name(),
        link.taught,
        &a.name,
        &b.name,
        &a.names[i],
        &b.names[j],
    ]
}

/// Best first: the links that were kept, or `all` pairs.
pub fn pairs(run: &Run, all: bool, format: Format, out: &mut dyn Write) -> Result<()> {
    let (model, mut writer) = (run.bayrel()?, Writer::new(out, format, &PAIR_COLUMNS)?);
    let mut write = |links: &[Link]| writer.write_all(links, |link| pair_row(run, model.ends(link), link));
    if all { run.scorer()?.all_pairs(write) } else { write(&model.selection.links) }?;
    writer.finish()
}

pub fn predictions(run: &Run, format: Format, out: &mut dyn Write) -> Result<()> {
    let model = run.deepimv()?;
    let classes = model.target.class_names().into_iter().map(|class| format!("p_{class}")).collect_vec();
    let columns = [
        &["sample", "role", "prediction"].map(String::from)[..],
        &classes,
        &["uncertainty", "views", "disagreement"].map(String::from),
    ]
    .concat();
    let mut writer = Writer::new(out, format, &columns)?;
    writer.write_all(&model.predictions, |prediction: &Prediction| {
        let mut cells = row![&prediction.sample, prediction.role.name(), prediction.value(&model.target)];
        cells.extend(prediction.estimate.values.iter().take(classes.len()).map(|&p| Cell::from(p)));
        cells.extend(row![
            prediction.estimate.uncertainty,
            model.views_of(prediction).join(","),
            prediction.disagreement(&model.target)
        ]);
        cells
    })?;
    writer.finish()
}
