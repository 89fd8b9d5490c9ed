//! What the report draws of features against an outcome.

use crate::deepimv::Label;
use crate::deepimv::survival::kaplan_meier;
use crate::links::outcome::{Association, Kind, Outcome};
use crate::numeric::{decimal, random, stats};
use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

/// The best features, whose measurements are drawn.
const FEATURES_DRAWN: usize = 3;
/// More dots than this only hide each other.
const MOST_DOTS: usize = 1000;
/// Survival is drawn for these parts of the samples, by the feature's value.
const THIRDS: [&str; 3] = ["lowest third", "middle third", "highest third"];

/// `associations` are best first, and each has one of the `levels`.
pub fn data(outcome: &Outcome, associations: &[Association], levels: &[&str], labels: &[Vec<String>]) -> Result<Value> {
    let dot = |place: usize| {
        let own = &associations[place];
        let strength = -own.p_value.max(f64::MIN_POSITIVE).log10();
        json!([decimal(own.slope().estimate as f32), decimal(strength as f32), levels[place]])
    };
    let direct = levels.iter().positions(|&level| level == "direct").collect_vec();
    let best = 0..associations.len().min(MOST_DOTS);
    let thinned = (best.end..associations.len()).step_by(associations.len().div_ceil(MOST_DOTS));
    let dots = direct.iter().copied().chain(best.clone()).chain(thinned).unique().map(dot).collect_vec();

    let mut features = Vec::new();
    for place in direct.into_iter().chain(best).unique().take(FEATURES_DRAWN) {
        let own = &associations[place];
        let measurements = outcome.measurements(own.view, own.feature)?;
        let series = match outcome.kind {
            Kind::Survival => curves(&measurements),
            _ => points(&measurements),
        };
        let label = &labels[own.view][own.feature];
        features.push(json!({"label": label, "q": own.q_value, "samples": measurements.len(), "series": series}));
    }
    let (kind, classes) = match &outcome.kind {
        Kind::Classes(classes) => ("classes", classes.as_slice()),
        Kind::Number => ("number", &[][..]),
        Kind::Survival => ("survival", &[][..]),
    };
    Ok(json!({
        "outcome": outcome.name, "isLogged": outcome.is_logged, "kind": kind, "classes": classes, "dots": dots,
        "features": features,
    }))
}

/// As [outcome, feature].
fn points(measurements: &[(f32, Label)]) -> Value {
    let drawn = random::subset(measurements.len(), MOST_DOTS, &mut random::stream(0, "plotted", 0));
    drawn.into_iter().map(|sample| measurements[sample]).map(|(x, y)| json!([decimal(y.value), decimal(x)])).collect()
}

/// Kaplan and Meier's, of each third. Tied values stay in one, which may leave another empty.
fn curves(measurements: &[(f32, Label)]) -> Value {
    let ranks = stats::ranks(&measurements.iter().map(|&(value, _)| value).collect_vec());
    let third_of = |rank: f32| (rank - 1.0) as usize * THIRDS.len() / ranks.len();
    let mut curves = Vec::new();
    for (third, name) in THIRDS.iter().enumerate() {
        let members = ranks.iter().zip(measurements).filter(|&(&rank, _)| third_of(rank) == third);
        let labels = members.map(|(_, &(_, label))| label).collect_vec();
        let steps = kaplan_meier(&labels);
        let Some(last) = steps.last() else { continue };
        let drops = steps.iter().filter(|step| step.events > 0).chain([last]);
        let points = drops.map(|step| [decimal(step.time), decimal(step.survival)]).collect_vec();
        curves.push(json!({"name": format!("{name} ({})", labels.len()), "points": points}));
    }
    curves.into()
}
