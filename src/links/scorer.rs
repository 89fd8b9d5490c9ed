//! Gives the numbers of any pair, from a model and its study.

use super::associated::Evidence;
use super::cohorts::CohortEffect;
use super::cohorts::meta_analysis::Cohorts;
use super::correlations::Correlations;
use super::{Answer, Block, Link, Model, Scores, Status, direct};
use crate::bayrel::{Affinities, Affinity, Recommender};
use crate::study::Study;
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::OnceLock;

/// A target that is picked out for its affinity takes about as long as so many in a whole row.
const COST_OF_PICKING: usize = 16;

/// The measurements of one block, ready to be scored.
pub(super) enum Engine {
    Direct(Box<direct::Engine>),
    Associated(Box<Evidence>),
    Pooled(Box<Cohorts>),
    /// Enough for the direct links that are listed, which is all that a training needs.
    Listed(Box<Correlations>),
}

impl Engine {
    fn new(study: &Study, model: &Model, block: &Block) -> Result<Self> {
        Ok(match &block.answer {
            Answer::Direct(links) => Self::Direct(direct::Engine::new(study, block.views, model, links)?.into()),
            Answer::Associated(_) => Self::Associated(Evidence::new(study, block.views, &model.covariates)?.into()),
            Answer::Pooled(_) => Self::Pooled(Cohorts::new(study, block.views, &model.covariates)?.into()),
        })
    }

    pub fn correlations(&self) -> &Correlations {
        match self {
            Self::Direct(engine) => &engine.correlations,
            Self::Associated(evidence) => &evidence.correlations,
            Self::Pooled(cohorts) => &cohorts.correlations,
            Self::Listed(correlations) => correlations,
        }
    }
}

pub struct Scorer<'a> {
    pub study: &'a Study,
    pub model: &'a Model,
    engines: Vec<Engine>,
    recommender: Option<Recommender<'a>>,
    /// Of each block, once a whole row is asked for.
    with_all_targets: Vec<OnceLock<Affinities>>,
}

impl Model {
    /// Of a combined run: each of the `links` in each cohort that measures it. Stored direct links need no new fit.
    pub fn by_cohort(&self, study: &Study, links: &[Link]) -> Result<Vec<Vec<CohortEffect>>> {
        let stored = |link: &Link| match &self.blocks[link.block as usize].answer {
            Answer::Direct(own) => Some(own.pair(link.source as usize, link.target as usize)?.cohorts.clone()),
            _ => None,
        };
        if let Some(effects) = links.iter().map(stored).collect() {
            return Ok(effects);
        }
        let scorer = Scorer::new(study, self)?;
        Ok(links.par_iter().map(|link| stored(link).unwrap_or_else(|| scorer.by_cohort(link))).collect())
    }
}

impl<'a> Scorer<'a> {
    pub fn new(study: &'a Study, model: &'a Model) -> Result<Self> {
        let engines = model.blocks.iter().map(|block| Engine::new(study, model, block)).try_collect()?;
        Ok(Self::with_engines(study, model, engines))
    }

    pub(super) fn with_engines(study: &'a Study, model: &'a Model, engines: Vec<Engine>) -> Self {
        let recommender = model.learned.as_ref().map(|learned| Recommender::new(study, &model.fits, learned));
        let with_all_targets = engines.iter().map(|_| OnceLock::new()).collect();
        Self { study, model, engines, recommender, with_all_targets }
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

    /// Calls `visit` with each of `sources` and its scores against every target.
    fn scan_tile<T>(&self, block: usize, sources: Range<usize>, visit: impl Fn(usize, &[Scores]) -> T) -> Vec<T> {
        let visit_row = |(source, row): (usize, Vec<Scores>)| visit(source, &row);
        match (&self.model.blocks[block].answer, &self.engines[block]) {
            (Answer::Direct(links), Engine::Direct(engine)) => {
                sources.clone().zip(engine.score(links, sources)).map(visit_row).collect()
            }
            (Answer::Associated(associations), Engine::Associated(evidence)) => {
                sources.clone().zip(associations.score(evidence, sources)).map(visit_row).collect()
            }
            (Answer::Pooled(analysis), Engine::Pooled(cohorts)) => {
                sources.clone().zip(analysis.score(cohorts, sources)).map(visit_row).collect()
            }
            _ => unreachable!("an engine is made for its block"),
        }
    }

    /// Calls `visit` with each feature of a block's first view and its scores against the second.
    pub fn scan<T: Send>(&self, block: usize, visit: impl Fn(usize, &[Scores]) -> T + Sync) -> Vec<T> {
        self.scan_some(block, |_| true, visit)
    }

    /// The same for the wanted sources. Whole tiles are scored, so that every command rounds alike.
    pub(super) fn scan_some<T: Send>(
        &self,
        block: usize,
        is_wanted: impl Fn(usize) -> bool + Sync,
        visit: impl Fn(usize, &[Scores]) -> T + Sync,
    ) -> Vec<T> {
        let mut tiles = self.tiles(block);
        tiles.retain(|tile| tile.clone().any(&is_wanted));
        let visit_wanted = |source: usize, row: &[Scores]| is_wanted(source).then(|| visit(source, row));
        let of_tile = |sources: Range<usize>| self.scan_tile(block, sources, visit_wanted).into_iter().flatten();
        tiles.into_par_iter().flat_map_iter(of_tile).collect()
    }

    /// Of a combined run: the pair in each cohort that measures it.
    pub fn by_cohort(&self, link: &Link) -> Vec<CohortEffect> {
        let block = link.block as usize;
        let source = link.source as usize;
        let target = link.target as usize;
        match (&self.model.blocks[block].answer, &self.engines[block]) {
            (Answer::Direct(links), Engine::Direct(engine)) => engine.by_cohort(links, source, target),
            (_, Engine::Pooled(cohorts)) => cohorts.effects(source, target),
            _ => Vec::new(),
        }
    }

    /// The affinity of `source` with each of `targets`.
    pub fn affinities(&self, block: usize, source: usize, targets: impl Iterator<Item = usize>) -> Vec<Affinity> {
        let targets = targets.collect_vec();
        if targets.is_empty() {
            return Vec::new();
        }
        let mut affinities = self.unlearned_affinities(block, source, &targets);
        if let Some(recommender) = self.recommender(block) {
            let learned = recommender.affinities(source);
            for (affinity, target) in affinities.iter_mut().zip(targets) {
                affinity.mean = learned[target];
            }
        }
        affinities
    }

    fn unlearned_affinities(&self, block: usize, source: usize, targets: &[usize]) -> Vec<Affinity> {
        let fits = &self.model.fits;
        let among = |targets: &[usize]| Affinities::new(fits, self.model.blocks[block].views, targets);
        let [_, all_targets] = self.features(block);
        if targets.len() * COST_OF_PICKING < all_targets {
            return among(targets).of(fits, source);
        }
        let row = self.with_all_targets[block].get_or_init(|| among(&(0..all_targets).collect_vec())).of(fits, source);
        targets.iter().map(|&target| row[target]).collect()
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
        let mut links = targets.iter().zip(affinities).map(link).collect_vec();
        // A tile does not hold each cohort's effect, which leaving one out needs.
        if let Engine::Pooled(_) = self.engines[block] {
            for link in &mut links {
                let effects = self.by_cohort(link);
                link.scores.pool(&effects);
            }
        }
        links
    }

    /// The given (source, target) pairs, before they are judged.
    pub(super) fn unjudged_pairs(&self, block: usize, wanted: &[(usize, usize)]) -> Vec<Link> {
        let by_source = wanted.iter().copied().into_group_map();
        let of_source = |source: usize, row: &[Scores]| {
            let targets = by_source[&source].iter().map(|&target| (target, row[target])).collect_vec();
            self.links(block, source, &targets)
        };
        self.scan_some(block, |source| by_source.contains_key(&source), of_source).concat()
    }

    /// The given (source, target) pairs, best first.
    pub fn pairs(&self, block: usize, wanted: &[(usize, usize)]) -> Vec<Link> {
        let mut links = self.unjudged_pairs(block, wanted);
        links.sort_by(Link::best_first);
        let judge = self.model.selection.judge(self.model.settings.fdr);
        links.iter_mut().for_each(|link| judge.decide(link));
        links
    }
}
