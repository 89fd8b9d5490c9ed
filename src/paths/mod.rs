//! Ranked paths between two features.
