//! Gives each non-detect a value below all that was detected of its feature.
//!
//! As gaps they would hide which samples are the lowest, which is much of what such a feature tells.

use crate::account::Input;
use crate::formats::vocabulary::describes_samples;
use crate::formats::{Labelled, LowCell, NonDetect};
use crate::numeric::stats;
use crate::study::Entity;
use crate::wording::examples;
use itertools::Itertools;

/// Genotypes, mutations and copy-number calls lie within this of zero, and have no limit of detection.
const HIGHEST_CALL: f32 = 2.0;
/// Counts reach down to this at least. Peak areas are whole numbers too, but do not.
const FEW_COUNTS: f32 = 10.0;
/// Halving moves an amount by fewer standard deviations than this, and a logarithm such as 22.5 by more.
const MOST_DEVIATIONS: f32 = 4.0;
/// A sample in which none of so many features was detected was not measured.
const MANY_FEATURES: usize = 10;
/// An amount that is near its limit in some samples is this many times higher in others.
const LEAST_FOLD_RANGE: f32 = 3.0;

#[derive(Clone, Copy, PartialEq)]
enum Scale {
    /// A few whole numbers that name classes.
    Calls,
    Counts,
    /// Not negative, and whole though no counts.
    Areas,
    /// Not negative.
    Amounts,
    /// Logarithms or scores, on which zero is no floor.
    Signed,
}

impl Scale {
    fn of(values: &[f32]) -> Self {
        let present = || values.iter().copied().filter(|x| !x.is_nan());
        let are_whole = present().all(|x| x.fract() == 0.0);
        if are_whole && present().all(|x| x.abs() <= HIGHEST_CALL) {
            Self::Calls
        } else if present().any(|x| x < 0.0) {
            Self::Signed
        } else if !are_whole {
            Self::Amounts
        } else if present().any(|x| x <= FEW_COUNTS) {
            Self::Counts
        } else {
            Self::Areas
        }
    }
}

/// What was detected of one feature.
struct Detected {
    /// NaN where nothing was.
    least: f32,
    deviation: f32,
    scale: Scale,
}

impl Detected {
    fn of(values: &[f32], scale: Scale) -> Self {
        let present = values.iter().copied().filter(|x| !x.is_nan());
        Self { least: present.clone().fold(f32::NAN, f32::min), deviation: stats::deviation(present), scale }
    }

    /// Half the limit, which is the usual substitute. On a logarithmic scale it is one standard deviation below
    /// the limit, which is about where the mean of a normal's lower half lies. NaN where no limit is known.
    fn low_value(&self, says: NonDetect) -> f32 {
        let stated = says.limit().map_or(f32::NAN, |limit| limit as f32);
        let limit = self.least.min(stated);
        let half = limit / 2.0;
        let varies = self.deviation > 0.0;
        let is_far_from_zero = stated.is_nan() && varies && half > MOST_DEVIATIONS * self.deviation;
        match self.scale {
            _ if self.scale == Scale::Signed || limit < 0.0 => limit - if varies { self.deviation } else { 1.0 },
            Scale::Counts if stated.is_nan() => 0.0,
            Scale::Counts | Scale::Areas => half.floor(),
            _ if is_far_from_zero => limit - self.deviation,
            _ => half,
        }
    }
}

/// The matrix has its features as rows.
pub fn fill_view(matrix: &mut Labelled, entity: Entity, input: &mut Input) {
    let cells = std::mem::take(&mut matrix.low_cells);
    if cells.is_empty() {
        return;
    }
    let values = &mut matrix.values;
    let scale = Scale::of(values.data());
    let detected = values.map_rows(|row| Detected::of(row, scale));
    let is_measured = |j: usize| values.height() < MANY_FEATURES || values.column(j).any(|x| !x.is_nan());
    let is_measured = (0..values.width()).map(is_measured).collect_vec();
    let has_limit = entity != Entity::Drug && scale != Scale::Calls;
    let mut filled = Vec::new();
    let mut absent = Vec::new();
    for LowCell { row, column, says } in cells {
        let low = detected[row].low_value(says);
        if is_measured[column] && (has_limit || says != NonDetect::Nd) && !low.is_nan() {
            values[(row, column)] = low;
            filled.push(row);
        } else {
            absent.push(row);
        }
    }
    let ids = &matrix.rows.ids;
    note(LOW, filled.iter().map(|&row| &ids[row]), input);
    note(ABSENT, absent.iter().map(|&row| &ids[row]), input);
}

const LOW: &str = "cells below the limit of detection, such as `ND` or `<LOD`, read as low values (setting: missing)";
const ABSENT: &str = "cells such as `ND` with no limit of detection to go by, read as missing";

/// `owners` has the feature or column of each cell.
fn note<T: std::fmt::Display + Clone + Eq + std::hash::Hash>(
    what: &str,
    owners: impl ExactSizeIterator<Item = T>,
    input: &mut Input,
) {
    if owners.len() > 0 {
        input.notes.push(format!("{what}: {} (in {})", owners.len(), examples(owners.unique())));
    }
}

/// For each cell of a sample column, the low value that it stands for, if any. `numbers` is NaN where a cell has none.
/// Only a column of amounts has such: an age of `ND` was not determined, and one of `<18` is not 9.
pub fn in_column(name: &str, numbers: &[f32], cells: &[Option<NonDetect>], input: &mut Input) -> Vec<Option<f32>> {
    if cells.iter().all(Option::is_none) || describes_samples(name) {
        return vec![None; cells.len()];
    }
    let scale = Scale::of(numbers);
    let detected = Detected::of(numbers, if scale == Scale::Signed { scale } else { Scale::Amounts });
    let spans_folds = numbers.iter().any(|&x| x >= LEAST_FOLD_RANGE * detected.least);
    let is_amount = scale != Scale::Calls && spans_folds;
    let low_value = |says: &Option<NonDetect>| {
        let says = says.filter(|&says| is_amount || says != NonDetect::Nd)?;
        Some(detected.low_value(says)).filter(|low| !low.is_nan())
    };
    let lows = cells.iter().map(low_value).collect_vec();
    note(LOW, std::iter::repeat_n(name, lows.iter().flatten().count()), input);
    lows
}
