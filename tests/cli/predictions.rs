//! `train deepimv` and `predict`.

mod gaps;
mod graph;
mod local_ids;
mod new_cohort;
mod new_samples;
mod page;
mod screens;
mod trust;

use crate::harness::*;
use itertools::Itertools;
use omilink::internal::numeric::random;
use omilink::internal::simulation::{Simulated, Simulation};
use omilink::internal::study::Entity;
use serde_json::Value;

const SAMPLES: usize = 400;
/// The rows of SIMG007 and SIMG042.
const HARMFUL_GENE: usize = 6;
const PROTECTIVE_GENE: usize = 41;

/// Three views of noise, the last of which half the samples lack. The outcomes depend on two genes.
fn cohort(name: &str) -> Simulated {
    let views = vec![(Entity::Drug, 20, 5), (Entity::Gene, 150, 12), (Entity::MicroRna, 20, 5)];
    let mut simulated =
        Simulation { samples: SAMPLES, views, shared_modules: 0, direct_links: 0, ..small(name) }.generate();
    let study = &mut simulated.study;
    let rng = &mut random::stream(1, "test", 0);
    let genes = &study.views[1].values;
    let risk = (0..SAMPLES)
        .map(|s| 1.5 * genes[(HARMFUL_GENE, s)] - 1.5 * genes[(PROTECTIVE_GENE, s)] + random::normal(rng))
        .collect_vec();
    let order = random::permutation(SAMPLES, rng);
    let mut add = |name: &str, value: &dyn Fn(usize) -> Value| {
        study.samples.columns.insert(name.into(), (0..SAMPLES).map(value).collect())
    };
    add("status", &|s| {
        if s >= SAMPLES - 10 { Value::Null } else { ["control", "case"][usize::from(risk[s] > 0.0)].into() }
    });
    add("grade", &|s| (i64::from(risk[s] > -1.0) + i64::from(risk[s] > 1.0)).into());
    add("level", &|s| f64::from(100.0 + 10.0 * risk[s]).into());
    let event_time = |s: usize| 300.0 * (-0.5 * risk[s]).exp();
    let censoring_time = |s: usize| 100.0 + 3.0 * order[s] as f32;
    add("days", &|s| f64::from(event_time(s).min(censoring_time(s)).round()).into());
    add("died", &|s| i64::from(event_time(s) < censoring_time(s)).into());
    add("permuted", &|s| i64::from(risk[order[s]] > 0.0).into());
    add("part", &|s| ["train", "train", "train", "val", "test"][s % 5].into());
    add("notes", &|s| format!("seen on day {s}").into());
    let mirna = &mut study.views[2];
    mirna.values = mirna.values.select_columns(&(0..200).collect_vec());
    mirna.samples.truncate(200);
    study.views.iter_mut().for_each(|view| view.priors.clear());
    simulated
}

fn figure(lab: &Lab, run: &str, metric: &str) -> f64 {
    lab.json(&["evaluate", run])["methods"][0][metric].as_f64().unwrap()
}

/// How far from 0.5 the AUROC of a useless prediction may lie, with two classes of about equal size.
fn auroc_allowance(independent_samples: usize) -> f64 {
    // More than the usual two, because folds share their training samples and so err together.
    const STANDARD_ERRORS: f64 = 2.5;
    // That of the Mann-Whitney statistic under the null hypothesis.
    let samples = independent_samples as f64;
    let standard_error = ((samples + 1.0) / (3.0 * samples * samples)).sqrt();
    STANDARD_ERRORS * standard_error
}

#[test]
fn labelled_samples_are_out_of_fold_and_planted_drivers_come_out_on_top() {
    let lab = Lab::new();
    let run = lab.hold(&cohort("drivers")).predictions("study.toml", "status", &[]);
    let rows = lab.rows(&["export", "predictions", &run]);
    let found = lab.json(&["evaluate", &run]);
    assert_eq!(
        column(&rows, "role").into_iter().dedup_with_count().collect_vec(),
        [(SAMPLES - 10, "out-of-fold"), (10, "new")]
    );
    assert!(
        rows.iter().all(|row| (number(row, "p_case") + number(row, "p_control") - 1.0).abs() < 1e-5
            && number(row, "uncertainty") > 0.0)
    );
    assert!(rows.iter().all(|row| (row["prediction"] == "case") == (number(row, "p_case") > 0.5)));
    assert_eq!([&rows[0]["views"], &rows[399]["views"]], ["drugs,genes,mirna", "drugs,genes"]);

    let value = |section: &str, row: usize, name: &str| found[section][row][name].as_f64().unwrap();
    assert!(
        value("methods", 0, "auroc") > 0.85
            && value("methods", 0, "brier") < 0.16
            && value("methods", 3, "auroc") < 0.5 + auroc_allowance(SAMPLES),
        "{found}"
    );
    assert!(
        value("views", 1, "information") > 0.15
            && value("views", 0, "information") < 0.03
            && value("views", 1, "loss_without") > 0.25,
        "{found}"
    );
    assert!(value("by_view_count", 0, "with_at_most") < value("by_view_count", 2, "with_at_most"));
    let top = (0..2).map(|k| (found["drivers"][k]["feature"].as_str().unwrap(), value("drivers", k, "slope") > 0.0));
    assert_eq!(top.sorted().collect_vec(), [("SIMG007", true), ("SIMG042", false)]);
}

#[test]
fn every_kind_of_target_is_learnt() {
    let lab = Lab::new();
    let train =
        |target: &str, more: &[&str]| lab.predictions("study.toml", target, &[&["--split", "part"], more].concat());
    let simulated = cohort("targets");
    lab.hold(&simulated);
    assert!(figure(&lab, &train("grade", &[]), "accuracy") > 0.55);
    assert!(figure(&lab, &train("level", &[]), "r_squared") > 0.55);
    assert!(figure(&lab, &train("days", &["--event", "died"]), "concordance") > 0.75);
    assert!(
        figure(
            &lab,
            &train("status", &["--set", "fusion=mixture", "--set", "alpha=0", "--set", "front_end=kernel-pca"]),
            "auroc"
        ) > 0.75
    );

    let within = train("days", &["--event", "died", "--within", "365"]);
    assert!(figure(&lab, &within, "auroc") > 0.8);
    let columns = &simulated.study.samples.columns;
    for (s, row) in lab.rows(&["export", "predictions", &within]).iter().enumerate().filter(|(s, _)| s % 5 != 4) {
        assert_eq!(
            row["role"] == "new",
            columns["died"][s] == 0 && columns["days"][s].as_f64().unwrap() < 365.0,
            "sample {s}"
        );
    }
}

#[test]
fn nothing_leaks_from_labels_that_are_held_out() {
    let lab = Lab::new();
    let mut simulated = cohort("leaks");
    let auroc = figure(&lab, &lab.hold(&simulated).predictions("study.toml", "permuted", &[]), "auroc");
    assert!((auroc - 0.5).abs() < auroc_allowance(SAMPLES), "{auroc}");

    let exported = |simulated: &Simulated, threads| {
        lab.out(&[
            "export",
            "predictions",
            &lab.hold(simulated).predictions("study.toml", "status", &["--split", "part", "--threads", threads]),
        ])
    };
    let before = exported(&simulated, "3");
    let labels = simulated.study.samples.columns.get_mut("status").unwrap();
    let test_labels = labels.iter_mut().skip(4).step_by(5);
    for (label, new) in test_labels.zip(["case".into(), Value::Null, "other".into()].into_iter().cycle()) {
        *label = new;
    }
    assert_eq!(exported(&simulated, "1"), before);
    // One test sample's measurements change that sample's prediction alone.
    simulated.study.views[1].values.update(|_, row| row[4] = 50.0);
    assert_eq!(exported(&simulated, "2").lines().zip(before.lines()).filter(|(now, then)| now != then).count(), 1);
}

#[test]
fn a_group_column_keeps_a_patients_samples_in_one_fold() {
    let lab = Lab::new();
    let mut simulated = cohort("groups");
    let study = &mut simulated.study;
    study
        .views
        .iter_mut()
        .for_each(|view| view.values.update(|_, row| (0..row.len()).for_each(|s| row[s] = row[s / 4 * 4])));
    let permuted = study.samples.columns["permuted"].clone();
    study.samples.columns.insert("outcome".into(), (0..SAMPLES).map(|s| permuted[s / 4].clone()).collect());
    study.samples.columns.insert("patient".into(), (0..SAMPLES).map(|s| (s / 4).into()).collect());
    assert!(
        figure(&lab, &lab.hold(&simulated).predictions("study.toml", "outcome", &["--group", "none"]), "auroc") > 0.85,
        "twins give the label away"
    );
    let patients = SAMPLES / 4;
    let auroc = figure(&lab, &lab.predictions("study.toml", "outcome", &["--group", "patient"]), "auroc");
    assert!(auroc < 0.5 + auroc_allowance(patients), "{auroc}");
    assert_mentions(
        &lab.error(&["train", "deepimv", "study.toml", "--target", "outcome", "--group", "patient", "--split", "part"]),
        &["both the training and the test"],
    );
}

#[test]
fn a_saved_run_predicts_new_samples_by_the_ids_of_views_and_features() {
    let lab = Lab::new();
    let mut simulated = cohort("applied");
    let run = lab.hold(&simulated).predictions("study.toml", "status", &["--split", "part"]);
    let expected = lab.rows(&["export", "predictions", &run]);
    simulated.study.views.reverse();
    lab.hold(&simulated)
        .edit("genes.tsv", |text| text.replace("SIMG001", "simg001") + &format!("EXTRA{}\n", "\t1".repeat(SAMPLES)));
    let rows = lab.rows(&["predict", &run, "study.toml"]);
    assert!(
        rows.iter()
            .zip_eq(&expected)
            .all(|(a, b)| a["role"] == "new" && (number(a, "p_case") - number(b, "p_case")).abs() < 1e-5)
    );

    simulated.study.views.remove(0);
    lab.hold(&simulated).edit("genes.tsv", |text| text.replace("SIMG10", "OTHER10"));
    assert_mentions(
        &lab.said(&["predict", &run, "study.toml"]),
        &["view genes lacks, set to the training mean: 10", "views that the study lacks: 1 (mirna)"],
    );
    lab.edit("genes.tsv", |text| text.replace("SIMG", "ENSG"));
    assert_mentions(&lab.error(&["predict", &run, "study.toml"]), &["lacks 150 of the run's 150"]);
}

#[test]
fn bad_targets_are_refused_before_training() {
    let lab = Lab::new();
    let mut simulated = cohort("refused");
    simulated.study.samples.columns.insert("same".into(), vec!["A".into(); SAMPLES]);
    simulated
        .study
        .samples
        .columns
        .insert("rare".into(), (0..SAMPLES).map(|s| if s == 0 { "B" } else { "A" }.into()).collect());
    lab.hold(&simulated).edit("samples.tsv", |text| text + "unmeasured\t1\n");
    let refusal = |more: &[&str]| lab.error(&[&["train", "deepimv", "study.toml", "--target"], more].concat());
    assert_mentions(&refusal(&["same"]), &["one class only"]);
    assert_mentions(&refusal(&["rare"]), &["class `B`", "has 1 samples", "5 folds"]);
    assert_mentions(&refusal(&["statsu"]), &["did you mean `status`"]);
    assert_mentions(&refusal(&["status", "--split", "grade"]), &["train, val or test"]);
    assert_mentions(&refusal(&["days", "--event", "grade"]), &["is `2`", "--event-value"]);
    assert!(!lab.path("home/runs").exists());
    assert_mentions(
        &lab.said(&["train", "deepimv", "study.toml", "--target", "status", "--split", "part"]),
        &["samples with no view, left out: 1 (unmeasured)"],
    );
}
