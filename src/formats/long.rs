//! Tables with one measurement a line, such as GDSC's dose responses, and lists of mutations.

use super::grid::Line;
use super::keys::MatrixOptions;
use super::labelled::{Annotation, Labelled, Labels};
use super::table::{Table, line_numbers};
use super::values::not_a_number;
use super::vocabulary::{SAMPLE_ID, spells_features};
use crate::account::Input;
use anyhow::{Context, Result};
use indexmap::IndexMap;
use itertools::Itertools;
use std::collections::HashMap;

const FEATURE: [&str; 16] = [
    "drugname",
    "feature",
    "featureid",
    "gene",
    "drug",
    "metabolite",
    "mirna",
    "geneid",
    "genesymbol",
    "genename",
    "protein",
    "compound",
    "analyte",
    "otu",
    "taxon",
    "variable",
];
const SAMPLE: [&str; 10] = [
    "celllinename",
    "sample",
    "sampleid",
    "cellline",
    "patient",
    "samplename",
    "modelid",
    "depmapid",
    "patientid",
    "subject",
];
const VALUE: [&str; 11] = [
    "auc",
    "lnic50",
    "value",
    "expression",
    "abundance",
    "count",
    "response",
    "counts",
    "tpm",
    "intensity",
    "concentration",
];
/// Columns that tell one kind of measurement from another.
const PARTS: [&str; 7] = ["view", "omic", "omics", "modality", "datatype", "layer", "assay"];

pub struct Columns {
    feature: usize,
    sample: usize,
    /// `None` in a list of what is present.
    value: Option<usize>,
}

/// The columns that were given, or that the layout or the header names. `None` for a wide table.
pub fn columns(table: &Table, options: &MatrixOptions) -> Result<Option<Columns>> {
    if options.long.is_none() && !options.sample_columns.is_empty() {
        return Ok(None);
    }
    if let Some(names) = options.long.as_ref().or(table.layout.and_then(|layout| layout.long.as_ref())) {
        let column = |name: &String| table.column(name).context("long");
        let value = names.value.as_ref().map(column).transpose()?;
        return Ok(Some(Columns { feature: column(&names.feature)?, sample: column(&names.sample)?, value }));
    }
    let Some(sample) = table.find(&SAMPLE) else { return Ok(None) };
    let Some((feature, value)) = table.find(&FEATURE).zip(table.find(&VALUE)) else { return Ok(None) };
    // A table with one row a sample can have columns called `drug` and `response` too.
    let is_long = !table.cells(sample).all_unique() || table.cells(feature).all_equal();
    Ok(is_long.then_some(Columns { feature, sample, value: Some(value) }))
}

/// A feature measured twice in one sample gets a second row, which the caller merges or refuses.
pub fn read(table: &mut Table, columns: &Columns, input: &mut Input) -> Result<Labelled> {
    table.skip_rows(columns.feature, input);
    let grid = &table.grid;
    let &Columns { feature: feature_column, sample: sample_column, value: value_column } = columns;
    input.notes.push(describe(table, columns));
    if table.layout.is_none() {
        for column in table.find_all(&PARTS).into_iter().filter(|&column| column != feature_column) {
            table.ensure_one_part(column)?;
        }
    }
    let decimal =
        table.decimal(table.body.iter().filter_map(|&line| Some((line.number, grid.cell(line, value_column?)))))?;
    let repeats_say_the_same = value_column.is_none() || table.layout.is_some_and(|layout| layout.repeats_rows);

    // Each row and sample of the matrix, with the line where it first stands.
    let mut rows = IndexMap::<(&str, usize), Line>::new();
    let mut samples = IndexMap::<&str, Line>::new();
    let mut earlier = HashMap::<(&str, &str), (usize, Line)>::new();
    let mut first_repeat = None;
    let mut entries = Vec::new();
    let mut nameless = Vec::new();
    let mut repeated = Vec::new();
    for &line in &table.body {
        let feature = grid.cell(line, feature_column);
        let sample = grid.cell(line, sample_column);
        if feature.is_empty() || matches!(sample, "" | "NA") {
            nameless.push(line);
            continue;
        }
        let number = match value_column {
            Some(column) => {
                table.number(grid.cell(line, column), decimal).ok_or_else(|| not_a_number(table, line, column))?
            }
            None => 1.0,
        };
        let (repeat, first_line) =
            *earlier.entry((feature, sample)).and_modify(|(count, _)| *count += 1).or_insert((0, line));
        if repeat > 0 && repeats_say_the_same {
            repeated.push(line);
            continue;
        }
        if repeat > 0 {
            first_repeat.get_or_insert([first_line, line]);
        }
        entries.push((
            place_of(&mut rows, (feature, repeat), line),
            place_of(&mut samples, sample, line),
            number as f32,
        ));
    }
    if value_column.is_none() {
        // A sample whose every mutation is silent was still sequenced.
        for &line in table.ruled_out.iter().filter(|&&line| !grid.cell(line, sample_column).is_empty()) {
            place_of(&mut samples, grid.cell(line, sample_column), line);
        }
    }
    input.count("rows without a feature or sample", line_numbers(&nameless));
    input.count("rows that repeat a feature of a sample", line_numbers(&repeated));
    if let Some([first, second]) = first_repeat {
        let differing =
            (0..table.header.len()).filter(|&j| Some(j) != value_column && grid.cell(first, j) != grid.cell(second, j));
        input.count(
            "columns that tell repeated measurements apart (setting: where)",
            differing.map(|j| &table.header[j]),
        );
    }

    let features = labels(table, feature_column, &rows.into_values().collect_vec(), spells_features);
    let samples = labels(table, sample_column, &samples.into_values().collect_vec(), |name| SAMPLE_ID.has(name));
    let rest = if value_column.is_some() { f32::NAN } else { 0.0 };
    Labelled::from_entries(features, Labels { lines: Vec::new(), ..samples }, rest, entries)
}

fn place_of<K: std::hash::Hash + Eq>(first_lines: &mut IndexMap<K, Line>, key: K, line: Line) -> usize {
    let entry = first_lines.entry(key);
    let place = entry.index();
    entry.or_insert(line);
    place
}

fn describe(table: &Table, columns: &Columns) -> String {
    let feature = &table.header[columns.feature];
    let sample = &table.header[columns.sample];
    match columns.value.map(|column| &table.header[column]) {
        Some(value) => {
            format!("read as a long table: `{value}` of each `{feature}` in each `{sample}` (setting: long)")
        }
        None => format!("read as a list: 1 where a `{feature}` is listed for a `{sample}`, else 0 (setting: long)"),
    }
}

/// The ids on `lines`, with the other columns that spell them.
fn labels(table: &Table, id_column: usize, lines: &[Line], spells_ids: fn(&str) -> bool) -> Labels {
    let cells = |column: usize| lines.iter().map(move |&line| table.grid.cell(line, column).to_owned());
    let others = table.header.iter().positions(|name| spells_ids(name)).filter(|&column| column != id_column);
    Labels {
        title: table.header[id_column].clone(),
        annotations: others.map(|column| Annotation::new(&table.header[column], cells(column))).collect(),
        lines: lines.iter().map(|line| line.number).collect(),
        ..Labels::certain(cells(id_column).collect())
    }
}
