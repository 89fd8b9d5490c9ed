//! Rows as a Parquet file, written one group at a time.

use super::{Cell, Type};
use anyhow::{Context, Result};
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type as Schema;
use serde_json::Value;
use std::io::Write;

/// Large enough to compress well, and small enough to hold as cells.
const GROUP_ROWS: usize = 100_000;

pub struct Parquet {
    names: Vec<String>,
    /// Where they are not declared, the first group of rows decides.
    pub types: Option<Vec<Type>>,
    /// The rows that are not written yet, by column.
    columns: Vec<Vec<Cell<'static>>>,
    file: Option<SerializedFileWriter<Vec<u8>>>,
}

impl Parquet {
    pub fn new(names: &[String]) -> Self {
        Self { names: names.to_vec(), types: None, columns: vec![Vec::new(); names.len()], file: None }
    }

    pub fn write(&mut self, cells: Vec<Cell>, out: &mut dyn Write) -> Result<()> {
        self.columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell.into_owned()));
        if self.columns.first().is_some_and(|column| column.len() == GROUP_ROWS) {
            self.write_group(out)?;
        }
        Ok(())
    }

    pub fn finish(mut self, out: &mut dyn Write) -> Result<()> {
        self.write_group(out)?;
        Ok(out.write_all(&self.file.expect("made with the first group").into_inner()?)?)
    }

    fn write_group(&mut self, out: &mut dyn Write) -> Result<()> {
        let types = self.types.get_or_insert_with(|| self.columns.iter().map(|column| type_of(column)).collect());
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(open(&self.names, types)?),
        };
        if self.columns.iter().all(Vec::is_empty) {
            return Ok(());
        }
        let mut group = file.next_row_group()?;
        for (name, kind, cells) in itertools::izip!(&self.names, types, &mut self.columns) {
            let column = group.next_column()?.expect("one for each name");
            let written = match kind {
                Type::Text => fill::<ByteArrayType>(column, cells, |cell| Some(ByteArray::from(&*cell.text()))),
                Type::Number => fill::<DoubleType>(column, cells, Cell::number),
                Type::Integer => fill::<Int64Type>(column, cells, |cell| cell.value()?.as_i64()),
                Type::Boolean => fill::<BoolType>(column, cells, |cell| cell.value()?.as_bool()),
            };
            written.with_context(|| format!("cannot write the column `{name}` as Parquet"))?;
            cells.clear();
        }
        group.close()?;
        // The file keeps its own count of the bytes, so they can be passed on as they come.
        Ok(out.write_all(&std::mem::take(file.inner_mut()))?)
    }
}

fn is_missing(cell: &Cell) -> bool {
    cell.value().is_some_and(Value::is_null) || cell.number().is_some_and(f64::is_nan)
}

fn type_of(cells: &[Cell]) -> Type {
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
    cells.iter().filter(|cell| !is_missing(cell)).map(own_type).reduce(common).unwrap_or(Type::Text)
}

fn open(names: &[String], types: &[Type]) -> Result<SerializedFileWriter<Vec<u8>>> {
    let mut fields = Vec::new();
    for (name, &kind) in names.iter().zip(types) {
        let physical = match kind {
            Type::Text => Physical::BYTE_ARRAY,
            Type::Number => Physical::DOUBLE,
            Type::Integer => Physical::INT64,
            Type::Boolean => Physical::BOOLEAN,
        };
        let field = Schema::primitive_type_builder(name, physical).with_repetition(Repetition::OPTIONAL);
        fields.push(field.with_logical_type((kind == Type::Text).then_some(LogicalType::String)).build()?.into());
    }
    let schema = Schema::group_type_builder("schema").with_fields(fields).build()?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    Ok(SerializedFileWriter::new(Vec::new(), schema.into(), properties.into())?)
}

fn fill<T: DataType>(
    mut column: SerializedColumnWriter,
    cells: &[Cell<'static>],
    convert: fn(&Cell<'static>) -> Option<T::T>,
) -> Result<()> {
    let is_present: Vec<i16> = cells.iter().map(|cell| i16::from(!is_missing(cell))).collect();
    let value = |cell| {
        convert(cell)
            .with_context(|| format!("`{}` is not of the type of its first rows. Use --format tsv", cell.text()))
    };
    let values = cells.iter().filter(|cell| !is_missing(cell)).map(value).collect::<Result<Vec<_>>>()?;
    column.typed::<T>().write_batch(&values, Some(&is_present), None)?;
    Ok(column.close()?)
}
