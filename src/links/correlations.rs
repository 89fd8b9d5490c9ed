//! Spearman's correlation of any pair of two views, given the covariates.

use super::Scores;
use super::design::{Design, LEAST_DEGREES_OF_FREEDOM};
use super::repeats::design_effect;
use crate::numeric::{Gaps, Matrix, Observed, ObservedRows, dot, runs, stats};
use crate::study::Study;
use std::ops::Range;

/// About so many pairs make a tile, whose scores then stay in the cache.
const TILE_PAIRS: usize = 1 << 17;
/// A thinner tile spends its time reading the other view.
const LEAST_TILE_ROWS: usize = 96;
const MOST_TILE_ROWS: usize = 1024;
/// Where values are missing, so many targets are squared and masked at a time.
const TARGETS_AT_ONCE: usize = 512;
/// A profile of length 1 with a smaller sum of squares in a pair's samples is constant there.
const LEAST_SHARED_SQUARES: f32 = 1e-5;

pub struct Correlations {
    pub design: Design,
    sources: Side,
    targets: Side,
    has_gaps: bool,
    /// The same within each group of a contrast.
    groups: Option<Box<[Self; 2]>>,
}

/// The features of one view.
struct Side {
    /// Residual ranks of length 1.
    ranks: Observed,
    /// Without columns where no subject repeats.
    autocovariances: Matrix,
}

/// Sources by targets.
pub struct Tile {
    pub correlations: Matrix,
    /// How many samples have both values.
    pub samples: Matrix,
}

impl Side {
    fn new(mut values: Matrix, design: &Design) -> Self {
        let gaps = values.map_rows(Gaps::of);
        values.update(|_, row| {
            row.copy_from_slice(&stats::ranks(row));
            design.residualise(row);
        });
        let autocovariances = match &design.repeats {
            Some(repeats) => repeats.of_rows(&values),
            None => Matrix::zeros(values.height(), 0),
        };
        Self { ranks: Observed::with_gaps(values, gaps), autocovariances }
    }
}

impl Correlations {
    /// `values` holds the design's samples.
    pub fn new(design: Design, values: [Matrix; 2]) -> Self {
        let has_gaps = values.iter().any(Matrix::has_gaps);
        let of_group = |members: &Vec<usize>| {
            Self::new(design.of_samples(members), values.each_ref().map(|values| values.select_columns(members)))
        };
        let groups = design.groups.as_ref().map(|groups| Box::new(groups.each_ref().map(of_group)));
        let [sources, targets] = values.map(|values| Side::new(values, &design));
        Self { design, sources, targets, has_gaps, groups }
    }

    pub fn of_views(study: &Study, views: [usize; 2], design: Design) -> Self {
        let values = views.map(|v| design.values_of(&study.views[v]));
        Self::new(design, values)
    }

    /// The residual ranks of the sources, and of the targets.
    pub(super) fn ranks(&self) -> [&Matrix; 2] {
        [self.sources.ranks.zero_filled(), self.targets.ranks.zero_filled()]
    }

    /// Sets one pair's correlation and its number of samples.
    pub fn measure(&self, source: usize, target: usize, scores: &mut Scores) {
        let tile = self.between(&[source], &[target]);
        scores.correlation = tile.correlations[(0, 0)];
        scores.samples = tile.samples[(0, 0)] as u32;
    }

    /// One pair as a plain association with the statistic `z`: nothing but the covariates is removed.
    pub fn association(&self, source: usize, target: usize, z: f32) -> Scores {
        let mut scores = Scores { z: Some(z), ..Scores::default() };
        self.measure(source, target, &mut scores);
        scores.specific_correlation = scores.correlation;
        scores.standard_error = self.standard_error((source, target), scores.samples as f32, 0);
        scores.z = scores.standard_error.and(scores.z);
        scores
    }

    /// Of Fisher's z of a pair's correlation, given the covariates and so many `factors`. With neither, and
    /// independent samples, it is 1 / √(n − 3). `None` where the pair's `samples` are too few.
    pub fn standard_error(&self, (source, target): (usize, usize), samples: f32, factors: usize) -> Option<f32> {
        // A subset of the samples has no more than its share of the covariates' levels.
        let degrees_of_freedom = samples * self.design.degrees_of_freedom() / self.design.samples.len() as f32;
        if degrees_of_freedom.round() < LEAST_DEGREES_OF_FREEDOM {
            return None;
        }
        let mut effective = degrees_of_freedom - factors as f32;
        if self.design.repeats.is_some() {
            let shared = dot(self.sources.autocovariances.row(source), self.targets.autocovariances.row(target));
            effective /= design_effect(shared, self.design.baseline);
        }
        Some((effective - 2.0).max(1.0).sqrt().recip())
    }

    /// `None` unless the design has two groups. NaN in a group that has too few samples of the pair.
    pub fn within_groups(&self, source: usize, target: usize) -> Option<[f32; 2]> {
        let groups = self.groups.as_ref()?;
        Some(groups.each_ref().map(|group| group.of_pair(source, target)))
    }

    fn of_pair(&self, source: usize, target: usize) -> f32 {
        let (correlation, samples) = self.with_samples(source, target);
        let is_measured = !self.has_gaps || self.standard_error((source, target), samples, 0).is_some();
        if is_measured { correlation } else { f32::NAN }
    }

    /// One pair's correlation, and its number of samples.
    pub fn with_samples(&self, source: usize, target: usize) -> (f32, f32) {
        if !self.sources.ranks.gaps()[source].is_empty() || !self.targets.ranks.gaps()[target].is_empty() {
            let tile = self.between(&[source], &[target]);
            return (tile.correlations[(0, 0)], tile.samples[(0, 0)]);
        }
        let [sources, targets] = self.ranks();
        (dot(sources.row(source), targets.row(target)).clamp(-1.0, 1.0), self.design.samples.len() as f32)
    }

    /// The numbers of sources and of targets.
    pub fn features(&self) -> [usize; 2] {
        self.ranks().map(Matrix::height)
    }

    /// The features of the first view, in runs that are scored together.
    pub fn tiles(&self) -> Vec<Range<usize>> {
        let [sources, targets] = self.features();
        let height = (TILE_PAIRS / targets).clamp(LEAST_TILE_ROWS, MOST_TILE_ROWS);
        (0..sources).step_by(height).map(|start| start..sources.min(start + height)).collect()
    }

    /// With every target.
    pub fn of_sources(&self, sources: Range<usize>) -> Tile {
        self.tile(self.sources.ranks.slice(sources), &self.targets.ranks)
    }

    pub fn between(&self, sources: &[usize], targets: &[usize]) -> Tile {
        self.tile(self.sources.ranks.select_rows(sources).all(), &self.targets.ranks.select_rows(targets))
    }

    fn tile(&self, sources: ObservedRows, targets: &Observed) -> Tile {
        let mut tile = Tile {
            correlations: sources.zero_filled.dots(targets.zero_filled()),
            samples: Matrix::filled(sources.gaps.len(), targets.height(), self.design.samples.len() as f32),
        };
        if self.has_gaps {
            tile.allow_for_gaps(sources, targets);
        }
        tile.correlations = tile.correlations.map(|r| r.clamp(-1.0, 1.0));
        tile
    }
}

impl Tile {
    /// Each profile has mean 0 and length 1 over its own samples. This makes it so over those that both have.
    fn allow_for_gaps(&mut self, sources: ObservedRows, targets: &Observed) {
        for columns in runs(targets.height(), TARGETS_AT_ONCE) {
            let part = targets.slice(columns.clone());
            let sums = SharedSums::new(sources, part);
            let source_squares = shared_squares(sources, part);
            let target_squares = shared_squares(part, sources);
            for i in 0..sums.samples.height() {
                self.samples.row_mut(i)[columns.clone()].copy_from_slice(sums.samples.row(i));
                for (j, r) in self.correlations.row_mut(i)[columns.clone()].iter_mut().enumerate() {
                    let samples = sums.samples[(i, j)].max(1.0);
                    let of_source = source_squares[(i, j)] - sums.of_sources[(i, j)].powi(2) / samples;
                    let of_target = target_squares[(j, i)] - sums.of_targets[(i, j)].powi(2) / samples;
                    let varies = of_source.min(of_target) > LEAST_SHARED_SQUARES;
                    *r = if varies { (*r - sums.product_of_means(i, j)) / (of_source * of_target).sqrt() } else { 0.0 };
                }
            }
        }
    }
}

/// Sources by targets: sums over the samples that each pair shares, of profiles with mean 0.
pub struct SharedSums {
    samples: Matrix,
    of_sources: Matrix,
    of_targets: Matrix,
}

impl SharedSums {
    pub fn new(sources: ObservedRows, targets: ObservedRows) -> Self {
        let source_presence = sources.presence();
        let target_presence = targets.presence();
        let zeros = || Matrix::zeros(sources.gaps.len(), targets.gaps.len());
        let samples = if sources.has_gaps() && targets.has_gaps() {
            source_presence.all().dots(&target_presence)
        } else {
            let count = |i: usize, j: usize| source_presence.width() - sources.gaps[i].len() - targets.gaps[j].len();
            Matrix::from_fn(sources.gaps.len(), targets.gaps.len(), |i, j| count(i, j) as f32)
        };
        Self {
            samples,
            of_sources: if targets.has_gaps() { sources.zero_filled.dots(&target_presence) } else { zeros() },
            of_targets: if sources.has_gaps() { source_presence.all().dots(targets.zero_filled) } else { zeros() },
        }
    }

    /// The part of a pair's inner product that is due to its means. Two features that are both high in the only
    /// samples that they share are not related by that.
    pub fn product_of_means(&self, source: usize, target: usize) -> f32 {
        let cell = (source, target);
        self.of_sources[cell] * self.of_targets[cell] / self.samples[cell].max(1.0)
    }
}

/// Each own row's sum of squares in the samples of each other row.
fn shared_squares(own: ObservedRows, others: ObservedRows) -> Matrix {
    let squares = own.zero_filled.map(|x| x * x);
    if others.has_gaps() {
        return squares.all().dots(&others.presence());
    }
    let totals: Vec<f32> = squares.rows().map(|row| row.iter().sum()).collect();
    Matrix::from_fn(own.gaps.len(), others.gaps.len(), |i, _| totals[i])
}
