//! The time and memory of a process, and the time of a peer in Python.

use crate::harness::*;
use std::fs::File;
use std::time::{Duration, Instant};

/// Short beside any timed command, and long enough to take next to no processor time from it.
const POLLING_INTERVAL: Duration = Duration::from_millis(4);

pub struct Timing {
    pub seconds: f64,
    pub megabytes: f64,
    /// Its standard error.
    pub said: String,
}

impl std::fmt::Display for Timing {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{:.2} s, {:.0} MB", self.seconds, self.megabytes)
    }
}

/// The whole process. Its output is left in the file `output`.
pub fn time(lab: &Lab, args: &[&str]) -> Timing {
    time_program(lab, BINARY, args)
}

pub fn time_program(lab: &Lab, program: &str, args: &[&str]) -> Timing {
    let file = |name: &str| File::create(lab.path(name)).unwrap();
    let started = Instant::now();
    let mut child = lab.program(program).args(args).stdout(file("output")).stderr(file("said")).spawn().unwrap();
    let mut kilobytes = 0.0;
    while child.try_wait().unwrap().is_none() {
        kilobytes = peak_kilobytes(child.id()).unwrap_or(kilobytes);
        std::thread::sleep(POLLING_INTERVAL);
    }
    assert!(child.wait().unwrap().success(), "{args:?}: {}", lab.read("said"));
    Timing { seconds: started.elapsed().as_secs_f64(), megabytes: kilobytes / 1024.0, said: lab.read("said") }
}

/// The most memory that a process has held so far; `None` once it has ended.
fn peak_kilobytes(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    peak.split_whitespace().next()?.parse().ok()
}

/// Of work in this process. Freeing its result is not counted.
pub fn seconds_of<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    let _result = work();
    started.elapsed().as_secs_f64()
}

/// Runs a script that prints its figures as JSON, and returns a way to look them up by name.
pub fn python(lab: &Lab, script: &str, args: &[&str]) -> impl Fn(&str) -> f64 + use<> {
    let program = std::env::var("OMILINK_PYTHON").expect("./x bench sets OMILINK_PYTHON");
    let (printed, _) = succeeded(lab.program(&program).arg(script).args(args).output().unwrap());
    let figures: serde_json::Value = serde_json::from_str(&printed).unwrap();
    move |name| figures[name].as_f64().unwrap()
}

/// The seconds that a job of `peers.py` takes.
pub fn peer(lab: &Lab, args: &[&str]) -> f64 {
    let figure = python(lab, concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers.py"), args);
    figure("seconds")
}

/// Prints a row of a table: our timing, their seconds, and the ratio.
pub fn versus(name: &str, ours: &Timing, theirs: f64) {
    println!("| {name} | {ours} | {theirs:.1} s | {:.1}x |", theirs / ours.seconds);
}
