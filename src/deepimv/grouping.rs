//! Which samples stay together: those of one subject, or of one level of the column `group`.

use super::conformal::FEWEST_CASES;
use super::{Role, Settings};
use crate::account::Input;
use crate::numeric::runs;
use crate::study::{Samples, Study, Subjects};
use crate::wording::examples;
use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet};

/// As the setting `group`, it makes every sample stand alone.
pub const NO_GROUPS: &str = "none";

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Group {
    Named(String),
    /// By the position of its first sample.
    Subject(usize),
}

/// Each list follows the measured samples.
pub struct Grouping<'a> {
    ids: Vec<&'a str>,
    pub groups: Vec<Group>,
    /// The first sample of each one's subject.
    subjects: Vec<usize>,
    /// What the groups are, unless every sample stands alone.
    pub kept_whole: Option<String>,
}

/// Neighbours in time are alike, so a single series is held out in stretches. Ten are the fewest that give 90% bounds.
fn stretches(series: &[usize]) -> Vec<Vec<usize>> {
    const STRETCHES: usize = 10;
    runs(series.len(), (series.len() / STRETCHES).max(1)).into_iter().map(|run| series[run].to_vec()).collect()
}

impl<'a> Grouping<'a> {
    pub fn new(study: &'a Study, settings: &Settings, samples: &[usize], input: &mut Input) -> Result<Self> {
        let ids = samples.iter().map(|&s| study.samples.ids[s].as_str()).collect_vec();
        let is_off = settings.group.as_deref() == Some(NO_GROUPS);
        let found = if is_off { Subjects::default() } else { study.subjects()? };
        let mut subjects = vec![0; ids.len()];
        let mut held_together = found.among(&ids);
        if found.is_single_series {
            held_together = held_together.iter().flat_map(|series| stretches(series)).collect();
        }
        for members in held_together {
            for &place in &members {
                subjects[place] = members[0];
            }
        }
        let mut groups = subjects.iter().copied().map(Group::Subject).collect_vec();
        let mut kept_whole = None;
        if let Some(name) = settings.group.as_ref().filter(|_| !is_off) {
            let column = study.samples.column(name)?;
            for (group, &s) in groups.iter_mut().zip(samples) {
                if let Some(level) = Samples::label(&column[s]) {
                    *group = Group::Named(level);
                }
            }
            let apart = (0..ids.len()).filter(|&place| groups[place] != groups[subjects[place]]);
            input.count(
                &format!(
                    "warning: samples that `{name}` parts from others of their subject, which flatters the figures"
                ),
                apart.map(|place| ids[place]),
            );
            kept_whole = Some(name.clone());
        } else if !subjects.iter().all_unique() {
            input.notes.extend(found.describe());
            let [one, many] =
                if found.is_single_series { ["stretch of time", "stretches of time"] } else { ["subject", "subjects"] };
            input.notes.push(format!(
                "the {} samples are of {} {many}. Each {one} is held out whole, and counts once in intervals and bounds (setting: group)",
                ids.len(),
                subjects.iter().unique().count()
            ));
            kept_whole = Some(one.to_owned());
        }
        Ok(Self { ids, groups, subjects, kept_whole })
    }

    /// For each sample, the first sample of its group.
    pub fn first_members(&self) -> Vec<usize> {
        let mut first_of = BTreeMap::new();
        let mut firsts = Vec::new();
        for (sample, group) in self.groups.iter().enumerate() {
            firsts.push(*first_of.entry(group).or_insert(sample));
        }
        firsts
    }

    /// What counts once in conformal bounds. A handful of groups are sites or batches, and too few for a quantile.
    pub fn subjects(&self) -> Vec<usize> {
        if self.groups.iter().unique().count() >= FEWEST_CASES { self.first_members() } else { self.subjects.clone() }
    }

    /// Changes the `roles` of the column `split`, so that no group is on two sides.
    pub fn keep_on_one_side(&self, split: &str, roles: &mut [Role], input: &mut Input) -> Result<()> {
        let trained = self.sharing_a_group(roles, Role::Val, |role| role == Role::Train);
        for &s in &trained {
            roles[s] = Role::Train;
        }
        input.count(
            "val samples whose subject or group has train samples, trained on with them",
            trained.iter().map(|&s| self.ids[s]),
        );

        let seen = self.sharing_a_group(roles, Role::Test, Role::trains);
        if let Some(Group::Named(group)) = seen.iter().map(|&s| &self.groups[s]).min() {
            bail!(
                "`{split}` puts group `{group}` among both the training and the test samples. Keep each group on one side"
            );
        }
        let seen_ids = seen.iter().map(|&s| self.ids[s]).collect_vec();
        let tested = roles.iter().filter(|&&role| role == Role::Test).count();
        ensure!(
            2 * seen.len() <= tested,
            "`{split}` puts subjects among both the training and the test samples, so a model would only have to recognise \
             them: {} of its {tested} test samples ({}). Keep each subject on one side, or leave out --split. \
             To predict further samples of known subjects, give `--group {NO_GROUPS}`",
            seen.len(),
            examples(&seen_ids)
        );
        for &s in &seen {
            roles[s] = Role::New;
        }
        input.count("warning: test samples whose subject was trained on, not scored (setting: group)", seen_ids);
        Ok(())
    }

    /// The samples of one `role` whose group also has a sample on the other side.
    fn sharing_a_group(&self, roles: &[Role], role: Role, is_other_side: fn(Role) -> bool) -> Vec<usize> {
        let others = roles.iter().copied().positions(is_other_side);
        let groups: BTreeSet<&Group> = others.map(|s| &self.groups[s]).collect();
        (0..roles.len()).filter(|&s| roles[s] == role && groups.contains(&self.groups[s])).collect()
    }
}
