//! `db`, and choosing the server for every other command.

use super::args::DbCommand;
use super::console::{self, say};
use super::guide;
use crate::server::guide::GuideServer;
use crate::server::{Server, VERSION};
use crate::store::{Credentials, Database};
use crate::table::row;
use crate::table::{Format, Section};
use anyhow::{Context, Result, bail};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

const NO_BROWSER: &str = "Neo4j Browser could not be obtained with this server; `omilink query` works without it";

fn credentials() -> Result<Credentials> {
    Credentials::from_environment()?.map_or_else(
        || {
            let server = Server::private()?;
            Ok(Credentials {
                uri: server.start(&say)?.uri(),
                user: "neo4j".into(),
                password: server.password()?,
                database: None,
            })
        },
        Ok,
    )
}

pub fn connect() -> Result<Database> {
    connect_with(credentials()?)
}

fn connect_with(credentials: Credentials) -> Result<Database> {
    // The private server has been seen to run, so its silence only means that it is busy.
    if Credentials::from_environment()?.is_none() {
        Database::connect_patiently(credentials)
    } else {
        Database::connect(credentials)
    }
}

/// Does not set up a private server only to find it empty.
pub fn connect_if_any() -> Result<Option<Database>> {
    (Credentials::from_environment()?.is_some() || Server::private()?.has_data()).then(connect).transpose()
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
        DbCommand::Open { study, browser, print } => open(study, browser, print),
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
    let state = address.map(|_| "running").or(process.map(|_| "starting or stopping")).unwrap_or("stopped");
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

/// The password is not put in the address, where the history and the process list would keep it.
fn open(study: Option<String>, browser: Option<url::Url>, print_only: bool) -> Result<()> {
    let is_private = Credentials::from_environment()?.is_none();
    let credentials = credentials()?;
    let mut bolt = url::Url::parse(&credentials.uri.replace("127.0.0.1", "localhost"))?;
    let user = credentials.user.clone();
    let database = connect_with(credentials)?;
    let server = Server::private()?;
    let mut address = match browser {
        Some(given) => given,
        None if is_private => server.address().and_then(|address| address.browser()).context(NO_BROWSER)?.parse()?,
        None if bolt.scheme() != "bolt" => {
            bail!("omilink cannot tell where the Browser of {} is. Give its address with --browser", database.uri)
        }
        None => format!("http://{}:7474/browser/", bolt.host_str().unwrap_or("localhost")).parse()?,
    };
    let _ = bolt.set_username(&user);
    address.query_pairs_mut().append_pair("dbms", bolt.as_str());
    let study = study_to_show(&database, study.as_deref())?;
    let guide = study.map(|study| guide::plan(&database, &study)).transpose()?;
    if let Some(guide) = &guide {
        address.query_pairs_mut().append_pair("cmd", "guide").append_pair("arg", &serve(&guide.html())?);
    }
    console::print(address.as_str())?;
    say(&match is_private {
        true => {
            format!("Log in with Browser's form as {user}, with the password in {}.", server.password_file().display())
        }
        false => format!("Log in with Browser's form as {user}, with the password in NEO4J_PASSWORD."),
    });
    let is_tested = is_private && server.address().is_some_and(|address| address.has_tested_browser);
    if let Some(guide) = &guide {
        say("Then follow the guide on the left.");
        if let Some(first) = guide.slides.first().filter(|_| !is_tested) {
            say(
                "Newer Browsers show no guide. There, paste this; `omilink query NAME --show` prints the other queries.\n",
            );
            say(&first.query.to_paste(&first.parameters));
        }
    }
    if !print_only && open::that_detached(address.as_str()).is_err() {
        say("No web browser could be started. Open the address yourself.");
    }
    Ok(())
}

/// Hands the guide to a process that outlives this one, and returns its address.
fn serve(guide: &str) -> Result<String> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["db", "serve-guide"]).env_remove("NEO4J_PASSWORD").process_group(0);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    child.stdin.take().expect("piped").write_all(guide.as_bytes())?;
    Ok(BufReader::new(child.stdout.take().expect("piped")).lines().next().context("cannot serve the guide")??)
}
