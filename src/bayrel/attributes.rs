//! Sign-free node attributes.
//!
//! With r the correlation of two profiles over n samples, r² − 1/(n − 1) is a kernel, and zero on
//! average for unrelated features. Its Nyström embedding on landmarks from every view gives all
//! views one space. Time: O(features × samples × landmarks).

use crate::numeric::components::whitening;
use crate::numeric::{Matrix, dot, random, stats};
use crate::study::{Study, View};
use itertools::Itertools;

const LANDMARKS: usize = 512;
const DIMENSIONS: usize = 128;

pub struct Attributes {
    /// One matrix per view, with entries of about size 1.
    pub views: Vec<Matrix>,
    /// `unit × a·b + chance` is the squared correlation.
    pub unit: f32,
    pub chance: f32,
}

/// Unit profiles over the samples of all views; zero where the view lacks the sample.
fn profiles(view: &View, samples: &[&String]) -> Matrix {
    let scores = stats::normal_scores(&view.normalised());
    let columns = samples.iter().map(|id| view.sample_position(id)).collect_vec();
    Matrix::build(scores.height(), columns.len(), |i, row| {
        row.iter_mut().zip(&columns).for_each(|(x, column)| *x = column.map_or(f32::NAN, |j| scores[(i, j)]));
        stats::standardise(row);
    })
}

impl Attributes {
    pub fn new(study: &Study, seed: u64) -> Self {
        let samples = study.views.iter().flat_map(|view| &view.samples).sorted().dedup().collect_vec();
        let profiles = study.views.iter().map(|view| profiles(view, &samples)).collect_vec();
        let chosen = profiles.iter().enumerate().flat_map(|(v, view)| {
            let rows = random::subset(
                view.height(),
                LANDMARKS.div_ceil(profiles.len()),
                &mut random::stream(seed, "landmarks", v),
            );
            rows.into_iter().map(|i| view.row(i))
        });
        let landmarks = Matrix::from_rows(samples.len(), chosen);
        let chance = (samples.len().max(2) as f32 - 1.0).recip();
        let kernel = |rows: &Matrix| {
            let mut kernel = rows.dots(&landmarks);
            // A constant feature has a zero profile, and must get zero attributes.
            let alive = landmarks.rows().map(|row| dot(row, row)).collect_vec();
            kernel.update(|i, row| {
                let own = chance * dot(rows.row(i), rows.row(i));
                row.iter_mut().zip(&alive).for_each(|(r, alive)| *r = *r * *r - own * alive);
            });
            kernel
        };
        let mut projection = whitening(&kernel(&landmarks), DIMENSIONS);
        if projection.height() == 0 {
            projection = Matrix::zeros(1, landmarks.height());
        }
        let mut views = profiles.iter().map(|view| kernel(view).dots(&projection)).collect_vec();
        let mean_square = |view: &Matrix| stats::mean(view.data().iter().map(|x| x * x));
        let unit = stats::mean(views.iter().map(mean_square)).max(1e-12);
        views.iter_mut().for_each(|view| *view = view.map(|x| x / unit.sqrt()));
        Self { views, unit, chance }
    }
}
