//! The file of one sample, as Salmon, STAR, HTSeq, MetaPhlAn and Bracken write it.

use super::labelled::Labelled;
use super::numbers::is_number;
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
    let holds_text = |column: &usize| table.cells(*column).next().is_some_and(|cell| !is_number(cell));
    let id = match id_column {
        Some(name) => table.column(name).context("id_column")?,
        None if heads_ids(&table.header[0]) || ANY_ID.has(&table.header[0]) => 0,
        None => (0..table.header.len()).find(holds_text).unwrap_or(0),
    };
    let by_layout = || table.layout?.value_column.iter().find_map(|name| table.column(name).ok());
    let value = match value_column {
        Some(name) => table.column(name).context("value_column")?,
        None => by_layout().or((table.header.len() == 2).then(|| 1 - id)).with_context(|| {
            format!(
                "say which of its columns ({}) holds the values, with value_column = \"NAME\"",
                examples(&table.header)
            )
        })?,
    };
    ensure!(id != value, "the ids and the values cannot be one column. Set `id_column` and `value_column`");
    if is_number(&table.header[value]) {
        table.use_header_as_data();
        input.notes.push(format!("the values are those of column {} (setting: value_column)", value + 1));
    } else {
        input.notes.push(format!("the values are those of `{}` (setting: value_column)", table.header[value]));
    }
    let role = |(column, name): (usize, &String)| match column {
        _ if column == id => Role::Id,
        _ if column == value => Role::Value,
        _ if spells_features(name) => Role::Annotation,
        _ => Role::Ignored,
    };
    let roles: Vec<Role> = table.header.iter().enumerate().map(role).collect();
    Ok(Labelled { layout: table.layout, ..values::read_strictly(&table, &roles)? })
}
