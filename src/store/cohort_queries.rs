//! The saved queries that set studies side by side.

use super::queries::{SavedQuery, saved};

pub const COHORT_QUERIES: &[SavedQuery] = &saved!["replicated-links", "replication", "pair-studies", "cohort-effects"];
