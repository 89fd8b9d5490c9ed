//! Which sample of the second view each sample of the first matches best, over the tied features.

use super::ties::Ties;
use crate::numeric::{Matrix, dot, stats};
use crate::study::Subjects;
use itertools::Itertools;

/// Another sample must match better than the sample itself by this many standard deviations.
const LEAST_LEAD: f32 = 2.0;
/// The ties tell samples apart only if this share of them match some sample beyond chance.
const LEAST_SHARE_MATCHED: f64 = 0.25;

/// Sample ids: `first` in the first view matches `second` in the second.
pub struct Mismatch<'a> {
    pub first: &'a str,
    pub second: &'a str,
}

/// Samples of the first view by those of the second, in standard deviations of the unrelated pairs.
fn scores(ties: &Ties) -> Matrix {
    let samples = ties.first.width();
    let correlations = ties.first.rows().zip(ties.second.rows()).map(|(x, y)| dot(x, y)).collect_vec();
    let foreseen = Matrix::build(samples, ties.count(), |sample, row| {
        for (tie, value) in row.iter_mut().enumerate() {
            let own = ties.first[(tie, sample)];
            // No sample vouches for itself: its tie must hold among the others.
            let among_others = correlations[tie] - own * ties.second[(tie, sample)];
            *value = if among_others.abs() > ties.threshold { among_others * own } else { 0.0 };
        }
        stats::normalise(row);
    });
    let mut observed = ties.second.transposed();
    observed.update(|_, row| stats::normalise(row));
    let cosines = foreseen.dots(&observed);
    let of_own: f32 = (0..samples).map(|sample| cosines[(sample, sample)].powi(2)).sum();
    let variance = (dot(cosines.data(), cosines.data()) - of_own) / (samples * (samples - 1)) as f32;
    let deviation = variance.max(f32::EPSILON).sqrt();
    cosines.map(|cosine| cosine / deviation)
}

pub fn mismatches<'a>(ties: &Ties, ids: &[&'a str], subjects: &Subjects) -> Vec<Mismatch<'a>> {
    // Among all pairs of samples, chance gives about one such score.
    let beyond_chance = -stats::normal_quantile(1.0 / ids.len().pow(2) as f64) as f32;
    // A score is at most the root of the number of ties.
    if (ties.count() as f32).sqrt() < beyond_chance {
        return Vec::new();
    }
    let scores = scores(ties);
    let best_in = |row: &[f32]| row.iter().position_max_by(|a, b| a.total_cmp(b)).expect("there are samples");
    let best_of_first = scores.map_rows(best_in);
    let best_of_second = scores.transposed().map_rows(best_in);
    let matched = (0..ids.len()).filter(|&i| scores[(i, best_of_first[i])] > beyond_chance).count();
    if (matched as f64) < LEAST_SHARE_MATCHED * ids.len() as f64 {
        return Vec::new();
    }

    let mut subject_of = (0..ids.len()).collect_vec();
    // In a single series, only being another sample counts.
    for samples in subjects.among(ids).into_iter().filter(|_| !subjects.is_single_series) {
        samples.iter().for_each(|&sample| subject_of[sample] = samples[0]);
    }
    let mut pairs = Vec::new();
    for sample in 0..ids.len() {
        // From both sides, since a column that was copied over another shows from one only.
        for (i, j) in [(sample, best_of_first[sample]), (best_of_second[sample], sample)] {
            let to_beat = beyond_chance.max(scores[(sample, sample)] + LEAST_LEAD);
            if scores[(i, j)] > to_beat && subject_of[i] != subject_of[j] {
                pairs.push((i, j));
            }
        }
    }
    pairs.into_iter().sorted().dedup().map(|(i, j)| Mismatch { first: ids[i], second: ids[j] }).collect()
}
