//! One HTML file for a run, which works offline. The page draws itself from the JSON inside it, and
//! puts users' text into the document only as text.

mod links;
mod predictions;

use crate::export::evaluation;
use crate::files;
use crate::run::{Finding, Model, Run};
use anyhow::Result;
use itertools::Itertools;
use quick_xml::escape::escape;
use serde_json::json;
use std::path::Path;

/// `folder` is the run's own, which holds what later questions found.
pub fn write(run: &Run, folder: &Path, path: &Path) -> Result<()> {
    let (results, script, title) = match &run.model {
        Model::Bayrel(model) => {
            let title = match &model.covariates.contrast {
                Some(contrast) => format!("Links that differ between {contrast} in {}", run.study.name),
                None => format!("Links in {}", run.study.name),
            };
            (links::data(run, model, &Finding::saved(run, folder)?)?, include_str!("links.js"), title)
        }
        Model::Deepimv(model) => (
            predictions::data(model),
            include_str!("predictions.js"),
            format!("Predicting {} in {}", model.subject(), run.study.name),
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
    match &run.model {
        Model::Bayrel(model) => links::methods(model, &run.manifest.version),
        Model::Deepimv(model) => predictions::methods(model, &run.manifest.version),
    }
}
