//! The views and features that the cohorts have between them.

use crate::run::Identities;
use crate::study::{Study, View, short_id};
use crate::wording::examples;
use anyhow::{Result, bail};
use itertools::Itertools;
use std::collections::BTreeMap;

/// The first study's views, with every feature of any cohort, and no values. A feature has its first cohort's id.
pub struct Catalogue {
    pub views: Vec<View>,
}

/// For each view of the catalogue: what one cohort has of it.
pub type Placing = Vec<Option<Placed>>;

pub struct Placed {
    /// Among the cohort's own.
    pub view: usize,
    /// Of each of its features: the position in the catalogue's view.
    pub features: Vec<usize>,
}

/// The same while the catalogue grows, and positions change.
struct Found {
    view: usize,
    ids: Vec<String>,
}

fn without_features(view: &View) -> View {
    let View { entity, high_means, .. } = *view;
    View { name: view.name.clone(), entity, high_means, assay: view.likely_assay(), ..View::default() }
}

/// The view of `study` that stands for one of the `first` study's. Copy number does not stand for mRNA, whatever it is called.
pub fn counterpart_view(first: &Study, view: &View, study: &Study) -> Result<Option<usize>> {
    let measures_the_same = |&theirs: &usize| {
        let theirs = &study.views[theirs];
        theirs.entity == view.entity && theirs.likely_assay().zip(view.likely_assay()).is_none_or(|(a, b)| a == b)
    };
    Ok(Identities::counterpart_view(first, view, study, &[])?.filter(measures_the_same))
}

impl Catalogue {
    /// With a placing for each study. The `account` gets what matched, and what did not.
    pub fn new(studies: &[Study], identities: &Identities, account: &mut Vec<String>) -> Result<(Self, Vec<Placing>)> {
        let first = &studies[0];
        let mut catalogue = Self { views: first.views.iter().map(without_features).collect() };
        let mut all_found = Vec::new();
        for (place, study) in studies.iter().enumerate() {
            let mut found = Vec::new();
            for (view, own) in first.views.iter().zip(&mut catalogue.views) {
                let Some(theirs) = counterpart_view(first, view, study)? else {
                    found.push(None);
                    continue;
                };
                let earlier = Study { name: earlier_name(&studies[..place]), ..Study::default() };
                let mut matches = vec![None; study.views[theirs].features.len()];
                if place > 0 {
                    let same_ids = identities.same_ids.contains(&view.name).then(|| study.views[theirs].name.clone());
                    let identities = Identities { same_ids: same_ids.as_slice(), ..*identities };
                    let counterparts = identities.counterparts(study, &study.views[theirs], &earlier, own)?;
                    account
                        .extend(counterparts.account(&view.name).iter().map(|line| format!("{}: {line}", study.name)));
                    matches = counterparts.features;
                }
                found.push(Some(Found { view: theirs, ids: add_features(own, study, &study.views[theirs], &matches) }));
            }
            let is_used = |view: usize| found.iter().flatten().any(|found| found.view == view);
            let unused = study.views.iter().enumerate().filter(|(view, _)| !is_used(*view)).map(|(_, view)| &view.name);
            let unused = unused.collect_vec();
            if found.iter().flatten().count() < 2 {
                bail!(
                    "{} has the views {}, and two of them must stand for those of {} ({}). Give views that measure the same thing the same name, entity and assay",
                    study.name,
                    describe_views(study),
                    first.name,
                    describe_views(first)
                );
            } else if !unused.is_empty() {
                account.push(format!(
                    "{}: left out, since {} has no such view: {}.",
                    study.name,
                    first.name,
                    examples(unused)
                ));
            }
            all_found.push(found);
        }
        let placings = all_found.into_iter().map(|found| catalogue.place(found)).collect_vec();
        catalogue.ensure_each_shares_pairs(studies, &placings)?;
        Ok((catalogue, placings))
    }

    fn place(&self, found: Vec<Option<Found>>) -> Placing {
        let placed = |(found, view): (Option<Found>, &View)| {
            let Found { view: own, ids } = found?;
            Some(Placed { view: own, features: ids.iter().filter_map(|id| view.feature_position(id)).collect() })
        };
        found.into_iter().zip(&self.views).map(placed).collect()
    }

    /// Of each feature of a view: how many cohorts have it.
    pub fn bearers<'a>(&self, view: usize, placings: impl Iterator<Item = &'a Placing>) -> Vec<usize> {
        let mut bearers = vec![0; self.views[view].features.len()];
        placings.flat_map(|placing| &placing[view]).flat_map(|own| &own.features).for_each(|&own| bearers[own] += 1);
        bearers
    }

    /// The view with the most features that is no screen. The others are turned to fit it.
    pub fn anchor(&self) -> usize {
        self.views.iter().position_max_by_key(|view| (!view.is_screen(), view.features.len())).expect("there are views")
    }

    fn ensure_each_shares_pairs(&self, studies: &[Study], placings: &[Placing]) -> Result<()> {
        let bearers = (0..self.views.len()).map(|view| self.bearers(view, placings.iter())).collect_vec();
        // From the last, since the first is the one that the others were matched to.
        for (place, (study, placing)) in studies.iter().zip(placings).enumerate().rev() {
            let own = placing.iter().enumerate().filter_map(|(view, placed)| Some((view, placed.as_ref()?)));
            let (shared, apart): (Vec<_>, Vec<_>) =
                own.partition(|(view, placed)| placed.features.iter().any(|&feature| bearers[*view][feature] > 1));
            if let Some(&(view, placed)) = apart.first().filter(|_| shared.len() < 2) {
                let ids = |study: &Study, placed: &Placed| {
                    examples(study.views[placed.view].features.iter().map(|id| short_id(id)))
                };
                let others = studies.iter().zip(placings).enumerate().filter(|(other, _)| *other != place);
                let others = others.filter_map(|(_, (other, placing))| {
                    Some(format!("{} has {}", other.name, ids(other, placing[view].as_ref()?)))
                });
                bail!(
                    "{} shares no feature of {} with another cohort, and so no pair. It has {}; {}. Give the features names in the study files, \
                     or --aliases FILE; or --same-ids {1} if the tables were cut from one",
                    study.name,
                    self.views[view].name,
                    ids(study, placed),
                    others.take(2).join("; ")
                );
            }
        }
        Ok(())
    }
}

fn describe_views(study: &Study) -> String {
    study.views.iter().map(|view| format!("{} of {}", view.name, view.entity.label())).join(", ")
}

fn earlier_name(earlier: &[Study]) -> String {
    match earlier {
        [only] => only.name.clone(),
        _ => "the cohorts before it".into(),
    }
}

/// Adds those features of a study's `view` that `matches` lacks to the catalogue's. Returns each one's id there.
fn add_features(catalogue: &mut View, study: &Study, view: &View, matches: &[Option<usize>]) -> Vec<String> {
    let mut names: BTreeMap<String, String> =
        catalogue.features.iter().cloned().zip(catalogue.names.iter().cloned()).collect();
    let mut ids = Vec::new();
    for (own, found) in view.named().zip(matches) {
        let mut id = found.map_or(own.id, |found| &catalogue.features[found]).to_owned();
        // The same id, and yet another thing.
        while found.is_none() && names.contains_key(&id) {
            id = format!("{id} ({})", study.name);
        }
        let name = names.entry(id.clone()).or_insert_with(|| id.clone());
        if *name == id && own.has_name() {
            own.name.clone_into(name);
        }
        let spellings = [own.id, own.name].into_iter().chain(view.aliases_of(own.id).iter().map(String::as_str));
        let new =
            spellings.filter(|&spelling| spelling != id && spelling != name && !own.is_local()).map(str::to_owned);
        let aliases = catalogue.aliases_of(&id).iter().cloned().chain(new).sorted().dedup().collect_vec();
        if !aliases.is_empty() {
            catalogue.aliases.insert(id.clone(), aliases);
        }
        ids.push(id);
    }
    (catalogue.features, catalogue.names) = names.into_iter().unzip();
    ids
}
