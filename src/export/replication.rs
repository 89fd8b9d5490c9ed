//! A run's links in another study: what is what there, the table, and the rate beside chance.

use crate::links::replication::{Counterpart, Outcome, Replication, replicate};
use crate::links::{Covariates, Model};
use crate::numeric::stats;
use crate::run::{Finding, Identities, Kind, Run};
use crate::study::{Study, View, short_id};
use crate::table::row;
use crate::table::{Cell, Section};
use crate::wording::examples;
use anyhow::{Result, ensure};
use itertools::Itertools;

const COLUMNS: [&str; 22] = [
    "source",
    "target",
    "outcome",
    "p_value",
    "probability",
    "effect",
    "other_effect",
    "other_low",
    "other_high",
    "correlation",
    "other_correlation",
    "other_samples",
    "power",
    "chance",
    "source_view",
    "target_view",
    "source_name",
    "target_name",
    "other_source",
    "other_target",
    "rank",
    "cohort",
];
/// Links that the summary names, for each way of failing.
const FAILURES_NAMED: usize = 3;

/// The samples to test in.
pub struct Cohort<'a> {
    pub study: &'a Study,
    /// The study's name, with any conditions on its samples.
    pub name: String,
    pub covariates: Covariates,
    pub identities: Identities<'a>,
    /// Names of the run's views, each with the name of its view here.
    pub views: &'a [(String, String)],
}

/// One row for each inferred link.
pub fn table<'a>(run: &'a Run, cohort: &'a Cohort) -> Result<(Section<'a>, Finding)> {
    let model = run.bayrel()?;
    let (mapping, remarks) = map_views(run, model, cohort)?;
    let replications = replicate(model, cohort.study, &mapping, &cohort.covariates)?;
    let labels = run.study.labels();
    let rows = replications.iter().map(|replication| row(run, model, &labels, cohort, replication));
    let table = Section::new("replication", format!("Replication in {}", cohort.name), &COLUMNS, rows);
    let mut summary = rates(cohort, &replications);
    summary.extend(failures(model, &labels, &replications));
    for (view, counterpart) in run.study.views.iter().zip(&mapping) {
        summary.extend(matching(view, cohort, counterpart));
    }
    summary.extend(remarks);
    summary.extend(overlap(run, cohort));
    let finding = Finding::new(run, Kind::Replication, &table, summary);
    Ok((table, finding))
}

/// What each of the run's views is in the cohort, and why ids that both have were not matched.
fn map_views(run: &Run, model: &Model, cohort: &Cohort) -> Result<(Vec<Option<Counterpart>>, Vec<String>)> {
    cohort.identities.check(&run.study)?;
    for (ours, _) in cohort.views {
        run.study.view_position(ours)?;
    }
    let mut mapping = Vec::new();
    let mut remarks = Vec::new();
    for view in &run.study.views {
        mapping.push(match counterpart_view(&run.study, view, cohort)? {
            Some(v) => {
                let found = cohort.identities.counterparts(&run.study, view, cohort.study, &cohort.study.views[v])?;
                remarks.extend(found.remark(&view.name).map(|remark| remark + "."));
                Some(Counterpart { view: v, features: found.features })
            }
            None => None,
        });
    }
    ensure!(
        model.blocks.iter().any(|block| block.views.iter().all(|&view| mapping[view].is_some())),
        "cannot tell which views of {} ({}) are the run's ({}). Say so with --view RUN_VIEW=OTHER_VIEW",
        cohort.study.name,
        cohort.study.views.iter().map(|view| &view.name).join(", "),
        run.study.views.iter().map(|view| &view.name).join(", ")
    );
    ensure!(
        mapping.iter().flatten().map(|counterpart| counterpart.view).all_unique(),
        "--view gives two of the run's views the same counterpart. Give each its own"
    );
    Ok((mapping, remarks))
}

/// The view that the user names, or that of the same name, or the only one left of the same entity.
fn counterpart_view(study: &Study, view: &View, cohort: &Cohort) -> Result<Option<usize>> {
    if let Some((_, theirs)) = cohort.views.iter().find(|(ours, _)| *ours == view.name) {
        return cohort.study.view_position(theirs).map(Some);
    }
    let is_named = |theirs: &View| cohort.views.iter().any(|(_, name)| *name == theirs.name);
    if let Some(same) = cohort.study.views.iter().position(|theirs| theirs.name == view.name && !is_named(theirs)) {
        return Ok(Some(same));
    }
    let is_free = |own: &View, others: &Study| own.entity == view.entity && others.view_position(&own.name).is_err();
    let is_open = |ours: &&View| is_free(ours, cohort.study) && cohort.views.iter().all(|(name, _)| *name != ours.name);
    let is_alone = study.views.iter().filter(is_open).count() == 1;
    let theirs = cohort.study.views.iter().positions(|theirs| is_free(theirs, study) && !is_named(theirs));
    Ok(theirs.exactly_one().ok().filter(|_| is_alone))
}

fn row<'a>(
    run: &'a Run,
    model: &Model,
    labels: &[Vec<String>],
    cohort: &'a Cohort,
    replication: &Replication,
) -> Vec<Cell<'a>> {
    let ours = replication.link.scores;
    let ends = model.ends(&replication.link);
    let [source, target] = ends.map(|(view, feature)| &run.study.views[view].features[feature]);
    let [source_name, target_name] = ends.map(|(view, feature)| labels[view][feature].clone());
    let [source_view, target_view] = ends.map(|(view, _)| &run.study.views[view].name);
    let [other_source, other_target] =
        replication.counterparts.map(|end| end.map(|(view, feature)| &cohort.study.views[view].features[feature]));
    let test = replication.test.as_ref();
    let theirs = test.map(|test| test.scores);
    let interval = theirs.and_then(|theirs| theirs.interval());
    row![
        source,
        target,
        replication.outcome().name(),
        test.map(|test| test.p_value()),
        ours.probability,
        model.effect(&replication.link),
        theirs.map(|theirs| theirs.specific_correlation),
        interval.map(|[low, _]| low),
        interval.map(|[_, high]| high),
        ours.correlation,
        theirs.map(|theirs| theirs.correlation),
        theirs.map(|theirs| theirs.samples),
        test.map(|test| test.power),
        test.map(|test| test.chance),
        source_view,
        target_view,
        source_name,
        target_name,
        other_source,
        other_target,
        replication.rank,
        &cohort.name,
    ]
}

/// Why some links have no test.
fn why_not_measured(replications: &[Replication]) -> String {
    let untested = replications.iter().filter(|replication| replication.test.is_none());
    let absent = untested.clone().filter(|replication| replication.counterparts.contains(&None)).count();
    let constant = untested.count() - absent;
    if absent == 0 {
        format!("{constant} have too few samples there, or a feature that does not vary.")
    } else if constant == 0 {
        format!("{absent} have a feature that is not found there; --aliases FILE maps other spellings.")
    } else {
        format!(
            "{constant} have too few samples there, or a feature that does not vary, and {absent} one that is not found; --aliases FILE maps other spellings."
        )
    }
}

fn rates(cohort: &Cohort, replications: &[Replication]) -> Vec<String> {
    if replications.is_empty() {
        return vec!["The run has no inferred link, so there is nothing to replicate.".into()];
    }
    let tests = replications.iter().filter_map(|replication| replication.test.as_ref()).collect_vec();
    let [replicated, contradicted, undecided, not_measured] =
        Outcome::ALL.map(|outcome| replications.iter().filter(|own| own.outcome() == outcome).count());
    let why_not = why_not_measured(replications);
    if tests.is_empty() {
        return vec![format!("None of the {not_measured} inferred links can be tested in {}: {why_not}", cohort.name)];
    }
    let mut lines = vec![
        format!(
            "{replicated} of the {} links that {} can test replicate ({:.0}%): they have the same sign at one-sided p < 0.05. \
             Chance gives {:.0}%, and effects as large as in the run would give {:.0}%.",
            tests.len(),
            cohort.name,
            100.0 * replicated as f64 / tests.len() as f64,
            100.0 * stats::mean(tests.iter().map(|test| test.chance)),
            100.0 * stats::mean(tests.iter().map(|test| test.power))
        ),
        format!("Contradicted: {contradicted}. Undecided: {undecided}. Not measured: {not_measured}."),
    ];
    if not_measured > 0 {
        lines.push(format!("Of those that are not measured, {why_not}"));
    }
    if !cohort.covariates.names.is_empty() {
        lines.push(format!("Adjusted for {}.", cohort.covariates.names.iter().join(", ")));
    }
    lines
}

/// The best links that are contradicted, and those that are undecided.
fn failures(model: &Model, labels: &[Vec<String>], replications: &[Replication]) -> Vec<String> {
    let mut lines = Vec::new();
    for outcome in [Outcome::Contradicted, Outcome::Undecided] {
        let failed = replications.iter().filter(|replication| replication.outcome() == outcome);
        let names = failed.map(|own| model.ends(&own.link).map(|(view, feature)| &labels[view][feature]));
        let shown = names.take(FAILURES_NAMED).map(|[source, target]| format!("{source} and {target}")).join("; ");
        if !shown.is_empty() {
            lines.push(format!("The best that are {}: {shown}.", outcome.name()));
        }
    }
    lines
}

fn matching(view: &View, cohort: &Cohort, counterpart: &Option<Counterpart>) -> Vec<String> {
    let Some(counterpart) = counterpart else {
        return vec![format!("No view there stands for {0}. If one does, say so with --view {0}=NAME.", view.name)];
    };
    let theirs = &cohort.study.views[counterpart.view];
    let missing = view.features.iter().zip(&counterpart.features).filter(|(_, found)| found.is_none());
    let missing = missing.map(|(id, _)| short_id(id)).collect_vec();
    let mut lines = Vec::new();
    if !missing.is_empty() {
        lines.push(format!(
            "{} of the {} features of {} have no counterpart in the other study's {} ({}).",
            missing.len(),
            view.features.len(),
            view.name,
            theirs.name,
            examples(&missing)
        ));
    }
    lines
}

fn overlap(run: &Run, cohort: &Cohort) -> Option<String> {
    let theirs = &cohort.study.samples.ids;
    let shared = theirs.iter().filter(|id| run.study.samples.position(id).is_some()).count();
    (shared > 0).then(|| {
        format!(
            "Warning: {shared} of its {} samples have the id of one of the run's. If they are the same samples, this is no independent test.",
            theirs.len()
        )
    })
}
