//! Scores a BayReL run against a simulation's truth. Shared by the tests and the quality benchmark.

use itertools::Itertools;
use omilink::internal::links::{Filter, Given, Link, Model, Question, Scorer, Settings, Task};
use omilink::internal::numeric::{random, stats};
use omilink::internal::simulation::{Simulated, Simulation};
use omilink::internal::study::Study;
use omilink::internal::work::Work;

pub fn train(study: &mut Study, settings: Settings) -> Model {
    study.derive_missing_priors();
    let task = Task::new(study, settings, Given::default()).unwrap();
    task.train(study, tch::Device::Cpu, Work::IN_MEMORY).unwrap().unwrap()
}

pub fn all_pairs(study: &Study, model: &Model) -> Vec<Link> {
    let mut links = Vec::new();
    let keep = |batch: &[Link]| {
        links.extend_from_slice(batch);
        Ok(())
    };
    Scorer::new(study, model).unwrap().all_pairs(&Filter::default(), keep).unwrap();
    links
}

/// Deals one view's sample labels anew.
pub fn shuffle(study: &mut Study, view: usize, index: usize) {
    let view = &mut study.views[view];
    let order = random::permutation(view.samples.len(), &mut random::stream(0, "test shuffle", index));
    view.values = view.values.select_columns(&order);
}

/// The q-value up to which a pair is called, which is the default `fdr`.
const MOST_Q_VALUE: f64 = 0.05;

/// How far probabilities lie from the truth, in ten bins of equal width.
#[derive(Debug, Default)]
pub struct Calibration {
    pairs: usize,
    /// In each bin, the sum of the probabilities less the number of real pairs.
    surplus: [f64; 10],
}

impl Calibration {
    /// Nearly all pairs lie below this and are rightly hopeless, which would hide the error of the others.
    const LEAST_PROBABILITY: f64 = 0.1;

    pub fn add(&mut self, probability: f64, is_real: bool) {
        if probability > Self::LEAST_PROBABILITY {
            let bin = (probability * self.surplus.len() as f64) as usize;
            self.pairs += 1;
            self.surplus[bin] += probability - f64::from(is_real);
        }
    }

    /// The expected calibration error.
    pub fn error(&self) -> f64 {
        self.surplus.iter().map(|bin| bin.abs()).sum::<f64>() / self.pairs.max(1) as f64
    }
}

/// One method's calls in one study, against the truth.
#[derive(Default)]
struct Calls {
    true_calls: usize,
    false_calls: usize,
    real_pairs: usize,
}

impl Calls {
    fn new(is_called: impl Iterator<Item = bool>, truth: &[bool]) -> Self {
        let mut calls = Self::default();
        for (is_called, &is_real) in is_called.zip_eq(truth) {
            calls.true_calls += usize::from(is_called && is_real);
            calls.false_calls += usize::from(is_called && !is_real);
            calls.real_pairs += usize::from(is_real);
        }
        calls
    }

    fn false_share(&self) -> f64 {
        self.false_calls as f64 / (self.true_calls + self.false_calls).max(1) as f64
    }

    fn power(&self) -> f64 {
        self.true_calls as f64 / self.real_pairs.max(1) as f64
    }
}

/// Of associations: means over several simulated studies.
#[derive(Debug, Default)]
pub struct Outcome {
    pub false_share: f64,
    pub power: f64,
    /// Of Spearman's correlation with Benjamini-Hochberg.
    pub spearman_power: f64,
    /// Over the pairs of all the studies.
    pub calibration: Calibration,
    /// Features of the first view that have a call, in all the studies. One wrong module member is wrong with every
    /// partner, so these, and not the pairs, are the trials of the error rate.
    pub called_sources: usize,
}

pub fn assess(design: &Simulation, studies: u64, settings: &Settings, adapt: impl Fn(&mut Simulated)) -> Outcome {
    let mut outcome = Outcome::default();
    for seed in design.seed..design.seed + studies {
        let mut simulated = Simulation { seed, ..design.clone() }.generate();
        adapt(&mut simulated);
        let model = train(&mut simulated.study, Settings { links: Question::Associated, ..settings.clone() });
        let links = all_pairs(&simulated.study, &model);
        let truth = links.iter().map(|link| simulated.is_link(model.ends(link))).collect_vec();

        let is_called = |link: &Link| link.q_value <= MOST_Q_VALUE as f32;
        let ours = Calls::new(links.iter().map(is_called), &truth);
        let spearman = Calls::new(spearman_q_values(&links).into_iter().map(|q_value| q_value <= MOST_Q_VALUE), &truth);
        outcome.false_share += ours.false_share() / studies as f64;
        outcome.power += ours.power() / studies as f64;
        outcome.spearman_power += spearman.power() / studies as f64;
        let called = links.iter().filter(|link| is_called(link));
        outcome.called_sources += called.map(|link| link.source).unique().count();
        for (link, &is_real) in links.iter().zip(&truth) {
            outcome.calibration.add(link.scores.probability, is_real);
        }
    }
    outcome
}

fn spearman_q_values(links: &[Link]) -> Vec<f64> {
    let p_value = |link: &Link| t_test(link.scores.correlation.into(), link.scores.samples - 2);
    stats::benjamini_hochberg(&links.iter().map(p_value).collect_vec())
}

/// The two-sided p-value of a correlation, by the finite series for even degrees of freedom
/// (Abramowitz and Stegun 26.7.4). Odd ones are rounded up, which favours Spearman.
fn t_test(correlation: f64, degrees_of_freedom: u32) -> f64 {
    let unexplained = 1.0 - correlation * correlation;
    let mut term = 1.0;
    let mut later_terms = 0.0;
    for k in 1..degrees_of_freedom.div_ceil(2) {
        term *= unexplained * f64::from(2 * k - 1) / f64::from(2 * k);
        later_terms += term;
    }
    (1.0 - correlation.abs() * (1.0 + later_terms)).max(0.0)
}
