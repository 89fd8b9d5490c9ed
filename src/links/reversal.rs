//! Whether one study's view runs against another's, as a screen of sensitivity does against one of resistance.

/// A test that says less than this takes no side.
const LEAST_Z: f32 = 1.645;
/// Without a reversal a link falls on either side at worst equally often. The sign test then gives p < 0.001.
const LEAST_SIGN_TEST_Z: f32 = 3.1;

/// `agreements` are the statistics here of links that were found elsewhere, positive where the sign is the same.
pub fn is_reversed(agreements: impl Iterator<Item = f32>) -> bool {
    let mut against = 0.0;
    let mut decided = 0.0f32;
    for agreement in agreements.filter(|agreement| agreement.abs() > LEAST_Z) {
        against += f32::from(agreement < 0.0);
        decided += 1.0;
    }
    2.0 * against - decided > LEAST_SIGN_TEST_Z * decided.sqrt()
}
