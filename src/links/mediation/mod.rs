//! Whether a link's one end acts on an outcome through the other.
