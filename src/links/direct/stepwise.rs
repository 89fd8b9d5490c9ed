//! Finds each response's effects, and tests every predictor as the place of each.

use super::mixed_model::{Conditioning, MixedModel, Partials, Residual, Test};
use super::sources::Expected;
use crate::numeric::neighbours::Best;
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::BTreeSet;

const MOST_LEADS: usize = 6;
/// Choosing more than one lead for so many samples fits the noise.
const SAMPLES_PER_LEAD: f32 = 8.0;
/// Variances that are fitted with a lead in the model flatter a lead that chance chose. Without it,
/// they take up much of a strong effect, and of any effect among few predictors. So they are fitted
/// with it only in those two cases.
const Z_BEYOND_DOUBT: f32 = 6.5;
const MANY_PREDICTORS: usize = 100;
/// Conditionings in one matrix product.
const BATCH: usize = 48;
/// An effect keeps its best predictors, which hold all of its probability that matters. There are
/// this many in all, within the bounds for one effect.
const CANDIDATES_IN_ALL: usize = 250_000;
const CANDIDATES: std::ops::RangeInclusive<usize> = 16..=64;
/// No prior could make a link of a smaller statistic.
const LEAST_CANDIDATE_Z: f32 = 2.0;
/// In the inflation factor, a real link counts as three standard errors at most,
const MOST_SQUARED_Z: f32 = 9.0;
/// and this many imagined null predictors steady the estimate.
const NULL_PREDICTORS: f32 = 50.0;

pub struct Search {
    pub leads: Vec<usize>,
    /// First a further effect, given all the leads; then each lead's effect, given the others.
    pub effects: Vec<Effect>,
    /// Given all the leads: the genomic-control factor, and the whitened residual of length 1.
    pub inflation: f32,
    pub residual: Vec<f32>,
}

pub struct Effect {
    pub candidates: Vec<Candidate>,
    /// The share of the predictors that are not candidates. Their |z| lies below `cut`.
    pub unlisted_share: f32,
    pub cut: f32,
}

#[derive(Clone, Copy)]
pub struct Candidate {
    pub predictor: usize,
    pub test: Test,
}

/// About the highest |z| that chance gives among so many predictors.
pub fn highest_by_chance(predictors: usize) -> f32 {
    (2.0 * (predictors as f32).ln()).sqrt()
}

/// The `expected` pairs are candidates whatever their statistic.
pub fn search(model: &MixedModel, expected: &[Expected]) -> Vec<Search> {
    // Among few predictors, the random effect takes up a real effect until it is made a lead.
    let threshold = highest_by_chance(model.predictors()).min(0.6 * (model.predictors() as f32).sqrt());
    let most_leads = MOST_LEADS.min((model.degrees_of_freedom() / SAMPLES_PER_LEAD) as usize);
    let mut finished: Vec<Option<Search>> = (0..model.responses()).map(|_| None).collect();
    let mut open =
        (0..model.responses()).map(|response| Conditioning { response, leads: Vec::new(), freed: None }).collect_vec();
    let mut beyond_doubt = BTreeSet::new();
    while !open.is_empty() {
        let scans = scan(model, &open, expected);
        let mut still_open = Vec::new();
        for (mut conditioning, search) in open.into_iter().zip(scans) {
            let best = search.effects[0].candidates.iter().max_by(|a, b| a.test.z.abs().total_cmp(&b.test.z.abs()));
            match best.filter(|best| best.test.z.abs() > threshold && conditioning.leads.len() < most_leads) {
                Some(best) => {
                    if best.test.z.abs() > Z_BEYOND_DOUBT {
                        beyond_doubt.insert((conditioning.response, best.predictor));
                    }
                    conditioning.leads.push(best.predictor);
                    still_open.push(conditioning);
                }
                None => finished[conditioning.response] = Some(search),
            }
        }
        open = still_open;
    }
    let mut searches = finished.into_iter().map(|search| search.expect("every search ends")).collect_vec();

    let mut each_freed = Vec::new();
    for (response, search) in searches.iter().enumerate() {
        for &lead in &search.leads {
            let mut leads = search.leads.clone();
            if model.predictors() >= MANY_PREDICTORS && !beyond_doubt.contains(&(response, lead)) {
                leads.retain(|&other| other != lead);
            }
            each_freed.push(Conditioning { response, leads, freed: Some(lead) });
        }
    }
    for (conditioning, scanned) in each_freed.iter().zip(scan(model, &each_freed, expected)) {
        searches[conditioning.response].effects.extend(scanned.effects);
    }
    searches
}

/// One effect for each conditioning.
fn scan(model: &MixedModel, conditionings: &[Conditioning], expected: &[Expected]) -> Vec<Search> {
    let of_batch = |batch: &[Conditioning]| {
        let residuals = model.residuals(batch);
        let partials = model.partials(&residuals, 0..model.predictors());
        let search = |(conditioning, residual, partials): (&Conditioning, Residual, Partials)| {
            let forced = expected.iter().flat_map(|set| &set.predictors[conditioning.response]).copied();
            let inflation = inflation(&partials.correlations, residual.degrees_of_freedom());
            let effect = shortlist(model, &residual, &partials, inflation, forced);
            Search {
                leads: conditioning.leads.clone(),
                effects: vec![effect],
                inflation,
                residual: residual.regression.residual,
            }
        };
        itertools::izip!(batch, residuals, partials).map(search).collect_vec()
    };
    conditionings.par_chunks(BATCH).flat_map_iter(of_batch).collect()
}

/// Genomic control (Devlin and Roeder 1999): structure that the model has missed widens all tests.
pub fn inflation(correlations: &[f32], degrees_of_freedom: f32) -> f32 {
    let squares = correlations.iter().map(|r| (r * r * degrees_of_freedom).min(MOST_SQUARED_Z));
    let mean = (squares.sum::<f32>() + NULL_PREDICTORS) / (correlations.len() as f32 + NULL_PREDICTORS);
    mean.max(1.0)
}

fn shortlist(
    model: &MixedModel,
    residual: &Residual,
    partials: &Partials,
    inflation: f32,
    forced: impl Iterator<Item = usize>,
) -> Effect {
    let Partials { correlations, information } = partials;
    let most = (CANDIDATES_IN_ALL / model.responses()).clamp(*CANDIDATES.start(), *CANDIDATES.end());
    let mut best = Best::new(most);
    for (predictor, correlation) in correlations.iter().enumerate() {
        best.offer(correlation.abs().into(), predictor, ());
    }
    let rough_z = |predictor: usize| correlations[predictor].abs() * (residual.degrees_of_freedom() / inflation).sqrt();
    let mut chosen = best.into_items().map(|(predictor, ())| predictor).collect_vec();
    let passing = chosen.partition_point(|&predictor| rough_z(predictor) >= LEAST_CANDIDATE_Z);
    let cut = chosen.last().map_or(0.0, |&last| rough_z(last)).max(LEAST_CANDIDATE_Z);
    chosen.truncate(passing.max(1));
    chosen.extend(forced);
    chosen.sort_unstable();
    chosen.dedup();
    // A constant predictor has no correlation, and nor has one that is held fixed.
    chosen.retain(|&predictor| correlations[predictor] != 0.0);

    let candidate = |predictor: usize| {
        let test = model.test(residual, inflation, predictor, correlations[predictor], information[predictor]);
        Candidate { predictor, test }
    };
    let unlisted_share = 1.0 - chosen.len() as f32 / correlations.len() as f32;
    Effect { candidates: chosen.into_iter().map(candidate).collect(), unlisted_share, cut }
}
