//! The tables of a run that predicts a whole view.

use crate::deepimv::screen::{ScreenTarget, TargetScore, USEFUL_CORRELATION};
use crate::deepimv::{Screen, view_names};
use crate::table::row;
use crate::table::{Format, Section, Writer};
use anyhow::Result;
use itertools::Itertools;
use std::io::Write;

const DRIVERS_NAMED: usize = 3;

/// A row for each sample and target.
pub fn write(model: &Screen, format: Format, out: &mut dyn Write) -> Result<()> {
    let columns = [
        "sample",
        "target",
        "role",
        "prediction",
        "low",
        "high",
        "standard_score",
        "observed",
        "predictable",
        "views",
        "unusual_views",
    ];
    let known = |value: f32| Some(value).filter(|value| !value.is_nan());
    format.ensure_room_for((model.profiles.len() * model.targets.len()) as u64)?;
    let mut writer = Writer::new(out, format, &columns)?;
    for profile in &model.profiles {
        let views = view_names(&model.views, &profile.views).join(",");
        let unusual = view_names(&model.views, &profile.unusual).join(",");
        for (target, &value, &reach, &observed) in
            itertools::izip!(&model.targets, &profile.values, &profile.reaches, &profile.observed)
        {
            let bounds = target.bounds(value, reach);
            writer.write(row![
                &profile.sample,
                &target.id,
                profile.role.name(),
                value,
                bounds.map(|[low, _]| low),
                bounds.map(|[_, high]| high),
                target.standard_score(value),
                known(observed),
                target.quality.is_predictable(),
                &views,
                &unusual
            ])?;
        }
    }
    writer.finish()
}

/// Each with the sign of its slope, and with its view where there are several.
fn top_drivers(model: &Screen, target: &ScreenTarget) -> String {
    let named = target.drivers.iter().take(DRIVERS_NAMED).map(|driver| {
        let view = &model.views[driver.view];
        let prefix = if model.views.len() > 1 { format!("{}:", view.name) } else { String::new() };
        let sign = if driver.attribution.slope > 0.0 { '+' } else { '-' };
        format!("{prefix}{} ({sign})", view.features[driver.feature])
    });
    named.format(", ").to_string()
}

pub fn targets(model: &Screen) -> Section<'_> {
    let rows = model.ranked_targets().into_iter().map(|target| {
        let quality = &target.quality;
        row![
            &target.id,
            quality.samples,
            quality.correlation,
            quality.interval.map(|interval| interval.low),
            quality.interval.map(|interval| interval.high),
            quality.r_squared,
            quality.baselines.iter().flatten().copied().reduce(f64::max),
            quality.is_predictable(),
            top_drivers(model, target)
        ]
    });
    Section::new(
        "targets",
        format!("Each target on held-out samples (predictable where the 95% interval lies above {USEFUL_CORRELATION})"),
        &["target", "samples", "correlation", "low", "high", "r_squared", "best_baseline", "predictable", "drivers"],
        rows,
    )
}

/// The best predicted first.
pub fn targets_in_new_cohort<'a>(model: &'a Screen, scores: &'a [TargetScore]) -> Section<'a> {
    let correlation = |score: &TargetScore| score.overall.correlation.unwrap_or(f64::NEG_INFINITY);
    let rows = scores.iter().sorted_by(|a, b| correlation(b).total_cmp(&correlation(a))).map(|score| {
        let target = &model.targets[score.target];
        let mut row = row![&target.id, &score.other_id, score.overall.samples];
        for quality in [&score.overall, &score.specific] {
            let interval = quality.interval;
            row.extend(row![quality.correlation, interval.map(|ends| ends.low), interval.map(|ends| ends.high)]);
        }
        row.push(target.quality.correlation.into());
        row
    });
    Section::new(
        "new_cohort_targets",
        "Each target in the new cohort (specific: beyond a sample's general sensitivity; held_out: in the run's own study)",
        &[
            "target",
            "other_id",
            "samples",
            "correlation",
            "low",
            "high",
            "specific_correlation",
            "specific_low",
            "specific_high",
            "held_out",
        ],
        rows,
    )
}
