//! A test statistic for each pair that is close to standard normal when the two are independent,
//! whatever their ties, gaps and strata.

use super::design::Design;
use crate::numeric::elementary::ln;
use crate::numeric::{Matrix, dot, stats};
use itertools::Itertools;

/// More samples have so many permutations that a cap would only tie the strongest pairs.
const FEW_SAMPLES: u32 = 16;
/// With so many degrees of freedom taken off, √(−df ln(1 − r²)) is very nearly the deviate of Student's t.
pub const LOST_DEGREES_OF_FREEDOM: f32 = 1.5;
/// Keeps the deviate finite.
const MOST_SQUARED_CORRELATION: f32 = 0.9999;
/// Below this, ties change a statistic by less than rounding does in allowing for them.
const LEAST_SQUARED_EXCESS: f32 = 1e-3;
/// Keeps two profiles that vary in different samples from dividing by zero.
const LEAST_OVERLAP: f32 = 1e-6;

/// Residual profiles of length 1, with what their permutation distribution depends on.
pub struct Profiles {
    pub scores: Matrix,
    /// `None` for a constant profile.
    shapes: Vec<Option<Shape>>,
    /// Each sample's expected share of a profile's variance, where that is not uniform.
    pub spread: Option<Matrix>,
}

/// Scaled so that the products for two profiles are the skewness and excess kurtosis of their
/// correlation under permutation.
#[derive(Clone, Copy)]
pub struct Shape {
    pub skew: f32,
    pub kurtosis: f32,
}

impl Shape {
    /// Of a profile of length 1.
    pub fn of(profile: &[f32]) -> Self {
        let count = profile.len() as f32;
        let squares = profile.iter().map(|x| x * x).collect_vec();
        Self {
            skew: dot(&squares, profile) * count.powf(0.25),
            kurtosis: (count * dot(&squares, &squares) - 3.0).max(0.0) / count.sqrt(),
        }
    }

    /// Of the correlation of the two profiles.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self { skew: self.skew * other.skew, kurtosis: self.kurtosis * other.kurtosis }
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

    #[inline(always)]
    pub fn deviate(self, r: f32) -> f32 {
        let unexplained = 1.0 - (r * r).min(MOST_SQUARED_CORRELATION);
        let chi_squared = -(self.degrees_of_freedom - LOST_DEGREES_OF_FREEDOM) * ln(unexplained);
        chi_squared.sqrt().min(self.highest).copysign(r)
    }

    /// The correlation whose deviate is `z`.
    pub fn correlation(self, z: f32) -> f32 {
        let unexplained = (-z * z / (self.degrees_of_freedom - LOST_DEGREES_OF_FREEDOM)).exp();
        (1.0 - unexplained).sqrt().copysign(z)
    }

    /// Shrinks a correlation of sparse profiles, whose tail is that of a Poisson count of
    /// coincidences: this is the signed root of the Poisson deviance (Bennett's bound).
    fn allow_for_ties(self, r: f32, Shape { skew, kurtosis }: Shape) -> f32 {
        let skew_towards_r = (skew * r.signum()).max(0.0);
        let heaviness = skew_towards_r.powi(2).max(kurtosis - skew * skew);
        let squared_excess = heaviness * r * r * self.degrees_of_freedom;
        if squared_excess < LEAST_SQUARED_EXCESS {
            return r;
        }
        let excess = squared_excess.sqrt();
        r * (2.0 * ((1.0 + excess) * excess.ln_1p() - excess) / squared_excess).sqrt()
    }
}

/// Turns values in the design's samples into the residuals of their normal scores, of length 1.
pub fn residual_scores(values: Matrix, design: &Design) -> Matrix {
    let mut scores = stats::into_normal_scores(values);
    scores.update(|_, row| design.residualise(row));
    scores
}

/// Each observed sample gets the mean squared score of its stratum.
fn spread(values: &Matrix, scores: &Matrix, strata: &[Vec<usize>]) -> Matrix {
    Matrix::build(values.height(), values.width(), |i, row| {
        for stratum in strata {
            let observed = stratum.iter().copied().filter(|&s| !values[(i, s)].is_nan());
            let share = stats::mean(observed.clone().map(|s| scores[(i, s)].powi(2)));
            for sample in observed {
                row[sample] = share;
            }
        }
    })
}

impl Profiles {
    /// `values` holds the design's samples.
    pub fn new(values: &Matrix, design: &Design) -> Self {
        let scores = residual_scores(values.clone(), design);
        let is_uneven = design.strata.len() > 1 || values.has_gaps();
        let spread = is_uneven.then(|| spread(values, &scores, &design.strata));
        Self::from_scores(scores, spread)
    }

    pub fn from_scores(scores: Matrix, spread: Option<Matrix>) -> Self {
        let shapes = scores.map_rows(|profile| (dot(profile, profile) > 0.0).then(|| Shape::of(profile)));
        Self { shapes, scores, spread }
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
        for (i, own_shape) in self.shapes.iter().enumerate() {
            let row = statistics.row_mut(i);
            if let Some(overlap) = &overlap {
                for (r, overlap) in row.iter_mut().zip(overlap.row(i)) {
                    *r /= (samples * overlap).max(LEAST_OVERLAP).sqrt();
                }
            }
            for (r, other_shape) in row.iter_mut().zip(&other.shapes) {
                *r = match (own_shape, other_shape) {
                    (Some(own), Some(other)) => scale.deviate(scale.allow_for_ties(*r, own.times(*other))),
                    _ => f32::NAN,
                };
            }
        }
        statistics
    }
}
