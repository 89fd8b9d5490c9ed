//! Measures what docs/results.md reports: `./x bench quality [SECTION...]`.
//!
//! The sections other than `simulations`, `ablation`, `regulator` and `mediation` need the real studies under
//! `OMILINK_DATA`.

#[path = "common/associations.rs"]
mod associations;
#[path = "common/cohorts.rs"]
mod cohorts;
#[path = "common/direct.rs"]
mod direct;
#[path = "../tests/common/halves.rs"]
mod halves;
#[path = "common/mediation.rs"]
mod mediation;
#[path = "../tests/common/planting.rs"]
mod planting;
#[path = "common/predictions.rs"]
mod predictions;
#[path = "common/questions.rs"]
mod questions;
#[path = "common/rankings.rs"]
mod rankings;
#[path = "../tests/common/recovered.rs"]
mod recovered;
#[path = "common/sections.rs"]
mod sections;
#[path = "../tests/common/statistics.rs"]
mod statistics;

use omilink::internal::links::Settings;
use omilink::internal::numeric::stats;
use omilink::internal::reading::read_study;
use omilink::internal::study::Study;
use std::path::PathBuf;

/// A row of figures on simulated or planted links is over so many studies.
const STUDIES: u64 = 10;

/// A file under `OMILINK_DATA`.
fn shared(path: &str) -> PathBuf {
    let root = std::env::var_os("OMILINK_DATA").expect("OMILINK_DATA names the folder of real studies");
    PathBuf::from(root).join(path)
}

/// A file of a real study.
fn data(path: &str) -> PathBuf {
    shared("data").join(path)
}

/// A real study, as its files have it.
fn study(name: &str) -> Study {
    read_study(&data(&format!("{name}/study.toml"))).unwrap()
}

/// A real study with a prior for every view, as finding links needs it.
fn real(name: &str) -> Study {
    let mut study = study(name);
    study.derive_missing_priors();
    study
}

fn seeded(seed: u64) -> Settings {
    Settings { seed, ..Settings::default() }
}

fn mean(values: impl Iterator<Item = f64>) -> f32 {
    stats::mean(values.map(|value| value as f32))
}

fn main() {
    let all = [
        direct::SECTIONS,
        associations::SECTIONS,
        rankings::SECTIONS,
        questions::SECTIONS,
        mediation::SECTIONS,
        predictions::SECTIONS,
    ];
    sections::run(&all.concat(), &["regulator", "simulations", "ablation", "mediation"]);
}
