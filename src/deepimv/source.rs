//! Where the values to predict come from: a sample column, a measured feature, or a whole view.

use super::Settings;
use crate::numeric::decimal;
use crate::study::{Entity, Samples, Study, Transform, View};
use crate::wording::suggestion;
use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A value for each of the study's samples.
pub struct Column {
    pub name: String,
    pub values: Vec<Value>,
    /// Where the column is a feature of a view.
    pub measured: Option<Measured>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Measured {
    pub view: String,
    pub entity: Entity,
    pub id: String,
}

pub enum Source {
    Column(Column),
    View(usize),
}

/// By id; failing that, by id or name in any case; failing that, in any spelling.
fn find_features<'a>(views: &[&'a View], given: &str) -> Vec<(&'a View, usize)> {
    let exact = views.iter().filter_map(|&view| Some((view, view.feature_position(given)?))).collect_vec();
    if !exact.is_empty() {
        return exact;
    }
    let all = views.iter().flat_map(|&view| (0..view.features.len()).map(move |feature| (view, feature)));
    let spelt = |key: fn(Entity, &str) -> String| {
        let is_meant = |&(view, i): &(&View, usize)| {
            let wanted = key(view.entity, given);
            [&view.features[i], &view.names[i]].iter().any(|text| key(view.entity, text) == wanted)
        };
        all.clone().filter(is_meant).collect_vec()
    };
    let in_any_case = spelt(|_, text| text.to_lowercase());
    if in_any_case.is_empty() { spelt(Entity::substance_key) } else { in_any_case }
}

/// The setting `log_target`. Without it, a view whose scale the study has settled is left on that scale.
pub fn wanted_logarithm(settings: &Settings, view: Option<&View>) -> Option<bool> {
    let is_settled = view.is_some_and(|view| view.is_scale_declared || view.transform != Transform::None);
    settings.log_target.or(is_settled.then_some(false))
}

impl Column {
    pub fn of_samples(samples: &Samples, name: &str) -> Result<Self> {
        Ok(Self { name: name.to_owned(), values: samples.column(name)?.to_vec(), measured: None })
    }

    pub fn number(&self, samples: &Samples, sample: usize) -> Result<Option<f32>> {
        let value = &self.values[sample];
        if value.is_null() {
            return Ok(None);
        }
        let not_a_number = || format!("`{}` of sample `{}` is {value}, not a number", self.name, samples.ids[sample]);
        Ok(Some(value.as_f64().with_context(not_a_number)? as f32))
    }

    pub fn of_feature(study: &Study, view: &View, feature: usize) -> Self {
        let id = &view.features[feature];
        let transformed = view.transform.apply(&view.values);
        let value = |sample: &String| {
            let measured = view.sample_position(sample).map(|s| transformed[(feature, s)]);
            measured.filter(|x| !x.is_nan()).map(decimal).into()
        };
        // The name tells runs apart in the graph, so it must not stand for two things.
        let holders = study.views.iter().filter(|view| view.feature_position(id).is_some()).count();
        let is_ambiguous = holders > 1 || study.samples.column(id).is_ok();
        Self {
            name: if is_ambiguous { format!("{}:{id}", view.name) } else { id.clone() },
            values: study.samples.ids.iter().map(value).collect(),
            measured: Some(Measured { view: view.name.clone(), entity: view.entity, id: id.clone() }),
        }
    }
}

impl Source {
    /// A sample column goes before a feature of the same name, unless the feature's view is named.
    pub fn find(study: &Study, settings: &Settings) -> Result<Self> {
        let target = &settings.target;
        let named = settings.target_view.as_ref().map(|name| study.view_position(name)).transpose()?;
        let views = match named {
            Some(view) if target.is_empty() => return Ok(Self::View(view)),
            Some(view) => vec![&study.views[view]],
            None => study.views.iter().collect(),
        };
        if named.is_none() && (study.samples.column(target).is_ok() || settings.event.is_some()) {
            return Column::of_samples(&study.samples, target).map(Self::Column);
        }
        let found = find_features(&views, target);
        let Some(&(view, feature)) = found.first() else {
            let features = views.iter().flat_map(|view| &view.features);
            let columns = study.samples.columns.keys().filter(|_| named.is_none());
            let hint = suggestion(target, columns.chain(features).map(String::as_str));
            match &settings.target_view {
                Some(view) => bail!("view `{view}` has no feature `{target}`: {hint}"),
                None => bail!("the samples have no column `{target}`, and no view has such a feature: {hint}"),
            }
        };
        ensure!(
            found.len() == 1,
            "`{target}` stands for {}. Give its id, and its view with --target-view",
            found.iter().map(|(view, i)| format!("`{}` of view `{}`", view.features[*i], view.name)).join(" and ")
        );
        Ok(Self::Column(Column::of_feature(study, view, feature)))
    }

    /// The view that holds what is predicted, and so is never an input.
    pub fn view<'a>(&'a self, study: &'a Study) -> Option<&'a str> {
        match self {
            Self::Column(column) => column.measured.as_ref().map(|measured| measured.view.as_str()),
            Self::View(view) => Some(&study.views[*view].name),
        }
    }
}
