//! Rows of results as aligned text, TSV, JSON, a workbook or Parquet.

mod cell;
mod parquet;
mod section;
mod writer;

pub use cell::Cell;
pub(crate) use cell::row;
pub use section::{Section, write_sections};
pub use writer::Writer;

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
