//! Writes relationships in batches, between nodes whose internal ids are already known.

use super::connection::Transaction;
use super::cypher;
use super::values::list;
use anyhow::Result;
use itertools::Itertools;
use neo4rs::{BoltType, Query, query};

/// Values in one statement.
pub const BATCH_VALUES: usize = 250_000;

/// A row starts with the relationship's two nodes, and its properties follow.
const NODES_IN_ROW: usize = 2;

/// A type of relationship. Names come from this crate, never from a user.
pub struct Kind {
    pub name: &'static str,
    pub properties: &'static [&'static str],
    /// How many of the first properties tell parallel relationships of one study apart.
    pub identifying: usize,
}

pub struct Relationship {
    pub from: i64,
    pub to: i64,
    /// In the order of the kind's properties.
    pub values: Vec<BoltType>,
}

impl Relationship {
    /// The number of values in its row.
    fn size(&self) -> usize {
        let length = |value: &BoltType| if let BoltType::List(items) = value { items.len() } else { 1 };
        NODES_IN_ROW + self.values.iter().map(length).sum::<usize>()
    }

    fn into_row(self) -> BoltType {
        list([self.from.into(), self.to.into()].into_iter().chain(self.values).collect())
    }
}

pub fn batches(mut relationships: impl Iterator<Item = Relationship>) -> impl Iterator<Item = Vec<Relationship>> {
    std::iter::from_fn(move || {
        let mut batch = Vec::new();
        let mut size = 0;
        while size < BATCH_VALUES
            && let Some(relationship) = relationships.next()
        {
            size += relationship.size();
            batch.push(relationship);
        }
        if batch.is_empty() { None } else { Some(batch) }
    })
}

impl Kind {
    /// `shared` names parameters that every relationship of the batch gets as properties.
    pub fn statement(&self, template: &str, shared: &[(&'static str, BoltType)], batch: Vec<Relationship>) -> Query {
        let own = self.properties.iter().zip(NODES_IN_ROW..).map(|(name, place)| format!("{name}: row[{place}]"));
        let properties = shared.iter().map(|(name, _)| format!("{name}: ${name}")).chain(own).join(", ");
        let text = template.replace("TYPE", self.name).replace("PROPERTIES", &properties);
        query(&text)
            .params(shared.iter().cloned())
            .param("rows", list(batch.into_iter().map(Relationship::into_row).collect()))
    }

    pub fn create(
        &self,
        transaction: &mut Transaction,
        shared: &[(&'static str, BoltType)],
        all: impl Iterator<Item = Relationship>,
    ) -> Result<()> {
        for batch in batches(all) {
            transaction.run(self.statement(cypher!("writes/create-relationships"), shared, batch))?;
        }
        Ok(())
    }
}
