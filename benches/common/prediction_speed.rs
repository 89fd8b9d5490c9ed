//! The time of training DeepIMV: beside the published model, and at size.

use super::{data, python, study, time, versus};
use crate::harness::*;
use crate::link_speed::{REPEATS, median};
use omilink::internal::simulation::{Simulated, Simulation};
use omilink::internal::study::Entity;

pub fn deepimv() {
    println!("| study | whole process | baseline fit | ratio |");
    for (name, target) in [("tcga_pancan", "mortality_1y"), ("ccle", "panobinostat")] {
        let lab = Lab::new();
        let path = study(name);
        let baseline = python(&lab, &data("tools/peer_deepimv.py"), &[&path]);
        let args = ["train", "deepimv", &path, "--target", target, "--split", "split0"];
        let ours = median((0..REPEATS).map(|_| time(&Lab::new(), &args)).collect());
        versus(name, &ours, baseline("fit_s"));
    }
    for (samples, features) in [(8_500, 400), (85_000, 400), (1_000, 2_000), (1_000, 20_000)] {
        let lab = Lab::new();
        lab.hold(&four_views(samples, features));
        let found = time(&lab, &["train", "deepimv", "study.toml", "--target", "response", "--split", "split"]);
        println!("| simulated, {samples} samples, {features} features in the widest view | {found} | | |");
    }
}

/// With a column `split`.
fn four_views(samples: usize, genes: usize) -> Simulated {
    let views = vec![
        (Entity::Gene, genes, 20),
        (Entity::MicroRna, 300, 20),
        (Entity::Protein, 120, 8),
        (Entity::Feature, 147, 8),
    ];
    let mut simulated = Simulation { samples, views, ..Simulation::default() }.generate();
    let roles = ["train", "train", "train", "val", "test"].into_iter().cycle().take(samples);
    simulated.study.samples.columns.insert("split".into(), roles.map(Into::into).collect());
    simulated
}
