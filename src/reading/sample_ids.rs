//! The ways in which files spell one sample's id.

use super::ids::{ACCENTS, CASE, Matches, PUNCTUATION, Rule, without_punctuation};
use regex::Regex;
use std::sync::LazyLock;

/// The file of a sequencer, an aligner, a mass spectrometer or an array. The group is the sample.
static FILE: LazyLock<Regex> = LazyLock::new(|| {
    let illumina = r"(?:_S\d+(?:_L\d{3})?_R[12]_001|_S\d+_L\d{3})?";
    let steps = r"(?:[._]?Aligned|[._](?:sorted|sortedByCoord|out|markdup|dedup|trimmed))*";
    let extension = r"\.(?:bam|cram|sam|fastq|fq|mzML|mzXML|raw|wiff|d|dia|CEL|idat)(?:\.gz)?";
    Regex::new(&format!(r"(?i)^(?:.*[/\\])?(.+?){illumina}{steps}{extension}$")).expect("a valid pattern")
});

pub struct Barcode<'a> {
    pub patient: String,
    /// 01 is a tumour, 11 normal tissue. A patient's own barcode has none.
    pub sample_type: Option<&'a str>,
    pub vial: Option<&'a str>,
}

impl<'a> Barcode<'a> {
    /// `TCGA-3C-AALI`, or with more as in `TCGA-3C-AALI-01A-11R`. Split by hand, as a regex is too slow here.
    pub fn parse(id: &'a str) -> Option<Self> {
        let mut parts = id.splitn(4, ['-', '.', '_']);
        parts.next().filter(|project| project.eq_ignore_ascii_case("TCGA"))?;
        let mut code = |length: usize| {
            parts.next().filter(|code| code.len() == length && code.bytes().all(|c| c.is_ascii_alphanumeric()))
        };
        let site = code(2)?;
        let participant = code(4)?;
        let mut patient = [site, "-", participant].concat();
        patient.make_ascii_uppercase();
        let Some(rest) = parts.next() else { return Some(Self { patient, sample_type: None, vial: None }) };
        let sample_type = rest.get(..2).filter(|digits| digits.bytes().all(|c| c.is_ascii_digit()))?;
        let vial = rest.get(2..3).filter(|letter| letter.bytes().all(|c| c.is_ascii_alphabetic()));
        Some(Self { patient, sample_type: Some(sample_type), vial })
    }

    /// The barcode's patient, where it names no sample of theirs.
    pub fn of_patient(id: &str) -> Option<String> {
        Barcode::parse(id).filter(|barcode| barcode.sample_type.is_none()).map(|barcode| barcode.patient)
    }

    pub fn sample(&self) -> Option<String> {
        Some(format!("TCGA-{}-{}", self.patient, self.sample_type?))
    }
}

const FILE_NAME: Rule = Rule { name: "file name without folder and extension", key: |id| Some(bare_file_name(id)) };
const NUMBER: Rule = Rule { name: "numbers without leading zeros or `.0`", key: bare_number };
const TCGA_VIAL: Rule = Rule { name: "TCGA patient, sample type and vial", key: tcga_vial };
const TCGA_SAMPLE: Rule = Rule { name: "TCGA patient and sample type", key: tcga_sample };
const TCGA_PATIENT: Rule = Rule { name: "TCGA patient and their primary tumour", key: tcga_patient };

/// TCGA's sample types of a primary solid tumour and of a primary blood cancer.
const PRIMARY_TUMOURS: [&str; 2] = ["01", "03"];

fn bare_file_name(id: &str) -> String {
    // Few ids are files, and the pattern is slow to say so.
    let name = if id.contains('.') { FILE.captures(id).and_then(|parts| parts.get(1)) } else { None };
    without_punctuation(name.map_or(id, |name| name.as_str()))
}

/// `007`, `7.0` and R's `X7` are all 7.
fn bare_number(id: &str) -> Option<String> {
    let id = id.strip_prefix('X').unwrap_or(id);
    let digits = id.strip_suffix(".0").unwrap_or(id);
    if digits.is_empty() || !digits.bytes().all(|c| c.is_ascii_digit()) {
        return None;
    }
    let significant = digits.trim_start_matches('0');
    Some(if significant.is_empty() { "0" } else { significant }.to_owned())
}

fn tcga_vial(id: &str) -> Option<String> {
    let barcode = Barcode::parse(id)?;
    Some(barcode.sample()? + &barcode.vial?.to_uppercase())
}

pub fn tcga_sample(id: &str) -> Option<String> {
    Barcode::parse(id)?.sample()
}

fn tcga_patient(id: &str) -> Option<String> {
    let barcode = Barcode::parse(id)?;
    let stands_for_patient = barcode.sample_type.is_none_or(|code| PRIMARY_TUMOURS.contains(&code));
    stands_for_patient.then_some(barcode.patient)
}

/// Matches one file's distinct `ids` one to one with `others`.
pub fn match_samples(ids: &[String], others: &[String]) -> Matches {
    let mut matches = Matches::exact(ids, others);
    matches.apply(&[ACCENTS, CASE, PUNCTUATION, NUMBER, FILE_NAME, TCGA_VIAL, TCGA_SAMPLE, TCGA_PATIENT], ids, others);
    matches
}

/// The same for any two ids that a rule might match. It tells which lists belong together, not which samples.
pub fn loose_key(id: &str) -> String {
    if let Some(barcode) = Barcode::parse(id) {
        return format!("tcga{}", barcode.patient);
    }
    bare_number(id).unwrap_or_else(|| bare_file_name(id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn barcodes_are_read_at_any_length_and_as_r_spells_them() {
        let parts = |id| Barcode::parse(id).map(|barcode| (barcode.patient, barcode.sample_type, barcode.vial));
        assert_eq!(parts("tcga.3c.aali"), Some(("3C-AALI".into(), None, None)));
        assert_eq!(parts("TCGA_3C_AALI_11"), Some(("3C-AALI".into(), Some("11"), None)));
        assert_eq!(parts("TCGA-3C-AALI-01A-11R-A41B-07"), Some(("3C-AALI".into(), Some("01"), Some("A"))));
        for other in ["TCGA", "TCGA-3C", "TCGA-3C-AALIX", "TCGA-3C-AALI-", "TCGA-3C-AALI-é1", "GTEX-3C-AALI"] {
            assert_eq!(parts(other), None);
        }
    }
}
