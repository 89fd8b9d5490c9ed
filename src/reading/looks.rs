//! What ids look like, which is the evidence that remains where no other file decides.

use regex::Regex;
use std::sync::LazyLock;

/// Enough ids to tell what a list holds.
const IDS_SAMPLED: usize = 200;

static SAMPLE: LazyLock<Regex> = LazyLock::new(|| {
    let accessions = r"TCGA[-._]|TARGET[-._]|GTEX[-._]|ACH[-._]\d|SIDM\d|GSM\d|[SED]R[RSX]\d|SAM[NED]";
    let words = r"(sample|patient|subject|donor|mouse)[-._ ]?\d|S\d+$";
    Regex::new(&format!("(?i-u)^({accessions}|{words})")).expect("a valid pattern")
});
static FEATURE: LazyLock<Regex> = LazyLock::new(|| {
    let accessions =
        r"ENS[A-Z]*[GTP]\d|[NX][MRP]_\d|MIMAT\d|cg\d{6}|rs\d{3}|ILMN_|HMDB\d|CHEBI|BRD-|\w+_at$|[ACGT]{20}";
    let words = r"([a-z]{3}[-.])?(mir|let)[-.]|z?otu[-._]?\d|asv[-._]?\d|gene[-._]?\d|[a-z]__|[!-~]+ \(\d+\)$";
    Regex::new(&format!("(?i-u)^({accessions}|{words})")).expect("a valid pattern")
});
/// Nearly every list of gene symbols has several of these, and no list of samples has.
const COMMON_GENES: [&str; 16] = [
    "A1BG", "A2M", "ACTB", "AKT1", "BRAF", "BRCA1", "CDKN2A", "EGFR", "ERBB2", "GAPDH", "IL6", "KRAS", "MYC", "PTEN",
    "TNF", "TP53",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    Features,
    Unknown,
    Samples,
}

/// Whether most of the first ids pass the test.
pub fn mostly(ids: &[String], test: impl Fn(&str) -> bool) -> bool {
    let sampled = &ids[..ids.len().min(IDS_SAMPLED)];
    2 * sampled.iter().filter(|id| test(id)).count() > sampled.len()
}

pub fn has_common_genes(ids: &[String]) -> bool {
    ids.iter().filter(|id| COMMON_GENES.iter().any(|gene| id.eq_ignore_ascii_case(gene))).nth(1).is_some()
}

impl Look {
    pub fn of(ids: &[String]) -> Self {
        if mostly(ids, |id| SAMPLE.is_match(id)) {
            Self::Samples
        } else if mostly(ids, |id| FEATURE.is_match(id)) || has_common_genes(ids) {
            Self::Features
        } else {
            Self::Unknown
        }
    }
}
