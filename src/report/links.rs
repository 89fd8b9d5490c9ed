//! What the page needs of a BayReL run, cut down to a size that opens quickly.

use crate::links::associated::{BIN_WIDTH, Histogram, LocalRates};
use crate::links::{Answer, Link, Model, Question};
use crate::numeric::{random, stats};
use crate::run::{Finding, Kind, NamedLink, Run, link_column_names};
use crate::table::Cell;
use anyhow::Result;
use indexmap::IndexSet;
use itertools::Itertools;
use serde_json::{Value, json};

/// The columns of a link that the page uses.
const COLUMNS: [&str; 12] = [
    "probability",
    "q_value",
    "affinity",
    "correlation",
    "specific_correlation",
    "status",
    "learned_from",
    "signal",
    "known",
    "same_feature",
    "correlation_a",
    "correlation_b",
];
const MOST_LINKS: usize = 20_000;
/// Plotted values over all features; each takes two bytes.
const MOST_VALUES: usize = 2_600_000;
const MOST_FEATURES: usize = 8_000;
const MOST_SAMPLES: usize = 800;
/// Of one replication or enrichment.
const MOST_ROWS_FOUND: usize = 1000;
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

/// Probabilities near 1 keep the digits that tell them from it.
fn rounded_cell(cell: &Cell) -> Value {
    let value = json!(cell);
    match value.as_f64().filter(|_| value.is_f64()) {
        Some(number) => rounded(number, if number > 0.99 { 5 } else { 2 }).into(),
        None => value,
    }
}

fn bars(histogram: &Histogram, scale: f64) -> Vec<f64> {
    histogram.0.chunks(BINS_PER_BAR).map(|bins| rounded(bins.iter().sum::<u64>() as f64 * scale, 3)).collect()
}

/// The first rows, with the columns that a reader needs.
fn finding_data(finding: &Finding) -> Value {
    let wanted: &[&str] = match finding.kind {
        Kind::Replication => {
            &["source_name", "target_name", "outcome", "p_value", "effect", "other_effect", "other_samples", "power"]
        }
        Kind::Enrichment => {
            &["module", "set", "sign", "level", "q_value", "correlation", "measured", "view", "leading"]
        }
    };
    let is_filled = |&place: &usize| finding.rows.iter().any(|row| !row[place].is_null());
    let places = wanted.iter().filter_map(|name| finding.columns.iter().position(|own| own == name));
    let places = places.filter(is_filled).collect_vec();
    let rows = finding.rows.iter().take(MOST_ROWS_FOUND).map(|row| places.iter().map(|&j| &row[j]).collect_vec());
    json!({
        "title": finding.title, "summary": finding.summary, "all": finding.rows.len(),
        "columns": places.iter().map(|&j| &finding.columns[j]).collect_vec(), "rows": rows.collect_vec(),
    })
}

pub fn data(run: &Run, model: &Model, findings: &[Finding]) -> Result<Value> {
    let labels = run.study.labels();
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
    let links = placed.take(MOST_LINKS).sorted_by_key(|placed| placed.0).map(|(rank, &link, [a, b])| {
        let cells = NamedLink { study, model, link }.row();
        let shown = link_column_names(model).into_iter().zip(cells).filter(|(name, _)| COLUMNS.contains(name));
        [json!(rank), json!(a), json!(b)].into_iter().chain(shown.map(|(_, cell)| rounded_cell(&cell))).collect_vec()
    });
    let links = links.collect_vec();
    let columns = link_column_names(model).into_iter().filter(|name| COLUMNS.contains(name)).collect_vec();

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
        json!({"view": v, "id": study.views[v].features[i], "name": labels[v][i], "range": [lowest, highest], "values": packed})
    });
    let modules = model.modules.modules.iter().map(|module| {
        let names = &labels[module.view];
        let members = module.members.iter().map(|member| json!([names[member.feature], rounded(member.loading.into(), 1)]));
        json!({"view": module.view, "members": members.collect_vec(), "tracks": module.tracks.as_ref().map(ToString::to_string)})
    });
    let blocks = model.blocks.iter().filter_map(|block| {
        let Answer::Associated(associations) = &block.answer else { return None };
        let LocalRates { real, shuffled, .. } = &associations.rates;
        let scale = real.0.iter().sum::<u64>() as f64 / shuffled.0.iter().sum::<u64>().max(1) as f64;
        Some(json!({"views": block.views, "width": BIN_WIDTH * BINS_PER_BAR as f32, "real": bars(real, 1.0), "shuffled": bars(shuffled, scale)}))
    });
    let sides = model.covariates.contrast.as_ref().map(|contrast| contrast.sides(&study.samples)).transpose()?;
    Ok(json!({
        "sides": sides.map(|sides| samples.iter().map(|&s| sides[s]).collect_vec()),
        "findings": findings.iter().map(finding_data).collect_vec(),
        "views": study.views.iter().map(|view| json!({"name": view.name, "transform": view.transform})).collect_vec(),
        "features": features.collect_vec(), "columns": columns, "links": links, "kept": model.selection.links.len(), "plotted": [samples.len(), ids.len()],
        "modules": modules.collect_vec(), "moduleLinks": model.modules.links,
        "blocks": blocks.collect_vec(), "curves": model.fits.iter().map(|fit| &fit.curve).collect_vec(),
    }))
}

pub fn methods(model: &Model, version: &str) -> String {
    const BAYREL: &str = "Hajiramezanali et al., NeurIPS 2020";
    let settings = &model.settings;
    let adjusted = if settings.covariates.is_empty() {
        String::new()
    } else {
        format!(", adjusted for {}", settings.covariates.join(", "))
    };
    let probability = match settings.links {
        Question::Direct | Question::Differential => format!(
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
    let contrasted = model.covariates.contrast.as_ref().map_or(String::new(), |contrast| {
        format!(
            " Values were standardised within {contrast}. What the links common to both groups left was fine-mapped in the same \
             way over each feature's interaction with the group, with heteroscedasticity-consistent (HC3) variances."
        )
    });
    format!(
        "Cross-view links were inferred with omilink {version}. Features were embedded by {} fits of BayReL ({BAYREL}) with a {} \
                 encoder over each view's prior network (seed {}). {probability}{contrasted} Pairs were called at a false discovery rate of {}. Modules \
                 come from a mixture model in which each feature follows at most one latent signal. A link is no proof of cause or of binding.",
        settings.fits,
        format!("{:?}", settings.encoder).to_uppercase(),
        settings.seed,
        settings.fdr
    )
}
