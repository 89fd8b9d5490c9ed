//! What is regressed on what: the two views as measured or, for a contrast, what the links that the
//! groups share leave of the responses, on each predictor's interaction with the group.
//!
//! With x and y standardised within each group, and s = 1 in the first group and 0 in the second,
//!
//! ```text
//! y = Σ_j β_j x_j + Σ_j γ_j (s − p_j) x_j + hidden factors + g + e
//! ```
//!
//! where p_j, the first group's share of Σ x_j², makes the two terms of x_j orthogonal. γ_j is then
//! the slope in the first group less that in the second. The β are fitted first, as direct links, and
//! the γ are fine-mapped in what they leave, with a random effect and hidden factors of their own.

use super::factors::Adjustment;
use super::mixed_model::{Conditioning, MixedModel};
use super::stepwise;
use super::values::Values;
use crate::links::design::Design;
use crate::links::modules::Module;
use crate::numeric::{Matrix, dot};
use crate::study::View;
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub struct Terms {
    pub responses: Values,
    pub predictors: Values,
    pub are_interactions: bool,
}

/// The part of a contrast's model that both groups share.
#[derive(Serialize, Deserialize)]
pub struct MainEffects {
    adjustment: Adjustment,
    /// Of each response.
    leads: Vec<Vec<usize>>,
}

impl Terms {
    pub fn measured<'a>(
        responses: &View,
        predictors: &View,
        rivals: impl Iterator<Item = &'a Module>,
        design: &Design,
    ) -> Self {
        let responses = Values::new(responses, design);
        let predictors = Values::new(predictors, design).with_signals(rivals);
        Self { responses, predictors, are_interactions: false }
    }

    /// The model without hidden factors of the responses.
    pub fn unadjusted(&self, design: &Design) -> MixedModel {
        MixedModel::new(self, design, &Adjustment::none(design))
    }

    pub fn adjustment(&self, design: &Design) -> Adjustment {
        Adjustment::fit(&self.unadjusted(design), self.predictors.features())
    }

    /// `None` unless the design has two groups.
    pub fn main_effects(&self, design: &Design) -> Option<MainEffects> {
        design.groups.as_ref()?;
        let adjustment = self.adjustment(design);
        let searches = stepwise::search(&MixedModel::new(self, design, &adjustment), &[]);
        Some(MainEffects { adjustment, leads: searches.into_iter().map(|search| search.leads).collect() })
    }

    /// The terms that are tested: interactions where there are main effects, and else these.
    pub fn beyond(mut self, main_effects: Option<&MainEffects>, design: &Design) -> Self {
        let (Some(main_effects), Some([first_group, _])) = (main_effects, &design.groups) else { return self };
        let model = MixedModel::new(&self, design, &main_effects.adjustment);
        let mut shares = Vec::new();
        for row in self.predictors.standardised.rows() {
            let in_first: f32 = first_group.iter().map(|&s| row[s].powi(2)).sum();
            shares.push(in_first / dot(row, row).max(f32::MIN_POSITIVE));
        }
        let mut is_in_first = vec![0.0; design.samples.len()];
        first_group.iter().for_each(|&s| is_in_first[s] = 1.0);
        self.predictors.standardised.update(|predictor, row| {
            row.iter_mut().zip(&is_in_first).for_each(|(x, group)| *x *= group - shares[predictor]);
        });

        let given_leads =
            |(response, leads): (usize, &Vec<usize>)| Conditioning { response, leads: leads.clone(), freed: None };
        let conditionings = main_effects.leads.iter().enumerate().map(given_leads).collect_vec();
        let mut left = model.noises(&conditionings);
        left.par_rows_mut().zip(&conditionings).for_each(|(row, conditioning)| {
            for &lead in &conditioning.leads {
                let slope = model.slope(conditioning, lead);
                let units = self.responses.spread_ratios[conditioning.response] / self.predictors.spread_ratios[lead];
                let of_units = difference_of_units(slope, units, shares[lead]);
                remove_up_to(row, self.predictors.standardised.row(lead), of_units);
            }
        });
        let interactions = std::mem::replace(&mut self.predictors.standardised, Matrix::default());
        Self {
            responses: self.responses.with_rows(left),
            predictors: self.predictors.with_rows(interactions),
            are_interactions: true,
        }
    }
}

/// The γ of a link that has one slope in the units as measured. It is not 0 where a feature merely
/// varies more in one group, since standardising then makes the slopes differ.
///
/// `units` is sd(y) / sd(x) in the first group, over the same in the second.
fn difference_of_units(common_slope: f32, units: f32, first_share: f32) -> f32 {
    common_slope * (1.0 - units) / ((1.0 - first_share) * units + first_share)
}

/// Takes an interaction out of `residual`, as far as its slope lies between 0 and `limit`. What stays
/// is a difference both in correlation and in slope.
fn remove_up_to(residual: &mut [f32], interaction: &[f32], limit: f32) {
    let slope = dot(residual, interaction) / dot(interaction, interaction).max(f32::MIN_POSITIVE);
    let removed = slope.max(limit.min(0.0)).min(limit.max(0.0));
    residual.iter_mut().zip(interaction).for_each(|(y, x)| *y -= removed * x);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_slopes_in_the_measured_units_give_the_difference_of_units() {
        // A slope of 1, with sd(x) = 1 in both groups, and sd(y) = 4 in the first and 2 in the second:
        // the standardised slopes are 0.25 and 0.5. The first group has three tenths of the samples.
        let common_slope = 0.3 * 0.25 + 0.7 * 0.5;
        assert!((difference_of_units(common_slope, 2.0, 0.3) + 0.25).abs() < 1e-6);
    }
}
