//! Drafts a study file from what a set of files look like.

use super::ids::match_references;
use super::read_file;
use super::roster::Roster;
use super::views::name_column;
use crate::formats::{self, Labelled, MatrixOptions, PriorKind, PriorOptions, Source};
use crate::study::{Entity, Input, Relations, View};
use anyhow::{Result, ensure};
use itertools::Itertools;
use std::fmt::Write;
use std::path::Path;

/// Words of a file's name or header that tell its entity. Earlier ones win.
const HINTS: [(Entity, &[&str]); 6] = [
    (Entity::MicroRna, &["mirna", "microrna"]),
    (Entity::Drug, &["drug", "response", "ic50", "auc"]),
    (Entity::Metabolite, &["metabol", "lcms"]),
    (Entity::Microbe, &["microb", "otu", "asv", "taxa", "biom"]),
    (Entity::Protein, &["prot", "rppa"]),
    (Entity::Gene, &["gene", "expr", "rna", "cnv", "gct", "h5ad"]),
];

struct DraftView {
    file: String,
    view: View,
    settings: Vec<String>,
    priors: Vec<String>,
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn parsed<T>(file: &str, parse: impl FnOnce(Source, &mut Input) -> Result<T>) -> Result<T> {
    Ok(read_file(Path::new(""), file, String::new(), parse)?.content)
}

fn stem(file: &str) -> String {
    let name = Path::new(file).file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.split('.').next().unwrap_or("").replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

fn distinct(ids: &[String]) -> Vec<String> {
    ids.iter().cloned().sorted().dedup().collect()
}

/// The text of a study file. `relative` gives each file's path as seen from where that will lie.
pub fn draft(name: &str, files: &[String], relative: impl Fn(&str) -> String) -> Result<String> {
    let (mut matrices, mut others) = (Vec::new(), Vec::new());
    for file in files {
        parsed(file, |_, _| Ok(()))?;
        match parsed(file, |source, input| {
            Ok((formats::read_matrix(source, &MatrixOptions::default(), input)?, input.notes.clone()))
        }) {
            Ok((matrix, notes)) if looks_measured(&matrix, &notes) => matrices.push((file, matrix)),
            result => others.push((file, result.err())),
        }
    }
    let mut views: Vec<DraftView> = Vec::new();
    for (file, matrix) in &matrices {
        // Rows that are a wider matrix's columns are samples.
        let is_sample_list = |other: &Labelled| {
            2 * Roster { ids: distinct(&other.columns) }.find(&distinct(&matrix.rows)).matched() > other.columns.len()
        };
        let by_rows =
            !matrix.oriented && matrices.iter().any(|(other_file, other)| other_file != file && is_sample_list(other));
        if by_rows && matrix.columns.len() < 12 {
            others.push((file, None));
        } else {
            let view = draft_view(file, matrix, by_rows, &views);
            views.push(view);
        }
    }
    let reasons = others.iter().filter_map(|(_, error)| error.as_ref()).map(|error| format!("{error:#}")).join("; ");
    ensure!(!views.is_empty(), "none of the files is a matrix of measurements. {reasons}");

    let (mut samples, mut known, mut unplaced) = (Vec::new(), String::new(), String::new());
    for (file, error) in others {
        let path = quoted(&relative(file));
        if describes_samples(file, &views) {
            samples.push(path);
        } else if let Some([a, b]) = known_between(file, &views) {
            write!(
                known,
                "\n[known.{}]\nbetween = [{}, {}]\nfile = {path}\n",
                quoted(&stem(file)),
                quoted(a),
                quoted(b)
            )?;
        } else if let Some((kind, v)) = prior_of(file, &views) {
            views[v].priors.push(format!("{{ kind = \"{kind}\", file = {path} }}"));
        } else if let Some(v) = named_view(file, &views) {
            views[v].settings.push(format!("names = {path}\n"));
        } else {
            let reason = error.map(|error| format!(" As a matrix: {}", error.root_cause())).unwrap_or_default();
            writeln!(unplaced, "# Not placed: the ids of {path} match no view.{}", reason.replace(['\n', '\r'], " "))?;
        }
    }
    let mut text =
        format!("# A draft: check each guess, then run `omilink check` on it.\n{unplaced}name = {}\n", quoted(name));
    if !samples.is_empty() {
        writeln!(text, "samples = [{}]", samples.join(", "))?;
    }
    for DraftView { file, view, settings, priors } in &views {
        write!(
            text,
            "\n[views.{}]\nentity = \"{}\"\nfile = {}\n{}",
            view.name,
            view.entity.label(),
            quoted(&relative(file)),
            settings.concat()
        )?;
        if !priors.is_empty() {
            writeln!(text, "priors = [\n{}]", priors.iter().map(|prior| format!("  {prior},\n")).join(""))?;
        }
    }
    Ok(text + &known)
}

/// Link lists and clinical tables also have numeric columns, but few, or fewer than their text columns.
fn looks_measured(matrix: &Labelled, notes: &[String]) -> bool {
    let is_square = distinct(&matrix.rows) == distinct(&matrix.columns);
    let has_text = notes.iter().any(|note| note.starts_with("columns that describe"));
    let repeats = 2 * distinct(&matrix.rows).len() < matrix.rows.len();
    matrix.oriented
        || (matrix.columns.len() >= 3 && !is_square && !(has_text && (repeats || matrix.columns.len() < 12)))
}

fn draft_view(file: &str, matrix: &Labelled, by_rows: bool, earlier: &[DraftView]) -> DraftView {
    let (features, samples) = if by_rows { (&matrix.columns, &matrix.rows) } else { (&matrix.rows, &matrix.columns) };
    let mostly =
        |test: fn(&str) -> bool| 2 * features.iter().filter(|id| test(&id.to_lowercase())).count() > features.len();
    let file_name = Path::new(file).file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let entity = if mostly(|id| id.contains("mir-") || id.contains("let-") || id.starts_with("mimat")) {
        Entity::MicroRna
    } else if mostly(|id| id.starts_with("ensg")) {
        Entity::Gene
    } else {
        HINTS
            .iter()
            .find(|(_, words)| words.iter().any(|word| file_name.contains(word)))
            .map_or(Entity::Feature, |hint| hint.0)
    };
    let mut name = stem(file);
    while name.is_empty() || earlier.iter().any(|other| other.view.name == name) {
        name.push('_');
    }
    let view = View { name, entity, features: distinct(features), samples: distinct(samples), ..View::default() };
    let repeats =
        (view.features.len() < features.len()).then_some("duplicates = \"mean\"  # some ids stand in several rows\n");
    let settings = by_rows.then_some("samples_as = \"rows\"\n").into_iter().chain(repeats).map(str::to_owned).collect();
    DraftView { file: file.to_owned(), view, settings, priors: Vec::new() }
}

fn describes_samples(file: &str, views: &[DraftView]) -> bool {
    parsed(file, formats::read_samples).is_ok_and(|table| {
        views.iter().any(|draft| Roster { ids: draft.view.samples.clone() }.find(&table.ids).matched() > 0)
    })
}

fn matched(ids: &[String], view: &View) -> usize {
    match_references(&distinct(ids), view, &[]).matched()
}

fn known_between<'a>(file: &str, views: &'a [DraftView]) -> Option<[&'a str; 2]> {
    let pairs = views.iter().map(|draft| &draft.view).permutations(2).filter_map(|pair| {
        let raw =
            parsed(file, |source, input| formats::read_known(source, [pair[0].entity, pair[1].entity], &[], input))
                .ok()?;
        let fit = |side: usize, view: usize| matched(&raw.ids[side][0], pair[view]);
        let across = fit(0, 0).min(fit(1, 1));
        // A mechanism such as `FLT3` can be spelt like a gene.
        let is_guess = raw.by_position && lists_classes(file);
        (!is_guess && across > fit(0, 1).min(fit(1, 1)).max(fit(1, 0).min(fit(0, 0))))
            .then_some((across, [pair[0].name.as_str(), pair[1].name.as_str()]))
    });
    pairs.max_by_key(|(across, _)| *across).map(|(_, names)| names)
}

fn prior_of(file: &str, views: &[DraftView]) -> Option<(&'static str, usize)> {
    let read =
        |kind| parsed(file, |source, input| formats::read_prior(source, kind, &PriorOptions::default(), input)).ok();
    let best_view = |ids: &[String]| {
        views.iter().map(|draft| matched(ids, &draft.view)).zip(0..).max().filter(|(count, _)| *count > 1)
    };
    let as_edges = read(PriorKind::Regulation).and_then(|raw| {
        let Relations::Regulation(edges) = &raw.relations else { return None };
        let (_, v) = best_view(&edges.iter().map(|edge| raw.ids[edge.target].clone()).collect_vec())?;
        let undirected = ["string", "simil", "ppi", "sif"].iter().any(|word| file.to_lowercase().contains(word));
        let directed = views[v].view.entity == Entity::Gene && !undirected;
        (matched(&edges.iter().map(|edge| raw.ids[edge.source].clone()).collect_vec(), &views[v].view) > 0)
            .then_some((if directed { "regulation" } else { "similarity" }, v))
    });
    let as_classes = || Some(("mechanism", best_view(&read(PriorKind::Mechanism)?.ids)?.1));
    as_edges.or_else(|| if lists_classes(file) { as_classes() } else { None })
}

fn lists_classes(file: &str) -> bool {
    parsed(file, formats::lists_classes).unwrap_or(false)
}

/// The view, still without names, whose features the first column lists.
fn named_view(file: &str, views: &[DraftView]) -> Option<usize> {
    let table = parsed(file, formats::Table::read).ok().filter(|table| name_column(table).is_some())?;
    let ids = table.pairs([0, 1]).map(|[id, _]| id.to_owned()).collect_vec();
    views.iter().position(|draft| {
        matched(&ids, &draft.view) > 1 && !draft.settings.iter().any(|line| line.starts_with("names"))
    })
}
