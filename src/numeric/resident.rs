//! A matrix that takes part in many products, and so stays on the device that computes them.

use super::{Matrix, Rows};
use std::ops::{Deref, Range};
use std::sync::Mutex;
use tch::{Device, Tensor};

pub struct Resident {
    matrix: Matrix,
    /// On a GPU. The lock is only held to hand a thread its own reference.
    copy: Option<Mutex<Tensor>>,
}

impl Resident {
    pub fn new(matrix: Matrix, device: Device) -> Self {
        let copy = (device != Device::Cpu).then(|| Mutex::new(matrix.tensor(device)));
        Self { matrix, copy }
    }

    pub fn append(&mut self, more: &Matrix) {
        self.matrix.append(more);
        self.copy = self.on_gpu().map(|copy| Mutex::new(self.matrix.tensor(copy.device())));
    }

    fn on_gpu(&self) -> Option<Tensor> {
        self.copy.as_ref().map(|copy| copy.lock().expect("sharing cannot panic").shallow_clone())
    }

    /// The inner product of each of `others` with each of the `own` rows, on this thread.
    pub fn dotted_with(&self, others: Rows, own: Range<usize>) -> Matrix {
        let Some(copy) = self.on_gpu() else { return others.dots(self.matrix.slice(own)) };
        let own = copy.narrow(0, own.start as i64, own.len() as i64);
        Matrix::from_tensor(&others.tensor(copy.device()).mm(&own.tr()))
    }

    /// `values selfᵀ`
    pub fn coordinates_of(&self, values: &Matrix) -> Matrix {
        match self.copy {
            None => values.dots(&self.matrix),
            Some(_) => self.dotted_with(values.all(), 0..self.height()),
        }
    }

    /// `weights self`: the sums of these rows that the rows of `weights` give.
    pub fn combined_by(&self, weights: &Matrix) -> Matrix {
        let Some(copy) = self.on_gpu() else { return weights.times(&self.matrix) };
        Matrix::from_tensor(&weights.tensor(copy.device()).mm(&copy))
    }
}

impl Deref for Resident {
    type Target = Matrix;

    fn deref(&self) -> &Matrix {
        &self.matrix
    }
}
