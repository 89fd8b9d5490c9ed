//! The saved queries of DeepIMV runs.

use super::queries::{SavedQuery, saved};

pub const PREDICTION_QUERIES: &[SavedQuery] = &saved![
    "sample-picture",
    "risky-samples",
    "disagreeing-samples",
    "sample-features",
    "drivers",
    "driver-links",
    "predictable-drugs",
    "sample-drugs",
    "prediction-links"
];
