//! Small invented studies, under `tests/fixtures/analyses`, with what real measurements bring: gaps, detection
//! limits, repeated subjects and mixed-up samples.

mod gaps;
mod outcomes;
mod reading;
mod repeats;
mod samples;

use crate::harness::Lab;
use std::path::Path;

/// A scratch copy of a case.
pub fn case(name: &str) -> Lab {
    Lab::with_copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/analyses").join(name))
}
