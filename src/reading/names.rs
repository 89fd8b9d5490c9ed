//! What to call each feature: from its matrix's own columns, or from a table of names.

use super::file::read_table;
use super::ids::match_features;
use super::spec::ViewSpec;
use crate::account::Input;
use crate::formats::vocabulary::{ANY_ID, LINEAGES, NAMES, heads_ids, plain};
use crate::formats::{Annotation, Lineage, Table, is_missing, read_lineages};
use crate::study::View;
use anyhow::Result;
use itertools::Itertools;
use std::collections::BTreeMap;
use std::path::Path;

/// In a table of names. HGNC's `name` is a whole sentence, so a symbol goes first.
const NAME_COLUMNS: [&str; 7] =
    ["symbol", "approvedsymbol", "name", "compoundname", "genename", "genesymbol", "hgncsymbol"];

fn shortened(name: &str) -> String {
    let lowest = if Lineage::is_one(name) { Lineage::parse(name).short_name() } else { None };
    lowest.unwrap_or_else(|| name.to_owned())
}

/// The names that the matrix's file gives, or else the ids.
pub fn own(ids: &[String], annotations: &[Annotation]) -> Vec<String> {
    let named = |name: &&str| annotations.iter().find(|column| plain(&column.name) == *name);
    let column = NAMES.iter().chain(&LINEAGES).find_map(named);
    let name = |(feature, id): (usize, &String)| {
        let cell = column.map(|column| &column.cells[feature]).filter(|cell| !is_missing(cell) && *cell != "-");
        shortened(cell.unwrap_or(id))
    };
    ids.iter().enumerate().map(name).collect()
}

pub fn read(folder: &Path, spec: &ViewSpec, view: &mut View) -> Result<Option<Input>> {
    let Some(file) = &spec.names else { return Ok(None) };
    let reading = read_table(folder, file, format!("names of {}", view.name), |table, input| {
        let columns = spec.name_column.iter().map(|name| table.column(name)).collect::<Result<Vec<_>>>()?;
        let named = apply(table, columns, view);
        input.summary = format!("{named} of {} features named, from {} rows", view.features.len(), table.height());
        Ok(())
    });
    Ok(Some(reading?.input))
}

/// Whether the header says that the table gives names.
pub fn are_listed_in(table: &Table) -> bool {
    name_column(table).is_some() || read_lineages(table, None).is_some()
}

fn name_column(table: &Table) -> Option<usize> {
    table.find_all(&NAME_COLUMNS).into_iter().find(|&column| column > 0)
}

/// Names the view's features, and returns how many. Of several `columns`, the first that is filled counts.
pub fn apply(table: &Table, mut columns: Vec<usize>, view: &mut View) -> usize {
    if columns.is_empty() {
        columns.extend(name_column(table));
    }
    let mut names = BTreeMap::new();
    if columns.is_empty()
        && let Some(lineages) = read_lineages(table, None)
    {
        names.extend(lineages.into_iter().filter_map(|(id, lineage)| Some((id, lineage.short_name()?))));
    } else {
        let id_column = id_column(table, view);
        if columns.is_empty() {
            columns.extend(table.first_two().into_iter().find(|&column| column != id_column));
        }
        for column in columns.into_iter().rev() {
            let filled = table.all_pairs([id_column, column]).filter(|[_, name]| !is_missing(name));
            names.extend(filled.map(|[id, name]| (id.to_owned(), shortened(name))));
        }
    }
    let matches = match_features(&names.keys().cloned().collect_vec(), &view.features, view.entity);
    for (name, features) in names.values().zip(&matches.targets) {
        for &feature in features {
            view.names[feature].clone_from(name);
        }
    }
    matches.matched()
}

/// The column that names the most features; the earliest where several name as many.
fn id_column(table: &Table, view: &View) -> usize {
    let called_ids = table.header.iter().positions(|name| heads_ids(name) || ANY_ID.has(name));
    let candidates = [table.first_two()[0], 0].into_iter().chain(called_ids).unique();
    let features_named = |column: &usize| {
        let ids = table.cells(*column).unique().map(str::to_owned).collect_vec();
        std::cmp::Reverse(match_features(&ids, &view.features, view.entity).matched())
    };
    candidates.min_by_key(features_named).unwrap_or(0)
}
