//! The stand-in prior of a view that has none: each feature's most rank-correlated features.

use super::{Edge, Prior, Relations, View};
use crate::numeric::neighbours::nearest;

const NEIGHBOURS: usize = 10;

pub fn graph(view: &View) -> Prior {
    let ranks = view.unit_ranks(&(0..view.samples.len()).collect::<Vec<_>>());
    let neighbours = nearest(&ranks, &ranks, NEIGHBOURS, f32::abs).into_iter().enumerate();
    let edges = neighbours.flat_map(|(source, nearest)| {
        let correlated = nearest.into_iter().filter(|(_, r)| r.abs() > 1e-3);
        correlated.map(move |(target, r)| Edge { source, target, weight: r.abs().min(1.0), sign: r.signum() as i8 })
    });
    let relations = Relations::Similarity(edges.collect());
    let mut prior = Prior { source: Prior::COEXPRESSION.into(), derived: true, relations };
    prior.sort();
    prior
}
