//! The two layers as tensors, and their training.

use super::edges::WIDTH;
use super::{CHANNELS, Channel, Messages, Relation, Sign};
use crate::numeric::parameters::{Adam, Layout, Linear, Slot};
use crate::numeric::{Matrix, random};
use itertools::Itertools;
use std::collections::HashMap;
use tch::{Device, Kind, Tensor};

const HIDDEN: usize = 8;
const STEPS: usize = 40;
const RATE: f64 = 0.1;
const LONGEST_GRADIENT: f64 = 10.0;
/// Of the Gaussian prior on the gates' weights. A study has only dozens of links to learn from.
const GATE_DEVIATION: f64 = 1.0;
/// Of the Gaussian prior on the logarithm of each channel's weight.
const CHANNEL_MEAN: f64 = -2.0;
const CHANNEL_DEVIATION: f64 = 2.0;
/// Before any training, a link is expected to keep its sign along an edge: the other's gate starts this much lower.
const OTHER_SIGN: f32 = -2.0;

/// A gate of layer 1 has an output for links, one for leanings, and one for known links of each sign.
const ACROSS_OUTPUTS: usize = 4;
/// One of layer 2 has two for each of its channels: the same sign and the other, or for known links each sign.
const ALONG_OFFSETS: [f32; 6] = [0.0, OTHER_SIGN, 0.0, 0.0, 0.0, OTHER_SIGN];

pub fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name).ok().and_then(|text| text.parse().ok()).unwrap_or(default)
}

struct Gate {
    hidden: Linear,
    output: Linear,
}

impl Gate {
    fn new(layout: &mut Layout, outputs: usize) -> Self {
        Self { hidden: layout.linear(&[], WIDTH, HIDDEN, 1.0), output: layout.linear(&[], HIDDEN, outputs, 0.1) }
    }

    /// Edges by outputs. 0 where nothing has been learnt.
    fn logits(&self, weights: &[Tensor], descriptions: &Tensor) -> Tensor {
        self.output.apply(weights, &self.hidden.apply(weights, descriptions).tanh())
    }
}

struct Network {
    layout: Layout,
    across: Gate,
    along: Gate,
    /// The logarithm of each channel's weight, in standard deviations of its prior.
    channels: Slot,
}

/// The messages of some responses. A *row* is a node with a sign: 2 × node, and 1 more if negative.
struct Batch {
    nodes: i64,
    /// By rows: the Bayes factor, where the test has the row's sign, and else 0.
    bayes_factors: Tensor,
    /// Layer 1, with an item for each message and sign.
    across_edges: Tensor,
    across_outputs: Tensor,
    across_strengths: Tensor,
    across_is_leaning: Tensor,
    /// 3 × row + channel
    across_receivers: Tensor,
    /// Layer 2. Many responses reach the same edge, which is described once.
    along_edges: Tensor,
    along_offsets: Tensor,
    along_edge_of: Tensor,
    along_senders: Tensor,
    along_receivers: Tensor,
    /// Messages by signs.
    along_own: Tensor,
    along_known: Tensor,
}

/// An item of layer 1.
struct Item {
    message: usize,
    sign: Sign,
    channel: Channel,
    output: usize,
    strength: f32,
}

fn items(messages: &Messages) -> Vec<Item> {
    let mut items = Vec::new();
    for (message, across) in messages.across.iter().enumerate() {
        match across.relation {
            Relation::Linked { sign, probability } => {
                items.push(Item { message, sign, channel: Channel::SharedPartner, output: 0, strength: probability });
            }
            Relation::Leaning { sign, bayes_factor } => {
                items.push(Item { message, sign, channel: Channel::SimilarResponses, output: 1, strength: bayes_factor });
            }
            Relation::Known => {
                for sign in Sign::BOTH {
                    items.push(Item { message, sign, channel: Channel::KnownOfSimilar, output: 2 + sign as usize, strength: 1.0 });
                }
            }
        }
    }
    items
}

fn row(node: usize, sign: Sign) -> usize {
    2 * node + sign as usize
}

impl Batch {
    fn new(responses: &[&Messages]) -> Self {
        let mut bayes_factors = Vec::new();
        let mut across_edges = Vec::new();
        let mut outputs = Vec::new();
        let mut strengths = Vec::new();
        let mut is_leaning = Vec::new();
        let mut across_receivers = Vec::new();
        let mut edge_places = HashMap::new();
        let mut along_edges = Vec::new();
        let mut offsets = Vec::new();
        let mut edge_of = Vec::new();
        let mut senders = Vec::new();
        let mut receivers = Vec::new();
        let mut own = Vec::new();
        let mut known = Vec::new();
        for messages in responses {
            let first_node = bayes_factors.len() / 2;
            for node in &messages.nodes {
                bayes_factors.extend(Sign::BOTH.map(|sign| if sign == node.sign { node.bayes_factor } else { 0.0 }));
            }
            for item in items(messages) {
                let across = &messages.across[item.message];
                across_edges.push(across.edge.describe());
                outputs.push(item.output as i64);
                strengths.push(item.strength);
                is_leaning.push(item.channel == Channel::SimilarResponses);
                across_receivers.push((3 * row(first_node + across.receiver, item.sign) + item.channel as usize) as i64);
            }
            for along in &messages.along {
                let sender = messages.nodes[along.sender];
                let ends = (sender.predictor, messages.nodes[along.receiver].predictor);
                edge_of.push(*edge_places.entry(ends).or_insert_with(|| {
                    along_edges.push(along.edge.describe());
                    offsets.extend(ALONG_OFFSETS.map(|offset| offset + along.edge.conductance().ln()));
                    along_edges.len() as i64 - 1
                }));
                senders.push((first_node + along.sender) as i64);
                receivers.push((first_node + along.receiver) as i64);
                own.extend(Sign::BOTH.map(|sign| if sign == sender.sign { along.own_probability } else { 0.0 }));
                known.push(f32::from(along.is_known));
            }
        }
        let table = |rows: Vec<[f32; WIDTH]>| Matrix::from_rows(WIDTH, rows).tensor(Device::Cpu);
        Self {
            nodes: bayes_factors.len() as i64 / 2,
            bayes_factors: Tensor::from_slice(&bayes_factors),
            across_edges: table(across_edges),
            across_outputs: Tensor::from_slice(&outputs).unsqueeze(1),
            across_strengths: Tensor::from_slice(&strengths),
            across_is_leaning: Tensor::from_slice(&is_leaning),
            across_receivers: Tensor::from_slice(&across_receivers),
            along_offsets: Tensor::from_slice(&offsets).view([along_edges.len() as i64, ALONG_OFFSETS.len() as i64]),
            along_edges: table(along_edges),
            along_edge_of: Tensor::from_slice(&edge_of),
            along_senders: Tensor::from_slice(&senders),
            along_receivers: Tensor::from_slice(&receivers),
            along_own: Tensor::from_slice(&own).view([known.len() as i64, 2]),
            along_known: Tensor::from_slice(&known).unsqueeze(1),
        }
    }
}

/// What the layers make of a batch.
struct Passed {
    /// Rows by channels.
    embeddings: Tensor,
    /// What each item of layer 1 carried.
    across: Tensor,
    /// Messages by signs by the channels of layer 2.
    along: Tensor,
}

impl Network {
    fn new() -> Self {
        let mut layout = Layout::default();
        Self {
            across: Gate::new(&mut layout, ACROSS_OUTPUTS),
            along: Gate::new(&mut layout, ALONG_OFFSETS.len()),
            channels: layout.add(vec![CHANNELS.len() as i64], 0.0),
            layout,
        }
    }

    fn pass(&self, weights: &[Tensor], batch: &Batch, base_odds: f64) -> Passed {
        let zeros = |shape: &[i64]| Tensor::zeros(shape, (Kind::Float, Device::Cpu));
        let logits = self.across.logits(weights, &batch.across_edges).gather(1, &batch.across_outputs, false);
        let gated = logits.squeeze_dim(1).sigmoid() * &batch.across_strengths;
        // Leanings are evidence of one shared partner, so their Bayes factors multiply.
        let across = gated.log1p().where_self(&batch.across_is_leaning, &gated);
        let sums = zeros(&[6 * batch.nodes]).index_add(0, &batch.across_receivers, &across);
        let [shared, leaning, told] = [0, 1, 2].map(|channel| sums.view([batch.nodes, 2, 3]).select(2, channel));
        let similar = (leaning + base_odds.ln()).sigmoid() - base_odds / (1.0 + base_odds);
        let similar = similar.relu();

        let of_others = (&shared + &similar).tanh().index_select(0, &batch.along_senders);
        let gates = (self.along.logits(weights, &batch.along_edges) + &batch.along_offsets).sigmoid();
        let gates = gates.index_select(0, &batch.along_edge_of).chunk(3, 1);
        let by_either_sign =
            |state: &Tensor, gates: &Tensor| state * gates.narrow(1, 0, 1) + state.flip([1]) * gates.narrow(1, 1, 1);
        let carried =
            [by_either_sign(&batch.along_own, &gates[0]), &batch.along_known * &gates[1], by_either_sign(&of_others, &gates[2])];
        let along = Tensor::stack(&carried, 2);
        let beside = zeros(&[batch.nodes, 2, 3]).index_add(0, &batch.along_receivers, &along);
        let embeddings = Tensor::cat(&[Tensor::stack(&[shared, similar, told], 2), beside], 2);
        Passed { embeddings: embeddings.view([2 * batch.nodes, CHANNELS.len() as i64]), across, along }
    }

    /// The negative logarithm of the marginal likelihood of the Bayes factors, times the prior of the weights.
    fn loss(&self, flat_weights: &Tensor, batch: &Batch, base_odds: f64) -> Tensor {
        let weights = self.layout.split(flat_weights);
        let channel_weights = (&weights[self.channels] * CHANNEL_DEVIATION + CHANNEL_MEAN).exp();
        let odds = self.pass(&weights, batch, base_odds).embeddings.mv(&channel_weights) + base_odds;
        let log_likelihood = (&odds * &batch.bayes_factors).log1p() - odds.log1p();
        flat_weights.square().sum(None) / (2.0 * (GATE_DEVIATION * knob("SD", 1.0)).powi(2)) - log_likelihood.sum(None)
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
    /// The messages that carried anything, and the place of the strongest among those of its layer.
    pub messages: usize,
    pub strongest: usize,
}

impl Gates {
    /// They pass what [`super::Edge::conductance`] says.
    pub fn untrained(base_odds: f64) -> Self {
        let initial = Network::new().layout.initial(&mut random::stream(0, "gates", 0));
        Self { weights: vec![0.0; initial.numel()], base_odds }
    }

    /// The start is the same whatever the run's seed: the prior leaves one optimum that matters.
    pub fn train(responses: &[&Messages], base_odds: f64) -> Self {
        let network = Network::new();
        let batch = Batch::new(responses);
        let mut adam = Adam::new(&network.layout.initial(&mut random::stream(0, "gates", 0)), 0.0, Device::Cpu);
        let steps = knob("STEPS", STEPS as f64) as usize;
        for step in 0..steps {
            let loss = network.loss(&adam.weights, &batch, base_odds);
            adam.step(&loss, RATE * (1.0 - step as f64 / steps as f64), LONGEST_GRADIENT);
        }
        Self { weights: Matrix::from_tensor(&adam.weights).data().to_vec(), base_odds }
    }

    /// For each response, the parts of its nodes' embeddings that are not 0.
    pub fn embed(&self, responses: &[&Messages]) -> Vec<Vec<Embedded>> {
        let network = Network::new();
        let weights = network.layout.split(&Tensor::from_slice(&self.weights));
        let passed = network.pass(&weights, &Batch::new(responses), self.base_odds);
        let [embeddings, across, along] = [passed.embeddings, passed.across, passed.along].map(|all| Matrix::from_tensor(&all));
        let mut values = embeddings.data().iter();
        let mut across = across.data().iter();
        let mut along = along.data().iter();
        let mut embedded = Vec::new();
        for messages in responses {
            let mut parts = Vec::new();
            for (node, sign, channel) in itertools::iproduct!(0..messages.nodes.len(), Sign::BOTH, CHANNELS) {
                let value = *values.next().expect("a value for each");
                parts.push(Embedded { node, sign, channel, value, messages: 0, strongest: 0 });
            }
            let mut highest = vec![0.0; parts.len()];
            let mut credit = |message: usize, node: usize, sign: Sign, channel: Channel, carried: f32| {
                let place = row(node, sign) * CHANNELS.len() + channel as usize;
                parts[place].messages += usize::from(carried > 0.0);
                if carried > highest[place] {
                    highest[place] = carried;
                    parts[place].strongest = message;
                }
            };
            for (item, &carried) in items(messages).into_iter().zip(&mut across) {
                credit(item.message, messages.across[item.message].receiver, item.sign, item.channel, carried);
            }
            let of_layer_2 = itertools::iproduct!(messages.along.iter().enumerate(), Sign::BOTH, &CHANNELS[3..]);
            for (((message, sent), sign, &channel), &carried) in of_layer_2.zip(&mut along) {
                credit(message, sent.receiver, sign, channel, carried);
            }
            embedded.push(parts.into_iter().filter(|part| part.messages > 0).collect_vec());
        }
        embedded
    }
}
