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

/// `base_odds` are those of a link of one sign with the average predictor.
pub fn count(searches: &[Search], voters: &[Vec<Voter>], fitted: &Fitted, base_odds: f64) -> Votes {
    let beliefs: Vec<_> =
        (0..searches.len()).into_par_iter().map(|response| beliefs(searches, fitted, response)).collect();
    let gain = |voter: &Voter, probability: f64| 1.0 + voter.similarity * probability / base_odds;
    // The probability that the voters share this partner, beyond that of any pair.
    let vote = |gain: f64| base_odds * (gain - 1.0) / (1.0 + base_odds * gain);

    let values_of = |response: usize| {
        let search = &searches[response];
        let noise_correlations =
            voters[response].iter().map(|voter| dot(&search.residual, &searches[voter.response].residual));
        let noise_correlations = noise_correlations.collect_vec();
        let value = |own: &Candidate| {
            let gains = voters[response].iter().zip(&noise_correlations).filter_map(|(voter, &noise_correlation)| {
                let belief = beliefs[voter.response].get(&own.predictor)?;
                let agrees = belief.candidate.test.z * own.test.z > 0.0;
                // A copy of the response has a Bayes factor near 1 left, which would still double every pair's odds.
                let independence = 1.0 - f64::from(noise_correlation.clamp(0.0, 1.0));
                agrees.then(|| gain(voter, independence * belief.beyond(own, noise_correlation, fitted)))
            });
            vote(gains.product()) as f32
        };
        search.effects.iter().map(|effect| effect.candidates.iter().map(value).collect()).collect()
    };
    let total_of = |response: usize| {
        let mut gains = BTreeMap::new();
        for voter in &voters[response] {
            for (&predictor, belief) in &beliefs[voter.response] {
                let is_positive = belief.candidate.test.z > 0.0;
                *gains.entry((predictor, is_positive)).or_insert(1.0) *= gain(voter, belief.probability);
            }
        }
        gains.into_values().map(vote).sum::<f64>()
    };
    let totals: Vec<f64> = (0..searches.len()).into_par_iter().map(total_of).collect();
    Votes { values: (0..searches.len()).into_par_iter().map(values_of).collect(), total: totals.iter().sum() }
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
