//! Writes what later questions found out about a run that is in the graph.

use super::values::bolt;
use super::{Database, cypher};
use crate::run::{Finding, Kind};
use anyhow::Result;
use itertools::Itertools;
use neo4rs::query;
use serde_json::Value;

/// Rows in one statement.
const BATCH: usize = 5000;

impl Database {
    /// Replaces any earlier answer to the same question. Says whether the run is there to take it.
    pub fn publish_finding(&self, finding: &Finding) -> Result<bool> {
        let creation = match finding.kind {
            Kind::Replication => cypher!("writes/replications"),
            Kind::Enrichment => cypher!("writes/enrichments"),
        };
        let statement = |text: &str| query(text).param("run", finding.run.as_str()).param("question", &*finding.title);
        let as_map =
            |row: &Vec<Value>| Value::Object(finding.columns.iter().cloned().zip(row.iter().cloned()).collect());
        self.exclusively(|transaction| {
            if transaction.read(statement(cypher!("writes/clear-finding")))?.is_empty() {
                return Ok(false);
            }
            for batch in finding.rows.chunks(BATCH) {
                transaction.run(statement(creation).param("rows", bolt(batch.iter().map(as_map).collect_vec())))?;
            }
            Ok(true)
        })
    }
}
