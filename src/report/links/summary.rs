//! The top of the page, for a biologist who did not make the run. The terminal's summary is for the one who did.

use crate::links::{Answer, Block, Model, Question, Status};
use crate::run::link_summary::{followers, groups, modules};
use crate::run::{Run, cohort_summary, selection};
use crate::study::{Entity, Study};
use crate::wording::examples;
use anyhow::Result;
use itertools::Itertools;

pub fn lines(run: &Run, model: &Model) -> Result<Vec<String>> {
    let study = &run.study;
    let labels = study.labels();
    let mut lines = vec![compared(run, model)];
    if let Some(contrast) = &model.covariates.contrast {
        lines.push(groups(study, contrast)?);
    }
    lines.push(found(model));
    lines.extend(cohort_summary::lines(study, model)?);
    lines.extend(cohort_summary::borrowed(study, model));
    lines.extend(best(&labels, model));
    lines.push(meaning(study, model));
    lines.extend(model.blocks.iter().filter_map(|block| caution(study, model, block)));
    if let Some(learned) = &model.learned {
        let known = &learned.known;
        lines.push(format!(
            "The run was told of the {} links of {}. They are marked as given, and confirm nothing.",
            known.links.len(),
            known.name
        ));
    }
    if model.covariates.contrast.is_none() {
        lines.extend(modules(study, &labels, model, 1));
        lines.extend(followers(&labels, model));
    }
    Ok(lines)
}

fn compared(run: &Run, model: &Model) -> String {
    let describe = |block: &Block| {
        let [a, b] =
            block.views.map(|v| &run.study.views[v]).map(|view| format!("{} {}", view.features.len(), view.name));
        format!("{a} with {b} in {} samples", block.samples)
    };
    let mut text = format!("This run compared {}", model.blocks.iter().map(describe).join("; "));
    if let Some(selection) = selection(&run.manifest.settings) {
        text += &format!(" ({selection})");
    }
    if !model.settings.covariates.is_empty() {
        text += &format!(", allowing for {}", model.settings.covariates.join(", "));
    }
    text + "."
}

fn found(model: &Model) -> String {
    let selection = &model.selection;
    let claim = match model.settings.links {
        Question::Direct => {
            "direct links: the two go together beyond broad differences between the samples, and beyond their other partners"
        }
        Question::Differential => "links that differ between the two groups",
        Question::Associated => {
            "associations: the two go together, perhaps only through tissue, growth or a third feature"
        }
    };
    let mut text = match selection.passing {
        0 => format!("None of the {} pairs is a clear link. The run looked for {claim}.", selection.pairs),
        passing => format!(
            "{passing} of the {} pairs are {claim}. At most about {}% of them are expected to be false.",
            selection.pairs,
            (100.0 * model.settings.fdr) as f32
        ),
    };
    let inferred = selection.count(Status::Inferred);
    if (inferred as u64) < selection.passing {
        text += &format!(" The best {inferred} were kept, so a feature with many partners shows only its best.");
    }
    match selection.count(Status::Candidate) {
        0 => text,
        candidates => format!("{text} Also listed are {candidates} weaker candidates, of which most are chance."),
    }
}

fn best(labels: &[Vec<String>], model: &Model) -> Option<String> {
    let link = model.selection.links.first()?;
    let [a, b] = model.ends(link).map(|(view, feature)| examples([&labels[view][feature]]));
    let correlation = match link.group_correlations {
        Some([first, second]) => format!("{first:.2} in group a and {second:.2} in group b"),
        None => format!("{:.2}", link.scores.correlation),
    };
    Some(format!("The best pair is {a} and {b}, whose correlation is {correlation}."))
}

fn meaning(study: &Study, model: &Model) -> String {
    let mut sentences = Vec::new();
    if model.covariates.contrast.is_none() {
        sentences.push("In a positive link the two rise together. In a negative one, one falls as the other rises.");
        if model.blocks.iter().flat_map(|block| block.views).any(|view| study.views[view].entity == Entity::Drug) {
            sentences
                .push("Where a drug's value is an AUC or IC50, samples high in a negative partner are more sensitive.");
        }
    }
    sentences.push("A link is no proof of cause or of binding.");
    sentences.join(" ")
}

/// What would mislead a reader who had only the list.
fn caution(study: &Study, model: &Model, block: &Block) -> Option<String> {
    let [a, b] = block.views.map(|v| &study.views[v]);
    let has_links = model.selection.passing > 0;
    match &block.answer {
        Answer::Associated(associations) if has_links && associations.global.dominate() => Some(format!(
            "Broad differences between the samples, such as tissue, subtype or batch, explain {:.0}% of what {} and {} share.",
            100.0 * associations.global.share,
            a.name,
            b.name
        )),
        Answer::Direct(links) if !has_links && model.covariates.contrast.is_none() => Some(format!(
            "With {} samples, a link of {} and {} needs a specific correlation of about {:.2} to be found.",
            block.samples,
            a.name,
            b.name,
            links.detectable_correlation((a.features.len() * b.features.len()) as u64, model.settings.fdr)
        )),
        _ => None,
    }
}
