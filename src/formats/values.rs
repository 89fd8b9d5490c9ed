//! Parses the numbers of a table with one row of a matrix on each line.

use super::grid::Line;
use super::labelled::{Annotation, Labelled, Labels, LowCell};
use super::non_detect::NonDetect;
use super::numbers::Decimal;
use super::table::Table;
use super::vocabulary::ABOUT_FEATURES;
use crate::limits;
use crate::numeric::Matrix;
use crate::wording::examples;
use anyhow::{Result, anyhow, ensure};
use itertools::Itertools;
use rayon::prelude::*;

/// Enough rows to meet a number that settles what a point means.
const ROWS_CHECKED: usize = 200;
/// In characters. A longer cell is no code for a missing value, and would fill the message.
const LONGEST_CODE: usize = 100;

/// What a column is read as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Id,
    Annotation,
    Value,
    Ignored,
}

pub struct Parsed {
    /// NaN where a cell holds text.
    pub matrix: Labelled,
    /// The table's column for each of the matrix's.
    pub value_columns: Vec<usize>,
    /// For each row, the matrix's columns whose cell holds text.
    pub strays: Vec<Vec<usize>>,
}

#[derive(Default)]
struct RowText<'a> {
    id: &'a str,
    annotations: Vec<&'a str>,
    strays: Vec<usize>,
    /// Each with its column in the matrix.
    non_detects: Vec<(usize, NonDetect)>,
}

/// Refuses text among the values.
pub fn read_strictly(table: &Table, roles: &[Role]) -> Result<Labelled> {
    let parsed = read(table, roles)?;
    for (&line, strays) in table.body.iter().zip(&parsed.strays) {
        if let Some(&j) = strays.first() {
            return Err(not_a_number(table, line, parsed.value_columns[j]));
        }
    }
    Ok(parsed.matrix)
}

pub fn not_a_number(table: &Table, line: Line, column: usize) -> anyhow::Error {
    let cell = examples([table.grid.cell(line, column)]);
    anyhow!(
        "line {}, column `{}`: `{cell}` is not a number. Correct it, write NA for a missing value, or set \
         missing = [{}]. To leave out the whole row or column, list it in `skip_rows` or `skip_columns`",
        line.number,
        table.header[column],
        toml::Value::from(table.grid.cell(line, column).chars().take(LONGEST_CODE).collect::<String>())
    )
}

pub fn read(table: &Table, roles: &[Role]) -> Result<Parsed> {
    let with_role = |wanted: Role| roles.iter().positions(move |&role| role == wanted);
    let value_columns = with_role(Role::Value).collect_vec();
    limits::ensure_shape(table.height(), value_columns.len())?;
    let decimal = decimal_mark(table, roles)?;
    let mut values = Matrix::zeros(table.height(), value_columns.len());
    let rows = values.par_rows_mut().zip(&table.body);
    let texts: Vec<Result<RowText>> = rows.map(|(row, &line)| parse_row(table, line, roles, decimal, row)).collect();
    let texts: Vec<RowText> = texts.into_iter().try_collect()?;

    let annotation = |(place, column): (usize, usize)| {
        Annotation::new(&table.header[column], texts.iter().map(|text| text.annotations[place]))
    };
    let rows = Labels {
        title: with_role(Role::Id).next().map(|column| table.header[column].clone()).unwrap_or_default(),
        ids: texts.iter().map(|text| text.id.to_owned()).collect(),
        annotations: with_role(Role::Annotation).enumerate().map(annotation).collect(),
        lines: table.body.iter().map(|line| line.number).collect(),
        is_certain: false,
    };
    let columns = Labels { ids: value_columns.iter().map(|&j| table.header[j].clone()).collect(), ..Labels::default() };
    let mut low_cells = Vec::new();
    for (row, text) in texts.iter().enumerate() {
        low_cells.extend(text.non_detects.iter().map(|&(column, says)| LowCell { row, column, says }));
    }
    Ok(Parsed {
        matrix: Labelled { rows, columns, values, low_cells, ..Labelled::default() },
        value_columns,
        strays: texts.into_iter().map(|text| text.strays).collect(),
    })
}

fn decimal_mark(table: &Table, roles: &[Role]) -> Result<Decimal> {
    let grid = &table.grid;
    let has_commas =
        |line: &Line| grid.separator() != b',' && memchr::memchr(b',', grid.text(*line).as_bytes()).is_some();
    // A list of positions, such as `120,480`, says nothing of the numbers.
    let tells = |(&role, name): (&Role, &String)| role == Role::Value && !ABOUT_FEATURES.has(name);
    let is_telling = roles.iter().zip(&table.header).map(tells).collect_vec();
    let telling_cells = |&line: &Line| {
        let cells = grid.cells(line).zip(&is_telling).filter(|(_, is_telling)| **is_telling);
        cells.map(move |(cell, _)| (line.number, cell))
    };
    let lines = table.body.iter().filter(|line| grid.written_with == Some(b';') || has_commas(line));
    let decimal = table.decimal(lines.flat_map(telling_cells))?;
    if decimal == Decimal::Point && table.keys.decimal.is_none() && grid.written_with.is_some() {
        Decimal::ensure_no_grouping_points(table.body.iter().take(ROWS_CHECKED).flat_map(telling_cells))?;
    }
    Ok(decimal)
}

fn parse_row<'a>(
    table: &'a Table,
    line: Line,
    roles: &[Role],
    decimal: Decimal,
    row: &mut [f32],
) -> Result<RowText<'a>> {
    let text = table.grid.text(line);
    let bytes = text.as_bytes();
    let separator = table.grid.separator();
    let mut found = RowText::default();
    let mut at = 0;
    let mut filled = 0;
    for &role in roles {
        if at > text.len() {
            // Some programs leave out empty cells at the end of a line.
            ensure!(role != Role::Value, wrong_length(table, line, roles.len()));
            if role == Role::Annotation {
                found.annotations.push("");
            }
            continue;
        }
        // Nearly every cell is a plain number, whose end the number parser finds by itself.
        if role == Role::Value
            && decimal == Decimal::Point
            && let Ok((number, length)) = fast_float2::parse_partial::<f64, _>(&bytes[at..])
            && bytes.get(at + length).is_none_or(|&next| next == separator)
        {
            row[filled] = number as f32;
            filled += 1;
            at += length + 1;
            continue;
        }
        let end = memchr::memchr(separator, &bytes[at..]).map_or(text.len(), |length| at + length);
        let cell = text[at..end].trim();
        at = end + 1;
        match role {
            Role::Id => found.id = cell,
            Role::Annotation => found.annotations.push(cell),
            Role::Ignored => {}
            Role::Value => {
                let number = table.number(cell, decimal);
                if number.is_none_or(f64::is_nan)
                    && let Some(says) = table.non_detect(cell, decimal)
                {
                    found.non_detects.push((filled, says));
                } else if number.is_none() {
                    found.strays.push(filled);
                }
                row[filled] = number.unwrap_or(f64::NAN) as f32;
                filled += 1;
            }
        }
    }
    let mut beyond = text.get(at..).unwrap_or("").split(char::from(separator));
    ensure!(beyond.all(|cell| cell.trim().is_empty()), wrong_length(table, line, roles.len()));
    Ok(found)
}

fn wrong_length(table: &Table, line: Line, expected: usize) -> String {
    format!(
        "line {} has {} cells where the header has {expected}. Write NA for a missing value, and quote ids that hold the separator",
        line.number,
        table.grid.cells(line).count()
    )
}
