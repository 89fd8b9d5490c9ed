//! Commands that make, load and remove studies.

use super::args::{GrnArgs, StudiesCommand};
use super::console::{self, Bar, say};
use super::{check, db};
use crate::account::Input;
use crate::progress::Progress;
use crate::reading::{self, match_features};
use crate::store::Database;
use crate::study::{Entity, Relations, Study};
use crate::table::row;
use crate::table::{Format, Section};
use crate::wording::examples;
use crate::{example, files, regulation};
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use std::borrow::Cow;
use std::path::Path;

/// A study, and where it came from if that is the graph.
pub struct Opened {
    pub study: Study,
    /// The connection, and the hash of the study's last import.
    pub imported: Option<(Database, String)>,
}

/// By the path of its file, or else by its name in the graph.
pub fn open(given: &str) -> Result<Opened> {
    if given.ends_with(".toml") || (given.contains('/') && Path::new(given).is_file()) {
        return Ok(Opened { study: check::read(Path::new(given))?, imported: None });
    }
    let database = db::connect()?;
    let (study, hash) = database.load(given)?;
    Ok(Opened { study, imported: Some((database, hash)) })
}

pub fn init(files: &[String], name: Option<String>, out: Option<&Path>) -> Result<()> {
    ensure!(
        out.is_none_or(|out| !out.exists()),
        "{} exists. Remove it, or choose another --out",
        out.unwrap_or(Path::new("")).display()
    );
    let folder = std::path::absolute(out.unwrap_or(Path::new("study.toml")))?
        .parent()
        .context("--out names no file")?
        .to_owned();
    let name =
        name.or_else(|| Some(folder.file_name()?.to_string_lossy().into_owned())).unwrap_or_else(|| "study".into());
    let relative = |file: &str| {
        let path = std::path::absolute(file).unwrap_or_else(|_| file.into());
        path.strip_prefix(&folder).unwrap_or(&path).to_string_lossy().into_owned()
    };
    let reading::Draft { text, remarks } = reading::draft(&name, files, relative)?;
    remarks.iter().for_each(|remark| say(remark));
    let Some(out) = out else { return console::print(&text) };
    files::write_shareable(out, &text)?;
    say(&format!("Wrote {0}. Next: omilink check {0}", out.display()));
    Ok(())
}

pub fn example(folder: &Path, mirror: Option<&str>) -> Result<()> {
    let study = example::cystic_fibrosis(folder, mirror, &say)?;
    say(&format!("Ready. Next: omilink run {}", study.display()));
    console::print(&study.to_string_lossy())
}

pub fn import(study: &Study, database: &Database) -> Result<()> {
    import_with(study, database, &Bar::new())
}

pub fn import_with(study: &Study, database: &Database, progress: &dyn Progress) -> Result<()> {
    let mut study = Cow::Borrowed(study);
    if study.views.iter().any(|view| view.priors.is_empty()) {
        progress.stage("co-expression", 1);
        study.to_mut().derive_missing_priors();
    }
    for view in study.views.iter().filter(|view| view.priors.iter().any(|prior| prior.is_coexpression())) {
        say(&format!(
            "View {} has no prior, so it gets a co-expression graph of {} edges, marked as derived.",
            view.name,
            view.priors[0].len()
        ));
    }
    say(&format!("Writing {} to {}", study.name, database.uri));
    let changes = database.import(&study, progress).context("nothing was imported")?;
    progress.finish();
    say(&match (changes.created, changes.updated, changes.removed, changes.is_different) {
        (0, 0, 0, false) => format!("The study {} is in the graph already; nothing changed.", study.name),
        (created, updated, removed, _) => {
            format!("Imported {}: {created} relationships created, {updated} updated, {removed} removed.", study.name)
        }
    });
    let stale = database
        .runs()?
        .into_iter()
        .filter(|run| run.study == study.name && run.is_stale)
        .map(|run| run.id)
        .collect_vec();
    if !stale.is_empty() {
        say(&format!("The study has changed since these runs, which are kept: {}", stale.join(", ")));
    }
    Ok(())
}

pub fn derive_network(args: &GrnArgs, format: Format) -> Result<()> {
    let Opened { study, imported } = open(&args.study)?;
    let view = match &args.view {
        Some(name) => &study.views[study.view_position(name)?],
        None => {
            let only = study
                .views
                .iter()
                .filter(|view| view.entity == Entity::Gene || study.views.len() == 1)
                .exactly_one()
                .ok();
            only.with_context(|| {
                format!("say which view with --view: {}", study.views.iter().map(|view| &view.name).join(", "))
            })?
        }
    };
    let regulators = match &args.regulators {
        None => (0..view.features.len()).collect_vec(),
        Some(path) => {
            let ids = reading::read_pairs(path)?.into_iter().map(|(id, _)| id).unique().collect_vec();
            let mut input = Input::default();
            let matches = match_features(&ids, &view.features, view.entity);
            ensure!(
                matches.matched() > 0,
                "{} has {}, and none is in the view, which has {}",
                path.display(),
                examples(&ids),
                examples(&view.features)
            );
            matches.report(&mut input);
            input.count("regulators that were not measured", matches.unmatched(&ids));
            input.notes.iter().for_each(|note| say(note));
            matches.targets.concat().into_iter().sorted().collect()
        }
    };
    let settings = regulation::Settings { trees: args.trees as usize, top_k: args.top_k as usize, seed: args.seed };
    let prior = regulation::infer(view, &regulators, &settings, &Bar::new());
    ensure!(
        !prior.is_empty(),
        "no regulator explains any feature: {} samples are too few, or the values are constant",
        view.samples.len()
    );
    if let Some((database, _)) = imported {
        database.store_derived_network(&study, view, &prior)?;
        say(&format!("Stored {} REGULATES relationships for view {}, marked as derived.", prior.len(), view.name));
        return Ok(());
    }
    let Relations::Regulation(edges) = &prior.relations else { unreachable!("trees give directed edges") };
    let heaviest_first = edges.iter().sorted_by(|a, b| b.weight.total_cmp(&a.weight));
    let rows = heaviest_first.map(|edge| {
        row![&view.features[edge.source], &view.features[edge.target], edge.weight, serde_json::json!(edge.sign)]
    });
    console::print_table(&Section::new("network", "", &["source", "target", "weight", "sign"], rows), format)
}

pub fn studies(command: &StudiesCommand, format: Format) -> Result<()> {
    let database = db::connect()?;
    let runs = database.runs()?.into_iter().counts_by(|run| run.study);
    let runs_of = |study: &String| runs.get(study).copied().unwrap_or(0);
    match command {
        StudiesCommand::List => {
            let rows = database.studies()?.into_iter().map(|(name, hash)| row![name.clone(), runs_of(&name), hash]);
            console::print_table(&Section::new("studies", "", &["study", "runs", "hash"], rows), format)
        }
        StudiesCommand::Delete { study, yes } => {
            database.ensure_study(study)?;
            console::confirm(
                &format!("delete the study {study} and its {} runs from {}", runs_of(study), database.uri),
                *yes,
            )?;
            database.delete_study(study)?;
            say(&format!("Deleted {study}. Its run folders stay, and `omilink publish` can bring them back."));
            Ok(())
        }
    }
}
