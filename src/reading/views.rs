//! From a matrix as read to a view: one row per feature, sorted, named and prepared.

use super::roster::Roster;
use super::spec::{Merge, ViewSpec};
use super::view_file::ViewFile;
use super::{names, non_detects, taxa};
use crate::account::Input;
use crate::formats::{Annotation, Labelled, Labels};
use crate::numeric::Matrix;
use crate::study::{Entity, Filters, Transform, View};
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

/// A view, with the annotations of its features and samples in their order.
pub struct Built {
    pub view: View,
    pub about_features: Vec<Annotation>,
    pub about_samples: Vec<Annotation>,
    /// Its features are taxa that the file's rows were summed to.
    pub is_summed: bool,
}

/// The positions of each distinct id, sorted by id.
type Groups = BTreeMap<String, Vec<usize>>;

fn group(ids: &[String]) -> Groups {
    let mut groups = Groups::new();
    for (position, id) in ids.iter().enumerate() {
        groups.entry(id.clone()).or_default().push(position);
    }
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

pub fn build(folder: &Path, file: &mut ViewFile, roster: &mut Roster) -> Result<Built> {
    let ViewFile { name, spec, input, .. } = file;
    let mut matrix = std::mem::take(&mut file.matrix);
    non_detects::fill_view(&mut matrix, spec.entity, input);
    let is_summed = taxa::to_one_rank(folder, spec, &mut matrix, input)?;
    let features = named_features(&matrix.rows, input);
    let samples = measured_samples(&matrix, input)?;
    ensure!(!features.is_empty() && !samples.is_empty(), "the file holds no measurements");
    account_for_repeats("feature", &features, &matrix.rows, spec.duplicates, input)?;
    account_for_repeats("sample", &samples, &matrix.columns, spec.duplicates, input)?;
    let spellings = samples.keys().cloned().collect_vec();
    let samples: Groups = roster.enrol(&spellings, input).into_iter().zip(samples.into_values()).collect();

    let values = merged(&matrix.values, &features, &samples, spec.duplicates.unwrap_or(Merge::Mean));
    let feature_ids = features.keys().cloned().collect_vec();
    let mut view = View {
        name: name.clone(),
        entity: spec.entity,
        assay: spec.assay,
        high_means: spec.high_means,
        names: names::own(&feature_ids, &annotations_of(&matrix.rows, features.values())),
        features: feature_ids,
        samples: samples.keys().cloned().collect(),
        transform: spec.transform.unwrap_or_else(|| Transform::suited_to(&values, spec.entity)),
        is_scale_declared: spec.transform == Some(Transform::None),
        values,
        ..View::default()
    };
    prepare(&mut view, spec, input)?;
    Ok(Built {
        about_features: annotations_of(&matrix.rows, view.features.iter().map(|id| &features[id])),
        about_samples: annotations_of(&matrix.columns, samples.values()),
        view,
        is_summed,
    })
}

/// Applies the filters, and completes the account of the file.
fn prepare(view: &mut View, spec: &ViewSpec, input: &mut Input) -> Result<()> {
    if spec.transform.is_none() && view.transform == Transform::Clr {
        input.notes.push(
            "these look like counts or proportions: the models use log-ratios and adjust for depth (setting: transform)"
                .into(),
        );
    }
    warn_of_oddities(view, input);
    let filters = Filters {
        min_prevalence: spec.min_prevalence,
        min_variance: spec.min_variance,
        top_variable: spec.top_variable,
    };
    view.prepare(filters, input)?;
    let missing = view.values.data().iter().filter(|x| x.is_nan()).count();
    input.summary =
        format!("{} features x {} samples, {missing} missing values", view.features.len(), view.samples.len());
    Ok(())
}

/// Where an id stands in its file.
fn place(labels: &Labels, position: usize) -> String {
    labels.lines.get(position).map_or_else(|| format!("place {}", position + 1), |line| format!("line {line}"))
}

fn named_features(rows: &Labels, input: &mut Input) -> Groups {
    let mut features = group(&rows.ids);
    let nameless = features.remove("").unwrap_or_default();
    input.count("rows without an id", nameless.into_iter().map(|row| place(rows, row)));
    features
}

fn measured_samples(matrix: &Labelled, input: &mut Input) -> Result<Groups> {
    let mut samples = group(&matrix.columns.ids);
    let has_values = |j: usize| matrix.values.column(j).any(|x| !x.is_nan());
    if let Some(j) = samples.remove("").into_iter().flatten().find(|&j| has_values(j)) {
        bail!("the sample in {} has values but no id. Add it", place(&matrix.columns, j));
    }
    let empty = samples.extract_if(.., |_, positions| !positions.iter().any(|&j| has_values(j)));
    input.count("samples without any value, left out", empty.map(|(id, _)| id));
    Ok(samples)
}

fn account_for_repeats(
    what: &str,
    groups: &Groups,
    labels: &Labels,
    merge: Option<Merge>,
    input: &mut Input,
) -> Result<()> {
    let repeated = groups.iter().filter(|(_, positions)| positions.len() > 1).collect_vec();
    if let (None, Some((id, positions))) = (merge, repeated.first()) {
        let may_be_long = !labels.is_certain && 2 * repeated.len() > groups.len();
        bail!(
            "the {what} `{id}` stands in {} and {}. Remove one, or merge them with duplicates = \"mean\" (or \"sum\", \
             \"max\") in the view's settings{}",
            place(labels, positions[0]),
            place(labels, positions[1]),
            if may_be_long { ". If each line is one measurement, name its columns with `long`" } else { "" }
        );
    }
    input.count(&format!("repeated {what}s merged"), repeated.iter().map(|(id, _)| id));
    Ok(())
}

/// One row for each feature and one column for each sample, in their order.
fn merged(values: &Matrix, features: &Groups, samples: &Groups, merge: Merge) -> Matrix {
    let row_groups = features.values().collect_vec();
    let single_columns: Option<Vec<usize>> =
        samples.values().map(|group| (group.len() == 1).then(|| group[0])).collect();
    Matrix::build(features.len(), samples.len(), |i, row| match (&row_groups[i][..], &single_columns) {
        (&[source], Some(columns)) => {
            let source = values.row(source);
            for (value, &j) in row.iter_mut().zip(columns) {
                *value = source[j];
            }
        }
        (sources, _) => {
            for (value, columns) in row.iter_mut().zip(samples.values()) {
                *value = merge.apply(sources.iter().cartesian_product(columns).map(|(&i, &j)| values[(i, j)]));
            }
        }
    })
}

/// One cell for each group of positions, which is empty where they differ.
fn annotations_of<'a>(labels: &Labels, groups: impl Iterator<Item = &'a Vec<usize>> + Clone) -> Vec<Annotation> {
    let merge = |column: &Annotation| {
        let cell = |positions: &Vec<usize>| {
            positions.iter().map(|&at| column.cells[at].as_str()).all_equal_value().unwrap_or("")
        };
        Annotation { kind: column.kind, ..Annotation::new(&column.name, groups.clone().map(cell)) }
    };
    labels.annotations.iter().map(merge).collect()
}

fn warn_of_oddities(view: &View, input: &mut Input) {
    if matches!(view.entity, Entity::Gene | Entity::Protein | Entity::Feature) {
        let dates = view.features.iter().filter(|id| DATE.is_match(id));
        input.count("warning: ids that a spreadsheet turned into dates, kept as they are", dates);
    }
    let is_empty = |j: &usize| view.values.column(*j).all(|x| x == 0.0 || x.is_nan());
    let empty = (0..view.samples.len()).filter(is_empty).map(|j| &view.samples[j]).collect_vec();
    // In a view of 0 and 1, a sample without any mutation is a measurement like another.
    if !empty.is_empty() && view.values.data().iter().any(|&x| x > 1.0) {
        input.count("warning: empty samples, with no reads or only zeros", empty);
    }
}
