//! Decides from the ids whether a matrix has its samples as rows.

use super::Reading;
use super::roster::Roster;
use super::spec::{Axis, ViewSpec};
use crate::formats::{Labelled, RawSamples};
use crate::study::examples;
use anyhow::{Result, bail};
use itertools::Itertools;

fn overlap(ids: &[String], reference: &[String]) -> usize {
    // Patients count as their tumour, so a clinical table by patient decides too.
    let distinct = |ids: &[String]| ids.iter().unique().cloned().collect::<Vec<_>>();
    Roster { ids: distinct(reference) }.find(&distinct(ids)).matched()
}

fn transpose(matrix: &mut Reading<Labelled>) {
    matrix.content = std::mem::take(&mut matrix.content).transposed();
    matrix.input.notes.push("samples are rows (setting: samples_as)".into());
}

/// Leaves every matrix with its samples as columns.
pub fn orient(
    matrices: &mut [Reading<Labelled>],
    specs: &[(&String, &ViewSpec)],
    tables: &[Reading<RawSamples>],
) -> Result<()> {
    for (matrix, (_, spec)) in matrices.iter_mut().zip(specs) {
        if spec.samples_as == Some(Axis::Rows) && !matrix.content.oriented {
            transpose(matrix);
        }
        matrix.content.oriented |= spec.samples_as.is_some();
    }
    let listed: Vec<String> = tables.iter().flat_map(|table| table.content.ids.clone()).collect();
    for matrix in matrices.iter_mut() {
        let Labelled { rows, columns, oriented, .. } = &matrix.content;
        let by_columns = overlap(columns, &listed);
        let by_rows = if *oriented || by_columns == columns.len() { 0 } else { overlap(rows, &listed) };
        if by_rows > by_columns {
            transpose(matrix);
        }
        matrix.content.oriented |= by_rows + by_columns > 0;
    }
    if matrices.len() == 1 && listed.is_empty() {
        return Ok(());
    }
    let shares = |matrices: &[Reading<Labelled>], v: usize, ids: &[String]| {
        overlap(ids, &listed) > 0
            || (0..matrices.len()).any(|w| w != v && overlap(ids, &matrices[w].content.columns) > 0)
    };
    for v in 0..matrices.len() {
        let Labelled { rows, columns, oriented, .. } = &matrices[v].content;
        let others_settled = matrices.iter().any(|other| other.content.oriented) || matrices.len() > 2;
        if !oriented
            && !shares(matrices, v, columns)
            && shares(matrices, v, rows)
            && (others_settled || prefers_rows(matrices, v))
        {
            transpose(&mut matrices[v]);
        }
    }
    let Some(v) = (0..matrices.len()).find(|&v| !shares(matrices, v, &matrices[v].content.columns)) else {
        return Ok(());
    };
    let (other_file, other_ids) = match tables.first() {
        Some(table) => (&table.input.file, &table.content.ids),
        None => matrices
            .iter()
            .enumerate()
            .find(|(w, _)| *w != v)
            .map(|(_, other)| (&other.input.file, &other.content.columns))
            .expect("two views"),
    };
    bail!(
        "{} shares no sample with the other files: its columns are {}, while {other_file} has {}. If a matrix has its samples \
         as rows, set samples_as = \"rows\" for its view; otherwise spell the sample ids alike",
        matrices[v].input.file,
        examples(&matrices[v].content.columns),
        examples(other_ids)
    )
}

/// With two views and no sample table, `v`'s rows are the other's columns: the shared ids are the
/// samples, unless the other's rows are also `v`'s columns.
fn prefers_rows(matrices: &[Reading<Labelled>], v: usize) -> bool {
    overlap(&matrices[v].content.columns, &matrices[1 - v].content.rows) == 0
}
