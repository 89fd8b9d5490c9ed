//! The small tables that a command's answer consists of.

use super::{Cell, Format, Writer};
use anyhow::{Result, ensure};
use itertools::Itertools;
use serde::Serialize;
use std::io::Write;

#[derive(Serialize)]
pub struct Section<'a> {
    /// Its name in JSON.
    pub key: &'static str,
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell<'a>>>,
}

impl<'a> Section<'a> {
    pub fn new<S: AsRef<str>>(
        key: &'static str,
        title: impl Into<String>,
        columns: &[S],
        rows: impl IntoIterator<Item = Vec<Cell<'a>>>,
    ) -> Self {
        Self {
            key,
            title: title.into(),
            columns: columns.iter().map(|name| name.as_ref().to_owned()).collect(),
            rows: rows.into_iter().collect(),
        }
    }

    /// Only these columns, in this order.
    pub fn with_columns(self, names: &[&str]) -> Self {
        let places = names.iter().filter_map(|name| self.columns.iter().position(|own| own == name)).collect_vec();
        let columns = places.iter().map(|&j| self.columns[j].clone()).collect();
        let rows = self.rows.iter().map(|row| places.iter().map(|&j| row[j].clone()).collect()).collect();
        Self { columns, rows, ..self }
    }

    /// The first column becomes the header.
    pub fn transposed(&self) -> Self {
        let mut rows = Vec::new();
        for (j, name) in self.columns.iter().enumerate() {
            let cells = self.rows.iter().map(|row| row[j].clone());
            rows.push(std::iter::once(Cell::from(name.clone())).chain(cells).collect_vec());
        }
        let header = rows.remove(0).iter().map(Cell::short).collect_vec();
        Self::new(self.key, self.title.clone(), &header, rows)
    }

    pub fn write(&self, format: Format, out: &mut dyn Write) -> Result<()> {
        let mut writer = Writer::new(out, format, &self.columns)?;
        self.rows.iter().try_for_each(|row| writer.write(row.clone()))?;
        writer.finish()
    }
}

/// As text, tables follow each other after a blank line; as JSON, they are one object.
pub fn write_sections(sections: &[Section], format: Format, out: &mut dyn Write) -> Result<()> {
    ensure!(!format.is_binary(), "this command prints several tables. Use --format table, tsv or json");
    if format == Format::Json {
        for (place, section) in sections.iter().enumerate() {
            write!(out, "{}\"{}\": ", if place == 0 { "{" } else { "," }, section.key)?;
            section.write(format, out)?;
        }
        writeln!(out, "}}")?;
        return Ok(out.flush()?);
    }
    for (place, section) in sections.iter().filter(|section| !section.rows.is_empty()).enumerate() {
        out.write_all(if place == 0 { b"" } else { b"\n" })?;
        if format == Format::Table {
            writeln!(out, "{}", section.title)?;
        }
        section.write(format, out)?;
    }
    Ok(())
}
