//! Scores any pair of a fitted block. One that is not stored is tested as a further effect of its
//! response, given all the leads.

use super::mixed_model::{Conditioning, MixedModel, Residual};
use super::probe::Probe;
use super::terms::Terms;
use super::values::rival_modules;
use super::{DirectLinks, LEAST_LISTED};
use crate::links::correlations::Correlations;
use crate::links::design::Design;
use crate::links::{Model, Scores};
use crate::study::Study;
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use std::ops::Range;

/// Responses in one matrix product.
const BATCH: usize = 128;

pub struct Engine {
    pub correlations: Correlations,
    model: MixedModel,
    /// One for each response.
    residuals: Vec<Residual>,
}

impl Engine {
    pub fn new(study: &Study, views: [usize; 2], model: &Model, links: &DirectLinks) -> Result<Self> {
        let design = Design::new(study, views, &model.covariates)?;
        let [responses, predictors] = [links.roles.responses, links.roles.predictors].map(|v| &study.views[v]);
        let rivals = rival_modules(&model.modules.modules, links.roles.predictors).map(|(_, module)| module);
        let terms =
            Terms::measured(responses, predictors, rivals, &design).beyond(links.main_effects.as_ref(), &design);
        let model = MixedModel::new(&terms, &design, &links.adjustment);
        let fits = links.responses.iter().enumerate();
        let conditionings =
            fits.map(|(response, fit)| Conditioning { response, leads: fit.leads.clone(), freed: None });
        let residuals =
            conditionings.collect_vec().par_chunks(BATCH).flat_map_iter(|batch| model.residuals(batch)).collect();
        Ok(Self { correlations: Correlations::of_views(study, views, design), model, residuals })
    }

    /// One row for each source, with every target.
    pub fn score(&self, links: &DirectLinks, sources: Range<usize>) -> Vec<Vec<Scores>> {
        let [_, targets] = self.correlations.features();
        let measured = self.correlations.of_sources(sources.clone());
        let mut rows = vec![vec![Scores::default(); targets]; sources.len()];
        let (responses, predictors) = links.roles.turn(sources.clone(), 0..targets);
        for first in responses.clone().step_by(BATCH) {
            let batch = first..responses.end.min(first + BATCH);
            for (response, partials) in
                batch.clone().zip(Probe::new(&self.model, &self.residuals[batch]).partials(predictors.clone()))
            {
                for (predictor, correlation, information) in
                    itertools::izip!(predictors.clone(), partials.correlations, partials.information)
                {
                    let (source, target) = links.roles.turn(response, predictor);
                    let row = source - sources.start;
                    let cell = (row, target);
                    rows[row][target] = Scores {
                        correlation: measured.correlations[cell],
                        samples: measured.samples[cell] as u32,
                        ..self.further_effect(links, response, predictor, correlation, information)
                    };
                }
            }
        }
        let first_stored = links.pairs.partition_point(|pair| pair.source < sources.start);
        for pair in links.pairs[first_stored..].iter().take_while(|pair| pair.source < sources.end) {
            rows[pair.source - sources.start][pair.target] = pair.scores;
        }
        rows
    }

    fn further_effect(
        &self,
        links: &DirectLinks,
        response: usize,
        predictor: usize,
        correlation: f32,
        information: f32,
    ) -> Scores {
        let fit = &links.responses[response];
        let test = self.model.test(&self.residuals[response], fit.inflation, predictor, correlation, information);
        if correlation == 0.0 {
            return test.scores(0.0);
        }
        let bayes_factor = (links.sizes.log_bayes_factor(test.z.abs(), test.precision) - fit.log_evidence).exp();
        let probability = f64::from(links.base_odds.of(predictor, test.z)) * bayes_factor;
        test.scores(probability.min(LEAST_LISTED))
    }
}
