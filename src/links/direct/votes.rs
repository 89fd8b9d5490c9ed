//! What a response's neighbours in the prior network say of its partners.
//!
//! Drugs of one mechanism tend to share a partner, with the same sign. Each neighbour multiplies a
//! pair's odds by one plus the Bayes factor of its own link to that predictor, as far as BayReL's
//! embeddings find the two alike. Alike drugs also share their noise, so a neighbour's statistic
//! counts only for what the response's own does not already say.

use super::posterior::Fitted;
use super::scan::Candidate;
use super::sources::Votes;
use super::stepwise::Search;
use crate::bayrel::Embeddings;
use crate::numeric::dot;
use crate::study::Network;
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// A hub's many neighbours have little in common with it, so only the nearest vote.
const MOST_VOTERS: usize = 8;
/// Keeps a copy of a response from dividing by zero. It then says nothing.
const HIGHEST_NOISE_CORRELATION: f32 = 0.99;
/// Keeps the odds finite.
const HIGHEST_PROBABILITY: f64 = 1.0 - 1e-12;

pub struct Voter {
    response: usize,
    /// The cosine of the two embeddings.
    similarity: f64,
}

/// For each response, its neighbours in the network that are nearest in the embedding.
pub fn voters(network: &Network, embeddings: &Embeddings) -> Vec<Vec<Voter>> {
    let of_response = |own: usize| {
        let voter = |(response, _)| Voter { response, similarity: embeddings.similarity(own, response).into() };
        let alike = network.neighbours(own).map(voter).filter(|voter| voter.similarity > 0.0);
        alike.sorted_by(|a, b| b.similarity.total_cmp(&a.similarity)).take(MOST_VOTERS).collect()
    };
    network.nodes().into_par_iter().map(of_response).collect()
}

/// A response's link to one predictor, as fitted without votes.
struct Belief {
    candidate: Candidate,
    probability: f64,
}

struct Election<'a> {
    searches: &'a [Search],
    fitted: &'a Fitted,
    /// Of each response, by predictor.
    beliefs: Vec<BTreeMap<usize, Belief>>,
    base_odds: f64,
}

/// `base_odds` are those of a link of one sign with the average predictor.
pub fn count(searches: &[Search], voters: &[Vec<Voter>], fitted: &Fitted, base_odds: f64) -> Votes {
    let beliefs = (0..searches.len()).into_par_iter().map(|response| beliefs(searches, fitted, response)).collect();
    let election = Election { searches, fitted, beliefs, base_odds };
    let values = searches.par_iter().zip(voters).map(|(search, voters)| election.of_candidates(search, voters));
    let totals: Vec<f64> = voters.par_iter().map(|voters| election.total(voters)).collect();
    Votes { values: values.collect(), total: totals.iter().sum() }
}

impl Election<'_> {
    /// What a voter's link of this `probability` multiplies the odds by.
    fn gain(&self, voter: &Voter, probability: f64) -> f64 {
        1.0 + voter.similarity * probability / self.base_odds
    }

    /// The probability that the voters share this partner, beyond that of any pair.
    fn vote(&self, gain: f64) -> f64 {
        self.base_odds * (gain - 1.0) / (1.0 + self.base_odds * gain)
    }

    /// By effect, and then by candidate.
    fn of_candidates(&self, search: &Search, voters: &[Voter]) -> Vec<Vec<f32>> {
        let with_voter = |voter: &Voter| dot(&search.residual, &self.searches[voter.response].residual);
        let noise_correlations = voters.iter().map(with_voter).collect_vec();
        let value = |own: &Candidate| self.of_candidate(own, voters, &noise_correlations) as f32;
        search.effects.iter().map(|effect| effect.candidates.iter().map(value).collect()).collect()
    }

    fn of_candidate(&self, own: &Candidate, voters: &[Voter], noise_correlations: &[f32]) -> f64 {
        let mut gain = 1.0;
        for (voter, &noise_correlation) in voters.iter().zip(noise_correlations) {
            let Some(belief) = self.beliefs[voter.response].get(&own.predictor) else { continue };
            let has_same_sign = belief.candidate.test.z * own.test.z > 0.0;
            if has_same_sign {
                // A copy of the response has a Bayes factor near 1 left, which would still double every pair's odds.
                let independence = 1.0 - f64::from(noise_correlation.clamp(0.0, 1.0));
                gain *= self.gain(voter, independence * belief.beyond(own, noise_correlation, self.fitted));
            }
        }
        self.vote(gain)
    }

    /// Over all predictors and both signs.
    fn total(&self, voters: &[Voter]) -> f64 {
        let mut gains = BTreeMap::new();
        for voter in voters {
            for (&predictor, belief) in &self.beliefs[voter.response] {
                let is_positive = belief.candidate.test.z > 0.0;
                *gains.entry((predictor, is_positive)).or_insert(1.0) *= self.gain(voter, belief.probability);
            }
        }
        gains.into_values().map(|gain| self.vote(gain)).sum()
    }
}

/// By predictor, from the effect in which each is likeliest.
fn beliefs(searches: &[Search], fitted: &Fitted, response: usize) -> BTreeMap<usize, Belief> {
    let mut beliefs = BTreeMap::<usize, Belief>::new();
    for (effect, posterior) in searches[response].effects.iter().zip(&fitted.posteriors[response]) {
        for (&candidate, &probability) in effect.candidates.iter().zip(&posterior.probabilities) {
            if beliefs.get(&candidate.predictor).is_none_or(|other| other.probability < probability) {
                beliefs.insert(
                    candidate.predictor,
                    Belief { candidate, probability: probability.min(HIGHEST_PROBABILITY) },
                );
            }
        }
    }
    beliefs
}

impl Belief {
    /// The probability once the part of the statistic that `own` predicts is taken out. With noise
    /// correlation ρ, (z − ρ z_own) / √(1 − ρ²) is standard normal again, and a shared effect moves
    /// it (1 − ρ) / √(1 − ρ²) times as far as it moves z.
    fn beyond(&self, own: &Candidate, noise_correlation: f32, fitted: &Fitted) -> f64 {
        let rho = noise_correlation.clamp(0.0, HIGHEST_NOISE_CORRELATION);
        let deviation = (1.0 - rho * rho).sqrt();
        let test = &self.candidate.test;
        let whole = fitted.sizes.log_bayes_factor(test.z.abs(), test.precision);
        let z_left = (test.z.abs() - rho * own.test.z.abs()) / deviation;
        let left = fitted.sizes.log_bayes_factor(z_left, test.precision * (1.0 - rho) / deviation);
        let odds = self.probability / (1.0 - self.probability) * (left - whole).min(0.0).exp();
        odds / (1.0 + odds)
    }
}
