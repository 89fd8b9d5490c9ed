//! Tables with one measurement a line, such as GDSC's dose responses, and lists of mutations.

use super::grid::Line;
use super::keys::MatrixOptions;
use super::labelled::{Annotation, Entry, Labelled, Labels, LowCell};
use super::numbers::is_missing;
use super::table::{Table, line_numbers};
use super::values::not_a_number;
use super::vocabulary::{SAMPLE_ID, spells_features};
use crate::account::Input;
use anyhow::{Context, Result};
use indexmap::IndexMap;
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap};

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
/// Columns that number the compounds or assays, of which several may have one name.
const ASSAY_IDS: [&str; 7] = ["drugid", "broadid", "mastercpdid", "cpdid", "compoundid", "olinkid", "seqid"];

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
    input.notes.push(describe(table, columns));
    if table.layout.is_none() {
        for column in table.find_all(&PARTS).into_iter().filter(|&column| column != columns.feature) {
            table.ensure_one_part(column)?;
        }
    }
    let namesakes = Namesakes::find(table, columns.feature);
    let mut pivot = pivot(table, columns, &namesakes, input)?;
    if columns.value.is_none() {
        // A sample whose every mutation is silent was still sequenced.
        for &line in &table.ruled_out {
            let sample = table.grid.cell(line, columns.sample);
            if !sample.is_empty() {
                place_of(&mut pivot.samples, sample, line);
            }
        }
    }
    let lines = pivot.rows.into_values().collect_vec();
    let mut features = labels(table, columns.feature, &lines, spells_features);
    namesakes.rename(&mut features, &lines, input);
    let samples = labels(table, columns.sample, &pivot.samples.into_values().collect_vec(), |name| SAMPLE_ID.has(name));
    let unlisted = if columns.value.is_some() { f32::NAN } else { 0.0 };
    let matrix = Labelled::from_entries(features, Labels { lines: Vec::new(), ..samples }, unlisted, pivot.entries)?;
    Ok(Labelled { low_cells: pivot.low_cells, ..matrix })
}

/// Features that have one name and different ids, as a drug has that was screened twice.
struct Namesakes<'a> {
    table: &'a Table,
    name_column: usize,
    id_column: usize,
    shared_names: BTreeSet<&'a str>,
}

impl<'a> Namesakes<'a> {
    fn find(table: &'a Table, name_column: usize) -> Self {
        let id_column = table.find(&ASSAY_IDS).unwrap_or(name_column);
        let mut shared_names = BTreeSet::new();
        if id_column != name_column {
            let pairs = table.pairs([name_column, id_column]).filter(|[_, id]| !is_missing(id)).unique();
            shared_names.extend(pairs.map(|[name, _]| name).duplicates());
        }
        Self { table, name_column, id_column, shared_names }
    }

    /// `None` where the name is enough.
    fn id_on(&self, line: Line) -> Option<&'a str> {
        let cell = |column: usize| self.table.grid.cell(line, column);
        let is_shared = !self.shared_names.is_empty() && self.shared_names.contains(cell(self.name_column));
        is_shared.then(|| cell(self.id_column))
    }

    /// The plain name stays as an annotation, by which priors and known links find each of them.
    fn rename(&self, features: &mut Labels, lines: &[Line], input: &mut Input) {
        if self.shared_names.is_empty() {
            return;
        }
        features.annotations.push(Annotation::new("name", &features.ids));
        for (name, &line) in features.ids.iter_mut().zip(lines) {
            if let Some(id) = self.id_on(line).filter(|_| !name.is_empty()) {
                *name = format!("{name} ({id})");
            }
        }
        let column = &self.table.header[self.id_column];
        input.count(
            &format!("names with more than one `{column}`, kept apart (setting: skip_columns)"),
            &self.shared_names,
        );
    }
}

/// The table as a matrix. Each row and sample has the line where it first stands.
#[derive(Default)]
struct Pivot<'a> {
    /// By feature, and by how often that was measured before in the same sample.
    rows: IndexMap<(Feature<'a>, usize), Line>,
    samples: IndexMap<&'a str, Line>,
    entries: Vec<Entry>,
    low_cells: Vec<LowCell>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Feature<'a> {
    name: &'a str,
    id: Option<&'a str>,
}

/// Of one feature in one sample.
struct Seen {
    times: usize,
    first_line: Line,
}

fn pivot<'a>(table: &'a Table, columns: &Columns, namesakes: &Namesakes<'a>, input: &mut Input) -> Result<Pivot<'a>> {
    let decimal = table.decimal_of(columns.value)?;
    let repeats_say_the_same = columns.value.is_none() || table.layout.is_some_and(|layout| layout.repeats_rows);
    let mut pivot = Pivot::default();
    let mut seen = HashMap::new();
    let mut first_repeat = None;
    let mut nameless = Vec::new();
    let mut repeated = Vec::new();
    for &line in &table.body {
        let feature = Feature { name: table.grid.cell(line, columns.feature), id: namesakes.id_on(line) };
        let sample = table.grid.cell(line, columns.sample);
        if feature.name.is_empty() || matches!(sample, "" | "NA") {
            nameless.push(line);
            continue;
        }
        let pair = seen.entry((feature, sample)).or_insert(Seen { times: 0, first_line: line });
        let times_before = pair.times;
        pair.times += 1;
        if times_before > 0 {
            if repeats_say_the_same {
                repeated.push(line);
                continue;
            }
            first_repeat.get_or_insert([pair.first_line, line]);
        }
        let row = place_of(&mut pivot.rows, (feature, times_before), line);
        let column = place_of(&mut pivot.samples, sample, line);
        let Some(value_column) = columns.value else {
            pivot.entries.push(Entry { row, column, value: 1.0 });
            continue;
        };
        let cell = table.grid.cell(line, value_column);
        let number = table.number(cell, decimal);
        if number.is_none_or(f64::is_nan)
            && let Some(says) = table.non_detect(cell, decimal)
        {
            pivot.low_cells.push(LowCell { row, column, says });
        } else {
            let value = number.ok_or_else(|| not_a_number(table, line, value_column))? as f32;
            pivot.entries.push(Entry { row, column, value });
        }
    }
    input.count("rows without a feature or sample", line_numbers(&nameless));
    input.count("rows that repeat a feature of a sample", line_numbers(&repeated));
    if let Some(lines) = first_repeat {
        note_differences(table, lines, columns.value, input);
    }
    Ok(pivot)
}

/// For two lines that measure one feature in one sample.
fn note_differences(table: &Table, [first, second]: [Line; 2], value_column: Option<usize>, input: &mut Input) {
    let differs = |&j: &usize| Some(j) != value_column && table.grid.cell(first, j) != table.grid.cell(second, j);
    let names = (0..table.header.len()).filter(differs).map(|j| &table.header[j]);
    input.count("columns that tell repeated measurements apart (setting: where)", names);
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
