//! Features in classes: drug mechanisms, gene sets (GMT) and microbial taxonomies.

use super::grid::Grid;
use super::intern;
use super::lineage::{Lineage, Rank};
use super::numbers::is_missing;
use super::raw_prior::RawPrior;
use super::source::Source;
use super::table::Table;
use super::taxonomy::read_lineages;
use crate::account::Input;
use crate::biology::{Membership, Relations};
use anyhow::{Result, ensure};
use indexmap::IndexSet;
use itertools::Itertools;

const FEATURE: [&str; 9] = ["pertiname", "drugname", "drug", "featureid", "feature", "otuid", "gene", "id", "name"];
const CLASS: [&str; 7] = ["mechanism", "moa", "mechanismofaction", "targetpathway", "class", "pathway", "group"];
/// GDSC's labels for drugs that have nothing in common.
const NO_CLASS: [&str; 4] = ["other", "other, kinases", "unclassified", "unknown"];

fn collect<'a>(memberships: impl Iterator<Item = (&'a str, String)>) -> RawPrior {
    let mut ids = IndexSet::new();
    let members = memberships.map(|(id, class)| Membership { class, feature: intern(&mut ids, id) }).collect();
    let ids = ids.into_iter().map(str::to_owned).collect();
    RawPrior { ids, relations: Relations::Mechanism(members), scale: 1.0, columns: None }
}

fn collect_rows(rows: Vec<(&str, Vec<String>)>, input: &mut Input) -> RawPrior {
    input.count("rows without a class", rows.iter().filter(|(_, classes)| classes.is_empty()).map(|(id, _)| id));
    collect(rows.into_iter().flat_map(|(id, classes)| classes.into_iter().map(move |class| (id, class))))
}

/// Each line is a set's name, its description and its members.
pub fn read_gmt(grid: &Grid) -> RawPrior {
    collect(grid.lines().iter().flat_map(|&line| {
        grid.cells(line).skip(2).filter(|id| !id.is_empty()).map(move |id| (id, grid.cell(line, 0).to_owned()))
    }))
}

/// Whether the file's name or header says that it puts features in classes.
pub fn lists_classes(source: Source, input: &mut Input) -> Result<bool> {
    if source.has_extension("gmt") {
        return Ok(true);
    }
    let table = Table::read(source, input)?;
    Ok(table.find(&CLASS).is_some() || read_lineages(&table, None).is_some())
}

/// Without `rank`, the class is the genus or else the family: higher ranks join microbes that have little in common.
pub fn from_lineages(lineages: &[(String, Lineage)], rank: Option<Rank>, input: &mut Input) -> RawPrior {
    let class = |lineage: &Lineage| match rank {
        Some(rank) => lineage.taxon(rank),
        None => lineage.taxon(Rank::Genus).or_else(|| lineage.taxon(Rank::Family)),
    };
    let rows = lineages.iter().map(|(id, lineage)| (id.as_str(), class(lineage).into_iter().collect()));
    collect_rows(rows.collect(), input)
}

pub fn read(mut table: Table, given: Option<[usize; 2]>, input: &mut Input) -> Result<RawPrior> {
    ensure!(table.header.len() >= 2, "a table of mechanisms needs two columns: the feature and its class");
    let [first, second] = table.first_two();
    let named_feature = table.find(&FEATURE);
    let named_class = table.find(&CLASS);
    if given.is_none() && named_feature.is_none() && named_class.is_none() && first == 0 {
        table.use_header_as_data();
    }
    let feature = named_feature.unwrap_or(if named_class == Some(first) { second } else { first });
    let class = named_class.unwrap_or(if feature == first { second } else { first });
    let columns = given.unwrap_or([feature, class]);
    let is_class = |class: &&str| {
        !is_missing(class) && !table.is_declared_missing(class) && !NO_CLASS.contains(&class.to_lowercase().as_str())
    };
    let classes = |cell: &str| {
        cell.split('|').map(str::trim).filter(is_class).map(|class| class.split_whitespace().join(" ")).collect()
    };
    let prior = collect_rows(table.pairs(columns).map(|[id, cell]| (id, classes(cell))).collect(), input);
    Ok(RawPrior { columns: Some(columns.map(|column| table.header[column].clone())), ..prior })
}
