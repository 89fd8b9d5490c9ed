//! Simulated studies whose only true answers are direct links. Shared by the tests and the quality benchmark.

use itertools::Itertools;
use omilink::internal::numeric::{Matrix, random};
use omilink::internal::simulation::Simulated;
use omilink::internal::study::{Entity, KnownLink, KnownSet, Membership, Prior, Relations, Samples, Study, View};
use rand::RngExt;

/// The drugs of a mechanism class.
pub const CLASS_SIZE: usize = 4;
const FACTORS: usize = 6;
/// With this loading the factors explain about a third of a gene's variance, so most pairs are dependent.
const FACTOR_LOADING: f32 = 0.25;
/// Of every drug on the samples' general sensitivity.
const SENSITIVITY_LOADING: f32 = 0.4;
/// Standard deviations: of a gene's noise, of the logarithm of a drug's, and between a subject's measurements.
const GENE_NOISE: f32 = 0.8;
const DRUG_LOG_NOISE: f32 = 0.5;
const REPEAT_NOISE: f32 = 0.5;
/// The samples are dealt into these in turn.
const BATCHES: [&str; 3] = ["a", "b", "c"];
/// The share of the values that [`make_gaps`] takes away, as docs/results.md reports it.
const MISSING_SHARE: f64 = 0.15;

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
        let gene_part = random::normal_matrix(self.genes, FACTORS, rng).times(&factors);
        let drug_part = random::normal_matrix(self.drugs, FACTORS, rng).times(&factors);
        let genes = Matrix::from_fn(self.genes, subjects, |j, s| {
            FACTOR_LOADING * gene_part[(j, s)] + GENE_NOISE * random::normal(rng)
        });
        let mut drugs = Matrix::from_fn(self.drugs, subjects, |i, s| {
            let skewed_noise = (DRUG_LOG_NOISE * random::normal(rng)).exp();
            FACTOR_LOADING * drug_part[(i, s)] + SENSITIVITY_LOADING * sensitivity[(0, s)] + skewed_noise
        });
        let links = self.plant(&mut drugs, &genes, rng);

        let ids = (0..subjects * self.repeats).map(|s| format!("s{s:05}")).collect_vec();
        let mut drugs = view("drugs", Entity::Drug, &ids, self.measure(&drugs, rng));
        let genes = view("genes", Entity::Gene, &ids, self.measure(&genes, rng));
        drugs.priors = vec![classes(&(0..self.drugs).collect_vec())];
        let batches = (0..ids.len()).map(|s| BATCHES[s % BATCHES.len()].into()).collect();
        let samples = Samples { ids, columns: [("batch".to_owned(), batches)].into() };
        let mut study = Study::new("planted", vec![drugs, genes], samples);
        study.set_known(vec![KnownSet { name: "planted".into(), views: [0, 1], links }]);
        Simulated { study, ..Simulated::default() }
    }

    /// Adds each linked gene to its drugs: even genes with a positive slope, and odd ones with a negative.
    fn plant(&self, drugs: &mut Matrix, genes: &Matrix, rng: &mut random::Rng) -> Vec<KnownLink> {
        let in_classes = (0..CLASS_SIZE * self.linked_classes).map(|drug| planted_link(drug, drug / CLASS_SIZE));
        let regulated = (self.drugs - self.regulated..self.drugs).map(|drug| planted_link(drug, self.genes - 1));
        let links = in_classes.chain(regulated).collect_vec();
        for link in &links {
            let size = rng.random_range(self.slopes.clone());
            let slope = if link.target % 2 == 0 { size } else { -size };
            for (response, level) in drugs.row_mut(link.source).iter_mut().zip(genes.row(link.target)) {
                *response += slope * level;
            }
        }
        links
    }

    /// From a column for each subject to one for each sample, with the noise of repeats and the shifts of batches.
    fn measure(&self, values: &Matrix, rng: &mut random::Rng) -> Matrix {
        let shifts = random::normal_matrix(values.height(), BATCHES.len(), rng);
        let repeat_noise = if self.repeats > 1 { REPEAT_NOISE } else { 0.0 };
        Matrix::from_fn(values.height(), values.width() * self.repeats, |i, s| {
            let subject = s / self.repeats;
            let batch = s % BATCHES.len();
            values[(i, subject)] + repeat_noise * random::normal(rng) + self.batch_shift * shifts[(i, batch)]
        })
    }
}

fn view(name: &str, entity: Entity, samples: &[String], values: Matrix) -> View {
    let features = (0..values.height()).map(|i| format!("sim-{name}-{i:04}")).collect_vec();
    View {
        name: name.into(),
        entity,
        names: features.clone(),
        features,
        samples: samples.to_vec(),
        values,
        ..View::default()
    }
}

pub fn planted_link(source: usize, target: usize) -> KnownLink {
    KnownLink { source, target, evidence: "simulated".into(), cited: String::new() }
}

/// Takes values away, at random.
pub fn make_gaps(study: &mut Study, seed: u64) {
    for view in &mut study.views {
        let rng = &mut random::stream(seed, &view.name, 0);
        let values = &view.values;
        let with_gap = |i: usize, s: usize| if rng.random_bool(MISSING_SHARE) { f32::NAN } else { values[(i, s)] };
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
