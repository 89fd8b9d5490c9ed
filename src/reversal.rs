//! Whether one study's view runs against another's, as a screen of sensitivity does against one of resistance.
//!
//! The evidence is `agreements`: the statistics here of links that were found elsewhere, positive where the sign is the
//! same. Give each feature one link at most, or a single feature that is upside down outvotes its view.

use crate::numeric::stats;
use itertools::Itertools;

/// A test that says less than this takes no side.
const LEAST_Z: f32 = 1.645;
/// Without a reversal a link falls on either side at worst equally often. The sign test then gives p < 0.001.
const SIGN_TEST_Z: f32 = 3.1;
/// Screens are published in either direction, so three links against none are enough.
const SIGN_TEST_Z_OF_SCREENS: f32 = 1.645;
/// How often data without any link may seem to hold one that runs the other way.
const FALSE_ALARMS: f64 = 0.01;

pub fn is_reversed(agreements: impl Iterator<Item = f32>) -> bool {
    is_outvoted(&agreements.collect_vec(), SIGN_TEST_Z)
}

/// For a view that [`crate::study::View::is_screen`].
pub fn is_screen_reversed(agreements: impl Iterator<Item = f32>) -> bool {
    is_outvoted(&agreements.collect_vec(), SIGN_TEST_Z_OF_SCREENS)
}

/// By Bonferroni's rule, which holds however the tests depend on each other. The sign test does not.
pub fn is_any_surely_against(agreements: &[f32]) -> bool {
    agreements.iter().any(|&z| stats::normal_cdf(z.into()) * (agreements.len() as f64) < FALSE_ALARMS)
}

fn is_outvoted(agreements: &[f32], sign_test_z: f32) -> bool {
    let against = agreements.iter().filter(|&&z| z < -LEAST_Z).count() as f32;
    let in_favour = agreements.iter().filter(|&&z| z > LEAST_Z).count() as f32;
    against - in_favour > sign_test_z * (against + in_favour).sqrt() && is_any_surely_against(agreements)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_strong_links_turn_a_screen_and_many_weak_ones_that_may_share_their_luck_do_not() {
        let few = [-5.0, -2.5, -2.0, 0.3];
        assert!(is_screen_reversed(few.into_iter()) && !is_reversed(few.into_iter()));
        assert!(!is_screen_reversed([-5.0, -5.0, -5.0, 4.0, 4.0].into_iter()));
        assert!(!is_screen_reversed([-2.0; 50].into_iter()));
        assert!(is_reversed([-4.0; 10].into_iter()));
    }
}
