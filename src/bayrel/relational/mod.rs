//! The message-passing network that turns the graph into each pair's prior odds of a link, with a sign.
//!
//! The graph holds both views: the edges within each ([`edges`]), and across them the links that the study supports
//! and any known links that it was given. As in a neural Bellman-Ford network (Zhu et al. 2021), it is read once for
//! each response r, and the embedding of a predictor is what reaches it from r ([`messages`]):
//!
//! ```text
//! layer 1, from other responses r' to their partners k
//!   shared(k)  = Σ gate(r', r) P(r' is linked to k)
//!   similar(k) = σ(log base odds + Σ ln(1 + gate(r', r) BF(r', k)))      over r's neighbours in its priors
//!   told(k)    = Σ gate(r', r) [r' is known to be linked to k]
//! layer 2, from predictors k to their neighbours j
//!   beside(j)  = Σ gate(k, j) x(k)     for x: r's own links, r's known links, and layer 1
//!
//! odds(r, j) = Σ weight × channel(j)
//! ```
//!
//! A gate is a small neural network of the edge's kind and weight, its ends' degrees, and the cosine of their
//! embeddings. The gates are trained on the marginal likelihood of all pairs' Bayes factors ([`network`]), in folds:
//! the gates that serve a response have not seen it.
//!
//! Time and memory: O(responses × messages), with a bounded number of messages for each response.

mod batch;
mod edges;
mod messages;
mod network;

pub use edges::{Edge, Edges};
pub use messages::{Across, Along, CHANNELS, Channel, Messages, Node, Relation, Sign};
pub use network::{Embedded, Gates};
