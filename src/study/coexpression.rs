//! The stand-in prior of a view that has none: each feature's most rank-correlated features.

use super::{Edge, Prior, Relations, View};
use crate::hashing::fingerprint;
use crate::numeric::neighbours::{MOST_EXACT, nearest};
use crate::numeric::random;

const NEIGHBOURS: usize = 10;
/// A random choice of so many samples gives each correlation to ±0.016, which is enough to choose neighbours by.
const MOST_SAMPLES: usize = 4096;
/// A smaller correlation is rounding error, as with a constant feature.
const LEAST_CORRELATION: f32 = 1e-3;
/// On one core, for the forecast: comparing two features, and each sample that this takes.
const SECONDS_PER_COMPARISON: f64 = 5e-10;
const SECONDS_PER_PRODUCT: f64 = 1.5e-11;

pub fn graph(view: &View) -> Prior {
    let samples = random::subset(view.samples.len(), MOST_SAMPLES, &mut random::stream(0, "co-expression", 0));
    let ranks = view.unit_ranks(&samples);
    let mut edges = Vec::new();
    for (source, neighbours) in nearest(&ranks, &ranks, NEIGHBOURS, f32::abs).into_iter().enumerate() {
        for (target, r) in neighbours {
            if r.abs() > LEAST_CORRELATION {
                edges.push(Edge { source, target, weight: r.abs().min(1.0), sign: r.signum() as i8 });
            }
        }
    }
    let relations = Relations::Similarity(edges);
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
        let samples = self.samples.len().min(MOST_SAMPLES) as f64;
        if self.priors.is_empty() {
            comparisons * (SECONDS_PER_COMPARISON + SECONDS_PER_PRODUCT * samples)
        } else {
            0.0
        }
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
