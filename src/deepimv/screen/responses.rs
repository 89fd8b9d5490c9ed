//! The features of the view that is predicted, and their known values.

use crate::account::Input;
use crate::deepimv::partition::Partition;
use crate::deepimv::table::ViewTable;
use crate::deepimv::{Kind, Label, Role, Settings, Target};
use crate::numeric::{Matrix, stats};
use crate::study::{Entity, Study};
use anyhow::{Result, ensure};
use itertools::Itertools;

/// A feature with fewer known values has too little to learn from.
const FEWEST_VALUES: usize = 10;

pub struct Responses {
    pub view: String,
    pub entity: Entity,
    pub targets: Vec<String>,
    /// The task's samples by targets; NaN where missing.
    pub values: Matrix,
}

impl Responses {
    /// Only the `samples` that `may_inform` decide which features are targets.
    pub fn read(
        study: &Study,
        view: usize,
        samples: &[usize],
        may_inform: impl Fn(usize) -> bool,
        input: &mut Input,
    ) -> Result<Self> {
        let view = &study.views[view];
        let ids = samples.iter().map(|&s| study.samples.ids[s].as_str()).collect_vec();
        let table = ViewTable::new(&view.transform.apply(&view.values), view, &ids);
        let informing = table.rows_of(&(0..samples.len()).filter(|&s| may_inform(s)).collect_vec());
        let can_be_learnt = |&feature: &usize| {
            let known = informing.iter().map(|row| row[feature]).filter(|x| !x.is_nan()).collect_vec();
            known.len() >= FEWEST_VALUES && !stats::is_constant(&known)
        };
        let (kept, dropped): (Vec<usize>, Vec<usize>) = (0..view.features.len()).partition(can_be_learnt);
        ensure!(
            !kept.is_empty(),
            "no feature of view `{}` varies over {FEWEST_VALUES} or more training samples that have another view. \
             Check with `omilink check` that the views share samples",
            view.name
        );
        input.count(
            &format!(
                "features of view {} that are constant or have under {FEWEST_VALUES} values, not predicted",
                view.name
            ),
            dropped.iter().map(|&feature| &view.features[feature]),
        );
        Ok(Self {
            view: view.name.clone(),
            entity: view.entity,
            targets: kept.iter().map(|&feature| view.features[feature].clone()).collect(),
            values: Matrix::from_fn(samples.len(), kept.len(), |s, t| {
                table.row(s).map_or(f32::NAN, |row| row[kept[t]])
            }),
        })
    }

    pub fn is_labelled(&self, sample: usize) -> bool {
        self.values.row(sample).iter().any(|x| !x.is_nan())
    }

    /// No one target can stratify the folds, so all labelled samples count as alike.
    pub fn partition(
        &self,
        study: &Study,
        settings: &Settings,
        samples: &[usize],
        given: Option<Vec<Role>>,
    ) -> Result<Partition> {
        let labels = (0..samples.len()).map(|s| self.is_labelled(s).then(|| Label::plain(0.0))).collect_vec();
        let target = Target { name: self.view.clone(), kind: Kind::Number };
        Partition::new(study, settings, samples, &target, &labels, given)
    }
}
