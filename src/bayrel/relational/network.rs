//! The two layers, and their training.

use super::batch::{ACROSS_OUTPUTS, ALONG_OUTPUTS, Batch, Layer, LayerTensors, Part, Purpose, Tensors};
use super::edges::WIDTH;
use super::{CHANNELS, Channel, Messages, Sign};
use crate::numeric::parameters::{Adam, Layout, Linear, Slot};
use crate::numeric::{Matrix, random};
use tch::{Device, Kind, Tensor};

const HIDDEN: usize = 8;
/// The loss has settled by then, at a rate that falls to zero.
const STEPS: usize = 30;
const RATE: f64 = 0.12;
const LONGEST_GRADIENT: f64 = 10.0;
/// Of the Gaussian prior on the logarithm of each channel's weight. The gates' weights have a standard normal one,
/// under which a gate stays as it started unless several links speak against that.
const CHANNEL_MEAN: f64 = -2.0;
const CHANNEL_DEVIATION: f64 = 2.0;

struct Gate {
    hidden: Linear,
    output: Linear,
}

impl Gate {
    fn new(layout: &mut Layout, outputs: usize) -> Self {
        Self { hidden: layout.linear(&[], WIDTH, HIDDEN, 1.0), output: layout.linear(&[], HIDDEN, outputs, 0.1) }
    }

    /// Each item's strength, times the share of it that its edge lets through.
    fn apply(&self, weights: &[Tensor], layer: &LayerTensors) -> Tensor {
        let logits = self.output.apply(weights, &self.hidden.apply(weights, &layer.edges).tanh());
        (logits.flatten(0, 1) + &layer.offsets).sigmoid().index_select(0, &layer.gates) * &layer.strengths
    }
}

struct Network {
    layout: Layout,
    across: Gate,
    along: Gate,
    /// The logarithm of each channel's weight, in standard deviations of its prior.
    channels: Slot,
}

/// What one layer makes of a batch.
struct Passed {
    /// By items.
    carried: Tensor,
    /// By parts.
    values: Tensor,
}

/// Each of the `values` is added to its place among so many `sums`.
fn sum_into(sums: i64, places: &Tensor, values: &Tensor) -> Tensor {
    Tensor::zeros([sums], (Kind::Float, Device::Cpu)).index_add(0, places, values)
}

fn length(tensor: &Tensor) -> i64 {
    tensor.numel() as i64
}

impl Network {
    fn new() -> Self {
        let mut layout = Layout::default();
        Self {
            across: Gate::new(&mut layout, ACROSS_OUTPUTS),
            along: Gate::new(&mut layout, ALONG_OUTPUTS),
            channels: layout.add(vec![CHANNELS.len() as i64], 0.0),
            layout,
        }
    }

    /// The same whatever the run's seed.
    fn initial_weights(&self) -> Tensor {
        self.layout.initial(&mut random::stream(0, "gates", 0))
    }

    fn first_layer(&self, weights: &[Tensor], batch: &Tensors, base_odds: f64) -> Passed {
        let gated = self.across.apply(weights, &batch.across);
        // Leanings are evidence of one shared partner, so their Bayes factors multiply.
        let carried = gated.log1p().where_self(&batch.items_lean, &gated);
        let sums = sum_into(length(&batch.across.rows), &batch.across.receivers, &carried);
        let shared_by_neighbours = ((&sums + base_odds.ln()).sigmoid() - base_odds / (1.0 + base_odds)).relu();
        Passed { carried, values: shared_by_neighbours.where_self(&batch.parts_lean, &sums) }
    }

    fn second_layer(&self, weights: &[Tensor], batch: &Tensors, first: &Passed) -> Passed {
        let of_others = sum_into(length(&batch.counts), &batch.across.rows, &(&first.values * &batch.parts_are_links));
        let states = Tensor::cat(&[Tensor::from_slice(&[1.0f32]), of_others.tanh()], 0);
        let carried = self.along.apply(weights, &batch.along) * states.index_select(0, &batch.along.senders);
        Passed { values: sum_into(length(&batch.along.rows), &batch.along.receivers, &carried), carried }
    }

    /// The negative logarithm of the marginal likelihood of the Bayes factors, times the prior of the weights.
    fn loss(&self, flat_weights: &Tensor, batch: &Tensors, base_odds: f64) -> Tensor {
        let weights = self.layout.split(flat_weights);
        let first = self.first_layer(&weights, batch, base_odds);
        let second = self.second_layer(&weights, batch, &first);
        let channel_weights = (&weights[self.channels] * CHANNEL_DEVIATION + CHANNEL_MEAN).exp();
        let odds_from = |layer: &LayerTensors, passed: &Passed| {
            sum_into(
                length(&batch.counts),
                &layer.rows,
                &(channel_weights.index_select(0, &layer.channels) * &passed.values),
            )
        };
        let odds = odds_from(&batch.across, &first) + odds_from(&batch.along, &second) + base_odds;
        let log_likelihoods = (&odds * &batch.bayes_factors).log1p() - odds.log1p();
        flat_weights.square().sum(None) / 2.0 - log_likelihoods.dot(&batch.counts)
    }
}

/// The weights of a network.
pub struct Gates {
    weights: Vec<f32>,
    /// Of a link of one sign with any predictor.
    base_odds: f64,
}

/// One part of the embedding of a node, for one sign.
#[derive(Clone, Copy)]
pub struct Embedded {
    pub node: usize,
    pub sign: Sign,
    pub channel: Channel,
    pub value: f32,
    /// How many messages made it, and the place of the strongest among those of its layer.
    pub messages: usize,
    pub strongest: usize,
}

impl Gates {
    /// They pass half of a message of layer 1, and what [`super::Edge::conductance`] says of one of layer 2.
    pub fn untrained(base_odds: f64) -> Self {
        Self { weights: vec![0.0; Network::new().initial_weights().numel()], base_odds }
    }

    pub fn train(responses: &[&Messages], base_odds: f64) -> Self {
        let network = Network::new();
        let batch = Batch::new(responses, Purpose::Training).tensors();
        let mut adam = Adam::new(&network.initial_weights(), 0.0, Device::Cpu);
        for step in 0..STEPS {
            let loss = network.loss(&adam.weights, &batch, base_odds);
            adam.step(&loss, RATE * (1.0 - step as f64 / STEPS as f64), LONGEST_GRADIENT);
        }
        Self { weights: Matrix::from_tensor(&adam.weights).data().to_vec(), base_odds }
    }

    /// For each response, the parts of its nodes' embeddings that any message reaches.
    pub fn embed(&self, responses: &[&Messages]) -> Vec<Vec<Embedded>> {
        let network = Network::new();
        let weights = network.layout.split(&Tensor::from_slice(&self.weights));
        let batch = Batch::new(responses, Purpose::Serving);
        let tensors = batch.tensors();
        let first = network.first_layer(&weights, &tensors, self.base_odds);
        let second = network.second_layer(&weights, &tensors, &first);
        let mut embedded = vec![Vec::new(); responses.len()];
        for (layer, passed) in [(&batch.across, &first), (&batch.along, &second)] {
            for (part, described) in layer.parts.iter().zip(describe_parts(layer, passed)) {
                embedded[part.response].push(described);
            }
        }
        embedded
    }
}

fn describe_parts(layer: &Layer, passed: &Passed) -> Vec<Embedded> {
    let values = Matrix::from_tensor(&passed.values);
    let carried = Matrix::from_tensor(&passed.carried);
    let start = |(&Part { node, sign, channel, .. }, &value): (&Part, &f32)| Embedded {
        node,
        sign,
        channel,
        value,
        messages: 0,
        strongest: 0,
    };
    let mut parts: Vec<Embedded> = layer.parts.iter().zip(values.data()).map(start).collect();
    let mut highest = vec![-1.0; parts.len()];
    for (&part, &message, &carried) in itertools::izip!(&layer.receivers, &layer.messages, carried.data()) {
        let part = part as usize;
        parts[part].messages += 1;
        if carried > highest[part] {
            highest[part] = carried;
            parts[part].strongest = message;
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bayrel::relational::{Across, Along, Edge, Node, Relation};

    /// Node 0 is a partner of another response, and node 1 is next to it.
    fn two_steps(cosine: f32, bayes_factor: f32) -> Messages {
        let node = |predictor: usize, bayes_factor: f32| Node { predictor, sign: Sign::Negative, bayes_factor };
        let relation = Relation::Linked { sign: Sign::Negative, probability: 0.8 };
        let edge = Edge::of_similarity(1.0, cosine);
        Messages {
            nodes: vec![node(0, bayes_factor), node(1, 0.1)],
            across: vec![Across { sender: 1, receiver: 0, edge, relation }],
            along: vec![Along { sender: 0, receiver: 1, edge, own_probability: 0.0, is_known: false }],
        }
    }

    #[test]
    fn untrained_layers_give_what_the_equations_say() {
        let parts = Gates::untrained(1e-4).embed(&[&two_steps(0.0, 1.0)]).remove(0);
        let value = |channel: Channel, sign: Sign| {
            parts.iter().find(|own| own.channel == channel && own.sign == sign).map(|own| own.value)
        };
        assert_eq!([Sign::Negative, Sign::Positive].map(|sign| value(Channel::SharedPartner, sign)), [Some(0.4), None]);
        // σ(0) and σ(−2) of tanh(0.4).
        for (sign, expected) in [(Sign::Negative, 0.189_974), (Sign::Positive, 0.045_291)] {
            assert!((value(Channel::BesideShared, sign).unwrap() - expected).abs() < 1e-5);
        }
    }

    #[test]
    fn a_gate_learns_which_edges_lead_to_links() {
        let alike = (0..20).map(|_| two_steps(0.9, 1e4));
        let responses: Vec<Messages> = alike.chain((0..320).map(|_| two_steps(-0.5, 0.1))).collect();
        let gates = Gates::train(&responses.iter().collect::<Vec<_>>(), 1e-4);
        let [of_alike, of_unlike] = [0.9, -0.5].map(|cosine| gates.embed(&[&two_steps(cosine, 1.0)])[0][0].value);
        assert!(of_alike > 5.0 * of_unlike, "{of_alike} against {of_unlike}");
    }
}
