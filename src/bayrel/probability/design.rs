//! The samples that two views share, the covariates to remove, and the strata to shuffle within.

use super::profiles::normal_scores;
use crate::numeric::random::Rng;
use crate::numeric::{Matrix, dot, stats};
use crate::study::{Samples, Study};
use anyhow::{Result, ensure};
use itertools::Itertools;
use rand::seq::SliceRandom;
use serde_json::Value;
use std::collections::BTreeMap;

/// Whole numbers with no more levels than this, or than a fifth of the samples, are labels.
const NUMBERED_LEVELS: usize = 10;
/// Strata of sequencing depth: a shallow sample is noisier as well as emptier.
const DEPTH_STRATA: usize = 4;

pub struct Design {
    pub samples: Vec<String>,
    /// Orthonormal rows that span the mean and the covariates.
    basis: Matrix,
    pub strata: Vec<Vec<usize>>,
}

type Labels = Vec<Option<String>>;

impl Design {
    /// The inner error says that too few samples are left.
    pub fn new(study: &Study, views: [usize; 2], covariates: &[String]) -> Result<Result<Self, String>> {
        let [first, second] = views.map(|v| &study.views[v]);
        let samples = first.shared_samples(second);
        let count = samples.len();
        let too_few = |left: &str| {
            let (a, b) = (&first.name, &second.name);
            Ok(Err(format!("views `{a}` and `{b}` share {count} samples{left}: too few to link them")))
        };
        if count < 3 {
            return too_few("");
        }
        let (mut factors, mut regressors): (Vec<Labels>, Vec<Vec<f32>>) = (Vec::new(), vec![vec![1.0; count]]);
        for name in covariates {
            let column = study.samples.column(name)?;
            let values =
                samples.iter().map(|id| study.samples.position(id).map_or(&Value::Null, |s| &column[s])).collect_vec();
            let labels: Labels = values.iter().map(|value| Samples::label(value)).collect();
            let levels = labels.iter().unique().count();
            let is_numbering = values.iter().all(|value| !value.is_f64())
                && levels <= NUMBERED_LEVELS.max(count / 5)
                && 2 * levels <= count;
            if is_numbering || values.iter().any(|value| !value.is_number() && !value.is_null()) {
                ensure!(
                    levels < count,
                    "the covariate `{name}` differs in every sample, so nothing would be left. Leave it out"
                );
                factors.push(labels);
            } else {
                let centre = values.iter().find_map(|value| value.as_f64()).unwrap_or(0.0);
                regressors.extend(curves(
                    &values.iter().map(|value| value.as_f64().map_or(f32::NAN, |x| (x - centre) as f32)).collect_vec(),
                ));
            }
        }
        for view in [first, second] {
            let Some(depths) = view.depths() else { continue };
            let depths = view.columns_of(&samples).iter().map(|&j| depths[j].ln_1p()).collect_vec();
            // Proportions and rarefied counts have one total.
            if stats::deviation(depths.iter().copied()) > 0.01 && count >= 10 {
                let strata = DEPTH_STRATA.min(count / 15).max(1);
                factors.push(
                    stats::ranks(&depths)
                        .iter()
                        .map(|rank| Some(((rank - 1.0) as usize * strata / count).to_string()))
                        .collect(),
                );
                regressors.extend(curves(&depths));
            }
        }
        let cells = groups((0..count).map(|s| factors.iter().map(|labels| &labels[s]).collect_vec()));
        // Ranks bend additive effects, so interactions are removed too where the samples allow it.
        let levels = if 4 * cells.len() <= count {
            cells.clone()
        } else {
            factors.iter().flat_map(|labels| groups(labels.iter())).collect()
        };
        regressors.extend(
            levels.iter().map(|members| (0..count).map(|s| f32::from(members.binary_search(&s).is_ok())).collect_vec()),
        );
        let (mut strata, alone): (Vec<_>, Vec<_>) = cells.into_iter().partition(|cell| cell.len() > 1);
        strata.extend((!alone.is_empty()).then(|| alone.concat()));
        let design = Self {
            samples: samples.iter().map(|&id| id.to_owned()).collect(),
            basis: orthonormal(regressors, count),
            strata,
        };
        if design.freedom() < 2.0 { too_few(", which the covariates use up") } else { Ok(Ok(design)) }
    }

    /// Degrees of freedom of a residual.
    pub fn freedom(&self) -> f32 {
        (self.samples.len() - self.basis.height()) as f32
    }

    /// Replaces a profile by its residual, of length 1. Missing values become 0.
    pub fn residualise(&self, profile: &mut [f32]) {
        let missing = profile.iter().positions(|x| x.is_nan()).collect_vec();
        stats::standardise(profile);
        if self.basis.height() == 1 {
            return;
        }
        // Projecting and zeroing the gaps in turn converges to the regression on the observed samples.
        for _ in 0..if missing.is_empty() { 1 } else { 20 } {
            self.basis.rows().for_each(|axis| remove(profile, axis));
            missing.iter().for_each(|&s| profile[s] = 0.0);
        }
        stats::normalise(profile);
    }

    /// A permutation of the samples within their strata.
    pub fn shuffle(&self, rng: &mut Rng) -> Vec<usize> {
        let mut order = vec![0; self.samples.len()];
        for stratum in &self.strata {
            let mut shuffled = stratum.clone();
            shuffled.shuffle(rng);
            stratum.iter().zip(shuffled).for_each(|(&to, from)| order[to] = from);
        }
        order
    }
}

fn groups<K: Ord>(keys: impl Iterator<Item = K>) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::<K, Vec<usize>>::new();
    keys.enumerate().for_each(|(s, key)| groups.entry(key).or_default().push(s));
    groups.into_values().collect()
}

/// A numeric covariate, a polynomial of its normal scores, and where it is missing.
fn curves(values: &[f32]) -> Vec<Vec<f32>> {
    let scores = normal_scores(&Matrix::from_rows(values.len(), [values]));
    let powers =
        (1..=(values.len() as i32 / 15).clamp(1, 3)).map(|power| scores.row(0).iter().map(|x| x.powi(power)).collect());
    let size = stats::deviation(values.iter().copied()).max(f32::MIN_POSITIVE);
    let plain = [values.iter().map(|x| x / size).collect(), values.iter().map(|x| f32::from(x.is_nan())).collect()];
    let mut curves: Vec<Vec<f32>> = powers.chain(plain).collect();
    curves.iter_mut().for_each(|curve| stats::standardise(curve));
    curves
}

fn remove(profile: &mut [f32], axis: &[f32]) {
    let along = dot(profile, axis);
    profile.iter_mut().zip(axis).for_each(|(x, a)| *x -= along * a);
}

/// Gram-Schmidt, twice over for accuracy. Rows that add nothing are dropped.
fn orthonormal(rows: Vec<Vec<f32>>, width: usize) -> Matrix {
    let mut basis: Vec<Vec<f32>> = Vec::new();
    for mut row in rows {
        stats::normalise(&mut row);
        basis.iter().chain(&basis).for_each(|axis| remove(&mut row, axis));
        if dot(&row, &row) > 1e-6 {
            stats::normalise(&mut row);
            basis.push(row);
        }
    }
    Matrix::from_rows(width, basis)
}
