//! Direct links: each feature's own few partners in another view.
//!
//! Each *response* y is regressed on all *predictors* x of the other view ([`roles`]):
//!
//! ```text
//! y = covariates + hidden factors + Σ_j β_j x_j + g + e       g ~ N(0, f(K)),  e ~ N(0, σ² I)
//! ```
//!
//! K is the samples' covariance over the predictors, so g takes up tissue, batch and repeated
//! subjects unasked ([`mixed_model`]). The hidden factors are those that the responses share
//! ([`factors`]). The signals of the predictors' modules compete with their members ([`values`]).
//! A link is a feature's β_j that is not zero.
//!
//! 1. Forward selection finds how many effects a response has. Each is then tested at every
//!    predictor, given the others ([`stepwise`]): the single-effect regression of SuSiE (Wang et
//!    al. 2020), with the other effects held at their best predictors.
//! 2. Each source of prior odds, BayReL's network among them, has the pairs that it favours tested too ([`priors`],
//!    [`proposals`]). Empirical Bayes fits the sizes of effects and the sources' weights ([`posterior`]). A response
//!    whose further effect is then likely gets that as a lead, and is searched again.
//! 3. The effects' posteriors give each pair's probability, and the credible sets ([`signals`]).
//!
//! A missing value takes its sample out of the pair's regression ([`gaps`], [`refit`]).
//! Several cohorts are fitted as one study, and each pair is also tested within each ([`by_cohort`]).
//! A contrast takes the same steps with interactions for predictors ([`terms`]).
//!
//! Time: O(pairs × samples) for each effect, after O(samples³) for the eigenvectors of K.

mod by_cohort;
mod effect_sizes;
mod engine;
mod factors;
mod fitting;
mod followers;
mod format2;
mod gaps;
mod kernel;
mod mixed_model;
mod posterior;
mod predictors;
mod priors;
mod probe;
mod problem;
mod proposals;
#[cfg(test)]
mod reference;
mod refit;
pub(super) mod retest;
mod roles;
mod rotation;
mod scan;
mod score_test;
pub(super) mod set_scores;
mod signals;
mod stepwise;
mod tails;
mod terms;
mod values;
mod variance;
mod variance_trends;
mod weighing;

pub(super) use engine::Engine;
pub(super) use fitting::Progress;
pub use followers::Follower;
pub use kernel::Kernel;
pub use priors::{BORROWED_SOURCES, FittedSource, GRAPH_SOURCES, Lent, Loan, Path, PriorWeights, Support};
pub(super) use problem::Problem;
pub use roles::{Reason, Roles};
pub use signals::Pair;
pub use terms::MainEffects;
pub(super) use values::Values;
pub use values::{log_if_intensities, rival_modules};

use super::design::LEAST_DEGREES_OF_FREEDOM;
use super::profiles::Scale;
use super::{Scores, Tracked};
use crate::numeric::stats;
use effect_sizes::EffectSizes;
use factors::Adjustment;
use itertools::Itertools;
use priors::BaseOdds;
use serde::{Deserialize, Serialize};

/// A pair below this probability is not stored, unless it is worth a look.
pub(super) const LEAST_LISTED: f64 = 1e-3;
/// p = 0.005: the data have raised such a pair's odds about tenfold.
const Z_WORTH_A_LOOK: f32 = 2.807;
/// Nor is one passed over that the prior alone makes this likely.
const PROBABILITY_WORTH_A_LOOK: f64 = 0.1;

pub(super) fn is_worth_a_look(scores: &Scores) -> bool {
    scores.probability >= PROBABILITY_WORTH_A_LOOK || scores.z.is_some_and(|z| z.abs() >= Z_WORTH_A_LOOK)
}

/// What was fitted for one pair of views.
#[derive(Serialize, Deserialize)]
pub struct DirectLinks {
    pub roles: Roles,
    /// Of a contrast.
    main_effects: Option<MainEffects>,
    adjustment: Adjustment,
    pub responses: Vec<ResponseFit>,
    sizes: EffectSizes,
    base_odds: BaseOdds,
    /// Of a link of one sign, if all pairs had the same. Runs of 0.2.0 did not keep them.
    #[serde(default)]
    pub even_odds: Option<f64>,
    pub weights: PriorWeights,
    /// The pairs that matter, by source and then target. Any other is scored when it is asked for.
    pub pairs: Vec<Pair>,
    /// The features that are linked to a module as a whole.
    #[serde(default)]
    pub followers: Vec<Follower>,
    /// Those that were so skewed that their logarithms were taken.
    #[serde(default)]
    pub logged_views: Vec<usize>,
    /// The sample columns that hidden factors follow.
    pub tracked: Vec<Tracked>,
    /// Left to test a pair with.
    degrees_of_freedom: f32,
}

#[derive(Serialize, Deserialize)]
pub struct ResponseFit {
    /// The best predictor of each effect. One past the view's features is one of its [`rival_modules`].
    pub leads: Vec<usize>,
    /// The variance of its statistics over all predictors, where that is above 1.
    inflation: f32,
    /// Of one more effect, against none.
    log_evidence: f64,
}

impl DirectLinks {
    pub fn is_differential(&self) -> bool {
        self.main_effects.is_some()
    }

    /// How many factors of the response view were removed.
    pub fn hidden_factors(&self) -> usize {
        self.adjustment.factors.height()
    }

    /// The specific correlation at which a lone link among so many pairs is found half of the time.
    pub fn detectable_correlation(&self, pairs: u64, fdr: f64) -> f32 {
        let z = -stats::normal_quantile(fdr / pairs as f64 / 2.0);
        Scale::new(self.degrees_of_freedom.max(LEAST_DEGREES_OF_FREEDOM)).correlation(z as f32)
    }

    /// The stored pairs of one response, best first.
    pub fn of_response(&self, response: usize) -> impl Iterator<Item = &Pair> {
        let is_own = |pair: &&Pair| {
            let (its_response, _) = self.roles.turn(pair.source, pair.target);
            its_response == response
        };
        let own = self.pairs.iter().filter(is_own);
        own.sorted_by(|a, b| b.scores.merit().total_cmp(&a.scores.merit()))
    }

    fn of_source(&self, source: usize) -> &[Pair] {
        let start = self.pairs.partition_point(|pair| pair.source < source);
        let end = self.pairs.partition_point(|pair| pair.source <= source);
        &self.pairs[start..end]
    }

    pub fn pair(&self, source: usize, target: usize) -> Option<&Pair> {
        let place = self.pairs.binary_search_by_key(&(source, target), |pair| (pair.source, pair.target)).ok()?;
        Some(&self.pairs[place])
    }
}
