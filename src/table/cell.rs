//! One value of a table, and how it is spelt.

use crate::study::short_id;
use serde::Serialize;
use serde_json::Value;
use std::borrow::Cow;

/// For a person, a smaller number is shown with an exponent.
const LEAST_PLAIN: f64 = 1e-3;
/// A probability above this gets a fourth decimal, and is never rounded up to 1.
const NEARLY_ONE: f64 = 0.999;
const HIGHEST_BELOW_ONE: f64 = 0.9999;
const SIGNIFICANT_DIGITS: f64 = 4.0;

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Cell<'a> {
    Text(Cow<'a, str>),
    /// Kept apart from `Other`, where it would gain digits that mean nothing.
    Single(f32),
    Other(Value),
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl<'a> From<&'a String> for Cell<'a> {
    fn from(text: &'a String) -> Self {
        text.as_str().into()
    }
}

impl From<f32> for Cell<'_> {
    fn from(number: f32) -> Self {
        Self::Single(number)
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Other(Value::Null), Into::into)
    }
}

macro_rules! cell_from_value {
    ($($kind:ty),*) => {$(
        impl From<$kind> for Cell<'_> {
            fn from(value: $kind) -> Self {
                Self::Other(value.into())
            }
        }
    )*};
}
cell_from_value!(Value, String, bool, f64, u32, usize);

/// A row of cells of any types.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($crate::table::Cell::from($cell)),*] };
}
pub(crate) use row;

impl Cell<'_> {
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => text.as_ref().into(),
            Self::Other(Value::String(text)) => text.into(),
            Self::Other(Value::Null) => "".into(),
            other => serde_json::to_string(other).unwrap_or_default().into(),
        }
    }

    pub fn json(&self) -> Value {
        match self {
            Self::Text(text) => text.as_ref().into(),
            Self::Single(number) => crate::numeric::decimal(*number).into(),
            Self::Other(value) => value.clone(),
        }
    }

    pub(super) fn value(&self) -> Option<&Value> {
        if let Self::Other(value) = self { Some(value) } else { None }
    }

    /// Owned, and with a list or a map as its text, which takes less room.
    pub(super) fn into_flat(self) -> Cell<'static> {
        match self {
            Self::Other(Value::Array(_) | Value::Object(_)) => Cell::Text(self.text().into_owned().into()),
            Self::Text(text) => Cell::Text(text.into_owned().into()),
            Self::Single(number) => Cell::Single(number),
            Self::Other(value) => Cell::Other(value),
        }
    }

    /// The memory that a flat cell takes.
    pub(super) fn bytes(&self) -> usize {
        let is_text = matches!(self, Self::Text(_) | Self::Other(Value::String(_)));
        size_of::<Self>() + if is_text { self.text().len() } else { 0 }
    }

    pub(super) fn number(&self) -> Option<f64> {
        match self {
            Self::Single(number) => Some(crate::numeric::decimal(*number)),
            Self::Other(value) => value.as_f64(),
            Self::Text(_) => None,
        }
    }

    /// For a person: four significant digits, no long sequence or lineage, and no control characters.
    pub fn short(&self) -> String {
        match self.number().filter(|number| number.fract() != 0.0) {
            Some(number) if number.abs() < LEAST_PLAIN => format!("{number:.1e}"),
            Some(number) if (NEARLY_ONE..1.0).contains(&number) => format!("{:.4}", number.min(HIGHEST_BELOW_ONE)),
            Some(number) => {
                let whole_digits = number.abs().log10().floor() + 1.0;
                let decimals = (SIGNIFICANT_DIGITS - whole_digits).clamp(1.0, SIGNIFICANT_DIGITS) as usize;
                format!("{number:.decimals$}")
            }
            None => self.with_short_ids().replace(char::is_control, " "),
        }
    }

    fn with_short_ids(&self) -> String {
        let shorten = |item: &Value| item.as_str().map_or_else(|| item.clone(), |id| short_id(id).into());
        match self.value() {
            Some(Value::Array(items)) => Value::from_iter(items.iter().map(shorten)).to_string(),
            _ => short_id(&self.text()).into_owned(),
        }
    }
}
