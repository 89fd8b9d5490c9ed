//! Tests a run's inferred links in another study.
//!
//! Each link is asked the run's own question there, one-sidedly, since its sign is known beforehand.
//! Chance is measured, not assumed: it is how often a decoy in place of one end would have passed.
//! A view that runs the other way there is turned round first.

use super::associated::Evidence;
use super::correlations::Correlations;
use super::covariates::Covariates;
use super::design::Design;
use super::direct::retest::{self, Hypothesis, Retested};
use super::direct::{DirectLinks, Roles};
use super::{Answer, Link, Model, Scores, Status};
use crate::numeric::{random, stats};
use crate::reversal;
use crate::study::Study;
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::HashSet;

/// The normal quantile of a one-sided test at 0.05.
const CRITICAL_Z: f32 = 1.644_854;
/// Enough to give the chance rate of ten links within a percentage point.
const DECOYS: usize = 100;
/// Keeps Fisher's z finite.
const HIGHEST_CORRELATION: f32 = 0.999;
/// Sources of associations in one matrix product.
const BATCH: usize = 96;
/// Candidates that are heard on a screen's direction, where the inferred links are too few. Later ones are mostly chance.
const CANDIDATES_HEARD: usize = 30;

/// What one of the run's views is in the other study.
pub struct Counterpart {
    pub view: usize,
    /// Of each of the run's features.
    pub features: Vec<Option<usize>>,
    /// As the two studies declare it.
    pub is_opposite: Option<bool>,
    pub is_screen: bool,
}

/// How it is known that a view runs the other way in the other study.
#[derive(Clone, Copy, PartialEq)]
pub enum Reversal {
    Declared,
    Detected,
    /// The links show it, but the studies' keys say otherwise, and were followed.
    Denied,
}

pub struct Replications {
    /// One for each inferred link, best first.
    pub links: Vec<Replication>,
    /// Each with its view of the run.
    pub reversals: Vec<(usize, Reversal)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Replicated,
    /// The same test passes with the opposite sign.
    Contradicted,
    Undecided,
    NotMeasured,
}

impl Outcome {
    pub const ALL: [Self; 4] = [Self::Replicated, Self::Contradicted, Self::Undecided, Self::NotMeasured];

    pub fn name(self) -> &'static str {
        match self {
            Self::Replicated => "replicated",
            Self::Contradicted => "contradicted",
            Self::Undecided => "undecided",
            Self::NotMeasured => "not measured",
        }
    }
}

pub struct Replication {
    pub link: Link,
    /// Among the run's kept links, from 1.
    pub rank: usize,
    /// The two ends in the other study, as (view, feature).
    pub counterparts: [Option<(usize, usize)>; 2],
    pub test: Option<Retest>,
}

pub struct Retest {
    /// In the other study, in the run's direction; without a probability.
    pub scores: Scores,
    /// The signs of the scores are the opposite of those measured.
    pub is_reversed: bool,
    /// Positive where the sign is the run's.
    agreement: f32,
    /// The share of the decoys that would have replicated.
    pub chance: f32,
    /// The share that would have been contradicted.
    chance_against: f32,
    /// Of replicating, if the effect is as large as in the run. That flatters, as the run chose its largest.
    pub power: f32,
}

impl Retest {
    fn new(Retested { scores, decoys }: Retested, effect: f32) -> Option<Self> {
        // A feature that is constant in the other study has no statistic.
        let z = scores.z.filter(|z| !z.is_nan() && scores.specific_correlation != 0.0)?;
        let expected_z = effect.abs().min(HIGHEST_CORRELATION).atanh() / scores.standard_error?;
        Some(Self {
            scores,
            is_reversed: false,
            agreement: z * effect.signum(),
            chance: stats::mean(decoys.iter().map(|z| f32::from(z * effect.signum() > CRITICAL_Z))),
            chance_against: stats::mean(decoys.iter().map(|z| f32::from(z * effect.signum() < -CRITICAL_Z))),
            power: stats::normal_cdf((expected_z - CRITICAL_Z).into()) as f32,
        })
    }

    fn reverse(&mut self) {
        self.is_reversed = !self.is_reversed;
        self.agreement = -self.agreement;
        self.scores.correlation = -self.scores.correlation;
        self.scores.specific_correlation = -self.scores.specific_correlation;
        self.scores.z = self.scores.z.map(|z| -z);
        std::mem::swap(&mut self.chance, &mut self.chance_against);
    }

    /// One-sided.
    pub fn p_value(&self) -> f64 {
        stats::normal_cdf((-self.agreement).into())
    }
}

impl Replication {
    pub fn outcome(&self) -> Outcome {
        match &self.test {
            None => Outcome::NotMeasured,
            Some(test) if test.agreement > CRITICAL_Z => Outcome::Replicated,
            Some(test) if test.agreement < -CRITICAL_Z => Outcome::Contradicted,
            Some(_) => Outcome::Undecided,
        }
    }

    /// The source and the target in the other study, if it has both.
    fn pair(&self) -> Option<(usize, usize)> {
        let [(_, source), (_, target)] = self.ends()?;
        Some((source, target))
    }

    fn ends(&self) -> Option<[(usize, usize); 2]> {
        let [source, target] = self.counterparts;
        Some([source?, target?])
    }
}

/// `counterparts` has an item for each of the run's views.
pub fn replicate(
    model: &Model,
    other: &Study,
    counterparts: &[Option<Counterpart>],
    covariates: &Covariates,
) -> Result<Replications> {
    let kept = || model.selection.links.iter().zip(1..).map(|(&link, rank)| untested(model, link, rank, counterparts));
    let mut links = kept().filter(|own| own.link.status == Status::Inferred).collect_vec();
    test(model, other, covariates, &mut links)?;

    let views =
        counterparts.iter().enumerate().filter_map(|(view, theirs)| Some((view, theirs.as_ref()?))).collect_vec();
    let is_in_doubt = |&(_, theirs): &(usize, &Counterpart)| theirs.is_screen && theirs.is_opposite.is_none();
    let mut candidates = Vec::new();
    if views.iter().any(is_in_doubt) && links.iter().any(|own| own.outcome() == Outcome::Contradicted) {
        let testable = kept().filter(|own| own.link.status == Status::Candidate && own.pair().is_some());
        candidates.extend(testable.take(CANDIDATES_HEARD));
        test(model, other, covariates, &mut candidates)?;
    }

    let mut reversals = Vec::new();
    for &(view, _) in views.iter().filter(|(_, theirs)| theirs.is_opposite == Some(true)) {
        reverse(model, view, links.iter_mut().chain(&mut candidates));
        reversals.push((view, Reversal::Declared));
    }
    // Links cannot tell which of their two views is reversed, so a screen is suspected first.
    let mut is_settled = vec![false; counterparts.len()];
    for &(view, theirs) in views.iter().sorted_by_key(|&own| (!is_in_doubt(own), !own.1.is_screen)) {
        let open = || links.iter().filter(|own| model.ends(&own.link).iter().all(|&(end, _)| !is_settled[end]));
        let is_reversed = if theirs.is_screen {
            reversal::is_screen_reversed(votes(model, view, open()))
                || reversal::is_screen_reversed(votes(model, view, open().chain(&candidates)))
        } else {
            reversal::is_reversed(votes(model, view, open()))
        };
        is_settled[view] = is_reversed;
        if is_reversed && theirs.is_opposite.is_some() {
            reversals.push((view, Reversal::Denied));
        } else if is_reversed {
            reverse(model, view, links.iter_mut().chain(&mut candidates));
            reversals.push((view, Reversal::Detected));
        }
    }
    Ok(Replications { links, reversals })
}

fn untested(model: &Model, link: Link, rank: usize, counterparts: &[Option<Counterpart>]) -> Replication {
    let counterpart = |(view, feature): (usize, usize)| {
        let theirs = counterparts[view].as_ref()?;
        Some((theirs.view, theirs.features[feature]?))
    };
    Replication { link, rank, counterparts: model.ends(&link).map(counterpart), test: None }
}

fn has_end_in(model: &Model, link: &Link, view: usize) -> bool {
    model.blocks[link.block as usize].views.contains(&view)
}

fn reverse<'a>(model: &Model, view: usize, links: impl Iterator<Item = &'a mut Replication>) {
    for test in links.filter(|own| has_end_in(model, &own.link, view)).filter_map(|own| own.test.as_mut()) {
        test.reverse();
    }
}

/// The agreements of a view's tested links, without any link that shares a feature with a better one.
fn votes<'a>(model: &Model, view: usize, links: impl Iterator<Item = &'a Replication>) -> std::vec::IntoIter<f32> {
    let mut heard = HashSet::new();
    let mut votes = Vec::new();
    for own in links.filter(|own| has_end_in(model, &own.link, view)) {
        let ends = model.ends(&own.link);
        if let Some(test) = own.test.as_ref().filter(|_| ends.iter().all(|end| !heard.contains(end))) {
            heard.extend(ends);
            votes.push(test.agreement);
        }
    }
    votes.into_iter()
}

/// Gives each link that the other study can test its `test`.
fn test(model: &Model, other: &Study, covariates: &Covariates, replications: &mut [Replication]) -> Result<()> {
    for (place, block) in model.blocks.iter().enumerate() {
        let is_testable = |own: &&mut Replication| own.link.block as usize == place && own.pair().is_some();
        let testable = replications.iter_mut().filter(is_testable).collect_vec();
        let Some(ends) = testable.first().and_then(|first| first.ends()) else { continue };
        let views = ends.map(|(view, _)| view);
        let pairs = testable.iter().filter_map(|own| own.pair()).collect_vec();
        let tests = match &block.answer {
            Answer::Direct(DirectLinks { roles, .. }) => direct_tests(other, views, covariates, *roles, &pairs)?,
            Answer::Associated(_) | Answer::Pooled(_) => {
                association_tests(&Evidence::new(other, views, covariates)?, &pairs)
            }
        };
        for (replication, retested) in testable.into_iter().zip(tests) {
            replication.test = Retest::new(retested, model.effect(&replication.link));
        }
    }
    Ok(())
}

fn decoys(features: usize) -> Vec<usize> {
    random::subset(features, DECOYS, &mut random::stream(0, "decoys", 0))
}

/// Each pair is tested given the other partners that its response has among `pairs`.
fn direct_tests(
    study: &Study,
    views: [usize; 2],
    covariates: &Covariates,
    roles: Roles,
    pairs: &[(usize, usize)],
) -> Result<Vec<Retested>> {
    let design = Design::new(study, views, covariates)?;
    let turned = pairs.iter().map(|&(source, target)| roles.turn(source, target)).collect_vec();
    let partners = turned.iter().copied().into_group_map();
    let hypothesis = |&(response, predictor): &(usize, usize)| {
        let given = partners[&response].iter().copied().filter(|&other| other != predictor).collect();
        Hypothesis { response, predictor, given }
    };
    let (responses, predictors) = roles.turn(&study.views[views[0]], &study.views[views[1]]);
    let hypotheses = turned.iter().map(hypothesis).collect_vec();
    let mut tests =
        retest::in_new_samples([responses, predictors], &design, &hypotheses, &decoys(predictors.features.len()));
    let correlations = Correlations::of_views(study, views, design);
    for (test, &(source, target)) in tests.iter_mut().zip(pairs) {
        correlations.measure(source, target, &mut test.scores);
    }
    Ok(tests)
}

fn association_tests(evidence: &Evidence, pairs: &[(usize, usize)]) -> Vec<Retested> {
    let decoys = decoys(evidence.features()[1]);
    let places_by_source = pairs.iter().enumerate().map(|(place, &(source, _))| (source, place)).into_group_map();
    let sources = places_by_source.keys().copied().sorted().collect_vec();
    let of_batch = |batch: &[usize]| {
        let mut tests = Vec::new();
        for (source, statistics) in batch.iter().zip(evidence.statistics(batch).rows()) {
            for &place in &places_by_source[source] {
                let (source, target) = pairs[place];
                let scores = evidence.correlations.association(source, target, statistics[target]);
                let others = decoys.iter().filter(|&&decoy| decoy != target);
                tests.push((place, Retested { scores, decoys: others.map(|&decoy| statistics[decoy]).collect() }));
            }
        }
        tests
    };
    let tests: Vec<_> = sources.par_chunks(BATCH).flat_map_iter(of_batch).collect();
    tests.into_iter().sorted_by_key(|(place, _)| *place).map(|(_, test)| test).collect()
}
