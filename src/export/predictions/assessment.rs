//! A DeepIMV run's figures beside their baselines.

use super::screen;
use crate::deepimv::drivers::{self, Driver};
use crate::deepimv::{COVERAGE, Interval, Method, Model, Single};
use crate::table::row;
use crate::table::{Cell, Section};
use itertools::Itertools;

const DRIVERS_SHOWN: usize = 20;
/// Of each view, and of each class.
const DRIVERS_SHOWN_OF_PART: usize = 5;

pub fn sections(model: &Model) -> Vec<Section<'_>> {
    let held_out = match model {
        Model::Single(single) => single.assessment.labels.len(),
        Model::Screen(screen) => screen.held_out,
    };
    let mut sections = vec![methods(model.methods(), held_out), intervals(model.methods()), coverage(model)];
    match model {
        Model::Single(single) => {
            sections.extend([classes(single), by_view_count(single), views(single)]);
            sections.extend(driver_sections(single));
        }
        Model::Screen(screen) => sections.push(screen::targets(screen)),
    }
    sections
}

fn ends(interval: Option<Interval>) -> Vec<Cell<'static>> {
    row![interval.map(|interval| interval.low), interval.map(|interval| interval.high)]
}

fn methods(methods: &[Method], held_out: usize) -> Section<'_> {
    let main = methods[0].main_metric();
    let metrics = methods[0].metrics.keys().cloned();
    let columns = itertools::chain!(["method".to_owned()], metrics, [format!("{main}_low"), format!("{main}_high")]);
    let rows = methods.iter().map(|method| {
        let figures = method.metrics.values().map(|&value| value.into()).collect();
        [row![&method.name], figures, ends(method.intervals.get(main).copied())].concat()
    });
    Section::new("methods", format!("On {held_out} held-out samples"), &columns.collect_vec(), rows)
}

fn intervals(methods: &[Method]) -> Section<'_> {
    let (ours, baselines) = methods.split_first().expect("DeepIMV comes first");
    let rows = ours.intervals.iter().map(|(metric, &interval)| {
        let difference = ours.difference_from_best(baselines, metric);
        let difference = difference.as_ref();
        let best = row![difference.map(|found| &found.baseline.name), difference.map(|found| found.value)];
        let own = row![metric, ours.metrics[metric]];
        [own, ends(Some(interval)), best, ends(difference.and_then(|found| found.interval))].concat()
    });
    Section::new(
        "intervals",
        "DeepIMV, and DeepIMV less the best baseline, with 95% intervals",
        &["metric", "value", "low", "high", "best_baseline", "difference", "difference_low", "difference_high"],
        rows,
    )
}

/// A held-out label, set against its conformal bounds.
struct Check {
    views: usize,
    is_held: bool,
    /// The number of classes, or the interval's width.
    size: f32,
}

fn checks(model: &Model) -> Vec<Check> {
    match model {
        Model::Single(single) => {
            let held_out = single.predictions.iter().filter(|prediction| prediction.role.is_held_out());
            let checks = held_out.filter_map(|prediction| {
                let bounds = &prediction.bounds;
                let size = bounds.high.zip(bounds.low).map_or(bounds.classes.len() as f32, |(high, low)| high - low);
                Some(Check { views: prediction.estimate.views().len(), is_held: bounds.hold(prediction.label?)?, size })
            });
            checks.collect()
        }
        Model::Screen(screen) => {
            let held_out = screen.profiles.iter().filter(|profile| profile.role.is_held_out());
            let checks = held_out.flat_map(|profile| {
                let targets = itertools::izip!(&profile.values, &profile.reaches, &profile.observed);
                targets.filter(|(_, reach, observed)| !reach.is_nan() && !observed.is_nan()).map(
                    |(value, &reach, observed)| Check {
                        views: profile.views.len(),
                        is_held: (value - observed).abs() <= reach,
                        size: 2.0 * reach,
                    },
                )
            });
            checks.collect()
        }
    }
}

fn coverage(model: &Model) -> Section<'_> {
    let checks = checks(model);
    let row = |views: Option<usize>| {
        let chosen = checks.iter().filter(|check| views.is_none_or(|views| check.views == views)).collect_vec();
        let mean = |term: fn(&Check) -> f32| crate::numeric::stats::mean(chosen.iter().map(|check| term(check)));
        let name = views.map_or("(all)".to_owned(), |views| views.to_string());
        (!chosen.is_empty())
            .then(|| row![name, chosen.len(), mean(|check| check.is_held.into()), mean(|check| check.size)])
    };
    Section::new(
        "coverage",
        format!(
            "How often the {:.0}% bounds hold a held-out label, and their mean width or number of classes",
            100.0 * COVERAGE
        ),
        &["views", "labels", "coverage", "size"],
        std::iter::once(None).chain((1..=model.views().len()).map(Some)).filter_map(row),
    )
}

/// The confusion matrix, with each class's size, recall and precision.
fn classes(model: &Single) -> Section<'_> {
    let names = model.target.class_names();
    let mut counts = vec![vec![0usize; names.len()]; names.len()];
    let predicted = model.assessment.methods[0].values.rows();
    for (label, probabilities) in model.assessment.labels.iter().zip(predicted).filter(|_| !names.is_empty()) {
        let likeliest = probabilities.iter().position_min_by(|a, b| b.total_cmp(a)).expect("there are classes");
        counts[label.class()][likeliest] += 1;
    }
    let rows = names.iter().enumerate().map(|(class, name)| {
        let size: usize = counts[class].iter().sum();
        let called: usize = counts.iter().map(|row| row[class]).sum();
        let share_of = |total: usize| (total > 0).then(|| counts[class][class] as f64 / total as f64);
        let calls = counts[class].iter().map(|&count| count.into()).collect();
        [row![name.clone(), size, share_of(size), share_of(called)], calls].concat()
    });
    let columns = ["class", "samples", "recall", "precision"].map(String::from);
    Section::new(
        "classes",
        "Each class of the held-out samples, and what they were called",
        &columns.into_iter().chain(names.iter().map(|name| format!("called_{name}"))).collect_vec(),
        rows.filter(|_| !model.assessment.labels.is_empty()),
    )
}

fn by_view_count(model: &Single) -> Section<'_> {
    let main = model.assessment.methods[0].main_metric();
    let counts = model.assessment.by_view_count.iter();
    Section::new(
        "by_view_count",
        format!(
            "By number of views ({main} of the samples that have exactly so many, and of all cut down to at most so many)"
        ),
        &["views", "samples", "with_exactly", "with_at_most"],
        counts.map(|count| row![count.views, count.samples_with_exactly, count.with_exactly, count.with_at_most]),
    )
}

fn views(model: &Single) -> Section<'_> {
    let assessment = &model.assessment;
    let main = assessment.methods[0].main_metric();
    let each = model.views.iter().zip(&assessment.views);
    let each =
        each.map(|(view, worth)| row![&view.name, worth.samples, worth.information, worth.alone, worth.loss_without]);
    let together =
        row!["(all)", assessment.labels.len(), assessment.information, assessment.methods[0].metrics[0], None::<f64>];
    Section::new(
        "views",
        format!("What each view adds (information in nats; {main} from it alone; {main} lost without it)"),
        &["view", "samples", "information", "alone", "loss_without"],
        each.chain([together]),
    )
}

/// Of all features, of each view, and of each of more than two classes.
fn driver_sections(model: &Single) -> [Section<'_>; 3] {
    let assessment = &model.assessment;
    let classes = model.target.class_names();
    let has_classes = classes.len() > 2;
    let mut columns = vec!["view", "feature", "importance", "slope"];
    columns.extend(has_classes.then_some("class"));
    let row = |Driver { view, feature, attribution, .. }| {
        let view = &model.views[view];
        let mut row = row![&view.name, &view.features[feature], attribution.importance, attribution.slope];
        row.extend(has_classes.then(|| attribution.class.map(|class| classes[class].clone()).into()));
        row
    };
    let section =
        |key, title: String, drivers: Vec<Driver>| Section::new(key, title, &columns, drivers.into_iter().map(row));

    let overall = drivers::select(&assessment.attributions, DRIVERS_SHOWN, 0);
    let by_view = drivers::select(&assessment.attributions, 0, DRIVERS_SHOWN_OF_PART)
        .into_iter()
        .sorted_by_key(|driver| driver.view);
    let by_class = assessment.class_attributions.iter().flat_map(|class| {
        drivers::select(class, 0, DRIVERS_SHOWN_OF_PART).into_iter().sorted_by_key(|driver| driver.view)
    });
    let quantity = model.target.quantity();
    [
        section("drivers", format!("Top features (integrated gradients; a positive slope raises {quantity})"), overall),
        section("drivers_by_view", "Top features of each view".into(), by_view.collect()),
        section("drivers_by_class", "Top features of each class, in each view".into(), by_class.collect()),
    ]
}
