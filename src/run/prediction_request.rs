//! Requests to train a DeepIMV model, and to apply one.

use super::request::{Request, Task, layered};
use super::{Identities, Run};
use crate::account::Input;
use crate::deepimv;
use crate::study::{Options, Study, View};
use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use std::collections::BTreeMap;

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
    pub fn prediction(
        study: &Study,
        trained: &Run,
        transfer: &deepimv::Transfer,
        identities: Identities,
    ) -> Result<Self> {
        let mut model = trained.deepimv()?.clone();
        let mut input = Input::default();
        let cannot_apply = || format!("cannot apply {}", trained.manifest.id);
        let positions = feature_positions(study, trained, identities, &mut input).with_context(cannot_apply)?;
        let matching = |_: &View, schema: &deepimv::Schema| positions[&schema.name].clone();
        model.apply(&trained.study, study, transfer, &matching, &mut input).with_context(cannot_apply)?;
        let mut settings = trained.manifest.settings.clone();
        settings["applied_from"] = trained.manifest.id.clone().into();
        settings["align"] = transfer.align.clone().into();
        settings["same_scale"] = transfer.same_scale.clone().into();
        settings["at"] = model.settings().at.clone().into();
        Ok(Self::new(study, "deepimv", settings, positions, Task::Applied(Box::new(model)), input.notes))
    }
}

/// By the name of each of the run's views that the study has: the run's position of each of the study's features.
fn feature_positions(
    study: &Study,
    trained: &Run,
    identities: Identities,
    input: &mut Input,
) -> Result<BTreeMap<String, Vec<Option<usize>>>> {
    identities.check(&trained.study)?;
    let mut by_view = BTreeMap::new();
    for schema in trained.deepimv()?.views() {
        let Some(theirs) = schema.view_in(study) else { continue };
        let ours = &trained.study.views[trained.study.view_position(&schema.name)?];
        let counterparts = identities.counterparts(&trained.study, ours, study, theirs)?;
        if let Some(remark) = counterparts.remark(&ours.name) {
            ensure!(2 * counterparts.withheld.len() <= ours.features.len(), remark);
            input.notes.push(remark);
        }
        let claims = counterparts.features.iter().flatten().counts();
        let mut positions = vec![None; theirs.features.len()];
        for (own, found) in counterparts.features.iter().enumerate() {
            // One measurement stands for one input only, though a precursor matches both its miRNAs.
            if let Some(found) =
                found.filter(|found| claims[found] == 1 || ours.features[own] == theirs.features[*found])
            {
                positions[found] = Some(own);
            }
        }
        by_view.insert(schema.name.clone(), positions);
    }
    Ok(by_view)
}

impl Run {
    /// The id of the run whose model made these predictions, if it is another.
    pub fn applied_from(&self) -> Option<&str> {
        self.manifest.settings.get("applied_from")?.as_str()
    }
}
