//! Spearman's correlation of any pair of two views, given the covariates.

use super::Scores;
use super::design::Design;
use crate::numeric::{Matrix, Rows, dot, stats};
use crate::study::Study;
use std::ops::Range;

const TILE_PAIRS: usize = 1 << 17;
/// A thinner tile spends its time reading the other view.
const LEAST_TILE_ROWS: usize = 96;
const MOST_TILE_ROWS: usize = 1024;

pub struct Correlations {
    pub design: Design,
    /// Residual ranks of length 1.
    pub(super) ranks: [Matrix; 2],
    /// 1 where a value is present, if any is missing.
    observed: Option<[Matrix; 2]>,
    /// The same within each group of a contrast.
    groups: Option<Box<[Self; 2]>>,
}

/// Sources by targets.
pub struct Tile {
    pub correlations: Matrix,
    /// How many samples have both values.
    pub samples: Matrix,
}

impl Correlations {
    /// `values` holds the design's samples.
    pub fn new(design: Design, values: [Matrix; 2]) -> Self {
        let has_gaps = values.iter().any(Matrix::has_gaps);
        let observed = has_gaps.then(|| values.each_ref().map(|values| values.map(|x| f32::from(!x.is_nan()))));
        let of_group = |members: &Vec<usize>| {
            Self::new(design.of_samples(members), values.each_ref().map(|values| values.select_columns(members)))
        };
        let groups = design.groups.as_ref().map(|groups| Box::new(groups.each_ref().map(of_group)));
        let mut ranks = values;
        for side in &mut ranks {
            side.update(|_, row| {
                row.copy_from_slice(&stats::ranks(row));
                design.residualise(row);
            });
        }
        Self { design, ranks, observed, groups }
    }

    pub fn of_views(study: &Study, views: [usize; 2], design: Design) -> Self {
        let values = views.map(|v| design.values_of(&study.views[v]));
        Self::new(design, values)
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
        let of_group = |group: &Self| match group.observed {
            None => dot(group.ranks[0].row(source), group.ranks[1].row(target)).clamp(-1.0, 1.0),
            Some(_) => group.between(&[source], &[target]).correlations[(0, 0)],
        };
        self.groups.as_ref().map(|groups| groups.each_ref().map(of_group))
    }

    pub fn features(&self) -> [usize; 2] {
        self.ranks.each_ref().map(Matrix::height)
    }

    /// The features of the first view, in runs that are scored together.
    pub fn tiles(&self) -> Vec<Range<usize>> {
        let [sources, targets] = self.features();
        let height = (TILE_PAIRS / targets).clamp(LEAST_TILE_ROWS, MOST_TILE_ROWS);
        (0..sources).step_by(height).map(|start| start..sources.min(start + height)).collect()
    }

    /// With every target.
    pub fn of_sources(&self, sources: Range<usize>) -> Tile {
        let observed = self.observed.as_ref().map(|[first, second]| [first.slice(sources.clone()), second.all()]);
        self.tile([self.ranks[0].slice(sources), self.ranks[1].all()], observed)
    }

    pub fn between(&self, sources: &[usize], targets: &[usize]) -> Tile {
        let chosen = |[first, second]: &[Matrix; 2]| [first.select_rows(sources), second.select_rows(targets)];
        let ranks = chosen(&self.ranks);
        let observed = self.observed.as_ref().map(chosen);
        self.tile(ranks.each_ref().map(Matrix::all), observed.as_ref().map(|both| both.each_ref().map(Matrix::all)))
    }

    fn tile(&self, [sources, targets]: [Rows; 2], observed: Option<[Rows; 2]>) -> Tile {
        let products = sources.dots(targets);
        let Some([source_observed, target_observed]) = observed else {
            let samples = Matrix::filled(products.height(), products.width(), self.design.samples.len() as f32);
            return Tile { correlations: products.map(|r| r.clamp(-1.0, 1.0)), samples };
        };
        // Each profile has length 1 over its own samples; rescale to those that both have.
        let source_squares = sources.map(|x| x * x).all().dots(target_observed);
        let target_squares = source_observed.dots(&targets.map(|x| x * x));
        let correlations = Matrix::from_fn(products.height(), products.width(), |i, j| {
            let lengths = (source_squares[(i, j)] * target_squares[(i, j)]).max(1e-12).sqrt();
            (products[(i, j)] / lengths).clamp(-1.0, 1.0)
        });
        Tile { correlations, samples: source_observed.dots(target_observed) }
    }
}
