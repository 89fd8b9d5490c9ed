//! Applies a trained model to another study.

use super::table::{self, ViewTable};
use super::{Model, Prediction, Role, Schema};
use crate::numeric::Matrix;
use crate::study::{Input, Study, Transform, View, examples};
use anyhow::{Result, ensure};
use itertools::Itertools;

impl Model {
    /// Predicts another study's samples. `align` gives, for a view of that study, the model's
    /// position of each of its features.
    pub fn apply(
        &mut self,
        study: &Study,
        align: impl Fn(&View, &Schema) -> Vec<Option<usize>>,
        input: &mut Input,
    ) -> Result<()> {
        let views = self
            .views
            .iter()
            .map(|schema| study.views.iter().find(|view| view.name.eq_ignore_ascii_case(&schema.name)))
            .collect_vec();
        let present = views.iter().flatten().copied().collect_vec();
        let names = self.views.iter().map(|schema| &schema.name).join(", ");
        ensure!(!present.is_empty(), "the study has none of the run's views. Name its views as the run does: {names}");
        input.count(
            "views that the study lacks",
            self.views.iter().zip(&views).filter(|(_, view)| view.is_none()).map(|(schema, _)| &schema.name),
        );
        let is_unused = |view: &&View| present.iter().all(|used| used.name != view.name);
        input.count("views that the run does not use", study.views.iter().filter(is_unused).map(|view| &view.name));
        let (samples, viewless) = table::measured_samples(&study.samples.ids, &present);
        input.count("samples with none of the run's views, left out", viewless);
        let ids = samples.iter().map(|&s| study.samples.ids[s].as_str()).collect_vec();

        let mut tables = Vec::new();
        for (schema, view) in self.views.iter().zip(views) {
            let Some(view) = view else {
                tables.push(ViewTable::absent(schema.features.len(), ids.len()));
                continue;
            };
            let (mut values, mut found) = (
                Matrix::filled(schema.features.len(), view.samples.len(), f32::NAN),
                vec![false; schema.features.len()],
            );
            let positions = align(view, schema);
            for (row, &feature) in
                positions.iter().enumerate().filter_map(|(row, feature)| Some((row, feature.as_ref()?)))
            {
                values.row_mut(feature).copy_from_slice(view.values.row(row));
                found[feature] = true;
            }
            let lacking = schema.features.iter().zip(found).filter(|(_, found)| !found).map(|(id, _)| id).collect_vec();
            ensure!(
                2 * lacking.len() <= schema.features.len(),
                "view `{}` lacks {} of the run's {} features, such as {}; it has {}. Use the same ids, or leave the view out",
                view.name,
                lacking.len(),
                schema.features.len(),
                examples(&lacking),
                examples(&view.features)
            );
            ensure!(
                schema.transform == Transform::None || !values.data().iter().any(|x| *x < 0.0),
                "view `{}` has negative values, and the run was trained on counts. Give it the raw counts",
                view.name
            );
            input.count(&format!("features that view {} lacks, set to the training mean", view.name), lacking);
            let unknown = view.features.iter().zip(&positions).filter(|(_, position)| position.is_none());
            input.count(
                &format!("features of view {} that the run does not know", view.name),
                unknown.map(|(id, _)| id),
            );
            tables.push(ViewTable::new(&schema.transform.apply(&values), view, &ids));
        }
        let was_trained_on = |id: &&&str| {
            self.predictions
                .binary_search_by(|old| old.sample.as_str().cmp(id))
                .is_ok_and(|s| self.predictions[s].role.trains())
        };
        input.count(
            "warning: ids that the run was trained on; if they are the same samples, their predictions are optimistic",
            ids.iter().filter(was_trained_on),
        );
        let estimates = self.estimate(&tables, &(0..ids.len()).collect_vec());
        let predict = |(id, estimate): (&&str, _)| Prediction {
            sample: (*id).to_owned(),
            role: Role::New,
            label: None,
            estimate,
        };
        self.predictions = ids.iter().zip(estimates).map(predict).collect();
        Ok(())
    }
}
