//! Commands that read one run.

use super::args::ExportCommand;
use super::{console, runs};
use crate::export::{self, evaluation, explanation};
use crate::reading::read_pairs;
use crate::row;
use crate::table::{Format, Section};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};

pub fn evaluate(given: &str, groups: Option<&Path>, format: Format) -> Result<()> {
    let (run, _) = runs::open(given)?;
    let named = groups.map(read_pairs).transpose()?;
    let sections = evaluation::sections(&run, named.as_ref().unwrap_or(&run.study.plan.exclusive_groups))?;
    ensure!(
        !sections[0].rows.is_empty(),
        "the study has no known links between the views of this run. Add a [known.NAME] table and train again"
    );
    let has_groups = sections.iter().any(|section| section.key == "exclusive_groups" && !section.rows.is_empty());
    ensure!(groups.is_none() || has_groups, "the ids of --groups are not features of the first view of any known set");
    console::print_sections(&sections, format)
}

pub fn explain(given: &str, features: [&str; 2], format: Format) -> Result<()> {
    let (run, _) = runs::open(given)?;
    let mut sections = explanation::sections(&run, features)?;
    if format == Format::Table {
        let verdicts = sections.remove(0);
        verdicts.rows.iter().try_for_each(|row| console::print(&row[0].short()))?;
        console::print("")?;
        // One pair reads better down the page than across it.
        let pair = &sections[0];
        let rows = pair
            .columns
            .iter()
            .enumerate()
            .map(|(j, name)| [row![name.clone()], pair.rows.iter().map(|row| row[j].clone()).collect()].concat());
        let mut rows: Vec<_> = rows.collect();
        let header: Vec<String> = rows.remove(0).iter().map(|cell| cell.short()).collect();
        sections[0] = Section::new(pair.key, pair.title.clone(), &header, rows);
    }
    console::print_sections(&sections, format)
}

pub fn report(given: &str, out: Option<PathBuf>) -> Result<()> {
    let (run, folder) = runs::open(given)?;
    let path = out.unwrap_or_else(|| folder.join("report.html"));
    crate::report::write(&run, &path)?;
    console::print(&path.to_string_lossy())
}

pub fn export(command: &ExportCommand, format: Format) -> Result<()> {
    let out = &mut console::out_as(format)?;
    match command {
        ExportCommand::Pairs { run, all } => export::pairs(&runs::open(run)?.0, *all, format, out),
        ExportCommand::Modules { run } => export::modules(&runs::open(run)?.0, format, out),
        ExportCommand::ModuleLinks { run } => export::module_links(&runs::open(run)?.0, format, out),
        ExportCommand::Predictions { run } => export::predictions::write(&runs::open(run)?.0, format, out),
        ExportCommand::Graph { run } => export::graph(&runs::open(run)?.0, out),
    }
}
