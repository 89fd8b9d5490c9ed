//! What the samples' ids say of their subjects.

use super::columns::is_of_design;
use super::grouping::{Grouping, largest_subject};
use crate::study::words::pattern;
use itertools::Itertools;
use regex::Regex;
use std::sync::LazyLock;

/// The donor's part of a barcode of TCGA, TARGET, GTEx or CPTAC. R writes dots for the hyphens.
static BARCODE: LazyLock<Regex> = LazyLock::new(|| {
    let donor = "TCGA[-._][A-Z0-9]{2}[-._][A-Z0-9]{4}|TARGET[-._][0-9]{2}[-._][A-Z0-9]{6}|GTEX[-._][A-Z0-9]{4,5}|C3[LN][-._][0-9]{5}";
    pattern(&format!("(?i)^({donor})([-._]|$)"))
});
static REPLICATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)([-._ ]((tech|bio)?[-._ ]?rep(l|licate|eat)?|dup(licate)?|rerun)[-._ ]?[0-9a-d]?|[-._ ](r|tr|tech)[1-9]|rep[1-9])$",
    )
});
/// Ids fall into parts at punctuation, or also where letters meet digits.
static PARTS: LazyLock<[Regex; 2]> = LazyLock::new(|| [pattern(r"[^-._:/| ]+"), pattern(r"\p{L}+|[0-9]+")]);

/// Ids that follow one scheme have equally many parts. The names of cell lines do not.
const LEAST_SHARE_OF_ONE_SCHEME: f64 = 0.8;
/// Triplicates are replicates however small the study is.
const USUAL_REPLICATES: usize = 3;

/// `None` unless most ids are barcodes.
pub fn barcodes(ids: &[String]) -> Option<Grouping> {
    let donors = ids.iter().map(|id| Some(BARCODE.captures(id)?.get(1)?.as_str())).collect_vec();
    (2 * donors.iter().flatten().count() > ids.len()).then(|| Grouping::by_label("their barcodes", donors))
}

/// `control_rep1` to `control_rep9` are the subjects of one condition, so large groups do not count.
pub fn replicates(ids: &[String]) -> Grouping {
    let stems = ids.iter().map(|id| Some(REPLICATE.replace(id, "")).filter(|stem| !stem.is_empty()));
    let mut grouping = Grouping::by_label("the replicate suffixes of their ids", stems);
    let largest = largest_subject(ids.len()).max(USUAL_REPLICATES);
    grouping.groups.retain(|group| group.len() <= largest);
    grouping
}

/// Each start and each end of the ids, as `P07` of `P07_week2` and `07` of `tumour_07`.
pub fn parts(ids: &[String]) -> Vec<Grouping> {
    let mut found = Vec::new();
    for part in PARTS.iter() {
        let split = ids.iter().map(|id| part.find_iter(id).map(|part| part.as_str()).collect_vec()).collect_vec();
        let counts = split.iter().map(Vec::len).counts();
        let is_usual = |count: usize| count as f64 >= LEAST_SHARE_OF_ONE_SCHEME * ids.len() as f64;
        let Some((&length, _)) = counts.iter().find(|&(_, &count)| is_usual(count)) else { continue };
        for cut in 1..length {
            let starts = split.iter().map(|parts| parts.get(..cut)).collect_vec();
            let ends = split.iter().map(|parts| parts.get(cut..)).collect_vec();
            // Before a subject stands a label that many samples have. `HELA_CERVIX` ends with a tissue.
            if 2 * starts.iter().unique().count() <= ids.len() {
                found.push(Grouping::by_label("the ends of their ids", ends));
            }
            // `plate3_A01` starts with a batch.
            let last_word = split[0].iter().take(cut).rfind(|part| part.starts_with(char::is_alphabetic));
            if !last_word.is_some_and(|word| is_of_design(word)) {
                found.push(Grouping::by_label("the starts of their ids", starts));
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::subjects::grouping::merge;

    fn repeats(ids: &str) -> Vec<Vec<usize>> {
        let ids = ids.split(' ').map(str::to_owned).collect_vec();
        let stated = barcodes(&ids).into_iter().chain([replicates(&ids)]).collect_vec();
        merge(ids.len(), stated.iter().flat_map(|grouping| &grouping.groups))
    }

    #[test]
    fn barcodes_and_replicates_group_samples_and_plain_numbers_do_not() {
        assert_eq!(repeats("TCGA-A1-A0SB-01A TCGA-A1-A0SB-11A TCGA-A1-A0SD-01A"), [[0, 1]]);
        assert_eq!(repeats("a_rep1 a_rep2 b-R1 b-R2 c c.dup d"), [[0, 1], [2, 3], [4, 5]]);
        for plain in ["S_1 S_2 S_3", "sample-01 sample-02", "R1 R2", "rep1 rep2", "wt_rep1 wt_rep2 wt_rep3 wt_rep4"] {
            assert!(repeats(plain).is_empty(), "{plain}");
        }
    }
}
