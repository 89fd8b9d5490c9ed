//! Tells the matrices of measurements from the other files, and drafts a view of each.

use super::entities::{self, is_called_omics};
use super::given::{Given, new_key};
use crate::account::Input;
use crate::formats::vocabulary::{SAMPLE_ID, SUBJECT_ID, describes_samples, is_row_numbers};
use crate::formats::{Axis, Labelled, MatrixOptions, Pattern, SeveralParts, has_digit, read_matrix};
use crate::reading::aliases::Aliases;
use crate::reading::file::quoted;
use crate::reading::joins::Keys;
use crate::reading::looks::{Look, mostly};
use crate::reading::orientation::{self, Placement, Sides};
use crate::reading::renaming::Renaming;
use crate::reading::roster::Roster;
use crate::reading::spec::{Merge, ViewSpec};
use crate::reading::view_file::ViewFile;
use crate::reading::{alignment, codes, id_columns, views};
use crate::study::{Transform, View};
use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;
use std::path::Path;

/// Words in the name of a sample table's file.
const ABOUT_SAMPLES: [&str; 7] = ["sample", "metadata", "clinical", "pheno", "coldata", "split", "covar"];
/// Those of them that a matrix of measurements is never called by.
const ONLY_ABOUT_SAMPLES: [&str; 4] = ["metadata", "clinical", "coldata", "covar"];
/// A table with fewer columns of numbers than this may hold clinical variables or the weights of links.
const FEW_COLUMNS: usize = 12;
/// With fewer, it is no matrix unless its format says so.
const LEAST_COLUMNS: usize = 3;

/// Keys of the study file, and their values as written.
type Settings = IndexMap<&'static str, String>;

pub struct DraftView {
    pub view: View,
    pub aliases: Aliases,
    pub settings: Settings,
    pub priors: Vec<String>,
}

struct Matrix {
    file: ViewFile,
    settings: Settings,
    /// The position of its file among those given.
    given: usize,
}

/// The views, and the files that are none.
pub fn draft(mut givens: Vec<Given>, remarks: &mut Vec<String>) -> (Vec<DraftView>, Vec<Given>) {
    let matrices = read_matrices(&mut givens);
    let (matrices, sides) = without_descriptions(matrices, &givens);
    let mut others = Vec::new();
    for (place, given) in givens.into_iter().enumerate() {
        if matrices.iter().all(|matrix| matrix.given != place) {
            others.push(given);
        }
    }
    let (mut files, mut settings): (Vec<ViewFile>, Vec<Settings>) =
        matrices.into_iter().map(|matrix| (matrix.file, matrix.settings)).unzip();
    let listed = others.iter().filter_map(|given| listed_samples(given, &sides)).collect_vec();
    let placements = orientation::decide(&files, &sides, &listed.iter().collect_vec());
    for (file, settings, placement) in itertools::izip!(&mut files, &mut settings, placements) {
        orient(file, settings, placement, remarks);
        file.spec.entity = entities::guess(file);
        file.spec.duplicates = Some(Merge::Mean);
    }
    if let Err(error) = alignment::tidy(&mut files, &mut []) {
        remarks.push(format!("Not decided: {error:#}"));
    }
    if listed.is_empty()
        && let Err(error) = alignment::ensure_shared(&files, &[])
    {
        remarks.push(format!("Not joined: {error:#}"));
    }
    (build_all(files, settings, remarks), others)
}

/// Those that look like measurements. A file that is no matrix keeps the reason.
fn read_matrices(givens: &mut [Given]) -> Vec<Matrix> {
    let mut matrices = Vec::new();
    for (place, given) in givens.iter_mut().enumerate() {
        match matrices_in(given, place) {
            Ok(found) => matrices.extend(found.into_iter().filter(|matrix| looks_measured(&matrix.file.matrix))),
            Err(error) => given.as_matrix = Some(error.root_cause().to_string()),
        }
    }
    matrices
}

/// The matrices that do not merely describe another, and the sides of each.
fn without_descriptions(matrices: Vec<Matrix>, givens: &[Given]) -> (Vec<Matrix>, Vec<Sides>) {
    let sides = matrices.iter().map(|matrix| Sides::of(&matrix.file)).collect_vec();
    let describes =
        (0..matrices.len()).map(|m| describes_another(&matrices, &sides, m, &givens[matrices[m].given])).collect_vec();
    // Of files that all describe each other, none does.
    if !describes.contains(&false) {
        return (matrices, sides);
    }
    let mut kept_matrices = Vec::new();
    let mut kept_sides = Vec::new();
    for (matrix, sides, describes) in itertools::izip!(matrices, sides, describes) {
        if !describes {
            kept_matrices.push(matrix);
            kept_sides.push(sides);
        }
    }
    (kept_matrices, kept_sides)
}

/// Where the ids do not decide, the draft goes on with a guess and says so.
fn orient(file: &mut ViewFile, settings: &mut Settings, placement: Option<Placement>, remarks: &mut Vec<String>) {
    if placement.is_some_and(|placement| placement.samples_as == Axis::Rows) {
        settings.insert("samples_as", quoted("rows"));
    }
    if let Err(error) = alignment::place(file, placement) {
        remarks.push(format!("Not decided: {}: {error:#}", file.spec.file));
        let guess = match placement {
            Some(placement) => Placement { rival: None, ..placement },
            None => Placement { samples_as: Axis::Columns, id_column: 0, rival: None },
        };
        let _ = alignment::place(file, Some(guess));
    }
}

fn build_all(files: Vec<ViewFile>, settings: Vec<Settings>, remarks: &mut Vec<String>) -> Vec<DraftView> {
    let mut drafts: Vec<DraftView> = Vec::new();
    for (mut file, settings) in files.into_iter().zip(settings) {
        file.name = new_key(&file.name, |key| drafts.iter().any(|draft| draft.view.name == key));
        match build(&mut file, settings) {
            Ok(draft) => drafts.push(draft),
            Err(error) => remarks.push(format!("Not placed: {}: {error:#}", file.spec.file)),
        }
    }
    drafts
}

/// One matrix, or one for each part of a table that has several.
fn matrices_in(given: &Given, place: usize) -> Result<Vec<Matrix>> {
    let error = match matrix_in(given, place, None) {
        Ok(matrix) => return Ok(vec![matrix]),
        Err(error) => error,
    };
    let SeveralParts { column, values } = error.downcast()?;
    values.iter().map(|value| matrix_in(given, place, Some(Part { column: &column, value }))).collect()
}

/// The rows that have one value in a column.
#[derive(Clone, Copy)]
struct Part<'a> {
    column: &'a str,
    value: &'a str,
}

fn matrix_in(given: &Given, place: usize, part: Option<Part>) -> Result<Matrix> {
    let mut settings = Settings::from([("file", given.path.clone())]);
    let matrix = given.read(|mut source, input| {
        if let Some(Part { column, value }) = part {
            source.keys.only.insert(column.to_owned(), vec![Pattern::new(value)]);
            settings.insert("where", format!("{{ {} = {} }}", quoted(column), quoted(value)));
        }
        read_matrix(source, &MatrixOptions::default(), input)
    })?;
    let spec = ViewSpec { file: given.file.clone(), ..ViewSpec::default() };
    let name = part.map_or_else(|| given.stem(), |part| part.value.to_owned());
    let file = ViewFile { name, spec, matrix, renaming: Renaming::default(), input: Input::default() };
    Ok(Matrix { file, settings, given: place })
}

fn text_columns(matrix: &Labelled) -> usize {
    matrix.rows.annotations.iter().filter(|column| !is_row_numbers(&column.name, &column.cells)).count()
}

/// Link lists and clinical tables also have numeric columns, but few, or hardly more than their text columns.
fn looks_measured(matrix: &Labelled) -> bool {
    let rows = &matrix.rows.ids;
    let columns = &matrix.columns.ids;
    let is_square = rows.len() == columns.len() && rows.iter().sorted().eq(columns.iter().sorted());
    let repeats = 2 * rows.iter().unique().count() < rows.len();
    let is_narrow = columns.len() < FEW_COLUMNS && !mostly(columns, has_digit);
    let is_list = text_columns(matrix) > 0 && (repeats || is_narrow || text_columns(matrix) > columns.len());
    matrix.oriented || (columns.len() >= LEAST_COLUMNS && !is_square && !is_list)
}

/// Whether a table of numbers gives a few facts about the samples or the features of another.
fn describes_another(matrices: &[Matrix], sides: &[Sides], m: usize, given: &Given) -> bool {
    let matrix = &matrices[m].file.matrix;
    let columns = &matrix.columns.ids;
    let others =
        sides.iter().enumerate().filter(|(other, _)| *other != m).flat_map(|(_, sides)| sides.keys()).collect_vec();
    let shares = |axis: Axis| sides[m].join(axis, &others).is_adequate;
    if matrix.oriented {
        return false;
    }
    if shares(Axis::Columns) {
        return lists_facts_in_rows(matrix, given);
    }
    if !shares(Axis::Rows) || Look::of(columns) != Look::Unknown {
        return false;
    }
    let is_clinical = mostly(columns, describes_samples) || 2 * text_columns(matrix) > columns.len();
    is_clinical || (!is_called_omics(given) && (given.is_called(&ABOUT_SAMPLES) || columns.len() < FEW_COLUMNS))
}

/// Whether a table with a sample in each column is a clinical or covariate table, as LinkedOmics and GTEx write them.
fn lists_facts_in_rows(matrix: &Labelled, given: &Given) -> bool {
    let rows = &matrix.rows.ids;
    let text_rows = matrix.columns.annotations.len();
    let is_called_so = given.is_called(&ONLY_ABOUT_SAMPLES) && !is_called_omics(given);
    let is_clinical = mostly(rows, describes_samples) || (2 * text_rows > rows.len() && !mostly(rows, has_digit));
    is_clinical || (is_called_so && Look::of(rows) == Look::Unknown)
}

/// The ids of a file whose name or header says that it lists samples.
fn listed_samples(given: &Given, sides: &[Sides]) -> Option<Keys> {
    let header = given.read(crate::formats::Table::read).ok()?.header;
    let says_samples = header.iter().take(2).any(|name| SAMPLE_ID.has(name) || SUBJECT_ID.has(name));
    if !says_samples && !given.is_called(&ABOUT_SAMPLES) {
        return None;
    }
    let table = given.as_sample_table()?;
    let candidates = table.candidates();
    let choice = id_columns::choose(&candidates, &sides.iter().flat_map(Sides::keys).collect_vec())?;
    let are_features = Look::of(&table.raw.columns[choice.candidate.column].cells) == Look::Features;
    let is_about_features = !says_samples && is_called_omics(given);
    (choice.join.is_adequate && !are_features && !is_about_features).then(|| choice.candidate.keys.clone())
}

fn build(file: &mut ViewFile, mut settings: Settings) -> Result<DraftView> {
    if !file.matrix.rows.ids.iter().filter(|id| !id.is_empty()).all_unique() {
        settings.insert("duplicates", "\"mean\"  # some features stand more than once".into());
    } else if !file.samples().iter().all_unique() {
        settings.insert("duplicates", "\"mean\"  # some samples stand more than once".into());
    }
    let codes = codes::in_matrix(&file.matrix, &[]).into_iter().map(|(code, _)| code).join(", ");
    if !codes.is_empty() {
        settings
            .insert("missing", format!("[{codes}]  # far outside the other values; if measured, write true_values"));
    }
    file.spec.transform = Some(Transform::None);
    let built = views::build(Path::new(""), file, &mut Roster::default())?;
    let aliases = Aliases::own(&built.view, &built.about_features);
    Ok(DraftView { view: built.view, aliases, settings, priors: Vec::new() })
}
