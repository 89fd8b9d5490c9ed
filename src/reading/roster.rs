//! One id for each sample, however the files spell it.

use super::Reading;
use super::ids::{CASE, Matches, PUNCTUATION, Rule};
use crate::formats::RawSamples;
use crate::study::Input;
use regex::Regex;
use std::sync::LazyLock;

static BARCODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)^TCGA[-._](\w{2})[-._](\w{4})(?:[-._](\d{2}).*)?$").expect("a valid pattern"));

/// The patient of a TCGA barcode, and the kind of sample where it says one: 01 is a tumour, 11 normal tissue.
pub fn barcode(id: &str) -> Option<(String, Option<&str>)> {
    let parts = BARCODE.captures(id)?;
    Some((format!("{}-{}", &parts[1], &parts[2]).to_uppercase(), parts.get(3).map(|kind| kind.as_str())))
}

const TCGA_SAMPLE: Rule =
    ("TCGA patient and sample type", |id| barcode(id).and_then(|(patient, kind)| Some(patient + kind?)));
const TCGA_PATIENT: Rule = ("TCGA patient and their primary tumour", |id| {
    barcode(id).filter(|(_, kind)| matches!(kind, None | Some("01" | "03"))).map(|(patient, _)| patient)
});

#[derive(Default)]
pub struct Roster {
    pub ids: Vec<String>,
}

impl Roster {
    /// Sample tables go first: they list every sample, so they tell look-alikes apart. Patients do not count.
    pub fn from_tables(tables: &[Reading<RawSamples>]) -> Self {
        let mut roster = Self::default();
        for table in tables.iter().filter(|table| super::samples::joining_column(&table.content, tables).is_none()) {
            let is_sample = |id: &&String| !matches!(barcode(id), Some((_, None)));
            roster
                .enrol(&table.content.ids.iter().filter(is_sample).cloned().collect::<Vec<_>>(), &mut Input::default());
        }
        roster
    }

    pub fn find(&self, ids: &[String]) -> Matches {
        let mut matches = Matches::exact(ids, &self.ids);
        matches.apply(&[CASE, PUNCTUATION, TCGA_SAMPLE, TCGA_PATIENT], ids, &self.ids);
        matches
    }

    /// The roster's id for each of one file's distinct `ids`; those that are new join it.
    pub fn enrol(&mut self, ids: &[String], input: &mut Input) -> Vec<String> {
        let matches = self.find(ids);
        matches.report(input);
        let enrol_one = |(id, found): (&String, &Vec<usize>)| match found.first() {
            Some(&position) => self.ids[position].clone(),
            None => {
                self.ids.push(id.clone());
                id.clone()
            }
        };
        ids.iter().zip(&matches.targets).map(enrol_one).collect()
    }
}
