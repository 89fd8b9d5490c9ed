//! The messages of some responses as flat lists, which the layers gather from and sum into.
//!
//! Every item of a layer is one gate times one strength, and adds to one *part*: a channel of a node, for one sign.

use super::edges::WIDTH;
use super::{CHANNELS, Channel, Edge, Messages, Relation, Sign};
use crate::numeric::Matrix;
use std::collections::HashMap;
use tch::{Device, Tensor};

/// A gate of layer 1 has an output for links, one for leanings, and one for known links of each sign.
pub const ACROSS_OUTPUTS: usize = 4;
/// One of layer 2 has two for each of its channels: the same sign and the other, or for known links each sign.
pub const ALONG_OUTPUTS: usize = 6;
/// Before any training, a link is expected to keep its sign along an edge: the other's gate starts this much lower.
const OTHER_SIGN: f32 = -2.0;
/// A pair with a smaller Bayes factor tells the training only how many pairs a channel reaches. One in so many is
/// enough for that.
const TELLING_BAYES_FACTOR: f32 = 10.0;
const THINNING: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Training,
    Serving,
}

#[derive(Clone, Copy)]
pub struct Part {
    /// Among the batch's.
    pub response: usize,
    pub node: usize,
    pub sign: Sign,
    pub channel: Channel,
}

#[derive(Default)]
pub struct Layer {
    /// Each once, however many items pass it.
    edges: Vec<[f32; WIDTH]>,
    /// For each output of each edge: its logit before any training.
    offsets: Vec<f32>,
    /// Of each item.
    gates: Vec<i64>,
    strengths: Vec<f32>,
    /// Of an item of layer 2: 0 if its strength is all, or 1 more than the row whose layer 1 it passes on.
    senders: Vec<i64>,
    pub receivers: Vec<i64>,
    /// Its place among its response's messages.
    pub messages: Vec<usize>,
    pub parts: Vec<Part>,
    /// Of each part.
    rows: Vec<i64>,
}

/// A *row* is a node with a sign.
#[derive(Default)]
pub struct Batch {
    pub across: Layer,
    pub along: Layer,
    /// Of each row: the Bayes factor where the test has the row's sign, and the rows that it stands for in a training.
    bayes_factors: Vec<f32>,
    counts: Vec<f32>,
    /// Many responses reach the same edges between predictors.
    along_edges: HashMap<(usize, usize), usize>,
}

/// Where one response's nodes lie in the batch.
struct Places<'a> {
    messages: &'a Messages,
    response: usize,
    purpose: Purpose,
    /// By node and sign.
    rows: Vec<[Option<i64>; 2]>,
    parts: Vec<[[Option<i64>; CHANNELS.len()]; 2]>,
}

struct Item {
    message: usize,
    gate: usize,
    strength: f32,
    sender: i64,
    node: usize,
    sign: Sign,
    channel: Channel,
}

impl Places<'_> {
    fn bayes_factor(&self, node: usize, sign: Sign) -> f32 {
        let node = &self.messages.nodes[node];
        if node.sign == sign { node.bayes_factor } else { 0.0 }
    }

    fn count(&self, node: usize, sign: Sign) -> f32 {
        if self.purpose == Purpose::Serving || self.bayes_factor(node, sign) >= TELLING_BAYES_FACTOR {
            return 1.0;
        }
        let is_drawn = (self.response + node).is_multiple_of(THINNING);
        if is_drawn { THINNING as f32 } else { 0.0 }
    }
}

impl Batch {
    pub fn new(responses: &[&Messages], purpose: Purpose) -> Self {
        let mut batch = Self::default();
        for (response, &messages) in responses.iter().enumerate() {
            let nodes = messages.nodes.len();
            let parts = vec![[[None; CHANNELS.len()]; 2]; nodes];
            let mut places = Places { messages, response, purpose, rows: vec![[None; 2]; nodes], parts };
            batch.add_across(&mut places);
            batch.add_along(&mut places);
        }
        batch
    }

    fn add_across(&mut self, places: &mut Places) {
        let mut edges = HashMap::new();
        for (message, across) in places.messages.across.iter().enumerate() {
            let edge = *edges
                .entry(across.sender)
                .or_insert_with(|| self.across.add_edge(&across.edge, &[0.0; ACROSS_OUTPUTS]));
            let item = |output: usize, sign: Sign, channel: Channel, strength: f32| Item {
                message,
                gate: edge * ACROSS_OUTPUTS + output,
                strength,
                sender: 0,
                node: across.receiver,
                sign,
                channel,
            };
            match across.relation {
                Relation::Linked { sign, probability } => {
                    self.add(places, item(0, sign, Channel::SharedPartner, probability))
                }
                Relation::Leaning { sign, bayes_factor } => {
                    self.add(places, item(1, sign, Channel::SimilarResponses, bayes_factor))
                }
                Relation::Known => {
                    for sign in Sign::BOTH {
                        self.add(places, item(2 + sign as usize, sign, Channel::KnownOfSimilar, 1.0));
                    }
                }
            }
        }
    }

    fn add_along(&mut self, places: &mut Places) {
        let messages = places.messages;
        for (message, along) in messages.along.iter().enumerate() {
            let sender = messages.nodes[along.sender];
            for sign in Sign::BOTH {
                if places.count(along.receiver, sign) == 0.0 {
                    continue;
                }
                let ends = (sender.predictor, messages.nodes[along.receiver].predictor);
                let edge = *self.along_edges.entry(ends).or_insert_with(|| {
                    let offsets =
                        [0.0, OTHER_SIGN, 0.0, 0.0, 0.0, OTHER_SIGN].map(|own| own + along.edge.conductance().ln());
                    self.along.add_edge(&along.edge, &offsets)
                });
                let item = |output: usize, channel: Channel, strength: f32, sender: i64| Item {
                    message,
                    gate: edge * ALONG_OUTPUTS + output,
                    strength,
                    sender,
                    node: along.receiver,
                    sign,
                    channel,
                };
                if along.own_probability > 0.0 {
                    self.add(
                        places,
                        item(usize::from(sign != sender.sign), Channel::BesidePartner, along.own_probability, 0),
                    );
                }
                if along.is_known {
                    self.add(places, item(2 + sign as usize, Channel::BesideKnown, 1.0, 0));
                }
                for sent_sign in Sign::BOTH {
                    let parts = &places.parts[along.sender][sent_sign as usize];
                    let has_links =
                        parts[Channel::SharedPartner as usize].or(parts[Channel::SimilarResponses as usize]).is_some();
                    if let Some(row) = places.rows[along.sender][sent_sign as usize].filter(|_| has_links) {
                        self.add(places, item(4 + usize::from(sign != sent_sign), Channel::BesideShared, 1.0, row + 1));
                    }
                }
            }
        }
    }

    fn add(&mut self, places: &mut Places, item: Item) {
        let Item { node, sign, channel, .. } = item;
        let row = places.rows[node][sign as usize].unwrap_or_else(|| {
            self.bayes_factors.push(places.bayes_factor(node, sign));
            self.counts.push(places.count(node, sign));
            self.counts.len() as i64 - 1
        });
        places.rows[node][sign as usize] = Some(row);
        let layer = if channel.is_of_first_layer() { &mut self.across } else { &mut self.along };
        let part = *places.parts[node][sign as usize][channel as usize].get_or_insert_with(|| {
            layer.parts.push(Part { response: places.response, node, sign, channel });
            layer.rows.push(row);
            layer.parts.len() as i64 - 1
        });
        layer.gates.push(item.gate as i64);
        layer.strengths.push(item.strength);
        layer.senders.push(item.sender);
        layer.receivers.push(part);
        layer.messages.push(item.message);
    }

    pub fn tensors(&self) -> Tensors {
        let is_leaning = |channel: Channel| channel == Channel::SimilarResponses;
        let of_parts = |is_meant: &dyn Fn(Channel) -> bool| {
            self.across.parts.iter().map(|part| is_meant(part.channel)).collect::<Vec<_>>()
        };
        let items_lean: Vec<bool> =
            self.across.receivers.iter().map(|&part| is_leaning(self.across.parts[part as usize].channel)).collect();
        Tensors {
            across: self.across.tensors(),
            along: self.along.tensors(),
            items_lean: Tensor::from_slice(&items_lean),
            parts_lean: Tensor::from_slice(&of_parts(&is_leaning)),
            parts_are_links: Tensor::from_slice(&of_parts(&|channel| channel != Channel::KnownOfSimilar))
                .to_kind(tch::Kind::Float),
            bayes_factors: Tensor::from_slice(&self.bayes_factors),
            counts: Tensor::from_slice(&self.counts),
        }
    }
}

impl Layer {
    fn add_edge(&mut self, edge: &Edge, offsets: &[f32]) -> usize {
        self.edges.push(edge.describe());
        self.offsets.extend(offsets);
        self.edges.len() - 1
    }

    fn tensors(&self) -> LayerTensors {
        let channels: Vec<i64> = self.parts.iter().map(|part| part.channel as i64).collect();
        LayerTensors {
            edges: Matrix::from_rows(WIDTH, &self.edges).tensor(Device::Cpu),
            offsets: Tensor::from_slice(&self.offsets),
            gates: Tensor::from_slice(&self.gates),
            strengths: Tensor::from_slice(&self.strengths),
            senders: Tensor::from_slice(&self.senders),
            receivers: Tensor::from_slice(&self.receivers),
            rows: Tensor::from_slice(&self.rows),
            channels: Tensor::from_slice(&channels),
        }
    }
}

/// The same lists, for libtorch.
pub struct Tensors {
    pub across: LayerTensors,
    pub along: LayerTensors,
    /// Of layer 1.
    pub items_lean: Tensor,
    pub parts_lean: Tensor,
    pub parts_are_links: Tensor,
    pub bayes_factors: Tensor,
    pub counts: Tensor,
}

pub struct LayerTensors {
    pub edges: Tensor,
    pub offsets: Tensor,
    pub gates: Tensor,
    pub strengths: Tensor,
    pub senders: Tensor,
    pub receivers: Tensor,
    /// Of each part.
    pub rows: Tensor,
    pub channels: Tensor,
}
