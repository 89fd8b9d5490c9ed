//! From a matrix as read to a view: one row per feature, sorted, named and prepared.

use super::ids::match_features;
use super::roster::Roster;
use super::spec::{Merge, ViewSpec};
use super::{Reading, read_file};
use crate::formats::{Labelled, MatrixOptions, Table, read_matrix};
use crate::numeric::Matrix;
use crate::study::{Entity, Filters, Input, Transform, View};
use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use regex::Regex;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let month = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)";
    let date = format!(
        r"(?i)^(\d{{1,2}}-{month}(-\d+)?|{month}-\d{{2}}|\d{{4}}-\d\d-\d\d|\d{{1,2}}[/.]\d{{1,2}}[/.]\d{{2,4}})$"
    );
    Regex::new(&date).expect("a valid pattern")
});

pub fn read_values(folder: &Path, name: &str, spec: &ViewSpec) -> Result<Reading<Labelled>> {
    let options = MatrixOptions { long: spec.long.clone(), decimal: spec.decimal, layer: spec.layer.clone() };
    read_file(folder, &spec.file, format!("view {name}"), |mut source, input| {
        source.sheet = spec.sheet.clone();
        read_matrix(source, &options, input)
    })
}

/// The positions of each distinct id, sorted by id.
fn group(ids: &[String]) -> BTreeMap<&str, Vec<usize>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    ids.iter().enumerate().for_each(|(position, id)| groups.entry(id.as_str()).or_default().push(position));
    groups
}

impl Merge {
    fn apply(self, values: impl Iterator<Item = f32>) -> f32 {
        // Sorted, so that the order of the rows cannot change the rounding.
        let present: Vec<f32> = values.filter(|x| !x.is_nan()).sorted_by(f32::total_cmp).collect();
        match (self, present.last()) {
            (_, None) => f32::NAN,
            (Self::Max, Some(&highest)) => highest,
            (Self::Sum, _) => present.iter().sum(),
            (Self::Mean, _) => present.iter().sum::<f32>() / present.len() as f32,
        }
    }
}

pub fn build(name: &str, spec: &ViewSpec, matrix: Labelled, roster: &mut Roster, input: &mut Input) -> Result<View> {
    let (mut rows, mut columns) = (group(&matrix.rows), group(&matrix.columns));
    let place = |row: usize| {
        matrix.lines.get(row).map_or_else(|| format!("feature {}", row + 1), |line| format!("line {line}"))
    };
    input.count("rows without an id", rows.remove("").into_iter().flatten().map(place));
    let has_values = |j: usize| matrix.values.column(j).any(|x| !x.is_nan());
    if let Some(j) = columns.remove("").into_iter().flatten().find(|&j| has_values(j)) {
        bail!("value column {} has no sample id. Add it to the header", j + 1);
    }
    let is_empty = |positions: &mut Vec<usize>| !positions.iter().any(|&j| has_values(j));
    input.count(
        "samples without any value, left out",
        columns.extract_if(.., |_, positions| is_empty(positions)).map(|(id, _)| id),
    );
    ensure!(!rows.is_empty() && !columns.is_empty(), "the file holds no measurements");

    let remedy = "Remove one, or merge them with duplicates = \"mean\" (or \"sum\", \"max\") in the view's settings";
    for (groups, what) in [(&rows, "features"), (&columns, "samples")] {
        let mut repeated = groups.iter().filter(|(_, positions)| positions.len() > 1).peekable();
        match (spec.duplicates, repeated.peek()) {
            (None, Some((id, at))) if what == "features" => {
                bail!("`{id}` stands in {} and {}. {remedy}", place(at[0]), place(at[1]))
            }
            (None, Some((id, at))) => {
                bail!("sample `{id}` stands in value columns {} and {}. {remedy}", at[0] + 1, at[1] + 1)
            }
            _ => input.count(&format!("repeated {what} merged"), repeated.map(|(id, _)| id)),
        }
    }
    let spellings: Vec<String> = columns.keys().map(|&id| id.to_owned()).collect();
    let samples: BTreeMap<String, Vec<usize>> =
        roster.enrol(&spellings, input).into_iter().zip(columns.into_values()).collect();
    let (row_groups, column_groups) = (rows.values().collect_vec(), samples.values().collect_vec());
    let single_columns: Option<Vec<usize>> =
        column_groups.iter().map(|group| (group.len() == 1).then(|| group[0])).collect();
    let values = Matrix::build(rows.len(), samples.len(), |i, row| match (&row_groups[i][..], &single_columns) {
        (&[source], Some(columns)) => {
            let source = matrix.values.row(source);
            row.iter_mut().zip(columns).for_each(|(value, &j)| *value = source[j]);
        }
        (sources, _) => {
            for (value, columns) in row.iter_mut().zip(&column_groups) {
                let cells = sources.iter().cartesian_product(*columns).map(|(&i, &j)| matrix.values[(i, j)]);
                *value = spec.duplicates.unwrap_or(Merge::Mean).apply(cells);
            }
        }
    });
    let name_of = |(id, at): (&&str, &Vec<usize>)| {
        matrix.names.get(at[0]).filter(|name| name.len() > 2).map_or(*id, String::as_str).to_owned()
    };
    let mut view = View {
        name: name.to_owned(),
        entity: spec.entity,
        features: rows.keys().map(|&id| id.to_owned()).collect(),
        names: rows.iter().map(name_of).collect(),
        samples: samples.into_keys().collect(),
        transform: spec.transform.unwrap_or_else(|| Transform::suited_to(&values)),
        values,
        ..View::default()
    };
    if spec.transform.is_none() && view.transform == Transform::Clr {
        input.notes.push(
            "these look like counts: the models use centred log-ratios and adjust for depth (setting: transform)"
                .into(),
        );
    }
    if matches!(view.entity, Entity::Gene | Entity::Protein | Entity::Feature) {
        let dates = view.features.iter().filter(|id| DATE.is_match(id));
        input.count("warning: ids that a spreadsheet turned into dates, kept as they are", dates);
    }
    let filters = Filters {
        min_prevalence: spec.min_prevalence,
        min_variance: spec.min_variance,
        top_variable: spec.top_variable,
    };
    view.prepare(filters, input)?;
    let missing = view.values.data().iter().filter(|x| x.is_nan()).count();
    input.summary =
        format!("{} features x {} samples, {missing} missing values", view.features.len(), view.samples.len());
    Ok(view)
}

/// Pairs of another spelling and the feature that it stands for. Either column may hold the feature.
pub fn read_aliases(folder: &Path, file: &str, view: &View) -> Result<Reading<Vec<(String, usize)>>> {
    read_file(folder, file, format!("aliases of {}", view.name), |source, input| {
        let table = Table::read(source, input)?;
        let (aliases, unused): (Vec<_>, Vec<_>) = table.all_pairs([0, 1]).partition_map(|[a, b]| {
            let either = [(a, b), (b, a)]
                .into_iter()
                .find_map(|(alias, id)| Some((alias.to_owned(), view.feature_position(id)?)));
            either.map_or(itertools::Either::Right(a), itertools::Either::Left)
        });
        input.count("rows that name no measured feature", unused);
        input.summary = format!("{} aliases", aliases.len());
        Ok(aliases)
    })
}

/// Sets display names from a table whose first column is the id. Of several name columns, the first that is filled counts.
pub fn read_names(folder: &Path, spec: &ViewSpec, view: &mut View) -> Result<Option<Input>> {
    let Some(file) = &spec.names else { return Ok(None) };
    let reading = read_file(folder, file, format!("names of {}", view.name), |source, input| {
        let table = Table::read(source, input)?;
        let mut columns = spec.name_column.iter().map(|name| table.column(name)).collect::<Result<Vec<_>>>()?;
        if columns.is_empty() {
            columns.push(name_column(&table).unwrap_or(1));
        }
        let mut names = BTreeMap::new();
        for column in columns.into_iter().rev() {
            names.extend(
                table
                    .all_pairs([0, column])
                    .filter(|[_, name]| !matches!(*name, "" | "NA"))
                    .map(|[id, name]| (id.to_owned(), short_name(name))),
            );
        }
        let matches = match_features(&names.keys().cloned().collect_vec(), &view.features, view.entity);
        for (name, features) in names.values().zip(&matches.targets) {
            features.iter().for_each(|&feature| view.names[feature].clone_from(name));
        }
        input.summary =
            format!("{} of {} features named, from {} rows", matches.matched(), view.features.len(), table.height());
        Ok(())
    });
    Ok(Some(reading?.input))
}

pub fn name_column(table: &Table) -> Option<usize> {
    ["name", "compound_name", "symbol", "taxon"].iter().find_map(|name| table.column(name).ok().filter(|&j| j > 0))
}

/// A lineage becomes its lowest named rank, or genus and species.
fn short_name(name: &str) -> String {
    let ranks: Vec<(&str, &str)> =
        name.split(';').filter_map(|rank| rank.trim().split_once("__")).filter(|(_, name)| !name.is_empty()).collect();
    match ranks[..] {
        [.., ("g", genus), ("s", species)] if !species.starts_with(genus) => format!("{genus} {species}"),
        [.., (_, lowest)] => lowest.to_owned(),
        [] => name.to_owned(),
    }
}
