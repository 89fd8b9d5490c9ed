//! Rows as a Parquet file, written one group at a time.

use super::{Cell, Type};
use anyhow::{Context, Result};
use bytes::Bytes;
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::column::writer::{ColumnCloseResult, ColumnWriter, ColumnWriterImpl, get_column_writer};
use parquet::data_type::{ByteArray, DataType};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesPtr};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{ColumnDescPtr, Type as Schema};
use rayon::prelude::*;
use serde_json::Value;
use std::io::Write;

/// Large enough to compress well, and small enough to hold.
const GROUP_ROWS: usize = 100_000;
/// The cells of so many rows stay in the cache while they are dealt out to the columns.
const BATCH_ROWS: usize = 1024;

pub struct Parquet {
    names: Vec<String>,
    /// Where they are not declared, the first group of rows decides.
    pub types: Option<Vec<Type>>,
    /// Rows that came one by one, and are not written yet.
    waiting: Vec<Vec<Cell<'static>>>,
    file: Option<SerializedFileWriter<Vec<u8>>>,
}

/// What a thread needs in order to encode a group.
struct Encoder {
    columns: Vec<ColumnDescPtr>,
    properties: WriterPropertiesPtr,
}

/// One column of one group.
struct Encoded {
    pages: Bytes,
    description: ColumnCloseResult,
}

impl Parquet {
    pub fn new(names: &[String]) -> Self {
        Self { names: names.to_vec(), types: None, waiting: Vec::new(), file: None }
    }

    pub fn write(&mut self, cells: Vec<Cell>, out: &mut dyn Write) -> Result<()> {
        self.waiting.push(cells.into_iter().map(Cell::into_owned).collect());
        if self.waiting.len() == GROUP_ROWS {
            self.write_waiting(out)?;
        }
        Ok(())
    }

    /// A row for each item. Groups are encoded on all threads.
    pub fn write_all<'c, T: Sync>(
        &mut self,
        items: &'c [T],
        cells: impl Fn(&'c T) -> Vec<Cell<'c>> + Sync,
        out: &mut dyn Write,
    ) -> Result<()> {
        self.write_waiting(out)?;
        if items.is_empty() {
            return Ok(());
        }
        let file = self.file(|| items.iter().take(GROUP_ROWS).map(&cells).collect())?;
        let encoder =
            Encoder { columns: file.schema_descr().columns().to_vec(), properties: file.properties().clone() };
        let groups: Vec<_> = items.par_chunks(GROUP_ROWS).map(|group| encoder.encode(group, &cells)).collect();
        for columns in groups {
            let mut group = file.next_row_group()?;
            for column in columns? {
                group.append_column(&column.pages, column.description)?;
            }
            group.close()?;
            // The file keeps its own count of the bytes, so they can be passed on as they come.
            out.write_all(&std::mem::take(file.inner_mut()))?;
        }
        Ok(())
    }

    fn write_waiting(&mut self, out: &mut dyn Write) -> Result<()> {
        let rows = std::mem::take(&mut self.waiting);
        if rows.is_empty() { Ok(()) } else { self.write_all(&rows, |row| row.clone(), out) }
    }

    pub fn finish(mut self, out: &mut dyn Write) -> Result<()> {
        self.write_waiting(out)?;
        self.file(Vec::new)?;
        Ok(out.write_all(&self.file.expect("it was just opened").into_inner()?)?)
    }

    /// Opened when it is first needed.
    fn file<'c>(
        &mut self,
        first_rows: impl FnOnce() -> Vec<Vec<Cell<'c>>>,
    ) -> Result<&mut SerializedFileWriter<Vec<u8>>> {
        if self.file.is_none() {
            let types = self.types.take().unwrap_or_else(|| {
                let rows = first_rows();
                (0..self.names.len()).map(|j| type_of(rows.iter().map(|row| &row[j]))).collect()
            });
            self.file = Some(open(&self.names, &types)?);
        }
        Ok(self.file.as_mut().expect("it is open"))
    }
}

impl Encoder {
    fn encode<'c, T>(&self, items: &'c [T], cells: impl Fn(&'c T) -> Vec<Cell<'c>>) -> Result<Vec<Encoded>> {
        let mut buffers: Vec<_> = self.columns.iter().map(|_| TrackedWrite::new(Vec::new())).collect();
        let mut writers = Vec::new();
        for (column, buffer) in self.columns.iter().zip(&mut buffers) {
            let pages = Box::new(SerializedPageWriter::new(buffer));
            writers.push(get_column_writer(column.clone(), self.properties.clone(), pages));
        }
        for batch in items.chunks(BATCH_ROWS) {
            let rows: Vec<Vec<Cell>> = batch.iter().map(&cells).collect();
            for (j, (writer, column)) in writers.iter_mut().zip(&self.columns).enumerate() {
                let written = append(writer, rows.iter().map(|row| &row[j]));
                written.with_context(|| format!("cannot write the column `{}` as Parquet", column.name()))?;
            }
        }
        let descriptions = writers.into_iter().map(ColumnWriter::close).collect::<Result<Vec<_>, _>>()?;
        let mut encoded = Vec::new();
        for (buffer, description) in buffers.into_iter().zip(descriptions) {
            encoded.push(Encoded { pages: buffer.into_inner()?.into(), description });
        }
        Ok(encoded)
    }
}

fn append<'a>(writer: &mut ColumnWriter, cells: impl Iterator<Item = &'a Cell<'a>>) -> Result<()> {
    match writer {
        ColumnWriter::DoubleColumnWriter(writer) => fill(writer, cells, Cell::number),
        ColumnWriter::Int64ColumnWriter(writer) => fill(writer, cells, |cell| cell.value()?.as_i64()),
        ColumnWriter::BoolColumnWriter(writer) => fill(writer, cells, |cell| cell.value()?.as_bool()),
        ColumnWriter::ByteArrayColumnWriter(writer) => fill(writer, cells, |cell| Some(ByteArray::from(&*cell.text()))),
        _ => unreachable!("a schema has these four types"),
    }
}

fn fill<'a, T: DataType>(
    writer: &mut ColumnWriterImpl<T>,
    cells: impl Iterator<Item = &'a Cell<'a>>,
    convert: impl Fn(&Cell<'a>) -> Option<T::T>,
) -> Result<()> {
    let mut is_present = Vec::new();
    let mut values = Vec::new();
    for cell in cells {
        is_present.push(i16::from(!is_missing(cell)));
        if !is_missing(cell) {
            let wrong_type = || format!("`{}` is not of the type of its first rows. Use --format tsv", cell.text());
            values.push(convert(cell).with_context(wrong_type)?);
        }
    }
    writer.write_batch(&values, Some(&is_present), None)?;
    Ok(())
}

fn is_missing(cell: &Cell) -> bool {
    match cell {
        Cell::Text(_) => false,
        Cell::Single(number) => number.is_nan(),
        Cell::Other(value) => value.is_null(),
    }
}

fn type_of<'a>(cells: impl Iterator<Item = &'a Cell<'a>>) -> Type {
    let own_type = |cell: &Cell| match cell.value() {
        Some(Value::Bool(_)) => Type::Boolean,
        Some(value) if value.is_i64() => Type::Integer,
        _ if cell.number().is_some() => Type::Number,
        _ => Type::Text,
    };
    let common = |first: Type, second: Type| match (first, second) {
        _ if first == second => first,
        (Type::Integer, Type::Number) | (Type::Number, Type::Integer) => Type::Number,
        _ => Type::Text,
    };
    cells.filter(|cell| !is_missing(cell)).map(own_type).reduce(common).unwrap_or(Type::Text)
}

fn open(names: &[String], types: &[Type]) -> Result<SerializedFileWriter<Vec<u8>>> {
    let mut fields = Vec::new();
    let mut properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    for (name, &kind) in names.iter().zip(types) {
        let physical = match kind {
            Type::Text => Physical::BYTE_ARRAY,
            Type::Number => Physical::DOUBLE,
            Type::Integer => Physical::INT64,
            Type::Boolean => Physical::BOOLEAN,
        };
        let field = Schema::primitive_type_builder(name, physical).with_repetition(Repetition::OPTIONAL);
        fields.push(field.with_logical_type((kind == Type::Text).then_some(LogicalType::String)).build()?.into());
        // Measured numbers seldom repeat, so a dictionary of them only takes time.
        properties = properties.set_column_dictionary_enabled(name.as_str().into(), kind != Type::Number);
        // Nor does the least and greatest of 100,000 names help a reader to skip them.
        if kind == Type::Text {
            properties = properties.set_column_statistics_enabled(name.as_str().into(), EnabledStatistics::None);
        }
    }
    let schema = Schema::group_type_builder("schema").with_fields(fields).build()?;
    Ok(SerializedFileWriter::new(Vec::new(), schema.into(), properties.build().into())?)
}
