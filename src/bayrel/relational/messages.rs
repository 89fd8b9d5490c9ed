//! The part of the graph that one response reaches.

use super::Edge;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    Positive,
    Negative,
}

impl Sign {
    pub const BOTH: [Self; 2] = [Self::Positive, Self::Negative];

    pub fn of(z: f32) -> Self {
        if z < 0.0 { Self::Negative } else { Self::Positive }
    }
}

/// The parts of a predictor's embedding: the ways in which a response reaches it.
#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    /// Other responses are linked to it.
    SharedPartner,
    /// The response's neighbours in its priors lean towards it together.
    SimilarResponses,
    /// It is a known partner of those neighbours.
    KnownOfSimilar,
    /// It is next to a partner of the response.
    BesidePartner,
    /// It is next to a known partner of the response.
    BesideKnown,
    /// It is next to a partner of other responses.
    BesideShared,
}

impl Channel {
    pub fn is_of_first_layer(self) -> bool {
        matches!(self, Self::SharedPartner | Self::SimilarResponses | Self::KnownOfSimilar)
    }
}

pub const CHANNELS: [Channel; 6] = [
    Channel::SharedPartner,
    Channel::SimilarResponses,
    Channel::KnownOfSimilar,
    Channel::BesidePartner,
    Channel::BesideKnown,
    Channel::BesideShared,
];

/// A predictor, with what the response's own test says of it. The network reads that only to be trained.
#[derive(Clone, Copy)]
pub struct Node {
    pub predictor: usize,
    pub sign: Sign,
    /// For a link of that sign, against none there.
    pub bayes_factor: f32,
}

/// What another response says of a predictor, beyond the noise that it shares with this one.
#[derive(Clone, Copy)]
pub enum Relation {
    Linked { sign: Sign, probability: f32 },
    Leaning { sign: Sign, bayes_factor: f32 },
    Known,
}

/// A message of layer 1.
#[derive(Clone, Copy)]
pub struct Across {
    /// The other response.
    pub sender: usize,
    /// A place among the nodes.
    pub receiver: usize,
    pub edge: Edge,
    pub relation: Relation,
}

/// A message of layer 2, between two places among the nodes.
#[derive(Clone, Copy)]
pub struct Along {
    pub sender: usize,
    pub receiver: usize,
    pub edge: Edge,
    /// That the response is linked to the sender, with the sign of its node. 0 where the receiver is its rival.
    pub own_probability: f32,
    pub is_known: bool,
}

#[derive(Default)]
pub struct Messages {
    pub nodes: Vec<Node>,
    pub across: Vec<Across>,
    pub along: Vec<Along>,
}

impl Messages {
    pub fn count(&self) -> usize {
        self.across.len() + self.along.len()
    }
}
