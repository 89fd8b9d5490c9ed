//! Writes relationships in batches, between nodes whose internal ids are already known.

use super::connection::Transaction;
use super::cypher;
use super::values::list;
use anyhow::Result;
use itertools::Itertools;
use neo4rs::{BoltType, Query, query};

/// Values in one statement.
pub const BATCH_VALUES: usize = 250_000;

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
    fn size(&self) -> usize {
        2 + self
            .values
            .iter()
            .map(|value| if let BoltType::List(items) = value { items.len() } else { 1 })
            .sum::<usize>()
    }

    fn into_row(self) -> BoltType {
        list([self.from.into(), self.to.into()].into_iter().chain(self.values).collect())
    }
}

pub fn batches(mut relationships: impl Iterator<Item = Relationship>) -> impl Iterator<Item = Vec<Relationship>> {
    std::iter::from_fn(move || {
        let mut size = 0;
        let batch = relationships.by_ref().take_while_inclusive(|relationship| {
            size += relationship.size();
            size < BATCH_VALUES
        });
        Some(batch.collect_vec()).filter(|batch| !batch.is_empty())
    })
}

impl Kind {
    /// `shared` names parameters that every relationship of the batch gets as properties.
    pub fn statement(&self, template: &str, shared: &[(&'static str, BoltType)], batch: Vec<Relationship>) -> Query {
        let own = self.properties.iter().zip(2..).map(|(name, place)| format!("{name}: row[{place}]"));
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
        batches(all).try_for_each(|batch| {
            transaction.run(self.statement(cypher!("writes/create-relationships"), shared, batch))
        })
    }
}
