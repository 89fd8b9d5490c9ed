//! One cohort, ready to stand beside the others: on its own scale, with its own covariates and subjects.

use super::features::Placing;
use crate::links::cohorts::{Cohort, SamplePrints};
use crate::links::direct::log_if_intensities;
use crate::links::{Covariates, log_depths};
use crate::numeric::stats;
use crate::study::{Study, Transform, View};
use anyhow::Result;
use itertools::Itertools;
use std::collections::BTreeMap;

pub struct Member {
    /// Its values are transformed. NaN stands for what does not count.
    pub study: Study,
    pub placing: Placing,
    pub cohort: Cohort,
    /// The sample ids of each subject that has several, in the order of time.
    pub repeated: Vec<Vec<String>>,
}

impl Member {
    pub fn new(mut study: Study, name: String, covariates: &Covariates, placing: Placing) -> Result<Self> {
        let mut cohort = Cohort {
            name,
            prints: SamplePrints::new(&study),
            covariates: covariates.with_values(&study)?,
            log_depths: BTreeMap::new(),
            reversed: Vec::new(),
        };
        let held = covariates.names.iter().filter_map(|name| Covariates::feature(&study, name)).collect_vec();
        for (place, placed) in placing.iter().enumerate().filter_map(|(place, own)| Some((place, own.as_ref()?))) {
            let view = &mut study.views[placed.view];
            if let Some(depths) = log_depths(view, &view.samples.iter().map(String::as_str).collect_vec()) {
                let of_sample = |id: &String| view.sample_position(id).map_or(0.0, |column| depths[column]);
                cohort.log_depths.insert(place, study.samples.ids.iter().map(of_sample).collect());
            }
            put_on_additive_scale(view);
        }
        for (view, feature) in held {
            study.views[view].values.row_mut(feature).fill(f32::NAN);
        }
        Ok(Self { study, placing, cohort, repeated: covariates.subjects.repeated.clone() })
    }

    /// Its own view that stands for one of the catalogue's, with the catalogue's position of each feature.
    pub fn view(&self, view: usize) -> Option<(&View, &[usize])> {
        let placed = self.placing[view].as_ref()?;
        Some((&self.study.views[placed.view], &placed.features))
    }

    pub fn view_mut(&mut self, view: usize) -> Option<(&mut View, &[usize])> {
        let placed = self.placing[view].as_ref()?;
        Some((&mut self.study.views[placed.view], &placed.features))
    }
}

/// A feature that is constant in a cohort is not measured there.
fn put_on_additive_scale(view: &mut View) {
    let mut values = view.normalised().into_owned();
    log_if_intensities(view, &mut values);
    values.update(|_, row| {
        if stats::is_constant(row) {
            row.fill(f32::NAN);
        }
    });
    view.values = values;
    view.transform = Transform::None;
}
