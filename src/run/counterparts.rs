//! Which features of another study are a run's, for `replicate` and `predict`.
//!
//! A local id, such as `OTU_1`, is a place in one table. It joins two views only if both were cut from that table.
//! Otherwise such features match by a name that is theirs alone, or by the user's aliases.

use crate::reading::{beside, match_features, read_pairs};
use crate::study::{Named, Study, View};
use crate::wording::examples;
use anyhow::Result;
use itertools::Itertools;
use std::path::Path;

/// Of the names or values that two cuts of one table share, this many agree. The rest may have been corrected.
const LEAST_AGREEMENT: f64 = 0.9;
/// Fewer different names or values could agree by chance, since programs number the commonest taxa first.
const FEWEST_AGREEING: usize = 10;

/// What the user says of the other study's ids.
#[derive(Clone, Copy, Default)]
pub struct Identities<'a> {
    /// A table whose rows each give one feature's ids.
    pub aliases: Option<&'a Path>,
    /// The run's views whose local ids mean the same there.
    pub same_ids: &'a [String],
}

/// Of one view.
pub struct Counterparts {
    /// For each of the run's features, its position in the other view.
    pub features: Vec<Option<usize>>,
    /// The ids that both views have, and that were not taken for one feature.
    pub withheld: Vec<String>,
}

impl Counterparts {
    /// Why ids were withheld, with the remedy.
    pub fn remark(&self, view: &str) -> Option<String> {
        (!self.withheld.is_empty()).then(|| {
            format!(
                "{} ids of view {view} ({}) are not matched, since each study numbers or names these its own way. \
                 If both were cut from one table, give `--same-ids {view}`. Otherwise give the features names, lineages \
                 or sequences in both study files (key: names), or give `--aliases FILE` with the run's ids in its \
                 first column and the other study's in its second",
                self.withheld.len(),
                examples(&self.withheld)
            )
        })
    }
}

impl Identities<'_> {
    pub fn check(&self, study: &Study) -> Result<()> {
        self.same_ids.iter().try_for_each(|view| study.view_position(view).map(|_| ()))
    }

    /// `ours` is a view of `study`, and `theirs` one of the `other` study.
    pub fn counterparts(&self, study: &Study, ours: &View, other: &Study, theirs: &View) -> Result<Counterparts> {
        let with_same_id = match_features(&ours.features, &theirs.features, ours.entity).targets;
        let with_same_id = with_same_id.iter().map(|found| found.first().copied()).collect_vec();
        let mut our_locals = ours.named().map(|feature| feature.is_local()).collect_vec();
        let mut their_locals = theirs.named().map(|feature| feature.is_local()).collect_vec();
        let mut doubtful = Vec::new();
        for (own, found) in with_same_id.iter().enumerate() {
            let Some(found) = *found else { continue };
            if named(ours, own).may_differ_from(named(theirs, found)) {
                our_locals[own] = true;
                their_locals[found] = true;
                doubtful.push((own, found));
            }
        }
        let mut paired = self.pairs(ours, theirs)?;
        paired.retain(|&(own, found)| our_locals[own] || their_locals[found]);

        let is_renumbered = paired.iter().any(|&(own, found)| with_same_id[own].is_some_and(|same| same != found));
        let is_one_table = !is_renumbered && are_of_one_table(ours, theirs, &doubtful, study.name == other.name);
        let mut features = if self.same_ids.contains(&ours.name) || (is_one_table && !doubtful.is_empty()) {
            beside::counterparts(ours, theirs, self.aliases)?
        } else {
            let ours = without_local_ids(ours, &our_locals, "ours");
            beside::counterparts(&ours, &without_local_ids(theirs, &their_locals, "theirs"), self.aliases)?
        };
        for (own, found) in paired {
            features[own] = Some(found);
        }
        let withheld = doubtful.iter().filter(|&&(own, _)| features[own].is_none());
        Ok(Counterparts { withheld: withheld.map(|&(own, _)| ours.features[own].clone()).collect(), features })
    }

    /// The aliases as (our feature, theirs). Both studies may have both ids of a row, so the order of the columns
    /// counts: ours come first, unless more rows fit the other way round.
    fn pairs(&self, ours: &View, theirs: &View) -> Result<Vec<(usize, usize)>> {
        let Some(file) = self.aliases else { return Ok(Vec::new()) };
        let rows = read_pairs(file)?;
        let pair = |own: &str, other: &str| ours.feature_position(own).zip(theirs.feature_position(other));
        let as_written = rows.iter().filter_map(|(first, second)| pair(first, second)).collect_vec();
        let turned = rows.iter().filter_map(|(first, second)| pair(second, first)).collect_vec();
        Ok(if turned.len() > as_written.len() { turned } else { as_written })
    }
}

fn named(view: &View, feature: usize) -> Named<'_> {
    Named { entity: view.entity, id: &view.features[feature], name: &view.names[feature] }
}

/// The view's ids and names, with text that matches nothing in place of the local ones.
fn without_local_ids(view: &View, is_local: &[bool], side: &str) -> View {
    let mut hidden = View { name: view.name.clone(), entity: view.entity, ..View::default() };
    for (place, feature) in view.named().enumerate() {
        let id = if is_local[place] { format!("local id {place} of {side}") } else { feature.id.to_owned() };
        hidden.names.push(feature.public_name().map_or_else(|| id.clone(), str::to_owned));
        hidden.features.push(id);
    }
    hidden
}

/// By the first that can tell: the values of samples that both have, the names of the `pairs` of features that
/// share an id, or the studies' own names.
fn are_of_one_table(ours: &View, theirs: &View, pairs: &[(usize, usize)], is_same_study: bool) -> bool {
    let shared = ours.shared_samples(theirs);
    let columns = ours.columns_of(&shared).into_iter().zip(theirs.columns_of(&shared)).collect_vec();
    let cells = pairs.iter().cartesian_product(&columns);
    let values = cells.map(|(&(own, found), &(s, t))| [ours.values[(own, s)], theirs.values[(found, t)]]);
    // Sparse tables agree in their zeros by chance.
    let values = values.filter(|both| both.iter().all(|x| !x.is_nan()) && both.iter().any(|&x| x != 0.0));
    let by_values = agreement(values.map(|both| both.map(f32::to_bits)));

    let names = pairs.iter().filter_map(|&(own, found)| {
        Some([named(ours, own).public_name()?, named(theirs, found).public_name()?].map(str::to_lowercase))
    });
    match (by_values, agreement(names)) {
        (Some(true), _) => true,
        // Two studies may also share sample ids such as S1, so names go before values that differ.
        (_, Some(by_names)) => by_names,
        (Some(false), None) => false,
        (None, None) => is_same_study,
    }
}

/// Whether the two of each pair are equal. `None` where they are, but too few differ from one another to tell.
fn agreement<T: Eq + std::hash::Hash>(pairs: impl Iterator<Item = [T; 2]>) -> Option<bool> {
    let mut count = 0;
    let mut agreeing = Vec::new();
    for [first, second] in pairs {
        count += 1;
        if first == second {
            agreeing.push(first);
        }
    }
    if (agreeing.len() as f64) < LEAST_AGREEMENT * f64::from(count) {
        return Some(false);
    }
    agreeing.iter().unique().nth(FEWEST_AGREEING - 1).map(|_| true)
}
