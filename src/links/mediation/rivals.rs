//! The features that explain an outcome, by forward selection. A mediator has to stand beyond them: metabolites
//! vary together, and one that acts would otherwise lend its second step to all that resemble it.

use crate::links::outcome::frame::Frame;
use crate::links::outcome::profile::Profile;
use crate::numeric::components::remove_axis;
use crate::numeric::{dot, stats};
use itertools::Itertools;
use rayon::prelude::*;

/// Each rival takes a degree of freedom, and they may take this share of all.
const MOST_SHARE_OF_DEGREES_OF_FREEDOM: f64 = 0.1;
/// Bounds the time where the samples are thousands.
const MOST_RIVALS: usize = 30;

/// Places among the `candidates`. The frame must be complete for the `outcome`.
pub fn select(frame: &Frame, outcome: &Profile, candidates: &[Profile]) -> Vec<usize> {
    let most = MOST_RIVALS.min((MOST_SHARE_OF_DEGREES_OF_FREEDOM * frame.degrees_of_freedom()) as usize);
    // About one feature passes by chance, which costs little. A real one that is missed makes false mediators.
    let most_p_value = (candidates.len() as f64).recip();
    let Some(target) = frame.direction(outcome) else { return Vec::new() };
    let with_direction = |(place, profile)| Some((place, frame.direction(profile)?));
    let mut open: Vec<(usize, Vec<f32>)> = candidates.par_iter().enumerate().filter_map(with_direction).collect();
    let mut frame = frame.clone();
    let mut chosen = Vec::new();
    while chosen.len() < most {
        let fits = open.iter().map(|(_, direction)| dot(direction, &target).abs());
        let Some(best) = fits.position_max_by(f32::total_cmp) else { break };
        let (place, axis) = open.swap_remove(best);
        let candidate = &candidates[place];
        let slope = frame.complete_for(&[candidate]).slope(outcome, candidate);
        if slope.is_none_or(|slope| slope.p_value() > most_p_value) {
            break;
        }
        chosen.push(place);
        frame = frame.holding(&[candidate]);
        open.par_iter_mut().for_each(|(_, direction)| {
            remove_axis(direction, &axis);
            stats::normalise(direction);
        });
    }
    chosen
}
