//! Picks a shortlist from links that come best first.

use super::{Link, Model, Status};
use crate::study::Study;
use std::collections::{HashMap, HashSet};

/// What a link must be. The default admits every link.
#[derive(Default, PartialEq)]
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

impl Filter {
    /// Whether the link meets all but the limits on the number of links.
    pub(super) fn qualifies(&self, study: &Study, model: &Model, link: &Link) -> bool {
        let ends = model.ends(link);
        let is_known = || study.known_of(ends).next().is_some();
        self.allows_views(ends.map(|(view, _)| view))
            && ends.into_iter().any(|end| self.allows_feature(end))
            && self.is_positive.is_none_or(|wanted| (model.effect(link) > 0.0) == wanted)
            && self.is_known.is_none_or(|wanted| !link.taught && is_known() == wanted)
            && self.is_same_feature.is_none_or(|wanted| study.are_namesakes(ends) == wanted)
            && (!self.only_inferred || link.status == Status::Inferred)
    }

    fn allows_views(&self, views: [usize; 2]) -> bool {
        let named = views.iter().filter(|view| self.views.contains(view)).count();
        named >= self.views.len().min(2)
    }

    fn allows_feature(&self, feature: (usize, usize)) -> bool {
        self.features.as_ref().is_none_or(|features| features.contains(&feature))
    }

    /// The pairs of two views that are worth scoring.
    pub(super) fn wanted(&self, study: &Study, views: [usize; 2]) -> Wanted {
        let [sources, targets]: [Vec<bool>; 2] = views.map(|view| {
            let features = 0..study.views[view].features.len();
            features.map(|feature| self.allows_views(views) && self.allows_feature((view, feature))).collect()
        });
        let wanted_targets = targets.iter().filter(|&&is_wanted| is_wanted).count();
        Wanted { sources, targets, wanted_targets }
    }
}

/// A pair is wanted if either of its ends is.
pub(super) struct Wanted {
    sources: Vec<bool>,
    targets: Vec<bool>,
    wanted_targets: usize,
}

impl Wanted {
    pub fn holds(&self, source: usize, target: usize) -> bool {
        self.sources[source] || self.targets[target]
    }

    pub fn has_pairs_of(&self, source: usize) -> bool {
        self.sources[source] || self.wanted_targets > 0
    }

    pub fn pairs(&self) -> u64 {
        let of_source = |&is_wanted: &bool| if is_wanted { self.targets.len() } else { self.wanted_targets } as u64;
        self.sources.iter().map(of_source).sum()
    }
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
            for end in ends {
                *self.taken.entry(end).or_default() += 1;
            }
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
        let is_admitted =
            has_room && self.filter.qualifies(self.study, self.model, link) && self.quota.admits(self.model.ends(link));
        self.admitted += usize::from(is_admitted);
        is_admitted
    }
}
