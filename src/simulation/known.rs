//! Some of the planted links, as an incomplete database would list them.

use super::Simulated;
use crate::numeric::random::Rng;
use crate::study::{KnownLink, KnownSet};
use rand::RngExt;
use std::collections::HashMap;

/// The chance that an associated pair is listed.
const LISTED_SHARE: f64 = 0.2;
/// At most this many associated pairs of two views are listed.
const MOST_KNOWN: usize = 100_000;

fn link(source: usize, target: usize) -> KnownLink {
    KnownLink { source, target, evidence: "simulated".into(), cited: String::new() }
}

impl Simulated {
    /// Some of the associated pairs, and every other direct link.
    pub(super) fn known(&self, views: [usize; 2], rng: &mut Rng) -> KnownSet {
        let mut links = self.some_associated_pairs(views, rng);
        let direct = self.direct_links.iter().filter(|ends| ends.map(|(view, _)| view) == views);
        for &[(_, source), (_, target)] in direct.step_by(2) {
            links.push(link(source, target));
        }
        KnownSet { name: format!("simulated_{}", self.study.views[views[0]].name), views, links }
    }

    fn some_associated_pairs(&self, [sources, targets]: [usize; 2], rng: &mut Rng) -> Vec<KnownLink> {
        let mut followers = HashMap::<usize, Vec<usize>>::new();
        for (target, factor) in self.factors[targets].iter().enumerate() {
            if let Some(factor) = *factor {
                followers.entry(factor).or_default().push(target);
            }
        }
        let mut links = Vec::new();
        for (source, factor) in self.factors[sources].iter().enumerate() {
            let Some(partners) = factor.and_then(|factor| followers.get(&factor)) else { continue };
            for &target in partners {
                if links.len() == MOST_KNOWN {
                    return links;
                }
                if rng.random_bool(LISTED_SHARE) {
                    links.push(link(source, target));
                }
            }
        }
        links
    }
}
