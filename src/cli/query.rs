//! `query`.

use super::args::{QueryArgs, assignment, typed};
use super::console::{self, say};
use super::{db, query_parameters};
use crate::row;
use crate::run::selection;
use crate::store::{Database, RunDetails, SavedQuery, saved_queries};
use crate::study::Options;
use crate::table::{Cell, Format, Section, Writer};
use anyhow::{Context, Result, anyhow, bail};
use itertools::Itertools;

pub fn query(args: &QueryArgs, list_as: Format, rows_as: Format) -> Result<()> {
    let assignments = |words: &[String]| {
        words.iter().map(|word| assignment(word).map_err(|message| anyhow!(message))).collect::<Result<Vec<_>>>()
    };
    if let Some(statement) = &args.cypher {
        let parameters = typed(&assignments(&args.words)?);
        return print_rows(&db::connect()?, statement, &parameters, args.write, rows_as).map(drop);
    }
    let Some((name, words)) = args.words.split_first() else { return list(list_as) };
    let saved = SavedQuery::find(name)?;
    let parameters = saved.bind(&assignments(words)?)?;
    if args.show {
        return console::print(&format!(
            "{};\n// {}\n{}",
            saved.browser_parameters(&parameters),
            saved.purpose(),
            saved.statement()
        ));
    }
    if let Some(missing) =
        saved.parameters().find(|parameter| parameter.name != "study" && !parameters.contains_key(parameter.name))
    {
        bail!("{name} needs {}=... ({})", missing.name, missing.meaning);
    }
    run_saved(&db::connect()?, saved, parameters, rows_as)
}

fn list(format: Format) -> Result<()> {
    let rows = saved_queries().map(|query| {
        let parameters = query.parameters().map(|parameter| {
            if parameter.default.is_some() { format!("[{}]", parameter.name) } else { parameter.name.to_owned() }
        });
        row![query.name, parameters.format(" ").to_string(), query.purpose()]
    });
    console::print_table(&Section::new("queries", "", &["name", "parameters", "purpose"], rows), format)
}

/// An empty answer is right only if the study, the run and the feature exist, so that is checked.
fn run_saved(database: &Database, saved: &SavedQuery, mut parameters: Options, format: Format) -> Result<()> {
    if !parameters.contains_key("study") {
        let studies = database.studies()?;
        let only = studies.keys().exactly_one().ok().with_context(|| {
            format!("say which study with study=NAME. The graph has: {}", studies.keys().join(", "))
        })?;
        parameters.insert("study".into(), only.as_str().into());
    }
    let study = parameters["study"].as_str().unwrap_or_default().to_owned();
    let runs = runs_read(database, saved, &parameters)?;
    query_parameters::resolve(database, &study, &mut parameters)?;
    let rows = print_rows(database, &saved.statement(), &parameters, false, format)?;
    if rows == 0 {
        say(&why_empty(saved, &runs));
    } else if parameters["limit"] == rows {
        say(&format!("These are the first {rows} rows; limit=N gives more."));
    }
    Ok(())
}

/// The runs that the query will read, with `None` for one that is missing. Says what the user should know of each.
fn runs_read(database: &Database, saved: &SavedQuery, parameters: &Options) -> Result<Vec<Option<RunDetails>>> {
    let runs = database.runs()?;
    let text = |name: &str| parameters.get(name).and_then(|value| value.as_str());
    let studies = ["study", "other"].into_iter().filter_map(text);
    let mut read = Vec::new();
    for (place, (study, model)) in studies.cartesian_product(saved.models().collect_vec()).enumerate() {
        let id = text("run").filter(|_| place == 0);
        let target = text("target").filter(|_| model == "deepimv");
        let mut complete =
            runs.iter().filter(|run| run.study == study && run.model == model && run.status == "complete");
        let Some(run) = complete.rfind(|run| {
            id.is_none_or(|id| run.id == id) && target.is_none_or(|target| run.target.as_deref() == Some(target))
        }) else {
            database.ensure_study(study)?;
            let which = id
                .map(|id| format!(" with the id {id}"))
                .or(target.map(|target| format!(" of {target}")))
                .unwrap_or_default();
            let command = if model == "contrast" { model.to_owned() } else { format!("train {model}") };
            say(&format!(
                "The study {study} has no complete {model} run{which}. See `omilink runs list` and `omilink {command}`."
            ));
            read.push(None);
            continue;
        };
        if run.is_stale {
            say(&format!("The study {study} has changed since the run {}.", run.id));
        }
        let details = database.run_details(&run.id)?;
        if let Some(selection) = selection(&details.settings) {
            say(&format!("This is the run {}: {selection}. run=ID chooses another.", run.id));
        }
        read.push(Some(details));
    }
    Ok(read)
}

fn why_empty(saved: &SavedQuery, runs: &[Option<RunDetails>]) -> String {
    let has_no_links = |run: &RunDetails| run.metrics["passing"].as_f64() == Some(0.0);
    if runs.iter().any(Option::is_none) {
        "No rows.".into()
    } else if saved.statement().contains(":INFERRED]") && runs.iter().flatten().any(has_no_links) {
        "No rows. No pair of the run passes the false discovery rate; `omilink runs show` says what it found.".into()
    } else {
        saved.if_empty().into()
    }
}

/// Streams the answer, and returns its number of rows.
pub fn print_rows(
    database: &Database,
    statement: &str,
    parameters: &Options,
    write: bool,
    format: Format,
) -> Result<usize> {
    let mut out = console::out_as(format)?;
    let (mut unused, mut writer, mut rows) = (Some(&mut out), None, 0);
    let columns = database.query(statement, parameters, write, format != Format::Json, |columns, values| {
        if let Some(out) = unused.take() {
            writer = Some(Writer::new(out, format, columns)?);
        }
        rows += 1;
        writer.as_mut().expect("made with the first row").write(values.into_iter().map(Cell::from).collect())
    })?;
    if let Some(out) = unused.filter(|_| !columns.is_empty() || format == Format::Json) {
        writer = Some(Writer::new(out, format, &columns)?);
    }
    writer.map(Writer::finish).transpose()?;
    Ok(rows)
}
