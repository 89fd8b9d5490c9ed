//! What the statements on a view's nodes have in common.

use crate::store::captions::caption;
use crate::study::{Entity, View};
use neo4rs::{Query, query};
use serde_json::{Value, json};

/// Nodes in one statement.
pub const NODES_PER_BATCH: usize = 10_000;

/// The view whose features are wanted.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub study: &'a str,
    pub view: &'a str,
    pub entity: Entity,
}

impl<'a> Owner<'a> {
    pub fn new(study: &'a str, view: &'a View) -> Self {
        Self { study, view: &view.name, entity: view.entity }
    }

    pub(super) fn statement(&self, text: &str) -> Query {
        let label = self.entity.label();
        query(&text.replace("LABEL", label)).param("kind", label).param("study", self.study).param("view", self.view)
    }
}

/// The properties of a node that follow from its name. By `key`, a query in Browser finds Butyric acid as `butyrate`.
pub fn naming(entity: Entity, name: &str) -> Value {
    json!({"name": name, "caption": caption(name), "key": entity.is_compound().then(|| entity.substance_key(name))})
}
