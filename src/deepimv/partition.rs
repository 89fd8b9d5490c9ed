//! Which samples train, which choose when to stop, and which are held out.

use super::grouping::{Group, Grouping};
use super::target::Kind;
use super::{Label, Role, Settings, Target};
use crate::account::Input;
use crate::numeric::random::{self, Rng};
use crate::study::{Samples, Study};
use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use rand::seq::SliceRandom;
use std::collections::BTreeMap;

/// One in this many training samples is set aside for validation.
const VALIDATION_ONE_IN: usize = 6;
/// A number is stratified by its quintiles.
const QUANTILE_STRATA: usize = 5;
/// Of each class under cross-validation: one to train on, one to validate and one to test.
const FEWEST_FOR_FOLDS: usize = 3;

/// Positions among the measured samples.
pub struct Fold {
    pub train: Vec<usize>,
    pub validation: Vec<usize>,
    pub test: Vec<usize>,
}

pub struct Partition {
    pub roles: Vec<Role>,
    pub folds: Vec<Fold>,
    /// Equal for the samples of one group.
    pub groups: Vec<usize>,
    /// Equal for the samples that count once in conformal bounds.
    pub subjects: Vec<usize>,
    /// What the groups are, unless every sample stands alone.
    pub kept_whole: Option<String>,
}

pub fn given_roles(study: &Study, column: &str, samples: &[usize]) -> Result<Vec<Role>> {
    let values = study.samples.column(column)?;
    let role = |&s: &usize| match Samples::label(&values[s]).map(|text| text.to_lowercase()).as_deref() {
        Some("train" | "training") => Ok(Role::Train),
        Some("val" | "valid" | "validation") => Ok(Role::Val),
        Some("test" | "testing") => Ok(Role::Test),
        None => Ok(Role::New),
        Some(_) => bail!(
            "`{column}` of sample `{}` is {}. A split column holds train, val or test",
            study.samples.ids[s],
            values[s]
        ),
    };
    samples.iter().map(role).collect()
}

/// Deals samples into parts that keep each group whole and each stratum even.
struct Stratifier<'a> {
    groups: &'a [Group],
    labels: &'a [Option<Label>],
    target: &'a Target,
}

impl Stratifier<'_> {
    /// Largest first, each group goes to the part that has the fewest samples of its strata, or else the fewest of all.
    fn deal(&self, samples: &[usize], parts: usize, rng: &mut Rng) -> Vec<Vec<usize>> {
        let strata = self.strata(samples);
        let mut groups = self.members(samples);
        groups.shuffle(rng);
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        let mut dealt = vec![Vec::new(); parts];
        let mut counts = vec![vec![0; self.target.outputs().max(QUANTILE_STRATA)]; parts];
        for group in groups {
            let alike_in = |part: usize| group.iter().map(|&s| counts[part][strata[s]]).sum::<usize>();
            let part = (0..parts).min_by_key(|&part| (alike_in(part), dealt[part].len())).expect("there are parts");
            for &s in &group {
                counts[part][strata[s]] += 1;
            }
            dealt[part].extend(group);
        }
        for part in &mut dealt {
            part.sort_unstable();
        }
        dealt
    }

    /// By sample; only those of `samples` are set.
    fn strata(&self, samples: &[usize]) -> Vec<usize> {
        let label = |s: usize| self.labels[s].expect("only labelled samples are dealt");
        let values = samples.iter().map(|&s| label(s).value).sorted_by(f32::total_cmp).collect_vec();
        let mut strata = vec![0; self.labels.len()];
        for &s in samples {
            let label = label(s);
            strata[s] = match self.target.kind {
                Kind::Classes(_) => label.class(),
                Kind::Survival => label.event.into(),
                Kind::Number => values.partition_point(|&value| value < label.value) * QUANTILE_STRATA / values.len(),
            };
        }
        strata
    }

    /// Of each group, among `samples`.
    fn members(&self, samples: &[usize]) -> Vec<Vec<usize>> {
        let mut members = BTreeMap::<&Group, Vec<usize>>::new();
        for &s in samples {
            members.entry(&self.groups[s]).or_default().push(s);
        }
        members.into_values().collect()
    }

    fn with_validation(&self, rest: &[usize], test: Vec<usize>, rng: &mut Rng) -> Fold {
        // The parts fill in order, so a very rare class stays among those that train.
        let mut parts = self.deal(rest, VALIDATION_ONE_IN, rng);
        parts.retain(|part| !part.is_empty());
        let validation = parts.pop().unwrap_or_default();
        Fold { train: parts.concat().into_iter().sorted().collect(), validation, test }
    }

    fn given_fold(&self, roles: &[Role], rng: &mut Rng) -> Result<Fold> {
        let train = with_role(roles, Role::Train);
        let validation = with_role(roles, Role::Val);
        let test = with_role(roles, Role::Test);
        ensure_enough(self.target, self.labels, &train, 2, "among the training samples")?;
        Ok(if validation.is_empty() {
            self.with_validation(&train, test, rng)
        } else {
            Fold { train, validation, test }
        })
    }

    fn cross_validation(&self, labelled: &[usize], folds: usize, rng: &mut Rng) -> Result<Vec<Fold>> {
        ensure_enough(self.target, self.labels, labelled, folds.max(FEWEST_FOR_FOLDS), &format!("for {folds} folds"))?;
        let parts = self.deal(labelled, folds, rng);
        ensure!(
            parts.iter().all(|part| !part.is_empty()),
            "there are fewer subjects or groups than the {folds} folds. Use fewer folds, or name other groups with --group"
        );
        let fold = |test: Vec<usize>| {
            let rest = labelled.iter().copied().filter(|s| test.binary_search(s).is_err()).collect_vec();
            self.with_validation(&rest, test, rng)
        };
        Ok(parts.into_iter().map(fold).collect())
    }
}

fn with_role(roles: &[Role], wanted: Role) -> Vec<usize> {
    roles.iter().positions(|&role| role == wanted).collect()
}

impl Partition {
    pub fn new(
        study: &Study,
        settings: &Settings,
        samples: &[usize],
        target: &Target,
        labels: &[Option<Label>],
        given: Option<Vec<Role>>,
        input: &mut Input,
    ) -> Result<Self> {
        let grouping = Grouping::new(study, settings, samples, input)?;
        let stratifier = Stratifier { groups: &grouping.groups, labels, target };
        let mut roles = given.unwrap_or_else(|| vec![Role::OutOfFold; samples.len()]);
        for (role, label) in roles.iter_mut().zip(labels) {
            if label.is_none() && role.trains() {
                *role = Role::New;
            }
        }
        let rng = &mut random::stream(settings.seed, "folds", 0);
        let folds = match &settings.split {
            Some(split) => {
                grouping.keep_on_one_side(split, &mut roles, input)?;
                vec![stratifier.given_fold(&roles, rng)?]
            }
            None => stratifier.cross_validation(&with_role(&roles, Role::OutOfFold), settings.folds, rng)?,
        };
        for fold in &folds {
            ensure_enough(target, labels, &fold.train, 1, "to train on, once groups are kept whole")?;
        }
        if settings.split.is_some() {
            for &s in &folds[0].validation {
                roles[s] = Role::Val;
            }
        }
        Ok(Self {
            roles,
            folds,
            groups: grouping.first_members(),
            subjects: grouping.subjects(),
            kept_whole: grouping.kept_whole,
        })
    }
}

fn ensure_enough(
    target: &Target,
    labels: &[Option<Label>],
    samples: &[usize],
    least: usize,
    purpose: &str,
) -> Result<()> {
    let name = &target.name;
    let labels = samples.iter().filter_map(|&s| labels[s]).collect_vec();
    let counts = labels.iter().counts_by(|label| label.class());
    for (class, class_name) in target.class_names().iter().enumerate() {
        let count = counts.get(&class).copied().unwrap_or(0);
        ensure!(
            count >= least,
            "class `{class_name}` of `{name}` has {count} samples, and needs {least} {purpose}. Merge it with another, blank it, or use fewer folds"
        );
    }
    let usable = labels.iter().filter(|label| label.event).count();
    let what = if matches!(target.kind, Kind::Survival) { "events" } else { "labelled samples" };
    ensure!(usable >= 2 * least, "`{name}` has {usable} {what}, and needs {} {purpose}", 2 * least);
    Ok(())
}
