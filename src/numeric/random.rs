//! Random numbers, seeded by the item that needs them and never by thread.

use super::Matrix;
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_distr::StandardNormal;
use sha2::{Digest, Sha256};
use tch::{Device, Tensor};

pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// The generator of item `index` of one `purpose`, such as fit 2.
pub fn stream(seed: u64, purpose: &str, index: usize) -> Rng {
    Rng::from_seed(Sha256::digest(format!("{seed}/{purpose}/{index}")).into())
}

pub fn normal(rng: &mut Rng) -> f32 {
    rng.sample(StandardNormal)
}

pub fn normal_matrix(height: usize, width: usize, rng: &mut Rng) -> Matrix {
    Matrix::from_fn(height, width, |_, _| normal(rng))
}

pub fn permutation(count: usize, rng: &mut Rng) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.shuffle(rng);
    order
}

/// At most `most` of `0..count`, in increasing order.
pub fn subset(count: usize, most: usize, rng: &mut Rng) -> Vec<usize> {
    let mut chosen = rand::seq::index::sample(rng, count, most.min(count)).into_vec();
    chosen.sort_unstable();
    chosen
}

/// Even small draws then seldom repeat.
const LEAST_OFFSETS: usize = 1 << 15;

/// Noise for training, drawn once and handed out from random offsets. Drawing afresh would take
/// a third of each step, and libtorch's own generator is shared between threads.
pub struct NoisePool {
    pool: Tensor,
}

impl NoisePool {
    /// A pool for draws of at most `largest` values.
    pub fn new(largest: usize, device: Device, mut draw: impl FnMut() -> f32) -> Self {
        let values: Vec<f32> = (0..2 * largest + LEAST_OFFSETS).map(|_| draw()).collect();
        Self { pool: Tensor::from_slice(&values).to(device) }
    }

    pub fn take(&self, shape: &[i64], rng: &mut Rng) -> Tensor {
        let count = shape.iter().product::<i64>();
        self.pool.narrow(0, rng.random_range(0..=self.pool.size()[0] - count), count).view(shape)
    }
}
