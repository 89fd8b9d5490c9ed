//! Whether the views describe the same samples. It only remarks: no label is changed.

mod matching;
mod structure;
mod ties;

use crate::numeric::runs;
use crate::study::{Sketch, Study, Subjects, View};
use crate::wording::counted;
use itertools::Itertools;
use ties::Ties;

/// With fewer samples in common, views that belong together often show nothing of it.
const LEAST_SAMPLES: usize = 20;
/// More are compared in stretches of neighbouring ids, so that the time grows only in proportion.
const MOST_SAMPLES: usize = 1000;
/// The values read of each view in a stretch, and the most features, which bound the search for ties.
const CELLS: usize = 200_000;
const MOST_FEATURES: usize = 2000;
/// Chance gives about one tie. So many show that the labels agree, whatever the components say.
const CONVINCING_TIES: usize = 5;
/// A plate's worth. A longer list would bury the other notes.
const MISMATCHES_NAMED: usize = 96;

/// At most one for each pair of views.
pub fn notes(study: &Study, subjects: &Subjects) -> Vec<String> {
    study.views.iter().array_combinations().filter_map(|views| note(views, subjects)).collect()
}

fn note(views: [&View; 2], subjects: &Subjects) -> Option<String> {
    let [first, second] = views.map(|view| &view.name);
    let shared = views[0].shared_samples(views[1]);
    if shared.len() < LEAST_SAMPLES {
        return None;
    }
    let mut is_unrelated = true;
    let mut mismatches = Vec::new();
    for stretch in runs(shared.len(), MOST_SAMPLES) {
        let ids = &shared[stretch];
        let features = (CELLS / ids.len()).min(MOST_FEATURES);
        if let Some(ties) = Ties::by_name(views, ids) {
            is_unrelated = false;
            mismatches.extend(matching::mismatches(&ties, ids, subjects));
            continue;
        }
        let sketches = views.map(|view| Sketch::of(view, features, &view.columns_of(ids)));
        let ties = Ties::by_correlation(&sketches);
        is_unrelated = is_unrelated && ties.count() < CONVINCING_TIES && structure::is_clear_and_unshared(&sketches);
        mismatches.extend(matching::mismatches(&ties, ids, subjects));
    }
    if is_unrelated {
        return Some(format!(
            "{first} and {second} each have clear structure, but share none of it in their {} samples. \
             If they should be related, check that their sample labels belong together",
            shared.len()
        ));
    }
    if mismatches.is_empty() {
        return None;
    }
    let named = mismatches.iter().take(MISMATCHES_NAMED).map(|pair| format!("{} with {}", pair.first, pair.second));
    let rest = if mismatches.len() > MISMATCHES_NAMED { ", ..." } else { "" };
    Some(format!(
        "{} may be mixed up, matching another sample better than itself ({first} with {second}): {}{rest}. \
         Nothing was swapped: check their labels, and correct the files",
        counted(mismatches.len(), "sample"),
        named.format(", ")
    ))
}
