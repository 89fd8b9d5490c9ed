//! The sections of the quality benchmark that measure how known links rank among all pairs.

use crate::sections::Section;
use crate::statistics::train;
use crate::{data, mean, real, seeded};
use itertools::Itertools;
use omilink::internal::links::evaluation::{DENSITIES, Figures, NEGATIVE_ACCURACIES, recover};
use omilink::internal::links::{Given, Question, Scorer, Settings, Task, comparison};
use omilink::internal::numeric::random;
use omilink::internal::reading::read_pairs;
use omilink::internal::study::{KnownSet, Study};
use omilink::internal::work::Work;

pub const SECTIONS: &[Section] = &[("recovery", recovery), ("learning", learning)];

/// Where BayReL's authors report sensitivity and positive accuracy.
const REPORTED_DENSITIES: [f64; 4] = [0.1, 0.2, 0.3, 0.4];
const REPORTED_NEGATIVE_ACCURACY: f64 = 0.97;
const FOLDS: usize = 5;
/// Each fold's given links are left here, for scoring the baselines on the same folds.
const FOLDER_OF_FOLDS: &str = "target/folds";

fn recovery() {
    println!("| study | ranking | sensitivity at 0.1 / 0.2 / 0.3 / 0.4 | AUROC | matched AUROC | pos@97 |");
    let groups = read_pairs(&data("cf/microbe_groups.tsv")).unwrap();
    for name in ["cf", "aml", "gdsc", "brca"] {
        let mut study = real(name);
        let models = [1, 2, 3].map(|seed| train(&mut study, Settings { links: Question::Associated, ..seeded(seed) }));
        let scorers = models.each_ref().map(|model| Scorer::new(&study, model).unwrap());
        let by_seed = scorers.each_ref().map(|scorer| recover(scorer, &groups).unwrap().remove(0).rankings);
        for ranking in 0..by_seed[0].len() {
            print_means(name, &by_seed.each_ref().map(|rankings| &rankings[ranking]));
        }
        let agreement = comparison::compare([&scorers[0], &scorers[1]]).unwrap();
        println!("{name}, seeds 1 and 2: {}", serde_json::json!(agreement));
    }
}

/// One ranking's row, over the seeds.
fn print_means(study: &str, by_seed: &[&Figures]) {
    let over_seeds = |figure: &dyn Fn(&Figures) -> f64| mean(by_seed.iter().map(|figures| figure(figures)));
    let sensitivities = REPORTED_DENSITIES.map(|density| {
        let place = place_of(density, &DENSITIES);
        over_seeds(&|figures| figures.sensitivity[place])
    });
    let auroc = over_seeds(&|figures| figures.auroc);
    let matched = over_seeds(&|figures| figures.matched_auroc);
    let place = place_of(REPORTED_NEGATIVE_ACCURACY, &NEGATIVE_ACCURACIES);
    // Only a study with exclusive groups has this figure.
    let positive = over_seeds(&|figures| figures.positive_accuracy.get(place).copied().unwrap_or(f64::NAN));
    println!(
        "| {study} | {} | {:.1} | {auroc:.2} | {matched:.2} | {positive:.1} |",
        by_seed[0].ranking,
        sensitivities.iter().format(" / ")
    );
}

fn place_of(level: f64, levels: &[f64]) -> usize {
    levels.iter().position(|&other| other == level).unwrap()
}

fn learning() {
    println!("| study | average precision on five folds of hidden links | mean |");
    std::fs::create_dir_all(FOLDER_OF_FOLDS).unwrap();
    for name in ["aml", "gdsc", "brca"] {
        let study = real(name);
        let mut precisions = Vec::new();
        for fold in 0..FOLDS {
            let given = without_fold(&study.known[0], fold);
            write_links(&format!("{FOLDER_OF_FOLDS}/{name}-{fold}.tsv"), &study, &given);
            precisions.push(precision_on_hidden_links(&study, given));
        }
        println!("| {name} | {precisions:.3?} | {:.3} |", mean(precisions.iter().copied()));
    }
}

fn without_fold(known: &KnownSet, fold: usize) -> KnownSet {
    let places = random::permutation(known.links.len(), &mut random::stream(0, "hidden links", 0));
    let kept = known.links.iter().zip(places).filter(|(_, place)| place % FOLDS != fold);
    KnownSet { links: kept.map(|(link, _)| link.clone()).collect(), ..known.clone() }
}

fn write_links(path: &str, study: &Study, known: &KnownSet) {
    let [sources, targets] = known.views.map(|view| &study.views[view].features);
    let rows = known.links.iter().map(|link| format!("{}\t{}\n", sources[link.source], targets[link.target]));
    std::fs::write(path, format!("source\ttarget\n{}", rows.format(""))).unwrap();
}

/// The average precision of the learnt affinity, on the known links that it was not given.
fn precision_on_hidden_links(study: &Study, given: KnownSet) -> f64 {
    let task = Task::new(study, seeded(1), Given { teacher: Some(given), ..Given::default() }).unwrap();
    let model = task.train(study, tch::Device::Cpu, Work::IN_MEMORY).unwrap().unwrap();
    let rankings = recover(&Scorer::new(study, &model).unwrap(), &[]).unwrap().remove(0).rankings;
    rankings.iter().find(|figures| figures.ranking == "affinity").unwrap().average_precision
}
