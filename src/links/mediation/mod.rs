//! Whether a link's one end acts on an outcome through the other.
//!
//! Each link is a [`Triple`] of an exposure, a mediator and the outcome. It is no mediation if either step is absent,
//! or both, so its p-value is the larger of the two steps', which is valid in all three cases. Two more things can
//! make it false, and its q-value allows for both:
//! - the mediator only resembles another feature that acts on the outcome, so it is also tested beyond its rivals:
//!   the features of both views that forward selection takes to explain the outcome;
//! - the link is itself a chance find. It was chosen for its first step, whose p-value cannot show that.
//!
//! Time: O(links × samples × covariates), after one pass over both views for each rival.

mod product;
mod triple;

pub use triple::Triple;

use super::design::Design;
use super::direct::{Reason, Roles};
use super::outcome::Outcome;
use super::outcome::frame::Frame;
use super::outcome::profile::{Profile, Response, profiles};
use super::outcome::selection;
use super::{Answer, Block, Covariates, Link, Model, Status};
use crate::numeric::stats;
use crate::study::Study;
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

/// A feature, as (view, feature).
type Feature = (usize, usize);

pub struct Mediation {
    /// Of the link in its run, from 1.
    pub rank: usize,
    pub link: Link,
    pub exposure: Feature,
    pub mediator: Feature,
    /// `None` where the samples that have all three are too few.
    pub test: Option<Test>,
}

pub struct Test {
    pub triple: Triple,
    /// The one of [`Outcome::contrasts`] with the clearest second step.
    pub contrast: usize,
    /// Of the three alone.
    pub p_value: f64,
    /// Of the second step, beyond the rivals.
    pub specific_p_value: f64,
    pub q_value: f64,
    /// What the q-value would be without the rivals.
    pub plain_q_value: f64,
}

pub struct Mediations {
    /// One for each inferred link, best first.
    pub links: Vec<Mediation>,
    /// Of each pair of views that has links. The predictors are the exposures.
    pub roles: Vec<Roles>,
    /// The features that were held fixed in `specific_p_value`.
    pub rivals: Vec<Feature>,
}

/// `exposures` is a view whose features are to be the exposures of all their links.
pub fn of_links(outcome: &Outcome, model: &Model, exposures: Option<usize>) -> Result<Mediations> {
    let mut all = Mediations { links: Vec::new(), roles: Vec::new(), rivals: Vec::new() };
    for (place, block) in model.blocks.iter().enumerate() {
        let ranked = (1..).zip(&model.selection.links);
        let inferred = ranked.filter(|(_, link)| link.block as usize == place && link.status == Status::Inferred);
        let roles = roles(&outcome.study, model, block, exposures);
        let untested = |(rank, &link): (usize, &Link)| {
            let [source, target] = model.ends(&link);
            let (mediator, exposure) = roles.turn(source, target);
            Mediation { rank, link, exposure, mediator, test: None }
        };
        let mut links = inferred.map(untested).collect_vec();
        if !links.is_empty() {
            all.rivals.extend(test_links(outcome, block.views, &mut links)?);
            all.roles.push(roles);
            all.links.extend(links);
        }
    }
    all.rivals = all.rivals.into_iter().unique().collect();
    add_q_values(&mut all.links);
    let order = |own: &Mediation| own.test.as_ref().map(|test| [test.q_value, test.p_value]).unwrap_or([f64::MAX; 2]);
    all.links.sort_by(|a, b| order(a).partial_cmp(&order(b)).expect("no p-value is NaN"));
    Ok(all)
}

fn roles(study: &Study, model: &Model, block: &Block, exposures: Option<usize>) -> Roles {
    let [first, second] = block.views;
    match (exposures.filter(|view| block.views.contains(view)), &block.answer) {
        (Some(predictors), _) => {
            let responses = if predictors == first { second } else { first };
            Roles { responses, predictors, reason: Reason::Setting }
        }
        (None, Answer::Direct(links)) => links.roles,
        (None, Answer::Associated(_) | Answer::Pooled(_)) => {
            Roles::choose(study, block.views, &model.settings.responses)
        }
    }
}

/// Tests the links of one pair of views, and returns their rivals.
fn test_links(outcome: &Outcome, views: [usize; 2], links: &mut [Mediation]) -> Result<Vec<Feature>> {
    let design = Design::new(&outcome.study, views, &outcome.covariates)?;
    let mut features = Vec::new();
    let mut all_profiles = Vec::new();
    for view in views {
        let own = profiles(&outcome.study, view, &outcome.covariates, &design.samples)?;
        features.extend((0..own.len()).map(|feature| (view, feature)));
        all_profiles.extend(own);
    }
    let profile = |feature: Feature| &all_profiles[features.binary_search(&feature).expect("it is of these views")];
    let responses = outcome.responses(&design.samples)?;
    let frame = Frame::new(&design).complete_for(&[&responses[0].profile]);
    let rivals_of = |response: &Response| {
        selection::leads(&frame, &response.profile, &all_profiles)
            .into_iter()
            .map(|place| features[place])
            .collect_vec()
    };
    let rivals = responses.iter().map(rivals_of).collect_vec();

    let test = |exposure: Feature, mediator: Feature| {
        let [x, m] = [exposure, mediator].map(profile);
        let frame = frame.complete_for(&[x, m]);
        let fitted = responses.iter().enumerate();
        let fitted = fitted.filter_map(|(contrast, response)| Some((contrast, Triple::fit(&frame, x, m, response)?)));
        let (contrast, triple) = fitted.min_by(|(_, a), (_, b)| a.second.p_value().total_cmp(&b.second.p_value()))?;
        let others = rivals[contrast].iter().filter(|&&rival| rival != exposure && rival != mediator);
        let held: Vec<&Profile> = others.map(|&rival| profile(rival)).chain([x]).collect();
        // A step that turns round beyond the rivals is no evidence for the first sign.
        let specific = frame.holding(&held).effect(&responses[contrast], m);
        let specific = specific.filter(|slope| slope.estimate * triple.second.estimate > 0.0);
        // Bonferroni's correction, for having chosen among the contrasts.
        let corrected = |p_value: f64| (p_value * responses.len() as f64).min(1.0);
        Some(Test {
            contrast,
            p_value: triple.first.p_value().max(corrected(triple.second.p_value())),
            specific_p_value: corrected(specific.map_or(1.0, |slope| slope.p_value())),
            q_value: 1.0,
            plain_q_value: 1.0,
            triple,
        })
    };
    links.par_iter_mut().for_each(|link| link.test = test(link.exposure, link.mediator));
    Ok(rivals.concat())
}

/// By Benjamini and Hochberg, with the chance added that the link itself is false.
fn add_q_values(links: &mut [Mediation]) {
    let tested = links.iter_mut().filter_map(|own| Some((own.test.as_mut()?, own.link.scores.probability)));
    let tested = tested.collect_vec();
    let adjusted = |p_value: fn(&Test) -> f64| {
        stats::benjamini_hochberg(&tested.iter().map(|(test, _)| p_value(test)).collect_vec())
    };
    let plain = adjusted(|test| test.p_value);
    let specific = adjusted(|test| test.p_value.max(test.specific_p_value));
    for ((test, probability), plain, specific) in itertools::izip!(tested, plain, specific) {
        test.plain_q_value = (plain + (1.0 - probability)).min(1.0);
        test.q_value = (specific + (1.0 - probability)).min(1.0);
    }
}

/// One triple with a sample column for its outcome, for each contrast.
pub fn of_column(outcome: &Outcome, exposure: Feature, mediator: Feature) -> Result<Vec<Option<Triple>>> {
    let Outcome { study, covariates, .. } = outcome;
    let design = Design::new(study, [exposure.0, mediator.0], covariates)?;
    let [x, m] = [exposure, mediator].map(|feature| one_profile(study, feature, covariates, &design));
    let (x, m) = (x?, m?);
    let triple = |response: &Response| {
        Triple::fit(&Frame::new(&design).complete_for(&[&x, &m, &response.profile]), &x, &m, response)
    };
    Ok(outcome.responses(&design.samples)?.iter().map(triple).collect())
}

/// One triple of an exposure, a mediator and an outcome that are all features.
pub fn of_features(study: &Study, covariates: &Covariates, features: [Feature; 3]) -> Result<Option<Triple>> {
    let [(first_view, _), _, (last_view, _)] = features;
    let design = Design::new(study, [first_view, last_view], covariates)?;
    let [x, m, y] = features.map(|feature| one_profile(study, feature, covariates, &design));
    let (x, m, y) = (x?, m?, y?);
    let frame = Frame::new(&design).complete_for(&[&x, &m, &y]);
    Ok(Triple::fit(&frame, &x, &m, &Response { profile: y, follow_up: None }))
}

fn one_profile(study: &Study, (view, feature): Feature, covariates: &Covariates, design: &Design) -> Result<Profile> {
    Ok(profiles(study, view, covariates, &design.samples)?.swap_remove(feature))
}
