//! `db`, and choosing the server for every other command.

use super::args::DbCommand;
use super::browser::{self, NO_BROWSER};
use super::console::{self, say};
use crate::server::guide::GuideServer;
use crate::server::{Server, VERSION};
use crate::store::{Credentials, Database};
use crate::table::row;
use crate::table::{Format, Section};
use anyhow::Result;

/// Those of the environment, or else of the private server, which is started.
pub fn credentials() -> Result<Credentials> {
    if let Some(given) = Credentials::from_environment()? {
        return Ok(given);
    }
    let server = Server::private()?;
    let uri = server.start(&say)?.uri();
    Ok(Credentials { uri, user: "neo4j".into(), password: server.password()?, database: None })
}

pub fn connect() -> Result<Database> {
    connect_with(credentials()?)
}

pub fn connect_with(credentials: Credentials) -> Result<Database> {
    // The private server has been seen to run, so its silence only means that it is busy.
    if Credentials::from_environment()?.is_none() {
        Database::connect_patiently(credentials)
    } else {
        Database::connect(credentials)
    }
}

/// Does not set up a private server only to find it empty.
pub fn connect_if_any() -> Result<Option<Database>> {
    if Credentials::from_environment()?.is_none() && !Server::private()?.has_data() {
        return Ok(None);
    }
    Ok(Some(connect()?))
}

pub fn browser_hint() -> Result<String> {
    if Credentials::from_environment()?.is_some() {
        return Ok("Neo4j Browser: `omilink db open`".into());
    }
    let browser = Server::private()?.address().and_then(|address| address.browser());
    Ok(browser
        .map_or(NO_BROWSER.into(), |url| format!("Neo4j Browser: {url} (`omilink db open` opens it with a guide)")))
}

pub fn db(command: DbCommand, format: Format) -> Result<()> {
    match command {
        DbCommand::Start => {
            Server::private()?.start(&say)?;
            status(format)
        }
        DbCommand::Stop => {
            say(if Server::private()?.stop(&say)? {
                "Stopped the private Neo4j."
            } else {
                "The private Neo4j is not running."
            });
            Ok(())
        }
        DbCommand::Status => status(format),
        DbCommand::Open { study, browser, print } => browser::open(study, browser, print),
        DbCommand::ServeGuide => {
            GuideServer::bind()?.serve(&std::io::read_to_string(std::io::stdin())?, console::print)
        }
    }
}

fn status(format: Format) -> Result<()> {
    if let Some(other) = Credentials::from_environment()? {
        say(&format!("NEO4J_URI is set, so other commands use {} and not this private server.", other.uri));
    }
    let server = Server::private()?;
    let address = server.address();
    let process = server.process();
    if address.is_some_and(|address| !address.has_browser) {
        say(NO_BROWSER);
    }
    let state = match (address, process) {
        (Some(_), _) => "running",
        (None, Some(_)) => "starting or stopping",
        (None, None) => "stopped",
    };
    let password_file = server.has_data().then(|| server.password_file().display().to_string());
    let columns = ["status", "version", "uri", "browser", "user", "password_file", "pid"];
    let cells = row![
        state,
        VERSION,
        address.map(|at| at.uri()),
        address.and_then(|at| at.browser()),
        "neo4j",
        password_file,
        process.map(|pid| pid as usize)
    ];
    let section = match format {
        Format::Table => Section::new(
            "status",
            "",
            &["private Neo4j", ""],
            columns.into_iter().zip(cells).map(|(name, cell)| vec![name.into(), cell]),
        ),
        _ => Section::new("status", "", &columns, [cells]),
    };
    console::print_table(&section, format)
}

/// The given study, or else that of the latest run, or else any.
pub fn study_to_show(database: &Database, given: Option<&str>) -> Result<Option<String>> {
    if let Some(study) = given {
        database.ensure_study(study)?;
        return Ok(Some(study.into()));
    }
    Ok(database.runs()?.pop().map(|run| run.study).or(database.studies()?.into_keys().next()))
}
