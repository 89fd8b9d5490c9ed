//! Links where a subject has several samples.
