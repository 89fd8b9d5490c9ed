//! Tells the matrices of measurements from the other files, and drafts a view of each.

use super::given::{Given, new_key};
use crate::account::Input;
use crate::formats::vocabulary::{CLINICAL, DESIGN, SAMPLE_ID, SUBJECT_ID, is_row_numbers};
use crate::formats::{Axis, Labelled, Lineage, MatrixOptions, Pattern, SeveralParts, read_matrix};
use crate::reading::aliases::Aliases;
use crate::reading::file::quoted;
use crate::reading::joins::Keys;
use crate::reading::looks::{Look, has_common_genes, has_digit, mostly};
use crate::reading::orientation::{self, Placement, Sides};
use crate::reading::renaming::Renaming;
use crate::reading::roster::Roster;
use crate::reading::spec::{Merge, ViewSpec};
use crate::reading::view_file::ViewFile;
use crate::reading::{alignment, id_columns, views};
use crate::study::{Entity, Transform, View};
use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;
use std::path::Path;

/// Words of a file's name that tell its entity. Earlier ones win.
const HINTS: [(Entity, &[&str]); 6] = [
    (Entity::MicroRna, &["mirna", "microrna"]),
    (Entity::Drug, &["drug", "response", "ic50", "auc"]),
    (Entity::Metabolite, &["metabol", "lcms", "lipid", "peak", "mwtab"]),
    (Entity::Microbe, &["microb", "otu", "asv", "taxa", "biom", "species", "seqtab"]),
    (Entity::Protein, &["prot", "rppa"]),
    (Entity::Gene, &["gene", "expr", "rna", "cnv", "gct", "h5ad", "rsem"]),
];
/// Words in the name of a sample table's file.
const ABOUT_SAMPLES: [&str; 6] = ["sample", "metadata", "clinical", "pheno", "coldata", "split"];
/// A table with fewer columns of numbers than this may hold clinical variables or the weights of links.
const FEW_COLUMNS: usize = 12;

pub struct DraftView {
    pub view: View,
    pub aliases: Aliases,
    /// Keys of the study file, and their values as written.
    pub settings: IndexMap<&'static str, String>,
    pub priors: Vec<String>,
}

struct Matrix {
    file: ViewFile,
    settings: IndexMap<&'static str, String>,
    /// The position of its file among those given.
    given: usize,
}

/// The views, and the files that are none.
pub fn draft(mut givens: Vec<Given>, remarks: &mut Vec<String>) -> (Vec<DraftView>, Vec<Given>) {
    let mut matrices = Vec::new();
    for (place, given) in givens.iter_mut().enumerate() {
        match matrices_in(given, place) {
            Ok(found) => matrices.extend(found.into_iter().filter(|matrix| looks_measured(&matrix.file.matrix))),
            Err(error) => given.as_matrix = Some(error.root_cause().to_string()),
        }
    }
    let sides = matrices.iter().map(|matrix| Sides::of(&matrix.file)).collect_vec();
    let is_table =
        (0..matrices.len()).map(|m| describes_another(&matrices, &sides, m, &givens[matrices[m].given])).collect_vec();
    // Of files that all describe each other, none does.
    let is_view = |m: usize| !is_table[m] || is_table.iter().all(|&is_table| is_table);
    let (matrices, sides): (Vec<Matrix>, Vec<Sides>) =
        matrices.into_iter().zip(sides).enumerate().filter(|(m, _)| is_view(*m)).map(|(_, both)| both).unzip();
    let others =
        givens.into_iter().enumerate().filter(|(place, _)| matrices.iter().all(|matrix| matrix.given != *place));
    let others = others.map(|(_, given)| given).collect_vec();

    let (mut files, mut settings): (Vec<ViewFile>, Vec<_>) =
        matrices.into_iter().map(|matrix| (matrix.file, matrix.settings)).unzip();
    let listed = others.iter().filter_map(|given| listed_samples(given, &sides)).collect_vec();
    let placements = orientation::decide(&files, &sides, &listed.iter().collect_vec());
    for ((file, settings), placement) in files.iter_mut().zip(&mut settings).zip(placements) {
        if placement.is_some_and(|placement| placement.samples_as == Axis::Rows) {
            settings.insert("samples_as", quoted("rows"));
        }
        if let Err(error) = alignment::place(file, placement) {
            remarks.push(format!("Not decided: {}: {error:#}", file.spec.file));
            let as_written = Placement { samples_as: Axis::Columns, id_column: 0, rival: None };
            let _ = alignment::place(
                file,
                Some(placement.map_or(as_written, |placement| Placement { rival: None, ..placement })),
            );
        }
        file.spec.entity = entity(file);
        file.spec.duplicates = Some(Merge::Mean);
    }
    remarks.extend(alignment::tidy(&mut files, &mut []).err().map(|error| format!("Not decided: {error:#}")));
    if listed.is_empty() {
        remarks.extend(alignment::ensure_shared(&files, &[]).err().map(|error| format!("Not joined: {error:#}")));
    }

    let mut drafts: Vec<DraftView> = Vec::new();
    for (mut file, settings) in files.into_iter().zip(settings) {
        file.name = new_key(&file.name, |key| drafts.iter().any(|draft| draft.view.name == key));
        match build(&mut file, settings) {
            Ok(draft) => drafts.push(draft),
            Err(error) => remarks.push(format!("Not placed: {}: {error:#}", file.spec.file)),
        }
    }
    (drafts, others)
}

/// One matrix, or one for each part of a table that has several.
fn matrices_in(given: &Given, place: usize) -> Result<Vec<Matrix>> {
    let read = |part: Option<(&String, &String)>| {
        let mut settings = IndexMap::from([("file", given.path.clone())]);
        let matrix = given.read(|mut source, input| {
            if let Some((column, value)) = part {
                source.keys.only.insert(column.clone(), vec![Pattern::new(value)]);
                settings.insert("where", format!("{{ {} = {} }}", quoted(column), quoted(value)));
            }
            read_matrix(source, &MatrixOptions::default(), input)
        })?;
        let spec = ViewSpec { file: given.file.clone(), ..ViewSpec::default() };
        let name = part.map_or_else(|| given.stem(), |(_, value)| value.clone());
        let file = ViewFile { name, spec, matrix, renaming: Renaming::default(), input: Input::default() };
        Ok(Matrix { file, settings, given: place })
    };
    match read(None).map_err(anyhow::Error::downcast::<SeveralParts>) {
        Ok(matrix) => Ok(vec![matrix]),
        Err(Ok(parts)) => parts.values.iter().map(|value| read(Some((&parts.column, value)))).collect(),
        Err(Err(error)) => Err(error),
    }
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
    matrix.oriented || (columns.len() >= 3 && !is_square && !is_list)
}

/// Whether a table of numbers gives a few facts about the samples or the features of another.
fn describes_another(matrices: &[Matrix], sides: &[Sides], m: usize, given: &Given) -> bool {
    let matrix = &matrices[m].file.matrix;
    let columns = &matrix.columns.ids;
    let others =
        sides.iter().enumerate().filter(|(other, _)| *other != m).flat_map(|(_, sides)| sides.keys()).collect_vec();
    let shares = |axis: Axis| sides[m].join(axis, &others).is_adequate;
    if matrix.oriented || !shares(Axis::Rows) || shares(Axis::Columns) || Look::of(columns) != Look::Unknown {
        return false;
    }
    let is_called_omics = HINTS.iter().any(|(_, words)| given.is_called(words));
    let is_clinical =
        mostly(columns, |name| CLINICAL.has(name) || DESIGN.has(name)) || 2 * text_columns(matrix) > columns.len();
    is_clinical || (!is_called_omics && (given.is_called(&ABOUT_SAMPLES) || columns.len() < FEW_COLUMNS))
}

/// The ids of a file whose name or header says that it lists samples.
fn listed_samples(given: &Given, sides: &[Sides]) -> Option<Keys> {
    let header = given.read(crate::formats::Table::read).ok()?.header;
    let says_samples = header.iter().take(2).any(|name| SAMPLE_ID.has(name) || SUBJECT_ID.has(name));
    let table = (says_samples || given.is_called(&ABOUT_SAMPLES)).then(|| given.as_sample_table())??;
    let candidates = table.candidates();
    let choice = id_columns::choose(&candidates, &sides.iter().flat_map(Sides::keys).collect_vec())?;
    let are_features = Look::of(&table.raw.columns[choice.candidate.column].cells) == Look::Features;
    let is_about_features = !says_samples && HINTS.iter().any(|(_, words)| given.is_called(words));
    (choice.join.is_adequate && !are_features && !is_about_features).then(|| choice.candidate.keys.clone())
}

fn entity(file: &ViewFile) -> Entity {
    let features = &file.matrix.rows.ids;
    let starts =
        |starts: &[&str]| mostly(features, |id| starts.iter().any(|start| id.to_lowercase().starts_with(start)));
    let is_sequence = |id: &str| id.len() > 40 && id.bytes().all(|base| b"ACGT".contains(&base));
    let by_ids = if mostly(features, |id| ["mir-", "let-", "mimat"].iter().any(|word| id.to_lowercase().contains(word)))
    {
        Some(Entity::MicroRna)
    } else if starts(&["ensg", "ensmusg"]) {
        Some(Entity::Gene)
    } else if starts(&["otu", "asv"]) || mostly(features, |id| Lineage::is_one(id) || is_sequence(id)) {
        Some(Entity::Microbe)
    } else {
        None
    };
    let file_name = Path::new(&file.spec.file).file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let by_name =
        |name: &str| HINTS.iter().find(|(_, words)| words.iter().any(|word| name.contains(word))).map(|hint| hint.0);
    let by_layout = file.matrix.layout.and_then(|layout| layout.entity);
    let by_names = by_name(&file.name.to_lowercase()).or_else(|| by_name(&file_name));
    by_ids
        .or(by_layout)
        .or(by_names)
        .or_else(|| by_name(&file.matrix.rows.title.to_lowercase()))
        .or(has_common_genes(features).then_some(Entity::Gene))
        .unwrap_or(Entity::Feature)
}

fn build(file: &mut ViewFile, mut settings: IndexMap<&'static str, String>) -> Result<DraftView> {
    if !file.matrix.rows.ids.iter().filter(|id| !id.is_empty()).all_unique() {
        settings.insert("duplicates", "\"mean\"  # some features stand more than once".into());
    } else if !file.samples().iter().all_unique() {
        settings.insert("duplicates", "\"mean\"  # some samples stand more than once".into());
    }
    file.spec.transform = Some(Transform::None);
    let built = views::build(Path::new(""), file, &mut Roster::default())?;
    let aliases = Aliases::own(&built.view, &built.about_features);
    Ok(DraftView { view: built.view, aliases, settings, priors: Vec::new() })
}
