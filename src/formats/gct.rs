//! GCT 1.2 and 1.3, with their annotations of features and samples.

use super::grid::{Grid, Line};
use super::keys::TableKeys;
use super::labelled::{Annotation, Labelled};
use super::table::Table;
use super::values::{self, Role};
use crate::account::Input;
use anyhow::{Result, bail, ensure};
use std::sync::Arc;

/// How the Connectivity Map writes a missing annotation.
const NO_ANNOTATION: [&str; 2] = ["-666", "-666.0"];

pub fn is_gct(grid: &Grid) -> bool {
    matches!(grid.cell(grid.lines()[0], 0), "#1.2" | "#1.3" | "#1,2" | "#1,3")
}

/// The header follows the lines of the version and the shape.
const LINES_BEFORE_HEADER: usize = 2;

/// What line 2 promises.
struct Shape {
    rows: usize,
    columns: usize,
    /// The numbers of annotations that each row and each column has.
    row_fields: usize,
    column_fields: usize,
}

fn read_shape(grid: &Grid) -> Result<Shape> {
    let cells = grid.lines().get(1).into_iter().flat_map(|&line| grid.cells(line));
    let sizes: Vec<usize> = cells.map_while(|cell| cell.parse::<u32>().ok()).map(|size| size as usize).collect();
    match sizes[..] {
        // Version 1.2 has one description for each row.
        [rows, columns] => Ok(Shape { rows, columns, row_fields: 1, column_fields: 0 }),
        [rows, columns, row_fields, column_fields] => Ok(Shape { rows, columns, row_fields, column_fields }),
        _ => bail!("line 2 of a GCT file must give its numbers of rows and columns"),
    }
}

pub fn read(grid: Arc<Grid>, keys: &TableKeys, input: &mut Input) -> Result<Labelled> {
    let Shape { rows, columns, row_fields, column_fields } = read_shape(&grid)?;
    let keys = TableKeys { decimal: keys.decimal, missing: keys.missing.clone(), ..TableKeys::default() };
    let mut table = Table::new(grid, LINES_BEFORE_HEADER, keys, input)?;
    let found_rows = table.body.len().saturating_sub(column_fields);
    let found_columns = table.header.len().saturating_sub(1 + row_fields);
    ensure!(
        found_rows == rows && found_columns == columns && rows > 0 && columns > 0,
        "line 2 promises {rows} x {columns} values, but the file has {found_rows} x {found_columns}. It may be cut short"
    );
    let fields: Vec<Line> = table.body.drain(..column_fields).collect();
    let roles = [vec![Role::Id], vec![Role::Annotation; row_fields], vec![Role::Value; columns]].concat();
    let mut matrix = values::read_strictly(&table, &roles)?;
    for line in fields {
        let cells = table.grid.cells(line).skip(1 + row_fields).chain(std::iter::repeat("")).take(columns);
        let cells = cells.map(|cell| if NO_ANNOTATION.contains(&cell) { "" } else { cell });
        matrix.columns.annotations.push(Annotation::new(table.grid.cell(line, 0), cells));
    }
    matrix.columns.is_certain = true;
    matrix.oriented = true;
    Ok(matrix)
}
