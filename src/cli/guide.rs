//! Chooses the slides of a study's guide by trying each saved query on it.

use super::console::say;
use super::query_runs::{self, Reading};
use crate::server::guide::{Guide, Omission, Slide};
use crate::store::{Database, Examples, SavedQuery, saved_queries};
use anyhow::Result;
use itertools::Itertools;

pub fn plan(database: &Database, study: &str) -> Result<Guide> {
    say(&format!("Trying the saved queries on {study}, for the guide"));
    let examples = database.examples(study)?;
    let mut slides = Vec::new();
    let mut omissions = Vec::new();
    for query in saved_queries() {
        match try_query(database, study, query, &examples)? {
            Ok(slide) => slides.push(slide),
            Err(reason) => omissions.push(Omission { name: query.name, reason }),
        }
    }
    Ok(Guide { study: study.into(), slides, omissions, has_captions: database.has_captions(study)? })
}

/// A slide with the first examples that give rows, or why there is none.
pub fn try_query(
    database: &Database,
    study: &str,
    query: &'static SavedQuery,
    examples: &Examples,
) -> Result<Result<Slide, String>> {
    let defaults = query.bind(&[("study".into(), study.into())])?;
    let readings = query_runs::find(database, query, &defaults)?;
    if let Some(Reading::Missing(reason)) = readings.iter().find(|reading| matches!(reading, Reading::Missing(_))) {
        return Ok(Err(reason.clone()));
    }
    let needed = query.parameters().filter(|parameter| parameter.needs_example()).map(|parameter| parameter.name);
    let needed = needed.collect_vec();
    if let Some(name) = needed.iter().find(|&&name| examples[name].is_empty()) {
        let what = if *name == "other" { "other study" } else { name };
        return Ok(Err(format!("There is no {what} with results to ask about.")));
    }
    for values in needed.iter().map(|&name| &examples[name]).multi_cartesian_product() {
        let mut parameters = defaults.clone();
        parameters.extend(needed.iter().zip(values).map(|(name, value)| (name.to_string(), value.as_str().into())));
        if database.has_rows(query, &parameters)? {
            return Ok(Ok(Slide { query, parameters, examples: needed }));
        }
    }
    let reason = query_runs::why_empty(database, query, &defaults, &readings)?;
    Ok(Err(if needed.is_empty() { reason } else { format!("No example that was tried has rows. {reason}") }))
}
