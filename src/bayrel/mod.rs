//! BayReL: Bayesian relational learning (Hajiramezanali et al., NeurIPS 2020).
//!
//! Each view v has attributes X and a prior graph G. The model is
//!
//! ```text
//! u_i ~ N(0, I)                              q(u_i | X, G) = N(encoder(X, G)_i)
//! G_ik | U ~ Bernoulli(σ(u_i·u_k + b_v))     within a view
//! A_ij | U ~ Bernoulli(σ(u_i·u_j + b))       across views, relaxed at temperature 0.3
//! z_i | A, U ~ N(prior(u_i, Σ_j A_ij u_j / (1 + Σ_j A_ij)))
//! x_i | z_i ~ N(decoder(z_i), I)             q(z_i | X, G) = N(posterior(X, G)_i)
//!
//! ELBO = Σ_v [ E log p(X | Z) − KL(q(Z) ‖ p(Z | A, U)) + E log p(G | U) − KL(q(U) ‖ p(U)) ]
//! ```
//!
//! Departures from the poster:
//! - A feature's attributes are a kernel embedding of its profile over all samples, in which inner
//!   products are squared correlations. Repression then counts like activation ([`attributes`]).
//! - The graph layers propagate before the weights apply, once, so a step needs only a sample of
//!   nodes, edges and non-edges and its cost does not grow with the study ([`encoder`]).
//! - The loss has one more term, in which P(A_ij) must predict the variance that the neighbourhoods
//!   of i and j share. Without it nothing ties A to the measurements, and seeds disagree ([`elbo`]).
//! - The terms are weighted means, the logits have a bias, and training stops on convergence.
//!
//! P(A_ij), averaged over draws and fits, is the `affinity`. It ranks pairs but cannot say whether
//! any link exists; [`probability`] says that, from the embeddings and the pair's own measurements.

mod attributes;
mod communities;
pub mod comparison;
mod description;
mod elbo;
mod encoder;
pub mod evaluation;
mod fit;
mod learned;
pub mod probability;
mod ranking;
mod scorer;
mod settings;

pub use communities::{Community, Member};
pub use fit::Fit;
pub use ranking::{Link, Selection, Status};
pub use scorer::Scorer;
pub use settings::{Ablation, Encoder, Settings};

use crate::study::{KnownSet, Study, limits};
use crate::work::Workplace;
use anyhow::{Result, ensure};
use itertools::Itertools;
use learned::Learned;
use probability::{Block, Evidence};
use serde::{Deserialize, Serialize};

/// A trained model. With its study, it gives the numbers of any pair.
#[derive(Serialize, Deserialize)]
pub struct Model {
    pub settings: Settings,
    pub fits: Vec<Fit>,
    /// One for each pair of views.
    pub blocks: Vec<Block>,
    pub learned: Option<Learned>,
    pub selection: Selection,
}

impl Model {
    /// The view and feature at each end of a link.
    pub fn ends(&self, link: &Link) -> [(usize, usize); 2] {
        let [first, second] = self.blocks[link.block as usize].views;
        [(first, link.source as usize), (second, link.target as usize)]
    }
}

/// A checked request to train.
pub struct Task {
    settings: Settings,
    view_pairs: Vec<[usize; 2]>,
    teacher: Option<KnownSet>,
    pub notes: Vec<String>,
}

impl Task {
    /// `teacher` holds the links to learn from.
    pub fn new(study: &Study, settings: Settings, teacher: Option<KnownSet>) -> Result<Self> {
        settings.check()?;
        ensure!(study.views.len() >= 2, "BayReL links features across views, and the study has only one. Add a view");
        let mut chosen = Vec::new();
        for [a, b] in &settings.between {
            let (first, second) = (study.view_position(a)?, study.view_position(b)?);
            ensure!(first != second, "links lie between two different views, not `{a}` and itself");
            chosen.push([first.min(second), first.max(second)]);
        }
        let (mut view_pairs, mut notes) = (Vec::new(), Vec::new());
        for pair in
            (0..study.views.len()).array_combinations().filter(|pair| chosen.is_empty() || chosen.contains(pair))
        {
            match probability::Design::new(study, pair, &settings.covariates)? {
                Ok(_) => view_pairs.push(pair),
                Err(too_few) if chosen.is_empty() => notes.push(too_few),
                Err(too_few) => anyhow::bail!(too_few),
            }
        }
        ensure!(!view_pairs.is_empty(), notes.join("; "));
        if let Some(known) = &teacher {
            ensure!(
                view_pairs.contains(&known.views),
                "the links of `{}` lie between views that are not being linked",
                known.name
            );
            ensure!(
                known.links.len() >= 10,
                "`{}` matches {} pairs, and learning needs 10 or more",
                known.name,
                known.links.len()
            );
        }
        let task = Self { settings, view_pairs, teacher, notes };
        limits::ensure_memory("training", task.cost(study).bytes)?;
        Ok(task)
    }

    /// A rough forecast, from the sizes alone.
    pub fn cost(&self, study: &Study) -> crate::work::Cost {
        let size = |v: usize| (study.views[v].features.len() as f64, study.views[v].samples.len() as f64);
        let (mut bytes, mut work) = (3e8, self.settings.fits as f64 * 1.5);
        for (features, samples) in (0..study.views.len()).map(size) {
            bytes += features * (16.0 * samples + 8000.0);
            work += features * (3e-4 + 4e-7 * samples + 6e-9 * features);
        }
        for [(a, n), (b, m)] in self.view_pairs.iter().map(|pair| pair.map(size)) {
            bytes += (a + b) * 12.0 * n.min(m);
            work += a * b * (1e-7 + 1.5e-10 * n.min(m));
        }
        crate::work::Cost { bytes: bytes as u64, core_seconds: work }
    }

    /// `None` in a shard.
    pub fn train(self, study: &Study, device: tch::Device, work: &dyn Workplace) -> Result<Option<Model>> {
        let Self { settings, view_pairs, teacher, .. } = self;
        work.stage("preparing", 1);
        let inputs = encoder::prepare(study, &settings);
        let fits =
            work.parts("fits", settings.fits, |index| Ok(fit::train(&inputs, &view_pairs, &settings, index, device)))?;
        drop(inputs);
        let evidence: Vec<Evidence> =
            view_pairs.iter().map(|&views| Evidence::new(study, views, &settings)).try_collect()?;
        let shuffles = work.parts("shuffles", probability::SHUFFLE_PARTS, |part| {
            Ok(evidence.iter().map(|evidence| evidence.shuffle(part, &settings)).collect_vec())
        })?;
        let (Some(mut fits), Some(shuffles)) = (fits, shuffles) else { return Ok(None) };

        work.stage("calibrating", evidence.len());
        let neighbourhoods = probability::neighbourhoods(study, &fits, &settings);
        let mut blocks = Vec::new();
        for (b, evidence) in evidence.iter().enumerate() {
            let null = shuffles.iter().flat_map(|part| &part[b]).collect_vec();
            blocks.push(Block::fit(evidence, &neighbourhoods, &null, view_pairs.len(), &settings));
            work.step_done();
        }
        fits.iter_mut().for_each(Fit::forget_outside_views);
        let mut model = Model { settings, fits, blocks, learned: None, selection: Selection::default() };
        if let Some(known) = teacher {
            work.stage("learning", 1);
            model.learned = Some(Learned::fit(study, &model, known));
        }
        model.selection = ranking::select(&Scorer::with_evidence(study, &model, evidence), work);
        Ok(Some(model))
    }
}
