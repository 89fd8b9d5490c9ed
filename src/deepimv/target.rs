//! What is predicted, and each sample's label.

use super::settings::{Settings, TaskKind};
use super::source::Column;
use crate::account::Input;
use crate::study::{Samples, Study};
use crate::wording::{examples, suggestion};
use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Whole numbers with no more levels than this are classes.
const MOST_NUMBERED_CLASSES: usize = 12;
const NEGATIVE_WORDS: [&str; 13] = [
    "control", "normal", "healthy", "no", "false", "alive", "living", "negative", "wt", "wildtype", "low", "censored",
    "-",
];
const POSITIVE_WORDS: [&str; 7] = ["yes", "true", "dead", "deceased", "event", "recurred", "+"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    /// The start of its property names in the graph.
    pub name: String,
    pub kind: Kind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Kind {
    /// Of two classes, the second is the positive one.
    Classes(Vec<Value>),
    Number,
    Survival,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    /// The class's position, the number, or the time.
    pub value: f32,
    /// False where a time is censored.
    pub event: bool,
}

impl Label {
    pub(super) fn plain(value: f32) -> Self {
        Self { value, event: true }
    }

    pub fn class(self) -> usize {
        self.value as usize
    }
}

impl Target {
    /// Empty unless classes are predicted.
    pub fn classes(&self) -> &[Value] {
        if let Kind::Classes(classes) = &self.kind { classes } else { &[] }
    }

    pub fn class_names(&self) -> Vec<String> {
        self.classes().iter().filter_map(Samples::label).collect()
    }

    pub fn outputs(&self) -> usize {
        self.classes().len().max(1)
    }

    /// What a higher output means.
    pub fn quantity(&self) -> String {
        match &self.class_names()[..] {
            [] if matches!(self.kind, Kind::Survival) => "the risk".to_owned(),
            [] => self.name.clone(),
            [_, positive] => format!("the probability of class {positive}"),
            _ => "the probability of the class".to_owned(),
        }
    }

    pub fn task(&self) -> &'static str {
        match &self.kind {
            Kind::Classes(classes) if classes.len() == 2 => "binary",
            Kind::Classes(_) => "multi-class",
            Kind::Number => "regression",
            Kind::Survival => "survival",
        }
    }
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
    let cells = |name: &str| study.samples.column(name).map(|column| samples.iter().map(|&s| &column[s]).collect_vec());
    let name = &column.name;
    let values = samples.iter().map(|&s| &column.values[s]).collect_vec();
    let id = |place: usize| &study.samples.ids[samples[place]];
    let number = |place: usize| match values[place] {
        Value::Null => Ok(None),
        value => value
            .as_f64()
            .map(|x| Some(x as f32))
            .with_context(|| format!("`{name}` of sample `{}` is {value}, not a number", id(place))),
    };
    let places = || 0..samples.len();
    if let Some(event) = &settings.event {
        let events = cells(event)?;
        let timed = |place: usize| -> Result<Option<Label>> {
            let happened = Samples::label(events[place]).map(|text| {
                happened(&text).with_context(|| {
                    format!("`{event}` of sample `{}` is `{text}`. Write 1 for an event and 0 for none", id(place))
                })
            });
            Ok(number(place)?.zip(happened.transpose()?).map(|(value, event)| Label { value, event }))
        };
        let labels: Vec<Option<Label>> = places().map(timed).try_collect()?;
        let Some(limit) = settings.within else {
            return Ok((Target { name: name.clone(), kind: Kind::Survival }, labels));
        };
        let by_then = |label: Label| match (label.event, label.value.total_cmp(&(limit as f32))) {
            (true, order) => Some(Label::plain(order.is_le().into())),
            (false, order) => order.is_ge().then_some(Label::plain(0.0)),
        };
        let censored = places().filter(|&place| labels[place].is_some_and(|label| by_then(label).is_none()));
        input.count(&format!("samples censored before {limit}, not trained on"), censored.map(id));
        let target = Target { name: format!("{name}_within_{limit}"), kind: Kind::Classes(vec![0.into(), 1.into()]) };
        return Ok((target, labels.iter().map(|label| label.and_then(by_then)).collect()));
    }

    let known = places()
        .filter(|&place| may_inform(place) && !values[place].is_null())
        .map(|place| values[place])
        .collect_vec();
    let mut classes = known.iter().copied().unique_by(|value| Samples::label(value)).cloned().collect_vec();
    match &classes[..] {
        [] => bail!("no training sample has a value in `{name}`"),
        [only] => bail!("`{name}` has one class only, {only}, so there is nothing to predict. Choose another column"),
        _ => {}
    }
    let is_numbering = classes.len() <= MOST_NUMBERED_CLASSES
        && 3 * classes.len() <= known.len()
        && !classes.iter().any(Value::is_f64);
    let is_quantity = classes.iter().all(Value::is_number) && classes.len() > 2 && !is_numbering;
    if settings.task.map_or(is_quantity, |task| task == TaskKind::Regression) {
        let labels = places().map(|place| number(place).map(|value| value.map(Label::plain))).try_collect()?;
        return Ok((Target { name: name.clone(), kind: Kind::Number }, labels));
    }
    classes.sort_by(|a, b| {
        a.as_f64().partial_cmp(&b.as_f64()).expect("never NaN").then(Samples::label(a).cmp(&Samples::label(b)))
    });
    let mut target = Target { name: name.clone(), kind: Kind::Classes(classes) };
    let names = target.class_names();
    if let Some(spelling) = names.iter().duplicates_by(|class| class.to_lowercase()).next() {
        bail!("`{name}` spells one class in two ways, which differ only in case: `{spelling}`. Spell it alike");
    }
    let first_is_positive = match &settings.positive {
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
        None => names.len() == 2 && happened(&names[1]) == Some(false) && target.classes()[1].is_string(),
    };
    if let (true, Kind::Classes(classes)) = (first_is_positive, &mut target.kind) {
        classes.reverse();
    }
    let names = target.class_names();
    let class_of =
        |place: usize| Samples::label(values[place]).map(|label| names.iter().position(|class| *class == label));
    input.count(
        "test samples of a class that no training sample has, not scored",
        places().filter(|&place| class_of(place) == Some(None)).map(id),
    );
    Ok((target, places().map(|place| class_of(place).flatten().map(|class| Label::plain(class as f32))).collect()))
}

/// Reads 0 and 1, cBioPortal's `1:DECEASED`, and words.
fn happened(text: &str) -> Option<bool> {
    let word = text.split(':').next().unwrap_or("").to_lowercase();
    let is_one_of = |digit: &str, words: &[&str]| word == digit || words.contains(&word.as_str());
    is_one_of("1", &POSITIVE_WORDS).then_some(true).or(is_one_of("0", &NEGATIVE_WORDS).then_some(false))
}
