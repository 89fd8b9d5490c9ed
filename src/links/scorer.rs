//! Gives the numbers of any pair, from a model and its study.

use super::associated::Evidence;
use super::correlations::Correlations;
use super::ranking::{BAND_PAIRS, Band, Tally};
use super::{Answer, Block, Link, Model, Scores, Status, direct};
use crate::bayrel::Recommender;
use crate::numeric::stats;
use crate::study::Study;
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use std::ops::Range;

/// The measurements of one block, ready to be scored.
pub(super) enum Engine {
    Direct(Box<direct::Engine>),
    Associated(Box<Evidence>),
    /// Enough for the direct links that are listed, which is all that a training needs.
    Listed(Box<Correlations>),
}

impl Engine {
    fn new(study: &Study, model: &Model, block: &Block) -> Result<Self> {
        Ok(match &block.answer {
            Answer::Direct(links) => Self::Direct(direct::Engine::new(study, block.views, model, links)?.into()),
            Answer::Associated(_) => Self::Associated(Evidence::new(study, block.views, &model.covariates)?.into()),
        })
    }

    pub fn correlations(&self) -> &Correlations {
        match self {
            Self::Direct(engine) => &engine.correlations,
            Self::Associated(evidence) => &evidence.correlations,
            Self::Listed(correlations) => correlations,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Affinity {
    pub mean: f32,
    /// Over the fits.
    pub deviation: f32,
}

pub struct Scorer<'a> {
    pub study: &'a Study,
    pub model: &'a Model,
    engines: Vec<Engine>,
    recommender: Option<Recommender<'a>>,
}

impl<'a> Scorer<'a> {
    pub fn new(study: &'a Study, model: &'a Model) -> Result<Self> {
        let engines = model.blocks.iter().map(|block| Engine::new(study, model, block)).try_collect()?;
        Ok(Self::with_engines(study, model, engines))
    }

    pub(super) fn with_engines(study: &'a Study, model: &'a Model, engines: Vec<Engine>) -> Self {
        let recommender = model.learned.as_ref().map(|learned| Recommender::new(study, &model.fits, learned));
        Self { study, model, engines, recommender }
    }

    fn recommender(&self, block: usize) -> Option<&Recommender<'a>> {
        self.recommender.as_ref().filter(|recommender| recommender.known().views == self.model.blocks[block].views)
    }

    pub fn has_learned(&self, block: usize) -> bool {
        self.recommender(block).is_some()
    }

    /// The numbers of sources and of targets.
    pub fn features(&self, block: usize) -> [usize; 2] {
        self.engines[block].correlations().features()
    }

    pub(super) fn tiles(&self, block: usize) -> Vec<Range<usize>> {
        self.engines[block].correlations().tiles()
    }

    /// One row for each source, with every target.
    pub(super) fn score(&self, block: usize, sources: Range<usize>) -> Vec<Vec<Scores>> {
        match (&self.model.blocks[block].answer, &self.engines[block]) {
            (Answer::Direct(links), Engine::Direct(engine)) => engine.score(links, sources),
            (Answer::Associated(associations), Engine::Associated(evidence)) => associations.score(evidence, sources),
            _ => unreachable!("an engine is made for its block"),
        }
    }

    /// Calls `visit` with each feature of a block's first view and its scores against the second.
    pub fn scan<T: Send>(&self, block: usize, visit: impl Fn(usize, &[Scores]) -> T + Sync) -> Vec<T> {
        let of_tile = |sources: Range<usize>| {
            let rows = self.score(block, sources.clone());
            sources.zip(rows).map(|(source, row)| visit(source, &row)).collect_vec()
        };
        self.tiles(block).into_par_iter().flat_map_iter(of_tile).collect()
    }

    /// The affinity of `source` with each of `targets`.
    pub fn affinities(&self, block: usize, source: usize, targets: impl Iterator<Item = usize>) -> Vec<Affinity> {
        let views = self.model.blocks[block].views;
        let mut targets = targets.peekable();
        let recommender = self.recommender(block).filter(|_| targets.peek().is_some());
        let learned = recommender.map(|recommender| recommender.affinities(source));
        let mut of_fits = Vec::new();
        let one = |target: usize| {
            of_fits.clear();
            of_fits.extend(self.model.fits.iter().map(|fit| fit.affinity(views, source, target)));
            let mean = learned.as_ref().map_or_else(|| stats::mean(of_fits.iter().copied()), |row| row[target]);
            Affinity { mean, deviation: stats::deviation(of_fits.iter().copied()) }
        };
        targets.map(one).collect()
    }

    /// Completes the scores of some of one feature's pairs. `q_value` and `status` are left open.
    pub(super) fn links(&self, block: usize, source: usize, targets: &[(usize, Scores)]) -> Vec<Link> {
        let affinities = self.affinities(block, source, targets.iter().map(|(target, _)| *target));
        let correlations = self.engines[block].correlations();
        let link = |(&(target, scores), affinity): (&(usize, Scores), Affinity)| Link {
            block: block as u32,
            source: source as u32,
            target: target as u32,
            scores,
            q_value: 1.0,
            affinity: affinity.mean,
            affinity_sd: affinity.deviation,
            status: Status::Other,
            taught: self.model.was_taught(block, source, target),
            group_correlations: correlations.within_groups(source, target),
        };
        targets.iter().zip(affinities).map(link).collect()
    }

    /// The given (source, target) pairs, before they are judged.
    pub(super) fn unjudged_pairs(&self, block: usize, wanted: &[(usize, usize)]) -> Vec<Link> {
        let by_source = wanted.iter().copied().into_group_map();
        // Whole tiles, so that the rounding is that of every other command.
        let mut tiles = self.tiles(block);
        tiles.retain(|tile| tile.clone().any(|source| by_source.contains_key(&source)));
        let of_tile = |sources: Range<usize>| {
            let of_source = |(source, row): (usize, Vec<Scores>)| {
                let targets = by_source.get(&source).into_iter().flatten().map(|&target| (target, row[target]));
                self.links(block, source, &targets.collect_vec())
            };
            sources.clone().zip(self.score(block, sources)).flat_map(of_source).collect_vec()
        };
        tiles.into_par_iter().flat_map_iter(of_tile).collect()
    }

    /// The given (source, target) pairs, best first.
    pub fn pairs(&self, block: usize, wanted: &[(usize, usize)]) -> Vec<Link> {
        let mut links = self.unjudged_pairs(block, wanted);
        links.sort_by(Link::best_first);
        self.model.selection.judge(&mut links, self.model.settings.fdr);
        links
    }

    /// Calls `emit` with every pair, best first, in batches that fit in memory.
    pub fn all_pairs(&self, mut emit: impl FnMut(&[Link]) -> Result<()>) -> Result<()> {
        for band in self.bands() {
            let in_band = |block: usize| {
                self.scan(block, |source, row| {
                    let targets = row.iter().copied().enumerate().filter(|(_, scores)| band.holds(scores.probability));
                    self.links(block, source, &targets.collect_vec())
                })
            };
            let mut links: Vec<Link> = (0..self.engines.len()).flat_map(in_band).flatten().collect();
            links.par_sort_unstable_by(Link::best_first);
            self.model.selection.judge(&mut links, self.model.settings.fdr);
            emit(&links)?;
        }
        Ok(())
    }

    fn bands(&self) -> Vec<Band> {
        let tally = Tally::default();
        if self.model.selection.pairs > BAND_PAIRS {
            for block in 0..self.engines.len() {
                self.scan(block, |_, row| tally.count(row.iter().map(|scores| scores.probability)));
            }
        }
        tally.bands()
    }
}
