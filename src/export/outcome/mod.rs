//! The table and summary of features against a sample column.

mod figures;

use super::verdict::short;
use crate::links::outcome::{self, Association, Kind, Outcome, Ranking};
use crate::numeric::stats;
use crate::paths::judge::CLEAR_P_VALUE;
use crate::run::{self, Finding, Run};
use crate::table::{Cell, Section, row};
use crate::wording::{counted, examples};
use anyhow::{Context, Result};
use indexmap::IndexMap;
use itertools::Itertools;

const COLUMNS: [&str; 17] = [
    "feature",
    "name",
    "view",
    "outcome",
    "class",
    "level",
    "effect",
    "low",
    "high",
    "hazard_ratio",
    "correlation",
    "p_value",
    "q_value",
    "probability",
    "specific_correlation",
    "signal",
    "samples",
];

/// One that is too small for a double is not shown as 0.
pub(super) fn short_p(p_value: f64) -> String {
    short(p_value.max(f64::MIN_POSITIVE))
}

/// To the digits that single precision gives.
pub(super) fn rounded(number: f64) -> f32 {
    number as f32
}

/// The question, which tells one finding of a run from another.
pub(super) fn question(outcome: &Outcome) -> String {
    let how = match &outcome.kind {
        Kind::Classes(classes) if classes.len() == 2 => format!(" ({} against {})", classes[1], classes[0]),
        Kind::Classes(classes) => format!(" ({} classes)", classes.len()),
        Kind::Number => String::new(),
        Kind::Survival => " (survival)".to_owned(),
    };
    let covariates = &outcome.covariates.names;
    let given = if covariates.is_empty() { String::new() } else { format!(", given {}", covariates.join(", ")) };
    format!("{}{how}{given}", outcome.name)
}

/// What rises where a contrast's response does.
pub(super) fn quantity(outcome: &Outcome, contrast: usize) -> String {
    match (outcome.class(contrast), &outcome.kind) {
        (Some(class), _) => format!("the probability of {class}"),
        (None, Kind::Survival) => "the log hazard".to_owned(),
        (None, _) if outcome.is_logged => format!("ln {}", outcome.name),
        (None, _) => outcome.name.clone(),
    }
}

/// How the column was read, and what was left out.
pub(super) fn account(outcome: &Outcome) -> Vec<String> {
    let what = match &outcome.kind {
        Kind::Classes(classes) => {
            let sizes = outcome.labels.iter().counts_by(|label| label.class());
            let sized = classes.iter().enumerate().map(|(class, name)| format!("{} {name}", sizes[&class]));
            format!("classes: {}", sized.format(", "))
        }
        Kind::Number if outcome.is_logged => "the logarithm of a number, as it spans orders of magnitude".to_owned(),
        Kind::Number => "a number".to_owned(),
        Kind::Survival => "the time to an event".to_owned(),
    };
    let covariates = &outcome.covariates;
    let adjusted = if covariates.names.is_empty() { "no covariate".to_owned() } else { covariates.names.join(", ") };
    let samples = outcome.labels.len();
    let mut lines = vec![format!("Read {} in {samples} samples as {what}. Adjusted for {adjusted}.", outcome.name)];
    if !covariates.subjects.repeated.is_empty() {
        lines.push("The samples of one subject were not counted as independent.".to_owned());
    }
    lines.extend(outcome.notes.iter().map(|note| format!("{note}.")));
    lines
}

struct Ranked<'a> {
    run: &'a Run,
    fdr: f64,
    outcome: &'a Outcome,
    ranking: Ranking,
    labels: Vec<Vec<String>>,
}

/// Every feature of the run's study.
pub fn table<'a>(run: &'a Run, outcome: &'a Outcome) -> Result<(Section<'a>, Finding)> {
    let ranked = Ranked::new(run, outcome, &(0..run.study.views.len()).collect_vec())?;
    let associations = &ranked.ranking.associations;
    let title = format!("Features against {}", question(outcome));
    let table = Section::new("outcome", title, &COLUMNS, associations.iter().map(|own| ranked.row(own)));
    let levels = associations.iter().map(|own| ranked.level(own)).collect_vec();
    let figures = figures::data(outcome, associations, &levels, &ranked.labels)?;
    let finding = Finding { figures, ..Finding::new(run, run::Kind::Outcome, &table, ranked.summary()) };
    Ok((table, finding))
}

/// Some features, each as (view, feature). The first section has the verdicts, and the second their rows.
pub fn sections<'a>(run: &'a Run, outcome: &'a Outcome, features: &[(usize, usize)]) -> Result<Vec<Section<'a>>> {
    let ranked = Ranked::new(run, outcome, &features.iter().map(|&(view, _)| view).unique().collect_vec())?;
    let all = &ranked.ranking.associations;
    let asked = all.iter().filter(|own| features.contains(&(own.view, own.feature))).collect_vec();
    asked.first().with_context(|| {
        let (view, feature) = features[0];
        format!(
            "{} is constant or a covariate, or too few of its samples differ in `{}`. Choose another feature",
            ranked.labels[view][feature], outcome.name
        )
    })?;
    let verdicts = asked.iter().map(|own| ranked.verdict(own)).chain(account(outcome));
    let mut classes = Vec::new();
    for own in &asked {
        classes.extend(ranked.class_rows(own)?);
    }
    let is_rival = |other: &&Association| {
        let is_likely = other.direct.is_some_and(|direct| direct.is_inferred || direct.signal.is_some());
        is_likely && !features.contains(&(other.view, other.feature))
    };
    let rivals = all.iter().filter(is_rival).map(|own| ranked.row(own));
    Ok(vec![
        Section::new("verdict", "In short", &["verdict"], verdicts.map(|words| row![words])),
        Section::new("pair", "The feature", &COLUMNS, asked.iter().map(|own| ranked.row(own))),
        Section::new(
            "classes",
            "By class (the effect is the difference from the other classes, given the covariates)",
            &["name", "class", "samples", "mean", "effect", "low", "high", "p_value"],
            classes,
        ),
        Section::new(
            "rivals",
            "Other features that may be linked directly (one signal's are rivals)",
            &COLUMNS,
            rivals,
        )
        .with_columns(&["name", "view", "probability", "signal", "correlation", "p_value"]),
    ])
}

impl<'a> Ranked<'a> {
    fn new(run: &'a Run, outcome: &'a Outcome, views: &[usize]) -> Result<Self> {
        let fdr = run.bayrel()?.settings.fdr;
        Ok(Self { run, fdr, outcome, ranking: outcome::rank(outcome, views, fdr)?, labels: run.study.labels() })
    }

    fn label(&self, association: &Association) -> &str {
        &self.labels[association.view][association.feature]
    }

    fn passes(&self, association: &Association) -> bool {
        association.q_value <= self.fdr
    }

    fn level(&self, association: &Association) -> &'static str {
        match association.direct {
            Some(direct) if direct.is_inferred => "direct",
            _ if self.passes(association) => "associated",
            _ => "none",
        }
    }

    fn row(&self, association: &Association) -> Vec<Cell<'a>> {
        let view = &self.run.study.views[association.view];
        let slope = association.slope();
        let [low, high] = slope.interval().map(rounded);
        // That of another class would seem to contradict the row's own sign.
        let of_class = association.direct.filter(|direct| direct.contrast == association.contrast);
        row![
            &view.features[association.feature],
            self.label(association).to_owned(),
            &view.name,
            &self.outcome.name,
            self.outcome.class(association.contrast),
            self.level(association),
            rounded(slope.estimate),
            low,
            high,
            matches!(self.outcome.kind, Kind::Survival).then(|| rounded(slope.estimate.exp())),
            rounded(slope.correlation),
            association.p_value,
            association.q_value,
            association.direct.map_or(0.0, |direct| direct.probability),
            of_class.map(|direct| rounded(direct.correlation)),
            association.direct.and_then(|direct| direct.signal),
            slope.samples,
        ]
    }

    fn class_rows(&self, association: &Association) -> Result<Vec<Vec<Cell<'a>>>> {
        let Kind::Classes(classes) = &self.outcome.kind else { return Ok(Vec::new()) };
        let measurements = self.outcome.measurements(association.view, association.feature)?;
        let contrasts = self.outcome.contrasts();
        let mut rows = Vec::new();
        for (class, name) in classes.iter().enumerate() {
            let members = measurements.iter().filter(|(_, label)| label.class() == class);
            let values = members.map(|&(value, _)| value).collect_vec();
            let contrast = contrasts.iter().position(|&own| own == Some(class));
            let slope = contrast.and_then(|contrast| association.slopes[contrast]);
            let [low, high] = [0, 1].map(|end| slope.map(|slope| rounded(slope.interval()[end])));
            rows.push(row![
                self.label(association).to_owned(),
                name,
                values.len(),
                (!values.is_empty()).then(|| stats::mean(values)),
                slope.map(|slope| rounded(slope.estimate)),
                low,
                high,
                slope.map(|slope| slope.p_value()),
            ]);
        }
        Ok(rows)
    }

    /// What goes with higher values of a feature, which rise with a contrast if `is_positive`.
    fn direction(&self, contrast: usize, is_positive: bool) -> String {
        let higher = if is_positive { "higher" } else { "lower" };
        match (&self.outcome.kind, self.outcome.class(contrast)) {
            (Kind::Classes(classes), Some(class)) => {
                let others = if classes.len() == 2 { &classes[0] } else { "the other classes" };
                format!("is {higher} in {class} than in {others}")
            }
            (Kind::Survival, _) => format!("goes with a {higher} risk"),
            _ => format!("{} with {}", if is_positive { "rises" } else { "falls" }, self.outcome.name),
        }
    }

    fn in_numbers(&self, association: &Association) -> String {
        let slope = association.slope();
        let [low, high] = slope.interval();
        let size = match self.outcome.kind {
            Kind::Survival => format!(
                "hazard ratio {:.2} ({:.2} to {:.2}) for each standard deviation",
                slope.estimate.exp(),
                low.exp(),
                high.exp()
            ),
            Kind::Number => format!("slope {} ({} to {})", short(slope.estimate), short(low), short(high)),
            Kind::Classes(_) => format!("difference {} ({} to {})", short(slope.estimate), short(low), short(high)),
        };
        let over = if association.slopes.len() > 1 { "; over all classes," } else { "," };
        format!("{size}{over} p = {}, q = {}", short_p(association.p_value), short_p(association.q_value))
    }

    fn plain_words(&self, association: &Association) -> String {
        let direction = self.direction(association.contrast, association.slope().estimate > 0.0);
        format!("{} {direction}: {}.", self.label(association), self.in_numbers(association))
    }

    fn verdict(&self, association: &Association) -> String {
        let is_clear = association.p_value < CLEAR_P_VALUE;
        let mut sentences = vec![match is_clear {
            true => self.plain_words(association),
            false => format!(
                "{} shows no clear relation to {} in {} samples: {}.",
                self.label(association),
                self.outcome.name,
                association.slope().samples,
                self.in_numbers(association)
            ),
        }];
        if is_clear && !self.passes(association) {
            sentences.push("Among all features of its view, that could be chance.".to_owned());
        }
        match association.direct {
            Some(direct) if direct.is_inferred => sentences.push(format!(
                "Beyond the other features of its view, it {}: a direct link, with probability {}.",
                self.direction(direct.contrast, direct.correlation > 0.0),
                short(direct.probability)
            )),
            Some(direct) if direct.signal.is_some() => sentences.push(format!(
                "It may be linked directly (probability {}), but the data do not settle that.",
                short(direct.probability)
            )),
            _ if self.passes(association) => {
                sentences.push("It does not stand out beyond the other features of its view.".to_owned());
            }
            _ => {}
        }
        sentences.join(" ")
    }

    /// The effects that are likely, though no one feature passes for them.
    fn open_signals(&self) -> Option<String> {
        let probability = |own: &Association| own.direct.map_or(0.0, |direct| direct.probability);
        let likeliest_first =
            self.ranking.associations.iter().sorted_by(|a, b| probability(b).total_cmp(&probability(a)));
        let mut signals = IndexMap::<u32, Vec<&Association>>::new();
        for (signal, own) in likeliest_first.filter_map(|own| Some((own.direct?.signal?, own))) {
            signals.entry(signal).or_default().push(own);
        }
        signals.retain(|_, members| self.level(members[0]) != "direct");
        let named = |members: &Vec<&Association>| {
            let rivals = if members.len() > 1 { " or a rival" } else { "" };
            format!("{}{rivals}", self.label(members[0]))
        };
        let shown = examples(signals.values().map(named));
        let count = signals.len();
        (count > 0).then(|| format!("Signals that are likely, but in which no one feature passes: {count} ({shown})."))
    }

    fn summary(&self) -> Vec<String> {
        let Ranking { associations, untested, views_left_out } = &self.ranking;
        let by_view = associations.iter().into_group_map_by(|own| own.view);
        let of_view = |(&view, own): (&usize, &Vec<&Association>)| {
            let passing = own.iter().filter(|own| self.passes(own)).count();
            format!("{passing} of {} {}", own.len(), self.run.study.views[view].name)
        };
        let mut lines = vec![format!(
            "Features that go with {}, at a false discovery rate of {}: {}.",
            self.outcome.name,
            self.fdr,
            by_view.iter().sorted_by_key(|&(view, _)| view).map(of_view).join(", ")
        )];
        let best = associations.iter().find(|own| self.passes(own));
        lines.extend(best.map(|best| format!("The clearest: {}", self.plain_words(best))));
        let direct = associations.iter().filter(|own| self.level(own) == "direct").collect_vec();
        lines.push(match direct.len() {
            0 => "No single feature stands out beyond the others of its view.".to_owned(),
            count => format!(
                "Linked directly, beyond the others of their view: {} ({}).",
                counted(count, "feature"),
                examples(direct.iter().map(|own| self.label(own)))
            ),
        });
        lines.extend(self.open_signals());
        lines.extend(account(self.outcome));
        if !untested.is_empty() {
            lines.push(format!(
                "Features that are constant or covariates, or have too few samples, left out: {} ({}).",
                untested.len(),
                examples(untested.iter().map(|&(view, feature)| &self.labels[view][feature]))
            ));
        }
        lines.extend(views_left_out.iter().map(|reason| format!("A view was left out: {reason}.")));
        lines
    }
}
