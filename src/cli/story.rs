//! The commands that relate features and links to an outcome.

use super::console::say;
use super::{questions, runs};
use crate::export::{mediation, outcome};
use crate::links::outcome::{Kind, Outcome, Request};
use crate::reading::ensure_none_is_modelled;
use crate::run::{Run, covariate_names};
use crate::table::{Format, Section};
use anyhow::Result;
use clap::{Args, Subcommand};
use itertools::Itertools;
use serde_json::json;

/// What fits a terminal. The other formats have every column and row.
const OUTCOME_SHOWN: [&str; 9] =
    ["name", "view", "class", "level", "effect", "hazard_ratio", "p_value", "q_value", "probability"];
const MEDIATION_SHOWN: [&str; 10] = [
    "exposure_name",
    "mediator_name",
    "class",
    "level",
    "indirect",
    "direct",
    "share",
    "p_value",
    "q_value",
    "confounding",
];
const ROWS_SHOWN: usize = 25;

#[derive(Subcommand)]
pub enum Command {
    /// Rank all features against a sample column, plainly and beyond each other
    #[command(after_help = "Examples:\n  omilink outcome results/gut --outcome group --covariates age\n  \
                            omilink outcome results/tcga --outcome os_days --event os_event")]
    Outcome(OutcomeArgs),
    /// Test whether each link's one end acts on a sample column through the other
    #[command(after_help = "Example: omilink mediate results/gut --outcome group --compare CD,UC Control")]
    Mediate {
        #[command(flatten)]
        args: OutcomeArgs,
        /// The view whose features come first in their links [default: by the views' entities]
        #[arg(long, value_name = "VIEW")]
        exposure: Option<String>,
    },
}

#[derive(Args)]
pub struct OutcomeArgs {
    run: String,
    /// The sample column: classes, a number, or with --event a time
    #[arg(long, alias = "target", value_name = "COLUMN")]
    outcome: String,
    /// Sample columns or measured features to adjust for, beside the run's
    #[arg(long, alias = "covariate", value_name = "NAMES", value_delimiter = ',')]
    covariates: Vec<String>,
    #[command(flatten)]
    reading: ColumnReading,
}

#[derive(Args)]
pub struct ExplainArgs {
    pub run: String,
    /// A feature, or a sample column
    pub a: String,
    pub b: String,
    /// Hold this feature or sample column fixed as well; may be repeated. A feature is also tested as a mediator
    #[arg(long, value_name = "C")]
    pub given: Vec<String>,
    #[command(flatten)]
    pub reading: ColumnReading,
}

#[derive(Args, Default, PartialEq)]
pub struct ColumnReading {
    /// For survival: the column that says whether the time ended in an event
    #[arg(long, value_name = "COLUMN")]
    event: Option<String>,
    /// The values of that column that mean an event [default: inferred]
    #[arg(long, value_name = "VALUES", value_delimiter = ',', requires = "event")]
    event_value: Vec<String>,
    /// The column with the times of the censored samples, where the outcome's has none
    #[arg(long, value_name = "COLUMN", requires = "event")]
    follow_up: Option<String>,
    /// Set these classes against those; each may be several, as in CD,UC
    #[arg(long, num_args = 2, value_names = ["CASES", "CONTROLS"], allow_negative_numbers = true,
          action = clap::ArgAction::Set, conflicts_with_all = ["event", "as_number"])]
    compare: Vec<String>,
    /// Read the column as a number, though it has few values, as a stage has
    #[arg(long, conflicts_with = "event")]
    as_number: bool,
}

impl ColumnReading {
    /// `covariates` are as the user wrote them.
    pub fn read(&self, run: &Run, column: &str, covariates: &[String]) -> Result<Outcome> {
        let study = &run.study;
        let model = run.bayrel()?;
        ensure_none_is_modelled(
            &study.plan,
            &json!({"target": column, "event": self.event, "covariates": covariates}),
        )?;
        let request = Request {
            column: column.to_owned(),
            event: self.event.clone(),
            event_values: self.event_value.clone(),
            follow_up: self.follow_up.clone(),
            compare: self.compare.iter().cloned().collect_array(),
            is_number: self.as_number,
            covariates: covariate_names(study, covariates)?,
        };
        Outcome::new(study, model, &request)
    }
}

pub fn dispatch(command: Command, format: Format) -> Result<()> {
    let (Command::Outcome(args) | Command::Mediate { args, .. }) = &command;
    let (run, folder) = runs::open(&args.run)?;
    let outcome = args.reading.read(&run, &args.outcome, &args.covariates)?;
    let ((mut table, finding), shown) = match &command {
        Command::Outcome(_) => (outcome::table(&run, &outcome)?, &OUTCOME_SHOWN[..]),
        Command::Mediate { exposure, .. } => {
            let exposures = exposure.as_ref().map(|name| run.study.view_position(name)).transpose()?;
            (mediation::table(&run, &outcome, exposures)?, &MEDIATION_SHOWN[..])
        }
    };
    questions::keep(&run, &finding, &folder, None);
    let is_survival = matches!(outcome.kind, Kind::Survival);
    let applies = |name: &&str| match *name {
        "class" => matches!(outcome.kind, Kind::Classes(_)),
        "hazard_ratio" => is_survival,
        "effect" => !is_survival,
        _ => true,
    };
    if format == Format::Table {
        keep_best(&mut table);
    }
    let rows_shown = table.rows.len();
    questions::show(table, &shown.iter().copied().filter(applies).collect_vec(), &finding, format)?;
    if rows_shown < finding.rows.len() {
        say(&format!("{rows_shown} of {} rows are shown. --format tsv or xlsx gives them all.", finding.rows.len()));
    }
    Ok(())
}

/// The first rows, and the direct links among the rest.
fn keep_best(table: &mut Section) {
    let level = table.columns.iter().position(|name| name == "level").expect("a column of both tables");
    let later = table.rows.split_off(ROWS_SHOWN.min(table.rows.len()));
    table.rows.extend(later.into_iter().filter(|row| row[level].text() == "direct"));
}
