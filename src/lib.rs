//! omilink finds interactions across omics data and keeps them in Neo4j. See ARCHITECTURE.md.

#![deny(unsafe_code)]

pub mod bayrel;
pub mod cli;
pub mod deepimv;
pub mod example;
pub mod export;
pub mod files;
pub mod formats;
mod hashing;
pub mod links;
pub mod numeric;
pub mod reading;
pub mod regulation;
pub mod report;
pub mod run;
pub mod server;
pub mod simulation;
pub mod store;
pub mod study;
pub mod table;
pub mod work;
