//! A checked request to find links.

use super::covariates::Covariates;
use super::design::{Design, TooFewSamples};
use super::direct::Loan;
use super::{Contrast, Question, Settings};
use crate::limits;
use crate::study::{KnownSet, Study};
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
    /// What runs of other studies found.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub loans: Vec<Loan>,
}

pub struct Task {
    pub(super) settings: Settings,
    pub(super) covariates: Covariates,
    pub(super) view_pairs: Vec<[usize; 2]>,
    pub(super) given: Given,
    pub notes: Vec<String>,
}

impl Task {
    pub fn new(study: &Study, settings: Settings, given: Given) -> Result<Self> {
        let covariates = Covariates::new(study, &settings.covariates)?;
        Self::with_covariates(study, settings, given, covariates)
    }

    /// The study holds the two groups and no other sample.
    pub fn contrast(study: &Study, settings: Settings, given: Given, contrast: Contrast) -> Result<Self> {
        let covariates = Covariates { contrast: Some(contrast), ..Covariates::new(study, &settings.covariates)? };
        Self::with_covariates(study, settings, given, covariates)
    }

    pub fn with_covariates(study: &Study, settings: Settings, given: Given, covariates: Covariates) -> Result<Self> {
        ensure!(
            settings.links != Question::Differential || covariates.contrast.is_some(),
            "links = \"differential\" needs two groups. Use `omilink contrast STUDY --by COLUMN A B`"
        );
        settings.check()?;
        ensure!(study.views.len() >= 2, "BayReL links features across views, and the study has only one. Add a view");
        for name in &settings.responses {
            study.view_position(name)?;
        }
        let mut task = Self { settings, covariates, view_pairs: Vec::new(), given, notes: Vec::new() };
        task.choose_view_pairs(study)?;
        task.given.loans.retain(|loan| task.view_pairs.contains(&loan.views));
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
        if task.covariates.cohorts.is_empty() {
            task.notes.extend(crate::concordance::notes(study, &task.covariates.subjects));
        }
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
}
