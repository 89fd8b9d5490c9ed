//! Which samples come from one subject, and so are not independent.
//!
//! A column's name, or the form of the ids, can say so outright. Other columns and parts of the ids count only
//! where the measurements confirm them. The measurements alone show samples that are nearly identical.

mod columns;
mod grouping;
mod ids;
mod likeness;
mod time;
mod twins;

use super::Study;
use anyhow::{Context, Result};
use grouping::Grouping;
use itertools::Itertools;
use likeness::Likeness;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use time::Timeline;

/// The value of the key `subject` that takes every sample as independent.
const NONE: &str = "none";
const OVERRIDE: &str = "In the study file, subject = \"COLUMN\" or subject = \"none\" overrides that";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Subjects {
    /// The sample ids of each subject that has several, in the order of time where that is known.
    pub repeated: Vec<Vec<String>>,
    /// The sample column that names them, if one does.
    pub column: Option<String>,
    /// The sample column that orders each subject's samples. Without one, their ids do.
    #[serde(default)]
    pub time: Option<String>,
    /// All samples are one subject's, over time. `repeated` then has one entry, and folds must be stretches of it.
    #[serde(default)]
    pub is_single_series: bool,
    /// What showed them, in words.
    #[serde(default)]
    sources: Vec<String>,
}

impl Subjects {
    /// The places among `ids` of each subject's samples, in the order of time. Every place is in one.
    pub fn among(&self, ids: &[&str]) -> Vec<Vec<usize>> {
        let mut places: HashMap<&str, usize> = ids.iter().copied().zip(0..).collect();
        let mut subjects = Vec::new();
        for samples in &self.repeated {
            subjects.push(samples.iter().filter_map(|id| places.remove(id.as_str())).collect_vec());
        }
        subjects.retain(|samples| !samples.is_empty());
        subjects.extend(places.into_values().map(|place| vec![place]));
        subjects.sort();
        subjects
    }

    /// What was found, and how to override it. `None` where every sample stands alone.
    pub fn describe(&self) -> Option<String> {
        let example = crate::wording::examples(self.repeated.first()?);
        let samples: usize = self.repeated.iter().map(Vec::len).sum();
        let found = match self.repeated.len() {
            _ if self.is_single_series => format!("The {samples} samples are one series in time"),
            1 => format!("{samples} samples ({example}) are of one subject"),
            subjects => format!("{samples} samples are repeats of {subjects} subjects (one has {example})"),
        };
        let order = self.time.as_ref().map(|time| format!(", in the order of {time}")).unwrap_or_default();
        Some(format!("{found}{order}. That is by {}. {OVERRIDE}", self.sources.join(", and ")))
    }
}

impl Study {
    /// The column that the study file names as `subject`.
    pub fn subject_column(&self) -> Result<Option<(&str, &[serde_json::Value])>> {
        let Some(name) = self.plan.subject.as_deref().filter(|&name| name != NONE) else { return Ok(None) };
        let values = self.samples.column(name).context("subject is a column of the samples, or \"none\"")?;
        Ok(Some((name, values)))
    }

    pub fn subjects(&self) -> Result<Subjects> {
        let groupings = match self.subject_column()? {
            Some((name, values)) => vec![columns::grouping(name, values)],
            None if self.plan.subject.is_some() => Vec::new(),
            None => find(self),
        };
        let ids = &self.samples.ids;
        let mut groups = Vec::new();
        let mut used: Vec<Grouping> = Vec::new();
        for grouping in groupings.into_iter().filter(Grouping::has_repeats) {
            let merged = grouping::merge(ids.len(), groups.iter().chain(&grouping.groups));
            // Crossed columns, such as donors and cell lines, would leave nothing independent.
            if merged.len() > 1 || groups.len() <= 1 {
                groups = merged;
                used.push(grouping);
            }
        }
        let timeline = Timeline::within(&self.samples, &groups);
        for group in &mut groups {
            timeline.sort(group);
        }
        Ok(Subjects {
            repeated: groups.iter().map(|group| group.iter().map(|&s| ids[s].clone()).collect()).collect(),
            column: used.iter().find_map(|grouping| grouping.column.clone()),
            time: timeline.column.map(str::to_owned),
            is_single_series: groups.first().is_some_and(|group| group.len() == ids.len()),
            sources: used.into_iter().map(|grouping| grouping.source).collect(),
        })
    }
}

fn find(study: &Study) -> Vec<Grouping> {
    let samples = &study.samples;
    let likeness = Likeness::of(study);
    let named = columns::named(samples);
    let (constant, mut stated): (Vec<_>, Vec<_>) = named.into_iter().partition(|column| column.is_constant());
    // Two levels answer a question, such as patient or not, unless each is a series.
    stated.retain(|column| !column.is_two_levels() || Signs::of(study, &column.groups, likeness.as_ref()).are_both());
    stated.extend(ids::barcodes(&samples.ids));
    // Where each sample's subject is stated, other columns and parts of the ids mean something else.
    let is_stated = !stated.is_empty();
    let mut found = stated;
    found.push(ids::replicates(&samples.ids));

    if !is_stated && let Some(likeness) = &likeness {
        let candidates = ids::parts(&samples.ids).into_iter().chain(columns::unexplained(samples));
        found.extend(likeness.best_confirmed(candidates));
    }
    if !found.iter().any(Grouping::has_repeats) {
        if !is_stated && let Some(series) = single_series(study, constant.into_iter().next(), likeness.as_ref()) {
            return vec![series];
        }
        found.extend(likeness.as_ref().and_then(twins::throughout));
    }
    if let Some(likeness) = &likeness {
        let known = grouping::merge(samples.ids.len(), found.iter().flat_map(|grouping| &grouping.groups));
        found.push(twins::nearly_identical(likeness).beyond(&known));
    }
    found
}

/// That groups of samples are series in time.
struct Signs {
    has_times: bool,
    drifts: bool,
}

impl Signs {
    fn of(study: &Study, groups: &[Vec<usize>], likeness: Option<&Likeness>) -> Self {
        let timeline = Timeline::within(&study.samples, groups);
        let mut series = groups.to_vec();
        for samples in &mut series {
            timeline.sort(samples);
        }
        let drifts = likeness.is_some_and(|likeness| likeness.drifts_along(&series.concat()));
        Self { has_times: timeline.is_dense, drifts }
    }

    fn are_both(&self) -> bool {
        self.has_times && self.drifts
    }
}

/// It takes two of three signs: a column with one subject, a time for each sample, and measurements that drift.
/// One alone is common in other studies: one cell line, the dates of recruitment, or a table sorted by tissue.
fn single_series(study: &Study, one_subject: Option<Grouping>, likeness: Option<&Likeness>) -> Option<Grouping> {
    let groups = vec![(0..study.samples.ids.len()).collect_vec()];
    let signs = Signs::of(study, &groups, likeness);
    match one_subject {
        Some(column) => (signs.has_times || signs.drifts).then_some(Grouping { groups, ..column }),
        None => signs.are_both().then(|| Grouping::new("the likeness of successive samples", groups)),
    }
}
