//! What BIOM 2 and AnnData share: the HDF5 container, and sparse matrices within it.

use anyhow::{Context, Result};
use hdf5_pure::{File, Group};

pub fn open(bytes: Vec<u8>) -> Result<File> {
    File::from_bytes(bytes).context("the HDF5 file is damaged")
}

pub fn attribute(group: &Group, name: &str) -> Result<String> {
    let attributes = group.attrs()?;
    let text = attributes.get(name).and_then(|value| value.as_str());
    Ok(text.with_context(|| format!("the attribute `{name}` is missing"))?.to_owned())
}

/// The (row, column, value) entries of a matrix in compressed sparse row form.
pub fn compressed_rows(group: &Group) -> Result<Vec<(usize, usize, f32)>> {
    let starts = group.dataset("indptr")?.read_i64()?;
    let columns = group.dataset("indices")?.read_i64()?;
    let values = group.dataset("data")?.read_f32()?;
    let mut entries = Vec::with_capacity(values.len());
    for (row, bounds) in starts.windows(2).enumerate() {
        let range = bounds[0] as usize..bounds[1] as usize;
        let (columns, values) =
            columns.get(range.clone()).zip(values.get(range)).context("the sparse matrix is damaged")?;
        entries.extend(columns.iter().zip(values).map(|(&column, &value)| (row, column as usize, value)));
    }
    Ok(entries)
}
