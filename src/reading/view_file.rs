//! A view's file, parsed, on its way to becoming the view.

use super::file::read_file;
use super::many_files;
use super::renaming::Renaming;
use super::spec::ViewSpec;
use crate::account::Input;
use crate::formats::{Labelled, read_matrix};
use anyhow::{Result, ensure};
use std::path::Path;

pub struct ViewFile {
    pub name: String,
    pub spec: ViewSpec,
    pub matrix: Labelled,
    pub renaming: Renaming,
    pub input: Input,
}

impl ViewFile {
    pub fn open(folder: &Path, name: &str, spec: &ViewSpec) -> Result<Self> {
        let role = format!("view {name}");
        let reading = if many_files::is_wanted(folder, spec) {
            many_files::read(folder, spec, role)?
        } else {
            ensure!(
                spec.value_column.is_none(),
                "view `{name}`: `value_column` is for one file a sample. Use `sample_columns` or `long`"
            );
            read_file(folder, &spec.file, role, spec.table_keys(), |source, input| {
                read_matrix(source, &spec.matrix_options(), input)
            })?
        };
        Ok(Self {
            name: name.to_owned(),
            spec: spec.clone(),
            matrix: reading.content,
            renaming: Renaming::read(folder, &spec.strip, spec.sample_ids.as_ref())?,
            input: reading.input,
        })
    }

    /// The ids of the columns, which are the samples once the matrix is oriented.
    pub fn samples(&self) -> &[String] {
        &self.matrix.columns.ids
    }
}
