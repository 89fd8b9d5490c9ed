//! A run's results as tables and as GraphML.

pub mod cohorts;
pub mod enrichment;
pub mod evaluation;
pub mod explanation;
mod graphml;
pub mod mediation;
pub mod outcome;
pub mod predictions;
pub mod replication;
pub mod stories;
mod verdict;

pub use graphml::graph;

use crate::links::modules::Member;
use crate::links::{Filter, Link, Sieve};
use crate::run::{Model, NamedLink, Run, link_column_names, link_columns};
use crate::table::row;
use crate::table::{Format, Writer};
use anyhow::Result;
use std::io::Write;

/// Best first: the links that were kept, or `all` pairs.
pub fn pairs(run: &Run, all: bool, format: Format, out: &mut dyn Write) -> Result<()> {
    shortlist(run, all, &Filter::default(), format, out).map(drop)
}

/// The links or predictions that a run folder holds as text.
pub fn folder_table(run: &Run, out: &mut dyn Write) -> Result<()> {
    match run.model {
        Model::Bayrel(_) => pairs(run, false, Format::Tsv, out),
        Model::Deepimv(_) => predictions::write(run, Format::Tsv, out),
    }
}

/// Those of [`pairs`] that the filter admits. Returns how many.
pub fn shortlist(run: &Run, all: bool, filter: &Filter, format: Format, out: &mut dyn Write) -> Result<usize> {
    let model = run.bayrel()?;
    if all {
        ensure_room_for_all(run, filter, format)?;
    }
    let types = link_columns(model).map(|column| column.kind).collect();
    let mut writer = Writer::new(out, format, &link_column_names(model))?.with_types(types);
    let mut sieve = Sieve::new(&run.study, model, filter);
    let mut write = |links: &[Link]| {
        writer.write_all(&sieve.sift(links), |&&link| NamedLink { study: &run.study, model, link }.row())
    };
    if all { run.scorer()?.all_pairs(filter, write) } else { write(&model.selection.links) }?;
    writer.finish()?;
    Ok(sieve.admitted)
}

/// Refuses more pairs than the format holds, before any is written. Those that a filter leaves must be counted.
fn ensure_room_for_all(run: &Run, filter: &Filter, format: Format) -> Result<()> {
    let model = run.bayrel()?;
    let most = filter.top.map_or(u64::MAX, |top| top as u64).min(model.selection.pairs);
    if format.has_room_for(most) || *filter == (Filter { top: filter.top, ..Filter::default() }) {
        return format.ensure_room_for(most);
    }
    let mut sieve = Sieve::new(&run.study, model, filter);
    run.scorer()?.all_pairs(filter, |links| {
        sieve.sift(links);
        format.ensure_room_for(sieve.admitted as u64)
    })
}

/// One row for each member of each module.
pub fn modules(run: &Run, format: Format, out: &mut dyn Write) -> Result<()> {
    let catalogue = &run.bayrel()?.modules;
    let columns = ["module", "view", "feature", "name", "loading", "probability", "tracks"];
    let mut writer = Writer::new(out, format, &columns)?;
    for (module, number) in catalogue.modules.iter().zip(1usize..) {
        let view = &run.study.views[module.view];
        let tracks = module.tracks.as_ref().map(|tracked| &tracked.column);
        for &Member { feature, loading, probability } in &module.members {
            writer.write(row![
                number,
                &view.name,
                &view.features[feature],
                &view.names[feature],
                loading,
                probability,
                tracks
            ])?;
        }
    }
    writer.finish()
}

/// The links between modules, strongest first.
pub fn module_links(run: &Run, format: Format, out: &mut dyn Write) -> Result<()> {
    let catalogue = &run.bayrel()?.modules;
    let columns = ["source_module", "target_module", "probability", "correlation", "source_view", "target_view"];
    let mut writer = Writer::new(out, format, &columns)?;
    for link in &catalogue.links {
        let [source_view, target_view] =
            [link.source, link.target].map(|k| &run.study.views[catalogue.modules[k].view].name);
        writer.write(row![
            link.source + 1,
            link.target + 1,
            link.probability,
            link.correlation,
            source_view,
            target_view
        ])?;
    }
    writer.finish()
}

/// The features that are linked to a module as a whole.
pub fn followers(run: &Run, format: Format, out: &mut dyn Write) -> Result<()> {
    let model = run.bayrel()?;
    let columns = [
        "feature",
        "name",
        "view",
        "module",
        "module_view",
        "members",
        "probability",
        "specific_correlation",
        "of_partners",
    ];
    let mut writer = Writer::new(out, format, &columns)?;
    for follower in model.followers() {
        let view = &run.study.views[follower.view];
        let module = &model.modules.modules[follower.module];
        writer.write(row![
            &view.features[follower.feature],
            &view.names[follower.feature],
            &view.name,
            follower.module + 1,
            &run.study.views[module.view].name,
            module.members.len(),
            follower.probability,
            follower.specific_correlation,
            module.is_of_partners
        ])?;
    }
    writer.finish()
}
