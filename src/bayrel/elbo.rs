//! BayReL's weights and the terms of its loss, on one sample of nodes and edges.

use crate::numeric::parameters::{Gaussian, Layout, Linear, Slot};
use tch::{Kind, Reduction, Tensor};

pub const EMBEDDING: i64 = 16;
pub const LATENT: i64 = 8;
const HIDDEN: usize = 64;
const TEMPERATURE: f64 = 0.3;
/// Each sampled edge is set against this many random nodes, which are nearly all non-edges.
const NON_EDGES: i64 = 32;
/// The weight of KL(q(U) ‖ p(U)) per dimension. A node has many edges to explain and one prior.
const EMBEDDING_PRIOR_WEIGHT: f64 = 0.02;
/// The weight of the cross-view term, whose targets are near 0.01 where the others are near 1.
const LINK_WEIGHT: f64 = 100.0;
/// Links start rare, and embeddings start sharp.
const LINK_OFFSET: f64 = -3.0;
const LOG_VARIANCE_OFFSET: f64 = -4.0;

/// Of one view. `b` nodes are sampled, and `e` edges, which may be none.
pub struct ViewSample {
    /// `[b + 2e, inputs]`: the nodes, the edges' first ends, their second ends.
    pub aggregated: Tensor,
    /// `[b, attributes]`
    pub attributes: Tensor,
    /// `[b + 2e, EMBEDDING]`, standard normal.
    pub embedding_noise: Tensor,
    /// `[b, LATENT]`, standard normal.
    pub latent_noise: Tensor,
}

/// Of the sampled nodes of two views; both `[b, b']`.
pub struct PairSample {
    pub views: [usize; 2],
    pub shared_variance: Tensor,
    /// Standard logistic.
    pub noise: Tensor,
}

pub struct Network {
    pub layout: Layout,
    /// Shared by all views, which is what puts them in one space.
    hidden: Linear,
    embedding: Linear,
    prior: Linear,
    link_bias: Slot,
    views: Vec<ViewLayers>,
}

struct ViewLayers {
    posterior: Linear,
    decoder: Linear,
    edge_bias: Slot,
}

/// −log p(G | U): the mean over edges plus the mean over non-edges.
fn graph_loss(first: &Tensor, second: &Tensor, others: &Tensor, bias: &Tensor) -> Tensor {
    let edges = (first * second).sum_dim_intlist(1, true, None) + bias;
    (-edges).softplus().mean(None) + (first.matmul(&others.tr()) + bias).softplus().mean(None)
}

/// A draw of A from the binary concrete distribution.
fn relaxed_links(logits: &Tensor, logistic_noise: &Tensor) -> Tensor {
    ((logits + logistic_noise) / TEMPERATURE).sigmoid()
}

/// The cross-entropy of P(A) against the variance that two neighbourhoods share.
fn link_loss(logits: &Tensor, shared_variance: &Tensor) -> Tensor {
    logits.binary_cross_entropy_with_logits::<Tensor>(shared_variance, None, None, Reduction::Mean)
}

/// −log p(X | Z) of each node, up to a constant.
fn reconstruction_loss(decoded: &Tensor, attributes: &Tensor) -> Tensor {
    (decoded - attributes).square().sum_dim_intlist(1, false, None) * 0.5
}

/// The mean embedding of each node's partners, from (links to a view, that view's embeddings).
fn partner_mean(partners: &[(Tensor, &Tensor)], own: &Tensor) -> Tensor {
    let sum = partners.iter().fold(own.zeros_like(), |sum, (links, embeddings)| sum + links.matmul(embeddings));
    let one = Tensor::ones([1], (own.kind(), own.device()));
    sum / partners.iter().fold(one, |count, (links, _)| count + links.sum_dim_intlist(1, true, None))
}

impl Network {
    pub fn new(views: usize, inputs: usize, attributes: usize) -> Self {
        let (mut layout, embedding, latent) = (Layout::default(), EMBEDDING as usize, LATENT as usize);
        let view_layers = |_| ViewLayers {
            posterior: layout.linear(&[], attributes + inputs, 2 * latent, 0.3),
            decoder: layout.linear(&[], latent, attributes, 0.5),
            edge_bias: layout.add(vec![1], 0.0),
        };
        Self {
            views: (0..views).map(view_layers).collect(),
            hidden: layout.linear(&[], inputs, HIDDEN, 0.6),
            embedding: layout.linear(&[], HIDDEN, 2 * embedding, 0.6),
            prior: layout.linear(&[], 2 * embedding, 2 * latent, 0.3),
            link_bias: layout.add(vec![1], 0.0),
            layout,
        }
    }

    /// q(U | X, G)
    pub fn embed(&self, weights: &[Tensor], aggregated: &Tensor) -> Gaussian {
        let hidden = self.hidden.apply(weights, aggregated).relu();
        Gaussian::from_halves(&self.embedding.apply(weights, &hidden), LOG_VARIANCE_OFFSET)
    }

    pub fn link_bias(&self, weights: &[Tensor]) -> Tensor {
        &weights[self.link_bias] + LINK_OFFSET
    }

    /// The negative ELBO with the cross-view term.
    pub fn loss(&self, weights: &[Tensor], views: &[ViewSample], pairs: &[PairSample]) -> Tensor {
        let (mut terms, mut embeddings) = (Vec::new(), Vec::new());
        for (sample, layers) in views.iter().zip(&self.views) {
            let nodes = sample.attributes.size()[0];
            let edges = (sample.aggregated.size()[0] - nodes) / 2;
            let posterior = self.embed(weights, &sample.aggregated);
            let own = Gaussian {
                mean: posterior.mean.narrow(0, 0, nodes),
                log_variance: posterior.log_variance.narrow(0, 0, nodes),
            };
            terms.push(own.divergence_from_standard().mean(None) * (EMBEDDING_PRIOR_WEIGHT / EMBEDDING as f64));
            let mut draws = posterior.draw(&sample.embedding_noise).split_with_sizes([nodes, edges, edges], 0);
            if edges > 0 {
                let others = draws[0].narrow(0, 0, nodes.min(NON_EDGES));
                terms.push(graph_loss(&draws[1], &draws[2], &others, &weights[layers.edge_bias]));
            }
            embeddings.push(draws.swap_remove(0));
        }
        let mut partners: Vec<Vec<(Tensor, &Tensor)>> = views.iter().map(|_| Vec::new()).collect();
        for PairSample { views: [a, b], shared_variance, noise } in pairs {
            let logits = embeddings[*a].matmul(&embeddings[*b].tr()) + self.link_bias(weights);
            terms.push(
                link_loss(&logits, shared_variance) * (LINK_WEIGHT * views.len() as f64 / 2.0 / pairs.len() as f64),
            );
            let links = relaxed_links(&logits, noise);
            partners[*b].push((links.tr(), &embeddings[*a]));
            partners[*a].push((links, &embeddings[*b]));
        }
        for (v, (sample, layers)) in views.iter().zip(&self.views).enumerate() {
            let context = Tensor::cat(&[&embeddings[v], &partner_mean(&partners[v], &embeddings[v])], 1);
            let prior = Gaussian::from_halves(&self.prior.apply(weights, &context), 0.0);
            let (nodes, width) = sample.attributes.size2().expect("a matrix");
            let seen = Tensor::cat(&[&sample.attributes, &sample.aggregated.narrow(0, 0, nodes)], 1);
            let posterior = Gaussian::from_halves(&layers.posterior.apply(weights, &seen), 0.0);
            let decoded = layers.decoder.apply(weights, &posterior.draw(&sample.latent_noise));
            let per_node = reconstruction_loss(&decoded, &sample.attributes) + posterior.divergence_from(&prior);
            terms.push(per_node.mean(None) / width as f64);
        }
        Tensor::stack(&terms, 0).sum(None::<Kind>)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random;

    fn matrix<const W: usize>(rows: &[[f64; W]]) -> Tensor {
        Tensor::from_slice2(rows)
    }

    fn assert_close(found: &Tensor, expected: &[f64]) {
        let found = Vec::<f64>::try_from(found.flatten(0, -1)).unwrap();
        assert!(
            found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9),
            "{found:?}"
        );
    }

    fn sigmoid(x: f64) -> f64 {
        1.0 / (1.0 + (-x).exp())
    }

    #[test]
    fn each_term_matches_its_formula() {
        let (first, second, others) =
            (matrix(&[[1.0, 2.0]]), matrix(&[[0.5, 1.0]]), matrix(&[[1.0, 0.0], [0.0, -1.0]]));
        let expected = -sigmoid(1.5).ln() - ((1.0 - sigmoid(0.0)).ln() + (1.0 - sigmoid(-3.0)).ln()) / 2.0;
        assert_close(&graph_loss(&first, &second, &others, &Tensor::from(-1.0)), &[expected]);

        assert_close(&relaxed_links(&first, &matrix(&[[-0.7, -2.6]])), &[sigmoid(1.0), sigmoid(-2.0)]);

        let cross_entropy = |logit: f64, y: f64| -y * sigmoid(logit).ln() - (1.0 - y) * (1.0 - sigmoid(logit)).ln();
        assert_close(
            &link_loss(&first, &matrix(&[[0.25, 0.0]])),
            &[(cross_entropy(1.0, 0.25) + cross_entropy(2.0, 0.0)) / 2.0],
        );

        assert_close(&reconstruction_loss(&first, &second), &[0.625]);
        assert_close(&partner_mean(&[(second.copy(), &others)], &first), &[0.2, -0.4]);
    }

    #[test]
    fn the_gradient_of_the_whole_loss_matches_finite_differences_in_every_weight() {
        let rng = &mut random::stream(1, "test", 0);
        let network = Network::new(2, 5, 4);
        let flat = network.layout.initial(rng).to_kind(Kind::Double).set_requires_grad(true);
        let mut noise = |rows, columns: i64| {
            random::normal_matrix(rows, columns as usize, rng).tensor(tch::Device::Cpu).to_kind(Kind::Double)
        };
        let views = [(); 2].map(|()| ViewSample {
            aggregated: noise(7, 5),
            attributes: noise(3, 4),
            embedding_noise: noise(7, EMBEDDING),
            latent_noise: noise(3, LATENT),
        });
        let pairs = [PairSample { views: [0, 1], shared_variance: noise(3, 3).sigmoid(), noise: noise(3, 3) + 3.0 }];
        let loss = |flat: &Tensor| network.loss(&network.layout.split(flat), &views, &pairs);
        loss(&flat).backward();
        for (slot, gradient) in network.layout.split(&flat.grad()).iter().enumerate() {
            let length = gradient.norm().double_value(&[]);
            assert!(length > 0.0, "weight {slot} takes no part");
            let direction = flat.zeros_like();
            network.layout.split(&direction)[slot].copy_(&(gradient * (1e-6 / length)));
            let slope = (loss(&(&flat + &direction)) - loss(&(&flat - &direction))).double_value(&[]) / 2e-6;
            assert!((slope / length - 1.0).abs() < 1e-4, "weight {slot}: {slope} against {length}");
        }
    }
}
