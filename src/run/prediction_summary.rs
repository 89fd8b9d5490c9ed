//! A DeepIMV run in plain words.

use super::summary::Summary;
use crate::deepimv::{self, Role};
use itertools::Itertools;

pub fn summarise(model: &deepimv::Model, applied_from: Option<&str>) -> Summary {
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
