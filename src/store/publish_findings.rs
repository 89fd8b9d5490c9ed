//! Writes what later questions found out about a run that is in the graph.

use super::connection::Transaction;
use super::import::Owner;
use super::values::bolt;
use super::{Database, cypher};
use crate::run::{Finding, Kind, Run};
use crate::study::Study;
use anyhow::Result;
use itertools::Itertools;
use neo4rs::query;
use serde_json::Value;

/// Rows in one statement.
const BATCH: usize = 5000;

impl Database {
    /// Replaces any earlier answer to the same question. Says whether the run is there to take it.
    pub fn publish_finding(&self, run: &Run, finding: &Finding) -> Result<bool> {
        // With the column that has the view of a row's `feature`. Rows without one find their nodes by a link.
        let (creation, view_column) = match finding.kind {
            Kind::Replication => (cypher!("writes/replications"), None),
            Kind::Enrichment => (cypher!("writes/enrichments"), Some("subject_view")),
            Kind::Outcome => (cypher!("writes/associations"), Some("view")),
            Kind::Mediation => (cypher!("writes/mediations"), None),
        };
        let statement = |text: &str| query(text).param("run", finding.run.as_str()).param("question", &*finding.title);
        let as_map =
            |row: &Vec<Value>| Value::Object(finding.columns.iter().cloned().zip(row.iter().cloned()).collect());
        self.exclusively(|transaction| {
            if transaction.read(statement(cypher!("writes/clear-finding")))?.is_empty() {
                return Ok(false);
            }
            for batch in finding.rows.chunks(BATCH) {
                let mut rows = batch.iter().map(as_map).collect_vec();
                if let Some(view_column) = view_column {
                    add_nodes(transaction, &run.study, view_column, &mut rows)?;
                }
                transaction.run(statement(creation).param("rows", bolt(rows)))?;
            }
            Ok(true)
        })
    }
}

/// Gives each row of a feature its `node`. The run's own study names it, since an import may have dropped it.
fn add_nodes(transaction: &mut Transaction, study: &Study, view_column: &str, rows: &mut [Value]) -> Result<()> {
    for view in &study.views {
        let feature_of = |row: &Value| view.feature_position(row["feature"].as_str()?);
        let of_view = rows.iter().filter(|row| row[view_column] == view.name);
        let features = of_view.filter_map(feature_of).sorted().dedup().collect_vec();
        let named = features.iter().map(|&feature| (view.features[feature].as_str(), view.names[feature].as_str()));
        let nodes = transaction.merge_entities(Owner::new(&study.name, view), named)?;
        for row in rows.iter_mut().filter(|row| row[view_column] == view.name) {
            let place = feature_of(row).and_then(|feature| features.binary_search(&feature).ok());
            row["node"] = place.map(|place| nodes[place]).into();
        }
    }
    Ok(())
}
