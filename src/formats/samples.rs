//! Sample tables as text. Which column holds the ids, and what type each has, is decided with the study's other files.

use super::labelled::{Annotation, ColumnType};
use super::numbers::{Decimal, is_number};
use super::source::Source;
use super::table::Table;
use crate::account::Input;
use anyhow::{Context, Result, ensure};
use itertools::Itertools;

#[derive(Clone)]
pub struct RawSamples {
    pub columns: Vec<Annotation>,
    /// The line of each row.
    pub lines: Vec<usize>,
    header_line: usize,
    /// The column that the user named.
    pub id_column: Option<usize>,
    pub decimal: Option<Decimal>,
    pub separator: Option<u8>,
    /// Words are cleared at once. Numbers wait until the id column is known, in which they are ids.
    pub missing: Vec<String>,
    /// The layout gives a patient one row for each treatment.
    pub repeats_rows: bool,
}

impl RawSamples {
    /// For a file that turns out to have no header. Its columns are then named by their places.
    pub fn use_header_as_data(&mut self) {
        for column in &mut self.columns {
            column.cells.insert(0, std::mem::take(&mut column.name));
        }
        self.lines.insert(0, self.header_line);
    }

    /// For a file that turns out to have a sample in each column.
    pub fn transpose(&mut self) {
        self.use_header_as_data();
        let (names, samples) = self.columns.split_at(1);
        let column =
            |(row, name): (usize, &String)| Annotation::new(name, samples.iter().map(|sample| &sample.cells[row]));
        let columns = names[0].cells.iter().enumerate().map(column).collect();
        self.lines = vec![self.header_line; samples.len()];
        self.columns = columns;
    }
}

pub fn read_samples(source: Source, id_column: Option<&str>, input: &mut Input) -> Result<RawSamples> {
    let mut table = Table::read(source, input)?;
    let id_column = id_column.map(|name| table.column(name).context("id_column")).transpose()?;
    let likely_ids = id_column.unwrap_or(table.first_two()[0]);
    if likely_ids > 0 {
        table.skip_rows(likely_ids, input);
    }
    let width = table.header.len();
    let mut columns = read_columns(&table)?;
    read_declared_types(&table, &mut columns);
    let is_read = |column: usize| !table.is_skipped(column) || id_column == Some(column);
    input.count("columns skipped", (0..width).filter(|&column| !is_read(column)).map(|column| &table.header[column]));
    let columns = columns.into_iter().enumerate().filter(|(place, _)| is_read(*place)).map(|(_, column)| column);
    let columns = columns.collect_vec();
    ensure!(!columns.is_empty(), "skip_columns leaves no column. Keep the one with the ids");
    Ok(RawSamples {
        columns,
        lines: table.body.iter().map(|line| line.number).collect(),
        header_line: table.header_line.number,
        id_column: id_column.map(|id| (0..id).filter(|&column| is_read(column)).count()),
        decimal: table.keys.decimal,
        separator: table.grid.written_with,
        missing: table.keys.missing.clone(),
        repeats_rows: table.layout.is_some_and(|layout| layout.repeats_rows),
    })
}

/// A word that is declared missing becomes empty.
fn read_columns(table: &Table) -> Result<Vec<Annotation>> {
    let grid = &table.grid;
    let width = table.header.len();
    let mut columns =
        table.header.iter().map(|name| Annotation { name: name.clone(), ..Annotation::default() }).collect_vec();
    for &line in &table.body {
        ensure!(
            grid.span(line) <= width,
            "line {} has {} cells where the header has {width}. Quote text that holds the separator",
            line.number,
            grid.span(line)
        );
        for (column, cell) in columns.iter_mut().zip(grid.cells(line).chain(std::iter::repeat(""))) {
            let is_cleared = table.is_declared_missing(cell) && !is_number(cell);
            column.cells.push(if is_cleared { String::new() } else { cell.to_owned() });
        }
    }
    Ok(columns)
}

/// QIIME 2 declares the types in a line under the header.
fn read_declared_types(table: &Table, columns: &mut [Annotation]) {
    let Some(&line) = table.remarks.iter().find(|&&line| table.grid.cell(line, 0) == "#q2:types") else { return };
    for (column, cell) in columns.iter_mut().zip(table.grid.cells(line)) {
        column.kind = match cell.to_lowercase().as_str() {
            "categorical" => Some(ColumnType::Factor),
            "numeric" => Some(ColumnType::Number),
            _ => None,
        };
    }
}
