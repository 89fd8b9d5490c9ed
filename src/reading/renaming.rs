//! The user's own changes to a file's sample ids: `strip`, then `sample_ids`.

use super::file::read_table;
use super::sample_ids::match_samples;
use super::spec::IdTable;
use crate::account::Input;
use crate::formats::Pattern;
use crate::wording::examples;
use anyhow::{Result, ensure};
use indexmap::IndexMap;
use itertools::Itertools;
use regex::Regex;
use std::collections::HashMap;
use std::path::Path;

#[derive(Default)]
pub struct Renaming {
    strip: Vec<Regex>,
    /// The rows of the table of ids. Either column may hold this file's.
    pairs: Vec<[String; 2]>,
}

impl Renaming {
    pub fn read(folder: &Path, strip: &[Pattern], table: Option<&IdTable>) -> Result<Self> {
        let strip = strip.iter().map(Pattern::as_part).try_collect()?;
        let (file, names) = match table {
            None => return Ok(Self { strip, pairs: Vec::new() }),
            Some(IdTable::File(file)) => (file, None),
            Some(IdTable::WithColumns { file, columns }) => (file, Some(columns)),
        };
        let pairs = read_table(folder, file, String::new(), |table, _| {
            let columns = match names {
                Some([first, second]) => [table.column(first)?, table.column(second)?],
                None => table.first_two(),
            };
            let filled = table.all_pairs(columns).filter(|pair| !pair.contains(&""));
            Ok(filled.unique().map(|pair| pair.map(str::to_owned)).collect())
        });
        Ok(Self { strip, pairs: pairs?.content })
    }

    fn stripped(&self, ids: &[String]) -> Vec<String> {
        let mut ids = ids.to_vec();
        for id in &mut ids {
            for part in &self.strip {
                *id = part.replace(id, "").into_owned();
            }
        }
        ids
    }

    /// For each of the ids that the table lists, what it gives in its other column.
    fn listed(&self, ids: &[String]) -> HashMap<String, Vec<&String>> {
        let distinct = ids.iter().unique().cloned().collect_vec();
        let forward = look_up(&distinct, self.pairs.iter().map(|[first, second]| (first, second)));
        let backward = look_up(&distinct, self.pairs.iter().map(|[first, second]| (second, first)));
        if backward.len() > forward.len() { backward } else { forward }
    }

    /// What the ids would become, were they the samples.
    pub fn tried_on(&self, ids: &[String]) -> Vec<String> {
        let ids = self.stripped(ids);
        if self.pairs.is_empty() {
            return ids;
        }
        let listed = self.listed(&ids);
        ids.into_iter().map(|id| listed.get(&id).map_or(id, |others| others[0].clone())).collect()
    }

    pub fn apply(&self, ids: &mut Vec<String>, input: &mut Input) -> Result<()> {
        let stripped = self.stripped(ids);
        let emptied = ids.iter().zip(&stripped).find(|(id, rest)| rest.is_empty() && !id.is_empty());
        if let Some((id, _)) = emptied {
            anyhow::bail!("`strip` leaves nothing of the sample id `{id}`. Make it shorter");
        }
        ensure!(
            self.strip.is_empty() || stripped != *ids,
            "`strip` is no part of the sample ids, which are {}",
            examples(&*ids)
        );
        if !self.pairs.is_empty() {
            let listed = self.listed(&stripped);
            ensure!(!listed.is_empty(), "the table of `sample_ids` lists none of {}", examples(&stripped));
            if let Some(id) = stripped.iter().find(|&id| listed.get(id).is_some_and(|others| others.len() > 1)) {
                anyhow::bail!("the table of `sample_ids` maps `{id}` to {}. Keep one", examples(&listed[id]));
            }
            let unlisted = stripped.iter().filter(|&id| !listed.contains_key(id));
            input.count("ids that `sample_ids` does not list, kept as they are", unlisted);
        }
        let renamed = self.tried_on(ids);
        let changes = ids.iter().zip(&renamed).filter(|(old, new)| old != new);
        input.count("sample ids changed by your settings", changes.map(|(old, new)| format!("{new} from {old}")));
        *ids = renamed;
        Ok(())
    }
}

/// For each of the distinct `ids` that is on the left of a row, what stands on its right.
fn look_up<'a>(
    ids: &[String],
    rows: impl Iterator<Item = (&'a String, &'a String)>,
) -> HashMap<String, Vec<&'a String>> {
    let mut right_of = IndexMap::<&String, Vec<&String>>::new();
    for (left, right) in rows {
        right_of.entry(left).or_default().push(right);
    }
    let listed = right_of.keys().copied().cloned().collect_vec();
    let mut found = HashMap::new();
    for (id, places) in ids.iter().zip(match_samples(ids, &listed).targets) {
        if let Some(&place) = places.first() {
            found.insert(id.clone(), right_of[place].clone());
        }
    }
    found
}
