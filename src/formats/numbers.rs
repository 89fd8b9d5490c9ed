//! Numbers as people and spreadsheets write them.

use anyhow::{Result, anyhow};
use regex::Regex;
use std::sync::LazyLock;

/// The decimal mark of one file.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
pub enum Decimal {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}

/// What R, pandas and spreadsheets write, then the terms of TCGA, the GDC and INSDC.
const MISSING: [&str; 25] = [
    "",
    "na",
    "n/a",
    "nan",
    "null",
    "#n/a",
    "<na>",
    "#div/0!",
    "#num!",
    "#value!",
    "[not available]",
    "[not applicable]",
    "[not evaluated]",
    "[unknown]",
    "[discrepancy]",
    "[not reported]",
    "'--",
    "not reported",
    "not allowed to collect",
    "not available",
    "not applicable",
    "not collected",
    "not provided",
    "restricted access",
    "missing",
];
/// Missing among numbers; in a text column these may be real labels.
const NOT_A_NUMBER: [&str; 13] =
    ["none", ".", "-", "--", "–", "—", "?", "nd", "n.d.", "n.a.", "-nan", "unknown", "filtered"];

static WITH_POINT: LazyLock<Regex> = LazyLock::new(|| pattern(",", r"\."));
static WITH_COMMA: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.", ","));

fn pattern(group: &str, mark: &str) -> Regex {
    let whole = format!(r"[0-9]*|[1-9][0-9]{{0,2}}([{group}'’\s][0-9]{{3}})+");
    Regex::new(&format!(r"^[-+−]?({whole})({mark}[0-9]*)?([eE][-+]?[0-9]+)?$")).expect("a valid pattern")
}

pub fn is_missing(cell: &str) -> bool {
    // INSDC adds a reason, as in `missing: control sample`.
    const WITH_REASON: &str = "missing:";
    let has_reason = cell.get(..WITH_REASON.len()).is_some_and(|start| start.eq_ignore_ascii_case(WITH_REASON));
    has_reason || is_one_of(cell, &MISSING)
}

/// In any letter case. Every cell of a sample table comes here, so the lengths are compared first, in line.
#[inline(always)]
fn is_one_of(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.len() == cell.len() && cell.eq_ignore_ascii_case(word))
}

pub fn has_digit(cell: &str) -> bool {
    cell.bytes().any(|c| c.is_ascii_digit())
}

/// Whether the cell gives a bound in place of a number, as `>89`, `90+` and `<LOD` do.
pub fn is_bound(cell: &str) -> bool {
    cell.starts_with(['<', '>', '≤', '≥']) || cell.strip_suffix('+').is_some_and(is_number)
}

/// The number that the cell is, with a decimal point or else a decimal comma.
pub fn as_number(cell: &str) -> Option<f64> {
    Decimal::Point.parse(cell).or_else(|| Decimal::Comma.parse(cell)).filter(|number| number.is_finite())
}

/// Whether the cell is one of the `words`, apart from letter case and spaces, or one of their numbers in any spelling.
pub fn is_listed(cell: &str, words: &[String]) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(' ', "");
    words.iter().any(|word| match as_number(word) {
        Some(number) => as_number(cell) == Some(number),
        None => letters(word) == letters(cell),
    })
}

/// Whether the cell is a number under either decimal mark.
pub fn is_number(cell: &str) -> bool {
    has_digit(cell) && [Decimal::Point, Decimal::Comma].iter().any(|mark| mark.parse(cell).is_some_and(f64::is_finite))
}

fn in_doubt(line: usize, cell: &str) -> anyhow::Error {
    anyhow!(
        "line {line}: `{cell}` may hold a decimal mark or a thousands separator. Save the file without thousands \
         separators and with tabs and points, or set decimal = \".\" or \",\" for it"
    )
}

impl Decimal {
    /// Decides from the cells, each with its line. `1,234` alone could be either, and is refused.
    pub fn of<'a>(cells: impl Iterator<Item = (usize, &'a str)>, separator: Option<u8>) -> Result<Self> {
        let mut unsure = None;
        for (line, cell) in cells.filter(|(_, cell)| cell.contains([',', '.'])) {
            if !has_digit(cell) {
                continue;
            }
            match (WITH_POINT.is_match(cell), WITH_COMMA.is_match(cell)) {
                (true, false) => return Ok(Self::Point),
                (false, true) => return Ok(Self::Comma),
                // `1.234` is in doubt only where semicolons hint at a decimal comma.
                (true, true) if cell.contains(',') || separator == Some(b';') => {
                    unsure.get_or_insert((line, cell));
                }
                _ => {}
            }
        }
        match unsure {
            Some((line, cell)) => Err(in_doubt(line, cell)),
            None => Ok(Self::Point),
        }
    }

    /// Refuses counts such as `718`, `1.073` and `604`, in which the point may well group thousands.
    pub fn ensure_no_grouping_points<'a>(cells: impl Iterator<Item = (usize, &'a str)>) -> Result<()> {
        let mut first_with_point = None;
        let mut has_hundreds = false;
        for (line, cell) in cells {
            match cell.parse::<u64>() {
                Ok(1000..) => return Ok(()),
                Ok(number) => has_hundreds |= number >= 100,
                Err(_) if !cell.contains('.') => {}
                Err(_) if WITH_COMMA.is_match(cell) => {
                    first_with_point.get_or_insert((line, cell));
                }
                Err(_) => return Ok(()),
            }
        }
        match first_with_point {
            Some((line, cell)) if has_hundreds => Err(in_doubt(line, cell)),
            _ => Ok(()),
        }
    }

    /// NaN for a missing value; `None` for text.
    pub fn parse(self, cell: &str) -> Option<f64> {
        let may_be_plain = self == Self::Point || !cell.contains('.');
        if may_be_plain && let Ok(number) = fast_float2::parse(cell) {
            return Some(number);
        }
        if is_missing(cell) || is_one_of(cell, &NOT_A_NUMBER) {
            return Some(f64::NAN);
        }
        if !has_digit(cell) || !self.pattern().is_match(cell) {
            return None;
        }
        fast_float2::parse(self.respelt(cell)).ok()
    }

    fn pattern(self) -> &'static Regex {
        match self {
            Self::Point => &WITH_POINT,
            Self::Comma => &WITH_COMMA,
        }
    }

    /// With a decimal point and an ASCII minus, and without thousands separators.
    fn respelt(self, number: &str) -> String {
        let mark = if self == Self::Point { '.' } else { ',' };
        let mut plain = String::new();
        for c in number.chars() {
            if c == '−' {
                plain.push('-');
            } else if c == mark {
                plain.push('.');
            } else if c.is_ascii_alphanumeric() || "+-".contains(c) {
                plain.push(c);
            }
        }
        plain
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cells: &[&str]) -> Result<Vec<Option<f64>>> {
        let mark = Decimal::of(cells.iter().map(|cell| (1, *cell)), Some(b'\t'))?;
        Ok(cells.iter().map(|cell| mark.parse(cell)).collect())
    }

    #[test]
    fn one_clear_cell_decides_for_the_file() {
        assert_eq!(read(&["1,234", "0,5", "1.234,5"]).unwrap(), [Some(1.234), Some(0.5), Some(1234.5)]);
        assert_eq!(read(&["1,234", "0.5", "−1 000", "1,5"]).unwrap(), [Some(1234.0), Some(0.5), Some(-1000.0), None]);
        assert!(read(&["1,234", "7"]).unwrap_err().to_string().contains("`1,234`"));
    }
}
