//! The reasons to expect a link before the pair itself is seen.
//!
//! A pair's prior odds are Σ weight × value over the terms of [`Priors`], and each weight is fitted
//! ([`super::posterior`]). A term that says nothing about a study gets no weight there. Some terms are traits of the
//! predictors. The others come from a [`Source`]: the pairs that the user expects, the graph, and other studies.

mod borrowed;
pub mod bundles;
mod evidence;
mod expected;
mod graph;
mod inbox;
mod reach;
mod source;
mod terms;

pub use borrowed::{Borrowed, Lent, Loan, NAMES as BORROWED_SOURCES};
pub use evidence::Evidence;
pub use expected::Expected;
pub use graph::{GraphSource, NAMES as GRAPH_SOURCES};
pub use reach::Graph;
pub use source::{Favour, Path, Source};
pub use terms::{BaseOdds, FittedSource, PriorWeights, Priors, Support, Trait};
