//! The two groups of samples whose links are compared. [`super::direct`] has the test.

use crate::study::{Condition, Samples, Study};
use anyhow::{Result, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Contrast {
    pub column: String,
    /// Each is a level of the column, or several with commas between them.
    pub groups: [String; 2],
}

impl Contrast {
    /// The group of each sample: 0 for the first, 1 for the second, and `None` for neither.
    pub fn sides(&self, samples: &Samples) -> Result<Vec<Option<usize>>> {
        let [first, second] = &self.groups;
        let in_first = Condition::equal(&self.column, first).holds(samples)?;
        let in_second = Condition::equal(&self.column, second).holds(samples)?;
        let memberships = in_first.into_iter().zip(in_second).map(<[bool; 2]>::from).collect_vec();
        ensure!(
            !memberships.contains(&[true, true]),
            "`{first}` and `{second}` have samples in common. Give two different levels of {}",
            self.column
        );
        Ok(memberships.iter().map(|is_in| is_in.iter().position(|&is_member| is_member)).collect())
    }

    /// Takes the samples of neither group out of the study.
    pub fn keep_groups(&self, study: &mut Study) -> Result<()> {
        let is_kept = self.sides(&study.samples)?.iter().map(Option::is_some).collect_vec();
        study.keep_samples(&is_kept);
        Ok(())
    }
}

impl std::fmt::Display for Contrast {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [first, second] = &self.groups;
        write!(out, "{} {first} and {second}", self.column)
    }
}
