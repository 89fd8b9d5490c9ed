//! Decides which side of each matrix holds the samples.
//!
//! The side that joins the sample tables, or the samples of a matrix that is already decided, holds them. Where
//! nothing is decided yet, one matrix is decided by which of its sides it shares and what its ids look like.

use super::id_columns::{self, Candidate, Choice, Standing};
use super::joins::{Join, Keys};
use super::looks::Look;
use super::view_file::ViewFile;
use crate::formats::vocabulary::{FEATURE_ID, SAMPLE_ID, SUBJECT_ID, heads_annotation, plain};
use crate::formats::{Axis, Labelled, Labels, has_digit};
use itertools::Itertools;
use std::cmp::Ordering;

/// Every list in one matrix that could be its sample ids.
pub struct Sides {
    columns: Vec<Candidate>,
    /// Empty where the rows are known to be features.
    rows: Vec<Candidate>,
}

#[derive(Clone, Copy)]
pub struct Placement {
    pub samples_as: Axis,
    /// 0 for the side's own ids, and then its annotations.
    pub id_column: usize,
    pub rival: Option<usize>,
}

impl Sides {
    pub fn of(file: &ViewFile) -> Self {
        let candidates = |labels: &Labels| {
            // Two tables of metabolites both have `mz`, which does not make it a sample.
            let describes = |id: &&String| !has_digit(id) && heads_annotation(id);
            let ids = labels.ids.iter().map(|id| if describes(&id) { String::new() } else { id.clone() }).collect_vec();
            let annotations = labels.annotations.iter().filter(|_| file.spec.id_column.is_none());
            let others = annotations.map(|column| (column.name.as_str(), &column.cells[..]));
            id_columns::candidates(std::iter::once((labels.title.as_str(), &ids[..])).chain(others), &file.renaming)
        };
        let rows = if file.matrix.oriented { Vec::new() } else { candidates(&file.matrix.rows) };
        Self { columns: candidates(&file.matrix.columns), rows }
    }

    /// The lists that another file may be joined to. Row numbers count only where a side has nothing else.
    pub fn keys(&self) -> impl Iterator<Item = &Keys> {
        let candidates = self.columns.iter().chain(&self.rows);
        candidates.filter(|list| list.column == 0 || list.standing != Standing::RowNumber).map(|list| &list.keys)
    }

    fn side(&self, axis: Axis) -> &[Candidate] {
        if axis == Axis::Rows { &self.rows } else { &self.columns }
    }

    fn keys_of(&self, placement: Placement) -> Option<&Keys> {
        let mut side = self.side(placement.samples_as).iter();
        side.find(|list| list.column == placement.id_column).map(|list| &list.keys)
    }

    pub fn join(&self, axis: Axis, others: &[&Keys]) -> Join {
        id_columns::choose(self.side(axis), others).map(|choice| choice.join).unwrap_or_default()
    }

    /// The side's own ids stay unless another list joins.
    fn place(&self, samples_as: Axis, others: &[&Keys]) -> Placement {
        let choice = id_columns::choose(self.side(samples_as), others).filter(|choice| choice.join.is_adequate);
        let id_column = choice.as_ref().map_or(0, |choice| choice.candidate.column);
        Placement { samples_as, id_column, rival: choice.and_then(|choice| choice.rival) }
    }
}

/// `None` for a matrix that can be read either way. `listed` are the ids of the sample tables.
pub fn decide(files: &[ViewFile], sides: &[Sides], listed: &[&Keys]) -> Vec<Option<Placement>> {
    let mut search = Search { files, sides, listed, placements: vec![None; files.len()] };
    while search.place_one_by_known_samples() || search.place_one_by_itself() {}
    search.placements
}

/// Each matrix that is placed is evidence for the next.
struct Search<'a> {
    files: &'a [ViewFile],
    sides: &'a [Sides],
    listed: &'a [&'a Keys],
    placements: Vec<Option<Placement>>,
}

impl<'a> Search<'a> {
    fn undecided(&self) -> Vec<usize> {
        self.placements.iter().positions(Option::is_none).collect()
    }

    /// The ids of the sample tables and of the matrices that are placed.
    fn known_samples(&self) -> Vec<&'a Keys> {
        let mut known = self.listed.to_vec();
        for (sides, placement) in self.sides.iter().zip(&self.placements) {
            if let Some(placement) = *placement {
                known.extend(sides.keys_of(placement));
            }
        }
        known
    }

    /// Every list that may hold samples, apart from those of matrix `v`.
    fn possible_samples(&self, v: usize) -> Vec<&'a Keys> {
        let mut possible = Vec::new();
        for (other, sides) in self.sides.iter().enumerate().filter(|&(other, _)| other != v) {
            match self.placements[other] {
                Some(placement) => possible.extend(sides.keys_of(placement)),
                None => possible.extend(sides.keys()),
            }
        }
        possible.extend(self.listed);
        possible
    }

    /// Whether there was one to place.
    fn place_one_by_known_samples(&mut self) -> bool {
        let known = self.known_samples();
        for v in self.undecided() {
            if let Some(axis) = by_known_samples(&self.files[v].matrix, &self.sides[v], &known) {
                self.placements[v] = Some(self.sides[v].place(axis, &known));
                return true;
            }
        }
        false
    }

    /// Whether there was one to place. Those whose format says where the samples are go first.
    fn place_one_by_itself(&mut self) -> bool {
        let mut undecided = self.undecided();
        undecided.sort_by_key(|&v| !self.files[v].matrix.oriented);
        for v in undecided {
            let others = self.possible_samples(v);
            if let Some(axis) = by_itself(&self.files[v], &self.sides[v], &others) {
                self.placements[v] = Some(self.sides[v].place(axis, &others));
                return true;
            }
        }
        false
    }
}

/// Which of two joins is of the better kind, whatever their counts.
fn compare_kinds(rows: Join, columns: Join) -> Ordering {
    let kind = |join: Join| (join.is_adequate, join.is_by_name, join.count > 0);
    kind(rows).cmp(&kind(columns))
}

fn by_known_samples(matrix: &Labelled, sides: &Sides, known: &[&Keys]) -> Option<Axis> {
    let columns = id_columns::choose(&sides.columns, known)?;
    let Some(rows) = id_columns::choose(&sides.rows, known).filter(|rows| rows.join.is_adequate) else {
        return columns.join.is_adequate.then_some(Axis::Columns);
    };
    let share = |choice: &Choice| choice.join.count as f64 / choice.candidate.keys.size() as f64;
    Some(match compare_kinds(rows.join, columns.join) {
        Ordering::Greater => Axis::Rows,
        Ordering::Less => Axis::Columns,
        Ordering::Equal if rows.candidate.standing == Standing::RowNumber => Axis::Columns,
        Ordering::Equal => {
            hint(matrix).unwrap_or(if share(&rows) > share(&columns) { Axis::Rows } else { Axis::Columns })
        }
    })
}

fn by_itself(file: &ViewFile, sides: &Sides, others: &[&Keys]) -> Option<Axis> {
    let matrix = &file.matrix;
    if matrix.oriented {
        return Some(Axis::Columns);
    }
    let rows = sides.join(Axis::Rows, others);
    let columns = sides.join(Axis::Columns, others);
    let rows_are_only_numbered = sides.rows.iter().all(|list| list.standing == Standing::RowNumber);
    let is_plainly_turned =
        Look::of(&matrix.rows.ids) == Look::Samples && Look::of(&matrix.columns.ids) == Look::Features;
    match compare_kinds(rows, columns) {
        Ordering::Less => Some(if is_plainly_turned { Axis::Rows } else { Axis::Columns }),
        // Shared rows may be the genes of two cohorts that have no sample in common.
        Ordering::Greater => hint(matrix).or(SAMPLE_ID.has(&matrix.rows.title).then_some(Axis::Rows)),
        Ordering::Equal => {
            // Features mostly outnumber samples, and a prior would be refused if these were no features.
            let is_usual = matrix.rows.ids.len() > matrix.columns.ids.len() || !file.spec.priors.is_empty();
            hint(matrix).or((columns.count == 0 || rows_are_only_numbered || is_usual).then_some(Axis::Columns))
        }
    }
}

/// Where the samples are, going by the look of the ids or else by the corner cell.
fn hint(matrix: &Labelled) -> Option<Axis> {
    let corner = &matrix.rows.title;
    // Xena and MetaboAnalyst write `sample` in the corner to name the header.
    let names_header = matches!(plain(corner).as_str(), "sample" | "samples");
    match Look::of(&matrix.rows.ids).cmp(&Look::of(&matrix.columns.ids)) {
        Ordering::Greater => Some(Axis::Rows),
        Ordering::Less => Some(Axis::Columns),
        Ordering::Equal if FEATURE_ID.has(corner) => Some(Axis::Columns),
        Ordering::Equal => ((SAMPLE_ID.has(corner) || SUBJECT_ID.has(corner)) && !names_header).then_some(Axis::Rows),
    }
}
