//! Subgroups, and links that differ between two groups.

use super::*;
use crate::promises::{assert_few_are_false, assert_few_call_anything};

#[test]
fn a_subgroup_gives_the_numbers_of_a_study_that_has_no_other_samples() {
    let lab = Lab::with_database();
    let mut simulated = small("part").generate();
    let ages = (0..80).map(|s| if s == 5 { serde_json::Value::Null } else { s.into() });
    simulated.study.samples.columns.insert("age".into(), ages.collect());
    simulated.study.samples.columns.insert("kind".into(), (0..80).map(|s| ["x", "y", "z"][s % 3].into()).collect());
    simulated.study.views[1].priors.clear();
    lab.hold(&simulated).out(&["import", "study.toml"]);
    let flags = ["--where", "kind=X,z", "--where", "age<70"];
    let run = lab.links("part", &flags);
    assert_eq!(lab.links("study.toml", &flags), run);
    let shown = lab.json(&["runs", "show", &run]);
    assert_eq!(shown["settings"]["where"], serde_json::json!(["age<70", "kind=X,z"]));
    assert_eq!(shown["study_changed"], false);
    assert_mentions(shown["summary"][0].as_str().unwrap(), &["46 of the 80 samples"]);
    assert_mentions(&lab.said(&["query", "top-links", "study=part"]), &["where age<70 and kind=X,z"]);
    let predicted = lab.predictions("study.toml", "response", &[&flags[..], &["--folds", "2"]].concat());
    assert_eq!(lab.rows(&["export", "predictions", &predicted]).len(), 46);

    let train = |condition: &str| lab.error(&["train", "bayrel", "study.toml", "--where", condition]);
    assert_mentions(&train("kind=w"), &["`w`", "x, y, z"]);
    assert_mentions(&train("kind>1"), &["holds no numbers"]);
    assert_mentions(&train("age>100"), &["no measured sample has age>100"]);
    assert_mentions(&train("age<2"), &["with 2 of the 80 samples", "too few"]);
    assert_mentions(&train("kind"), &["COLUMN=VALUE"]);

    let kept = (0..80).filter(|&s| s < 70 && s != 5 && s % 3 != 1).collect_vec();
    for view in &mut simulated.study.views {
        view.samples = kept.iter().map(|&s| view.samples[s].clone()).collect();
        view.values = view.values.select_columns(&kept);
    }
    let by_hand = lab.hold(&simulated).links("study.toml", &[]);
    assert_eq!(lab.rows(&["export", "pairs", &by_hand]), lab.rows(&["export", "pairs", &run]));
}

fn contrasted(lab: &Lab, halves: &Halves) -> (Study, String) {
    let mut simulated =
        Planting { seed: halves.seed, samples: 500, drugs: 40, genes: 150, linked_classes: 0, ..Planting::default() }
            .generate();
    halves.apply(&mut simulated.study);
    let run = lab.hold(&simulated).out(&["contrast", "study.toml", "--by", "group", "a", "b"]);
    (simulated.study, run.trim().into())
}

#[test]
fn a_contrast_finds_the_links_of_one_group_and_not_those_of_both() {
    let lab = Lab::with_database();
    let (study, run) = contrasted(&lab, &Halves { seed: 1, in_one: 10, in_both: 10, shift: 1.0, ..Halves::default() });
    let found = lab.rows(&["export", "pairs", &run, "--inferred"]);
    assert!(with(&found, "known", "planted").count() >= 9, "{found:?}");
    assert_few_are_false(with(&found, "known", "").count(), found.len());
    let best = &found[0];
    assert!(best["links"] == "differential" && number(best, "q_value") < 0.001);
    assert!(number(best, "specific_correlation") * number(best, "correlation_a") > 0.0);

    // Each group's correlation is that of a run on it alone.
    let alone = lab.links("study.toml", &["--where", "group=b"]);
    let explained = lab.json(&["explain", &alone, &best["source"], &best["target"]]);
    assert!((explained["pair"][0]["correlation"].as_f64().unwrap() - number(best, "correlation_b")).abs() < 1e-4);
    let turned = lab.out(&["contrast", "study.toml", "--by", "group", "b", "a"]);
    let turned = &lab.rows(&["export", "pairs", turned.trim()])[0];
    assert!((number(turned, "specific_correlation") + number(best, "specific_correlation")).abs() < 0.01);
    assert_eq!(lab.rows(&["export", "pairs", &run, "--all"]).len(), study.views[0].features.len() * 150);
    assert_mentions(&lab.out(&["explain", &run, &best["source"], &best["target"]]), &["linked differently"]);
    let again = lab.rows(&["replicate", &run, "study.toml"]);
    assert_eq!(with(&again, "outcome", "replicated").count(), found.len());

    // A contrast does not become the study's latest run of links.
    lab.out(&["publish", &run]);
    assert_eq!(pairs(&lab.rows(&["query", "differential-links", "study=planted"])), pairs(&found));
    assert!(lab.rows(&["query", "top-links", "study=planted"]).is_empty());

    let by = |first: &str, second: &str| lab.error(&["contrast", "study.toml", "--by", "group", first, second]);
    assert_mentions(&by("a", "a,b"), &["samples in common"]);
    assert_mentions(&by("a", "c"), &["`c`", "a, b"]);
}

#[test]
fn groups_that_differ_only_in_level_or_spread_have_no_differential_link() {
    let shifted = Halves { in_both: 20, shift: 1.0, ..Halves::default() };
    let designs = [shifted.clone(), Halves { stretch: 3.0, ..shifted }, Halves { noise: 1.5, ..shifted }];
    let each_three_times = designs.iter().flat_map(|design| [design; 3]).collect_vec();
    let mut runs_with_calls = 0;
    for (&design, seed) in each_three_times.iter().zip(1..) {
        let lab = Lab::new();
        let (_, run) = contrasted(&lab, &Halves { seed, ..design.clone() });
        runs_with_calls += usize::from(!lab.rows(&["export", "pairs", &run, "--inferred"]).is_empty());
    }
    assert_few_call_anything(runs_with_calls, each_three_times.len());
}
