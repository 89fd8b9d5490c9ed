//! The samples that two views share, the covariates to remove, and the strata to shuffle within.

use super::Contrast;
use crate::numeric::components::{orthonormal, remove_axis};
use crate::numeric::random::Rng;
use crate::numeric::{Matrix, stats};
use crate::study::{Samples, Study, View};
use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

/// Whole numbers with no more levels than this, or than a fifth of the samples, are labels.
const NUMBERED_LEVELS: usize = 10;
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
/// Strata of sequencing depth: a shallow sample is noisier as well as emptier.
const DEPTH_STRATA: usize = 4;
const SAMPLES_PER_DEPTH_STRATUM: usize = 15;
/// A group of a contrast has means, variances and slopes of its own, which fewer samples cannot give.
const LEAST_GROUP: usize = 10;

/// The sample columns to adjust for, and the measured features, which are named `view:id`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Covariates {
    pub names: Vec<String>,
    /// Those whose numbers are labels however many they are, such as numbered subjects.
    pub numbered_labels: Vec<String>,
    /// Two groups, which make up the study and are adjusted for too.
    #[serde(default)]
    pub contrast: Option<Contrast>,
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
        Self::default().with(study, names)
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
        let in_view = |(v, view): (usize, &View)| {
            Some((v, view.feature_position(name.strip_prefix(&view.name)?.strip_prefix(':')?)?))
        };
        study.views.iter().enumerate().find_map(in_view).filter(|_| !study.samples.columns.contains_key(name))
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

    fn is_factor(&self, name: &String, values: &[Value]) -> bool {
        let levels = values.iter().map(Samples::label).unique().count();
        let has_few_levels = levels <= NUMBERED_LEVELS.max(values.len() / 5) && 2 * levels <= values.len();
        let is_numbering = has_few_levels && values.iter().all(|value| !value.is_f64());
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

fn column_values(study: &Study, name: &str, samples: &[&str]) -> Result<Vec<Value>> {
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

#[derive(Debug)]
pub struct TooFewSamples {
    views: [String; 2],
    samples: usize,
    detail: String,
}

impl std::fmt::Display for TooFewSamples {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [first, second] = &self.views;
        write!(
            out,
            "views `{first}` and `{second}` share {} samples{}: too few to link them",
            self.samples, self.detail
        )
    }
}

impl std::error::Error for TooFewSamples {}

#[derive(Default)]
pub struct Design {
    pub samples: Vec<String>,
    /// Orthonormal rows that span the mean and the covariates.
    pub basis: Matrix,
    pub strata: Vec<Vec<usize>>,
    /// The samples of each group of a contrast.
    pub groups: Option<[Vec<usize>; 2]>,
    /// The features among the covariates, each with the name of its view.
    held: Vec<(String, usize)>,
}

type Labels = Vec<Option<String>>;

impl Design {
    /// Fails with [`TooFewSamples`] where no correlation could be tested.
    pub fn new(study: &Study, views: [usize; 2], covariates: &Covariates) -> Result<Self> {
        let [first, second] = views.map(|v| &study.views[v]);
        let samples = first.shared_samples(second);
        let count = samples.len();
        let too_few =
            |detail: String| TooFewSamples { views: [first.name.clone(), second.name.clone()], samples: count, detail };
        if count < 3 {
            bail!(too_few(String::new()));
        }
        let mut factors: Vec<Labels> = Vec::new();
        let mut regressors = vec![vec![1.0; count]];
        let mut contrasted = None;
        if let Some(contrast) = &covariates.contrast {
            let sides = contrast.sides(&study.samples)?;
            let sides = samples.iter().map(|id| sides[study.samples.position(id)?]).collect_vec();
            let members = [0, 1].map(|side| sides.iter().positions(|own| *own == Some(side)).collect_vec());
            for (name, size) in contrast.groups.iter().zip(members.iter().map(Vec::len)) {
                if size < LEAST_GROUP {
                    bail!(too_few(format!(", of which {size} are `{name}` where a group needs {LEAST_GROUP}")));
                }
            }
            factors.push(sides.iter().map(|side| side.map(|side| side.to_string())).collect());
            contrasted = Some(members);
        }
        for name in &covariates.names {
            let values = column_values(study, name, &samples)?;
            if covariates.is_factor(name, &values) {
                let labels: Labels = values.iter().map(Samples::label).collect();
                ensure!(
                    !labels.iter().all_unique(),
                    "the covariate `{name}` differs in every sample, so nothing would be left. Leave it out"
                );
                factors.push(labels);
            } else {
                // Centred before it is narrowed, so that a date in seconds keeps its digits.
                let centre = values.iter().find_map(Value::as_f64).unwrap_or(0.0);
                let centred = values.iter().map(|value| value.as_f64().map_or(f32::NAN, |x| (x - centre) as f32));
                regressors.extend(curves(&centred.collect_vec()));
            }
        }
        for depths in [first, second].into_iter().filter_map(|view| log_depths(view, &samples)) {
            let strata = DEPTH_STRATA.min(count / SAMPLES_PER_DEPTH_STRATUM).max(1);
            let stratum = |rank: f32| Some(((rank - 1.0) as usize * strata / count).to_string());
            factors.push(stats::ranks(&depths).into_iter().map(stratum).collect());
            regressors.extend(curves(&depths));
        }
        let cells = groups((0..count).map(|s| factors.iter().map(|labels| &labels[s]).collect_vec()));
        // Ranks bend additive effects, so interactions are removed too where the samples allow it.
        let levels = if 4 * cells.len() <= count {
            cells.clone()
        } else {
            factors.iter().flat_map(|labels| groups(labels.iter())).collect()
        };
        for members in levels {
            regressors.push((0..count).map(|s| f32::from(members.binary_search(&s).is_ok())).collect());
        }
        let (mut strata, alone): (Vec<_>, Vec<_>) = cells.into_iter().partition(|cell| cell.len() > 1);
        strata.extend((!alone.is_empty()).then(|| alone.concat()));
        let samples = samples.iter().map(|&id| id.to_owned()).collect();
        let features = covariates.names.iter().filter_map(|name| Covariates::feature(study, name));
        let held = features.map(|(view, feature)| (study.views[view].name.clone(), feature)).collect();
        let design = Self { samples, basis: orthonormal(regressors, count), strata, groups: contrasted, held };
        if design.degrees_of_freedom() < 2.0 {
            bail!(too_few(", which the covariates use up".into()));
        }
        Ok(design)
    }

    /// The same covariates in some of the samples, which are not to be shuffled.
    pub fn of_samples(&self, members: &[usize]) -> Self {
        let regressors = self.basis.select_columns(members).rows().map(<[f32]>::to_vec).collect();
        let samples = members.iter().map(|&s| self.samples[s].clone()).collect();
        Self { samples, basis: orthonormal(regressors, members.len()), ..Self::default() }
    }

    /// A view's normalised values in these samples. A feature that is a covariate is held constant.
    pub fn values_of(&self, view: &View) -> Matrix {
        let samples = self.samples.iter().map(String::as_str).collect_vec();
        let mut values = view.normalised().select_columns(&view.columns_of(&samples));
        for (_, feature) in self.held.iter().filter(|(name, _)| *name == view.name) {
            values.row_mut(*feature).fill(0.0);
        }
        values
    }

    /// Of a residual.
    pub fn degrees_of_freedom(&self) -> f32 {
        (self.samples.len() - self.basis.height()) as f32
    }

    /// Replaces a profile by its residual, of length 1. Missing values become 0.
    pub fn residualise(&self, profile: &mut [f32]) {
        let missing = profile.iter().positions(|x| x.is_nan()).collect_vec();
        stats::standardise(profile);
        if self.basis.height() == 1 {
            return;
        }
        // Projecting and zeroing the gaps in turn converges to the regression on the observed samples.
        for _ in 0..if missing.is_empty() { 1 } else { 20 } {
            self.basis.rows().for_each(|axis| remove_axis(profile, axis));
            missing.iter().for_each(|&s| profile[s] = 0.0);
        }
        stats::normalise(profile);
    }

    /// A permutation of the samples within their strata.
    pub fn shuffle(&self, rng: &mut Rng) -> Vec<usize> {
        let mut order = vec![0; self.samples.len()];
        for stratum in &self.strata {
            let mut shuffled = stratum.clone();
            shuffled.shuffle(rng);
            stratum.iter().zip(shuffled).for_each(|(&to, from)| order[to] = from);
        }
        order
    }
}

/// `None` unless the view holds counts whose totals differ: proportions and rarefied counts have one total.
fn log_depths(view: &View, samples: &[&str]) -> Option<Vec<f32>> {
    let depths = view.depths()?;
    let logs = view.columns_of(samples).iter().map(|&j| depths[j].ln_1p()).collect_vec();
    (stats::deviation(logs.iter().copied()) > 0.01 && samples.len() >= 10).then_some(logs)
}

fn groups<K: Ord>(keys: impl Iterator<Item = K>) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::<K, Vec<usize>>::new();
    keys.enumerate().for_each(|(s, key)| groups.entry(key).or_default().push(s));
    groups.into_values().collect()
}

/// A numeric covariate, a polynomial of its normal scores, and where it is missing.
fn curves(values: &[f32]) -> Vec<Vec<f32>> {
    let scores = stats::normal_scores(&Matrix::from_rows(values.len(), [values]));
    let powers =
        (1..=(values.len() as i32 / 15).clamp(1, 3)).map(|power| scores.row(0).iter().map(|x| x.powi(power)).collect());
    let size = stats::deviation(values.iter().copied()).max(f32::MIN_POSITIVE);
    let plain = [values.iter().map(|x| x / size).collect(), values.iter().map(|x| f32::from(x.is_nan())).collect()];
    let mut curves: Vec<Vec<f32>> = powers.chain(plain).collect();
    curves.iter_mut().for_each(|curve| stats::standardise(curve));
    curves
}
