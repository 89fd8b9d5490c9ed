//! BIOM 2 and AnnData (h5ad), which are HDF5.

use super::Labelled;
use crate::study::limits;
use anyhow::{Context, Result, ensure};
use hdf5_pure::{File, Group};

pub fn read(bytes: Vec<u8>, layer: Option<&str>) -> Result<Labelled> {
    let file = File::from_bytes(bytes).context("the HDF5 file is damaged")?;
    if let Ok(features) = file.dataset("observation/ids") {
        let (rows, columns) = (features.read_string()?, file.dataset("sample/ids")?.read_string()?);
        return Labelled::from_entries(rows, columns, 0.0, compressed_rows(&file.group("observation/matrix")?)?);
    }
    let index = |name| index(&file, name).context("this HDF5 file is neither BIOM 2 nor AnnData 0.7 or later");
    let (features, samples) = (index("var")?, index("obs")?);
    limits::ensure_shape(features.len(), samples.len())?;
    let path = layer.map_or_else(|| "X".to_owned(), |layer| format!("layers/{layer}"));
    // AnnData keeps samples as rows.
    if let Ok(dense) = file.dataset(&path) {
        let width = features.len();
        ensure!(dense.shape()? == [samples.len() as u64, width as u64], "`{path}` does not have the shape of its ids");
        let entries = dense.read_f32()?.into_iter().enumerate().map(|(cell, x)| (cell % width, cell / width, x));
        return Labelled::from_entries(features, samples, 0.0, entries);
    }
    let sparse = file.group(&path).with_context(|| format!("the file has no matrix `{path}` (setting: layer)"))?;
    let by_feature = attribute(&sparse, "encoding-type")? == "csc_matrix";
    let entries = compressed_rows(&sparse)?.into_iter().map(|(i, j, x)| if by_feature { (i, j, x) } else { (j, i, x) });
    Labelled::from_entries(features, samples, 0.0, entries)
}

fn attribute(group: &Group, name: &str) -> Result<String> {
    let attributes = group.attrs()?;
    let text = attributes.get(name).and_then(|value| value.as_str());
    Ok(text.with_context(|| format!("the attribute `{name}` is missing"))?.to_owned())
}

/// The row ids of an AnnData data frame. Newer writers wrap them in a nullable array.
fn index(file: &File, frame: &str) -> Result<Vec<String>> {
    let path = format!("{frame}/{}", attribute(&file.group(frame)?, "_index")?);
    Ok(file.dataset(&path).or_else(|_| file.dataset(&format!("{path}/values")))?.read_string()?)
}

fn compressed_rows(group: &Group) -> Result<Vec<(usize, usize, f32)>> {
    let (starts, columns) = (group.dataset("indptr")?.read_i64()?, group.dataset("indices")?.read_i64()?);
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
