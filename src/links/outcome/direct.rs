//! The outcome as the response of direct links, which a view's features compete to explain.

use super::Outcome;
use crate::links::direct::{DirectLinks, Follower, Problem, Progress};
use crate::links::tally::Tally;
use crate::links::{Ablation, Model, Scores, Selection, Settings};
use crate::work::Work;
use anyhow::Result;
use itertools::Itertools;
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
pub struct Direct {
    /// The one of [`Outcome::contrasts`] that the feature is likeliest to be linked to.
    pub contrast: usize,
    pub scores: Scores,
    /// It passes the run's false discovery rate.
    pub is_inferred: bool,
}

/// By feature, the links that are not out of the question; and the modules that the outcome follows.
pub fn links(
    outcome: &Outcome,
    model: &Model,
    view: usize,
    so_far: &mut Progress,
) -> Result<(BTreeMap<usize, Direct>, Vec<Follower>)> {
    let responses = vec![outcome.study.views[outcome.view()].name.clone()];
    let problem = Problem {
        study: &outcome.study,
        // A sample column has no place in the graph, to take prior odds from.
        settings: &Settings { responses, ablation: Ablation::Priors, ..Settings::default() },
        covariates: &outcome.covariates,
        embeddings: &|_| unreachable!("only the graph's prior odds use them"),
        modules: &model.modules.modules,
        expected: &[],
        known: None,
        device: tch::Device::Cpu,
        work: Work::IN_MEMORY,
    };
    let (links, _) = DirectLinks::fit(problem, [view, outcome.view()], so_far)?.expect("there are no shards");

    let fdr = model.settings.fdr;
    let tally = Tally::default();
    tally.count(links.pairs.iter().map(|pair| pair.scores.probability));
    let selection = Selection::from_counts(&tally.into_counts(), fdr);
    let mut by_feature = BTreeMap::new();
    // A feature's likeliest contrast comes last, and stays.
    for pair in links.pairs.iter().sorted_by(|a, b| a.scores.merit().total_cmp(&b.scores.merit())) {
        let is_inferred = selection.q_value(pair.scores.probability) <= fdr as f32;
        by_feature.insert(pair.source, Direct { contrast: pair.target, scores: pair.scores, is_inferred });
    }
    Ok((by_feature, links.followers))
}
