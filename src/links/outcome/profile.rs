//! The values that are regressed on each other.

use crate::deepimv::Label;
use crate::links::Covariates;
use crate::links::design::Design;
use crate::links::direct::Values;
use crate::study::Study;
use anyhow::Result;
use itertools::Itertools;

/// One feature in some samples.
#[derive(Clone)]
pub struct Profile {
    /// Standard scores; NaN where it is missing.
    pub scores: Vec<f32>,
    /// With these, slopes are in the feature's own units.
    pub mean: f32,
    pub deviation: f32,
}

impl Profile {
    pub fn value(&self, sample: usize) -> f32 {
        self.mean + self.deviation * self.scores[sample]
    }
}

/// What is to be explained.
pub struct Response {
    /// Of survival: the martingale residuals.
    pub profile: Profile,
    /// Of survival: one for each sample that the profile has.
    pub follow_up: Option<Vec<Option<FollowUp>>>,
}

#[derive(Clone, Copy)]
pub struct FollowUp {
    pub label: Label,
    /// The logarithm of the hazard ratio that the covariates alone give.
    pub risk: f32,
}

/// Each feature of a view in the samples `ids`, on the scale of direct links. One that is a covariate is constant.
pub fn profiles(study: &Study, view: usize, covariates: &Covariates, ids: &[String]) -> Result<Vec<Profile>> {
    let held = covariates.names.iter().filter(|name| Covariates::feature(study, name).is_some());
    let design =
        Design::new(study, [view, view], &Covariates { names: held.cloned().collect(), ..Covariates::default() })?;
    let view = &study.views[view];
    let values = Values::new(view, &design);
    let columns = ids.iter().map(|id| view.sample_position(id)).collect_vec();
    let profile = |feature: usize| {
        let row = values.standardised.row(feature);
        let scores = columns.iter().map(|column| column.map_or(f32::NAN, |column| row[column])).collect();
        Profile { scores, mean: values.means[feature], deviation: values.deviations[feature] }
    };
    Ok((0..values.features()).map(profile).collect())
}
