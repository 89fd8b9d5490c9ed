//! A view that has one file for each sample, as in `file = "quant/*/quant.sf"`.

use super::file::{Reading, read_file};
use super::spec::ViewSpec;
use crate::account::Input;
use crate::formats::{Labelled, Labels, LowCell, Pattern, intern, read_profile};
use crate::hashing::fingerprint;
use crate::limits;
use crate::numeric::Matrix;
use anyhow::{Context, Result, ensure};
use indexmap::IndexSet;
use itertools::Itertools;
use rayon::prelude::*;
use std::path::Path;

/// Files are parsed this many at a time, since each holds its own copy of all the ids.
const BATCH: usize = 16;

pub fn is_wanted(folder: &Path, spec: &ViewSpec) -> bool {
    spec.file.contains('*') && !folder.join(&spec.file).exists()
}

/// Each sample is named by what the first `*` stands for in its file's path.
pub fn read(folder: &Path, spec: &ViewSpec, role: String) -> Result<Reading<Labelled>> {
    let files = matching_files(folder, &spec.file)?;
    let mut input = Input { file: spec.file.clone(), role, ..Input::default() };
    let mut matrix = Labelled { oriented: true, ..Labelled::default() };
    let mut rows = IndexSet::new();
    let mut columns: Vec<Vec<f32>> = Vec::new();
    let mut hashes = Vec::new();
    for batch in files.chunks(BATCH) {
        let read_one = |file: &SampleFile| {
            read_file(Path::new(""), &file.path, String::new(), spec.table_keys(), |source, input| {
                read_profile(source, spec.id_column.as_deref(), spec.value_column.as_deref(), input)
            })
        };
        for reading in batch.par_iter().map(read_one).collect::<Vec<_>>() {
            let Reading { content: profile, input: account } = reading?;
            columns.push(column(&profile, &mut rows).context(account.file)?);
            for cell in &profile.low_cells {
                let row = intern(&mut rows, profile.rows.ids[cell.row].clone());
                matrix.low_cells.push(LowCell { row, column: columns.len() - 1, ..*cell });
            }
            hashes.push(account.sha256);
            limits::ensure_shape(rows.len(), files.len())?;
            if columns.len() == 1 {
                input.notes.push(format!("{} files, one for each sample. The first:", files.len()));
                input.notes.extend(account.notes);
                matrix.layout = profile.layout;
                matrix.rows = profile.rows;
            }
        }
    }
    input.sha256 = fingerprint(&hashes);
    matrix.values = side_by_side(&columns, rows.len(), unlisted(&matrix));
    let mut annotations = std::mem::take(&mut matrix.rows.annotations);
    for annotation in &mut annotations {
        annotation.cells.resize(rows.len(), String::new());
    }
    matrix.rows = Labels { annotations, ..Labels::certain(rows.into_iter().collect()) };
    matrix.columns = Labels::certain(files.into_iter().map(|file| file.sample).collect());
    matrix.clear_non_values(&spec.missing, &mut input);
    Ok(Reading { content: matrix, input })
}

/// A column lacks the features that only later files have. Those get the value `unlisted`.
fn side_by_side(columns: &[Vec<f32>], height: usize, unlisted: f32) -> Matrix {
    Matrix::build(height, columns.len(), |i, row| {
        for (value, column) in row.iter_mut().zip(columns) {
            *value = column.get(i).copied().unwrap_or(unlisted);
        }
    })
}

struct SampleFile {
    path: String,
    sample: String,
}

fn matching_files(folder: &Path, file: &str) -> Result<Vec<SampleFile>> {
    // Without `.` and doubled separators, as the library returns paths.
    let tidy = |path: &Path| std::path::absolute(path).map(|path| path.to_string_lossy().into_owned());
    let wanted = tidy(&folder.join(file))?;
    let only_stars = wanted.split('*').map(glob::Pattern::escape).join("*");
    let mut files = Vec::new();
    for path in glob::glob(&only_stars).with_context(|| format!("{file}: write one `*` for the sample's name"))? {
        let path = tidy(&path?)?;
        let sample = Pattern::new(&wanted).capture(&path).with_context(|| format!("{path} does not fit {file}"))?;
        files.push(SampleFile { sample: sample.to_owned(), path });
    }
    ensure!(!files.is_empty(), "no file fits {file}. Paths start from the study file's folder");
    Ok(files)
}

/// Profilers list only the taxa that they found. Of other programs that is not known.
fn unlisted(profile: &Labelled) -> f32 {
    if profile.layout.is_some_and(|layout| layout.unlisted_is_zero) { 0.0 } else { f32::NAN }
}

/// The profile's values in the order of `rows`, to which its new features are added.
fn column(profile: &Labelled, rows: &mut IndexSet<String>) -> Result<Vec<f32>> {
    let ids = &profile.rows.ids;
    let place = |id: &String| rows.get_index_of(id).unwrap_or_else(|| intern(rows, id.clone()));
    let places = ids.iter().map(place).collect_vec();
    if let Some(&place) = places.iter().duplicates().next() {
        anyhow::bail!("`{}` stands in several rows. Choose a column of distinct ids with `id_column`", rows[place]);
    }
    let mut values = vec![unlisted(profile); rows.len()];
    for (place, &value) in places.into_iter().zip(profile.values.data()) {
        values[place] = value;
    }
    Ok(values)
}
