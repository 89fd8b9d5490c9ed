//! Opens one of a study's files, and keeps the account of it.

use crate::account::Input;
use crate::formats::{Source, Table, TableKeys};
use anyhow::{Context, Result};
use std::path::Path;

/// A file and the account of what is read from it.
pub struct Reading<T> {
    pub content: T,
    pub input: Input,
}

/// Opens `file` and parses it. Errors name the file.
pub fn read_file<T>(
    folder: &Path,
    file: &str,
    role: String,
    keys: TableKeys,
    parse: impl FnOnce(Source, &mut Input) -> Result<T>,
) -> Result<Reading<T>> {
    let mut input = Input { file: file.to_owned(), role, ..Input::default() };
    let content = Source::open(&folder.join(file), &mut input).and_then(|mut source| {
        source.keys = keys;
        parse(source, &mut input)
    });
    Ok(Reading { content: content.with_context(|| file.to_owned())?, input })
}

/// Like [`read_file`], for a table that has no keys of its own.
pub fn read_table<T>(
    folder: &Path,
    file: &str,
    role: String,
    parse: impl FnOnce(&Table, &mut Input) -> Result<T>,
) -> Result<Reading<T>> {
    read_file(folder, file, role, TableKeys::default(), |source, input| parse(&Table::read(source, input)?, input))
}

/// The first two columns of a small table, with its header, which is harmless where there is one.
pub fn read_pairs(path: &Path) -> Result<Vec<(String, String)>> {
    let pairs = read_table(Path::new(""), &path.to_string_lossy(), String::new(), |table, _| {
        Ok(table.all_pairs(table.first_two()).map(|[a, b]| (a.to_owned(), b.to_owned())).collect())
    });
    Ok(pairs?.content)
}

/// Text as the study file would write it.
pub fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}
