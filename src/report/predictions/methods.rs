//! A run of predictions in a paragraph for a manuscript.

use crate::deepimv::{COVERAGE, FrontEndKind, Kind, Model, NO_GROUPS};
use itertools::Itertools;

fn about_inputs(model: &Model) -> String {
    let settings = model.settings();
    let views = model.views().iter().filter(|view| !view.is_covariates()).map(|view| &view.name).join(", ");
    let kernel = if settings.front_end == FrontEndKind::KernelPca { "kernel " } else { "" };
    let mut text = format!(
        "Each input view ({views}) was standardised and reduced to up to {} {kernel}principal components",
        settings.components
    );
    if settings.screened > 0 {
        text += &format!(
            ", with up to {} features screened by their association with the training labels (Bonferroni, 0.05)",
            settings.screened
        );
    }
    if !settings.covariates.is_empty() {
        text += &format!("; the covariates ({}) entered as one more view", settings.covariates.join(", "));
    }
    text + "."
}

fn about_networks(model: &Model) -> String {
    let settings = model.settings();
    let loss = match model {
        Model::Single(single) => match single.target.kind {
            Kind::Classes(_) => "cross-entropy",
            Kind::Number if single.target.logarithm.is_some() => "the squared error of the logarithm",
            Kind::Number => "squared error",
            Kind::Survival => "Cox's partial likelihood",
        },
        Model::Screen(screen) if screen.targets.iter().any(|target| target.logarithm.is_some()) => {
            "the squared error of the observed values, or of their logarithms where they span orders of magnitude"
        }
        Model::Screen(_) => "the squared error of the observed values",
    };
    let averaging = if settings.weight_averaging { ", with weight averaging" } else { "" };
    let blend = match model {
        _ if !settings.linear_blend => "",
        Model::Single(_) => ", and blended with per-view ridge-penalised linear models",
        Model::Screen(_) => ", and blended with a ridge regression on all features that allows a few large effects",
    };
    format!(
        "DeepIMV networks (Lee and van der Schaar, AISTATS 2021; an ensemble of {}, seed {}) were trained on {loss}{averaging}{blend}.",
        settings.members, settings.seed
    )
}

fn about_held_out(model: &Model, is_calibrated: bool) -> String {
    let settings = model.settings();
    let calibration = if is_calibrated { " and calibration" } else { "" };
    let held_out = match &settings.split {
        Some(split) => format!("the test samples of {split}"),
        None => format!("{}-fold cross-validation", settings.folds),
    };
    // An older run has only the setting.
    let kept_whole = model.kept_whole().or(settings.group.as_ref().filter(|&group| group != NO_GROUPS));
    let groups = kept_whole.map_or(String::new(), |group| format!(", with each {group} kept whole"));
    format!(
        "Any filters of features in the study file, such as by variance, were applied beforehand to all samples, without \
         their labels. All later steps were fitted without the held-out samples; stopping{calibration} used validation samples. \
         Performance is from {held_out}{groups}, beside ridge-penalised linear models"
    )
}

pub fn paragraph(model: &Model, version: &str) -> String {
    let is_calibrated = matches!(model, Model::Single(_)) && model.settings().calibration;
    // A run of format 1 has none.
    let intervals = if model.methods()[0].intervals.is_empty() {
        String::new()
    } else {
        format!(", with 95% bootstrap intervals. Each sample's {:.0}% bounds are conformal", 100.0 * COVERAGE)
    };
    let ranking = match model {
        Model::Single(_) => "integrated gradients (Sundararajan et al. 2017)",
        Model::Screen(_) => "their weights in the linear model",
    };
    format!(
        "omilink {version} predicted {}. {} {} {}{intervals}. Features were ranked by {ranking}.",
        model.subject(),
        about_inputs(model),
        about_networks(model),
        about_held_out(model, is_calibrated)
    )
}
