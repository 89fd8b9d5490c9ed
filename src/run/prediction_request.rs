//! Requests to train a DeepIMV model, and to apply one.

use super::Run;
use super::request::{Request, Task, layered};
use crate::deepimv;
use crate::reading::match_features;
use crate::study::{Input, Options, Study, View};
use anyhow::{Context, Result, bail};
use itertools::Itertools;

/// The study file's settings for the same target apply beneath `options`.
pub fn deepimv_settings(study: &Study, options: &Options) -> Result<deepimv::Settings> {
    let planned =
        study.plan.deepimv.iter().filter(|planned| planned.get("target") == options.get("target")).exactly_one();
    let mut options: Options = planned.into_iter().chain([options]).flat_map(Options::clone).collect();
    let defaults = match options.remove("preset") {
        None => deepimv::Settings::default(),
        Some(preset) if preset == "paper" => deepimv::Settings::paper(),
        Some(preset) => bail!("there is no preset {preset}. The only one is \"paper\""),
    };
    layered(&defaults, &[&options])
}

impl Request {
    pub fn deepimv(study: &Study, options: &Options) -> Result<Self> {
        let settings = deepimv_settings(study, options)?;
        let mut task = deepimv::Task::new(study, settings.clone())?;
        let notes = std::mem::take(&mut task.notes);
        Ok(Self::new(study, "deepimv", serde_json::to_value(settings)?, (), Task::Deepimv(task.into()), notes))
    }

    /// Applies a DeepIMV run to a study.
    pub fn prediction(study: &Study, trained: &Run) -> Result<Self> {
        let (mut model, mut input) = (trained.deepimv()?.clone(), Input::default());
        let align = |view: &View, schema: &deepimv::Schema| {
            match_features(&view.features, &schema.features, schema.entity)
                .targets
                .iter()
                .map(|found| found.first().copied())
                .collect()
        };
        model.apply(study, align, &mut input).with_context(|| format!("cannot apply {}", trained.manifest.id))?;
        let mut settings = trained.manifest.settings.clone();
        settings["applied_from"] = trained.manifest.id.clone().into();
        Ok(Self::new(study, "deepimv", settings, (), Task::Applied(Box::new(model)), input.notes))
    }
}
