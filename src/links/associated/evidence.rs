//! The measurements of one pair of views, ready to be scored in tiles.

use super::Histogram;
use crate::links::Settings;
use crate::links::correlations::Correlations;
use crate::links::covariates::Covariates;
use crate::links::design::Design;
use crate::links::profiles::{Profiles, Scale};
use crate::numeric::{Matrix, random};
use crate::study::Study;
use anyhow::Result;

/// The shuffles are split into this many parts, which shards can share out.
pub const SHUFFLE_PARTS: usize = 8;
/// Each shuffle scores about this many pairs.
const SHUFFLED_PAIRS: usize = 1 << 19;

pub struct Evidence {
    pub views: [usize; 2],
    pub correlations: Correlations,
    pub(super) scale: Scale,
    pub(super) profiles: [Profiles; 2],
}

impl Evidence {
    pub fn new(study: &Study, views: [usize; 2], covariates: &Covariates) -> Result<Self> {
        let design = Design::new(study, views, covariates)?;
        let values = views.map(|v| design.values_of(&study.views[v]));
        let profiles = values.each_ref().map(|values| Profiles::new(values, &design));
        let scale = Scale::new(design.degrees_of_freedom());
        Ok(Self { views, correlations: Correlations::new(design, values), scale, profiles })
    }

    pub fn features(&self) -> [usize; 2] {
        self.correlations.features()
    }

    pub fn statistics(&self, rows: &[usize]) -> Matrix {
        self.profiles[0].select(rows).statistics(&self.profiles[1], self.scale)
    }

    /// At most `pairs` pairs, as features of each view; the same ones on every call.
    pub(super) fn sample(&self, pairs: usize, seed: u64) -> [Vec<usize>; 2] {
        let features = self.features();
        [0, 1].map(|side| {
            let most = pairs / features[1 - side].min(pairs.isqrt());
            random::subset(features[side], most, &mut random::stream(seed, "sampled pairs", side))
        })
    }

    /// The statistics of each shuffle in one of the parts.
    pub fn shuffle(&self, part: usize, settings: &Settings) -> Vec<Histogram> {
        let design = &self.correlations.design;
        let chosen = self.sample(SHUFFLED_PAIRS, settings.seed);
        let mut sides = [0, 1].map(|side| self.profiles[side].select(&chosen[side]));
        // Either side may be shuffled, and the smaller costs less.
        sides.sort_by_key(|side| side.scores().height());
        let [smaller, larger] = &sides;
        // Shuffling keeps the strata's means at zero, but not the slopes on numeric covariates.
        let within_strata = (design.samples.len() - design.strata.len()) as f32;
        let scale = Scale::new(design.degrees_of_freedom().max(within_strata));
        let one = |index: usize| {
            let order = design.shuffle(&mut random::stream(settings.seed, "shuffle", index));
            Histogram::of(&smaller.shuffled(&order).statistics(larger, scale))
        };
        (part..settings.shuffles).step_by(SHUFFLE_PARTS).map(one).collect()
    }
}
