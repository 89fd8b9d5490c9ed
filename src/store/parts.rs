//! Clauses that several statements share. `{{name}}` stands for `cypher/parts/name.cypher`.

use super::cypher;

/// A part can use those that follow it.
const PARTS: [(&str, &str); 5] = [
    // The run that a query reads: the id `run` of one of links, or the node `r` of one of predictions.
    ("{{links-run}}", cypher!("parts/links-run")),
    ("{{target-run}}", cypher!("parts/target-run")),
    ("{{screen-run}}", cypher!("parts/screen-run")),
    // Sorts runs `r`. One of some samples comes after every run of the whole study.
    ("{{latest-first}}", cypher!("parts/latest-first")),
    // Whether a known link `v` and a link `l` between the same nodes have each node in the same view.
    ("{{in-views-of-link}}", cypher!("parts/in-views-of-link")),
];

pub fn expanded(statement: &str) -> String {
    PARTS.iter().fold(statement.to_owned(), |text, (name, part)| text.replace(name, part.trim_end()))
}
