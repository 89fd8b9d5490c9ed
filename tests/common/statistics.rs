//! Scores a BayReL run against a simulation's truth. Shared by the tests and the quality benchmark.

use omilink::internal::links::{Filter, Given, Link, Model, Question, Scorer, Settings, Task};
use omilink::internal::numeric::{random, stats};
use omilink::internal::simulation::{Simulated, Simulation};
use omilink::internal::study::Study;
use omilink::internal::work::Work;

pub fn train(study: &mut Study, settings: Settings) -> Model {
    study.derive_missing_priors();
    Task::new(study, settings, Given::default())
        .unwrap()
        .train(study, tch::Device::Cpu, Work::IN_MEMORY)
        .unwrap()
        .unwrap()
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
    view.values = view
        .values
        .select_columns(&random::permutation(view.samples.len(), &mut random::stream(0, "test shuffle", index)));
}

/// Of associations: means over several simulated studies, at q <= 0.05.
#[derive(Debug, Default)]
pub struct Outcome {
    pub false_share: f64,
    pub power: f64,
    /// Of Spearman's correlation with Benjamini-Hochberg.
    pub spearman_power: f64,
    /// Over the pairs above 0.1 of all the studies, in bins of 0.1.
    pub calibration_error: f64,
}

pub fn assess(design: &Simulation, studies: u64, settings: &Settings, adapt: impl Fn(&mut Simulated)) -> Outcome {
    let (mut outcome, mut surplus, mut likely) = (Outcome::default(), [0.0f64; 10], 0.0f64);
    for seed in design.seed..design.seed + studies {
        let mut simulated = Simulation { seed, ..design.clone() }.generate();
        adapt(&mut simulated);
        let model = train(&mut simulated.study, Settings { links: Question::Associated, ..settings.clone() });
        let links = all_pairs(&simulated.study, &model);
        let truth: Vec<bool> = links.iter().map(|link| simulated.is_link(model.ends(link))).collect();
        let found = |called: &dyn Fn(usize) -> bool, real: bool| {
            (0..links.len()).filter(|&k| called(k) && truth[k] == real).count() as f64
        };
        let p_values: Vec<f64> =
            links.iter().map(|link| t_test(link.scores.correlation.into(), link.scores.samples - 2)).collect();
        let (spearman, ours) = (stats::benjamini_hochberg(&p_values), |k: usize| links[k].q_value <= 0.05);
        let (real, share) = (found(&|_| true, true).max(1.0), 1.0 / studies as f64);
        outcome.false_share += share * found(&ours, false) / (found(&ours, false) + found(&ours, true)).max(1.0);
        outcome.power += share * found(&ours, true) / real;
        outcome.spearman_power += share * found(&|k| spearman[k] <= 0.05, true) / real;
        for (link, &real) in links.iter().zip(&truth).filter(|(link, _)| link.scores.probability > 0.1) {
            surplus[(link.scores.probability * 10.0) as usize] += link.scores.probability - f64::from(real);
            likely += 1.0;
        }
    }
    outcome.calibration_error = surplus.iter().map(|bin| bin.abs()).sum::<f64>() / likely.max(1.0);
    outcome
}

/// The two-sided p-value of a correlation, by the finite series for even degrees of freedom
/// (Abramowitz and Stegun 26.7.4). Odd ones are rounded up, which favours Spearman.
fn t_test(r: f64, freedom: u32) -> f64 {
    let terms = (1..freedom.div_ceil(2)).scan(1.0, |term, k| {
        *term *= (1.0 - r * r) * f64::from(2 * k - 1) / f64::from(2 * k);
        Some(*term)
    });
    (1.0 - r.abs() * (1.0 + terms.sum::<f64>())).max(0.0)
}
