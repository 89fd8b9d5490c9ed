//! Empirical Bayes: fits the prior from all responses at once, by EM, and gives each effect's posterior.
//!
//! An effect lies at one predictor or nowhere. With o_j a pair's prior odds and B_j its Bayes factor,
//!
//! ```text
//! P(the effect is at j) = o_j B_j / (1 + Σ_k o_k B_k)
//! ```
//!
//! A source's weight is the number of links that it explains over the sum of its values, as the rate
//! of a Poisson process is. In a study without links all weights fall towards zero.

use super::effect_sizes::{EffectSizes, SIZES};
use super::scan::Effect;
use super::sources::{Place, Sources};
use super::stepwise::Search;
use crate::numeric::{Matrix, stats};
use itertools::Itertools;
use rayon::prelude::*;

/// The weights of alike sources settle slowly, but the odds that they add up to have by then.
const ROUNDS: usize = 60;
/// Enough for the beliefs that votes are counted from.
const ROUGH_ROUNDS: usize = 20;
const STARTING_WEIGHT: f64 = 0.05;
/// The prior of each weight counts as this much more of its source.
const PRIOR_EXPOSURE: f64 = 2.0;
/// That of the effect sizes counts as this many links, spread evenly.
const PRIOR_LINKS_OF_SIZES: f64 = 2.0;
/// A log Bayes factor this far below an effect's highest counts as none: subnormal numbers are slow.
const NEGLIGIBLE: f64 = 500.0;
/// Effects are summed in pieces of this size, so that the number of threads changes nothing.
const PIECE: usize = 256;

pub struct Fitted {
    /// One for each source.
    pub weights: Vec<f64>,
    pub sizes: EffectSizes,
    /// By response, then by effect.
    pub posteriors: Vec<Vec<Posterior>>,
}

pub struct Posterior {
    /// One for each candidate.
    pub probabilities: Vec<f64>,
    /// ln(1 + Σ o B)
    pub log_evidence: f64,
}

/// What EM needs of one effect. Bayes factors are divided by exp(`log_scale`), so that none overflows.
struct Likelihood {
    log_scale: f64,
    /// Of each candidate, by effect size.
    bayes_factors: Vec<[f64; SIZES]>,
    /// Of all other predictors together.
    unlisted: [f64; SIZES],
    /// Candidates by sources.
    values: Matrix,
}

/// The expected numbers of links.
struct Counts {
    by_source: Vec<f64>,
    by_size: [f64; SIZES],
}

struct Prior<'a> {
    sources: &'a Sources<'a>,
    weights: Vec<f64>,
    sizes: EffectSizes,
}

pub fn fit(searches: &[Search], sources: &Sources) -> Fitted {
    fit_in(ROUNDS, searches, sources)
}

pub fn fit_roughly(searches: &[Search], sources: &Sources) -> Fitted {
    fit_in(ROUGH_ROUNDS, searches, sources)
}

fn fit_in(rounds: usize, searches: &[Search], sources: &Sources) -> Fitted {
    let candidates = searches.iter().flat_map(|search| &search.effects).flat_map(|effect| &effect.candidates);
    let sizes = EffectSizes::even(stats::quantile(candidates.map(|candidate| candidate.test.precision), 0.5));
    let of_response = |(response, search): (usize, &Search)| {
        let effects = search.effects.iter().enumerate();
        effects.map(|(index, effect)| Likelihood::new(effect, response, index, sources, &sizes)).collect_vec()
    };
    let likelihoods: Vec<Vec<Likelihood>> = searches.par_iter().enumerate().map(of_response).collect();
    let all_effects = likelihoods.iter().flatten().collect_vec();

    let mut prior = Prior { sources, weights: vec![STARTING_WEIGHT; sources.all.len()], sizes };
    for _ in 0..rounds {
        let pieces: Vec<Counts> = all_effects.par_chunks(PIECE).map(|piece| prior.expect(piece)).collect();
        prior.maximise(&pieces);
    }
    let posteriors = |effects: &Vec<Likelihood>| effects.iter().map(|effect| prior.posterior(effect)).collect();
    let posteriors = likelihoods.par_iter().map(posteriors).collect();
    Fitted { weights: prior.weights, sizes: prior.sizes, posteriors }
}

impl Likelihood {
    fn new(effect: &Effect, response: usize, index: usize, sources: &Sources, sizes: &EffectSizes) -> Self {
        let logs = effect.candidates.iter().map(|candidate| sizes.log_bayes_factors(&candidate.test)).collect_vec();
        let log_scale = logs.iter().flatten().copied().fold(0.0, f64::max);
        let scaled = |log: f64| if log < log_scale - NEGLIGIBLE { 0.0 } else { (log - log_scale).exp() };
        let unlisted_share = f64::from(effect.unlisted_share) * scaled(0.0);
        let value = |candidate: usize, source: usize| {
            sources.all[source].value(Place { response, effect: index, candidate }, &effect.candidates[candidate])
        };
        Self {
            log_scale,
            bayes_factors: logs.iter().map(|logs| logs.map(scaled)).collect(),
            unlisted: EffectSizes::bayes_factors_below(effect.cut).map(|factor| unlisted_share * factor),
            values: Matrix::from_fn(effect.candidates.len(), sources.all.len(), value),
        }
    }
}

impl Prior<'_> {
    fn odds(&self, values: &[f32]) -> f64 {
        values.iter().zip(&self.weights).map(|(&value, weight)| f64::from(value) * weight).sum()
    }

    /// Of all predictors together.
    fn general_odds(&self) -> f64 {
        let weighted = self.sources.all.iter().zip(&self.weights);
        weighted.filter(|(source, _)| source.covers_all_predictors()).map(|(_, weight)| weight).sum()
    }

    fn mixed(&self, bayes_factors: &[f64; SIZES]) -> f64 {
        bayes_factors.iter().zip(self.sizes.weights).map(|(factor, weight)| factor * weight).sum()
    }

    /// o B of each candidate.
    fn posterior_odds(&self, effect: &Likelihood) -> impl Iterator<Item = f64> {
        effect.values.rows().zip(&effect.bayes_factors).map(|(values, factors)| self.odds(values) * self.mixed(factors))
    }

    /// 1 + Σ o B, on the effect's scale.
    fn evidence(&self, effect: &Likelihood, of_candidates: f64) -> f64 {
        (-effect.log_scale).exp() + of_candidates + self.general_odds() * self.mixed(&effect.unlisted)
    }

    fn posterior(&self, effect: &Likelihood) -> Posterior {
        let evidence = self.evidence(effect, self.posterior_odds(effect).sum());
        let probabilities = self.posterior_odds(effect).map(|odds| odds / evidence).collect();
        Posterior { probabilities, log_evidence: evidence.ln() + effect.log_scale }
    }

    /// The E step. Each count still lacks the factor of its own weight.
    fn expect(&self, effects: &[&Likelihood]) -> Counts {
        let mut counts = Counts { by_source: vec![0.0; self.weights.len()], by_size: [0.0; SIZES] };
        let general_odds = self.general_odds();
        let mut unlisted = 0.0;
        let mut odds = Vec::new();
        let mut mixed = Vec::new();
        for effect in effects {
            odds.clear();
            odds.extend(effect.values.rows().map(|values| self.odds(values)));
            mixed.clear();
            mixed.extend(effect.bayes_factors.iter().map(|factors| self.mixed(factors)));
            let evidence = self.evidence(effect, odds.iter().zip(&mixed).map(|(odds, factor)| odds * factor).sum());
            let scale = evidence.recip();
            for (values, factor) in effect.values.rows().zip(&mixed) {
                let factor = factor * scale;
                counts.by_source.iter_mut().zip(values).for_each(|(count, &value)| *count += f64::from(value) * factor);
            }
            for (factors, odds) in effect.bayes_factors.iter().zip(&odds) {
                let odds = odds * scale;
                counts.by_size.iter_mut().zip(factors).for_each(|(count, factor)| *count += odds * factor);
            }
            unlisted += self.mixed(&effect.unlisted) / evidence;
            counts
                .by_size
                .iter_mut()
                .zip(effect.unlisted)
                .for_each(|(count, factor)| *count += general_odds * factor / evidence);
        }
        for (count, source) in counts.by_source.iter_mut().zip(&self.sources.all) {
            *count += if source.covers_all_predictors() { unlisted } else { 0.0 };
        }
        counts
    }

    /// The M step.
    fn maximise(&mut self, pieces: &[Counts]) {
        for (index, (weight, source)) in self.weights.iter_mut().zip(&self.sources.all).enumerate() {
            let links = *weight * pieces.iter().map(|piece| piece.by_source[index]).sum::<f64>();
            *weight = (links + source.prior_links) / (source.total + PRIOR_EXPOSURE);
        }
        for (size, weight) in self.sizes.weights.iter_mut().enumerate() {
            let links = *weight * pieces.iter().map(|piece| piece.by_size[size]).sum::<f64>();
            *weight = links + PRIOR_LINKS_OF_SIZES / SIZES as f64;
        }
        let total: f64 = self.sizes.weights.iter().sum();
        self.sizes.weights.iter_mut().for_each(|weight| *weight /= total);
    }
}
