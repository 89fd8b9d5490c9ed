//! Detection limits, codes for missing values, and the layouts of assay providers.
