//! The moments of a row of values, summed in vector lanes. NaN stands for a missing value.

use multiversion::multiversion;

/// The lanes are fixed, so every instruction set sums in the same order.
const LANES: usize = 16;

/// In double precision, so that values in any unit can be squared and cubed.
pub struct Moments {
    pub mean: f64,
    /// Of the population.
    pub deviation: f64,
    /// 0 for a constant.
    pub skewness: f64,
}

impl Moments {
    /// All are 0 where no value is present.
    pub fn of(values: &[f32]) -> Self {
        let mean = mean(values);
        let centred = power_sums(values, mean);
        let variance = centred.squares / centred.count.max(1.0);
        let third_moment = centred.cubes / centred.count.max(1.0);
        let deviation = variance.sqrt();
        let skewness = if variance > 0.0 { third_moment / (variance * deviation) } else { 0.0 };
        Self { mean, deviation, skewness }
    }
}

pub fn mean(values: &[f32]) -> f64 {
    let sums = power_sums(values, 0.0);
    sums.sum / sums.count.max(1.0)
}

struct PowerSums {
    count: f64,
    sum: f64,
    squares: f64,
    cubes: f64,
}

/// Of the distances from `centre`.
#[multiversion(targets = "simd")]
fn power_sums(values: &[f32], centre: f64) -> PowerSums {
    let (whole_chunks, rest) = values.as_chunks::<LANES>();
    let mut last_chunk = [f32::NAN; LANES];
    last_chunk[..rest.len()].copy_from_slice(rest);

    let mut counts = [0.0; LANES];
    let mut sums = [0.0; LANES];
    let mut squares = [0.0; LANES];
    let mut cubes = [0.0; LANES];
    for chunks in [whole_chunks, &[last_chunk]] {
        for chunk in chunks {
            for lane in 0..LANES {
                let is_present = !chunk[lane].is_nan();
                let distance = if is_present { f64::from(chunk[lane]) - centre } else { 0.0 };
                counts[lane] += if is_present { 1.0 } else { 0.0 };
                sums[lane] += distance;
                squares[lane] += distance * distance;
                cubes[lane] += distance * distance * distance;
            }
        }
    }
    PowerSums {
        count: counts.iter().sum(),
        sum: sums.iter().sum(),
        squares: squares.iter().sum(),
        cubes: cubes.iter().sum(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_match_scipy_in_any_unit_and_pass_over_gaps() {
        for unit in [1.0, 1e-30, 1e30] {
            // Three times over, to fill more than one chunk.
            let values = [1.0, 2.0, f32::NAN, 2.0, 3.0, 4.0, 12.0].map(|x| x * unit).repeat(3);
            let moments = Moments::of(&values);
            assert!((moments.mean / f64::from(unit) - 4.0).abs() < 1e-6);
            assert!((moments.deviation / f64::from(unit) - 3.696_846).abs() < 1e-6);
            assert!((moments.skewness - 1.543_834).abs() < 1e-5);
        }
        let constant = Moments::of(&[0.1; 1000]);
        assert_eq!([constant.deviation, constant.skewness], [0.0, 0.0]);
    }
}
