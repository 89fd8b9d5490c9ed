//! The graph half of the encoder: weighted propagation over a view's prior, done once.
//!
//! With A the weighted adjacency, D the degrees of A + I, and X the attributes:
//! - GCN: personalised PageRank over D^-½ (A + I) D^-½, restarting at X with chance 0.1.
//! - GraphSAGE: X beside its mean over the same wide neighbourhood, by D^-1 (A + I).
//! - GIN: two rounds of (A + I) X, each row then scaled by 1 / √(1 + its mean square).
//!
//! Time: O(edges × attributes).

use super::attributes::Attributes;
use crate::numeric::sparse::Sparse;
use crate::numeric::{Matrix, dot, random};
use crate::study::{Connection, Study, View};
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const RESTART: f32 = 0.1;
const HOPS: usize = 10;
/// Features are hidden in this many groups to see each from outside.
const HIDDEN_GROUPS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Encoder {
    Gcn,
    #[serde(alias = "graphsage")]
    Sage,
    Gin,
}

pub struct Inputs {
    pub views: Vec<ViewInputs>,
    /// `unit × a·b + chance`, of two rows of `neighbourhood`, is their mean squared correlation.
    pub unit: f32,
    pub chance: f32,
}

pub struct ViewInputs {
    pub attributes: Matrix,
    /// What the encoder's weights see.
    pub aggregated: Matrix,
    /// The same without the feature's own measurements, where the view has a given prior.
    pub from_outside: Option<Matrix>,
    /// The mean attributes of each feature's neighbourhood.
    pub neighbourhood: Matrix,
    pub edges: Vec<Connection>,
}

fn page_rank(step: &Sparse, start: &Matrix) -> Matrix {
    let step = step.map(|_, _, weight| (1.0 - RESTART) * weight);
    let mut current = start.clone();
    let mut next = start.clone();
    for _ in 0..HOPS {
        next.update(|i, row| {
            row.iter_mut().zip(start.row(i)).for_each(|(x, own)| *x = RESTART * own);
            step.add_product_row(i, &current, row);
        });
        std::mem::swap(&mut current, &mut next);
    }
    current
}

/// `graph` has self-loops.
fn neighbourhood_mean(graph: &Sparse, attributes: &Matrix) -> Matrix {
    let degrees = graph.row_sums();
    page_rank(&graph.map(|i, _, weight| weight / degrees[i]), attributes)
}

impl Encoder {
    fn aggregate(self, graph: &Sparse, attributes: &Matrix) -> Matrix {
        match self {
            Self::Gcn => {
                let degrees = graph.row_sums();
                page_rank(&graph.map(|i, j, weight| weight / (degrees[i] * degrees[j]).sqrt()), attributes)
            }
            Self::Sage => Matrix::side_by_side(&[attributes, &neighbourhood_mean(graph, attributes)]),
            Self::Gin => {
                let after_one_round = bounded_sums(graph, attributes);
                bounded_sums(graph, &after_one_round)
            }
        }
    }

    /// Each feature's row comes from a pass in which its own group's attributes are zero.
    fn aggregate_from_outside(self, graph: &Sparse, attributes: &Matrix, rng: &mut random::Rng) -> Matrix {
        let places = random::permutation(attributes.height(), rng);
        let mut outside: Option<Matrix> = None;
        for group in 0..HIDDEN_GROUPS {
            let members = places.iter().positions(|place| place % HIDDEN_GROUPS == group).collect_vec();
            let mut others_only = attributes.clone();
            for &member in &members {
                others_only.row_mut(member).fill(0.0);
            }
            let seen = self.aggregate(graph, &others_only);
            let outside = outside.get_or_insert_with(|| Matrix::zeros(seen.height(), seen.width()));
            for &member in &members {
                outside.row_mut(member).copy_from_slice(seen.row(member));
            }
        }
        outside.expect("there is at least one group")
    }
}

/// One round of GIN.
fn bounded_sums(graph: &Sparse, attributes: &Matrix) -> Matrix {
    let mut sums = graph.times(attributes);
    sums.update(|_, row| {
        let mean_square = dot(row, row) / row.len() as f32;
        let scale = (1.0 + mean_square).sqrt();
        row.iter_mut().for_each(|x| *x /= scale);
    });
    sums
}

pub fn prepare(study: &Study, encoder: Encoder, seed: u64) -> Inputs {
    let Attributes { views: by_view, unit, chance } = Attributes::new(study, seed);
    let of_view = |(v, attributes): (usize, Matrix)| {
        let rng = &mut random::stream(seed, "hidden groups", v);
        ViewInputs::new(&study.views[v], attributes, encoder, rng)
    };
    Inputs { views: by_view.into_par_iter().enumerate().map(of_view).collect(), unit, chance }
}

impl ViewInputs {
    fn new(view: &View, attributes: Matrix, encoder: Encoder, rng: &mut random::Rng) -> Self {
        let given = view.given_network();
        let from_outside = given
            .has_edges()
            .then(|| encoder.aggregate_from_outside(&given.adjacency().with_self_loops(), &attributes, rng));
        drop(given);
        let network = view.network();
        let graph = network.adjacency().with_self_loops();
        Self {
            aggregated: encoder.aggregate(&graph, &attributes),
            from_outside,
            neighbourhood: neighbourhood_mean(&graph, &attributes),
            edges: network.edges().collect(),
            attributes,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::Network;

    fn path(second_weight: f32) -> Sparse {
        Network::new(3, [Connection::new(0, 1, 1.0), Connection::new(1, 2, second_weight)])
            .adjacency()
            .with_self_loops()
    }

    #[test]
    fn gcn_matches_the_dense_series() {
        let x = Matrix::new(3, 1, vec![1.0, 0.0, -2.0]);
        let degrees = [2.0f32, 2.5, 1.5];
        let weights = [[1.0, 1.0, 0.0], [1.0, 1.0, 0.5], [0.0, 0.5, 1.0]];
        let step = Matrix::from_fn(3, 3, |i, j| weights[i][j] / (degrees[i] * degrees[j]).sqrt());
        let expected = (0..10)
            .fold(x.clone(), |h, _| Matrix::from_fn(3, 1, |i, _| 0.1 * x[(i, 0)] + 0.9 * step.times(&h)[(i, 0)]));
        let found = Encoder::Gcn.aggregate(&path(0.5), &x);
        assert!(found.data().iter().zip(expected.data()).all(|(a, b)| (a - b).abs() < 1e-6));
    }

    #[test]
    fn every_encoder_uses_weights_and_can_hide_a_feature_from_itself() {
        let attributes = |own: f32| Matrix::new(3, 1, vec![1.0, own, -2.0]);
        for encoder in [Encoder::Gcn, Encoder::Sage, Encoder::Gin] {
            assert_ne!(
                encoder.aggregate(&path(0.5), &attributes(0.0)),
                encoder.aggregate(&path(1.0), &attributes(0.0))
            );
            let outside =
                |own| encoder.aggregate_from_outside(&path(1.0), &attributes(own), &mut random::stream(1, "test", 0));
            assert_eq!(outside(0.0).row(1), outside(9.0).row(1));
            assert_ne!(outside(0.0).row(0), outside(9.0).row(0));
        }
    }
}
