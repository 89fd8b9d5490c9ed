//! Finds the signals that groups of one view's features follow.
//!
//! A feature follows one signal, with a loading of either sign, or none. Signals start as the first
//! components of embedding neighbourhoods and are refined by EM. A feature is always compared with
//! the signal as the others give it, so it cannot vote for itself. Its prior comes from the
//! features that BayReL expects it among, with a weight that is fitted too: a useless prior network
//! is ignored. Time: O(features × samples × modules) a round.

use crate::bayrel::{NEIGHBOURS, Neighbourhoods};
use crate::numeric::random::{self, Rng};
use crate::numeric::sparse::add_weighted_rows;
use crate::numeric::{Matrix, dot, stats};
use itertools::Itertools;
use rayon::prelude::*;

const MOST_MODULES: usize = 160;
const MOST_SEEDS: usize = 2048;
const ROUNDS: usize = 20;
/// A seed this correlated with an earlier one is the same signal; so are two refined signals above `SAME`.
const COVERED: f32 = 0.6;
const SAME: f32 = 0.8;
/// What is expected of |atanh(loading)| before a module's members say more, and the weight of that in members.
const LOADING: Spread = Spread { mean: 0.55, variance: 0.04 };
const LOADING_WEIGHT: f32 = 5.0;
/// Fitted signals flatter their weakest members, so the odds of membership are divided by this.
const CAUTION: f32 = 2.5;
const PIECE: usize = 256;

pub struct Modules {
    /// Modules by samples, of length 1.
    pub signals: Matrix,
    /// Features by modules: the probability of following, and that times the loading.
    pub membership: Matrix,
    pub loadings: Matrix,
}

#[derive(Clone, Copy)]
struct Spread {
    mean: f32,
    variance: f32,
}

/// In `membership` and `shares`, the last place stands for following no signal.
struct Mixture {
    /// Features by modules: each feature's weight in each signal.
    weights: Matrix,
    membership: Matrix,
    loadings: Matrix,
    shares: Vec<f32>,
    spreads: Vec<Spread>,
    /// How far to trust the nearest neighbour, the next and so on; then `shares`; then "none".
    trust: [f32; NEIGHBOURS + 2],
}

/// Sums over features, from which the next round's parameters follow.
#[derive(Clone)]
struct Totals {
    /// Per module: members, their mean |atanh(loading)| and its square.
    moments: Vec<[f32; 3]>,
    unguided: Vec<f32>,
    trust: [f32; NEIGHBOURS + 2],
}

impl Modules {
    pub fn fit(scores: &Matrix, neighbourhoods: &Neighbourhoods, degrees_of_freedom: f32, rng: &mut Rng) -> Self {
        let mut mixture = Mixture::seeded(seeds(scores, neighbourhoods, rng));
        for round in 0..ROUNDS {
            if round > 0 {
                mixture.merge(scores);
            }
            mixture.refine(scores, &neighbourhoods.expected, degrees_of_freedom, round > 0);
        }
        let mut signals = mixture.weights.weigh(scores);
        signals.update(|_, row| stats::normalise(row));
        let membership = Matrix::from_fn(scores.height(), signals.height(), |i, k| {
            let member = mixture.membership[(i, k)];
            if member < 1e-4 { 0.0 } else { member / (member + (1.0 - member) * CAUTION) }
        });
        let loadings =
            Matrix::from_fn(scores.height(), signals.height(), |i, k| membership[(i, k)] * mixture.loadings[(i, k)]);
        Self { signals, membership, loadings }
    }
}

/// Starting weights: the first components of the most coherent neighbourhoods that differ.
fn seeds(scores: &Matrix, neighbourhoods: &Neighbourhoods, rng: &mut Rng) -> Matrix {
    struct Seed {
        coherence: f32,
        weights: Vec<(usize, f32)>,
        signal: Vec<f32>,
    }
    let component = |(&centre, neighbours): (&usize, Vec<usize>)| {
        let members = [vec![centre], neighbours].concat();
        let gram =
            Matrix::from_fn(members.len(), members.len(), |a, b| dot(scores.row(members[a]), scores.row(members[b])));
        let (mut axis, mut coherence) = (gram.row(0).to_vec(), 0.0);
        for _ in 0..30 {
            axis = gram.rows().map(|row| dot(row, &axis)).collect();
            coherence = dot(&axis, &axis);
            stats::normalise(&mut axis);
        }
        let (weights, mut signal) = (members.into_iter().zip(axis).collect_vec(), vec![0.0; scores.width()]);
        add_weighted_rows(&weights, scores, &mut signal);
        stats::normalise(&mut signal);
        Seed { coherence, weights, signal }
    };
    let centres = random::subset(scores.height(), MOST_SEEDS.min(scores.height().div_ceil(2)), rng);
    let mut candidates: Vec<Seed> = centres.par_iter().zip(neighbourhoods.nearest(&centres)).map(component).collect();
    candidates.sort_by(|a, b| b.coherence.total_cmp(&a.coherence));
    let mut kept: Vec<Seed> = Vec::new();
    for candidate in candidates.into_iter().filter(|candidate| candidate.coherence > 0.0) {
        if kept.len() < MOST_MODULES.min(scores.height() / 3)
            && kept.iter().all(|other| dot(&other.signal, &candidate.signal).abs() < COVERED)
        {
            kept.push(candidate);
        }
    }
    let mut weights = Matrix::zeros(scores.height(), kept.len());
    for (k, seed) in kept.iter().enumerate() {
        seed.weights.iter().for_each(|&(i, weight)| weights[(i, k)] = weight);
    }
    weights
}

impl Mixture {
    fn seeded(weights: Matrix) -> Self {
        let (features, modules) = (weights.height(), weights.width());
        let shares = [vec![0.5 / modules as f32; modules], vec![0.5]].concat();
        let mut trust = [0.5 / NEIGHBOURS as f32; NEIGHBOURS + 2];
        trust[NEIGHBOURS..].fill(0.25);
        let membership = Matrix::from_fn(features, modules + 1, |_, k| shares[k]);
        Self { loadings: weights.clone(), weights, membership, shares, spreads: vec![LOADING; modules], trust }
    }

    /// Drops modules with under two members, and joins those with the same signal.
    fn merge(&mut self, scores: &Matrix) {
        let mut signals = self.weights.weigh(scores);
        signals.update(|_, row| stats::normalise(row));
        let (alike, modules) = (signals.dots(&signals), signals.height());
        let mut sizes = vec![0.0; modules];
        self.membership.rows().for_each(|row| sizes.iter_mut().zip(row).for_each(|(size, member)| *size += member));
        let mut kept: Vec<usize> = Vec::new();
        for k in (0..modules).sorted_by(|&a, &b| sizes[b].total_cmp(&sizes[a])) {
            match kept.iter().find(|&&larger| alike[(larger, k)].abs() > SAME) {
                Some(&larger) => {
                    self.weights.update(|_, row| row[larger] += alike[(larger, k)].signum() * row[k]);
                    self.membership.update(|_, row| row[larger] += row[k]);
                    self.shares[larger] += self.shares[k];
                }
                None if sizes[k] >= 1.5 => kept.push(k),
                None => {}
            }
        }
        if kept.len() < modules {
            self.weights = self.weights.select_columns(&kept);
            self.spreads = kept.iter().map(|&k| self.spreads[k]).collect();
            kept.push(modules);
            self.membership = self.membership.select_columns(&kept);
            self.shares = kept.iter().map(|&k| self.shares[k]).collect();
        }
    }

    /// One round of EM.
    fn refine(&mut self, scores: &Matrix, expected: &[Vec<usize>], degrees_of_freedom: f32, fit_trust: bool) {
        let signals = self.weights.weigh(scores);
        let (modules, lengths) = (signals.height(), signals.rows().map(|row| dot(row, row)).collect_vec());
        let empty =
            Totals { moments: vec![[0.0; 3]; modules], unguided: vec![0.0; modules + 1], trust: [0.0; NEIGHBOURS + 2] };
        let piece = |start: usize| {
            let rows = start..scores.height().min(start + PIECE);
            let (mut loadings, mut totals) = (scores.slice(rows.clone()).dots(&signals), empty.clone());
            let mut membership = Matrix::zeros(rows.len(), modules + 1);
            for (r, i) in rows.enumerate() {
                for (product, (own, length)) in
                    loadings.row_mut(r).iter_mut().zip(self.weights.row(i).iter().zip(&lengths))
                {
                    let others = (length - 2.0 * own * *product + own * own).max(1e-4 * length + 1e-12);
                    *product = ((*product - own) / others.sqrt()).clamp(-0.98, 0.98);
                }
                self.assign(&expected[i], degrees_of_freedom, loadings.row_mut(r), membership.row_mut(r), &mut totals);
            }
            (membership, loadings, totals)
        };
        let pieces: Vec<_> = (0..scores.height()).into_par_iter().step_by(PIECE).map(piece).collect();
        self.membership = Matrix::from_rows(modules + 1, pieces.iter().flat_map(|piece| piece.0.rows()));
        self.loadings = Matrix::from_rows(modules, pieces.iter().flat_map(|piece| piece.1.rows()));
        self.weights.update(|i, row| {
            let members = self.membership.row(i).iter().zip(self.loadings.row(i));
            row.iter_mut().zip(members).for_each(|(weight, (member, loading))| {
                *weight = member * loading / (1.0 - (loading * loading).min(0.8))
            });
        });

        let total = |value: &dyn Fn(&Totals) -> f32| pieces.iter().map(|piece| value(&piece.2)).sum::<f32>();
        let mut sizes = Vec::new();
        for (k, spread) in self.spreads.iter_mut().enumerate() {
            let [members, first, second] = [0, 1, 2].map(|moment| total(&|totals| totals.moments[k][moment]));
            let mean = (first + LOADING_WEIGHT * LOADING.mean) / (members + LOADING_WEIGHT);
            let scatter = (second - 2.0 * mean * first + members * mean * mean).max(0.0);
            *spread =
                Spread { mean, variance: (scatter + LOADING_WEIGHT * LOADING.variance) / (members + LOADING_WEIGHT) };
            sizes.push(members / scores.height() as f32);
        }
        sizes.push((1.0 - sizes.iter().sum::<f32>()).max(0.0));
        // Ten features' worth of the overall sizes keeps a module open to those that no prior guides.
        self.shares = (0..=modules).map(|k| total(&|totals| totals.unguided[k]) + 10.0 * sizes[k] + 1e-3).collect();
        sum_to_one(&mut self.shares);
        if fit_trust {
            self.trust = std::array::from_fn(|j| total(&|totals| totals.trust[j]) + 0.5);
            sum_to_one(&mut self.trust);
        }
    }

    /// One feature's posterior. `loadings` comes as correlations with the signals and leaves shrunk.
    fn assign(
        &self,
        neighbours: &[usize],
        degrees_of_freedom: f32,
        loadings: &mut [f32],
        membership: &mut [f32],
        totals: &mut Totals,
    ) {
        let (modules, noise) = (loadings.len(), (degrees_of_freedom - 2.0).max(1.0).recip());
        let sizes = loadings.iter().map(|r| r.abs().atanh()).collect_vec();
        let log_factor = |(k, spread): (usize, &Spread)| {
            let (variance, r) = (noise + spread.variance, loadings[k]);
            let either_sign =
                0.5 * (1.0 + (-2.0 * sizes[k] * spread.mean / variance).exp()) * (noise / variance).sqrt();
            -0.5 * (degrees_of_freedom - 1.5) * (1.0 - r * r).ln() - (sizes[k] - spread.mean).powi(2) / (2.0 * variance)
                + either_sign.ln()
        };
        let mut likelihood = self.spreads.iter().enumerate().map(log_factor).chain([0.0]).collect_vec();
        let highest = likelihood.iter().copied().fold(0.0, f32::max);
        likelihood.iter_mut().for_each(|x| *x = if *x < highest - 30.0 { 0.0 } else { (*x - highest).exp() });

        let guided = !neighbours.is_empty();
        let [overall, none] = if guided { [self.trust[NEIGHBOURS], self.trust[NEIGHBOURS + 1]] } else { [1.0, 0.0] };
        membership.iter_mut().zip(&self.shares).for_each(|(prior, share)| *prior = overall * share);
        membership[modules] += none;
        add_weighted_rows(&neighbours.iter().copied().zip(self.trust).collect_vec(), &self.membership, membership);
        let evidence = dot(membership, &likelihood);
        likelihood.iter_mut().for_each(|x| *x /= evidence);
        membership
            .iter_mut()
            .zip(&likelihood)
            .for_each(|(member, x)| *member = Some(*member * x).filter(|p| *p > 1e-9).unwrap_or(0.0));

        itertools::izip!(&mut totals.unguided, &self.shares, &likelihood)
            .for_each(|(sum, share, x)| *sum += overall * share * x);
        if guided {
            for (j, &neighbour) in neighbours.iter().enumerate() {
                totals.trust[j] += self.trust[j] * dot(self.membership.row(neighbour), &likelihood);
            }
            totals.trust[NEIGHBOURS] += overall * dot(&self.shares, &likelihood);
            totals.trust[NEIGHBOURS + 1] += none * likelihood[modules];
        }
        for (k, spread) in self.spreads.iter().enumerate() {
            let reliability = spread.variance / (noise + spread.variance);
            let size = spread.mean + reliability * (sizes[k] - spread.mean);
            loadings[k] = if membership[k] > 0.0 { size.tanh().copysign(loadings[k]) } else { 0.0 };
            let moments = [1.0, size, size * size + reliability * noise];
            totals.moments[k].iter_mut().zip(moments).for_each(|(sum, moment)| *sum += membership[k] * moment);
        }
    }
}

fn sum_to_one(values: &mut [f32]) {
    let total: f32 = values.iter().sum();
    values.iter_mut().for_each(|x| *x /= total);
}
