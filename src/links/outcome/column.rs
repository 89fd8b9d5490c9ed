//! Reads a sample column as an outcome, and settles what it is adjusted for.

use super::cox;
use super::frame::Frame;
use super::profile::{FollowUp, Response, profiles};
use crate::account::Input;
use crate::deepimv::survival::BaselineHazard;
use crate::deepimv::{self, Column, Label};
use crate::links::design::{Design, TooFewSamples};
use crate::links::{Contrast, Covariates, Model};
use crate::numeric::Matrix;
use crate::study::{Samples, Study, View};
use crate::wording::{counted, examples};
use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde_json::{Value, json};

/// With fewer, a test of a class is one of its few samples being outliers.
const LEAST_IN_CLASS: usize = 3;
/// Two of the smallest classes.
const LEAST_SAMPLES: usize = 2 * LEAST_IN_CLASS;
/// With fewer, the estimate of a hazard ratio is far from normal.
const LEAST_EVENTS: usize = 5;
pub(super) const MORE_SAMPLES: &str = "Choose a column that more samples have, or adjust for less";

// The last words of the two columns of a follow-up, as in `os_days` and `os_event`.
const TIME_WORDS: [&str; 5] = ["time", "days", "weeks", "months", "years"];
const EVENT_WORDS: [&str; 2] = ["event", "status"];

#[derive(Clone, Default)]
pub struct Request {
    /// With `event`, the time.
    pub column: String,
    pub event: Option<String>,
    /// The values that mean an event. Inferred where there are none.
    pub event_values: Vec<String>,
    pub follow_up: Option<String>,
    /// Two groups of the column's levels: the cases, and what they are compared with.
    pub compare: Option<[String; 2]>,
    /// The column is a number, though it may look like classes or a time.
    pub is_number: bool,
    /// Beside the run's.
    pub covariates: Vec<String>,
}

pub enum Kind {
    /// Of two, the second is compared with the first. Of more, each is compared with the rest.
    Classes(Vec<String>),
    Number,
    Survival,
}

pub struct Outcome {
    /// The column's.
    pub name: String,
    pub kind: Kind,
    /// Of a number: it spans orders of magnitude, and its logarithm is what is tested.
    pub is_logged: bool,
    pub covariates: Covariates,
    /// What was left out, and why.
    pub notes: Vec<String>,
    /// One for each sample that has the outcome.
    pub labels: Vec<Label>,
    /// The run's, with a last view that has those samples, and a row for each contrast.
    pub(in crate::links) study: Study,
    /// Of survival, as in [`FollowUp`].
    risks: Vec<f32>,
}

impl Outcome {
    pub fn new(study: &Study, model: &Model, request: &Request) -> Result<Self> {
        ensure!(
            model.covariates.contrast.is_none(),
            "this run is of the differences between links. Give a run of `omilink train bayrel`"
        );
        study.samples.column(&request.column)?;
        let name = stored_name(&study.samples, &request.column);
        let is_measured = |id: &String| study.views.iter().any(|view| view.sample_position(id).is_some());
        let measured = study.samples.ids.iter().positions(is_measured).collect_vec();
        let mut input = Input::default();
        let mut reading = Reading::new(study, &name, request, &measured, &mut input)?;
        let ids = measured.iter().map(|&sample| &study.samples.ids[sample]).collect_vec();
        if request.event.is_none() {
            let lacking = reading.labels.iter().positions(Option::is_none).map(|place| ids[place]);
            input.count("Samples without the outcome, left out", lacking);
        }
        reading.leave_out_small_classes(&name, &mut input)?;

        let labelled = ids.into_iter().zip(reading.labels).filter_map(|(id, label)| Some((id.clone(), label?)));
        let (ids, labels): (Vec<String>, Vec<Label>) = labelled.unzip();
        ensure!(
            labels.len() >= LEAST_SAMPLES,
            "`{name}` is known in {}, and a test needs {LEAST_SAMPLES}. Choose a column that more samples have",
            counted(labels.len(), "measured sample")
        );
        let mut outcome = Self {
            name,
            kind: reading.kind,
            is_logged: reading.is_logged,
            covariates: model.covariates.clone(),
            notes: input.notes,
            labels,
            study: study.clone(),
            risks: Vec::new(),
        };
        outcome.study.views.push(outcome.as_view(ids));
        outcome.settle_covariates(request)?;
        if let Kind::Survival = outcome.kind {
            outcome.take_martingale_residuals()?;
        }
        Ok(outcome)
    }

    /// Its place among the study's views.
    pub(super) fn view(&self) -> usize {
        self.study.views.len() - 1
    }

    /// The class that each of the outcome's rows sets against the others. A number or a time has one row, of none.
    pub fn contrasts(&self) -> Vec<Option<usize>> {
        match &self.kind {
            Kind::Classes(classes) if classes.len() == 2 => vec![Some(1)],
            Kind::Classes(classes) => (0..classes.len()).map(Some).collect(),
            Kind::Number | Kind::Survival => vec![None],
        }
    }

    /// The name of a contrast's class.
    pub fn class(&self, contrast: usize) -> Option<&str> {
        let Kind::Classes(classes) = &self.kind else { return None };
        Some(&classes[self.contrasts()[contrast]?])
    }

    fn as_view(&self, samples: Vec<String>) -> View {
        let contrasts = self.contrasts();
        let value = |contrast: usize, sample: usize| match contrasts[contrast] {
            Some(class) => f32::from(self.labels[sample].class() == class),
            None => self.labels[sample].value,
        };
        let features = (0..contrasts.len()).map(|contrast| format!("{contrast:06}")).collect_vec();
        View {
            name: format!("outcome {}", self.name),
            names: features.clone(),
            features,
            values: Matrix::from_fn(contrasts.len(), samples.len(), value),
            samples,
            is_scale_declared: true,
            ..View::default()
        }
    }

    /// One for each contrast, in the samples `ids`.
    pub(in crate::links) fn responses(&self, ids: &[String]) -> Result<Vec<Response>> {
        let follow_up = |id: &String| {
            let sample = self.study.views[self.view()].sample_position(id)?;
            Some(FollowUp { label: self.labels[sample], risk: self.risks[sample] })
        };
        let has_risks = !self.risks.is_empty();
        let response =
            |profile| Response { profile, follow_up: has_risks.then(|| ids.iter().map(follow_up).collect()) };
        Ok(profiles(&self.study, self.view(), &Covariates::default(), ids)?.into_iter().map(response).collect())
    }

    /// A feature's value in each sample that has both it and the outcome, on the scale on which it is tested.
    pub fn measurements(&self, view: usize, feature: usize) -> Result<Vec<(f32, Label)>> {
        let ids = &self.study.views[self.view()].samples;
        let profile = profiles(&self.study, view, &self.covariates, ids)?.swap_remove(feature);
        let all = self.labels.iter().enumerate().map(|(sample, &label)| (profile.value(sample), label));
        Ok(all.filter(|(value, _)| !value.is_nan()).collect())
    }

    /// The run's, less those that would adjust the outcome away; and then those that were asked for.
    fn settle_covariates(&mut self, request: &Request) -> Result<()> {
        let all = self.covariates.with(&self.study, &request.covariates)?;
        let mut kept = Vec::new();
        for name in all.names.iter().unique() {
            let mut own_columns = [&request.event, &request.follow_up].into_iter().flatten().chain([&self.name]);
            let is_own = own_columns.any(|column| column.eq_ignore_ascii_case(name));
            if !is_own && !self.is_determined_by(&Covariates { names: vec![name.clone()], ..all.clone() })? {
                kept.push(name.clone());
                continue;
            }
            let outcome = &self.name;
            let reason = if is_own { "is the outcome".to_owned() } else { format!("cannot be told from {outcome}") };
            ensure!(!request.covariates.contains(name), "`{name}` {reason}, so nothing would be left. Leave it out");
            self.notes.push(format!("The run's covariate {name} {reason}, and is not adjusted for here"));
        }
        self.covariates = Covariates { names: kept, ..all };
        for cohort in &mut self.covariates.cohorts {
            cohort.covariates.retain(|own| !own.name.eq_ignore_ascii_case(&self.name));
        }
        Ok(())
    }

    /// Whether they leave nothing of one of the contrasts.
    fn is_determined_by(&self, covariates: &Covariates) -> Result<bool> {
        let design = match Design::new(&self.study, [self.view(); 2], covariates) {
            Err(error) if error.is::<TooFewSamples>() => bail!(self.too_few_for(covariates)),
            design => design?,
        };
        let frame = Frame::new(&design);
        Ok(self.responses(&design.samples)?.iter().any(|response| frame.determines(&response.profile)))
    }

    fn too_few_for(&self, covariates: &Covariates) -> String {
        let what = if let Kind::Survival = self.kind { "events" } else { "samples" };
        let count = self.labels.iter().filter(|label| label.event).count();
        let covariates = covariates.names.join(", ");
        format!("the {count} {what} of `{}` are too few to adjust for {covariates}. {MORE_SAMPLES}", self.name)
    }

    /// In place of the times: each sample's event, less the events that its time and covariates lead one to expect.
    /// A feature's correlation with that is the score of its hazard ratio (Therneau, Grambsch and Fleming 1990).
    fn take_martingale_residuals(&mut self) -> Result<()> {
        let events = self.labels.iter().filter(|label| label.event).count();
        ensure!(
            events >= LEAST_EVENTS,
            "`{}` has {}, and a hazard ratio needs {LEAST_EVENTS}. Check --event and --event-value",
            self.name,
            counted(events, "event")
        );
        let too_few = || self.too_few_for(&self.covariates);
        let basis = Design::new(&self.study, [self.view(); 2], &self.covariates).ok().with_context(too_few)?.basis;
        let covariates = basis.slice(1..basis.height()).to_matrix();
        let mut risks = vec![0.0; self.labels.len()];
        if covariates.height() > 0 {
            let follow_up = self.labels.iter().map(|&label| FollowUp { label, risk: 0.0 }).collect_vec();
            let fit = cox::fit(&covariates, &follow_up).with_context(too_few)?;
            let coefficients = fit.coefficients.iter().map(|&coefficient| coefficient as f32).collect_vec();
            risks = Matrix::from_rows(covariates.height(), [coefficients]).times(&covariates).row(0).to_vec();
        }
        let hazard = BaselineHazard::new(&self.labels, &risks);
        let residual = |(label, &risk): (&Label, &f32)| f32::from(label.event) - hazard.cumulative(label.value, risk);
        let residuals = self.labels.iter().zip(&risks).map(residual).collect_vec();
        let view = self.view();
        self.study.views[view].values = Matrix::from_rows(residuals.len(), [residuals]);
        self.risks = risks;
        Ok(())
    }
}

/// A column that exists, as the study spells it.
fn stored_name(samples: &Samples, given: &str) -> String {
    let in_any_case = samples.columns.keys().find(|name| name.eq_ignore_ascii_case(given));
    in_any_case.filter(|_| !samples.columns.contains_key(given)).map_or(given, String::as_str).to_owned()
}

/// A column in the measured samples.
struct Reading {
    kind: Kind,
    is_logged: bool,
    labels: Vec<Option<Label>>,
}

impl Reading {
    fn new(study: &Study, name: &str, request: &Request, samples: &[usize], input: &mut Input) -> Result<Self> {
        if let Some(groups) = &request.compare {
            let sides = Contrast { column: name.to_owned(), groups: groups.clone() }.sides(&study.samples)?;
            let label = |&sample: &usize| Some(Label { value: f32::from(sides[sample]? == 0), event: true });
            let kind = Kind::Classes(groups.iter().rev().cloned().collect());
            return Ok(Self { kind, is_logged: false, labels: samples.iter().map(label).collect() });
        }
        let column = Column::of_samples(&study.samples, name)?;
        let levels = samples.iter().filter_map(|&sample| Samples::label(&column.values[sample])).unique().collect_vec();
        match &levels[..] {
            [] => bail!("no measured sample has a value in `{name}`. Choose another column"),
            [only] => {
                bail!("`{name}` has one class only, {only}, so there is nothing to compare. Choose another column")
            }
            _ => {}
        }
        if request.event.is_none() && !request.is_number {
            ensure_no_event_column(&study.samples, name)?;
        }
        let event_value = Some(&request.event_values).filter(|values| !values.is_empty());
        let settings = deepimv::Settings {
            event: request.event.clone(),
            event_value: event_value.map(|values| Value::from(values.clone())),
            follow_up: request.follow_up.clone(),
            task: serde_json::from_value(json!(request.is_number.then_some("regression")))?,
            ..deepimv::Settings::default()
        };
        let (target, mut labels) = deepimv::read_labels(study, &settings, &column, samples, |_| true, input)?;
        if let Some(logarithm) = target.logarithm {
            labels.iter_mut().flatten().for_each(|label| label.value = logarithm.of(label.value));
        }
        let kind = match target.kind {
            deepimv::Kind::Classes(_) => Kind::Classes(target.class_names()),
            deepimv::Kind::Number => Kind::Number,
            deepimv::Kind::Survival => Kind::Survival,
        };
        Ok(Self { kind, is_logged: target.logarithm.is_some(), labels })
    }

    fn leave_out_small_classes(&mut self, name: &str, input: &mut Input) -> Result<()> {
        let Kind::Classes(classes) = &mut self.kind else { return Ok(()) };
        let mut sizes = vec![0; classes.len()];
        self.labels.iter().flatten().for_each(|label| sizes[label.class()] += 1);
        let (kept, small): (Vec<usize>, Vec<usize>) = (0..sizes.len()).partition(|&own| sizes[own] >= LEAST_IN_CLASS);
        let small = small.iter().map(|&class| format!("{} has {}", classes[class], sizes[class])).collect_vec();
        ensure!(
            kept.len() >= 2,
            "`{name}` needs two classes of {LEAST_IN_CLASS} samples or more, and has too few: {}. Join classes, as in \
             --compare A,B C, or choose another column",
            examples(&small)
        );
        input.count(&format!("Classes of fewer than {LEAST_IN_CLASS} samples, left out"), small);
        *classes = kept.iter().map(|&class| classes[class].clone()).collect();
        for label in &mut self.labels {
            let place = label.and_then(|label| kept.binary_search(&label.class()).ok());
            *label = place.map(|place| Label { value: place as f32, event: true });
        }
        Ok(())
    }
}

/// A follow-up that was cut short is no measurement of the time to the event.
fn ensure_no_event_column(samples: &Samples, name: &str) -> Result<()> {
    let lower_case = name.to_lowercase();
    let Some(stem) = TIME_WORDS.iter().find_map(|word| lower_case.strip_suffix(word)) else { return Ok(()) };
    let is_its_event = |other: &&String| EVENT_WORDS.iter().any(|word| other.to_lowercase() == format!("{stem}{word}"));
    match samples.columns.keys().find(is_its_event) {
        Some(event) => bail!(
            "`{name}` looks like a time that `{event}` ends. Add --event {event} for survival, or --as-number if \
             nothing is censored"
        ),
        None => Ok(()),
    }
}
