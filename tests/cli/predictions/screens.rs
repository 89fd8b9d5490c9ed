//! A measured feature, or a whole view, as the target.

use super::*;
use crate::promises::{BOUNDS_COVERAGE, assert_at_least, assert_at_most};

/// Bounds from n errors cover up to 1 / (n + 1) more than promised. A drug has about 100 for each number of views.
const CONFORMAL_SURPLUS: f64 = 0.01;

/// Drug k of the first ten follows gene 10 k, and the others are noise. A fifth of the responses are
/// missing, and the last 20 samples have none.
pub fn screen(name: &str) -> Simulated {
    let mut simulated = cohort(name);
    let genes = simulated.study.views[1].values.clone();
    let drugs = &mut simulated.study.views[0];
    let mut rng = random::stream(1, "responses", 0);
    let screened = SAMPLES - 20;
    drugs.samples.truncate(screened);
    drugs.values = omilink::internal::numeric::Matrix::from_fn(20, screened, |drug, s| {
        let signal = if drug < 10 { -genes[(10 * drug, s)] } else { 0.0 };
        if (drug + s / 3) % 5 == 0 { f32::NAN } else { 5.0 + signal + 0.7 * random::normal(&mut rng) }
    });
    simulated
}

pub fn train(lab: &Lab, study: &str, more: &[&str]) -> String {
    lab.out(&[&["train", "deepimv", study, "--target-view", "drugs"], more].concat()).trim().to_owned()
}

#[test]
fn a_screen_says_which_drugs_are_predictable_and_from_what() {
    let lab = Lab::new();
    let simulated = screen("screened");
    let [drugs, genes, _] = &simulated.study.views[..] else { panic!() };
    let run = train(lab.hold(&simulated), "study.toml", &["--folds", "3"]);
    let found = lab.json(&["evaluate", &run]);
    for target in found["targets"].as_array().unwrap() {
        let drug = drugs.feature_position(target["target"].as_str().unwrap()).unwrap();
        assert_eq!(target["predictable"], drug < 10, "{target}");
        let driver = || format!("genes:{} (-)", genes.features[10 * drug]);
        assert!(drug >= 10 || target["drivers"].as_str().unwrap().starts_with(&driver()), "{target}");
    }
    assert!(found["intervals"][0]["difference_low"].as_f64().unwrap() > 0.0, "{found}");

    let rows = lab.rows(&["export", "predictions", &run]);
    let roles = column(&rows, "role").into_iter().dedup_with_count().collect_vec();
    assert_eq!(roles, [(20 * (SAMPLES - 20), "out-of-fold"), (20 * 20, "new")]);
    assert!(rows.iter().all(|row| !row["views"].contains("drugs")));
    let known = rows.iter().filter(|row| !row["observed"].is_empty()).collect_vec();
    let held = known.iter().filter(|row| (number(row, "low")..=number(row, "high")).contains(&number(row, "observed")));
    let coverage = held.count() as f64 / known.len() as f64;
    assert_at_least(coverage, BOUNDS_COVERAGE, known.len());
    assert_at_most(coverage, BOUNDS_COVERAGE + CONFORMAL_SURPLUS, known.len());

    let applied = lab.rows(&["predict", &run, "study.toml"]);
    let new = rows.iter().zip_eq(&applied).filter(|(row, _)| row["role"] == "new");
    assert!(new.into_iter().all(|(a, b)| (number(a, "prediction") - number(b, "prediction")).abs() < 1e-4));
}

#[test]
fn a_screen_of_noise_correlates_neither_above_nor_below_zero() {
    let lab = Lab::new();
    let mut simulated = Simulation { samples: 50, ..small("noise") }.generate();
    let drugs = &mut simulated.study.views[0].values;
    *drugs = random::normal_matrix(drugs.height(), drugs.width(), &mut random::stream(1, "noise", 0));
    let found = lab.json(&["evaluate", &train(lab.hold(&simulated), "study.toml", &[])]);
    for method in found["methods"].as_array().unwrap() {
        let [low, high] = ["mean_correlation_low", "mean_correlation_high"].map(|end| method[end].as_f64().unwrap());
        assert!(low < 0.0 && 0.0 < high, "{method}");
    }
}

#[test]
fn the_responses_of_test_samples_change_no_prediction() {
    let lab = Lab::new();
    let mut simulated = screen("sealed");
    let predictions = |simulated: &Simulated, threads: &str| {
        let run = train(
            lab.hold(simulated),
            "study.toml",
            &["--split", "part", "--covariates", "grade", "--threads", threads],
        );
        let rows = lab.rows(&["export", "predictions", &run]);
        ["prediction", "low"].map(|name| column(&rows, name).join(" "))
    };
    let before = predictions(&simulated, "1");
    simulated.study.views[0]
        .values
        .update(|drug, row| row.iter_mut().skip(4).step_by(5).for_each(|x| *x = drug as f32));
    assert_eq!(predictions(&simulated, "3"), before);
}

#[test]
fn a_feature_is_predicted_without_its_view_and_told_from_its_namesake() {
    let lab = Lab::new();
    let mut simulated = screen("feature");
    // Noise that a second drug repeats: only its own view could predict it.
    let drugs = &mut simulated.study.views[0];
    let twin = drugs.values.row(15).to_vec();
    drugs.values.row_mut(16).copy_from_slice(&twin);
    let ids = drugs.features.clone();
    simulated.study.views[2].features[0] = ids[0].clone();
    lab.hold(&simulated);
    assert!(figure(&lab, &lab.predictions("study.toml", &ids[15], &["--split", "part"]), "r_squared") < 0.1);
    assert_mentions(
        &lab.error(&["train", "deepimv", "study.toml", "--target", &ids[0]]),
        &["of view `drugs` and", "of view `mirna`", "--target-view"],
    );
    let run = lab.predictions("study.toml", &ids[0], &["--split", "part", "--target-view", "drugs"]);
    assert!(figure(&lab, &run, "r_squared") > 0.4);
}
