//! `prior grn`, which derives a regulatory network.

use crate::harness::*;
use itertools::Itertools;
use omilink::internal::numeric::random;
use omilink::internal::simulation::Simulated;
use omilink::internal::study::{Edge, Entity, Relations, Study, View};

const GENES: usize = 40;
/// Each later gene follows one of the first so many.
const REGULATORS: usize = 10;
const SAMPLES: usize = 150;

fn planted_edge(target: usize) -> Edge {
    let sign = if target.is_multiple_of(3) { -1 } else { 1 };
    Edge { source: target % REGULATORS, target, weight: 1.0, sign }
}

fn genes_that_follow(edges: &[Edge]) -> View {
    let mut values = random::normal_matrix(GENES, SAMPLES, &mut random::stream(1, "test", 0));
    for (edge, s) in edges.iter().cartesian_product(0..SAMPLES) {
        values[(edge.target, s)] += 1.5 * f32::from(edge.sign) * values[(edge.source, s)].tanh();
    }
    // Numbers of equal length keep their order when the ids are sorted.
    let features = (10..10 + GENES).map(|i| format!("G{i}")).collect();
    let samples = (100..100 + SAMPLES).map(|s| format!("s{s}")).collect();
    View { name: "genes".into(), entity: Entity::Gene, features, samples, values, ..View::default() }
}

#[test]
fn tree_ensembles_recover_a_simulated_network_with_its_signs() {
    let planted = (REGULATORS..GENES).map(planted_edge).collect_vec();
    let view = genes_that_follow(&planted);
    let lab = Lab::new();
    lab.write("regulators.txt", view.features[..REGULATORS].join("\n"));
    let study = Study { name: "grn".into(), views: vec![view], ..Study::default() };
    lab.hold(&Simulated { study, ..Simulated::default() });
    lab.edit("study.toml", |text| text.replace("samples = \"samples.tsv\"", ""));
    lab.write("grn.tsv", lab.out(&["prior", "grn", "study.toml", "--regulators", "regulators.txt", "--top-k", "1"]));
    lab.edit("study.toml", |text| text + "priors = [{ kind = 'regulation', file = 'grn.tsv', derived = true }]");
    let Relations::Regulation(found) = &lab.study().views[0].priors[0].relations else { panic!() };
    assert!(planted.iter().all(|edge| found.iter().any(|other| Edge { weight: 1.0, ..*other } == *edge)));
}
