//! Each sample's time, and whether the event or censoring ended it.
//!
//! Registries keep the time of death and that of the last contact in two columns. One alone would leave out
//! the samples of the other outcome, and every chance of survival would be wrong.

use super::events::Events;
use super::source::Column;
use super::{Label, Settings};
use crate::account::Input;
use crate::study::Samples;
use crate::wording::examples;
use anyhow::{Result, bail};
use itertools::Itertools;
use serde_json::Value;

/// The shares of the two outcomes that lack a time may differ by this much,
const LARGEST_GAP: f64 = 0.25;
/// or by this many standard errors, as they do by chance in a small study.
const LARGEST_DEVIATE: f64 = 3.0;
/// Fewer samples without a time are slips, and are only counted.
const FEWEST_LACKING: usize = 3;

// Parts of columns' names, in lower case.
const TIMES: [&str; 5] = ["day", "week", "month", "year", "time"];
const LAST_CONTACTS: [&str; 5] = ["follow", "fup", "contact", "censor", "alive"];
const ENDS: [&str; 7] = ["death", "dead", "died", "event", "relapse", "recur", "progress"];
const STATUSES: [&str; 2] = ["status", "vital"];

fn mentions(name: &str, parts: &[&str]) -> bool {
    let name = name.to_lowercase();
    parts.iter().any(|part| name.contains(part))
}

/// Tables also write 0 or -1 where there is no time.
fn is_time(value: &Value) -> bool {
    value.as_f64().is_some_and(|time| time > 0.0)
}

/// The labels of `samples`, which are positions among the `table`'s.
pub fn labels(
    table: &Samples,
    settings: &Settings,
    times: &Column,
    events: &Events,
    samples: &[usize],
    input: &mut Input,
) -> Result<Vec<Option<Label>>> {
    let mut times = Column { name: times.name.clone(), values: times.values.clone(), measured: None };
    if let Some(name) = &settings.follow_up {
        let last_contacts = Column::of_samples(table, name)?;
        for &s in samples.iter().filter(|&&s| events.happened[s] == Some(false)) {
            if last_contacts.number(table, s)?.is_some() {
                times.values[s] = last_contacts.values[s].clone();
            }
        }
    }
    let mut labels = Vec::new();
    for &s in samples {
        let known = times.number(table, s)?.zip(events.happened[s]);
        labels.push(known.map(|(value, event)| Label { value, event }));
    }
    ensure_both_outcomes_have_times(table, &times, events, samples)?;
    report(table, events, samples, &labels, input);
    Ok(labels)
}

fn report(table: &Samples, events: &Events, samples: &[usize], labels: &[Option<Label>], input: &mut Input) {
    if events.is_reversed() {
        input.notes.push(format!(
            "warning: `{}` is read as the reverse of an event, which is {} (setting: event_value)",
            events.column,
            events.condition(true)
        ));
    }
    let count = |event: bool| labels.iter().flatten().filter(|label| label.event == event).count();
    let left_out = labels.iter().positions(Option::is_none).map(|place| &table.ids[samples[place]]).collect_vec();
    let which = if left_out.is_empty() { String::new() } else { format!(" ({})", examples(&left_out)) };
    input.notes.push(format!(
        "{} events ({}), {} censored ({}), {} left out for lack of a time or a status{which}",
        count(true),
        events.condition(true),
        count(false),
        events.condition(false),
        left_out.len()
    ));
    let negative = labels.iter().positions(|label| label.is_some_and(|label| label.value < 0.0));
    input.count("warning: negative times, taken as the earliest", negative.map(|place| &table.ids[samples[place]]));
}

/// For a target that is given without `event`: a time is checked against each column that reads as a status.
pub fn ensure_no_status_decides(table: &Samples, target: &Column, samples: &[usize]) -> Result<()> {
    let is_of_an_outcome = mentions(&target.name, &ENDS) || mentions(&target.name, &LAST_CONTACTS);
    if !is_of_an_outcome || !mentions(&target.name, &TIMES) {
        return Ok(());
    }
    let is_status = |name: &&String| [&STATUSES[..], &ENDS, &LAST_CONTACTS].iter().any(|parts| mentions(name, parts));
    for name in table.columns.keys().filter(is_status) {
        if let Ok(events) = Events::read(table, name, None) {
            ensure_both_outcomes_have_times(table, target, &events, samples)?;
        }
    }
    Ok(())
}

/// The samples of one outcome.
struct Outcome {
    is_event: bool,
    size: usize,
    without_time: Vec<usize>,
}

impl Outcome {
    fn new(is_event: bool, times: &Column, events: &Events, samples: &[usize]) -> Self {
        let members = samples.iter().copied().filter(|&s| events.happened[s] == Some(is_event)).collect_vec();
        let without_time = members.iter().copied().filter(|&s| !is_time(&times.values[s])).collect();
        Self { is_event, size: members.len(), without_time }
    }

    /// By the test of two proportions.
    fn lacks_more_times_than(&self, other: &Self) -> bool {
        let [size, other_size] = [self.size as f64, other.size as f64];
        let [lacking, other_lacking] = [self.without_time.len() as f64, other.without_time.len() as f64];
        let gap = lacking / size - other_lacking / other_size;
        let pooled = (lacking + other_lacking) / (size + other_size);
        let standard_error = (pooled * (1.0 - pooled) * (size.recip() + other_size.recip())).sqrt();
        self.without_time.len() >= FEWEST_LACKING && gap > LARGEST_GAP && gap > LARGEST_DEVIATE * standard_error
    }

    /// The column that has most of the lacking times. A telling name counts first, and then how well it complements.
    fn column_of_the_rest<'a>(&self, table: &'a Samples, times: &Column) -> Option<&'a String> {
        let telling: &[&str] = if self.is_event { &ENDS } else { &LAST_CONTACTS };
        let mut candidates = Vec::new();
        for (name, values) in &table.columns {
            let supplied = self.without_time.iter().filter(|&&s| is_time(&values[s])).count();
            let is_quantity = values.iter().filter(|value| value.is_number()).unique().count() > 2;
            let in_one_only = values.iter().zip(&times.values).filter(|(a, b)| is_time(a) != is_time(b)).count();
            let has_gaps_of_its_own = values.iter().zip(&times.values).any(|(a, b)| !is_time(a) && is_time(b));
            let is_likely = mentions(name, telling) || mentions(name, &TIMES) || has_gaps_of_its_own;
            if is_quantity && is_likely && 2 * supplied > self.without_time.len() {
                candidates.push((mentions(name, telling), in_one_only, name));
            }
        }
        candidates.into_iter().max().map(|(_, _, name)| name)
    }
}

fn ensure_both_outcomes_have_times(table: &Samples, times: &Column, events: &Events, samples: &[usize]) -> Result<()> {
    let ended = Outcome::new(true, times, events, samples);
    let censored = Outcome::new(false, times, events, samples);
    let (lacking, other) = if ended.lacks_more_times_than(&censored) {
        (ended, censored)
    } else if censored.lacks_more_times_than(&ended) {
        (censored, ended)
    } else {
        return Ok(());
    };
    let name = times.name.as_str();
    let rest = lacking.column_of_the_rest(table, times);
    let found = match rest {
        Some(rest) => format!("`{rest}` seems to hold the rest. To use both"),
        None => "Fill in their times. If another column holds them".to_owned(),
    };
    let rest = rest.map_or("COLUMN", String::as_str);
    let [target, follow_up] = if lacking.is_event { [rest, name] } else { [name, rest] };
    bail!(
        "`{name}` has no time for {} of the {} samples with {}, against {} of the {} others, so the predictions would \
         be biased. {found}, give `--target {target} --event {} --follow-up {follow_up}` (setting: follow_up)",
        lacking.without_time.len(),
        lacking.size,
        events.condition(lacking.is_event),
        other.without_time.len(),
        other.size,
        events.column
    )
}
