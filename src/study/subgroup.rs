//! The part of a study that some of its samples make up.

use super::{Samples, Study};
use crate::wording::suggestion;
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Comparison {
    Equal,
    Unequal,
    Below,
    AtMost,
    Above,
    AtLeast,
}

struct Sign {
    text: &'static str,
    comparison: Comparison,
}

/// A comparison is shown with the first of its signs.
const SIGNS: [Sign; 7] = [
    Sign { text: "!=", comparison: Comparison::Unequal },
    Sign { text: "<=", comparison: Comparison::AtMost },
    Sign { text: ">=", comparison: Comparison::AtLeast },
    Sign { text: "=", comparison: Comparison::Equal },
    Sign { text: "==", comparison: Comparison::Equal },
    Sign { text: "<", comparison: Comparison::Below },
    Sign { text: ">", comparison: Comparison::Above },
];

/// What a sample's value must be, such as `pam50=Basal`, `group=CD,UC` or `age>=50`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    column: String,
    comparison: Comparison,
    value: String,
}

impl std::str::FromStr for Condition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = SIGNS.iter().filter_map(|sign| Some((text.find(sign.text)?, sign)));
        let first_and_longest = found.min_by_key(|&(place, sign)| (place, std::cmp::Reverse(sign.text.len())));
        let usage = "write it as COLUMN=VALUE, such as pam50=Basal. `!=`, `<`, `<=`, `>` and `>=` work too, in quotes";
        let (place, sign) = first_and_longest.ok_or(usage)?;
        let column = text[..place].trim();
        let value = text[place + sign.text.len()..].trim();
        if column.is_empty() || value.is_empty() {
            return Err(usage);
        }
        Ok(Self { column: column.into(), comparison: sign.comparison, value: value.into() })
    }
}

impl std::fmt::Display for Condition {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let sign = SIGNS.iter().find(|sign| sign.comparison == self.comparison).expect("each has a sign");
        write!(out, "{}{}{}", self.column, sign.text, self.value)
    }
}

impl Condition {
    pub fn equal(column: &str, value: &str) -> Self {
        Self { column: column.into(), comparison: Comparison::Equal, value: value.into() }
    }

    /// Whether each sample meets it. One without a value meets no condition.
    pub fn holds(&self, samples: &Samples) -> Result<Vec<bool>> {
        let column = samples.column(&self.column)?;
        let is_within: fn(f64, f64) -> bool = match self.comparison {
            Comparison::Equal | Comparison::Unequal => return self.holds_by_level(column),
            Comparison::Below => |x, limit| x < limit,
            Comparison::AtMost => |x, limit| x <= limit,
            Comparison::Above => |x, limit| x > limit,
            Comparison::AtLeast => |x, limit| x >= limit,
        };
        let limit = self.value.parse().ok().with_context(|| format!("in `{self}`, `{}` is no number", self.value))?;
        ensure!(column.iter().any(Value::is_number), "`{}` holds no numbers. Choose its levels with `=`", self.column);
        Ok(column.iter().map(|value| value.as_f64().is_some_and(|x| is_within(x, limit))).collect())
    }

    fn holds_by_level(&self, column: &[Value]) -> Result<Vec<bool>> {
        let labels = column.iter().map(Samples::label).collect_vec();
        let levels = labels.iter().flatten().map(String::as_str).sorted().dedup().collect_vec();
        // A level may have a comma of its own.
        let chosen: Vec<&str> = match self.level(&self.value, &levels) {
            Ok(level) => vec![level],
            Err(_) => self.value.split(',').map(|part| self.level(part.trim(), &levels)).try_collect()?,
        };
        let is_wanted = self.comparison == Comparison::Equal;
        Ok(labels.iter().map(|label| label.as_deref().is_some_and(|own| chosen.contains(&own) == is_wanted)).collect())
    }

    /// The level that is written so; or else the only one that is so in other letters or digits.
    fn level<'a>(&self, given: &str, levels: &[&'a str]) -> Result<&'a str> {
        let is_same_number = |level: &str| given.parse::<f64>().is_ok_and(|number| level.parse() == Ok(number));
        let alike = levels.iter().filter(|level| level.eq_ignore_ascii_case(given) || is_same_number(level));
        let found = levels.iter().find(|level| **level == given).or(alike.exactly_one().ok());
        found.copied().with_context(|| {
            format!("no sample has `{given}` as its {}: {}", self.column, suggestion(given, levels.iter().copied()))
        })
    }
}

impl Study {
    /// Keeps the samples that meet all of the conditions.
    pub fn keep_where(&mut self, conditions: &[Condition]) -> Result<()> {
        let verdicts: Vec<Vec<bool>> = conditions.iter().map(|rule| rule.holds(&self.samples)).try_collect()?;
        let is_kept = (0..self.samples.ids.len()).map(|s| verdicts.iter().all(|holds| holds[s])).collect_vec();
        self.keep_samples(&is_kept);
        ensure!(!self.views.is_empty(), "no measured sample has {}. Loosen --where", conditions.iter().join(" and "));
        Ok(())
    }

    /// A view that has none of these samples goes too.
    pub fn keep_samples(&mut self, is_kept: &[bool]) {
        let kept = is_kept.iter().positions(|&is_kept| is_kept).collect_vec();
        self.samples.keep(&kept);
        for view in &mut self.views {
            let columns = view.samples.iter().positions(|id| self.samples.position(id).is_some()).collect_vec();
            view.keep_columns(&columns);
            // It came from all the samples. A training derives it again from these.
            view.priors.retain(|prior| !prior.is_coexpression());
        }
        let left = self.views.iter().positions(|view| !view.samples.is_empty()).collect_vec();
        self.views.retain(|view| !view.samples.is_empty());
        self.known.retain_mut(|set| match set.views.map(|view| left.binary_search(&view)) {
            [Ok(first), Ok(second)] => {
                set.views = [first, second];
                true
            }
            _ => false,
        });
    }
}
