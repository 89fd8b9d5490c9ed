//! Gene sets against a feature or modules, as a table and in plain words.

use crate::links::Model;
use crate::links::enrichment::{self, Enrichment, LEAST_MEMBERS, Level, Set, Subject};
use crate::reading::beside::GeneSets;
use crate::run::{Finding, Kind, Run};
use crate::study::Study;
use crate::table::row;
use crate::table::{Cell, Section};
use crate::wording::examples;
use anyhow::{Result, ensure};
use itertools::Itertools;

const COLUMNS: [&str; 16] = [
    "set",
    "sign",
    "level",
    "q_value",
    "p_value",
    "correlation",
    "broad_z",
    "specific_z",
    "measured",
    "overlap",
    "leading",
    "view",
    "feature",
    "module",
    "subject_view",
    "collection",
];
/// Sets that the summary names, for each level.
const SETS_NAMED: usize = 4;
/// The run keeps each subject's sets that pass, and at least this many.
const LEAST_KEPT: usize = 10;

/// One subject against the sets of one view.
struct Answer<'a> {
    subject: Subject,
    view: usize,
    sets: &'a [Set],
    enrichments: Vec<Enrichment>,
}

/// `collection` names the sets. Without a subject, every module is one, and only the sets that pass are rows.
pub fn table(
    run: &Run,
    gene_sets: &GeneSets,
    collection: &str,
    asked: Option<Subject>,
) -> Result<(Section<'static>, Finding)> {
    let model = run.bayrel()?;
    let views = &run.study.views;
    let sets = views.iter().map(|view| Set::testable(gene_sets.measured_in(view), view.features.len())).collect_vec();
    ensure!(
        sets.iter().any(|of_view| !of_view.is_empty()),
        "no set of {collection} has {LEAST_MEMBERS} measured members. Its ids are like {}; the study's are like {}. \
         Use sets with ids of that kind and species, or give the view `names`",
        examples(&gene_sets.ids),
        views.iter().map(|view| examples(view.features.first())).join(", ")
    );
    let subjects = match asked {
        Some(subject) => vec![subject],
        None => (0..model.modules.modules.len()).map(Subject::Module).collect(),
    };
    ensure!(!subjects.is_empty(), "the run has no module. Ask about one feature with --feature ID");
    let answers = answers(&run.study, model, &subjects, &sets)?;
    ensure!(
        !answers.is_empty(),
        "the sets of {collection} hold features of {}, and the run does not link that to the view of what you ask about. \
         Ask about a feature of a view that it is linked to, or about a module",
        views.iter().zip(&sets).filter(|(_, of_view)| !of_view.is_empty()).map(|(view, _)| &view.name).join(" and ")
    );
    Ok(tabulate(run, model, collection, asked, &answers))
}

/// The table to show, and what the run keeps of it.
fn tabulate(
    run: &Run,
    model: &Model,
    collection: &str,
    asked: Option<Subject>,
    answers: &[Answer],
) -> (Section<'static>, Finding) {
    let labels = run.study.labels();
    let name = match asked {
        Some(subject) => subject_name(subject, &labels),
        None => "all modules".to_owned(),
    };
    // Of each answer, the sets that pass, and at least so many.
    let section = |least: usize| {
        let mut rows = Vec::new();
        for answer in answers {
            for (place, enrichment) in answer.enrichments.iter().enumerate() {
                if enrichment.level != Level::None || place < least {
                    rows.push(row(run, model, &labels[answer.view], collection, answer, enrichment));
                }
            }
        }
        Section::new("enrichment", format!("The sets of {collection} for {name}"), &COLUMNS, rows)
    };
    if asked.is_some() {
        let summary = answers.iter().flat_map(|answer| in_words(run, model, &name, answer)).collect();
        let finding = Finding::new(run, Kind::Enrichment, &section(LEAST_KEPT), summary);
        (section(usize::MAX), finding)
    } else {
        let passing = section(0);
        let finding = Finding::new(run, Kind::Enrichment, &passing, vec![overview(model, answers)]);
        (passing, finding)
    }
}

/// In the order of the subjects, each against the `sets` of every view that it can be compared with.
fn answers<'a>(study: &Study, model: &Model, subjects: &[Subject], sets: &'a [Vec<Set>]) -> Result<Vec<Answer<'a>>> {
    let views = 0..study.views.len();
    let mut answers = Vec::new();
    for (own, view) in views.clone().cartesian_product(views) {
        let is_linked = model.blocks.iter().any(|block| block.views == [own.min(view), own.max(view)]);
        let is_testable = |subject: &Subject| is_linked || (own == view && matches!(subject, Subject::Module(_)));
        let of_own_view = subjects.iter().copied().filter(|subject| subject.view(model) == own);
        let tested = of_own_view.filter(is_testable).collect_vec();
        if tested.is_empty() || sets[view].is_empty() {
            continue;
        }
        let found = enrichment::enrich(study, model, &tested, view, &sets[view])?;
        for (subject, enrichments) in tested.into_iter().zip(found) {
            answers.push(Answer { subject, view, sets: &sets[view], enrichments });
        }
    }
    answers.sort_by_key(|answer| subjects.iter().position(|subject| *subject == answer.subject));
    Ok(answers)
}

fn subject_name(subject: Subject, labels: &[Vec<String>]) -> String {
    match subject {
        Subject::Feature { view, feature } => labels[view][feature].clone(),
        Subject::Module(place) => format!("module {}", place + 1),
    }
}

fn row(
    run: &Run,
    model: &Model,
    labels: &[String],
    collection: &str,
    answer: &Answer,
    enrichment: &Enrichment,
) -> Vec<Cell<'static>> {
    let views = &run.study.views;
    let set = &answer.sets[enrichment.set];
    let (feature, module) = match answer.subject {
        Subject::Feature { view, feature } => (Some(views[view].features[feature].clone()), None),
        Subject::Module(place) => (None, Some(place + 1)),
    };
    row![
        set.name.clone(),
        if enrichment.is_positive { "positive" } else { "negative" },
        enrichment.level.name(),
        enrichment.q_value,
        enrichment.p_value,
        enrichment.correlation,
        enrichment.broad_z,
        enrichment.specific_z,
        set.members.len(),
        enrichment.overlap,
        enrichment.leading.iter().map(|&member| &labels[member]).join(";"),
        views[answer.view].name.clone(),
        feature,
        module,
        views[answer.subject.view(model)].name.clone(),
        collection.to_owned(),
    ]
}

fn in_words(run: &Run, model: &Model, subject: &str, answer: &Answer) -> Vec<String> {
    let view = &run.study.views[answer.view];
    let passing = answer.enrichments.iter().filter(|enrichment| enrichment.level != Level::None).count();
    let mut lines = vec![format!(
        "For {subject}, {passing} of {} sets pass the false discovery rate of {}, against the {} measured features of {}.",
        answer.sets.len(),
        model.settings.fdr,
        view.features.len(),
        view.name
    )];
    let meanings = [
        (Level::Specific, "Specific, beyond the hidden factors"),
        (Level::Members, "Frequent among its members"),
        (Level::Broad, "Broad, which tissue, subtype or growth may explain"),
    ];
    for (level, meaning) in meanings {
        let found = answer.enrichments.iter().filter(|enrichment| enrichment.level == level).collect_vec();
        let signed = |enrichment: &&Enrichment| {
            format!("{} ({})", answer.sets[enrichment.set].name, if enrichment.is_positive { "rises" } else { "falls" })
        };
        let more =
            if found.len() > SETS_NAMED { format!(" and {} more", found.len() - SETS_NAMED) } else { String::new() };
        if !found.is_empty() {
            lines.push(format!("{meaning}: {}{more}.", found.iter().take(SETS_NAMED).map(signed).join(", ")));
        }
    }
    lines
}

fn overview(model: &Model, answers: &[Answer]) -> String {
    let with_sets = answers.iter().filter(|answer| answer.enrichments.iter().any(|own| own.level != Level::None));
    format!(
        "{} of the {} modules have a set that passes the false discovery rate of {}, which holds within each module.",
        with_sets.map(|answer| answer.subject).dedup().count(),
        model.modules.modules.len(),
        model.settings.fdr
    )
}
