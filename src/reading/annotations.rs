//! Sets aside the numbers in a matrix that are no measurements: `mz` among its samples, `age` among its features.

use super::file::quoted;
use super::joins::Keys;
use super::looks::{Look, mostly};
use super::sample_ids::loose_key;
use super::sample_table::SampleTable;
use super::view_file::ViewFile;
use crate::formats::vocabulary::{ABOUT_FEATURES, CLINICAL, CONTROL_SAMPLE, DESIGN, plain, stem};
use crate::formats::{Annotation, LAYOUTS, Labelled, Labels, Lineage, Pattern, has_digit, is_missing, is_number};
use crate::study::Entity;
use crate::wording::examples;
use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// Ids are a numbered series when this many, on average, differ only in their digits.
const SERIES_LENGTH: usize = 3;
/// Names as short as `RT` and `MW` may be someone's initials.
const INITIALS: usize = 2;

/// Where the ids that are numbered like `S01` stand, between any words. `None` where they are no series.
/// Those that are `ignored` count as words.
fn series(ids: &[String], ignored: &[bool]) -> Option<Range<usize>> {
    let is_numbered = |&place: &usize| has_digit(&ids[place]) && !ignored[place];
    let first = (0..ids.len()).find(is_numbered)?;
    let last = (0..ids.len()).rfind(is_numbered)?;
    let numbered = first..last + 1;
    let inner = &ids[numbered.clone()];
    let stems = inner.iter().map(|id| stem(id)).unique().count();
    let is_alike =
        inner.len() > SERIES_LENGTH && (SERIES_LENGTH * stems <= inner.len() || Look::of(inner) == Look::Samples);
    let others = ignored.iter().filter(|&&ignored| !ignored).count().saturating_sub(inner.len());
    (is_alike && inner.iter().all(|id| has_digit(id)) && inner.len() > others).then_some(numbered)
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
    let names =
        matrix.rows.annotations.iter().map(|column| if column.name.is_empty() { "row numbers" } else { &column.name });
    file.input.count("columns that describe the features, not read as values", names);
    if matrix.columns.is_certain {
        return Ok(());
    }
    ensure_no_sample_is_lost(matrix, |id| listed.has(id) || elsewhere.has(id))?;
    let describes = describing_columns(&matrix.columns, &file.spec.keep, listed, elsewhere)?;
    if describes.contains(&false) {
        let gone = matrix.remove_columns(|j| describes[j]);
        file.input
            .count("numbers that describe the features, not read as samples (setting: keep)", gone.iter().unique());
    }
    Ok(())
}

/// For each column, whether it tells of the features: by its name, or by being unlike the samples and joining nothing.
fn describing_columns(columns: &Labels, keep: &[Pattern], listed: &Keys, elsewhere: &Keys) -> Result<Vec<bool>> {
    let ids = &columns.ids;
    let is_listed = ids.iter().map(|id| listed.has(id)).collect_vec();
    let is_shared = ids.iter().map(|id| elsewhere.has(id)).collect_vec();
    let is_named = ids.iter().map(|id| ABOUT_FEATURES.has(id)).collect_vec();
    let is_at_an_end = at_the_ends(&is_named);
    let is_companion = companions(ids, |j| is_listed[j] || is_shared[j]);
    let numbered = series(ids, &is_named).unwrap_or(0..ids.len());
    let table_lists_most = mostly(ids, |id| listed.has(id));
    let mut describes = vec![false; ids.len()];
    for (j, id) in ids.iter().enumerate() {
        if id.is_empty() || is_listed[j] || Pattern::any_matches(keep, id) {
            continue;
        }
        let by_name = is_named[j] && (id.len() > INITIALS || is_at_an_end(j) || !is_shared[j]);
        // XCMS counts each group's peaks in columns such as `WT`, which follow `mzmed`.
        let may_be_control = CONTROL_SAMPLE.has(id) && (is_shared[j] || !is_named[0]);
        let is_odd = !numbered.contains(&j) && !may_be_control;
        ensure!(
            by_name || !is_odd || !is_shared[j] || table_lists_most,
            "`{id}` is unlike the samples ({}), yet another view has it too. If it is a sample, set keep = [{name}] for \
             each view that has it; if not, {} = [{name}]",
            examples(&ids[numbered.clone()]),
            if columns.lines.is_empty() { "skip_columns" } else { "skip_rows" },
            name = quoted(id)
        );
        describes[j] = by_name || is_odd || is_companion[j];
    }
    Ok(describes)
}

/// For each column, whether it is one that goes with each sample: `Flag` again and again, or `S01_error` beside `S01`.
fn companions(ids: &[String], joins: impl Fn(usize) -> bool) -> Vec<bool> {
    let samples: HashSet<&str> = (0..ids.len()).filter(|&j| joins(j)).map(|j| ids[j].as_str()).collect();
    let after_sample = |id: &String| {
        let mut breaks = id.match_indices(|c: char| !c.is_alphanumeric()).map(|(at, _)| id.split_at(at));
        let (_, rest) = breaks.find(|(start, _)| samples.contains(start))?;
        // `S01_2` and `S01_normal` are samples of their own.
        (!has_digit(rest) && plain(rest).len() > 1 && !CONTROL_SAMPLE.has(rest)).then(|| rest.to_owned())
    };
    let kinds = ids.iter().map(|id| after_sample(id).unwrap_or_else(|| id.clone())).collect_vec();
    let counts = kinds.iter().counts();
    let others = counts.values().filter(|&&count| count == 1).count();
    let goes_with_each = |count: usize| count >= SERIES_LENGTH && others >= SERIES_LENGTH && 2 * count > others;
    (0..ids.len()).map(|j| !joins(j) && !has_digit(&kinds[j]) && goes_with_each(counts[&kinds[j]])).collect()
}

/// Refuses a sample that was taken for the features' ids or for an annotation of them.
fn ensure_no_sample_is_lost(matrix: &Labelled, is_sample: impl Fn(&str) -> bool) -> Result<()> {
    ensure!(
        !is_sample(&matrix.rows.title) || !mostly(&matrix.rows.ids, is_number),
        "the features have no ids: sample `{}` stands in their place. Add them",
        matrix.rows.title
    );
    for column in matrix.rows.annotations.iter().filter(|column| is_sample(&column.name)) {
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
    for layout in LAYOUTS.iter().filter(|layout| !layout.not_features.is_empty()) {
        // HUMAnN gives `UNINTEGRATED|g__Bacteroides` beside `UNINTEGRATED`.
        let names = file.matrix.rows.ids.iter().map(|id| id.split('|').next().unwrap_or(id));
        let summaries =
            names.map(|name| !has_digit(name) && Pattern::any_matches(&layout.not_features, name)).collect();
        remove_rows(file, summaries, &format!("{} rows that are no features, skipped", layout.name));
    }
    let strata = strata(&file.matrix.rows.ids);
    remove_rows(file, strata, "rows that divide another among taxa, skipped");
    set_aside_descriptions(file, tables);
}

fn remove_rows(file: &mut ViewFile, mut goes: Vec<bool>, why: &str) {
    spare_kept(file, &mut goes);
    let gone = file.matrix.remove_rows(|i| goes[i]);
    file.input.count(&format!("{why} (setting: keep)"), gone);
}

fn spare_kept(file: &ViewFile, goes: &mut [bool]) {
    for (goes, id) in goes.iter_mut().zip(&file.matrix.rows.ids) {
        *goes = *goes && !Pattern::any_matches(&file.spec.keep, id);
    }
}

/// For each id, whether it is one taxon's part of another, as `PWY-1|g__Vibrio` is of `PWY-1`.
fn strata(ids: &[String]) -> Vec<bool> {
    let all: HashSet<&str> = ids.iter().map(String::as_str).collect();
    let is_stratum = |id: &String| {
        let Some((whole, taxon)) = id.split_once('|').filter(|_| !Lineage::is_one(id)) else { return false };
        (Lineage::is_one(taxon) || taxon == "unclassified") && all.contains(whole)
    };
    ids.iter().map(is_stratum).collect()
}

/// Makes annotations of the rows that tell of the samples, unless the view is mostly made of such.
fn set_aside_descriptions(file: &mut ViewFile, tables: &[SampleTable]) {
    let mut describes = describing_rows(&file.matrix, file.spec.entity, tables);
    spare_kept(file, &mut describes);
    let rows = describes.iter().positions(|&describes| describes).collect_vec();
    if 2 * rows.len() >= describes.len() {
        return;
    }
    let matrix = &mut file.matrix;
    for row in rows {
        let cells = matrix.values.row(row).iter().map(f32::to_string);
        matrix.columns.annotations.push(Annotation::new(&matrix.rows.ids[row], cells));
    }
    remove_rows(file, describes, "numbers that describe the samples, not read as features");
}

/// For each row, whether it tells of the samples.
fn describing_rows(matrix: &Labelled, entity: Entity, tables: &[SampleTable]) -> Vec<bool> {
    let ids = &matrix.rows.ids;
    let is_omics = entity != Entity::Feature || mostly(ids, has_digit);
    let is_named = |id: &String| !has_digit(id) && (DESIGN.has(id) || (is_omics && CLINICAL.has(id)));
    // People append a sample table's columns to a matrix whose samples are rows, as QIIME's bar plots do.
    let were_columns = !matrix.columns.lines.is_empty();
    let is_appended = if were_columns { appended_rows(matrix, entity, tables) } else { vec![false; ids.len()] };
    let is_suspect = (0..ids.len()).map(|i| is_named(&ids[i]) || is_appended[i]).collect_vec();
    let is_at_an_end = at_the_ends(&is_suspect);
    // Amid the features, `rin` or `os` is a fly's gene.
    (0..ids.len()).map(|i| is_suspect[i] && (is_at_an_end(i) || DESIGN.has(&ids[i]))).collect()
}

/// For each row, whether it seems to come from a sample table: it is unlike the features, or a copy of a column.
fn appended_rows(matrix: &Labelled, entity: Entity, tables: &[SampleTable]) -> Vec<bool> {
    let ids = &matrix.rows.ids;
    let are_lineages = mostly(ids, Lineage::is_one);
    // Genes and taxa have accessions or numbers throughout, where metabolites may have a name or only a number.
    let has_accessions = matches!(entity, Entity::Gene | Entity::MicroRna | Entity::Microbe) && !are_lineages;
    let numbered = if has_accessions { series(ids, &vec![false; ids.len()]) } else { None };
    let numbered = numbered.unwrap_or(0..ids.len());
    let are_symbols = entity == Entity::Gene && mostly(ids, |id| !id.contains(char::is_lowercase));
    let table_columns: HashSet<String> =
        tables.iter().flat_map(|table| &table.columns).map(|column| plain(&column.name)).collect();
    let is_appended = |i: usize| {
        let is_remainder = ids[i].to_lowercase().starts_with("un") || ids[i] == "Other";
        let is_unlike_the_rest = if are_lineages {
            !Lineage::is_one(&ids[i])
        } else {
            let is_word_among_symbols = are_symbols && !has_digit(&ids[i]);
            (!numbered.contains(&i) || is_word_among_symbols) && ids[i].contains(char::is_lowercase)
        };
        // A drug's response is often copied into the sample table, to be predicted.
        let is_copied =
            entity != Entity::Drug && table_columns.contains(&plain(&ids[i])) && is_in_a_table(matrix, i, tables);
        (is_unlike_the_rest && !is_remainder) || is_copied
    };
    (0..ids.len()).map(is_appended).collect()
}

/// Whether a sample table has a column with this row's name and values.
fn is_in_a_table(matrix: &Labelled, row: usize, tables: &[SampleTable]) -> bool {
    let name = plain(&matrix.rows.ids[row]);
    let samples = matrix.columns.ids.iter().map(|id| loose_key(id));
    let measured: HashMap<String, f32> = samples.zip(matrix.values.row(row).iter().copied()).collect();
    tables.iter().any(|table| {
        let Some(column) = table.columns.iter().find(|column| plain(&column.name) == name) else { return false };
        let mut compared = 0;
        for (id, value) in table.ids.iter().zip(&column.values) {
            if let (Some(&here), Some(there)) = (measured.get(&loose_key(id)), value.as_f64()) {
                if here != there as f32 {
                    return false;
                }
                compared += 1;
            }
        }
        compared > 1
    })
}
