//! A DeepIMV run's results as tables.

pub mod assessment;
pub mod explanation;
mod screen;

use crate::deepimv::{Kind, Model, Prediction, Single, view_names};
use crate::run::Run;
use crate::table::row;
use crate::table::{Cell, Format, Writer};
use anyhow::Result;
use std::io::Write;

pub fn write(run: &Run, format: Format, out: &mut dyn Write) -> Result<()> {
    match run.deepimv()? {
        Model::Single(model) => {
            let mut writer = Writer::new(out, format, &columns(model))?;
            writer.write_all(&model.predictions, |prediction| cells(model, prediction))?;
            writer.finish()
        }
        Model::Screen(model) => screen::write(model, format, out),
    }
}

pub fn columns(model: &Single) -> Vec<String> {
    let mut columns = ["sample", "role", "prediction"].map(String::from).to_vec();
    columns.extend(model.target.class_names().iter().map(|class| format!("p_{class}")));
    columns.extend(["uncertainty", "views", "disagreement"].map(String::from));
    match model.target.kind {
        Kind::Classes(_) => columns.push("possible_classes".into()),
        Kind::Number => columns.extend(["low", "high"].map(String::from)),
        Kind::Survival => {
            columns.push("hazard_ratio".into());
            columns.extend(model.settings.at.iter().map(|time| format!("survival_{time}")));
            columns.push("event_free_until".into());
        }
    }
    columns.push("unusual_views".into());
    columns
}

/// In the order of [`columns`].
pub fn cells<'a>(model: &Single, prediction: &'a Prediction) -> Vec<Cell<'a>> {
    let target = &model.target;
    let Prediction { estimate, bounds, .. } = prediction;
    let mut cells = row![&prediction.sample, prediction.role.name(), prediction.value(target)];
    cells.extend(estimate.values.iter().take(target.classes().len()).map(|&p| Cell::from(p)));
    cells.extend(row![estimate.uncertainty, model.views_of(prediction).join(","), prediction.disagreement(target)]);
    match target.kind {
        Kind::Classes(_) => cells.push(prediction.possible_classes(target).join(";").into()),
        Kind::Number => cells.extend(row![bounds.low, bounds.high]),
        Kind::Survival => {
            cells.push(prediction.hazard_ratio(target).into());
            cells.extend(bounds.survival.iter().map(|&chance| Cell::from(chance)));
            cells.push(bounds.low.into());
        }
    }
    cells.push(view_names(&model.views, &prediction.unusual).join(",").into());
    cells
}
