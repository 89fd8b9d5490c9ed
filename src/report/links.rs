//! What the page needs of a BayReL run, cut down to a size that opens quickly.

use crate::bayrel::probability::{BIN_WIDTH, Histogram};
use crate::bayrel::{Link, Model, Status};
use crate::numeric::{random, stats};
use crate::run::Run;
use indexmap::IndexSet;
use itertools::Itertools;
use serde_json::{Value, json};
use std::collections::HashMap;

const MOST_LINKS: usize = 20_000;
/// Plotted values over all features; each takes two bytes.
const MOST_VALUES: usize = 2_600_000;
const MOST_FEATURES: usize = 8_000;
const MOST_SAMPLES: usize = 800;
const BINS_PER_BAR: usize = 20;
const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Two base-64 digits a value, from the lowest to the highest; `..` where it is missing.
fn pack(values: &[f32]) -> (f32, f32, String) {
    let (lowest, highest) =
        (stats::quantile(values.iter().copied(), 0.0), stats::quantile(values.iter().copied(), 1.0));
    let digits = values.iter().flat_map(|x| {
        let level = ((x - lowest) / (highest - lowest) * 4095.0).round() as usize;
        if x.is_nan() { *b".." } else { [DIGITS[level / 64], DIGITS[level % 64]] }
    });
    (lowest, highest, digits.map(char::from).collect())
}

fn rounded(number: f64, digits: usize) -> f64 {
    format!("{number:.digits$e}").parse().unwrap_or(number)
}

fn bars(histogram: &Histogram, scale: f64) -> Vec<f64> {
    histogram.0.chunks(BINS_PER_BAR).map(|bins| rounded(bins.iter().sum::<u64>() as f64 * scale, 3)).collect()
}

pub fn data(run: &Run, model: &Model) -> Value {
    let (study, ids) = (&run.study, &run.study.samples.ids);
    let samples = random::subset(ids.len(), MOST_SAMPLES, &mut random::stream(0, "plotted", 0));
    let (most_features, mut features) = (MOST_FEATURES.min(MOST_VALUES / samples.len().max(1)), IndexSet::new());
    // Each feature's best link comes first, so that a search for any of them finds something.
    let mut seen = std::collections::HashSet::new();
    let (firsts, rest): (Vec<_>, Vec<_>) =
        model.selection.links.iter().zip(1..).partition(|(link, rank): &(&Link, usize)| {
            seen.insert(model.ends(link).into_iter().min_by_key(|&(view, _)| study.views[view].features.len()))
                || *rank <= MOST_LINKS / 10
        });
    let placed = firsts.into_iter().chain(rest).filter_map(|(link, rank)| {
        let ends = model.ends(link);
        let fits = features.len() + 2 <= most_features || ends.iter().all(|end| features.contains(end));
        fits.then(|| (rank, link, ends.map(|end| features.insert_full(end).0)))
    });
    let links = placed.take(MOST_LINKS).sorted_by_key(|placed| placed.0).map(|(rank, link, [a, b])| {
        let known = study
            .known_of(model.ends(link))
            .map(|(set, _)| if link.taught { "(learnt from)" } else { &set.name })
            .dedup()
            .join(", ");
        let numbers = [link.q_value, link.affinity, link.scores.correlation].map(|number| rounded(number.into(), 2));
        json!([
            rank,
            a,
            b,
            rounded(link.scores.probability, 5),
            numbers[0],
            numbers[1],
            numbers[2],
            u8::from(link.status == Status::Inferred),
            known
        ])
    });
    let links = links.collect_vec();

    let communities = model.communities();
    let modules: HashMap<_, usize> = communities
        .iter()
        .zip(1..)
        .flat_map(|(group, number)| group.members.iter().map(move |m| ((m.view, m.feature), number)))
        .collect();
    let values = study
        .views
        .iter()
        .map(|view| {
            (view.transform.apply(&view.values), samples.iter().map(|&s| view.sample_position(&ids[s])).collect_vec())
        })
        .collect_vec();
    let features = features.iter().map(|&(v, i)| {
        let (matrix, columns) = &values[v];
        let (lowest, highest, packed) = pack(&columns.iter().map(|column| column.map_or(f32::NAN, |j| matrix[(i, j)])).collect_vec());
        json!({"view": v, "id": study.views[v].features[i], "name": study.views[v].names[i], "module": modules.get(&(v, i)), "range": [lowest, highest], "values": packed})
    });
    let modules = communities.iter().take(50).map(|group| {
        let of_view = |v: usize| {
            group
                .members
                .iter()
                .filter(move |member| member.view == v)
                .map(move |member| &study.views[v].names[member.feature])
        };
        (0..study.views.len())
            .map(|v| json!({"count": of_view(v).count(), "top": of_view(v).take(6).collect_vec()}))
            .collect_vec()
    });
    let blocks = model.blocks.iter().map(|block| {
        let (real, shuffled) = (&block.direct.real, &block.direct.shuffled);
        let scale = real.0.iter().sum::<u64>() as f64 / shuffled.0.iter().sum::<u64>().max(1) as f64;
        json!({"views": block.views, "width": BIN_WIDTH * BINS_PER_BAR as f32, "real": bars(real, 1.0), "shuffled": bars(shuffled, scale)})
    });
    json!({
        "views": study.views.iter().map(|view| json!({"name": view.name, "transform": view.transform})).collect_vec(),
        "features": features.collect_vec(), "links": links, "kept": model.selection.links.len(), "plotted": [samples.len(), ids.len()],
        "modules": modules.collect_vec(), "blocks": blocks.collect_vec(), "curves": model.fits.iter().map(|fit| &fit.curve).collect_vec(),
    })
}
