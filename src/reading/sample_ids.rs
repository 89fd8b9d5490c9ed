//! The ways in which files spell one sample's id.

use super::ids::{ACCENTS, CASE, Matches, PUNCTUATION, Rule};
use regex::Regex;
use std::sync::LazyLock;

static BARCODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^TCGA[-._](\w{2})[-._](\w{4})(?:[-._](\d{2})([A-Z])?.*)?$").expect("a valid pattern")
});
/// The file of a sequencer, an aligner, a mass spectrometer or an array. The group is the sample.
static FILE: LazyLock<Regex> = LazyLock::new(|| {
    let illumina = r"(?:_S\d+(?:_L\d{3})?_R[12]_001|_S\d+_L\d{3})?";
    let steps = r"(?:[._]?Aligned|[._](?:sorted|sortedByCoord|out|markdup|dedup|trimmed))*";
    let extension = r"\.(?:bam|cram|sam|fastq|fq|mzML|mzXML|raw|wiff|d|dia|CEL|idat)(?:\.gz)?";
    Regex::new(&format!(r"(?i)^(?:.*[/\\])?(.+?){illumina}{steps}{extension}$")).expect("a valid pattern")
});

static WHOLE_NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^X?0*(\d+)(?:\.0)?$").expect("a valid pattern"));

pub struct Barcode<'a> {
    pub patient: String,
    /// 01 is a tumour, 11 normal tissue. A patient's own barcode has none.
    pub sample_type: Option<&'a str>,
    pub vial: Option<&'a str>,
}

impl<'a> Barcode<'a> {
    pub fn parse(id: &'a str) -> Option<Self> {
        let parts = BARCODE.captures(id)?;
        Some(Self {
            patient: format!("{}-{}", &parts[1], &parts[2]).to_uppercase(),
            sample_type: parts.get(3).map(|part| part.as_str()),
            vial: parts.get(4).map(|part| part.as_str()),
        })
    }

    /// The barcode's patient, where it names no sample of theirs.
    pub fn of_patient(id: &str) -> Option<String> {
        Barcode::parse(id).filter(|barcode| barcode.sample_type.is_none()).map(|barcode| barcode.patient)
    }

    pub fn sample(&self) -> Option<String> {
        Some(format!("TCGA-{}-{}", self.patient, self.sample_type?))
    }
}

const FILE_NAME: Rule = ("file name without folder and extension", |id| {
    let name = FILE.captures(id).and_then(|parts| parts.get(1));
    PUNCTUATION.1(name.map_or(id, |name| name.as_str()))
});
const NUMBER: Rule = ("numbers without leading zeros or `.0`", |id| Some(WHOLE_NUMBER.captures(id)?[1].to_owned()));
const TCGA_VIAL: Rule = ("TCGA patient, sample type and vial", |id| {
    let barcode = Barcode::parse(id)?;
    Some(barcode.sample()? + &barcode.vial?.to_uppercase())
});
const TCGA_SAMPLE: Rule = ("TCGA patient and sample type", |id| Barcode::parse(id)?.sample());
const TCGA_PATIENT: Rule = ("TCGA patient and their primary tumour", |id| {
    Barcode::parse(id)
        .filter(|barcode| matches!(barcode.sample_type, None | Some("01" | "03")))
        .map(|barcode| barcode.patient)
});

/// Matches one file's distinct `ids` one to one with `others`.
pub fn match_samples(ids: &[String], others: &[String]) -> Matches {
    let mut matches = Matches::exact(ids, others);
    matches.apply(&[ACCENTS, CASE, PUNCTUATION, NUMBER, FILE_NAME, TCGA_VIAL, TCGA_SAMPLE, TCGA_PATIENT], ids, others);
    matches
}

/// The same for any two ids that a rule might match. It tells which lists belong together, not which samples.
pub fn loose_key(id: &str) -> String {
    let patient = Barcode::parse(id).map(|barcode| format!("tcga{}", barcode.patient));
    patient.or_else(|| NUMBER.1(id)).or_else(|| FILE_NAME.1(id)).unwrap_or_default()
}
