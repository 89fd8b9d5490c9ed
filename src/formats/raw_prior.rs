//! A prior as its file gives it.

use crate::biology::Relations;

/// The relations refer to positions in `ids`.
#[derive(Clone)]
pub struct RawPrior {
    pub ids: Vec<String>,
    pub relations: Relations,
    /// What the file's weights were divided by: STRING's bulk scores run to 1000.
    pub scale: f32,
    /// The names of the two columns that were read, where the format has columns.
    pub columns: Option<[String; 2]>,
}
