//! Parquet tables.

use super::grid::Grid;
use crate::study::limits;
use anyhow::{Context, Result};
use parquet::basic::Type;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

pub fn read(bytes: Vec<u8>) -> Result<Grid> {
    let reader = SerializedFileReader::new(bytes::Bytes::from(bytes)).context("the Parquet file is damaged")?;
    let metadata = reader.metadata().file_metadata();
    let fields = metadata.schema().get_fields();
    limits::ensure_shape(metadata.num_rows() as usize / 16, fields.len())?;
    // pandas writes the index, which holds the ids, as the last column.
    let is_text = |j: &usize| fields[*j].is_primitive() && fields[*j].get_physical_type() == Type::BYTE_ARRAY;
    let mut order: Vec<usize> = (0..fields.len()).collect();
    let is_index = |j: &usize| is_text(j) && (!is_text(&0) || fields[*j].name().starts_with("__index_level_"));
    if order.last().is_some_and(is_index) {
        order.rotate_right(1);
    }
    let mut grid = Grid::default();
    grid.push(1, order.iter().map(|&j| fields[j].name()))?;
    for (index, row) in reader.get_row_iter(None)?.enumerate() {
        let cells = row.context("the Parquet file is damaged")?.into_columns();
        grid.push(index + 2, order.iter().map(|&j| text(&cells[j].1)))?;
    }
    Ok(grid)
}

fn text(field: &Field) -> String {
    match field {
        Field::Str(text) => text.clone(),
        Field::Null => String::new(),
        other => other.to_string(),
    }
}
