//! Fits the direct links of one pair of views, in the steps that the parent module lists.

use super::factors::Adjustment;
use super::mixed_model::{self, MixedModel};
use super::posterior::{self, Fitted};
use super::signals::{self, Listing};
use super::priors::{Evidence, Expected, Favour, Graph, GraphSource, Priors, Source, Trait, bundles};
use super::stepwise::{self, Goal, Search};
use super::terms::Terms;
use super::{DirectLinks, ResponseFit, Roles, proposals, rival_modules};
use crate::bayrel::Embeddings;
use crate::bayrel::relational::{Edges, knob};
use crate::numeric::random;
use crate::links::correlations::Correlations;
use crate::links::covariates::Covariates;
use crate::links::design::Design;
use crate::links::modules::Module;
use crate::links::tracking::tracked_column;
use crate::links::{Ablation, Settings, Tracked};
use crate::study::{KnownSet, Study};
use crate::work::Work;
use anyhow::Result;
use itertools::Itertools;
use std::collections::BTreeSet;
use serde::{Deserialize, Serialize};

/// The leading directions of each kind that are compared with the sample columns.
const FACTORS_NAMED: usize = 5;

/// What all pairs of views share.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub study: &'a Study,
    pub settings: &'a Settings,
    pub covariates: &'a Covariates,
    /// Of a view.
    pub embeddings: &'a dyn Fn(usize) -> Embeddings,
    pub modules: &'a [Module],
    pub expected: &'a [KnownSet],
    /// The known links that are edges of the graph.
    pub known: Option<&'a KnownSet>,
    pub device: tch::Device,
    pub work: Work<'a>,
}

/// One pair of views. A step gives `None` in a shard that lacks the searches of others.
struct Fitting<'a> {
    problem: Problem<'a>,
    views: [usize; 2],
    roles: Roles,
    design: &'a Design,
    terms: &'a Terms,
}

#[derive(Serialize, Deserialize)]
struct HiddenFactors {
    adjustment: Adjustment,
    /// The sample columns that they follow.
    tracked: Vec<Tracked>,
}

impl DirectLinks {
    /// `None` in a shard, which stops after the searches. Signals are numbered through the whole run.
    pub(in crate::links) fn fit(
        problem: Problem,
        views: [usize; 2],
        signals_so_far: &mut u32,
    ) -> Result<Option<(Self, Correlations)>> {
        let roles = Roles::choose(problem.study, views, &problem.settings.responses);
        // First, so that its working copies are freed. A shard does its parts of both.
        let mut reversed = None;
        if roles.is_guess() {
            reversed = Self::fit_one_way(problem, views, roles.reversed())?.map(|(links, _)| links);
        }
        let Some((mut links, correlations)) = Self::fit_one_way(problem, views, roles)? else { return Ok(None) };
        if let Some(reversed) = reversed {
            signals::limit_to_both_directions(&mut links, &reversed);
        }
        signals::number(&mut links.pairs, roles, signals_so_far);
        Ok(Some((links, correlations)))
    }

    fn fit_one_way(problem: Problem, views: [usize; 2], roles: Roles) -> Result<Option<(Self, Correlations)>> {
        let Problem { study, device, work, .. } = problem;
        let design = Design::new(study, views, problem.covariates)?;
        let rivals = rival_modules(problem.modules, roles.predictors).map(|(_, module)| module);
        let measured = Terms::measured(&study.views[roles.responses], &study.views[roles.predictors], rivals, &design);
        let measured = Terms { device, ..measured };
        let main_effects = measured.main_effects(&design);
        let terms = measured.beyond(main_effects.as_ref(), &design);
        let fitting = Fitting { problem, views, roles, design: &design, terms: &terms };

        let Some(HiddenFactors { adjustment, tracked }) = fitting.hidden_factors()? else { return Ok(None) };
        let main_links = main_effects.as_ref().map(|effects| effects.links(roles, terms.predictors.features()));
        let Some((model, mut searches)) = fitting.search_links(&adjustment)? else { return Ok(None) };
        let even = fitting.even_priors();
        let mut own = posterior::fit_roughly(&searches, &even);
        let even_odds = even.typical_odds(&own.weights);
        let probabilities = own.posteriors.iter().map(|all| all.iter().map(|one| one.probabilities.clone()).collect_vec()).collect_vec();
        let mut evidence = Evidence::new(&mut searches, &probabilities, terms.predictors.features(), own.sizes.clone(), even_odds);
        let bundles = bundles::find(&evidence);
        let silent = bundles.iter().map(|bundle| bundle.predictor).collect();
        let sources = fitting.sources(&evidence, &silent, main_links.as_ref());
        let proposed = |response: usize| sources.iter().flat_map(|own| own.proposals(response)).sorted().dedup().collect();
        evidence.add(proposals::add(&model, &mut searches.iter_mut().enumerate().collect_vec(), &proposed));
        let favours: Vec<Favour> = sources.iter().flat_map(|source| source.favours(&evidence)).collect();
        drop(evidence);
        let traits = fitting.traits();
        let priors = fitting.even_priors().with(&traits, &favours);
        let mut fitted = posterior::fit_roughly(&searches, &priors);
        for _ in 0..knob("PROMOTE", 5.0) as usize {
            if !add_likely_leads(&model, &mut searches, &fitted, &proposed) {
                break;
            }
            fitted.update(&searches, &priors);
        }
        drop(model);
        let fitted = posterior::fit(&searches, &priors);
        own.update(&searches, &even);
        let degrees_of_freedom = mixed_model::degrees_of_freedom(&terms, &design, &adjustment);

        let correlations = Correlations::of_views(study, views, design);
        let predictors = &terms.predictors;
        let listing = Listing { searches: &searches, priors: &priors, fitted: &fitted, own: &own, even_odds, predictors, roles };
        let rival_places = rival_modules(problem.modules, roles.predictors).map(|(number, _)| number - 1).collect_vec();
        let sides = [(roles.responses, &terms.responses), (roles.predictors, predictors)];
        let logged_views = sides.into_iter().filter(|(_, values)| values.is_logged).map(|(view, _)| view).collect();
        let links = Self {
            roles,
            main_effects,
            adjustment,
            pairs: listing.pairs(&correlations),
            followers: listing.followers(&rival_places),
            logged_views,
            responses: response_fits(&searches, &fitted),
            base_odds: priors.base_odds(&fitted.weights),
            weights: priors.describe(&fitted.weights),
            sizes: fitted.sizes,
            tracked,
            degrees_of_freedom,
        };
        Ok(Some((links, correlations)))
    }
}

impl Fitting<'_> {
    fn part_name(&self, step: &str) -> String {
        format!("{step}-{}-{}", self.roles.responses, self.roles.predictors)
    }

    fn hidden_factors(&self) -> Result<Option<HiddenFactors>> {
        let Self { design, terms, .. } = *self;
        if terms.are_interactions() {
            return Ok(Some(HiddenFactors { adjustment: terms.adjustment(design), tracked: Vec::new() }));
        }
        let work = self.problem.work;
        let name = self.part_name("hidden-factors");
        if let Some(saved) = work.load(&name) {
            return Ok(Some(saved));
        }
        let unadjusted = terms.unadjusted(design);
        let searches = stepwise::search_in_parts(&unadjusted, Goal::SureLinks, &self.part_name("sure-links"), work)?;
        let Some(searches) = searches else { return Ok(None) };
        let of_predictors = unadjusted.leading_directions().take(FACTORS_NAMED).map(<[f32]>::to_vec).collect_vec();
        let adjustment = Adjustment::fit(unadjusted, searches, terms.predictors.features());
        let factors = HiddenFactors { tracked: self.tracked_columns(&of_predictors, &adjustment), adjustment };
        work.leave_for_later_jobs(&name, &factors)?;
        Ok(Some(factors))
    }

    /// The sample columns that the leading directions of either view follow.
    fn tracked_columns(&self, of_predictors: &[Vec<f32>], adjustment: &Adjustment) -> Vec<Tracked> {
        let of_predictors = of_predictors.iter().map(Vec::as_slice);
        let of_responses = adjustment.factors.rows().take(FACTORS_NAMED);
        let column_of = |direction| tracked_column(&self.problem.study.samples, &self.design.samples, direction);
        let mut tracked = of_predictors.chain(of_responses).filter_map(column_of).collect_vec();
        tracked.sort_by(|a, b| b.share.total_cmp(&a.share));
        tracked.into_iter().unique_by(|found| found.column.clone()).collect()
    }

    /// `None` in a shard.
    fn search_links(&self, adjustment: &Adjustment) -> Result<Option<(MixedModel, Vec<Search>)>> {
        let work = self.problem.work;
        let name = self.part_name("links");
        if work.is_shard() && stepwise::finished(self.terms.responses.features(), &name, work).is_some() {
            return Ok(None);
        }
        let model = MixedModel::new(self.terms, self.design, adjustment);
        let searches = stepwise::search_in_parts(&model, Goal::Links, &name, work)?;
        Ok(searches.filter(|_| !work.is_shard()).map(|searches| (model, searches)))
    }

    fn even_priors<'p>(&self) -> Priors<'p> {
        let predictors = &self.terms.predictors;
        Priors::even(self.terms.responses.features(), predictors.features(), predictors.centres.len())
    }

    fn uses_graph(&self) -> bool {
        self.problem.settings.ablation != Ablation::Priors
    }

    /// Predictors may matter more the more they vary, the higher they are, or the more neighbours they have.
    fn traits(&self) -> Vec<Trait> {
        let predictors = &self.terms.predictors;
        let mut traits = vec![Trait::by_rank("variance", &predictors.deviations), Trait::by_rank("level", &predictors.means)];
        if self.uses_graph() {
            let network = self.problem.study.views[self.roles.predictors].given_network();
            traits.push(Trait::by_rank("degree", &network.adjacency().row_sums()));
        }
        // The likelihoods of all responses then decide between modules and their centres, such as lead SNPs.
        let mut is_centre = vec![0.0; predictors.features()];
        predictors.centres.iter().for_each(|&centre| is_centre[centre] = 1.0);
        traits.push(Trait::by_value("centre of a module", &is_centre));
        traits.into_iter().flatten().collect()
    }

    /// The given sets that lie between these views, a contrast's `main_links`, and the graph.
    fn sources(&self, evidence: &Evidence, silent: &BTreeSet<usize>, main_links: Option<&KnownSet>) -> Vec<Box<dyn Source>> {
        let mut sources: Vec<Box<dyn Source>> = Vec::new();
        for set in self.problem.expected.iter().chain(main_links).filter(|set| set.views == self.views) {
            sources.push(Box::new(Expected::new(set, self.roles, self.terms.responses.features())));
        }
        if self.uses_graph() {
            let has_gates = self.problem.settings.ablation != Ablation::Network;
            sources.push(Box::new(GraphSource::new(self.graph(), evidence, silent, has_gates)));
        }
        sources
    }

    fn graph(&self) -> Graph {
        let Problem { study, settings, embeddings, known, .. } = self.problem;
        let edges = |view: usize| Edges::new(&study.views[view], embeddings(view), true);
        let responses = self.terms.responses.features();
        let known = known.filter(|set| set.views == self.views).map(|set| Expected::new(set, self.roles, responses).predictors);
        let predictors = self.terms.predictors.features();
        Graph {
            responses: edges(self.roles.responses),
            predictors: edges(self.roles.predictors),
            known: known.unwrap_or_else(|| vec![Vec::new(); responses]),
            stand_ins: match settings.ablation {
                Ablation::Embeddings => random::permutation(predictors, &mut random::stream(settings.seed, "stand-ins", 0)),
                _ => (0..predictors).collect(),
            },
        }
    }
}

/// Makes a lead of each further effect that is likelier there than not, so that it no longer competes with the
/// next. Returns whether there was any.
fn add_likely_leads(
    model: &MixedModel,
    searches: &mut [Search],
    fitted: &Fitted,
    proposed: &(impl Fn(usize) -> Vec<usize> + Sync),
) -> bool {
    let mut responses = Vec::new();
    let mut with_leads = Vec::new();
    for (response, search) in searches.iter().enumerate() {
        let probabilities = &fitted.posteriors[response][0].probabilities;
        let Some(best) = probabilities.iter().position_max_by(|a, b| a.total_cmp(b)) else { continue };
        if probabilities.iter().sum::<f64>() > knob("PT", 0.5) && search.leads.len() < stepwise::most_leads(model) {
            responses.push(response);
            with_leads.push((search, search.effects[0].candidates[best].predictor));
        }
    }
    let mut longer = stepwise::with_further_leads(model, &with_leads);
    proposals::add(model, &mut responses.iter().copied().zip(&mut longer).collect_vec(), proposed);
    for (&response, search) in responses.iter().zip(longer) {
        searches[response] = search;
    }
    !responses.is_empty()
}

fn response_fits(searches: &[Search], fitted: &Fitted) -> Vec<ResponseFit> {
    let mut fits = Vec::new();
    for (search, posteriors) in searches.iter().zip(&fitted.posteriors) {
        let further_effect = &posteriors[0];
        let log_evidence = further_effect.log_evidence;
        fits.push(ResponseFit { leads: search.leads.clone(), inflation: search.effects[0].inflation, log_evidence });
    }
    fits
}
