//! A view's measurements on the scale on which effects are taken to add.
//!
//! A predictor keeps its values, with only their extremes pulled in: a gene that is on in a few samples acts there.
//! A response's extremes are mostly noise, so it is also drawn towards its normal scores.

use crate::links::design::Design;
use crate::links::modules::{Member, Module};
use crate::numeric::sparse::add_weighted_rows;
use crate::numeric::{Matrix, Moments, Observed, dot, runs, stats};
use crate::study::{Transform, View};
use itertools::{Itertools, izip};
use rayon::prelude::*;
use std::ops::Range;

/// A view whose median feature is more skewed than this holds intensities, and is logged.
const MOST_SKEWNESS: f32 = 2.0;
/// A value this many ranges beyond all but a hundredth of the samples is an error, and would hide the rest.
const RANGES_TO_AN_ERROR: f32 = 3.0;
const TAIL_SHARE: f64 = 0.01;
/// Values are clipped at this many standard deviations.
const CLIP: f32 = 5.0;
/// Of a response. The rest is its own values, so that the few samples that respond strongly still stand out.
const SHARE_OF_NORMAL_SCORES: f32 = 0.75;
/// Rows whose normal scores are held at once.
const ROWS_AT_ONCE: usize = 1024;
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
    /// Features by the design's samples, with mean 0 and variance 1.
    pub standardised: Observed,
    /// Whether the values were so skewed that they were logged.
    pub is_logged: bool,
    /// Of each feature: 1 for the member that is closest to a module's signal, and for its copies; else 0.
    pub centrality: Vec<f32>,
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
    numbered.filter(move |(_, module)| {
        module.view == view && !module.is_of_partners && module.members.len() >= LEAST_RIVAL_MEMBERS
    })
}

impl Values {
    /// A contrast compares slopes, which normal scores would bend differently in each group.
    pub fn of_responses(view: &View, design: &Design) -> Self {
        Self::standardised(view, design, design.groups.is_none())
    }

    pub fn new(view: &View, design: &Design) -> Self {
        Self::standardised(view, design, false)
    }

    fn standardised(view: &View, design: &Design, is_drawn_in: bool) -> Self {
        let mut values = design.values_of(view);
        let is_logged = log_if_intensities(view, &mut values);
        let stretches = design.stretches();
        values.update(|_, row| stretches.iter().for_each(|samples| pull_in_errors(&mut row[samples.clone()])));
        let moments = values.map_rows(Moments::of);
        let means = moments.iter().map(|moments| moments.mean as f32).collect();
        let deviations = moments.iter().map(|moments| moments.deviation as f32).collect();
        let standardise = |row: &mut [f32]| match &design.groups {
            Some(groups) => standardise_groups(row, groups),
            None => {
                for samples in &stretches {
                    clipped_z_scores(&mut row[samples.clone()]);
                }
                1.0
            }
        };
        let spread_ratios = values.par_rows_mut().map(standardise).collect();
        if is_drawn_in {
            stretches.iter().for_each(|samples| draw_towards_normal_scores(&mut values, samples));
        }
        Self {
            standardised: Observed::new(values),
            is_logged,
            centrality: Vec::new(),
            means,
            deviations,
            spread_ratios,
        }
    }

    /// With other values in place of each row's own. They are brought to variance 1, and not clipped.
    pub fn with_rows(self, mut rows: Matrix) -> Self {
        rows.update(|i, row| {
            self.standardised.gaps()[i].set(row, f32::NAN);
            z_scores(row);
        });
        Self { standardised: Observed::new(rows), ..self }
    }

    /// Adds each module's signal as a further row. A response that follows the signal goes with every
    /// member, and the best member would pass for a direct link; the signal explains it better still.
    pub fn with_signals<'a>(mut self, modules: impl Iterator<Item = &'a Module>) -> Self {
        let modules = modules.collect_vec();
        let factors: Vec<Factor> = modules.par_iter().map(|module| Factor::fit(&self.standardised, module)).collect();
        self.centrality = vec![0.0; self.features()];
        for (module, factor) in modules.iter().zip(&factors) {
            for member in &module.members {
                let correlation = self.standardised.correlation(member.feature, factor.centre);
                self.centrality[member.feature] = f32::from(correlation.abs() > COPY_CORRELATION);
            }
            let log_ratios = module.members.iter().map(|member| self.spread_ratios[member.feature].ln());
            self.spread_ratios.push(stats::mean(log_ratios).exp());
        }
        let signals = Matrix::from_rows(self.standardised.width(), factors.iter().map(|factor| &factor.scores));
        self.standardised.append(Observed::new(signals));
        self
    }

    pub fn modules(&self) -> usize {
        self.standardised.height() - self.features()
    }

    /// The rows that are features. Any after them are signals of modules.
    pub fn features(&self) -> usize {
        self.means.len()
    }
}

/// What the members of a module share.
struct Factor {
    /// NaN in a sample that lacks most members, where it would be little more than a copy of the others.
    scores: Vec<f32>,
    /// The member with the highest loading.
    centre: usize,
}

impl Factor {
    /// One-factor analysis, by EM (Rubin and Thayer 1982). With the likeliest loadings, no member says more of the
    /// factor than the scores do. The published loadings are too low for that, being each member's correlation with
    /// the others alone.
    fn fit(values: &Observed, module: &Module) -> Self {
        let members = without_copies(values, module).iter().map(|member| (member.feature, member.loading)).collect();
        let mut loadings: Vec<(usize, f32)> = members;
        let mut scores = vec![0.0; values.width()];
        for _ in 0..FACTOR_ROUNDS {
            let weight = |loading: f32| loading / (1.0 - loading * loading).max(LEAST_UNIQUENESS);
            let information: f32 = loadings.iter().map(|&(_, loading)| loading * weight(loading)).sum();
            let mut precisions = vec![1.0 + information; values.width()];
            for &(feature, loading) in &loadings {
                values.gaps()[feature].iter().for_each(|sample| precisions[sample] -= loading * weight(loading));
            }
            let weights = loadings.iter().map(|&(feature, loading)| (feature, weight(loading))).collect_vec();
            scores.fill(0.0);
            add_weighted_rows(&weights, values.zero_filled(), &mut scores);
            scores.iter_mut().zip(&precisions).for_each(|(score, precision)| *score /= precision);

            let second_moments = izip!(&scores, &precisions).map(|(x, precision)| x * x + precision.recip());
            let second_moments = second_moments.collect_vec();
            let total: f32 = second_moments.iter().sum();
            for (feature, loading) in &mut loadings {
                let in_gaps: f32 = values.gaps()[*feature].iter().map(|sample| second_moments[sample]).sum();
                *loading = dot(values.zero_filled().row(*feature), &scores) / (total - in_gaps).max(f32::EPSILON);
            }
        }
        let (first, _) = loadings[0];
        let mut lacking = vec![0; scores.len()];
        loadings.iter().flat_map(|&(feature, _)| values.gaps()[feature].iter()).for_each(|sample| lacking[sample] += 1);
        for (score, _) in scores.iter_mut().zip(lacking).filter(|(_, lacking)| 2 * lacking > loadings.len()) {
            *score = f32::NAN;
        }
        z_scores(&mut scores);
        let closest = loadings.iter().max_by(|(_, a), (_, b)| a.abs().total_cmp(&b.abs()));
        Self { scores, centre: closest.map_or(first, |&(feature, _)| feature) }
    }
}

/// Copies of one feature share their noise. The factor would become that feature, and take its links.
fn without_copies<'a>(values: &Observed, module: &'a Module) -> Vec<&'a Member> {
    let mut kept: Vec<&Member> = Vec::new();
    for member in &module.members {
        let mut recent = kept.iter().rev().take(MEMBERS_COMPARED);
        if !recent.any(|other| values.correlation(member.feature, other.feature).abs() > COPY_CORRELATION) {
            kept.push(member);
        }
    }
    kept
}

/// In some `samples`, within which the rows are standardised, and stay so.
fn draw_towards_normal_scores(values: &mut Matrix, samples: &Range<usize>) {
    for rows in runs(values.height(), ROWS_AT_ONCE) {
        let own = Matrix::from_rows(samples.len(), rows.clone().map(|row| &values.row(row)[samples.clone()]));
        for (row, scores) in rows.zip(stats::into_normal_scores(own).rows()) {
            let row = &mut values.row_mut(row)[samples.clone()];
            row.iter_mut().zip(scores).for_each(|(x, score)| *x += SHARE_OF_NORMAL_SCORES * (score - *x));
            z_scores(row);
        }
    }
}

/// `values` are the view's, normalised. Returns whether they were logged.
pub fn log_if_intensities(view: &View, values: &mut Matrix) -> bool {
    let is_logged = view.transform == Transform::None && !view.is_scale_declared && are_intensities(values);
    if is_logged {
        values.update(|_, row| {
            let least = stats::quantile(row.iter().copied(), 0.0);
            row.iter_mut().for_each(|x| *x -= least);
            stats::take_logs(row);
        });
    }
    is_logged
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

/// Returns the standard deviation of the values once they are clipped.
fn clipped_z_scores(values: &mut [f32]) -> f32 {
    let whole_deviation = z_scores(values);
    values.iter_mut().for_each(|x| *x = x.clamp(-CLIP, CLIP));
    let share_left = z_scores(values);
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
        values.iter_mut().filter(|x| !x.is_nan()).for_each(|x| *x = 0.0);
        return 0.0;
    }
    let Moments { mean, deviation, .. } = Moments::of(values);
    let scale = deviation.recip();
    values.iter_mut().for_each(|x| *x = ((f64::from(*x) - mean) * scale) as f32);
    deviation as f32
}
