//! What the `!Sample_` lines of a GEO series matrix say of each sample.

use super::labelled::{Annotation, Labelled, Labels};
use super::table::Table;
use indexmap::IndexMap;
use std::collections::HashMap;

/// The fields that describe the material. The others are protocols and addresses.
const FIELDS: [&str; 4] = ["title", "source_name_ch1", "source_name_ch2", "description"];

/// `None` unless the table is a series matrix.
pub fn sample_annotations(table: &Table) -> Option<Labels> {
    let ids = table.header.get(1..)?;
    let mut columns = IndexMap::<String, Vec<String>>::new();
    let mut is_series = false;
    for &line in &table.remarks {
        let Some(field) = table.grid.cell(line, 0).strip_prefix("!Sample_") else { continue };
        is_series = true;
        for (sample, cell) in table.grid.cells(line).skip(1).take(ids.len()).enumerate() {
            // One line can hold different characteristics for different samples, so each cell's own name counts.
            let (name, value) = match cell.split_once(':') {
                Some((name, value)) if field.starts_with("characteristics_ch1") => (name.trim().to_owned(), value),
                Some((name, value)) if field.starts_with("characteristics") => (format!("{}_ch2", name.trim()), value),
                _ if field.starts_with("characteristics") || FIELDS.contains(&field) => (field.to_owned(), cell),
                _ => continue,
            };
            let kept = &mut columns.entry(name).or_insert_with(|| vec![String::new(); ids.len()])[sample];
            if kept.is_empty() {
                value.trim().clone_into(kept);
            }
        }
    }
    let annotations = columns.into_iter().map(|(name, cells)| Annotation::new(&name, cells)).collect();
    is_series.then(|| Labels { annotations, ..Labels::certain(ids.to_vec()) })
}

/// Gives the annotations to those of the samples that were read.
pub fn annotate(matrix: &mut Labelled, samples: Labels) {
    let places: HashMap<&String, usize> = samples.ids.iter().zip(0..).collect();
    for annotation in &samples.annotations {
        let cell_of = |id: &String| places.get(id).map_or("", |&place| annotation.cells[place].as_str());
        let cells = matrix.columns.ids.iter().map(cell_of);
        matrix.columns.annotations.push(Annotation::new(&annotation.name, cells));
    }
    matrix.columns.is_certain = true;
    matrix.oriented = true;
}
