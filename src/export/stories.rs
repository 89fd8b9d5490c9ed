//! A run's paths, chains and verdicts as tables. The columns are those of the saved queries.

use crate::paths::chains;
use crate::paths::judge::known_pairs;
use crate::paths::network::Network;
use crate::paths::targets::stories;
use crate::run::{NamedLink, Run, link_column_names};
use crate::table::{Cell, Format, Writer, row};
use anyhow::Result;
use std::io::Write;

/// For each marker of each drug, the best paths to its known targets.
pub fn paths(run: &Run, format: Format, out: &mut dyn Write) -> Result<()> {
    let network = Network::new(&run.study, run.bayrel()?);
    let columns =
        ["drug", "gene", "target", "sentence", "steps", "weight", "chance", "better_than_chance", "probability"];
    let mut writer = Writer::new(out, format, &columns)?;
    for story in stories(&network) {
        let (view, drug) = story.drug;
        let path = story.path.as_ref();
        writer.write(row![
            &run.study.views[view].features[drug],
            network.id(story.marker),
            path.and_then(|path| path.nodes.last()).map(|&target| network.id(target)),
            story.sentence(&network),
            path.map(|path| path.nodes.len() - 1),
            path.map(|path| path.weight),
            path.map(|path| path.chance),
            path.is_some_and(|path| path.is_better_than_chance()),
            story.probability
        ])?;
    }
    writer.finish()
}

pub fn chains(run: &Run, format: Format, out: &mut dyn Write) -> Result<()> {
    let views = &run.study.views;
    let columns = [
        "first",
        "first_view",
        "middle",
        "middle_view",
        "last",
        "last_view",
        "middle_explains",
        "correlation",
        "partial_correlation",
        "p_value",
        "samples",
        "first_correlation",
        "last_correlation",
        "first_name",
        "middle_name",
        "last_name",
    ];
    let mut writer = Writer::new(out, format, &columns)?;
    for chain in chains::chains(&run.study, run.bayrel()?)? {
        let mut cells = Vec::new();
        for (view, feature) in chain.features() {
            cells.extend(row![&views[view].features[feature], &views[view].name]);
        }
        cells.extend(row![
            chain.explains(),
            chain.test.map(|test| test.correlation),
            chain.test.map(|test| test.partial_correlation),
            chain.test.map(|test| test.p_value()),
            chain.samples
        ]);
        cells.extend(chain.arms.map(|arm| Cell::from(arm.link.scores.correlation)));
        cells.extend(chain.features().map(|(view, feature)| Cell::from(&views[view].names[feature])));
        writer.write(cells)?;
    }
    writer.finish()
}

/// Each known pair with the columns of a link, and what became of it.
pub fn verdicts(run: &Run, format: Format, out: &mut dyn Write) -> Result<()> {
    let model = run.bayrel()?;
    let labels = run.study.labels();
    let mut writer = Writer::new(out, format, &[link_column_names(model), vec!["verdict", "reason"]].concat())?;
    for (link, verdict) in known_pairs(run)? {
        let numbers = NamedLink { study: &run.study, model, link }.row();
        writer.write([numbers, row![verdict.name(), format!("They {}.", verdict.words(model, &labels))]].concat())?;
    }
    writer.finish()
}
