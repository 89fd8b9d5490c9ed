//! Matrices with annotations on both sides, as SomaScan and Metabolon deliver them.
//!
//! Lines that describe the columns are stacked above the header. Their names stand in one column, the corner, which
//! divides the annotations of the rows from the values.
//!
//! ```text
//!                        SeqId   10000-28  10001-7
//!                        Target  CRBB2     c-Raf
//! PlateId  SampleId
//! P1       S01                   476.5     310.1
//! ```

use super::grid::{Grid, Line};
use super::header::Parts;
use super::keys::{Axis, MatrixOptions, TableKeys};
use super::labelled::{Annotation, Labelled};
use super::layouts::Layout;
use super::pattern::Pattern;
use super::table::Table;
use super::values::{self, Role};
use super::vocabulary::plain;
use crate::account::Input;
use anyhow::{Result, ensure};
use itertools::Itertools;
use std::sync::Arc;

/// An ADAT file opens with about a hundred lines on how it was made.
const LINES_SEARCHED: usize = 500;

pub struct Stack {
    layout: &'static Layout,
    /// Places among the grid's lines.
    first: usize,
    header: usize,
    corner: usize,
}

/// `None` unless the grid is in one of the stacked layouts.
pub fn find(grid: &Grid) -> Option<Stack> {
    (1..grid.lines().len().min(LINES_SEARCHED)).find_map(|header| above(grid, header))
}

fn above(grid: &Grid, header: usize) -> Option<Stack> {
    let lines = grid.lines();
    let corner = grid.cells(lines[header - 1]).position(|cell| !cell.is_empty())?;
    if corner == 0 || grid.cell(lines[header], 0).is_empty() {
        return None;
    }
    let is_stacked = |line: &&Line| !grid.cell(**line, corner).is_empty() && grid.span(**line) > corner + 1;
    let first = header - lines[..header].iter().rev().take_while(is_stacked).count();
    let stacked_names = lines[first..header].iter().map(|&line| grid.cell(line, corner));
    let names = grid.cells(lines[header]).take(corner).chain(stacked_names).map(str::to_owned).collect_vec();
    let layout = Layout::of_stacked(&names).filter(|_| first < header)?;
    Some(Stack { layout, first, header, corner })
}

impl Stack {
    /// What each stacked line says of the columns, and then what the header does.
    fn column_annotations(&self, grid: &Grid) -> Vec<Annotation> {
        let lines = &grid.lines()[self.first..=self.header];
        let width = lines.iter().map(|&line| grid.span(line)).max().unwrap_or(0);
        let annotation = |&line: &Line| {
            let cells = grid.cells(line).chain(std::iter::repeat("")).take(width).skip(self.corner + 1);
            Annotation::new(grid.cell(line, self.corner), cells)
        };
        let mut annotations = lines.iter().map(annotation).collect_vec();
        // Metabolon's corner names both the header and its own column, as in `Group   HMDB`.
        if let Some(of_header) = annotations.pop().filter(|own| own.cells.iter().any(|cell| !cell.is_empty())) {
            annotations.push(Annotation { name: "Group".into(), ..of_header });
        }
        annotations
    }

    /// Of the layout's choices the first that is there, or else the first line without repeats.
    fn id_place(&self, annotations: &[Annotation]) -> usize {
        let place_of = |name: &String| annotations.iter().position(|line| plain(&line.name) == plain(name));
        let distinct = || annotations.iter().position(|line| line.cells.iter().all_unique());
        self.layout.stacked_ids.iter().find_map(place_of).or_else(distinct).unwrap_or(0)
    }

    fn parts(&self, grid: &Grid, column_ids: &[String]) -> Parts {
        let lines = grid.lines();
        let header_line = lines[self.header];
        let mut header = grid.cells(header_line).take(self.corner).map(str::to_owned).collect_vec();
        header.push(grid.cell(header_line, self.corner).trim_start_matches("Group").trim().to_owned());
        header.extend_from_slice(column_ids);
        Parts { header, header_line, body: lines[self.header + 1..].to_vec(), remarks: lines[..self.first].to_vec() }
    }
}

/// The features come back as rows.
pub fn read(
    grid: Arc<Grid>,
    stack: &Stack,
    keys: &TableKeys,
    options: &MatrixOptions,
    input: &mut Input,
) -> Result<Labelled> {
    let Stack { layout, corner, .. } = *stack;
    ensure!(options.long.is_none(), "`long` is for plain tables. Remove it");
    let mut annotations = stack.column_annotations(&grid);
    let ids = annotations.remove(stack.id_place(&annotations));
    let parts = stack.parts(&grid, &ids.cells);
    let mut table = Table::from_parts(grid, parts, Some(layout), keys.clone(), input)?;
    let id = layout.id_column.as_ref().and_then(|name| table.named(name)).unwrap_or(0);
    table.skip_rows(id, input);

    let role = |column: usize| match column {
        _ if column == id => Role::Id,
        _ if column > corner => Role::Value,
        _ if table.header[column].is_empty() || table.is_skipped(column) => Role::Ignored,
        _ => Role::Annotation,
    };
    let mut matrix = values::read_strictly(&table, &(0..table.header.len()).map(role).collect_vec())?;
    matrix.columns.title = ids.name;
    matrix.columns.annotations = annotations;
    let is_chosen = |id: &str| options.sample_columns.is_empty() || Pattern::any_matches(&options.sample_columns, id);
    let skipped = matrix.remove_columns(|j| table.is_skipped(corner + 1 + j) || !is_chosen(&ids.cells[j]));
    input.count("columns skipped", skipped);
    leave_out_columns(&mut matrix, layout, &options.keep, input);
    if layout.samples_as == Some(Axis::Rows) {
        matrix.transpose();
    }
    matrix.columns.is_certain = true;
    Ok(Labelled { layout: Some(layout), oriented: true, ..matrix })
}

/// Applies the layout's rules to the stacked lines, as a table applies them to its columns.
fn leave_out_columns(matrix: &mut Labelled, layout: &Layout, keep: &[Pattern], input: &mut Input) {
    for rule in &layout.leave_out {
        let columns = &matrix.columns;
        let Some(line) = columns.annotations.iter().find(|line| line.name == rule.column) else { continue };
        let goes = |(cell, id): (&String, &String)| rule.leaves_out(cell) && !Pattern::any_matches(keep, id);
        let goes = line.cells.iter().zip(&columns.ids).map(goes).collect_vec();
        input.count(&format!("{}, left out (setting: keep)", rule.why), matrix.remove_columns(|j| goes[j]));
    }
}
