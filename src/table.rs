//! Rows of results as aligned text, TSV, JSON, a workbook or Parquet.

mod parquet;

use crate::study::short_id;
use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Serialize, Serializer};
use serde_json::Value;
use std::borrow::Cow;
use std::io::Write;

/// Aligned text is printed in pages of this many rows, so that it streams too.
const PAGE: usize = 1000;
/// Rows that one thread spells out at a time, and how many such pieces are held before they are written.
const PIECE: usize = 1024;
const PIECES_AT_ONCE: usize = 64;
const SHEET_ROWS: u32 = 1_048_576;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    Table,
    Tsv,
    Json,
    Xlsx,
    Parquet,
}

impl Format {
    pub fn is_binary(self) -> bool {
        matches!(self, Self::Xlsx | Self::Parquet)
    }
}

/// Of a column.
#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Text,
    Number,
    Integer,
    Boolean,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Cell<'a> {
    Text(Cow<'a, str>),
    /// Kept apart from `Other`, where it would gain digits that mean nothing.
    Single(f32),
    Other(Value),
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl<'a> From<&'a String> for Cell<'a> {
    fn from(text: &'a String) -> Self {
        text.as_str().into()
    }
}

impl From<f32> for Cell<'_> {
    fn from(number: f32) -> Self {
        Self::Single(number)
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Other(Value::Null), Into::into)
    }
}

macro_rules! cell_from_value {
    ($($kind:ty),*) => {$(
        impl From<$kind> for Cell<'_> {
            fn from(value: $kind) -> Self {
                Self::Other(value.into())
            }
        }
    )*};
}
cell_from_value!(Value, String, bool, f64, u32, usize);

/// A row of cells of any types.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($crate::table::Cell::from($cell)),*] };
}
pub(crate) use row;

impl Cell<'_> {
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => text.as_ref().into(),
            Self::Other(Value::String(text)) => text.into(),
            Self::Other(Value::Null) => "".into(),
            other => serde_json::to_string(other).unwrap_or_default().into(),
        }
    }

    pub fn json(&self) -> Value {
        match self {
            Self::Text(text) => text.as_ref().into(),
            Self::Single(number) => crate::numeric::decimal(*number).into(),
            Self::Other(value) => value.clone(),
        }
    }

    fn value(&self) -> Option<&Value> {
        if let Self::Other(value) = self { Some(value) } else { None }
    }

    fn into_owned(self) -> Cell<'static> {
        match self {
            Self::Text(text) => Cell::Text(text.into_owned().into()),
            Self::Single(number) => Cell::Single(number),
            Self::Other(value) => Cell::Other(value),
        }
    }

    fn number(&self) -> Option<f64> {
        match self {
            Self::Single(number) => Some(crate::numeric::decimal(*number)),
            Self::Other(value) => value.as_f64(),
            Self::Text(_) => None,
        }
    }

    /// For a person: four significant digits, no long sequence or lineage, and no control characters.
    pub fn short(&self) -> String {
        match self.number().filter(|number| number.fract() != 0.0) {
            Some(number) if number.abs() < 1e-3 => format!("{number:.1e}"),
            Some(number) if (0.999..1.0).contains(&number) => format!("{:.4}", number.min(0.9999)),
            Some(number) => format!("{number:.*}", (3.0 - number.abs().log10().floor()).clamp(1.0, 4.0) as usize),
            None => self.with_short_ids().replace(char::is_control, " "),
        }
    }

    fn with_short_ids(&self) -> String {
        let shorten = |item: &Value| item.as_str().map_or_else(|| item.clone(), |id| short_id(id).into());
        match self.value() {
            Some(Value::Array(items)) => Value::from_iter(items.iter().map(shorten)).to_string(),
            _ => short_id(&self.text()).into_owned(),
        }
    }
}

pub struct Writer<'a> {
    out: &'a mut dyn Write,
    format: Format,
    columns: Vec<String>,
    rows: u32,
    page: comfy_table::Table,
    sheet: rust_xlsxwriter::Worksheet,
    parquet: parquet::Parquet,
}

impl<'a> Writer<'a> {
    pub fn new<S: AsRef<str>>(out: &'a mut dyn Write, format: Format, columns: &[S]) -> Result<Self> {
        let columns = columns.iter().map(|name| name.as_ref().to_owned()).collect_vec();
        let mut writer = Self {
            out,
            format,
            parquet: parquet::Parquet::new(&columns),
            columns,
            rows: 0,
            page: comfy_table::Table::new(),
            sheet: rust_xlsxwriter::Worksheet::new(),
        };
        match format {
            Format::Table => _ = writer.page.load_style(comfy_table::presets::NOTHING).set_header(&writer.columns),
            Format::Tsv => writer.out.write_all(&tsv([writer.columns.iter().map(Cell::from).collect()]))?,
            Format::Json => writer.out.write_all(b"[")?,
            Format::Xlsx => _ = writer.sheet.write_row(0, 0, &writer.columns)?.set_freeze_panes(1, 0)?,
            Format::Parquet => {}
        }
        Ok(writer)
    }

    /// Gives a column its type in Parquet even where it is empty.
    pub fn with_types(mut self, types: Vec<Type>) -> Self {
        self.parquet.types = Some(types);
        self
    }

    pub fn write(&mut self, cells: Vec<Cell>) -> Result<()> {
        self.rows = self.rows.saturating_add(1);
        match self.format {
            Format::Table => {
                if self.page.row_count() == PAGE {
                    self.print_page()?;
                }
                self.page.add_row(cells.iter().map(Cell::short));
            }
            Format::Tsv => self.out.write_all(&tsv([cells]))?,
            Format::Parquet => self.parquet.write(cells, self.out)?,
            Format::Json => {
                self.out.write_all(if self.rows == 1 { b"" } else { b"," })?;
                self.out.write_all(&json_objects(&self.columns, [cells]))?;
            }
            Format::Xlsx => {
                ensure!(
                    self.rows < SHEET_ROWS,
                    "a worksheet holds {SHEET_ROWS} rows, and there are more. Use --format tsv"
                );
                // A string cell is never taken for a date or a formula.
                for (column, cell) in (0..).zip(cells) {
                    match cell.number() {
                        Some(number) => self.sheet.write_number(self.rows, column, number)?,
                        None => self.sheet.write_string(self.rows, column, cell.text())?,
                    };
                }
            }
        }
        Ok(())
    }

    /// Like [`Self::write`] for each item, on all threads where the format allows it.
    pub fn write_all<'c, T: Sync>(
        &mut self,
        items: &'c [T],
        cells: impl Fn(&'c T) -> Vec<Cell<'c>> + Sync,
    ) -> Result<()> {
        let columns = &self.columns;
        let spell: &(dyn Fn(&'c [T]) -> Vec<u8> + Sync) = match self.format {
            Format::Table | Format::Xlsx => return items.iter().try_for_each(|item| self.write(cells(item))),
            Format::Parquet => return self.parquet.write_all(items, cells, self.out),
            Format::Tsv => &|piece| tsv(piece.iter().map(&cells)),
            Format::Json => &|piece| json_objects(columns, piece.iter().map(&cells)),
        };
        for batch in items.chunks(PIECE * PIECES_AT_ONCE) {
            let pieces: Vec<Vec<u8>> = batch.par_chunks(PIECE).map(spell).collect();
            for piece in pieces {
                if self.format == Format::Json && self.rows > 0 {
                    self.out.write_all(b",")?;
                }
                self.out.write_all(&piece)?;
                self.rows = self.rows.saturating_add(PIECE as u32);
            }
        }
        Ok(())
    }

    fn print_page(&mut self) -> Result<()> {
        self.page.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
        writeln!(self.out, "{}", self.page.trim_fmt())?;
        self.page = comfy_table::Table::new();
        self.page.load_style(comfy_table::presets::NOTHING).set_header(&self.columns);
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        match self.format {
            Format::Table => self.print_page()?,
            Format::Tsv => {}
            Format::Parquet => self.parquet.finish(self.out)?,
            Format::Json => self.out.write_all(b"\n]\n")?,
            Format::Xlsx => {
                let mut workbook = rust_xlsxwriter::Workbook::new();
                workbook.push_worksheet(self.sheet);
                self.out.write_all(&workbook.save_to_buffer()?)?;
            }
        }
        Ok(self.out.flush()?)
    }
}

/// Each on a new line, with commas between them.
fn json_objects<'a>(columns: &[String], rows: impl IntoIterator<Item = Vec<Cell<'a>>>) -> Vec<u8> {
    let mut text = Vec::new();
    for cells in rows {
        text.extend_from_slice(if text.is_empty() { b"\n" } else { b",\n" });
        serde_json::Serializer::new(&mut text).collect_map(columns.iter().zip(cells)).expect("memory takes it");
    }
    text
}

/// Text is quoted only where it holds a tab, a line break or a quote, as R and pandas expect.
fn tsv<'a>(rows: impl IntoIterator<Item = Vec<Cell<'a>>>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().delimiter(b'\t').from_writer(Vec::new());
    let mut number = Vec::new();
    for cells in rows {
        for cell in &cells {
            let written = if let Cell::Single(_) | Cell::Other(Value::Number(_)) = cell {
                number.clear();
                serde_json::to_writer(&mut number, cell).expect("memory takes it");
                writer.write_field(&number)
            } else {
                writer.write_field(cell.text().as_bytes())
            };
            written.expect("memory takes it");
        }
        writer.write_record(None::<&[u8]>).expect("rows have one width");
    }
    writer.into_inner().expect("memory takes it")
}

/// One of the small tables that a command's answer consists of.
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
