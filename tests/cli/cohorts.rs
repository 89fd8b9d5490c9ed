//! Combining cohorts, and borrowing from them.
