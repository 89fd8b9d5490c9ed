//! Writes a run's predictions and drivers, and keeps the latest ones on the samples.

use super::connection::Transaction;
use super::cypher;
use super::import::Owner;
use super::publish::Publisher;
use super::relationships::{Kind, Relationship};
use super::values::{bolt, number};
use crate::deepimv;
use anyhow::Result;
use itertools::Itertools;
use neo4rs::{BoltType, query};
use serde_json::{Value, json};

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

/// Adds what only a run of predictions has to the properties of its node.
pub fn describe(model: &deepimv::Model, properties: &mut Value) {
    properties["target"] = json!(model.target.name);
    properties["task"] = json!(model.target.task());
    properties["classes"] = json!(model.target.class_names());
}

/// The number of `PREDICTED` relationships of a whole run.
pub fn count(model: &deepimv::Model) -> usize {
    model.predictions.len()
}

impl Publisher<'_> {
    pub fn predictions(&self, model: &deepimv::Model, node: i64) -> Result<()> {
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
                let nodes = transaction.merge_entities(
                    Owner { study, view: &view.name, entity: view.entity },
                    of_view.iter().map(|((_, id, _), _)| (*id, *id)),
                )?;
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
