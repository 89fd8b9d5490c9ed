//! One of the files given to `init`, split into its cells once, however many ways it is then read.

use crate::account::Input;
use crate::formats::{Source, TableKeys, read_samples};
use crate::reading::file::read_file;
use crate::reading::renaming::Renaming;
use crate::reading::sample_table::TableFile;
use crate::reading::spec::SamplesSpec;
use anyhow::Result;
use std::path::Path;

pub struct Given {
    pub file: String,
    /// As the study file writes it, in quotes.
    pub path: String,
    source: Source,
    /// Why it could not be read as a matrix.
    pub as_matrix: Option<String>,
}

impl Given {
    pub fn open(file: &str, path: String) -> Result<Self> {
        let reading = read_file(Path::new(""), file, String::new(), TableKeys::default(), |source, _| source.split())?;
        Ok(Self { file: file.to_owned(), path, source: reading.content, as_matrix: None })
    }

    pub fn read<T>(&self, parse: impl FnOnce(Source, &mut Input) -> Result<T>) -> Result<T> {
        parse(self.source.clone(), &mut Input::default())
    }

    pub fn as_sample_table(&self) -> Option<TableFile> {
        let raw = self.read(|source, input| read_samples(source, None, input)).ok()?;
        Some(TableFile { spec: SamplesSpec::default(), raw, renaming: Renaming::default(), input: Input::default() })
    }

    /// Whether the file's name, without its folder, has any of the `words`.
    pub fn is_called(&self, words: &[&str]) -> bool {
        let name = self.name();
        words.iter().any(|word| name.contains(word))
    }

    fn name(&self) -> String {
        Path::new(&self.file).file_name().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub fn stem(&self) -> String {
        self.name().split('.').next().unwrap_or("").to_owned()
    }
}

/// A bare TOML key like `wanted` that is not yet `taken`.
pub fn new_key(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut key = wanted.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    while key.is_empty() || is_taken(&key) {
        key.push('_');
    }
    key
}
