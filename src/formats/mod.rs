//! Parsers for the files that biologists have. They know nothing of studies or matching.

mod biom;
mod classes;
mod delimited;
mod edges;
mod grid;
mod hdf5;
mod known;
mod labelled;
mod long;
mod numbers;
mod parquet;
mod samples;
mod source;
mod table;
mod wide;
mod workbook;

pub use classes::lists_classes;
pub use edges::{PriorKind, PriorOptions, RawPrior, read_prior};
pub use known::{RawKnown, read_known};
pub use labelled::{Labelled, MatrixOptions, read_matrix};
pub use long::LongColumns;
pub use numbers::Decimal;
pub use samples::{RawSamples, read_samples};
pub use source::Source;
pub use table::Table;
