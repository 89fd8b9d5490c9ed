//! The report of predictions, against the exports.

use super::screens::{screen, train};
use super::*;
use crate::report::inspect;

const LOOK_UP: &str =
    "const lookUp = (name, text) => { const box = all('#' + name)[0]; box.value = text; box.oninput();
    return all('#' + name + '-shown')[0]; };";

#[test]
fn survival_curves_drop_once_for_each_day_of_death_and_count_those_at_risk() {
    let lab = Lab::new();
    let simulated = cohort("drawn");
    let run = lab.hold(&simulated).predictions("study.toml", "days", &["--event", "died", "--folds", "2"]);
    let probe = "const first = all('figure svg')[0];
        return { steps: data.results.methods[0].survival, marks: first.querySelectorAll('.marks').length,
                 counts: [...first.querySelectorAll('.count')].slice(0, 2).map((count) => Number(count.textContent)) };";
    let Some(found) = inspect(&lab, &run, probe) else { return };
    assert!(found["counts"] == serde_json::json!([201, 199]) && found["marks"] == 2, "{}", found["counts"]);
    let drops = found["steps"].as_array().unwrap().iter().flat_map(|half| {
        let steps = half.as_array().unwrap();
        let before = std::iter::once(1.0).chain(steps.iter().map(|step| step[1].as_f64().unwrap()));
        steps
            .iter()
            .zip(before)
            .filter(|(step, before)| step[1] != *before)
            .map(|(step, _)| step[0].as_f64().unwrap() as i64)
    });
    let columns = &simulated.study.samples.columns;
    let deaths = (0..SAMPLES).filter(|&s| columns["died"][s] == 1).map(|s| columns["days"][s].as_f64().unwrap() as i64);
    assert_eq!(drops.sorted().dedup().collect_vec(), deaths.sorted().dedup().collect_vec());
}

#[test]
fn every_sample_is_drawn_and_can_be_looked_up() {
    let lab = Lab::new();
    let run = lab.hold(&cohort("found")).predictions("study.toml", "level", &["--folds", "2"]);
    let row = lab.rows(&["export", "predictions", &run]).remove(123);
    let probe = format!(
        "{LOOK_UP} return {{ dots: all('figure svg')[0].querySelectorAll('circle').length, text: lookUp('sample', '{}').textContent }};",
        row["sample"].to_uppercase()
    );
    let Some(found) = inspect(&lab, &run, &probe) else { return };
    assert_eq!(found["dots"], SAMPLES);
    assert_mentions(
        found["text"].as_str().unwrap(),
        &[&row["sample"], &format!("{:.1}", number(&row, "prediction")), "SIMG0"],
    );
}

#[test]
fn a_screens_page_shows_one_drug_and_one_sample() {
    let lab = Lab::new();
    let run = train(lab.hold(&screen("paged")), "study.toml", &["--folds", "2"]);
    let rows = lab.rows(&["export", "predictions", &run]);
    let drug = &rows[3]["target"];
    let probe = format!(
        "{LOOK_UP} return {{ dots: lookUp('target', '{drug}').querySelectorAll('circle').length,
                            drugs: lookUp('sample', '{}').querySelectorAll('tr').length - 1 }};",
        rows[50]["sample"]
    );
    let Some(found) = inspect(&lab, &run, &probe) else { return };
    assert_eq!(found["dots"], rows.iter().filter(|row| row["target"] == *drug && !row["observed"].is_empty()).count());
    assert_eq!(found["drugs"], 10);
}
