//! Says what to do about a server that refuses, cannot be reached, or is too old.

use anyhow::{Result, anyhow, ensure};
use neo4rs::Error;

/// The earlier field decides which of two is newer.
#[derive(PartialEq, PartialOrd)]
struct Version {
    major: u32,
    minor: u32,
}

const OLDEST_SERVER: Version = Version { major: 5, minor: 26 };

impl std::fmt::Display for Version {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}.{}", self.major, self.minor)
    }
}

pub fn ensure_recent(version: &str) -> Result<()> {
    let mut numbers = version.split(|c: char| !c.is_ascii_digit()).map(|number| number.parse().unwrap_or(0));
    let major = numbers.next().unwrap_or(0);
    let minor = numbers.next().unwrap_or(0);
    let found = Version { major, minor };
    let is_recent = found >= OLDEST_SERVER;
    ensure!(is_recent, "Neo4j {version} is too old. omilink needs {OLDEST_SERVER} or later");
    Ok(())
}

pub fn explain(error: Error, uri: &str) -> anyhow::Error {
    let refused =
        || anyhow!("Neo4j at {uri} refused the user name or password. Check NEO4J_USERNAME and NEO4J_PASSWORD");
    match error {
        Error::AuthenticationError(_) => refused(),
        Error::Neo4j(error)
            if error.code().ends_with("Unauthorized") || error.code().ends_with("AuthenticationRateLimit") =>
        {
            refused()
        }
        Error::Neo4j(error) if error.code().ends_with("AccessMode") => {
            anyhow!("this query would change the graph. Add --write to allow that")
        }
        Error::Neo4j(error) if error.code().ends_with("OutOfMemoryError") => anyhow!(
            "Neo4j has too little memory for this: {}. Try again when it is less busy, or give it a larger heap",
            error.message()
        ),
        Error::Neo4j(error) => anyhow!("Neo4j says: {}", error.message()),
        Error::UnsupportedVersion(..) => anyhow!("Neo4j at {uri} is too old. omilink needs {OLDEST_SERVER} or later"),
        other => anyhow!("cannot reach Neo4j at {uri} ({other}). Check that it is running, and NEO4J_URI"),
    }
}
