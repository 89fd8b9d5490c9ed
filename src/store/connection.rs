//! A blocking connection, with errors that say what to do.

use super::{FORMAT, cypher};
use anyhow::{Context, Result, anyhow, bail, ensure};
use neo4rs::{ConfigBuilder, Graph, Query, Row, Txn, query};
use std::time::Duration;
use tokio::runtime::Runtime;

const OLDEST_SERVER: (u32, u32) = (5, 26);
const CONNECTING: Duration = Duration::from_secs(8);
/// For one answer, which includes waiting for another writer and committing a whole study.
const ANSWERING: Duration = Duration::from_secs(900);

/// Deliberately not `Debug`: it holds the password.
pub struct Credentials {
    pub uri: String,
    pub user: String,
    pub password: String,
    pub database: Option<String>,
}

impl Credentials {
    /// From `NEO4J_URI` and its companions, where that is set.
    pub fn from_environment() -> Result<Option<Self>> {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let Some(given) = variable("NEO4J_URI") else { return Ok(None) };
        // The address is not repeated until it is known to hold no password.
        ensure!(
            !given.contains('@'),
            "NEO4J_URI must not hold a user or password. Set NEO4J_USERNAME and NEO4J_PASSWORD"
        );
        let url = url::Url::parse(&if given.contains("://") { given } else { format!("bolt://{given}") });
        let url = url
            .ok()
            .filter(|url| url.has_host())
            .context("NEO4J_URI is not an address. Write it as bolt://localhost:7687")?;
        let (scheme, encryption) = url.scheme().split_once('+').unwrap_or((url.scheme(), ""));
        ensure!(
            matches!(scheme, "bolt" | "neo4j"),
            "NEO4J_URI starts with {scheme}://. Use the Bolt address, such as bolt://localhost:7687"
        );
        let host = url.host_str().unwrap_or("");
        let is_local = host.eq_ignore_ascii_case("localhost")
            || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback());
        ensure!(
            is_local || !encryption.is_empty() || variable("OMILINK_ALLOW_UNENCRYPTED").as_deref() == Some("1"),
            "{host} is another machine, and {scheme}:// is unencrypted. Use {scheme}+s://, or set OMILINK_ALLOW_UNENCRYPTED=1"
        );
        // neo4rs does not route, so a neo4j:// address is used as the one server that it names.
        Ok(Some(Self {
            uri: format!("{}://{host}:{}", url.scheme().replace("neo4j", "bolt"), url.port().unwrap_or(7687)),
            user: variable("NEO4J_USERNAME").unwrap_or_else(|| "neo4j".into()),
            password: variable("NEO4J_PASSWORD").unwrap_or_default(),
            database: variable("NEO4J_DATABASE"),
        }))
    }
}

pub struct Database {
    graph: Graph,
    runtime: Runtime,
    pub uri: String,
    pub version: String,
    has_schema: std::cell::Cell<bool>,
}

/// Dropped without a commit, it changes nothing.
pub(super) struct Transaction<'a> {
    database: &'a Database,
    inner: Option<Txn>,
}

impl Database {
    pub fn connect(credentials: Credentials) -> Result<Self> {
        let Credentials { uri, user, password, database } = credentials;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let mut config =
            ConfigBuilder::new().uri(&uri).user(user).password(password).fetch_size(5000).connection_timeout(ANSWERING);
        config = database.into_iter().fold(config.tcp_keepalive(Duration::from_secs(20)), ConfigBuilder::db);
        let graph = runtime.block_on(async { Graph::connect(config.build()?) })?;
        let mut database = Self { graph, runtime, uri, version: String::new(), has_schema: false.into() };
        let greeting = async { database.graph.execute_read(query(cypher!("reads/server"))).await?.single().await };
        let row = database.runtime.block_on(async { tokio::time::timeout(CONNECTING, greeting).await });
        let row = row.unwrap_or(Err(neo4rs::Error::ConnectionTimedOut)).map_err(|error| database.explain(error))?;
        database.version = row.get("version")?;
        ensure_recent(&database.version).with_context(|| database.uri.clone())?;
        let format: Option<i64> = row.get("format")?;
        if let Some(newer) = format.filter(|&format| format > FORMAT) {
            bail!(
                "the graph at {} has format {newer}, from a newer omilink; this one reads up to {FORMAT}. Upgrade omilink",
                database.uri
            );
        }
        database.has_schema.set(format.is_some());
        Ok(database)
    }

    fn explain(&self, error: neo4rs::Error) -> anyhow::Error {
        use neo4rs::Error;
        let uri = &self.uri;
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
            Error::Neo4j(error) => anyhow!("Neo4j says: {}", error.message()),
            Error::UnsupportedVersion(..) => {
                anyhow!("Neo4j at {uri} is too old. omilink needs {}.{} or later", OLDEST_SERVER.0, OLDEST_SERVER.1)
            }
            other => anyhow!("cannot reach Neo4j at {uri} ({other}). Check that it is running, and NEO4J_URI"),
        }
    }

    fn wait<T>(&self, future: impl Future<Output = neo4rs::Result<T>>) -> Result<T> {
        self.runtime.block_on(future).map_err(|error| self.explain(error))
    }

    /// Streams the rows of one statement. Unless `write` is set, the server refuses any change.
    pub(super) fn stream(&self, statement: Query, write: bool, mut each: impl FnMut(Row) -> Result<()>) -> Result<()> {
        let mut rows = if write {
            self.wait(self.graph.execute(statement))
        } else {
            self.wait(self.graph.execute_read(statement))
        }?;
        // A write commits only once its rows are drained, so that goes on even if nobody wants them.
        let mut outcome = Ok(());
        while (write || outcome.is_ok())
            && let Some(row) = self.wait(rows.next())?
        {
            outcome = outcome.and_then(|()| each(row));
        }
        outcome
    }

    pub(super) fn read(&self, statement: Query) -> Result<Vec<Row>> {
        collect(|each| self.stream(statement, false, each))
    }

    /// Creates the constraints and indexes on first use.
    fn ensure_schema(&self) -> Result<()> {
        if !self.has_schema.get() {
            for statement in cypher!("schema").split(';').filter(|statement| !statement.trim().is_empty()) {
                match self.runtime.block_on(self.graph.run(query(statement).param("format", FORMAT))) {
                    // Another omilink got there first.
                    Err(neo4rs::Error::Neo4j(error)) if error.code().ends_with("AlreadyExists") => {}
                    outcome => outcome.map(drop).map_err(|error| self.explain(error))?,
                }
            }
            self.has_schema.set(true);
        }
        Ok(())
    }

    /// Runs `work` in one transaction, with no other omilink writing.
    pub(super) fn exclusively<T>(&self, work: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        self.ensure_schema()?;
        let mut transaction = Transaction { database: self, inner: Some(self.wait(self.graph.start_txn())?) };
        transaction.run(query(cypher!("writes/lock")).param("format", FORMAT))?;
        let outcome = work(&mut transaction)?;
        self.wait(transaction.inner.take().expect("open until now").commit())?;
        Ok(outcome)
    }
}

impl Transaction<'_> {
    pub fn run(&mut self, statement: Query) -> Result<()> {
        self.database.wait(self.inner.as_mut().expect("open").run(statement)).map(drop)
    }

    pub fn stream(&mut self, statement: Query, mut each: impl FnMut(Row) -> Result<()>) -> Result<()> {
        let inner = self.inner.as_mut().expect("open");
        let mut rows = self.database.wait(inner.execute(statement))?;
        while let Some(row) = self.database.wait(rows.next(inner.handle()))? {
            each(row)?;
        }
        Ok(())
    }

    pub fn read(&mut self, statement: Query) -> Result<Vec<Row>> {
        collect(|each| self.stream(statement, each))
    }
}

impl Drop for Transaction<'_> {
    /// Gives up the lock at once. If the connection is gone, the server has rolled back by itself.
    fn drop(&mut self) {
        if let Some(inner) = self.inner.take() {
            let _ = self
                .database
                .runtime
                .block_on(async { tokio::time::timeout(Duration::from_secs(2), inner.rollback()).await });
        }
    }
}

fn collect(stream: impl FnOnce(&mut dyn FnMut(Row) -> Result<()>) -> Result<()>) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    stream(&mut |row| {
        rows.push(row);
        Ok(())
    })?;
    Ok(rows)
}

fn ensure_recent(version: &str) -> Result<()> {
    let mut numbers = version.split(|c: char| !c.is_ascii_digit()).map(|number| number.parse().unwrap_or(0));
    let (major, minor) = OLDEST_SERVER;
    ensure!(
        (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)) >= OLDEST_SERVER,
        "Neo4j {version} is too old. omilink needs {major}.{minor} or later"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn versions_compare_as_numbers() {
        let accepted = ["4.4.40", "5.9.0", "5.26.0", "5.27-aura", "2025.01.0"]
            .map(|version| super::ensure_recent(version).is_ok());
        assert_eq!(accepted, [false, false, true, true, true]);
    }
}
