//! Prior networks: link lists (GENIE3, GRNBoost2, TRRUST, CollecTRI, STRING), SIF and square matrices.

use super::grid::Line;
use super::keys::MatrixOptions;
use super::lineage::Rank;
use super::numbers::{is_missing, is_number};
use super::raw_prior::RawPrior;
use super::source::Source;
use super::table::{Table, line_numbers};
use super::taxonomy::read_lineages;
use super::{classes, wide};
use crate::account::Input;
use crate::biology::{Edge, Relations};
use anyhow::{Context, Result, ensure};
use indexmap::IndexSet;
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PriorKind {
    #[default]
    Regulation,
    Similarity,
    #[serde(alias = "taxonomy")]
    Mechanism,
}

#[derive(Default)]
pub struct PriorOptions {
    /// The two id columns (or the feature and its class), then the weight.
    pub columns: Vec<String>,
    /// The ids of a square matrix that has none.
    pub labels: Option<Vec<String>>,
    /// Of a taxonomy's classes.
    pub rank: Option<Rank>,
}

const SOURCE: [&str; 16] = [
    "sourcegenesymbol",
    "officialsymbolinteractora",
    "preferrednamea",
    "source",
    "regulatorygene",
    "regulator",
    "tf",
    "protein1",
    "node1",
    "gene1",
    "genea",
    "drug1",
    "from",
    "feature1",
    "id1",
    "mirna1",
];
const TARGET: [&str; 14] = [
    "targetgenesymbol",
    "officialsymbolinteractorb",
    "preferrednameb",
    "target",
    "targetgene",
    "protein2",
    "node2",
    "gene2",
    "geneb",
    "drug2",
    "to",
    "feature2",
    "id2",
    "mirna2",
];
/// Two ids and a weight.
const WIDEST_LIST: usize = 3;
const CELLS_SAMPLED: usize = 40;
const WEIGHT: [&str; 6] = ["weight", "importance", "combinedscore", "score", "similarity", "correlation"];
const SIGN: [&str; 6] = ["mor", "sign", "mode", "modeofregulation", "effect", "regulation"];

#[derive(Default)]
struct Collector<'a> {
    ids: IndexSet<&'a str>,
    edges: Vec<Edge>,
}

impl<'a> Collector<'a> {
    /// A negative weight is a positive one with a sign.
    fn add(&mut self, ends: [&'a str; 2], weight: f32, sign: i8) {
        let [source, target] = ends.map(|id| self.ids.insert_full(id).0);
        self.edges.push(Edge { source, target, weight: weight.abs(), sign: if weight < 0.0 { -1 } else { sign } });
    }

    fn finish(self, kind: PriorKind, scale: f32) -> RawPrior {
        let relations = if kind == PriorKind::Regulation { Relations::Regulation } else { Relations::Similarity };
        let ids = self.ids.into_iter().map(str::to_owned).collect();
        RawPrior { ids, relations: relations(self.edges), scale, columns: None }
    }
}

pub fn read_prior(source: Source, kind: PriorKind, options: &PriorOptions, input: &mut Input) -> Result<RawPrior> {
    if source.has_extension("gmt") {
        return Ok(classes::read_gmt(&*source.into_grid()?));
    }
    if source.has_extension("sif") {
        let grid = source.into_grid()?;
        let mut collector = Collector::default();
        for &line in grid.lines() {
            let targets = grid.cells(line).skip(2).filter(|cell| !cell.is_empty());
            targets.for_each(|target| collector.add([grid.cell(line, 0), target], 1.0, sign_of(grid.cell(line, 1))));
        }
        input.count(
            "nodes without an edge",
            grid.lines().iter().filter(|&&line| grid.span(line) < 3).map(|&line| grid.cell(line, 0)),
        );
        return Ok(collector.finish(kind, 1.0));
    }
    let table = Table::read(source, input)?;
    let mut given = options.columns.iter().map(|name| table.column(name)).collect::<Result<Vec<_>>>()?;
    ensure!(matches!(given.len(), 0 | 2 | 3), "`columns` names two id columns, and may add a weight column");
    let given_pair = given.first_chunk().copied();
    let is_network = kind != PriorKind::Mechanism && table.find(&SOURCE).is_some() && table.find(&TARGET).is_some();
    if !is_network && let Some(lineages) = read_lineages(&table, given_pair) {
        return Ok(classes::from_lineages(&lineages, options.rank, input));
    }
    ensure!(options.rank.is_none(), "`rank` is for a taxonomy, and this file has no lineages. Remove it");
    if kind == PriorKind::Mechanism {
        return classes::read(table, given_pair, input);
    }
    if given.is_empty() {
        given.extend(table.find(&SOURCE).zip(table.find(&TARGET)).into_iter().flat_map(<[usize; 2]>::from));
    }
    if options.labels.is_some() || (given.is_empty() && is_square(&table)) {
        return read_square(table, kind, options, input);
    }
    read_list(table, kind, &given, input)
}

/// A matrix has the same ids along both sides, or else as many rows as columns, and numbers in them.
fn is_square(table: &Table) -> bool {
    if table.header.len() <= WIDEST_LIST {
        return false;
    }
    let names: HashSet<String> = table.header.iter().map(|name| name.to_lowercase()).collect();
    let first_cells = table.cells(table.first_two()[0]).take(table.header.len()).map(str::to_lowercase);
    let shared_ids = first_cells.filter(|id| names.contains(id)).unique().count();
    let holds_numbers =
        table.pairs([1, 2]).flatten().take(CELLS_SAMPLED).all(|cell| is_number(cell) || is_missing(cell));
    let has_square_shape = table.header.len().abs_diff(table.height()) <= 1;
    (2 * shared_ids > table.header.len() && 2 * shared_ids > table.height()) || (has_square_shape && holds_numbers)
}

fn sign_of(cell: &str) -> i8 {
    let word = cell.to_lowercase();
    if ["activat", "stimulat", "up", "positive"].iter().any(|start| word.starts_with(start)) || word == "+" {
        1
    } else if ["repress", "inhibit", "down", "negative"].iter().any(|start| word.starts_with(start)) || word == "-" {
        -1
    } else {
        word.replace(',', ".").parse::<f32>().map_or(0, |number| i8::from(number > 0.0) - i8::from(number < 0.0))
    }
}

/// Where a list of edges keeps their signs.
#[derive(Clone, Copy, PartialEq)]
enum Signs {
    Absent,
    Column(usize),
    /// OmniPath's two columns of truth values.
    Flags {
        stimulates: usize,
        inhibits: usize,
    },
}

impl Signs {
    fn of(table: &Table) -> Self {
        match (table.find(&SIGN), table.find(&["isstimulation"]), table.find(&["isinhibition"])) {
            (Some(column), ..) => Self::Column(column),
            (None, Some(stimulates), Some(inhibits)) => Self::Flags { stimulates, inhibits },
            _ => Self::Absent,
        }
    }

    fn on(self, table: &Table, line: Line) -> i8 {
        let is_set = |column: usize| matches!(table.grid.cell(line, column).to_lowercase().as_str(), "1" | "true");
        match self {
            Self::Absent => 0,
            Self::Column(column) => sign_of(table.grid.cell(line, column)),
            Self::Flags { stimulates, inhibits } => i8::from(is_set(stimulates)) - i8::from(is_set(inhibits)),
        }
    }
}

fn read_list(mut table: Table, kind: PriorKind, named: &[usize], input: &mut Input) -> Result<RawPrior> {
    ensure!(table.header.len() >= 2, "a network needs two columns of ids, with tabs or commas between them");
    // Most of BioGRID's rows have no `Score`, and the others have their own publication's.
    let is_biogrid = table.find(&["officialsymbolinteractora"]).is_some();
    let mut weight = named.get(2).copied().or(table.find(&WEIGHT).filter(|_| !is_biogrid));
    let mut signs = Signs::of(&table);
    let ends = named.first_chunk().copied().unwrap_or_else(|| table.first_two());
    if named.is_empty() && weight.is_none() {
        let third = ends[1] + 1;
        let third_name = table.header.get(third).map_or("", String::as_str);
        if is_number(table.cells(third).next().unwrap_or(third_name)) {
            weight = Some(third);
        } else if signs == Signs::Absent {
            signs = Signs::Column(third);
        }
        // A header that is not recognised and not plainly one becomes an edge that matches nothing.
        if weight.is_none() || is_number(third_name) {
            table.use_header_as_data();
        }
    }
    let grid = &table.grid;
    let mut collector = Collector::default();
    let mut unusable = Vec::new();
    let decimal = table.decimal(table.body.iter().filter_map(|&line| Some((line.number, grid.cell(line, weight?)))))?;
    for &line in &table.body {
        let ids = ends.map(|column| grid.cell(line, column));
        let cell = weight.map_or("1", |column| grid.cell(line, column));
        let number = table.number(cell, decimal).with_context(|| {
            format!(
                "line {}: the weight `{cell}` is not a number. Correct it, or name the right `columns`",
                line.number
            )
        })? as f32;
        if ids.contains(&"") || !number.is_normal() {
            unusable.push(line);
        } else {
            collector.add(ids, number, signs.on(&table, line));
        }
    }
    input.count("rows without two ids, or with a missing or zero weight", line_numbers(&unusable));
    let edges = &mut collector.edges;
    // Where weights carry the sign, as in CollecTRI, the positive ones activate.
    if signs == Signs::Absent && edges.iter().any(|edge| edge.sign < 0) {
        edges.iter_mut().filter(|edge| edge.sign == 0).for_each(|edge| edge.sign = 1);
    }
    let is_string =
        weight.is_some() && weight == table.find(&["combinedscore"]) && edges.iter().any(|edge| edge.weight > 1.0);
    let scale = if is_string { 1000.0 } else { 1.0 };
    edges.iter_mut().for_each(|edge| edge.weight /= scale);
    Ok(RawPrior { columns: Some(ends.map(|column| table.header[column].clone())), ..collector.finish(kind, scale) })
}

/// The two sides of a square matrix may differ in letter case.
fn spelt_as<'a>(ids: &'a [String], models: &'a [String]) -> Vec<&'a String> {
    let exact: HashSet<&String> = models.iter().collect();
    let by_lower_case: HashMap<String, &String> = models.iter().map(|id| (id.to_lowercase(), id)).collect();
    let respelt = |id: &'a String| exact.get(id).or(by_lower_case.get(&id.to_lowercase())).copied().unwrap_or(id);
    ids.iter().map(respelt).collect()
}

/// As pandas saves a square matrix with `index=False`.
fn lacks_row_ids(table: &Table) -> bool {
    let is_named = table.header.iter().all(|name| !name.is_empty() && !is_number(name));
    is_named && table.height() == table.header.len() && table.cells(0).all(|cell| is_number(cell) || is_missing(cell))
}

fn read_square(mut table: Table, kind: PriorKind, options: &PriorOptions, input: &mut Input) -> Result<RawPrior> {
    let matrix = match &options.labels {
        None if lacks_row_ids(&table) => wide::read_by_header(&table)?,
        None => {
            let has_ids = table.height() < table.header.len() - 1 || !table.header.iter().all(|cell| is_number(cell));
            ensure!(has_ids, "this square matrix has no ids. Name the file that lists them with labels = \"FILE\"");
            wide::read(&mut table, &MatrixOptions::default(), input)?
        }
        Some(labels) => wide::read_unlabelled(table, labels)?,
    };
    ensure!(
        matrix.rows.ids.iter().any(|id| !id.is_empty()),
        "the first column of this square matrix is empty. Put each row's id there, or remove the column"
    );
    let column_ids = spelt_as(&matrix.columns.ids, &matrix.rows.ids);
    let mut collector = Collector::default();
    for (id, row) in matrix.rows.ids.iter().zip(matrix.values.rows()) {
        let related = column_ids.iter().zip(row).filter(|(other, weight)| **other != id && weight.is_normal());
        related.for_each(|(other, &weight)| collector.add([id, other], weight, 0));
    }
    Ok(collector.finish(kind, 1.0))
}
