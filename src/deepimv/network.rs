//! The encoders, the fusion of experts and the predictors, batched over members and views.
//!
//! Shapes: M members, V views, S samples. Inputs are `[V, S, width]`, and `present` is `[V, S]`.

use super::loss::Batch;
use super::{Fusion, Settings};
use crate::numeric::parameters::{Gaussian, Layout, Linear};
use crate::numeric::random::{self, NoisePool, Rng};
use rand::RngExt;
use tch::{Device, Tensor};

/// The last layer's weights start small, so that the first outputs are near the origin.
const LAST_LAYER_GAIN: f32 = 0.3;
/// Keeps the logarithm finite for a sample without any view.
const LEAST_VARIANCE: f64 = 1e-8;

pub struct Network<'a> {
    pub layout: Layout,
    settings: &'a Settings,
    encoder: Vec<Linear>,
    /// V view-specific predictors, then the joint one.
    predictor: Vec<Linear>,
}

/// The randomness of training.
pub struct Noise {
    normal: NoisePool,
    /// 0, or 1 over the chance of being kept.
    kept: NoisePool,
    pub rng: Rng,
}

impl Noise {
    pub fn new(settings: &Settings, members: usize, views: usize, device: Device, mut rng: Rng) -> Self {
        let layers = settings.encoder_layers.iter().chain(&settings.predictor_layers).copied();
        let widest = layers.chain([settings.latent, settings.components + settings.screened]).max().unwrap_or(1);
        let largest = members * (views + 1) * settings.batch * widest;
        let keep = 1.0 - settings.dropout;
        let normal = NoisePool::new(largest, device, || random::normal(&mut rng));
        let kept = NoisePool::new(largest, device, || f32::from(rng.random_bool(keep)) / keep as f32);
        Self { normal, kept, rng }
    }

    fn normal_like(&mut self, tensor: &Tensor) -> Tensor {
        self.normal.take(&tensor.size(), &mut self.rng)
    }
}

fn perceptron(layout: &mut Layout, batch: &[i64], inputs: usize, hidden: &[usize], outputs: usize) -> Vec<Linear> {
    let mut layers = Vec::new();
    let mut width = inputs;
    for &next in hidden {
        layers.push(layout.linear(batch, width, next, 1.0));
        width = next;
    }
    layers.push(layout.linear(batch, width, outputs, LAST_LAYER_GAIN));
    layers
}

/// With ReLU between the layers, and with dropout where there is `noise`.
fn apply(layers: &[Linear], weights: &[Tensor], input: &Tensor, mut noise: Option<&mut Noise>) -> Tensor {
    let mut hidden = layers[0].apply(weights, input);
    for layer in &layers[1..] {
        let active = match &mut noise {
            Some(noise) => hidden.relu() * noise.kept.take(&hidden.size(), &mut noise.rng),
            None => hidden.relu(),
        };
        hidden = layer.apply(weights, &active);
    }
    hidden
}

/// `[M, V, S, Z]` experts to one `[M, 1, S, Z]` posterior.
///
/// The product multiplies the prior N(0, I) by the experts that are present: precisions add, and so
/// do precision-weighted means. The mixture is the Gaussian with the moments of their even mixture.
pub fn fuse(fusion: Fusion, experts: &Gaussian, present: &Tensor) -> Gaussian {
    let present = present.unsqueeze(-1);
    let over_views = |terms: Tensor| terms.sum_dim_intlist(1, true, None);
    match fusion {
        Fusion::Product => {
            let precisions = (-&experts.log_variance).exp() * present;
            let weighted = over_views(&precisions * &experts.mean);
            let total = over_views(precisions) + 1.0;
            Gaussian { mean: weighted / &total, log_variance: -total.log() }
        }
        Fusion::Mixture => {
            let shares = &present / present.sum_dim_intlist(0, true, None).clamp_min(1.0);
            let mean = over_views(&experts.mean * &shares);
            let variance = over_views((experts.log_variance.exp() + (&experts.mean - &mean).square()) * shares);
            Gaussian { mean, log_variance: (variance + LEAST_VARIANCE).log() }
        }
    }
}

impl<'a> Network<'a> {
    pub fn new(settings: &'a Settings, members: usize, views: usize, outputs: usize) -> Self {
        let mut layout = Layout::default();
        let Settings { latent, encoder_layers, predictor_layers, .. } = settings;
        let per_view = [members as i64, views as i64];
        let with_joint = [members as i64, views as i64 + 1];
        let inputs = settings.components + settings.screened;
        // A mean and a log variance for each latent dimension.
        let encoder = perceptron(&mut layout, &per_view, inputs, encoder_layers, 2 * latent);
        let predictor = perceptron(&mut layout, &with_joint, *latent, predictor_layers, outputs);
        Self { layout, settings, encoder, predictor }
    }

    /// q_v(z | x_v): `[M, V, S, Z]`.
    pub fn encode(&self, weights: &[Tensor], inputs: &Tensor, noise: Option<&mut Noise>) -> Gaussian {
        Gaussian::from_halves(&apply(&self.encoder, weights, inputs, noise), 0.0)
    }

    /// The joint predictor alone: `[M, 1, S, Z]` to `[M, S, outputs]`.
    pub fn predict_jointly(&self, weights: &[Tensor], latent: &Tensor) -> Tensor {
        let joint: Vec<Tensor> = weights.iter().map(|weight| weight.narrow(1, -1, 1)).collect();
        apply(&self.predictor, &joint, latent, None).squeeze_dim(1)
    }

    /// `[S, outputs]`: the mean over the members, at the mean of the joint posterior.
    pub fn mean_outputs(&self, weights: &[Tensor], experts: &Gaussian, present: &Tensor) -> Tensor {
        let joint = fuse(self.settings.fusion, experts, present);
        self.predict_jointly(weights, &joint.mean).mean_dim(0, false, None)
    }

    /// The paper's equation 4, summed over the members.
    pub fn loss(
        &self,
        weights: &[Tensor],
        inputs: &Tensor,
        present: &Tensor,
        labels: &Batch,
        noise: &mut Noise,
    ) -> Tensor {
        let inputs = inputs + noise.normal_like(inputs) * self.settings.input_noise;
        let experts = self.encode(weights, &inputs, Some(noise));
        let joint = fuse(self.settings.fusion, &experts, present);
        let posteriors = Gaussian {
            mean: Tensor::cat(&[experts.mean, joint.mean], 1),
            log_variance: Tensor::cat(&[experts.log_variance, joint.log_variance], 1),
        };
        let draws = posteriors.draw(&noise.normal_like(&posteriors.mean));
        let outputs = apply(&self.predictor, weights, &draws, Some(noise));
        bottleneck_loss(self.settings, &posteriors, &outputs, present, labels)
    }
}

/// `posteriors` and `outputs` hold the V views, then the joint.
fn bottleneck_loss(
    settings: &Settings,
    posteriors: &Gaussian,
    outputs: &Tensor,
    present: &Tensor,
    labels: &Batch,
) -> Tensor {
    let (views, samples) = present.size2().expect("views by samples");
    let everyone = Tensor::ones([1, samples], (present.kind(), present.device()));
    let present = Tensor::cat(&[present, &everyone], 0);
    let divergences = (posteriors.divergence_from_standard() * &present).mean_dim(-1, false, None);
    let terms = labels.loss(outputs, &present) + divergences * settings.beta;
    let joint = terms.narrow(1, views, 1).sum(None);
    let marginal = terms.narrow(1, 0, views).sum(None);
    joint + marginal * settings.alpha
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One member, two samples and one latent dimension.
    fn gaussians(means: &[f32], variances: &[f32]) -> Gaussian {
        let shaped = |values| Tensor::from_slice(values).view([1, -1, 2, 1]);
        Gaussian { mean: shaped(means), log_variance: shaped(variances).log() }
    }

    /// The first sample has both views, the second only the first.
    fn present() -> Tensor {
        Tensor::from_slice2(&[[1f32, 1.0], [1.0, 0.0]])
    }

    fn assert_fuses(fusion: Fusion, means: [f32; 2], variances: [f32; 2]) {
        let fused = fuse(fusion, &gaussians(&[1.0, 3.0, -2.0, 99.0], &[0.5, 2.0, 0.25, 0.01]), &present());
        let expected = gaussians(&means, &variances);
        assert!(fused.mean.allclose(&expected.mean, 1e-5, 1e-6, false), "{}", fused.mean);
        assert!(fused.log_variance.allclose(&expected.log_variance, 1e-5, 1e-6, false), "{}", fused.log_variance);
    }

    #[test]
    fn the_product_includes_the_prior_and_skips_missing_views() {
        // Precisions 1 + 2 + 4 and 1 + 0.5.
        assert_fuses(Fusion::Product, [(2.0 - 8.0) / 7.0, 1.5 / 1.5], [1.0 / 7.0, 1.0 / 1.5]);
    }

    #[test]
    fn the_mixture_has_the_moments_of_its_experts() {
        assert_fuses(Fusion::Mixture, [-0.5, 3.0], [0.375 + 2.25, 2.0]);
    }

    #[test]
    fn joint_and_marginal_losses_add_up_as_in_the_paper() {
        let posteriors = gaussians(&[1.0, 2.0, 3.0, 99.0, 0.0, 4.0], &[1.0; 6]);
        let outputs = Tensor::from_slice(&[1f32, 1.0, 2.0, 99.0, 3.0, 0.0]).view([1, 3, 2, 1]);
        let labels = Batch::Numbers(Tensor::from_slice(&[0f32, 0.0]));
        let settings = Settings { alpha: 0.5, beta: 0.1, ..Settings::default() };
        // Errors and divergences are both half a square here, and each is a mean over two samples.
        let joint = (9.0 + 0.1 * 16.0) / 4.0;
        let marginal = (1.0 + 1.0 + 4.0 + 0.1 * (1.0 + 4.0 + 9.0)) / 4.0;
        let found = bottleneck_loss(&settings, &posteriors, &outputs, &present(), &labels).double_value(&[]);
        assert!((found - (joint + 0.5 * marginal)).abs() < 1e-5, "{found}");
    }
}
