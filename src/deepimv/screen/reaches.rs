//! How far each target's conformal interval reaches to each side, by the views that a sample has.

use super::fit::Trial;
use crate::deepimv::conformal::{FEWEST_CASES, error_bound};
use crate::deepimv::table::ViewTable;
use crate::numeric::Matrix;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Each list follows the targets, and has NaN where a target has too few errors to tell.
#[derive(Clone, Serialize, Deserialize)]
pub struct Reaches {
    /// From all samples, cut down to one view.
    alone: Vec<Vec<f32>>,
    /// From the samples that have exactly 2, 3, ... views.
    by_count: Vec<Vec<f32>>,
}

impl Reaches {
    pub fn new(trials: &[&Trial], responses: &Matrix, tables: &[ViewTable]) -> Self {
        let errors = |predicted: &dyn Fn(&Trial) -> &Matrix, is_alike: &dyn Fn(usize) -> bool| {
            let rows = trials.iter().flat_map(|trial| trial.samples.iter().zip(predicted(trial).rows()));
            let errors = rows.filter(|&(&s, _)| is_alike(s)).map(|(&s, values)| {
                values.iter().zip(responses.row(s)).map(|(value, observed)| (value - observed).abs()).collect_vec()
            });
            Matrix::from_rows(responses.width(), errors)
        };
        let of_all = errors(&|trial| &trial.values, &|_| true);
        let reaches = |of_alike: Matrix| {
            let reach = |target: usize| {
                let known = |errors: &Matrix| errors.column(target).filter(|error| !error.is_nan()).collect_vec();
                let alike = Some(known(&of_alike)).filter(|alike| alike.len() >= FEWEST_CASES);
                error_bound(alike.unwrap_or_else(|| known(&of_all)).into_iter()).unwrap_or(f32::NAN)
            };
            (0..responses.width()).map(reach).collect_vec()
        };
        let views_of = |s: usize| tables.iter().filter(|table| table.has(s)).count();
        let alone = |v: usize| reaches(errors(&|trial| &trial.alone[v], &|s| tables[v].has(s)));
        let by_count = |count: usize| reaches(errors(&|trial| &trial.values, &|s| views_of(s) == count));
        Self { alone: (0..tables.len()).map(alone).collect(), by_count: (2..=tables.len()).map(by_count).collect() }
    }

    /// For a sample with these views.
    pub fn of(&self, views: &[usize]) -> &[f32] {
        match views {
            [only] => &self.alone[*only],
            several => &self.by_count[several.len() - 2],
        }
    }
}
