//! A run's figures beside their baselines, as tables.

use crate::deepimv;
use crate::links::evaluation::{DENSITIES, NEGATIVE_ACCURACIES, recover};
use crate::links::shortlist;
use crate::row;
use crate::run::{Model, Run};
use crate::table::{Cell, Section};
use anyhow::Result;
use itertools::Itertools;

const DRIVERS_SHOWN: usize = 20;

/// `groups` names two exclusive groups of features, as (id, group).
pub fn sections<'a>(run: &'a Run, groups: &[(String, String)]) -> Result<Vec<Section<'a>>> {
    match &run.model {
        Model::Bayrel(_) => links(run, groups),
        Model::Deepimv(model) => Ok(predictions(model)),
    }
}

fn links<'a>(run: &'a Run, groups: &[(String, String)]) -> Result<Vec<Section<'a>>> {
    let scorer = run.scorer()?;
    let sets = recover(&scorer, groups)?;
    let shortlists = run.study.known.iter().flat_map(|known| {
        shortlist::figures(&scorer, known).into_iter().map(|found| {
            let shortlist::Figures { ranking, sources, first, top10, of300, chance300, calls, known_calls } = found;
            row![&known.name, ranking, sources, first, top10, of300, chance300, calls, known_calls]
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

fn predictions(model: &deepimv::Model) -> Vec<Section<'_>> {
    let assessment = &model.assessment;
    let metrics = assessment.methods[0].metrics.keys().map(String::as_str).collect_vec();
    let main = metrics[0];
    let methods = assessment
        .methods
        .iter()
        .map(|method| [row![&method.name], method.metrics.values().map(|&value| value.into()).collect()].concat());
    let counts = assessment
        .by_view_count
        .iter()
        .map(|count| row![count.views, count.samples_with_exactly, count.with_exactly, count.with_at_most]);
    let worth = model
        .views
        .iter()
        .zip(&assessment.views)
        .map(|(view, worth)| row![&view.name, worth.samples, worth.information, worth.alone, worth.loss_without]);
    let together =
        row!["(all)", assessment.labels.len(), assessment.information, assessment.methods[0].metrics[0], None::<f64>];
    let drivers = model
        .drivers(DRIVERS_SHOWN)
        .into_iter()
        .map(|(view, id, found)| row![&view.name, id, found.importance, found.slope]);
    vec![
        Section::new(
            "methods",
            format!("On {} held-out samples", assessment.labels.len()),
            &[&["method"], &metrics[..]].concat(),
            methods,
        ),
        Section::new(
            "by_view_count",
            format!(
                "By number of views ({main} of the samples that have exactly so many, and of all cut down to at most so many)"
            ),
            &["views", "samples", "with_exactly", "with_at_most"],
            counts,
        ),
        Section::new(
            "views",
            format!("What each view adds (information in nats; {main} from it alone; {main} lost without it)"),
            &["view", "samples", "information", "alone", "loss_without"],
            worth.chain([together]),
        ),
        Section::new(
            "drivers",
            "Top features (integrated gradients; a positive slope raises the prediction)",
            &["view", "feature", "importance", "slope"],
            drivers,
        ),
    ]
}
