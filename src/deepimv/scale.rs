//! Whether new values are on the scale of the training data, and how to bring them there.
//!
//! Each sample's standard scores are summed up in a few [`Statistic`]s. One sample is unusual, and a
//! cohort is on another scale, where one of them lies well outside the training samples' range.
//! No selection of training samples is ever taken for another scale. Time: O(samples × features).

use super::table::{Moments, ViewTable};
use crate::numeric::{Matrix, stats};
use itertools::Itertools;
use rayon::prelude::*;

/// Standard scores are cut off here, so that a few rare features cannot decide.
const CLIP: f32 = 8.0;
/// One training sample in this many, at each end, may be faulty itself and does not widen the range.
const OUTLIER_ONE_IN: usize = 100;
/// How far beyond the range one sample may lie before it is refused, in units of the distance from the
/// median to the range's end. A median of n samples varies less, and gets 1 / √n of this.
const REFUSAL_MARGIN: f32 = 2.0;
/// The same for a flag.
const FLAG_MARGIN: f32 = 1.0;
/// Ranks among fewer samples say too little of where each one stands.
pub const FEWEST_TO_ALIGN: usize = 20;

#[derive(Clone, Copy)]
enum Statistic {
    /// The mean standard score. It shows an offset.
    Level,
    /// The root mean square of the standard scores. It shows another spread.
    Distance,
    /// The slope of the standard scores on the features' means. It shows another unit or base of logarithm.
    Contrast,
}

const STATISTICS: [Statistic; 3] = [Statistic::Level, Statistic::Distance, Statistic::Contrast];

impl Statistic {
    /// A smaller departure does a prediction little harm, however alike the training samples are.
    fn least_margin(self) -> f32 {
        match self {
            Self::Level | Self::Distance => 0.2,
            Self::Contrast => 0.1,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Level => "mean standard score",
            Self::Distance => "distance from the training mean, in standard deviations,",
            Self::Contrast => "excess contrast between high and low features",
        }
    }
}

/// One sample's value of each statistic.
#[derive(Clone, Copy)]
struct Statistics {
    level: f32,
    distance: f32,
    contrast: f32,
}

impl Statistics {
    fn get(&self, statistic: Statistic) -> f32 {
        match statistic {
            Statistic::Level => self.level,
            Statistic::Distance => self.distance,
            Statistic::Contrast => self.contrast,
        }
    }
}

/// What the training samples look like in one view.
pub struct Reference<'a> {
    rows: Vec<&'a [f32]>,
    moments: Moments,
    /// How far each feature's mean lies above that of all features, in its standard deviations.
    heights: Vec<f32>,
    /// The training samples' values of each of [`STATISTICS`], sorted.
    sorted: [Vec<f32>; 3],
}

impl<'a> Reference<'a> {
    /// Only the features that are `used` count.
    pub fn new(rows: Vec<&'a [f32]>, used: &[bool]) -> Self {
        let mut moments = Moments::of(&rows, used.len());
        for feature in used.iter().positions(|used| !used) {
            moments.scales[feature] = 0.0;
        }
        let overall = stats::mean(moments.centres.iter().copied());
        let height = |(centre, scale): (&f32, &f32)| ((centre - overall) * scale).clamp(-CLIP, CLIP);
        let heights = moments.centres.iter().zip(&moments.scales).map(height).collect();
        let mut reference = Self { rows, moments, heights, sorted: Default::default() };

        // A sample lies closer to a mean that it is part of. New samples are like the left-out scores.
        let count = reference.rows.len() as f32;
        let left_out = |z: f32| z * (count / (count - 1.0 - z * z).max(f32::EPSILON)).sqrt();
        let both_ways = |row: &&[f32]| [reference.statistics(row, |z| z), reference.statistics(row, left_out)];
        let all: Vec<Statistics> = reference.rows.par_iter().flat_map_iter(both_ways).flatten_iter().collect();
        let sorted =
            |statistic: Statistic| all.iter().map(|one| one.get(statistic)).sorted_by(f32::total_cmp).collect();
        reference.sorted = STATISTICS.map(sorted);
        reference
    }

    /// `None` where no feature can tell.
    fn statistics(&self, row: &[f32], adjust: impl Fn(f32) -> f32) -> Option<Statistics> {
        let mut count = 0.0;
        let mut sum = 0.0;
        let mut squares = 0.0;
        let mut products = 0.0;
        let mut height_squares = 0.0;
        for (x, centre, &scale, height) in
            itertools::izip!(row, &self.moments.centres, &self.moments.scales, &self.heights)
        {
            if scale > 0.0 && !x.is_nan() {
                let z = adjust((x - centre) * scale).clamp(-CLIP, CLIP);
                count += 1.0;
                sum += z;
                squares += z * z;
                products += z * height;
                height_squares += height * height;
            }
        }
        if count == 0.0 {
            return None;
        }
        Some(Statistics {
            level: sum / count,
            distance: f32::sqrt(squares / count),
            // The count shrinks the slope where the features' means differ by chance alone.
            contrast: products / (height_squares + count),
        })
    }

    /// Whether `value` lies beyond the training samples, but for the `spared` at each end, by more than `margin`.
    fn is_beyond(&self, statistic: Statistic, value: f32, spared: usize, margin: f32) -> bool {
        let sorted = &self.sorted[statistic as usize];
        let Some(median) = sorted.get(sorted.len() / 2) else { return false };
        let spared = spared.min(sorted.len() / OUTLIER_ONE_IN);
        let lowest = sorted[spared];
        let highest = sorted[sorted.len() - 1 - spared];
        let room = |end: f32| (margin * (end - median).abs()).max(statistic.least_margin());
        value < lowest - room(lowest) || value > highest + room(highest)
    }

    pub fn is_unusual(&self, row: &[f32]) -> bool {
        let Some(statistics) = self.statistics(row, |z| z) else { return false };
        let every_outlier = usize::MAX;
        STATISTICS.into_iter().any(|one| self.is_beyond(one, statistics.get(one), every_outlier, FLAG_MARGIN))
    }

    /// Why these samples are on another scale, if they clearly are.
    pub fn evidence_against(&self, cohort: &Matrix) -> Option<String> {
        let all = cohort.rows().filter_map(|row| self.statistics(row, |z| z)).collect_vec();
        // A selection of training samples has this many on either side of its median.
        let spared = all.len().checked_sub(1)? / 2;
        let margin = REFUSAL_MARGIN / (all.len() as f32).sqrt();
        let median = |statistic: Statistic| stats::quantile(all.iter().map(|one| one.get(statistic)), 0.5);
        let statistic = STATISTICS.into_iter().find(|&one| self.is_beyond(one, median(one), spared, margin))?;
        let sorted = &self.sorted[statistic as usize];
        let outliers = sorted.len() / OUTLIER_ONE_IN;
        Some(format!(
            "its typical sample's {} is {:.2}, where training samples have {:.2} to {:.2}. Its values are {}; in training, {}",
            statistic.name(),
            median(statistic),
            sorted[outliers],
            sorted[sorted.len() - 1 - outliers],
            mean_and_deviation(cohort.data().iter().copied()),
            mean_and_deviation(self.rows.iter().flat_map(|row| row.iter().copied()))
        ))
    }

    /// Quantile normalisation of each feature: a sample gets the training value of its own rank in
    /// the cohort. That undoes any increasing change of scale, and any true difference of the cohort too.
    pub fn align(&self, cohort: &Matrix) -> Matrix {
        let mut by_feature = cohort.transposed();
        by_feature.update(|feature, values| {
            let training = self.rows.iter().map(|row| row[feature]).filter(|x| !x.is_nan());
            let training = training.sorted_by(f32::total_cmp).collect_vec();
            let count = values.iter().filter(|x| !x.is_nan()).count() as f32;
            let ranks = stats::ranks(values);
            for (value, rank) in values.iter_mut().zip(ranks).filter(|(_, rank)| !rank.is_nan()) {
                let place = (rank - 0.5) / count * training.len() as f32;
                *value = training.get(place as usize).copied().unwrap_or(f32::NAN);
            }
        });
        by_feature.transposed()
    }
}

fn mean_and_deviation(values: impl Iterator<Item = f32> + Clone) -> String {
    format!("{:.2} ± {:.2}", stats::mean(values.clone()), stats::deviation(values))
}

/// For each sample, the views in which it lies far from the training samples.
pub fn unusual_views(references: &[Reference], tables: &[ViewTable]) -> Vec<Vec<usize>> {
    let of_sample = |s: usize| {
        let is_unusual = |&v: &usize| tables[v].row(s).is_some_and(|row| references[v].is_unusual(row));
        (0..tables.len()).filter(is_unusual).collect()
    };
    (0..tables[0].rows.len()).into_par_iter().map(of_sample).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random;

    /// Features with means of `spacing` times 0 to 9, and one factor that moves them all.
    fn cohort(samples: usize, features: usize, spacing: f32, seed: u64) -> Matrix {
        let mut rng = random::stream(seed, "test", samples);
        let factor = random::normal_matrix(samples, 1, &mut rng);
        Matrix::from_fn(samples, features, |s, j| {
            spacing * (j % 10) as f32 + 0.2 * factor[(s, 0)] + random::normal(&mut rng)
        })
    }

    #[test]
    fn samples_like_the_training_data_are_never_refused() {
        for (seed, samples, features, spacing) in itertools::iproduct!(0..3, [25, 300], [1, 6, 500], [0.0, 1.0]) {
            let training = cohort(samples, features, spacing, seed);
            let reference = Reference::new(training.rows().collect(), &vec![true; features]);
            let by_level =
                (0..samples).sorted_by_key(|&s| (100.0 * training.row(s).iter().sum::<f32>()) as i64).collect_vec();
            for count in [1, 2, 5, 20] {
                assert_eq!(reference.evidence_against(&training.select_rows(&by_level[..count])), None);
                assert_eq!(reference.evidence_against(&cohort(count, features, spacing, seed + 10)), None);
            }
        }
    }

    #[test]
    fn other_scales_are_found_and_undone() {
        let training = cohort(300, 200, 1.0, 1);
        let reference = Reference::new(training.rows().collect(), &[true; 200]);
        let new = cohort(60, 200, 1.0, 2);
        let changes: [fn(f32) -> f32; 4] = [|x| x + 1.5, |x| 0.69 * x, |x| 4.5 + 0.7 * (x - 4.5), f32::exp2];
        for change in changes {
            let changed = new.map(change);
            assert!(reference.evidence_against(&changed).is_some());
            let aligned = reference.align(&changed);
            assert!(stats::mean(aligned.data().iter().zip(new.data()).map(|(a, b)| (a - b).abs())) < 0.2);
        }
    }
}
