//! Streams rows in any format.

use super::{Cell, Format, Type, parquet};
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serializer;
use serde_json::Value;
use std::io::Write;

/// Aligned text is printed in pages of this many rows, so that it streams too.
const PAGE: usize = 1000;
/// Rows that one thread spells out at a time, and how many such pieces are held before they are written.
const PIECE: usize = 1024;
const PIECES_AT_ONCE: usize = 64;

pub struct Writer<'a> {
    out: &'a mut dyn Write,
    format: Format,
    columns: Vec<String>,
    rows: u32,
    page: comfy_table::Table,
    workbook: rust_xlsxwriter::Workbook,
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
            workbook: rust_xlsxwriter::Workbook::new(),
        };
        match format {
            Format::Table => _ = writer.page.load_style(comfy_table::presets::NOTHING).set_header(&writer.columns),
            Format::Tsv => writer.out.write_all(&tsv([writer.columns.iter().map(Cell::from).collect()]))?,
            Format::Json => writer.out.write_all(b"[")?,
            Format::Xlsx => {
                // Finished rows wait in a temporary file: a full sheet would take gigabytes of memory.
                let mut sheet = writer.workbook.new_worksheet_with_constant_memory()?;
                sheet.write_row(0, 0, &writer.columns)?.set_freeze_panes(1, 0)?;
                writer.workbook.push_worksheet(sheet);
            }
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
                self.format.ensure_room_for(self.rows.into())?;
                let sheet = self.workbook.worksheet_from_index(0)?;
                // A string cell is never taken for a date or a formula.
                for (column, cell) in (0..).zip(cells) {
                    match cell.number() {
                        Some(number) => sheet.write_number(self.rows, column, number)?,
                        None => sheet.write_string(self.rows, column, cell.text())?,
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
        self.format.ensure_room_for(u64::from(self.rows) + items.len() as u64)?;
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
            Format::Xlsx => self.out.write_all(&self.workbook.save_to_buffer()?)?,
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
