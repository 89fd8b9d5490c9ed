//! BIOM 1.0, which is JSON.

use super::Labelled;
use anyhow::{Context, Result, ensure};
use serde::Deserialize;

#[derive(Deserialize)]
struct Biom {
    rows: Vec<Item>,
    columns: Vec<Item>,
    matrix_type: String,
    data: Vec<Vec<f64>>,
}

#[derive(Deserialize)]
struct Item {
    id: String,
}

pub fn read(bytes: &[u8]) -> Result<Labelled> {
    let biom: Biom = serde_json::from_slice(bytes).context("this JSON file is not a BIOM table")?;
    let [rows, columns] =
        [biom.rows, biom.columns].map(|items| items.into_iter().map(|item| item.id).collect::<Vec<_>>());
    if biom.matrix_type == "sparse" {
        ensure!(
            biom.data.iter().all(|entry| entry.len() == 3),
            "each entry of a sparse BIOM table must be [row, column, value]"
        );
        return Labelled::from_entries(
            rows,
            columns,
            0.0,
            biom.data.iter().map(|e| (e[0] as usize, e[1] as usize, e[2] as f32)),
        );
    }
    let complete = biom.data.len() == rows.len() && biom.data.iter().all(|row| row.len() == columns.len());
    ensure!(complete, "the BIOM table's data do not have the shape of its ids");
    let entries =
        biom.data.iter().enumerate().flat_map(|(i, row)| row.iter().enumerate().map(move |(j, &x)| (i, j, x as f32)));
    Labelled::from_entries(rows, columns, 0.0, entries)
}
