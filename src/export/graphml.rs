//! The kept links as GraphML, for Cytoscape, Gephi and networkx.

use crate::run::Run;
use anyhow::Result;
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::Write;

const NODE_KEYS: [(&str, &str); 5] =
    [("feature", "string"), ("name", "string"), ("entity", "string"), ("view", "string"), ("module", "int")];
const EDGE_KEYS: [(&str, &str); 6] = [
    ("interaction", "string"),
    ("probability", "double"),
    ("q_value", "double"),
    ("affinity", "double"),
    ("correlation", "double"),
    ("known", "boolean"),
];

/// XML has no way to write most control characters.
fn text(value: impl ToString) -> String {
    quick_xml::escape::escape(value.to_string().replace(char::is_control, " ")).into_owned()
}

fn data(keys: &[(&str, &str)], values: &[String]) -> String {
    keys.iter().zip(values).map(|((key, _), value)| format!("<data key=\"{key}\">{value}</data>")).collect()
}

pub fn graph(run: &Run, out: &mut dyn Write) -> Result<()> {
    let (model, views) = (run.bayrel()?, &run.study.views);
    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">"
    )?;
    for (keys, owner) in [(&NODE_KEYS[..], "node"), (&EDGE_KEYS[..], "edge")] {
        keys.iter().try_for_each(|(key, kind)| {
            writeln!(out, "<key id=\"{key}\" for=\"{owner}\" attr.name=\"{key}\" attr.type=\"{kind}\"/>")
        })?;
    }
    writeln!(out, "<graph id=\"{}\" edgedefault=\"directed\">", run.manifest.id)?;
    let nodes: BTreeSet<(usize, usize)> = model.selection.links.iter().flat_map(|link| model.ends(link)).collect();
    let communities = model.communities().into_iter().zip(1..);
    let modules: HashMap<_, usize> = communities
        .flat_map(|(group, number)| group.members.into_iter().map(move |m| ((m.view, m.feature), number)))
        .collect();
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
    for link in &model.selection.links {
        let (ends, scores) = (model.ends(link), link.scores);
        let known = !link.taught && run.study.known_of(ends).next().is_some();
        let values = [
            text(link.status.name()),
            text(scores.probability),
            text(link.q_value),
            text(link.affinity),
            text(scores.correlation),
            text(known),
        ];
        writeln!(
            out,
            "<edge source=\"{}\" target=\"{}\">{}</edge>",
            id(ends[0]),
            id(ends[1]),
            data(&EDGE_KEYS, &values)
        )?;
    }
    writeln!(out, "</graph>\n</graphml>")?;
    Ok(out.flush()?)
}
