//! Finds the features that another study has under another spelling, so that each is one node.
//!
//! The node keeps the id that it got first. Another study's own id is on its `MEASURED_IN`, with its name and aliases,
//! and the node lists them all as `synonyms`. A node has one id in each study, which queries can therefore show.

use super::owner::{NODES_PER_BATCH, Owner, naming};
use crate::reading::matching::{Called, Matching, Rule};
use crate::store::connection::Transaction;
use crate::store::values::bolt;
use crate::store::{Database, cypher};
use crate::study::{Entity, Named, Study, Synonyms, View};
use anyhow::Result;
use itertools::Itertools;
use neo4rs::query;
use serde::Deserialize;
use serde_json::json;
use std::collections::HashMap;

/// A node, with what some views call it.
#[derive(Deserialize)]
struct Node {
    node: i64,
    entity: Entity,
    id: String,
    name: String,
    usages: Vec<Usage>,
}

/// What one `MEASURED_IN` holds.
#[derive(Deserialize)]
struct Usage {
    /// `None` where it is the node's.
    id: Option<String>,
    name: Option<String>,
    aliases: Vec<String>,
}

impl Node {
    fn named(&self) -> Named<'_> {
        Named { entity: self.entity, id: &self.id, name: &self.name }
    }

    fn named_by<'a>(&'a self, usage: &'a Usage) -> Named<'a> {
        let id = usage.id.as_deref().unwrap_or(&self.id);
        Named { entity: self.entity, id, name: usage.name.as_deref().unwrap_or(id) }
    }

    /// Those of the views' ids, names and aliases that mean something by themselves.
    fn telling_spellings(&self) -> Vec<String> {
        let of_usage = |usage| self.named_by(usage).telling_spellings().chain(Usage::aliases(usage));
        self.usages.iter().flat_map(of_usage).map(str::to_owned).collect()
    }
}

impl Usage {
    fn aliases(&self) -> impl Iterator<Item = &str> {
        self.aliases.iter().map(String::as_str)
    }
}

/// The node of another study that a feature shares.
pub struct Joined {
    pub node: i64,
    /// The node has another id than the feature.
    pub is_respelt: bool,
}

#[derive(Default)]
pub struct Joins {
    /// By the feature's position.
    pub nodes: HashMap<usize, Joined>,
    /// What is shared with other studies, by which rule.
    pub account: Option<String>,
}

/// A variant is not its genus, nor a probe its gene, though each may stand for it in a test.
fn without_loose_names(feature: Called) -> Called {
    let is_loose = feature.named.is_local() || feature.named.is_part_of_its_name();
    if is_loose { Called { named: Named { name: feature.named.id, ..feature.named }, aliases: &[] } } else { feature }
}

impl Transaction<'_> {
    /// `shared` has, for each feature, the other studies' node of its own id. `taken` has the id of each node of the
    /// study's earlier views.
    pub(super) fn join(
        &mut self,
        study: &Study,
        view: &View,
        shared: &[Option<i64>],
        taken: &HashMap<i64, &str>,
    ) -> Result<Joins> {
        let mut others: Vec<Node> = Vec::new();
        self.stream(Owner::new(&study.name, view).statement(cypher!("reads/other-entities")), |row| {
            others.push(row.to()?);
            Ok(())
        })?;
        if others.is_empty() {
            return Ok(Joins::default());
        }
        let synonyms = others.iter().map(Node::telling_spellings).collect_vec();
        let theirs = others.iter().zip(&synonyms).map(|(other, aliases)| Called { named: other.named(), aliases });
        let ours = Called::all_of(view).into_iter().map(without_loose_names);
        let mut matching = Matching::new(view.entity, ours.collect(), theirs.map(without_loose_names).collect());

        let places: HashMap<i64, usize> = others.iter().map(|other| other.node).zip(0..).collect();
        for (own, node) in shared.iter().enumerate() {
            if let Some(&place) = node.and_then(|node| places.get(&node)) {
                matching.pair(own, place, Rule::Id);
            }
        }
        let open = matching.pairs.iter().positions(Option::is_none).collect_vec();
        matching.by_ids();
        let doubtful: HashMap<usize, usize> = matching.doubtful().into_iter().collect();
        for &own in &open {
            // A node of the very same id is not among `shared` only if it means something else.
            if doubtful.contains_key(&own) || matching.pairs[own].is_some_and(|pair| pair.rule == Rule::Id) {
                matching.withhold(own);
            }
        }
        matching.by_names(&[]);

        let mut nodes = HashMap::new();
        for own in open {
            let Some(other) = matching.pairs[own].map(|pair| &others[pair.theirs]) else { continue };
            let id = view.features[own].as_str();
            let has_nodes_id = |any: &View| any.entity == view.entity && any.feature_position(&other.id).is_some();
            let is_taken = taken.get(&other.node).is_some_and(|&earlier| earlier != id);
            if is_taken || (other.id != id && study.views.iter().any(has_nodes_id)) {
                matching.withhold(own);
            } else {
                nodes.insert(own, Joined { node: other.node, is_respelt: other.id != id });
            }
        }
        let account = matching.account(&format!("of {} are shared with other studies", view.name), "In no other");
        Ok(Joins { nodes, account: Some(account) })
    }

    /// The study's nodes that have synonyms.
    pub(super) fn nodes_with_synonyms(&mut self, study: &str) -> Result<Vec<i64>> {
        Ok(self.read(query(cypher!("reads/with-synonyms")).param("study", study))?[0].get("nodes")?)
    }

    /// Lists on each node what the studies now call it. One whose id no study uses any longer takes another's.
    pub(super) fn refresh_synonyms(&mut self, nodes: &[i64]) -> Result<()> {
        for nodes in nodes.chunks(NODES_PER_BATCH) {
            let mut rows = Vec::new();
            for row in self.read(query(cypher!("reads/usages")).param("nodes", nodes))? {
                let node: Node = row.to()?;
                let is_orphaned = node.usages.iter().all(|usage| usage.id.is_some());
                let heir = node.usages.first().filter(|_| is_orphaned).map(|usage| node.named_by(usage));
                let named = heir.unwrap_or(node.named());
                let spellings = node.usages.iter().flat_map(|usage| {
                    let Named { id, name, .. } = node.named_by(usage);
                    [id, name].into_iter().chain(usage.aliases())
                });
                let synonyms = spellings.filter(|&text| text != named.id && text != named.name).sorted().dedup();
                let synonyms = synonyms.collect_vec();
                let mut properties = heir.map_or(json!({}), |heir| naming(heir.entity, heir.name));
                properties["id"] = named.id.into();
                properties["synonyms"] = (!synonyms.is_empty()).then_some(synonyms).into();
                rows.push(json!([node.node, properties]));
            }
            self.run(query(cypher!("writes/synonyms")).param("rows", bolt(rows)))?;
        }
        Ok(())
    }
}

impl Database {
    /// Of every shared node that is called more than one thing.
    pub fn synonyms(&self) -> Result<Vec<Synonyms>> {
        let mut all = Vec::new();
        for row in self.read(query(cypher!("reads/synonyms")))? {
            let node: Node = row.to()?;
            if !node.named().is_part_of_its_name() {
                let mut spellings = node.telling_spellings();
                spellings.extend(node.named().telling_spellings().map(str::to_owned));
                all.push(Synonyms { entity: node.entity, spellings });
            }
        }
        Ok(all)
    }
}
