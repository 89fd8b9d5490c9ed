//! What BIOM 2 and AnnData share: the HDF5 container, and sparse matrices within it.

use super::labelled::Entry;
use anyhow::{Context, Result};
use hdf5_pure::{File, Group};
use itertools::Itertools;

const DAMAGED: &str = "the sparse matrix is damaged";

pub fn open(bytes: Vec<u8>) -> Result<File> {
    File::from_bytes(bytes).context("the HDF5 file is damaged")
}

pub fn attribute(group: &Group, name: &str) -> Result<String> {
    let attributes = group.attrs()?;
    let text = attributes.get(name).and_then(|value| value.as_str());
    Ok(text.with_context(|| format!("the attribute `{name}` is missing"))?.to_owned())
}

/// The entries of a matrix in compressed sparse row form.
pub fn compressed_rows(group: &Group) -> Result<Vec<Entry>> {
    let starts = group.dataset("indptr")?.read_i64()?;
    let columns = group.dataset("indices")?.read_i64()?;
    let values = group.dataset("data")?.read_f32()?;
    let mut entries = Vec::with_capacity(values.len());
    for (row, (&start, &end)) in starts.iter().tuple_windows().enumerate() {
        let range = start as usize..end as usize;
        let columns = columns.get(range.clone()).context(DAMAGED)?;
        let values = values.get(range).context(DAMAGED)?;
        for (&column, &value) in columns.iter().zip(values) {
            entries.push(Entry { row, column: column as usize, value });
        }
    }
    Ok(entries)
}
