//! The features of the view that is predicted, and their known values.

use crate::account::Input;
use crate::deepimv::logarithm::Logarithm;
use crate::deepimv::partition::Partition;
use crate::deepimv::source::wanted_logarithm;
use crate::deepimv::{Kind, Label, Role, Settings, Target};
use crate::numeric::{Matrix, stats};
use crate::study::{Entity, HighMeans, Study};
use anyhow::{Result, ensure};
use itertools::Itertools;

/// A feature with fewer known values has too little to learn from.
const FEWEST_VALUES: usize = 10;

pub struct Responses {
    pub view: String,
    pub entity: Entity,
    pub high_means: Option<HighMeans>,
    pub targets: Vec<String>,
    /// Of each target.
    pub logarithms: Vec<Option<Logarithm>>,
    /// The task's samples by targets, in their own units; NaN where missing.
    pub observed: Matrix,
    /// The same, as they are modelled.
    pub values: Matrix,
}

impl Responses {
    /// Only the `samples` that `may_inform` decide which features are targets.
    pub fn read(
        study: &Study,
        settings: &Settings,
        view: usize,
        samples: &[usize],
        may_inform: impl Fn(usize) -> bool,
        input: &mut Input,
    ) -> Result<Self> {
        let view = &study.views[view];
        let columns = samples.iter().map(|&s| view.sample_position(&study.samples.ids[s])).collect_vec();
        let transformed = view.transform.apply(&view.values);
        let value = |s: usize, feature: usize| columns[s].map_or(f32::NAN, |column| transformed[(feature, column)]);
        let informing = (0..samples.len()).filter(|&s| may_inform(s)).collect_vec();
        let known = |feature: usize| informing.iter().map(|&s| value(s, feature)).filter(|x| !x.is_nan()).collect_vec();
        let can_be_learnt = |&feature: &usize| {
            let known = known(feature);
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
        let wanted = wanted_logarithm(settings, Some(view));
        let logarithms = kept.iter().map(|&feature| Logarithm::suited_to(&known(feature), wanted)).collect_vec();
        let observed = Matrix::from_fn(samples.len(), kept.len(), |s, target| value(s, kept[target]));
        let modelled = |s: usize, target: usize| {
            let value = observed[(s, target)];
            logarithms[target].map_or(value, |logarithm| logarithm.of(value))
        };
        Ok(Self {
            view: view.name.clone(),
            entity: view.entity,
            high_means: view.high_means,
            targets: kept.iter().map(|&feature| view.features[feature].clone()).collect(),
            values: Matrix::from_fn(samples.len(), kept.len(), modelled),
            logarithms,
            observed,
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
        input: &mut Input,
    ) -> Result<Partition> {
        let labels = (0..samples.len()).map(|s| self.is_labelled(s).then(|| Label::plain(0.0))).collect_vec();
        let target = Target::new(self.view.clone(), Kind::Number);
        Partition::new(study, settings, samples, &target, &labels, given, input)
    }
}
