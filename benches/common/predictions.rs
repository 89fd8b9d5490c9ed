//! The sections of the quality benchmark that measure predictions of held-out samples.

use crate::sections::Section;
use crate::{cohorts, mean, study};
use itertools::Itertools;
use omilink::internal::deepimv::{self, Assessment, Fusion, Model, Single};
use omilink::internal::numeric::random;
use omilink::internal::study::{Entity, Samples, Study, View};
use omilink::internal::work::Work;
use rayon::prelude::*;

pub const SECTIONS: &[Section] = &[
    ("predictions", || prediction_table(&deepimv::Settings::default(), SPLITS)),
    ("fusion", fusion),
    ("paper", || prediction_table(&deepimv::Settings::paper(), PAPER_SPLITS)),
    ("screens", screens),
    ("covariates", covariates),
    ("coverage", cohorts::coverage),
    ("scales", cohorts::scales),
    ("small-cohorts", small_cohorts),
];

/// Each study, and the sample column that is predicted.
const TARGETS: [(&str, &str); 7] = [
    ("tcga_pancan", "mortality_1y"),
    ("ccle", "irinotecan"),
    ("ccle", "panobinostat"),
    ("ccle", "lapatinib"),
    ("ccle", "plx4720"),
    ("rosmap", "alzheimers"),
    ("handwritten", "digit"),
];
/// The studies come with so many splits, in the columns `split0`, `split1` and so on.
const SPLITS: usize = 10;
/// The paper's settings are slow, and so get only the first splits.
const PAPER_SPLITS: usize = 2;

// Places in a run's list of methods. A screen has DeepIMV and ridge regression only.
const DEEPIMV: usize = 0;
const CONCATENATED: usize = 1;
const PER_VIEW: usize = 2;
const PATTERN_ALONE: usize = 3;
const COVARIATES_ALONE: usize = 4;
const RIDGE: usize = 1;
/// The first of a method's metrics: AUROC, accuracy or the like, by the kind of target.
pub const MAIN_METRIC: usize = 0;

pub fn of_target(target: &str) -> deepimv::Settings {
    deepimv::Settings { target: target.into(), ..Default::default() }
}

pub fn fit(study: &Study, settings: deepimv::Settings) -> Model {
    deepimv::Task::new(study, settings).unwrap().train(study, tch::Device::Cpu, Work::IN_MEMORY).unwrap().unwrap()
}

pub fn single(model: Model) -> Single {
    let Model::Single(single) = model else { panic!("a run of one target") };
    *single
}

fn over_splits(study: &Study, target: &str, settings: &deepimv::Settings, splits: usize) -> Vec<Assessment> {
    let one = |split: usize| {
        let settings =
            deepimv::Settings { target: target.into(), split: Some(format!("split{split}")), ..settings.clone() };
        single(fit(study, settings)).assessment
    };
    (0..splits).into_par_iter().map(one).collect()
}

/// A method's main metric, averaged over splits.
fn mean_of(method: usize, splits: &[Assessment]) -> f32 {
    mean(splits.iter().filter_map(|split| split.methods[method].metrics[MAIN_METRIC]))
}

fn prediction_table(settings: &deepimv::Settings, splits: usize) {
    println!("| study | target | DeepIMV | concatenated | per view | pattern alone | Brier score | first two splits |");
    for (name, target) in TARGETS {
        let found = over_splits(&study(name), target, settings, splits);
        let means = [DEEPIMV, CONCATENATED, PER_VIEW, PATTERN_ALONE].map(|method| mean_of(method, &found));
        let brier = mean(found.iter().filter_map(|split| split.methods[DEEPIMV].metrics["brier"]));
        let first_two = mean_of(DEEPIMV, &found[..PAPER_SPLITS]);
        println!("| {name} | {target} | {:.3} | {brier:.3} | {first_two:.3} |", means.iter().format(" | "));
    }
}

fn fusion() {
    println!("| tcga_pancan, AUROC with at most | 1 view | 2 views | 3 views | 4 views |");
    let study = study("tcga_pancan");
    for (fusion, alpha) in [Fusion::Mixture, Fusion::Product].into_iter().cartesian_product([0.0, 1.0]) {
        let settings = deepimv::Settings { fusion, alpha, linear_blend: false, ..Default::default() };
        let found = over_splits(&study, "mortality_1y", &settings, SPLITS);
        let auroc = |views: usize| mean(found.iter().filter_map(|split| split.by_view_count[views - 1].with_at_most));
        println!("| {fusion:?}, alpha {alpha} | {:.3} |", (1..=4).map(auroc).format(" | "));
    }
}

fn screens() {
    println!("| study | targets | DeepIMV | ridge | predictable | coverage | seconds |");
    for name in ["gdsc", "crispr", "aml"] {
        let start = std::time::Instant::now();
        let study = study(name);
        let drugs = study.views.iter().find(|view| view.entity == Entity::Drug).unwrap();
        let settings = deepimv::Settings { target_view: Some(drugs.name.clone()), ..Default::default() };
        let Model::Screen(screen) = fit(&study, settings) else { panic!("a run of a view") };
        let mut held = Vec::new();
        for profile in &screen.profiles {
            for (target, &predicted, observed, &reach) in
                itertools::izip!(&screen.targets, &profile.values, &profile.observed, &profile.reaches)
            {
                if let Some([low, high]) = target.bounds(predicted, reach).filter(|_| !observed.is_nan()) {
                    held.push((low..=high).contains(observed));
                }
            }
        }
        println!(
            "| {name} | {} | {:.3} | {:.3} | {} | {:.3} | {:.1} |",
            screen.targets.len(),
            screen.methods[DEEPIMV].metrics[MAIN_METRIC].unwrap(),
            screen.methods[RIDGE].metrics[MAIN_METRIC].unwrap(),
            screen.targets.iter().filter(|target| target.quality.is_predictable()).count(),
            mean(held.into_iter().map(f64::from)),
            start.elapsed().as_secs_f64()
        );
    }
}

fn covariates() {
    println!(
        "| study | target | covariate | DeepIMV with it | covariate alone | splits in which the omics clearly add |"
    );
    for (name, target, covariate) in
        [("tcga_pancan", "mortality_1y", "cancer_type"), ("ccle", "panobinostat", "tissue")]
    {
        let settings = deepimv::Settings { covariates: vec![covariate.into()], ..Default::default() };
        let found = over_splits(&study(name), target, &settings, SPLITS);
        let both = mean_of(DEEPIMV, &found);
        let alone = mean_of(COVARIATES_ALONE, &found);
        let gain = |split: &Assessment| {
            split.methods[DEEPIMV].difference_from(&split.methods[COVARIATES_ALONE], "auroc")?.interval
        };
        let clear = found.iter().filter_map(gain).filter(|gain| gain.low > 0.0).count();
        println!("| {name} | {target} | {covariate} | {both:.3} | {alone:.3} | {clear} of {SPLITS} |");
    }
}

/// The study with only some of its samples, which are given by increasing position.
pub fn cut_to(study: &Study, samples: &[usize]) -> Study {
    let ids = samples.iter().map(|&s| study.samples.ids[s].clone()).collect_vec();
    let column = |(name, values): (&String, &Vec<serde_json::Value>)| {
        (name.clone(), samples.iter().map(|&s| values[s].clone()).collect())
    };
    let view = |view: &View| {
        let columns = ids.iter().filter_map(|id| view.sample_position(id)).collect_vec();
        View {
            name: view.name.clone(),
            features: view.features.clone(),
            names: view.names.clone(),
            samples: columns.iter().map(|&s| view.samples[s].clone()).collect(),
            values: view.values.select_columns(&columns),
            transform: view.transform,
            ..View::default()
        }
    };
    Study {
        views: study.views.iter().map(view).filter(|view| !view.samples.is_empty()).collect(),
        samples: Samples { columns: study.samples.columns.iter().map(column).collect(), ids: ids.clone() },
        ..Study::default()
    }
}

/// Out of fold, as a user with only these samples would see it.
fn small_cohorts() {
    const SUBSAMPLES: usize = 6;
    const MOST_ATTEMPTS: usize = 10 * SUBSAMPLES;
    println!("| study | target | 100: DeepIMV | per view | 200: DeepIMV | per view |");
    for (name, target) in TARGETS {
        let whole = study(name);
        let labelled = whole.samples.columns[target].iter().positions(|value| !value.is_null()).collect_vec();
        let of_size = |size: usize| {
            let one = |subsample: usize| {
                let chosen =
                    random::subset(labelled.len(), size, &mut random::stream(size as u64, "subsample", subsample));
                let cohort = cut_to(&whole, &chosen.into_iter().map(|place| labelled[place]).collect_vec());
                // A subsample can have too few of a class for five folds.
                let task = deepimv::Task::new(&cohort, of_target(target)).ok()?;
                Some(task.train(&cohort, tch::Device::Cpu, Work::IN_MEMORY).unwrap().unwrap())
            };
            let models = (0..MOST_ATTEMPTS).filter_map(one).take(SUBSAMPLES).collect_vec();
            let main =
                |method: usize| mean(models.iter().filter_map(|model| model.methods()[method].metrics[MAIN_METRIC]));
            format!("{:.3} | {:.3}", main(DEEPIMV), main(PER_VIEW))
        };
        println!("| {name} | {target} | {} | {} |", of_size(100), of_size(200));
    }
}
