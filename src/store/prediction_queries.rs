//! The saved queries of DeepIMV runs.

use super::queries::{SavedQuery, saved};

pub const PREDICTION_QUERIES: &[SavedQuery] =
    &saved!["risky-samples", "disagreeing-samples", "drivers", "driver-links"];
