//! Simulated studies whose only true answers are direct links, and how well a run finds such links.
//! Shared by the tests and the quality benchmark.

use itertools::Itertools;
use omilink::internal::links::{Model, Status};
use omilink::internal::numeric::{Matrix, random, stats};
use omilink::internal::simulation::Simulated;
use omilink::internal::study::{Entity, KnownLink, KnownSet, Membership, Prior, Relations, Samples, Study, View};
use rand::RngExt;

pub const CLASS_SIZE: usize = 4;
const FACTORS: usize = 6;

/// Drugs and genes that follow the same hidden factors. The drugs also share a general sensitivity,
/// and their noise is skewed.
#[derive(Clone)]
pub struct Planting {
    pub seed: u64,
    pub samples: usize,
    pub drugs: usize,
    pub genes: usize,
    /// So many mechanism classes each respond to one gene.
    pub linked_classes: usize,
    /// So many further drugs all respond to the last gene.
    pub regulated: usize,
    pub slopes: std::ops::Range<f32>,
    /// How often each subject is measured.
    pub repeats: usize,
    /// How far three batches, which the study does not name, shift every feature.
    pub batch_shift: f32,
}

impl Default for Planting {
    fn default() -> Self {
        Self {
            seed: 1,
            samples: 300,
            drugs: 120,
            genes: 800,
            linked_classes: 15,
            regulated: 0,
            slopes: 0.2..0.4,
            repeats: 1,
            batch_shift: 0.0,
        }
    }
}

impl Planting {
    /// The planted links are the study's one known set.
    pub fn generate(&self) -> Simulated {
        let rng = &mut random::stream(self.seed, "planting", 0);
        let subjects = self.samples / self.repeats;
        let factors = random::normal_matrix(FACTORS, subjects, rng);
        let sensitivity = random::normal_matrix(1, subjects, rng);
        let hidden =
            |features: usize, rng: &mut random::Rng| random::normal_matrix(features, FACTORS, rng).times(&factors);
        let gene_part = hidden(self.genes, rng);
        let drug_part = hidden(self.drugs, rng);
        let genes = Matrix::from_fn(self.genes, subjects, |j, s| 0.25 * gene_part[(j, s)] + 0.8 * random::normal(rng));
        let mut drugs = Matrix::from_fn(self.drugs, subjects, |i, s| {
            0.25 * drug_part[(i, s)] + 0.4 * sensitivity[(0, s)] + (0.5 * random::normal(rng)).exp()
        });

        let in_classes = (0..CLASS_SIZE * self.linked_classes).map(|drug| (drug, drug / CLASS_SIZE));
        let regulated = (self.drugs - self.regulated..self.drugs).map(|drug| (drug, self.genes - 1));
        let mut links = Vec::new();
        for (source, target) in in_classes.chain(regulated) {
            let slope = rng.random_range(self.slopes.clone()) * if target % 2 == 0 { 1.0 } else { -1.0 };
            drugs.row_mut(source).iter_mut().zip(genes.row(target)).for_each(|(y, x)| *y += slope * x);
            links.push(KnownLink { source, target, evidence: "simulated".into(), cited: String::new() });
        }

        let samples = (0..subjects * self.repeats).map(|s| format!("s{s:05}")).collect_vec();
        let mut view = |name: &str, entity: Entity, values: &Matrix| {
            let shifts = random::normal_matrix(values.height(), 3, rng);
            let repeat_noise = if self.repeats > 1 { 0.5 } else { 0.0 };
            let measure = |i: usize, s: usize| {
                values[(i, s / self.repeats)]
                    + repeat_noise * random::normal(rng)
                    + self.batch_shift * shifts[(i, s % 3)]
            };
            let values = Matrix::from_fn(values.height(), samples.len(), measure);
            let features = (0..values.height()).map(|i| format!("sim-{name}-{i:04}")).collect_vec();
            View {
                name: name.into(),
                entity,
                names: features.clone(),
                features,
                samples: samples.clone(),
                values,
                ..View::default()
            }
        };
        let mut views = vec![view("drugs", Entity::Drug, &drugs), view("genes", Entity::Gene, &genes)];
        views[0].priors = vec![classes(&(0..self.drugs).collect_vec())];
        let batches = (0..samples.len()).map(|s| ["a", "b", "c"][s % 3].into()).collect();
        let samples = Samples { ids: samples, columns: [("batch".to_owned(), batches)].into() };
        let mut study = Study::new("planted", views, samples);
        study.set_known(vec![KnownSet { name: "planted".into(), views: [0, 1], links }]);
        Simulated { study, ..Simulated::default() }
    }
}

/// Takes 15% of the values away, at random.
pub fn make_gaps(study: &mut Study, seed: u64) {
    for view in &mut study.views {
        let rng = &mut random::stream(seed, &view.name, 0);
        let values = &view.values;
        let with_gap = |i: usize, s: usize| if rng.random_bool(0.15) { f32::NAN } else { values[(i, s)] };
        view.values = Matrix::from_fn(values.height(), values.width(), with_gap);
    }
}

/// Mechanism classes of the features in this order.
pub fn classes(order: &[usize]) -> Prior {
    let member =
        |(place, &feature): (usize, &usize)| Membership { class: format!("class {}", place / CLASS_SIZE), feature };
    let relations = Relations::Mechanism(order.iter().enumerate().map(member).collect());
    let mut prior = Prior { source: "classes.tsv".into(), derived: false, relations };
    prior.sort();
    prior
}

/// Sums over several runs, whose studies' known links are the whole truth.
#[derive(Debug, Default)]
pub struct Recovered {
    pub runs: usize,
    pub runs_with_calls: usize,
    pub calls: usize,
    true_calls: usize,
    planted: usize,
    /// Of the pairs above 0.1: how many, and by how much their probabilities exceed the truth in each tenth.
    likely: usize,
    surplus: [f64; 10],
    /// Signals at 0.95 or more, and those that hold a planted link.
    signals: usize,
    true_signals: usize,
}

impl Recovered {
    pub fn add(&mut self, study: &Study, model: &Model) {
        let links = &model.selection.links;
        let is_true = |link: &omilink::internal::links::Link| study.known_of(model.ends(link)).next().is_some();
        let calls = links.iter().filter(|link| link.status == Status::Inferred).collect_vec();
        self.runs += 1;
        self.runs_with_calls += usize::from(!calls.is_empty());
        self.calls += calls.len();
        self.true_calls += calls.into_iter().filter(|link| is_true(link)).count();
        self.planted += study.known.iter().map(|set| set.links.len()).sum::<usize>();
        for link in links.iter().filter(|link| link.scores.probability > 0.1) {
            self.likely += 1;
            self.surplus[(10.0 * link.scores.probability) as usize] +=
                link.scores.probability - f64::from(is_true(link));
        }
        let members = links.iter().filter_map(|link| Some((link.scores.signal?, is_true(link))));
        let signals =
            members.filter(|(signal, _)| signal.probability >= 0.95).into_group_map_by(|(signal, _)| signal.number);
        self.signals += signals.len();
        self.true_signals += signals.values().filter(|members| members.iter().any(|(_, is_true)| *is_true)).count();
    }

    pub fn false_share(&self) -> f64 {
        (self.calls - self.true_calls) as f64 / self.calls.max(1) as f64
    }

    pub fn power(&self) -> f64 {
        self.true_calls as f64 / self.planted.max(1) as f64
    }

    pub fn calibration_error(&self) -> f64 {
        self.surplus.iter().map(|tenth| tenth.abs()).sum::<f64>() / self.likely.max(1) as f64
    }

    pub fn coverage(&self) -> f64 {
        self.true_signals as f64 / self.signals.max(1) as f64
    }
}

impl std::fmt::Display for Recovered {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let figures = [self.false_share(), self.power(), self.calibration_error(), self.coverage()];
        write!(out, "{:.1} | {:.3}", self.calls as f64 / self.runs as f64, figures.iter().format(" | "))
    }
}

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
        let samples = is_in_a.len();
        let rng = &mut random::stream(self.seed, "differences", 0);
        for view in &mut study.views {
            assert_eq!(view.samples, study.samples.ids);
            // Counts stay as they are where nothing is planted.
            if self.in_one + self.in_both > 0 {
                view.values.update(|_, row| {
                    stats::standardise(row);
                    row.iter_mut().for_each(|x| *x *= (samples as f32).sqrt());
                });
            }
        }
        let [responses, predictors] = &mut study.views[..] else { panic!("two views") };
        let mut links = Vec::new();
        let linked = random::permutation(responses.features.len(), rng).into_iter().take(self.in_one + self.in_both);
        for (place, source) in linked.enumerate() {
            let target = rng.random_range(0..predictors.features.len());
            let slope = if rng.random() { Self::SLOPE } else { -Self::SLOPE };
            let differs = place < self.in_one;
            for s in (0..samples).filter(|&s| is_in_a[s] || !differs) {
                responses.values[(source, s)] += slope * predictors.values[(target, s)];
            }
            links.extend(differs.then(|| KnownLink {
                source,
                target,
                evidence: "simulated".into(),
                cited: String::new(),
            }));
        }
        for (view, noise) in [(responses, self.noise), (predictors, 0.0)] {
            for feature in 0..view.features.len() {
                let shift = self.shift * random::normal(rng);
                let factor = 1.0 + self.stretch * rng.random::<f32>();
                for s in (0..samples).filter(|&s| !is_in_a[s]) {
                    let value = &mut view.values[(feature, s)];
                    *value = factor * *value + shift + noise * random::normal(rng);
                }
            }
        }
        study.set_known(vec![KnownSet { name: "planted".into(), views: [0, 1], links }]);
    }
}
