//! Short names that tell features apart, and the features that two views have in common.

use super::{Study, View};
use crate::hashing::fingerprint;
use itertools::Itertools;
use std::borrow::Cow;

/// Ids up to this length are shown whole.
const LONGEST_SHOWN: usize = 40;
const BASES_SHOWN: usize = 8;
/// Of a thousand variants of one genus, two share this many hexadecimal digits once in thirty studies.
const DIGEST_DIGITS: usize = 6;
/// What people add to an id, for tools that want each id in one view only.
const ASSAYS: [&str; 9] = ["protein", "rppa", "mrna", "rna", "expression", "cnv", "cna", "methylation", "mutation"];

/// A long sequence as its first bases, and a long lineage as its last rank, each with a digest of the
/// whole: `TACGGAGG~3fa9c1`. Any other text stays as it is.
pub fn short_id(id: &str) -> Cow<'_, str> {
    if id.len() <= LONGEST_SHOWN {
        return id.into();
    }
    let is_sequence = id.bytes().all(|base| b"ACGTUN".contains(&base.to_ascii_uppercase()));
    let ranks = id.split([';', '|']).map(str::trim).collect_vec();
    let is_lineage = ranks.len() > 2 && ranks.iter().all(|rank| rank.is_empty() || rank.contains("__"));
    let start = if is_sequence {
        &id[..BASES_SHOWN]
    } else if is_lineage {
        ranks.iter().rfind(|rank| !rank.is_empty() && !rank.ends_with("__")).copied().unwrap_or("")
    } else {
        return id.into();
    };
    format!("{start}~{}", &fingerprint(&id)[..DIGEST_DIGITS]).into()
}

/// What a feature is called where others have its name too.
pub fn name_with_id(name: &str, id: &str) -> String {
    if id.strip_prefix(name).is_some_and(|rest| rest.starts_with(" (")) {
        return id.to_owned();
    }
    format!("{} ({})", short_id(name), short_id(id))
}

impl View {
    /// Each feature's name, with its id where the name is not its alone.
    pub fn labels(&self) -> Vec<String> {
        let bearers = self.names.iter().counts();
        let label = |(name, id): (&String, &String)| match bearers[name] {
            1 => short_id(name).into_owned(),
            _ => name_with_id(name, id),
        };
        self.names.iter().zip(&self.features).map(label).collect()
    }
}

impl Study {
    /// By view, then by feature. A label that several views have starts with its view, as in `cnv:ERBB2`.
    pub fn labels(&self) -> Vec<Vec<String>> {
        let within_views = self.views.iter().map(View::labels).collect_vec();
        let bearers = within_views.iter().flatten().counts();
        let of_view = |(view, labels): (&View, &Vec<String>)| {
            let unique = |label: &String| match bearers[label] {
                1 => label.clone(),
                _ => format!("{}:{label}", view.name),
            };
            labels.iter().map(unique).collect()
        };
        self.views.iter().zip(&within_views).map(of_view).collect()
    }

    /// Whether two features, each given as (view, feature), share an id or a display name. An id may
    /// end with its assay or its view, as `ERBB2_protein` does.
    pub fn are_namesakes(&self, ends: [(usize, usize); 2]) -> bool {
        let [first, second] = ends.map(|(view, feature)| self.views[view].spellings(feature));
        first.iter().any(|spelling| second.contains(spelling))
    }

    /// All such pairs of two views, in order.
    pub fn namesakes(&self, views: [usize; 2]) -> Vec<(usize, usize)> {
        let [first, second] = views.map(|v| &self.views[v]);
        let spelt = |target: usize| second.spellings(target).map(|spelling| (spelling, target));
        let targets = (0..second.features.len()).flat_map(spelt).into_group_map();
        let of_source = |source: usize| {
            let alike = first.spellings(source).into_iter().filter_map(|spelling| targets.get(spelling));
            alike.flatten().sorted().dedup().map(move |&target| (source, target))
        };
        (0..first.features.len()).flat_map(of_source).collect()
    }
}

impl View {
    fn spellings(&self, feature: usize) -> [&str; 3] {
        let id = self.features[feature].as_str();
        let is_tag = |tag: &str| ASSAYS.iter().chain([&self.name.as_str()]).any(|word| word.eq_ignore_ascii_case(tag));
        let untagged = id.rsplit_once('_').filter(|(_, tag)| is_tag(tag)).map_or(id, |(stem, _)| stem);
        [id, &self.names[feature], untagged]
    }
}
