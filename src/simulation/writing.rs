//! Writes a simulated study as the files that a user would have.

use super::Simulated;
use crate::files;
use crate::study::{KnownSet, Prior, Relations, Samples, Study, View};
use crate::table::row;
use crate::table::{Cell, Format, Writer};
use anyhow::Result;
use itertools::Itertools;
use std::fmt::Write;
use std::path::{Path, PathBuf};

impl Simulated {
    /// Writes the tables and the study file, whose path it returns.
    pub fn write(&self, folder: &Path) -> Result<PathBuf> {
        let study = &self.study;
        files::create_folder(folder)?;
        write_samples(&study.samples, folder)?;
        for view in &study.views {
            write_view(view, folder)?;
            if let Some(prior) = view.priors.first() {
                write_prior(prior, &view.features, folder)?;
            }
        }
        for known in &study.known {
            write_known(known, &study.views, folder)?;
        }
        let path = folder.join("study.toml");
        files::write_bytes(&path, study_file(study)?)?;
        Ok(path)
    }
}

fn study_file(study: &Study) -> Result<String> {
    let mut text = format!(
        "# Simulated data with planted links: none of it is biology.\nname = {}\nsamples = \"samples.tsv\"\n",
        toml::Value::from(study.name.as_str())
    );
    for View { name, entity, priors, .. } in &study.views {
        write!(text, "\n[views.{name}]\nentity = \"{}\"\nfile = \"{name}.tsv\"\n", entity.label())?;
        if let Some(prior) = priors.first() {
            writeln!(text, "priors = [{{ kind = \"{}\", file = \"{}\" }}]", prior.kind(), prior.source)?;
        }
    }
    for KnownSet { name, views, .. } in &study.known {
        let [first, second] = views.map(|view| &study.views[view].name);
        write!(text, "\n[known.{name}]\nbetween = [\"{first}\", \"{second}\"]\nfile = \"{name}.tsv\"\n")?;
    }
    if let Some(options) = &study.plan.bayrel {
        write!(text, "\n[bayrel]\n{}", toml::to_string(options)?)?;
    }
    for options in &study.plan.deepimv {
        write!(text, "\n[[deepimv]]\n{}", toml::to_string(options)?)?;
    }
    Ok(text)
}

fn write_table<'a>(path: &Path, columns: &[&str], rows: impl Iterator<Item = Vec<Cell<'a>>>) -> Result<()> {
    files::write_whole(path, |out| {
        let mut writer = Writer::new(out, Format::Tsv, columns)?;
        for row in rows {
            writer.write(row)?;
        }
        writer.finish()
    })
}

fn write_samples(samples: &Samples, folder: &Path) -> Result<()> {
    let columns = std::iter::once("id").chain(samples.columns.keys().map(String::as_str)).collect_vec();
    let rows = samples.ids.iter().enumerate().map(|(s, id)| {
        let mut row = row![id];
        row.extend(samples.columns.values().map(|values| Cell::from(values[s].clone())));
        row
    });
    write_table(&folder.join("samples.tsv"), &columns, rows)
}

fn write_view(view: &View, folder: &Path) -> Result<()> {
    let columns = std::iter::once("id").chain(view.samples.iter().map(String::as_str)).collect_vec();
    let rows = view.features.iter().zip(view.values.rows()).map(|(id, values)| {
        let cells = values.iter().map(|&x| Cell::from(if x.is_nan() { None } else { Some(x) }));
        std::iter::once(Cell::from(id)).chain(cells).collect()
    });
    write_table(&folder.join(format!("{}.tsv", view.name)), &columns, rows)
}

fn write_prior(prior: &Prior, features: &[String], folder: &Path) -> Result<()> {
    let path = folder.join(&prior.source);
    match &prior.relations {
        Relations::Mechanism(members) => {
            let rows = members.iter().map(|member| row![&features[member.feature], &member.class]);
            write_table(&path, &["drug", "mechanism"], rows)
        }
        Relations::Regulation(edges) | Relations::Similarity(edges) => {
            let rows = edges.iter().map(|edge| row![&features[edge.source], &features[edge.target], edge.weight]);
            write_table(&path, &["source", "target", "weight"], rows)
        }
    }
}

fn write_known(known: &KnownSet, views: &[View], folder: &Path) -> Result<()> {
    let [sources, targets] = known.views.map(|view| &views[view].features);
    let rows = known.links.iter().map(|link| row![&sources[link.source], &targets[link.target], &link.evidence]);
    write_table(&folder.join(format!("{}.tsv", known.name)), &["source", "target", "evidence"], rows)
}
