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
        let gene_module_size = self.views[last].2;
        let first_partner = self.shared_modules * gene_module_size;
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
                    let gene = first_partner + k / self.views[v].2;
                    add(view, k, if gene.is_multiple_of(2) { slope } else { -slope }, genes.values.row(gene));
                    [(v, k), (last, gene)]
                };
                simulated.direct_links.push(ends);
            }
        }
        if let Some(twin) = free_genes.next().filter(|_| self.direct_links > 0) {
            let original = genes.values.row(first_partner).to_vec();
            genes.values.row_mut(twin).iter_mut().for_each(|x| *x = TWIN_NOISE * random::normal(rng));
            add(genes, twin, 1.0, &original);
        }
        let views = simulated.factors.iter().enumerate().collect_vec();
        for (pair, [(a, first), (b, second)]) in
            (1..=self.lone_pairs).cartesian_product(views.into_iter().array_combinations())
        {
            simulated.direct_links.push([(a, first.len() - pair), (b, second.len() - pair)]);
        }
    }
}

fn add(view: &mut View, feature: usize, slope: f32, cause: &[f32]) {
    view.values.row_mut(feature).iter_mut().zip(cause).for_each(|(x, cause)| *x = super::rounded(*x + slope * cause));
}
