//! Makes the graph hold a study's input, in one transaction: all of it, or nothing.

use super::connection::Transaction;
use super::relationships::{Kind, Relationship};
use super::values::{bolt, list, number};
use super::{Database, cypher};
use crate::numeric::stats;
use crate::study::{Entity, Prior, Relations, Study, View};
use anyhow::{Result, ensure};
use itertools::Itertools;
use neo4rs::{BoltType, Query, query};
use serde_json::{Map, Value, json};
use std::collections::HashMap;

const NODES_PER_BATCH: usize = 10_000;
const HAS_VIEW: Kind = Kind { name: "HAS_VIEW", properties: &[], identifying: 0 };
const HAS_SAMPLE: Kind = Kind { name: "HAS_SAMPLE", properties: &[], identifying: 0 };
const MEASURED_IN: Kind = Kind { name: "MEASURED_IN", properties: &["values", "missing"], identifying: 0 };
const EDGE_PROPERTIES: &[&str] = &["source", "view", "weight", "sign", "derived"];
const REGULATES: Kind = Kind { name: "REGULATES", properties: EDGE_PROPERTIES, identifying: 2 };
const SIMILAR_TO: Kind = Kind { name: "SIMILAR_TO", properties: EDGE_PROPERTIES, identifying: 2 };
const HAS_MECHANISM: Kind = Kind { name: "HAS_MECHANISM", properties: &["source", "view", "derived"], identifying: 2 };
const VALIDATED: Kind = Kind {
    name: "VALIDATED",
    properties: &["source", "source_view", "target_view", "evidence", "cited"],
    identifying: 3,
};

/// Counts of relationships.
#[derive(Debug, Default, PartialEq)]
pub struct Changes {
    pub created: usize,
    pub updated: usize,
    pub removed: usize,
    /// The content differs from that of the last import.
    pub is_different: bool,
}

impl Transaction<'_> {
    /// Merges nodes in batches and returns their internal ids in the order of `rows`.
    pub(super) fn merge_nodes(&mut self, statement: &Query, rows: impl Iterator<Item = Value>) -> Result<Vec<i64>> {
        let mut ids = Vec::new();
        for batch in &rows.chunks(NODES_PER_BATCH) {
            let (rows, start) = (batch.map(bolt).collect_vec(), ids.len());
            ids.resize(start + rows.len(), 0);
            for row in self.read(statement.clone().param("rows", list(rows)))? {
                row.get::<Vec<(usize, i64)>>("nodes")?.into_iter().for_each(|(place, id)| ids[start + place] = id);
            }
        }
        Ok(ids)
    }

    /// `features` gives ids with their names.
    pub(super) fn merge_entities<'a>(
        &mut self,
        study: &str,
        entity: Entity,
        features: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<Vec<i64>> {
        let statement = query(&cypher!("writes/entities").replace("LABEL", entity.label()))
            .param("kind", entity.label())
            .param("study", study);
        self.merge_nodes(&statement, features.map(|(id, name)| json!([id, name])))
    }

    pub(super) fn merge_features(&mut self, study: &str, view: &View) -> Result<Vec<i64>> {
        self.merge_entities(
            study,
            view.entity,
            view.features.iter().zip(&view.names).map(|(id, name)| (id.as_str(), name.as_str())),
        )
    }
}

/// Neo4j lists hold no null, so a gap holds the feature's mean and `missing` says where.
fn measurements(row: &[f32]) -> Vec<BoltType> {
    let (mean, gaps) =
        (stats::mean(row.iter().copied()), row.iter().positions(|x| x.is_nan()).map(|gap| gap as i64).collect_vec());
    vec![
        list(row.iter().map(|&x| number(if x.is_nan() { mean } else { x })).collect()),
        Some(gaps).filter(|gaps| !gaps.is_empty()).into(),
    ]
}

fn prior_relationships<'a>(
    view: &'a View,
    prior: &'a Prior,
    nodes: &'a [i64],
    classes: &HashMap<&str, i64>,
) -> Vec<Relationship> {
    let relationship = |from: usize, to: i64, middle: Vec<BoltType>| {
        let values =
            [vec![prior.source.as_str().into(), view.name.as_str().into()], middle, vec![prior.derived.into()]]
                .concat();
        Relationship { from: nodes[from], to, values }
    };
    match &prior.relations {
        Relations::Regulation(edges) | Relations::Similarity(edges) => edges
            .iter()
            .map(|edge| {
                relationship(edge.source, nodes[edge.target], vec![number(edge.weight), i64::from(edge.sign).into()])
            })
            .collect(),
        Relations::Mechanism(members) => members
            .iter()
            .map(|member| relationship(member.feature, classes[member.class.as_str()], Vec::new()))
            .collect(),
    }
}

/// Also removes the study's input where `study` is empty.
pub(super) fn write_study(transaction: &mut Transaction, study: &Study) -> Result<Changes> {
    let (name, hash) = (study.name.as_str(), study.fingerprint());
    let (columns, inputs, plan) = (
        study.samples.columns.keys().cloned().collect_vec(),
        serde_json::to_string(&study.inputs)?,
        serde_json::to_string(&study.plan)?,
    );
    let statement =
        query(cypher!("writes/study")).param("study", name).param("hash", hash.as_str()).param("columns", columns);
    let before = transaction.read(statement.param("inputs", inputs).param("plan", plan))?.remove(0);
    let (root, old_columns): (i64, Vec<String>) = (before.get("node")?, before.get("columns")?);
    let mut changes =
        Changes { is_different: before.get::<Option<String>>("hash")? != Some(hash), ..Changes::default() };

    let views = study.views.iter().enumerate().map(|(position, view)| {
        let sizes = view.unfiltered_sizes.as_ref();
        json!({
            "name": view.name, "position": position, "entity": view.entity.label(), "transform": view.transform, "samples": view.samples,
            "totals": sizes.map(|sizes| &sizes.totals), "size_factors": sizes.map(|sizes| &sizes.size_factors),
        })
    });
    let view_nodes = transaction.merge_nodes(&query(cypher!("writes/views")).param("study", name), views)?;
    let samples = study.samples.ids.iter().enumerate().map(|(s, id)| {
        let cleared = old_columns.iter().map(|column| (column.clone(), Value::Null));
        json!([
            id,
            cleared
                .chain(study.samples.columns.iter().map(|(column, values)| (column.clone(), values[s].clone())))
                .collect::<Map<_, _>>()
        ])
    });
    let sample_nodes = transaction.merge_nodes(&query(cypher!("writes/samples")).param("study", name), samples)?;
    let features: Vec<Vec<i64>> =
        study.views.iter().map(|view| transaction.merge_features(name, view)).try_collect()?;
    let priors = || {
        study
            .views
            .iter()
            .zip(&features)
            .flat_map(|(view, nodes)| view.priors.iter().map(move |prior| (view, prior, nodes)))
    };
    let members =
        priors().flat_map(
            |(_, prior, _)| if let Relations::Mechanism(members) = &prior.relations { &members[..] } else { &[] },
        );
    let classes = members.map(|member| member.class.as_str()).unique().collect_vec();
    let class_nodes =
        transaction.merge_nodes(&query(cypher!("writes/mechanisms")), classes.iter().map(|&class| class.into()))?;
    let classes: HashMap<&str, i64> = classes.into_iter().zip(class_nodes).collect();

    // A network that `prior grn` derived stays for as long as the study does not change.
    let spared = (!changes.is_different).then_some(Prior::TREE_ENSEMBLE);
    let mut synchronise = |kind: Kind, wanted: &mut dyn Iterator<Item = Relationship>| {
        kind.synchronise(transaction, name, spared, wanted, &mut changes)
    };
    let from_root = |&to: &i64| Relationship { from: root, to, values: Vec::new() };
    synchronise(HAS_VIEW, &mut view_nodes.iter().map(from_root))?;
    synchronise(HAS_SAMPLE, &mut sample_nodes.iter().map(from_root))?;
    let mut measured = itertools::izip!(&study.views, &features, &view_nodes).flat_map(|(view, nodes, &to)| {
        nodes.iter().zip(view.values.rows()).map(move |(&from, row)| Relationship {
            from,
            to,
            values: measurements(row),
        })
    });
    synchronise(MEASURED_IN, &mut measured)?;
    for (kind, prior_kind) in [(REGULATES, "regulation"), (SIMILAR_TO, "similarity"), (HAS_MECHANISM, "mechanism")] {
        let of_kind =
            priors().filter(|(_, prior, _)| prior.kind() == prior_kind && Some(prior.source.as_str()) != spared);
        synchronise(
            kind,
            &mut of_kind.flat_map(|(view, prior, nodes)| prior_relationships(view, prior, nodes, &classes)),
        )?;
    }
    let features = &features;
    let mut known = study.known.iter().flat_map(|set| {
        let ([a, b], text) = (set.views, |text: &str| BoltType::from((!text.is_empty()).then_some(text)));
        set.links.iter().map(move |link| Relationship {
            from: features[a][link.source],
            to: features[b][link.target],
            values: [&set.name, &study.views[a].name, &study.views[b].name, &link.evidence, &link.cited]
                .map(|value| text(value))
                .into(),
        })
    });
    synchronise(VALIDATED, &mut known)?;

    if changes.removed > 0 {
        let blank: Map<_, _> = old_columns.into_iter().map(|column| (column, Value::Null)).collect();
        transaction.run(
            query(cypher!("writes/retire-input"))
                .param("study", name)
                .param("blank", bolt(blank))
                .param("former", before.get::<Vec<i64>>("samples")?),
        )?;
        transaction.run(query(cypher!("writes/sweep")).param("study", name))?;
    }
    Ok(changes)
}

impl Database {
    pub fn import(&self, study: &Study) -> Result<Changes> {
        self.exclusively(|transaction| {
            let changes = write_study(transaction, study)?;
            super::publish_predictions::refresh_sample_properties(transaction, &study.name)?;
            Ok(changes)
        })
    }

    /// Replaces the regulatory network that was derived for one view of an imported study.
    pub fn store_derived_network(&self, study: &Study, view: &View, prior: &Prior) -> Result<()> {
        self.exclusively(|transaction| {
            let name = study.name.as_str();
            let statement =
                query(cypher!("writes/forget-network")).param("study", name).param("view", view.name.as_str());
            ensure!(
                !transaction.read(statement.param("source", prior.source.as_str()))?.is_empty(),
                "the study `{name}` has been deleted meanwhile"
            );
            let nodes = transaction.merge_features(name, view)?;
            REGULATES.create(
                transaction,
                &[("study", name.into())],
                prior_relationships(view, prior, &nodes, &HashMap::new()).into_iter(),
            )
        })
    }
}
