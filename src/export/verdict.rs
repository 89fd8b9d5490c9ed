//! What one pair's probability rests on, in plain words.

use crate::links::direct::{DirectLinks, Pair, rival_modules};
use crate::links::{Answer, Status};
use crate::run::NamedLink;
use crate::study::examples;
use crate::table::Cell;
use itertools::Itertools;

/// A source of prior odds is mentioned when it raises them at least this many times.
const NOTABLE_FACTOR: f32 = 2.0;
/// A pair with a correlation this large needs a reason for not being a link.
const NOTABLE_CORRELATION: f32 = 0.2;

/// `linked_neighbours` of the pair's `neighbours` in the priors are linked to the other end too.
pub fn verdict(named: &NamedLink, linked_neighbours: usize, neighbours: usize) -> String {
    let NamedLink { model, link, .. } = named;
    let [a, b] = model.ends(link).map(|(view, feature)| examples([&named.study.views[view].names[feature]]));
    let answer = &model.blocks[link.block as usize].answer;
    let claim = match (link.status, answer) {
        (Status::Inferred, Answer::Direct(_)) => "are directly linked",
        (Status::Inferred, Answer::Associated(_)) => "are linked",
        _ => "do not pass the false discovery rate",
    };
    let mut sentences = vec![
        format!("{a} and {b} {claim} (probability {}).", short(link.scores.probability)),
        format!("Their rank correlation over {} samples is {:.2}.", link.scores.samples, link.scores.correlation),
    ];
    if let Answer::Direct(links) = answer {
        sentences.extend(direct_evidence(named, links));
    }
    sentences.extend(module_link(named));
    if neighbours > 0 {
        sentences
            .push(format!("{linked_neighbours} of their {neighbours} prior neighbours are linked to the other too."));
    }
    sentences.push(match named.confirming_sets().count() {
        _ if link.taught => "The run was told of this pair, so no database confirms it.".into(),
        0 => "No database of the study knows the pair.".into(),
        sets => format!("{sets} of the study's databases know the pair."),
    });
    sentences.join(" ")
}

fn module_link(NamedLink { model, link, .. }: &NamedLink) -> Option<String> {
    let numbers = model.modules.numbers();
    let [source, target] = model.ends(link).map(|end| numbers.get(&end).copied());
    let (source, target) = source.zip(target)?;
    let linked =
        model.modules.links.iter().find(|linked| linked.source + 1 == source && linked.target + 1 == target)?;
    Some(format!("Their modules, {source} and {target}, are linked, with a correlation of {:.2}.", linked.correlation))
}

fn short(number: f64) -> String {
    Cell::from(number).short()
}

fn direct_evidence(named: &NamedLink, links: &DirectLinks) -> Vec<String> {
    let NamedLink { study, link, .. } = named;
    let scores = link.scores;
    let (response, predictor) = links.roles.turn(link.source as usize, link.target as usize);
    let response_name = examples([&study.views[links.roles.responses].names[response]]);
    let name = |predictor: usize| &study.views[links.roles.predictors].names[predictor];
    let predictor_of = |pair: &Pair| links.roles.turn(pair.source, pair.target).1;
    let others = links.of_response(response).filter(|pair| predictor_of(pair) != predictor).collect_vec();
    let signal = |pair: &Pair| pair.scores.signal.map(|signal| signal.number);
    let own_signal = scores.signal.map(|signal| signal.number);
    let rivals = others.iter().filter(|pair| own_signal.is_some() && signal(pair) == own_signal).collect_vec();
    let partners = others
        .iter()
        .filter(|pair| signal(pair).is_some() && signal(pair) != own_signal)
        .unique_by(|pair| signal(pair));
    let partners = examples(partners.map(|pair| name(predictor_of(pair))));

    let given =
        if partners.is_empty() { String::new() } else { format!(" and {response_name}'s other partners ({partners})") };
    let [low, high] = scores.interval().unwrap_or_default();
    let mut sentences = vec![format!(
        "Beyond the hidden factors{given} it is {:.2} (95% interval {low:.2} to {high:.2}; p = {}).",
        scores.specific_correlation,
        short(scores.p_value().unwrap_or(1.0).max(f64::MIN_POSITIVE))
    )];
    if scores.correlation.abs() >= NOTABLE_CORRELATION && low < 0.0 && 0.0 < high {
        sentences.push("So those account for the correlation.".into());
    }
    let features = study.views[links.roles.predictors].features.len();
    for (place, (number, module)) in rival_modules(&named.model.modules.modules, links.roles.predictors).enumerate() {
        let is_lead = links.responses[response].leads.contains(&(features + place));
        if is_lead && module.members.iter().any(|member| member.feature == predictor) {
            let member = examples([name(predictor)]);
            sentences.push(format!("{response_name} follows module {number} as a whole, to which {member} belongs."));
        }
    }
    sentences.push(format!(
        "Beforehand, about 1 pair in {:.0} was expected to be a link.",
        1.0 + links.weights.base_odds.recip()
    ));
    if let Some(odds) = links.pair(link.source as usize, link.target as usize).map(|pair| pair.prior_odds) {
        let rise = |part: f32| Some(1.0 + part / odds.base).filter(|factor| *factor >= NOTABLE_FACTOR);
        sentences.extend(rise(odds.votes).map(|factor| {
            format!("The neighbours of {response_name} in the prior network point to the same partner, which raised those odds {factor:.0} times.")
        }));
        sentences.extend(
            rise(odds.expected).map(|factor| format!("Being an expected pair raised those odds {factor:.0} times.")),
        );
    }
    match scores.signal {
        Some(signal) if !rivals.is_empty() => sentences.push(format!(
            "The data cannot tell {} from {}: one of them is the link with probability {}.",
            examples([name(predictor)]),
            examples(rivals.iter().map(|pair| name(predictor_of(pair)))),
            short(signal.probability)
        )),
        Some(_) => sentences.push("No other partner rivals it.".into()),
        None => {}
    }
    sentences
}
