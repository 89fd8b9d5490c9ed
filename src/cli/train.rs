//! Commands that make runs and publish them.

use super::args::{DeviceName, Training};
use super::console::{self, Bar, say};
use super::studies::{self, Opened};
use super::{check, db, query, runs};
use crate::progress::{Progress, Silent};
use crate::run::{self, Finding, Request, Run, UnfinishedRun};
use crate::simulation::Simulation;
use crate::store::{Database, SavedQuery};
use crate::study::{Options, Study};
use crate::table::Format;
use crate::work::Work;
use crate::{export, files, report};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

/// A longer import gets the progress bar, and the memory, to itself.
const SHORT_IMPORT_SECONDS: f64 = 20.0;

fn device(name: DeviceName) -> Result<tch::Device> {
    let DeviceName::Cuda = name else { return Ok(tch::Device::Cpu) };
    ensure!(
        tch::Cuda::is_available(),
        "no CUDA GPU is available to this build. On a machine with an NVIDIA GPU, build with `OMILINK_CUDA=1 ./x build`; otherwise leave out --device cuda"
    );
    Ok(tch::Device::Cuda(0))
}

/// Trains and saves. `None` for a shard.
fn execute(request: Request, study: Study, training: &Training) -> Result<Option<(Run, PathBuf)>> {
    request.notes.iter().for_each(|note| say(note));
    let progress = Bar::new();
    let id = request.manifest.id.clone();
    let unfinished = UnfinishedRun::open(training.out.as_deref(), &id, training.shard.is_some(), &say)?;
    let work = Work { progress: &progress, checkpoints: Some(&unfinished), shard: training.shard };
    let trained = request.train(study, device(training.device)?, work);
    progress.finish();
    let Some(run) = trained? else {
        say("This shard is done. Once all are, the same command without --shard merges them.");
        return Ok(None);
    };
    let folder = unfinished.finish(&run, export::folder_table)?;
    // A cluster node may have no writable home; the folder's path serves as well as the id.
    let _ = run::register(&id, &folder);
    run.manifest.summary.iter().filter(|line| !line.starts_with("Note: ")).for_each(|line| say(line));
    say(&format!("Saved the run in {}", folder.display()));
    Ok(Some((run, folder)))
}

fn publish(database: &Database, run: &Run, folder: &Path) -> Result<()> {
    database.publish(run, folder, &Bar::new()).with_context(|| {
        format!(
            "the run is saved, but not yet in the graph. Finish with: omilink publish '{}'\nPublishing failed",
            folder.to_string_lossy().replace('\'', r"'\''")
        )
    })?;
    for finding in Finding::saved(run, folder)? {
        database.publish_finding(&finding)?;
    }
    say(&format!("Published {} to {}", run.manifest.id, database.uri));
    Ok(())
}

/// Trains and saves, and publishes where the study came from the graph.
pub fn complete(mut request: Request, Opened { study, imported }: Opened, training: &Training) -> Result<Option<Run>> {
    if let Some((_, hash)) = &imported {
        request.manifest.import_hash.clone_from(hash);
    }
    let Some((run, folder)) = execute(request, study, training)? else { return Ok(None) };
    imported.iter().try_for_each(|(database, _)| publish(database, &run, &folder))?;
    Ok(Some(run))
}

pub fn train(training: &Training, request: fn(&Study, &Options) -> Result<Request>, options: &Options) -> Result<()> {
    train_on(training, |study| request(study, options))
}

/// `request` gets the samples that `--where` leaves, and may narrow them further.
pub fn train_on(training: &Training, request: impl FnOnce(&mut Study) -> Result<Request>) -> Result<()> {
    device(training.device)?;
    let mut opened = studies::open(&training.study)?;
    let request = Request::in_subgroup(&mut opened.study, &training.conditions, request)?;
    complete(request, opened, training)?.map_or(Ok(()), |run| console::print(&run.manifest.id))
}

pub fn publish_saved(given: &str) -> Result<()> {
    let (run, folder) = runs::open(given)?;
    let database = db::connect()?;
    match database.studies()?.get(&run.study.name) {
        None => {
            studies::import(&run.study, &database)?;
            if let Some(selection) = run::selection(&run.manifest.settings) {
                say(&format!(
                    "The graph has only this run's samples ({selection}). Import the study file for the rest."
                ));
            }
        }
        Some(hash) if *hash != run.manifest.import_hash => {
            say(&format!("The study {} has changed since this run.", run.study.name))
        }
        Some(_) => {}
    }
    publish(&database, &run, &folder)
}

pub fn run(path: &Path, seed: Option<u32>) -> Result<()> {
    console::print(&run_all(path, seed)?.1)
}

/// Returns lines that say where the results are.
fn run_all(path: &Path, seed: Option<u32>) -> Result<(Database, String)> {
    let mut study = check::read(path)?;
    let requests = check::planned(&study, &Training { seed, ..Training::default() }.options(&()))?;
    ensure!(!requests.is_empty(), "there is nothing to train. Add a second view, or a [[deepimv]] table with a target");
    let mut database = db::connect()?;
    let is_short_import = Database::import_cost(&study).core_seconds < SHORT_IMPORT_SECONDS;
    if is_short_import {
        study.derive_missing_priors();
    }
    let train =
        |request: Request| anyhow::Ok(execute(request, study.clone(), &Training::default())?.expect("not a shard"));
    let mut requests = requests.into_iter();
    let mut first = None;
    if is_short_import {
        // It mostly waits for the server, so the first model trains meanwhile.
        std::thread::scope(|threads| {
            // Lent as `&mut`, since a connection cannot be shared between threads.
            let lent = &mut database;
            let study = &study;
            let import = threads.spawn(move || studies::import_with(study, lent, &Silent));
            first = requests.next().map(train);
            import.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
    } else {
        studies::import(&study, &database)?;
    }
    let mut places = String::new();
    for trained in first.into_iter().chain(requests.map(train)) {
        let (run, folder) = trained?;
        std::thread::scope(|threads| {
            let report = threads.spawn(|| report::write(&run, &folder, &folder.join("report.html")));
            publish(&database, &run, &folder)?;
            report.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        places += &format!("Report of {}: {}\n", run.manifest.id, folder.join("report.html").display());
    }
    Ok((database, places + &db::browser_hint()?))
}

pub fn demo(format: Format) -> Result<()> {
    let path = Simulation::demo().write(&files::home()?.join("demo"))?;
    say(&format!("A simulated study with planted links is in {}", path.display()));
    let (database, places) = run_all(&path, None)?;
    let shown = [
        ("The top links", "top-links", "10"),
        ("Partners that the data cannot tell apart", "signals", "3"),
        ("The top links between modules", "module-links", "3"),
        ("The features that drive the response", "drivers", "10"),
    ];
    for (title, name, limit) in shown {
        let given = [("study", "demo"), ("limit", limit)].map(|(key, value)| (key.to_owned(), value.to_owned()));
        console::print(&format!("\n{title} (simulated):"))?;
        let saved = SavedQuery::find(name)?;
        query::print_rows(&database, &saved.statement(), &saved.bind(&given)?, false, format)?;
    }
    console::print(&format!("\n{places}"))
}
