//! Reads a study back from the graph, with whatever was edited there.

use super::connection::Transaction;
use super::relationships::BATCH_VALUES;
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

/// For each view, the position of the feature that a node stands for.
type Positions = Vec<HashMap<i64, usize>>;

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

    /// The study, and the hash of its last import.
    pub fn load(&self, name: &str) -> Result<(Study, String)> {
        self.ensure_study(name)?;
        // Under the writers' lock, so that an import cannot change it halfway.
        self.exclusively(|transaction| {
            let root = transaction
                .read(query(cypher!("reads/study")).param("study", name))?
                .pop()
                .context("the study has just been deleted")?;
            let inputs = serde_json::from_str(root.get("inputs")?)?;
            let plan = serde_json::from_str(root.get("plan")?)?;
            let hidden: Option<i64> = root.get("hidden")?;
            let statement = |text: &str| query(text).param("study", name).param("hidden", hidden);
            let mut study = Study { name: name.to_owned(), inputs, plan, ..Study::default() };
            let mut positions = Positions::new();
            let stored_views = transaction.read(statement(cypher!("reads/views")))?;
            for row in &stored_views {
                let (view, nodes) = read_view(self, statement(cypher!("reads/measurements")), row)
                    .with_context(|| format!("view `{}`", row.get("name").unwrap_or("")))?;
                study.views.push(view);
                positions.push(nodes);
            }
            study.samples = read_samples(transaction, &study, &root.get::<Vec<String>>("predicted")?)?;
            read_priors(transaction, statement(cypher!("reads/priors")), &mut study, &positions)?;
            read_known(transaction, statement(cypher!("reads/known")), &mut study, &positions)?;
            study.canonicalise();
            for (view, row) in study.views.iter_mut().zip(&stored_views) {
                view.notice_edited_coexpression(row.get("coexpression_hash")?);
            }
            Ok((study, root.get("hash")?))
        })
    }
}

fn read_view(database: &Database, measurements: Query, row: &Row) -> Result<(View, HashMap<i64, usize>)> {
    let name: String = row.get("name")?;
    let stored: Vec<String> = row.get("samples")?;
    let order = (0..stored.len()).sorted_by_key(|&j| &stored[j]).collect_vec();
    let mut features = BTreeMap::new();
    database.stream_wide(measurements.param("view", name.as_str()), BATCH_VALUES / stored.len().max(1), |row| {
        let id: String = row.get("id")?;
        let mut values: Vec<f64> =
            row.get("values").with_context(|| format!("the `values` of `{id}` are not a list of numbers"))?;
        let found = values.len();
        let expected = stored.len();
        ensure!(
            found == expected,
            "`{id}` has {found} values for {expected} samples. Correct it in Cypher, or import the study again"
        );
        row.get::<Vec<usize>>("missing")?.into_iter().filter(|&gap| gap < found).for_each(|gap| values[gap] = f64::NAN);
        let values =
            order.iter().map(|&j| Some(values[j] as f32).filter(|x| x.is_finite()).unwrap_or(f32::NAN)).collect_vec();
        if features.insert(id.clone(), (row.get::<String>("name")?, row.get::<i64>("node")?, values)).is_some() {
            bail!("`{id}` is measured twice. Delete one of its MEASURED_IN relationships");
        }
        Ok(())
    })?;
    ensure!(!features.is_empty(), "it has no measurements left. Import the study again");
    let view = View {
        entity: serde_json::from_value(row.get("entity")?)?,
        transform: serde_json::from_value(row.get("transform")?)?,
        features: features.keys().cloned().collect(),
        names: features.values().map(|feature| feature.0.clone()).collect(),
        values: Matrix::from_rows(stored.len(), features.values().map(|feature| &feature.2)),
        samples: order.iter().map(|&j| stored[j].clone()).collect(),
        unfiltered_sizes: read_sizes(row, &order)?,
        name,
        ..View::default()
    };
    Ok((view, features.values().map(|feature| feature.1).zip(0..).collect()))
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
    let both = by_sample("totals")?.zip(by_sample("size_factors")?);
    Ok(both.map(|(totals, size_factors)| LibrarySizes { totals, size_factors }))
}

/// Every property is a column, so that one added in Cypher can be a target or covariate.
fn read_samples(transaction: &mut Transaction, study: &Study, predicted: &[String]) -> Result<Samples> {
    let rows = transaction.read(query(cypher!("reads/samples")).param("study", study.name.as_str()))?;
    let stored: BTreeMap<String, Value> = rows
        .iter()
        .map(|row| anyhow::Ok((row.get("id")?, super::values::to_json(&row.get("properties")?, true))))
        .try_collect()?;
    let properties = || stored.values().filter_map(Value::as_object);
    let is_column = |name: &&String| !Samples::RESERVED.contains(&name.as_str()) && !predicted.contains(name);
    let column = |name: &String| {
        (name.clone(), properties().map(|sample: &Map<_, _>| sample.get(name).cloned().unwrap_or_default()).collect())
    };
    Ok(Samples {
        columns: properties().flat_map(Map::keys).unique().filter(is_column).map(column).collect(),
        ids: stored.keys().cloned().collect(),
    })
}

/// An edge that names no view counts for each view that has both its ends.
fn read_priors(
    transaction: &mut Transaction,
    statement: Query,
    study: &mut Study,
    positions: &Positions,
) -> Result<()> {
    transaction.stream(statement, |row| {
        let edge: StoredEdge = row.to().context("a prior relationship has a property of the wrong type")?;
        for (view, nodes) in study
            .views
            .iter_mut()
            .zip(positions)
            .filter(|(view, _)| edge.view.as_ref().is_none_or(|name| *name == view.name))
        {
            let Some(&source) = nodes.get(&edge.from) else { continue };
            let is_same = |prior: &Prior| {
                prior.source == edge.source && prior.kind() == edge.kind && prior.derived == edge.derived
            };
            let place = view.priors.iter().position(is_same).unwrap_or_else(|| {
                let relations = match edge.kind.as_str() {
                    "regulation" => Relations::Regulation(Vec::new()),
                    "similarity" => Relations::Similarity(Vec::new()),
                    _ => Relations::Mechanism(Vec::new()),
                };
                view.priors.push(Prior { source: edge.source.clone(), derived: edge.derived, relations });
                view.priors.len() - 1
            });
            match &mut view.priors[place].relations {
                Relations::Mechanism(members) => {
                    members.extend(edge.class.clone().map(|class| Membership { class, feature: source }))
                }
                Relations::Regulation(edges) | Relations::Similarity(edges) => {
                    let weight = edge.weight.abs() as f32;
                    edges.extend(nodes.get(&edge.to).filter(|_| weight.is_normal()).map(|&target| Edge {
                        source,
                        target,
                        weight,
                        sign: edge.sign,
                    }));
                }
            }
        }
        Ok(())
    })
}

fn read_known(transaction: &mut Transaction, statement: Query, study: &mut Study, positions: &Positions) -> Result<()> {
    let mut sets = BTreeMap::<(String, [usize; 2]), Vec<KnownLink>>::new();
    transaction.stream(statement, |row| {
        let link: StoredLink = row.to().context("a VALIDATED relationship has a property of the wrong type")?;
        let ends = |side: usize, node: i64| {
            let named =
                study.views.iter().positions(|view| link.views[side].as_ref().is_none_or(|name| *name == view.name));
            named.filter_map(|v| Some((v, *positions[v].get(&node)?))).collect_vec()
        };
        for (a, b) in ends(0, link.from).into_iter().cartesian_product(ends(1, link.to)).filter(|(a, b)| a.0 != b.0) {
            let (first, source) = a.min(b);
            let (second, target) = a.max(b);
            let known = KnownLink { source, target, evidence: link.evidence.clone(), cited: link.cited.clone() };
            sets.entry((link.source.clone(), [first, second])).or_default().push(known);
        }
        Ok(())
    })?;
    study.known = sets.into_iter().map(|((name, views), links)| KnownSet { name, views, links }).collect();
    Ok(())
}
