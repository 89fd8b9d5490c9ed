//! The study file, as written.

use crate::formats::{Decimal, LongColumns, PriorKind};
use crate::study::{Entity, Options, Transform, suggestion};
use anyhow::{Context, Result, anyhow, ensure};
use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Deserializer};
use std::path::Path;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StudySpec {
    pub name: String,
    #[serde(default, deserialize_with = "one_or_several")]
    pub samples: Vec<String>,
    #[serde(default, deserialize_with = "one_or_several")]
    pub covariates: Vec<String>,
    pub exclusive_groups: Option<String>,
    pub views: IndexMap<String, ViewSpec>,
    #[serde(default)]
    pub known: IndexMap<String, KnownSpec>,
    pub bayrel: Option<Options>,
    #[serde(default, deserialize_with = "one_or_several")]
    pub deepimv: Vec<Options>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ViewSpec {
    #[serde(default)]
    pub entity: Entity,
    pub file: String,
    pub sheet: Option<String>,
    pub layer: Option<String>,
    pub long: Option<LongColumns>,
    pub decimal: Option<Decimal>,
    pub samples_as: Option<Axis>,
    pub duplicates: Option<Merge>,
    pub transform: Option<Transform>,
    pub min_prevalence: Option<f64>,
    pub min_variance: Option<f64>,
    pub top_variable: Option<usize>,
    pub aliases: Option<String>,
    pub names: Option<String>,
    #[serde(default, deserialize_with = "one_or_several")]
    pub name_column: Vec<String>,
    #[serde(default)]
    pub priors: Vec<PriorSpec>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    Rows,
    Columns,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Merge {
    Mean,
    Sum,
    Max,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PriorSpec {
    pub kind: PriorKind,
    pub file: String,
    pub sheet: Option<String>,
    #[serde(default)]
    pub columns: Vec<String>,
    pub labels: Option<String>,
    pub decimal: Option<Decimal>,
    pub min_weight: Option<f32>,
    pub top_k: Option<usize>,
    pub min_overlap: Option<f64>,
    #[serde(default)]
    pub derived: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownSpec {
    pub between: [String; 2],
    pub file: String,
    pub sheet: Option<String>,
    #[serde(default)]
    pub columns: Vec<String>,
}

fn one_or_several<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let items = match toml::Value::deserialize(deserializer)? {
        toml::Value::Array(items) => items,
        one => vec![one],
    };
    items.into_iter().map(|item| T::deserialize(item).map_err(serde::de::Error::custom)).collect()
}

/// Turns serde's "unknown field `x`, expected one of ..." into a suggestion.
pub fn with_suggestion(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let what = [("unknown field", "key"), ("unknown variant", "value")]
        .into_iter()
        .find(|(start, _)| message.starts_with(start));
    match (what, quoted.next()) {
        (Some((_, what)), Some(given)) => format!("unknown {what} `{given}`: {}", suggestion(given, quoted)),
        _ => message.to_owned(),
    }
}

impl StudySpec {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read the study file {}", path.display()))?;
        Self::parse(&encoding_rs::UTF_8.decode(&bytes).0).with_context(|| path.display().to_string())
    }

    fn parse(text: &str) -> Result<Self> {
        let spec: Self = toml::from_str(text).map_err(|error| {
            let line = error
                .span()
                .map_or(1, |span| text.as_bytes()[..span.start].iter().filter(|&&byte| byte == b'\n').count() + 1);
            anyhow!("line {line}: {}", with_suggestion(error.message()))
        })?;
        ensure!(!spec.views.is_empty(), "the study has no view. Add a [views.NAME] table with a `file`");
        for name in spec.views.keys().chain(spec.known.keys()).chain([&spec.name]) {
            ensure!(!name.trim().is_empty() && name.len() <= 200, "the name `{name}` must have 1 to 200 characters");
        }
        for (name, view) in &spec.views {
            if let Some((file, _)) = view.priors.iter().map(|prior| (&prior.file, prior.kind as u8)).duplicates().next()
            {
                anyhow::bail!("view `{name}` lists the prior {file} twice. Keep one");
            }
        }
        Ok(spec)
    }
}
