//! q-values, and which pairs to keep as links.

use super::Scorer;
use super::probability::Scores;
use crate::numeric::neighbours::Best;
use crate::work::Workplace;
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Mutex;

/// Probabilities are counted in bins of log odds, from -`REACH` to `REACH`.
const REACH: f64 = 22.0;
const BINS_PER_UNIT: f64 = 256.0;
const BINS: usize = (2.0 * REACH * BINS_PER_UNIT) as usize;
/// A pair's q-value is at least its own chance of being null over this. Otherwise many sure pairs
/// would carry hopeless ones past the threshold.
const LONGEST_RIDE: f64 = 10.0;
/// Pairs that are sorted in memory at once.
const BAND_PAIRS: u64 = 12_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Passes the false discovery rate.
    Inferred,
    /// Does not, but is one of a feature's best pairs.
    Candidate,
    Other,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Inferred => "inferred",
            Self::Candidate => "candidate",
            Self::Other => "other",
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Link {
    pub block: u32,
    pub source: u32,
    pub target: u32,
    pub scores: Scores,
    pub q_value: f32,
    pub affinity: f32,
    pub affinity_sd: f32,
    pub status: Status,
    /// The run learnt from this pair, so it confirms nothing.
    pub taught: bool,
}

impl Link {
    fn key(&self) -> (u32, u32, u32) {
        (self.block, self.source, self.target)
    }

    pub(super) fn best_first(&self, other: &Self) -> Ordering {
        other.scores.probability.total_cmp(&self.scores.probability).then(self.key().cmp(&other.key()))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Selection {
    /// Best first.
    pub links: Vec<Link>,
    /// Pairs that pass the false discovery rate, whether or not the cap kept them.
    pub passing: u64,
    pub pairs: u64,
    /// By bin, best first.
    counts: Vec<u64>,
    q_values: Vec<f32>,
}

fn bin(probability: f64) -> usize {
    let log_odds = ((probability / (1.0 - probability)) as f32).ln();
    (((REACH - f64::from(log_odds)) * BINS_PER_UNIT) as usize).min(BINS - 1)
}

pub(super) struct Band(Range<usize>);

impl Band {
    pub fn holds(&self, probability: f64) -> bool {
        self.0.contains(&bin(probability))
    }
}

impl Selection {
    fn from_counts(counts: Vec<u64>, fdr: f64) -> Self {
        let (mut pairs, mut false_pairs, mut highest) = (0, 0.0, 0.0f64);
        let q_value = |(b, &count): (usize, &u64)| {
            let null = (1.0 + (REACH - (b + 1) as f64 / BINS_PER_UNIT).exp()).recip();
            (pairs, false_pairs) = (pairs + count, false_pairs + count as f64 * null);
            highest = highest.max(false_pairs / pairs.max(1) as f64).max(null / LONGEST_RIDE);
            highest as f32
        };
        let q_values = counts.iter().enumerate().map(q_value).collect_vec();
        let passing = counts.iter().zip(&q_values).filter(|(_, q)| **q <= fdr as f32).map(|(count, _)| count).sum();
        Self { links: Vec::new(), passing, pairs, counts, q_values }
    }

    pub fn q_value(&self, probability: f64) -> f32 {
        self.q_values[bin(probability)]
    }

    /// Sets each link's q-value and status.
    pub(super) fn judge(&self, links: &mut [Link], fdr: f64) {
        let candidates: HashSet<_> =
            self.links.iter().filter(|link| link.status == Status::Candidate).map(Link::key).collect();
        links.par_iter_mut().for_each(|link| {
            link.q_value = self.q_value(link.scores.probability);
            link.status = match link.q_value <= fdr as f32 {
                true => Status::Inferred,
                false if candidates.contains(&link.key()) => Status::Candidate,
                false => Status::Other,
            };
        });
    }

    pub(super) fn bands(&self) -> Vec<Band> {
        let (mut bands, mut held) = (vec![Band(0..BINS)], 0);
        for (b, &count) in self.counts.iter().enumerate() {
            if held > 0 && held + count > BAND_PAIRS {
                bands.last_mut().expect("never empty").0.end = b;
                bands.push(Band(b..BINS));
                held = 0;
            }
            held += count;
        }
        bands
    }

    pub fn count(&self, status: Status) -> usize {
        self.links.iter().filter(|link| link.status == status).count()
    }
}

/// A pair among the best of one of its features.
struct Nominee {
    source: usize,
    target: usize,
    scores: Scores,
    is_candidate: bool,
}

/// Each feature's best pairs: by probability, and by affinity where that was learnt.
struct Shortlist([Best<Scores>; 2]);

impl Shortlist {
    fn nominees(
        self,
        candidates: usize,
        pair: impl Fn(usize) -> (usize, usize) + Copy,
    ) -> impl Iterator<Item = Nominee> {
        self.0.into_iter().flat_map(move |best| {
            best.into_items().enumerate().map(move |(place, (other, scores))| {
                let (source, target) = pair(other);
                Nominee { source, target, scores, is_candidate: place < candidates }
            })
        })
    }
}

/// Scores every pair of a block once, adding to `counts`.
fn nominate(scorer: &Scorer, block: usize, counts: &mut [u64], work: &dyn Workplace) -> Vec<Nominee> {
    let (settings, targets) = (&scorer.model.settings, scorer.evidence[block].features()[1]);
    let candidates = settings.candidates_per_feature;
    let shortlist = || Shortlist([Best::new(settings.links_per_feature.max(candidates)), Best::new(candidates)]);
    let shared = Mutex::new((counts, (0..targets).map(|_| shortlist()).collect_vec()));
    let of_sources = scorer.scan(block, |source, row| {
        let learned = scorer.has_learned(block).then(|| scorer.affinities(block, source, 0..targets));
        let offer = |list: &mut Shortlist, target: usize, other: usize| {
            let scores = row[target];
            // A constant feature has no best pair.
            if scores.probability > 0.0 {
                list.0[0].offer(scores.probability, other, scores);
            }
            if let Some(affinities) = learned.as_ref().filter(|_| !scorer.was_taught(block, source, target)) {
                list.0[1].offer(affinities[target].0.into(), other, scores);
            }
        };
        let (mut own, bins) = (shortlist(), row.iter().map(|scores| bin(scores.probability)).collect_vec());
        (0..targets).for_each(|target| offer(&mut own, target, target));
        let (counts, of_targets) = &mut *shared.lock().expect("no scan panics");
        bins.into_iter().for_each(|b| counts[b] += 1);
        of_targets.iter_mut().enumerate().for_each(|(target, list)| offer(list, target, source));
        work.step_done();
        own.nominees(candidates, move |target| (source, target)).collect_vec()
    });
    let of_targets = shared.into_inner().expect("no scan panics").1.into_iter().enumerate();
    let of_targets = of_targets.flat_map(|(target, list)| list.nominees(candidates, move |source| (source, target)));
    of_sources.into_iter().flatten().chain(of_targets).collect()
}

pub(super) fn select(scorer: &Scorer, work: &dyn Workplace) -> Selection {
    work.stage("scoring", scorer.evidence.iter().map(|evidence| evidence.features()[0]).sum());
    let (fdr, mut counts) = (scorer.model.settings.fdr, vec![0; BINS]);
    let nominees = (0..scorer.evidence.len()).map(|block| nominate(scorer, block, &mut counts, work)).collect_vec();
    let mut selection = Selection::from_counts(counts, fdr);
    let mut links = Vec::new();
    for (block, mut nominees) in nominees.into_iter().enumerate() {
        nominees.retain(|nominee| nominee.is_candidate || selection.q_value(nominee.scores.probability) <= fdr as f32);
        nominees.par_sort_unstable_by_key(|nominee| (nominee.source, nominee.target));
        nominees.dedup_by_key(|nominee| (nominee.source, nominee.target));
        links.par_extend(nominees.par_chunk_by(|a, b| a.source == b.source).flat_map_iter(|row| {
            scorer.links(
                block,
                row[0].source,
                &row.iter().map(|nominee| (nominee.target, nominee.scores)).collect_vec(),
            )
        }));
    }
    links.par_sort_unstable_by(Link::best_first);
    selection.judge(&mut links, fdr);
    links.iter_mut().filter(|link| link.status == Status::Other).for_each(|link| link.status = Status::Candidate);
    selection.links = links;
    selection
}
