//! Measures what docs/results.md reports: `./x bench quality [SECTION...]`.
//!
//! The sections other than `simulations`, `ablation` and `regulator` need the real studies under `OMILINK_DATA`.

#[path = "common/direct.rs"]
mod direct;
#[path = "../tests/common/planting.rs"]
mod planting;
#[path = "common/predictions.rs"]
mod predictions;
#[path = "common/questions.rs"]
mod questions;
#[path = "common/sections.rs"]
mod sections;
#[path = "../tests/common/statistics.rs"]
mod statistics;

use itertools::Itertools;
use omilink::internal::bayrel::Encoder;
use omilink::internal::links::evaluation::{Figures, recover};
use omilink::internal::links::{Ablation, Given, Question, Scorer, Settings, Task, comparison};
use omilink::internal::numeric::{random, stats};
use omilink::internal::reading::{read_pairs, read_study};
use omilink::internal::simulation::{Simulated, Simulation};
use omilink::internal::study::{Entity, KnownSet, Study};
use omilink::internal::work::Work;
use rayon::prelude::*;
use statistics::{all_pairs, assess, shuffle, train};
use std::path::PathBuf;

const STUDIES: u64 = 10;
const TARGETS: [(&str, &str); 7] = [
    ("tcga_pancan", "mortality_1y"),
    ("ccle", "irinotecan"),
    ("ccle", "panobinostat"),
    ("ccle", "lapatinib"),
    ("ccle", "plx4720"),
    ("rosmap", "alzheimers"),
    ("handwritten", "digit"),
];

fn shared(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("OMILINK_DATA").expect("OMILINK_DATA names the folder of real studies")).join(path)
}

fn data(path: &str) -> PathBuf {
    shared("data").join(path)
}

fn real(name: &str) -> Study {
    let mut study = read_study(&data(&format!("{name}/study.toml"))).unwrap();
    study.derive_missing_priors();
    study
}

fn seeded(seed: u64) -> Settings {
    Settings { seed, ..Settings::default() }
}

fn mean(values: impl Iterator<Item = f64>) -> f32 {
    stats::mean(values.map(|value| value as f32))
}

fn report(name: &str, design: &Simulation, settings: &Settings, adapt: fn(&mut Simulated)) {
    let found = assess(design, STUDIES, settings, adapt);
    println!(
        "| {name} | {:.3} | {:.3} | {:.3} | {:.3} |",
        found.false_share,
        found.power,
        found.spearman_power,
        found.calibration.error()
    );
}

fn simulations() {
    println!("| simulation | false discovery proportion | power | Spearman's power | calibration error |");
    let base = Simulation::default;
    let designs = [
        ("modules, 60 samples", base()),
        ("wholly random prior", Simulation { random_edges: 1.0, ..base() }),
        ("30 samples", Simulation { samples: 30, ..base() }),
        ("500 samples", Simulation { samples: 500, ..base() }),
        ("heavy tails", Simulation { heavy_tails: true, ..base() }),
        ("30 lone pairs as well", Simulation { lone_pairs: 30, ..base() }),
        (
            "modules of 4 and 15 features",
            Simulation { views: vec![(Entity::MicroRna, 48, 4), (Entity::Gene, 300, 15)], ..base() },
        ),
        ("30 lone pairs only", Simulation { lone_pairs: 30, shared_modules: 0, ..base() }),
        (
            "25 small modules",
            Simulation {
                views: vec![(Entity::MicroRna, 250, 6), (Entity::Gene, 900, 12)],
                shared_modules: 25,
                ..base()
            },
        ),
    ];
    designs.iter().for_each(|(name, design)| report(name, design, &seeded(1), |_| {}));
    report("no prior", &base(), &seeded(1), |simulated| {
        simulated.study.views.iter_mut().for_each(|view| view.priors.clear())
    });
}

fn ablation() {
    println!("| variant | false discovery proportion | power | Spearman's power | calibration error |");
    let variants = [
        ("random embeddings", Settings { ablation: Ablation::Embeddings, ..seeded(1) }),
        ("no modules", Settings { ablation: Ablation::Modules, ..seeded(1) }),
        ("GraphSAGE", Settings { encoder: Encoder::Sage, ..seeded(1) }),
        ("GIN", Settings { encoder: Encoder::Gin, ..seeded(1) }),
    ];
    variants.iter().for_each(|(name, settings)| report(name, &Simulation::default(), settings, |_| {}));
}

fn shuffles() {
    println!(
        "| study | links | of 10 shuffles, runs with any pair at q <= 0.05 | pairs at probability >= 0.9 in each |"
    );
    for (links, name) in [Question::Direct, Question::Associated].into_iter().cartesian_product(["cf", "aml", "gdsc"]) {
        let mut study = real(name);
        let one = |index: usize| {
            shuffle(&mut study, 0, index);
            let model = train(&mut study, Settings { links, ..seeded(1) });
            (
                model.selection.passing > 0,
                all_pairs(&study, &model).iter().filter(|link| link.scores.probability >= 0.9).count(),
            )
        };
        let (any, sure): (Vec<bool>, Vec<usize>) = (0..10).map(one).unzip();
        println!("| {name} | {} | {} | {sure:?} |", links.name(), any.iter().filter(|any| **any).count());
    }
}

fn recovery() {
    println!("| study | ranking | sensitivity at 0.1 / 0.2 / 0.3 / 0.4 | AUROC | matched AUROC | pos@97 |");
    let groups = read_pairs(&data("cf/microbe_groups.tsv")).unwrap();
    for name in ["cf", "aml", "gdsc", "brca"] {
        let mut study = real(name);
        let models = [1, 2, 3].map(|seed| train(&mut study, Settings { links: Question::Associated, ..seeded(seed) }));
        let scorers = models.each_ref().map(|model| Scorer::new(&study, model).unwrap());
        let by_seed = scorers.each_ref().map(|scorer| recover(scorer, &groups).unwrap().remove(0).rankings);
        for r in 0..by_seed[0].len() {
            let over_seeds =
                |figure: &dyn Fn(&Figures) -> f64| mean(by_seed.iter().map(|rankings| figure(&rankings[r])));
            let sensitivity =
                [1, 3, 5, 6].map(|d| format!("{:.1}", over_seeds(&|figures| figures.sensitivity[d]))).join(" / ");
            let positive = over_seeds(&|figures| figures.positive_accuracy.get(1).copied().unwrap_or(f64::NAN));
            let [auroc, matched] = [over_seeds(&|figures| figures.auroc), over_seeds(&|figures| figures.matched_auroc)];
            println!(
                "| {name} | {} | {sensitivity} | {auroc:.2} | {matched:.2} | {positive:.1} |",
                by_seed[0][r].ranking
            );
        }
        println!(
            "{name}, seeds 1 and 2: {}",
            serde_json::json!(comparison::compare([&scorers[0], &scorers[1]]).unwrap())
        );
    }
}

/// Also leaves each fold's given links in target/folds, for scoring the baselines on the same folds.
fn learning() {
    println!("| study | average precision on five folds of hidden links | mean |");
    std::fs::create_dir_all("target/folds").unwrap();
    for name in ["aml", "gdsc", "brca"] {
        let study = real(name);
        let (all, [a, b]) = (&study.known[0], study.known[0].views.map(|v| &study.views[v].features));
        let places = random::permutation(all.links.len(), &mut random::stream(0, "hidden links", 0));
        let one = |fold: usize| {
            let links = all
                .links
                .iter()
                .zip(&places)
                .filter(|(_, place)| *place % 5 != fold)
                .map(|(link, _)| link.clone())
                .collect_vec();
            let rows = links.iter().map(|link| format!("{}\t{}\n", a[link.source], b[link.target]));
            std::fs::write(format!("target/folds/{name}-{fold}.tsv"), format!("source\ttarget\n{}", rows.format("")))
                .unwrap();
            let given = Given { teacher: Some(KnownSet { links, ..all.clone() }), ..Given::default() };
            let task = Task::new(&study, seeded(1), given).unwrap();
            let model = task.train(&study, tch::Device::Cpu, Work::IN_MEMORY).unwrap().unwrap();
            recover(&Scorer::new(&study, &model).unwrap(), &[]).unwrap()[0].rankings[1].average_precision
        };
        let precisions = (0..5).map(one).collect_vec();
        println!("| {name} | {precisions:.3?} | {:.3} |", mean(precisions.iter().copied()));
    }
}

fn main() {
    let own: &[sections::Section] = &[
        ("simulations", simulations),
        ("ablation", ablation),
        ("shuffles", shuffles),
        ("recovery", recovery),
        ("learning", learning),
    ];
    sections::run(
        &[direct::SECTIONS, own, questions::SECTIONS, predictions::SECTIONS].concat(),
        &["regulator", "simulations", "ablation"],
    );
}
