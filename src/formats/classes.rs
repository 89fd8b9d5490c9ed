//! Features in classes: drug mechanisms, gene sets (GMT) and microbial taxonomies.

use super::grid::Grid;
use super::numbers::is_missing;
use super::{RawPrior, Source, Table};
use crate::study::{Input, Membership, Relations};
use anyhow::{Result, ensure};
use indexmap::IndexSet;

const FEATURE: [&str; 9] = ["pertiname", "drugname", "drug", "featureid", "feature", "otuid", "gene", "id", "name"];
const CLASS: [&str; 7] = ["mechanism", "moa", "mechanismofaction", "targetpathway", "class", "pathway", "group"];
const LINEAGE: [&str; 3] = ["taxon", "taxonomy", "lineage"];
/// GDSC's labels for drugs that have nothing in common.
const NO_CLASS: [&str; 4] = ["other", "other, kinases", "unclassified", "unknown"];

fn collect<'a>(memberships: impl Iterator<Item = (&'a str, String)>) -> RawPrior {
    let mut ids = IndexSet::new();
    let members = memberships.map(|(id, class)| Membership { class, feature: ids.insert_full(id).0 }).collect();
    RawPrior { ids: ids.into_iter().map(str::to_owned).collect(), relations: Relations::Mechanism(members), scale: 1.0 }
}

/// Each line is a set's name, its description and its members.
pub fn read_gmt(grid: &Grid) -> RawPrior {
    collect(grid.lines().iter().flat_map(|&line| {
        grid.cells(line).skip(2).filter(|id| !id.is_empty()).map(move |id| (id, grid.cell(line, 0).to_owned()))
    }))
}

/// Whether the file's name or header says that it puts features in classes.
pub fn lists_classes(source: Source, input: &mut Input) -> Result<bool> {
    Ok(source.has_extension("gmt")
        || Table::read(source, input).map(|table| is_taxonomy(&table) || table.find(&CLASS).is_some())?)
}

pub fn is_taxonomy(table: &Table) -> bool {
    table.find(&LINEAGE).is_some_and(|column| column > 0)
}

pub fn read(mut table: Table, given: &[usize], input: &mut Input) -> Result<RawPrior> {
    ensure!(table.header.len() >= 2, "a table of mechanisms needs two columns: the feature and its class");
    let lineage = table.find(&LINEAGE).filter(|&column| column > 0);
    let (feature, class) = (table.find(&FEATURE), lineage.or(table.find(&CLASS)));
    if given.is_empty() && feature.is_none() && class.is_none() {
        table.use_header_as_data();
    }
    let feature = feature.unwrap_or(usize::from(class == Some(0)));
    let columns = given.first_chunk().copied().unwrap_or([feature, class.unwrap_or(usize::from(feature == 0))]);
    let classes = |cell: &str| -> Vec<String> {
        if lineage == Some(columns[1]) {
            return genus_or_family(cell).into_iter().collect();
        }
        let named = |class: &&str| !is_missing(class) && !NO_CLASS.contains(&class.to_lowercase().as_str());
        cell.split('|').map(str::trim).filter(named).map(str::to_owned).collect()
    };
    let rows: Vec<(&str, Vec<String>)> = table.pairs(columns).map(|[id, cell]| (id, classes(cell))).collect();
    input.count("rows without a class", rows.iter().filter(|(_, classes)| classes.is_empty()).map(|(id, _)| id));
    Ok(collect(rows.into_iter().flat_map(|(id, classes)| classes.into_iter().map(move |class| (id, class)))))
}

/// Higher ranks join microbes that have little in common.
fn genus_or_family(lineage: &str) -> Option<String> {
    let ranks: Vec<&str> = lineage.split([';', '|']).map(str::trim).collect();
    [("g__", 5), ("f__", 4)].into_iter().find_map(|(prefix, place)| {
        let rank = ranks.iter().find(|rank| rank.starts_with(prefix)).or(ranks.get(place))?;
        let name = rank.rsplit("__").next()?;
        let named = !name.is_empty() && !name.starts_with("uncultured") && !name.starts_with("unclassified");
        named.then(|| format!("{prefix}{name}"))
    })
}
