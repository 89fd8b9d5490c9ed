//! A combined run's links, with a row for each cohort.

use crate::links::cohorts::{CohortEffect, Pooled};
use crate::links::{Filter, Link, Model, Sieve};
use crate::numeric::stats;
use crate::run::{NamedLink, Run};
use crate::table::{Cell, Format, Section, Writer, row};
use anyhow::{Result, ensure};
use itertools::Itertools;
use std::io::Write;

const COLUMNS: [&str; 20] = [
    "source",
    "target",
    "study",
    "samples",
    "specific_correlation",
    "specific_correlation_low",
    "specific_correlation_high",
    "p_value",
    "weight",
    "p_value_without",
    "reversed",
    "pooled_correlation",
    "heterogeneity",
    "survives",
    "probability",
    "status",
    "source_view",
    "target_view",
    "source_name",
    "target_name",
];
/// Those that differ between one pair's rows.
const OF_ONE_PAIR: [&str; 9] = [
    "study",
    "samples",
    "specific_correlation",
    "specific_correlation_low",
    "specific_correlation_high",
    "p_value",
    "weight",
    "p_value_without",
    "reversed",
];
/// Links whose effects are held at once.
const BATCH: usize = 100_000;

/// Best first. Returns how many links were written.
pub fn studies(run: &Run, filter: &Filter, format: Format, out: &mut dyn Write) -> Result<usize> {
    let model = run.bayrel()?;
    ensure!(model.is_combined(), "{} is the run of one study. `omilink combine` makes one of several", run.manifest.id);
    let mut writer = Writer::new(out, format, &COLUMNS)?;
    let links = Sieve::new(&run.study, model, filter).sift(&model.selection.links).into_iter().copied().collect_vec();
    for batch in links.chunks(BATCH) {
        for (&link, effects) in batch.iter().zip(model.by_cohort(&run.study, batch)?) {
            rows(&NamedLink { study: &run.study, model, link }, &effects)
                .into_iter()
                .try_for_each(|row| writer.write(row))?;
        }
    }
    writer.finish()?;
    Ok(links.len())
}

/// For `explain`. `None` unless the run is combined.
pub fn section<'a>(run: &'a Run, model: &'a Model, links: &[Link]) -> Result<Option<Section<'a>>> {
    if !model.is_combined() {
        return Ok(None);
    }
    let effects = model.by_cohort(&run.study, links)?;
    let all = links
        .iter()
        .zip(&effects)
        .flat_map(|(&link, effects)| rows(&NamedLink { study: &run.study, model, link }, effects));
    let section = Section::new("studies", "In each cohort", &COLUMNS, all);
    Ok(Some(if links.len() == 1 { section.with_columns(&OF_ONE_PAIR) } else { section }))
}

fn rows<'a>(named: &NamedLink<'a>, effects: &[CohortEffect]) -> Vec<Vec<Cell<'a>>> {
    let &NamedLink { model, link, .. } = named;
    let sources = named.source_view();
    let targets = named.target_view();
    let pooled = Pooled::new(effects);
    let pooling = link.scores.pooling;
    let row = |effect: &CohortEffect| {
        let cohort = &model.covariates.cohorts[effect.cohort as usize];
        let [low, high] = effect.interval();
        let has_others = effects.len() > 1;
        row![
            &sources.features[link.source as usize],
            &targets.features[link.target as usize],
            &cohort.name,
            effect.samples,
            effect.correlation,
            low,
            high,
            effect.p_value(),
            pooled.share_of(effect),
            has_others.then(|| stats::two_sided_tail(pooled.fixed.z_without(effect))),
            cohort.reversed.contains(&sources.name) != cohort.reversed.contains(&targets.name),
            link.scores.specific_correlation,
            pooling.filter(|_| has_others).map(|own| own.heterogeneity),
            pooling.and_then(|own| own.survives),
            link.scores.probability,
            link.status.name(),
            &sources.name,
            &targets.name,
            &sources.names[link.source as usize],
            &targets.names[link.target as usize],
        ]
    };
    effects.iter().map(row).collect()
}
