//! The samples that two views share, the covariates to remove, and the strata to shuffle within.

use super::Contrast;
use super::covariates::{Covariates, column_values};
use super::repeats::{Repeats, design_effect};
use crate::numeric::components::{orthonormal, remove_axis};
use crate::numeric::random::Rng;
use crate::numeric::{Gaps, Matrix, dot, stats};
use crate::study::{Samples, Study, View};
use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use rand::seq::SliceRandom;
use serde_json::Value;
use std::collections::BTreeMap;

/// A correlation needs so many samples, and so many degrees of freedom beyond the covariates.
const LEAST_SAMPLES: usize = 3;
pub const LEAST_DEGREES_OF_FREEDOM: f32 = 2.0;
/// Strata of sequencing depth: a shallow sample is noisier as well as emptier.
const DEPTH_STRATA: usize = 4;
const SAMPLES_PER_DEPTH_STRATUM: usize = 15;
/// Totals whose logarithms differ less are equal but for rounding. Fewer samples cannot spare the regressors.
const LEAST_DEPTH_DEVIATION: f32 = 0.01;
const LEAST_SAMPLES_FOR_DEPTH: usize = 10;
/// A group of a contrast has means, variances and slopes of its own, which fewer samples cannot give.
pub const LEAST_GROUP: usize = 10;
/// Each combination of levels gets its own mean where they have so many samples on average.
const SAMPLES_PER_CELL: usize = 4;
/// A quantity enters as a cubic at most, with one power for so many samples.
const MOST_POWERS: usize = 3;
const SAMPLES_PER_POWER: usize = 15;
/// Projecting and zeroing the gaps in turn converges to the regression on the observed samples.
const ROUNDS_WITH_GAPS: usize = 20;
/// Enough for their mean autocovariance.
const CHANCE_SIGNALS: usize = 32;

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
    /// `None` where no subject has two of the samples.
    pub repeats: Option<Repeats>,
    /// From [`Repeats::baseline`].
    pub baseline: f32,
    /// The samples of each level that has a mean of its own.
    pub levels: Levels,
    effects: Effects,
    held: Vec<HeldFeature>,
}

#[derive(Clone, Default)]
pub struct Levels(Vec<Vec<usize>>);

impl Levels {
    /// The degrees of freedom that leaving out some samples costs. A level that goes whole gives its mean's back.
    pub fn cost_of(&self, gaps: &Gaps) -> f32 {
        let is_gone = |members: &&Vec<usize>| members.iter().all(|&sample| gaps.contains(sample));
        gaps.len().saturating_sub(self.0.iter().filter(is_gone).count()) as f32
    }
}

/// A feature that is among the covariates.
struct HeldFeature {
    view: String,
    feature: usize,
}

/// The covariates in some samples, before they are made orthonormal.
#[derive(Default)]
struct Effects {
    samples: usize,
    /// Each has a label for each sample.
    factors: Vec<Vec<Option<String>>>,
    regressors: Vec<Vec<f32>>,
}

impl Effects {
    fn mean_alone(samples: usize) -> Self {
        Self { samples, factors: Vec::new(), regressors: vec![vec![1.0; samples]] }
    }

    fn add_groups(&mut self, groups: &[Vec<usize>; 2]) {
        let mut labels = vec![None; self.samples];
        for (side, members) in groups.iter().enumerate() {
            for &sample in members {
                labels[sample] = Some(side.to_string());
            }
        }
        self.factors.push(labels);
    }

    fn add_factor(&mut self, name: &str, values: &[Value]) -> Result<()> {
        let labels = values.iter().map(Samples::label).collect_vec();
        ensure!(
            !labels.iter().all_unique(),
            "the covariate `{name}` differs in every sample, so nothing would be left. Leave it out"
        );
        self.factors.push(labels);
        Ok(())
    }

    fn add_quantity(&mut self, values: &[Value]) {
        // Centred before it is narrowed, so that a date in seconds keeps its digits.
        let centre = values.iter().find_map(Value::as_f64).unwrap_or(0.0);
        let centred = values.iter().map(|value| value.as_f64().map_or(f32::NAN, |x| (x - centre) as f32));
        self.regressors.extend(curves(&centred.collect_vec()));
    }

    fn add_depths(&mut self, log_depths: &[f32]) {
        let strata = (self.samples / SAMPLES_PER_DEPTH_STRATUM).clamp(1, DEPTH_STRATA);
        let stratum = |rank: f32| (rank - 1.0) as usize * strata / self.samples;
        let labels = stats::ranks(log_depths).into_iter().map(|rank| Some(stratum(rank).to_string()));
        self.factors.push(labels.collect());
        self.regressors.extend(curves(log_depths));
    }

    /// The samples of each combination of levels.
    fn cells(&self) -> Vec<Vec<usize>> {
        groups((0..self.samples).map(|s| self.factors.iter().map(|labels| &labels[s]).collect_vec()))
    }

    fn levels(&self) -> Levels {
        // Ranks bend additive effects, so interactions are removed too where the samples allow it.
        let cells = self.cells();
        if SAMPLES_PER_CELL * cells.len() <= self.samples {
            return Levels(cells);
        }
        Levels(self.factors.iter().flat_map(|labels| groups(labels.iter())).collect())
    }

    fn basis(&self) -> Matrix {
        let mut regressors = self.regressors.clone();
        for members in self.levels().0 {
            regressors.push((0..self.samples).map(|s| f32::from(members.binary_search(&s).is_ok())).collect());
        }
        orthonormal(regressors, self.samples)
    }

    /// A factor that mostly differs from sample to sample there, such as the patient within one tissue, is dropped:
    /// it would leave nothing.
    fn among(&self, members: &[usize]) -> Self {
        let factors = self.factors.iter().map(|labels| members.iter().map(|&s| labels[s].clone()).collect_vec());
        let factors = factors.filter(|labels| 2 * labels.iter().unique().count() <= members.len());
        let regressors = self.regressors.iter().map(|values| members.iter().map(|&s| values[s]).collect());
        Self { samples: members.len(), factors: factors.collect(), regressors: regressors.collect() }
    }

    /// The cells. Samples that are alone in theirs are shuffled with each other.
    fn strata(&self) -> Vec<Vec<usize>> {
        let (mut strata, alone): (Vec<_>, Vec<_>) = self.cells().into_iter().partition(|cell| cell.len() > 1);
        if !alone.is_empty() {
            strata.push(alone.concat());
        }
        strata
    }
}

/// The places among `samples` of each group's members.
fn contrasted_groups(study: &Study, contrast: &Contrast, samples: &[&str]) -> Result<[Vec<usize>; 2]> {
    let sides = contrast.sides(&study.samples)?;
    let side_of = |id: &str| sides[study.samples.position(id)?];
    Ok([0, 1].map(|side| samples.iter().positions(|id| side_of(id) == Some(side)).collect()))
}

impl Design {
    /// Fails with [`TooFewSamples`] where no correlation could be tested.
    pub fn new(study: &Study, views: [usize; 2], covariates: &Covariates) -> Result<Self> {
        let [first, second] = views.map(|v| &study.views[v]);
        let samples = first.shared_samples(second);
        let too_few = |detail: String| TooFewSamples {
            views: [first.name.clone(), second.name.clone()],
            samples: samples.len(),
            detail,
        };
        ensure!(samples.len() >= LEAST_SAMPLES, too_few(String::new()));

        let mut effects = Effects::mean_alone(samples.len());
        let mut groups = None;
        if let Some(contrast) = &covariates.contrast {
            let members = groups.insert(contrasted_groups(study, contrast, &samples)?);
            for (name, size) in contrast.groups.iter().zip(members.iter().map(Vec::len)) {
                if size < LEAST_GROUP {
                    bail!(too_few(format!(", of which {size} are `{name}` where a group needs {LEAST_GROUP}")));
                }
            }
            effects.add_groups(members);
        }
        let mut held = Vec::new();
        for name in &covariates.names {
            let values = column_values(study, name, &samples)?;
            if covariates.is_factor(name, &values) {
                effects.add_factor(name, &values)?;
            } else {
                effects.add_quantity(&values);
            }
            if let Some((view, feature)) = Covariates::feature(study, name) {
                held.push(HeldFeature { view: study.views[view].name.clone(), feature });
            }
        }
        for depths in [first, second].into_iter().filter_map(|view| log_depths(view, &samples)) {
            effects.add_depths(&depths);
        }

        let ids = samples.iter().map(|&id| id.to_owned()).collect();
        let repeats = Repeats::new(covariates.subjects.among(&samples));
        let mut design = Self { groups, repeats, held, ..Self::of_effects(ids, effects) };
        design.baseline = design.repeats.as_ref().map_or(0.0, |repeats| repeats.baseline(&design.basis));
        ensure!(
            design.degrees_of_freedom() >= LEAST_DEGREES_OF_FREEDOM,
            too_few(", which the covariates use up".into())
        );
        Ok(design)
    }

    fn of_effects(samples: Vec<String>, effects: Effects) -> Self {
        let basis = effects.basis();
        Self { samples, basis, strata: effects.strata(), levels: effects.levels(), effects, ..Self::default() }
    }

    /// The same covariates in some of the samples.
    pub fn of_samples(&self, members: &[usize]) -> Self {
        let samples = members.iter().map(|&s| self.samples[s].clone()).collect();
        Self::of_effects(samples, self.effects.among(members))
    }

    /// A view's normalised values in these samples. A feature that is a covariate is held constant.
    pub fn values_of(&self, view: &View) -> Matrix {
        let samples = self.samples.iter().map(String::as_str).collect_vec();
        let mut values = view.normalised().select_columns(&view.columns_of(&samples));
        for held in self.held.iter().filter(|held| held.view == view.name) {
            values.row_mut(held.feature).fill(0.0);
        }
        values
    }

    /// Of a residual.
    pub fn degrees_of_freedom(&self) -> f32 {
        (self.samples.len() - self.basis.height()) as f32
    }

    /// Those of a typical row of `profiles` against a signal that some of them share by chance. They are fewer where
    /// subjects repeat.
    pub fn degrees_of_freedom_among(&self, profiles: &Matrix) -> f32 {
        let Some(repeats) = &self.repeats else { return self.degrees_of_freedom() };
        let typical = |profiles: &Matrix| {
            let autocovariances = repeats.of_rows(profiles);
            (0..repeats.bins()).map(|bin| stats::mean(autocovariances.column(bin))).collect_vec()
        };
        // Such a signal is a sum of features, weighted by their correlation with one of them.
        let centres = (0..profiles.height()).step_by(profiles.height().div_ceil(CHANCE_SIGNALS)).collect_vec();
        let mut signals = profiles.dots(&profiles.select_rows(&centres)).transposed_times(profiles);
        signals.update(|_, signal| stats::normalise(signal));
        let shared = dot(&typical(profiles), &typical(&signals));
        (self.degrees_of_freedom() / design_effect(shared, self.baseline)).max(LEAST_DEGREES_OF_FREEDOM)
    }

    /// Replaces a profile by its residual, of length 1. Missing values become 0.
    pub fn residualise(&self, profile: &mut [f32]) {
        let missing = profile.iter().positions(|x| x.is_nan()).collect_vec();
        stats::standardise(profile);
        if self.basis.height() == 1 {
            return;
        }
        let rounds = if missing.is_empty() { 1 } else { ROUNDS_WITH_GAPS };
        for _ in 0..rounds {
            for axis in self.basis.rows() {
                remove_axis(profile, axis);
            }
            for &sample in &missing {
                profile[sample] = 0.0;
            }
        }
        stats::normalise(profile);
    }

    /// A permutation of the samples within their strata.
    pub fn shuffle(&self, rng: &mut Rng) -> Vec<usize> {
        let mut order = vec![0; self.samples.len()];
        for stratum in &self.strata {
            let mut shuffled = stratum.clone();
            shuffled.shuffle(rng);
            for (&to, from) in stratum.iter().zip(shuffled) {
                order[to] = from;
            }
        }
        order
    }
}

/// `None` unless the view holds counts whose totals differ: proportions and rarefied counts have one total.
fn log_depths(view: &View, samples: &[&str]) -> Option<Vec<f32>> {
    let depths = view.depths()?;
    let logs = view.columns_of(samples).iter().map(|&j| depths[j].ln_1p()).collect_vec();
    let do_differ = stats::deviation(logs.iter().copied()) > LEAST_DEPTH_DEVIATION;
    (do_differ && samples.len() >= LEAST_SAMPLES_FOR_DEPTH).then_some(logs)
}

fn groups<K: Ord>(keys: impl Iterator<Item = K>) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::<K, Vec<usize>>::new();
    for (sample, key) in keys.enumerate() {
        groups.entry(key).or_default().push(sample);
    }
    groups.into_values().collect()
}

/// A numeric covariate, a polynomial of its normal scores, and where it is missing.
fn curves(values: &[f32]) -> Vec<Vec<f32>> {
    let scores = stats::normal_scores(&Matrix::from_rows(values.len(), [values]));
    let powers = (values.len() / SAMPLES_PER_POWER).clamp(1, MOST_POWERS) as i32;
    let mut curves: Vec<Vec<f32>> = Vec::new();
    for power in 1..=powers {
        curves.push(scores.row(0).iter().map(|score| score.powi(power)).collect());
    }
    let size = stats::deviation(values.iter().copied()).max(f32::MIN_POSITIVE);
    curves.push(values.iter().map(|x| x / size).collect());
    curves.push(values.iter().map(|x| f32::from(x.is_nan())).collect());
    curves.iter_mut().for_each(|curve| stats::standardise(curve));
    curves
}
