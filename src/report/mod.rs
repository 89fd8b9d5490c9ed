//! One HTML file for a run, which works offline. The page draws itself from the JSON inside it, and
//! puts users' text into the document only as text.

mod links;
mod predictions;

use crate::export::evaluation;
use crate::files;
use crate::links::Question;
use crate::run::{Model, Run};
use anyhow::Result;
use itertools::Itertools;
use quick_xml::escape::escape;
use serde_json::json;
use std::path::Path;

const BAYREL: &str = "Hajiramezanali et al., NeurIPS 2020";
const DEEPIMV: &str = "Lee and van der Schaar, AISTATS 2021";

pub fn write(run: &Run, path: &Path) -> Result<()> {
    let (results, script, title) = match &run.model {
        Model::Bayrel(model) => {
            (links::data(run, model), include_str!("links.js"), format!("Links in {}", run.study.name))
        }
        Model::Deepimv(model) => (
            predictions::data(model),
            include_str!("predictions.js"),
            format!("Predicting {} in {}", model.target.name, run.study.name),
        ),
    };
    let tables = evaluation::sections(run, &run.study.plan.exclusive_groups)?;
    let data = json!({"run": run.manifest, "results": results, "tables": tables, "methods": methods(run)});
    let page = format!(
        include_str!("page.html"),
        title = escape(&title),
        summary = run.manifest.summary.iter().map(|line| format!("<li>{}</li>", escape(line))).join("\n"),
        style = include_str!("style.css"),
        // Without `<`, no text can close the script element.
        data = data.to_string().replace('<', r"\u003c"),
        script = [include_str!("page.js"), include_str!("charts.js"), script].concat(),
    );
    files::write_bytes(path, page)
}

fn methods(run: &Run) -> String {
    let version = &run.manifest.version;
    match &run.model {
        Model::Bayrel(model) => {
            let settings = &model.settings;
            let adjusted = if settings.covariates.is_empty() {
                String::new()
            } else {
                format!(", adjusted for {}", settings.covariates.join(", "))
            };
            let probability = match settings.links {
                Question::Direct => format!(
                    "Each feature of one view was regressed on all features of the other in a linear mixed model (Kang et al. 2008){adjusted}, \
                     with the samples' covariance as a random effect and hidden factors of its own view as fixed effects. The \
                     signals of the other view's modules competed with their members. Effects were found \
                     by forward selection, and each was fine-mapped by single-effect regression (Wang et al. 2020), with tests that allow for \
                     heavy tails and unequal variances. Effect sizes and prior odds, which draw on each feature's neighbours in the embedding, \
                     were fitted by empirical Bayes."
                ),
                Question::Associated => format!(
                    "Each pair's posterior probability of dependence combines a mixture model of the embedding neighbourhoods with the local \
                     false discovery rate of its own normal-scores correlation{adjusted}, whose null was checked against {} permutations of \
                     the samples.",
                    settings.shuffles
                ),
            };
            format!(
                "Cross-view links were inferred with omilink {version}. Features were embedded by {} fits of BayReL ({BAYREL}) with a {} \
                 encoder over each view's prior network (seed {}). {probability} Pairs were called at a false discovery rate of {}. Modules \
                 come from a mixture model in which each feature follows at most one latent signal. A link is no proof of cause or of binding.",
                settings.fits,
                format!("{:?}", settings.encoder).to_uppercase(),
                settings.seed,
                settings.fdr
            )
        }
        Model::Deepimv(model) => {
            let settings = &model.settings;
            let blend = if settings.linear_blend { ", blended with per-view linear models" } else { "" };
            let held_out =
                settings.split.as_ref().map_or(format!("{}-fold cross-validation", settings.folds), |split| {
                    format!("the test samples of {split}")
                });
            format!(
                "{} was predicted with omilink {version}, by an ensemble of {} DeepIMV networks ({DEEPIMV}) on up to {} components of \
                 each view{blend} (seed {}). All transformations were fitted on training samples; stopping and calibration used validation \
                 samples. Performance is from {held_out}, beside ridge-penalised linear models on the same inputs. Features were ranked \
                 by integrated gradients (Sundararajan et al. 2017).",
                model.target.name, settings.members, settings.components, settings.seed
            )
        }
    }
}
