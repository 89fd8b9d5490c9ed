//! Requests to train a DeepIMV model, and to apply one.

use super::Run;
use super::request::{Request, Task, layered};
use crate::account::Input;
use crate::deepimv;
use crate::reading::match_features;
use crate::study::{Options, Study, View};
use anyhow::{Context, Result, bail};
use itertools::Itertools;

/// The study file's settings for the same target apply beneath `options`.
pub fn deepimv_settings(study: &Study, options: &Options) -> Result<deepimv::Settings> {
    let has_same_target =
        |planned: &&Options| ["target", "target_view"].iter().all(|&key| planned.get(key) == options.get(key));
    let mut merged = match study.plan.deepimv.iter().filter(has_same_target).exactly_one() {
        Ok(planned) => planned.clone(),
        Err(_) => Options::default(),
    };
    merged.extend(options.clone());
    let defaults = match merged.remove("preset") {
        None => deepimv::Settings::default(),
        Some(preset) if preset == "paper" => deepimv::Settings::paper(),
        Some(preset) => bail!("there is no preset {preset}. The only one is \"paper\""),
    };
    layered(&defaults, &[&merged])
}

impl Request {
    pub fn deepimv(study: &Study, options: &Options) -> Result<Self> {
        let settings = deepimv_settings(study, options)?;
        let mut task = deepimv::Task::new(study, settings.clone())?;
        let notes = std::mem::take(&mut task.notes);
        Ok(Self::new(study, "deepimv", serde_json::to_value(settings)?, (), Task::Deepimv(task.into()), notes))
    }

    /// Applies a DeepIMV run, which holds its training data, to a study.
    pub fn prediction(study: &Study, trained: &Run, transfer: &deepimv::Transfer) -> Result<Self> {
        let mut model = trained.deepimv()?.clone();
        let mut input = Input::default();
        let matching = |view: &View, schema: &deepimv::Schema| {
            let matches = match_features(&view.features, &schema.features, schema.entity);
            matches.targets.iter().map(|found| found.first().copied()).collect()
        };
        model
            .apply(&trained.study, study, transfer, &matching, &mut input)
            .with_context(|| format!("cannot apply {}", trained.manifest.id))?;
        let mut settings = trained.manifest.settings.clone();
        settings["applied_from"] = trained.manifest.id.clone().into();
        settings["align"] = transfer.align.clone().into();
        settings["same_scale"] = transfer.same_scale.clone().into();
        settings["at"] = model.settings().at.clone().into();
        Ok(Self::new(study, "deepimv", settings, (), Task::Applied(Box::new(model)), input.notes))
    }
}

impl Run {
    /// The id of the run whose model made these predictions, if it is another.
    pub fn applied_from(&self) -> Option<&str> {
        self.manifest.settings.get("applied_from")?.as_str()
    }
}
