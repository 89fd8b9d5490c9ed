//! Other spellings of a view's features: those in its own file, and those in the user's table.

use super::file::read_table;
use super::ids::{Matches, feature_rules, match_features, match_micro_rnas, symbol_and_entrez};
use crate::account::Input;
use crate::formats::vocabulary::{spells_features, without_decimal_zero};
use crate::formats::{Annotation, Lineage, RawAliases, is_missing, read_aliases};
use crate::limits::INDEXED_BYTES;
use crate::study::{Entity, Named, View};
use crate::wording::examples;
use anyhow::Result;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

/// Each spelling, with the features that it stands for.
#[derive(Default)]
struct Spellings {
    features_of: IndexMap<String, Vec<usize>>,
}

impl Spellings {
    fn add(&mut self, spelling: &str, feature: usize) {
        let features = self.features_of.entry(spelling.to_owned()).or_default();
        if features.last() != Some(&feature) {
            features.push(feature);
        }
    }

    fn features(&self, spelling: &str) -> Vec<usize> {
        self.features_of.get(spelling).into_iter().flatten().copied().unique().collect()
    }

    /// Offers the unmatched ids to the spellings, by the rules that hold for features.
    fn offer(&self, rule: &'static str, matches: &mut Matches, ids: &[String], view: &View) {
        let unmatched = matches.unmatched(ids).cloned().collect_vec();
        if self.features_of.is_empty() || unmatched.is_empty() {
            return;
        }
        let spellings = self.features_of.keys().cloned().collect_vec();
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
    if !matches!(entity, Entity::Gene | Entity::Protein | Entity::Feature) {
        return Vec::new();
    }
    let parts = match symbol_and_entrez(id) {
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
            for part in parts(id, view.entity) {
                own.add(&part, feature);
            }
        }
        for column in annotations.iter().filter(|column| spells_features(&column.name)) {
            for (feature, cell) in column.cells.iter().enumerate() {
                // Arrays list a probe's genes as `A /// B`.
                let listed =
                    cell.split(';').flat_map(|part| part.split("///")).map(str::trim).map(without_decimal_zero);
                for id in listed.filter(|id| !is_missing(id)) {
                    own.add(id, feature);
                }
            }
        }
        Self { own, given: Spellings::default() }
    }

    /// From the view's ids and display names, where its file is no longer at hand.
    pub fn from_names(view: &View) -> Self {
        Self::own(view, &[Annotation::new("name", view.names.iter().cloned())])
    }

    pub fn read(&mut self, folder: &Path, file: &str, view: &View) -> Result<Input> {
        let reading = read_table(folder, file, format!("aliases of {}", view.name), |table, input| {
            let rows_used = self.add(&read_aliases(table), view, input);
            if rows_used == 0 {
                let ids = examples(&view.features);
                input.notes.push(format!("warning: no row names a feature, whose ids are like {ids}"));
            }
            Ok(())
        });
        Ok(reading?.input)
    }

    /// Each id of a row stands for the feature that one of them names. Returns how many rows name one.
    pub fn add(&mut self, table: &RawAliases, view: &View, input: &mut Input) -> usize {
        let features_by_column = features_by_column(table, view);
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
            let former_ids = table.former.get(row).into_iter().flatten().filter(is_unambiguous);
            for id in ids.chain(former_ids) {
                for &feature in features {
                    if view.features[feature] != *id {
                        self.given.add(id, feature);
                    }
                }
            }
        }
        input.count("rows that name no measured feature", &unused);
        input.summary = format!("{} aliases", self.given.features_of.len());
        height - unused.len()
    }

    /// What another study may call each feature: those of the user's aliases and of the matrix's other ids that
    /// stand for it alone, and mean something outside their table.
    pub fn by_id(&self, view: &View, annotations: &[Annotation]) -> BTreeMap<String, Vec<String>> {
        let mut bearers = BTreeMap::<&str, Vec<usize>>::new();
        for (alias, features) in &self.given.features_of {
            bearers.entry(alias).or_default().extend(features);
        }
        for column in annotations.iter().filter(|column| spells_features(&column.name)) {
            let is_one_id = |cell: &str| !is_missing(cell) && !cell.contains(';') && !cell.contains("///");
            for (feature, cell) in column.cells.iter().enumerate().filter(|(_, cell)| is_one_id(cell)) {
                bearers.entry(without_decimal_zero(cell.trim())).or_default().push(feature);
            }
        }
        let in_use: HashSet<&str> = view.features.iter().chain(&view.names).map(String::as_str).collect();
        let mut by_id = BTreeMap::<String, Vec<String>>::new();
        for (alias, features) in bearers {
            let is_local = Named { entity: view.entity, id: alias, name: alias }.is_local();
            let is_a_name = alias.len() <= INDEXED_BYTES && alias.contains(char::is_alphanumeric);
            if let Ok(&feature) = features.iter().all_equal_value()
                && is_a_name
                && !is_local
                && !in_use.contains(alias)
            {
                by_id.entry(view.features[feature].clone()).or_default().push(alias.to_owned());
            }
        }
        by_id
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

/// For each column and row, the features that it names. The column that names them in the most rows is first.
fn features_by_column(table: &RawAliases, view: &View) -> Vec<Vec<Vec<usize>>> {
    let columns = table.current.iter().map(|column| features_of_rows(column, view));
    let rows_named = |column: &Vec<Vec<usize>>| column.iter().filter(|features| !features.is_empty()).count();
    columns.sorted_by_key(rows_named).rev().collect()
}

/// For each row, the features that its ids in one column name.
fn features_of_rows(column: &[Vec<String>], view: &View) -> Vec<Vec<usize>> {
    let distinct: IndexSet<&String> = column.iter().flatten().collect();
    let matches = match_features(&distinct.iter().copied().cloned().collect_vec(), &view.features, view.entity);
    let features = |id: &String| distinct.get_index_of(id).map_or(&[][..], |place| &matches.targets[place]);
    column.iter().map(|ids| ids.iter().flat_map(features).copied().collect()).collect()
}
