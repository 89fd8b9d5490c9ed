//! Metabolon's data tables: a workbook in which the values, the compounds and the samples each have a sheet.

use super::grid::Grid;
use anyhow::Result;
use std::collections::HashMap;
use std::iter::repeat_n;

pub const COMPOUNDS: &str = "Chemical Annotation";
pub const SAMPLES: &str = "Sample Meta Data";
/// The first that a workbook has is the default. The last two have their gaps filled in.
pub const VALUES: [&str; 4] =
    ["Batch-normalized Data", "Peak Area Data", "Batch-norm Imputed Data", "Log Transformed Data"];

/// A sheet that describes one thing in each row.
struct Descriptions<'a> {
    names: Vec<&'a str>,
    /// By id. Neither these nor the names hold the id itself.
    rows: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Descriptions<'a> {
    /// `None` where the sheet has no column `id_name`.
    fn of(sheet: &'a Grid, id_name: &str) -> Option<Self> {
        let (&header, body) = sheet.lines().split_first()?;
        let id_column = sheet.cells(header).position(|name| name == id_name)?;
        let others = |line| sheet.cells(line).take(id_column).chain(sheet.cells(line).skip(id_column + 1)).collect();
        let rows = body.iter().map(|&line| (sheet.cell(line, id_column), others(line))).collect();
        Some(Self { names: others(header), rows })
    }

    fn cell(&self, id: &str, column: usize) -> &'a str {
        self.rows.get(id).map_or("", |cells| cells[column])
    }
}

/// The three sheets as one stacked matrix, with the line numbers of the `values`. `None` where they do not fit together.
pub fn joined(values: &Grid, compounds: &Grid, samples: &Grid) -> Result<Option<Grid>> {
    const SAMPLE_ID: &str = "PARENT_SAMPLE_NAME";
    const COMPOUND_ID: &str = "CHEM_ID";
    let sheets = Descriptions::of(compounds, COMPOUND_ID).zip(Descriptions::of(samples, SAMPLE_ID));
    let Some(((compounds, samples), (&header, body))) = sheets.zip(values.lines().split_first()) else {
        return Ok(None);
    };
    let ids = values.cells(header).skip(1);
    let indent = repeat_n("", 1 + samples.names.len());
    let mut grid = Grid::default();
    for (column, &name) in compounds.names.iter().enumerate() {
        let cells: Vec<&str> = ids.clone().map(|id| compounds.cell(id, column)).collect();
        if !name.is_empty() && cells.iter().any(|cell| !cell.is_empty()) {
            grid.push(header.number, indent.clone().chain([name]).chain(cells))?;
        }
    }
    grid.push(header.number, indent.chain([COMPOUND_ID]).chain(ids))?;
    grid.push(header.number, [SAMPLE_ID].iter().chain(&samples.names))?;
    for &line in body {
        let id = values.cell(line, 0);
        let described = (0..samples.names.len()).map(|column| samples.cell(id, column));
        grid.push(line.number, [id].into_iter().chain(described).chain([""]).chain(values.cells(line).skip(1)))?;
    }
    Ok(Some(grid))
}
