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
//! 2. Empirical Bayes fits the sizes of effects and each pair's prior odds ([`posterior`]), to
//!    which the neighbours in BayReL's embedding contribute ([`votes`]).
//! 3. The effects' posteriors give each pair's probability, and the credible sets ([`signals`]).
//!
//! A contrast takes the same steps with interactions for predictors ([`terms`]).
//!
//! Time: O(pairs × samples) for each effect, after O(samples³) for the eigenvectors of K.

mod effect_sizes;
mod engine;
mod factors;
mod kernel;
mod mixed_model;
mod posterior;
mod predictors;
mod probe;
pub(super) mod retest;
mod roles;
mod rotation;
mod scan;
pub(super) mod set_scores;
mod signals;
mod sources;
mod stepwise;
mod tails;
mod terms;
mod values;
mod variance;
mod votes;

pub(super) use engine::Engine;
pub use kernel::Kernel;
pub use roles::{Reason, Roles};
pub use signals::Pair;
pub use sources::PriorWeights;

use super::correlations::Correlations;
use super::design::{Covariates, Design};
use super::modules::Module;
use super::profiles::Scale;
use super::tracking::tracked_column;
use super::{Ablation, Scores, Settings, Tracked};
use crate::bayrel::Neighbourhoods;
use crate::numeric::stats;
use crate::study::{KnownSet, Study, View};
use crate::work::Work;
use anyhow::Result;
use effect_sizes::EffectSizes;
use factors::Adjustment;
use itertools::Itertools;
use mixed_model::MixedModel;
use serde::{Deserialize, Serialize};
use sources::{BaseOdds, Sources};
use stepwise::Goal;
pub use terms::MainEffects;
use terms::Terms;
pub use values::rival_modules;

/// A pair below this probability is not stored, unless it is worth a look.
pub(super) const LEAST_LISTED: f64 = 1e-3;
/// p = 0.005: the data have raised such a pair's odds about tenfold.
const Z_WORTH_A_LOOK: f32 = 2.807;
/// The leading directions of each kind that are compared with the sample columns.
const FACTORS_NAMED: usize = 5;

pub(super) fn is_worth_a_look(scores: &Scores) -> bool {
    scores.probability >= 0.1 || scores.z.is_some_and(|z| z.abs() >= Z_WORTH_A_LOOK)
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
    pub weights: PriorWeights,
    /// The pairs that matter, by source and then target. Any other is scored when it is asked for.
    pub pairs: Vec<Pair>,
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

/// What all pairs of views share.
pub(super) struct Problem<'a> {
    pub study: &'a Study,
    pub settings: &'a Settings,
    pub covariates: &'a Covariates,
    pub neighbourhoods: &'a [Neighbourhoods],
    pub modules: &'a [Module],
    pub expected: &'a [KnownSet],
    pub device: tch::Device,
    pub work: Work<'a>,
    /// Signals are numbered through the whole run.
    pub signals_so_far: u32,
}

/// The sample columns that the leading directions of either view follow.
fn tracked_columns(study: &Study, design: &Design, unadjusted: &MixedModel, adjustment: &Adjustment) -> Vec<Tracked> {
    let hidden =
        unadjusted.leading_directions().take(FACTORS_NAMED).chain(adjustment.factors.rows().take(FACTORS_NAMED));
    let tracked = hidden.filter_map(|factor| tracked_column(&study.samples, &design.samples, factor));
    tracked.sorted_by(|a, b| b.share.total_cmp(&a.share)).unique_by(|found| found.column.clone()).collect()
}

impl DirectLinks {
    /// `None` in a shard, which stops after the searches.
    pub(super) fn fit(problem: &mut Problem, views: [usize; 2]) -> Result<Option<(Self, Correlations)>> {
        let Problem { study, settings, device, work, .. } = *problem;
        let part_name = |search: &str| format!("{search}-{}-{}", views[0], views[1]);
        let design = Design::new(study, views, problem.covariates)?;
        let roles = Roles::choose(study, views, &settings.responses);
        let response_view = &study.views[roles.responses];
        let predictor_view = &study.views[roles.predictors];
        let rivals = rival_modules(problem.modules, roles.predictors).map(|(_, module)| module);
        let measured = Terms { device, ..Terms::measured(response_view, predictor_view, rivals, &design) };
        let main_effects = measured.main_effects(&design);
        let terms = measured.beyond(main_effects.as_ref(), &design);
        let predictors = &terms.predictors;

        let (adjustment, tracked) = match main_effects {
            Some(_) => (terms.adjustment(&design), Vec::new()),
            None => {
                let unadjusted = terms.unadjusted(&design);
                let searches = stepwise::search_in_parts(&unadjusted, Goal::SureLinks, &part_name("sure-links"), work)?;
                let Some(searches) = searches else { return Ok(None) };
                let adjustment = Adjustment::fit(&unadjusted, searches, predictors.features());
                let tracked = tracked_columns(study, &design, &unadjusted, &adjustment);
                (adjustment, tracked)
            }
        };
        let model = MixedModel::new(&terms, &design, &adjustment);
        let main_links = main_effects.as_ref().map(|main_effects| main_effects.links(roles, predictors.features()));
        let expected = problem.expected.iter().chain(&main_links).filter(|set| set.views == views);
        let expected = expected.map(|set| sources::Expected::new(set, roles, model.responses())).collect_vec();
        let searches = stepwise::search_in_parts(&model, Goal::Links(&expected), &part_name("links"), work)?;
        let Some(searches) = searches.filter(|_| !work.is_shard()) else { return Ok(None) };
        let degrees_of_freedom = model.degrees_of_freedom();
        drop(model);

        let network = |view: &View| (settings.ablation != Ablation::Priors).then(|| view.given_network());
        let mut sources = Sources::new(&searches, predictors, network(predictor_view).as_ref(), &expected);
        if let Some(network) = network(response_view).filter(|network| network.0.edge_count() > 0) {
            let voters = votes::voters(&network, &problem.neighbourhoods[roles.responses]);
            let unaided = posterior::fit_roughly(&searches, &sources);
            sources.add_votes(votes::count(&searches, &voters, &unaided, sources.typical_odds(&unaided.weights)));
        }
        let fitted = posterior::fit(&searches, &sources);

        let correlations = Correlations::of_views(study, views, design);
        let listing = signals::Listing { searches: &searches, sources: &sources, fitted: &fitted, predictors, roles };
        let pairs = listing.pairs(&correlations, &mut problem.signals_so_far);
        let response_fits = searches.iter().zip(&fitted.posteriors).map(|(search, posteriors)| ResponseFit {
            leads: search.leads.clone(),
            inflation: search.inflation,
            log_evidence: posteriors[0].log_evidence,
        });
        let links = Self {
            roles,
            main_effects,
            adjustment,
            responses: response_fits.collect(),
            base_odds: sources.base_odds(&fitted.weights),
            weights: sources.describe(&fitted.weights),
            sizes: fitted.sizes,
            pairs,
            tracked,
            degrees_of_freedom,
        };
        Ok(Some((links, correlations)))
    }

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
        Scale::new(self.degrees_of_freedom.max(2.0)).correlation(z as f32)
    }

    /// The stored pairs of one response, best first.
    pub fn of_response(&self, response: usize) -> impl Iterator<Item = &Pair> {
        let own = self.pairs.iter().filter(|pair| self.roles.turn(pair.source, pair.target).0 == response);
        own.sorted_by(|a, b| b.scores.merit().total_cmp(&a.scores.merit()))
    }

    pub fn pair(&self, source: usize, target: usize) -> Option<&Pair> {
        let place = self.pairs.binary_search_by_key(&(source, target), |pair| (pair.source, pair.target)).ok()?;
        Some(&self.pairs[place])
    }
}
