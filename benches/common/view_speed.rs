//! The time of work on a single view: reading it beside pandas, and deriving its network beside scikit-learn.

use super::{peer, time, versus};
use crate::harness::*;
use crate::timing::seconds_of;
use itertools::Itertools;
use omilink::internal::numeric::{Matrix, random};
use omilink::internal::simulation::Simulated;
use omilink::internal::study::{Study, View};
use rand::RngExt;
use std::collections::HashSet;

const GENES: usize = 200;
const SAMPLES: usize = 300;
/// The first so many genes of the planted network regulate the others.
const REGULATORS: usize = 30;
const REGULATORS_OF_A_TARGET: usize = 2;

fn gene_id(gene: usize) -> String {
    format!("G{gene:05}")
}

/// Writes `genes.tsv`, and a `study.toml` with that one view.
fn write_view(lab: &Lab, values: Matrix) {
    let view = View {
        name: "genes".into(),
        features: (0..values.height()).map(gene_id).collect(),
        samples: (0..values.width()).map(|s| format!("s{s:05}")).collect(),
        values,
        ..View::default()
    };
    lab.hold(&Simulated { study: Study { views: vec![view], ..Study::default() }, ..Default::default() });
    lab.write("study.toml", "name = 'one'\n[views.genes]\nfile = 'genes.tsv'\n");
}

pub fn reading() {
    let lab = Lab::new();
    // Like log expression: a mean of 8, a deviation of 2, and four decimals.
    let as_expression = |x: f32| (x * 2e4 + 8e4).round() / 1e4;
    write_view(&lab, random::normal_matrix(20_000, 1_000, &mut random::stream(1, "bench", 0)).map(as_expression));
    for _ in 0..3 {
        let ours = seconds_of(|| lab.study());
        let theirs = peer(&lab, &["read", "genes.tsv"]);
        let whole = time(&lab, &["check", "study.toml"]);
        println!(
            "| a 20,000 x 1,000 TSV | {ours:.2} s | pandas.read_csv: {theirs:.2} s | {:.1}x | all of `check`: {whole} |",
            theirs / ours
        );
    }
}

/// The ids of a regulator and of its target.
type Edge = [String; 2];

/// Expression in which each target follows its regulators along a curve that saturates, and the true edges.
fn planted_network() -> (Matrix, HashSet<Edge>) {
    let rng = &mut random::stream(1, "bench", 0);
    let mut values = random::normal_matrix(GENES, SAMPLES, rng);
    let mut edges = HashSet::new();
    for target in REGULATORS..GENES {
        for _ in 0..REGULATORS_OF_A_TARGET {
            let source = rng.random_range(0..REGULATORS);
            let size: f32 = rng.random_range(0.4..1.2);
            let effect = if rng.random() { size } else { -size };
            for s in 0..SAMPLES {
                values[(target, s)] += effect * (1.5 * values[(source, s)]).tanh();
            }
            edges.insert([source, target].map(gene_id));
        }
    }
    (values, edges)
}

/// Of a table of edges, best first.
fn average_precision(table: &str, planted: &HashSet<Edge>) -> f64 {
    let rows = parse_tsv(table);
    let places = rows.iter().positions(|row| planted.contains(&[row["source"].clone(), row["target"].clone()]));
    let precisions = places.zip(1..).map(|(place, found)| f64::from(found) / (place + 1) as f64);
    precisions.sum::<f64>() / planted.len() as f64
}

pub fn network() {
    let lab = Lab::new();
    let (values, planted) = planted_network();
    write_view(&lab, values);
    let ours = time(&lab, &["prior", "grn", "study.toml", "--top-k", &(GENES - 1).to_string()]);
    let theirs = peer(&lab, &["trees", "genes.tsv", &GENES.to_string(), "peer.tsv"]);
    versus(&format!("`prior grn`, {GENES} genes x {SAMPLES} samples, against scikit-learn"), &ours, theirs);
    let our_precision = average_precision(&lab.read("output"), &planted);
    let their_precision = average_precision(&lab.read("peer.tsv"), &planted);
    println!("Average precision: {our_precision:.3} against {their_precision:.3}.");
}
