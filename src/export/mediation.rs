//! The table and summary of `mediate`.
