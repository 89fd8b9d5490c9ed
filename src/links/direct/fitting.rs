//! Fits the direct links of one pair of views, in the steps that the parent module lists.

use super::factors::Adjustment;
use super::mixed_model::{self, MixedModel};
use super::posterior::{self, Fitted};
use super::signals::{self, Listing};
use super::sources::{Expected, Sources};
use super::stepwise::{self, Goal, Search};
use super::terms::Terms;
use super::{DirectLinks, ResponseFit, Roles, rival_modules, votes};
use crate::bayrel::Embeddings;
use crate::links::correlations::Correlations;
use crate::links::covariates::Covariates;
use crate::links::design::Design;
use crate::links::modules::Module;
use crate::links::tracking::tracked_column;
use crate::links::{Ablation, Settings, Tracked};
use crate::study::{KnownSet, Network, Study};
use crate::work::Work;
use anyhow::Result;
use itertools::Itertools;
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
        let expected = fitting.expected(main_links.as_ref());
        let searches = fitting.search_links(&adjustment, &expected)?;
        let Some(searches) = searches.filter(|_| !work.is_shard()) else { return Ok(None) };
        let sources = fitting.sources(&searches, &expected);
        let fitted = posterior::fit(&searches, &sources);
        let degrees_of_freedom = mixed_model::degrees_of_freedom(&terms, &design, &adjustment);

        let correlations = Correlations::of_views(study, views, design);
        let predictors = &terms.predictors;
        let listing = Listing { searches: &searches, sources: &sources, fitted: &fitted, predictors, roles };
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
            base_odds: sources.base_odds(&fitted.weights),
            weights: sources.describe(&fitted.weights),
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

    /// The given sets that lie between these views, and a contrast's `main_links`.
    fn expected(&self, main_links: Option<&KnownSet>) -> Vec<Expected> {
        let sets = self.problem.expected.iter().chain(main_links).filter(|set| set.views == self.views);
        sets.map(|set| Expected::new(set, self.roles, self.terms.responses.features())).collect()
    }

    fn search_links(&self, adjustment: &Adjustment, expected: &[Expected]) -> Result<Option<Vec<Search>>> {
        let work = self.problem.work;
        let name = self.part_name("links");
        if let Some(searches) = stepwise::finished(self.terms.responses.features(), &name, work) {
            return Ok(Some(searches));
        }
        let model = MixedModel::new(self.terms, self.design, adjustment);
        stepwise::search_in_parts(&model, Goal::Links(expected), &name, work)
    }

    fn network(&self, view: usize) -> Option<Network> {
        (self.problem.settings.ablation != Ablation::Priors).then(|| self.problem.study.views[view].given_network())
    }

    /// The neighbours' votes come from a first fit without them.
    fn sources<'e>(&self, searches: &[Search], expected: &'e [Expected]) -> Sources<'e> {
        let of_predictors = self.network(self.roles.predictors);
        let mut sources = Sources::new(searches, &self.terms.predictors, of_predictors.as_ref(), expected);
        if let Some(of_responses) = self.network(self.roles.responses).filter(Network::has_edges) {
            let voters = votes::voters(&of_responses, &(self.problem.embeddings)(self.roles.responses));
            let unaided = posterior::fit_roughly(searches, &sources);
            let base_odds = sources.typical_odds(&unaided.weights);
            sources.add_votes(votes::count(searches, &voters, &unaided, base_odds));
        }
        sources
    }
}

fn response_fits(searches: &[Search], fitted: &Fitted) -> Vec<ResponseFit> {
    let mut fits = Vec::new();
    for (search, posteriors) in searches.iter().zip(&fitted.posteriors) {
        let further_effect = &posteriors[0];
        let log_evidence = further_effect.log_evidence;
        fits.push(ResponseFit { leads: search.leads.clone(), inflation: search.inflation, log_evidence });
    }
    fits
}
