//! A matrix with row and column ids, from any of the formats that hold one.

use super::source::{Container, contained};
use super::{Decimal, LongColumns, Source, biom, hdf5, long, wide};
use crate::numeric::Matrix;
use crate::study::{Input, limits};
use anyhow::{Result, ensure};
use rayon::prelude::*;

#[derive(Clone, Debug, Default)]
pub struct Labelled {
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// NaN where missing.
    pub values: Matrix,
    /// The line of each row, where the file has lines.
    pub lines: Vec<usize>,
    /// What the file calls each row beside its id; may be empty.
    pub names: Vec<String>,
    /// The format itself says that rows are features.
    pub oriented: bool,
}

#[derive(Clone, Debug, Default)]
pub struct MatrixOptions {
    pub long: Option<LongColumns>,
    pub decimal: Option<Decimal>,
    /// Of an h5ad file, in place of `X`.
    pub layer: Option<String>,
}

pub fn read_matrix(source: Source, options: &MatrixOptions, input: &mut Input) -> Result<Labelled> {
    let mut matrix = match source.container() {
        Container::Hdf5 => contained(|| hdf5::read(source.bytes, options.layer.as_deref()))?,
        Container::Json => biom::read(&source.bytes)?,
        _ => {
            let grid = source.into_grid()?;
            if wide::is_gct(&grid) {
                wide::read_gct(grid, options.decimal, input)?
            } else {
                let table = super::Table::new(grid, 0, input)?;
                match long::columns(&table, options.long.as_ref(), input)? {
                    Some(columns) => long::read(&table, columns, options.decimal, input)?,
                    None => wide::read(table, options.decimal, input)?,
                }
            }
        }
    };
    ensure!(!matrix.values.data().is_empty(), "the file holds no measurements");
    if let Some(id) = matrix.rows.iter().chain(&matrix.columns).find(|id| id.len() > limits::ID_BYTES) {
        anyhow::bail!("the id {} is longer than the limit of {} bytes", crate::study::examples([id]), limits::ID_BYTES);
    }
    let infinite = matrix.values.data().par_iter().enumerate().filter(|(_, x)| x.is_infinite()).map(|(cell, _)| cell);
    let cells: Vec<(usize, usize)> =
        infinite.map(|cell| (cell / matrix.columns.len(), cell % matrix.columns.len())).collect();
    input.count(
        "infinite values read as missing",
        cells.iter().map(|&(i, j)| format!("{} in {}", matrix.rows[i], matrix.columns[j])),
    );
    cells.into_iter().for_each(|cell| matrix.values[cell] = f32::NAN);
    Ok(matrix)
}

impl Labelled {
    /// From (row, column, value) entries of a format whose rows are features; all else is `rest`.
    pub(super) fn from_entries(
        rows: Vec<String>,
        columns: Vec<String>,
        rest: f32,
        entries: impl IntoIterator<Item = (usize, usize, f32)>,
    ) -> Result<Self> {
        limits::ensure_shape(rows.len(), columns.len())?;
        let mut values = Matrix::filled(rows.len(), columns.len(), rest);
        for (i, j, value) in entries {
            ensure!(
                i < rows.len() && j < columns.len(),
                "entry ({i}, {j}) lies outside the matrix: the file is damaged"
            );
            values[(i, j)] = value;
        }
        Ok(Self { rows, columns, values, oriented: true, ..Self::default() })
    }

    pub fn transposed(self) -> Self {
        Self { values: self.values.transposed(), rows: self.columns, columns: self.rows, ..Self::default() }
    }
}
