//! Predictions of outcomes as people code them.

use super::case;
use crate::harness::*;
use crate::promises::{BOUNDS_COVERAGE, assert_at_least, assert_near};
use itertools::Itertools;
use omilink::internal::numeric::stats;

/// Two folds are enough wherever no figure is at stake.
const QUICK: [&str; 4] = ["--folds", "2", "--set", "most_steps=20"];

fn command<'a>(target: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    [&["train", "deepimv", "study.toml", "--target", target], more].concat()
}

/// The exported predictions, and what was said.
fn quick_run(lab: &Lab, target: &str, more: &[&str]) -> (String, String) {
    let (run, said) = lab.both(&command(target, &[&QUICK, more].concat()));
    (lab.out(&["export", "predictions", run.trim()]), said)
}

fn add_column(lab: &Lab, name: &str, value: impl Fn(usize, &Row) -> String) {
    let text = lab.read("samples.tsv");
    let cells = parse_tsv(&text).iter().enumerate().map(|(s, row)| value(s, row)).collect_vec();
    let cells = std::iter::once(name.to_owned()).chain(cells);
    lab.write("samples.tsv", text.lines().zip_eq(cells).map(|(line, cell)| format!("{line}\t{cell}\n")).join(""));
}

fn figure(lab: &Lab, run: &str, name: &str) -> f64 {
    lab.json(&["evaluate", run.trim()])["methods"][0][name].as_f64().unwrap()
}

#[test]
fn every_coding_of_an_event_gives_the_same_model() {
    let lab = case("event-codings");
    let samples = parse_tsv(&lab.read("samples.tsv"));
    let events = samples.iter().filter(|row| row["event"] == "1").count();
    let (expected, _) = quick_run(&lab, "time", &["--event", "event"]);
    for (column, event) in [("censored", "0"), ("alive", "no"), ("status", "2"), ("DFS_STATUS", "Recurred/Progressed")]
    {
        let (found, said) = quick_run(&lab, "time", &["--event", column]);
        assert_eq!(found, expected, "{column}");
        let counts = format!("{events} events ({column} = {event}), {} censored", samples.len() - events);
        assert_mentions(&said, &[&counts, "0 left out", &format!("the risk of {column} = {event}")]);
        assert_eq!(said.contains("the reverse of an event"), ["censored", "alive"].contains(&column));
    }

    add_column(&lab, "vital", |s, _| ["Dead", "Alive", "Alive", "Unknown"][s % 4].into());
    assert_mentions(&quick_run(&lab, "time", &["--event", "vital"]).1, &["50 events", "100 censored", "50 left out"]);

    add_column(&lab, "cens", |_, row| row["censored"].clone());
    assert_mentions(&lab.error(&command("time", &["--event", "cens"])), &["do not tell", "--event-value"]);
    assert_eq!(quick_run(&lab, "time", &["--event", "cens", "--set", "event_value=0"]).0, expected);
    assert_mentions(&lab.error(&command("time", &["--event", "cens", "--event-value", "2"])), &["never has"]);
}

#[test]
fn a_time_that_one_outcome_lacks_is_refused_and_can_be_completed() {
    let lab = case("event-codings");
    let time_where =
        |row: &Row, event: &str, or: &str| if row["event"] == event { &row["time"] } else { or }.to_owned();
    add_column(&lab, "days_to_death", |_, row| time_where(row, "1", "NA"));
    add_column(&lab, "days_to_last_follow_up", |_, row| time_where(row, "0", "NA"));
    add_column(&lab, "age_in_years", |s, _| (40 + s % 30).to_string());
    add_column(&lab, "patchy", |s, row| if s % 10 == 0 { "NA".into() } else { row["time"].clone() });
    let both = "--target days_to_death --event alive --follow-up days_to_last_follow_up";
    for target in ["days_to_death", "days_to_last_follow_up"] {
        assert_mentions(&lab.error(&command(target, &["--event", "alive"])), &["has no time for", both]);
    }
    add_column(&lab, "death_day", |_, row| time_where(row, "1", "0"));
    for refused in [command("death_day", &["--event", "event"]), command("days_to_death", &[])] {
        assert_mentions(&lab.error(&refused), &["--follow-up days_to_last_follow_up"]);
    }
    let (completed, _) =
        quick_run(&lab, "days_to_death", &["--event", "alive", "--follow-up", "days_to_last_follow_up"]);
    assert_eq!(completed, quick_run(&lab, "time", &["--event", "event"]).0);
    assert_mentions(
        &quick_run(&lab, "patchy", &["--event", "event"]).1,
        &["left out for lack of a time or a status (S000"],
    );
}

/// Of predictions of the case's `ic50`.
fn assert_good_and_in_own_units(rows: &[Row], samples: &[Row]) {
    let ranks = |rows: &[Row], name: &str| stats::ranks(&rows.iter().map(|row| number(row, name) as f32).collect_vec());
    let spearman = stats::correlation(&ranks(rows, "prediction"), &ranks(samples, "ic50"));
    assert!(spearman > 0.8, "{spearman}");
    assert!(rows.iter().all(|row| number(row, "low") > 0.0));
    let is_held =
        |(row, sample): &(&Row, &Row)| (number(row, "low")..=number(row, "high")).contains(&number(sample, "ic50"));
    let held = rows.iter().zip_eq(samples).filter(is_held).count();
    assert_near(held as f64 / rows.len() as f64, BOUNDS_COVERAGE, rows.len());
}

#[test]
fn a_target_that_spans_orders_of_magnitude_is_logged_and_reported_in_its_own_units() {
    let lab = case("raw-ic50-target");
    let samples = parse_tsv(&lab.read("samples.tsv"));
    let (run, said) = lab.both(&command("ic50", &[]));
    assert_mentions(&said, &["orders of magnitude", "better than chance, and"]);
    assert_good_and_in_own_units(&lab.rows(&["export", "predictions", run.trim()]), &samples);
    assert!(!quick_run(&lab, "ic50", &["--set", "log_target=false"]).1.contains("logarithm"));
    assert_mentions(&lab.error(&command("ln_ic50", &["--set", "log_target=true"])), &["negative values"]);

    let line = |id: &str, name: &str| format!("{id}\t{}\n", column(&samples, name).join("\t"));
    lab.write("drugs.tsv", [line("id", "sample"), line("raw", "ic50"), line("logged", "ln_ic50")].concat());
    lab.edit("study.toml", |text| text + "[views.drugs]\nentity = \"Drug\"\nfile = \"drugs.tsv\"\n");
    assert_mentions(&quick_run(&lab, "raw", &[]).1, &["orders of magnitude"]);
    let (run, said) = lab.both(&["train", "deepimv", "study.toml", "--target-view", "drugs"]);
    assert_mentions(&said, &["1 of them (raw) span orders of magnitude"]);
    let rows = lab.rows(&["export", "predictions", run.trim()]);
    let (raw, logged): (Vec<Row>, Vec<Row>) = rows.into_iter().partition(|row| row["target"] == "raw");
    assert_good_and_in_own_units(&raw, &samples);
    for (raw, logged, sample) in itertools::izip!(&raw, &logged, &samples) {
        assert_eq!(number(raw, "observed") as f32, number(sample, "ic50") as f32);
        assert!((number(raw, "standard_score") - number(logged, "standard_score")).abs() < 0.3);
    }
}

#[test]
fn a_subjects_samples_are_held_out_together_by_default() {
    let lab = case("subject-leak-in-folds");
    let (run, said) = lab.both(&command("dx", &[]));
    assert_mentions(&said, &["160 samples are of 40 subjects", "not clearly better than chance"]);
    // Two standard errors of the AUROC of 40 subjects.
    let auroc = figure(&lab, &run, "auroc");
    assert!((auroc - 0.5).abs() < 0.19, "{auroc}");
    assert!(figure(&lab, &run, "auroc_high") - figure(&lab, &run, "auroc_low") > 0.25);
    let coverage = lab.json(&["evaluate", run.trim()])["coverage"][0]["coverage"].as_f64().unwrap();
    assert_at_least(coverage, BOUNDS_COVERAGE, 40);
    assert!(figure(&lab, &lab.out(&command("dx", &["--group", "none", "--folds", "2"])), "auroc") > 0.8);
}

#[test]
fn a_given_split_scores_no_subject_that_was_trained_on() {
    let lab = case("subject-leak-in-folds");
    add_column(&lab, "by_visit", |s, _| if s % 4 == 3 { "test" } else { "train" }.into());
    assert_mentions(
        &lab.error(&command("dx", &["--split", "by_visit"])),
        &["40 of its 40 test samples", "--group none"],
    );

    // Each border falls within a subject.
    add_column(&lab, "in_order", |s, _| {
        if s < 98 {
            "train"
        } else if s < 121 {
            "val"
        } else {
            "test"
        }
        .into()
    });
    let (predictions, said) = quick_run(&lab, "dx", &["--split", "in_order"]);
    let rows = parse_tsv(&predictions);
    let roles = column(&rows, "role").into_iter().dedup_with_count().collect_vec();
    assert_eq!(roles, [(100, "train"), (21, "val"), (3, "new"), (36, "test")]);
    assert_mentions(&said, &["subject was trained on, not scored (setting: group): 3 (S121"]);
}
