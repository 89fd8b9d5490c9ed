//! What the fits of all pairs of views share.

use super::priors::Loan;
use crate::bayrel::Embeddings;
use crate::links::Settings;
use crate::links::covariates::Covariates;
use crate::links::modules::Module;
use crate::study::{KnownSet, Study};
use crate::work::Work;

#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub study: &'a Study,
    pub settings: &'a Settings,
    pub covariates: &'a Covariates,
    /// Of a view.
    pub embeddings: &'a dyn Fn(usize) -> Embeddings,
    pub modules: &'a [Module],
    pub expected: &'a [KnownSet],
    /// The known links that are edges of the graph.
    pub known: Option<&'a KnownSet>,
    /// What runs of other studies found.
    pub loans: &'a [Loan],
    pub device: tch::Device,
    pub work: Work<'a>,
}
