//! Simulated studies with planted links, for the demo, the tests and the benchmarks.
//!
//! The members of a module follow one factor in every view, each with its own loading and sign. Two
//! features that follow the same factor are associated. Priors mostly join members of one module.
//! Direct links are planted on top of that.

mod direct;
mod writing;

use crate::numeric::Matrix;
use crate::numeric::random::{self, Rng};
use crate::study::{Edge, Entity, KnownLink, KnownSet, Membership, Prior, Relations, Samples, Study, View};
use itertools::Itertools;
use rand::RngExt;
use serde_json::Value;

const EDGES_PER_MEMBER: usize = 3;
const LOADINGS: std::ops::Range<f32> = 0.35..0.8;
const LONE_LOADINGS: std::ops::Range<f32> = 0.7..0.87;
/// At most this many links of a pair of views are listed as known.
const MOST_KNOWN: usize = 100_000;

#[derive(Clone)]
pub struct Simulation {
    pub name: String,
    pub seed: u64,
    pub samples: usize,
    /// Each view's entity, its features, and how many of them each module has.
    pub views: Vec<(Entity, usize, usize)>,
    pub shared_modules: usize,
    /// Further modules of each view, whose factor no other view has.
    pub private_modules: usize,
    /// The share of a module's members that do not follow it.
    pub strays: f64,
    pub random_edges: f64,
    /// Student's t with 3 degrees of freedom in place of normal values.
    pub heavy_tails: bool,
    /// Linked pairs outside any module and prior.
    pub lone_pairs: usize,
    /// Direct links of each other view with the last. `is_link` does not count them.
    pub direct_links: usize,
    /// Every feature's loading on one more factor, which `is_link` does not count.
    pub global_loading: f32,
}

#[derive(Default)]
pub struct Simulated {
    pub study: Study,
    /// The factor that each feature of each view follows.
    pub factors: Vec<Vec<Option<usize>>>,
    /// The (view, feature) at each end, the earlier view first. The lone pairs are among them.
    pub direct_links: Vec<[(usize, usize); 2]>,
}

/// As a file would hold it.
fn rounded(value: f32) -> f32 {
    (value * 1000.0).round() / 1000.0
}

impl Default for Simulation {
    fn default() -> Self {
        Self {
            name: "simulated".into(),
            seed: 1,
            samples: 60,
            views: vec![(Entity::MicroRna, 160, 10), (Entity::Gene, 450, 25)],
            shared_modules: 8,
            private_modules: 2,
            strays: 0.1,
            random_edges: 0.2,
            heavy_tails: false,
            lone_pairs: 0,
            direct_links: 0,
            global_loading: 0.0,
        }
    }
}

impl Simulation {
    /// Drugs, miRNAs and genes with linked modules, direct links, all three kinds of prior, and an outcome to predict.
    pub fn demo() -> Simulated {
        let views = vec![(Entity::Drug, 40, 5), (Entity::MicroRna, 80, 10), (Entity::Gene, 300, 25)];
        let design = Self {
            name: "demo".into(),
            samples: 200,
            views,
            shared_modules: 5,
            private_modules: 1,
            direct_links: 15,
            ..Self::default()
        };
        let mut simulated = design.generate();
        for (v, view) in simulated.study.views.iter_mut().enumerate() {
            let measured = (0..design.samples).filter(|s| s % 8 != v && (v == 0 || s % 8 != 3)).collect_vec();
            view.values = view.values.select_columns(&measured);
            view.samples = measured.iter().map(|&s| view.samples[s].clone()).collect();
        }
        simulated.study.plan.bayrel = Some(Default::default());
        simulated.study.plan.deepimv = vec![[("target".to_owned(), "response".into())].into_iter().collect()];
        simulated
    }

    fn noise(&self, rng: &mut Rng) -> f32 {
        let normal = random::normal(rng);
        if self.heavy_tails { normal / (0..3).map(|_| random::normal(rng).powi(2)).sum::<f32>().sqrt() } else { normal }
    }

    pub fn generate(&self) -> Simulated {
        let rng = &mut random::stream(self.seed, "simulation", 0);
        let first_lone = self.shared_modules + self.private_modules * self.views.len();
        let signals = Matrix::from_fn(first_lone + self.lone_pairs + 1, self.samples, |_, _| self.noise(rng));
        let samples = (1..=self.samples).map(|s| format!("sample-{s:06}")).collect_vec();
        let mut views = Vec::new();
        let mut factors = Vec::new();
        for (v, &(entity, features, size)) in self.views.iter().enumerate() {
            let factor_of = |i: usize| match i / size {
                _ if i + self.lone_pairs >= features => Some(first_lone + features - 1 - i),
                module if module < self.shared_modules => Some(module),
                module if module < self.shared_modules + self.private_modules => {
                    Some(module + v * self.private_modules)
                }
                _ => None,
            };
            let followed = (0..features)
                .map(|i| factor_of(i).filter(|&factor| factor >= first_lone || !rng.random_bool(self.strays)))
                .collect_vec();
            let values = Matrix::build(features, self.samples, |i, row| {
                let rng = &mut random::stream(self.seed, &format!("view {v}"), i);
                let size = followed[i]
                    .map_or(0.0, |factor| rng.random_range(if factor < first_lone { LOADINGS } else { LONE_LOADINGS }));
                let loading = if rng.random() { size } else { -size };
                let own = (1.0 - size * size).sqrt();
                for (s, x) in row.iter_mut().enumerate() {
                    let global = self.global_loading * signals[(signals.height() - 1, s)];
                    *x = rounded(loading * signals[(followed[i].unwrap_or(0), s)] + own * self.noise(rng) + global);
                }
            });
            let (name, prefix) = match entity {
                Entity::Drug => ("drugs".to_owned(), "sim-drug-".to_owned()),
                Entity::MicroRna => ("mirna".to_owned(), "sim-miRNA-".to_owned()),
                Entity::Gene => ("genes".to_owned(), "SIMG".to_owned()),
                _ => (format!("view{v}"), format!("sim{v}-")),
            };
            let ids = (1..=features)
                .map(|i| format!("{prefix}{i:0width$}", width = features.to_string().len()))
                .collect_vec();
            let priors = vec![self.prior(&name, entity, features, size, rng)];
            views.push(View {
                name,
                entity,
                names: ids.clone(),
                features: ids,
                samples: samples.clone(),
                values,
                priors,
                ..View::default()
            });
            factors.push(followed);
        }
        let responds = |s: usize| {
            Value::from(i64::from(
                2.0 * signals[(0, s)] - signals[(1.min(signals.height() - 1), s)] + random::normal(rng) > 0.0,
            ))
        };
        let columns = [("response".to_owned(), (0..self.samples).map(responds).collect())].into();
        let mut simulated = Simulated {
            study: Study::new(&self.name, views, Samples { ids: samples, columns }),
            factors,
            direct_links: Vec::new(),
        };
        self.plant_direct_links(&mut simulated, rng);
        let known = (1..self.views.len()).map(|last| simulated.known([last - 1, self.views.len() - 1], rng)).collect();
        simulated.study.set_known(known);
        simulated
    }

    fn prior(&self, view: &str, entity: Entity, features: usize, size: usize, rng: &mut Rng) -> Prior {
        let members = ((self.shared_modules + self.private_modules) * size).min(features);
        let edge = |i: usize| {
            let within = (i, (i / size * size + rng.random_range(0..size)).min(features - 1));
            let (source, target) = if rng.random_bool(self.random_edges) {
                (rng.random_range(0..features), rng.random_range(0..features))
            } else {
                within
            };
            Edge { source, target, weight: 1.0, sign: 0 }
        };
        let edges = (0..members)
            .flat_map(|i| [i; EDGES_PER_MEMBER])
            .map(edge)
            .filter(|edge| edge.source != edge.target)
            .collect();
        let relations = match entity {
            Entity::Drug => Relations::Mechanism(
                (0..members)
                    .map(|feature| Membership { class: format!("simulated mechanism {}", feature / size + 1), feature })
                    .collect(),
            ),
            Entity::Gene => Relations::Regulation(edges),
            _ => Relations::Similarity(edges),
        };
        Prior { source: format!("{view}_prior.tsv"), derived: false, relations }
    }
}

impl Simulated {
    pub fn is_link(&self, [(a, i), (b, j)]: [(usize, usize); 2]) -> bool {
        self.factors[a][i].is_some() && self.factors[a][i] == self.factors[b][j]
    }

    /// A fifth of the associated pairs and half of the direct links, as an incomplete database would list them.
    fn known(&self, views: [usize; 2], rng: &mut Rng) -> KnownSet {
        let targets =
            self.factors[views[1]].iter().zip(0..).filter_map(|(factor, j)| Some(((*factor)?, j))).into_group_map();
        let of_source = |(source, factor): (usize, &Option<usize>)| {
            factor.and_then(|factor| targets.get(&factor)).into_iter().flatten().map(move |&target| (source, target))
        };
        let listed = self.factors[views[0]]
            .iter()
            .enumerate()
            .flat_map(of_source)
            .filter(|_| rng.random_bool(0.2))
            .take(MOST_KNOWN);
        let direct = self.direct_links.iter().filter(|[a, b]| [a.0, b.0] == views).step_by(2);
        let links = listed
            .chain(direct.map(|[(_, source), (_, target)]| (*source, *target)))
            .map(|(source, target)| KnownLink { source, target, evidence: "simulated".into(), cited: String::new() })
            .collect();
        KnownSet { name: format!("simulated_{}", self.study.views[views[0]].name), views, links }
    }
}
