//! Writes a run into the graph. It is `publishing` until its last batch is in, and saved queries
//! see only runs that are `complete`. Publishing again starts over, so nothing is ever doubled.

use super::connection::Transaction;
use super::relationships::{Kind, Relationship};
use super::values::{bolt, number};
use super::{Database, cypher};
use crate::deepimv;
use crate::run::{Model, Run};
use crate::work::Workplace;
use anyhow::{Result, ensure};
use itertools::Itertools;
use neo4rs::{BoltType, query};
use serde_json::json;
use std::path::Path;

const PREDICTED: Kind = Kind {
    name: "PREDICTED",
    properties: &[
        "prediction",
        "probability",
        "probabilities",
        "uncertainty",
        "role",
        "views",
        "view_values",
        "disagreement",
    ],
    identifying: 0,
};
const DRIVES: Kind = Kind { name: "DRIVES", properties: &["rank", "view", "importance", "slope"], identifying: 0 };
const MOST_DRIVERS: usize = 500;
/// What a run sets on each sample, after the target's name.
const SAMPLE_PROPERTIES: [&str; 5] = ["prediction", "probability", "uncertainty", "views", "role"];

type Shared = Vec<(&'static str, BoltType)>;

pub(super) struct Publisher<'a> {
    database: &'a Database,
    pub run: &'a Run,
    /// Tells this attempt from a later one, or a deletion, that has taken over.
    token: String,
}

impl Publisher<'_> {
    pub fn step<T>(&self, work: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        self.database.exclusively(|transaction| {
            let id = self.run.manifest.id.as_str();
            let ours = transaction
                .read(query(cypher!("reads/writer")).param("run", id).param("token", self.token.as_str()))?;
            ensure!(!ours.is_empty(), "another omilink has begun to publish or delete the run {id}");
            work(transaction)
        })
    }

    pub fn owner(&self) -> Shared {
        vec![("study", self.run.study.name.as_str().into()), ("run", self.run.manifest.id.as_str().into())]
    }

    /// With Biolink's marks of a prediction.
    pub fn predicted(&self) -> Shared {
        [self.owner(), vec![("knowledge_level", "prediction".into()), ("agent_type", "computational_model".into())]]
            .concat()
    }

    fn predictions(&self, model: &deepimv::Model, node: i64) -> Result<()> {
        let (study, target) = (self.run.study.name.as_str(), &model.target);
        self.step(|transaction| {
            let ids = model.predictions.iter().map(|prediction| prediction.sample.as_str().into());
            let samples =
                transaction.merge_nodes(&query(cypher!("writes/predicted-samples")).param("study", study), ids)?;
            let predicted = model.predictions.iter().zip(samples).map(|(prediction, from)| {
                let (estimate, numbers) = (&prediction.estimate, |values: &mut dyn Iterator<Item = f32>| {
                    values.map(number).collect::<BoltType>()
                });
                let values = vec![
                    bolt(prediction.value(target)),
                    prediction.probability(target).map(number).into(),
                    (target.outputs() > 1).then(|| numbers(&mut estimate.values.iter().copied())).into(),
                    number(estimate.uncertainty),
                    prediction.role.name().into(),
                    model.views_of(prediction).into(),
                    numbers(&mut estimate.by_view.iter().flatten().map(|values| values[estimate.headline(target)])),
                    number(prediction.disagreement(target)),
                ];
                Relationship { from, to: node, values }
            });
            PREDICTED.create(transaction, &self.predicted(), predicted)?;
            let drivers = model.drivers(MOST_DRIVERS).into_iter().zip(1i64..).collect_vec();
            for view in &model.views {
                let of_view = drivers.iter().filter(|(driver, _)| driver.0.name == view.name).collect_vec();
                let nodes =
                    transaction.merge_entities(study, view.entity, of_view.iter().map(|((_, id, _), _)| (*id, *id)))?;
                let drives = of_view.iter().zip(nodes).map(|(((_, _, found), rank), from)| Relationship {
                    from,
                    to: node,
                    values: vec![
                        (*rank).into(),
                        view.name.as_str().into(),
                        number(found.importance),
                        number(found.slope),
                    ],
                });
                DRIVES.create(transaction, &self.predicted(), drives)?;
            }
            Ok(())
        })
    }
}

impl Database {
    /// The run's study must have been imported.
    pub fn publish(&self, run: &Run, folder: &Path, progress: &dyn Workplace) -> Result<()> {
        let (manifest, publisher) =
            (&run.manifest, Publisher { database: self, run, token: hex::encode(rand::random::<[u8; 8]>()) });
        let mut properties = json!({
            "study": manifest.study, "model": manifest.model, "created": manifest.created, "version": manifest.version,
            "seed": manifest.settings["seed"], "settings": manifest.settings.to_string(), "metrics": json!(manifest.metrics).to_string(),
            "summary": manifest.summary, "study_hash": manifest.study_hash, "import_hash": manifest.import_hash, "folder": folder.to_string_lossy(),
            "input_hashes": manifest.inputs.iter().map(|input| format!("{}  {}", input.sha256, input.file)).collect_vec(),
            "learned_from": manifest.settings["learn_from"], "links": manifest.settings["links"],
        });
        let results = match &run.model {
            Model::Bayrel(model) => model.selection.links.len(),
            Model::Deepimv(model) => {
                (properties["target"], properties["task"], properties["classes"]) =
                    (json!(model.target.name), json!(model.target.task()), json!(model.target.class_names()));
                model.predictions.len()
            }
        };
        let begin = query(cypher!("writes/begin-run")).params(publisher.owner()).param("properties", bolt(properties));
        let begun = self.exclusively(|transaction| {
            transaction.read(begin.param("results", results as i64).param("token", publisher.token.as_str()))
        })?;
        ensure!(!begun.is_empty(), "the study `{}` is not in the graph. Import it first", manifest.study);
        // A run that is whole already stays visible throughout.
        if !begun[0].get::<bool>("whole")? {
            while publisher.step(|transaction| super::delete::clear_some_results(transaction, &manifest.id))? {}
            match &run.model {
                Model::Bayrel(model) => publisher.links(model, progress)?,
                Model::Deepimv(model) => publisher.predictions(model, begun[0].get("node")?)?,
            }
        }
        publisher.step(|transaction| {
            transaction.run(query(cypher!("writes/complete-run")).params(publisher.owner()))?;
            refresh_sample_properties(transaction, &manifest.study)
        })
    }
}

/// Makes each sample show the latest complete run of each target. A name that a column or a user's
/// own property has taken gets the prefix `omilink_`.
pub(super) fn refresh_sample_properties(transaction: &mut Transaction, study: &str) -> Result<()> {
    let Some(state) = transaction.read(query(cypher!("writes/clear-sample-predictions")).param("study", study))?.pop()
    else {
        return Ok(());
    };
    let (mut taken, mut ours): (Vec<String>, Vec<String>) = (state.get("taken")?, Vec::new());
    for (target, run) in state.get::<Vec<(String, String)>>("latest")? {
        let mut names = SAMPLE_PROPERTIES.map(|property| format!("{target}_{property}"));
        while names.iter().any(|name| taken.contains(name)) {
            names = names.map(|name| format!("omilink_{name}"));
        }
        let statement = query(cypher!("writes/sample-predictions")).param("run", run);
        transaction.run(statement.param("names", names.to_vec()).param("properties", SAMPLE_PROPERTIES.to_vec()))?;
        taken.extend(names.clone());
        ours.extend(names);
    }
    transaction.run(query(cypher!("writes/predicted-names")).param("study", study).param("names", ours))
}
