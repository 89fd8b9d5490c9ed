//! Chooses the slides of a study's guide by trying each saved query on it.

use super::console::say;
use super::query_runs::{self, Reading};
use crate::server::guide::{Guide, Omission, Slide};
use crate::store::{Database, Examples, SavedQuery, saved_queries};
use anyhow::Result;
use itertools::Itertools;

/// What comes of trying a saved query on a study.
pub enum Trial {
    /// With the first examples that give rows.
    Answered(Slide),
    Empty {
        reason: String,
    },
}

pub fn plan(database: &Database, study: &str) -> Result<Guide> {
    say(&format!("Trying the saved queries on {study}, for the guide"));
    let examples = database.examples(study)?;
    let mut slides = Vec::new();
    let mut omissions = Vec::new();
    for query in saved_queries() {
        match try_query(database, study, query, &examples)? {
            Trial::Answered(slide) => slides.push(slide),
            Trial::Empty { reason } => omissions.push(Omission { name: query.name, reason }),
        }
    }
    Ok(Guide { study: study.into(), slides, omissions, has_captions: database.has_captions(study)? })
}

pub fn try_query(database: &Database, study: &str, query: &'static SavedQuery, examples: &Examples) -> Result<Trial> {
    let defaults = query.bind(&[("study".into(), study.into())])?;
    let readings = query_runs::find(database, query, &defaults)?;
    for reading in &readings {
        if let Reading::Missing(reason) = reading {
            return Ok(Trial::Empty { reason: reason.clone() });
        }
    }
    let needed = query.parameters().filter(|parameter| parameter.needs_example()).map(|parameter| parameter.name);
    let needed = needed.collect_vec();
    if let Some(name) = needed.iter().find(|&&name| examples[name].is_empty()) {
        let what = if *name == "other" { "other study" } else { name };
        return Ok(Trial::Empty { reason: format!("There is no {what} with results to ask about.") });
    }
    for values in needed.iter().map(|&name| &examples[name]).multi_cartesian_product() {
        let mut parameters = defaults.clone();
        parameters.extend(needed.iter().zip(values).map(|(name, value)| (name.to_string(), value.as_str().into())));
        if database.has_rows(query, &parameters)? {
            return Ok(Trial::Answered(Slide { query, parameters, examples: needed }));
        }
    }
    let reason = query_runs::why_empty(database, query, &defaults, &readings)?;
    let reason = if needed.is_empty() { reason } else { format!("No example that was tried has rows. {reason}") };
    Ok(Trial::Empty { reason })
}
