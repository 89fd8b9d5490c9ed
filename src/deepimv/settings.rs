//! What a user may set. One set of defaults serves all studies.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

/// These lie far beyond any useful setting, and catch a slip before it exhausts the memory or overflows.
const LARGEST_SIZE: usize = 4096;
const LARGEST_WEIGHT: f64 = 100.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The sample column or the measured feature to predict; with `event`, the time.
    pub target: String,
    /// The view to predict; with `target`, the view that holds that feature.
    pub target_view: Option<String>,
    /// Sample columns that enter as one more view, and make a baseline of their own.
    pub covariates: Vec<String>,
    pub event: Option<String>,
    /// The value of `event` that means an event, or a list of them. Inferred where not set.
    pub event_value: Option<serde_json::Value>,
    /// With `event`: the column that holds the times of the censored samples, where `target` does not.
    pub follow_up: Option<String>,
    /// With `event`: predict whether it happens within this time.
    pub within: Option<f64>,
    /// With `event`: the times at which to give each sample's chance of being free of it.
    pub at: Vec<f64>,
    /// Inferred from the column where not set.
    pub task: Option<TaskKind>,
    /// Of two classes, the one whose probability is reported.
    pub positive: Option<String>,
    /// Whether a number is modelled as its logarithm. Inferred from the values where not set.
    pub log_target: Option<bool>,
    pub split: Option<String>,
    /// The column whose levels are held out whole, or `none`. Where not set, the study's subjects are.
    pub group: Option<String>,
    pub folds: usize,
    pub seed: u64,

    pub front_end: FrontEndKind,
    pub components: usize,
    /// Features of each view that enter beside the components when they alone relate to the target.
    pub screened: usize,
    pub fusion: Fusion,
    /// The weight of the view-specific losses.
    pub alpha: f64,
    /// The weight of the information bottleneck.
    pub beta: f64,
    pub encoder_layers: Vec<usize>,
    pub predictor_layers: Vec<usize>,
    pub latent: usize,
    pub dropout: f64,
    pub input_noise: f64,
    pub members: usize,
    /// Blends the networks with per-view linear models, by a share that validation chooses.
    pub linear_blend: bool,
    /// Keeps a running mean of the weights, in place of those of one step.
    pub weight_averaging: bool,
    /// Rescales the outputs to fit the validation samples.
    pub calibration: bool,
    pub batch: usize,
    pub rate: f64,
    pub weight_decay: f64,
    pub steps_per_check: usize,
    /// Checks without a better validation loss before training stops.
    pub patience: usize,
    pub most_steps: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TaskKind {
    Classification,
    Regression,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FrontEndKind {
    Pca,
    KernelPca,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fusion {
    Product,
    Mixture,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            target: String::new(),
            target_view: None,
            covariates: Vec::new(),
            event: None,
            event_value: None,
            follow_up: None,
            within: None,
            at: Vec::new(),
            task: None,
            positive: None,
            log_target: None,
            split: None,
            group: None,
            folds: 5,
            seed: 1,
            front_end: FrontEndKind::Pca,
            components: 80,
            screened: 16,
            fusion: Fusion::Product,
            alpha: 1.0,
            beta: 0.01,
            encoder_layers: vec![64],
            predictor_layers: vec![32],
            latent: 16,
            dropout: 0.15,
            input_noise: 0.8,
            members: 4,
            linear_blend: true,
            weight_averaging: true,
            calibration: true,
            batch: 128,
            rate: 0.01,
            weight_decay: 0.1,
            steps_per_check: 10,
            patience: 12,
            most_steps: 700,
        }
    }
}

impl Settings {
    /// The published architecture and training.
    pub fn paper() -> Self {
        Self {
            front_end: FrontEndKind::KernelPca,
            components: 100,
            screened: 0,
            encoder_layers: vec![100, 100],
            predictor_layers: vec![100],
            latent: 50,
            dropout: 0.3,
            input_noise: 0.0,
            members: 1,
            linear_blend: false,
            weight_averaging: false,
            calibration: false,
            batch: 32,
            rate: 1e-4,
            weight_decay: 0.0,
            steps_per_check: 100,
            patience: 20,
            most_steps: 50_000,
            ..Self::default()
        }
    }

    pub fn check(&self) -> Result<()> {
        ensure!(
            !self.target.is_empty() || self.target_view.is_some(),
            "name a sample column or a feature to predict with `target`, or a view with `target_view`"
        );
        ensure!(
            self.target_view.is_none() || self.event.is_none(),
            "`event` goes with a sample column of times, not with `target_view`"
        );
        ensure!(
            !self.target.is_empty() || (self.task != Some(TaskKind::Classification) && self.positive.is_none()),
            "a whole view is predicted as numbers. For classes, name one of its features with `target`"
        );
        ensure!(
            self.at.is_empty() || (self.event.is_some() && self.within.is_none()),
            "`at` gives survival probabilities, so it needs `event` and no `within`"
        );
        ensure!(self.most_steps > 0, "most_steps is 0, which would leave the networks untrained. Give at least 1");
        ensure!(self.rate > 0.0, "rate is {}, which would leave the networks untrained. Give more than 0", self.rate);
        ensure!(
            self.event.is_some() || (self.within.is_none() && self.event_value.is_none() && self.follow_up.is_none()),
            "each of `within`, `event_value` and `follow_up` needs `event`, the column that says whether the event happened"
        );
        ensure!(self.folds >= 2, "folds is {}, and must be at least 2", self.folds);
        ensure!((0.0..1.0).contains(&self.dropout), "dropout is {}, and must be at least 0 and below 1", self.dropout);
        self.check_ranges()
    }

    fn check_ranges(&self) -> Result<()> {
        let sizes = [
            ("components", self.components),
            ("latent", self.latent),
            ("members", self.members),
            ("batch", self.batch),
            ("steps_per_check", self.steps_per_check),
        ];
        let layers = self.encoder_layers.iter().chain(&self.predictor_layers).map(|&width| ("a layer's width", width));
        for (name, size) in sizes.into_iter().chain(layers) {
            ensure!((1..=LARGEST_SIZE).contains(&size), "{name} is {size}, and must be 1 to {LARGEST_SIZE}");
        }
        let weights = [
            ("alpha", self.alpha),
            ("beta", self.beta),
            ("input_noise", self.input_noise),
            ("rate", self.rate),
            ("weight_decay", self.weight_decay),
        ];
        for (name, weight) in weights {
            ensure!((0.0..=LARGEST_WEIGHT).contains(&weight), "{name} is {weight}, and must be 0 to {LARGEST_WEIGHT}");
        }
        Ok(())
    }
}
