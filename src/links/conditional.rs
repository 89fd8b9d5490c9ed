//! One of a run's pairs, with further features or sample columns held fixed.

use super::associated::Evidence;
use super::correlations::Correlations;
use super::covariates::Covariates;
use super::design::Design;
use super::{Answer, Link, Model, Scores};
use crate::study::Study;
use anyhow::{Result, bail, ensure};

/// The pair's own test with `given` among the covariates. The scores have no probability.
pub fn test(study: &Study, model: &Model, link: &Link, given: &[String]) -> Result<Scores> {
    ensure!(
        model.covariates.contrast.is_none(),
        "--given is for the links of one group. Name it among the --covariates of `omilink contrast`"
    );
    let block = &model.blocks[link.block as usize];
    let is_an_end =
        |name: &&String| Covariates::feature(study, name).is_some_and(|held| model.ends(link).contains(&held));
    if let Some(name) = given.iter().find(is_an_end) {
        bail!("{name} is one of the pair, so nothing would be left. Give a third feature");
    }
    let covariates = model.covariates.with(study, given)?;
    let source = link.source as usize;
    let target = link.target as usize;
    match &block.answer {
        Answer::Direct(links) => {
            let design = Design::new(study, block.views, &covariates)?;
            let mut scores = links.retest(study, model, &design, (source, target));
            Correlations::of_views(study, block.views, design).measure(source, target, &mut scores);
            Ok(scores)
        }
        Answer::Associated(_) | Answer::Pooled(_) => {
            let evidence = Evidence::new(study, block.views, &covariates)?;
            Ok(evidence.correlations.association(source, target, evidence.statistics(&[source])[(0, target)]))
        }
    }
}
