//! One predictor with dozens of partners that vary together beyond it, as a miRNA with the genes of its chromosome
//! arm. It measures what they share, so it is one finding, and says nothing of further responses.

use super::evidence::Evidence;
use crate::bayrel::relational::knob;
use crate::numeric::stats;
use itertools::Itertools;
use std::collections::BTreeMap;

/// Fewer partners are a list that a biologist can read, such as the drugs that share a marker.
const LEAST_PARTNERS: usize = 20;
/// A partner's noise correlates this much with the median other one's, if they share more than the predictor.
const LEAST_MEDIAN_CORRELATION: f32 = 0.05;
/// Each is compared with so many others, which bounds the time.
const MOST_COMPARED: usize = 48;

pub struct Bundle {
    pub predictor: usize,
    pub responses: Vec<usize>,
}

pub fn find(evidence: &Evidence) -> Vec<Bundle> {
    let mut partners = BTreeMap::<usize, Vec<(usize, f32)>>::new();
    for (response, findings) in evidence.findings.iter().enumerate() {
        for (&predictor, finding) in findings.iter().filter(|(_, finding)| finding.probability > 0.5) {
            partners.entry(predictor).or_default().push((response, finding.test.z.signum()));
        }
    }
    let mut bundles = Vec::new();
    for (predictor, partners) in partners.into_iter().filter(|(_, partners)| partners.len() >= LEAST_PARTNERS / 2) {
        let compared = partners.iter().step_by(partners.len().div_ceil(MOST_COMPARED)).collect_vec();
        let median_correlation = |&(response, sign): &(usize, f32)| {
            let others = compared.iter().filter(|(other, _)| *other != response);
            stats::quantile(others.map(|&&(other, its_sign)| sign * its_sign * evidence.noise_correlation(response, other)), 0.5)
        };
        if knob("DEBUG", 0.0) > 0.0 {
            let all = partners.iter().map(median_correlation).collect_vec();
            eprintln!("hub {predictor}: {} {:.3?}", all.len(), [0.1, 0.5, 0.9].map(|q| stats::quantile(all.clone(), q)));
        }
        let together = partners.iter().filter(|partner| median_correlation(partner) > LEAST_MEDIAN_CORRELATION);
        let responses = together.map(|&(response, _)| response).collect_vec();
        if responses.len() >= LEAST_PARTNERS {
            bundles.push(Bundle { predictor, responses });
        }
    }
    bundles
}
