//! From settings as the user wrote them to a checked request, and from that to a run.

use super::{FORMAT, Manifest, Model, Run, given, summary};
use crate::reading::with_suggestion;
use crate::study::{Options, Study, fingerprint};
use crate::work::{Cost, Workplace};
use crate::{deepimv, links};
use anyhow::{Result, anyhow};
use itertools::Itertools;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

/// `defaults` with each layer of options laid over it in turn.
pub(super) fn layered<T: Serialize + DeserializeOwned>(defaults: &T, layers: &[&Options]) -> Result<T> {
    let mut merged = serde_json::to_value(defaults)?;
    for (key, value) in layers.iter().copied().flatten() {
        merged[key] = value.clone();
        // Checked one by one, so that the message can name the setting.
        T::deserialize(&merged).map_err(|error| anyhow!("setting `{key}`: {}", with_suggestion(&error.to_string())))?;
    }
    Ok(T::deserialize(&merged)?)
}

pub fn bayrel_settings(study: &Study, options: &Options) -> Result<links::Settings> {
    let defaults = links::Settings { covariates: study.plan.covariates.clone(), ..links::Settings::default() };
    layered(&defaults, &study.plan.bayrel.iter().chain([options]).collect_vec())
}

pub(super) enum Task {
    Bayrel(Box<links::Task>),
    Deepimv(Box<deepimv::Task>),
    /// A model that has been applied to the study already.
    Applied(Box<deepimv::Model>),
}

/// All that can be checked before training has been.
pub struct Request {
    pub manifest: Manifest,
    pub notes: Vec<String>,
    task: Task,
}

impl Request {
    /// `identity` is whatever the result depends on beside the study and the settings.
    pub(super) fn new(
        study: &Study,
        model: &str,
        settings: Value,
        identity: impl Serialize,
        task: Task,
        notes: Vec<String>,
    ) -> Self {
        let (version, study_hash) = (env!("CARGO_PKG_VERSION"), study.fingerprint());
        let digest = fingerprint(&(&study.name, &study_hash, &settings, identity, version));
        // The id names a folder, so only plain characters of the study's name go into it.
        let slug: String =
            study.name.chars().take(40).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        let manifest = Manifest {
            format: FORMAT,
            version: version.into(),
            id: format!("{slug}-{model}-{}", &digest[..10]),
            model: model.into(),
            study: study.name.clone(),
            created: String::new(),
            settings,
            import_hash: study_hash.clone(),
            study_hash,
            inputs: study.inputs.clone(),
            transforms: study.views.iter().map(|view| (view.name.clone(), view.transform)).collect(),
            summary: Vec::new(),
            metrics: Default::default(),
        };
        Self { manifest, notes, task }
    }

    pub fn bayrel(study: &Study, options: &Options) -> Result<Self> {
        let settings = bayrel_settings(study, options)?;
        let (given, inputs) = given::pairs(study, &settings)?;
        let identity = fingerprint(&given);
        let mut task = links::Task::new(study, settings.clone(), given)?;
        let notes = std::mem::take(&mut task.notes);
        let mut request =
            Self::new(study, "bayrel", serde_json::to_value(settings)?, identity, Task::Bayrel(task.into()), notes);
        request.manifest.inputs.extend(inputs);
        Ok(request)
    }

    pub fn cost(&self, study: &Study) -> Option<Cost> {
        match &self.task {
            Task::Bayrel(task) => Some(task.cost(study)),
            Task::Deepimv(task) => Some(task.cost(study)),
            Task::Applied(_) => None,
        }
    }

    /// `None` in a shard.
    pub fn train(self, mut study: Study, device: tch::Device, work: &dyn Workplace) -> Result<Option<Run>> {
        let model = match self.task {
            Task::Bayrel(task) => {
                work.stage("networks", 1);
                study.derive_missing_priors();
                task.train(&study, device, work)?.map(|model| Model::Bayrel(Box::new(model)))
            }
            Task::Deepimv(task) => task.train(&study, device, work)?.map(|model| Model::Deepimv(Box::new(model))),
            Task::Applied(model) => Some(Model::Deepimv(model)),
        };
        let Some(model) = model else { return Ok(None) };
        let mut run = Run { manifest: self.manifest, study, model };
        run.manifest.created = chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Millis, true);
        (run.manifest.summary, run.manifest.metrics) = summary::summarise(&run)?;
        run.manifest.summary.extend(self.notes.iter().map(|note| format!("Note: {note}.")));
        Ok(Some(run))
    }
}
