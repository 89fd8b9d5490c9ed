//! Drives the real binary, against a real Neo4j where one is needed.

mod counts;
mod direct;
mod faults;
mod formats;
mod graph;
#[path = "../common/harness.rs"]
mod harness;
mod input;
mod links;
#[path = "../common/planting.rs"]
mod planting;
mod predictions;
mod queries;
mod real_studies;
mod report;
mod resavings;
mod server;
#[path = "../common/statistics.rs"]
mod statistics;
mod stored;
mod trust;
mod workflow;
