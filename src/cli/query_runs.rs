//! The runs that a saved query reads, and why its answer is empty.

use crate::store::{Database, RunDetails, SavedQuery, StoredRun};
use crate::study::Options;
use crate::wording::suggestion;
use anyhow::Result;
use itertools::Itertools;

pub enum Reading {
    Found(Box<StoredRun>, RunDetails),
    /// With what to do about it.
    Missing(String),
}

fn text<'a>(parameters: &'a Options, name: &str) -> Option<&'a str> {
    parameters.get(name)?.as_str()
}

/// One for each study and model that the query names.
pub fn find(database: &Database, saved: &SavedQuery, parameters: &Options) -> Result<Vec<Reading>> {
    let runs = database.runs()?;
    let studies = ["study", "other"].into_iter().filter_map(|name| text(parameters, name));
    let mut readings = Vec::new();
    for (place, (study, model)) in studies.cartesian_product(saved.models().collect_vec()).enumerate() {
        let id = text(parameters, "run").filter(|_| place == 0);
        let target = text(parameters, "target").filter(|_| model == "deepimv");
        let screen = saved.reads_screen().filter(|_| model == "deepimv");
        let is_meant = |run: &&StoredRun| {
            (run.study == study && run.model == model && run.status == "complete")
                && id.is_none_or(|id| run.id == id)
                && target.is_none_or(|target| run.target.as_deref() == Some(target))
                && screen.is_none_or(|screen| run.is_screen == screen)
        };
        if let Some(run) = runs.iter().rfind(is_meant) {
            readings.push(Reading::Found(Box::new(run.clone()), database.run_details(&run.id)?));
            continue;
        }
        database.ensure_study(study)?;
        let which = id.map(|id| format!(" with the id {id}")).or(target.map(|target| format!(" of {target}")));
        let (kind, command) = match (model, screen) {
            ("contrast", _) => ("", "contrast".to_owned()),
            (_, Some(true)) => (" that predicts a whole view", format!("train {model} --target-view")),
            (_, Some(false)) => (" that predicts one target", format!("train {model} --target")),
            (_, None) => ("", format!("train {model}")),
        };
        readings.push(Reading::Missing(format!(
            "The study {study} has no complete {model} run{}{kind}. See `omilink runs list` and `omilink {command}`.",
            which.unwrap_or_default()
        )));
    }
    Ok(readings)
}

/// For a query whose runs were all found.
pub fn why_empty(
    database: &Database,
    saved: &SavedQuery,
    parameters: &Options,
    readings: &[Reading],
) -> Result<String> {
    for reading in readings {
        let Reading::Found(run, details) = reading else { continue };
        if saved.needs_inferred_links() && details.metrics["passing"].as_f64() == Some(0.0) {
            return Ok(
                "No pair of the run passes the false discovery rate; `omilink runs show` says what it found.".into()
            );
        }
        if run.model != "deepimv" {
            continue;
        }
        if let Some(sample) = text(parameters, "sample")
            && !database.has_predicted(&run.id, sample)?
        {
            return Ok(format!(
                "The run {} has no sample `{sample}`. `omilink export predictions` lists them.",
                run.id
            ));
        }
        if let Some(class) = text(parameters, "class").filter(|class| !details.classes.iter().any(|own| own == class)) {
            let hint = match details.classes.is_empty() {
                true => "its target has no classes".to_owned(),
                false => suggestion(class, details.classes.iter().map(String::as_str)),
            };
            return Ok(format!("The run {} has no class `{class}`: {hint}", run.id));
        }
    }
    Ok(saved.if_empty().into())
}
