//! Plants differences between two groups of samples. Shared by the tests and the quality benchmark.

use crate::planting::planted_link;
use itertools::Itertools;
use omilink::internal::numeric::{random, stats};
use omilink::internal::study::{KnownLink, KnownSet, Study, View};
use rand::RngExt;

/// Two random halves of a study's samples, called a and b in the column `group`, and what sets them apart.
/// The first view responds to the second.
#[derive(Clone, Default)]
pub struct Halves {
    pub seed: u64,
    /// So many links hold in group a alone. They become the study's one known set.
    pub in_one: usize,
    pub in_both: usize,
    /// The standard deviation of each feature's shift between the groups.
    pub shift: f32,
    /// In group b, each feature is stretched by its own factor of up to 1 + this.
    pub stretch: f32,
    /// The standard deviation of noise that the responses gain in group b.
    pub noise: f32,
}

impl Halves {
    /// Of a planted link, between features of unit variance.
    const SLOPE: f32 = 0.6;

    /// Only adds the column. Returns whether each sample is in group a.
    pub fn divide(&self, study: &mut Study) -> Vec<bool> {
        let rng = &mut random::stream(self.seed, "halves", 0);
        let samples = study.samples.ids.len();
        let is_in_a = random::permutation(samples, rng).iter().map(|place| 2 * place < samples).collect_vec();
        let groups = is_in_a.iter().map(|&is_in_a| if is_in_a { "a" } else { "b" }.into());
        study.samples.columns.insert("group".into(), groups.collect());
        is_in_a
    }

    pub fn apply(&self, study: &mut Study) {
        let is_in_a = self.divide(study);
        let rng = &mut random::stream(self.seed, "differences", 0);
        for view in &mut study.views {
            assert_eq!(view.samples, study.samples.ids);
            // Counts stay as they are where nothing is planted.
            if self.in_one + self.in_both > 0 {
                scale_to_unit_variance(view);
            }
        }
        let [responses, predictors] = &mut study.views[..] else { panic!("two views") };
        let links = self.plant(responses, predictors, &is_in_a, rng);
        self.distort_group_b(responses, self.noise, &is_in_a, rng);
        self.distort_group_b(predictors, 0.0, &is_in_a, rng);
        study.set_known(vec![KnownSet { name: "planted".into(), views: [0, 1], links }]);
    }

    /// Returns the links that hold in group a alone.
    fn plant(
        &self,
        responses: &mut View,
        predictors: &View,
        is_in_a: &[bool],
        rng: &mut random::Rng,
    ) -> Vec<KnownLink> {
        let mut links = Vec::new();
        let linked = random::permutation(responses.features.len(), rng).into_iter().take(self.in_one + self.in_both);
        for (place, source) in linked.enumerate() {
            let target = rng.random_range(0..predictors.features.len());
            let slope = if rng.random() { Self::SLOPE } else { -Self::SLOPE };
            let differs = place < self.in_one;
            for s in is_in_a.iter().positions(|&is_in_a| is_in_a || !differs) {
                responses.values[(source, s)] += slope * predictors.values[(target, s)];
            }
            if differs {
                links.push(planted_link(source, target));
            }
        }
        links
    }

    fn distort_group_b(&self, view: &mut View, noise: f32, is_in_a: &[bool], rng: &mut random::Rng) {
        for feature in 0..view.features.len() {
            let shift = self.shift * random::normal(rng);
            let factor = 1.0 + self.stretch * rng.random::<f32>();
            for s in is_in_a.iter().positions(|&is_in_a| !is_in_a) {
                let value = &mut view.values[(feature, s)];
                *value = factor * *value + shift + noise * random::normal(rng);
            }
        }
    }
}

fn scale_to_unit_variance(view: &mut View) {
    // A standardised row has a length of 1.
    let length = (view.samples.len() as f32).sqrt();
    view.values.update(|_, row| {
        stats::standardise(row);
        row.iter_mut().for_each(|x| *x *= length);
    });
}
