//! The quality of predictions.

use super::*;
use omilink::internal::account::Input;
use omilink::internal::deepimv::{self, Label, Model, Role, Single, Transfer, metrics, survival};
use omilink::internal::numeric::Matrix;
use omilink::internal::study::{Samples, View};

pub const SECTIONS: &[sections::Section] = &[
    ("predictions", || prediction_table(&deepimv::Settings::default(), 10)),
    ("fusion", fusion),
    ("paper", || prediction_table(&deepimv::Settings::paper(), 2)),
    ("screens", screens),
    ("covariates", covariates),
    ("coverage", coverage),
    ("scales", scales),
    ("small-cohorts", small_cohorts),
];

fn study(name: &str) -> Study {
    read_study(&data(&format!("{name}/study.toml"))).unwrap()
}

fn of_target(target: &str) -> deepimv::Settings {
    deepimv::Settings { target: target.into(), ..Default::default() }
}

fn fit(study: &Study, settings: deepimv::Settings) -> Model {
    deepimv::Task::new(study, settings).unwrap().train(study, tch::Device::Cpu, Work::IN_MEMORY).unwrap().unwrap()
}

fn single(model: Model) -> Single {
    let Model::Single(single) = model else { panic!("a run of one target") };
    *single
}

fn over_splits(study: &Study, target: &str, settings: &deepimv::Settings, splits: usize) -> Vec<deepimv::Assessment> {
    let one = |split: usize| {
        let settings =
            deepimv::Settings { target: target.into(), split: Some(format!("split{split}")), ..settings.clone() };
        single(fit(study, settings)).assessment
    };
    (0..splits).into_par_iter().map(one).collect()
}

fn prediction_table(settings: &deepimv::Settings, splits: usize) {
    println!("| study | target | DeepIMV | concatenated | per view | pattern alone | Brier score | first two splits |");
    for (name, target) in TARGETS {
        let found = over_splits(&study(name), target, settings, splits);
        let main = |method: usize| mean(found.iter().filter_map(|one| one.methods[method].metrics[0]));
        let all = (0..4).map(|method| format!("{:.3}", main(method))).join(" | ");
        let brier = mean(found.iter().filter_map(|one| one.methods[0].metrics["brier"]));
        let first_two = mean(found[..2].iter().filter_map(|one| one.methods[0].metrics[0]));
        println!("| {name} | {target} | {all} | {brier:.3} | {first_two:.3} |");
    }
}

fn fusion() {
    println!("| tcga_pancan, AUROC with at most | 1 view | 2 views | 3 views | 4 views |");
    let study = study("tcga_pancan");
    for (fusion, alpha) in
        [deepimv::Fusion::Mixture, deepimv::Fusion::Product].into_iter().cartesian_product([0.0, 1.0])
    {
        let settings = deepimv::Settings { fusion, alpha, linear_blend: false, ..Default::default() };
        let found = over_splits(&study, "mortality_1y", &settings, 10);
        let by_views =
            (0..4).map(|v| format!("{:.3}", mean(found.iter().filter_map(|one| one.by_view_count[v].with_at_most))));
        println!("| {fusion:?}, alpha {alpha} | {} |", by_views.format(" | "));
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
        let errors = screen.profiles.iter().flat_map(|one| itertools::izip!(&one.values, &one.observed, &one.reaches));
        let held = errors
            .filter(|(_, y, reach)| !(*y + *reach).is_nan())
            .map(|(x, y, reach)| f64::from((x - y).abs() <= *reach));
        println!(
            "| {name} | {} | {:.3} | {:.3} | {} | {:.3} | {:.1} |",
            screen.targets.len(),
            screen.methods[0].metrics[0].unwrap(),
            screen.methods[1].metrics[0].unwrap(),
            screen.targets.iter().filter(|target| target.quality.is_predictable()).count(),
            mean(held),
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
        let found = over_splits(&study(name), target, &settings, 10);
        let main = |method: usize| mean(found.iter().filter_map(|one| one.methods[method].metrics[0]));
        let gains = found.iter().filter_map(|one| one.methods[0].difference_from(&one.methods[4], "auroc")?.interval);
        let clear = gains.filter(|gain| gain.low > 0.0).count();
        println!("| {name} | {target} | {covariate} | {:.3} | {:.3} | {clear} of 10 |", main(0), main(4));
    }
}

/// The study with only some of its samples, which are given by increasing position.
fn cut_to(study: &Study, samples: &[usize]) -> Study {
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

fn apply(model: &Model, trained_on: &Study, new: &Study, transfer: &Transfer) -> anyhow::Result<Single> {
    let mut model = model.clone();
    let same_features = |view: &View, _: &deepimv::Schema| (0..view.features.len()).map(Some).collect();
    model.apply(trained_on, new, transfer, &same_features, &mut Input::default())?;
    Ok(single(model))
}

/// A model of three quarters of a study, with the other quarter as a new cohort.
struct Divided {
    study: Study,
    model: Model,
    cohort: Study,
    /// Of every sample.
    labelled: Single,
}

impl Divided {
    fn new(mut study: Study, settings: deepimv::Settings, seed: u64) -> Self {
        let order = random::permutation(study.samples.ids.len(), &mut random::stream(seed, "cohort", 0));
        let is_new = |&s: &usize| order[s].is_multiple_of(4);
        let (new, old): (Vec<usize>, Vec<usize>) = (0..order.len()).partition(is_new);
        let cohort = cut_to(&study, &new);
        // One step is enough for a model that only lends its reading of the labels.
        let parts = (0..order.len()).map(|s| if is_new(&s) { "test" } else { "train" }.into());
        study.samples.columns.insert("part".into(), parts.collect());
        let brief = deepimv::Settings { most_steps: 1, components: 1, split: Some("part".into()), ..settings.clone() };
        let labelled = single(fit(&study, brief));
        let study = cut_to(&study, &old);
        Self { model: fit(&study, settings), study, cohort, labelled }
    }

    fn labelled<'a>(&self, applied: &'a Single) -> Vec<(Label, &'a deepimv::Prediction)> {
        let all = &self.labelled.predictions;
        let label = |id: &String| all[all.binary_search_by(|other| other.sample.cmp(id)).ok()?].label;
        applied.predictions.iter().filter_map(|one| Some((label(&one.sample)?, one))).collect()
    }

    /// The cohort, as it is predicted from each of its views alone.
    fn with_one_view(&self) -> Vec<Single> {
        let alone =
            |view: &View| Study { views: vec![view.clone()], samples: self.cohort.samples.clone(), ..Study::default() };
        let predict = |view| apply(&self.model, &self.study, &alone(view), &Transfer::default()).unwrap();
        self.cohort.views.iter().map(predict).collect()
    }
}

/// With the number of samples. For times, the Kaplan-Meier share that outlasts its bound.
fn share_held(labelled: &[(Label, &deepimv::Prediction)]) -> String {
    let held = labelled.iter().filter_map(|(label, one)| one.bounds.hold(*label)).collect_vec();
    let share = if held.is_empty() {
        let relative =
            labelled.iter().filter_map(|(label, one)| Some(Label { value: label.value / one.bounds.low?, ..*label }));
        let curve = survival::kaplan_meier(&relative.filter(|label| label.value.is_finite()).collect_vec());
        curve.iter().rfind(|step| step.time < 1.0).map_or(1.0, |step| step.survival)
    } else {
        mean(held.into_iter().map(f64::from))
    };
    if labelled.is_empty() { String::new() } else { format!("{:.1} ({})", 100.0 * share, labelled.len()) }
}

fn coverage() {
    println!("| study | target | out of fold | those with one view | new samples | new, cut to one view |");
    let survival = deepimv::Settings { event: Some("os_event".into()), ..of_target("os_days") };
    let cases = [
        ("ccle", of_target("panobinostat"), 8),
        ("ccle", of_target("irinotecan_actarea"), 4),
        ("brca", of_target("pam50"), 4),
        ("tcga_pancan", of_target("mortality_1y"), 2),
        ("tcga_pancan", survival, 1),
    ];
    for (name, settings, repeats) in cases {
        let whole = study(name);
        let divided = (0..repeats).map(|seed| Divided::new(whole.clone(), settings.clone(), seed)).collect_vec();
        let trained = divided.iter().map(|one| single(one.model.clone())).collect_vec();
        let own = trained.iter().flat_map(|model| &model.predictions).filter(|one| one.role == Role::OutOfFold);
        let own = own.filter_map(|one| Some((one.label?, one))).collect_vec();
        let own_alone = own.iter().copied().filter(|(_, one)| one.estimate.views().len() == 1).collect_vec();
        let of_cohorts = |predict: &dyn Fn(&Divided) -> Vec<Single>| {
            let applied =
                divided.iter().flat_map(|one| predict(one).into_iter().map(move |model| (one, model))).collect_vec();
            share_held(&applied.iter().flat_map(|(one, model)| one.labelled(model)).collect_vec())
        };
        println!(
            "| {name} | {} | {} | {} | {} | {} |",
            settings.target,
            share_held(&own),
            share_held(&own_alone),
            of_cohorts(&|one| vec![apply(&one.model, &one.study, &one.cohort, &Transfer::default()).unwrap()]),
            of_cohorts(&Divided::with_one_view)
        );
    }
}

type Change = (&'static str, fn(f32) -> f32);

const CHANGES: [Change; 4] = [
    ("unchanged", |x| x),
    ("times 1.8 plus 5", |x| 1.8 * x + 5.0),
    ("times ln 2", |x| x * 2f32.ln()),
    ("2 to the power", f32::exp2),
];

fn scales() {
    println!("| study | mRNA of the new cohort | refused | main metric, unchecked | aligned |");
    let mut alike = Vec::new();
    for (name, target, view, kind) in [
        ("ccle", "panobinostat", "mrna", "tissue"),
        ("brca", "pam50", "genes", "pam50"),
        ("tcga_pancan", "mortality_1y", "mrna", "cancer_type"),
    ] {
        let divided = Divided::new(study(name), deepimv::Settings { folds: 2, ..of_target(target) }, 0);
        let predict = |cohort: &Study, transfer: Transfer| apply(&divided.model, &divided.study, cohort, &transfer);
        let figure = |applied: Single| {
            let scored = divided
                .labelled(&applied)
                .into_iter()
                .map(|(label, one)| metrics::Scored { label, values: &one.estimate.values });
            let metrics = metrics::measure(&applied.target, &scored.collect_vec());
            format!("{:.3} (Brier {:.3})", metrics[0].unwrap(), metrics["brier"].unwrap())
        };
        for (change, function) in CHANGES {
            let mut cohort = divided.cohort.clone();
            let values: &mut Matrix = &mut cohort.views[divided.cohort.view_position(view).unwrap()].values;
            *values = values.map(function);
            println!(
                "| {name} | {change} | {} | {} | {} |",
                predict(&cohort, Transfer::default()).is_err(),
                figure(predict(&cohort, Transfer { same_scale: vec![view.into()], ..Default::default() }).unwrap()),
                figure(predict(&cohort, Transfer { align: vec![view.into()], ..Default::default() }).unwrap())
            );
        }

        // The hardest cohorts to accept are the smallest, and those of one tissue.
        let samples = &divided.cohort.samples;
        let by_kind = (0..samples.ids.len()).into_group_map_by(|&s| Samples::label(&samples.columns[kind][s]));
        let singles =
            random::subset(samples.ids.len(), 30, &mut random::stream(0, "singles", 0)).into_iter().map(|s| vec![s]);
        let cohorts = by_kind.into_values().chain(singles).map(|chosen| cut_to(&divided.cohort, &chosen));
        let outcomes =
            cohorts.filter(|cohort| !cohort.views.is_empty()).map(|cohort| predict(&cohort, Transfer::default()).err());
        let outcomes = outcomes.collect_vec();
        outcomes.iter().flatten().for_each(|error| eprintln!("{error}"));
        let whole = predict(&divided.cohort, Transfer::default()).unwrap().predictions;
        let flagged = whole.iter().filter(|one| !one.unusual.is_empty()).count();
        alike.push(format!(
            "| {name} | {} of {} | {flagged} of {} |",
            outcomes.iter().flatten().count(),
            outcomes.len(),
            whole.len()
        ));
    }
    println!(
        "\n| study | cohorts of one sample or one tissue that are refused | new samples flagged |\n{}",
        alike.join("\n")
    );
}

/// Out of fold, as a user with only these samples would see it.
fn small_cohorts() {
    const SUBSAMPLES: usize = 6;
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
            let models = (0..10 * SUBSAMPLES).filter_map(one).take(SUBSAMPLES).collect_vec();
            let main = |method: usize| mean(models.iter().filter_map(|model| model.methods()[method].metrics[0]));
            format!("{:.3} | {:.3}", main(0), main(2))
        };
        println!("| {name} | {target} | {} | {} |", of_size(100), of_size(200));
    }
}
