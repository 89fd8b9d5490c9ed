//! The sections of the quality benchmark that apply a model to a new cohort: its bounds, and other scales.

use crate::predictions::{MAIN_METRIC, cut_to, fit, of_target, single};
use crate::{mean, study};
use itertools::Itertools;
use omilink::internal::account::Input;
use omilink::internal::deepimv::{self, Label, Model, Prediction, Role, Single, Transfer, metrics, survival};
use omilink::internal::numeric::random;
use omilink::internal::study::{Samples, Study, View};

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

    fn predict(&self, cohort: &Study, transfer: &Transfer) -> anyhow::Result<Single> {
        let mut model = self.model.clone();
        let same_features = |view: &View, _: &deepimv::Schema| (0..view.features.len()).map(Some).collect();
        model.apply(&self.study, cohort, transfer, &same_features, &mut Input::default())?;
        Ok(single(model))
    }

    /// The main metric and the Brier score of a cohort's predictions.
    fn score(&self, cohort: &Study, transfer: &Transfer) -> String {
        let applied = self.predict(cohort, transfer).unwrap();
        let labelled = self.labelled(&applied).into_iter();
        let scored = labelled.map(|(label, prediction)| metrics::Scored { label, values: &prediction.estimate.values });
        let metrics = metrics::measure(&applied.target, &scored.collect_vec());
        format!("{:.3} (Brier {:.3})", metrics[MAIN_METRIC].unwrap(), metrics["brier"].unwrap())
    }

    /// The predictions whose samples have a label, each with that label.
    fn labelled<'a>(&self, applied: &'a Single) -> Vec<(Label, &'a Prediction)> {
        let all = &self.labelled.predictions;
        let label = |id: &String| all[all.binary_search_by(|other| other.sample.cmp(id)).ok()?].label;
        applied.predictions.iter().filter_map(|one| Some((label(&one.sample)?, one))).collect()
    }

    /// The cohort, as it is predicted from each of its views alone.
    fn with_one_view(&self) -> Vec<Single> {
        let alone =
            |view: &View| Study { views: vec![view.clone()], samples: self.cohort.samples.clone(), ..Study::default() };
        let predict = |view| self.predict(&alone(view), &Transfer::default()).unwrap();
        self.cohort.views.iter().map(predict).collect()
    }
}

/// With the number of samples. For times, the Kaplan-Meier share that outlasts its bound.
fn share_held(labelled: &[(Label, &Prediction)]) -> String {
    if labelled.is_empty() {
        return String::new();
    }
    let held = labelled.iter().filter_map(|(label, prediction)| prediction.bounds.hold(*label)).collect_vec();
    let share = if held.is_empty() { share_outlasting(labelled) } else { mean(held.into_iter().map(f64::from)) };
    format!("{:.1} ({})", 100.0 * share, labelled.len())
}

/// With each time divided by its bound, this is the Kaplan-Meier estimate just before 1.
fn share_outlasting(labelled: &[(Label, &Prediction)]) -> f32 {
    let relative = labelled
        .iter()
        .filter_map(|(label, prediction)| Some(Label { value: label.value / prediction.bounds.low?, ..*label }));
    let curve = survival::kaplan_meier(&relative.filter(|label| label.value.is_finite()).collect_vec());
    curve.iter().rfind(|step| step.time < 1.0).map_or(1.0, |step| step.survival)
}

pub fn coverage() {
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
            of_cohorts(&|one| vec![one.predict(&one.cohort, &Transfer::default()).unwrap()]),
            of_cohorts(&Divided::with_one_view)
        );
    }
}

/// A name, and what it does to each value.
type Change = (&'static str, fn(f32) -> f32);

const CHANGES: [Change; 4] = [
    ("unchanged", |x| x),
    ("times 1.8 plus 5", |x| 1.8 * x + 5.0),
    ("times ln 2", |x| x * 2f32.ln()),
    ("2 to the power", f32::exp2),
];

pub fn scales() {
    println!("| study | mRNA of the new cohort | refused | main metric, unchecked | aligned |");
    let mut false_alarms = Vec::new();
    for (name, target, view, tissue_column) in [
        ("ccle", "panobinostat", "mrna", "tissue"),
        ("brca", "pam50", "genes", "pam50"),
        ("tcga_pancan", "mortality_1y", "mrna", "cancer_type"),
    ] {
        let divided = Divided::new(study(name), deepimv::Settings { folds: 2, ..of_target(target) }, 0);
        for (change, function) in CHANGES {
            let mut cohort = divided.cohort.clone();
            let values = &mut cohort.views[divided.cohort.view_position(view).unwrap()].values;
            *values = values.map(function);
            let is_refused = divided.predict(&cohort, &Transfer::default()).is_err();
            let unchecked = divided.score(&cohort, &Transfer { same_scale: vec![view.into()], ..Default::default() });
            let aligned = divided.score(&cohort, &Transfer { align: vec![view.into()], ..Default::default() });
            println!("| {name} | {change} | {is_refused} | {unchecked} | {aligned} |");
        }
        false_alarms.push(format!("| {name} | {} |", count_false_alarms(&divided, tissue_column)));
    }
    println!("\n| study | cohorts of one sample or one tissue that are refused | new samples flagged |");
    println!("{}", false_alarms.join("\n"));
}

/// Refusals and flags of samples that are on the right scale. The hardest cohorts to accept are the smallest, and
/// those of one tissue.
fn count_false_alarms(divided: &Divided, tissue_column: &str) -> String {
    const SINGLE_SAMPLES: usize = 30;
    let samples = &divided.cohort.samples;
    let by_tissue = (0..samples.ids.len()).into_group_map_by(|&s| Samples::label(&samples.columns[tissue_column][s]));
    let singles = random::subset(samples.ids.len(), SINGLE_SAMPLES, &mut random::stream(0, "singles", 0));
    let choices = by_tissue.into_values().chain(singles.into_iter().map(|s| vec![s]));
    let mut tried = 0;
    let mut refused = 0;
    for cohort in choices.map(|chosen| cut_to(&divided.cohort, &chosen)).filter(|cohort| !cohort.views.is_empty()) {
        tried += 1;
        if let Err(error) = divided.predict(&cohort, &Transfer::default()) {
            eprintln!("{error}");
            refused += 1;
        }
    }
    let whole = divided.predict(&divided.cohort, &Transfer::default()).unwrap().predictions;
    let flagged = whole.iter().filter(|prediction| !prediction.unusual.is_empty()).count();
    format!("{refused} of {tried} | {flagged} of {}", whole.len())
}
