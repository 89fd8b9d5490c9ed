//! A view's measurements on the scale on which effects are taken to add.
//!
//! Ranks would throw away the few samples that respond strongly, which carry many real links. So the
//! values are kept, and only their extremes are pulled in.

use crate::links::design::Design;
use crate::links::modules::{Member, Module};
use crate::numeric::sparse::add_weighted_rows;
use crate::numeric::{Matrix, Moments, dot, stats};
use crate::study::{Transform, View};
use itertools::Itertools;
use rayon::prelude::*;

/// A view whose median feature is more skewed than this holds intensities, and is logged.
const MOST_SKEWNESS: f32 = 2.0;
/// A value this many ranges beyond all but a hundredth of the samples is an error, and would hide the rest.
const RANGES_TO_AN_ERROR: f32 = 3.0;
const TAIL_SHARE: f64 = 0.01;
/// Values are clipped at this many standard deviations.
const CLIP: f32 = 5.0;
/// Fewer alike features are rivals within one signal, such as the genes of an amplicon.
const LEAST_RIVAL_MEMBERS: usize = 4;
/// The loadings start near their end.
const FACTOR_ROUNDS: usize = 20;
/// Keeps one member from being the whole signal.
const LEAST_UNIQUENESS: f32 = 0.2;
/// Two members this alike are one measurement, such as a gene under two names.
const COPY_CORRELATION: f32 = 0.99;
/// Members are sorted by their loading, so a copy stands within so many places of its original.
const MEMBERS_COMPARED: usize = 8;

#[derive(Default)]
pub struct Values {
    /// Features by the design's samples, with mean 0 and variance 1. A missing value is 0.
    pub standardised: Matrix,
    /// The samples that each feature lacks.
    pub missing: Vec<Vec<usize>>,
    /// Each feature's mean and standard deviation before it was standardised.
    pub means: Vec<f32>,
    pub deviations: Vec<f32>,
    /// Each row's standard deviation in the first group of a contrast over that in the second; else 1.
    /// The groups are standardised apart.
    pub spread_ratios: Vec<f32>,
}

/// The modules of a view that compete with their members as predictors, with their numbers.
pub fn rival_modules(modules: &[Module], view: usize) -> impl Iterator<Item = (usize, &Module)> {
    let numbered = (1..).zip(modules);
    numbered.filter(move |(_, module)| module.view == view && module.members.len() >= LEAST_RIVAL_MEMBERS)
}

impl Values {
    pub fn new(view: &View, design: &Design) -> Self {
        let mut values = design.values_of(view);
        if view.transform == Transform::None && are_intensities(&values) {
            values.update(|_, row| {
                let least = stats::quantile(row.iter().copied(), 0.0);
                row.iter_mut().for_each(|x| *x -= least);
                stats::take_logs(row);
            });
        }
        values.update(|_, row| pull_in_errors(row));
        let missing = values.map_rows(|row| row.iter().positions(|x| x.is_nan()).collect());
        let moments = values.map_rows(Moments::of);
        let means = moments.iter().map(|moments| moments.mean as f32).collect();
        let deviations = moments.iter().map(|moments| moments.deviation as f32).collect();
        let standardise = |row: &mut [f32]| match &design.groups {
            Some(groups) => standardise_groups(row, groups),
            None => {
                clipped_z_scores(row);
                1.0
            }
        };
        let spread_ratios = values.par_rows_mut().map(standardise).collect();
        Self { standardised: values, missing, means, deviations, spread_ratios }
    }

    /// With other values in place of each row's own. They are brought to variance 1, and not clipped.
    pub fn with_rows(self, mut rows: Matrix) -> Self {
        rows.update(|i, row| {
            self.missing[i].iter().for_each(|&s| row[s] = 0.0);
            z_scores(row);
        });
        Self { standardised: rows, ..self }
    }

    /// Adds each module's signal as a further row. A response that follows the signal goes with every
    /// member, and the best member would pass for a direct link; the signal explains it better still.
    pub fn with_signals<'a>(mut self, modules: impl Iterator<Item = &'a Module>) -> Self {
        let modules = modules.collect_vec();
        let signals: Vec<Vec<f32>> =
            modules.par_iter().map(|module| factor_scores(&self.standardised, module)).collect();
        for module in modules {
            let log_ratios = module.members.iter().map(|member| self.spread_ratios[member.feature].ln());
            self.spread_ratios.push(stats::mean(log_ratios).exp());
            self.missing.push(Vec::new());
        }
        self.standardised.append(&Matrix::from_rows(self.standardised.width(), signals));
        self
    }

    /// The rows that are features. Any after them are signals of modules.
    pub fn features(&self) -> usize {
        self.means.len()
    }
}

/// One-factor analysis of the members, by EM (Rubin and Thayer 1982). With the likeliest loadings, no
/// member says more of the factor than the scores do. The published loadings are too low for that,
/// being each member's correlation with the others alone.
fn factor_scores(values: &Matrix, module: &Module) -> Vec<f32> {
    let samples = values.width() as f32;
    let members = without_copies(values, module);
    let mut loadings = members.iter().map(|member| member.loading).collect_vec();
    let mut scores = vec![0.0; values.width()];
    for _ in 0..FACTOR_ROUNDS {
        let weight = |loading: f32| loading / (1.0 - loading * loading).max(LEAST_UNIQUENESS);
        let information: f32 = loadings.iter().map(|&loading| loading * weight(loading)).sum();
        let posterior_variance = (1.0 + information).recip();
        let mut weights = Vec::new();
        for (member, &loading) in members.iter().zip(&loadings) {
            weights.push((member.feature, posterior_variance * weight(loading)));
        }
        scores.fill(0.0);
        add_weighted_rows(&weights, values, &mut scores);
        let second_moment = dot(&scores, &scores) + samples * posterior_variance;
        loadings = members.iter().map(|member| dot(values.row(member.feature), &scores) / second_moment).collect();
    }
    z_scores(&mut scores);
    scores
}

/// Copies of one feature share their noise. The factor would become that feature, and take its links.
fn without_copies<'a>(values: &Matrix, module: &'a Module) -> Vec<&'a Member> {
    let correlation =
        |a: &Member, b: &Member| dot(values.row(a.feature), values.row(b.feature)) / values.width() as f32;
    let mut kept: Vec<&Member> = Vec::new();
    for member in &module.members {
        let mut recent = kept.iter().rev().take(MEMBERS_COMPARED);
        if !recent.any(|other| correlation(member, other).abs() > COPY_CORRELATION) {
            kept.push(member);
        }
    }
    kept
}

fn are_intensities(values: &Matrix) -> bool {
    let skewnesses = values.map_rows(|row| Moments::of(row).skewness as f32);
    stats::quantile(skewnesses, 0.5) > MOST_SKEWNESS
}

fn pull_in_errors(values: &mut [f32]) {
    let mut present = stats::OrderStatistics::of(values.iter().copied());
    let tail = TAIL_SHARE.max(1.0 / present.count().max(2) as f64);
    let low = present.quantile(tail);
    let high = present.quantile(1.0 - tail);
    let reach = RANGES_TO_AN_ERROR * (high - low);
    // A rare feature has no range without its rare values.
    if reach > 0.0 {
        values.iter_mut().for_each(|x| *x = x.clamp(low - reach, high + reach));
    }
}

/// Returns the standard deviation of the values once they are clipped. A missing value becomes 0.
fn clipped_z_scores(values: &mut [f32]) -> f32 {
    let whole_deviation = z_scores(values);
    values.iter_mut().for_each(|x| *x = x.clamp(-CLIP, CLIP));
    let share_left = z_scores(values);
    values.iter_mut().for_each(|x| *x = if x.is_nan() { 0.0 } else { *x });
    whole_deviation * share_left
}

/// Returns the ratio of the groups' standard deviations, or 1 where either is constant.
fn standardise_groups(values: &mut [f32], groups: &[Vec<usize>; 2]) -> f32 {
    let [first, second] = groups.each_ref().map(|members| {
        let mut own = members.iter().map(|&s| values[s]).collect_vec();
        let deviation = clipped_z_scores(&mut own);
        members.iter().zip(own).for_each(|(&s, x)| values[s] = x);
        deviation
    });
    Some(first / second).filter(|ratio| ratio.is_normal()).unwrap_or(1.0)
}

/// Returns the standard deviation. A constant becomes 0.
fn z_scores(values: &mut [f32]) -> f32 {
    if stats::is_constant(values) {
        values.fill(0.0);
        return 0.0;
    }
    let Moments { mean, deviation, .. } = Moments::of(values);
    let scale = deviation.recip();
    values.iter_mut().for_each(|x| *x = ((f64::from(*x) - mean) * scale) as f32);
    deviation as f32
}
