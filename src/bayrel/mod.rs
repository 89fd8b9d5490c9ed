//! BayReL: Bayesian relational learning (Hajiramezanali et al., NeurIPS 2020).
//!
//! Each view v has attributes X and a prior graph G. The model is
//!
//! ```text
//! u_i ~ N(0, I)                              q(u_i | X, G) = N(encoder(X, G)_i)
//! G_ik | U ~ Bernoulli(σ(u_i·u_k + b_v))     within a view
//! A_ij | U ~ Bernoulli(σ(u_i·u_j + b))       across views, relaxed at temperature 0.3
//! z_i | A, U ~ N(prior(u_i, Σ_j A_ij u_j / (1 + Σ_j A_ij)))
//! x_i | z_i ~ N(decoder(z_i), I)             q(z_i | X, G) = N(posterior(X, G)_i)
//!
//! ELBO = Σ_v [ E log p(X | Z) − KL(q(Z) ‖ p(Z | A, U)) + E log p(G | U) − KL(q(U) ‖ p(U)) ]
//! ```
//!
//! Departures from the published model:
//! - A feature's attributes are a kernel embedding of its profile over all samples, in which inner
//!   products are squared correlations. Repression then counts like activation ([`attributes`]).
//! - The graph layers propagate before the weights apply, once, so a step needs only a sample of
//!   nodes, edges and non-edges and its cost does not grow with the study ([`encoder`]).
//! - The loss has one more term, in which P(A_ij) must predict the variance that the neighbourhoods
//!   of i and j share. Without it nothing ties A to the measurements, and seeds disagree ([`elbo`]).
//! - The terms are weighted means, the logits have a bias, and training takes 60 to 200 steps.
//!
//! P(A_ij), averaged over draws and fits, is the `affinity`. It ranks pairs but cannot say whether
//! any link exists, and it has seen the pair's own measurements. The link probability that serves as a pair's
//! prior odds is therefore that of [`relational`], which reads the embeddings and has not. [`crate::links`] adds the
//! pair's own evidence.

pub mod relational;

mod affinity;
mod attributes;
mod description;
mod elbo;
mod encoder;
mod fit;
mod known_links;
mod learned;
mod neighbourhoods;
mod sampler;

pub use affinity::{Affinities, Affinity};
pub use encoder::{Encoder, prepare};
pub use fit::{Fit, train};
pub use learned::{Learned, Recommender};
pub use neighbourhoods::{Embeddings, NEIGHBOURS, Neighbourhoods};
