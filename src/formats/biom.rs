//! BIOM 1.0, which is JSON, and BIOM 2, which is HDF5. Both may give each feature's taxonomy.

use super::hdf5::compressed_rows;
use super::labelled::{Annotation, Entry, Labelled, Labels};
use anyhow::{Context, Result, ensure};
use hdf5_pure::File;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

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
    #[serde(default)]
    metadata: Value,
}

impl Item {
    fn lineage(&self) -> String {
        match &self.metadata["taxonomy"] {
            Value::Array(ranks) => ranks.iter().filter_map(Value::as_str).join(";"),
            other => other.as_str().unwrap_or("").to_owned(),
        }
    }
}

fn features(ids: Vec<String>, lineages: Vec<String>) -> Labels {
    let has_taxonomy = lineages.len() == ids.len() && lineages.iter().any(|lineage| !lineage.is_empty());
    let annotations = if has_taxonomy { vec![Annotation::new("taxonomy", lineages)] } else { Vec::new() };
    Labels { annotations, ..Labels::certain(ids) }
}

pub fn read_json(bytes: &[u8]) -> Result<Labelled> {
    let biom: Biom = serde_json::from_slice(bytes).context("this JSON file is not a BIOM table")?;
    let ids = |items: &[Item]| items.iter().map(|item| item.id.clone()).collect_vec();
    let rows = features(ids(&biom.rows), biom.rows.iter().map(Item::lineage).collect());
    let columns = Labels::certain(ids(&biom.columns));
    if biom.matrix_type == "sparse" {
        ensure!(
            biom.data.iter().all(|entry| entry.len() == 3),
            "each entry of a sparse BIOM table must be [row, column, value]"
        );
        let entries = biom.data.iter().map(|entry| Entry {
            row: entry[0] as usize,
            column: entry[1] as usize,
            value: entry[2] as f32,
        });
        return Labelled::from_entries(rows, columns, 0.0, entries);
    }
    let complete = biom.data.len() == rows.ids.len() && biom.data.iter().all(|row| row.len() == columns.ids.len());
    ensure!(complete, "the BIOM table's data do not have the shape of its ids");
    let cells = (0..rows.ids.len()).cartesian_product(0..columns.ids.len());
    let entries = cells.map(|(row, column)| Entry { row, column, value: biom.data[row][column] as f32 });
    Labelled::from_entries(rows, columns, 0.0, entries)
}

pub fn is_biom(file: &File) -> bool {
    file.dataset("observation/ids").is_ok()
}

pub fn read_hdf5(file: &File) -> Result<Labelled> {
    let ids = file.dataset("observation/ids")?.read_string()?;
    // One row of ranks for each feature.
    let ranks = file.dataset("observation/metadata/taxonomy").and_then(|taxonomy| taxonomy.read_string());
    let ranks = ranks.unwrap_or_default();
    let ranks_each = (ranks.len() / ids.len().max(1)).max(1);
    let rows = features(ids, ranks.chunks(ranks_each).map(|lineage| lineage.join(";")).collect());
    let columns = Labels::certain(file.dataset("sample/ids")?.read_string()?);
    Labelled::from_entries(rows, columns, 0.0, compressed_rows(&file.group("observation/matrix")?)?)
}
