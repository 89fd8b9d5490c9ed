//! One way to sort the samples into subjects.

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use std::collections::{BTreeMap, HashMap};

/// Fewer groups than this are conditions or tissues, unless a name says otherwise.
pub const LEAST_SUBJECTS: usize = 8;

/// The most samples that a subject can have, where no column's name vouches for it.
pub fn largest_subject(samples: usize) -> usize {
    (samples / LEAST_SUBJECTS).max(2)
}

pub struct Grouping {
    /// Completes "That is by".
    pub source: String,
    pub column: Option<String>,
    /// Positions among the study's samples. A sample whose subject is unknown is in none.
    pub groups: Vec<Vec<usize>>,
}

impl Grouping {
    pub fn new(source: &str, groups: Vec<Vec<usize>>) -> Self {
        Self { source: source.to_owned(), column: None, groups }
    }

    pub fn by_label<Label: Ord>(source: &str, labels: impl IntoIterator<Item = Option<Label>>) -> Self {
        let mut groups = BTreeMap::<Label, Vec<usize>>::new();
        for (sample, label) in labels.into_iter().enumerate() {
            if let Some(label) = label {
                groups.entry(label).or_default().push(sample);
            }
        }
        Self::new(source, groups.into_values().collect())
    }

    pub fn repeats(&self) -> impl Iterator<Item = &Vec<usize>> {
        self.groups.iter().filter(|group| group.len() > 1)
    }

    pub fn has_repeats(&self) -> bool {
        self.repeats().next().is_some()
    }

    pub fn is_constant(&self) -> bool {
        self.groups.len() == 1
    }

    pub fn is_two_levels(&self) -> bool {
        self.groups.len() == 2
    }

    /// Only the groups that add to what is known.
    pub fn beyond(mut self, known: &[Vec<usize>]) -> Self {
        let members = known.iter().enumerate().flat_map(|(subject, group)| group.iter().map(move |&s| (s, subject)));
        let subject_of: HashMap<usize, usize> = members.collect();
        self.groups.retain(|group| !matches!(group.iter().map(|s| subject_of.get(s)).all_equal_value(), Ok(Some(_))));
        self
    }
}

/// Joins the groups that share a sample. Those of one sample are left out.
pub fn merge<'a>(samples: usize, groups: impl IntoIterator<Item = &'a Vec<usize>>) -> Vec<Vec<usize>> {
    let mut sets = UnionFind::new(samples);
    for group in groups {
        for (&one, &next) in group.iter().tuple_windows() {
            sets.union(one, next);
        }
    }
    let merged = Grouping::by_label("", sets.into_labeling().into_iter().map(Some));
    merged.repeats().cloned().sorted().collect()
}
