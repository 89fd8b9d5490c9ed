//! What is predicted, and each sample's label.

use super::logarithm::Logarithm;
use crate::study::Samples;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    /// The start of its property names in the graph.
    pub name: String,
    pub kind: Kind,
    /// Of a time: what ends it, in words.
    #[serde(default)]
    pub event: Option<String>,
    /// Of a number that is modelled, and assessed, as its logarithm. Predictions are in its own units.
    #[serde(default)]
    pub logarithm: Option<Logarithm>,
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
    pub(super) fn new(name: String, kind: Kind) -> Self {
        Self { name, kind, event: None, logarithm: None }
    }

    /// Of what the model is fitted to.
    pub fn modelled_name(&self) -> String {
        if self.logarithm.is_some() { format!("ln {}", self.name) } else { self.name.clone() }
    }

    pub(super) fn modelled(&self, label: Label) -> Label {
        self.logarithm.map_or(label, |logarithm| Label::plain(logarithm.of(label.value)))
    }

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
