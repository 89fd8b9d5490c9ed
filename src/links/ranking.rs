//! q-values, and which pairs to keep as links.

use super::filter::Quota;
use super::{Answer, Scorer, Scores, direct};
use crate::numeric::Best;
use crate::progress::Progress;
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
const LOCAL_RATE_OVER_Q: f64 = 10.0;
/// Among millions of pairs, chance gives thousands a small p-value. Of direct links, only so many of
/// the likeliest are kept as next best, for each pair of views.
const MOST_NEXT_BEST: usize = 3000;
/// Pairs that are sorted in memory at once.
pub(super) const BAND_PAIRS: u64 = 12_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Passes the false discovery rate.
    Inferred,
    /// Does not, but belongs to a signal or is one of a feature's best pairs.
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
    /// The run was told of this pair, so it confirms nothing.
    pub taught: bool,
    /// Of a contrast: Spearman's correlation within each group, given the covariates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group_correlations: Option<[f32; 2]>,
}

impl Link {
    fn key(&self) -> (u32, u32, u32) {
        (self.block, self.source, self.target)
    }

    pub(super) fn best_first(&self, other: &Self) -> Ordering {
        other.scores.merit().total_cmp(&self.scores.merit()).then(self.key().cmp(&other.key()))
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

/// How many pairs lie in each bin, best first.
pub(super) struct Tally(Mutex<Vec<u64>>);

impl Default for Tally {
    fn default() -> Self {
        Self(Mutex::new(vec![0; BINS]))
    }
}

impl Tally {
    pub fn count(&self, probabilities: impl Iterator<Item = f64>) {
        let bins = probabilities.map(bin).collect_vec();
        let mut counts = self.0.lock().expect("counting cannot panic");
        bins.into_iter().for_each(|bin| counts[bin] += 1);
    }

    fn count_many(&self, probability: f64, pairs: u64) {
        self.0.lock().expect("counting cannot panic")[bin(probability)] += pairs;
    }

    fn into_counts(self) -> Vec<u64> {
        self.0.into_inner().expect("counting cannot panic")
    }

    /// Consecutive runs of bins, each of which fits in memory.
    pub fn bands(self) -> Vec<Band> {
        let mut bands = vec![Band(0..BINS)];
        let mut held = 0;
        for (bin, count) in self.into_counts().into_iter().enumerate() {
            if held > 0 && held + count > BAND_PAIRS {
                bands.last_mut().expect("never empty").0.end = bin;
                bands.push(Band(bin..BINS));
                held = 0;
            }
            held += count;
        }
        bands
    }
}

impl Selection {
    fn from_counts(counts: &[u64], fdr: f64) -> Self {
        let mut pairs = 0;
        let mut false_pairs = 0.0;
        let mut highest = 0.0f64;
        let q_value = |(b, &count): (usize, &u64)| {
            let null = (1.0 + (REACH - (b + 1) as f64 / BINS_PER_UNIT).exp()).recip();
            (pairs, false_pairs) = (pairs + count, false_pairs + count as f64 * null);
            highest = highest.max(false_pairs / pairs.max(1) as f64).max(null / LOCAL_RATE_OVER_Q);
            highest as f32
        };
        let q_values = counts.iter().enumerate().map(q_value).collect_vec();
        let passing = counts.iter().zip(&q_values).filter(|(_, q)| **q <= fdr as f32).map(|(count, _)| count).sum();
        Self { links: Vec::new(), passing, pairs, q_values }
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

    pub fn count(&self, status: Status) -> usize {
        self.links.iter().filter(|link| link.status == status).count()
    }
}

/// A pair among the best of one of its features.
struct Nominee<T> {
    source: usize,
    target: usize,
    /// Among that feature's pairs, from 0.
    place: usize,
    item: T,
}

/// Collects each feature's best pairs, on both sides of a block, from rows that come in any order.
struct BestOfEach<T> {
    most: usize,
    of_targets: Mutex<Vec<Best<T>>>,
    of_sources: Mutex<Vec<Nominee<T>>>,
}

impl<T: Copy> BestOfEach<T> {
    fn new(most: usize, targets: usize) -> Self {
        Self { most, of_targets: Mutex::new(vec![Best::new(most); targets]), of_sources: Mutex::new(Vec::new()) }
    }

    /// `pairs` gives each target of `source`, with its item.
    fn offer(&self, source: usize, pairs: impl Iterator<Item = (usize, T)> + Clone, merit: impl Fn(&T) -> f64) {
        let mut own = Best::new(self.most);
        pairs.clone().for_each(|(target, item)| own.offer(merit(&item), target, item));
        let nominees =
            own.into_items().enumerate().map(|(place, (target, item))| Nominee { source, target, place, item });
        self.of_sources.lock().expect("offers cannot panic").extend(nominees);
        let mut of_targets = self.of_targets.lock().expect("offers cannot panic");
        pairs.for_each(|(target, item)| of_targets[target].offer(merit(&item), source, item));
    }

    fn into_nominees(self) -> Vec<Nominee<T>> {
        let mut nominees = self.of_sources.into_inner().expect("offers cannot panic");
        for (target, best) in self.of_targets.into_inner().expect("offers cannot panic").into_iter().enumerate() {
            let places = best.into_items().enumerate();
            nominees.extend(places.map(|(place, (source, item))| Nominee { source, target, place, item }));
        }
        nominees
    }
}

/// The pairs that may be kept: each feature's most probable ones. Every pair of the block is added to `tally`.
fn nominate(scorer: &Scorer, block: usize, tally: &Tally, progress: &dyn Progress) -> Vec<Nominee<Scores>> {
    let settings = &scorer.model.settings;
    let [sources, targets] = scorer.features(block);
    match &scorer.model.blocks[block].answer {
        Answer::Associated(_) => {
            let best =
                BestOfEach::new(settings.link_bound().unwrap_or(0).max(settings.candidates_per_feature), targets);
            scorer.scan(block, |source, row| {
                tally.count(row.iter().map(|scores| scores.probability));
                // A constant feature has no best pair.
                let possible = row.iter().copied().enumerate().filter(|(_, scores)| scores.probability > 0.0);
                best.offer(source, possible, Scores::merit);
                progress.step_done();
            });
            best.into_nominees()
        }
        Answer::Direct(links) => {
            let best = BestOfEach::new(settings.candidates_per_feature, targets);
            tally.count(links.pairs.iter().map(|pair| pair.scores.probability));
            tally.count_many(direct::LEAST_LISTED, (sources * targets - links.pairs.len()) as u64);
            for row in links.pairs.chunk_by(|a, b| a.source == b.source) {
                best.offer(row[0].source, row.iter().map(|pair| (pair.target, pair.scores)), Scores::merit);
            }
            (0..sources).for_each(|_| progress.step_done());
            // Any of them may pass or belong to a signal, wherever it ranks.
            let nominee = |pair: &direct::Pair| Nominee {
                source: pair.source,
                target: pair.target,
                place: usize::MAX,
                item: pair.scores,
            };
            best.into_nominees().into_iter().chain(links.pairs.iter().map(nominee)).collect()
        }
    }
}

/// Each feature's best new pairs by the affinity that was learnt.
fn recommended(scorer: &Scorer, block: usize) -> Vec<Link> {
    let [sources, targets] = scorer.features(block);
    let best = BestOfEach::new(scorer.model.settings.candidates_per_feature, targets);
    (0..sources).into_par_iter().for_each(|source| {
        let affinities = scorer.affinities(block, source, 0..targets).into_iter().map(|affinity| affinity.mean);
        let new = affinities.enumerate().filter(|(target, _)| !scorer.model.was_taught(block, source, *target));
        best.offer(source, new.collect_vec().into_iter(), |&affinity| affinity.into());
    });
    let pairs = best.into_nominees().iter().map(|nominee| (nominee.source, nominee.target)).collect_vec();
    scorer.unjudged_pairs(block, &pairs)
}

fn kept_links(scorer: &Scorer, block: usize, mut nominees: Vec<Nominee<Scores>>, selection: &Selection) -> Vec<Link> {
    let settings = &scorer.model.settings;
    let passes = |scores: &Scores| selection.q_value(scores.probability) <= settings.fdr as f32;
    let is_next_best =
        |nominee: &Nominee<Scores>| nominee.place < settings.candidates_per_feature && !passes(&nominee.item);
    let is_worth_a_look: Box<dyn Fn(&Scores) -> bool> = match scorer.model.blocks[block].answer {
        Answer::Associated(_) => Box::new(|_| true),
        Answer::Direct(_) => {
            let next_best =
                nominees.iter().filter(|nominee| is_next_best(nominee) && direct::is_worth_a_look(&nominee.item));
            let next_best =
                next_best.unique_by(|nominee| (nominee.source, nominee.target)).map(|nominee| nominee.item.merit());
            let least = next_best.sorted_by(|a, b| b.total_cmp(a)).nth(MOST_NEXT_BEST - 1).unwrap_or(0.0);
            // The best pair of all is kept however weak it is, so that the summary can name it.
            let best = nominees.iter().map(|nominee| nominee.item.merit()).fold(0.0, f64::max);
            Box::new(move |scores| direct::is_worth_a_look(scores) && scores.merit() >= least || scores.merit() == best)
        }
    };
    nominees.retain(|nominee| {
        passes(&nominee.item)
            || nominee.item.signal.is_some()
            || is_next_best(nominee) && is_worth_a_look(&nominee.item)
    });
    nominees.par_sort_unstable_by_key(|nominee| (nominee.source, nominee.target));
    nominees.dedup_by_key(|nominee| (nominee.source, nominee.target));
    let of_source = |row: &[Nominee<Scores>]| {
        let targets = row.iter().map(|nominee| (nominee.target, nominee.item)).collect_vec();
        scorer.links(block, row[0].source, &targets)
    };
    nominees.par_chunk_by(|a, b| a.source == b.source).flat_map_iter(of_source).collect()
}

pub(super) fn select(scorer: &Scorer, progress: &dyn Progress) -> Selection {
    let blocks = 0..scorer.model.blocks.len();
    let fdr = scorer.model.settings.fdr;
    progress.stage("scoring", blocks.clone().map(|block| scorer.features(block)[0]).sum());
    let tally = Tally::default();
    let nominees = blocks.map(|block| nominate(scorer, block, &tally, progress)).collect_vec();
    let mut selection = Selection::from_counts(&tally.into_counts(), fdr);
    let mut links = Vec::new();
    for (block, nominees) in nominees.into_iter().enumerate() {
        links.extend(kept_links(scorer, block, nominees, &selection));
        if scorer.has_learned(block) {
            links.extend(recommended(scorer, block));
        }
    }
    links.par_sort_unstable_by(Link::best_first);
    links.dedup_by_key(|link| link.key());
    selection.judge(&mut links, fdr);
    links.iter_mut().filter(|link| link.status == Status::Other).for_each(|link| link.status = Status::Candidate);
    let mut quota = Quota::new(scorer.model.settings.link_bound());
    links.retain(|link| link.status != Status::Inferred || quota.admits(scorer.model.ends(link)));
    selection.links = links;
    selection
}
