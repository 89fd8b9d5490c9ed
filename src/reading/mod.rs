//! From a study file and the files that it names to a [`Study`].

mod draft;
mod ids;
mod known;
mod orientation;
mod priors;
mod roster;
mod samples;
mod spec;
mod views;

pub use draft::draft;
pub use ids::match_features;
pub use known::read_known_file;
pub use spec::with_suggestion;

use crate::formats::{Source, Table};
use crate::study::{Input, Plan, Study};
use anyhow::{Context, Result};
use rayon::prelude::*;
use roster::Roster;
use spec::StudySpec;
use std::path::Path;

/// A file and the account of what is read from it.
struct Reading<T> {
    content: T,
    input: Input,
}

/// Opens `file` and parses it. Errors name the file.
fn read_file<T>(
    folder: &Path,
    file: &str,
    role: String,
    parse: impl FnOnce(Source, &mut Input) -> Result<T>,
) -> Result<Reading<T>> {
    let mut input = Input { file: file.to_owned(), role, ..Input::default() };
    let content = Source::open(&folder.join(file), &mut input).and_then(|source| parse(source, &mut input));
    Ok(Reading { content: content.with_context(|| file.to_owned())?, input })
}

/// The first two columns of a small table, with its header, which is harmless where there is one.
pub fn read_pairs(path: &Path) -> Result<Vec<(String, String)>> {
    let pairs = read_file(Path::new(""), &path.to_string_lossy(), String::new(), |source, input| {
        Ok(Table::read(source, input)?.all_pairs([0, 1]).map(|[a, b]| (a.to_owned(), b.to_owned())).collect())
    });
    Ok(pairs?.content)
}

pub fn read_study(path: &Path) -> Result<Study> {
    let spec = StudySpec::read(path)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut tables = spec.samples.iter().map(|file| samples::read_table(folder, file)).collect::<Result<Vec<_>>>()?;
    let specs: Vec<_> = spec.views.iter().collect();
    let matrices: Vec<_> = specs.par_iter().map(|(name, view)| views::read_values(folder, name, view)).collect();
    let mut matrices = matrices.into_iter().collect::<Result<Vec<_>>>()?;
    orientation::orient(&mut matrices, &specs, &tables)?;

    let mut roster = Roster::from_tables(&tables);
    let (mut study, mut aliases) = (Study { name: spec.name.clone(), ..Study::default() }, Vec::new());
    for ((name, view_spec), Reading { content, mut input }) in specs.iter().zip(matrices) {
        let mut view =
            views::build(name, view_spec, content, &mut roster, &mut input).with_context(|| view_spec.file.clone())?;
        study.inputs.push(input);
        study.inputs.extend(views::read_names(folder, view_spec, &mut view)?);
        aliases.push(Vec::new());
        if let Some(file) = &view_spec.aliases {
            let Reading { content, input } = views::read_aliases(folder, file, &view)?;
            study.inputs.push(input);
            aliases[study.views.len()] = content;
        }
        for prior in &view_spec.priors {
            let Reading { content, input } = priors::read(folder, prior, &view, &aliases[study.views.len()])?;
            view.priors.push(content);
            study.inputs.push(input);
        }
        study.views.push(view);
    }
    study.samples = samples::join(&mut tables, &roster, &study.views)?;
    study.inputs.extend(tables.into_iter().map(|table| table.input));
    for (name, known) in &spec.known {
        let Reading { content, input } = known::read(folder, name, known, &study, &aliases)?;
        study.known.push(content);
        study.inputs.push(input);
    }
    let exclusive_groups = spec.exclusive_groups.as_ref().map(|file| read_pairs(&folder.join(file))).transpose()?;
    study.plan = Plan {
        bayrel: spec.bayrel,
        deepimv: spec.deepimv,
        covariates: spec.covariates,
        exclusive_groups: exclusive_groups.unwrap_or_default(),
    };
    study.canonicalise();
    Ok(study)
}
