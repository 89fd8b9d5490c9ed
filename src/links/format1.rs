//! The model as run folders of format 1 hold it. Its pairs are associations, and keep their numbers.

use super::associated::{Associations, Ceiling, GlobalFactors, Histogram, LocalRates, ThroughModules};
use super::covariates::Covariates;
use super::modules::Catalogue;
use super::{Answer, Question, Selection, Settings};
use crate::bayrel::{Embeddings, Fit, Learned, Neighbourhoods};
use crate::study::{Centring, Study};
use crate::work::Work;
use anyhow::Result;
use itertools::Itertools;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Model {
    settings: Settings,
    fits: Vec<Fit>,
    blocks: Vec<Block>,
    learned: Option<Learned>,
    selection: Selection,
}

#[derive(Deserialize)]
struct Block {
    views: [usize; 2],
    samples: usize,
    modules: ThroughModules,
    direct: Rates,
    global: GlobalFactors,
}

#[derive(Deserialize)]
struct Rates {
    null_probabilities: Vec<f64>,
    first_sure_bin: usize,
    real: Histogram,
    shuffled: Histogram,
}

impl Model {
    /// Whether it was fitted to views of these sizes.
    pub fn fits_study(&self, study: &Study) -> bool {
        let sizes = || study.views.iter().map(|view| view.features.len());
        self.fits.iter().all(|fit| fit.embeddings.iter().map(|embedding| embedding.mean.height()).eq(sizes()))
    }

    /// Also finds the run's modules, which that format does not hold.
    pub fn upgrade(self, study: &mut Study) -> Result<super::Model> {
        study.views.iter_mut().for_each(|view| view.centring = Centring::Mean);
        let covariates = Covariates { names: self.settings.covariates.clone(), ..Covariates::default() };
        let view_pairs = self.blocks.iter().map(|block| block.views).collect_vec();
        let neighbourhoods = |view: usize| {
            Neighbourhoods::new(Embeddings::new(&self.fits, view), &self.fits, &study.views[view].given_network())
        };
        Ok(super::Model {
            loans: Vec::new(),
            modules: Catalogue::fit(study, &view_pairs, &covariates, neighbourhoods, &self.settings, Work::IN_MEMORY)?
                .expect("not a shard"),
            settings: Settings { links: Question::Associated, ..self.settings },
            covariates,
            fits: self.fits,
            blocks: self.blocks.into_iter().map(Block::upgrade).collect(),
            learned: self.learned,
            expected: Vec::new(),
            selection: self.selection,
        })
    }
}

impl Block {
    fn upgrade(self) -> super::Block {
        let Rates { null_probabilities, first_sure_bin, real, shuffled } = self.direct;
        let associations = Associations {
            modules: self.modules,
            rates: LocalRates {
                null_probabilities,
                without_modules: Vec::new(),
                first_passing_alone: 0,
                real,
                shuffled,
            },
            global: self.global,
            format1: Some(Ceiling { first_sure_bin }),
        };
        super::Block { views: self.views, samples: self.samples, answer: Answer::Associated(associations) }
    }
}
