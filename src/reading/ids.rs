//! Matches ids that are spelt differently in two files.
//!
//! A rule reduces each id to a key. It matches only where that key belongs to one id on each side,
//! so two distinct ids of one file are never merged.

use crate::account::Input;
use crate::study::Entity;
use itertools::Itertools;
use regex::Regex;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

pub type Rule = (&'static str, fn(&str) -> Option<String>);

static VERSIONED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)^(?:\d+\.)?(ENS[A-Z]*\d+|[NX][MRP]_\d+)(?:\.\d+)?$").expect("a valid pattern"));
static MICRO_RNA: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:([a-z]{3,4})-)?(mir|let|lin)-?(\d+[a-z]*)(?:-(\d+))?(?:-([35]p)|\*)?$").expect("a valid pattern")
});

/// DepMap's `TP53 (7157)`, which R turns into `TP53..7157.`, and Firehose's `TP53|7157`.
static WITH_ENTREZ: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\S+?)(?: \(|\||\.\.)(\d+)[).]?$").expect("a valid pattern"));

pub const ACCENTS: Rule = ("composed and decomposed accents", |id| Some(composed(id)));
pub const CASE: Rule = ("letter case", |id| Some(folded(id)));
const SYMBOL: Rule =
    ("symbol without its Entrez id", |id| Some(folded(symbol_and_entrez(id).map_or(id, |[symbol, _]| symbol))));
const VERSION: Rule = ("accession without version or taxon", |id| Some(VERSIONED.captures(id)?[1].to_uppercase()));
const SEPARATORS: Rule = ("dots, dashes and underscores alike", |id| Some(with_dashes(id)));
pub const PUNCTUATION: Rule = ("punctuation and R's leading X", |id| {
    let id = id.strip_prefix('X').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())).unwrap_or(id);
    let mut key = String::new();
    for word in folded(id).split(|c: char| !c.is_alphanumeric() && c != '+').filter(|word| !word.is_empty()) {
        // `1-11` and `11-1` are different things.
        if key.ends_with(|c: char| c.is_ascii_digit()) && word.starts_with(|c: char| c.is_ascii_digit()) {
            key.push('-');
        }
        key.push_str(word);
    }
    Some(key)
});

/// macOS writes `ü` as `u` and an accent, where other systems write one character.
fn composed(id: &str) -> String {
    if id.is_ascii() { id.to_owned() } else { id.nfc().collect() }
}

/// Without the differences of letter case and of how accents are written.
pub fn folded(id: &str) -> String {
    if id.is_ascii() { id.to_ascii_lowercase() } else { composed(id).to_lowercase() }
}

pub fn symbol_and_entrez(id: &str) -> Option<[&str; 2]> {
    WITH_ENTREZ.captures(id).map(|parts| parts.extract().1)
}

fn with_dashes(id: &str) -> String {
    folded(id).replace(['.', '_', ' '], "-")
}

/// For each of the distinct `ids`, the positions in `targets` that it stands for.
pub struct Matches {
    pub targets: Vec<Vec<usize>>,
    /// Which rule matched which ids, apart from equality.
    used: Vec<(&'static str, Vec<String>)>,
}

impl Matches {
    pub fn exact(ids: &[String], targets: &[String]) -> Self {
        let positions: HashMap<&String, usize> = targets.iter().zip(0..).collect();
        Self {
            targets: ids.iter().map(|id| positions.get(id).copied().into_iter().collect()).collect(),
            used: Vec::new(),
        }
    }

    /// Offers each id that is still unmatched to `find`.
    pub fn extend(
        &mut self,
        rule: &'static str,
        ids: &[String],
        targets: &[String],
        mut find: impl FnMut(&str) -> Vec<usize>,
    ) {
        let mut shown = Vec::new();
        for (id, found) in ids.iter().zip(&mut self.targets).filter(|(_, found)| found.is_empty()) {
            *found = find(id);
            shown.extend(found.first().map(|&target| format!("{id} = {}", targets[target])));
        }
        self.used.push((rule, shown));
    }

    pub fn apply(&mut self, rules: &[Rule], ids: &[String], targets: &[String]) {
        for &(name, key) in rules {
            if self.targets.iter().all(|found| !found.is_empty()) {
                return;
            }
            let by_key =
                |ids: &[String]| ids.iter().enumerate().filter_map(|(i, id)| Some((key(id)?, i))).into_group_map();
            let ours = by_key(ids);
            let theirs = by_key(targets);
            let taken: HashSet<usize> = self.targets.iter().flatten().copied().collect();
            self.extend(name, ids, targets, |id| {
                match key(id).and_then(|key| Some((ours[&key].len(), theirs.get(&key)?))) {
                    Some((1, found)) if found.len() == 1 && !taken.contains(&found[0]) => found.clone(),
                    _ => Vec::new(),
                }
            });
        }
    }

    pub fn matched(&self) -> usize {
        self.targets.iter().filter(|found| !found.is_empty()).count()
    }

    /// Those of `ids` that matched nothing.
    pub fn unmatched<'a>(&self, ids: &'a [String]) -> impl Iterator<Item = &'a String> {
        ids.iter().zip(&self.targets).filter(|(_, found)| found.is_empty()).map(|(id, _)| id)
    }

    pub fn report(&self, input: &mut Input) {
        self.used.iter().for_each(|(rule, shown)| input.count(&format!("ids matched by rule ({rule})"), shown));
    }
}

pub fn feature_rules(entity: Entity) -> &'static [Rule] {
    match entity {
        // Punctuation tells genes and miRNAs apart (miR-1-2, miR-12), but varies freely in compound names.
        Entity::Drug | Entity::Metabolite => &[ACCENTS, CASE, VERSION, SEPARATORS, PUNCTUATION],
        _ => &[ACCENTS, CASE, VERSION, SYMBOL, SEPARATORS],
    }
}

/// Matches ids one to one with a view's features, as a new study's must be with a saved model's.
pub fn match_features(ids: &[String], features: &[String], entity: Entity) -> Matches {
    let mut matches = Matches::exact(ids, features);
    matches.apply(feature_rules(entity), ids, features);
    matches
}

/// A mature miRNA stands for every precursor that yields it, and a precursor for both its arms.
pub fn match_micro_rnas(matches: &mut Matches, ids: &[String], features: &[String]) {
    let named =
        features.iter().enumerate().filter_map(|(i, id)| MicroRna::parse(id).map(|rna| (rna.gene.clone(), (rna, i))));
    let by_gene = named.into_group_map();
    matches.extend("mature miRNA and its precursors", ids, features, |id| {
        let Some(rna) = MicroRna::parse(id) else { return Vec::new() };
        // miRBase adds an `a` to a name once it finds a sibling: mir-103 became mir-103a.
        let renamed = rna.gene.strip_suffix('a').map_or_else(|| format!("{}a", rna.gene), str::to_owned);
        let candidates = by_gene.get(&rna.gene).or(by_gene.get(&renamed)).into_iter().flatten();
        candidates.filter(|(other, _)| rna.agrees_with(other)).map(|(_, i)| *i).collect()
    });
}

struct MicroRna {
    gene: String,
    /// Species, copy and arm, where the name gives them.
    details: [Option<String>; 3],
}

impl MicroRna {
    fn parse(id: &str) -> Option<Self> {
        let id = with_dashes(id);
        let parts = MICRO_RNA.captures(&id)?;
        let details = [1, 4, 5].map(|group| parts.get(group).map(|part| part.as_str().to_owned()));
        Some(Self { gene: format!("{}-{}", &parts[2], &parts[3]), details })
    }

    fn agrees_with(&self, other: &Self) -> bool {
        self.details.iter().zip(&other.details).all(|(a, b)| a.is_none() || b.is_none() || a == b)
    }
}
