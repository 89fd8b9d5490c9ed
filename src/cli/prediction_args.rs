//! The flags of the commands that predict.

use clap::Args;
use std::path::PathBuf;

#[derive(Args, serde::Serialize)]
pub struct DeepimvFlags {
    /// The sample column to predict; with --event, the time
    #[arg(long, value_name = "COLUMN")]
    target: String,
    /// The column that says whether the event happened (survival)
    #[arg(long, value_name = "COLUMN")]
    event: Option<String>,
    /// Predict whether the event happens within this time
    #[arg(long, value_name = "TIME", requires = "event")]
    within: Option<f64>,
    /// A column that holds train, val or test [default: out-of-fold predictions]
    #[arg(long, value_name = "COLUMN")]
    split: Option<String>,
    /// Keep samples with the same value, such as a patient's, in one fold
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
    pub study: String,
    /// Save the predictions as a run in this folder
    #[arg(long)]
    pub out: Option<PathBuf>,
}
