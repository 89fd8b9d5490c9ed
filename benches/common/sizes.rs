//! Studies of genome size on a server with 8 GB, each beside what `check` foretold.

use super::{Timing, data, peer, time, versus};
use crate::graph_speed::on_new_server;
use crate::harness::*;

/// A new server, and a lab that uses it.
fn with_server<T>(work: impl FnOnce(&Lab) -> T) -> T {
    on_new_server(Lab::new().with("JAVA_TOOL_OPTIONS", "-XX:MaxRAM=8g"), work)
}

/// Writes `large/study.toml`. `shape` is the features, the samples and any flags of the script.
fn simulate(lab: &Lab, shape: &str) {
    let python = std::env::var("OMILINK_PYTHON").expect("./x bench sets OMILINK_PYTHON");
    let script = data("tools/large_study.py");
    succeeded(lab.program(&python).args([&script, "large"]).args(shape.split(' ')).output().unwrap());
}

fn beside(measured: &Timing, forecast: &serde_json::Value) -> String {
    format!("{measured} ({} s, {} MB)", forecast["seconds"], forecast["megabytes"])
}

pub fn sizes() {
    println!(
        "| simulated study | import (forecast) | import again | training from the file (forecast) | training by name |"
    );
    let shapes =
        ["19000 100 --edges 2000000", "19000 100 --sets 5000", "5000 6000", "2000 200 --views 20", "450000 100"];
    for shape in shapes {
        with_server(|lab| {
            simulate(lab, shape);
            let forecast = lab.json(&["check", "large/study.toml"]);
            let first = time(lab, &["import", "large/study.toml"]);
            let again = time(lab, &["import", "large/study.toml"]);
            let from_file = time(lab, &["train", "bayrel", "large/study.toml", "--out", "run"]);
            let by_name = time(lab, &["train", "bayrel", "large"]);
            let import = beside(&first, &forecast["import"][0]);
            let training = beside(&from_file, &forecast["training"][0]);
            println!("| {shape} | {import} | {again} | {training} | {by_name} |");
        });
    }
}

pub fn large_network() {
    let shape = "19000 100 --edges 2000000";
    let ours = with_server(|lab| {
        simulate(lab, shape);
        time(lab, &["import", "large/study.toml"])
    });
    let theirs = with_server(|lab| {
        simulate(lab, shape);
        peer(lab, &["import", "large/study.toml"])
    });
    versus("importing 2 million edges", &ours, theirs);
}
