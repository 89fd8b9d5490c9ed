//! Writes relationships in batches, between nodes whose internal ids are already known.

use super::connection::Transaction;
use super::values::{list, to_json};
use super::{Changes, cypher};
use anyhow::Result;
use itertools::Itertools;
use neo4rs::{BoltMap, BoltType, Query, query};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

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

fn digest<'a>(values: impl Iterator<Item = Option<&'a BoltType>>) -> u64 {
    fn feed(value: &BoltType, hasher: &mut DefaultHasher) {
        match value {
            BoltType::List(items) => items.iter().for_each(|item| feed(item, hasher)),
            BoltType::Float(number) => number.value.to_bits().hash(hasher),
            BoltType::String(text) => text.value.hash(hasher),
            BoltType::Null(_) => {}
            other => to_json(other, false).hash(hasher),
        }
    }
    let mut hasher = DefaultHasher::new();
    for value in values {
        value.into_iter().for_each(|value| feed(value, &mut hasher));
        hasher.write_u8(0xff);
    }
    hasher.finish()
}

impl Kind {
    /// `shared` names parameters that every relationship of the batch gets as properties.
    fn statement(&self, template: &str, shared: &[(&'static str, BoltType)], batch: Vec<Relationship>) -> Query {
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

    /// Makes a study's relationships of this kind exactly `wanted`. Those that stay keep whatever a
    /// user added to them. Those whose source is `spared` are left alone.
    pub fn synchronise(
        &self,
        transaction: &mut Transaction,
        study: &str,
        spared: Option<&str>,
        wanted: impl Iterator<Item = Relationship>,
        changes: &mut Changes,
    ) -> Result<()> {
        let (mut existing, mut surplus) = (HashMap::new(), Vec::new());
        let stored = query(&cypher!("reads/relationships").replace("TYPE", self.name))
            .param("study", study)
            .param("spared", spared);
        transaction.stream(stored, |row| {
            let BoltType::Map(BoltMap { value: properties }) = row.get("properties")? else { return Ok(()) };
            let values = || self.properties.iter().map(|&name| properties.get(&neo4rs::BoltString::new(name)));
            let key = (row.get::<i64>("from")?, row.get::<i64>("to")?, digest(values().take(self.identifying)));
            surplus.extend(existing.insert(key, (row.get::<i64>("id")?, digest(values()))).map(|(id, _)| id));
            Ok(())
        })?;
        let shared = [("study", study.into())];
        for batch in batches(wanted) {
            let (mut new, mut changed) = (Vec::new(), Vec::new());
            for relationship in batch {
                let values = || relationship.values.iter().map(Some);
                match existing.remove(&(relationship.from, relationship.to, digest(values().take(self.identifying)))) {
                    None => new.push(relationship),
                    Some((id, stored)) if stored != digest(values()) => {
                        changed.push(Relationship { from: id, ..relationship })
                    }
                    Some(_) => {}
                }
            }
            (changes.created, changes.updated) = (changes.created + new.len(), changes.updated + changed.len());
            self.create(transaction, &shared, new.into_iter())?;
            if !changed.is_empty() {
                transaction.run(self.statement(cypher!("writes/update-relationships"), &shared, changed))?;
            }
        }
        surplus.extend(existing.into_values().map(|(id, _)| id));
        changes.removed += surplus.len();
        surplus
            .chunks(BATCH_VALUES)
            .try_for_each(|ids| transaction.run(query(cypher!("writes/delete-relationships")).param("ids", ids)))
    }
}
