//! Drives the real binary, against a real Neo4j where one is needed.

mod browser;
mod cases;
mod chromium;
mod counts;
mod direct;
mod evidence;
mod example;
mod faults;
mod graph;
#[path = "../common/harness.rs"]
mod harness;
mod input;
mod layouts;
mod library;
mod links;
#[path = "../common/planting.rs"]
mod planting;
mod predictions;
mod promises;
mod queries;
mod questions;
mod real_studies;
mod remedies;
mod report;
mod resavings;
mod server;
#[path = "../common/statistics.rs"]
mod statistics;
mod stored;
mod tables;
mod trust;
mod workflow;
