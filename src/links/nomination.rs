//! Which pairs a run keeps: those that pass the false discovery rate, and each feature's next best.

use super::filter::Quota;
use super::tally::Tally;
use super::{Answer, Link, Question, Scorer, Scores, Selection, Status, direct};
use crate::numeric::Best;
use crate::progress::Progress;
use itertools::Itertools;
use rayon::prelude::*;
use std::sync::Mutex;

/// Among millions of pairs, chance gives thousands a small p-value. Of direct links, only so many of
/// the likeliest are kept as next best, for each pair of views.
const MOST_NEXT_BEST: usize = 3000;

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
        let mut of_source = Best::new(self.most);
        for (target, item) in pairs.clone() {
            of_source.offer(merit(&item), target, item);
        }
        let places = of_source.into_items().enumerate();
        let nominees = places.map(|(place, (target, item))| Nominee { source, target, place, item });
        self.of_sources.lock().expect("offers cannot panic").extend(nominees);

        let mut of_targets = self.of_targets.lock().expect("offers cannot panic");
        for (target, item) in pairs {
            of_targets[target].offer(merit(&item), source, item);
        }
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

/// To a place under the cap. A likely association that rests on its own correlation comes before all that
/// rest on their modules, which are many and alike.
fn claim(scores: &Scores) -> f64 {
    /// Above any association's merit.
    const HEAD_START: f64 = 2.0;
    let is_own = !scores.needs_modules && scores.own_probability.is_some_and(|own| own > 0.5);
    scores.merit() + if is_own { HEAD_START } else { 0.0 }
}

/// Each feature's most probable associations. Every pair of the block is added to `tally`.
fn nominate_associated(scorer: &Scorer, block: usize, tally: &Tally, progress: &dyn Progress) -> Vec<Nominee<Scores>> {
    let settings = &scorer.model.settings;
    let [_, targets] = scorer.features(block);
    let most = settings.link_bound().unwrap_or(0).max(settings.candidates_per_feature);
    let best = BestOfEach::new(most, targets);
    scorer.scan(block, |source, row| {
        tally.count(row.iter().map(|scores| scores.probability));
        // A constant feature has no best pair.
        let possible = row.iter().copied().enumerate().filter(|(_, scores)| scores.probability > 0.0);
        best.offer(source, possible, claim);
        progress.step_done();
    });
    best.into_nominees()
}

/// The same among the direct links that are `stored`.
fn nominate_direct(scorer: &Scorer, block: usize, stored: &[direct::Pair], tally: &Tally) -> Vec<Nominee<Scores>> {
    let [sources, targets] = scorer.features(block);
    // A module of partners is one finding, and its many sure pairs must not carry doubtful ones past the rate.
    let findings = stored.iter().filter(|pair| !pair.scores.is_in_module);
    tally.count(findings.clone().map(|pair| pair.scores.probability));
    tally.count_many(direct::LEAST_LISTED, (sources * targets - findings.count()) as u64);
    let best = BestOfEach::new(scorer.model.settings.candidates_per_feature, targets);
    for row in stored.chunk_by(|a, b| a.source == b.source) {
        best.offer(row[0].source, row.iter().map(|pair| (pair.target, pair.scores)), Scores::merit);
    }
    let mut nominees = best.into_nominees();
    // Any of them may pass or belong to a signal, wherever it ranks.
    for pair in stored {
        nominees.push(Nominee { source: pair.source, target: pair.target, place: usize::MAX, item: pair.scores });
    }
    nominees
}

fn nominate(scorer: &Scorer, block: usize, tally: &Tally, progress: &dyn Progress) -> Vec<Nominee<Scores>> {
    let Answer::Direct(links) = &scorer.model.blocks[block].answer else {
        return nominate_associated(scorer, block, tally, progress);
    };
    let [sources, _] = scorer.features(block);
    let nominees = nominate_direct(scorer, block, &links.pairs, tally);
    for _ in 0..sources {
        progress.step_done();
    }
    nominees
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

/// The merit that one of the `next_best` needs in order to be among the [`MOST_NEXT_BEST`].
fn least_merit<'a>(next_best: impl Iterator<Item = &'a Nominee<Scores>>) -> f64 {
    let distinct = next_best.unique_by(|nominee| (nominee.source, nominee.target));
    let merits = distinct.map(|nominee| nominee.item.merit());
    merits.sorted_by(|a, b| b.total_cmp(a)).nth(MOST_NEXT_BEST - 1).unwrap_or(0.0)
}

fn kept_links(scorer: &Scorer, block: usize, mut nominees: Vec<Nominee<Scores>>, selection: &Selection) -> Vec<Link> {
    let settings = &scorer.model.settings;
    let passes = |nominee: &Nominee<Scores>| selection.q_value(nominee.item.probability) <= settings.fdr as f32;
    let is_next_best = |nominee: &Nominee<Scores>| nominee.place < settings.candidates_per_feature && !passes(nominee);
    if let Answer::Direct(_) = scorer.model.blocks[block].answer {
        let is_promising = |nominee: &Nominee<Scores>| is_next_best(nominee) && direct::is_worth_a_look(&nominee.item);
        let least = least_merit(nominees.iter().filter(|nominee| is_promising(nominee)));
        let highest = nominees.iter().map(|nominee| nominee.item.merit()).fold(0.0, f64::max);
        nominees.retain(|nominee| {
            let merit = nominee.item.merit();
            // The best pair of all is kept however weak it is, so that the summary can name it.
            let is_best_of_all = is_next_best(nominee) && merit == highest;
            passes(nominee)
                || nominee.item.signal.is_some()
                || nominee.item.is_in_module
                || is_promising(nominee) && merit >= least
                || is_best_of_all
        });
    } else {
        nominees.retain(|nominee| passes(nominee) || is_next_best(nominee));
    }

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
    let sources = blocks.clone().map(|block| scorer.features(block)).map(|[sources, _]| sources);
    progress.stage("scoring", sources.sum());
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
    for link in &mut links {
        link.q_value = selection.q_value(link.scores.probability);
        link.status = match link.q_value <= fdr as f32 {
            _ if link.scores.is_in_module => Status::Module,
            true => Status::Inferred,
            false => Status::Candidate,
        };
    }
    let mut quota = Quota::new(scorer.model.settings.link_bound());
    if scorer.model.settings.links == Question::Associated {
        links.par_sort_by(|a, b| claim(&b.scores).total_cmp(&claim(&a.scores)));
    }
    links.retain(|link| link.status != Status::Inferred || quota.admits(scorer.model.ends(link)));
    links.par_sort_unstable_by(Link::best_first);
    selection.links = links;
    selection
}
