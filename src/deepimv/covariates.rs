//! Sample columns as one more view: a number as it is, and text as an indicator of each level.

use super::Settings;
use super::table::ViewTable;
use crate::account::Input;
use crate::numeric::Matrix;
use crate::study::Samples;
use crate::wording::examples;
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub const VIEW: &str = "covariates";

#[derive(Clone, Serialize, Deserialize)]
pub struct Covariate {
    pub name: String,
    /// Empty for a number.
    levels: Vec<String>,
}

impl Covariate {
    /// The `training` samples decide its levels.
    fn new(name: &str, samples: &Samples, training: &[usize]) -> Result<Self> {
        let column = samples.column(name)?;
        let known = training.iter().map(|&s| &column[s]).filter(|value| !value.is_null()).collect_vec();
        let levels = known.iter().filter_map(|value| Samples::label(value)).sorted().dedup().collect_vec();
        ensure!(levels.len() > 1, "the covariate `{name}` does not vary among the training samples. Leave it out");
        if known.iter().all(|value| value.is_number()) {
            return Ok(Self { name: name.to_owned(), levels: Vec::new() });
        }
        ensure!(
            2 * levels.len() <= known.len(),
            "the covariate `{name}` has {} levels in {} samples ({}), too many to learn from. Merge them, or leave it out",
            levels.len(),
            known.len(),
            examples(&levels)
        );
        Ok(Self { name: name.to_owned(), levels })
    }

    pub fn is_number(&self) -> bool {
        self.levels.is_empty()
    }

    pub fn features(&self) -> Vec<String> {
        if self.is_number() {
            return vec![self.name.clone()];
        }
        self.levels.iter().map(|level| format!("{}={level}", self.name)).collect()
    }

    /// A row for each of `chosen`, with NaN where the value is missing or of an unknown level.
    fn encode(&self, samples: &Samples, chosen: &[usize], input: &mut Input) -> Result<Matrix> {
        let name = &self.name;
        let column = samples.column(name).context("the run needs its covariates; a column may be empty")?;
        let mut values = Matrix::filled(chosen.len(), self.levels.len().max(1), f32::NAN);
        let mut unknown = Vec::new();
        for (row, &s) in chosen.iter().enumerate() {
            let value: &Value = &column[s];
            let Some(label) = Samples::label(value) else { continue };
            if self.is_number() {
                let not_a_number = || format!("`{name}` of sample `{}` is {value}, not a number", samples.ids[s]);
                values[(row, 0)] = value.as_f64().with_context(not_a_number)? as f32;
            } else if let Ok(level) = self.levels.binary_search(&label) {
                values.row_mut(row).fill(0.0);
                values[(row, level)] = 1.0;
            } else {
                unknown.push(label);
            }
        }
        input.count(&format!("samples with a level of {name} that no training sample has, taken as missing"), unknown);
        Ok(values)
    }
}

/// Those that the settings name.
pub fn read(settings: &Settings, samples: &Samples, training: &[usize]) -> Result<Vec<Covariate>> {
    let is_outcome = |name: &str| {
        let is_target = settings.target_view.is_none() && settings.target.eq_ignore_ascii_case(name);
        is_target || settings.event.iter().chain(&settings.follow_up).any(|column| column.eq_ignore_ascii_case(name))
    };
    let read_one = |name: &String| {
        ensure!(!is_outcome(name), "`{name}` is what is predicted, so it cannot be a covariate. Leave it out");
        Covariate::new(name, samples, training)
    };
    settings.covariates.iter().unique().map(read_one).collect()
}

/// A sample without any value lacks the view.
pub fn table(covariates: &[Covariate], samples: &Samples, chosen: &[usize], input: &mut Input) -> Result<ViewTable> {
    let encoded: Vec<Matrix> = covariates.iter().map(|one| one.encode(samples, chosen, input)).try_collect()?;
    let values = Matrix::side_by_side(&encoded.iter().collect_vec());
    let rows = values.rows().enumerate().map(|(s, row)| row.iter().any(|x| !x.is_nan()).then_some(s)).collect();
    Ok(ViewTable { values, rows })
}
