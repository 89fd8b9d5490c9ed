//! The kept links as GraphML, for Cytoscape, Gephi and networkx.

use crate::links::{Filter, Model, Sieve};
use crate::run::{NamedLink, Run, edge_columns};
use crate::study::Study;
use crate::table::Type;
use anyhow::Result;
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::Write;

const NODE_KEYS: [(&str, &str); 6] = [
    ("feature", "string"),
    ("name", "string"),
    ("entity", "string"),
    ("view", "string"),
    ("module", "int"),
    ("label", "string"),
];

/// XML has no way to write most control characters, nor U+FFFE and U+FFFF.
fn writable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}'), " ")
}

fn text(value: impl ToString) -> String {
    quick_xml::escape::escape(writable(&value.to_string())).into_owned()
}

/// A node is named by its feature's id; with its view if another has that id too; and with a number if
/// even that is taken.
fn node_ids(study: &Study, nodes: &BTreeSet<(usize, usize)>) -> BTreeMap<(usize, usize), String> {
    let own_id = |&(view, feature): &(usize, usize)| writable(&study.views[view].features[feature]);
    let shared: HashSet<String> = nodes.iter().map(own_id).duplicates().collect();
    let mut taken = HashSet::new();
    let mut ids = BTreeMap::new();
    for node @ &(view, _) in nodes {
        let mut wanted = own_id(node);
        if shared.contains(&wanted) {
            wanted = format!("{wanted} ({})", writable(&study.views[view].name));
        }
        let numbered = (2..).map(|number| format!("{wanted} #{number}"));
        let free = std::iter::once(wanted.clone()).chain(numbered).find(|id| !taken.contains(id)).expect("endless");
        ids.insert(*node, text(&free));
        taken.insert(free);
    }
    ids
}

fn edge_keys(model: &Model) -> Vec<(&'static str, &'static str)> {
    let type_name = |kind: Type| match kind {
        Type::Text => "string",
        Type::Number => "double",
        Type::Integer => "int",
        Type::Boolean => "boolean",
    };
    let columns = edge_columns(model).map(|column| (column.name, type_name(column.kind)));
    [("interaction", "string"), ("known", "boolean")].into_iter().chain(columns).collect()
}

/// An empty value is left out, since it is no number.
fn data(keys: &[(&str, &str)], values: &[String]) -> String {
    let present = keys.iter().zip(values).filter(|(_, value)| !value.is_empty());
    present.map(|((key, _), value)| format!("<data key=\"{key}\">{value}</data>")).collect()
}

/// `owner` is `node` or `edge`.
fn write_keys(out: &mut dyn Write, keys: &[(&str, &str)], owner: &str) -> Result<()> {
    for (key, kind) in keys {
        writeln!(out, "<key id=\"{key}\" for=\"{owner}\" attr.name=\"{key}\" attr.type=\"{kind}\"/>")?;
    }
    Ok(())
}

fn write_nodes(
    out: &mut dyn Write,
    study: &Study,
    model: &Model,
    ids: &BTreeMap<(usize, usize), String>,
) -> Result<()> {
    let modules = model.modules.numbers();
    let labels = study.labels();
    for (&(v, i), id) in ids {
        let view = &study.views[v];
        let values = [
            text(&view.features[i]),
            text(&view.names[i]),
            text(view.entity.label()),
            text(&view.name),
            text(modules.get(&(v, i)).unwrap_or(&0)),
            text(&labels[v][i]),
        ];
        writeln!(out, "<node id=\"{id}\">{}</node>", data(&NODE_KEYS, &values))?;
    }
    Ok(())
}

/// The kept links that the filter admits. Returns how many.
pub fn graph(run: &Run, filter: &Filter, out: &mut dyn Write) -> Result<usize> {
    let model = run.bayrel()?;
    let study = &run.study;
    let links = Sieve::new(study, model, filter).sift(&model.selection.links);
    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">"
    )?;
    let edge_keys = edge_keys(model);
    write_keys(out, &NODE_KEYS, "node")?;
    write_keys(out, &edge_keys, "edge")?;
    writeln!(out, "<graph id=\"{}\" edgedefault=\"directed\">", run.manifest.id)?;
    let ids = node_ids(study, &links.iter().flat_map(|link| model.ends(link)).collect());
    write_nodes(out, study, model, &ids)?;
    for &&link in &links {
        let named = NamedLink { study, model, link };
        let mut values = vec![text(link.status.name()), text(named.confirming_sets().next().is_some())];
        values.extend(edge_columns(model).map(|column| text((column.value)(&named).text())));
        let [source, target] = model.ends(&link).map(|end| &ids[&end]);
        writeln!(out, "<edge source=\"{source}\" target=\"{target}\">{}</edge>", data(&edge_keys, &values))?;
    }
    writeln!(out, "</graph>\n</graphml>")?;
    out.flush()?;
    Ok(links.len())
}
