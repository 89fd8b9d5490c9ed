//! One sample table: from its text to one row for each id, with typed columns.

use super::codes;
use super::column_types::{Origin, Typing};
use super::file::{quoted, read_file};
use super::id_columns::{self, Candidate, Choice};
use super::joins::Keys;
use super::renaming::Renaming;
use super::spec::SamplesSpec;
use crate::account::Input;
use crate::formats::vocabulary::{heads_ids, is_row_numbers};
use crate::formats::{Annotation, RawSamples, is_listed, is_missing, read_samples};
use crate::limits;
use crate::study::Samples;
use anyhow::{Result, bail, ensure};
use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::Value;
use std::collections::HashSet;
use std::path::Path;

/// Before it is known which column holds the ids.
pub struct TableFile {
    pub spec: SamplesSpec,
    pub raw: RawSamples,
    pub renaming: Renaming,
    pub input: Input,
}

pub struct SampleTable {
    /// The name of the id column.
    pub key: String,
    pub ids: Vec<String>,
    pub columns: Vec<Column>,
    /// As in [`crate::study::Plan`].
    pub coded_columns: Vec<(String, String)>,
    pub min_overlap: Option<f64>,
    pub input: Input,
}

pub struct Column {
    pub name: String,
    /// One for each id.
    pub values: Vec<Value>,
}

/// The rows that have each id, in the order of the file.
type RowsOfIds<'a> = IndexMap<&'a str, Vec<usize>>;

impl TableFile {
    pub fn open(folder: &Path, spec: &SamplesSpec) -> Result<Self> {
        let reading = read_file(folder, &spec.file, "samples".into(), spec.table_keys(), |source, input| {
            read_samples(source, spec.id_column.as_deref(), input)
        })?;
        let renaming = Renaming::read(folder, &spec.strip, spec.sample_ids.as_ref())?;
        Ok(Self { spec: spec.clone(), raw: reading.content, renaming, input: reading.input })
    }

    /// Mends a table that has sample ids in its header: it lacks a header, or has its samples as columns.
    pub fn mend_header(&mut self, samples: &[&Keys]) {
        let names = self.raw.columns.iter().map(|column| column.name.clone()).collect_vec();
        let header = Keys::of(&self.renaming.tried_on(&names)).best_join(samples);
        let candidates = self.candidates();
        let Some(Choice { candidate, join, .. }) = id_columns::choose(&candidates, samples) else { return };
        let column = candidate.column;
        if !join.is_adequate && header.is_adequate && 2 * header.count > names.len() {
            self.raw.transpose();
            self.input.notes.push("its samples are columns".into());
        } else if join.is_adequate && !heads_ids(&names[column]) && samples.iter().any(|ids| ids.has(&names[column])) {
            self.raw.use_header_as_data();
            self.input.notes.push("it has no header, so its columns are named by their places".into());
        }
    }

    pub fn candidates(&self) -> Vec<Candidate> {
        let columns = self.raw.columns.iter().map(|column| (column.name.as_str(), &column.cells[..]));
        id_columns::candidates(columns, &self.renaming)
    }

    pub fn two_readings(&self, columns: [usize; 2]) -> String {
        let message = id_columns::two_readings(columns.map(|column| &self.raw.columns[column].name));
        format!("{message}, as in samples = {{ file = \"...\", id_column = ... }}")
    }

    pub fn into_table(self, id_column: usize, typing: &Typing) -> Result<SampleTable> {
        let Self { spec, mut raw, renaming, mut input } = self;
        for (_, column) in raw.columns.iter_mut().enumerate().filter(|(place, _)| *place != id_column) {
            clear_declared(column, &raw.missing, &mut input);
        }
        let key = raw.columns[id_column].name.clone();
        if id_column > 0 {
            input.notes.push(format!("the ids are in the column `{key}` (setting: id_column)"));
        }
        let mut ids = raw.columns[id_column].cells.clone();
        renaming.apply(&mut ids, &mut input)?;
        let rows_of = rows_of_ids(&ids, &raw, &mut input)?;
        let mut columns = typed_columns(&raw, id_column, &rows_of, typing, &mut input)?;
        let mut coded_columns = Vec::new();
        for Column { name, values } in &mut columns {
            let refusal = codes::clear_column(name, values, &spec.true_values, &mut input);
            coded_columns.extend(refusal.map(|why| (Samples::stored_name(name), why)));
        }
        let cells = raw.columns.iter().flat_map(|column| &column.cells);
        let terms = cells.filter(|cell| !matches!(cell.as_str(), "" | "NA") && is_missing(cell)).unique();
        input.count("terms read as missing", terms);
        let ids = rows_of.keys().map(|&id| id.to_owned()).collect();
        Ok(SampleTable { key, ids, columns, coded_columns, min_overlap: spec.min_overlap, input })
    }
}

/// Empties the cells that `missing` lists.
pub fn clear_declared(column: &mut Annotation, missing: &[String], input: &mut Input) {
    let declared = column.cells.iter_mut().filter(|cell| !cell.is_empty() && is_listed(cell, missing));
    input.count(&format!("values of `{}` read as missing", column.name), declared.map(std::mem::take));
}

fn rows_of_ids<'a>(ids: &'a [String], raw: &RawSamples, input: &mut Input) -> Result<RowsOfIds<'a>> {
    let mut rows_of = RowsOfIds::new();
    for (row, id) in ids.iter().enumerate() {
        rows_of.entry(id).or_default().push(row);
    }
    let nameless = rows_of.shift_remove("").unwrap_or_default();
    ensure!(!rows_of.is_empty(), "the file has no row with an id. Fill it, or remove it from `samples`");
    ensure!(rows_of.len() <= limits::SAMPLES, "{} samples are past the limit of {}", rows_of.len(), limits::SAMPLES);
    input.count("rows without an id", nameless.iter().map(|&row| format!("line {}", raw.lines[row])));
    input.count("repeated rows", rows_of.iter().flat_map(|(id, rows)| std::iter::repeat_n(id, rows.len() - 1)));
    Ok(rows_of)
}

/// All but the ids, row numbers and empty columns.
fn typed_columns(
    raw: &RawSamples,
    id_column: usize,
    rows_of: &RowsOfIds,
    typing: &Typing,
    input: &mut Input,
) -> Result<Vec<Column>> {
    let lines = rows_of.values().map(|rows| raw.lines[rows[0]]).collect_vec();
    let places = lines.iter().map(|line| format!("line {line}")).collect();
    let origin = Origin { places, lines, decimal: raw.decimal, separator: raw.separator };
    let mut columns = Vec::new();
    let mut empty = Vec::new();
    let mut numbering = Vec::new();
    let mut differing = Vec::new();
    for (place, column) in raw.columns.iter().enumerate().filter(|(place, _)| *place != id_column) {
        let name = if column.name.is_empty() { format!("column_{}", place + 1) } else { column.name.clone() };
        if (place < id_column || column.name.is_empty()) && is_row_numbers(&column.name, &column.cells) {
            numbering.push(name);
            continue;
        }
        let cells: Vec<_> = rows_of.iter().map(|(id, rows)| one_cell(column, id, rows, raw)).try_collect()?;
        if cells.contains(&None) {
            differing.push(name.clone());
        }
        let cells = cells.into_iter().map(Option::unwrap_or_default);
        let merged = Annotation { kind: column.kind, ..Annotation::new(&name, cells) };
        let values = typing.values(&merged, &origin, input)?;
        if values.iter().all(Value::is_null) {
            empty.push(name);
        } else {
            columns.push(Column { name, values });
        }
    }
    input.count("columns of row numbers, skipped", numbering);
    input.count("columns in which a patient's rows differ, missing for those patients", differing);
    input.count("empty columns", empty);
    Ok(columns)
}

/// The cell of one id. Rows that differ are an error, unless the layout repeats them: the cell is then `None`.
fn one_cell<'a>(column: &'a Annotation, id: &str, rows: &[usize], raw: &RawSamples) -> Result<Option<&'a str>> {
    let cell = |row: usize| column.cells[row].as_str();
    let first = rows[0];
    let Some(&other) = rows.iter().find(|&&row| cell(row) != cell(first)) else { return Ok(Some(cell(first))) };
    if raw.repeats_rows {
        return Ok(rows.iter().map(|&row| cell(row)).filter(|cell| !is_missing(cell)).unique().exactly_one().ok());
    }
    bail!(
        "lines {} and {} both describe `{id}`, and differ in `{}`. Keep one, choose rows with `where`, choose other \
         ids with `id_column`, or leave the column out with samples = {{ file = \"...\", skip_columns = [{}] }}",
        raw.lines[first],
        raw.lines[other],
        column.name,
        quoted(&column.name)
    )
}

impl SampleTable {
    /// The column of another table that holds this one's ids, as cBioPortal's `PATIENT_ID` does.
    pub fn joining_column(&self, tables: &[Self]) -> Option<String> {
        let others = tables.iter().filter(|other| !other.key.eq_ignore_ascii_case(&self.key));
        let mut columns =
            others.flat_map(|other| &other.columns).filter(|column| column.name.eq_ignore_ascii_case(&self.key));
        let holds_ids = |values: &[Value]| {
            let ids: HashSet<&String> = self.ids.iter().collect();
            values.iter().filter_map(Samples::label).any(|id| ids.contains(&id))
        };
        columns.find(|column| holds_ids(&column.values)).map(|column| column.name.clone())
    }
}
