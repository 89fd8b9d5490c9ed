//! A run's links in another study: what is what there, the table, and the rate beside chance.

use crate::links::cohorts::SamplePrints;
use crate::links::replication::{Counterpart, Outcome, Replication, Replications, Reversal, replicate};
use crate::links::{Covariates, Model};
use crate::numeric::stats;
use crate::run::{Finding, Identities, Kind, Run};
use crate::study::{Study, View};
use crate::table::row;
use crate::table::{Cell, Section};
use anyhow::{Result, ensure};
use itertools::Itertools;

const COLUMNS: [&str; 25] = [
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
    "reversed",
    "other_source_view",
    "other_target_view",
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
    let Replications { links: replications, reversals } = replicate(model, cohort.study, &mapping, &cohort.covariates)?;
    let labels = run.study.labels();
    let rows = replications.iter().map(|replication| row(run, model, &labels, cohort, replication));
    let table = Section::new("replication", format!("Replication in {}", cohort.name), &COLUMNS, rows);
    let about = |&(view, reversal): &(usize, Reversal)| about_reversal(&run.study.views[view], reversal, cohort);
    let mut summary = reversals.iter().map(about).collect_vec();
    summary.extend(rates(cohort, &replications));
    summary.extend(doubt_of_direction(run, &mapping, &replications));
    summary.extend(failures(model, &labels, &replications));
    summary.extend(remarks);
    summary.extend(overlap(run, model, cohort));
    let finding = Finding::new(run, Kind::Replication, &table, summary);
    Ok((table, finding))
}

/// What each of the run's views is in the cohort, and an account of what matched.
fn map_views(run: &Run, model: &Model, cohort: &Cohort) -> Result<(Vec<Option<Counterpart>>, Vec<String>)> {
    cohort.identities.check(&run.study)?;
    for (ours, _) in cohort.views {
        run.study.view_position(ours)?;
    }
    let mut mapping = Vec::new();
    let mut remarks = Vec::new();
    for view in &run.study.views {
        let Some(position) = Identities::counterpart_view(&run.study, view, cohort.study, cohort.views)? else {
            remarks.push(format!("No view there stands for {0}. If one does, say so with --view {0}=NAME.", view.name));
            mapping.push(None);
            continue;
        };
        let theirs = &cohort.study.views[position];
        let found = cohort.identities.counterparts(&run.study, view, cohort.study, theirs)?;
        remarks.extend(found.account(&view.name));
        mapping.push(Some(Counterpart {
            view: position,
            features: found.features,
            is_opposite: view.is_opposite_of(theirs),
            is_screen: view.is_screen() || theirs.is_screen(),
        }));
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

fn about_reversal(view: &View, reversal: Reversal, cohort: &Cohort) -> String {
    let View { name, .. } = view;
    let other = &cohort.study.name;
    let turned = "Its effects there are given with their signs turned (column: reversed)";
    match reversal {
        Reversal::Declared => format!("View {name} runs the other way in {other}, as high_means says. {turned}."),
        Reversal::Detected if view.is_screen() => format!(
            "View {name} runs the other way in {other}, as its links show: high means sensitive in one study, and \
             resistant in the other. {turned}. The view's key high_means in both study files would settle it."
        ),
        Reversal::Detected => format!(
            "Warning: the links of view {name} have the opposite sign in {other} as a rule, so one of their views is taken \
             to run the other way there, as Ct values or an inverted ratio do. {turned}."
        ),
        Reversal::Denied => format!(
            "Warning: the links of view {name} have the opposite sign in {other} as a rule, given high_means as the two \
             study files have it. Check that key in both."
        ),
    }
}

/// Where the links lean the other way, but are too few to show that a screen is reversed.
fn doubt_of_direction(run: &Run, mapping: &[Option<Counterpart>], replications: &[Replication]) -> Option<String> {
    let count = |outcome: Outcome| replications.iter().filter(|own| own.outcome() == outcome).count();
    let is_open = |theirs: &Counterpart| theirs.is_screen && theirs.is_opposite.is_none();
    let view = mapping.iter().position(|theirs| theirs.as_ref().is_some_and(is_open))?;
    (count(Outcome::Contradicted) > count(Outcome::Replicated)).then(|| {
        format!(
            "Warning: view {} may run the other way there, which these links are too few to show. Give it high_means = \
             \"sensitive\" or \"resistant\" in both study files.",
            run.study.views[view].name
        )
    })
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
    let [other_source_view, other_target_view] =
        replication.counterparts.map(|end| end.map(|(view, _)| &cohort.study.views[view].name));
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
        test.map(|test| test.is_reversed),
        other_source_view,
        other_target_view,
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

fn overlap(run: &Run, model: &Model, cohort: &Cohort) -> Option<String> {
    let shared = SamplePrints::new(cohort.study).shared_with_run(&run.study, &model.covariates.cohorts);
    let shared = shared.iter().map(|(place, _)| place).unique().count();
    (shared > 0).then(|| {
        format!(
            "Warning: {shared} of its {} samples are the run's too, by their values or their ids, so this is no independent test.",
            cohort.study.samples.ids.len()
        )
    })
}
