//! Matrices with one row a line: which columns hold ids, annotations and values, as far as the file alone tells.

use super::keys::MatrixOptions;
use super::labelled::{Annotation, Labelled};
use super::numbers::{Decimal, is_bound, is_number};
use super::pattern::Pattern;
use super::table::{Table, line_numbers};
use super::values::{self, Parsed, Role};
use super::vocabulary::{self, ABOUT_FEATURES, ANY_ID, TOTAL, heads_annotation, heads_ids, is_row_numbers, stem};
use crate::account::Input;
use crate::wording::examples;
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use std::collections::{BTreeMap, HashSet};

/// Enough rows to tell a column of text from one of numbers.
const ROWS_SAMPLED: usize = 30;
/// A block of columns is the matrix, and the rest annotations, when it is this many times as wide as they.
const DOMINANCE: usize = 3;

pub fn read(table: &mut Table, options: &MatrixOptions, input: &mut Input) -> Result<Labelled> {
    drop_closing_remarks(table, input);
    ensure!(!table.body.is_empty(), "the file has a header and no rows");
    let is_text = text_columns(table);
    let id = match &options.id_column {
        Some(name) => table.column(name).context("id_column")?,
        None => id_column(table, &is_text),
    };
    if id > 0 {
        table.skip_rows(id, input);
    }
    let chosen = chosen_columns(table, options)?;
    let mut roles = roles(table, id, &is_text, chosen.as_ref());
    for column in options.keep.iter().flat_map(|pattern| table.matching(pattern)) {
        if chosen.is_none() && column != id && !is_text[column] && !table.is_skipped(column) {
            roles[column] = Role::Value;
        }
    }
    ensure_header(table, id, &roles)?;

    let mut matrix = without_text(table, values::read(table, &roles)?, chosen.is_some())?;
    if let Some(chosen) = &chosen {
        let read = chosen.iter().filter(|(column, _)| roles[**column] == Role::Value);
        matrix.columns.ids = read.map(|(_, id)| id.clone()).collect();
        matrix.columns.is_certain = true;
    }
    let ignored = roles.iter().positions(|&role| role == Role::Ignored);
    input.count("columns skipped", ignored.map(|column| &table.header[column]));
    if id > 0 {
        input.notes.push(format!("the ids are in the column `{}` (setting: id_column)", table.header[id]));
    }
    matrix.rows.annotations.extend(numbers_after_row_numbers(table, id, &roles, &matrix.rows.ids));
    Ok(matrix)
}

/// Whether these are ids or values, only the study's other files can tell, so they are read as both.
fn numbers_after_row_numbers(table: &Table, id: usize, roles: &[Role], ids: &[String]) -> Option<Annotation> {
    if roles.get(id + 1) != Some(&Role::Value) || !vocabulary::counts_up(ids) {
        return None;
    }
    let cells = table.cells(id + 1).collect_vec();
    let could_be_ids = cells.len() == ids.len() && vocabulary::are_distinct_whole_numbers(&cells);
    could_be_ids.then(|| Annotation::new(&table.header[id + 1], cells))
}

/// A square matrix of bare numbers, whose ids come from another file.
pub fn read_unlabelled(mut table: Table, labels: &[String]) -> Result<Labelled> {
    table.use_header_as_data();
    ensure!(
        table.height() == labels.len() && table.header.len() == labels.len(),
        "the matrix is {} x {}, but `labels` lists {} ids",
        table.height(),
        table.header.len(),
        labels.len()
    );
    table.header = labels.to_vec();
    read_by_header(&table)
}

/// A square matrix whose rows have no ids, and follow the order of its columns.
pub fn read_by_header(table: &Table) -> Result<Labelled> {
    let mut matrix = values::read_strictly(table, &vec![Role::Value; table.header.len()])?;
    matrix.rows.ids = table.header.clone();
    Ok(matrix)
}

/// A closing remark has no values, where a feature that is missing throughout says so in each cell.
fn drop_closing_remarks(table: &mut Table, input: &mut Input) {
    let grid = &table.grid;
    let remarks = table.body.iter().rev().take_while(|&&line| grid.span(line) == 1 && grid.cell(line, 0).contains(' '));
    let remarks = table.body.split_off(table.body.len() - remarks.count());
    input.count("closing remarks skipped", line_numbers(&remarks));
}

fn is_word(table: &Table, cell: &str) -> bool {
    let is_amount = is_number(cell) || is_bound(cell) || table.non_detect(cell, Decimal::Point).is_some();
    table.number(cell, Decimal::Point).is_none() && !is_amount
}

/// For each column, whether its first rows hold more words than numbers.
fn text_columns(table: &Table) -> Vec<bool> {
    let mut excess_of_words = vec![0; table.header.len()];
    for &line in table.body.iter().take(ROWS_SAMPLED) {
        for (excess, cell) in excess_of_words.iter_mut().zip(table.grid.cells(line)) {
            if is_number(cell) {
                *excess -= 1;
            } else if is_word(table, cell) {
                *excess += 1;
            }
        }
    }
    excess_of_words.into_iter().map(|excess| excess > 0).collect()
}

/// The layout's id column, or the first, unless that holds row numbers, positions or measurements.
fn id_column(table: &Table, is_text: &[bool]) -> usize {
    if let Some(name) = table.layout.and_then(|layout| layout.id_column.as_ref()) {
        return table.named(name).unwrap_or(0);
    }
    let name = &table.header[0];
    let cells = table.cells(0).collect_vec();
    let is_numbering = is_row_numbers(name, &cells);
    if is_numbering && table.header.get(1).is_some_and(|name| heads_ids(name)) {
        return 1;
    }
    let says_what_it_counts = heads_ids(name) && !name.eq_ignore_ascii_case("id");
    let counts_rows = is_numbering || (vocabulary::counts_up(&cells) && !says_what_it_counts);
    let is_position = ABOUT_FEATURES.has(name) && !cells.iter().all_unique();
    if counts_rows || is_position {
        // Repeats are no reason to prefer row numbers, but they are to prefer a column that is called an id.
        let least_distinct = if heads_ids(name) { cells.len() } else { cells.len() / 2 + 1 };
        return later_id_column(table, is_text, least_distinct).unwrap_or(0);
    }
    id_column_after_values(table, is_text, &cells).unwrap_or(0)
}

/// The ids come after the values where the table starts with two columns of plain numbers.
fn id_column_after_values(table: &Table, is_text: &[bool], first_cells: &[&str]) -> Option<usize> {
    let is_measured = |column: usize| {
        let name = &table.header[column];
        !is_text[column] && !name.is_empty() && !heads_ids(name) && !ABOUT_FEATURES.has(name)
    };
    let starts_with_values = table.header.len() > 1 && is_measured(0) && (is_measured(1) || table.header.len() == 2);
    if !starts_with_values {
        return None;
    }
    let later = later_id_column(table, is_text, first_cells.len() / 2 + 1)?;
    let has_fractions = first_cells.iter().any(|cell| cell.contains(['.', ',']) && is_number(cell));
    (has_fractions || heads_ids(&table.header[later])).then_some(later)
}

/// Of the columns after the first that have enough distinct cells: one that is called an id, or else one of text.
fn later_id_column(table: &Table, is_text: &[bool], least_distinct: usize) -> Option<usize> {
    let is_distinct = |&column: &usize| {
        !table.is_skipped(column)
            && table.cells(column).filter(|cell| !cell.is_empty()).unique().count() >= least_distinct
    };
    let called_ids = (1..table.header.len()).filter(|&column| heads_ids(&table.header[column]));
    let of_text = (1..table.header.len()).filter(|&column| is_text[column]);
    called_ids.chain(of_text).find(is_distinct)
}

/// The columns that the user or the layout says are samples, each with its sample's id.
fn chosen_columns(table: &Table, options: &MatrixOptions) -> Result<Option<BTreeMap<usize, String>>> {
    let mut chosen = BTreeMap::new();
    for pattern in &options.sample_columns {
        let columns = table.matching(pattern);
        if columns.is_empty() {
            return Err(table.no_such_column(&pattern.to_string()).context("sample_columns"));
        }
        chosen.extend(columns.into_iter().map(|column| (column, table.header[column].clone())));
    }
    Ok(if chosen.is_empty() { chosen_by_layout(table) } else { Some(chosen) })
}

/// Those of the layout's first pattern that matches any column.
fn chosen_by_layout(table: &Table) -> Option<BTreeMap<usize, String>> {
    let layout = table.layout?;
    for pattern in &layout.sample_columns {
        let mut chosen = BTreeMap::new();
        for (column, name) in table.header.iter().enumerate() {
            if !Pattern::any_matches(&layout.skip_columns, name)
                && let Some(sample) = pattern.capture(name)
            {
                chosen.insert(column, sample.to_owned());
            }
        }
        if !chosen.is_empty() {
            return Some(chosen);
        }
    }
    None
}

fn roles(table: &Table, id: usize, is_text: &[bool], chosen: Option<&BTreeMap<usize, String>>) -> Vec<Role> {
    let skipped_by_layout = table.layout.map_or(&[][..], |layout| &layout.skip_columns);
    let mut roles = Vec::with_capacity(table.header.len());
    for (column, name) in table.header.iter().enumerate() {
        let role = if column == id {
            Role::Id
        } else if table.is_skipped(column) {
            Role::Ignored
        } else if chosen.is_some_and(|chosen| chosen.contains_key(&column)) {
            Role::Value
        } else if Pattern::any_matches(skipped_by_layout, name) {
            Role::Ignored
        } else if is_text[column]
            || table.layout.is_some_and(|layout| layout.describes_rows(name))
            || heads_ids(name)
            || (column == 0 && vocabulary::counts_up(&table.cells(0).collect_vec()))
        {
            Role::Annotation
        } else if table.has_row_numbers(column) {
            if column < id { Role::Annotation } else { Role::Ignored }
        } else if chosen.is_some() {
            Role::Ignored
        } else {
            Role::Value
        };
        roles.push(role);
    }
    if chosen.is_none() {
        ignore_totals(table, &mut roles);
        keep_main_block(table, is_text, &mut roles);
    }
    roles
}

fn ignore_totals(table: &Table, roles: &mut [Role]) {
    let values = roles.iter().positions(|&role| role == Role::Value).collect_vec();
    let is_total = |column: &&usize| TOTAL.has(&table.header[**column]);
    for &column in values.iter().take_while(is_total).chain(values.iter().rev().take_while(is_total)) {
        roles[column] = Role::Ignored;
    }
}

/// A few numbers that stand among the columns of text, as in `id, age, sex, M1, M2, ...`, are annotations too.
fn keep_main_block(table: &Table, is_text: &[bool], roles: &mut [Role]) {
    let columns = (0..roles.len()).collect_vec();
    let blocks = columns.split(|&column| is_text[column] && roles[column] != Role::Ignored);
    let blocks = blocks.map(|block| block.iter().copied().filter(|&column| roles[column] == Role::Value).collect_vec());
    let mut blocks = blocks.sorted_by_key(Vec::len).collect_vec();
    let main = blocks.pop().unwrap_or_default();
    let others = blocks.concat();
    if others.is_empty() || DOMINANCE * others.len() > main.len() {
        return;
    }
    let main_stems: HashSet<String> = main.iter().map(|&column| stem(&table.header[column])).collect();
    for column in others.into_iter().filter(|&column| !main_stems.contains(&stem(&table.header[column]))) {
        roles[column] = Role::Annotation;
    }
}

fn ensure_header(table: &Table, id: usize, roles: &[Role]) -> Result<()> {
    let names = roles.iter().positions(|&role| role == Role::Value).map(|column| &table.header[column]).collect_vec();
    ensure!(
        !names.is_empty(),
        "no column holds numbers. A matrix has a header of sample ids, then one feature a row, with tabs or commas \
         between cells. If other lines stand above the header, say how many with skip_lines = N"
    );
    // QIIME's sample ids can look like decimals, but then the corner says what the rows are.
    let corner = &table.header[id];
    let has_corner = corner.is_empty() || ANY_ID.has(corner) || heads_ids(corner);
    let are_numbers = names.iter().all(|name| is_number(name));
    ensure!(
        has_corner || !are_numbers || names.len() > 1,
        "the file has one column of numbers and no header, as HTSeq writes for one sample. Name all samples' files \
         with a `*` for the sample, as in file = \"counts/*.txt\""
    );
    // Whole numbers are common as sample ids; counts give themselves away by repeating or by HTSeq's last row.
    let ends_as_htseq = table.cells(id).last().is_some_and(|last| last.ends_with("alignment_not_unique"));
    let are_counts = !names.iter().all_unique() || (ends_as_htseq && stem(corner) != *corner);
    ensure!(
        has_corner || !are_numbers || !(are_counts || names.iter().all(|name| name.contains(['.', ',']))),
        "the first line holds numbers ({}) where sample ids should be. Add a header line that starts with `id`",
        examples(names)
    );
    Ok(())
}

/// Makes annotations of the rows and columns that hold only text, or hold some and are named as annotations are.
/// Any other text among the values is an error.
fn without_text(table: &Table, parsed: Parsed, columns_are_certain: bool) -> Result<Labelled> {
    let Parsed { mut matrix, value_columns, strays } = parsed;
    if strays.iter().all(Vec::is_empty) {
        return Ok(matrix);
    }
    let cell = |row: usize, j: usize| table.grid.cell(table.body[row], value_columns[j]);
    let is_text_row = |i: usize| {
        let Some(&j) = strays[i].first().filter(|_| value_columns.len() > 1) else { return false };
        let has_no_number = matrix.values.row(i).iter().all(|value| value.is_nan()) && is_word(table, cell(i, j));
        has_no_number || heads_annotation(&matrix.rows.ids[i])
    };
    let text_rows = (0..strays.len()).map(is_text_row).collect_vec();
    // For each column with text in another row, the first such row.
    let mut first_strays = BTreeMap::new();
    for row in (0..strays.len()).filter(|&row| !text_rows[row]) {
        for &j in &strays[row] {
            first_strays.entry(j).or_insert(row);
        }
    }
    let is_text_column = |j: usize, row: usize| {
        let has_no_number = matrix.values.column(j).all(f32::is_nan) && is_word(table, cell(row, j));
        !columns_are_certain && (has_no_number || heads_annotation(&matrix.columns.ids[j]))
    };
    let errors = first_strays.iter().filter(|&(&j, &row)| !is_text_column(j, row));
    if let Some((&j, &row)) = errors.min_by_key(|(_, row)| **row) {
        return Err(values::not_a_number(table, table.body[row], value_columns[j]));
    }

    for &j in first_strays.keys() {
        matrix.rows.annotations.push(Annotation::new(&matrix.columns.ids[j], table.cells(value_columns[j])));
    }
    for row in text_rows.iter().positions(|&is_text| is_text) {
        let cells = table.grid.cells(table.body[row]).collect_vec();
        let name = &matrix.rows.ids[row];
        matrix.columns.annotations.push(Annotation::new(name, value_columns.iter().map(|&column| cells[column])));
    }
    matrix.remove_rows(|i| text_rows[i]);
    matrix.remove_columns(|j| first_strays.contains_key(&j));
    Ok(matrix)
}
