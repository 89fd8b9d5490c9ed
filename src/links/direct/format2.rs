//! Run folders of format 2 hold a pair's prior odds in three fixed parts. They are read as its support.

use super::priors::{GRAPH_SOURCES, Support};
use crate::bayrel::relational::Channel;
use serde::{Deserialize, Deserializer};

#[derive(Deserialize)]
#[serde(untagged)]
enum Stored {
    Support(Vec<Support>),
    Parts { base: f32, votes: f32, expected: f32 },
}

pub fn support<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Support>, D::Error> {
    let (base, parts) = match Stored::deserialize(deserializer)? {
        Stored::Support(support) => return Ok(support),
        Stored::Parts { base, votes, expected } => {
            (base, [(GRAPH_SOURCES[Channel::SimilarResponses as usize], votes), ("expected", expected)])
        }
    };
    let notable = parts.into_iter().filter(|&(_, odds)| odds >= base && base > 0.0);
    let mut support: Vec<_> = notable
        .map(|(source, odds)| Support { source: source.into(), factor: 1.0 + odds / base, path: None })
        .collect();
    support.sort_by(|a, b| b.factor.total_cmp(&a.factor));
    Ok(support)
}
