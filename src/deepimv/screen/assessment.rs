//! Pools the folds' held-out predictions of a screen.

use super::Responses;
use super::fit::Trained;
use super::quality::{self, Agreement, Quality};
use crate::deepimv::comparison::{self, Method};
use crate::deepimv::partition::Partition;
use crate::numeric::Matrix;
use itertools::Itertools;

pub struct Assessed {
    /// DeepIMV, then the baselines.
    pub methods: Vec<Method>,
    /// Of each target.
    pub qualities: Vec<Quality>,
    pub held_out: usize,
}

pub fn assess(trained: &[Trained], partition: &Partition, responses: &Responses, seed: u64) -> Assessed {
    let tested = partition.folds.iter().flat_map(|fold| &fold.test).copied().collect_vec();
    let labelled = tested.iter().positions(|&s| responses.is_labelled(s)).collect_vec();
    let observed = responses.values.select_rows(&tested).select_rows(&labelled);
    let groups = labelled.iter().map(|&row| partition.groups[tested[row]]).collect_vec();
    let of_folds = trained.iter().flat_map(|fold| vec![fold.means.as_slice(); fold.test.height()]).collect_vec();
    let means = labelled.iter().map(|&row| of_folds[row]).collect_vec();
    let everyone = (0..labelled.len()).collect_vec();

    let mut methods = Vec::new();
    let mut agreements = Vec::new();
    for (name, by_fold) in predictions(trained) {
        let pooled = Matrix::from_rows(observed.width(), by_fold.into_iter().flat_map(Matrix::rows));
        let values = pooled.select_rows(&labelled);
        let by_target = Agreement::of(&observed, &values, &means, &everyone);
        methods.push(Method::new(name, quality::measure(&by_target), values));
        agreements.push(by_target);
    }
    comparison::add_intervals(&mut methods, &groups, seed, |method, rows| {
        quality::measure(&Agreement::of(&observed, &method.values, &means, rows))
    });
    if partition.folds.len() > 1 {
        methods.iter_mut().for_each(Method::allow_for_shared_training);
    }
    // The profiles hold the predictions, and nothing reads the baselines' again.
    for method in &mut methods {
        method.values = Matrix::default();
    }

    let (ours, baselines) = agreements.split_first().expect("DeepIMV comes first");
    let quality = |target: usize| {
        let known = observed.column(target).positions(|response| !response.is_nan());
        let independent = known.map(|row| groups[row]).unique().count();
        let correlations = baselines.iter().map(|baseline| baseline[target].correlation()).collect();
        Quality::new(&ours[target], independent, correlations)
    };
    Assessed { qualities: (0..observed.width()).map(quality).collect(), methods, held_out: labelled.len() }
}

/// Each method's name, with its predictions of each fold's test samples.
fn predictions(trained: &[Trained]) -> Vec<(&str, Vec<&Matrix>)> {
    let mut methods = vec![(comparison::OURS, trained.iter().map(|fold| &fold.test).collect())];
    for (place, (name, _)) in trained[0].baselines.iter().enumerate() {
        let of_folds = trained.iter().map(|fold| &fold.baselines[place]);
        methods.push((name, of_folds.map(|(_, values)| values).collect()));
    }
    methods
}
