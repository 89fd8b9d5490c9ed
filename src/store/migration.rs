//! Brings a graph of an earlier format up to date.
//!
//! Every step can be repeated, and the format is raised last, so the next command finishes what a kill cut short.

use super::connection::Transaction;
use super::load::stored_values;
use super::relationships::{Kind, Relationship, batches};
use super::{Database, cypher};
use anyhow::Result;
use itertools::Itertools;
use neo4rs::{Row, query};

const VALUES: Kind = Kind { name: "MEASURED_IN", properties: &["values"], identifying: 0 };
/// Features in one transaction.
const FEATURES_PER_BATCH: usize = 200;

impl Database {
    pub(super) fn migrate(&self, format: i64) -> Result<()> {
        let ids: Vec<i64> = self.read(query(cypher!("reads/gapped")))?.iter().map(|row| row.get("id")).try_collect()?;
        for ids in ids.chunks(FEATURES_PER_BATCH) {
            self.transact(|transaction| {
                transaction.run(query(cypher!("writes/lock")).param("format", format))?;
                open_gaps(transaction, ids)
            })?;
        }
        self.exclusively(|transaction| transaction.run(query(cypher!("writes/mark-subgroups"))))
    }
}

/// Formats 1 and 2 hold the feature's mean in each gap.
fn open_gaps(transaction: &mut Transaction, ids: &[i64]) -> Result<()> {
    let rows = transaction.read(query(cypher!("reads/gaps")).param("ids", ids))?;
    let opened: Vec<Relationship> = rows.iter().map(with_gaps).try_collect()?;
    for batch in batches(opened.into_iter()) {
        transaction.run(VALUES.statement(cypher!("writes/update-relationships"), &[], batch))?;
    }
    Ok(())
}

fn with_gaps(row: &Row) -> Result<Relationship> {
    // An update's row starts with the relationship's own id.
    Ok(Relationship { from: row.get("id")?, to: 0, values: vec![stored_values(row)?.into()] })
}
