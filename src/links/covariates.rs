//! What a run adjusts for, and whether each covariate is a factor or a quantity.

use super::Contrast;
use super::cohorts::{Cohort, OwnCovariate};
use crate::study::{Samples, Study, Subjects, View};
use anyhow::Result;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Whole numbers with no more levels than this, or than a fifth of the samples, are labels.
const NUMBERED_LEVELS: usize = 10;
const SAMPLES_PER_NUMBERED_LEVEL: usize = 5;
/// Words that end the name of a column whose numbers are only names.
const NUMBERED_THINGS: [&str; 14] = [
    "subject",
    "patient",
    "participant",
    "individual",
    "donor",
    "animal",
    "mouse",
    "family",
    "cage",
    "batch",
    "plate",
    "site",
    "run",
    "id",
];

/// The sample columns to adjust for, and the measured features, which are named `view:id`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Covariates {
    pub names: Vec<String>,
    /// Those whose numbers are labels however many they are, such as numbered subjects.
    pub numbered_labels: Vec<String>,
    /// Two groups, which make up the study and are adjusted for too.
    #[serde(default)]
    pub contrast: Option<Contrast>,
    /// The samples that are not independent.
    #[serde(default)]
    pub subjects: Subjects,
    /// Of a combined run. Each has covariates of its own, beside those above.
    #[serde(default)]
    pub cohorts: Vec<Cohort>,
}

/// How one covariate enters the models.
pub struct Treatment {
    pub name: String,
    /// `None` for a quantity.
    pub levels: Option<usize>,
    /// Samples without a value, which form a group of their own.
    pub missing: usize,
}

impl Covariates {
    pub fn new(study: &Study, names: &[String]) -> Result<Self> {
        Self { subjects: study.subjects()?, ..Self::default() }.with(study, names)
    }

    /// These and some more.
    pub fn with(&self, study: &Study, names: &[String]) -> Result<Self> {
        let mut all = self.clone();
        for name in names {
            if Self::feature(study, name).is_none() && is_numbered_label(name, study.samples.column(name)?) {
                all.numbered_labels.push(name.clone());
            }
            all.names.push(name.clone());
        }
        Ok(all)
    }

    /// The name of a feature as a covariate.
    pub fn name_of(study: &Study, (view, feature): (usize, usize)) -> String {
        format!("{}:{}", study.views[view].name, study.views[view].features[feature])
    }

    /// The (view, feature) that a covariate is, unless it is a sample column.
    pub fn feature(study: &Study, name: &str) -> Option<(usize, usize)> {
        if study.samples.columns.contains_key(name) {
            return None;
        }
        let in_view = |(v, view): (usize, &View)| {
            let id = name.strip_prefix(&view.name)?.strip_prefix(':')?;
            Some((v, view.feature_position(id)?))
        };
        study.views.iter().enumerate().find_map(in_view)
    }

    /// Among the samples that two views share.
    pub fn treatments(&self, study: &Study, views: [usize; 2]) -> Result<Vec<Treatment>> {
        let samples = study.views[views[0]].shared_samples(&study.views[views[1]]);
        let treatment = |name: &String| {
            let values = column_values(study, name, &samples)?;
            let levels = values.iter().filter_map(Samples::label).unique().count();
            let missing = values.iter().filter(|value| value.is_null()).count();
            Ok(Treatment { name: name.clone(), levels: self.is_factor(name, &values).then_some(levels), missing })
        };
        self.names.iter().map(treatment).collect()
    }

    /// With their values in all of the study's samples, for a run that has the study as a cohort.
    pub fn with_values(&self, study: &Study) -> Result<Vec<OwnCovariate>> {
        let samples = study.samples.ids.iter().map(String::as_str).collect_vec();
        let own = |name: &String| {
            let values = column_values(study, name, &samples)?;
            Ok(OwnCovariate { name: name.clone(), is_factor: self.is_factor(name, &values), values })
        };
        self.names.iter().map(own).collect()
    }

    pub(super) fn is_factor(&self, name: &String, values: &[Value]) -> bool {
        let levels = values.iter().map(Samples::label).unique().count();
        let has_few_levels = levels <= NUMBERED_LEVELS.max(values.len() / SAMPLES_PER_NUMBERED_LEVEL);
        let levels_repeat = 2 * levels <= values.len();
        let is_numbering = has_few_levels && levels_repeat && values.iter().all(|value| !value.is_f64());
        let has_text = values.iter().any(|value| !value.is_number() && !value.is_null());
        has_text || is_numbering || self.numbered_labels.contains(name)
    }
}

/// Whole numbers that repeat, and are called after a thing or all repeat equally often.
fn is_numbered_label(name: &str, column: &[Value]) -> bool {
    let present = column.iter().filter(|value| !value.is_null());
    let Some(numbers) = present.map(Value::as_i64).collect::<Option<Vec<_>>>() else { return false };
    let repeats = numbers.iter().counts();
    let name = name.to_lowercase();
    let mut words = name.split(|c: char| !c.is_alphabetic());
    let last_word = words.rfind(|word| !["", "no", "nr", "num", "number"].contains(word)).unwrap_or("");
    let names_a_thing =
        NUMBERED_THINGS.iter().any(|thing| last_word == *thing || last_word.strip_suffix("id") == Some(thing));
    repeats.len() < numbers.len() && (names_a_thing || repeats.values().all_equal())
}

pub(super) fn column_values(study: &Study, name: &str, samples: &[&str]) -> Result<Vec<Value>> {
    if let Some((view, feature)) = Covariates::feature(study, name) {
        let view = &study.views[view];
        let values = view.normalised();
        // NaN becomes null.
        let value = |id: &&str| view.sample_position(id).map_or(Value::Null, |s| values[(feature, s)].into());
        return Ok(samples.iter().map(value).collect());
    }
    let column = study.samples.column(name)?;
    Ok(samples.iter().map(|id| study.samples.position(id).map_or(Value::Null, |s| column[s].clone())).collect())
}
