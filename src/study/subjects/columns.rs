//! The sample columns that may say whose each sample is.

use super::grouping::Grouping;
use super::time;
use crate::study::Samples;
use crate::study::words::{pattern, words};
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

/// A word for a subject, among words that only say that it is identified. `patient sex` has another word.
static SUBJECT: LazyLock<Regex> = LazyLock::new(|| {
    let subject = "u?subj(ect)?|patient|pat|pt|participant|donor|individual|indiv|person|volunteer|proband|infant|child\
        |animal|mouse|rat|monkey|pig|cow|dog|cell ?line|family|fam|pedigree|household|twin ?pair|twins?|litter\
        |(case|host|pair) ?(submitter )?id|[fp]id";
    let before = "host|study|source|sample|unique|anon\\w*|bcr|submitted|characteristics?|factor value";
    let after = "ids?|uu?id|identifier|no|nr|num|number|name|code|barcode|label|key|submitter|ch 1";
    pattern(&format!("^(({before}) )*({subject})s?( ?({after}))*$"))
});
/// Samples of one batch, place, tissue or treatment are alike too, yet independent.
static DESIGN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "batch|plate|plex|cage|tissue|type|cohort|cent(er|re)|hospital|institut|country|region|histolog|lineage|disease\
        |diagnos|cancer|tumou?r|cluster|treat|condition|drug|compound|strain|stage|grade|class|flow ?cell\
        |\\b(site|run|lane|chip|slide|array|well|pool|set|lab|city|organ|group|arm|diet|dose|dx|sex|bmi|split|fold)s?\\b",
    )
});
static UNKNOWN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(unknown|unk|none|missing.*|n/?a|not[ _]\w+|[-?.]*)$"));

pub fn grouping(name: &str, values: &[Value]) -> Grouping {
    let labels = values.iter().map(|value| Samples::label(value).filter(|label| !UNKNOWN.is_match(label)));
    Grouping { column: Some(name.to_owned()), ..Grouping::by_label(&format!("the column {name}"), labels) }
}

/// Those whose names say so, the finest first.
pub fn named(samples: &Samples) -> Vec<Grouping> {
    let columns = samples.columns.iter().filter(|(name, _)| SUBJECT.is_match(&words(name)));
    let mut found: Vec<Grouping> = columns.map(|(name, values)| grouping(name, values)).collect();
    found.retain(|column| !column.groups.is_empty());
    found.sort_by_key(|column| std::cmp::Reverse(column.groups.len()));
    found
}

/// Those whose names say nothing either way, and which hold no measured quantity.
pub fn unexplained(samples: &Samples) -> Vec<Grouping> {
    let mut found = Vec::new();
    for (name, values) in &samples.columns {
        let is_quantity = values.iter().filter_map(Value::as_f64).any(|x| x.fract() != 0.0);
        if !is_quantity && !is_of_design(name) {
            found.push(grouping(name, values));
        }
    }
    found
}

pub fn is_of_design(name: &str) -> bool {
    DESIGN.is_match(&words(name)) || time::is_time(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_names_subjects_only_if_it_says_nothing_else() {
        let subjects =
            "subject PATIENT_ID host_subject_id Donor mouseID cell.line USUBJID bcr_patient_barcode FID case_id";
        let others =
            "patient_sex donor_age family_history batch site cage case host mouse_strain patient_group id path";
        for (names, expected) in [(subjects, true), (others, false)] {
            for name in names.split(' ') {
                assert_eq!(SUBJECT.is_match(&words(name)), expected, "{name}");
            }
        }
    }
}
