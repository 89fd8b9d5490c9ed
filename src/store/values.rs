//! Between Bolt values and JSON.

use itertools::Itertools;
use neo4rs::{BoltList, BoltMap, BoltNode, BoltPath, BoltType};
use serde_json::{Value, json};
use std::time::Duration;

/// Lists longer than this, such as measurements, are cut short inside a node or relationship as text.
const LIST_SHOWN: usize = 8;
/// What is left of a list that is cut short.
const ITEMS_SHOWN: usize = 3;

pub fn bolt(value: impl Into<Value>) -> BoltType {
    value.into().try_into().unwrap_or(BoltType::Null(neo4rs::BoltNull))
}

pub fn list(items: Vec<BoltType>) -> BoltType {
    BoltType::List(BoltList { value: items })
}

/// Never NaN, and without the digits that widening would add.
pub fn number(value: f32) -> BoltType {
    value.is_finite().then(|| crate::numeric::decimal(value)).into()
}

/// With `as_text`, nodes, relationships and paths are written as in Cypher.
pub fn to_json(value: &BoltType, as_text: bool) -> Value {
    fn shown<T: TryFrom<BoltType> + ToString>(value: &BoltType) -> Value {
        T::try_from(value.clone()).ok().map(|converted| converted.to_string()).into()
    }
    match value {
        BoltType::Null(_) => Value::Null,
        BoltType::String(text) => text.value.as_str().into(),
        BoltType::Boolean(flag) => flag.value.into(),
        BoltType::Integer(number) => number.value.into(),
        BoltType::Float(number) if !number.value.is_finite() => number.value.to_string().into(),
        BoltType::Float(number) => number.value.into(),
        BoltType::List(items) => items.iter().map(|item| to_json(item, as_text)).collect(),
        BoltType::Map(map) => sorted(map).map(|(key, value)| (key, to_json(value, as_text))).collect(),
        BoltType::Node(node) if as_text => node_text(node).into(),
        BoltType::Node(node) => json!({"labels": labels(node), "properties": properties(&node.properties)}),
        BoltType::Relation(relation) => relationship_json(&relation.typ.value, &relation.properties, as_text),
        BoltType::UnboundedRelation(relation) => relationship_json(&relation.typ.value, &relation.properties, as_text),
        BoltType::Path(path) => path_json(path, as_text),
        BoltType::Bytes(bytes) => hex::encode(&bytes.value).into(),
        BoltType::Date(_) => shown::<chrono::NaiveDate>(value),
        BoltType::DateTime(_) => shown::<chrono::DateTime<chrono::FixedOffset>>(value),
        BoltType::LocalDateTime(_) => shown::<chrono::NaiveDateTime>(value),
        BoltType::DateTimeZoneId(_) => zoned_time_text(value).into(),
        BoltType::Time(_) | BoltType::LocalTime(_) => time_text(value).into(),
        BoltType::Duration(length) => duration_text(length.clone().into()).into(),
        BoltType::Point2D(point) => json!({"srid": point.sr_id.value, "x": point.x.value, "y": point.y.value}),
        BoltType::Point3D(point) => {
            json!({"srid": point.sr_id.value, "x": point.x.value, "y": point.y.value, "z": point.z.value})
        }
    }
}

fn relationship_json(kind: &str, map: &BoltMap, as_text: bool) -> Value {
    if as_text {
        format!("[:{kind}{}]", properties_text(map)).into()
    } else {
        json!({"type": kind, "properties": properties(map)})
    }
}

fn zoned_time_text(value: &BoltType) -> Option<String> {
    let (time, zone): (chrono::NaiveDateTime, String) = value.clone().try_into().ok()?;
    Some(format!("{time} {zone}"))
}

fn time_text(value: &BoltType) -> Option<String> {
    let (time, offset): (chrono::NaiveTime, Option<chrono::FixedOffset>) = value.clone().try_into().ok()?;
    Some(match offset {
        Some(offset) => format!("{time}{offset}"),
        None => time.to_string(),
    })
}

/// neo4rs casts the signed seconds to unsigned. The nanoseconds count forwards from them.
fn duration_text(cast: Duration) -> String {
    let seconds = cast.as_secs() as i64;
    if seconds >= 0 {
        return format!("{cast:?}");
    }
    let length = Duration::from_secs(seconds.unsigned_abs()) - Duration::from_nanos(cast.subsec_nanos().into());
    format!("-{length:?}")
}

fn sorted(map: &BoltMap) -> impl Iterator<Item = (&str, &BoltType)> {
    map.value.iter().map(|(key, value)| (key.value.as_str(), value)).sorted_by_key(|(key, _)| *key)
}

fn properties(map: &BoltMap) -> Value {
    sorted(map).map(|(key, value)| (key, to_json(value, false))).collect()
}

fn properties_text(map: &BoltMap) -> String {
    let pairs = sorted(map).map(|(key, value)| match to_json(value, true) {
        Value::Array(items) if items.len() > LIST_SHOWN => {
            format!("{key}: [{}, ... {} in all]", items[..ITEMS_SHOWN].iter().join(", "), items.len())
        }
        value => format!("{key}: {value}"),
    });
    if map.is_empty() { String::new() } else { format!(" {{{}}}", pairs.format(", ")) }
}

fn labels(node: &BoltNode) -> Vec<String> {
    node.labels.iter().map(BoltType::to_string).sorted().collect()
}

fn node_text(node: &BoltNode) -> String {
    format!("({}{})", labels(node).iter().map(|label| format!(":{label}")).join(""), properties_text(&node.properties))
}

/// Bolt lists each step as a relationship's place, from 1 and negative if walked backwards, and a node's place.
fn path_json(path: &BoltPath, as_text: bool) -> Value {
    let item = |items: &BoltList, place: usize| items.get(place).map_or(Value::Null, |item| to_json(item, as_text));
    let steps = path.indices.iter().filter_map(|index| i64::try_from(index.clone()).ok()).tuples();
    let mut nodes = vec![item(&path.nodes, 0)];
    let mut relationships = Vec::new();
    let mut text = String::new();
    for (relationship, node) in steps {
        let step = item(&path.rels, (relationship.unsigned_abs() as usize).saturating_sub(1));
        let end = item(&path.nodes, node as usize);
        let (before, after) = if relationship > 0 { ("-", "->") } else { ("<-", "-") };
        text += &format!("{before}{}{after}{}", step.as_str().unwrap_or(""), end.as_str().unwrap_or(""));
        relationships.push(step);
        nodes.push(end);
    }
    if as_text {
        format!("{}{text}", nodes[0].as_str().unwrap_or("")).into()
    } else {
        json!({"nodes": nodes, "relationships": relationships})
    }
}
