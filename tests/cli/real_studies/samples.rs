//! Repeated subjects and mixed-up labels in real studies.

use super::shared;
use itertools::Itertools;
use omilink::internal::concordance;
use omilink::internal::numeric::random;
use omilink::internal::reading::read_study;
use omilink::internal::study::Study;
use rand::seq::SliceRandom;

fn read(name: &str) -> Option<Study> {
    Some(read_study(&shared(&format!("data/{name}/study.toml"))?).unwrap())
}

fn notes(study: &Study) -> String {
    concordance::notes(study, &study.subjects().unwrap()).join("\n")
}

fn shuffled_columns(study: &Study) -> Vec<usize> {
    let mut columns = (0..study.views[0].samples.len()).collect_vec();
    columns.shuffle(&mut random::stream(1, &study.name, 0));
    columns
}

#[test]
fn people_are_found_without_their_column_and_cell_lines_are_none() {
    for name in ["gut/mars", "gut/poyet", "gut/he"] {
        let Some(mut study) = read(name) else { return };
        let stated = study.subjects().unwrap().repeated;
        study.samples.columns.remove("subject");
        assert_eq!(study.subjects().unwrap().repeated, stated, "{name}");
    }
    for name in ["ccle_drugs", "ctrp", "gdsc", "beataml", "cptac_colon"] {
        let Some(study) = read(name) else { return };
        assert_eq!(study.subjects().unwrap().describe(), None, "{name}");
    }
}

#[test]
fn scrambled_labels_are_remarked_on_and_true_ones_are_not() {
    let gut = ["franzosa", "he", "jacobs", "kang", "kim", "mars", "poyet", "sinha"].map(|name| format!("gut/{name}"));
    let mut missed = Vec::new();
    for name in gut.iter().map(String::as_str).chain(["gdsc", "brca", "cptac", "ibd"]) {
        let Some(mut study) = read(name) else { return };
        assert_eq!(notes(&study), "", "{name}");
        study.views[0].values = study.views[0].values.select_columns(&shuffled_columns(&study));
        if !notes(&study).contains("share none") {
            missed.push(name);
        }
    }
    // The test's level lets about one in fifty pass.
    assert!(missed.len() <= 1, "{missed:?}");
}

#[test]
fn swapped_tumours_are_named() {
    for name in ["cptac", "cptac_colon"] {
        let Some(mut study) = read(name) else { return };
        assert_eq!(notes(&study), "", "{name}");
        let swaps: Vec<(usize, usize)> = shuffled_columns(&study).into_iter().tuples().take(6).collect();
        for &(a, b) in &swaps {
            study.views[0].values.rows_mut().for_each(|row| row.swap(a, b));
        }
        let said = notes(&study);
        let ids = &study.views[0].samples;
        let both_ways = swaps.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
        let found = both_ways.filter(|&(a, b)| said.contains(&format!("{} with {}", ids[a], ids[b]))).count();
        let named: usize = said.split(' ').next().unwrap().parse().unwrap();
        assert!(found >= 10 && named - found <= 2, "{name}: {said}");
    }
}
