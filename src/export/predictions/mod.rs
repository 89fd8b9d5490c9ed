//! A DeepIMV run's results as tables.

pub mod assessment;

use crate::deepimv::Prediction;
use crate::row;
use crate::run::Run;
use crate::table::{Cell, Format, Writer};
use anyhow::Result;
use itertools::Itertools;
use std::io::Write;

pub fn write(run: &Run, format: Format, out: &mut dyn Write) -> Result<()> {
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
