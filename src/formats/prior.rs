//! Reads a prior from any of the formats that hold one.

use super::keys::{PriorKind, PriorOptions};
use super::raw_prior::RawPrior;
use super::source::Source;
use super::table::Table;
use super::taxonomy::read_lineages;
use super::{classes, edges};
use crate::account::Input;
use anyhow::{Result, ensure};

pub fn read_prior(source: Source, kind: PriorKind, options: &PriorOptions, input: &mut Input) -> Result<RawPrior> {
    if source.has_extension("gmt") {
        return Ok(classes::read_gmt(&*source.into_grid()?));
    }
    if source.has_extension("sif") {
        return Ok(edges::read_sif(&*source.into_grid()?, kind, input));
    }
    let table = Table::read(source, input)?;
    let given = options.columns.iter().map(|name| table.column(name)).collect::<Result<Vec<_>>>()?;
    ensure!(matches!(given.len(), 0 | 2 | 3), "`columns` names two id columns, and may add a weight column");
    let given_pair = given.first_chunk().copied();
    let named_ends = edges::named_ends(&table);
    let is_network = kind != PriorKind::Mechanism && named_ends.is_some();
    if !is_network && let Some(lineages) = read_lineages(&table, given_pair) {
        return Ok(classes::from_lineages(&lineages, options.rank, input));
    }
    ensure!(options.rank.is_none(), "`rank` is for a taxonomy, and this file has no lineages. Remove it");
    if kind == PriorKind::Mechanism {
        return classes::read(table, given_pair, input);
    }
    let ends = given_pair.or(named_ends);
    if options.labels.is_some() || (ends.is_none() && edges::is_square(&table)) {
        return edges::read_square(table, kind, options, input);
    }
    let weight = given.get(2).copied();
    edges::read_list(table, kind, ends, weight, input)
}
