//! Names with wildcards, as the study file and the layouts write them.

use regex::Regex;

/// `*` stands for any text. Letter case does not matter, and a space is the same as the dot that R puts for it.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(transparent)]
pub struct Pattern {
    text: String,
}

/// Keeps the length in bytes, so that positions carry over.
fn folded(text: &str) -> String {
    text.to_ascii_lowercase().replace(' ', ".")
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned() }
    }

    /// The pattern's text, where it has no wildcard.
    pub fn literal(&self) -> Option<&str> {
        if self.text.contains('*') { None } else { Some(&self.text) }
    }

    pub fn matches(&self, text: &str) -> bool {
        self.capture(text).is_some()
    }

    pub fn any_matches(patterns: &[Self], text: &str) -> bool {
        patterns.iter().any(|pattern| pattern.matches(text))
    }

    /// What the first `*` stands for, or the whole text where there is none.
    pub fn capture<'a>(&self, text: &'a str) -> Option<&'a str> {
        let pattern = folded(&self.text);
        let folded_text = folded(text);
        let mut pieces = pattern.split('*');
        let start = pieces.next()?;
        let Some(end) = pieces.next_back() else { return (start == folded_text).then_some(text) };
        let mut rest = folded_text.strip_prefix(start)?.strip_suffix(end)?;
        let whole_length = rest.len();
        let mut first_length = None;
        for piece in pieces {
            let (before, after) = rest.split_once(piece)?;
            first_length.get_or_insert(before.len());
            rest = after;
        }
        Some(&text[start.len()..][..first_length.unwrap_or(whole_length)])
    }

    /// Finds the pattern within a longer text, exactly as it is written.
    pub fn as_part(&self) -> Result<Regex, regex::Error> {
        Regex::new(&regex::escape(&self.text).replace(r"\*", ".*"))
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.text.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_wildcard_is_captured() {
        assert_eq!(Pattern::new("LFQ intensity *").capture("LFQ.Intensity.Müller 1"), Some("Müller 1"));
        assert_eq!(Pattern::new("*_Abundance*").capture("S_1_Abundance-RPKs"), Some("S_1"));
        assert_eq!(Pattern::new("ab*ba").capture("aba"), None);
        assert_eq!(Pattern::new("id").capture("ids"), None);
    }
}
