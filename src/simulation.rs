//! Simulated studies with planted links, for the demo, the tests and the benchmarks.
//!
//! The members of a module follow one factor in every view, each with its own loading and sign. A
//! true link is a pair that follows the same factor. Priors mostly join members of one module.

use crate::files;
use crate::numeric::Matrix;
use crate::numeric::random::{self, Rng};
use crate::row;
use crate::study::{Edge, Entity, KnownLink, KnownSet, Membership, Prior, Relations, Samples, Study, View};
use crate::table::{Cell, Format, Writer};
use anyhow::Result;
use itertools::Itertools;
use rand::RngExt;
use serde_json::Value;
use std::fmt::Write;
use std::path::{Path, PathBuf};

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
    /// Every feature's loading on one more factor, which `is_link` does not count.
    pub global_loading: f32,
}

pub struct Simulated {
    pub study: Study,
    /// The factor that each feature of each view follows.
    pub factors: Vec<Vec<Option<usize>>>,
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
            global_loading: 0.0,
        }
    }
}

impl Simulation {
    /// Drugs, miRNAs and genes with all three kinds of prior, and an outcome to predict.
    pub fn demo() -> Simulated {
        let views = vec![(Entity::Drug, 40, 5), (Entity::MicroRna, 60, 7), (Entity::Gene, 300, 25)];
        let design = Self {
            name: "demo".into(),
            samples: 200,
            views,
            shared_modules: 5,
            private_modules: 1,
            lone_pairs: 4,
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
        let (mut views, mut factors) = (Vec::new(), Vec::new());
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
                let (loading, own) = (if rng.random() { size } else { -size }, (1.0 - size * size).sqrt());
                for (s, x) in row.iter_mut().enumerate() {
                    let global = self.global_loading * signals[(signals.height() - 1, s)];
                    *x = ((loading * signals[(followed[i].unwrap_or(0), s)] + own * self.noise(rng) + global) * 1000.0)
                        .round()
                        / 1000.0;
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
            study: Study {
                name: self.name.clone(),
                views,
                samples: Samples { ids: samples, columns },
                ..Study::default()
            },
            factors,
        };
        simulated.study.known =
            (1..self.views.len()).map(|last| simulated.known([last - 1, self.views.len() - 1], rng)).collect();
        simulated.study.canonicalise();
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

    /// A fifth of the true links, as an incomplete database would list them.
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
        let links = listed
            .map(|(source, target)| KnownLink { source, target, evidence: "simulated".into(), cited: String::new() })
            .collect();
        KnownSet { name: format!("simulated_{}", self.study.views[views[0]].name), views, links }
    }

    /// Writes the tables and the study file, whose path it returns.
    pub fn write(&self, folder: &Path) -> Result<PathBuf> {
        let Study { name, views, samples, known, plan, .. } = &self.study;
        let table = |file: &str, columns: &[&str], rows: &mut dyn Iterator<Item = Vec<Cell>>| {
            files::write_whole(&folder.join(file), |out| {
                let mut writer = Writer::new(out, Format::Tsv, columns)?;
                for row in rows {
                    writer.write(row)?;
                }
                writer.finish()
            })
        };
        files::create_folder(folder)?;
        let mut text = format!(
            "# Simulated data with planted links: none of it is biology.\nname = {}\nsamples = \"samples.tsv\"\n",
            toml::Value::from(name.as_str())
        );
        let columns = std::iter::once("id").chain(samples.columns.keys().map(String::as_str)).collect_vec();
        let mut rows = samples.ids.iter().enumerate().map(|(s, id)| {
            [row![id], samples.columns.values().map(|values| values[s].clone().into()).collect()].concat()
        });
        table("samples.tsv", &columns, &mut rows)?;
        for View { name, entity, features, samples, values, priors, .. } in views {
            let columns = std::iter::once("id").chain(samples.iter().map(String::as_str)).collect_vec();
            let mut rows = features.iter().zip(values.rows()).map(|(id, row)| {
                std::iter::once(id.into()).chain(row.iter().map(|&x| (!x.is_nan()).then_some(x).into())).collect()
            });
            table(&format!("{name}.tsv"), &columns, &mut rows)?;
            write!(text, "\n[views.{name}]\nentity = \"{}\"\nfile = \"{name}.tsv\"\n", entity.label())?;
            if let Some(prior) = priors.first() {
                writeln!(text, "priors = [{{ kind = \"{}\", file = \"{}\" }}]", prior.kind(), prior.source)?;
                match &prior.relations {
                    Relations::Mechanism(members) => table(
                        &prior.source,
                        &["drug", "mechanism"],
                        &mut members.iter().map(|m| row![&features[m.feature], &m.class]),
                    ),
                    Relations::Regulation(edges) | Relations::Similarity(edges) => table(
                        &prior.source,
                        &["source", "target", "weight"],
                        &mut edges.iter().map(|e| row![&features[e.source], &features[e.target], e.weight]),
                    ),
                }?;
            }
        }
        for KnownSet { name, views: ends, links } in known {
            let [a, b] = ends.map(|v| &views[v]);
            let mut rows =
                links.iter().map(|link| row![&a.features[link.source], &b.features[link.target], &link.evidence]);
            table(&format!("{name}.tsv"), &["source", "target", "evidence"], &mut rows)?;
            write!(text, "\n[known.{name}]\nbetween = [\"{}\", \"{}\"]\nfile = \"{name}.tsv\"\n", a.name, b.name)?;
        }
        for (heading, options) in plan
            .bayrel
            .iter()
            .map(|options| ("[bayrel]", options))
            .chain(plan.deepimv.iter().map(|options| ("[[deepimv]]", options)))
        {
            write!(text, "\n{heading}\n{}", toml::to_string(options)?)?;
        }
        files::write_bytes(&folder.join("study.toml"), text)?;
        Ok(folder.join("study.toml"))
    }
}
