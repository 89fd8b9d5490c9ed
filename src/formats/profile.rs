//! The file of one sample, as Salmon, STAR, HTSeq, MetaPhlAn and Bracken write it.

use super::labelled::Labelled;
use super::non_detect::NonDetect;
use super::numbers::{Decimal, is_number};
use super::source::Source;
use super::table::Table;
use super::values::{self, Role};
use super::vocabulary::{ANY_ID, heads_ids, spells_features};
use crate::account::Input;
use crate::wording::examples;
use anyhow::{Context, Result, ensure};

/// A matrix of one column. `id_column` and `value_column` are those that the user named.
pub fn read_profile(
    source: Source,
    id_column: Option<&str>,
    value_column: Option<&str>,
    input: &mut Input,
) -> Result<Labelled> {
    let mut table = Table::read(source, input)?;
    let id = match id_column {
        Some(name) => table.column(name).context("id_column")?,
        None => likely_id_column(&table),
    };
    let value = match value_column {
        Some(name) => table.column(name).context("value_column")?,
        None => likely_value_column(&table, id)?,
    };
    ensure!(id != value, "the ids and the values cannot be one column. Set `id_column` and `value_column`");
    let is_low = |cell: &str| NonDetect::parse(cell, Decimal::Point).is_some() && value_column != Some(cell);
    if is_number(&table.header[value]) || is_low(&table.header[value]) {
        table.use_header_as_data();
        input.notes.push(format!("the values are those of column {} (setting: value_column)", value + 1));
    } else {
        input.notes.push(format!("the values are those of `{}` (setting: value_column)", table.header[value]));
    }
    let annotation_or_not = |name: &String| if spells_features(name) { Role::Annotation } else { Role::Ignored };
    let mut roles: Vec<Role> = table.header.iter().map(annotation_or_not).collect();
    roles[id] = Role::Id;
    roles[value] = Role::Value;
    Ok(Labelled { layout: table.layout, ..values::read_strictly(&table, &roles)? })
}

/// The first column if it is called an id, and else the first of text.
fn likely_id_column(table: &Table) -> usize {
    if heads_ids(&table.header[0]) || ANY_ID.has(&table.header[0]) {
        return 0;
    }
    let holds_text = |column: &usize| table.cells(*column).next().is_some_and(|cell| !is_number(cell));
    (0..table.header.len()).find(holds_text).unwrap_or(0)
}

/// The layout's, or else the only one beside the ids.
fn likely_value_column(table: &Table, id: usize) -> Result<usize> {
    let mut of_layout = table.layout.iter().flat_map(|layout| &layout.value_column);
    if let Some(column) = of_layout.find_map(|name| table.column(name).ok()) {
        return Ok(column);
    }
    ensure!(
        table.header.len() == 2,
        "say which of its columns ({}) holds the values, with value_column = \"NAME\"",
        examples(&table.header)
    );
    Ok(1 - id)
}
