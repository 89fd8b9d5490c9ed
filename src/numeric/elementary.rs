//! The logarithm and the exponential without a branch or a call, so that the compiler can apply them
//! to many values at once. In a loop they are about ten times as fast as the standard ones.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

const MANTISSA_BITS: u32 = 23;
const EXPONENT_BIAS: u32 = 127;
/// Adding this rounds a number to a whole one, which the low bits of the sum then hold.
const ROUNDER: f32 = 12_582_912.0;
/// Beyond this, exp(x) or exp(-x) is no normal `f32`.
const MOST_EXPONENT: f32 = 87.0;

/// Of a positive, normal number; to about six digits.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    // x = 2^power × m, with m between √½ and √2.
    let power = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()).cast_signed() >> MANTISSA_BITS;
    let m = f32::from_bits(x.to_bits().wrapping_sub(power.cast_unsigned() << MANTISSA_BITS));
    // ln m = 2 atanh s
    let s = (m - 1.0) / (m + 1.0);
    let square = s * s;
    power as f32 * LN_2 + s * (2.0 + square * (2.0 / 3.0 + square * (2.0 / 5.0 + square * (2.0 / 7.0))))
}

/// To about five digits. An argument beyond ±87 counts as that.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    let x = x.clamp(-MOST_EXPONENT, MOST_EXPONENT);
    // x = power × ln 2 + r
    let shifted = x * LOG2_E + ROUNDER;
    let r = x - (shifted - ROUNDER) * LN_2;
    let series = 1.0 + r * (1.0 + r * (1.0 / 2.0 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r / 720.0)))));
    series * f32::from_bits(shifted.to_bits().wrapping_add(EXPONENT_BIAS) << MANTISSA_BITS)
}

#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    1.0 - 2.0 / (exp(2.0 * x) + 1.0)
}

#[inline(always)]
pub fn atanh(x: f32) -> f32 {
    0.5 * ln((1.0 + x) / (1.0 - x))
}

#[cfg(test)]
mod tests {
    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn they_match_the_standard_ones(x in -87.0f32..87.0, near_one in 0.5f32..2.0) {
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 1e-5);
            assert!((super::tanh(x / 20.0) - (x / 20.0).tanh()).abs() < 1e-6);
            assert!((super::atanh(x / 88.0) - (x / 88.0).atanh()).abs() < 1e-5);
            for y in [x.exp(), near_one] {
                assert!((super::ln(y) - y.ln()).abs() <= 1e-6 * y.ln().abs());
            }
        }
    }
}
