//! Reads a column as times, numbers or classes, and gives each sample its label.

use super::settings::{Settings, TaskKind};
use super::source::Column;
use super::{Kind, Label, Target};
use crate::account::Input;
use crate::study::{Samples, Study};
use crate::wording::{examples, suggestion};
use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde_json::Value;

/// Whole numbers with no more levels than this are classes.
const MOST_NUMBERED_CLASSES: usize = 12;
/// Whole numbers that repeat less often than this, on average, are a quantity.
const FEWEST_PER_NUMBERED_CLASS: usize = 3;
const NEGATIVE_WORDS: [&str; 13] = [
    "control", "normal", "healthy", "no", "false", "alive", "living", "negative", "wt", "wildtype", "low", "censored",
    "-",
];
const POSITIVE_WORDS: [&str; 7] = ["yes", "true", "dead", "deceased", "event", "recurred", "+"];

/// One sample's cell of a column.
struct Cell<'a> {
    column: &'a str,
    sample: &'a String,
    value: &'a Value,
}

impl Cell<'_> {
    fn number(&self) -> Result<Option<f32>> {
        let Self { column, sample, value } = self;
        if value.is_null() {
            return Ok(None);
        }
        let number =
            value.as_f64().with_context(|| format!("`{column}` of sample `{sample}` is {value}, not a number"))?;
        Ok(Some(number as f32))
    }

    fn event(&self) -> Result<Option<bool>> {
        let Self { column, sample, value } = self;
        let Some(text) = Samples::label(value) else { return Ok(None) };
        match happened(&text) {
            Some(event) => Ok(Some(event)),
            None => bail!("`{column}` of sample `{sample}` is `{text}`. Write 1 for an event and 0 for none"),
        }
    }
}

/// `values` has one for each of the study's samples.
fn cells<'a>(study: &'a Study, column: &'a str, values: &'a [Value], samples: &[usize]) -> Vec<Cell<'a>> {
    samples.iter().map(|&s| Cell { column, sample: &study.samples.ids[s], value: &values[s] }).collect()
}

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
    let outcomes = cells(study, name, &column.values, samples);
    if let Some(event) = &settings.event {
        let events = cells(study, event, study.samples.column(event)?, samples);
        let times = survival_labels(&outcomes, &events)?;
        let Some(limit) = settings.within else {
            return Ok((Target { name: name.clone(), kind: Kind::Survival }, times));
        };
        let target = Target { name: format!("{name}_within_{limit}"), kind: Kind::Classes(vec![0.into(), 1.into()]) };
        return Ok((target, labels_within(limit, &times, &outcomes, input)));
    }

    let informing = (0..samples.len()).filter(|&place| may_inform(place));
    let known = informing.map(|place| outcomes[place].value).filter(|value| !value.is_null()).collect_vec();
    let levels = known.iter().copied().unique_by(|value| Samples::label(value)).cloned().collect_vec();
    match &levels[..] {
        [] => bail!("no training sample has a value in `{name}`"),
        [only] => bail!("`{name}` has one class only, {only}, so there is nothing to predict. Choose another column"),
        _ => {}
    }
    match settings.task.unwrap_or_else(|| infer_task(&levels, known.len())) {
        TaskKind::Regression => {
            let labels = outcomes.iter().map(|cell| Ok(cell.number()?.map(Label::plain))).collect::<Result<_>>()?;
            Ok((Target { name: name.clone(), kind: Kind::Number }, labels))
        }
        TaskKind::Classification => {
            let classes = ordered_classes(name, levels, settings.positive.as_ref())?;
            let target = Target { name: name.clone(), kind: Kind::Classes(classes) };
            let labels = class_labels(&target.class_names(), &outcomes, input);
            Ok((target, labels))
        }
    }
}

fn survival_labels(times: &[Cell], events: &[Cell]) -> Result<Vec<Option<Label>>> {
    let mut labels = Vec::new();
    for (time, event) in times.iter().zip(events) {
        labels.push(match (time.number()?, event.event()?) {
            (Some(value), Some(event)) => Some(Label { value, event }),
            _ => None,
        });
    }
    Ok(labels)
}

/// Class 1 where the event happened by the `limit`. That is unknown of a sample that was censored before.
fn labels_within(limit: f64, times: &[Option<Label>], cells: &[Cell], input: &mut Input) -> Vec<Option<Label>> {
    let mut labels = vec![None; times.len()];
    let mut censored = Vec::new();
    for (place, time) in times.iter().enumerate() {
        let Some(time) = time else { continue };
        let against_limit = time.value.total_cmp(&(limit as f32));
        if !time.event && against_limit.is_lt() {
            censored.push(cells[place].sample);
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
        None => names.len() == 2 && happened(&names[1]) == Some(false) && classes[1].is_string(),
    };
    if first_is_positive {
        classes.reverse();
    }
    Ok(classes)
}

fn class_labels(classes: &[String], cells: &[Cell], input: &mut Input) -> Vec<Option<Label>> {
    let mut labels = vec![None; cells.len()];
    let mut unknown = Vec::new();
    for (label, cell) in labels.iter_mut().zip(cells) {
        let Some(text) = Samples::label(cell.value) else { continue };
        match classes.iter().position(|class| *class == text) {
            Some(class) => *label = Some(Label::plain(class as f32)),
            None => unknown.push(cell.sample),
        }
    }
    input.count("test samples of a class that no training sample has, not scored", unknown);
    labels
}

/// Reads 0 and 1, cBioPortal's `1:DECEASED`, and words.
fn happened(text: &str) -> Option<bool> {
    let word = text.split(':').next().unwrap_or("").to_lowercase();
    if word == "1" || POSITIVE_WORDS.contains(&word.as_str()) {
        Some(true)
    } else if word == "0" || NEGATIVE_WORDS.contains(&word.as_str()) {
        Some(false)
    } else {
        None
    }
}
