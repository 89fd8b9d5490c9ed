//! Cells that say an amount was too low to measure: `ND`, `< LOD`, `<0.05`.

use super::numbers::Decimal;
use regex::Regex;
use std::sync::LazyLock;

/// Limits of detection, quantification and reporting, as laboratories abbreviate them.
const LIMITS: &str =
    "l?lo[dq]|lld|[mi]?dl|[mp]?ql|m?rl|lor|min|oor|(the)?(lower)?(detection|quanti(fic|t)ation)?limit[a-z]*";

/// Matches a cell in lower case, without spaces and punctuation. Bio-Plex writes `OOR <`, for out of range.
static WORDS: LazyLock<Regex> = LazyLock::new(|| {
    let bounded = format!("(<=?|≤|below|under|lessthan)({LIMITS})|l?lo[dq]|bl?l?o?[dq]|b[dq]l|oor<|<");
    let undetected = "(not|non|un)detect(ed|able)?";
    Regex::new(&format!("^({bounded}|{undetected})$")).expect("a valid pattern")
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NonDetect {
    /// `ND` is "not detected" among amounts, and "not determined" elsewhere.
    Nd,
    /// The cell does not give the limit.
    BelowLimit,
    Below(f64),
}

impl NonDetect {
    pub fn parse(cell: &str, decimal: Decimal) -> Option<Self> {
        // Most cells that come here are these, and they are spared the rest.
        if matches!(cell, "" | "NA" | "NaN") {
            return None;
        }
        if let Some(bound) = cell.strip_prefix(['<', '≤']).map(|rest| rest.trim_start_matches(['=', ' '])) {
            // Only cells like this one may show that the file has decimal commas.
            let limit = decimal.parse(bound).or(Decimal::Comma.parse(bound));
            if let Some(limit) = limit.filter(|limit| limit.is_finite()) {
                return Some(Self::Below(limit));
            }
        }
        let letters = cell.to_lowercase().replace([' ', '\u{a0}', '.', '_', '-', '/'], "");
        if letters == "nd" { Some(Self::Nd) } else { WORDS.is_match(&letters).then_some(Self::BelowLimit) }
    }

    pub fn limit(self) -> Option<f64> {
        if let Self::Below(limit) = self { Some(limit) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_spellings_are_known_and_others_are_not() {
        let parse = |cell| NonDetect::parse(cell, Decimal::Point);
        let low =
            ["< LOD", "<LLOQ", "LOD", "BDL", "b.d.l.", "BLQ", "BLOQ", "BQL", "Not Detected", "below detection limit"];
        for cell in low {
            assert_eq!(parse(cell), Some(NonDetect::BelowLimit), "{cell}");
        }
        assert_eq!(["n.d.", "N/D"].map(parse), [Some(NonDetect::Nd); 2]);
        assert_eq!(["<0.05", "<= 0,05"].map(parse), [Some(NonDetect::Below(0.05)); 2]);
        assert_eq!(["<NA>", ">ULOQ", ">89", "not done", "-", "0.05"].map(parse), [None; 6]);
    }
}
