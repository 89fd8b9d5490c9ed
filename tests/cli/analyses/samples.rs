//! Whose each sample is, and what each view measures.
