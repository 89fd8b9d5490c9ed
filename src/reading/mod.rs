//! From a study file and the files that it names to a [`Study`].
//!
//! Each file is parsed alone. [`alignment`] then settles, from what joins the other files, which ids are samples.
//! Only then are views built, and priors and known links matched to their features.

mod aliases;
mod alignment;
mod annotations;
pub mod beside;
mod column_types;
mod draft;
mod file;
mod id_columns;
mod ids;
mod joins;
mod known;
mod looks;
pub mod lookup;
mod many_files;
mod names;
mod orientation;
mod priors;
mod renaming;
mod roster;
mod sample_ids;
mod sample_table;
mod samples;
mod spec;
mod taxa;
mod view_file;
mod views;

pub use draft::{Draft, draft};
pub use file::read_pairs;
pub use ids::match_features;
pub use known::read_known_file;
pub use spec::with_suggestion;

use crate::study::{Options, Plan, Study};
use aliases::Aliases;
use anyhow::{Context, Result};
use column_types::Typing;
use rayon::prelude::*;
use roster::Roster;
use sample_table::TableFile;
use serde_json::Value;
use spec::StudySpec;
use std::path::Path;
use view_file::ViewFile;

pub fn read_study(path: &Path) -> Result<Study> {
    let spec = StudySpec::read(path)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let typing = Typing::of(&spec);
    let tables = spec.samples.iter().map(|table| TableFile::open(folder, table)).collect::<Result<Vec<_>>>()?;
    let view_specs: Vec<_> = spec.views.iter().collect();
    let files: Vec<_> = view_specs.par_iter().map(|(name, view)| ViewFile::open(folder, name, view)).collect();
    let mut files = files.into_iter().collect::<Result<Vec<_>>>()?;
    let mut tables = alignment::align(&mut files, tables, &typing)?;

    let mut study = Study { name: spec.name.clone(), ..Study::default() };
    let mut roster = Roster::from_tables(&tables);
    let mut aliases_of_views = Vec::new();
    let mut embedded = Vec::new();
    for mut file in files {
        let built = views::build(folder, &mut file, &mut roster).with_context(|| file.spec.file.clone())?;
        let mut view = built.view;
        embedded.push(samples::Embedded { annotations: built.about_samples, input: study.inputs.len() });
        study.inputs.push(file.input);
        if !built.is_summed {
            study.inputs.extend(names::read(folder, &file.spec, &mut view)?);
        }
        let mut aliases = Aliases::own(&view, &built.about_features);
        if let Some(table) = &file.spec.aliases {
            study.inputs.push(aliases.read(folder, table, &view)?);
        }
        for prior in &file.spec.priors {
            let reading = priors::read(folder, prior, &view, &aliases)?;
            view.priors.push(reading.content);
            study.inputs.push(reading.input);
        }
        study.views.push(view);
        aliases_of_views.push(aliases);
    }
    study.samples = samples::join(&mut tables, &roster, &study.views)?;
    samples::add_embedded(&mut study, embedded, &typing)?;
    typing.ensure_columns_exist(&study.samples)?;
    study.inputs.extend(tables.into_iter().map(|table| table.input));
    for (name, known) in &spec.known {
        let reading = known::read(folder, name, known, &study, &aliases_of_views)?;
        study.known.push(reading.content);
        study.inputs.push(reading.input);
    }
    let exclusive_groups = spec.exclusive_groups.as_ref().map(|file| read_pairs(&folder.join(file))).transpose()?;
    study.plan = Plan {
        bayrel: spec.bayrel.map(|options| with_files_located(options, folder, &study)),
        deepimv: spec.deepimv,
        covariates: spec.covariates,
        exclusive_groups: exclusive_groups.unwrap_or_default(),
    };
    study.canonicalise();
    Ok(study)
}

/// Settings that name a file of links mean the one beside the study file, wherever the training is started.
fn with_files_located(mut options: Options, folder: &Path, study: &Study) -> Options {
    let named = options.iter_mut().filter(|(key, _)| ["learn_from", "expected"].contains(&key.as_str()));
    let names = named.flat_map(|(_, value)| match value {
        Value::Array(names) => names.as_mut_slice(),
        name => std::slice::from_mut(name),
    });
    for name in names {
        let file = name.as_str().filter(|&name| study.known.iter().all(|known| known.name != name));
        if let Some(path) = file.and_then(|file| folder.join(file).canonicalize().ok()).filter(|path| path.is_file()) {
            *name = path.to_string_lossy().into();
        }
    }
    options
}
