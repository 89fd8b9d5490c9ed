//! The table and summary of `mediate`, and the section of `explain` on one mediator.

use super::outcome::{account, quantity, question, rounded, short_p};
use super::verdict::short;
use crate::links::direct::Roles;
use crate::links::mediation::{self, Mediation, Mediations, Test, Triple};
use crate::links::outcome::Outcome;
use crate::links::{Covariates, Question};
use crate::paths::judge::CLEAR_P_VALUE;
use crate::run::{Finding, Kind, Run};
use crate::study::Study;
use crate::table::{Cell, Section, row};
use crate::wording::{counted, examples};
use anyhow::{Result, ensure};
use itertools::Itertools;

/// A feature, as (view, feature).
type Feature = (usize, usize);

const ENDS: [&str; 2] = ["exposure", "mediator"];
const EFFECTS: [&str; 7] =
    ["indirect", "indirect_low", "indirect_high", "direct", "direct_low", "direct_high", "share"];
const STEPS: [&str; 4] = ["first_step", "second_step", "confounding", "samples"];
const NAMES: [&str; 6] = ["exposure_name", "mediator_name", "exposure_view", "mediator_view", "outcome", "class"];

const NO_DIRECTION: &str = "Data from one time cannot show the direction: the outcome may as well change the mediator, \
                            or the mediator the exposure.";

fn effects<'a>(triple: Option<&Triple>) -> Vec<Cell<'a>> {
    let Some(triple) = triple else { return vec![Cell::from(None::<f32>); EFFECTS.len()] };
    let [low, high] = triple.interval();
    let [direct_low, direct_high] = triple.direct.interval();
    let numbers = [triple.indirect(), low, high, triple.direct.estimate, direct_low, direct_high, triple.share()];
    numbers.map(|number| rounded(number).into()).into()
}

fn steps<'a>(triple: Option<&Triple>) -> Vec<Cell<'a>> {
    row![
        triple.map(|triple| rounded(triple.first.estimate)),
        triple.map(|triple| rounded(triple.second.estimate)),
        triple.map(|triple| rounded(triple.confounding())),
        triple.map(|triple| triple.first.samples),
    ]
}

/// The three of a triple, as a sentence names them.
struct Named<'a> {
    exposure: &'a str,
    mediator: &'a str,
    outcome: &'a str,
}

impl Named<'_> {
    /// `p_value` is the triple's, with any correction for the choice of a class.
    fn words(&self, triple: &Triple, p_value: f64) -> String {
        let Self { exposure, mediator, outcome } = self;
        let [low, high] = triple.interval();
        let [direct_low, direct_high] = triple.direct.interval();
        let indirect =
            format!("{} ({} to {}, p = {})", short(triple.indirect()), short(low), short(high), short_p(p_value));
        let direct = format!("{} ({} to {})", short(triple.direct.estimate), short(direct_low), short(direct_high));
        if p_value >= CLEAR_P_VALUE {
            let lacking = match triple.first.p_value() >= CLEAR_P_VALUE {
                true => format!("{mediator} does not clearly go with {exposure}"),
                false => format!("{outcome} does not clearly go with {mediator}, given {exposure}"),
            };
            return format!(
                "There is no clear path from {exposure} through {mediator} to {outcome}, since {lacking}. The indirect \
                 effect is {indirect}, and the direct one {direct}."
            );
        }
        let way = |estimate: f64| if estimate > 0.0 { "higher" } else { "lower" };
        let share = if (0.0..=1.0).contains(&triple.share()) {
            format!("That is {:.0}% of the total; the direct effect is {direct}.", 100.0 * triple.share())
        } else if triple.direct.p_value() >= CLEAR_P_VALUE {
            format!("That may be all of the total, since the direct effect is {direct}.")
        } else {
            format!("The direct effect, {direct}, has the other sign, so no share can be given.")
        };
        format!(
            "Where {exposure} is higher, {mediator} is {}, and by way of that {outcome} is {}: an indirect effect of \
             {indirect} for each unit of {exposure}. {share} A hidden confounder would account for it if it explained {:.0}% of the \
             remaining variance of both {mediator} and the outcome.",
            way(triple.first.estimate),
            way(triple.indirect()),
            100.0 * triple.confounding()
        )
    }
}

struct Tested<'a> {
    study: &'a Study,
    outcome: &'a Outcome,
    fdr: f64,
    labels: Vec<Vec<String>>,
}

/// A row for each inferred link. `exposures` is a view that is to come first in all of its links.
pub fn table<'a>(run: &'a Run, outcome: &'a Outcome, exposures: Option<usize>) -> Result<(Section<'a>, Finding)> {
    let model = run.bayrel()?;
    let study = &run.study;
    let mediations = mediation::of_links(outcome, model, exposures)?;
    ensure!(
        mediations.links.is_empty() || mediations.links.iter().any(|link| link.test.is_some()),
        "no link can be tested: too few samples have both of its ends and differ in `{}`. Choose a column that more \
         samples have, or adjust for less",
        outcome.name
    );
    let tested = Tested { study, outcome, fdr: model.settings.fdr, labels: study.labels() };
    let tests = ["p_value", "q_value", "level", "specific_p_value", "link_probability"];
    let columns = [&ENDS[..], &EFFECTS, &tests, &STEPS, &NAMES, &["rank"]].concat();
    let from = exposures.map(|view| format!(", from {}", study.views[view].name)).unwrap_or_default();
    let title = format!("Mediators of {}{from}", question(outcome));
    let table = Section::new("mediation", title, &columns, mediations.links.iter().map(|link| tested.row(link)));

    let mut summary = tested.summary(&mediations);
    if model.settings.links == Question::Direct && mediations.links.iter().all(|link| tested.level(link) != "specific")
    {
        summary.push(
            "Only inferred links are tested. A run with --links associated has more of them, and `omilink explain RUN \
             EXPOSURE COLUMN --given MEDIATOR` tests any pair."
                .to_owned(),
        );
    }
    summary.extend(account(outcome));
    let finding = Finding::new(run, Kind::Mediation, &table, summary);
    Ok((table, finding))
}

impl<'a> Tested<'a> {
    fn label(&self, (view, feature): Feature) -> &str {
        &self.labels[view][feature]
    }

    fn level(&self, link: &Mediation) -> &'static str {
        match &link.test {
            None => "untested",
            Some(test) if test.q_value <= self.fdr => "specific",
            Some(test) if test.plain_q_value <= self.fdr => "shared",
            Some(_) => "none",
        }
    }

    fn row(&self, link: &Mediation) -> Vec<Cell<'a>> {
        let ends = [link.exposure, link.mediator];
        let test = link.test.as_ref();
        let triple = test.map(|test| &test.triple);
        let of_test = |number: fn(&Test) -> f64| test.map(number);
        [
            ends.map(|(view, feature)| Cell::from(&self.study.views[view].features[feature])).into(),
            effects(triple),
            row![of_test(|test| test.p_value), of_test(|test| test.q_value), self.level(link)],
            row![of_test(|test| test.specific_p_value), link.link.scores.probability],
            steps(triple),
            ends.map(|end| Cell::from(self.label(end).to_owned())).into(),
            ends.map(|(view, _)| Cell::from(&self.study.views[view].name)).into(),
            row![&self.outcome.name, test.and_then(|test| self.outcome.class(test.contrast)), link.rank],
        ]
        .concat()
    }

    fn summary(&self, Mediations { links, roles, rivals }: &Mediations) -> Vec<String> {
        if links.is_empty() {
            return vec!["No rows: no pair of this run passes the false discovery rate.".to_owned()];
        }
        let count = |level: &str| links.iter().filter(|link| self.level(link) == level).count();
        let mut lines = vec![format!(
            "Links whose exposure goes with {} by way of their mediator, at a false discovery rate of {}: {} of {}.",
            self.outcome.name,
            self.fdr,
            count("specific"),
            links.len()
        )];
        if count("shared") > 0 {
            lines.push(format!(
                "Those that pass alone, but not beyond the other features that go with the outcome ({}), have the \
                 level shared: {}.",
                examples(rivals.iter().map(|&rival| self.label(rival))),
                count("shared")
            ));
        }
        let best = ["specific", "shared"].iter().find_map(|&level| links.iter().find(|link| self.level(link) == level));
        if let Some(link @ Mediation { test: Some(test), .. }) = best {
            let outcome = &quantity(self.outcome, test.contrast);
            let named = Named { exposure: self.label(link.exposure), mediator: self.label(link.mediator), outcome };
            lines.push(format!("The best ({}): {}", self.level(link), named.words(&test.triple, test.p_value)));
        }
        if count("untested") > 0 {
            lines.push(format!("Too few samples have the outcome to test {}.", counted(count("untested"), "link")));
        }
        let order = |roles: &Roles| {
            let [first, second] = [roles.predictors, roles.responses].map(|view| &self.study.views[view].name);
            format!("{first} before {second}{}", if roles.is_guess() { " (a guess)" } else { "" })
        };
        let orders = roles.iter().map(order).join(", ");
        lines.push(format!("{NO_DIRECTION} The order taken is {orders}; --exposure VIEW changes it."));
        lines
    }
}

/// Single triples, each with its verdict. The verdict is the last column.
fn section<'a>(rows: Vec<Vec<Cell<'a>>>) -> Section<'a> {
    let columns = [&ENDS[..], &["outcome"], &EFFECTS, &["p_value"], &STEPS, &["verdict"]].concat();
    Section::new("mediation", "By way of what is held fixed", &columns, rows)
}

fn single_row<'a>(named: &Named, triple: &Triple) -> Vec<Cell<'a>> {
    let p_value = triple.p_value();
    let mut words = named.words(triple, p_value);
    if p_value < CLEAR_P_VALUE {
        words += &format!(" {NO_DIRECTION}");
    }
    let names = [named.exposure, named.mediator, named.outcome].map(|name| Cell::from(name.to_owned()));
    [names.into(), effects(Some(triple)), row![p_value], steps(Some(triple)), row![words]].concat()
}

/// Each feature among the `given`, with the others.
fn mediators(study: &Study, given: &[String]) -> Vec<(Feature, Vec<String>)> {
    let with_others = |name: &String| {
        Some((Covariates::feature(study, name)?, given.iter().filter(|&other| other != name).cloned().collect()))
    };
    given.iter().unique().filter_map(with_others).collect()
}

/// Of each pair of an exposure and an outcome, through each feature that is `given`, with the rest of that held fixed.
pub fn of_features<'a>(run: &Run, pairs: &[[Feature; 2]], given: &[String]) -> Result<Section<'a>> {
    let study = &run.study;
    let labels = study.labels();
    let mut rows = Vec::new();
    for (&[exposure, outcome], (mediator, others)) in pairs.iter().cartesian_product(mediators(study, given)) {
        let covariates = run.bayrel()?.covariates.with(study, &others)?;
        let features = [exposure, mediator, outcome];
        let [exposure, mediator, outcome] = features.map(|(view, feature)| labels[view][feature].as_str());
        let triple = mediation::of_features(study, &covariates, features)?;
        rows.extend(triple.map(|triple| single_row(&Named { exposure, mediator, outcome }, &triple)));
    }
    Ok(section(rows))
}

/// The same with a sample column for the outcome. `outcome_given` reads it, with some more covariates.
pub fn of_column<'a>(
    study: &Study,
    exposures: &[Feature],
    given: &[String],
    outcome_given: impl Fn(&[String]) -> Result<Outcome>,
) -> Result<Section<'a>> {
    let labels = study.labels();
    let mut rows = Vec::new();
    for (mediator, others) in mediators(study, given) {
        let outcome = outcome_given(&others)?;
        for &exposure in exposures {
            let triples = mediation::of_column(&outcome, exposure, mediator)?;
            let [exposure, mediator] = [exposure, mediator].map(|(view, feature)| labels[view][feature].as_str());
            for (contrast, triple) in triples.into_iter().enumerate() {
                let named = Named { exposure, mediator, outcome: &quantity(&outcome, contrast) };
                rows.extend(triple.map(|triple| single_row(&named, &triple)));
            }
        }
    }
    Ok(section(rows))
}
