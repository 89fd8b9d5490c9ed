//! The quality of predictions.

use super::*;
use omilink::deepimv;

pub const SECTIONS: &[sections::Section] = &[
    ("predictions", || prediction_table(&deepimv::Settings::default(), 10)),
    ("fusion", fusion),
    ("paper", || {
        [deepimv::Settings::paper(), Default::default()].iter().for_each(|settings| prediction_table(settings, 2))
    }),
];

fn over_splits(study: &Study, target: &str, settings: &deepimv::Settings, splits: usize) -> Vec<deepimv::Assessment> {
    let one = |split: usize| {
        let settings =
            deepimv::Settings { target: target.into(), split: Some(format!("split{split}")), ..settings.clone() };
        deepimv::Task::new(study, settings)
            .unwrap()
            .train(study, tch::Device::Cpu, &InMemory)
            .unwrap()
            .unwrap()
            .assessment
    };
    (0..splits).into_par_iter().map(one).collect()
}

fn prediction_table(settings: &deepimv::Settings, splits: usize) {
    println!("| study | target | DeepIMV | concatenated | per view | pattern alone | Brier score |");
    for (name, target) in TARGETS {
        let found = over_splits(&read_study(&data(&format!("{name}/study.toml"))).unwrap(), target, settings, splits);
        let figure = |method: usize, metric: &dyn Fn(&deepimv::metrics::Metrics) -> Option<f64>| {
            mean(found.iter().filter_map(|one| metric(&one.methods[method].metrics)))
        };
        let main = (0..4).map(|method| format!("{:.3}", figure(method, &|metrics| metrics[0]))).join(" | ");
        println!("| {name} | {target} | {main} | {:.3} |", figure(0, &|metrics| metrics["brier"]));
    }
}

fn fusion() {
    println!("| tcga_pancan, AUROC with at most | 1 view | 2 views | 3 views | 4 views |");
    let study = read_study(&data("tcga_pancan/study.toml")).unwrap();
    for (fusion, alpha) in
        [deepimv::Fusion::Mixture, deepimv::Fusion::Product].into_iter().cartesian_product([0.0, 1.0])
    {
        let found = over_splits(
            &study,
            "mortality_1y",
            &deepimv::Settings { fusion, alpha, linear_blend: false, ..Default::default() },
            10,
        );
        let by_views =
            (0..4).map(|v| format!("{:.3}", mean(found.iter().filter_map(|one| one.by_view_count[v].with_at_most))));
        println!("| {fusion:?}, alpha {alpha} | {} |", by_views.format(" | "));
    }
}
