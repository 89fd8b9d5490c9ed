//! The table and summary of features against a sample column.
