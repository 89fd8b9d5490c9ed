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

/// For each feature of `ours`, the one feature of `theirs` that it is: by its id, or else by its name.
/// Each row of `aliases` gives several ids of one thing, in any order.
pub fn counterparts(ours: &View, theirs: &View, aliases: Option<&Path>) -> Result<Vec<Option<usize>>> {
    let mut spellings = Aliases::from_names(theirs);
    if let Some(file) = aliases {
        spellings.read(Path::new(""), &file.to_string_lossy(), theirs)?;
    }
    let by_id = spellings.find(&ours.features, theirs).targets;
    let by_name = spellings.find(&ours.names, theirs).targets;
    let bearers = ours.names.iter().counts();
    let counterpart = |feature: usize| {
        // Two variants of one genus are not the same thing.
        let is_named = by_id[feature].is_empty() && bearers[&ours.names[feature]] == 1;
        let found = if is_named { &by_name[feature] } else { &by_id[feature] };
        found.iter().copied().exactly_one().ok()
    };
    Ok((0..ours.features.len()).map(counterpart).collect())
}
