//! The sections of the quality benchmark that measure associations, and links in shuffled samples.

use crate::sections::Section;
use crate::statistics::{all_pairs, assess, shuffle, train};
use crate::{real, seeded};
use itertools::Itertools;
use omilink::internal::bayrel::Encoder;
use omilink::internal::links::{Ablation, Question, Settings};
use omilink::internal::simulation::{Simulated, Simulation};
use omilink::internal::study::Entity;

pub const SECTIONS: &[Section] = &[("simulations", simulations), ("ablation", ablation), ("shuffles", shuffles)];

/// A study of 20 calls gives a rough false share, and these are quick.
const SIMULATED_STUDIES: u64 = 40;
const SHUFFLES: usize = 10;
/// A reader takes a pair at this probability for real, so shuffled samples should give none.
const SURE: f64 = 0.9;

fn report(name: &str, design: &Simulation, settings: &Settings, adapt: fn(&mut Simulated)) {
    let found = assess(design, SIMULATED_STUDIES, settings, adapt);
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
    for (name, design) in designs {
        report(name, &design, &seeded(1), |_| {});
    }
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
    for (name, settings) in variants {
        report(name, &Simulation::default(), &settings, |_| {});
    }
}

fn shuffles() {
    println!(
        "| study | links | of {SHUFFLES} shuffles, runs with any pair at q <= 0.05 | pairs at probability >= {SURE} in each |"
    );
    for (links, name) in [Question::Direct, Question::Associated].into_iter().cartesian_product(["cf", "aml", "gdsc"]) {
        let mut study = real(name);
        let mut runs_with_calls = 0;
        let mut sure_pairs = Vec::new();
        for index in 0..SHUFFLES {
            shuffle(&mut study, 0, index);
            let model = train(&mut study, Settings { links, ..seeded(1) });
            runs_with_calls += usize::from(model.selection.passing > 0);
            sure_pairs.push(all_pairs(&study, &model).iter().filter(|link| link.scores.probability >= SURE).count());
        }
        println!("| {name} | {} | {runs_with_calls} | {sure_pairs:?} |", links.name());
    }
}
