//! How well runs find the direct links that were planted. Shared by the tests and the quality benchmark.

use crate::statistics::Calibration;
use itertools::Itertools;
use omilink::internal::links::{Link, Model, Status};
use omilink::internal::study::Study;

/// A signal this probable is a 95% credible set.
const SURE_SIGNAL: f64 = 0.95;

/// Sums over several runs, whose studies' known links are the whole truth.
#[derive(Debug, Default)]
pub struct Recovered {
    pub runs: usize,
    pub runs_with_calls: usize,
    pub calls: usize,
    true_calls: usize,
    planted: usize,
    calibration: Calibration,
    /// Sure signals, and those that hold a planted link.
    signals: usize,
    true_signals: usize,
}

impl Recovered {
    pub fn add(&mut self, study: &Study, model: &Model) {
        let links = &model.selection.links;
        let is_true = |link: &Link| study.known_of(model.ends(link)).next().is_some();
        let calls = links.iter().filter(|link| link.status == Status::Inferred).collect_vec();
        self.runs += 1;
        self.runs_with_calls += usize::from(!calls.is_empty());
        self.calls += calls.len();
        self.true_calls += calls.into_iter().filter(|link| is_true(link)).count();
        self.planted += study.known.iter().map(|set| set.links.len()).sum::<usize>();
        for link in links {
            self.calibration.add(link.scores.probability, is_true(link));
        }

        let sure_signal = |link: &Link| {
            let signal = link.scores.signal?;
            (signal.probability >= SURE_SIGNAL).then_some(signal.number)
        };
        self.signals += links.iter().filter_map(sure_signal).unique().count();
        self.true_signals += links.iter().filter(|link| is_true(link)).filter_map(sure_signal).unique().count();
    }

    pub fn false_share(&self) -> f64 {
        (self.calls - self.true_calls) as f64 / self.calls.max(1) as f64
    }

    pub fn power(&self) -> f64 {
        self.true_calls as f64 / self.planted.max(1) as f64
    }

    pub fn calibration_error(&self) -> f64 {
        self.calibration.error()
    }

    pub fn coverage(&self) -> f64 {
        self.true_signals as f64 / self.signals.max(1) as f64
    }
}

impl std::fmt::Display for Recovered {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let figures = [self.false_share(), self.power(), self.calibration_error(), self.coverage()];
        write!(out, "{:.1} | {:.3}", self.calls as f64 / self.runs as f64, figures.iter().format(" | "))
    }
}
