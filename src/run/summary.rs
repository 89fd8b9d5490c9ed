//! A run in plain words, and its headline figures.

use super::{Model, Run};
use crate::bayrel::{self, Status};
use crate::deepimv::{self, Role};
use crate::study::{Study, Transform, examples};
use indexmap::IndexMap;
use itertools::Itertools;

type Summary = (Vec<String>, IndexMap<String, Option<f64>>);

pub fn summarise(run: &Run) -> Summary {
    match &run.model {
        Model::Bayrel(model) => links(&run.study, model),
        Model::Deepimv(model) => {
            predictions(model, run.manifest.settings.get("applied_from").and_then(|id| id.as_str()))
        }
    }
}

fn links(study: &Study, model: &bayrel::Model) -> Summary {
    let (selection, settings) = (&model.selection, &model.settings);
    let (inferred, candidates) = (selection.count(Status::Inferred) as u64, selection.count(Status::Candidate));
    let (pairs, passing, fdr) = (selection.pairs, selection.passing, settings.fdr);
    let mut lines = vec![match passing {
        0 => format!("No pair of the {pairs} passes the false discovery rate of {fdr}."),
        _ => format!("{passing} of {pairs} pairs pass the false discovery rate of {fdr}."),
    }];
    if let Some(best) = selection.links.first() {
        let [a, b] = model.ends(best).map(|(view, feature)| examples([&study.views[view].names[feature]]));
        let bayrel::probability::Scores { probability, correlation, .. } = best.scores;
        lines.push(format!(
            "The best pair is {a} and {b}: probability {probability:.4}, q-value {:.2e}, correlation {correlation:.2}.",
            best.q_value
        ));
    }
    if passing > inferred {
        lines.push(format!(
            "{inferred} are kept as inferred links: those among the {} best of either feature. The cap left out {}; `export pairs --all` has them.",
            settings.links_per_feature,
            passing - inferred
        ));
    }
    if candidates > 0 {
        lines.push(format!(
            "{candidates} pairs that do not pass are kept as candidates, being among a feature's {} best.",
            settings.candidates_per_feature
        ));
    }
    for block in model.blocks.iter().filter(|block| block.global.dominate() && passing > 0) {
        let [a, b] = block.views.map(|v| &study.views[v].name);
        lines.push(format!(
            "Global factors dominate between {a} and {b}: {} of them explain {:.0}% of the association, so many pairs are linked only through \
             them. The top of the list is ordered by what is left without them. If they are tissue, subtype or batch, name that column as a covariate.",
            block.global.count(),
            100.0 * block.global.share
        ));
    }
    if !settings.covariates.is_empty() {
        lines.push(format!("Adjusted for {}.", settings.covariates.join(", ")));
    }
    let counted = study.views.iter().filter(|view| view.transform == Transform::Clr).map(|view| &view.name).join(", ");
    if !counted.is_empty() {
        lines.push(format!("Read as counts, and adjusted for each sample's total: {counted}."));
    }
    if let Some(learned) = &model.learned {
        let (count, name) = (learned.known.links.len(), &learned.known.name);
        lines.push(format!(
            "The affinity learnt from the {count} links of {name}, which therefore never count as confirmation."
        ));
    }
    let figures = [("pairs", pairs), ("passing", passing), ("inferred", inferred), ("candidates", candidates as u64)];
    (lines, figures.into_iter().map(|(name, count)| (name.to_owned(), Some(count as f64))).collect())
}

fn predictions(model: &deepimv::Model, applied_from: Option<&str>) -> Summary {
    let (target, methods) = (&model.target, &model.assessment.methods);
    let count = |role: Role| model.predictions.iter().filter(|prediction| prediction.role == role).count();
    let mut lines =
        vec![format!("Predicted {} ({}) for {} samples.", target.name, target.task(), model.predictions.len())];
    if let [_, positive] = &target.class_names()[..] {
        lines.push(format!("Each probability is that of class {positive}."));
    }
    lines.push(match (applied_from, &model.settings.split) {
        (Some(id), _) => format!("The model is that of run {id}, and the figures below are from that run's held-out samples."),
        (None, Some(split)) => format!("The figures are from the {} test samples of {split}; train and val samples were seen in training.", count(Role::Test)),
        (None, None) => format!(
            "The {} labelled samples have out-of-fold predictions: no model saw their own label. {} others are predicted by the final model.",
            count(Role::OutOfFold),
            count(Role::New)
        ),
    });
    let (name, main) =
        methods[0].metrics.first().map(|(name, value)| (name.as_str(), *value)).expect("every task has a metric");
    if let Some(main) = main {
        let others = methods[1..]
            .iter()
            .filter_map(|method| Some(format!("{:.3} ({})", method.metrics[0]?, method.name)))
            .join(", ");
        lines.push(format!("Held-out {name} is {main:.3}, against {others}."));
        lines.extend(
            methods[0].metrics.get("brier").copied().flatten().map(|brier| format!("The Brier score is {brier:.3}.")),
        );
        let is_telling = matches!(name, "auroc" | "concordance")
            && methods.last().and_then(|pattern| pattern.metrics[0]).is_some_and(|value| value > 0.6);
        lines.extend(is_telling.then(|| "Which views a sample lacks says much about the target by itself; that will not carry over to other cohorts.".into()));
    }
    (lines, methods[0].metrics.clone())
}
