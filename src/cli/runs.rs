//! `runs`, and finding a run for every other command.

use super::args::RunsCommand;
use super::console::{self, say};
use super::db;
use crate::links::comparison::compare;
use crate::run::{self, Manifest, Model, Run};
use crate::store::{Database, StoredRun};
use crate::table::row;
use crate::table::{Format, Section};
use anyhow::{Result, bail};
use itertools::Itertools;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const CHANGED: &str = "the study has changed since this run";

fn stored_runs(database: Option<&Database>) -> Result<Vec<StoredRun>> {
    database.map_or(Ok(Vec::new()), Database::runs)
}

/// A run that a colleague published is found through the graph, if its folder is reachable.
fn locate(given: &str) -> Result<PathBuf> {
    run::locate(given).or_else(|unknown| {
        let is_id = ["-bayrel-", "-contrast-", "-deepimv-"].iter().any(|model| given.contains(model));
        let stored = if is_id { stored_runs(db::connect_if_any()?.as_ref())? } else { Vec::new() };
        match stored.into_iter().find(|run| run.id == given) {
            Some(run) if Manifest::open(Path::new(&run.folder)).is_ok_and(|manifest| manifest.id == given) => {
                Ok(run.folder.into())
            }
            Some(run) => {
                bail!("the run {given} is in the graph, but no longer in {}. Give the path of its folder", run.folder)
            }
            None => Err(unknown),
        }
    })
}

pub fn open(given: &str) -> Result<(Run, PathBuf)> {
    let folder = locate(given)?;
    Ok((Run::open(&folder)?, folder))
}

pub fn runs(command: &RunsCommand, format: Format) -> Result<()> {
    match command {
        RunsCommand::List => list(format),
        RunsCommand::Show { run } => show(run, format),
        RunsCommand::Compare { first, second } => compare_runs([open(first)?.0, open(second)?.0], format),
        RunsCommand::Delete { run, yes } => delete(run, *yes),
    }
}

fn list(format: Format) -> Result<()> {
    let database = db::connect_if_any()?;
    let stored = stored_runs(database.as_ref())?;
    let saved = run::saved_runs()?;
    let mut published = Vec::new();
    for (database, run) in database.iter().cartesian_product(&stored) {
        let note = run.is_stale.then_some(CHANGED);
        let samples = run::selection(&database.run_details(&run.id)?.settings);
        published.push(row![&run.id, &run.study, &run.model, &run.created, &run.status, note, &run.folder, samples]);
    }
    let unpublished =
        saved.iter().filter(|(manifest, _)| stored.iter().all(|run| run.id != manifest.id)).map(|(run, folder)| {
            let folder = folder.canonicalize().unwrap_or_else(|_| folder.clone());
            row![
                &run.id,
                &run.study,
                &run.model,
                &run.created,
                "not published",
                None::<&str>,
                folder.display().to_string(),
                run::selection(&run.settings)
            ]
        });
    let rows = published.into_iter().chain(unpublished).sorted_by_key(|row| row[3].short());
    console::print_table(
        &Section::new("runs", "", &["id", "study", "model", "created", "status", "note", "folder", "samples"], rows),
        format,
    )
}

fn show(given: &str, format: Format) -> Result<()> {
    let folder = locate(given)?;
    let manifest = Manifest::open(&folder)?;
    let database = db::connect_if_any()?;
    let status = stored_runs(database.as_ref())?
        .into_iter()
        .find(|run| run.id == manifest.id)
        .map_or("not published".into(), |run| run.status);
    // The content itself is compared, so an edit in Cypher shows too.
    let has_changed = match &database {
        Some(database) if database.studies()?.contains_key(&manifest.study) => {
            database.load(&manifest.study)?.0.fingerprint() != manifest.study_hash
        }
        _ => false,
    };
    let mut shown = json!(manifest);
    (shown["status"], shown["study_changed"], shown["folder"]) = (json!(status), json!(has_changed), json!(folder));
    if format == Format::Json {
        return console::print(&serde_json::to_string_pretty(&shown)?);
    }
    let fields =
        ["id", "study", "model", "created", "version", "status", "folder"].map(|key| row![key, shown[key].clone()]);
    let settings = manifest
        .settings
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, value)| !value.is_null())
        .map(|(key, value)| row![key, value.clone()]);
    let inputs = manifest.inputs.iter().map(|input| row![&input.file, &input.summary, &input.sha256]);
    console::print_sections(
        &[
            Section::new(
                "run",
                "Run",
                &["field", "value"],
                fields.into_iter().chain(has_changed.then(|| row!["note", CHANGED])),
            ),
            Section::new("summary", "Summary", &["summary"], manifest.summary.iter().map(|line| row![line])),
            Section::new("settings", "Settings", &["setting", "value"], settings),
            Section::new("inputs", "Inputs", &["file", "read", "sha256"], inputs),
        ],
        format,
    )
}

fn compare_runs([first, second]: [Run; 2], format: Format) -> Result<()> {
    let section = if let (Model::Deepimv(_), Model::Deepimv(_)) = (&first.model, &second.model) {
        let rows = first
            .manifest
            .metrics
            .iter()
            .map(|(name, value)| row![name, *value, second.manifest.metrics.get(name).copied().flatten()]);
        Section::new("comparison", "", &["measure", "first", "second"], rows)
    } else {
        let Value::Object(figures) = json!(compare([&first.scorer()?, &second.scorer()?])?) else {
            unreachable!("a struct")
        };
        Section::new(
            "comparison",
            "",
            &["measure", "value"],
            figures.into_iter().map(|(name, value)| row![name, value]),
        )
    };
    console::print_table(&section, format)
}

fn delete(given: &str, yes: bool) -> Result<()> {
    let id = if Path::new(given).is_dir() { Manifest::open(Path::new(given))?.id } else { given.to_owned() };
    let database = db::connect_if_any()?;
    let stored = stored_runs(database.as_ref())?.into_iter().find(|run| run.id == id);
    let entry = run::saved_runs()?.into_iter().find(|(manifest, _)| manifest.id == id).map(|(_, entry)| entry);
    if stored.is_none() && entry.is_none() {
        bail!("there is no run `{id}` in the graph or under OMILINK_HOME. `omilink runs list` shows them");
    }
    let own_folder = entry.as_ref().filter(|entry| !entry.is_symlink());
    let places = stored
        .iter()
        .map(|_| "from the graph".to_owned())
        .chain(own_folder.map(|folder| format!("with its folder {}", folder.display())));
    console::confirm(format!("delete the run {id} {}", places.format(", ")).trim_end(), yes)?;
    database.zip(stored).iter().try_for_each(|(database, run)| database.delete_run(run))?;
    if let Some(kept) = entry.as_ref().and_then(|entry| entry.read_link().ok()) {
        say(&format!("Its folder {} stays, since you chose its place.", kept.display()));
    }
    // This removes a link, not what it leads to.
    entry.map(std::fs::remove_dir_all).transpose()?;
    say(&format!("Deleted {id}."));
    Ok(())
}
