//! Plants direct links between the last view, of genes, and each other view.

use super::{Simulated, Simulation};
use crate::numeric::random::{self, Rng};
use crate::study::{Entity, View};
use itertools::Itertools;
use rand::RngExt;

/// In standard deviations of both features.
const SLOPES: std::ops::Range<f32> = 0.5..0.8;
/// What sets the first partner's twin apart from it: too little for the data to tell which is the link.
const TWIN_NOISE: f32 = 0.04;

impl Simulation {
    /// The members of a mechanism class respond to one gene, which lies in the first module that no
    /// other view shares. A miRNA from outside the modules represses one gene.
    pub(super) fn plant_direct_links(&self, simulated: &mut Simulated, rng: &mut Rng) {
        let Some((genes, others)) = simulated.study.views.split_last_mut() else { return };
        let last = others.len();
        let first_partner = self.shared_modules * self.shape(last).module_size;
        let mut free_genes = (0..genes.features.len() - self.lone_pairs).rev();
        for (v, view) in others.iter_mut().enumerate() {
            for k in 0..self.direct_links {
                let slope = rng.random_range(SLOPES);
                let ends = if view.entity == Entity::MicroRna {
                    let mirna = view.features.len() - self.lone_pairs - 1 - k;
                    let gene = free_genes.next().expect("there are more genes than links");
                    add(genes, gene, -slope, view.values.row(mirna));
                    [(v, mirna), (last, gene)]
                } else {
                    let gene = first_partner + k / self.shape(v).module_size;
                    let signed_slope = if gene.is_multiple_of(2) { slope } else { -slope };
                    add(view, k, signed_slope, genes.values.row(gene));
                    [(v, k), (last, gene)]
                };
                simulated.direct_links.push(ends);
            }
        }
        if self.direct_links > 0
            && let Some(twin) = free_genes.next()
        {
            let original = genes.values.row(first_partner).to_vec();
            for x in genes.values.row_mut(twin) {
                *x = TWIN_NOISE * random::normal(rng);
            }
            add(genes, twin, 1.0, &original);
        }
    }

    /// The last features of each two views, which follow a factor of their own.
    pub(super) fn list_lone_pairs(&self, simulated: &mut Simulated) {
        let features = simulated.factors.iter().map(Vec::len).collect_vec();
        for from_end in 1..=self.lone_pairs {
            for views in (0..features.len()).array_combinations() {
                simulated.direct_links.push(views.map(|view| (view, features[view] - from_end)));
            }
        }
    }
}

fn add(view: &mut View, feature: usize, slope: f32, cause: &[f32]) {
    for (x, cause) in view.values.row_mut(feature).iter_mut().zip(cause) {
        *x = super::rounded(*x + slope * cause);
    }
}
