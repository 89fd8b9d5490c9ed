//! Pairs of features, one of each view, that follow each other closely enough to tell samples apart.

use crate::numeric::{Matrix, dot, runs, stats};
use crate::study::{Sketch, View};
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::HashMap;

/// A gene and its protein are expected to correlate, so this many standard errors will do.
const LEAST_Z_OF_NAMESAKES: f32 = 2.0;
/// Where fewer namesakes correlate, the names are a coincidence, or the labels are scrambled throughout.
const LEAST_SHARE_OF_NAMESAKES: f64 = 0.2;
const LEAST_NAMESAKES: usize = 20;
/// More would cost time and add nothing.
const MOST_NAMESAKES: usize = 500;
/// The features that are correlated with all of the other view's at a time.
const TILE: usize = 128;

/// Row for row, the two ends of each tie: of length 1, and without the broad axes, which many samples share.
pub struct Ties {
    pub first: Matrix,
    pub second: Matrix,
    /// The least correlation, in size, that made a pair a tie.
    pub threshold: f32,
}

fn own_parts(sketch: &Sketch) -> Matrix {
    let mut rest = sketch.without_broad_axes();
    rest.update(|_, row| stats::normalise(row));
    rest
}

/// `TP53` of `TP53_protein`, `TP53|7157` and `Tp53 (7157)`.
fn stem(name: &str) -> String {
    name.split(['_', '|', ' ']).next().unwrap_or(name).to_uppercase()
}

/// Features with the same id; or else the same name, but for what follows its first word.
fn namesakes([first, second]: [&View; 2]) -> Vec<(usize, usize)> {
    let by_stem: HashMap<String, usize> = second.names.iter().map(|name| stem(name)).zip(0..).collect();
    let namesake = |i: usize| {
        let same_id = second.feature_position(&first.features[i]);
        Some((i, same_id.or_else(|| by_stem.get(&stem(&first.names[i])).copied())?))
    };
    (0..first.features.len()).filter_map(namesake).unique_by(|&(_, j)| j).collect()
}

impl Ties {
    pub fn count(&self) -> usize {
        self.first.height()
    }

    fn of_pairs([first, second]: [Matrix; 2], pairs: impl Iterator<Item = (usize, usize)>, threshold: f32) -> Self {
        let is_tie = |&(i, j): &(usize, usize)| dot(first.row(i), second.row(j)).abs() > threshold;
        let (of_first, of_second): (Vec<_>, Vec<_>) = pairs.filter(is_tie).unzip();
        Self { first: first.select_rows(&of_first), second: second.select_rows(&of_second), threshold }
    }

    pub fn by_name(views: [&View; 2], ids: &[&str]) -> Option<Self> {
        let all = namesakes(views);
        if all.len() < LEAST_NAMESAKES {
            return None;
        }
        let (of_first, of_second): (Vec<_>, Vec<_>) =
            all.iter().copied().step_by(all.len().div_ceil(MOST_NAMESAKES)).unzip();
        let ends = [(views[0], &of_first), (views[1], &of_second)]
            .map(|(view, features)| own_parts(&Sketch::of_features(view, features, &view.columns_of(ids))));
        let threshold = LEAST_Z_OF_NAMESAKES / (ids.len() as f32).sqrt();
        let ties = Self::of_pairs(ends, (0..of_first.len()).map(|k| (k, k)), threshold);
        let least = (LEAST_SHARE_OF_NAMESAKES * of_first.len() as f64).max(LEAST_NAMESAKES as f64);
        (ties.count() as f64 >= least).then_some(ties)
    }

    /// Each feature's closest partner, where chance would give about one such pair in all. No feature is in two.
    pub fn by_correlation(sketches: &[Sketch; 2]) -> Self {
        let [first, second] = sketches.each_ref().map(own_parts);
        let pairs = (first.height() * second.height()).max(1);
        let z = -stats::normal_quantile(0.5 / pairs as f64) as f32;
        let threshold = (z / (first.width() as f32).sqrt()).tanh();
        let closest = |(i, correlations): (usize, &[f32])| {
            let strong = correlations.iter().map(|r| r.abs()).enumerate().filter(|&(_, size)| size > threshold);
            strong.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(j, size)| Candidate { i, j, size })
        };
        let of_tile = |tile: std::ops::Range<usize>| {
            tile.clone().zip(first.slice(tile).dots(&second).rows()).filter_map(closest).collect_vec()
        };
        let mut candidates: Vec<Candidate> =
            runs(first.height(), TILE).into_par_iter().flat_map_iter(of_tile).collect();
        candidates.sort_by(|a, b| b.size.total_cmp(&a.size));
        let pairs = candidates.iter().unique_by(|candidate| candidate.j).map(|candidate| (candidate.i, candidate.j));
        Self::of_pairs([first, second], pairs, threshold)
    }
}

struct Candidate {
    i: usize,
    j: usize,
    size: f32,
}
