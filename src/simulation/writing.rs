//! Writes a simulated study as the files that a user would have.

use super::Simulated;
use crate::files;
use crate::study::{KnownSet, Relations, Study, View};
use crate::table::row;
use crate::table::{Cell, Format, Writer};
use anyhow::Result;
use itertools::Itertools;
use std::fmt::Write;
use std::path::{Path, PathBuf};

impl Simulated {
    /// Writes the tables and the study file, whose path it returns.
    pub fn write(&self, folder: &Path) -> Result<PathBuf> {
        let Study { name, views, samples, known, plan, .. } = &self.study;
        let table = |file: &str, columns: &[&str], rows: &mut dyn Iterator<Item = Vec<Cell>>| {
            files::write_whole(&folder.join(file), |out| {
                let mut writer = Writer::new(out, Format::Tsv, columns)?;
                for row in rows {
                    writer.write(row)?;
                }
                writer.finish()
            })
        };
        files::create_folder(folder)?;
        let mut text = format!(
            "# Simulated data with planted links: none of it is biology.\nname = {}\nsamples = \"samples.tsv\"\n",
            toml::Value::from(name.as_str())
        );
        let columns = std::iter::once("id").chain(samples.columns.keys().map(String::as_str)).collect_vec();
        let mut rows = samples.ids.iter().enumerate().map(|(s, id)| {
            [row![id], samples.columns.values().map(|values| values[s].clone().into()).collect()].concat()
        });
        table("samples.tsv", &columns, &mut rows)?;
        for View { name, entity, features, samples, values, priors, .. } in views {
            let columns = std::iter::once("id").chain(samples.iter().map(String::as_str)).collect_vec();
            let mut rows = features.iter().zip(values.rows()).map(|(id, row)| {
                std::iter::once(id.into()).chain(row.iter().map(|&x| (!x.is_nan()).then_some(x).into())).collect()
            });
            table(&format!("{name}.tsv"), &columns, &mut rows)?;
            write!(text, "\n[views.{name}]\nentity = \"{}\"\nfile = \"{name}.tsv\"\n", entity.label())?;
            if let Some(prior) = priors.first() {
                writeln!(text, "priors = [{{ kind = \"{}\", file = \"{}\" }}]", prior.kind(), prior.source)?;
                match &prior.relations {
                    Relations::Mechanism(members) => table(
                        &prior.source,
                        &["drug", "mechanism"],
                        &mut members.iter().map(|m| row![&features[m.feature], &m.class]),
                    ),
                    Relations::Regulation(edges) | Relations::Similarity(edges) => table(
                        &prior.source,
                        &["source", "target", "weight"],
                        &mut edges.iter().map(|e| row![&features[e.source], &features[e.target], e.weight]),
                    ),
                }?;
            }
        }
        for KnownSet { name, views: ends, links } in known {
            let [a, b] = ends.map(|v| &views[v]);
            let mut rows =
                links.iter().map(|link| row![&a.features[link.source], &b.features[link.target], &link.evidence]);
            table(&format!("{name}.tsv"), &["source", "target", "evidence"], &mut rows)?;
            write!(text, "\n[known.{name}]\nbetween = [\"{}\", \"{}\"]\nfile = \"{name}.tsv\"\n", a.name, b.name)?;
        }
        for (heading, options) in plan
            .bayrel
            .iter()
            .map(|options| ("[bayrel]", options))
            .chain(plan.deepimv.iter().map(|options| ("[[deepimv]]", options)))
        {
            write!(text, "\n{heading}\n{}", toml::to_string(options)?)?;
        }
        files::write_bytes(&folder.join("study.toml"), text)?;
        Ok(folder.join("study.toml"))
    }
}
