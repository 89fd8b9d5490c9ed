//! The posterior probability that a pair is associated. docs/statistics.md gives the reasoning.
//!
//! A pair can earn it in two ways:
//! - Through modules. BayReL's embeddings say which features to expect together. A mixture model
//!   finds the signal that each such group follows and who really follows it ([`modules`]), and
//!   the signals of two views are tested against each other ([`module_links`]).
//! - Alone, by its own statistic against shuffles of the samples ([`direct`]).
//!
//! Pairs are scored in tiles and never all held. Time: O(pairs × samples).

mod design;
mod direct;
mod evidence;
mod global;
mod module_links;
mod modules;
mod neighbourhoods;
mod profiles;

pub use design::Design;
pub use direct::{BIN_WIDTH, Direct, Histogram};
pub use evidence::{Evidence, SHUFFLE_PARTS};
pub use global::GlobalFactors;
pub use neighbourhoods::{Neighbourhoods, neighbourhoods, unit_embeddings};
pub use profiles::normal_scores;

use super::{Ablation, Settings};
use module_links::ModuleLinks;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// No check could tell higher probabilities apart, so the range above orders pairs by strength.
/// Only a pair's own statistic can take it there.
const CEILING: f64 = 0.999;

/// What was fitted for one pair of views.
#[derive(Serialize, Deserialize)]
pub struct Block {
    pub views: [usize; 2],
    pub samples: usize,
    pub modules: ModuleLinks,
    pub direct: Direct,
    pub global: GlobalFactors,
}

/// The numbers of one pair that come from the measurements.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Scores {
    pub probability: f64,
    /// The probability by way of modules alone.
    pub module_probability: f32,
    pub correlation: f32,
    /// The correlation that is left beyond the global factors.
    pub specific_correlation: f32,
    pub samples: u32,
}

impl Block {
    /// `blocks` is the number of view pairs in the run, all of which can yield a chance discovery.
    pub fn fit(
        evidence: &Evidence,
        neighbourhoods: &[Neighbourhoods],
        shuffles: &[&Histogram],
        blocks: usize,
        settings: &Settings,
    ) -> Self {
        let modules = match settings.ablation {
            Ablation::Modules => ModuleLinks::none(evidence),
            _ => ModuleLinks::fit(evidence, evidence.views.map(|v| &neighbourhoods[v]), blocks, settings.seed),
        };
        let count_tile = |rows: Vec<usize>| {
            let statistics = evidence.statistics(&rows);
            direct::Counts::of(&statistics, &modules.probabilities(evidence, &rows, &statistics))
        };
        let counts =
            evidence.tiles().into_par_iter().map(count_tile).reduce(direct::Counts::default, direct::Counts::merge);
        let (direct, global) = (Direct::fit(&counts, shuffles, blocks), GlobalFactors::fit(evidence));
        Self { views: evidence.views, samples: evidence.design.samples.len(), modules, direct, global }
    }

    /// The scores of the given features of the first view against all of the second, row by row.
    pub fn score(&self, evidence: &Evidence, rows: &[usize]) -> Vec<Scores> {
        let statistics = evidence.statistics(rows);
        let through_modules = self.modules.probabilities(evidence, rows, &statistics);
        let (correlations, counts) = evidence.correlations(rows);
        let specific = self.global.remove_from(&correlations, rows);
        let score = |cell: usize| {
            let [z, module_probability, correlation, specific_correlation, samples] =
                [&statistics, &through_modules, &correlations, &specific, &counts].map(|tile| tile.data()[cell]);
            let probability = if self.direct.is_sure(z) {
                let beyond_global = (specific_correlation * correlation.signum()).clamp(0.0, correlation.abs());
                CEILING + (1.0 - CEILING) * f64::from(0.99 * beyond_global + 0.009 * correlation.abs())
            } else {
                // Sure members of surely linked modules are still ordered by their own statistic.
                let unexplained = 1.0 - CEILING * f64::from(module_probability);
                CEILING * (1.0 - unexplained * self.direct.null_probability(z))
            };
            Scores { probability, module_probability, correlation, specific_correlation, samples: samples as u32 }
        };
        (0..statistics.data().len()).map(score).collect()
    }
}
