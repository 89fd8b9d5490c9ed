//! What earlier versions stored still opens. Fixtures are never regenerated; a new format adds its own.

use crate::harness::*;
use itertools::Itertools;

pub fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/format-1/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[track_caller]
fn assert_same(found: &[Row], expected: &[Row], key: &[&str], numbers: &[&str]) {
    // Only rounding, which differs between processors.
    const TOLERANCE: f64 = 1e-4;
    let sorted = |rows: &[Row]| {
        rows.iter().cloned().sorted_by_key(|row| key.iter().map(|&name| row[name].clone()).collect_vec()).collect_vec()
    };
    for (found, expected) in sorted(found).iter().zip_eq(&sorted(expected)) {
        assert!(
            numbers.iter().all(|name| (number(found, name) - number(expected, name)).abs() < TOLERANCE),
            "{found:?} against {expected:?}"
        );
    }
}

#[test]
fn run_folders_of_format_1_open_and_compute_the_same_numbers() {
    let lab = Lab::new();
    let saved = |name: &str| parse_tsv(&std::fs::read_to_string(fixture(name)).unwrap());
    let links = saved("bayrel/links.tsv");
    let all = lab.rows(&["export", "pairs", &fixture("bayrel"), "--all"]);
    let recomputed = all
        .into_iter()
        .filter(|row| links.iter().any(|link| link["source"] == row["source"] && link["target"] == row["target"]))
        .collect_vec();
    assert_same(&recomputed, &links, &["source", "target"], &["probability", "q_value", "affinity", "correlation"]);
    assert!(recomputed.iter().all(|row| row["links"] == "associated"));
    assert_eq!(
        column(&lab.rows(&["export", "pairs", &fixture("bayrel")]), "probability"),
        column(&links, "probability")
    );
    assert_same(
        &lab.rows(&["predict", &fixture("deepimv"), &fixture("study/study.toml")]),
        &saved("applied.tsv"),
        &["sample"],
        &["p_1"],
    );
    for run in ["bayrel", "deepimv"] {
        lab.out(&["report", &fixture(run), "--out", "report.html"]);
    }
    lab.write(
        "newer/run.json",
        std::fs::read_to_string(fixture("bayrel/run.json")).unwrap().replace("\"format\": 1", "\"format\": 99"),
    );
    assert_mentions(&lab.error(&["evaluate", "newer"]), &["format 99", "Upgrade omilink"]);
}

#[test]
fn a_graph_of_format_1_answers_queries_and_trains() {
    let lab = Lab::new();
    lab.start_server();
    lab.cypher(&std::fs::read_to_string(fixture("graph.cypher")).unwrap());
    assert_same(
        &lab.rows(&["query", "top-links", "limit=999"]),
        &lab.rows(&["export", "pairs", &fixture("bayrel")]),
        &["source", "target"],
        &["probability"],
    );
    for query in ["modules", "module-members", "hubs"] {
        assert!(!lab.rows(&["query", query]).is_empty(), "{query}");
    }
    assert_eq!(lab.rows(&["query", "risky-samples"]).len(), 40);
    assert_eq!(lab.json(&["runs", "show", &fixture("bayrel")])["study_changed"], false);
    assert_mentions(&lab.said(&["import", &fixture("study/study.toml")]), &["nothing changed"]);
    lab.links("example", &["--seed", "2"]);
    assert_eq!(lab.count("(:Run {status: 'complete'})"), 3);
    lab.out(&["runs", "delete", &fixture("bayrel"), "--yes"]);
    lab.out(&["publish", &fixture("bayrel")]);
    let published = lab.count("()-[:INFERRED|CANDIDATE {links: 'associated'}]->()");
    assert_eq!(published as usize, lab.rows(&["export", "pairs", &fixture("bayrel")]).len());
}
