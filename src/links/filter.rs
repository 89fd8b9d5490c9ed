//! Picks a shortlist from links that come best first.

use super::{Link, Model, Status};
use crate::study::Study;
use std::collections::{HashMap, HashSet};

/// What a link must be. The default admits every link.
#[derive(Default)]
pub struct Filter {
    /// One end is among these, each a (view, feature).
    pub features: Option<HashSet<(usize, usize)>>,
    /// One end lies in this view; of several views, both ends do.
    pub views: Vec<usize>,
    pub is_positive: Option<bool>,
    /// A pair that the run was told of is neither known nor novel.
    pub is_known: Option<bool>,
    pub is_same_feature: Option<bool>,
    pub only_inferred: bool,
    pub per_feature: Option<usize>,
    pub top: Option<usize>,
}

/// Gives each feature at most so many links. The links that ask first get them.
pub(super) struct Quota {
    most: Option<usize>,
    taken: HashMap<(usize, usize), usize>,
}

impl Quota {
    pub fn new(most: Option<usize>) -> Self {
        Self { most, taken: HashMap::new() }
    }

    pub fn admits(&mut self, ends: [(usize, usize); 2]) -> bool {
        let Some(most) = self.most else { return true };
        let has_room = ends.iter().all(|end| self.taken.get(end).copied().unwrap_or(0) < most);
        if has_room {
            ends.into_iter().for_each(|end| *self.taken.entry(end).or_default() += 1);
        }
        has_room
    }
}

/// A filter at work. It remembers what it has admitted, so links may come in batches.
pub struct Sieve<'a> {
    study: &'a Study,
    model: &'a Model,
    filter: &'a Filter,
    quota: Quota,
    pub admitted: usize,
}

impl<'a> Sieve<'a> {
    pub fn new(study: &'a Study, model: &'a Model, filter: &'a Filter) -> Self {
        Self { study, model, filter, quota: Quota::new(filter.per_feature), admitted: 0 }
    }

    pub fn sift<'l>(&mut self, links: &'l [Link]) -> Vec<&'l Link> {
        links.iter().filter(|link| self.admits(link)).collect()
    }

    fn admits(&mut self, link: &Link) -> bool {
        let has_room = self.filter.top.is_none_or(|top| self.admitted < top);
        let is_admitted = has_room && self.qualifies(link) && self.quota.admits(self.model.ends(link));
        self.admitted += usize::from(is_admitted);
        is_admitted
    }

    fn qualifies(&self, link: &Link) -> bool {
        let Self { study, model, filter, .. } = self;
        let ends = model.ends(link);
        let ends_in_views = ends.iter().filter(|(view, _)| filter.views.contains(view)).count();
        let is_known = || study.known_of(ends).next().is_some();
        ends_in_views >= filter.views.len().min(2)
            && filter.features.as_ref().is_none_or(|features| ends.iter().any(|end| features.contains(end)))
            && filter.is_positive.is_none_or(|wanted| (model.effect(link) > 0.0) == wanted)
            && filter.is_known.is_none_or(|wanted| !link.taught && is_known() == wanted)
            && filter.is_same_feature.is_none_or(|wanted| study.are_namesakes(ends) == wanted)
            && (!filter.only_inferred || link.status == Status::Inferred)
    }
}
