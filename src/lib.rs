//! omilink finds interactions across omics data and keeps them in Neo4j.
//!
//! ```
//! # fn main() -> anyhow::Result<()> {
//! # let scratch = tempfile::tempdir()?;
//! # let folder = scratch.path().join("links");
//! // A small simulated study.
//! let study = omilink::Study::read("import/example/study.toml")?;
//! let run = study.train_links("links = 'associated'", &folder)?;
//! let links = run.links()?;
//! assert!(links[0].is_inferred && links[0].source.view == "drugs");
//! # Ok(())
//! # }
//! ```
//!
//! ```no_run
//! # fn main() -> anyhow::Result<()> {
//! let graph = omilink::Graph::connect("bolt://localhost:7687", "neo4j", &std::env::var("NEO4J_PASSWORD")?)?;
//! graph.publish(&omilink::Run::open("links")?)?;
//! # Ok(())
//! # }
//! ```
//!
//! What is documented here is stable: it changes only with an upgrade step in the changelog.

#![deny(unsafe_code)]

pub mod account;
mod api;
pub mod bayrel;
mod biology;
pub mod cli;
pub mod deepimv;
pub mod example;
pub mod export;
pub mod files;
pub mod formats;
mod hashing;
mod limits;
pub mod links;
pub mod numeric;
mod progress;
pub mod reading;
pub mod regulation;
pub mod report;
pub mod run;
pub mod server;
pub mod simulation;
pub mod store;
pub mod study;
pub mod table;
mod wording;
pub mod work;

pub use api::{Feature, Graph, Link, Run, Study};
