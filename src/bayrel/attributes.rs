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
/// Keeps a study of constant features from dividing by zero.
const LEAST_UNIT: f32 = 1e-12;

pub struct Attributes {
    /// One matrix per view, with entries of about size 1.
    pub views: Vec<Matrix>,
    /// `unit × a·b + chance` is the squared correlation.
    pub unit: f32,
    pub chance: f32,
}

impl Attributes {
    pub fn new(study: &Study, seed: u64) -> Self {
        let samples = study.views.iter().flat_map(|view| &view.samples).sorted().dedup().collect_vec();
        let profiles = study.views.iter().map(|view| profiles(view, &samples)).collect_vec();
        let landmarks = landmarks(&profiles, seed);
        let chance = (samples.len().max(2) as f32 - 1.0).recip();
        let mut projection = whitening(&kernel(&landmarks, &landmarks, chance), DIMENSIONS);
        if projection.height() == 0 {
            projection = Matrix::zeros(1, landmarks.height());
        }
        let embed = |piece: &Matrix| kernel(piece, &landmarks, chance).dots(&projection);
        let embedded = profiles.iter().map(|view| view.map_pieces(embed)).collect_vec();

        let mean_square = |view: &Matrix| stats::mean(view.data().iter().map(|x| x * x));
        let unit = stats::mean(embedded.iter().map(mean_square)).max(LEAST_UNIT);
        let views = embedded.into_iter().map(|view| view.map(|x| x / unit.sqrt())).collect();
        Self { views, unit, chance }
    }
}

/// Unit profiles over the samples of all views; zero where the view lacks the sample.
fn profiles(view: &View, samples: &[&String]) -> Matrix {
    let values = view.normalised();
    let columns = samples.iter().map(|id| view.sample_position(id)).collect_vec();
    let with_gaps = Matrix::build(values.height(), columns.len(), |i, row| {
        for (value, column) in row.iter_mut().zip(&columns) {
            *value = column.map_or(f32::NAN, |j| values[(i, j)]);
        }
    });
    let mut scores = stats::into_normal_scores(with_gaps);
    scores.update(|_, row| stats::standardise(row));
    scores
}

/// As many random profiles from each view.
fn landmarks(profiles: &[Matrix], seed: u64) -> Matrix {
    let per_view = LANDMARKS.div_ceil(profiles.len());
    let mut landmarks = Matrix::zeros(0, profiles[0].width());
    for (v, view) in profiles.iter().enumerate() {
        let chosen = random::subset(view.height(), per_view, &mut random::stream(seed, "landmarks", v));
        landmarks.append(&view.select_rows(&chosen));
    }
    landmarks
}

/// r² − chance. A constant feature has a profile of length 0, and its kernel is 0 too.
fn kernel(profiles: &Matrix, landmarks: &Matrix, chance: f32) -> Matrix {
    let landmark_lengths = landmarks.rows().map(|row| dot(row, row)).collect_vec();
    let mut kernel = profiles.dots(landmarks);
    for (correlations, profile) in kernel.rows_mut().zip(profiles.rows()) {
        let own_chance = chance * dot(profile, profile);
        for (r, length) in correlations.iter_mut().zip(&landmark_lengths) {
            *r = *r * *r - own_chance * length;
        }
    }
    kernel
}
