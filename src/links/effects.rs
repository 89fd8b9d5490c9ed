//! The covariates as regressors: factors, curves of quantities, and sequencing depth.

use crate::numeric::components::orthonormal;
use crate::numeric::{Gaps, Matrix, stats};
use crate::study::Samples;
use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::Value;
use std::collections::BTreeMap;

/// Strata of sequencing depth: a shallow sample is noisier as well as emptier.
const DEPTH_STRATA: usize = 4;
const SAMPLES_PER_DEPTH_STRATUM: usize = 15;
/// Each combination of levels gets its own mean where they have so many samples on average.
const SAMPLES_PER_CELL: usize = 4;
/// A quantity enters as a cubic at most, with one power for so many samples.
const MOST_POWERS: usize = 3;
const SAMPLES_PER_POWER: usize = 15;

#[derive(Clone, Default)]
pub struct Levels(pub Vec<Vec<usize>>);

impl Levels {
    /// The degrees of freedom that leaving out some samples costs. A level that goes whole gives its mean's back.
    pub fn cost_of(&self, gaps: &Gaps) -> f32 {
        let is_gone = |members: &&Vec<usize>| members.iter().all(|&sample| gaps.contains(sample));
        gaps.len().saturating_sub(self.0.iter().filter(is_gone).count()) as f32
    }
}

/// The covariates in some samples, before they are made orthonormal.
#[derive(Default)]
pub struct Effects {
    samples: usize,
    /// Each has a label for each sample.
    factors: Vec<Vec<Option<String>>>,
    regressors: Vec<Vec<f32>>,
}

impl Effects {
    pub fn mean_alone(samples: usize) -> Self {
        Self { samples, factors: Vec::new(), regressors: vec![vec![1.0; samples]] }
    }

    /// For what is adjusted for already.
    pub fn add_regressors(&mut self, rows: &Matrix) {
        self.regressors.extend(rows.rows().map(<[f32]>::to_vec));
    }

    pub fn is_mean_alone(&self) -> bool {
        self.factors.is_empty() && self.regressors.len() == 1
    }

    pub fn add_groups(&mut self, groups: &[Vec<usize>; 2]) {
        let mut labels = vec![None; self.samples];
        for (side, members) in groups.iter().enumerate() {
            for &sample in members {
                labels[sample] = Some(side.to_string());
            }
        }
        self.factors.push(labels);
    }

    pub fn add_factor(&mut self, name: &str, values: &[Value]) -> Result<()> {
        let labels = values.iter().map(Samples::label).collect_vec();
        ensure!(
            !labels.iter().all_unique(),
            "the covariate `{name}` differs in every sample, so nothing would be left. Leave it out"
        );
        self.factors.push(labels);
        Ok(())
    }

    pub fn add_quantity(&mut self, values: &[Value]) {
        // Centred before it is narrowed, so that a date in seconds keeps its digits.
        let centre = values.iter().find_map(Value::as_f64).unwrap_or(0.0);
        let centred = values.iter().map(|value| value.as_f64().map_or(f32::NAN, |x| (x - centre) as f32));
        self.regressors.extend(curves(&centred.collect_vec()));
    }

    pub fn add_depths(&mut self, log_depths: &[f32]) {
        let strata = (self.samples / SAMPLES_PER_DEPTH_STRATUM).clamp(1, DEPTH_STRATA);
        let stratum = |rank: f32| (rank - 1.0) as usize * strata / self.samples;
        let labels = stats::ranks(log_depths).into_iter().map(|rank| Some(stratum(rank).to_string()));
        self.factors.push(labels.collect());
        self.regressors.extend(curves(log_depths));
    }

    /// The samples of each combination of levels.
    fn cells(&self) -> Vec<Vec<usize>> {
        groups((0..self.samples).map(|s| self.factors.iter().map(|labels| &labels[s]).collect_vec()))
    }

    pub fn levels(&self) -> Levels {
        // Ranks bend additive effects, so interactions are removed too where the samples allow it.
        let cells = self.cells();
        if SAMPLES_PER_CELL * cells.len() <= self.samples {
            return Levels(cells);
        }
        Levels(self.factors.iter().flat_map(|labels| groups(labels.iter())).collect())
    }

    pub fn basis(&self) -> Matrix {
        let mut regressors = self.regressors.clone();
        for members in self.levels().0 {
            regressors.push((0..self.samples).map(|s| f32::from(members.binary_search(&s).is_ok())).collect());
        }
        orthonormal(regressors, self.samples)
    }

    /// A factor that mostly differs from sample to sample there, such as the patient within one tissue, is dropped:
    /// it would leave nothing.
    pub fn among(&self, members: &[usize]) -> Self {
        let factors = self.factors.iter().map(|labels| members.iter().map(|&s| labels[s].clone()).collect_vec());
        let factors = factors.filter(|labels| 2 * labels.iter().unique().count() <= members.len());
        let regressors = self.regressors.iter().map(|values| members.iter().map(|&s| values[s]).collect());
        Self { samples: members.len(), factors: factors.collect(), regressors: regressors.collect() }
    }

    /// The cells. Samples that are alone in theirs are shuffled with each other.
    pub fn strata(&self) -> Vec<Vec<usize>> {
        let (mut strata, alone): (Vec<_>, Vec<_>) = self.cells().into_iter().partition(|cell| cell.len() > 1);
        if !alone.is_empty() {
            strata.push(alone.concat());
        }
        strata
    }
}

fn groups<K: Ord>(keys: impl Iterator<Item = K>) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::<K, Vec<usize>>::new();
    for (sample, key) in keys.enumerate() {
        groups.entry(key).or_default().push(sample);
    }
    groups.into_values().collect()
}

/// A numeric covariate, a polynomial of its normal scores, and where it is missing.
fn curves(values: &[f32]) -> Vec<Vec<f32>> {
    let scores = stats::normal_scores(&Matrix::from_rows(values.len(), [values]));
    let powers = (values.len() / SAMPLES_PER_POWER).clamp(1, MOST_POWERS) as i32;
    let mut curves: Vec<Vec<f32>> = Vec::new();
    for power in 1..=powers {
        curves.push(scores.row(0).iter().map(|score| score.powi(power)).collect());
    }
    let size = stats::deviation(values.iter().copied()).max(f32::MIN_POSITIVE);
    curves.push(values.iter().map(|x| x / size).collect());
    curves.push(values.iter().map(|x| f32::from(x.is_nan())).collect());
    curves.iter_mut().for_each(|curve| stats::standardise(curve));
    curves
}
