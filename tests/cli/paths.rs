//! Paths, chains, and what became of a pair.
