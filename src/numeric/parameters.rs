//! A model's weights as one flat tensor, so that an optimiser step is a handful of operations
//! however many layers there are.

use super::random::{self, Rng};
use tch::nn::{self, OptimizerConfig};
use tch::{Device, Tensor};

/// Kingma and Ba's β₁ and β₂.
const MOMENTUM: f64 = 0.9;
const SQUARES_MEMORY: f64 = 0.999;
/// These keep a variance, its inverse and their gradients finite early in a training.
const LEAST_LOG_VARIANCE: f64 = -10.0;
const MOST_LOG_VARIANCE: f64 = 4.0;

/// Where a weight lies among the tensors that [`Layout::split`] returns.
pub type Slot = usize;

/// The shapes of a model's weights and the spread of their starting values.
#[derive(Default)]
pub struct Layout {
    weights: Vec<Weight>,
}

struct Weight {
    shape: Vec<i64>,
    deviation: f32,
}

/// An affine layer. With leading dimensions, it is a batch of independent layers.
#[derive(Clone, Copy)]
pub struct Linear {
    weight: Slot,
    bias: Slot,
}

impl Linear {
    pub fn apply(self, weights: &[Tensor], input: &Tensor) -> Tensor {
        input.matmul(&weights[self.weight]) + &weights[self.bias]
    }
}

impl Layout {
    pub fn add(&mut self, shape: Vec<i64>, deviation: f32) -> Slot {
        self.weights.push(Weight { shape, deviation });
        self.weights.len() - 1
    }

    /// Starts with outputs `gain` times as large as the inputs.
    pub fn linear(&mut self, batch: &[i64], inputs: usize, outputs: usize, gain: f32) -> Linear {
        let shape = |rows: usize| [batch, &[rows as i64, outputs as i64]].concat();
        let weight = self.add(shape(inputs), gain / (inputs as f32).sqrt());
        Linear { weight, bias: self.add(shape(1), 0.0) }
    }

    fn sizes(&self) -> Vec<i64> {
        self.weights.iter().map(|weight| weight.shape.iter().product()).collect()
    }

    pub fn initial(&self, rng: &mut Rng) -> Tensor {
        let mut values = Vec::new();
        for (weight, size) in self.weights.iter().zip(self.sizes()) {
            values.extend((0..size).map(|_| weight.deviation * random::normal(rng)));
        }
        Tensor::from_slice(&values)
    }

    pub fn split(&self, flat: &Tensor) -> Vec<Tensor> {
        let parts = flat.split_with_sizes(self.sizes(), 0);
        parts.iter().zip(&self.weights).map(|(part, weight)| part.view(&weight.shape[..])).collect()
    }
}

/// Adam with decoupled weight decay, on one flat tensor.
pub struct Adam {
    pub weights: Tensor,
    optimiser: nn::Optimizer,
}

impl Adam {
    pub fn new(initial: &Tensor, weight_decay: f64, device: Device) -> Self {
        let store = nn::VarStore::new(device);
        let weights = store.root().var_copy("weights", initial);
        let optimiser = nn::adamw(MOMENTUM, SQUARES_MEMORY, weight_decay).build(&store, 0.0);
        Self { weights, optimiser: optimiser.expect("the settings are valid") }
    }

    /// In place of [`MOMENTUM`], as the share of the mean gradient that each step keeps.
    pub fn with_momentum(mut self, momentum: f64) -> Self {
        self.optimiser.set_momentum(momentum);
        self
    }

    /// One step down `loss`, with the gradient cut to length `longest`.
    pub fn step(&mut self, loss: &Tensor, rate: f64, longest: f64) {
        self.optimiser.set_lr(rate);
        self.optimiser.backward_step_clip_norm(loss, longest);
    }
}

/// A diagonal Gaussian over the last dimension.
pub struct Gaussian {
    pub mean: Tensor,
    pub log_variance: Tensor,
}

impl Gaussian {
    /// From a layer's output: means, then log-variances, which `offset` shifts.
    pub fn from_halves(output: &Tensor, offset: f64) -> Self {
        let mut halves = output.chunk(2, -1);
        let log_variance = (&halves[1] + offset).clamp(LEAST_LOG_VARIANCE, MOST_LOG_VARIANCE);
        Self { mean: halves.swap_remove(0), log_variance }
    }

    pub fn draw(&self, noise: &Tensor) -> Tensor {
        self.mean.addcmul(&(&self.log_variance * 0.5).exp(), noise)
    }

    /// KL(self ‖ N(0, I)).
    pub fn divergence_from_standard(&self) -> Tensor {
        let terms = self.mean.square() + self.log_variance.exp() - &self.log_variance - 1.0;
        terms.sum_dim_intlist(-1, false, None) * 0.5
    }

    /// KL(self ‖ other).
    pub fn divergence_from(&self, other: &Self) -> Tensor {
        let mean = (&self.mean - &other.mean) * (&other.log_variance * -0.5).exp();
        Self { mean, log_variance: &self.log_variance - &other.log_variance }.divergence_from_standard()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gaussian(mean: [f64; 2], variance: [f64; 2]) -> Gaussian {
        Gaussian { mean: Tensor::from_slice(&mean), log_variance: Tensor::from_slice(&variance).log() }
    }

    #[test]
    fn divergences_match_the_closed_form() {
        let q = gaussian([1.0, -2.0], [0.25, 4.0]);
        let p = gaussian([0.0, 1.0], [2.0, 1.0]);
        // ½ (1 + 0.25 + 4 + 4 - 2 - ln 1) and ½ (ln 8 + 1.25 / 2 - 1) + ½ (ln 0.25 + 13 - 1).
        assert!((q.divergence_from_standard().double_value(&[]) - 3.625).abs() < 1e-9);
        assert!((q.divergence_from(&p).double_value(&[]) - 6.159_073_590).abs() < 1e-8);
        let draw = q.draw(&Tensor::from_slice(&[2.0, 1.0]));
        assert_eq!(Vec::<f64>::try_from(draw).unwrap(), [2.0, 0.0]);
    }
}
