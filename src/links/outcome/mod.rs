//! Features against a sample column.
