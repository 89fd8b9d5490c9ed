//! The kinds of features, and how the features of one kind relate. Files and studies both hold these.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Entity {
    #[serde(alias = "gene")]
    Gene,
    #[serde(rename = "MicroRNA", alias = "microrna", alias = "miRNA", alias = "mirna")]
    MicroRna,
    #[serde(alias = "drug")]
    Drug,
    #[serde(alias = "protein")]
    Protein,
    #[serde(alias = "metabolite")]
    Metabolite,
    #[serde(alias = "microbe")]
    Microbe,
    #[default]
    #[serde(alias = "feature")]
    Feature,
}

impl Entity {
    pub const ALL: [Self; 7] =
        [Self::Gene, Self::MicroRna, Self::Drug, Self::Protein, Self::Metabolite, Self::Microbe, Self::Feature];

    /// The node label in Neo4j.
    pub fn label(self) -> &'static str {
        match self {
            Self::Gene => "Gene",
            Self::MicroRna => "MicroRNA",
            Self::Drug => "Drug",
            Self::Protein => "Protein",
            Self::Metabolite => "Metabolite",
            Self::Microbe => "Microbe",
            Self::Feature => "Feature",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Relations {
    Regulation(Vec<Edge>),
    /// Each pair once, from the earlier feature to the later.
    Similarity(Vec<Edge>),
    Mechanism(Vec<Membership>),
}

impl Relations {
    pub fn renumber(&mut self, new_positions: &[usize]) {
        match self {
            Self::Regulation(edges) | Self::Similarity(edges) => {
                for edge in edges {
                    edge.source = new_positions[edge.source];
                    edge.target = new_positions[edge.target];
                }
            }
            Self::Mechanism(members) => {
                for member in members {
                    member.feature = new_positions[member.feature];
                }
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub source: usize,
    pub target: usize,
    /// Positive.
    pub weight: f32,
    /// 1 for activation, -1 for repression, 0 where unknown or mixed.
    pub sign: i8,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Membership {
    pub class: String,
    pub feature: usize,
}
