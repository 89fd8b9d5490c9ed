//! The stand-in prior of a view that has none: each feature's most rank-correlated features.

use super::{Edge, Prior, Relations, View};
use crate::hashing::fingerprint;
use crate::numeric::neighbours::{MOST_EXACT, nearest};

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

impl View {
    /// The relations of its priors, or about as many as its co-expression graph will have.
    pub fn prior_relations(&self) -> usize {
        if self.priors.is_empty() { NEIGHBOURS * self.features.len() } else { self.priors.iter().map(Prior::len).sum() }
    }

    /// A rough forecast of the time on one core to derive its graph, if it needs one.
    pub fn coexpression_seconds(&self) -> f64 {
        let features = self.features.len();
        let comparisons = (features * features.min(MOST_EXACT)) as f64;
        if self.priors.is_empty() { comparisons * (5e-10 + 1.5e-11 * self.samples.len() as f64) } else { 0.0 }
    }

    /// Of the co-expression graph together with the values that it was derived from.
    pub fn coexpression_hash(&self) -> Option<String> {
        let graphs: Vec<&Prior> = self.priors.iter().filter(|prior| prior.is_coexpression()).collect();
        (!graphs.is_empty()).then(|| fingerprint(&(graphs, &self.values)))
    }

    /// `imported` is the hash as the import found it. Without one, the graph is derived again to compare.
    pub fn notice_edited_coexpression(&mut self, imported: Option<String>) {
        let Some(now) = self.coexpression_hash() else { return };
        let unedited = imported.unwrap_or_else(|| fingerprint(&([graph(self)].as_slice(), &self.values)));
        self.has_edited_coexpression = now != unedited;
    }
}
