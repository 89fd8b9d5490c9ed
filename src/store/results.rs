//! What importing, publishing and deleting all have to do to the results in the graph.

use super::connection::Transaction;
use super::cypher;
use super::parts::expanded;
use anyhow::Result;
use neo4rs::query;

/// What a run sets on each sample, after the target's name.
const SAMPLE_PROPERTIES: [&str; 6] = ["prediction", "probability", "hazard_ratio", "uncertainty", "views", "role"];

/// Deletes a batch of a run's relationships, and says whether there were any.
pub fn clear_some_results(transaction: &mut Transaction, run: &str) -> Result<bool> {
    let rows = transaction.read(query(cypher!("writes/clear-results")).param("run", run))?;
    let deleted: i64 = rows[0].get("deleted")?;
    Ok(deleted > 0)
}

/// Makes each sample show the latest complete run of each target. A name that a column or a user's
/// own property has taken gets the prefix `omilink_`.
pub fn refresh_sample_properties(transaction: &mut Transaction, study: &str) -> Result<()> {
    let clear = query(&expanded(cypher!("writes/clear-sample-predictions"))).param("study", study);
    let Some(state) = transaction.read(clear)?.pop() else { return Ok(()) };
    let mut taken: Vec<String> = state.get("taken")?;
    let mut ours: Vec<String> = Vec::new();
    for (target, run) in state.get::<Vec<(String, String)>>("latest")? {
        let mut names = SAMPLE_PROPERTIES.map(|property| format!("{target}_{property}"));
        while names.iter().any(|name| taken.contains(name)) {
            names = names.map(|name| format!("omilink_{name}"));
        }
        let statement = query(cypher!("writes/sample-predictions")).param("run", run);
        transaction.run(statement.param("names", names.to_vec()).param("properties", SAMPLE_PROPERTIES.to_vec()))?;
        taken.extend(names.clone());
        ours.extend(names);
    }
    transaction.run(query(cypher!("writes/predicted-names")).param("study", study).param("names", ours))
}
