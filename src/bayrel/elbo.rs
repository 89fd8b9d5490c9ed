//! BayReL's weights and the terms of its loss, on one sample of nodes and edges.

use crate::numeric::parameters::{Gaussian, Layout, Linear, Slot};
use tch::{Reduction, Tensor};

pub const EMBEDDING: i64 = 16;
pub const LATENT: i64 = 8;
const HIDDEN: usize = 64;
const TEMPERATURE: f64 = 0.3;
/// Each sampled edge is set against this many random nodes, which are nearly all non-edges.
const NON_EDGES: i64 = 32;
/// The weight of KL(q(U) ‖ p(U)) per dimension. A node has many edges to explain and one prior.
const EMBEDDING_PRIOR_WEIGHT: f64 = 0.02;
/// The weight of the cross-view term, whose targets are near 0.01 where the others are near 1.
const LINK_WEIGHT: f64 = 50.0;
/// Links start rare, and embeddings start sharp.
const LINK_OFFSET: f64 = -3.0;
const LOG_VARIANCE_OFFSET: f64 = -4.0;

/// Of all `v` views at once, since a step's time goes with its number of operations. Each view gives
/// `b` nodes and `e` edges, and `p` pairs of views are compared.
pub struct Sample {
    /// `[v, b + 2e, inputs]`: the nodes, the edges' first ends, their second ends.
    pub aggregated: Tensor,
    /// `[v, b, attributes]`
    pub attributes: Tensor,
    /// `[v]`: 0 for a view without edges, whose ends are stand-ins; else 1.
    pub has_edges: Tensor,
    /// `[v, b + 2e, EMBEDDING]`, standard normal.
    pub embedding_noise: Tensor,
    /// `[v, b, LATENT]`, standard normal.
    pub latent_noise: Tensor,
    /// `[2p, v]`, a single 1 in each row: each pair's first view, and then each pair's second.
    pub paired_views: Tensor,
    /// `[p, b, b]`
    pub shared_variance: Tensor,
    /// `[p, b, b]`, standard logistic.
    pub link_noise: Tensor,
}

pub struct Network {
    pub layout: Layout,
    /// Shared by all views, which is what puts them in one space.
    hidden: Linear,
    embedding: Linear,
    prior: Linear,
    link_bias: Slot,
    /// One for each view.
    posterior: Linear,
    decoder: Linear,
    edge_bias: Slot,
}

/// −log p(G | U) of each view: the mean over edges plus the mean over non-edges.
fn graph_loss(first: &Tensor, second: &Tensor, others: &Tensor, bias: &Tensor) -> Tensor {
    let edges = (first * second).sum_dim_intlist(-1, true, None) + bias;
    let non_edges = first.bmm(&others.transpose(1, 2)) + bias;
    let mean_of_view = |terms: Tensor| terms.mean_dim([1, 2].as_slice(), false, None);
    mean_of_view((-edges).softplus()) + mean_of_view(non_edges.softplus())
}

/// A draw of A from the binary concrete distribution.
fn relaxed_links(logits: &Tensor, logistic_noise: &Tensor) -> Tensor {
    ((logits + logistic_noise) * TEMPERATURE.recip()).sigmoid()
}

/// The cross-entropy of P(A) against the variance that two neighbourhoods share.
fn link_loss(logits: &Tensor, shared_variance: &Tensor) -> Tensor {
    logits.binary_cross_entropy_with_logits::<Tensor>(shared_variance, None, None, Reduction::Mean)
}

/// −log p(X | Z), up to a constant, as a mean over nodes and attributes.
fn reconstruction_loss(decoded: &Tensor, attributes: &Tensor) -> Tensor {
    decoded.mse_loss(attributes, Reduction::Mean) * 0.5
}

/// Sums of the matrices in `stack`, one for each row of `weights`.
fn combine(weights: &Tensor, stack: &Tensor) -> Tensor {
    let (_, height, width) = stack.size3().expect("a stack of matrices");
    weights.mm(&stack.flatten(1, 2)).view([-1, height, width])
}

/// The mean embedding of each node's partners. `first` and `second` are the embeddings that `links` joins.
fn partner_mean(links: &Tensor, first: &Tensor, second: &Tensor, paired_views: &Tensor) -> Tensor {
    let sums = Tensor::cat(&[links.bmm(second), links.transpose(1, 2).bmm(first)], 0);
    let counts = Tensor::cat(&[links.sum_dim_intlist(2, false, None), links.sum_dim_intlist(1, false, None)], 0);
    let by_view = paired_views.tr();
    combine(&by_view, &sums) / (by_view.mm(&counts) + 1.0).unsqueeze(2)
}

impl Network {
    pub fn new(views: usize, inputs: usize, attributes: usize) -> Self {
        let embedding = EMBEDDING as usize;
        let latent = LATENT as usize;
        let each_view = [views as i64];
        let mut layout = Layout::default();
        Self {
            hidden: layout.linear(&[], inputs, HIDDEN, 0.6),
            embedding: layout.linear(&[], HIDDEN, 2 * embedding, 0.6),
            prior: layout.linear(&[], 2 * embedding, 2 * latent, 0.3),
            link_bias: layout.add(vec![1], 0.0),
            posterior: layout.linear(&each_view, attributes + inputs, 2 * latent, 0.3),
            decoder: layout.linear(&each_view, latent, attributes, 0.5),
            edge_bias: layout.add(vec![views as i64, 1, 1], 0.0),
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

    /// The negative ELBO with the cross-view term, as a mean over the views.
    pub fn loss(&self, weights: &[Tensor], sample: &Sample) -> Tensor {
        let (_, nodes, attributes) = sample.attributes.size3().expect("a matrix for each view");
        let edges = (sample.aggregated.size()[1] - nodes) / 2;

        let posterior = self.embed(weights, &sample.aggregated);
        let of_nodes = Gaussian {
            mean: posterior.mean.narrow(1, 0, nodes),
            log_variance: posterior.log_variance.narrow(1, 0, nodes),
        };
        let embedding_term =
            of_nodes.divergence_from_standard().mean(None) * (EMBEDDING_PRIOR_WEIGHT / EMBEDDING as f64);
        let draws = posterior.draw(&sample.embedding_noise).split_with_sizes([nodes, edges, edges], 1);
        let [embeddings, first_ends, second_ends] = &draws[..] else { unreachable!("three sizes") };

        let others = embeddings.narrow(1, 0, nodes.min(NON_EDGES));
        let graph_terms = graph_loss(first_ends, second_ends, &others, &weights[self.edge_bias]);
        let graph_term = (graph_terms * &sample.has_edges).mean(None);

        let sides = combine(&sample.paired_views, embeddings).chunk(2, 0);
        let [first, second] = &sides[..] else { unreachable!("two chunks") };
        let logits = first.bmm(&second.transpose(1, 2)) + self.link_bias(weights);
        let link_term = link_loss(&logits, &sample.shared_variance) * LINK_WEIGHT;

        let links = relaxed_links(&logits, &sample.link_noise);
        let context = Tensor::cat(&[embeddings, &partner_mean(&links, first, second, &sample.paired_views)], 2);
        let latent_prior = Gaussian::from_halves(&self.prior.apply(weights, &context), 0.0);
        let seen = Tensor::cat(&[&sample.attributes, &sample.aggregated.narrow(1, 0, nodes)], 2);
        let latent = Gaussian::from_halves(&self.posterior.apply(weights, &seen), 0.0);
        let decoded = self.decoder.apply(weights, &latent.draw(&sample.latent_noise));
        let latent_term = latent.divergence_from(&latent_prior).mean(None) / attributes as f64;

        embedding_term + graph_term + link_term + latent_term + reconstruction_loss(&decoded, &sample.attributes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random;
    use tch::Kind;

    /// As the only one of a stack.
    fn matrix<const W: usize>(rows: &[[f64; W]]) -> Tensor {
        Tensor::from_slice2(rows).unsqueeze(0)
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
        let first = matrix(&[[1.0, 2.0]]);
        let second = matrix(&[[0.5, 1.0]]);
        let others = matrix(&[[1.0, 0.0], [0.0, -1.0]]);
        let expected = -sigmoid(1.5).ln() - ((1.0 - sigmoid(0.0)).ln() + (1.0 - sigmoid(-3.0)).ln()) / 2.0;
        assert_close(&graph_loss(&first, &second, &others, &Tensor::from(-1.0)), &[expected]);

        assert_close(&relaxed_links(&first, &matrix(&[[-0.7, -2.6]])), &[sigmoid(1.0), sigmoid(-2.0)]);

        let cross_entropy = |logit: f64, y: f64| -y * sigmoid(logit).ln() - (1.0 - y) * (1.0 - sigmoid(logit)).ln();
        assert_close(
            &link_loss(&first, &matrix(&[[0.25, 0.0]])),
            &[(cross_entropy(1.0, 0.25) + cross_entropy(2.0, 0.0)) / 2.0],
        );

        assert_close(&reconstruction_loss(&first, &second), &[0.3125]);
        let links = matrix(&[[0.5, 1.0], [0.0, 0.0]]);
        let one_pair = Tensor::eye(2, (Kind::Double, tch::Device::Cpu));
        let means = partner_mean(&links, &matrix(&[[3.0, 6.0], [9.0, 9.0]]), &others, &one_pair);
        assert_close(&means, &[0.2, -0.4, 0.0, 0.0, 1.0, 2.0, 1.5, 3.0]);
    }

    #[test]
    fn the_gradient_of_the_whole_loss_matches_finite_differences_in_every_weight() {
        let rng = &mut random::stream(1, "test", 0);
        let network = Network::new(2, 5, 4);
        let flat = network.layout.initial(rng).to_kind(Kind::Double).set_requires_grad(true);
        let mut noise = |stack: i64, rows: i64, columns: i64| {
            let values = random::normal_matrix((stack * rows) as usize, columns as usize, rng);
            values.tensor(tch::Device::Cpu).to_kind(Kind::Double).view([stack, rows, columns])
        };
        let sample = Sample {
            aggregated: noise(2, 7, 5),
            attributes: noise(2, 3, 4),
            has_edges: Tensor::from_slice(&[1.0, 1.0]),
            embedding_noise: noise(2, 7, EMBEDDING),
            latent_noise: noise(2, 3, LATENT),
            paired_views: Tensor::eye(2, (Kind::Double, tch::Device::Cpu)),
            shared_variance: noise(1, 3, 3).sigmoid(),
            link_noise: noise(1, 3, 3) + 3.0,
        };
        let loss = |flat: &Tensor| network.loss(&network.layout.split(flat), &sample);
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
