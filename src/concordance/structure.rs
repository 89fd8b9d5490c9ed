//! Whether two views' principal components have anything in common.
//!
//! If the samples are paired at random, the squared correlations of k components with k others, times the samples
//! less one, sum to a chi-square with k² degrees of freedom (Pillai's trace).

use crate::numeric::{Matrix, dot};
use crate::study::Sketch;
use statrs::function::gamma::gamma_ur;

/// Both are tried: what is shared may be one strong axis, or be spread over many.
const FEW_COMPONENTS: usize = 2;
const MANY_COMPONENTS: usize = 8;
/// The chi-square needs some samples for each component.
const SAMPLES_PER_COMPONENT: usize = 8;
/// Structure is clear where the first eigenvalue is so many times the largest that noise gives.
const LEAST_OVER_NOISE: f32 = 1.5;
/// Scrambled labels then go unnoticed about once in fifty.
const LEVEL: f64 = 0.01;

pub fn is_clear_and_unshared(sketches: &[Sketch; 2]) -> bool {
    if sketches.iter().any(|sketch| sketch.scores.height() < MANY_COMPONENTS) {
        return false;
    }
    let samples = sketches[0].scores.width();
    let axes = sketches.each_ref().map(|sketch| sketch.axes(MANY_COMPONENTS.min(samples / SAMPLES_PER_COMPONENT)));
    if !sketches.iter().zip(&axes).all(|(sketch, axes)| is_clear(&sketch.scores, axes)) {
        return false;
    }
    let most = axes[0].height().min(axes[1].height());
    [FEW_COMPONENTS.min(most), most].into_iter().all(|count| {
        let correlations = axes[0].slice(0..count).dots(axes[1].slice(0..count));
        let chi_square = f64::from(dot(correlations.data(), correlations.data())) * (samples - 1) as f64;
        let degrees_of_freedom = (count * count) as f64;
        chi_square <= degrees_of_freedom || gamma_ur(degrees_of_freedom / 2.0, chi_square / 2.0) > LEVEL
    })
}

/// Noise reaches the edge of the Marchenko-Pastur law.
fn is_clear(scores: &Matrix, axes: &Matrix) -> bool {
    let Some(first) = axes.rows().next() else { return false };
    let eigenvalue: f32 = scores.rows().map(|row| dot(row, first).powi(2)).sum();
    let edge = (1.0 + (scores.height() as f32 / scores.width() as f32).sqrt()).powi(2);
    eigenvalue > LEAST_OVER_NOISE * edge
}
