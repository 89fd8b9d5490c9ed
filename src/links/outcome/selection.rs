//! The features that explain an outcome together, by forward selection.

use super::frame::Frame;
use super::profile::Profile;
use super::slope::Slope;
use itertools::Itertools;
use rayon::prelude::*;

/// Each lead takes a degree of freedom, and they may take this share of all.
const MOST_SHARE_OF_DEGREES_OF_FREEDOM: f64 = 0.1;
/// Bounds the time where the samples are thousands. Causes beyond it lend their effects to what resembles them.
const MOST_LEADS: usize = 50;
/// The screen is rough where there are gaps or repeated subjects, so the next lead is the best test of so many.
const TESTED_FOR_A_LEAD: usize = 5;

pub struct Candidate {
    /// Its place among the features.
    pub feature: usize,
    pub slope: Slope,
}

/// The tests of the `most` features that fit the outcome best beyond the frame, which must be complete for it.
pub fn candidates(frame: &Frame, outcome: &Profile, features: &[Profile], most: usize) -> Vec<Candidate> {
    let fits = frame.rough_correlations(outcome, features);
    let best = (0..features.len()).k_largest_by(most, |&a, &b| fits[a].abs().total_cmp(&fits[b].abs())).collect_vec();
    let test = |feature: usize| {
        let profile = &features[feature];
        Some(Candidate { feature, slope: frame.complete_for(&[profile]).slope(outcome, profile)? })
    };
    best.into_par_iter().filter_map(test).collect()
}

/// Places among the `features`, in the order in which they were chosen.
pub fn leads(frame: &Frame, outcome: &Profile, features: &[Profile]) -> Vec<usize> {
    let most = MOST_LEADS.min((MOST_SHARE_OF_DEGREES_OF_FREEDOM * frame.degrees_of_freedom()) as usize);
    // About one feature passes by chance, which costs little. A real one that is missed lends its effect to others.
    let most_p_value = (features.len() as f64).recip();
    let mut frame = frame.clone();
    let mut leads = Vec::new();
    while leads.len() < most {
        let tested = candidates(&frame, outcome, features, TESTED_FOR_A_LEAD).into_iter();
        let best = tested.min_by(|a, b| a.slope.p_value().total_cmp(&b.slope.p_value()));
        let Some(best) = best.filter(|best| best.slope.p_value() <= most_p_value) else { break };
        leads.push(best.feature);
        frame = frame.holding(&[&features[best.feature]]);
    }
    leads
}
