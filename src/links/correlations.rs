//! Spearman's correlation of any pair of two views, given the covariates.

use super::Scores;
use super::design::Design;
use crate::numeric::{Matrix, Rows, dot, runs, stats};
use crate::study::Study;
use itertools::Itertools;
use std::ops::Range;

/// About so many pairs make a tile, whose scores then stay in the cache.
const TILE_PAIRS: usize = 1 << 17;
/// A thinner tile spends its time reading the other view.
const LEAST_TILE_ROWS: usize = 96;
const MOST_TILE_ROWS: usize = 1024;
/// Where values are missing, so many targets are squared and masked at a time.
const TARGETS_AT_ONCE: usize = 512;
/// Keeps two features without a sample in common from dividing by zero.
const LEAST_SQUARED_LENGTHS: f32 = 1e-12;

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
    ranks: Matrix,
    /// The samples that each lacks.
    missing: Vec<Vec<u32>>,
}

/// Some consecutive ones.
#[derive(Clone, Copy)]
struct Part<'a> {
    ranks: Rows<'a>,
    missing: &'a [Vec<u32>],
}

/// Sources by targets.
pub struct Tile {
    pub correlations: Matrix,
    /// How many samples have both values.
    pub samples: Matrix,
}

impl Side {
    fn new(mut values: Matrix, design: &Design) -> Self {
        let missing = values.map_rows(|row| row.iter().positions(|x| x.is_nan()).map(|s| s as u32).collect());
        values.update(|_, row| {
            row.copy_from_slice(&stats::ranks(row));
            design.residualise(row);
        });
        Self { ranks: values, missing }
    }

    fn select(&self, features: &[usize]) -> Self {
        let missing = features.iter().map(|&feature| self.missing[feature].clone()).collect();
        Self { ranks: self.ranks.select_rows(features), missing }
    }

    fn part(&self, features: Range<usize>) -> Part<'_> {
        Part { ranks: self.ranks.slice(features.clone()), missing: &self.missing[features] }
    }
}

impl Part<'_> {
    /// 1 where a value is present, and else 0.
    fn observed(self) -> Matrix {
        let mut observed = self.ranks.map(|_| 1.0);
        for (row, missing) in observed.rows_mut().zip(self.missing) {
            for &sample in missing {
                row[sample as usize] = 0.0;
            }
        }
        observed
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
        [&self.sources.ranks, &self.targets.ranks]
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
        let degrees_of_freedom = scores.samples as f32 - self.design.basis.height() as f32 - 2.0;
        scores.specific_correlation = scores.correlation;
        scores.standard_error = Some(degrees_of_freedom.max(1.0).sqrt().recip());
        scores
    }

    /// `None` unless the design has two groups.
    pub fn within_groups(&self, source: usize, target: usize) -> Option<[f32; 2]> {
        let groups = self.groups.as_ref()?;
        Some(groups.each_ref().map(|group| group.of_pair(source, target)))
    }

    fn of_pair(&self, source: usize, target: usize) -> f32 {
        if self.has_gaps {
            return self.between(&[source], &[target]).correlations[(0, 0)];
        }
        dot(self.sources.ranks.row(source), self.targets.ranks.row(target)).clamp(-1.0, 1.0)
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
        self.tile(self.sources.part(sources), &self.targets)
    }

    pub fn between(&self, sources: &[usize], targets: &[usize]) -> Tile {
        self.tile(self.sources.select(sources).part(0..sources.len()), &self.targets.select(targets))
    }

    fn tile(&self, sources: Part, targets: &Side) -> Tile {
        let mut tile = Tile {
            correlations: sources.ranks.dots(&targets.ranks),
            samples: Matrix::filled(sources.missing.len(), targets.missing.len(), self.design.samples.len() as f32),
        };
        if self.has_gaps {
            tile.allow_for_gaps(sources, targets);
        }
        tile.correlations = tile.correlations.map(|r| r.clamp(-1.0, 1.0));
        tile
    }
}

impl Tile {
    /// Each profile has length 1 over its own samples. This rescales it to those that both have.
    fn allow_for_gaps(&mut self, sources: Part, targets: &Side) {
        let source_squares = sources.ranks.map(|x| x * x);
        let source_observed = sources.observed();
        for columns in runs(targets.missing.len(), TARGETS_AT_ONCE) {
            let part = targets.part(columns.clone());
            let target_observed = part.observed();
            let of_sources = source_squares.all().dots(&target_observed);
            let of_targets = source_observed.all().dots(&part.ranks.map(|x| x * x));
            let shared = source_observed.all().dots(&target_observed);
            for i in 0..shared.height() {
                self.samples.row_mut(i)[columns.clone()].copy_from_slice(shared.row(i));
                let correlations = &mut self.correlations.row_mut(i)[columns.clone()];
                for (r, of_source, of_target) in itertools::izip!(correlations, of_sources.row(i), of_targets.row(i)) {
                    *r /= (of_source * of_target).max(LEAST_SQUARED_LENGTHS).sqrt();
                }
            }
        }
    }
}
