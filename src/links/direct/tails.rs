//! Allows for skewed and heavy-tailed features, whose chance correlations are far from normal: two
//! rare events need only fall on one sample.
//!
//! The statistic's permutation distribution is taken to be a sum of jumps up and down, with the same
//! skewness and kurtosis (a Skellam distribution). Its saddlepoint has a closed form.

use crate::links::profiles::Shape;
use crate::numeric::stats;

/// Below this the normal distribution serves.
const LEAST_KURTOSIS: f64 = 1e-4;
/// A tail against the skew is lighter, but four moments do not say how much. At least this share of
/// the jumps is taken to go its way.
const LEAST_SHARE_UP: f64 = 0.25;

/// Of one side of a test, across the samples.
#[derive(Clone, Copy)]
pub struct Shapes {
    /// Of its estimate of each sample's own noise.
    noise: Shape,
    /// Of its values. Where subjects are measured repeatedly, their tails show only here.
    whole: Shape,
}

impl Shapes {
    /// `noise` has length 1.
    pub fn of(noise: &[f32], whole: &[f32]) -> Self {
        let mut whole = whole.to_vec();
        stats::normalise(&mut whole);
        Self { noise: Shape::of(noise), whole: Shape::of(&whole) }
    }

    /// Where the values' variance lies in this share of the coordinates, they make up as much of a test.
    pub fn with_share(mut self, share: f32) -> Self {
        self.whole.skew *= share;
        self.whole.kurtosis *= share;
        self
    }
}

/// The normal deviate that is as far out in its tail as `z`, a standardised inner product of two
/// profiles with these shapes. It is never larger than `z`.
pub fn calibrated(z: f32, first: Shapes, second: Shapes) -> f32 {
    let noise_is_heavier = first.noise.kurtosis * second.noise.kurtosis >= first.whole.kurtosis * second.whole.kurtosis;
    let [first, second] = [first, second].map(|shapes| if noise_is_heavier { shapes.noise } else { shapes.whole });
    signed_root(z, f64::from(first.skew * second.skew), f64::from(first.kurtosis * second.kurtosis))
}

/// Of the deviance at `z`, for a statistic with this skewness and excess kurtosis.
fn signed_root(z: f32, skewness: f64, kurtosis: f64) -> f32 {
    let skewness = skewness * f64::from(z.signum());
    let kurtosis = kurtosis.max(skewness * skewness);
    if kurtosis < LEAST_KURTOSIS {
        return z;
    }
    let size = f64::from(z.abs());
    let jump = kurtosis.sqrt();
    let up = ((1.0 + skewness / jump) / 2.0).clamp(LEAST_SHARE_UP, 1.0);
    let down = 1.0 - up;
    // With u = exp(jump × t), the saddlepoint equation K'(t) = size is a quadratic in u.
    let linear = jump * size + up - down;
    let u = (linear + (linear * linear + 4.0 * up * down).sqrt()) / (2.0 * up);
    let log_u = u.ln();
    let cumulant = (up * (u - 1.0 - log_u) + down * (u.recip() - 1.0 + log_u)) / kurtosis;
    let root = (2.0 * (size * log_u / jump - cumulant).max(0.0)).sqrt();
    (root.min(size) as f32).copysign(z)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closed_form_matches_a_numerical_saddlepoint() {
        // By scipy's minimize_scalar, on the cumulant function of two Poisson counts.
        for (z, skewness, kurtosis, expected) in
            [(6.0, 0.2, 0.1, 5.046_427), (6.0, 0.0, 0.3, 5.050_646), (8.0, 0.5, 0.25, 5.690_124)]
        {
            assert!((signed_root(z, skewness, kurtosis) - expected).abs() < 1e-4);
            assert!((signed_root(-z, -skewness, kurtosis) + expected).abs() < 1e-4);
        }
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_rises_with_z_and_never_exceeds_it(z in 0.0f32..60.0, skewness in -20.0f64..20.0, kurtosis in 0.0f64..400.0) {
            let root = signed_root(z, skewness, kurtosis);
            assert!((0.0..=z).contains(&root) && root <= signed_root(z + 0.5, skewness, kurtosis));
        }
    }
}
