//! A test statistic for each pair that is close to standard normal when the two are independent,
//! whatever their ties, gaps and strata.

use super::design::Design;
use crate::numeric::{Matrix, dot, stats};
use itertools::Itertools;

/// More samples have so many permutations that a cap would only tie the strongest pairs.
const FEW_SAMPLES: u32 = 16;

/// Residual profiles of length 1, with what their permutation distribution depends on.
pub struct Profiles {
    pub scores: Matrix,
    shapes: Vec<Shape>,
    /// Each sample's expected share of a profile's variance, where that is not uniform.
    pub spread: Option<Matrix>,
}

/// Scaled so that the products for two profiles are the skewness and excess kurtosis of their
/// correlation under permutation.
#[derive(Clone, Copy)]
pub struct Shape {
    pub skew: f32,
    pub kurtosis: f32,
    is_constant: bool,
}

impl Shape {
    /// Of a profile of length 1.
    pub fn of(profile: &[f32]) -> Self {
        let count = profile.len() as f32;
        let squares = profile.iter().map(|x| x * x).collect_vec();
        Self {
            skew: dot(&squares, profile) * count.powf(0.25),
            kurtosis: (count * dot(&squares, &squares) - 3.0).max(0.0) / count.sqrt(),
            is_constant: dot(profile, profile) == 0.0,
        }
    }
}

/// Turns a correlation into a normal deviate, as Student's t does.
#[derive(Clone, Copy)]
pub struct Scale {
    pub degrees_of_freedom: f32,
    /// No p-value lies below one in the number of permutations.
    highest: f32,
}

impl Scale {
    pub fn new(degrees_of_freedom: f32) -> Self {
        let samples = degrees_of_freedom as u32 + 1;
        if samples > FEW_SAMPLES {
            return Self { degrees_of_freedom, highest: f32::INFINITY };
        }
        let permutations: f64 = (1..=samples).map(f64::from).product();
        Self { degrees_of_freedom, highest: -stats::normal_quantile(permutations.recip()) as f32 }
    }

    pub fn deviate(self, r: f32) -> f32 {
        (-(self.degrees_of_freedom - 1.5) * (1.0 - (r * r).min(0.9999)).ln()).sqrt().min(self.highest).copysign(r)
    }

    /// The correlation whose deviate is `z`.
    pub fn correlation(self, z: f32) -> f32 {
        (1.0 - (-z * z / (self.degrees_of_freedom - 1.5)).exp()).sqrt().copysign(z)
    }

    /// Shrinks a correlation of sparse profiles, whose tail is that of a Poisson count of
    /// coincidences: this is the signed root of the Poisson deviance (Bennett's bound).
    fn allow_for_ties(self, r: f32, a: Shape, b: Shape) -> f32 {
        let skew = a.skew * b.skew;
        let heaviness = (skew * r.signum()).max(0.0).powi(2).max(a.kurtosis * b.kurtosis - skew * skew);
        let squared_excess = heaviness * r * r * self.degrees_of_freedom;
        if squared_excess < 1e-3 {
            return r;
        }
        let excess = squared_excess.sqrt();
        r * (2.0 * ((1.0 + excess) * excess.ln_1p() - excess) / squared_excess).sqrt()
    }
}

impl Profiles {
    /// `values` holds the design's samples.
    pub fn new(values: &Matrix, design: &Design) -> Self {
        let mut scores = stats::normal_scores(values);
        scores.update(|_, row| design.residualise(row));
        let is_uneven = design.strata.len() > 1 || values.data().iter().any(|x| x.is_nan());
        let spread = is_uneven.then(|| {
            Matrix::build(values.height(), values.width(), |i, row| {
                for stratum in &design.strata {
                    let observed = || stratum.iter().copied().filter(|&s| !values[(i, s)].is_nan());
                    let share = stats::mean(observed().map(|s| scores[(i, s)].powi(2)));
                    observed().for_each(|s| row[s] = share);
                }
            })
        });
        Self::from_scores(scores, spread)
    }

    pub fn from_scores(scores: Matrix, spread: Option<Matrix>) -> Self {
        Self { shapes: scores.map_rows(Shape::of), scores, spread }
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            scores: self.scores.select_rows(rows),
            shapes: rows.iter().map(|&i| self.shapes[i]).collect_vec(),
            spread: self.spread.as_ref().map(|spread| spread.select_rows(rows)),
        }
    }

    pub fn reordered(&self, samples: &[usize]) -> Self {
        Self {
            scores: self.scores.select_columns(samples),
            shapes: self.shapes.clone(),
            spread: self.spread.as_ref().map(|spread| spread.select_columns(samples)),
        }
    }

    /// The signed statistic of each of these profiles with each of `other`; NaN for a constant one.
    pub fn statistics(&self, other: &Self, scale: Scale) -> Matrix {
        let mut statistics = self.scores.all().dots(&other.scores);
        // Two profiles that vary in the same few samples correlate by chance more than others do.
        let overlap = self.spread.as_ref().zip(other.spread.as_ref()).map(|(a, b)| a.all().dots(b));
        let samples = self.scores.width() as f32;
        for (i, &a) in self.shapes.iter().enumerate() {
            let row = statistics.row_mut(i);
            if let Some(overlap) = &overlap {
                row.iter_mut().zip(overlap.row(i)).for_each(|(r, overlap)| *r /= (samples * overlap).max(1e-6).sqrt());
            }
            for (r, &b) in row.iter_mut().zip(&other.shapes) {
                *r = if a.is_constant || b.is_constant {
                    f32::NAN
                } else {
                    scale.deviate(scale.allow_for_ties(*r, a, b))
                };
            }
        }
        statistics
    }
}
