//! Finds the features that a person means by an id, a name or a pattern.

use super::ids::{Matches, Rule, feature_rules, folded, match_micro_rnas};
use crate::study::{Entity, Study, name_with_id, short_id};
use crate::wording::{MOST_CHOICES, suggestion};
use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use regex::RegexBuilder;

/// More would not be read in one message.
const MOST_SUGGESTIONS: usize = 8;

/// Something that can be asked for. One that has several names has an entry for each.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub view: &'a str,
    pub id: &'a str,
    pub name: &'a str,
    pub entity: Entity,
}

impl Entry<'_> {
    fn is_spelt(&self, matches: impl Fn(&str) -> bool) -> bool {
        matches(self.id) || matches(self.name)
    }
}

/// The places of the entries that `given` stands for; `what` says what they are, for the error.
/// `view:feature` looks in one view. The strictest rule that finds any entry decides.
pub fn find(given: &str, entries: &[Entry], what: &str) -> Result<Vec<usize>> {
    let (view, wanted) = split_view(given, entries);
    let places = entries.iter().positions(|entry| view.is_none_or(|view| entry.view == view)).collect_vec();
    let entries = places.iter().map(|&place| entries[place]).collect_vec();
    let rules =
        [by_spelling, by_label, by_letters, by_rules_of_ids, by_substance, by_either_form, by_micro_rna, by_words];
    match rules.iter().map(|rule| rule(wanted, &entries)).find(|found| !found.is_empty()) {
        Some(found) => {
            let once_each = found.into_iter().unique_by(|&index| (entries[index].view, entries[index].id));
            Ok(once_each.map(|index| places[index]).collect())
        }
        None => bail!("there is no {what} `{given}`: {}", suggestions(wanted, &entries)),
    }
}

/// An id may have a colon of its own.
fn split_view<'a>(given: &'a str, entries: &[Entry]) -> (Option<&'a str>, &'a str) {
    let names_a_view = |(view, _): &(&str, &str)| entries.iter().any(|entry| entry.view == *view);
    match given.split_once(':').filter(names_a_view) {
        Some((view, rest)) if by_spelling(given, entries).is_empty() => (Some(view), rest),
        _ => (None, given),
    }
}

fn by_spelling(given: &str, entries: &[Entry]) -> Vec<usize> {
    entries.iter().positions(|entry| entry.is_spelt(|text| text == given)).collect()
}

/// As tables show a long id, or a name that several features have.
fn by_label(given: &str, entries: &[Entry]) -> Vec<usize> {
    entries
        .iter()
        .positions(|entry| short_id(entry.id) == given || name_with_id(entry.name, entry.id) == given)
        .collect()
}

fn by_letters(given: &str, entries: &[Entry]) -> Vec<usize> {
    let letters = folded(given);
    entries.iter().positions(|entry| entry.is_spelt(|text| folded(text) == letters)).collect()
}

/// The rules by which a study's files are matched to each other.
fn by_rules_of_ids(given: &str, entries: &[Entry]) -> Vec<usize> {
    let mut found = Vec::new();
    for entity in entries.iter().map(|entry| entry.entity).unique() {
        for Rule { key, .. } in feature_rules(entity) {
            let Some(wanted) = key(given).filter(|wanted| !wanted.is_empty()) else { continue };
            let has_key = |text: &str| key(text).is_some_and(|own| own == wanted);
            found.extend(entries.iter().positions(|entry| entry.entity == entity && entry.is_spelt(has_key)));
        }
    }
    found.into_iter().sorted().dedup().collect()
}

/// `butyrate` finds Butyric acid.
fn by_substance(given: &str, entries: &[Entry]) -> Vec<usize> {
    let keys = Entity::ALL.map(|entity| (entity, entity.substance_key(given)));
    let is_meant = |entry: &Entry| {
        let has_key = |key: &String| !key.is_empty() && entry.is_spelt(|text| entry.entity.substance_key(text) == *key);
        keys.iter().any(|(entity, key)| *entity == entry.entity && has_key(key))
    };
    entries.iter().positions(is_meant).collect()
}

/// `lactate` finds L-Lactic acid, and `glucose` D-Glucose. Where both forms are measured, it finds both.
fn by_either_form(given: &str, entries: &[Entry]) -> Vec<usize> {
    let found = ["D-", "L-"].into_iter().flat_map(|form| {
        let has_form = move |&place: &usize| entries[place].name.starts_with(form);
        by_substance(&format!("{form}{given}"), entries).into_iter().filter(has_form)
    });
    found.filter(|&place| entries[place].entity == Entity::Metabolite).sorted().collect()
}

fn by_micro_rna(given: &str, entries: &[Entry]) -> Vec<usize> {
    let ids = [given.to_owned()];
    let names = entries.iter().map(|entry| entry.name.to_owned()).collect_vec();
    let mut matches = Matches::exact(&ids, &names);
    match_micro_rnas(&mut matches, &ids, &names);
    matches.targets.concat()
}

fn words(text: &str) -> Vec<String> {
    folded(text).split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The one name that starts with these words, as `Nutlin-3a (-)` does with `nutlin`. Not for symbols,
/// nor for metabolites: BCL2-AS1 is not BCL2, and glucose 6-phosphate is not glucose.
fn by_words(given: &str, entries: &[Entry]) -> Vec<usize> {
    let wanted = words(given);
    let starts_so = |entry: &Entry| {
        matches!(entry.entity, Entity::Drug | Entity::Microbe) && words(entry.name).starts_with(&wanted)
    };
    let found = entries.iter().positions(starts_so).collect_vec();
    let is_one_name = found.iter().map(|&place| entries[place].name).all_equal();
    if is_one_name && !wanted.is_empty() { found } else { Vec::new() }
}

fn suggestions(given: &str, entries: &[Entry]) -> String {
    let letters = folded(given);
    let spellings = entries.iter().flat_map(|entry| [entry.name, entry.id]).map(short_id).unique().collect_vec();
    let containing = spellings.iter().filter(|text| folded(text).contains(&letters));
    let containing = containing.sorted_by_key(|text| (!folded(text).starts_with(&letters), text.len())).collect_vec();
    if !containing.is_empty() {
        let shown = containing.iter().take(MOST_SUGGESTIONS).map(|text| format!("`{text}`")).join(", ");
        return match containing.len().saturating_sub(MOST_SUGGESTIONS) {
            0 => format!("did you mean {shown}?"),
            more => format!("did you mean {shown}, or one of {more} more?"),
        };
    }
    let hint = suggestion(given, spellings.iter().map(AsRef::as_ref));
    // The first few of a very long list help nobody.
    if hint.ends_with('?') || spellings.len() <= MOST_CHOICES {
        return hint;
    }
    let first_of_each_view = entries.iter().unique_by(|entry| entry.view).map(|entry| short_id(entry.name));
    format!("nothing is spelt like it. Names here are like {}", first_of_each_view.format(", "))
}

/// A study's features, to be looked up. Each is found as (view, feature).
pub struct Directory<'a> {
    entries: Vec<Entry<'a>>,
    features: Vec<(usize, usize)>,
}

impl<'a> Directory<'a> {
    pub fn new(study: &'a Study) -> Self {
        let mut directory = Self { entries: Vec::new(), features: Vec::new() };
        for (v, view) in study.views.iter().enumerate() {
            for (feature, (id, name)) in view.features.iter().zip(&view.names).enumerate() {
                for name in std::iter::once(name).chain(view.aliases_of(id)) {
                    directory.entries.push(Entry { view: &view.name, id, name, entity: view.entity });
                    directory.features.push((v, feature));
                }
            }
        }
        directory
    }

    pub fn find(&self, given: &str) -> Result<Vec<(usize, usize)>> {
        Ok(find(given, &self.entries, "feature")?.into_iter().map(|place| self.features[place]).collect())
    }

    /// Where several features would not do.
    pub fn find_one(&self, given: &str) -> Result<(usize, usize)> {
        let places = find(given, &self.entries, "feature")?;
        let in_full = |&place: &usize| format!("`{}:{}`", self.entries[place].view, short_id(self.entries[place].id));
        let choices = places.iter().take(MOST_SUGGESTIONS).map(in_full).join(", ");
        ensure!(places.len() == 1, "`{given}` stands for {} features. Give one, such as {choices}", places.len());
        Ok(self.features[places[0]])
    }

    /// In a pattern, `*` is any text and `?` any one character, and letter case does not count.
    pub fn matching(&self, pattern: &str) -> Result<Vec<(usize, usize)>> {
        // The star of an old miRNA name, such as miR-21*, is part of that name.
        if !pattern.contains(['*', '?']) || !by_spelling(pattern, &self.entries).is_empty() {
            return self.find(pattern);
        }
        let (view, wanted) = split_view(pattern, &self.entries);
        let expression = regex::escape(wanted).replace(r"\*", ".*").replace(r"\?", ".");
        let expression = RegexBuilder::new(&format!("^(?s:{expression})$")).case_insensitive(true).build()?;
        let is_match = |entry: &Entry| {
            view.is_none_or(|view| entry.view == view) && entry.is_spelt(|text| expression.is_match(text))
        };
        let found = self.entries.iter().positions(is_match).map(|place| self.features[place]).dedup().collect_vec();
        let literal = wanted.replace(['*', '?'], "");
        ensure!(!found.is_empty(), "no feature matches `{pattern}`: {}", suggestions(&literal, &self.entries));
        Ok(found)
    }
}
