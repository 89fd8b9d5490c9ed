//! The section of the quality benchmark that measures `mediate`, through the binary.

#[path = "../../tests/common/mediating.rs"]
mod mediating;

use itertools::Itertools;
use mediating::{Mediating, is_mediation};
use serde_json::Value;
use std::path::Path;
use std::process::Command;

pub const SECTIONS: &[crate::sections::Section] = &[("mediation", mediation)];

const SEEDS: std::ops::RangeInclusive<u64> = 101..=120;
const FALSE_DISCOVERY_RATE: f64 = 0.05;
const MEDIATORS: f64 = 10.0;
/// Each outcome's arguments, and whether it has mediators.
const OUTCOMES: [(&str, bool); 7] = [
    ("mediated", true),
    ("mixed", true),
    ("ill", true),
    ("stage", true),
    ("days --event died", true),
    ("unmediated", false),
    ("noise", false),
];

fn omilink(folder: &Path, arguments: &str) -> Vec<u8> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_omilink"));
    command.args(arguments.split(' ')).current_dir(folder).env("OMILINK_HOME", folder.join("home"));
    let output = command.env_remove("NEO4J_URI").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Sums over the seeds.
#[derive(Clone, Copy, Default)]
struct Calls {
    found: f64,
    false_share: f64,
    /// If the links of the level `shared` were called too.
    false_share_alone: f64,
}

impl Calls {
    fn add(&mut self, rows: &[Value], has_mediators: bool) {
        let is_real = |row: &Value| {
            has_mediators && is_mediation(row["exposure"].as_str().unwrap(), row["mediator"].as_str().unwrap())
        };
        let false_share =
            |called: &[&Value]| called.iter().filter(|row| !is_real(row)).count() as f64 / called.len().max(1) as f64;
        let called = rows.iter().filter(|row| row["q_value"].as_f64().unwrap() <= FALSE_DISCOVERY_RATE).collect_vec();
        self.found += called.iter().filter(|row| is_real(row)).count() as f64 / MEDIATORS;
        self.false_share += false_share(&called);
        self.false_share_alone += false_share(&rows.iter().filter(|row| row["level"] != "none").collect_vec());
    }
}

fn mediation() {
    let plain = Mediating::default();
    let designs = [
        ("500 samples", plain),
        ("with a hidden factor", Mediating { loading: 0.5, ..plain }),
        ("150 subjects, 3 samples each", Mediating { subjects: 150, repeats: 3, ..plain }),
    ];
    println!("| study | outcome | found | false | false, with the level `shared` |\n| --- | --- | --- | --- | --- |");
    for (name, design) in designs {
        let mut calls = [Calls::default(); OUTCOMES.len()];
        for seed in SEEDS {
            let folder = tempfile::tempdir().unwrap();
            Mediating { seed, ..design }.generate().write(folder.path()).unwrap();
            omilink(folder.path(), "train bayrel study.toml --set fits=1 --out run");
            for (calls, (outcome, has_mediators)) in calls.iter_mut().zip(OUTCOMES) {
                let printed = omilink(folder.path(), &format!("mediate run --format json --outcome {outcome}"));
                calls.add(&serde_json::from_slice::<Vec<Value>>(&printed).unwrap(), has_mediators);
            }
        }
        for (calls, (outcome, _)) in calls.iter().zip(OUTCOMES) {
            let shares =
                [calls.found, calls.false_share, calls.false_share_alone].map(|sum| sum / SEEDS.count() as f64);
            println!("| {name} | {outcome} | {:.3} |", shares.iter().format(" | "));
        }
    }
}
