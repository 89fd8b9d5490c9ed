//! Links where values are missing.
