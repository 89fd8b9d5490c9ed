//! Tables of each feature's lineage: in one column (QIIME, mothur) or in one for each rank (DADA2, phyloseq).

use super::lineage::{Lineage, Rank};
use super::table::Table;
use super::vocabulary::{FEATURE_ID, LINEAGES};
use itertools::Itertools;

fn lineage_column(table: &Table) -> Option<usize> {
    let named = table.find(&LINEAGES).filter(|&column| column > 0);
    let [_, second] = table.first_two();
    named.or_else(|| table.cells(second).next().is_some_and(Lineage::is_one).then_some(second))
}

fn rank_columns(table: &Table) -> Vec<(Rank, usize)> {
    let column =
        |rank: Rank| table.find(&[rank.name()]).or_else(|| table.find(&["domain"]).filter(|_| rank == Rank::Kingdom));
    let columns = Rank::ALL.into_iter().filter_map(|rank| Some((rank, column(rank)?))).collect_vec();
    // Chemical and drug classifications have a `class` or a `family` too.
    let is_of_organisms = columns.iter().any(|(rank, _)| matches!(rank, Rank::Phylum | Rank::Genus));
    if is_of_organisms && columns.len() > 1 { columns } else { Vec::new() }
}

/// Each row's id and lineage, or `None` where the table is no taxonomy. `columns` may name those two.
pub fn read_lineages(table: &Table, columns: Option<[usize; 2]>) -> Option<Vec<(String, Lineage)>> {
    let ranks = rank_columns(table);
    let found = lineage_column(table);
    let is_lineage = |column: usize| found == Some(column) || ranks.iter().any(|&(_, rank)| rank == column);
    let others = (table.first_two()[0]..table.header.len()).filter(|&column| !is_lineage(column));
    let called_ids = others.clone().filter(|&column| FEATURE_ID.has(&table.header[column]));
    let id_column = columns.map(|[id, _]| id).or_else(|| called_ids.chain(others).next())?;
    let given = columns.map(|[_, lineage]| lineage);
    let given_lineage = given.filter(|&column| table.cells(column).next().is_some_and(Lineage::is_one));
    if let Some(column) = given_lineage.or(found).filter(|&column| given.is_none_or(|given| given == column)) {
        let has_header = !table.header.get(column).is_some_and(|name| Lineage::is_one(name));
        let rows = table.all_pairs([id_column, column]).skip(usize::from(has_header));
        return Some(rows.map(|[id, lineage]| (id.to_owned(), Lineage::parse(lineage))).collect());
    }
    if ranks.is_empty() || given.is_some() {
        return None;
    }
    let row = |&line| {
        let cells = ranks.iter().map(|&(rank, column)| (rank, table.grid.cell(line, column)));
        (table.grid.cell(line, id_column).to_owned(), Lineage::from_ranks(cells))
    };
    Some(table.body.iter().map(row).collect())
}
