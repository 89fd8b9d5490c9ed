//! How well two lists of ids join: the evidence from which a study's reading is decided.

use super::sample_ids::loose_key;
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::HashSet;

/// Lists that share less than this part of the shorter one have met by chance.
const LEAST_SHARE: f64 = 0.1;

/// The stronger join is the greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Join {
    pub is_adequate: bool,
    /// Numbers join by coincidence; names do not.
    pub is_by_name: bool,
    pub count: usize,
}

/// The start and end that most of a file's ids share, such as `LFQ intensity ` or `_profile`.
#[derive(Clone)]
pub struct Affixes {
    prefix: String,
    suffix: String,
}

impl Affixes {
    /// `None` where the id lacks them. A bare number says too little: `OTU_7` is not sample 7.
    pub fn trim<'a>(&self, id: &'a str) -> Option<&'a str> {
        id.strip_prefix(&self.prefix)?.strip_suffix(&self.suffix).filter(|rest| rest.contains(char::is_alphabetic))
    }

    /// Every way to cut shared words off the ids.
    fn all(ids: &[&str]) -> Vec<Self> {
        let Some(typical) = ids.get(ids.len() / 2).filter(|_| ids.len() > 1) else { return Vec::new() };
        let is_shared = |has: &dyn Fn(&str) -> bool| 2 * ids.iter().filter(|id| has(id)).count() > ids.len();
        let breaks =
            typical.match_indices(|c: char| c.is_ascii() && !c.is_alphanumeric()).map(|(at, _)| at).collect_vec();
        let prefixes =
            breaks.iter().map(|&at| &typical[..=at]).take_while(|prefix| is_shared(&|id| id.starts_with(prefix)));
        let suffixes =
            breaks.iter().rev().map(|&at| &typical[at..]).take_while(|suffix| is_shared(&|id| id.ends_with(suffix)));
        let prefixes = std::iter::once("").chain(prefixes).collect_vec();
        let suffixes = std::iter::once("").chain(suffixes).collect_vec();
        let both = prefixes.into_iter().cartesian_product(suffixes).skip(1);
        let affixes = both.map(|(prefix, suffix)| Self { prefix: prefix.to_owned(), suffix: suffix.to_owned() });
        affixes.filter(|affixes| affixes.trim(typical).is_some()).collect()
    }
}

/// The keys that a list has without one pair of affixes.
#[derive(Clone)]
struct Trimmed {
    affixes: Affixes,
    keys: HashSet<String>,
}

/// A list of ids, reduced to what is compared.
#[derive(Clone, Default)]
pub struct Keys {
    whole: HashSet<String>,
    trimmed: Vec<Trimmed>,
    are_numbers: bool,
}

fn key_set<'a>(ids: impl Iterator<Item = &'a str>) -> HashSet<String> {
    let ids = ids.collect_vec();
    ids.into_par_iter().map(loose_key).filter(|key| !key.is_empty()).collect()
}

fn shared(first: &HashSet<String>, second: &HashSet<String>) -> usize {
    first.intersection(second).count()
}

impl Keys {
    pub fn of<'a>(ids: impl IntoIterator<Item = &'a String>) -> Self {
        let ids = ids.into_iter().collect_vec();
        let texts = ids.iter().map(|id| id.as_str()).collect_vec();
        let with_keys = |affixes: Affixes| {
            let keys = key_set(texts.iter().filter_map(|id| affixes.trim(id)));
            Trimmed { affixes, keys }
        };
        Self { trimmed: Affixes::all(&texts).into_iter().map(with_keys).collect(), ..Self::as_written(ids) }
    }

    /// Enough where no affixes are to be cut off.
    pub fn as_written<'a>(ids: impl IntoIterator<Item = &'a String>) -> Self {
        let whole = key_set(ids.into_iter().map(String::as_str));
        let numbers = whole.iter().filter(|key| !key.contains(char::is_alphabetic)).count();
        Self { trimmed: Vec::new(), are_numbers: 2 * numbers > whole.len(), whole }
    }

    pub fn size(&self) -> usize {
        self.whole.len()
    }

    pub fn has(&self, id: &str) -> bool {
        self.whole.contains(&loose_key(id))
    }

    /// How many ids the two have in common as they are written.
    pub fn shared_with(&self, other: &Self) -> usize {
        shared(&self.whole, &other.whole)
    }

    /// One side may be trimmed, never both: `tumour_S1` is not `normal_S1`.
    pub fn join(&self, other: &Self) -> Join {
        let ours = self.trimmed.iter().map(|trimmed| shared(&trimmed.keys, &other.whole));
        let theirs = other.trimmed.iter().map(|trimmed| shared(&trimmed.keys, &self.whole));
        let count = ours.chain(theirs).fold(self.shared_with(other), usize::max);
        Join {
            is_adequate: count > 0 && self.is_beyond_chance(count, other),
            is_by_name: count > 0 && !self.are_numbers && !other.are_numbers,
            count,
        }
    }

    fn is_beyond_chance(&self, shared: usize, other: &Self) -> bool {
        shared as f64 >= LEAST_SHARE * self.size().min(other.size()) as f64
    }

    pub fn best_join(&self, others: &[&Self]) -> Join {
        others.iter().map(|other| self.join(other)).max().unwrap_or_default()
    }

    /// The affixes without which far more of these ids would join `other`.
    pub fn affixes_against(&self, other: &Self) -> Option<&Affixes> {
        let counted = self.trimmed.iter().map(|Trimmed { affixes, keys }| (shared(keys, &other.whole), affixes));
        let (count, affixes) = counted.rev().max_by_key(|(count, _)| *count)?;
        (self.is_beyond_chance(count, other) && count > 2 * self.shared_with(other)).then_some(affixes)
    }
}
