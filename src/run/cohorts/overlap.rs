//! Samples that several cohorts have. A later cohort keeps of them only what an earlier one has not measured.

use super::features::Catalogue;
use super::member::Member;
use crate::links::cohorts::SharedSamples;
use crate::wording::{counted, examples};
use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};

/// A sample of one cohort.
#[derive(Clone, Copy)]
pub struct Sample {
    pub cohort: usize,
    /// Among its study's samples.
    pub place: usize,
}

/// Returns the pairs of samples that are one.
pub fn count_each_sample_once(
    members: &mut [Member],
    catalogue: &Catalogue,
    account: &mut Vec<String>,
) -> Result<Vec<[Sample; 2]>> {
    let pairs = (0..members.len()).array_combinations::<2>().collect_vec();
    let shared_by =
        |[first, second]: [usize; 2]| members[first].cohort.prints.shared_with(&members[second].cohort.prints);
    let shared: Vec<SharedSamples> = pairs.par_iter().copied().map(shared_by).collect();
    let mut same = Vec::new();
    let mut with_namesakes = Vec::new();
    for ([first, second], shared) in pairs.into_iter().zip(shared) {
        let [earlier, later] = members.get_disjoint_mut([first, second])?;
        if shared.namesakes > 0 {
            with_namesakes.push(format!("{} and {}", earlier.cohort.name, later.cohort.name));
        }
        if shared.all().next().is_some() {
            account.push(describe(earlier, later, &shared));
            // One view stays whole, so that what only the later cohort measures still has its partners.
            for view in (0..catalogue.views.len()).filter(|&view| view != catalogue.anchor()) {
                drop_what_is_repeated(earlier, later, view, &shared);
            }
        }
        let samples = |(own, theirs)| [Sample { cohort: first, place: own }, Sample { cohort: second, place: theirs }];
        same.extend(shared.all().map(samples));
    }
    if !with_namesakes.is_empty() {
        account.push(format!(
            "Some sample ids are in two cohorts ({}). Their values are unrelated, so they count as different samples.",
            examples(&with_namesakes)
        ));
    }
    members.iter_mut().for_each(|member| drop_empty_samples(member, catalogue));
    let (adding, spent): (Vec<&Member>, Vec<_>) =
        members.iter().partition(|member| member.study.views.iter().any(|view| !view.samples.is_empty()));
    let spent = spent.iter().map(|member| &member.cohort.name).join(", ");
    ensure!(
        adding.len() >= 2,
        "every sample of {spent} is in {} too, with the same features, so there is nothing to combine",
        members[0].cohort.name
    );
    if !spent.is_empty() {
        account.push(format!("These add nothing, since earlier cohorts have all of their samples: {spent}."));
    }
    Ok(same)
}

fn describe(earlier: &Member, later: &Member, shared: &SharedSamples) -> String {
    let ways = [(&shared.by_values, "by identical values"), (&shared.by_id, "by id")];
    let ways = ways.iter().filter(|(pairs, _)| !pairs.is_empty()).map(|(pairs, way)| format!("{} {way}", pairs.len()));
    let places = shared.all().map(|(_, place)| place).sorted().dedup().collect_vec();
    format!(
        "{0} has {1} of {2} ({3}), found {4}. For each pair they count once: in {2}, where it has measured them.",
        later.cohort.name,
        counted(places.len(), "sample"),
        earlier.cohort.name,
        examples(places.iter().map(|&place| &later.study.samples.ids[place])),
        ways.format(" and ")
    )
}

fn drop_what_is_repeated(earlier: &Member, later: &mut Member, view: usize, shared: &SharedSamples) {
    let later_ids = later.study.samples.ids.clone();
    let (Some((kept, kept_features)), Some((repeated, features))) = (earlier.view(view), later.view_mut(view)) else {
        return;
    };
    let kept_rows: HashMap<usize, usize> = kept_features.iter().copied().zip(0..).collect();
    let columns = |(own, theirs): (usize, usize)| {
        Some((kept.sample_position(&earlier.study.samples.ids[own])?, repeated.sample_position(&later_ids[theirs])?))
    };
    let columns = shared.all().filter_map(columns).collect_vec();
    repeated.values.update(|row, values| {
        let Some(&kept_row) = kept_rows.get(&features[row]) else { return };
        for &(kept_column, column) in &columns {
            if !kept.values[(kept_row, kept_column)].is_nan() {
                values[column] = f32::NAN;
            }
        }
    });
}

/// A sample that has nothing left beside the anchor is in no pair.
fn drop_empty_samples(member: &mut Member, catalogue: &Catalogue) {
    let others = (0..catalogue.views.len()).filter(|&view| view != catalogue.anchor());
    let views = others.filter_map(|view| member.view(view)).map(|(view, _)| view);
    let measured = views
        .flat_map(|view| view.samples.iter().enumerate().filter(|(j, _)| view.values.column(*j).any(|x| !x.is_nan())));
    let measured: HashSet<String> = measured.map(|(_, id)| id.clone()).collect();
    for view in &mut member.study.views {
        let columns = view.samples.iter().positions(|id| measured.contains(id)).collect_vec();
        view.samples.retain(|id| measured.contains(id));
        view.values = view.values.select_columns(&columns);
    }
}
