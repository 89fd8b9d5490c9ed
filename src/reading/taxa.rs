//! Brings a table of taxa to one rank: keeps that rank where the table lists them all, and else sums to it.

use super::file::read_table;
use super::ids::match_features;
use super::looks::mostly;
use super::spec::ViewSpec;
use crate::account::Input;
use crate::formats::vocabulary::{LINEAGES, plain};
use crate::formats::{Annotation, Labelled, Labels, Lineage, PriorKind, Rank, read_lineages};
use crate::numeric::Matrix;
use crate::wording::examples;
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

/// A clade may fall short of its member by this share, since both are rounded.
const ROUNDING: f32 = 0.01;

/// Returns whether features were summed.
pub fn to_one_rank(folder: &Path, spec: &ViewSpec, matrix: &mut Labelled, input: &mut Input) -> Result<bool> {
    if is_nested(matrix) {
        keep_rank(matrix, spec.rank, input)?;
        return Ok(false);
    }
    let Some(rank) = spec.rank else { return Ok(false) };
    let lineages = lineages(folder, spec, &matrix.rows)?;
    sum_to_rank(matrix, &lineages, rank, input)?;
    Ok(true)
}

/// Whether most taxa stand beside the clade that holds them, as in MetaPhlAn's tables.
fn is_nested(matrix: &Labelled) -> bool {
    let ids = &matrix.rows.ids;
    if !mostly(ids, Lineage::is_one) {
        return false;
    }
    let rows: HashMap<&str, usize> = ids.iter().map(|id| id.trim_end_matches(';')).zip(0..).collect();
    let is_within_clade = |&(id, &row): &(&&str, &usize)| {
        let Some(&clade) = id.rsplit_once([';', '|']).and_then(|(clade, _)| rows.get(clade)) else { return false };
        let mut amounts = matrix.values.row(row).iter().zip(matrix.values.row(clade));
        !amounts.any(|(member, clade)| member * (1.0 - ROUNDING) > *clade)
    };
    2 * rows.iter().filter(is_within_clade).count() > ids.len()
}

fn keep_rank(matrix: &mut Labelled, wanted: Option<Rank>, input: &mut Input) -> Result<()> {
    let rank_of = |id: &String| if Lineage::is_one(id) { Lineage::last_rank(id) } else { None };
    let ranks = matrix.rows.ids.iter().map(rank_of).collect_vec();
    let present = ranks.iter().flatten().copied().sorted().dedup().collect_vec();
    let lowest = present.iter().copied().rfind(|&rank| rank <= Rank::Species);
    let rank = wanted.or(lowest).filter(|rank| present.contains(rank));
    let rank = rank.with_context(|| {
        format!("no row has that `rank`. Choose from {}", present.iter().map(|rank| rank.name()).join(", "))
    })?;
    let gone = matrix.remove_rows(|i| ranks[i] != Some(rank));
    input.count(&format!("the ranks are nested; rows other than {} skipped (setting: rank)", rank.name()), gone);
    Ok(())
}

/// Each feature's lineage: its id, its cell in the matrix's file, or its row in the view's `names` or taxonomy.
fn lineages(folder: &Path, spec: &ViewSpec, features: &Labels) -> Result<Vec<Lineage>> {
    let column = features.annotations.iter().find(|column| LINEAGES.contains(&plain(&column.name).as_str()));
    let own =
        if mostly(&features.ids, Lineage::is_one) { Some(&features.ids) } else { column.map(|column| &column.cells) };
    if let Some(cells) = own {
        return Ok(cells.iter().map(|cell| Lineage::parse(cell)).collect());
    }
    let priors = spec.priors.iter().filter(|prior| prior.kind == PriorKind::Mechanism).map(|prior| &prior.file);
    for file in spec.names.iter().chain(priors) {
        let reading = read_table(folder, file, String::new(), |table, _| Ok(read_lineages(table, None)))?;
        let Some(rows) = reading.content else { continue };
        let (ids, listed): (Vec<String>, Vec<Lineage>) = rows.into_iter().unzip();
        let found = match_features(&features.ids, &ids, spec.entity).targets;
        return Ok(found.iter().map(|rows| rows.first().map(|&row| listed[row].clone()).unwrap_or_default()).collect());
    }
    anyhow::bail!(
        "`rank` needs lineages, and the ids are like {}. Give the taxonomy with names = \"FILE\"",
        examples(&features.ids)
    )
}

fn sum_to_rank(matrix: &mut Labelled, lineages: &[Lineage], rank: Rank, input: &mut Input) -> Result<()> {
    let ids = &matrix.rows.ids;
    let mut members = BTreeMap::<String, Vec<usize>>::new();
    // In the order of their ids, so that the order of the rows cannot change the rounding.
    for row in (0..ids.len()).sorted_by_key(|&row| &ids[row]) {
        members.entry(lineages[row].down_to(rank).unwrap_or_default()).or_default().push(row);
    }
    let unplaced = members.remove("").unwrap_or_default();
    ensure!(!members.is_empty(), "no feature has a {}. Choose a higher `rank`", rank.name());
    input.count(&format!("features without a {}, left out", rank.name()), unplaced.iter().map(|&row| &ids[row]));
    input.notes.push(format!("{} features summed to {} by {}", ids.len() - unplaced.len(), members.len(), rank.name()));

    let groups = members.values().collect_vec();
    let values = Matrix::build(groups.len(), matrix.values.width(), |taxon, sums| {
        for (j, sum) in sums.iter_mut().enumerate() {
            let present = groups[taxon].iter().map(|&row| matrix.values[(row, j)]).filter(|value| !value.is_nan());
            *sum = present.reduce(|sum, value| sum + value).unwrap_or(f32::NAN);
        }
    });
    // A prior or a known link that names a member then stands for its taxon.
    let listed =
        groups.iter().map(|rows| rows.iter().map(|&row| &ids[row]).filter(|id| !Lineage::is_one(id)).join(";"));
    let annotations = vec![Annotation::new("id", listed)];
    matrix.rows = Labels { annotations, ..Labels::certain(members.into_keys().collect()) };
    matrix.values = values;
    Ok(())
}
