//! Intervals, bounds, covariates, and settings that must do what they say.

use super::*;
use crate::promises::{BOUNDS_COVERAGE, assert_at_least, assert_near};

fn share(rows: &[&Row], holds: impl Fn(&Row) -> bool) -> f64 {
    rows.iter().filter(|row| holds(row)).count() as f64 / rows.len() as f64
}

#[test]
fn networks_are_trained_even_if_no_check_falls_due() {
    let lab = Lab::new();
    let train = ["train", "deepimv", "study.toml", "--target", "status", "--split", "part", "--set"];
    let late = ["steps_per_check=500", "--set", "most_steps=100", "--set", "linear_blend=false"];
    let run = lab.hold(&cohort("unchecked")).out(&[&train[..], &late].concat());
    assert!(figure(&lab, run.trim(), "auroc") > 0.85);
    assert_mentions(&lab.error(&[&train[..], &["most_steps=0"]].concat()), &["most_steps is 0"]);
}

#[test]
fn the_papers_preset_neither_averages_nor_calibrates() {
    let lab = Lab::new();
    lab.hold(&cohort("paper"));
    let predictions = |more: &[&str]| {
        let run = lab.predictions(
            "study.toml",
            "status",
            &[&["--split", "part", "--preset", "paper", "--set", "most_steps=30"], more].concat(),
        );
        lab.out(&["export", "predictions", &run])
    };
    let plain = predictions(&[]);
    assert_eq!(plain, predictions(&["--set", "calibration=false", "--set", "weight_averaging=false"]));
    assert_ne!(plain, predictions(&["--set", "calibration=true"]));
    assert_ne!(plain, predictions(&["--set", "weight_averaging=true"]));
}

#[test]
fn bounds_hold_nine_labels_in_ten_and_widen_for_a_weak_view() {
    let lab = Lab::new();
    let mut simulated = cohort("bounds");
    let samples = simulated.study.samples.clone();
    let truth = |row: &Row, column: &str| samples.columns[column][samples.position(&row["sample"]).unwrap()].clone();
    let holds_level =
        |row: &Row| (number(row, "low")..=number(row, "high")).contains(&truth(row, "level").as_f64().unwrap());
    let holds_grade = |row: &Row| row["possible_classes"].split(';').contains(&&*truth(row, "grade").to_string());
    let level = lab.hold(&simulated).predictions("study.toml", "level", &["--folds", "3"]);
    let grade = lab.predictions("study.toml", "grade", &["--folds", "3"]);
    simulated.study.views.truncate(1);
    lab.hold(&simulated);
    for (run, holds) in [(&level, &holds_level as &dyn Fn(&Row) -> bool), (&grade, &holds_grade)] {
        let own = lab.rows(&["export", "predictions", run]);
        let coverage = share(&own.iter().collect_vec(), holds);
        assert_near(coverage, BOUNDS_COVERAGE, SAMPLES);
        assert!((lab.json(&["evaluate", run])["coverage"][0]["coverage"].as_f64().unwrap() - coverage).abs() < 1e-4);
        let from_noise = share(&lab.rows(&["predict", run, "study.toml"]).iter().collect_vec(), holds);
        assert_at_least(from_noise, BOUNDS_COVERAGE, SAMPLES);
    }
}

#[test]
fn the_verdict_tells_skill_from_chance_and_omics_from_covariates() {
    let lab = Lab::new();
    let mut simulated = cohort("verdicts");
    let columns = &mut simulated.study.samples.columns;
    let site = columns["permuted"]
        .iter()
        .enumerate()
        .map(|(s, label)| ["north", "south"][usize::from((label == 1) == (s % 7 > 0))].into());
    columns.insert("site".into(), site.collect());
    columns.insert("age".into(), (0..SAMPLES).map(|s| (40 + s * 7 % 41).into()).collect());
    lab.hold(&simulated);
    let train = |target: &str, more: &[&str]| {
        lab.both(&[&["train", "deepimv", "study.toml", "--folds", "2", "--target", target], more].concat())
    };
    let (_, said) = train("permuted", &[]);
    assert_mentions(&said, &["not clearly better than chance"]);
    let (_, said) = train("permuted", &["--covariates", "site"]);
    assert!(!said.contains("The omics add to"));
    let (run, said) = train("status", &["--covariates", "site,age"]);
    assert_mentions(&said, &["better than chance, and", "The omics add to the covariates alone"]);
    let found = lab.json(&["evaluate", run.trim()]);
    assert_eq!(found["methods"][4]["method"], "covariates alone");
    for row in found["intervals"].as_array().unwrap() {
        let figures = |names: [&str; 3]| names.map(|name| row[name].as_f64().unwrap());
        assert!(figures(["low", "value", "high"]).is_sorted(), "{row}");
        assert!(figures(["difference_low", "difference", "difference_high"]).is_sorted(), "{row}");
    }

    let refusal = |covariate: &str| {
        lab.error(&["train", "deepimv", "study.toml", "--target", "status", "--covariates", covariate])
    };
    assert_mentions(&refusal("status"), &["cannot be a covariate"]);
    assert_mentions(&refusal("notes"), &["390 levels"]);
    let columns = &mut simulated.study.samples.columns;
    columns.get_mut("age").unwrap().iter_mut().for_each(|age| *age = (age.as_i64().unwrap() * 365).into());
    assert_mentions(
        &lab.hold(&simulated).error(&["predict", run.trim(), "study.toml"]),
        &["covariate `age` is on another scale"],
    );
}

#[test]
fn survival_is_told_as_risk_with_probabilities_at_chosen_times() {
    let lab = Lab::new();
    let simulated = cohort("survival");
    let train = ["train", "deepimv", "study.toml", "--target", "days", "--event", "died", "--folds", "3", "--at"];
    let (run, said) = lab.hold(&simulated).both(&[&train[..], &["90,400"]].concat());
    assert_mentions(&said, &["Predicted the risk of died", "a shorter days"]);
    assert_mentions(&lab.out(&["evaluate", run.trim()]), &["a positive slope raises the risk"]);
    let rows = lab.rows(&["export", "predictions", run.trim()]);
    assert!(rows.iter().all(|row| number(row, "survival_90") > number(row, "survival_400")));
    assert!(rows.iter().all(|row| (number(row, "hazard_ratio").ln() - number(row, "prediction")).abs() < 1e-4));
    // Nobody is censored before day 100, so the share that lives through day 90 can be counted.
    let days = &simulated.study.samples.columns["days"];
    let outlasting = days.iter().filter(|days| days.as_f64().unwrap() > 90.0).count() as f64;
    let expected: f64 = rows.iter().map(|row| number(row, "survival_90")).sum();
    assert!((expected - outlasting).abs() < 0.03 * SAMPLES as f64, "{expected} against {outlasting}");

    assert!(lab.rows(&["predict", run.trim(), "study.toml", "--at", "200"])[0].contains_key("survival_200"));
    assert_mentions(&lab.error(&[&train[..], &["99999"]].concat()), &["`at` is 99999", "followed for up to"]);
}
