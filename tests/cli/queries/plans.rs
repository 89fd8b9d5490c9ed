//! Each saved query starts from an index.

use super::{DRUG, EXPLORED, MECHANISM};
use crate::harness::*;
use omilink::internal::store::saved_queries;
use serde_json::json;

/// The planner may scan a label with a handful of nodes, which costs nothing.
const MOST_SCANNED_ROWS: u64 = 50;

/// Through the HTTP interface, which returns the plan. It stays text, since some plans nest deeper than serde reads.
fn profile(statement: &str, parameters: serde_json::Value) -> String {
    let lab = Lab::new();
    let server = shared_server();
    lab.write("request", json!({"statements": [{"statement": format!("PROFILE {statement}"), "parameters": parameters, "includeStats": true}]}).to_string());
    lab.write("login", format!("user = \"neo4j:{}\"", server.password));
    let mut curl = lab.program(omilink::internal::files::tool("curl").to_str().unwrap());
    curl.args([
        "--noproxy",
        "*",
        "--config",
        "login",
        "--json",
        "@request",
        &server.browser.replace("browser/", "db/neo4j/tx/commit"),
    ]);
    let (printed, _) = succeeded(curl.output().unwrap());
    assert!(printed.contains(r#""errors":[]"#), "{statement}: {printed}");
    printed
}

/// Rows that a plan reads by scanning. Each step starts with its operator.
fn scanned(plan: &str) -> u64 {
    let steps = plan.split(r#""operatorType":""#).skip(1);
    let scans = steps.filter(|step| step.split('"').next().unwrap().contains("Scan"));
    let rows = |step: &str| step.split(r#""Rows":"#).nth(1)?.split([',', '}']).next()?.parse::<u64>().ok();
    scans.map(|step| rows(step).unwrap()).sum()
}

#[test]
fn every_saved_query_is_listed_and_starts_from_an_index() {
    assert_eq!(
        column(&EXPLORED.lab.rows(&["query"]), "name"),
        saved_queries().map(|query| query.name).collect::<Vec<_>>()
    );
    // The server samples its indexes only now and then, and until it has, the planner takes them to be empty.
    EXPLORED.lab.cypher("CALL db.prepareForReplanning()");
    for query in saved_queries() {
        let mut parameters = json!(query.bind(&[]).unwrap());
        for (name, value) in [
            ("study", "explored"),
            ("other", "explored-too"),
            ("feature", DRUG),
            ("drug", DRUG),
            ("from", DRUG),
            ("to", &EXPLORED.links[0]["target"]),
            ("mechanism", MECHANISM),
            ("sample", &EXPLORED.predictions[0]["sample"]),
        ] {
            parameters[name] = value.into();
        }
        let plan = profile(&query.statement(), parameters);
        assert!(plan.contains("IndexSeek") && scanned(&plan) < MOST_SCANNED_ROWS, "{}: {plan}", query.name);
    }
}
