//! A checked request to find links, and the steps of the training.

use super::associated::{self, Associations};
use super::design::{Covariates, Design, TooFewSamples};
use super::direct::{self, DirectLinks};
use super::modules::Catalogue;
use super::scorer::Engine;
use super::{Ablation, Answer, Block, Contrast, Model, Question, Scorer, Selection, Settings, ranking};
use crate::bayrel::{self, Fit, Learned, Neighbourhoods};
use crate::limits;
use crate::study::{KnownSet, Prior, Study};
use crate::work::{Cost, Work};
use anyhow::{Result, bail, ensure};
use itertools::Itertools;

/// Fewer links teach the affinity nothing.
const LEAST_TAUGHT_LINKS: usize = 10;

/// The pairs that a run is told of.
#[derive(Default, serde::Serialize)]
pub struct Given {
    /// To learn the affinity from. Direct links expect these too.
    pub teacher: Option<KnownSet>,
    pub expected: Vec<KnownSet>,
}

pub struct Task {
    settings: Settings,
    covariates: Covariates,
    view_pairs: Vec<[usize; 2]>,
    given: Given,
    pub notes: Vec<String>,
}

impl Task {
    pub fn new(study: &Study, settings: Settings, given: Given) -> Result<Self> {
        ensure!(
            settings.links != Question::Differential,
            "links = \"differential\" needs two groups. Use `omilink contrast STUDY --by COLUMN A B`"
        );
        Self::checked(study, settings, given, None)
    }

    /// The study holds the two groups and no other sample.
    pub fn contrast(study: &Study, settings: Settings, given: Given, contrast: Contrast) -> Result<Self> {
        Self::checked(study, settings, given, Some(contrast))
    }

    fn checked(study: &Study, settings: Settings, given: Given, contrast: Option<Contrast>) -> Result<Self> {
        settings.check()?;
        ensure!(study.views.len() >= 2, "BayReL links features across views, and the study has only one. Add a view");
        for name in &settings.responses {
            study.view_position(name)?;
        }
        let covariates = Covariates { contrast, ..Covariates::new(study, &settings.covariates)? };
        let mut task = Self { settings, covariates, view_pairs: Vec::new(), given, notes: Vec::new() };
        task.choose_view_pairs(study)?;
        for set in task.given.teacher.iter().chain(&task.given.expected) {
            let name = &set.name;
            ensure!(
                task.view_pairs.contains(&set.views),
                "the links of `{name}` lie between views that are not being linked"
            );
        }
        if let Some(KnownSet { name, links, .. }) = &task.given.teacher {
            let count = links.len();
            ensure!(
                count >= LEAST_TAUGHT_LINKS,
                "`{name}` matches {count} pairs, and learning needs {LEAST_TAUGHT_LINKS} or more"
            );
        }
        limits::ensure_memory("training", task.cost(study).bytes)?;
        Ok(task)
    }

    /// Views that share too few samples are left out with a note, unless they were asked for.
    fn choose_view_pairs(&mut self, study: &Study) -> Result<()> {
        let mut asked = Vec::new();
        for [a, b] in &self.settings.between {
            let first = study.view_position(a)?;
            let second = study.view_position(b)?;
            ensure!(first != second, "links lie between two different views, not `{a}` and itself");
            asked.push([first.min(second), first.max(second)]);
        }
        let all_pairs = (0..study.views.len()).array_combinations();
        for views in all_pairs.filter(|views| asked.is_empty() || asked.contains(views)) {
            match Design::new(study, views, &self.covariates) {
                Ok(_) => self.view_pairs.push(views),
                Err(error) if asked.is_empty() && error.is::<TooFewSamples>() => {
                    self.notes.push(error.to_string());
                }
                Err(error) => bail!(error),
            }
        }
        ensure!(!self.view_pairs.is_empty(), self.notes.join("; "));
        Ok(())
    }

    /// A rough forecast, from the sizes alone. The factors are fitted to the benchmark `sizes`.
    pub fn cost(&self, study: &Study) -> Cost {
        let mut bytes = 1.7e8;
        let mut core_seconds = 0.0;
        for view in &study.views {
            let features = view.features.len() as f64;
            let values = view.values.data().len() as f64;
            let edges = view.priors.iter().map(Prior::network_edges).sum::<usize>() as f64;
            bytes += 5e6 + 3300.0 * features + 10.0 * values + 200.0 * edges;
            core_seconds += 0.15 * self.settings.fits as f64 + 5e-5 * features + 2.5e-7 * values + 4e-6 * edges;
            core_seconds += view.coexpression_seconds();
        }
        let mut largest_block = 0.0f64;
        for views in &self.view_pairs {
            let [first, second] = views.map(|v| study.views[v].features.len() as f64);
            let samples = views.iter().map(|&v| study.views[v].samples.len() as f64).fold(f64::INFINITY, f64::min);
            let values = (first + second) * samples;
            // Each pair of views keeps its ranks, or for associations its profiles too.
            bytes += values * if self.settings.links == Question::Associated { 12.0 } else { 4.0 };
            largest_block = largest_block.max(8.0 * values);
            core_seconds += 0.02 + 1e-7 * values + first * second * (2e-8 + 1.5e-10 * samples);
        }
        bytes += largest_block;
        Cost { bytes: bytes as u64, core_seconds }
    }

    /// `None` in a shard.
    pub fn train(self, study: &Study, device: tch::Device, work: Work) -> Result<Option<Model>> {
        let fits = self.embed(study, device, work)?;
        let shuffled = match self.settings.links {
            Question::Direct | Question::Differential => Some(Vec::new()),
            Question::Associated => {
                associated::shuffle(study, &self.view_pairs, &self.covariates, &self.settings, work)?
            }
        };
        let (Some(mut fits), Some(shuffled)) = (fits, shuffled) else { return Ok(None) };

        work.progress.stage("modules", 1);
        let neighbourhoods = (0..study.views.len()).map(|view| self.neighbourhoods(study, &fits, view)).collect_vec();
        fits.iter_mut().for_each(Fit::forget_outside_views);
        let modules = Catalogue::fit(study, &self.view_pairs, &self.covariates, &neighbourhoods, &self.settings, work)?;
        let Some(modules) = modules else { return Ok(None) };

        let Self { settings, covariates, view_pairs, given, .. } = self;
        let mut expected = given.expected;
        let is_new = |teacher: &KnownSet| settings.links != Question::Associated && !expected.contains(teacher);
        expected.extend(given.teacher.clone().filter(is_new));
        let mut blocks = Vec::new();
        let mut engines = Vec::new();
        let mut add = |views: [usize; 2], answer: Answer, engine: Engine| {
            blocks.push(Block { views, samples: engine.correlations().design.samples.len(), answer });
            engines.push(engine);
            work.progress.step_done();
        };
        match settings.links {
            Question::Direct | Question::Differential => {
                work.progress.stage("fine-mapping", view_pairs.len());
                let mut problem = direct::Problem {
                    study,
                    settings: &settings,
                    covariates: &covariates,
                    neighbourhoods: &neighbourhoods,
                    modules: &modules.modules,
                    expected: &expected,
                    device,
                    work,
                    signals_so_far: 0,
                };
                for &views in &view_pairs {
                    if let Some((links, correlations)) = DirectLinks::fit(&mut problem, views)? {
                        add(views, Answer::Direct(links), Engine::Listed(correlations.into()));
                    }
                }
            }
            Question::Associated => {
                work.progress.stage("calibrating", view_pairs.len());
                for (evidence, shuffles) in shuffled {
                    let fitted = Associations::fit(&evidence, &neighbourhoods, &shuffles, view_pairs.len(), &settings);
                    add(evidence.views, Answer::Associated(fitted), Engine::Associated(evidence.into()));
                }
            }
        }
        if work.is_shard() {
            return Ok(None);
        }
        let learned = given.teacher.map(|known| {
            work.progress.stage("learning", 1);
            Learned::fit(study, &fits, known, settings.seed)
        });
        let selection = Selection::default();
        let mut model = Model { settings, covariates, fits, blocks, learned, expected, modules, selection };
        // What was learnt recommends pairs that direct links have not listed.
        let scorer = match model.learned.is_some() && model.settings.links != Question::Associated {
            true => Scorer::new(study, &model)?,
            false => Scorer::with_engines(study, &model, engines),
        };
        model.selection = ranking::select(&scorer, work.progress);
        Ok(Some(model))
    }

    fn embed(&self, study: &Study, device: tch::Device, work: Work) -> Result<Option<Vec<Fit>>> {
        let Settings { seed, encoder, fits, .. } = self.settings;
        if let Some(finished) = work.finished("fits", fits) {
            return Ok(Some(finished));
        }
        work.progress.stage("preparing", 1);
        let inputs = bayrel::prepare(study, encoder, seed);
        work.round("fits", fits, |index| Ok(bayrel::train(&inputs, &self.view_pairs, seed, index, device)))
    }

    fn neighbourhoods(&self, study: &Study, fits: &[Fit], view: usize) -> Neighbourhoods {
        match self.settings.ablation {
            Ablation::Embeddings => Neighbourhoods::shuffled(study, fits, view, self.settings.seed),
            _ => Neighbourhoods::new(study, fits, view),
        }
    }
}
