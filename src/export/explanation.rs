//! The evidence for one pair.

use super::verdict::verdict;
use crate::links::direct::Pair;
use crate::links::{Answer, Link, Status};
use crate::numeric::stats;
use crate::row;
use crate::run::{NamedLink, Run, link_column_names};
use crate::study::{Study, View, suggestion};
use crate::table::{Cell, Section};
use anyhow::{Result, bail};
use itertools::Itertools;

const NEIGHBOURS_SHOWN: usize = 15;
const LEAST_PROBABILITY_SHOWN: f64 = 0.01;

/// By id; failing that, by id or name in any case.
fn find(view: &View, given: &str) -> Vec<usize> {
    let alike = |i: &usize| view.features[*i].eq_ignore_ascii_case(given) || view.names[*i].eq_ignore_ascii_case(given);
    view.feature_position(given).map_or_else(|| (0..view.features.len()).filter(alike).collect(), |i| vec![i])
}

fn why_not_found(study: &Study, given: [&str; 2]) -> String {
    match given.into_iter().find(|id| study.views.iter().all(|view| find(view, id).is_empty())) {
        Some(id) => {
            let hint = suggestion(id, study.views.iter().flat_map(|view| &view.features).map(String::as_str));
            format!("the run has no feature `{id}`: {hint}")
        }
        None => format!("`{}` and `{}` are not in two views that the run linked", given[0], given[1]),
    }
}

/// The two features may be given in either order. Where views share ids, every such pair is explained.
pub fn sections<'a>(run: &'a Run, given: [&str; 2]) -> Result<Vec<Section<'a>>> {
    let (model, study) = (run.bayrel()?, &run.study);
    let matching = model.blocks.iter().enumerate().cartesian_product([given, [given[1], given[0]]]).flat_map(
        |((b, block), [first, second])| {
            let [sources, targets] =
                [(0, first), (1, second)].map(|(side, id)| find(&study.views[block.views[side]], id));
            sources.into_iter().cartesian_product(targets).map(move |pair| (b, pair))
        },
    );
    let matching = matching.unique().take(20).collect_vec();
    if matching.is_empty() {
        bail!(why_not_found(study, given));
    }
    let scorer = run.scorer()?;
    let mut pairs = Vec::new();
    let mut verdicts = Vec::new();
    let mut rivals = Vec::new();
    let mut neighbours = Vec::new();
    let mut databases = Vec::new();
    for (block, (source, target)) in matching {
        let views = model.blocks[block].views.map(|v| &study.views[v]);
        let of_source = views[0].network().neighbours(source).map(|(other, _)| (other, target)).collect_vec();
        let of_target = views[1].network().neighbours(target).map(|(other, _)| (source, other)).collect_vec();
        let links = scorer.pairs(block, &[&[(source, target)], &of_source[..], &of_target].concat());
        let (own, nearby): (Vec<Link>, Vec<Link>) =
            links.iter().partition(|link| (link.source as usize, link.target as usize) == (source, target));
        let (link, supporting) = (own[0], nearby.iter().filter(|link| link.status == Status::Inferred).collect_vec());
        let named = NamedLink { study, model, link };
        pairs.push([named.row(), row![link.scores.module_probability]].concat());
        verdicts.push(row![verdict(&named, supporting.len(), nearby.len())]);
        rivals.extend(other_partners(&named));
        for near in supporting.into_iter().take(NEIGHBOURS_SHOWN) {
            let (side, feature, of, partner) = if near.source == link.source {
                (1, near.target, target, source)
            } else {
                (0, near.source, source, target)
            };
            let (names, prior) = (
                &views[side].names,
                views[side]
                    .priors
                    .iter()
                    .filter(|prior| prior.relates(feature as usize, of))
                    .map(|prior| &prior.source),
            );
            neighbours.push(row![
                &names[feature as usize],
                &names[of],
                prior.format(", ").to_string(),
                &views[1 - side].names[partner],
                near.scores.probability,
                near.scores.correlation
            ]);
        }
        databases.extend(
            study
                .known_of(model.ends(&link))
                .map(|(set, known)| row![&set.name, &known.evidence, &known.cited, link.taught]),
        );
    }
    Ok(vec![
        Section::new("verdict", "In short", &["verdict"], verdicts),
        Section::new("pair", "The pair", &[link_column_names(), vec!["module_probability"]].concat(), pairs),
        Section::new(
            "rivals",
            "Other partners (those in the same signal are rivals; resemblance is the rank correlation with this partner)",
            &["partner", "of", "probability", "specific_correlation", "signal", "resemblance"],
            rivals,
        ),
        Section::new(
            "neighbours",
            "Prior neighbours that are linked too",
            &["neighbour", "of", "prior", "linked_to", "probability", "correlation"],
            neighbours,
        ),
        Section::new("known", "Databases that know it", &["known", "evidence", "cited", "learned_from"], databases),
    ])
}

/// Of a direct link: the response's other likely partners, and how much each resembles this one.
fn other_partners<'a>(&NamedLink { study, model, link }: &NamedLink<'a>) -> Vec<Vec<Cell<'a>>> {
    let Answer::Direct(links) = &model.blocks[link.block as usize].answer else { return Vec::new() };
    let (response, own) = links.roles.turn(link.source as usize, link.target as usize);
    let predictors = &study.views[links.roles.predictors];
    let values = predictors.normalised();
    let own_ranks = stats::ranks(values.row(own));
    let row = |pair: &Pair| {
        let (_, predictor) = links.roles.turn(pair.source, pair.target);
        let scores = pair.scores;
        (predictor != own && scores.probability >= LEAST_PROBABILITY_SHOWN).then(|| {
            row![
                &predictors.names[predictor],
                &study.views[links.roles.responses].names[response],
                scores.probability,
                scores.specific_correlation,
                scores.signal.map(|signal| signal.number),
                stats::correlation(&own_ranks, &stats::ranks(values.row(predictor))),
            ]
        })
    };
    links.of_response(response).filter_map(row).take(NEIGHBOURS_SHOWN).collect()
}
