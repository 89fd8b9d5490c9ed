//! Gives the numbers of any pair, from a model and its study.

use super::learned::Recommender;
use super::probability::{Evidence, Scores};
use super::{Link, Model, Status};
use crate::numeric::stats;
use crate::study::Study;
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

pub struct Scorer<'a> {
    pub study: &'a Study,
    pub model: &'a Model,
    pub evidence: Vec<Evidence>,
    recommender: Option<Recommender<'a>>,
}

impl<'a> Scorer<'a> {
    pub fn new(study: &'a Study, model: &'a Model) -> Result<Self> {
        let evidence =
            model.blocks.iter().map(|block| Evidence::new(study, block.views, &model.settings)).try_collect()?;
        Ok(Self::with_evidence(study, model, evidence))
    }

    pub(super) fn with_evidence(study: &'a Study, model: &'a Model, evidence: Vec<Evidence>) -> Self {
        let recommender = model.learned.as_ref().map(|learned| Recommender::new(study, &model.fits, learned));
        Self { study, model, evidence, recommender }
    }

    fn recommender(&self, block: usize) -> Option<&Recommender<'a>> {
        self.recommender.as_ref().filter(|recommender| recommender.known().views == self.model.blocks[block].views)
    }

    pub fn has_learned(&self, block: usize) -> bool {
        self.recommender(block).is_some()
    }

    /// Whether the run was given this pair to learn from.
    pub fn was_taught(&self, block: usize, source: usize, target: usize) -> bool {
        self.recommender(block).is_some_and(|recommender| recommender.knows(source, target))
    }

    /// Calls `visit` with each feature of a block's first view and its scores against the second.
    pub fn scan<T: Send>(&self, block: usize, visit: impl Fn(usize, &[Scores]) -> T + Sync) -> Vec<T> {
        let tile = |rows: Vec<usize>| {
            let scores = self.model.blocks[block].score(&self.evidence[block], &rows);
            rows.iter()
                .zip(scores.chunks(self.evidence[block].features()[1]))
                .map(|(&i, row)| visit(i, row))
                .collect_vec()
        };
        self.evidence[block].tiles().into_par_iter().flat_map_iter(tile).collect()
    }

    /// The affinity of `source` with each of `targets`, and its standard deviation over the fits.
    pub fn affinities(&self, block: usize, source: usize, targets: impl Iterator<Item = usize>) -> Vec<(f32, f32)> {
        let (views, mut targets) = (self.model.blocks[block].views, targets.peekable());
        let learned = self
            .recommender(block)
            .filter(|_| targets.peek().is_some())
            .map(|recommender| recommender.affinities(source));
        let mut of_fits = Vec::new();
        let one = |target: usize| {
            of_fits.clear();
            of_fits.extend(self.model.fits.iter().map(|fit| fit.affinity(views, source, target)));
            let mean = learned.as_ref().map_or_else(|| stats::mean(of_fits.iter().copied()), |row| row[target]);
            (mean, stats::deviation(of_fits.iter().copied()))
        };
        targets.map(one).collect()
    }

    /// Completes the scores of some of one feature's pairs. `q_value` and `status` are left open.
    pub(super) fn links(&self, block: usize, source: usize, targets: &[(usize, Scores)]) -> Vec<Link> {
        let affinities = self.affinities(block, source, targets.iter().map(|(target, _)| *target));
        let link = |(&(target, scores), (affinity, affinity_sd)): (&(usize, Scores), _)| Link {
            block: block as u32,
            source: source as u32,
            target: target as u32,
            scores,
            q_value: 1.0,
            affinity,
            affinity_sd,
            status: Status::Other,
            taught: self.was_taught(block, source, target),
        };
        targets.iter().zip(affinities).map(link).collect()
    }

    /// The given (source, target) pairs, best first.
    pub fn pairs(&self, block: usize, wanted: &[(usize, usize)]) -> Vec<Link> {
        let (by_source, width) = (wanted.iter().copied().into_group_map(), self.evidence[block].features()[1]);
        // Whole tiles, so that the rounding is that of every other command.
        let tiles = self.evidence[block]
            .tiles()
            .into_par_iter()
            .filter(|rows| rows.iter().any(|row| by_source.contains_key(row)));
        let of_tile = |rows: Vec<usize>| {
            let scores = self.model.blocks[block].score(&self.evidence[block], &rows);
            let of_source = |(source, row): (&usize, &[Scores])| {
                let targets = by_source.get(source).into_iter().flatten().map(|&target| (target, row[target]));
                self.links(block, *source, &targets.collect_vec())
            };
            rows.iter().zip(scores.chunks(width)).flat_map(of_source).collect_vec()
        };
        let mut links: Vec<Link> = tiles.flat_map_iter(of_tile).collect();
        links.sort_by(Link::best_first);
        self.model.selection.judge(&mut links, self.model.settings.fdr);
        links
    }

    /// Calls `emit` with every pair, best first, in batches that fit in memory.
    pub fn all_pairs(&self, mut emit: impl FnMut(&[Link]) -> Result<()>) -> Result<()> {
        let selection = &self.model.selection;
        for band in selection.bands() {
            let in_band = |block: usize| {
                self.scan(block, |source, row| {
                    let targets = row.iter().copied().enumerate().filter(|(_, scores)| band.holds(scores.probability));
                    self.links(block, source, &targets.collect_vec())
                })
            };
            let mut links: Vec<Link> = (0..self.evidence.len()).flat_map(in_band).flatten().collect();
            links.par_sort_unstable_by(Link::best_first);
            selection.judge(&mut links, self.model.settings.fdr);
            emit(&links)?;
        }
        Ok(())
    }
}
