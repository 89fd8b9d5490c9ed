//! A link with its q-value and status, and the links that a run keeps.

use super::Scores;
use super::tally::{bin, null_probability};
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::collections::HashSet;

/// A pair's q-value is at least its own chance of being null over this. Otherwise many sure pairs
/// would carry hopeless ones past the threshold.
const LOCAL_RATE_OVER_Q: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Passes the false discovery rate.
    Inferred,
    /// Does not, but belongs to a signal or is one of a feature's best pairs.
    Candidate,
    /// One of a feature's many partners, which are reported together as a module.
    Module,
    Other,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Inferred => "inferred",
            Self::Candidate => "candidate",
            Self::Module => "module",
            Self::Other => "other",
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Link {
    pub block: u32,
    pub source: u32,
    pub target: u32,
    pub scores: Scores,
    pub q_value: f32,
    pub affinity: f32,
    pub affinity_sd: f32,
    pub status: Status,
    /// The run was told of this pair, so it confirms nothing.
    pub taught: bool,
    /// Of a contrast: Spearman's correlation within each group, given the covariates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group_correlations: Option<[f32; 2]>,
}

/// Names a pair within a run.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key {
    block: u32,
    source: u32,
    target: u32,
}

impl Link {
    pub(super) fn key(&self) -> Key {
        Key { block: self.block, source: self.source, target: self.target }
    }

    pub(super) fn best_first(&self, other: &Self) -> Ordering {
        other.scores.merit().total_cmp(&self.scores.merit()).then(self.key().cmp(&other.key()))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Selection {
    /// Best first.
    pub links: Vec<Link>,
    /// Pairs that pass the false discovery rate, whether or not the cap kept them.
    pub passing: u64,
    pub pairs: u64,
    /// By bin, best first.
    q_values: Vec<f32>,
}

impl Selection {
    /// Without links yet. `counts` holds the pairs in each bin of probability, best first.
    pub(super) fn from_counts(counts: &[u64], fdr: f64) -> Self {
        let mut selection = Self::default();
        let mut false_pairs = 0.0;
        let mut q_value = 0.0f64;
        for (bin, &count) in counts.iter().enumerate() {
            let null = null_probability(bin);
            selection.pairs += count;
            false_pairs += count as f64 * null;
            let false_share = false_pairs / selection.pairs.max(1) as f64;
            q_value = q_value.max(false_share).max(null / LOCAL_RATE_OVER_Q);
            selection.q_values.push(q_value as f32);
            if q_value as f32 <= fdr as f32 {
                selection.passing += count;
            }
        }
        selection
    }

    pub fn q_value(&self, probability: f64) -> f32 {
        self.q_values[bin(probability)]
    }

    pub(super) fn judge(&self, fdr: f64) -> Judge<'_> {
        let candidates = self.links.iter().filter(|link| link.status == Status::Candidate);
        Judge { selection: self, fdr: fdr as f32, candidates: candidates.map(Link::key).collect() }
    }

    pub fn count(&self, status: Status) -> usize {
        self.links.iter().filter(|link| link.status == status).count()
    }
}

/// Gives any pair of a run its q-value and status.
pub(super) struct Judge<'a> {
    selection: &'a Selection,
    fdr: f32,
    candidates: HashSet<Key>,
}

impl Judge<'_> {
    pub fn decide(&self, link: &mut Link) {
        link.q_value = self.selection.q_value(link.scores.probability);
        link.status = if link.scores.is_in_module {
            Status::Module
        } else if link.q_value <= self.fdr {
            Status::Inferred
        } else if self.candidates.contains(&link.key()) {
            Status::Candidate
        } else {
            Status::Other
        };
    }
}
