//! Sets aside the numbers in a matrix that are no measurements: `mz` among its samples, `age` among its features.

use super::file::quoted;
use super::joins::Keys;
use super::looks::{Look, has_digit, mostly};
use super::sample_ids::loose_key;
use super::sample_table::SampleTable;
use super::view_file::ViewFile;
use crate::formats::vocabulary::{ABOUT_FEATURES, CLINICAL, CONTROL_SAMPLE, DESIGN, plain, stem};
use crate::formats::{Annotation, LAYOUTS, Labelled, Lineage, Pattern, is_missing, is_number};
use crate::study::{Entity, examples};
use anyhow::{Result, bail};
use itertools::Itertools;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// Ids are a numbered series when this many, on average, differ only in their digits.
const SERIES_LENGTH: usize = 3;
/// Names as short as `RT` and `MW` may be someone's initials.
const INITIALS: usize = 2;

/// The ids that are numbered like `S01`, without the words before and after them. `None` where they are no series.
fn series(ids: &[String]) -> Option<Range<usize>> {
    let numbered = ids.iter().position(|id| has_digit(id))?..ids.iter().rposition(|id| has_digit(id))? + 1;
    let inner = &ids[numbered.clone()];
    let stems = inner.iter().map(|id| stem(id)).unique().count();
    let is_alike = SERIES_LENGTH * stems <= inner.len() || Look::of(inner) == Look::Samples;
    (is_alike && inner.iter().all(|id| has_digit(id)) && 2 * inner.len() > ids.len()).then_some(numbered)
}

/// Whether each place is in a run of suspects at either end.
fn at_the_ends(is_suspect: &[bool]) -> impl Fn(usize) -> bool + use<> {
    let first = is_suspect.iter().position(|&suspect| !suspect).unwrap_or(0);
    let last = is_suspect.iter().rposition(|&suspect| !suspect).unwrap_or(usize::MAX);
    move |place| place < first || place > last
}

/// `listed` are the ids of the sample tables, and `elsewhere` the other views' columns.
pub fn set_aside_columns(file: &mut ViewFile, listed: &Keys, elsewhere: &Keys) -> Result<()> {
    let matrix = &mut file.matrix;
    ensure_no_sample_is_text(matrix, |id| listed.has(id) || elsewhere.has(id))?;
    let mut described_by = matrix.rows.annotations.iter().map(|column| column.name.clone()).collect_vec();
    if !matrix.columns.is_certain {
        let ids = matrix.columns.ids.clone();
        let is_vouched_for = |id: &str| id.is_empty() || listed.has(id) || Pattern::any_matches(&file.spec.keep, id);
        let table_lists_most = mostly(&ids, |id| listed.has(id));
        let numbered = series(&ids).unwrap_or(0..ids.len());
        let is_odd = |j: usize| !numbered.contains(&j) && !CONTROL_SAMPLE.has(&ids[j]);
        let is_named = ids.iter().map(|id| ABOUT_FEATURES.has(id)).collect_vec();
        let is_at_an_end = at_the_ends(&is_named);
        let counts = ids.iter().counts();
        // A column such as `Detection` follows each sample.
        let accompanies_each = |id: &String| counts[id] >= SERIES_LENGTH && counts[id] == counts.len() - 1;
        let describes = |j: usize| {
            let is_shared = elsewhere.has(&ids[j]);
            let by_name = is_named[j] && (ids[j].len() > INITIALS || is_at_an_end(j) || !is_shared);
            let by_oddness = is_odd(j) && (!is_shared || table_lists_most);
            !is_vouched_for(&ids[j]) && (by_name || by_oddness || (accompanies_each(&ids[j]) && !is_shared))
        };
        if let Some(j) = (0..ids.len()).find(|&j| is_odd(j) && !describes(j) && !is_vouched_for(&ids[j])) {
            bail!(
                "`{}` is unlike the samples ({}), yet another view has it too. If it is a sample, set keep = [{2}] for \
                 each view that has it; if not, {3} = [{2}]",
                ids[j],
                examples(&ids[numbered]),
                quoted(&ids[j]),
                if matrix.columns.lines.is_empty() { "skip_columns" } else { "skip_rows" }
            );
        }
        if !(0..ids.len()).all(describes) {
            described_by.extend(matrix.remove_columns(describes));
        }
    }
    let names = described_by.iter().map(|name| if name.is_empty() { "row numbers" } else { name }).unique();
    file.input.count("columns that describe the features, not read as values (setting: keep)", names);
    Ok(())
}

fn ensure_no_sample_is_text(matrix: &Labelled, is_sample: impl Fn(&str) -> bool) -> Result<()> {
    for column in matrix.rows.annotations.iter().filter(|column| !matrix.columns.is_certain && is_sample(&column.name))
    {
        if let Some(cell) = column.cells.iter().find(|cell| !is_missing(cell) && !is_number(cell)) {
            bail!(
                "sample `{}` holds text such as `{cell}`. Correct it, or set missing = [{}]",
                column.name,
                quoted(cell)
            );
        }
    }
    Ok(())
}

pub fn set_aside_rows(file: &mut ViewFile, tables: &[SampleTable]) {
    let is_kept = |id: &str| Pattern::any_matches(&file.spec.keep, id);
    let matrix = &mut file.matrix;

    let ids = matrix.rows.ids.clone();
    let describes = describing_rows(matrix, file.spec.entity, tables);
    let describing = (0..ids.len()).filter(|&i| describes[i] && !is_kept(&ids[i])).collect_vec();
    if 2 * describing.len() < ids.len() {
        for &i in &describing {
            let cells =
                matrix.values.row(i).iter().map(|value| if value.is_nan() { String::new() } else { value.to_string() });
            matrix.columns.annotations.push(Annotation::new(&ids[i], cells));
        }
        let gone = matrix.remove_rows(|i| describing.binary_search(&i).is_ok());
        file.input.count("numbers that describe the samples, not read as features (setting: keep)", gone);
    }

    for layout in LAYOUTS.iter().filter(|layout| !layout.not_features.is_empty()) {
        // HUMAnN gives `UNINTEGRATED|g__Bacteroides` beside `UNINTEGRATED`.
        let is_summary = |id: &String| {
            let name = id.split('|').next().unwrap_or(id);
            !has_digit(name) && Pattern::any_matches(&layout.not_features, name) && !is_kept(id)
        };
        let summaries = matrix.rows.ids.iter().map(is_summary).collect_vec();
        let gone = matrix.remove_rows(|i| summaries[i]);
        file.input.count(&format!("{} rows that are no features, skipped (setting: keep)", layout.name), gone);
    }

    let ids: HashSet<&String> = matrix.rows.ids.iter().collect();
    let is_stratum = |id: &String| {
        let Some((whole, taxon)) = id.split_once('|').filter(|_| !Lineage::is_one(id)) else { return false };
        (Lineage::is_one(taxon) || taxon == "unclassified") && ids.contains(&whole.to_owned()) && !is_kept(id)
    };
    let strata = matrix.rows.ids.iter().map(is_stratum).collect_vec();
    let gone = matrix.remove_rows(|i| strata[i]);
    file.input.count("rows that divide another among taxa, skipped (setting: keep)", gone);
}

/// For each row, whether it tells of the samples.
fn describing_rows(matrix: &Labelled, entity: Entity, tables: &[SampleTable]) -> Vec<bool> {
    let ids = &matrix.rows.ids;
    let is_omics = entity != Entity::Feature || mostly(ids, has_digit);
    let is_named = |id: &String| !has_digit(id) && (DESIGN.has(id) || (is_omics && CLINICAL.has(id)));
    // People append a sample table's columns to a matrix whose samples are rows, as QIIME's bar plots do.
    let was_a_column = !matrix.columns.lines.is_empty();
    let are_lineages = mostly(ids, Lineage::is_one);
    let table_columns: HashSet<String> =
        tables.iter().flat_map(|table| &table.columns).map(|(name, _)| plain(name)).collect();
    let is_appended = |i: usize| {
        let is_no_taxon =
            are_lineages && !Lineage::is_one(&ids[i]) && !ids[i].to_lowercase().starts_with("un") && ids[i] != "Other";
        // A drug's response is often copied into the sample table, to be predicted.
        let is_copied =
            entity != Entity::Drug && table_columns.contains(&plain(&ids[i])) && is_in_a_table(matrix, i, tables);
        is_no_taxon || is_copied
    };
    let is_suspect = (0..ids.len()).map(|i| is_named(&ids[i]) || (was_a_column && is_appended(i))).collect_vec();
    let is_at_an_end = at_the_ends(&is_suspect);
    (0..ids.len()).map(|i| is_suspect[i] && (is_at_an_end(i) || is_named(&ids[i]))).collect()
}

/// Whether a sample table has a column with this row's name and values.
fn is_in_a_table(matrix: &Labelled, row: usize, tables: &[SampleTable]) -> bool {
    let name = plain(&matrix.rows.ids[row]);
    let samples = matrix.columns.ids.iter().map(|id| loose_key(id));
    let measured: HashMap<String, f32> = samples.zip(matrix.values.row(row).iter().copied()).collect();
    tables.iter().any(|table| {
        let Some((_, values)) = table.columns.iter().find(|(other, _)| plain(other) == name) else { return false };
        let both =
            |(id, value): (&String, &serde_json::Value)| Some((*measured.get(&loose_key(id))?, value.as_f64()? as f32));
        let pairs = table.ids.iter().zip(values).filter_map(both).collect_vec();
        pairs.len() > 1 && pairs.iter().all(|(here, there)| here == there)
    })
}
