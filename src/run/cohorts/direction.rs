//! Turns a cohort's view round where it runs against the others, as a screen of sensitivity does against one of resistance.
//!
//! The cohorts so far give the strongest correlations of the view with the anchor. Each sample of the next cohort then
//! gets a score, its products summed over those pairs with their signs. The scores' mean is tested against 0.

use super::features::Catalogue;
use super::member::Member;
use crate::numeric::components::{principal_axes, remove_span};
use crate::numeric::{Matrix, dot, random, stats};
use itertools::Itertools;
use std::collections::HashMap;

/// The features of the view that are compared: those that most cohorts have. It bounds the memory.
const MOST_FEATURES: usize = 400;
const MOST_ANCHOR_FEATURES: usize = 20_000;
/// So many principal components of each view are removed, since batches may relate them either way.
const COMPONENTS: usize = 3;
/// A pair weighs the square of what the cohorts so far show beyond this, since most pairs just above it are chance.
const LEAST_Z: f32 = 3.0;
/// One cohort in a thousand that shares nothing with the others is turned, which then does no harm.
const REVERSED_Z: f32 = -3.1;

/// The compared features of one cohort, in the samples that have both views. Each row has length 1, or is 0.
struct Profiles {
    of_view: Matrix,
    of_anchor: Matrix,
    samples: Vec<String>,
}

/// Sums over the cohorts so far, for each compared pair.
struct Pooled {
    /// Of the correlations times their samples.
    scores: Matrix,
    samples: Matrix,
}

pub fn turn_reversed_views(members: &mut [Member], catalogue: &Catalogue, account: &mut Vec<String>) {
    let anchor = catalogue.anchor();
    for view in (0..catalogue.views.len()).filter(|&view| view != anchor) {
        let compared = [(view, MOST_FEATURES), (anchor, MOST_ANCHOR_FEATURES)].map(|(view, most)| {
            let bearers = catalogue.bearers(view, members.iter().map(|member| &member.placing));
            let shared = (0..bearers.len()).filter(|&feature| bearers[feature] > 1);
            (view, shared.sorted_by_key(|&feature| std::cmp::Reverse(bearers[feature])).take(most).collect_vec())
        });
        let [(_, features), (_, anchor_features)] = &compared;
        let zeros = Matrix::zeros(features.len(), anchor_features.len());
        let mut pooled = Pooled { scores: zeros.clone(), samples: zeros };
        for member in members.iter_mut() {
            let Some(profiles) = Profiles::new(member, &compared) else { continue };
            let declared = [view, anchor]
                .map(|own| member.view(own).and_then(|(theirs, _)| theirs.is_opposite_of(&catalogue.views[own])));
            let [of_view, of_anchor] = declared;
            let is_reversed = match of_view {
                Some(is_opposite) => is_opposite != of_anchor.unwrap_or(false),
                None => pooled.agreement(&profiles, &member.repeated) < REVERSED_Z,
            };
            pooled.add(&profiles, if is_reversed { -1.0 } else { 1.0 });
            if is_reversed {
                let name = &catalogue.views[view].name;
                let reason = if of_view.is_some() {
                    "as the study files say"
                } else {
                    "by its data; the key high_means settles it"
                };
                account.push(format!(
                    "{}: its {name} run the other way, {reason}. They have been turned to fit the first study's.",
                    member.cohort.name
                ));
                member.cohort.reversed.push(name.clone());
                let (own, _) = member.view_mut(view).expect("it has profiles");
                own.values = own.values.map(|x| -x);
            }
        }
    }
}

impl Profiles {
    /// `compared` has the view and the anchor, each with its features.
    fn new(member: &Member, compared: &[(usize, Vec<usize>); 2]) -> Option<Self> {
        let [own, anchor] = [member.view(compared[0].0)?, member.view(compared[1].0)?];
        let samples = own.0.shared_samples(anchor.0);
        if samples.is_empty() || compared.iter().any(|(_, features)| features.is_empty()) {
            return None;
        }
        let [of_view, of_anchor] =
            [(own, &compared[0].1), (anchor, &compared[1].1)].map(|((view, positions), features)| {
                let rows: HashMap<usize, usize> = positions.iter().copied().zip(0..).collect();
                let columns = view.columns_of(&samples);
                let value = |row: usize, j: usize| {
                    rows.get(&features[row]).map_or(f32::NAN, |&own| view.values[(own, columns[j])])
                };
                beyond_components(Matrix::from_fn(features.len(), columns.len(), value))
            });
        Some(Self { of_view, of_anchor, samples: samples.into_iter().map(str::to_owned).collect() })
    }
}

fn beyond_components(values: Matrix) -> Matrix {
    /// Fewer features, or samples, for each component would lose their own signal with it.
    const LEAST_FOR_A_COMPONENT: usize = 10;
    let mut profiles = stats::into_normal_scores(values);
    profiles.update(|_, row| stats::standardise(row));
    let components = COMPONENTS.min(profiles.height().min(profiles.width()) / LEAST_FOR_A_COMPONENT);
    let axes = principal_axes(&profiles, components, &mut random::stream(0, "direction", 0));
    remove_span(&mut profiles, &axes);
    profiles.update(|_, row| stats::normalise(row));
    profiles
}

impl Pooled {
    fn add(&mut self, profiles: &Profiles, sign: f32) {
        let correlations = profiles.of_view.dots(&profiles.of_anchor);
        let samples = profiles.samples.len() as f32;
        for (scores, counts, correlations) in
            itertools::izip!(self.scores.rows_mut(), self.samples.rows_mut(), correlations.rows())
        {
            for (score, count, &correlation) in itertools::izip!(scores, counts, correlations) {
                *score += sign * samples * correlation;
                *count += samples * f32::from(correlation != 0.0);
            }
        }
    }

    /// About standard normal where the cohort shares nothing with those so far. A subject's samples are one score.
    fn agreement(&self, profiles: &Profiles, repeated: &[Vec<String>]) -> f32 {
        let beyond_chance = |row: usize, column: usize| {
            let z = self.scores[(row, column)] / self.samples[(row, column)].max(1.0).sqrt();
            (z.abs() - LEAST_Z).max(0.0).powi(2).copysign(z)
        };
        let expected =
            Matrix::from_fn(self.scores.height(), self.scores.width(), beyond_chance).times(&profiles.of_anchor);
        let of_sample = |j: usize| expected.column(j).zip(profiles.of_view.column(j)).map(|(a, b)| a * b).sum::<f32>();
        let mut scores = (0..profiles.samples.len()).map(of_sample).collect_vec();
        for ids in repeated {
            let places = ids.iter().filter_map(|id| profiles.samples.binary_search(id).ok()).collect_vec();
            let total = places.iter().map(|&j| std::mem::take(&mut scores[j])).sum();
            places.first().into_iter().for_each(|&j| scores[j] = total);
        }
        scores.iter().sum::<f32>() / dot(&scores, &scores).sqrt().max(f32::MIN_POSITIVE)
    }
}
