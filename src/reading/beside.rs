//! Files that a command reads beside a study: gene sets, and a mapping to another study's ids.

use super::aliases::Aliases;
use super::file::read_file;
use crate::account::Input;
use crate::formats::{PriorKind, PriorOptions, TableKeys, read_prior};
use crate::study::{Relations, View};
use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use std::collections::BTreeMap;
use std::path::Path;

/// Named sets of ids, as a file gives them.
pub struct GeneSets {
    pub ids: Vec<String>,
    /// Places among the ids, by the name of the set.
    members: BTreeMap<String, Vec<usize>>,
    pub input: Input,
}

impl GeneSets {
    /// From a GMT file, or a table of features and their classes.
    pub fn read(path: &Path) -> Result<Self> {
        let file = path.to_string_lossy();
        let reading = read_file(Path::new(""), &file, "gene sets".into(), TableKeys::default(), |source, input| {
            read_prior(source, PriorKind::Mechanism, &PriorOptions::default(), input)
        })?;
        let Relations::Mechanism(memberships) = reading.content.relations else { bail!("{file} holds no sets") };
        ensure!(
            !memberships.is_empty(),
            "{file} holds no sets. Each line of a GMT file is a name, a description and the members, with tabs between them"
        );
        let mut members = BTreeMap::<String, Vec<usize>>::new();
        for member in memberships {
            members.entry(member.class).or_default().push(member.feature);
        }
        Ok(Self { ids: reading.content.ids, members, input: reading.input })
    }

    /// Each set's name, with its members among the view's features, in order.
    pub fn measured_in(&self, view: &View) -> Vec<(String, Vec<usize>)> {
        let features = Aliases::from_names(view).find(&self.ids, view).targets;
        let measured = |ids: &Vec<usize>| ids.iter().flat_map(|&id| &features[id]).copied().sorted().dedup().collect();
        self.members.iter().map(|(name, ids)| (name.clone(), measured(ids))).collect()
    }
}

/// For each of the view's features, what else a table calls it. Each row gives several ids of one thing, in any order.
pub fn aliases_in(file: &Path, view: &View) -> Result<Vec<Vec<String>>> {
    let mut aliases = Aliases::default();
    aliases.read(Path::new(""), &file.to_string_lossy(), view)?;
    let mut by_id = aliases.by_id(view, &[]);
    Ok(view.features.iter().map(|id| by_id.remove(id).unwrap_or_default()).collect())
}
