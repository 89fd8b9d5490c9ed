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

/// Ids with the same key are one thing, spelt in two ways.
pub struct Rule {
    /// As the account of a file calls it.
    pub name: &'static str,
    /// `None` for an id to which the rule does not apply.
    pub key: fn(&str) -> Option<String>,
}

impl Rule {
    fn positions_by_key(&self, ids: &[String]) -> HashMap<String, Vec<usize>> {
        ids.iter().enumerate().filter_map(|(position, id)| Some(((self.key)(id)?, position))).into_group_map()
    }
}

static VERSIONED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)^(?:\d+\.)?(ENS[A-Z]*\d+|[NX][MRP]_\d+)(?:\.\d+)?$").expect("a valid pattern"));
static MICRO_RNA: LazyLock<Regex> = LazyLock::new(|| {
    let gene = r"(?:(?<species>[a-z]{3,4})-)?(?<prefix>mir|let|lin)-?(?<number>\d+[a-z]*)";
    let details = r"(?:-(?<copy>\d+))?(?:-(?<arm>[35]p)|\*)?";
    Regex::new(&format!("^{gene}{details}$")).expect("a valid pattern")
});

/// DepMap's `TP53 (7157)`, which R turns into `TP53..7157.`, and Firehose's `TP53|7157`.
static WITH_ENTREZ: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\S+?)(?: \(|\||\.\.)(\d+)[).]?$").expect("a valid pattern"));

pub const ACCENTS: Rule = Rule { name: "composed and decomposed accents", key: |id| Some(composed(id)) };
pub const CASE: Rule = Rule { name: "letter case", key: |id| Some(folded(id)) };
const SYMBOL: Rule = Rule { name: "symbol without its Entrez id", key: |id| Some(folded(without_entrez_id(id))) };
const VERSION: Rule = Rule { name: "accession without version or taxon", key: bare_accession };
const SEPARATORS: Rule = Rule { name: "dots, dashes and underscores alike", key: |id| Some(with_dashes(id)) };
pub const PUNCTUATION: Rule = Rule { name: "punctuation and R's leading X", key: |id| Some(without_punctuation(id)) };

fn without_entrez_id(id: &str) -> &str {
    symbol_and_entrez(id).map_or(id, |[symbol, _]| symbol)
}

pub fn bare_accession(id: &str) -> Option<String> {
    Some(VERSIONED.captures(id)?[1].to_uppercase())
}

pub fn without_punctuation(id: &str) -> String {
    let id = id.strip_prefix('X').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())).unwrap_or(id);
    let mut key = String::new();
    for word in folded(id).split(|c: char| !c.is_alphanumeric() && c != '+').filter(|word| !word.is_empty()) {
        // `1-11` and `11-1` are different things.
        if key.ends_with(|c: char| c.is_ascii_digit()) && word.starts_with(|c: char| c.is_ascii_digit()) {
            key.push('-');
        }
        key.push_str(word);
    }
    key
}

/// macOS writes `ü` as `u` and an accent, where other systems write one character.
fn composed(id: &str) -> String {
    if id.is_ascii() { id.to_owned() } else { id.nfc().collect() }
}

/// Without the differences of letter case and of how accents are written.
pub fn folded(id: &str) -> String {
    if id.is_ascii() { id.to_ascii_lowercase() } else { composed(id).to_lowercase() }
}

pub fn symbol_and_entrez(id: &str) -> Option<[&str; 2]> {
    let (_, parts) = WITH_ENTREZ.captures(id)?.extract();
    Some(parts)
}

fn with_dashes(id: &str) -> String {
    folded(id).replace(['.', '_', ' '], "-")
}

/// What one rule has matched.
struct RuleUse {
    rule: &'static str,
    /// Each as `id = target`.
    pairs: Vec<String>,
}

/// For each of the distinct `ids`, the positions in `targets` that it stands for.
pub struct Matches {
    pub targets: Vec<Vec<usize>>,
    /// Which rule matched which ids, apart from equality.
    used: Vec<RuleUse>,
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
        let mut pairs = Vec::new();
        for (id, found) in ids.iter().zip(&mut self.targets).filter(|(_, found)| found.is_empty()) {
            *found = find(id);
            if let Some(&target) = found.first() {
                pairs.push(format!("{id} = {}", targets[target]));
            }
        }
        self.used.push(RuleUse { rule, pairs });
    }

    pub fn apply(&mut self, rules: &[Rule], ids: &[String], targets: &[String]) {
        for rule in rules {
            let taken: HashSet<usize> = self.targets.iter().flatten().copied().collect();
            if self.matched() == ids.len() || taken.len() == targets.len() {
                return;
            }
            let ours = rule.positions_by_key(ids);
            let theirs = rule.positions_by_key(targets);
            self.extend(rule.name, ids, targets, |id| {
                let Some(key) = (rule.key)(id) else { return Vec::new() };
                let Some(found) = theirs.get(&key) else { return Vec::new() };
                let is_one_to_one = ours[&key].len() == 1 && found.len() == 1 && !taken.contains(&found[0]);
                if is_one_to_one { found.clone() } else { Vec::new() }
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
        for RuleUse { rule, pairs } in &self.used {
            input.count(&format!("ids matched by rule ({rule})"), pairs);
        }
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
    let mut by_gene = HashMap::<String, Vec<(MicroRna, usize)>>::new();
    for (feature, id) in features.iter().enumerate() {
        if let Some(rna) = MicroRna::parse(id) {
            by_gene.entry(rna.gene.clone()).or_default().push((rna, feature));
        }
    }
    matches.extend("mature miRNA and its precursors", ids, features, |id| {
        let Some(rna) = MicroRna::parse(id) else { return Vec::new() };
        // miRBase adds an `a` to a name once it finds a sibling: mir-103 became mir-103a.
        let renamed = rna.gene.strip_suffix('a').map_or_else(|| format!("{}a", rna.gene), str::to_owned);
        let candidates = by_gene.get(&rna.gene).or(by_gene.get(&renamed)).into_iter().flatten();
        candidates.filter(|(other, _)| rna.agrees_with(other)).map(|(_, feature)| *feature).collect()
    });
}

/// The parts of a name such as `hsa-miR-29b-1-5p`, of which only the gene is always given.
struct MicroRna {
    gene: String,
    species: Option<String>,
    copy: Option<String>,
    arm: Option<String>,
}

impl MicroRna {
    fn parse(id: &str) -> Option<Self> {
        let id = with_dashes(id);
        let parts = MICRO_RNA.captures(&id)?;
        let part = |name: &str| parts.name(name).map(|part| part.as_str().to_owned());
        let gene = format!("{}-{}", &parts["prefix"], &parts["number"]);
        Some(Self { gene, species: part("species"), copy: part("copy"), arm: part("arm") })
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let agree = |a: &Option<String>, b: &Option<String>| a.is_none() || b.is_none() || a == b;
        agree(&self.species, &other.species) && agree(&self.copy, &other.copy) && agree(&self.arm, &other.arm)
    }
}
