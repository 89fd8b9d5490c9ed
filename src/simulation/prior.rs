//! A simulated view's prior, which mostly joins members of one module.

use super::{Shape, Simulation};
use crate::numeric::random::Rng;
use crate::study::{Edge, Entity, Membership, Prior, Relations};
use rand::RngExt;

/// Enough to join nearly all of a module into one piece.
const EDGES_PER_MEMBER: usize = 3;

impl Simulation {
    pub(super) fn prior(&self, view: &str, shape: Shape, rng: &mut Rng) -> Prior {
        let modules = self.shared_modules + self.private_modules;
        let members = (modules * shape.module_size).min(shape.features);
        let edges = self.edges(members, shape, rng);
        let relations = match shape.entity {
            Entity::Drug => Relations::Mechanism((0..members).map(|member| mechanism(member, shape)).collect()),
            Entity::Gene => Relations::Regulation(edges),
            _ => Relations::Similarity(edges),
        };
        Prior { source: format!("{view}_prior.tsv"), derived: false, relations }
    }

    /// The first so many features are the `members` of modules.
    fn edges(&self, members: usize, shape: Shape, rng: &mut Rng) -> Vec<Edge> {
        let Shape { features, module_size, .. } = shape;
        let mut edges = Vec::new();
        for member in 0..members {
            let first_of_module = member / module_size * module_size;
            for _ in 0..EDGES_PER_MEMBER {
                let mut source = member;
                let mut target = (first_of_module + rng.random_range(0..module_size)).min(features - 1);
                if rng.random_bool(self.random_edges) {
                    source = rng.random_range(0..features);
                    target = rng.random_range(0..features);
                }
                if source != target {
                    edges.push(Edge { source, target, weight: 1.0, sign: 0 });
                }
            }
        }
        edges
    }
}

/// Each module of drugs is one class.
fn mechanism(feature: usize, shape: Shape) -> Membership {
    Membership { class: format!("simulated mechanism {}", feature / shape.module_size + 1), feature }
}
