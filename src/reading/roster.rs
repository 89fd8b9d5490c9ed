//! One id for each sample, however the files spell it.

use super::sample_ids::{Barcode, match_samples};
use super::sample_table::SampleTable;
use crate::account::Input;
use itertools::Itertools;

#[derive(Default)]
pub struct Roster {
    pub ids: Vec<String>,
}

impl Roster {
    /// Sample tables go first: they list every sample, so they tell look-alikes apart. Patients do not count.
    pub fn from_tables(tables: &[SampleTable]) -> Self {
        let mut roster = Self::default();
        for table in tables.iter().filter(|table| table.joining_column(tables).is_none()) {
            let samples = table.ids.iter().filter(|id| Barcode::of_patient(id).is_none()).cloned().collect_vec();
            roster.enrol(&samples, &mut Input::default());
        }
        roster
    }

    /// The roster's id for each of one file's distinct `ids`; those that are new join it.
    pub fn enrol(&mut self, ids: &[String], input: &mut Input) -> Vec<String> {
        let matches = match_samples(ids, &self.ids);
        matches.report(input);
        let mut enrolled = Vec::with_capacity(ids.len());
        for (id, found) in ids.iter().zip(&matches.targets) {
            if let Some(&position) = found.first() {
                enrolled.push(self.ids[position].clone());
            } else {
                self.ids.push(id.clone());
                enrolled.push(id.clone());
            }
        }
        enrolled
    }
}
