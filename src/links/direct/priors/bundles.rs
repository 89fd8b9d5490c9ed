//! One predictor with dozens of partners that vary together beyond it, as a miRNA with the genes of its chromosome
//! arm. It measures what they share, so it is one finding, and says nothing of further responses.

use super::evidence::Evidence;
use crate::numeric::{Matrix, dot, stats};
use itertools::Itertools;
use std::cell::LazyCell;
use std::collections::BTreeMap;

/// Fewer partners are a list that a biologist can read.
const LEAST_PARTNERS: usize = 20;
/// Partners vary together if their residuals correlate this much on average, and so many standard errors above 0.
/// The true targets of a regulator share nothing beyond it.
const LEAST_MEAN_CORRELATION: f32 = 0.04;
const LEAST_Z: f32 = 4.0;
/// A partner with less than this share of that mean is the predictor's own, as a miRNA's host gene is.
const LEAST_SHARE_OF_MEAN: f32 = 0.25;
/// A hidden factor is the partners' own if it explains so many times more of them than of the average response.
const LEAST_CONCENTRATION: f32 = 5.0;

pub struct Bundle {
    pub predictor: usize,
    pub responses: Vec<usize>,
}

struct Partner {
    response: usize,
    sign: f32,
}

/// `loadings` gives the responses' correlations with the hidden factors.
pub fn find(evidence: &Evidence, loadings: impl FnOnce() -> Matrix) -> Vec<Bundle> {
    let loadings = LazyCell::new(loadings);
    let mut partners = BTreeMap::<usize, Vec<Partner>>::new();
    for (response, findings) in evidence.findings.iter().enumerate() {
        for (&predictor, finding) in findings.iter().filter(|(_, finding)| finding.probability > 0.5) {
            partners.entry(predictor).or_default().push(Partner { response, sign: finding.test.z.signum() });
        }
    }
    let many = partners.into_iter().filter(|(_, partners)| partners.len() >= LEAST_PARTNERS);
    many.filter_map(|(predictor, partners)| {
        Some(Bundle { predictor, responses: varying_together(evidence, &loadings, &partners)? })
    })
    .collect()
}

/// Each partner's mean correlation with the others through hidden factors of their own. The residuals have lost that.
fn through_own_factors(loadings: &Matrix, partners: &[Partner]) -> Vec<f32> {
    let mut correlations = vec![0.0; partners.len()];
    for factor in 0..loadings.width() {
        let signed = partners.iter().map(|partner| partner.sign * loadings[(partner.response, factor)]).collect_vec();
        let mean = stats::mean(signed.iter().copied());
        if mean * mean > LEAST_CONCENTRATION * stats::mean(loadings.column(factor).map(|loading| loading * loading)) {
            correlations.iter_mut().zip(signed).for_each(|(correlation, loading)| *correlation += loading * mean);
        }
    }
    correlations
}

fn varying_together(evidence: &Evidence, loadings: &Matrix, partners: &[Partner]) -> Option<Vec<usize>> {
    let coordinates = evidence.residual(partners[0].response).len();
    let mut sum = vec![0.0; coordinates];
    for partner in partners {
        sum.iter_mut().zip(evidence.residual(partner.response)).for_each(|(sum, x)| *sum += partner.sign * x);
    }
    let others = (partners.len() - 1) as f32;
    let with_others =
        |partner: &Partner| (partner.sign * dot(evidence.residual(partner.response), &sum) - 1.0) / others;
    let mut correlations = through_own_factors(loadings, partners);
    correlations.iter_mut().zip(partners).for_each(|(correlation, partner)| *correlation += with_others(partner));
    let mean = correlations.iter().sum::<f32>() / partners.len() as f32;
    let pairs = partners.len() as f32 * others / 2.0;
    if mean < LEAST_MEAN_CORRELATION.max(LEAST_Z / (pairs * coordinates as f32).sqrt()) {
        return None;
    }
    let together = partners.iter().zip(correlations).filter(|(_, own)| *own >= LEAST_SHARE_OF_MEAN * mean);
    Some(together.map(|(partner, _)| partner.response).collect())
}
