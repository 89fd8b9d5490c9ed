//! Names that users give to views and columns, in one spelling.

use itertools::Itertools;
use regex::Regex;
use std::sync::LazyLock;

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Z]+[a-z]*|[a-z]+|[0-9]+"));

pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// `patient id` for `PatientID`, `PATIENT_ID` and `patient.id`, so that `\b` finds its words.
pub fn words(name: &str) -> String {
    WORD.find_iter(name).map(|word| word.as_str().to_lowercase()).join(" ")
}
