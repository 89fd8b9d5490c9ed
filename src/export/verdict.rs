//! What one pair's probability rests on, in plain words.

use crate::links::direct::{DirectLinks, Pair, rival_modules};
use crate::links::{Answer, Question, Scores, Status};
use crate::run::NamedLink;
use crate::table::Cell;
use crate::wording::examples;
use itertools::Itertools;

/// A source of prior odds is mentioned when it raises them at least this many times.
const NOTABLE_FACTOR: f32 = 2.0;
/// A pair with a correlation this large needs a reason for not being a link.
const NOTABLE_CORRELATION: f32 = 0.2;
/// One test that the user chose needs no allowance for others.
const CLEAR_P_VALUE: f64 = 0.05;
/// A link that keeps this share of its correlation is called unchanged.
const MOST_OF_A_LINK: f32 = 0.75;

/// `linked_neighbours` of the pair's `neighbours` in the priors are linked to the other end too.
pub fn verdict(named: &NamedLink, labels: &[Vec<String>], linked_neighbours: usize, neighbours: usize) -> String {
    let NamedLink { model, link, .. } = named;
    let [a, b] = model.ends(link).map(|(view, feature)| examples([&labels[view][feature]]));
    let answer = &model.blocks[link.block as usize].answer;
    let claim = match (link.status, model.settings.links) {
        (Status::Inferred, Question::Direct) => "are directly linked",
        (Status::Inferred, Question::Associated) => "are linked",
        (Status::Inferred, Question::Differential) => "are linked differently in the two groups",
        _ => "do not pass the false discovery rate",
    };
    let mut sentences = vec![
        format!("{a} and {b} {claim} (probability {}).", short(link.scores.probability)),
        format!("Their rank correlation over {} samples is {:.2}.", link.scores.samples, link.scores.correlation),
    ];
    if let Some((contrast, [first, second])) = model.covariates.contrast.as_ref().zip(link.group_correlations) {
        sentences
            .push(format!("It is {first:.2} in {} and {second:.2} in {}.", contrast.groups[0], contrast.groups[1]));
    }
    if named.study.are_namesakes(model.ends(link)) {
        sentences.push("They are the same feature in two views.".into());
    }
    if let Answer::Direct(links) = answer {
        sentences.extend(direct_evidence(named, labels, links));
    }
    sentences.extend(module_link(named));
    if neighbours > 0 {
        sentences
            .push(format!("{linked_neighbours} of their {neighbours} prior neighbours are linked to the other too."));
    }
    sentences.push(match named.confirming_sets().collect_vec() {
        _ if link.taught => "The run was told of this pair, so no database confirms it.".into(),
        sets if sets.is_empty() => "No database of the study knows the pair.".into(),
        sets => format!("{} of the study's databases know the pair: {}.", sets.len(), sets.join(", ")),
    });
    sentences.join(" ")
}

/// What holding the `held` features or columns fixed does to the pair's test. It starts with a space.
pub fn given(named: &NamedLink, held: &str, before: &Scores, after: &Scores) -> String {
    let is_clear = |scores: &Scores| scores.p_value().is_some_and(|p| p < CLEAR_P_VALUE);
    let share_left = after.specific_correlation / before.specific_correlation;
    let conclusion = match (is_clear(before), is_clear(after)) {
        (false, false) => "There is no clear link either way.",
        (false, true) => "That brings a link out.",
        (true, false) => "That accounts for the link, or cannot be told from it.",
        (true, true) if share_left < 0.0 => "That turns the link round.",
        (true, true) if share_left < MOST_OF_A_LINK => "That accounts for a part of the link.",
        (true, true) => "The link stands.",
    };
    let specific = match named.model.settings.links {
        Question::Associated => String::new(),
        _ => format!(
            ", and that beyond the hidden factors from {:.2} to {:.2}",
            before.specific_correlation, after.specific_correlation
        ),
    };
    format!(
        " With {held} held fixed, the correlation goes from {:.2} to {:.2}{specific} (p = {}). {conclusion}",
        before.correlation,
        after.correlation,
        p_value(after)
    )
}

fn p_value(scores: &Scores) -> String {
    short(scores.p_value().filter(|p| !p.is_nan()).unwrap_or(1.0).max(f64::MIN_POSITIVE))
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

fn direct_evidence(named: &NamedLink, labels: &[Vec<String>], links: &DirectLinks) -> Vec<String> {
    let NamedLink { study, link, .. } = named;
    let scores = link.scores;
    let (response, predictor) = links.roles.turn(link.source as usize, link.target as usize);
    let response_name = examples([&labels[links.roles.responses][response]]);
    let name = |predictor: usize| &labels[links.roles.predictors][predictor];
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
    let what = if links.is_differential() { "the correlation with the interaction" } else { "it" };
    let mut sentences = vec![format!(
        "Beyond the hidden factors{given} {what} is {:.2} (95% interval {low:.2} to {high:.2}; p = {}).",
        scores.specific_correlation,
        p_value(&scores)
    )];
    if !links.is_differential() && scores.correlation.abs() >= NOTABLE_CORRELATION && low < 0.0 && 0.0 < high {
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
        let expected = if link.taught { "an expected pair" } else { "linked in both groups together" };
        let rise = |part: f32| Some(1.0 + part / odds.base).filter(|factor| *factor >= NOTABLE_FACTOR);
        sentences.extend(rise(odds.votes).map(|factor| {
            format!("The neighbours of {response_name} in the prior network point to the same partner, which raised those odds {factor:.0} times.")
        }));
        sentences
            .extend(rise(odds.expected).map(|factor| format!("Being {expected} raised those odds {factor:.0} times.")));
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
