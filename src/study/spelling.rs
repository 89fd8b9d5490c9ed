//! Reduces an id or a name to a key that all spellings of one thing have in common, and no other thing has.

use super::Entity;
use super::words::pattern;
use regex::Regex;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

/// `(-)-JQ1` is the inactive mirror image of JQ1, so this dash is no mere punctuation.
const MINUS: char = '−';
static OPTICAL_SIGN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\(\s*(\+/?)?[-–−]\s*\)"));
const SYMBOLS: [(char, &str); 8] = [
    ('α', "alpha"),
    ('β', "beta"),
    ('γ', "gamma"),
    ('δ', "delta"),
    ('ω', "omega"),
    ('±', "+−"),
    ('′', "'"),
    ('’', "'"),
];
/// The endings of acids and of their anions, the irregular ones first.
const ANIONS: [(&str, &str); 4] =
    [("tartaricacid", "tartrate"), ("phosphoricacid", "phosphate"), ("sulfuricacid", "sulfate"), ("icacid", "ate")];
/// Counter-ions that are never bound to a drug. A sulfate may be, as in estrone sulfate.
const SALTS: [&str; 6] = ["dihydrochloride", "hydrochloride", "hcl", "mesylate", "ditosylate", "tosylate"];
/// Without a prefix, the name of one of these means its L form.
const AMINO_ACIDS: [&str; 19] = [
    "alanine",
    "arginine",
    "asparagine",
    "aspartate",
    "cysteine",
    "glutamate",
    "glutamine",
    "histidine",
    "isoleucine",
    "leucine",
    "lysine",
    "methionine",
    "phenylalanine",
    "proline",
    "serine",
    "threonine",
    "tryptophan",
    "tyrosine",
    "valine",
];

impl Entity {
    pub fn is_compound(self) -> bool {
        matches!(self, Self::Drug | Self::Metabolite)
    }

    /// Without letter case, and without the punctuation that tells nothing apart.
    pub fn spelling_key(self, text: &str) -> String {
        let text = self.in_plain_letters(text);
        let mut key = String::with_capacity(text.len());
        let mut previous = "";
        for word in text.split(|c| self.is_separator(c)).filter(|word| !word.is_empty()) {
            if !previous.is_empty() && self.keeps_apart(previous, word) {
                key.push('-');
            }
            key.push_str(word);
            previous = word;
        }
        // HMDB's accessions had five digits, and now have seven.
        match key.strip_prefix("hmdb") {
            Some(number) => format!("hmdb{number:0>7}"),
            None => key,
        }
    }

    /// The spelling key of the substance, in whichever form it is named: an acid's is its anion's, and a salt's its drug's.
    pub fn substance_key(self, text: &str) -> String {
        self.substance_of(self.spelling_key(text))
    }

    pub fn substance_of(self, mut key: String) -> String {
        if !self.is_compound() {
            return key;
        }
        if let Some((acid, anion)) = ANIONS.iter().find(|(acid, _)| key.ends_with(acid)) {
            key.replace_range(key.len() - acid.len().., anion);
        }
        let without_salt = SALTS.iter().find_map(|salt| key.strip_suffix(salt)).filter(|_| self == Self::Drug);
        let amino_acid = key.strip_prefix('l').filter(|rest| AMINO_ACIDS.contains(rest));
        without_salt.filter(|drug| !drug.is_empty()).or(amino_acid).unwrap_or(&key).to_owned()
    }

    fn in_plain_letters(self, text: &str) -> String {
        // R puts an X before a name that starts with a digit.
        let starts_with_digit = |rest: &&str| self.is_compound() && rest.starts_with(|c: char| c.is_ascii_digit());
        let mut text = text.strip_prefix('X').filter(starts_with_digit).unwrap_or(text).to_lowercase();
        if !text.is_ascii() {
            text = text.nfc().collect();
        }
        if text.contains('(') {
            let sign = |found: &regex::Captures| format!("({}{MINUS})", if found.get(1).is_some() { "+" } else { "" });
            text = OPTICAL_SIGN.replace_all(&text, sign).into_owned();
        }
        if !text.is_ascii() {
            text = SYMBOLS.iter().fold(text, |text, (symbol, letters)| text.replace(*symbol, letters));
        }
        text
    }

    fn is_separator(self, letter: char) -> bool {
        if self.is_compound() {
            !letter.is_alphanumeric() && !['+', MINUS, '\'', '*'].contains(&letter)
        } else {
            letter.is_whitespace() || ['-', '.', '_'].contains(&letter)
        }
    }

    /// Whether two words would mean something else if they were written as one.
    fn keeps_apart(self, first: &str, second: &str) -> bool {
        let ends_with_digit = first.ends_with(|c: char| c.is_ascii_digit());
        let starts_with_digit = second.starts_with(|c: char| c.is_ascii_digit());
        if !self.is_compound() {
            // IL-6 is IL6, but MT-TP is not MTTP, H2-Ab1 is not H2ab1, and miR-1-2 is not miR-12.
            return ends_with_digit || !starts_with_digit;
        }
        // Phenyl acetate is an ester, and phenylacetate an anion. Indoxyl sulfate is written either way.
        let is_ester = first.ends_with("yl") && second.ends_with("ate") && !["sulfate", "phosphate"].contains(&second);
        is_ester || (ends_with_digit && starts_with_digit)
    }
}

#[cfg(test)]
mod tests {
    use super::Entity::*;

    #[test]
    fn spellings_of_one_thing_share_a_key_and_different_things_do_not() {
        let same = [
            (Drug, "ABT-737", "abt737"),
            (Drug, "TG100-115", "TG-100-115"),
            (Drug, "5-Fluorouracil", "X5.Fluorouracil"),
            (Drug, "TopotecanHCl", "Topotecan"),
            (Metabolite, "Deoxycholic acid", "deoxycholate"),
            (Metabolite, "Tartaric acid", "tartrate"),
            (Metabolite, "L-Glutamic acid", "glutamate"),
            (Metabolite, "β-Alanine", "beta_alanine"),
            (Metabolite, "HMDB00039", "HMDB0000039"),
            (Gene, "HLA-A", "HLA.A"),
            (MicroRna, "hsa-miR-21", "hsa.mir21"),
            (Microbe, "Rothia dentocariosa", "Rothia_dentocariosa"),
        ];
        let different = [
            (Drug, "(+)-JQ1", "(-)-JQ1"),
            (Drug, "JQ1", "(-)-JQ1"),
            (Drug, "(+)-JQ1", "(+/-)-JQ1"),
            (Metabolite, "D-alanine", "L-alanine"),
            (Metabolite, "D-alanine", "alanine"),
            (Metabolite, "L-lactic acid", "lactate"),
            (Metabolite, "phenyl acetate", "Phenylacetic acid"),
            (Metabolite, "3'-hydroxyflavone", "3-hydroxyflavone"),
            (Metabolite, "C18:1", "C181"),
            (Gene, "MT-TP", "MTTP"),
            (Gene, "H2-Ab1", "H2ab1"),
            (MicroRna, "miR-1-2", "miR-12"),
            (MicroRna, "miR-21*", "miR-21"),
            (Microbe, "Blautia_A", "Blautia"),
        ];
        for (entity, first, second) in same {
            assert_eq!(entity.substance_key(first), entity.substance_key(second));
        }
        for (entity, first, second) in different {
            assert_ne!(entity.substance_key(first), entity.substance_key(second));
        }
    }
}
