//! Reads a study back from the graph, with whatever was edited there.

use super::connection::Transaction;
use super::relationships::BATCH_VALUES;
use super::values::to_json;
use super::{Database, cypher};
use crate::numeric::Matrix;
use crate::study::{Edge, KnownLink, KnownSet, LibrarySizes, Membership, Prior, Relations, Samples, Study, View};
use crate::wording::suggestion;
use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use neo4rs::{Query, Row, query};
use serde::Deserialize;
use serde_json::{Map, Value};
use std::collections::{BTreeMap, HashMap};

/// The position of the feature that each node stands for, in one view.
type Positions = HashMap<i64, usize>;

pub struct StoredStudy {
    pub study: Study,
    /// Of its last import. Edits in Cypher do not change it.
    pub import_hash: String,
}

struct StoredView {
    view: View,
    positions: Positions,
}

/// One feature's `MEASURED_IN` relationship.
struct Measurement {
    name: String,
    aliases: Vec<String>,
    node: i64,
    values: Vec<f32>,
}

/// Where a node stands in the study.
#[derive(Clone, Copy)]
struct End {
    view: usize,
    feature: usize,
}

#[derive(Deserialize)]
struct StoredEdge {
    kind: String,
    from: i64,
    to: i64,
    class: Option<String>,
    view: Option<String>,
    source: String,
    weight: f64,
    sign: i8,
    derived: bool,
}

#[derive(Deserialize)]
struct StoredLink {
    from: i64,
    to: i64,
    source: String,
    views: [Option<String>; 2],
    evidence: String,
    cited: String,
}

impl Database {
    /// Each imported study's name, with the hash of its last import.
    pub fn studies(&self) -> Result<BTreeMap<String, String>> {
        self.read(query(cypher!("reads/studies")))?.iter().map(|row| Ok((row.get("name")?, row.get("hash")?))).collect()
    }

    /// The hash of the study's last import.
    pub fn ensure_study(&self, name: &str) -> Result<String> {
        let studies = self.studies()?;
        studies.get(name).cloned().with_context(|| {
            let hint = suggestion(name, studies.keys().map(String::as_str));
            format!(
                "no study `{name}` has been imported into {}: {hint} (`omilink import STUDY.toml` adds one)",
                self.uri
            )
        })
    }

    pub fn load(&self, name: &str) -> Result<StoredStudy> {
        self.ensure_study(name)?;
        // Under the writers' lock, so that an import cannot change it halfway.
        self.exclusively(|transaction| read_study(transaction, name))
    }
}

fn read_study(transaction: &mut Transaction, name: &str) -> Result<StoredStudy> {
    let mut roots = transaction.read(query(cypher!("reads/study")).param("study", name))?;
    let root = roots.pop().context("the study has just been deleted")?;
    let inputs = serde_json::from_str(root.get("inputs")?)?;
    let plan = serde_json::from_str(root.get("plan")?)?;
    let hidden: Option<i64> = root.get("hidden")?;
    let statement = |text: &str| query(text).param("study", name).param("hidden", hidden);

    let view_rows = transaction.read(statement(cypher!("reads/views")))?;
    let mut views = Vec::new();
    for row in &view_rows {
        let view = read_view(transaction.database, statement(cypher!("reads/measurements")), row);
        views.push(view.with_context(|| format!("view `{}`", row.get("name").unwrap_or("")))?);
    }
    let predicted: Vec<String> = root.get("predicted")?;
    let samples = read_samples(transaction, name, &predicted)?;
    read_priors(transaction, statement(cypher!("reads/priors")), &mut views)?;
    let known = read_known(transaction, statement(cypher!("reads/known")), &views)?;

    let views = views.into_iter().map(|stored| stored.view).collect();
    let mut study = Study { inputs, plan, ..Study::new(name, views, samples) };
    study.set_known(known);
    for (view, row) in study.views.iter_mut().zip(&view_rows) {
        view.notice_edited_coexpression(row.get("coexpression_hash")?);
    }
    Ok(StoredStudy { study, import_hash: root.get("hash")? })
}

fn read_view(database: &Database, measurements: Query, row: &Row) -> Result<StoredView> {
    let name: String = row.get("name")?;
    let samples: Vec<String> = row.get("samples")?;
    let order = (0..samples.len()).sorted_by_key(|&j| &samples[j]).collect_vec();
    let rows_per_fetch = BATCH_VALUES / samples.len().max(1);
    let mut features = BTreeMap::new();
    database.stream_wide(measurements.param("view", name.as_str()), rows_per_fetch, |row| {
        let id: String = row.get("id")?;
        let values = read_values(&row, &id, &order)?;
        let measurement =
            Measurement { name: row.get("name")?, aliases: row.get("aliases")?, node: row.get("node")?, values };
        if features.insert(id.clone(), measurement).is_some() {
            bail!("`{id}` is measured twice. Delete one of its MEASURED_IN relationships");
        }
        Ok(())
    })?;
    ensure!(!features.is_empty(), "it has no measurements left. Import the study again");
    let with_aliases = features.iter().filter(|(_, feature)| !feature.aliases.is_empty());
    let view = View {
        aliases: with_aliases.map(|(id, feature)| (id.clone(), feature.aliases.clone())).collect(),
        entity: serde_json::from_value(row.get("entity")?)?,
        transform: serde_json::from_value(row.get("transform")?)?,
        assay: serde_json::from_value(row.get("assay")?)?,
        high_means: serde_json::from_value(row.get("high_means")?)?,
        is_scale_declared: row.get("is_scale_declared")?,
        features: features.keys().cloned().collect(),
        names: features.values().map(|feature| feature.name.clone()).collect(),
        values: Matrix::from_rows(samples.len(), features.values().map(|feature| &feature.values)),
        samples: order.iter().map(|&j| samples[j].clone()).collect(),
        unfiltered_sizes: read_sizes(row, &order)?,
        name,
        ..View::default()
    };
    let positions = features.values().map(|feature| feature.node).zip(0..).collect();
    Ok(StoredView { view, positions })
}

/// A row's `values`, with NaN wherever its `missing` says.
pub(super) fn stored_values(row: &Row) -> Result<Vec<f64>> {
    let mut values: Vec<f64> = row.get("values")?;
    for gap in row.get::<Vec<usize>>("missing")? {
        if let Some(value) = values.get_mut(gap) {
            *value = f64::NAN;
        }
    }
    Ok(values)
}

/// One feature's values in `order`; NaN where missing or not finite.
fn read_values(row: &Row, id: &str, order: &[usize]) -> Result<Vec<f32>> {
    let values = stored_values(row).with_context(|| format!("the `values` of `{id}` are not a list of numbers"))?;
    let found = values.len();
    let expected = order.len();
    ensure!(
        found == expected,
        "`{id}` has {found} values for {expected} samples. Correct it in Cypher, or import the study again"
    );
    let ordered = order.iter().map(|&j| values[j] as f32);
    Ok(ordered.map(|value| if value.is_finite() { value } else { f32::NAN }).collect())
}

/// `order` puts the stored samples in the order of their ids.
fn read_sizes(view: &Row, order: &[usize]) -> Result<Option<LibrarySizes>> {
    let by_sample = |name: &str| -> Result<Option<Vec<f32>>> {
        let Some(stored) = view.get::<Option<Vec<f64>>>(name)? else { return Ok(None) };
        ensure!(
            stored.len() == order.len(),
            "it has {} `{name}` for {} samples. Correct it in Cypher, or import the study again",
            stored.len(),
            order.len()
        );
        Ok(Some(order.iter().map(|&j| stored[j] as f32).collect()))
    };
    let totals = by_sample("totals")?;
    let size_factors = by_sample("size_factors")?;
    Ok(totals.zip(size_factors).map(|(totals, size_factors)| LibrarySizes { totals, size_factors }))
}

/// Every property is a column, so that one added in Cypher can be a target or covariate.
fn read_samples(transaction: &mut Transaction, study: &str, predicted: &[String]) -> Result<Samples> {
    let mut stored = BTreeMap::<String, Value>::new();
    for row in transaction.read(query(cypher!("reads/samples")).param("study", study))? {
        stored.insert(row.get("id")?, to_json(&row.get("properties")?, true));
    }
    let properties = stored.values().filter_map(Value::as_object).collect_vec();
    let mut columns = BTreeMap::new();
    for name in properties.iter().copied().flat_map(Map::keys).unique() {
        if Samples::RESERVED.contains(&name.as_str()) || predicted.contains(name) {
            continue;
        }
        let values = properties.iter().map(|sample| sample.get(name).cloned().unwrap_or_default());
        columns.insert(name.clone(), values.collect());
    }
    Ok(Samples { ids: stored.into_keys().collect(), columns })
}

/// An edge that names no view counts for each view that has both its ends.
fn read_priors(transaction: &mut Transaction, statement: Query, views: &mut [StoredView]) -> Result<()> {
    transaction.stream(statement, |row| {
        let edge: StoredEdge = row.to().context("a prior relationship has a property of the wrong type")?;
        for stored in views.iter_mut() {
            if stored.answers_to(edge.view.as_deref()) {
                stored.add_edge(&edge);
            }
        }
        Ok(())
    })
}

impl StoredView {
    /// Every view answers to a relationship that names none.
    fn answers_to(&self, name: Option<&str>) -> bool {
        name.is_none_or(|name| name == self.view.name)
    }

    fn add_edge(&mut self, edge: &StoredEdge) {
        let Some(&source) = self.positions.get(&edge.from) else { return };
        match &mut prior_of(&mut self.view.priors, edge).relations {
            Relations::Mechanism(members) => {
                if let Some(class) = &edge.class {
                    members.push(Membership { class: class.clone(), feature: source });
                }
            }
            Relations::Regulation(edges) | Relations::Similarity(edges) => {
                let weight = edge.weight.abs() as f32;
                if let Some(&target) = self.positions.get(&edge.to)
                    && weight.is_normal()
                {
                    edges.push(Edge { source, target, weight, sign: edge.sign });
                }
            }
        }
    }
}

/// The prior that the edge belongs to. Its first edge adds it.
fn prior_of<'a>(priors: &'a mut Vec<Prior>, edge: &StoredEdge) -> &'a mut Prior {
    let is_same =
        |prior: &Prior| prior.source == edge.source && prior.kind() == edge.kind && prior.derived == edge.derived;
    if let Some(place) = priors.iter().position(is_same) {
        return &mut priors[place];
    }
    let relations = match edge.kind.as_str() {
        "regulation" => Relations::Regulation(Vec::new()),
        "similarity" => Relations::Similarity(Vec::new()),
        _ => Relations::Mechanism(Vec::new()),
    };
    priors.push(Prior { source: edge.source.clone(), derived: edge.derived, relations });
    priors.last_mut().expect("just added")
}

fn read_known(transaction: &mut Transaction, statement: Query, views: &[StoredView]) -> Result<Vec<KnownSet>> {
    let mut sets = BTreeMap::<(String, [usize; 2]), Vec<KnownLink>>::new();
    transaction.stream(statement, |row| {
        let link: StoredLink = row.to().context("a VALIDATED relationship has a property of the wrong type")?;
        let [from_view, to_view] = &link.views;
        let starts = ends_at(link.from, from_view.as_deref(), views);
        let ends = ends_at(link.to, to_view.as_deref(), views);
        for (start, end) in starts.iter().cartesian_product(&ends) {
            if start.view == end.view {
                continue;
            }
            let (earlier, later) = if start.view < end.view { (start, end) } else { (end, start) };
            let known = KnownLink {
                source: earlier.feature,
                target: later.feature,
                evidence: link.evidence.clone(),
                cited: link.cited.clone(),
            };
            sets.entry((link.source.clone(), [earlier.view, later.view])).or_default().push(known);
        }
        Ok(())
    })?;
    Ok(sets.into_iter().map(|((name, views), links)| KnownSet { name, views, links }).collect())
}

/// The features that a node stands for in the view of this name, or else in any.
fn ends_at(node: i64, view_name: Option<&str>, views: &[StoredView]) -> Vec<End> {
    let mut ends = Vec::new();
    for (view, stored) in views.iter().enumerate() {
        if stored.answers_to(view_name)
            && let Some(&feature) = stored.positions.get(&node)
        {
            ends.push(End { view, feature });
        }
    }
    ends
}
