//! Reads a column as times, numbers or classes, and gives each sample its label.

use super::events::Events;
use super::logarithm::Logarithm;
use super::settings::{Settings, TaskKind};
use super::source::{Column, wanted_logarithm};
use super::{Kind, Label, Target, follow_up};
use crate::account::Input;
use crate::study::{Samples, Study};
use crate::wording::{examples, suggestion};
use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use serde_json::Value;

/// Whole numbers with no more levels than this are classes.
const MOST_NUMBERED_CLASSES: usize = 12;
/// Whole numbers that repeat less often than this, on average, are a quantity.
const FEWEST_PER_NUMBERED_CLASS: usize = 3;
/// Of two classes, these are never the positive one.
const NEGATIVE_WORDS: [&str; 13] = [
    "control", "normal", "healthy", "no", "false", "alive", "living", "negative", "wt", "wildtype", "low", "censored",
    "-",
];

/// The target and the labels of `samples`. Only those that `may_inform` decide the task and classes.
pub fn read(
    study: &Study,
    settings: &Settings,
    column: &Column,
    samples: &[usize],
    may_inform: impl Fn(usize) -> bool,
    input: &mut Input,
) -> Result<(Target, Vec<Option<Label>>)> {
    let name = &column.name;
    let ids = samples.iter().map(|&s| &study.samples.ids[s]).collect_vec();
    if let Some(event) = &settings.event {
        let events = Events::read(&study.samples, event, settings.event_value.as_ref())?;
        let times = follow_up::labels(&study.samples, settings, column, &events, samples, input)?;
        let Some(limit) = settings.within else {
            return Ok((Target { event: Some(events.name()), ..Target::new(name.clone(), Kind::Survival) }, times));
        };
        let target = Target::new(format!("{name}_within_{limit}"), Kind::Classes(vec![0.into(), 1.into()]));
        return Ok((target, labels_within(limit, &times, &ids, input)));
    }
    if settings.task.is_none() {
        follow_up::ensure_no_status_decides(&study.samples, column, samples)?;
    }

    let outcomes = samples.iter().map(|&s| &column.values[s]).collect_vec();
    let informing = (0..samples.len()).filter(|&place| may_inform(place));
    let known = informing.map(|place| outcomes[place]).filter(|value| !value.is_null()).collect_vec();
    let levels = known.iter().copied().unique_by(|value| Samples::label(value)).cloned().collect_vec();
    match &levels[..] {
        [] => bail!("no training sample has a value in `{name}`"),
        [only] => bail!("`{name}` has one class only, {only}, so there is nothing to predict. Choose another column"),
        _ => {}
    }
    match settings.task.unwrap_or_else(|| infer_task(&levels, known.len())) {
        TaskKind::Regression => {
            let label = |&s: &usize| column.number(&study.samples, s).map(|number| number.map(Label::plain));
            let labels = samples.iter().map(label).try_collect()?;
            let logarithm = logarithm(study, settings, column, &known)?;
            Ok((Target { logarithm, ..Target::new(name.clone(), Kind::Number) }, labels))
        }
        TaskKind::Classification => {
            let classes = ordered_classes(name, levels, settings.positive.as_ref())?;
            let target = Target::new(name.clone(), Kind::Classes(classes));
            let labels = class_labels(&target.class_names(), &outcomes, &ids, input);
            Ok((target, labels))
        }
    }
}

/// The labels of another study's `samples`, for a `target` that is settled.
pub fn of_new_samples(
    study: &Study,
    settings: &Settings,
    target: &Target,
    column: &Column,
    samples: &[usize],
    input: &mut Input,
) -> Result<Vec<Option<Label>>> {
    let ids = samples.iter().map(|&s| &study.samples.ids[s]).collect_vec();
    if settings.event.is_some() {
        let (_, labels) = read(study, settings, column, samples, |_| true, input)?;
        return Ok(labels);
    }
    if matches!(target.kind, Kind::Number) {
        return samples.iter().map(|&s| Ok(column.number(&study.samples, s)?.map(Label::plain))).collect();
    }
    let outcomes = samples.iter().map(|&s| &column.values[s]).collect_vec();
    Ok(class_labels(&target.class_names(), &outcomes, &ids, input))
}

fn logarithm(study: &Study, settings: &Settings, column: &Column, known: &[&Value]) -> Result<Option<Logarithm>> {
    let view = column.measured.as_ref().and_then(|measured| study.views.iter().find(|view| view.name == measured.view));
    let numbers = known.iter().filter_map(|value| Some(value.as_f64()? as f32)).collect_vec();
    let logarithm = Logarithm::suited_to(&numbers, wanted_logarithm(settings, view));
    ensure!(
        logarithm.is_some() || settings.log_target != Some(true),
        "`{}` has negative values, which have no logarithm. Leave out log_target",
        column.name
    );
    Ok(logarithm)
}

/// Class 1 where the event happened by the `limit`. That is unknown of a sample that was censored before.
fn labels_within(limit: f64, times: &[Option<Label>], ids: &[&String], input: &mut Input) -> Vec<Option<Label>> {
    let mut labels = vec![None; times.len()];
    let mut censored = Vec::new();
    for (place, time) in times.iter().enumerate() {
        let Some(time) = time else { continue };
        let against_limit = time.value.total_cmp(&(limit as f32));
        if !time.event && against_limit.is_lt() {
            censored.push(ids[place]);
        } else {
            labels[place] = Some(Label::plain(f32::from(time.event && against_limit.is_le())));
        }
    }
    input.count(&format!("samples censored before {limit}, not trained on"), censored);
    labels
}

/// From the distinct values among so many `samples`.
fn infer_task(levels: &[Value], samples: usize) -> TaskKind {
    let is_numbering = levels.len() <= MOST_NUMBERED_CLASSES
        && FEWEST_PER_NUMBERED_CLASS * levels.len() <= samples
        && !levels.iter().any(Value::is_f64);
    let is_quantity = levels.iter().all(Value::is_number) && levels.len() > 2 && !is_numbering;
    if is_quantity { TaskKind::Regression } else { TaskKind::Classification }
}

/// Sorted, but with the positive class of two last.
fn ordered_classes(name: &str, mut classes: Vec<Value>, positive: Option<&String>) -> Result<Vec<Value>> {
    classes.sort_by(|a, b| {
        let by_number = a.as_f64().partial_cmp(&b.as_f64()).expect("never NaN");
        by_number.then(Samples::label(a).cmp(&Samples::label(b)))
    });
    let names = classes.iter().filter_map(Samples::label).collect_vec();
    if let Some(spelling) = names.iter().duplicates_by(|class| class.to_lowercase()).next() {
        bail!("`{name}` spells one class in two ways, which differ only in case: `{spelling}`. Spell it alike");
    }
    let first_is_positive = match positive {
        Some(class) => {
            ensure!(
                names.len() == 2,
                "`positive` is for two classes, and `{name}` has {}: {}",
                names.len(),
                examples(&names)
            );
            ensure!(
                names.contains(class),
                "`{name}` has no class `{class}`: {}",
                suggestion(class, names.iter().map(String::as_str))
            );
            *class == names[0]
        }
        None => names.len() == 2 && is_negative(&names[1]) && classes[1].is_string(),
    };
    if first_is_positive {
        classes.reverse();
    }
    Ok(classes)
}

fn class_labels(classes: &[String], values: &[&Value], ids: &[&String], input: &mut Input) -> Vec<Option<Label>> {
    let mut labels = vec![None; values.len()];
    let mut unknown = Vec::new();
    for (label, value, id) in itertools::izip!(&mut labels, values, ids) {
        let Some(text) = Samples::label(value) else { continue };
        match classes.iter().position(|class| *class == text) {
            Some(class) => *label = Some(Label::plain(class as f32)),
            None => unknown.push(id),
        }
    }
    input.count("test samples of a class that no training sample has, not scored", unknown);
    labels
}

/// Of cBioPortal's `0:LIVING`, the code counts.
fn is_negative(class: &str) -> bool {
    let word = class.split(':').next().unwrap_or("").to_lowercase();
    word == "0" || NEGATIVE_WORDS.contains(&word.as_str())
}
