//! A view's file, parsed, on its way to becoming the view.

use super::file::read_file;
use super::renaming::Renaming;
use super::spec::ViewSpec;
use crate::formats::{Labelled, read_matrix};
use crate::study::Input;
use anyhow::Result;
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
        let reading = read_file(folder, &spec.file, format!("view {name}"), spec.table_keys(), |source, input| {
            read_matrix(source, &spec.matrix_options(), input)
        })?;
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
