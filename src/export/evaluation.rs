//! A run's figures beside their baselines, as tables.

use super::predictions::assessment;
use crate::links::evaluation::{DENSITIES, NEGATIVE_ACCURACIES, recover, shortlist};
use crate::run::{Model, Run};
use crate::table::row;
use crate::table::{Cell, Section};
use anyhow::Result;
use itertools::Itertools;

/// `groups` names two exclusive groups of features, as (id, group).
pub fn sections<'a>(run: &'a Run, groups: &[(String, String)]) -> Result<Vec<Section<'a>>> {
    match &run.model {
        Model::Bayrel(_) => links(run, groups),
        Model::Deepimv(model) => Ok(assessment::sections(model)),
    }
}

fn links<'a>(run: &'a Run, groups: &[(String, String)]) -> Result<Vec<Section<'a>>> {
    let scorer = run.scorer()?;
    let sets = recover(&scorer, groups)?;
    let shortlists = sets.iter().flat_map(|set| {
        set.shortlists.iter().map(|found| {
            let shortlist::Figures { ranking, sources, first, top10, of300, chance300, calls, known_calls } = *found;
            row![set.known.clone(), ranking, sources, first, top10, of300, chance300, calls, known_calls]
        })
    });
    let rankings = || {
        sets.iter()
            .flat_map(|set| set.rankings.iter().map(move |figures| (row![set.known.clone(), figures.ranking], figures)))
    };
    let columns = |more: Vec<String>| [vec!["known".into(), "ranking".into()], more].concat();
    let numbers = |values: &[f64]| values.iter().map(|&value| Cell::from(value)).collect_vec();
    let recovery = rankings().map(|(names, f)| {
        [names, numbers(&f.sensitivity), numbers(&[f.auroc, f.average_precision, f.matched_auroc])].concat()
    });
    let with_groups = rankings().filter(|(_, figures)| !figures.positive_accuracy.is_empty());
    Ok(vec![
        Section::new(
            "known",
            "Known links (those that the run was told of are left out of every figure)",
            &["known", "scored", "learned_from"],
            sets.iter().map(|set| row![set.known.clone(), set.links, set.taught]),
        ),
        Section::new(
            "shortlist",
            "The top of the list (first, top10: sources whose best partner, or one of whose ten best, is known; of300: known links \
             among the 300 best pairs, where popularity predicts chance300)",
            &["known", "ranking", "sources", "first", "top10", "of300", "chance300", "calls", "known_calls"],
            shortlists,
        ),
        Section::new(
            "recovery",
            "Recovery (sens@D: % of known links in the top D of all pairs; matched: AUROC with each feature's popularity held fixed)",
            &columns(
                DENSITIES
                    .iter()
                    .map(|density| format!("sens@{density}"))
                    .chain(["auroc", "ap", "matched"].map(String::from))
                    .collect(),
            ),
            recovery,
        ),
        Section::new(
            "exclusive_groups",
            "Positive against negative accuracy (pos@N: % of known links found while N% of the groups' triples share no link)",
            &columns(NEGATIVE_ACCURACIES.iter().map(|level| format!("pos@{:.0}", 100.0 * level)).collect()),
            with_groups.map(|(names, figures)| [names, numbers(&figures.positive_accuracy)].concat()),
        ),
    ])
}
