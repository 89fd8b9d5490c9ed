//! The steps of a training: embeddings, modules, the answer for each pair of views, and the links to keep.

use super::associated::{self, Associations};
use super::cohorts::meta_analysis::{Cohorts, MetaAnalysis};
use super::direct::{self, DirectLinks};
use super::modules::Catalogue;
use super::scorer::Engine;
use super::{Ablation, Answer, Block, Model, Question, Scorer, Selection, Task, nomination};
use crate::bayrel::{self, Embeddings, Fit, Learned, Neighbourhoods};
use crate::numeric::random;
use crate::study::{KnownSet, Study};
use crate::work::Work;
use anyhow::Result;
use itertools::Itertools;
use std::borrow::Borrow;
use tch::Device;

/// Each step gives `None` in a shard that has done its parts of a stage.
struct Training<'a> {
    task: &'a Task,
    study: &'a Study,
    device: Device,
    work: Work<'a>,
}

/// What is fitted before any link is chosen.
struct Fitted {
    fits: Vec<Fit>,
    modules: Catalogue,
    /// One of each for each pair of views.
    blocks: Vec<Block>,
    engines: Vec<Engine>,
}

impl Task {
    /// `None` in a shard.
    pub fn train(self, study: &Study, device: Device, work: Work) -> Result<Option<Model>> {
        let training = Training { task: &self, study, device, work };
        let expected = self.expected_sets();
        let fitted = match self.settings.links {
            Question::Direct | Question::Differential => training.fit_direct(&expected)?,
            Question::Associated if !self.covariates.cohorts.is_empty() => training.fit_pooled()?,
            Question::Associated => training.fit_associated()?,
        };
        let Some(Fitted { fits, modules, blocks, engines }) = fitted.filter(|_| !work.is_shard()) else {
            return Ok(None);
        };
        let Self { settings, covariates, given, .. } = self;
        let learned = given.teacher.map(|known| {
            work.progress.stage("learning", 1);
            Learned::fit(study, &fits, known, settings.seed)
        });
        let selection = Selection::default();
        let mut model =
            Model { settings, covariates, fits, blocks, learned, expected, modules, selection, loans: given.loans };
        // What was learnt recommends pairs that direct links have not listed.
        let scorer = if model.learned.is_some() && model.settings.links != Question::Associated {
            drop(engines);
            Scorer::new(study, &model)?
        } else {
            Scorer::with_engines(study, &model, engines)
        };
        model.selection = nomination::select(&scorer, work.progress);
        Ok(Some(model))
    }

    /// Direct links expect the pairs that the affinity learns from, too.
    fn expected_sets(&self) -> Vec<KnownSet> {
        let mut expected = self.given.expected.clone();
        if let Some(teacher) = &self.given.teacher
            && self.settings.links != Question::Associated
            && !expected.contains(teacher)
        {
            expected.push(teacher.clone());
        }
        expected
    }
}

impl Fitted {
    fn new(mut fits: Vec<Fit>, modules: Catalogue) -> Self {
        fits.iter_mut().for_each(Fit::forget_outside_views);
        Self { fits, modules, blocks: Vec::new(), engines: Vec::new() }
    }

    fn add(&mut self, views: [usize; 2], answer: Answer, engine: Engine) {
        self.blocks.push(Block { views, samples: engine.correlations().design.samples.len(), answer });
        self.engines.push(engine);
    }
}

impl Training<'_> {
    fn fit_direct(&self, expected: &[KnownSet]) -> Result<Option<Fitted>> {
        let Self { task, study, device, work } = *self;
        let Some(mut fitted) = self.embed_and_find_modules()? else { return Ok(None) };
        work.progress.stage("fine-mapping", task.view_pairs.len());
        let mut so_far = direct::Progress::default();
        for &views in &task.view_pairs {
            let problem = direct::Problem {
                study,
                settings: &task.settings,
                covariates: &task.covariates,
                embeddings: &|view| self.embeddings(&fitted.fits, view),
                modules: &fitted.modules.modules,
                expected,
                known: task.given.teacher.as_ref(),
                loans: &task.given.loans,
                device,
                work,
            };
            if let Some((links, correlations)) = DirectLinks::fit(problem, views, &mut so_far)? {
                fitted.add(views, Answer::Direct(links), Engine::Listed(correlations.into()));
                work.progress.step_done();
            }
        }
        fitted.modules.modules.extend(so_far.modules_of_partners);
        Ok(Some(fitted))
    }

    fn embed_and_find_modules(&self) -> Result<Option<Fitted>> {
        let Some(fits) = self.embed()? else { return Ok(None) };
        self.work.progress.stage("modules", 1);
        let modules = self.find_modules(|view| self.neighbourhoods(&fits, view))?;
        Ok(modules.map(|modules| Fitted::new(fits, modules)))
    }

    fn fit_pooled(&self) -> Result<Option<Fitted>> {
        let Self { task, study, work, .. } = *self;
        let Some(mut fitted) = self.embed_and_find_modules()?.filter(|_| !work.is_shard()) else { return Ok(None) };
        work.progress.stage("pooling", task.view_pairs.len());
        for &views in &task.view_pairs {
            let cohorts = Cohorts::new(study, views, &task.covariates)?;
            fitted.add(views, Answer::Pooled(MetaAnalysis::fit(&cohorts)), Engine::Pooled(cohorts.into()));
            work.progress.step_done();
        }
        Ok(Some(fitted))
    }

    fn fit_associated(&self) -> Result<Option<Fitted>> {
        let Self { task, study, work, .. } = *self;
        // The shuffles need no fit, so a shard does its part of both.
        let fits = self.embed()?;
        let shuffled = associated::shuffle(study, &task.view_pairs, &task.covariates, &task.settings, work)?;
        let (Some(fits), Some(shuffled)) = (fits, shuffled) else { return Ok(None) };
        work.progress.stage("modules", 1);
        let neighbourhoods = (0..study.views.len()).map(|view| self.neighbourhoods(&fits, view)).collect_vec();
        let Some(modules) = self.find_modules(|view| &neighbourhoods[view])? else { return Ok(None) };
        let mut fitted = Fitted::new(fits, modules);

        let blocks = task.view_pairs.len();
        work.progress.stage("calibrating", blocks);
        for (evidence, shuffles) in shuffled {
            let associations = Associations::fit(&evidence, &neighbourhoods, &shuffles, blocks, &task.settings);
            fitted.add(evidence.views, Answer::Associated(associations), Engine::Associated(evidence.into()));
            work.progress.step_done();
        }
        Ok(Some(fitted))
    }

    fn embed(&self) -> Result<Option<Vec<Fit>>> {
        let Self { task, study, device, work } = *self;
        let settings = &task.settings;
        if let Some(finished) = work.finished("fits", settings.fits) {
            return Ok(Some(finished));
        }
        work.progress.stage("preparing", 1);
        let inputs = bayrel::prepare(study, settings.encoder, settings.seed);
        let fit = |index: usize| Ok(bayrel::train(&inputs, &task.view_pairs, settings.seed, index, device));
        work.round("fits", settings.fits, fit)
    }

    fn embeddings(&self, fits: &[Fit], view: usize) -> Embeddings {
        let settings = &self.task.settings;
        let embeddings = Embeddings::new(fits, view);
        match settings.ablation {
            Ablation::Embeddings => embeddings.shuffled(&mut random::stream(settings.seed, "ablation", view)),
            _ => embeddings,
        }
    }

    fn neighbourhoods(&self, fits: &[Fit], view: usize) -> Neighbourhoods {
        Neighbourhoods::new(self.embeddings(fits, view), fits, &self.study.views[view].given_network())
    }

    /// Only the views whose modules are not saved yet are asked for their `neighbourhoods`.
    fn find_modules<N: Borrow<Neighbourhoods>>(
        &self,
        neighbourhoods: impl Fn(usize) -> N + Sync,
    ) -> Result<Option<Catalogue>> {
        let Self { task, study, work, .. } = *self;
        Catalogue::fit(study, &task.view_pairs, &task.covariates, neighbourhoods, &task.settings, work)
    }
}
