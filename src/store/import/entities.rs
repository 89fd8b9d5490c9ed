//! Finds or makes the node of each feature. An entity is one node for all studies, unless its id
//! means something else in each ([`Named`]). Then the node belongs to one view of one study.

use crate::store::captions::caption;
use crate::store::connection::Transaction;
use crate::store::cypher;
use crate::store::values::{bolt, list};
use crate::study::{Entity, Named, View};
use anyhow::Result;
use itertools::Itertools;
use neo4rs::{Query, query};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashSet;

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

    fn statement(&self, text: &str) -> Query {
        let label = self.entity.label();
        query(&text.replace("LABEL", label)).param("kind", label).param("study", self.study).param("view", self.view)
    }
}

/// A node that has a feature's id, and is not local to another view.
#[derive(Deserialize)]
struct Candidate {
    place: usize,
    node: i64,
    name: String,
    is_local: bool,
    is_measured_here: bool,
    is_measured_elsewhere: bool,
}

impl Candidate {
    fn suits(&self, feature: Named) -> bool {
        if self.is_local {
            true
        } else if self.is_measured_elsewhere {
            feature.is_same_as(&self.name)
        } else {
            self.is_measured_here || !feature.is_local()
        }
    }

    /// A name that another view relies on stays, and so does one that a user gave to a nameless feature.
    fn takes_name_of(&self, feature: Named) -> bool {
        if feature.name == self.name {
            false
        } else if self.is_measured_elsewhere {
            self.name == feature.id
        } else {
            feature.has_name() || !(self.is_measured_here || feature.is_same_as(&self.name))
        }
    }
}

/// The nodes of a view's features, and what must change about them once an import counts.
#[derive(Default)]
pub struct Placed {
    pub nodes: Vec<i64>,
    /// Each as a node and its new name.
    renamed: Vec<Value>,
    /// Each as the shared node that a feature leaves, and its own new one.
    moved: Vec<Value>,
}

impl Placed {
    /// Adds `features` for an import. `taken` holds the nodes of the study's earlier views.
    pub fn extend(
        &mut self,
        transaction: &mut Transaction,
        owner: Owner,
        features: &[Named],
        taken: &HashSet<i64>,
    ) -> Result<()> {
        let mut candidates = transaction.candidates(owner, features)?;
        for candidate in candidates.iter_mut().flatten() {
            candidate.is_measured_elsewhere |= taken.contains(&candidate.node);
        }
        let chosen =
            features.iter().zip(&candidates).map(|(&feature, found)| found.iter().find(|one| one.suits(feature)));
        let chosen = chosen.collect_vec();
        let nodes = transaction.chosen_or_new(owner, features, &candidates, &chosen)?;
        for (place, &feature) in features.iter().enumerate() {
            if chosen[place].is_some_and(|chosen| chosen.takes_name_of(feature)) {
                self.renamed.push(json!([nodes[place], feature.name, caption(feature.name)]));
            }
            let left = candidates[place].iter().filter(|former| former.is_measured_here && former.node != nodes[place]);
            self.moved.extend(left.map(|former| json!([former.node, nodes[place]])));
        }
        self.nodes.extend(nodes);
        Ok(())
    }

    /// Renames nodes, and takes the results of the study's runs along to the nodes that are new.
    pub fn settle(&self, transaction: &mut Transaction, owner: Owner) -> Result<()> {
        for (text, rows) in
            [(cypher!("writes/rename-entities"), &self.renamed), (cypher!("writes/move-results"), &self.moved)]
        {
            for batch in rows.chunks(NODES_PER_BATCH) {
                transaction.run(owner.statement(text).param("rows", bolt(batch)))?;
            }
        }
        Ok(())
    }
}

impl Transaction<'_> {
    /// Merges nodes in batches and returns their internal ids in the order of `rows`.
    pub(in crate::store) fn merge_nodes(
        &mut self,
        statement: &Query,
        rows: impl Iterator<Item = Value>,
    ) -> Result<Vec<i64>> {
        let mut ids = Vec::new();
        for batch in &rows.chunks(NODES_PER_BATCH) {
            let rows = batch.map(bolt).collect_vec();
            let start = ids.len();
            ids.resize(start + rows.len(), 0);
            for row in self.read(statement.clone().param("rows", list(rows)))? {
                for (place, id) in row.get::<Vec<(usize, i64)>>("nodes")? {
                    ids[start + place] = id;
                }
            }
        }
        Ok(ids)
    }

    /// For each feature, the view's own node first.
    fn candidates(&mut self, owner: Owner, features: &[Named]) -> Result<Vec<Vec<Candidate>>> {
        let ids = features.iter().map(|feature| feature.id).collect_vec();
        let mut candidates = features.iter().map(|_| Vec::new()).collect_vec();
        self.stream(owner.statement(cypher!("reads/candidates")).param("ids", ids), |row| {
            let candidate: Candidate = row.to()?;
            candidates[candidate.place].push(candidate);
            Ok(())
        })?;
        for found in &mut candidates {
            found.sort_by_key(|candidate| (!candidate.is_local, candidate.node));
        }
        Ok(candidates)
    }

    /// A new node is local where its id is, or where the shared node of that id means something else.
    fn chosen_or_new(
        &mut self,
        owner: Owner,
        features: &[Named],
        candidates: &[Vec<Candidate>],
        chosen: &[Option<&Candidate>],
    ) -> Result<Vec<i64>> {
        let rows = chosen.iter().positions(Option::is_none).map(|place| {
            let feature = features[place];
            let is_local = feature.is_local() || !candidates[place].is_empty();
            json!([feature.id, feature.name, is_local, caption(feature.name)])
        });
        let mut created = self.merge_nodes(&owner.statement(cypher!("writes/entities")), rows)?.into_iter();
        let mut nodes = Vec::with_capacity(chosen.len());
        for choice in chosen {
            match choice {
                Some(candidate) => nodes.push(candidate.node),
                None => nodes.extend(created.next()),
            }
        }
        Ok(nodes)
    }

    /// The nodes for a run's results, of features given as (id, name). One that the study has lost
    /// since the run comes back.
    pub(in crate::store) fn merge_entities<'a>(
        &mut self,
        owner: Owner,
        features: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<Vec<i64>> {
        let features = features.map(|(id, name)| Named { entity: owner.entity, id, name }).collect_vec();
        let mut nodes = Vec::new();
        for batch in features.chunks(NODES_PER_BATCH) {
            let candidates = self.candidates(owner, batch)?;
            let chosen = batch.iter().zip(&candidates).map(|(&feature, found)| {
                let measured = found.iter().find(|one| one.is_measured_here);
                measured.or_else(|| found.iter().find(|one| one.suits(feature)))
            });
            nodes.extend(self.chosen_or_new(owner, batch, &candidates, &chosen.collect_vec())?);
        }
        Ok(nodes)
    }

    pub(in crate::store) fn merge_features(&mut self, study: &str, view: &View) -> Result<Vec<i64>> {
        self.merge_entities(Owner::new(study, view), view.named().map(|feature| (feature.id, feature.name)))
    }
}
