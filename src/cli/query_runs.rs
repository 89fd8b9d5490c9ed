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

/// What a query asks of a run. `None` is no condition.
struct Wanted<'a> {
    study: &'a str,
    model: &'a str,
    id: Option<&'a str>,
    target: Option<&'a str>,
    is_screen: Option<bool>,
}

impl Wanted<'_> {
    fn is_met_by(&self, run: &StoredRun) -> bool {
        (run.study == self.study && run.model == self.model && run.status == "complete")
            && self.id.is_none_or(|id| run.id == id)
            && self.target.is_none_or(|target| run.target.as_deref() == Some(target))
            && self.is_screen.is_none_or(|is_screen| run.is_screen == is_screen)
    }

    /// Says that no run meets it, and how to make one.
    fn absence(&self) -> String {
        let Self { study, model, .. } = *self;
        let which = match (self.id, self.target) {
            (Some(id), _) => format!(" with the id {id}"),
            (None, Some(target)) => format!(" of {target}"),
            (None, None) => String::new(),
        };
        let (kind, command) = match (model, self.is_screen) {
            ("contrast", _) => ("", "contrast".to_owned()),
            (_, Some(true)) => (" that predicts a whole view", format!("train {model} --target-view")),
            (_, Some(false)) => (" that predicts one target", format!("train {model} --target")),
            (_, None) => ("", format!("train {model}")),
        };
        format!(
            "The study {study} has no complete {model} run{which}{kind}. See `omilink runs list` and `omilink {command}`."
        )
    }
}

/// One for each study and model that the query names.
pub fn find(database: &Database, saved: &SavedQuery, parameters: &Options) -> Result<Vec<Reading>> {
    let runs = database.runs()?;
    let studies = ["study", "other"].into_iter().filter_map(|name| text(parameters, name));
    let mut readings = Vec::new();
    for (study, model) in studies.cartesian_product(saved.models().collect_vec()) {
        let mut wanted = Wanted { study, model, id: None, target: None, is_screen: None };
        // `run` chooses only the first of them.
        if readings.is_empty() {
            wanted.id = text(parameters, "run");
        }
        if model == "deepimv" {
            wanted.target = text(parameters, "target");
            wanted.is_screen = saved.reads_screen();
        }
        // As cypher/parts/latest-first.cypher orders them.
        let latest = runs.iter().filter(|run| wanted.is_met_by(run)).max_by_key(|run| (!run.is_subgroup, &run.created));
        if let Some(latest) = latest {
            readings.push(Reading::Found(Box::new(latest.clone()), database.run_details(&latest.id)?));
        } else {
            database.ensure_study(study)?;
            readings.push(Reading::Missing(wanted.absence()));
        }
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
            let hint = if details.classes.is_empty() {
                "its target has no classes".to_owned()
            } else {
                suggestion(class, details.classes.iter().map(String::as_str))
            };
            return Ok(format!("The run {} has no class `{class}`: {hint}", run.id));
        }
    }
    Ok(saved.if_empty().into())
}
