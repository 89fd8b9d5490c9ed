//! A DeepIMV run's figures beside their baselines.

use crate::deepimv;
use crate::row;
use crate::table::Section;
use itertools::Itertools;

const DRIVERS_SHOWN: usize = 20;

pub fn sections(model: &deepimv::Model) -> Vec<Section<'_>> {
    let assessment = &model.assessment;
    let metrics = assessment.methods[0].metrics.keys().map(String::as_str).collect_vec();
    let main = metrics[0];
    let methods = assessment
        .methods
        .iter()
        .map(|method| [row![&method.name], method.metrics.values().map(|&value| value.into()).collect()].concat());
    let counts = assessment
        .by_view_count
        .iter()
        .map(|count| row![count.views, count.samples_with_exactly, count.with_exactly, count.with_at_most]);
    let worth = model
        .views
        .iter()
        .zip(&assessment.views)
        .map(|(view, worth)| row![&view.name, worth.samples, worth.information, worth.alone, worth.loss_without]);
    let together =
        row!["(all)", assessment.labels.len(), assessment.information, assessment.methods[0].metrics[0], None::<f64>];
    let drivers = model
        .drivers(DRIVERS_SHOWN)
        .into_iter()
        .map(|(view, id, found)| row![&view.name, id, found.importance, found.slope]);
    vec![
        Section::new(
            "methods",
            format!("On {} held-out samples", assessment.labels.len()),
            &[&["method"], &metrics[..]].concat(),
            methods,
        ),
        Section::new(
            "by_view_count",
            format!(
                "By number of views ({main} of the samples that have exactly so many, and of all cut down to at most so many)"
            ),
            &["views", "samples", "with_exactly", "with_at_most"],
            counts,
        ),
        Section::new(
            "views",
            format!("What each view adds (information in nats; {main} from it alone; {main} lost without it)"),
            &["view", "samples", "information", "alone", "loss_without"],
            worth.chain([together]),
        ),
        Section::new(
            "drivers",
            "Top features (integrated gradients; a positive slope raises the prediction)",
            &["view", "feature", "importance", "slope"],
            drivers,
        ),
    ]
}
