//! Finds or makes the node of each feature. An entity is one node for all studies, unless its id
//! means something else in each ([`Named`]). Then the node belongs to one view of one study.

use super::joining::Joins;
use super::owner::{NODES_PER_BATCH, Owner, naming};
use super::staging::Writer;
use crate::progress::Progress;
use crate::store::connection::Transaction;
use crate::store::cypher;
use crate::store::values::{bolt, list};
use crate::study::{Named, Prior, Study, View};
use anyhow::Result;
use itertools::Itertools;
use neo4rs::Query;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashMap;

/// A node that has a feature's id, and is not local to another view.
#[derive(Deserialize)]
struct Candidate {
    place: usize,
    node: i64,
    name: String,
    is_local: bool,
    has_key: bool,
    is_measured_here: bool,
    /// In any other view, of this study or another.
    is_measured_elsewhere: bool,
    is_of_another_study: bool,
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
    /// For each feature, whether its node has another study's id.
    pub is_respelt: Vec<bool>,
    /// The nodes that the view calls something else than they are called.
    pub with_synonyms: Vec<i64>,
    /// What it shares with other studies.
    pub account: Option<String>,
    /// Each as a node and its new properties.
    renamed: Vec<Value>,
    /// Each as the node that a feature leaves, and its new one.
    moved: Vec<Value>,
}

impl Placed {
    /// For an import. `taken` has the id of each node of the study's earlier views.
    pub fn new(
        writer: &mut Writer,
        study: &Study,
        view: &View,
        taken: &HashMap<i64, &str>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let owner = Owner::new(&study.name, view);
        let features = view.named().collect_vec();
        let mut candidates = writer.transaction.candidates(owner, &features)?;
        for candidate in candidates.iter_mut().flatten() {
            candidate.is_measured_elsewhere |= taken.contains_key(&candidate.node);
        }
        let suiting =
            features.iter().zip(&candidates).map(|(&feature, found)| found.iter().find(|one| one.suits(feature)));
        let suiting = suiting.collect_vec();
        let shared = suiting.iter().map(|found| found.filter(|one| one.is_of_another_study).map(|one| one.node));
        let Joins { nodes: joined, account } = writer.transaction.join(study, view, &shared.collect_vec(), taken)?;
        let formerly_joined = writer.transaction.respelt_nodes(owner)?;

        let node_of = |place: usize| joined.get(&place).map(|join| join.node).or(suiting[place].map(|one| one.node));
        let chosen = (0..features.len()).map(node_of).collect_vec();
        let mut placed = Self { account, ..Self::default() };
        for (features, candidates, chosen) in itertools::izip!(
            features.chunks(NODES_PER_BATCH),
            candidates.chunks(NODES_PER_BATCH),
            chosen.chunks(NODES_PER_BATCH)
        ) {
            placed.nodes.extend(writer.batch(|batch| batch.chosen_or_new(owner, features, candidates, chosen))?);
            features.iter().for_each(|_| progress.step_done());
        }

        for (place, &feature) in features.iter().enumerate() {
            let node = placed.nodes[place];
            placed.is_respelt.push(joined.get(&place).is_some_and(|join| join.is_respelt));
            let mut has_synonyms = joined.contains_key(&place) || !view.aliases_of(feature.id).is_empty();
            if let Some(kept) = suiting[place].filter(|one| one.node == node) {
                let name = if kept.takes_name_of(feature) { feature.name } else { &kept.name };
                if name != kept.name || (view.entity.is_compound() && !kept.has_key) {
                    placed.renamed.push(json!([node, naming(view.entity, name)]));
                }
                has_synonyms |= feature.has_name() && name != feature.name;
            }
            if has_synonyms {
                placed.with_synonyms.push(node);
            }
            let former = candidates[place].iter().filter(|one| one.is_measured_here).map(|one| one.node);
            let left = former.chain(formerly_joined.get(feature.id).copied()).filter(|&former| former != node);
            placed.moved.extend(left.map(|former| json!([former, node])));
        }
        Ok(placed)
    }

    /// Renames nodes, and takes the results of the study's runs along to the nodes that are new.
    pub fn settle(&self, transaction: &mut Transaction, owner: Owner) -> Result<()> {
        for (text, rows) in
            [(cypher!("writes/rename-entities"), &self.renamed), (cypher!("writes/move-results"), &self.moved)]
        {
            for batch in rows.chunks(NODES_PER_BATCH) {
                transaction
                    .run(owner.statement(text).param("rows", bolt(batch)).param("derived", Prior::TREE_ENSEMBLE))?;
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
        let mut candidates = features.iter().map(|_| Vec::new()).collect_vec();
        for (features, candidates) in features.chunks(NODES_PER_BATCH).zip(candidates.chunks_mut(NODES_PER_BATCH)) {
            let ids = features.iter().map(|feature| feature.id).collect_vec();
            self.stream(owner.statement(cypher!("reads/candidates")).param("ids", ids), |row| {
                let candidate: Candidate = row.to()?;
                candidates[candidate.place].push(candidate);
                Ok(())
            })?;
        }
        for found in &mut candidates {
            found.sort_by_key(|candidate| (!candidate.is_local, candidate.node));
        }
        Ok(candidates)
    }

    /// By the view's own id, the nodes that have another study's.
    fn respelt_nodes(&mut self, owner: Owner) -> Result<HashMap<String, i64>> {
        let rows = self.read(owner.statement(cypher!("reads/own-ids")))?;
        rows.iter().map(|row| Ok((row.get("id")?, row.get("node")?))).collect()
    }

    /// A new node is local where its id is, or where the shared node of that id means something else.
    fn chosen_or_new(
        &mut self,
        owner: Owner,
        features: &[Named],
        candidates: &[Vec<Candidate>],
        chosen: &[Option<i64>],
    ) -> Result<Vec<i64>> {
        let rows = chosen.iter().positions(Option::is_none).map(|place| {
            let feature = features[place];
            let is_local = feature.is_local() || !candidates[place].is_empty();
            json!([feature.id, naming(owner.entity, feature.name), is_local])
        });
        let mut created = self.merge_nodes(&owner.statement(cypher!("writes/entities")), rows)?.into_iter();
        Ok(chosen.iter().filter_map(|node| node.or_else(|| created.next())).collect())
    }

    /// The nodes for a run's results, of features given as (id, name). One that the study has lost
    /// since the run comes back.
    pub(in crate::store) fn merge_entities<'a>(
        &mut self,
        owner: Owner,
        features: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<Vec<i64>> {
        let features = features.map(|(id, name)| Named { entity: owner.entity, id, name }).collect_vec();
        let respelt = self.respelt_nodes(owner)?;
        let candidates = self.candidates(owner, &features)?;
        let chosen = features.iter().zip(&candidates).map(|(&feature, found)| {
            let measured = found.iter().find(|one| one.is_measured_here);
            let by_id = measured.or_else(|| found.iter().find(|one| one.suits(feature)));
            respelt.get(feature.id).copied().or(by_id.map(|one| one.node))
        });
        self.chosen_or_new(owner, &features, &candidates, &chosen.collect_vec())
    }

    pub(in crate::store) fn merge_features(&mut self, study: &str, view: &View) -> Result<Vec<i64>> {
        self.merge_entities(Owner::new(study, view), view.named().map(|feature| (feature.id, feature.name)))
    }
}
