//! A matrix with ids for its rows and columns, and whatever else its file says of them.

use super::layouts::Layout;
use super::non_detect::NonDetect;
use super::numbers::as_number;
use crate::account::Input;
use crate::limits;
use crate::numeric::Matrix;
use crate::wording::examples;
use anyhow::{Result, ensure};
use rayon::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColumnType {
    #[serde(alias = "numeric", alias = "quantity")]
    Number,
    #[serde(alias = "categorical", alias = "category")]
    Factor,
    /// A factor whose every spelling is a level.
    Text,
}

/// One cell of text for each row, or for each column.
#[derive(Clone, Debug, Default)]
pub struct Annotation {
    pub name: String,
    pub cells: Vec<String>,
    /// Where the file declares it.
    pub kind: Option<ColumnType>,
}

/// One side of a matrix.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// What the file calls the ids.
    pub title: String,
    pub ids: Vec<String>,
    pub annotations: Vec<Annotation>,
    /// The line of each id. Empty where they do not stand on lines of their own.
    pub lines: Vec<usize>,
    /// A format, a layout or the user has said which these are, so none of them is an annotation.
    pub is_certain: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Labelled {
    pub rows: Labels,
    pub columns: Labels,
    /// NaN where missing.
    pub values: Matrix,
    /// NaN among the values, until it is known which are the features.
    pub low_cells: Vec<LowCell>,
    /// It is known that the rows are features.
    pub oriented: bool,
    pub layout: Option<&'static Layout>,
}

/// Where a matrix has a non-detect.
#[derive(Clone, Copy, Debug)]
pub struct LowCell {
    pub row: usize,
    pub column: usize,
    pub says: NonDetect,
}

/// One value of a matrix that is given cell by cell.
pub(super) struct Entry {
    pub row: usize,
    pub column: usize,
    pub value: f32,
}

impl Entry {
    pub fn transposed(self) -> Self {
        Self { row: self.column, column: self.row, value: self.value }
    }
}

fn picked<T: Clone>(items: &[T], places: &[usize]) -> Vec<T> {
    places.iter().filter_map(|&place| items.get(place).cloned()).collect()
}

/// Makes `place` its position among the `kept`, and returns whether it is one of them.
fn renumber(place: &mut usize, kept: &[usize]) -> bool {
    kept.binary_search(place).map(|position| *place = position).is_ok()
}

impl Annotation {
    pub fn new<S: Into<String>>(name: &str, cells: impl IntoIterator<Item = S>) -> Self {
        Self { name: name.to_owned(), cells: cells.into_iter().map(S::into).collect(), kind: None }
    }
}

impl Labels {
    pub fn certain(ids: Vec<String>) -> Self {
        Self { ids, is_certain: true, ..Self::default() }
    }

    /// Makes an annotation the ids, and the former ids an annotation.
    pub fn take_ids_from(&mut self, annotation: usize) {
        let annotation = &mut self.annotations[annotation];
        std::mem::swap(&mut self.title, &mut annotation.name);
        std::mem::swap(&mut self.ids, &mut annotation.cells);
        annotation.kind = None;
    }

    fn keep(&mut self, places: &[usize]) {
        self.ids = picked(&self.ids, places);
        self.lines = picked(&self.lines, places);
        for annotation in &mut self.annotations {
            annotation.cells = picked(&annotation.cells, places);
        }
    }
}

impl Labelled {
    /// From the entries of a format whose rows are features; all else is `rest`.
    pub(super) fn from_entries(
        rows: Labels,
        columns: Labels,
        rest: f32,
        entries: impl IntoIterator<Item = Entry>,
    ) -> Result<Self> {
        limits::ensure_shape(rows.ids.len(), columns.ids.len())?;
        let mut values = Matrix::filled(rows.ids.len(), columns.ids.len(), rest);
        for Entry { row, column, value } in entries {
            ensure!(
                row < values.height() && column < values.width(),
                "entry ({row}, {column}) lies outside the matrix: the file is damaged"
            );
            values[(row, column)] = value;
        }
        Ok(Self { rows, columns, values, oriented: true, ..Self::default() })
    }

    /// Makes missing the infinite values, and the numbers that the user or the layout declares to mean missing.
    pub fn clear_non_values(&mut self, declared: &[String], input: &mut Input) {
        self.clear("infinite values", f32::is_infinite, input);
        let of_layout = self.layout.map_or(&[][..], |layout| &layout.missing);
        for code in declared.iter().chain(of_layout).filter_map(|word| as_number(word)) {
            self.clear(&format!("values of {code}"), |value| value == code as f32, input);
        }
    }

    fn clear(&mut self, what: &str, test: impl Fn(f32) -> bool + Sync, input: &mut Input) {
        let width = self.values.width();
        let cells: Vec<usize> = self.values.data().par_iter().positions(|&value| test(value)).collect();
        if cells.is_empty() {
            return;
        }
        let place = |cell: &usize| format!("{} in {}", self.rows.ids[cell / width], self.columns.ids[cell % width]);
        input.notes.push(format!("{what} read as missing: {} ({})", cells.len(), examples(cells.iter().map(place))));
        for cell in cells {
            self.values[(cell / width, cell % width)] = f32::NAN;
        }
    }

    pub fn transpose(&mut self) {
        std::mem::swap(&mut self.rows, &mut self.columns);
        self.values = self.values.transposed();
        for cell in &mut self.low_cells {
            std::mem::swap(&mut cell.row, &mut cell.column);
        }
    }

    /// Whole numbers that follow the row numbers are read both as values and as possible ids. Drops the other reading.
    pub fn settle_first_column(&mut self, became_ids: bool) {
        if became_ids && self.rows.ids.first() == Some(&self.columns.title) {
            self.remove_rows(|i| i == 0);
        }
        self.rows.annotations.retain(|column| self.columns.ids.first() != Some(&column.name));
        self.columns.annotations.retain(|column| self.rows.ids.first() != Some(&column.name));
    }

    /// Returns the ids of the rows that went.
    pub fn remove_rows(&mut self, goes: impl Fn(usize) -> bool) -> Vec<String> {
        let (gone, kept): (Vec<usize>, Vec<usize>) = (0..self.rows.ids.len()).partition(|&i| goes(i));
        let ids = picked(&self.rows.ids, &gone);
        if !gone.is_empty() {
            self.rows.keep(&kept);
            self.values = self.values.select_rows(&kept);
            self.low_cells.retain_mut(|cell| renumber(&mut cell.row, &kept));
        }
        ids
    }

    /// Returns the ids of the columns that went.
    pub fn remove_columns(&mut self, goes: impl Fn(usize) -> bool) -> Vec<String> {
        let (gone, kept): (Vec<usize>, Vec<usize>) = (0..self.columns.ids.len()).partition(|&j| goes(j));
        let ids = picked(&self.columns.ids, &gone);
        if !gone.is_empty() {
            self.columns.keep(&kept);
            self.values = self.values.select_columns(&kept);
            self.low_cells.retain_mut(|cell| renumber(&mut cell.column, &kept));
        }
        ids
    }
}
