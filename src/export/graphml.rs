//! The kept links as GraphML, for Cytoscape, Gephi and networkx.

use crate::run::{NamedLink, Run, Type, edge_columns};
use anyhow::Result;
use itertools::Itertools;
use std::collections::{BTreeSet, HashSet};
use std::io::Write;

const NODE_KEYS: [(&str, &str); 5] =
    [("feature", "string"), ("name", "string"), ("entity", "string"), ("view", "string"), ("module", "int")];

/// XML has no way to write most control characters.
fn text(value: impl ToString) -> String {
    quick_xml::escape::escape(value.to_string().replace(char::is_control, " ")).into_owned()
}

fn edge_keys() -> Vec<(&'static str, &'static str)> {
    let type_name = |kind: Type| match kind {
        Type::Text => "string",
        Type::Number => "double",
        Type::Integer => "int",
        Type::Boolean => "boolean",
    };
    let columns = edge_columns().map(|column| (column.name, type_name(column.kind)));
    [("interaction", "string"), ("known", "boolean")].into_iter().chain(columns).collect()
}

/// An empty value is left out, since it is no number.
fn data(keys: &[(&str, &str)], values: &[String]) -> String {
    let present = keys.iter().zip(values).filter(|(_, value)| !value.is_empty());
    present.map(|((key, _), value)| format!("<data key=\"{key}\">{value}</data>")).collect()
}

pub fn graph(run: &Run, out: &mut dyn Write) -> Result<()> {
    let (model, views) = (run.bayrel()?, &run.study.views);
    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">"
    )?;
    let edge_keys = edge_keys();
    for (keys, owner) in [(&NODE_KEYS[..], "node"), (&edge_keys[..], "edge")] {
        keys.iter().try_for_each(|(key, kind)| {
            writeln!(out, "<key id=\"{key}\" for=\"{owner}\" attr.name=\"{key}\" attr.type=\"{kind}\"/>")
        })?;
    }
    writeln!(out, "<graph id=\"{}\" edgedefault=\"directed\">", run.manifest.id)?;
    let nodes: BTreeSet<(usize, usize)> = model.selection.links.iter().flat_map(|link| model.ends(link)).collect();
    let modules = model.modules.numbers();
    // A node is named by its id, unless another view has that id too.
    let shared: HashSet<&String> = nodes.iter().map(|&(v, i)| &views[v].features[i]).duplicates().collect();
    let id = |(v, i): (usize, usize)| match &views[v].features[i] {
        id if shared.contains(id) => text(format!("{id} ({})", views[v].name)),
        id => text(id),
    };
    for &(v, i) in &nodes {
        let (view, module) = (&views[v], modules.get(&(v, i)).unwrap_or(&0));
        let values =
            [text(&view.features[i]), text(&view.names[i]), text(view.entity.label()), text(&view.name), text(module)];
        writeln!(out, "<node id=\"{}\">{}</node>", id((v, i)), data(&NODE_KEYS, &values))?;
    }
    for &link in &model.selection.links {
        let named = NamedLink { study: &run.study, model, link };
        let mut values = vec![text(link.status.name()), text(named.confirming_sets().next().is_some())];
        values.extend(edge_columns().map(|column| text((column.value)(&named).text())));
        let [source, target] = model.ends(&link).map(id);
        writeln!(out, "<edge source=\"{source}\" target=\"{target}\">{}</edge>", data(&edge_keys, &values))?;
    }
    writeln!(out, "</graph>\n</graphml>")?;
    Ok(out.flush()?)
}
