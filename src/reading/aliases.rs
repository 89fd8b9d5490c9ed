//! Other spellings of a view's features: those in its own file, and those in the user's table.

use super::file::read_table;
use super::ids::{Matches, feature_rules, match_features, match_micro_rnas, symbol_and_entrez};
use crate::account::Input;
use crate::formats::vocabulary::{spells_features, without_decimal_zero};
use crate::formats::{Annotation, Lineage, RawAliases, is_missing, read_aliases};
use crate::study::{Entity, View};
use crate::wording::examples;
use anyhow::Result;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// Each spelling, with the features that it stands for.
#[derive(Default)]
struct Spellings(IndexMap<String, Vec<usize>>);

impl Spellings {
    fn add(&mut self, spelling: &str, feature: usize) {
        let features = self.0.entry(spelling.to_owned()).or_default();
        if features.last() != Some(&feature) {
            features.push(feature);
        }
    }

    fn features(&self, spelling: &str) -> Vec<usize> {
        self.0.get(spelling).into_iter().flatten().copied().unique().collect()
    }

    /// Offers the unmatched ids to the spellings, by the rules that hold for features.
    fn offer(&self, rule: &'static str, matches: &mut Matches, ids: &[String], view: &View) {
        let unmatched = matches.unmatched(ids).cloned().collect_vec();
        if self.0.is_empty() || unmatched.is_empty() {
            return;
        }
        let spellings = self.0.keys().cloned().collect_vec();
        let found = match_features(&unmatched, &spellings, view.entity).targets;
        let spelling_of: HashMap<&str, &String> =
            unmatched.iter().zip(found).filter_map(|(id, at)| Some((id.as_str(), &spellings[*at.first()?]))).collect();
        let features = |id: &str| spelling_of.get(id).map(|spelling| self.features(spelling)).unwrap_or_default();
        matches.extend(rule, ids, &view.features, features);
    }
}

#[derive(Default)]
pub struct Aliases {
    given: Spellings,
    own: Spellings,
}

/// The ids that a compound id is made of.
fn parts(id: &str, entity: Entity) -> Vec<String> {
    if Lineage::is_one(id) {
        return Lineage::parse(id).short_name().into_iter().collect();
    }
    let parts = match symbol_and_entrez(id) {
        _ if !matches!(entity, Entity::Gene | Entity::Protein | Entity::Feature) => Vec::new(),
        Some(parts) => parts.to_vec(),
        // A protein group, or `ENSG00000141510|TP53`.
        None if id.contains([';', '|']) => id.split([';', '|']).collect(),
        None if id.starts_with("ENS") => id.split_once('_').map(|(a, b)| vec![a, b]).unwrap_or_default(),
        None => Vec::new(),
    };
    parts.into_iter().map(str::to_owned).collect()
}

impl Aliases {
    /// From the ids themselves, and from the columns of symbols and other ids beside them.
    pub fn own(view: &View, annotations: &[Annotation]) -> Self {
        let mut own = Spellings::default();
        for (feature, id) in view.features.iter().enumerate() {
            parts(id, view.entity).iter().for_each(|part| own.add(part, feature));
        }
        for column in annotations.iter().filter(|column| spells_features(&column.name)) {
            for (feature, cell) in column.cells.iter().enumerate() {
                // Arrays list a probe's genes as `A /// B`.
                let listed =
                    cell.split(';').flat_map(|part| part.split("///")).map(str::trim).map(without_decimal_zero);
                listed.filter(|id| !is_missing(id)).for_each(|id| own.add(id, feature));
            }
        }
        Self { own, given: Spellings::default() }
    }

    pub fn read(&mut self, folder: &Path, file: &str, view: &View) -> Result<Input> {
        let reading = read_table(folder, file, format!("aliases of {}", view.name), |table, input| {
            if self.add(&read_aliases(table), view, input) == 0 {
                input
                    .notes
                    .push(format!("warning: no row names a feature, whose ids are like {}", examples(&view.features)));
            }
            Ok(())
        });
        Ok(reading?.input)
    }

    /// Each id of a row stands for the feature that one of them names. Returns how many rows name one.
    pub fn add(&mut self, table: &RawAliases, view: &View, input: &mut Input) -> usize {
        let features_by_column = table.current.iter().map(|column| features_of_rows(column, view));
        let rows_named = |column: &Vec<Vec<usize>>| column.iter().filter(|features| !features.is_empty()).count();
        let features_by_column = features_by_column.sorted_by_key(rows_named).rev().collect_vec();
        let current: HashSet<&String> = table.current.iter().flatten().flatten().collect();
        let former_counts = table.former.iter().flatten().counts();
        let is_unambiguous = |id: &&String| former_counts[id] == 1 && !current.contains(id);
        let height = table.current.first().map_or(0, Vec::len);
        let mut unused = Vec::new();
        for row in 0..height {
            let ids = table.current.iter().flat_map(|column| &column[row]);
            let Some(features) = features_by_column.iter().map(|column| &column[row]).find(|found| !found.is_empty())
            else {
                unused.push(ids.clone().next().map_or("", String::as_str));
                continue;
            };
            for id in ids.chain(table.former.get(row).into_iter().flatten().filter(is_unambiguous)) {
                let others = features.iter().filter(|&&feature| view.features[feature] != *id);
                others.for_each(|&feature| self.given.add(id, feature));
            }
        }
        input.count("rows that name no measured feature", &unused);
        input.summary = format!("{} aliases", self.given.0.len());
        height - unused.len()
    }

    /// Matches the ids of a database, one of which may stand for several features.
    pub fn find(&self, ids: &[String], view: &View) -> Matches {
        let mut matches = Matches::exact(ids, &view.features);
        matches.extend("your aliases", ids, &view.features, |id| self.given.features(id));
        matches.apply(feature_rules(view.entity), ids, &view.features);
        self.own.offer("the matrix's own symbols and other ids", &mut matches, ids, view);
        self.given.offer("your aliases, spelt otherwise", &mut matches, ids, view);
        match_micro_rnas(&mut matches, ids, &view.features);
        matches
    }
}

/// For each row, the features that its ids in one column name.
fn features_of_rows(column: &[Vec<String>], view: &View) -> Vec<Vec<usize>> {
    let distinct: IndexSet<&String> = column.iter().flatten().collect();
    let matches = match_features(&distinct.iter().copied().cloned().collect_vec(), &view.features, view.entity);
    let features = |id: &String| distinct.get_index_of(id).map_or(&[][..], |place| &matches.targets[place]);
    column.iter().map(|ids| ids.iter().flat_map(features).copied().collect()).collect()
}
