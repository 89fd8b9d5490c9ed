//! Chooses the column that holds a table's sample ids, by what joins the study's other files.

use super::file::quoted;
use super::joins::{Join, Keys};
use super::renaming::Renaming;
use super::sample_ids::loose_key;
use crate::formats::is_number;
use crate::formats::vocabulary::{ANY_ID, SAMPLE_ID, SUBJECT_ID, counts_up, heads_ids, is_row_numbers, plain};
use itertools::Itertools;

/// What a column's name, place and cells say for it, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// Called an id, or first, but with repeats.
    Repeating,
    RowNumber,
    /// Distinct, and nothing more.
    Distinct,
    CalledId,
    FirstNumbers,
    CalledSample,
    FirstNames,
}

pub struct Candidate {
    /// Among the columns that were offered.
    pub column: usize,
    pub standing: Standing,
    pub keys: Keys,
    ids: Vec<String>,
}

pub struct Choice<'a> {
    pub candidate: &'a Candidate,
    pub join: Join,
    /// Another column that joins as well, and would pair the rows with other samples.
    pub rival: Option<usize>,
}

fn standing(column: usize, name: &str, cells: &[String]) -> Option<Standing> {
    let is_called_id = heads_ids(name) || ANY_ID.has(name);
    if is_row_numbers(name, cells) || (counts_up(cells) && !is_called_id) {
        return Some(Standing::RowNumber);
    }
    let mut filled = cells.iter().filter(|cell| !cell.is_empty());
    let are_numbers = filled.clone().all(|cell| is_number(cell));
    let is_first = column == 0;
    let is_measurement = are_numbers && filled.clone().any(|cell| cell.contains('.'));
    if !filled.all_unique() || (is_measurement && !is_first && !is_called_id) {
        return (is_first || is_called_id).then_some(Standing::Repeating);
    }
    // cBioPortal puts the patient before the sample.
    let leads = is_first && !SUBJECT_ID.has(name);
    let standing = if leads && !are_numbers {
        Standing::FirstNames
    } else if SAMPLE_ID.has(name) && plain(name) != "run" {
        Standing::CalledSample
    } else if leads {
        Standing::FirstNumbers
    } else if is_called_id || is_first {
        Standing::CalledId
    } else {
        Standing::Distinct
    };
    Some(standing)
}

/// Those of the (name, cells) `columns` that could be ids. The first always could.
pub fn candidates<'a>(columns: impl Iterator<Item = (&'a str, &'a [String])>, renaming: &Renaming) -> Vec<Candidate> {
    let candidate = |(column, (name, cells))| {
        let standing = standing(column, name, cells)?;
        let ids = renaming.tried_on(cells);
        Some(Candidate { column, standing, keys: Keys::of(&ids), ids })
    };
    columns.enumerate().filter_map(candidate).collect()
}

/// Of the columns that join `others` about as well as any, the one of the highest standing.
pub fn choose<'a>(candidates: &'a [Candidate], others: &[&Keys]) -> Option<Choice<'a>> {
    let joins = candidates.iter().map(|candidate| candidate.keys.best_join(others)).collect_vec();
    let best = *joins.iter().max()?;
    let contends = |join: &Join| {
        !best.is_adequate || (join.is_adequate && join.is_by_name == best.is_by_name && 2 * join.count >= best.count)
    };
    let contenders = candidates.iter().zip(joins).filter(|(_, join)| contends(join)).collect_vec();
    // The earliest wins a tie.
    let &(candidate, join) =
        contenders.iter().rev().max_by_key(|(candidate, join)| (candidate.standing, join.count))?;
    let is_rival = |other: &Candidate, other_join: &Join| {
        let is_equal = other.standing == candidate.standing && other_join.count == join.count;
        let is_unexplained = candidate.standing == Standing::Distinct && other.standing == Standing::RowNumber;
        best.is_adequate && (is_equal || is_unexplained) && disagree(candidate, other)
    };
    let rival = contenders.iter().find(|(other, join)| is_rival(other, join)).map(|(other, _)| other.column);
    Some(Choice { candidate, join, rival })
}

/// Whether two columns draw on the same ids, and give most rows different ones.
fn disagree(first: &Candidate, second: &Candidate) -> bool {
    let alike = first.ids.iter().zip(&second.ids).filter(|(a, b)| loose_key(a) == loose_key(b)).count();
    2 * alike < first.ids.len() && 2 * first.keys.shared_with(&second.keys) >= first.keys.size()
}

/// The message for a choice that has a rival.
pub fn two_readings(names: [&String; 2]) -> String {
    // Only row numbers go without a name, and they come first.
    let [first, second] = names.map(|name| if name.is_empty() { "1".to_owned() } else { quoted(name) });
    format!(
        "two columns could hold the sample ids, and they pair the rows with different samples. Choose with \
         id_column = {first} or id_column = {second}"
    )
}
