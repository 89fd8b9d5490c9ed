//! What Neo4j Browser writes in a node. It breaks lines only at spaces, and cuts off a longer word.

use crate::study::short_id;
use itertools::Itertools;

/// The small letters that fit across a node of cypher/browser/style.grass.
const LINE: f32 = 12.7;
/// The widths of a capital and a digit, in small letters.
const CAPITAL: f32 = 1.35;
const DIGIT: f32 = 1.1;

fn width(letters: &[char]) -> f32 {
    let of_letter = |letter: &char| match letter {
        '0'..='9' => DIGIT,
        _ if letter.is_uppercase() => CAPITAL,
        _ => 1.0,
    };
    letters.iter().map(of_letter).sum()
}

/// Breaks a long word near its middle, after punctuation where there is some.
fn broken(word: &[char]) -> String {
    if width(word) <= LINE {
        return word.iter().collect();
    }
    let middle = word.len() / 2;
    let joints = (word.len() / 4..word.len() * 3 / 4).filter(|&place| "-_~:/|".contains(word[place]));
    let joint = joints.min_by_key(|place| place.abs_diff(middle)).map_or(middle, |place| place + 1);
    format!("{} {}", broken(&word[..joint]), broken(&word[joint..]))
}

pub fn caption(name: &str) -> String {
    short_id(name).split(' ').map(|word| broken(&word.chars().collect_vec())).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_long_words_are_broken() {
        let captions = ["Camptothecin", "hsa-mir-200c", "hsa-miR-200c-3p", "Cyclophosphamide"].map(caption);
        assert_eq!(captions, ["Camptothecin", "hsa-mir-200c", "hsa-miR- 200c-3p", "Cyclopho sphamide"]);
        assert_eq!(caption("GSK2256098C"), "GSK22 56098C");
        assert!(caption(&"ACGT".repeat(30)).starts_with("ACGTACGT~ "));
    }
}
