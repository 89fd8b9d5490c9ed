//! Which values of a status column mean that the event happened.
//!
//! Words such as `dead` say so themselves. Codes and flags (`1`, `yes`) say only that the column's name holds, so
//! they are the reverse of an event in a column called `censored`. Where two readings remain, nothing is guessed.

use crate::study::Samples;
use crate::wording::{examples, suggestion};
use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use serde_json::Value;

// Whole values, in lower case and without spaces or punctuation.
const EVENTS: [&str; 22] = [
    "event",
    "dead",
    "deceased",
    "died",
    "death",
    "expired",
    "dod",
    "diedofdisease",
    "deadwithtumor",
    "recurred",
    "recurrence",
    "recurredprogressed",
    "progressed",
    "progression",
    "relapse",
    "relapsed",
    "metastasis",
    "failed",
    "failure",
    "uncensored",
    "observed",
    "occurred",
];
const NO_EVENTS: [&str; 8] = ["censored", "censor", "alive", "living", "survived", "survivor", "ned", "remission"];
const UNKNOWNS: [&str; 2] = ["unknown", "notevaluable"];
const TRUE_FLAGS: [&str; 7] = ["1", "yes", "y", "true", "t", "positive", "+"];
const FALSE_FLAGS: [&str; 7] = ["0", "no", "n", "false", "f", "negative", "-"];

// Parts of a column's name, in lower case.
const NEGATIONS: [&str; 3] = ["no", "not", "non"];
/// `CNSR` is the name of the CDISC standard, in which 1 is censored.
const REVERSING: [&str; 7] = ["censored", "cnsr", "alive", "living", "survived", "survivor", "surviving"];
/// Published tables have 1 for the event under these names about as often as 0.
const UNCLEAR: [&str; 2] = ["cens", "lost"];
const AFFIRMING: [&str; 6] = ["event", "dead", "death", "died", "deceased", "uncensored"];

/// What `1` or `yes` means in a column.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Sense {
    Event,
    NoEvent,
    Unclear,
}

impl Sense {
    fn of_name(name: &str) -> Self {
        let name = name.to_lowercase();
        let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect_vec();
        let has_any = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let sense = if name.contains("uncensored") {
            Self::Event
        } else if name.contains("free") && !name.contains("surviv") {
            match words.last() {
                Some(&"event") => Self::Event,
                Some(&"status") => Self::Unclear,
                _ => Self::NoEvent,
            }
        } else if has_any(&REVERSING) {
            // As in `dead_or_alive`.
            if has_any(&AFFIRMING) { Self::Unclear } else { Self::NoEvent }
        } else if has_any(&UNCLEAR) {
            Self::Unclear
        } else if name.contains("surviv") && !has_any(&AFFIRMING) && !has_any(&["status", "ind"]) {
            // `survival_status` is 1 for a death by convention, and `overall_survival` may be either.
            Self::Unclear
        } else {
            Self::Event
        };
        let is_negated = words.iter().any(|word| NEGATIONS.contains(word));
        match sense {
            Self::Event if is_negated => Self::NoEvent,
            Self::NoEvent if is_negated => Self::Event,
            _ => sense,
        }
    }
}

fn plain(text: &str) -> String {
    text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// Whether a word names an event, or the lack of one.
fn meaning_of_word(text: &str) -> Option<bool> {
    let word = plain(text);
    let is_negated = NEGATIONS.iter().filter_map(|no| word.strip_prefix(no)).any(|rest| EVENTS.contains(&rest));
    if EVENTS.contains(&word.as_str()) {
        Some(true)
    } else if NO_EVENTS.contains(&word.as_str()) || word.ends_with("free") || is_negated {
        Some(false)
    } else {
        None
    }
}

/// cBioPortal writes `1:DECEASED`. Any other value is its own code and its own word.
fn code_and_word(value: &str) -> (&str, &str) {
    value.split_once(':').map_or((value, value), |(code, word)| (code.trim(), word.trim()))
}

/// Whether each of a column's distinct `values` is an event. `None` where it cannot be told.
fn usual_meanings(name: &str, values: &[String]) -> Vec<Option<bool>> {
    let sense = Sense::of_name(name);
    // That of R's `Surv`: 1 is censored, and 2 an event.
    let counts_from_one = values.iter().map(|value| code_and_word(value).0).eq(["1", "2"]);
    let meaning = |value: &String| {
        let (code, word) = code_and_word(value);
        if let Some(meaning) = meaning_of_word(word) {
            return Some(meaning);
        }
        if counts_from_one {
            return (sense == Sense::Event).then_some(code == "2");
        }
        let flag = code.to_lowercase();
        let is_true = TRUE_FLAGS.contains(&flag.as_str());
        let is_flag = is_true || FALSE_FLAGS.contains(&flag.as_str());
        (is_flag && sense != Sense::Unclear).then_some(is_true == (sense == Sense::Event))
    };
    values.iter().map(meaning).collect()
}

/// `given` is the setting `event_value`: one value or a list.
fn given_meanings(name: &str, values: &[String], given: &Value) -> Result<Vec<Option<bool>>> {
    let given = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
    let mut meanings = vec![Some(false); values.len()];
    for event in given.iter().filter_map(Samples::label) {
        let is_meant = |value: &String| {
            let (code, word) = code_and_word(value);
            [value, code, word].iter().any(|spelling| spelling.eq_ignore_ascii_case(&event))
        };
        let places = values.iter().positions(is_meant).collect_vec();
        ensure!(
            !places.is_empty(),
            "`{name}` never has the event_value `{event}`: {}",
            suggestion(&event, values.iter().map(String::as_str))
        );
        for place in places {
            meanings[place] = Some(true);
        }
    }
    Ok(meanings)
}

/// A status column, as it was understood.
pub struct Events {
    pub column: String,
    /// For each of the study's samples.
    pub happened: Vec<Option<bool>>,
    event_values: Vec<String>,
    censored_values: Vec<String>,
}

impl Events {
    pub fn read(samples: &Samples, name: &str, event_value: Option<&Value>) -> Result<Self> {
        let known = |value: &Value| Samples::label(value).filter(|text| !UNKNOWNS.contains(&plain(text).as_str()));
        let cells = samples.column(name)?.iter().map(known).collect_vec();
        let values = cells.iter().flatten().cloned().sorted().dedup().collect_vec();
        let meanings = match event_value {
            Some(given) => given_meanings(name, &values, given)?,
            None => usual_meanings(name, &values),
        };
        let mut happened = vec![None; cells.len()];
        for (sample, cell) in cells.iter().enumerate() {
            let Some(value) = cell else { continue };
            happened[sample] = meanings[values.partition_point(|other| other < value)];
            if happened[sample].is_none() {
                bail!(
                    "`{name}` of sample `{}` is `{value}`, and the column's name and values ({}) do not tell whether \
                     that is an event. Name the value or values of an event with --event-value (setting: event_value), \
                     or write 1 for an event and 0 for none in a column called `event`",
                    samples.ids[sample],
                    examples(&values)
                );
            }
        }
        let values_of = |event: bool| {
            let places = meanings.iter().positions(|&meaning| meaning == Some(event));
            places.map(|place| values[place].clone()).collect()
        };
        Ok(Self { column: name.to_owned(), happened, event_values: values_of(true), censored_values: values_of(false) })
    }

    /// The events or the censored, as in `status = 2`.
    pub fn condition(&self, event: bool) -> String {
        let values = if event { &self.event_values } else { &self.censored_values };
        if values.is_empty() { "none".to_owned() } else { format!("{} = {}", self.column, values.join(" or ")) }
    }

    /// Whether the event is where the column says 0 or no.
    pub fn is_reversed(&self) -> bool {
        self.event_values.iter().any(|value| FALSE_FLAGS.contains(&value.to_lowercase().as_str()))
    }

    /// What to call the event: `died`, or `alive = no`.
    pub fn name(&self) -> String {
        let is_plain = self.event_values.iter().all(|value| TRUE_FLAGS.contains(&value.to_lowercase().as_str()));
        if is_plain && Sense::of_name(&self.column) == Sense::Event {
            self.column.clone()
        } else {
            self.condition(true)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_codings_are_read_and_unclear_ones_are_not() {
        // The column, its two values in order, and the one that is the event.
        let cases = [
            ("os_event", ["0", "1"], Some("1")),
            ("status", ["1", "2"], Some("2")),
            ("OS_STATUS", ["0:LIVING", "1:DECEASED"], Some("1:DECEASED")),
            ("DSS_STATUS", ["0:ALIVE OR DEAD TUMOR FREE", "1:DEAD WITH TUMOR"], Some("1:DEAD WITH TUMOR")),
            ("DFS_STATUS", ["DiseaseFree", "Recurred/Progressed"], Some("Recurred/Progressed")),
            ("relapse", ["No relapse", "Relapse"], Some("Relapse")),
            ("relapse_free_survival_status", ["0", "1"], Some("1")),
            ("alive", ["Alive", "Dead"], Some("Dead")),
            ("isCensored", ["false", "true"], Some("false")),
            ("CNSR", ["0", "1"], Some("0")),
            ("event_free", ["N", "Y"], Some("N")),
            ("not_censored", ["0", "1"], Some("1")),
            ("no_event", ["0", "1"], Some("0")),
            ("disease_free_status", ["no", "yes"], None),
            ("cens", ["0", "1"], None),
            ("censor", ["0", "1"], None),
            ("overall_survival", ["0", "1"], None),
            ("dead_or_alive", ["0", "1"], None),
            ("alive", ["1", "2"], None),
        ];
        for (name, values, event) in cases {
            let expected = values.map(|value| event.map(|event| event == value));
            assert_eq!(usual_meanings(name, &values.map(String::from)), expected, "{name}");
        }
    }
}
