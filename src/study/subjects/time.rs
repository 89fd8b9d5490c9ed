//! The order of one subject's samples.

use crate::study::Samples;
use crate::study::words::{pattern, words};
use chrono::{Datelike, NaiveDate};
use itertools::Itertools;
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(time\w*|tp|t|date\w*|visit\w*|minute|hour|hr|day|week|wk|month|year|cycle|wave|session|passage|age)s?\b",
    )
});
/// These are times of an outcome, or of the laboratory's work.
static OTHER_TIME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(surviv\w*|os|pfs|dfs|rfs|death|event|birth|units?|run|seq\w*|extract\w*|process\w*|storage|batch)\b")
});
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"-?[0-9]+(\.[0-9]+)?"));
static DIGITS: LazyLock<Regex> = LazyLock::new(|| pattern("[0-9]+"));
static AT_THE_START: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^(base|bl$|pre|before|screen|diagnos|initial)"));
/// The days in each unit, for a column such as `day 3`, `week 1`, `month 6`.
static UNITS: LazyLock<[(Regex, f64); 5]> = LazyLock::new(|| {
    let units = [
        ("min\\w*", 1.0 / 1440.0),
        ("h|hrs?|hours?", 1.0 / 24.0),
        ("w|wks?|weeks?", 7.0),
        ("m|mo|months?", 30.4),
        ("y|yrs?|years?", 365.0),
    ];
    units.map(|(unit, days)| (pattern(&format!(r"\b({unit})\b")), days))
});

/// The first that reads the most of a column counts, which settles day before month or after.
const DATE_FORMATS: [&str; 10] = [
    "%m/%d/%y", "%d/%m/%y", "%m/%d/%Y", "%d/%m/%Y", "%Y/%m/%d", "%d.%m.%Y", "%d-%b-%Y", "%d %b %Y", "%d-%m-%Y",
    "%Y-%m-%d",
];
/// A series has a new time for most of its samples. A designed experiment has a few times for many.
const LEAST_SHARE_OF_NEW_TIMES: f64 = 0.8;
/// No number in an id has more.
const MOST_DIGITS: usize = 20;

pub fn is_time(name: &str) -> bool {
    TIME.is_match(&words(name))
}

pub struct Timeline<'a> {
    pub column: Option<&'a str>,
    /// Most of a group's samples have a time of their own.
    pub is_dense: bool,
    ids: &'a [String],
    /// For each sample; infinite where unknown.
    times: Vec<f64>,
}

impl<'a> Timeline<'a> {
    /// By the column of times that tells the most samples of one group apart, if any does.
    pub fn within(samples: &'a Samples, groups: &[Vec<usize>]) -> Self {
        let ids = &samples.ids;
        let grouped: usize = groups.iter().map(Vec::len).sum();
        let mut best = Self { column: None, is_dense: false, ids, times: vec![f64::INFINITY; ids.len()] };
        let mut most_steps = 0;
        let columns = samples.columns.iter().filter(|(name, _)| is_time(name) && !OTHER_TIME.is_match(&words(name)));
        // Ages also differ between subjects, so they come last, and make no series.
        let is_age = |name: &str| words(name).split(' ').contains(&"age");
        for (name, values) in columns.sorted_by_key(|(name, _)| is_age(name)) {
            let times = read(values);
            let steps_in = |group: &Vec<usize>| {
                let known = group.iter().map(|&s| times[s]).filter(|time| time.is_finite());
                known.map(f64::to_bits).unique().count().saturating_sub(1)
            };
            let steps: usize = groups.iter().map(steps_in).sum();
            if steps > most_steps && !(is_age(name) && best.column.is_some()) {
                most_steps = steps;
                let is_dense = !is_age(name) && steps as f64 >= LEAST_SHARE_OF_NEW_TIMES * grouped as f64;
                best = Self { column: Some(name), is_dense, ids, times };
            }
        }
        best
    }

    /// Samples of one time are in the natural order of their ids: `t2` before `t10`.
    pub fn sort(&self, samples: &mut [usize]) {
        let padded = |digits: &regex::Captures| format!("{:0>MOST_DIGITS$}", &digits[0]);
        samples.sort_by_cached_key(|&s| DIGITS.replace_all(&self.ids[s], padded));
        samples.sort_by(|&a, &b| self.times[a].total_cmp(&self.times[b]));
    }
}

fn read(values: &[Value]) -> Vec<f64> {
    let labels = values.iter().map(|value| Samples::label(value).unwrap_or_default()).collect_vec();
    let dates = DATE_FORMATS.iter().map(|format| labels.iter().map(|label| day(label, format)).collect_vec());
    let dates = dates.min_by_key(|days| days.iter().filter(|day| day.is_none()).count()).unwrap_or_default();
    if dates.iter().any(Option::is_some) {
        return dates.into_iter().map(|day| day.unwrap_or(f64::INFINITY)).collect();
    }
    // `day-7` is a week before `day0`, but `visit-2` is after `visit-1`.
    let numbers = || labels.iter().filter_map(|label| NUMBER.find(label));
    let is_hyphen = numbers().all(|number| number.start() > 0 && number.as_str().starts_with('-'));
    let time = |label: &String| match NUMBER.find(label).and_then(|number| number.as_str().parse::<f64>().ok()) {
        Some(number) => (if is_hyphen { -number } else { number }) * days_per_unit(label),
        None if AT_THE_START.is_match(label) => f64::MIN,
        None if label.is_empty() => f64::INFINITY,
        None => f64::MAX,
    };
    labels.iter().map(time).collect()
}

fn day(label: &str, format: &str) -> Option<f64> {
    let (date, rest) = NaiveDate::parse_and_remainder(label, format).ok()?;
    // A time of day may follow, but not the rest of a year.
    (!rest.starts_with(|next: char| next.is_ascii_digit())).then(|| date.num_days_from_ce().into())
}

fn days_per_unit(label: &str) -> f64 {
    let label = words(label);
    UNITS.iter().find(|(unit, _)| unit.is_match(&label)).map_or(1.0, |(_, days)| *days)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_in_order_in_their_usual_spellings() {
        let columns: [&[&str]; 8] = [
            &["-7", "0", "2", "10"],
            &["baseline", "day 3", "W2", "week 10", "6 months", "relapse", ""],
            &["D-7", "D0", "D7"],
            &["visit-1", "visit-2", "visit-10"],
            &["21-Aug-2014", "02-Sep-2014", "01-Jan-2015"],
            &["2019-12-30T08:00", "2020-01-02", "2020-02-01"],
            &["30/12/2019", "02/01/2020", "01/02/2020"],
            &["12/30/19", "1/2/20", "2/1/20"],
        ];
        for labels in columns {
            let times = read(&labels.iter().map(|&label| label.into()).collect_vec());
            assert!(times.is_sorted_by(|a, b| a < b), "{labels:?}: {times:?}");
        }
    }
}
