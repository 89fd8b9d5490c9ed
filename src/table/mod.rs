//! Rows of results as aligned text, TSV, JSON, a workbook or Parquet.

mod cell;
mod parquet;
mod section;
mod spool;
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

/// Excel's limit, less the header.
const SHEET_ROWS: u64 = 1_048_575;

impl Format {
    pub fn has_room_for(self, rows: u64) -> bool {
        self != Self::Xlsx || rows <= SHEET_ROWS
    }

    pub fn ensure_room_for(self, rows: u64) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.has_room_for(rows),
            "a worksheet holds {SHEET_ROWS} rows below its header, and there are more. Use --format parquet or \
             --format tsv, or ask for fewer rows"
        );
        Ok(())
    }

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
