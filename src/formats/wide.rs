//! Matrices with one row a line: plain tables, GCT, GEO series, cBioPortal, Xena and BIOM as TSV.

use super::grid::{Grid, Line};
use super::numbers::{is_missing, is_number};
use super::table::{is_total, plain};
use super::{Decimal, Labelled, Table};
use crate::numeric::Matrix;
use crate::study::{Input, examples, limits};
use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use std::ops::Range;

/// Columns that describe a feature although they may hold numbers.
const ANNOTATIONS: [&str; 12] = [
    "entrezgeneid",
    "entrezid",
    "entrez",
    "geneid",
    "locusid",
    "description",
    "chr",
    "chromosome",
    "start",
    "end",
    "strand",
    "length",
];
const NAMES: [&str; 6] = ["name", "genename", "symbol", "genesymbol", "prgenesymbol", "description"];

pub fn is_gct(grid: &Grid) -> bool {
    matches!(grid.cell(grid.lines()[0], 0), "#1.2" | "#1.3" | "#1,2" | "#1,3")
}

pub fn read_gct(grid: Grid, decimal: Option<Decimal>, input: &mut Input) -> Result<Labelled> {
    let sizes =
        grid.lines().get(1).map(|&line| grid.cells(line).map_while(|cell| cell.parse().ok()).collect::<Vec<u32>>());
    let [rows, columns, row_fields, column_fields] = match sizes.as_deref() {
        Some(&[rows, columns]) => [rows, columns, 1, 0],
        Some(&[rows, columns, row_fields, column_fields]) => [rows, columns, row_fields, column_fields],
        _ => bail!("line 2 of a GCT file must give its numbers of rows and columns"),
    }
    .map(|size| size as usize);
    let mut table = Table::new(grid, 2, input)?;
    let found = (table.body.len().saturating_sub(column_fields), table.header.len().saturating_sub(1 + row_fields));
    ensure!(
        found == (rows, columns) && rows > 0 && columns > 0,
        "line 2 promises {rows} x {columns} values, but the file has {} x {}. It may be cut short",
        found.0,
        found.1
    );
    let fields: Vec<Line> = table.body.drain(..column_fields).collect();
    input.count("rows that describe the samples, not read", fields.iter().map(|&line| table.grid.cell(line, 0)));
    let matrix = parse(&table, 0, 1 + row_fields..table.header.len(), decimal, input)?;
    Ok(Labelled { oriented: true, ..matrix })
}

pub fn read(mut table: Table, decimal: Option<Decimal>, input: &mut Input) -> Result<Labelled> {
    // A closing remark has no values, where a feature that is missing throughout says so in each cell.
    let is_remark = |line: &&Line| table.grid.span(**line) == 1 && table.grid.cell(**line, 0).contains(' ');
    let remarks = table.body.iter().rev().take_while(is_remark).count();
    let remarks = table.body.split_off(table.body.len() - remarks);
    input.count("closing remarks skipped", remarks.iter().map(|line| format!("line {}", line.number)));
    ensure!(!table.body.is_empty(), "the file has a header and no rows");

    let first_rows: Vec<Vec<&str>> = table.body.iter().take(30).map(|&line| table.grid.cells(line).collect()).collect();
    let column = |j: usize| first_rows.iter().filter_map(move |row| row.get(j).copied());
    let is_text = |j| {
        column(j).any(|cell| !is_missing(cell) && Decimal::Point.parse(cell).is_none()) && !column(j).any(is_number)
    };
    let mut header = table.header.clone();
    // R leaves out the name of the id column.
    if !header[0].is_empty() && 2 * column(header.len()).filter(|cell| !cell.is_empty()).count() > first_rows.len() {
        header.insert(0, String::new());
    }
    let is_row_number = header[0].is_empty() && column(0).all(|cell| cell.parse::<u32>().is_ok()) && is_text(1);
    let has_fractions = column(0).all(is_number) && column(0).any(|cell| cell.contains(['.', ',']));
    let ids_are_last = has_fractions && is_text(header.len() - 1);
    let (id, first) =
        if ids_are_last { (header.len() - 1, 0) } else { (usize::from(is_row_number), 1 + usize::from(is_row_number)) };
    let describes =
        |j: &usize| is_text(*j) || ANNOTATIONS.contains(&plain(&header[*j]).as_str()) || is_total(&header[*j]);
    let start = (first..header.len()).find(|j| !describes(j)).context(
        "no column holds numbers. A matrix has a header of sample ids, then one feature a row, with tabs or commas between cells",
    )?;
    let end = (start..header.len()).rfind(|j| !describes(j)).unwrap_or(start) + 1;
    // QIIME's sample ids can look like decimals, but then the corner says what the rows are.
    let has_corner = header[0].is_empty() || plain(&header[0]).ends_with("id");
    ensure!(
        has_corner || !header[start..end].iter().all(|cell| cell.contains(['.', ',']) && is_number(cell)),
        "the first line holds numbers ({}) where sample ids should be. Add a header line that starts with `id`",
        examples(&header[start..end])
    );
    table.header = header;
    parse(&table, id, start..end, decimal, input)
}

/// A square matrix of bare numbers, whose ids come from another file.
pub fn read_unlabelled(
    mut table: Table,
    labels: &[String],
    decimal: Option<Decimal>,
    input: &mut Input,
) -> Result<Labelled> {
    table.use_header_as_data();
    let (rows, columns, ids) = (table.height(), table.header.len(), labels.len());
    ensure!(rows == ids && columns == ids, "the matrix is {rows} x {columns}, but `labels` lists {ids} ids");
    table.header = labels.to_vec();
    Ok(Labelled { rows: labels.to_vec(), ..parse(&table, 0, 0..ids, decimal, input)? })
}

fn parse(
    table: &Table,
    id: usize,
    values: Range<usize>,
    decimal: Option<Decimal>,
    input: &mut Input,
) -> Result<Labelled> {
    let Table { grid, header, body, .. } = table;
    limits::ensure_shape(body.len(), values.len())?;
    let unread = (id + 1..header.len()).filter(|j| !values.contains(j));
    input.count("columns that describe the features, not read as values", unread.map(|j| &header[j]));
    let decimal = match decimal {
        Some(given) => given,
        None => {
            let commas =
                |line: &Line| grid.separator() != b',' && memchr::memchr(b',', grid.text(*line).as_bytes()).is_some();
            let lines = body.iter().filter(|line| grid.written_with == Some(b';') || commas(line));
            let cells = lines.flat_map(|&line| {
                grid.cells(line).take(values.end).skip(values.start).map(move |cell| (line.number, cell))
            });
            Decimal::of(cells, grid.written_with)?
        }
    };
    let mut matrix = Matrix::zeros(body.len(), values.len());
    let rows = matrix.par_rows_mut().zip(body);
    if let Some(error) = rows.find_map_first(|(row, &line)| parse_row(table, line, values.start, decimal, row).err()) {
        return Err(error);
    }
    let cells = |column: usize| body.iter().map(|&line| grid.cell(line, column).to_owned()).collect();
    let names = table.find_all(&NAMES).into_iter().find(|&j| j != id && !values.contains(&j));
    Ok(Labelled {
        rows: cells(id),
        columns: header[values].to_vec(),
        values: matrix,
        lines: body.iter().map(|line| line.number).collect(),
        names: names.map(cells).unwrap_or_default(),
        oriented: false,
    })
}

fn parse_row(table: &Table, line: Line, start: usize, decimal: Decimal, row: &mut [f32]) -> Result<()> {
    let (text, separator) = (table.grid.text(line), table.grid.separator());
    let wrong_length = || {
        let (found, expected) = (table.grid.cells(line).count(), table.header.len());
        format!(
            "line {} has {found} cells where the header has {expected}. Write NA for a missing value, and quote ids that hold the separator",
            line.number
        )
    };
    let cell_end =
        |from: usize| memchr::memchr(separator, &text.as_bytes()[from..]).map_or(text.len(), |length| from + length);
    let mut at = (0..start).fold(0, |at, _| if at > text.len() { at } else { cell_end(at) + 1 });
    for (j, value) in row.iter_mut().enumerate() {
        ensure!(at <= text.len(), wrong_length());
        // Nearly every cell is a plain number, whose end the number parser finds by itself.
        if decimal == Decimal::Point
            && let Ok((number, length)) = fast_float2::parse_partial::<f64, _>(&text.as_bytes()[at..])
            && text.as_bytes().get(at + length).is_none_or(|&next| next == separator)
        {
            (*value, at) = (number as f32, at + length + 1);
            continue;
        }
        let end = cell_end(at);
        let cell = text[at..end].trim();
        let number = decimal.parse(cell).with_context(|| {
            let (cell, column) = (examples([cell]), &table.header[start + j]);
            format!(
                "line {}, column `{column}`: `{cell}` is not a number. Correct it, or write NA for a missing value",
                line.number
            )
        })?;
        (*value, at) = (number as f32, end + 1);
    }
    let mut beyond =
        text.get(at..).unwrap_or("").split(char::from(separator)).skip(table.header.len() - start - row.len());
    ensure!(beyond.all(|cell| cell.trim().is_empty()), wrong_length());
    Ok(())
}
