//! Simulated studies with planted links, for the demo, the tests and the benchmarks.
//!
//! The members of a module follow one factor in every view, each with its own loading and sign. Two
//! features that follow the same factor are associated. Priors mostly join members of one module.
//! Direct links are planted on top of that.

mod direct;
mod known;
mod prior;
mod writing;

use crate::numeric::Matrix;
use crate::numeric::random::{self, Rng};
use crate::study::{Entity, Samples, Study, View};
use itertools::Itertools;
use rand::RngExt;
use serde_json::Value;

/// A member's correlation with its module's factor.
const LOADINGS: std::ops::Range<f32> = 0.35..0.8;
/// Higher, since a lone pair has no other members to speak for it.
const LONE_LOADINGS: std::ops::Range<f32> = 0.7..0.87;
/// Of Student's t: the fewest that leave its variance finite.
const HEAVY_TAIL_DEGREES: usize = 3;
/// The first factor's weight in the response, where the second factor and the noise have 1.
const RESPONSE_WEIGHT: f32 = 2.0;
/// The demo's samples cycle through so many patterns: one without each view, one with only the first, the rest whole.
const DEMO_PATTERNS: usize = 8;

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

/// One of [`Simulation::views`].
#[derive(Clone, Copy)]
struct Shape {
    entity: Entity,
    features: usize,
    module_size: usize,
}

/// To three decimals, as a file would hold it.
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
        let only_first_view = design.views.len();
        for (v, view) in simulated.study.views.iter_mut().enumerate() {
            let is_lacking = |pattern: usize| pattern == v || (pattern == only_first_view && v > 0);
            let measured = (0..design.samples).filter(|s| !is_lacking(s % DEMO_PATTERNS)).collect_vec();
            view.values = view.values.select_columns(&measured);
            view.samples = measured.iter().map(|&s| view.samples[s].clone()).collect();
        }
        simulated.study.plan.bayrel = Some(Default::default());
        simulated.study.plan.deepimv = vec![[("target".to_owned(), "response".into())].into_iter().collect()];
        simulated
    }

    fn shape(&self, view: usize) -> Shape {
        let (entity, features, module_size) = self.views[view];
        Shape { entity, features, module_size }
    }

    /// The factors are the shared modules', each view's private modules', the lone pairs', and the global one.
    fn first_lone_factor(&self) -> usize {
        self.shared_modules + self.private_modules * self.views.len()
    }

    /// With variance 1.
    fn noise(&self, rng: &mut Rng) -> f32 {
        let normal = random::normal(rng);
        if !self.heavy_tails {
            return normal;
        }
        let chi_squared: f32 = (0..HEAVY_TAIL_DEGREES).map(|_| random::normal(rng).powi(2)).sum();
        normal / chi_squared.sqrt()
    }

    pub fn generate(&self) -> Simulated {
        let rng = &mut random::stream(self.seed, "simulation", 0);
        let factor_count = self.first_lone_factor() + self.lone_pairs + 1;
        let signals = Matrix::from_fn(factor_count, self.samples, |_, _| self.noise(rng));
        let ids = (1..=self.samples).map(|s| format!("sample-{s:06}")).collect_vec();
        let mut views = Vec::new();
        let mut factors = Vec::new();
        for view in 0..self.views.len() {
            let followed = (0..self.shape(view).features).map(|i| self.factor_of(view, i, rng)).collect_vec();
            let values = self.values(view, &followed, &signals);
            views.push(self.view(view, &ids, values, rng));
            factors.push(followed);
        }
        let columns = [("response".to_owned(), responses(&signals, rng))].into();
        let study = Study::new(&self.name, views, Samples { ids, columns });

        let mut simulated = Simulated { study, factors, direct_links: Vec::new() };
        self.plant_direct_links(&mut simulated, rng);
        self.list_lone_pairs(&mut simulated);
        let last = self.views.len().saturating_sub(1);
        let known = (0..last).map(|view| simulated.known([view, last], rng)).collect();
        simulated.study.set_known(known);
        simulated
    }

    /// A view starts with its modules, and ends with its lone features.
    fn factor_of(&self, view: usize, feature: usize, rng: &mut Rng) -> Option<usize> {
        let shape = self.shape(view);
        let from_end = shape.features - 1 - feature;
        if from_end < self.lone_pairs {
            return Some(self.first_lone_factor() + from_end);
        }
        let module = feature / shape.module_size;
        if module >= self.shared_modules + self.private_modules || rng.random_bool(self.strays) {
            None
        } else if module < self.shared_modules {
            Some(module)
        } else {
            Some(module + view * self.private_modules)
        }
    }

    /// Features by samples. `signals` is factors by samples.
    fn values(&self, view: usize, followed: &[Option<usize>], signals: &Matrix) -> Matrix {
        let global = signals.row(signals.height() - 1);
        Matrix::build(followed.len(), self.samples, |feature, row| {
            let rng = &mut random::stream(self.seed, &format!("view {view}"), feature);
            let size = match followed[feature] {
                None => 0.0,
                Some(factor) if factor < self.first_lone_factor() => rng.random_range(LOADINGS),
                Some(_) => rng.random_range(LONE_LOADINGS),
            };
            let loading = if rng.random() { size } else { -size };
            let noise_loading = (1.0 - size * size).sqrt();
            // Any signal serves where the loading is 0.
            let signal = signals.row(followed[feature].unwrap_or(0));
            for (s, x) in row.iter_mut().enumerate() {
                *x = rounded(loading * signal[s] + noise_loading * self.noise(rng) + self.global_loading * global[s]);
            }
        })
    }

    fn view(&self, view: usize, samples: &[String], values: Matrix, rng: &mut Rng) -> View {
        let shape = self.shape(view);
        let (name, prefix) = match shape.entity {
            Entity::Drug => ("drugs".to_owned(), "sim-drug-".to_owned()),
            Entity::MicroRna => ("mirna".to_owned(), "sim-miRNA-".to_owned()),
            Entity::Gene => ("genes".to_owned(), "SIMG".to_owned()),
            _ => (format!("view{view}"), format!("sim{view}-")),
        };
        let digits = shape.features.to_string().len();
        let ids = (1..=shape.features).map(|number| format!("{prefix}{number:0digits$}")).collect_vec();
        View {
            priors: vec![self.prior(&name, shape, rng)],
            name,
            entity: shape.entity,
            names: ids.clone(),
            features: ids,
            samples: samples.to_vec(),
            values,
            ..View::default()
        }
    }
}

/// 1 or 0 for each sample, by a probit model of the first two factors.
fn responses(signals: &Matrix, rng: &mut Rng) -> Vec<Value> {
    let first = signals.row(0);
    let second = signals.row(1.min(signals.height() - 1));
    let mut responses = Vec::new();
    for (first, second) in first.iter().zip(second) {
        let liability = RESPONSE_WEIGHT * first - second + random::normal(rng);
        responses.push(Value::from(i64::from(liability > 0.0)));
    }
    responses
}

impl Simulated {
    pub fn is_link(&self, [(a, i), (b, j)]: [(usize, usize); 2]) -> bool {
        self.factors[a][i].is_some() && self.factors[a][i] == self.factors[b][j]
    }
}
