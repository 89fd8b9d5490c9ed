//! Drives the real binary, against a real Neo4j where one is needed.

mod analyses;
mod browser;
mod cases;
mod chromium;
mod cohorts;
mod connections;
mod counts;
mod direct;
mod drawing;
mod evidence;
mod example;
mod exports;
mod faults;
mod graph;
#[path = "../common/halves.rs"]
mod halves;
#[path = "../common/harness.rs"]
mod harness;
mod help;
mod input;
mod layouts;
mod library;
mod links;
mod names;
mod outcomes;
mod parsers;
mod paths;
#[path = "../common/planting.rs"]
mod planting;
mod predictions;
mod promises;
mod queries;
mod questions;
mod real_studies;
#[path = "../common/recovered.rs"]
mod recovered;
mod regulation;
mod remedies;
mod report;
mod resavings;
mod run_folders;
mod server;
#[path = "../common/statistics.rs"]
mod statistics;
mod stored;
mod tables;
mod trust;
mod workflow;
