//! Each saved query starts from an index.

use super::{DRUG, EXPLORED, MECHANISM};
use crate::harness::*;
use omilink::internal::store::saved_queries;
use serde_json::json;

/// The planner may scan a label with a handful of nodes, which costs nothing.
const MOST_SCANNED_ROWS: u64 = 50;

/// Through the HTTP interface, which returns the plan.
fn profile(statement: &str, parameters: serde_json::Value) -> serde_json::Value {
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
    let answer: serde_json::Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(answer["errors"], json!([]), "{statement}");
    answer["results"][0].clone()
}

/// Rows that a plan reads by scanning.
fn scanned(step: &serde_json::Value) -> u64 {
    let own = if step["operatorType"].as_str().unwrap().contains("Scan") { step["Rows"].as_u64().unwrap() } else { 0 };
    own + step["children"].as_array().unwrap().iter().map(scanned).sum::<u64>()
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
        let plan = &profile(&query.statement(), parameters)["plan"];
        assert!(
            plan.to_string().contains("IndexSeek") && scanned(&plan["root"]) < MOST_SCANNED_ROWS,
            "{}: {plan}",
            query.name
        );
    }
}
