//! What a user may set. One set of defaults serves all studies.

use crate::bayrel::Encoder;
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

/// Probabilities stop at 0.9999, so no q-value lies below 0.0001.
const LEAST_FDR: f64 = 0.0002;
/// Fewer shuffles give no null distribution. More of either gain nothing, and are likelier a slip of the hand.
const LEAST_SHUFFLES: usize = 8;
const MOST_SHUFFLES: usize = 10_000;
const MOST_FITS: usize = 256;
/// Most pairs of a large study are associated, so by default a feature keeps only this many.
const ASSOCIATIONS_PER_FEATURE: usize = 50;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub seed: u64,
    pub links: Question,
    pub encoder: Encoder,
    /// Independent fits whose affinities are averaged.
    pub fits: usize,
    /// Of the samples, for the null distribution of associations.
    pub shuffles: usize,
    /// The false discovery rate at which a pair is inferred.
    pub fdr: f64,
    /// No feature keeps more inferred links. Where it is not set, [`Settings::link_bound`] decides.
    pub links_per_feature: Option<usize>,
    pub candidates_per_feature: usize,
    /// Pairs of view names; all pairs where empty.
    pub between: Vec<[String; 2]>,
    /// Sample columns, and measured features as `view:id`.
    pub covariates: Vec<String>,
    /// Views that other views are to explain, in direct links. Of two that are listed, the earlier is explained.
    pub responses: Vec<String>,
    /// Sets of pairs whose prior odds of a direct link may be higher.
    pub expected: Vec<String>,
    pub learn_from: Option<String>,
    pub ablation: Ablation,
}

/// What `probability` is the probability of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Question {
    Direct,
    Associated,
    /// Direct links that differ between two groups of samples.
    Differential,
}

impl Question {
    pub fn name(self) -> &'static str {
        match self {
            Self::Direct => "direct",
            Self::Associated => "associated",
            Self::Differential => "differential",
        }
    }
}

/// What to take out of `probability`, to see what it contributes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ablation {
    None,
    /// Random vectors stand in for BayReL's embeddings.
    Embeddings,
    /// Of associations: only each pair's own measurements count.
    Modules,
    /// Of direct links: the graph does not change any pair's odds.
    Priors,
    /// Of direct links: plain classes of pairs stand in for the network's graded odds.
    Network,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 1,
            links: Question::Direct,
            encoder: Encoder::Gcn,
            fits: 4,
            shuffles: 48,
            fdr: 0.05,
            links_per_feature: None,
            candidates_per_feature: 3,
            between: Vec::new(),
            covariates: Vec::new(),
            responses: Vec::new(),
            expected: Vec::new(),
            learn_from: None,
            ablation: Ablation::None,
        }
    }
}

impl Settings {
    /// The most inferred links of one feature. Direct links are few, and are all kept by default.
    pub fn link_bound(&self) -> Option<usize> {
        self.links_per_feature.or((self.links == Question::Associated).then_some(ASSOCIATIONS_PER_FEATURE))
    }

    pub fn check(&self) -> Result<()> {
        ensure!(self.fdr > 0.0 && self.fdr < 1.0, "fdr is {}, and must lie between 0 and 1, such as 0.05", self.fdr);
        ensure!(self.fdr >= LEAST_FDR, "fdr is {}, and no list is surer than {LEAST_FDR}. Raise it to that", self.fdr);
        ensure!((1..=MOST_FITS).contains(&self.fits), "fits is {}, and must be 1 to {MOST_FITS}", self.fits);
        ensure!(
            (LEAST_SHUFFLES..=MOST_SHUFFLES).contains(&self.shuffles),
            "shuffles is {}, and must be {LEAST_SHUFFLES} to {MOST_SHUFFLES}",
            self.shuffles
        );
        ensure!(self.links_per_feature != Some(0), "links_per_feature must be at least 1");
        match self.links {
            Question::Direct | Question::Differential => ensure!(
                self.ablation != Ablation::Modules,
                "ablation = \"modules\" concerns links = \"associated\". For direct links, use \"priors\""
            ),
            Question::Associated => ensure!(
                self.expected.is_empty()
                    && self.responses.is_empty()
                    && ![Ablation::Priors, Ablation::Network].contains(&self.ablation),
                "`expected`, `responses` and ablation = \"priors\" or \"network\" concern direct links. Leave them out, or set links = \"direct\""
            ),
        }
        Ok(())
    }
}
