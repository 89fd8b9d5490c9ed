//! `check`, and reading a study file for every other command.

use super::console::{self, say};
use crate::reading::read_study;
use crate::run::{Request, bayrel_settings, deepimv_settings};
use crate::store::Database;
use crate::study::{Options, Study};
use crate::table::row;
use crate::table::{Format, Section};
use crate::wording::examples;
use anyhow::{Context, Result};
use itertools::Itertools;
use std::path::Path;

const PATTERNS_SHOWN: usize = 64;

/// Also checks the models' settings, so that a misspelt key is found at once.
fn read_quietly(path: &Path) -> Result<Study> {
    let study = read_study(path)?;
    let within = |table: &str| format!("{}: {table}", path.display());
    bayrel_settings(&study, &Options::new()).with_context(|| within("[bayrel]"))?;
    study
        .plan
        .deepimv
        .iter()
        .try_for_each(|options| deepimv_settings(&study, options)?.check())
        .with_context(|| within("[[deepimv]]"))?;
    study
        .plan
        .covariates
        .iter()
        .try_for_each(|name| study.samples.column(name).map(drop))
        .with_context(|| within("covariates"))?;
    Ok(study)
}

pub fn read(path: &Path) -> Result<Study> {
    read_quietly(path).inspect(|study| say(&console::account(&study.inputs)))
}

/// The models that the study file asks for: BayReL, where it names none and has the views for it.
pub fn planned(study: &Study, shared: &Options) -> Result<Vec<Request>> {
    let links = study.plan.bayrel.is_some() || (study.plan.deepimv.is_empty() && study.views.len() > 1);
    let predictions = study
        .plan
        .deepimv
        .iter()
        .map(|options| Request::deepimv(study, &options.clone().into_iter().chain(shared.clone()).collect()));
    links.then(|| Request::bayrel(study, shared)).into_iter().chain(predictions).collect()
}

pub fn check(path: &Path, format: Format) -> Result<()> {
    let study = read_quietly(path)?;
    if format == Format::Table {
        console::print(&console::account(&study.inputs))?;
        console::print("")?;
    }
    let files = study
        .inputs
        .iter()
        .filter(|_| format != Format::Table)
        .map(|input| row![&input.file, &input.role, &input.summary, serde_json::json!(input.notes), &input.sha256]);
    let first_ids = study.views.iter().map(|view| row![&view.name, examples(&view.features), examples(&view.samples)]);
    let pattern = |id: &String| study.views.iter().map(|view| view.sample_position(id).is_some()).collect_vec();
    let patterns = study
        .samples
        .ids
        .iter()
        .map(pattern)
        .counts()
        .into_iter()
        .sorted_by(|a, b| (b.1, &b.0).cmp(&(a.1, &a.0)))
        .collect_vec();
    if patterns.len() > PATTERNS_SHOWN {
        say(&format!("The {PATTERNS_SHOWN} commonest of {} patterns of views are shown.", patterns.len()));
    }
    let marks = |has: &[bool]| has.iter().map(|&has| if has { "yes" } else { "-" }.into()).collect_vec();
    let patterns = patterns.iter().take(PATTERNS_SHOWN).map(|(has, count)| [row![*count], marks(has)].concat());
    let columns = std::iter::once("samples").chain(study.views.iter().map(|view| view.name.as_str())).collect_vec();
    // A study that asks for nothing may be for one model only, so what stops BayReL is a remark.
    let requests = match planned(&study, &Options::new()) {
        Err(error) if study.plan.bayrel.is_none() && study.plan.deepimv.is_empty() => {
            say(&format!("BayReL cannot be trained: {error:#}"));
            Vec::new()
        }
        requests => requests?,
    };
    requests.iter().flat_map(|request| &request.notes).for_each(|note| say(note));
    let threads = rayon::current_num_threads();
    let needs = requests.iter().filter_map(|request| {
        let cost = request.cost(&study)?;
        let named = |key: &str| request.manifest.settings[key].as_str().filter(|name| !name.is_empty());
        let target = named("target").or(named("target_view"));
        Some(row![
            &request.manifest.model,
            target,
            (cost.bytes / 1_000_000) as usize,
            (cost.core_seconds / threads.min(8) as f64).ceil() as usize
        ])
    });
    let import = Database::import_cost(&study);
    let import = [row![(import.bytes / 1_000_000) as usize, import.core_seconds.ceil() as usize]];
    console::print_sections(
        &[
            Section::new("files", "Files", &["file", "role", "read", "notes", "sha256"], files),
            Section::new(
                "study",
                "The study, with a hash of all that was read",
                &["name", "hash"],
                [row![&study.name, study.fingerprint()]],
            ),
            Section::new("views", "The first ids of each view", &["view", "features", "samples"], first_ids),
            Section::new("samples", "Samples by the views that they have", &columns, patterns),
            Section::new(
                "training",
                format!("Training will need roughly this, on {threads} threads"),
                &["model", "target", "megabytes", "seconds"],
                needs,
            ),
            Section::new(
                "import",
                "A first import will need roughly this, beside the server's memory",
                &["megabytes", "seconds"],
                import,
            ),
        ],
        format,
    )
}
