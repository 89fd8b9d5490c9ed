//! Tables of each feature's lineage: in one column (QIIME, mothur) or in one for each rank (DADA2, phyloseq).

use super::lineage::{Lineage, Rank};
use super::table::Table;
use super::vocabulary::{FEATURE_ID, LINEAGES};

fn starts_with_lineage(table: &Table, column: usize) -> bool {
    table.cells(column).next().is_some_and(Lineage::is_one)
}

fn lineage_column(table: &Table) -> Option<usize> {
    let named = table.find(&LINEAGES).filter(|&column| column > 0);
    let [_, second] = table.first_two();
    named.or_else(|| starts_with_lineage(table, second).then_some(second))
}

struct RankColumn {
    rank: Rank,
    column: usize,
}

fn rank_columns(table: &Table) -> Vec<RankColumn> {
    let mut columns = Vec::new();
    for rank in Rank::ALL {
        let found =
            if rank == Rank::Kingdom { table.find(&[rank.name(), "domain"]) } else { table.find(&[rank.name()]) };
        if let Some(column) = found {
            columns.push(RankColumn { rank, column });
        }
    }
    // Chemical and drug classifications have a `class` or a `family` too.
    let is_of_organisms = columns.iter().any(|found| matches!(found.rank, Rank::Phylum | Rank::Genus));
    if is_of_organisms && columns.len() > 1 { columns } else { Vec::new() }
}

/// Each row's id and lineage, or `None` where the table is no taxonomy. `columns` may name those two.
pub fn read_lineages(table: &Table, columns: Option<[usize; 2]>) -> Option<Vec<(String, Lineage)>> {
    let found = lineage_column(table);
    if let Some([id_column, given]) = columns {
        let holds_lineages = found == Some(given) || starts_with_lineage(table, given);
        return holds_lineages.then(|| from_one_column(table, id_column, given));
    }
    let ranks = rank_columns(table);
    let is_lineage = |column: usize| found == Some(column) || ranks.iter().any(|rank| rank.column == column);
    let [first, _] = table.first_two();
    let others = (first..table.header.len()).filter(|&column| !is_lineage(column));
    let called_ids = others.clone().filter(|&column| FEATURE_ID.has(&table.header[column]));
    let id_column = called_ids.chain(others).next()?;
    match found {
        Some(column) => Some(from_one_column(table, id_column, column)),
        None if ranks.is_empty() => None,
        None => Some(from_rank_columns(table, id_column, &ranks)),
    }
}

fn from_one_column(table: &Table, id_column: usize, column: usize) -> Vec<(String, Lineage)> {
    let has_header = !table.header.get(column).is_some_and(|name| Lineage::is_one(name));
    let rows = table.all_pairs([id_column, column]).skip(usize::from(has_header));
    rows.map(|[id, lineage]| (id.to_owned(), Lineage::parse(lineage))).collect()
}

fn from_rank_columns(table: &Table, id_column: usize, ranks: &[RankColumn]) -> Vec<(String, Lineage)> {
    let mut lineages = Vec::new();
    for &line in &table.body {
        let cells = ranks.iter().map(|&RankColumn { rank, column }| (rank, table.grid.cell(line, column)));
        lineages.push((table.grid.cell(line, id_column).to_owned(), Lineage::from_ranks(cells)));
    }
    lineages
}
