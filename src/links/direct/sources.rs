//! The reasons to expect a link before the pair itself is seen.
//!
//! A pair's prior odds are Σ weight × value over these sources, and each weight is fitted
//! ([`super::posterior`]). A source that says nothing about a study gets no weight there.

use super::Roles;
use super::scan::Candidate;
use super::stepwise::Search;
use super::values::Values;
use crate::numeric::stats;
use crate::study::{KnownSet, Network};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// A trait favours a predictor by its rank to this power: the top fifth gets three fifths of the weight.
const RANK_POWER: i32 = 3;
/// The links that each source is taken to have explained before the data are seen. Those that treat
/// all predictors alike get more, so that a few chance links do not give weight to the others.
const PRIOR_LINKS_OF_CHANCE: f64 = 0.25;
const PRIOR_LINKS: f64 = 0.02;

/// A set of expected pairs.
pub struct Expected {
    name: String,
    /// Of each response, sorted.
    pub predictors: Vec<Vec<usize>>,
}

impl Expected {
    pub fn new(set: &KnownSet, roles: Roles, responses: usize) -> Self {
        let mut predictors = vec![Vec::new(); responses];
        for link in &set.links {
            let (response, predictor) = roles.turn(link.source, link.target);
            predictors[response].push(predictor);
        }
        Self { name: set.name.clone(), predictors }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Positive,
    Negative,
}

impl Sign {
    const BOTH: [Self; 2] = [Self::Positive, Self::Negative];

    fn of(z: f32) -> Self {
        if z < 0.0 { Self::Negative } else { Self::Positive }
    }
}

/// A value for each candidate of each effect of each response.
pub struct Votes {
    pub values: Vec<Vec<Vec<f32>>>,
    /// The sum over all pairs.
    pub total: f64,
}

enum Kind<'a> {
    /// The same for every response. The shares add up to 1.
    Predictors {
        shares: Vec<f32>,
        sign: Sign,
    },
    Expected {
        set: &'a Expected,
        sign: Sign,
    },
    /// The signals of modules, which follow the features among the predictors. Either sign has this share.
    Modules {
        first: usize,
        share: f32,
    },
    Votes(Votes),
}

pub struct Source<'a> {
    kind: Kind<'a>,
    /// The sum of its values over all pairs.
    pub total: f64,
    pub prior_links: f64,
}

/// Where a candidate stands among the searches.
#[derive(Clone, Copy)]
pub struct Place {
    pub response: usize,
    pub effect: usize,
    pub candidate: usize,
}

impl Source<'_> {
    pub fn value(&self, place: Place, candidate: &Candidate) -> f32 {
        match &self.kind {
            Kind::Predictors { sign, .. } | Kind::Expected { sign, .. } if *sign != Sign::of(candidate.test.z) => 0.0,
            Kind::Predictors { shares, .. } => shares.get(candidate.predictor).copied().unwrap_or(0.0),
            Kind::Modules { first, share } => f32::from(candidate.predictor >= *first) * share,
            Kind::Expected { set, .. } => {
                f32::from(set.predictors[place.response].binary_search(&candidate.predictor).is_ok())
            }
            Kind::Votes(votes) => votes.values[place.response][place.effect][place.candidate],
        }
    }

    /// Whether it gives odds to the predictors that are not candidates too.
    pub fn covers_all_predictors(&self) -> bool {
        matches!(self.kind, Kind::Predictors { .. })
    }
}

pub struct Sources<'a> {
    pub all: Vec<Source<'a>>,
    predictors: usize,
}

/// Each predictor's prior odds of a link of either sign, before votes and expected pairs.
#[derive(Serialize, Deserialize)]
pub struct BaseOdds {
    positive: Vec<f32>,
    negative: Vec<f32>,
}

impl BaseOdds {
    pub fn of(&self, predictor: usize, z: f32) -> f32 {
        match Sign::of(z) {
            Sign::Positive => self.positive[predictor],
            Sign::Negative => self.negative[predictor],
        }
    }
}

/// What the fitted weights say.
#[derive(Serialize, Deserialize)]
pub struct PriorWeights {
    /// The mean prior odds of a link, before votes and expected pairs.
    pub base_odds: f64,
    /// The share of the links that the prior network foresees; `None` without a network.
    pub network_share: Option<f64>,
    pub expected: Vec<ExpectedFactor>,
}

#[derive(Serialize, Deserialize)]
pub struct ExpectedFactor {
    pub name: String,
    /// What the odds of the set's pairs are multiplied by.
    pub factor: f64,
}

/// The parts of one pair's prior odds.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct PriorOdds {
    pub base: f32,
    pub votes: f32,
    pub expected: f32,
}

impl<'a> Sources<'a> {
    /// Predictors may matter more the more they vary, the higher they are, or the more neighbours
    /// they have in their own `network`.
    pub fn new(searches: &[Search], predictors: &Values, network: Option<&Network>, expected: &'a [Expected]) -> Self {
        let count = predictors.features();
        let modules = predictors.standardised.height() - count;
        let degrees = network.map(|network| network.adjacency().row_sums());
        let traits = [&predictors.deviations, &predictors.means].into_iter().chain(&degrees);
        let traits =
            traits.filter(|values| !stats::is_constant(values)).map(|values| shares_by_rank(values)).collect_vec();
        let mut all = Vec::new();
        for sign in Sign::BOTH {
            let of_predictors = |shares: Vec<f32>, prior_links: f64| Source {
                kind: Kind::Predictors { shares, sign },
                total: searches.len() as f64,
                prior_links,
            };
            all.push(of_predictors(vec![(count as f32).recip(); count], PRIOR_LINKS_OF_CHANCE));
            all.extend(traits.iter().map(|shares| of_predictors(shares.clone(), PRIOR_LINKS)));
            // The likelihoods of all responses then decide between modules and their centres, such as lead SNPs.
            if modules > 0 {
                let mut shares = vec![0.0; count];
                predictors.centres.iter().for_each(|&centre| shares[centre] = (modules as f32).recip());
                all.push(of_predictors(shares, PRIOR_LINKS));
            }
            for set in expected {
                let total = set.predictors.iter().map(Vec::len).sum::<usize>() as f64;
                all.push(Source { kind: Kind::Expected { set, sign }, total, prior_links: PRIOR_LINKS });
            }
        }
        if modules > 0 {
            let kind = Kind::Modules { first: count, share: 0.5 / modules as f32 };
            all.push(Source { kind, total: searches.len() as f64, prior_links: PRIOR_LINKS_OF_CHANCE });
        }
        Self { all, predictors: count }
    }

    pub fn add_votes(&mut self, votes: Votes) {
        self.all.push(Source { total: votes.total, kind: Kind::Votes(votes), prior_links: PRIOR_LINKS });
    }

    /// Of a link with any predictor, before votes and expected pairs.
    pub fn general_odds(&self, weights: &[f64]) -> f64 {
        let general = self.all.iter().zip(weights).filter(|(source, _)| source.covers_all_predictors());
        general.map(|(_, weight)| weight).sum()
    }

    /// Of a link of one sign with the average predictor.
    pub fn typical_odds(&self, weights: &[f64]) -> f64 {
        self.general_odds(weights) / (2 * self.predictors) as f64
    }

    pub fn base_odds(&self, weights: &[f64]) -> BaseOdds {
        let [positive, negative] = Sign::BOTH.map(|wanted| {
            let mut odds = vec![0.0; self.predictors];
            for (source, &weight) in self.all.iter().zip(weights) {
                if let Kind::Predictors { shares, sign } = &source.kind
                    && *sign == wanted
                {
                    odds.iter_mut().zip(shares).for_each(|(odds, share)| *odds += weight as f32 * share);
                }
            }
            odds
        });
        BaseOdds { positive, negative }
    }

    pub fn odds(&self, weights: &[f64], place: Place, candidate: &Candidate) -> PriorOdds {
        let mut odds = PriorOdds::default();
        for (source, &weight) in self.all.iter().zip(weights) {
            let part = match source.kind {
                Kind::Predictors { .. } | Kind::Modules { .. } => &mut odds.base,
                Kind::Expected { .. } => &mut odds.expected,
                Kind::Votes(_) => &mut odds.votes,
            };
            *part += weight as f32 * source.value(place, candidate);
        }
        odds
    }

    pub fn describe(&self, weights: &[f64]) -> PriorWeights {
        let weighted = || self.all.iter().zip(weights.iter().copied());
        let of_features = weighted().filter(|(source, _)| !matches!(source.kind, Kind::Modules { .. }));
        let links: f64 = of_features.map(|(source, weight)| weight * source.total).sum();
        let mut described =
            PriorWeights { base_odds: 2.0 * self.typical_odds(weights), network_share: None, expected: Vec::new() };
        for (source, weight) in weighted() {
            match &source.kind {
                Kind::Predictors { .. } | Kind::Modules { .. } => {}
                Kind::Votes(_) => described.network_share = Some(weight * source.total / links),
                Kind::Expected { set, .. } => {
                    let rise = weight / described.base_odds;
                    match described.expected.iter_mut().find(|other| other.name == set.name) {
                        Some(other_sign) => other_sign.factor += rise,
                        None => described.expected.push(ExpectedFactor { name: set.name.clone(), factor: 1.0 + rise }),
                    }
                }
            }
        }
        described
    }
}

fn shares_by_rank(values: &[f32]) -> Vec<f32> {
    let favour = stats::ranks(values).iter().map(|rank| (rank / values.len() as f32).powi(RANK_POWER)).collect_vec();
    let total: f32 = favour.iter().filter(|x| !x.is_nan()).sum();
    favour.iter().map(|x| if x.is_nan() { 0.0 } else { x / total }).collect()
}
