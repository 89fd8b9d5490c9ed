//! The flags of the commands that predict.

use clap::Args;
use std::path::PathBuf;

#[derive(Args, serde::Serialize)]
pub struct DeepimvFlags {
    /// The sample column or the measured feature to predict; with --event, the time
    #[arg(long, value_name = "COLUMN|FEATURE", required_unless_present = "target_view")]
    target: Option<String>,
    /// Predict every feature of this view from the others; with --target, the view of that feature
    #[arg(long, value_name = "VIEW")]
    target_view: Option<String>,
    /// Sample columns to use as an input, and as a baseline of their own
    #[arg(long, alias = "covariate", value_name = "COLUMNS", value_delimiter = ',')]
    covariates: Option<Vec<String>>,
    /// The column that says whether the event happened (survival)
    #[arg(long, value_name = "COLUMN")]
    event: Option<String>,
    /// The values of that column which mean an event [default: by the usual codings]
    #[arg(long, value_name = "VALUES", value_delimiter = ',')]
    event_value: Option<Vec<String>>,
    /// The column with the times of the censored samples, where --target has only those of the events
    #[arg(long, value_name = "COLUMN")]
    follow_up: Option<String>,
    /// Predict whether the event happens within this time
    #[arg(long, value_name = "TIME", requires = "event")]
    within: Option<f64>,
    /// Give each sample's chance of being free of the event at these times
    #[arg(long, value_name = "TIMES", value_delimiter = ',')]
    at: Option<Vec<f64>>,
    /// A column that holds train, val or test [default: out-of-fold predictions]
    #[arg(long, value_name = "COLUMN")]
    split: Option<String>,
    /// Keep samples with the same value in one fold; `none` lets each stand alone [default: the study's subjects]
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// [default: 5]
    #[arg(long)]
    folds: Option<usize>,
    /// Start from the published settings
    #[arg(long, value_parser = ["paper"])]
    preset: Option<String>,
}

#[derive(Args)]
pub struct PredictArgs {
    pub run: String,
    /// A study file, or an imported study, whose samples then get the predictions
    #[arg(required_unless_present = "explain")]
    pub study: Option<String>,
    /// Save the predictions as a run in this folder
    #[arg(long, requires = "study")]
    pub out: Option<PathBuf>,
    /// Print one sample's votes and the features that moved it; without a study, one of the run's own
    #[arg(long, value_name = "SAMPLE", conflicts_with = "out")]
    pub explain: Option<String>,
    /// A table of features' ids: the run's, then the study's
    #[arg(long, value_name = "FILE", requires = "study")]
    pub aliases: Option<PathBuf>,
    /// Match ids such as OTU_1 in these views, since both studies were cut from one table
    #[arg(long, value_name = "VIEWS", value_delimiter = ',', requires = "study")]
    pub same_ids: Vec<String>,
    /// Bring these views to the training data's scale; for 20 or more samples of a similar mix
    #[arg(long, value_name = "VIEWS", value_delimiter = ',', requires = "study")]
    pub align: Vec<String>,
    /// Take these views as they are, although they look to be on another scale
    #[arg(long, value_name = "VIEWS", value_delimiter = ',', requires = "study")]
    pub same_scale: Vec<String>,
    /// Give each sample's chance of being free of the event at these times [default: the run's]
    #[arg(long, value_name = "TIMES", value_delimiter = ',', requires = "study")]
    pub at: Vec<f64>,
}
