//! Every pair that a filter may admit, best first, in bounded memory.

use super::filter::Wanted;
use super::ranking::Judge;
use super::tally::{self, Tally};
use super::{Filter, Link, Scorer, Scores};
use anyhow::Result;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::ops::Range;

/// Pairs that are sorted in memory at once. More are scored again for each band of probabilities.
const BAND_PAIRS: u64 = 12_000_000;
/// Links that are handed on at once.
const BATCH: usize = 400_000;

struct Listing<'a> {
    scorer: &'a Scorer<'a>,
    filter: &'a Filter,
    /// One for each block.
    wanted: Vec<Wanted>,
    judge: Judge<'a>,
}

/// Where a link lies among the rows. These sort as [`Link::best_first`] does, and are far smaller to move.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    /// The bits of a number that is not negative sort as it does.
    merit: Reverse<u64>,
    row: u32,
    column: u32,
}

impl Scorer<'_> {
    /// Calls `emit` with batches of links. They meet the filter, but for its limits on their number.
    pub fn all_pairs(&self, filter: &Filter, mut emit: impl FnMut(&[Link]) -> Result<()>) -> Result<()> {
        let wanted = self.model.blocks.iter().map(|block| filter.wanted(self.study, block.views)).collect();
        let judge = self.model.selection.judge(self.model.settings.fdr);
        let listing = Listing { scorer: self, filter, wanted, judge };
        for band in listing.bands() {
            let rows = listing.rows(&band);
            let link_at = |place: &Place| rows[place.row as usize][place.column as usize];
            for batch in best_first(&rows).chunks(BATCH) {
                emit(&batch.par_iter().map(link_at).collect::<Vec<_>>())?;
            }
        }
        Ok(())
    }
}

impl Listing<'_> {
    /// Calls `visit` with a block, one of its sources, and the wanted targets with their scores.
    fn scan<T: Send>(&self, visit: impl Fn(usize, usize, Vec<(usize, Scores)>) -> T + Sync) -> Vec<T> {
        let mut visited = Vec::new();
        for (block, wanted) in self.wanted.iter().enumerate() {
            let of_source = |source: usize, row: &[Scores]| {
                let targets = row.iter().copied().enumerate().filter(|&(target, _)| wanted.holds(source, target));
                visit(block, source, targets.collect())
            };
            visited.extend(self.scorer.scan_some(block, |source| wanted.has_pairs_of(source), of_source));
        }
        visited
    }

    fn bands(&self) -> Vec<Range<usize>> {
        let tally = Tally::default();
        if self.wanted.iter().map(Wanted::pairs).sum::<u64>() > BAND_PAIRS {
            self.scan(|_, _, targets| tally.count(targets.iter().map(|(_, scores)| scores.probability)));
        }
        tally.bands(BAND_PAIRS)
    }

    /// The links of each source in turn.
    fn rows(&self, band: &Range<usize>) -> Vec<Vec<Link>> {
        let Self { scorer, filter, .. } = self;
        self.scan(|block, source, mut targets| {
            if band.len() < tally::BINS {
                targets.retain(|(_, scores)| band.contains(&tally::bin(scores.probability)));
            }
            let mut links = scorer.links(block, source, &targets);
            links.iter_mut().for_each(|link| self.judge.decide(link));
            links.retain(|link| filter.qualifies(scorer.study, scorer.model, link));
            // A quota may turn any of the best away, and then the next are needed.
            if let Some(top) = filter.top.filter(|_| filter.per_feature.is_none()) {
                links.sort_unstable_by(Link::best_first);
                links.truncate(top);
            }
            links.shrink_to_fit();
            links
        })
    }
}

fn best_first(rows: &[Vec<Link>]) -> Vec<Place> {
    let mut places = Vec::with_capacity(rows.iter().map(Vec::len).sum());
    for (row, links) in (0..).zip(rows) {
        let place = |(column, link): (u32, &Link)| Place { merit: Reverse(link.scores.merit().to_bits()), row, column };
        places.extend((0..).zip(links).map(place));
    }
    places.par_sort_unstable();
    places
}
