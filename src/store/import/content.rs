//! A study's measurements, priors and known links, as relationships.

use crate::store::relationships::{Kind, Relationship};
use crate::store::values::{list, number};
use crate::study::{Prior, Relations, Study, View};
use itertools::Itertools;
use neo4rs::BoltType;
use std::collections::HashMap;

pub const MEASURED_IN: Kind =
    Kind { name: "MEASURED_IN", properties: &["values", "missing", "name", "id", "aliases"], identifying: 0 };
const EDGE_PROPERTIES: &[&str] = &["source", "view", "weight", "sign", "derived"];
pub const REGULATES: Kind = Kind { name: "REGULATES", properties: EDGE_PROPERTIES, identifying: 2 };
pub const SIMILAR_TO: Kind = Kind { name: "SIMILAR_TO", properties: EDGE_PROPERTIES, identifying: 2 };
pub const HAS_MECHANISM: Kind =
    Kind { name: "HAS_MECHANISM", properties: &["source", "view", "derived"], identifying: 2 };
pub const VALIDATED: Kind = Kind {
    name: "VALIDATED",
    properties: &["source", "source_view", "target_view", "evidence", "cited"],
    identifying: 3,
};

/// What the server's transaction holds for a new relationship or node, and for a number in a list.
const RELATIONSHIP_BYTES: usize = 2600;
const VALUE_BYTES: usize = 32;

/// How much an import writes.
#[derive(Clone, Copy)]
pub struct Size {
    pub features: usize,
    pub values: usize,
    /// One for each feature's measurements, and those of priors and known links.
    pub relationships: usize,
}

impl Size {
    pub fn of(study: &Study) -> Self {
        let features: usize = study.views.iter().map(|view| view.features.len()).sum();
        let priors: usize = study.views.iter().map(View::prior_relations).sum();
        let known: usize = study.known.iter().map(|set| set.links.len()).sum();
        let values = study.views.iter().map(|view| view.values.data().len()).sum();
        Self { features, values, relationships: features + priors + known }
    }

    /// If it were written in one transaction.
    pub fn server_bytes(self) -> usize {
        (self.features + self.relationships) * RELATIONSHIP_BYTES + self.values * VALUE_BYTES
    }
}

/// Neo4j lists hold no null, so a gap holds NaN. `missing` says where they are.
pub fn measurements<'a>(
    view: &'a View,
    features: &'a [i64],
    is_respelt: &'a [bool],
    view_node: i64,
) -> impl Iterator<Item = Relationship> {
    itertools::izip!(features, view.values.rows(), view.named(), is_respelt).map(
        move |(&from, row, feature, &is_respelt)| {
            let values = row.iter().map(|&x| if x.is_nan() { f64::NAN.into() } else { number(x) });
            let gaps = row.iter().positions(|x| x.is_nan()).map(|gap| gap as i64).collect_vec();
            let missing = if gaps.is_empty() { None } else { Some(gaps) };
            let name = feature.has_name().then_some(feature.name);
            let id = is_respelt.then_some(feature.id);
            let aliases = view.aliases.get(feature.id).cloned();
            let values = vec![list(values.collect()), missing.into(), name.into(), id.into(), aliases.into()];
            Relationship { from, to: view_node, values }
        },
    )
}

pub fn classes(study: &Study) -> Vec<&str> {
    let priors = study.views.iter().flat_map(|view| &view.priors);
    let members = priors.flat_map(|prior| match &prior.relations {
        Relations::Mechanism(members) => &members[..],
        _ => &[],
    });
    members.map(|member| member.class.as_str()).unique().collect()
}

pub fn prior<'a>(
    view: &'a View,
    prior: &'a Prior,
    features: &'a [i64],
    classes: &'a HashMap<&str, i64>,
) -> Box<dyn Iterator<Item = Relationship> + 'a> {
    let source = || BoltType::from(prior.source.as_str());
    let view = || BoltType::from(view.name.as_str());
    match &prior.relations {
        Relations::Regulation(edges) | Relations::Similarity(edges) => {
            Box::new(edges.iter().map(move |edge| Relationship {
                from: features[edge.source],
                to: features[edge.target],
                values: vec![source(), view(), number(edge.weight), i64::from(edge.sign).into(), prior.derived.into()],
            }))
        }
        Relations::Mechanism(members) => Box::new(members.iter().map(move |member| Relationship {
            from: features[member.feature],
            to: classes[member.class.as_str()],
            values: vec![source(), view(), prior.derived.into()],
        })),
    }
}

/// `features` holds the nodes of each view.
pub fn known<'a>(study: &'a Study, features: &'a [&[i64]]) -> impl Iterator<Item = Relationship> {
    let text = |text: &String| BoltType::from((!text.is_empty()).then_some(text.as_str()));
    study.known.iter().flat_map(move |set| {
        let [a, b] = set.views;
        set.links.iter().map(move |link| Relationship {
            from: features[a][link.source],
            to: features[b][link.target],
            values: [&set.name, &study.views[a].name, &study.views[b].name, &link.evidence, &link.cited]
                .map(text)
                .into(),
        })
    })
}
