//! The saved queries of features against outcomes, and of mediators.

use super::queries::{SavedQuery, saved};

pub const OUTCOME_QUERIES: &[SavedQuery] = &saved!["outcome-features", "mediators", "mediators-picture"];
