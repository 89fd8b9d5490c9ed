//! The measurements of one pair of views, ready to be scored in tiles.

use super::profiles::{Profiles, Scale};
use super::{Design, Histogram};
use crate::bayrel::Settings;
use crate::numeric::{Matrix, random, stats};
use crate::study::Study;
use anyhow::{Result, anyhow};
use itertools::Itertools;

/// The shuffles are split into this many parts, which shards can share out.
pub const SHUFFLE_PARTS: usize = 8;
/// Each shuffle scores about this many pairs.
const SHUFFLED_PAIRS: usize = 1 << 19;
const TILE_PAIRS: usize = 1 << 17;
/// A thinner tile spends its time reading the other view.
const LEAST_TILE_ROWS: usize = 96;

pub struct Evidence {
    pub views: [usize; 2],
    pub design: Design,
    pub(super) scale: Scale,
    pub(super) profiles: [Profiles; 2],
    /// Residual ranks of length 1.
    pub(super) ranks: [Matrix; 2],
    /// 1 where a value is present, if any is missing.
    observed: Option<[Matrix; 2]>,
}

impl Evidence {
    pub fn new(study: &Study, views: [usize; 2], settings: &Settings) -> Result<Self> {
        let design = Design::new(study, views, &settings.covariates)?.map_err(|too_few| anyhow!(too_few))?;
        let samples = design.samples.iter().map(String::as_str).collect_vec();
        let values = views.map(|v| study.views[v].rankable().select_columns(&study.views[v].columns_of(&samples)));
        let has_gaps = values.iter().any(|values| values.data().iter().any(|x| x.is_nan()));
        let observed = has_gaps.then(|| values.each_ref().map(|values| values.map(|x| f32::from(!x.is_nan()))));
        let profiles = values.each_ref().map(|values| Profiles::new(values, &design));
        let mut ranks = values;
        for side in &mut ranks {
            side.update(|_, row| {
                row.copy_from_slice(&stats::ranks(row));
                design.residualise(row);
            });
        }
        Ok(Self { views, scale: Scale::new(design.freedom()), design, profiles, ranks, observed })
    }

    pub fn features(&self) -> [usize; 2] {
        self.ranks.each_ref().map(Matrix::height)
    }

    /// The features of the first view, in runs that are scored together.
    pub fn tiles(&self) -> Vec<Vec<usize>> {
        let [rows, columns] = self.features();
        (0..rows)
            .collect_vec()
            .chunks((TILE_PAIRS / columns).clamp(LEAST_TILE_ROWS, 1024))
            .map(<[usize]>::to_vec)
            .collect()
    }

    pub fn statistics(&self, rows: &[usize]) -> Matrix {
        self.profiles[0].select(rows).statistics(&self.profiles[1], self.scale)
    }

    /// Rank correlations, adjusted for the covariates, and the number of samples behind each.
    pub fn correlations(&self, rows: &[usize]) -> (Matrix, Matrix) {
        let mut correlations = self.ranks[0].select_rows(rows).all().dots(&self.ranks[1]);
        let mut counts = Matrix::filled(rows.len(), correlations.width(), self.design.samples.len() as f32);
        if let Some([first, second]) = &self.observed {
            // Each profile has length 1 over its own samples; rescale to those that both have.
            let (ranks, present) = (self.ranks[0].select_rows(rows), first.select_rows(rows));
            let lengths = [ranks.map(|x| x * x).all().dots(second), present.all().dots(&self.ranks[1].map(|x| x * x))];
            correlations = Matrix::from_fn(rows.len(), counts.width(), |i, j| {
                correlations[(i, j)] / (lengths[0][(i, j)] * lengths[1][(i, j)]).max(1e-12).sqrt()
            });
            counts = present.all().dots(second);
        }
        (correlations.map(|r| r.clamp(-1.0, 1.0)), counts)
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
        let chosen = self.sample(SHUFFLED_PAIRS, settings.seed);
        let mut sides = [0, 1].map(|side| self.profiles[side].select(&chosen[side]));
        sides.sort_by_key(|side| side.scores.height());
        // Shuffling keeps the strata's means at zero, but not the slopes on numeric covariates.
        let scale =
            Scale::new(self.design.freedom().max((self.design.samples.len() - self.design.strata.len()) as f32));
        let one = |index: usize| {
            let order = self.design.shuffle(&mut random::stream(settings.seed, "shuffle", index));
            Histogram::of(&sides[0].reordered(&order).statistics(&sides[1], scale))
        };
        (part..settings.shuffles).step_by(SHUFFLE_PARTS).map(one).collect()
    }
}
