//! What a training leaves. With its study, it gives the numbers of any pair.

use super::associated::Associations;
use super::cohorts::meta_analysis::MetaAnalysis;
use super::covariates::Covariates;
use super::direct::{DirectLinks, Follower, Loan};
use super::modules::Catalogue;
use super::{Link, Question, Selection, Settings};
use crate::bayrel::{Fit, Learned};
use crate::study::KnownSet;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Model {
    pub settings: Settings,
    pub covariates: Covariates,
    pub fits: Vec<Fit>,
    /// One for each pair of views.
    pub blocks: Vec<Block>,
    pub learned: Option<Learned>,
    /// The sets of pairs whose prior odds were free to rise.
    pub expected: Vec<KnownSet>,
    pub modules: Catalogue,
    pub selection: Selection,
    /// The runs that it borrowed prior odds from.
    #[serde(default)]
    pub loans: Vec<Loan>,
}

/// What was fitted for one pair of views.
#[derive(Serialize, Deserialize)]
pub struct Block {
    /// The earlier view of the study first. A link's source lies in that one.
    pub views: [usize; 2],
    pub samples: usize,
    pub answer: Answer,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Direct(DirectLinks),
    Associated(Associations),
    /// The associations of a combined run.
    Pooled(MetaAnalysis),
}

impl Model {
    /// The view and feature at each end of a link.
    pub fn ends(&self, link: &Link) -> [(usize, usize); 2] {
        let [first, second] = self.blocks[link.block as usize].views;
        [(first, link.source as usize), (second, link.target as usize)]
    }

    /// The correlation that gives a link its sign.
    pub fn effect(&self, link: &Link) -> f32 {
        match self.settings.links {
            Question::Direct | Question::Differential => link.scores.specific_correlation,
            Question::Associated => link.scores.correlation,
        }
    }

    pub fn is_combined(&self) -> bool {
        !self.covariates.cohorts.is_empty()
    }

    /// The features that are linked to a module as a whole.
    pub fn followers(&self) -> impl Iterator<Item = &Follower> {
        self.blocks.iter().flat_map(|block| match &block.answer {
            Answer::Direct(links) => links.followers.as_slice(),
            Answer::Associated(_) | Answer::Pooled(_) => &[],
        })
    }

    /// Whether the run was told of this pair, which can then confirm nothing.
    pub fn was_taught(&self, block: usize, source: usize, target: usize) -> bool {
        let mut given = self.expected.iter().chain(self.learned.iter().map(|learned| &learned.known));
        given.any(|set| set.views == self.blocks[block].views && set.find(source, target).is_some())
    }
}
