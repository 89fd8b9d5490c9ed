//! Pairs the features of two studies one to one, for every command and for the graph's nodes.
//!
//! Each rule gives a feature some keys. Two features pair where they share a key that no other feature of either
//! side has, and neither could pair with a third. The strictest rule comes first. Time: O(features).

use super::ids::{Matches, bare_accession, folded, match_micro_rnas, symbol_and_entrez};
use crate::formats::Lineage;
use crate::study::{Entity, Named, Synonyms, View, name_with_id, short_id};
use crate::wording::examples;
use itertools::Itertools;
use regex::Regex;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::LazyLock;

/// Of each rule: enough to show what it does.
const PAIRS_SHOWN: usize = 3;
/// `Saracatinib (AZD0530)`, and not `Bleomycin (50 uM)`.
static WITH_CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(.+) \(([A-Z]{2,5}[- ]?\d[\d-]{2,}[A-Z]?)\)$").expect("a valid pattern"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rule {
    Id,
    Spelling,
    GivenAlias,
    Name,
    Substance,
    StudyAlias,
    Synonym,
    Related,
}

impl Rule {
    /// As it follows `by`.
    fn words(self) -> &'static str {
        match self {
            Self::Id => "id",
            Self::Spelling => "id apart from case and punctuation",
            Self::GivenAlias => "--aliases",
            Self::Name => "name",
            Self::Substance => "another form of the compound",
            Self::StudyAlias => "the studies' aliases",
            Self::Synonym => "the graph's synonyms",
            Self::Related => "precursor or protein group",
        }
    }
}

/// A feature, with all that it is called.
#[derive(Clone, Copy)]
pub struct Called<'a> {
    pub named: Named<'a>,
    pub aliases: &'a [String],
}

impl<'a> Called<'a> {
    pub fn all_of(view: &'a View) -> Vec<Self> {
        view.named().map(|named| Self { named, aliases: view.aliases_of(named.id) }).collect()
    }
}

/// The counterpart of one of our features.
#[derive(Clone, Copy)]
pub struct Pair {
    pub theirs: usize,
    pub rule: Rule,
}

/// The keys of each feature of one side.
type Keys<K = String> = Vec<Vec<K>>;

struct Side<'a> {
    features: Vec<Called<'a>>,
    /// The features whose id means nothing, or something else, on the other side.
    has_private_id: Vec<bool>,
}

impl<'a> Side<'a> {
    fn new(features: Vec<Called<'a>>) -> Self {
        Self { has_private_id: features.iter().map(|feature| feature.named.is_local()).collect(), features }
    }

    fn keys<K>(&self, of_feature: impl Fn(Called<'a>) -> Vec<K>) -> Keys<K> {
        self.features.iter().copied().map(of_feature).collect()
    }

    /// As `keys`, from the ids that are not private.
    fn public_keys<K>(&self, of_id: impl Fn(&'a str) -> Vec<K>) -> Keys<K> {
        let features = self.features.iter().zip(&self.has_private_id);
        features.map(|(feature, &is_private)| if is_private { Vec::new() } else { of_id(feature.named.id) }).collect()
    }

    /// Of each feature's id, the ids that it is made of, and its name.
    fn name_keys(&self, entity: Entity) -> Keys {
        let of_text = |text: &str| parts(text, entity).iter().map(|part| key(entity, part)).collect_vec();
        let mut keys = self.public_keys(of_text);
        for (own, feature) in keys.iter_mut().zip(&self.features) {
            own.extend(feature.named.public_name().into_iter().flat_map(of_text));
        }
        keys
    }
}

pub struct Matching<'a> {
    entity: Entity,
    sides: [Side<'a>; 2],
    /// For each of our features.
    pub pairs: Vec<Option<Pair>>,
    is_taken: Vec<bool>,
}

impl<'a> Matching<'a> {
    pub fn new(entity: Entity, ours: Vec<Called<'a>>, theirs: Vec<Called<'a>>) -> Self {
        let pairs = vec![None; ours.len()];
        let is_taken = vec![false; theirs.len()];
        Self { entity, sides: [Side::new(ours), Side::new(theirs)], pairs, is_taken }
    }

    /// Does nothing where either has a counterpart already.
    pub fn pair(&mut self, own: usize, theirs: usize, rule: Rule) {
        if self.pairs[own].is_none() && !self.is_taken[theirs] {
            self.pairs[own] = Some(Pair { theirs, rule });
            self.is_taken[theirs] = true;
        }
    }

    /// Parts a feature from its counterpart, and keeps the ids of both from every later rule.
    pub fn withhold(&mut self, own: usize) {
        let Some(Pair { theirs, .. }) = self.pairs[own].take() else { return };
        self.is_taken[theirs] = false;
        self.sides[0].has_private_id[own] = true;
        self.sides[1].has_private_id[theirs] = true;
    }

    /// Pairs local ids too. Those that are [`Self::doubtful`] are for the caller to withhold.
    pub fn by_ids(&mut self) {
        let entity = self.entity;
        self.apply(Rule::Id, |side| side.keys(|feature| vec![feature.named.id]));
        // Letter case goes first, so that `TT` and `T-T` of one view find `tt` and `t-t`.
        self.apply(Rule::Spelling, |side| side.keys(|feature| vec![folded(feature.named.id)]));
        self.apply(Rule::Spelling, |side| side.keys(|feature| vec![key(entity, feature.named.id)]));
    }

    /// The pairs, as (ours, theirs), whose id may mean something else on each side.
    pub fn doubtful(&self) -> Vec<(usize, usize)> {
        let pairs = self.pairs.iter().enumerate().filter_map(|(own, pair)| Some((own, pair.as_ref()?.theirs)));
        pairs.filter(|&(own, theirs)| self.named(0, own).may_differ_from(self.named(1, theirs))).collect()
    }

    /// `aliases` has, for each side, what the user calls each feature.
    pub fn by_given_aliases(&mut self, aliases: [Keys; 2]) {
        let [our_names, their_names] = self.sides.each_ref().map(|side| side.name_keys(self.entity));
        let as_keys = |texts: Vec<String>| texts.iter().map(|text| key(self.entity, text)).collect_vec();
        let [our_aliases, their_aliases] = aliases.map(|side| side.into_iter().map(as_keys).collect_vec());
        self.pair_by_keys(Rule::GivenAlias, [&our_names, &their_aliases]);
        self.pair_by_keys(Rule::GivenAlias, [&our_aliases, &their_names]);
    }

    /// By names, then forms of a compound, then each study's aliases, and then `synonyms`.
    pub fn by_names(&mut self, synonyms: &[Synonyms]) {
        if self.is_finished() {
            return;
        }
        let entity = self.entity;
        let mut keys = self.sides.each_ref().map(|side| side.name_keys(entity));
        self.pair_by_keys(Rule::Name, keys.each_ref());

        if entity.is_compound() {
            for key in keys.iter_mut().flatten().flatten() {
                *key = entity.substance_of(std::mem::take(key));
            }
            self.pair_by_keys(Rule::Substance, keys.each_ref());
        }

        let mut has_aliases = false;
        for (side, keys) in self.sides.iter().zip(&mut keys) {
            for (feature, own) in side.features.iter().zip(keys) {
                own.extend(feature.aliases.iter().map(|alias| entity.substance_of(key(entity, alias))));
                has_aliases |= !feature.aliases.is_empty();
            }
        }
        if has_aliases {
            self.pair_by_keys(Rule::StudyAlias, keys.each_ref());
        }
        self.by_synonyms(&keys, synonyms);
    }

    fn by_synonyms(&mut self, keys: &[Keys; 2], synonyms: &[Synonyms]) {
        let entity = self.entity;
        let things = synonyms.iter().filter(|thing| thing.entity == entity);
        let spelt =
            |thing: &Synonyms| thing.spellings.iter().map(|text| entity.substance_of(key(entity, text))).collect();
        let spellings: Keys = things.map(spelt).collect();
        if spellings.is_empty() {
            return;
        }
        let thing_of = sole_bearers(&spellings);
        let things_of = |own: &Vec<String>| own.iter().filter_map(|key| *thing_of.get(key)?).collect_vec();
        let things = keys.each_ref().map(|side| side.iter().map(things_of).collect_vec());
        self.pair_by_keys(Rule::Synonym, things.each_ref());
    }

    /// Pairs what can stand for the other in a test, though it is not the same thing: protein groups that share a
    /// member, and a miRNA with its precursor.
    pub fn by_relation(&mut self) {
        if self.entity == Entity::Protein {
            let members = |id: &str| id.split(';').map(folded).collect_vec();
            self.apply(Rule::Related, |side| side.public_keys(members));
        }
        if self.entity != Entity::MicroRna || self.is_finished() {
            return;
        }
        // The star of miR-21* names the other arm, but not which.
        let plain_id = |feature: &Called| if feature.named.id.contains('*') { "" } else { feature.named.id }.to_owned();
        let [ours, theirs] = self.sides.each_ref().map(|side| side.features.iter().map(plain_id).collect_vec());
        let mut matches = Matches::exact(&ours, &[]);
        match_micro_rnas(&mut matches, &ours, &theirs);
        self.pair_by_keys(Rule::Related, [&matches.targets, &(0..theirs.len()).map(|own| vec![own]).collect()]);
    }

    /// `12 of the 40 features <what>: 9 by id; 3 by name (...). <rest>: 28 (...).`
    pub fn account(&self, what: &str, rest: &str) -> String {
        let pairs = self.pairs.iter().enumerate().filter_map(|(own, pair)| Some((own, (*pair)?)));
        let mut by_rule = Vec::new();
        for (rule, pairs) in pairs.into_group_map_by(|(_, pair)| pair.rule).into_iter().sorted_by_key(|(rule, _)| *rule)
        {
            let equation =
                |&(own, pair): &(usize, Pair)| format!("{} = {}", self.label(0, own), self.label(1, pair.theirs));
            let shown = pairs.iter().take(PAIRS_SHOWN).map(equation).join(", ");
            let more = if pairs.len() > PAIRS_SHOWN { ", ..." } else { "" };
            let such_as = if rule == Rule::Id { String::new() } else { format!(" ({shown}{more})") };
            by_rule.push(format!("{} by {}{such_as}", pairs.len(), rule.words()));
        }
        let left = self.pairs.iter().positions(Option::is_none).collect_vec();
        let how = if by_rule.is_empty() { String::new() } else { format!(": {}", by_rule.join("; ")) };
        let mut line = format!("{} of the {} features {what}{how}.", self.pairs.len() - left.len(), self.pairs.len());
        if !left.is_empty() {
            line += &format!(" {rest}: {} ({}).", left.len(), examples(left.iter().map(|&own| self.label(0, own))));
        }
        line
    }

    /// Their features without a counterpart, as a count and examples. `None` where either side has none left.
    pub fn theirs_left(&self) -> Option<String> {
        let left = self.is_taken.iter().positions(|&is_taken| !is_taken).collect_vec();
        (!self.is_finished())
            .then(|| format!("{} ({})", left.len(), examples(left.iter().map(|&own| self.label(1, own)))))
    }

    fn label(&self, side: usize, feature: usize) -> String {
        let named = self.named(side, feature);
        if named.has_name() { name_with_id(named.name, named.id) } else { short_id(named.id).into_owned() }
    }

    pub fn is_finished(&self) -> bool {
        self.pairs.iter().all(Option::is_some) || self.is_taken.iter().all(|&is_taken| is_taken)
    }

    fn named(&self, side: usize, feature: usize) -> Named<'a> {
        self.sides[side].features[feature].named
    }

    fn apply<K: Eq + Hash>(&mut self, rule: Rule, keys: impl Fn(&Side<'a>) -> Keys<K>) {
        if !self.is_finished() {
            self.pair_by_keys(rule, self.sides.each_ref().map(keys).each_ref());
        }
    }

    fn pair_by_keys<K: Eq + Hash>(&mut self, rule: Rule, [ours, theirs]: [&Keys<K>; 2]) {
        let our_bearers = sole_bearers(ours);
        let their_bearers = sole_bearers(theirs);
        // The user's word, and an id's own spelling, outrank this check.
        let checks_accessions = rule >= Rule::Name;
        let mut proposed = Vec::new();
        for own in self.pairs.iter().positions(Option::is_none) {
            let telling = ours[own].iter().filter(|key| our_bearers[key].is_some());
            let found = telling.filter_map(|key| *their_bearers.get(key)?).unique();
            if let Ok(found) = found.exactly_one()
                && !(checks_accessions && self.named(0, own).has_other_accession_than(self.named(1, found)))
            {
                proposed.push((own, found));
            }
        }
        let claims = proposed.iter().counts_by(|&(_, found)| found);
        for &(own, found) in proposed.iter().filter(|(_, found)| claims[found] == 1) {
            self.pair(own, found, rule);
        }
    }
}

/// For each key, the one feature that has it, or `None` where several do.
fn sole_bearers<K: Eq + Hash>(keys: &Keys<K>) -> HashMap<&K, Option<usize>> {
    let mut bearers = HashMap::with_capacity(keys.len());
    for (feature, own) in keys.iter().enumerate() {
        for key in own {
            let bearer = bearers.entry(key).or_insert(Some(feature));
            *bearer = bearer.filter(|&first| first == feature);
        }
    }
    bearers
}

fn key(entity: Entity, text: &str) -> String {
    let key = entity.spelling_key(&bare_accession(text).unwrap_or_else(|| text.to_owned()));
    // Text that is all punctuation equals only itself.
    if key.is_empty() { text.to_owned() } else { key }
}

/// The text, and any ids that it is made of, each of which names the whole feature.
fn parts(text: &str, entity: Entity) -> Vec<String> {
    let mut parts = vec![text.to_owned()];
    if Lineage::is_one(text) {
        let is_classified = !Named { entity, id: text, name: text }.is_part_of_its_name();
        parts.extend(Lineage::parse(text).short_name().filter(|_| is_classified));
    } else if entity == Entity::Drug {
        parts.extend(WITH_CODE.captures(text).into_iter().flat_map(|found| found.extract::<2>().1).map(str::to_owned));
    } else if let Some(both) = symbol_and_entrez(text).filter(|_| !entity.is_compound()) {
        parts.extend(both.map(str::to_owned));
    } else if text.starts_with("ENS") {
        parts.extend(text.split_once(['|', '_']).into_iter().flat_map(<[&str; 2]>::from).map(str::to_owned));
    }
    parts
}
