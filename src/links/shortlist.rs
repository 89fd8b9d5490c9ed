//! How many known links the short end of a ranking holds, which is the part that people read.

use super::Scorer;
use crate::numeric::neighbours::Best;
use crate::numeric::{Matrix, stats};
use crate::study::KnownSet;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use std::ops::Range;

const BEST_OF_A_SOURCE: usize = 10;
const BEST_PAIRS: usize = 300;

#[derive(Serialize)]
pub struct Figures {
    pub ranking: &'static str,
    /// Sources with a known link.
    pub sources: usize,
    /// Those whose best partner, or one of whose ten best, is a known link.
    pub first: usize,
    pub top10: usize,
    /// Known links among the 300 best pairs, and how many the popularity of their ends predicts.
    pub of300: usize,
    pub chance300: f64,
    /// Pairs that pass the run's false discovery rate, and the known links among them.
    pub calls: usize,
    pub known_calls: usize,
}

/// What is needed of one source's pairs.
struct Row {
    /// (target, score), best first.
    best: Vec<(usize, f64)>,
    /// Of each pair that may be called.
    error_rates: Vec<f32>,
    known_error_rates: Vec<f32>,
}

struct Ranked {
    score: f64,
    /// A q-value, or a p-value.
    error_rate: f32,
}

struct Truth<'a> {
    scorer: &'a Scorer<'a>,
    block: usize,
    known: &'a KnownSet,
}

/// For the run's probability and for Pearson's correlation. Pairs that the run was told of are left
/// out. Empty where the run does not cover the set, or was told of all of it.
pub fn figures(scorer: &Scorer, known: &KnownSet) -> Vec<Figures> {
    let Some(block) = scorer.model.blocks.iter().position(|block| block.views == known.views) else {
        return Vec::new();
    };
    let truth = Truth { scorer, block, known };
    if truth.links().next().is_none() {
        return Vec::new();
    }
    let fdr = scorer.model.settings.fdr as f32;
    let by_probability = scorer.scan(block, |source, row| {
        let q_value = |probability: f64| scorer.model.selection.q_value(probability);
        truth.row(
            source,
            row.iter().map(|scores| Ranked { score: scores.merit(), error_rate: q_value(scores.probability) }),
        )
    });
    let by_pearson = truth.pearson_rows();
    let [sources, targets] = scorer.features(block);
    let highest_p = benjamini_hochberg_threshold(&by_pearson, sources * targets, fdr);
    vec![truth.figures("probability", &by_probability, fdr), truth.figures("|Pearson|", &by_pearson, highest_p)]
}

fn benjamini_hochberg_threshold(rows: &[Row], tests: usize, fdr: f32) -> f32 {
    let mut p_values = rows.iter().flat_map(|row| row.error_rates.iter().copied()).collect_vec();
    p_values.par_sort_unstable_by(f32::total_cmp);
    let passes = |(place, p): &(usize, &f32)| f64::from(**p) <= f64::from(fdr) * (place + 1) as f64 / tests as f64;
    p_values.iter().enumerate().rfind(passes).map_or(-1.0, |(_, p)| *p)
}

impl Truth<'_> {
    fn is_fair(&self, source: usize, target: usize) -> bool {
        !self.scorer.model.was_taught(self.block, source, target)
    }

    fn links(&self) -> impl Iterator<Item = (usize, usize)> {
        self.known
            .links
            .iter()
            .map(|link| (link.source, link.target))
            .filter(|&(source, target)| self.is_fair(source, target))
    }

    fn holds(&self, source: usize, target: usize) -> bool {
        self.known.find(source, target).is_some()
    }

    fn row(&self, source: usize, pairs: impl Iterator<Item = Ranked>) -> Row {
        let mut best = Best::new(BEST_PAIRS);
        let mut error_rates = Vec::new();
        let mut known_error_rates = Vec::new();
        for (target, pair) in pairs.enumerate().filter(|(target, _)| self.is_fair(source, *target)) {
            best.offer(pair.score, target, pair.score);
            if pair.error_rate <= self.scorer.model.settings.fdr as f32 {
                error_rates.push(pair.error_rate);
                known_error_rates.extend(self.holds(source, target).then_some(pair.error_rate));
            }
        }
        Row { best: best.into_items().collect(), error_rates, known_error_rates }
    }

    /// Of the values as measured, with Fisher's test.
    fn pearson_rows(&self) -> Vec<Row> {
        let [first, second] = self.known.views.map(|v| &self.scorer.study.views[v]);
        let samples = first.shared_samples(second);
        let [sources, targets]: [Matrix; 2] = [first, second].map(|view| {
            let mut values = view.values.select_columns(&view.columns_of(&samples));
            values.update(|_, row| stats::standardise(row));
            values
        });
        let precision = (samples.len() as f64 - 3.0).sqrt();
        let ranked = |correlation: &f32| {
            let size = f64::from(correlation.abs().min(0.999_999));
            Ranked { score: size, error_rate: stats::two_sided_tail(size.atanh() * precision) as f32 }
        };
        let of_tile = |tile: Range<usize>| {
            let correlations = sources.slice(tile.clone()).dots(&targets);
            tile.zip(correlations.rows()).map(|(source, row)| self.row(source, row.iter().map(ranked))).collect_vec()
        };
        self.scorer.tiles(self.block).into_par_iter().flat_map_iter(of_tile).collect()
    }

    /// A pair is called if its error rate is `threshold` or less.
    fn figures(&self, ranking: &'static str, rows: &[Row], threshold: f32) -> Figures {
        let source_degrees = self.links().counts_by(|(source, _)| source);
        let target_degrees = self.links().counts_by(|(_, target)| target);
        let links = self.links().count() as f64;
        let by_popularity = |&(source, target): &(usize, usize)| {
            let degrees = source_degrees.get(&source).unwrap_or(&0) * target_degrees.get(&target).unwrap_or(&0);
            (degrees as f64 / links).min(1.0)
        };
        let mut best_pairs = Best::new(BEST_PAIRS);
        for (source, row) in rows.iter().enumerate() {
            row.best.iter().for_each(|&(target, score)| best_pairs.offer(score, source, target));
        }
        let best_pairs = best_pairs.into_items().collect_vec();
        let with_known_among = |places: usize| {
            let has_one = |(source, row): &(usize, &Row)| {
                row.best.iter().take(places).any(|&(target, _)| self.holds(*source, target))
            };
            rows.iter().enumerate().filter(has_one).count()
        };
        let called =
            |rates: fn(&Row) -> &Vec<f32>| rows.iter().flat_map(rates).filter(|&&rate| rate <= threshold).count();
        Figures {
            ranking,
            sources: source_degrees.len(),
            first: with_known_among(1),
            top10: with_known_among(BEST_OF_A_SOURCE),
            of300: best_pairs.iter().filter(|&&(source, target)| self.holds(source, target)).count(),
            chance300: best_pairs.iter().map(by_popularity).sum(),
            calls: called(|row| &row.error_rates),
            known_calls: called(|row| &row.known_error_rates),
        }
    }
}
