//! Small simulated studies, drawn cell by cell. Response `i` and predictor `i` have the same number in their ids.

use crate::harness::*;
use itertools::Itertools;
use omilink::internal::numeric::{Matrix, random};
use rand::RngExt;

pub struct Drawing {
    pub rng: random::Rng,
    pub responses: Matrix,
    pub predictors: Matrix,
    /// Sample columns, each with its cells.
    pub columns: Vec<(&'static str, Vec<String>)>,
    /// Lines for the top of the study file, and for the table of the predictors.
    pub keys: [String; 2],
}

impl Drawing {
    /// Standard normal noise.
    pub fn new(seed: u64, [responses, predictors]: [usize; 2], samples: usize) -> Self {
        let mut rng = random::stream(seed, "drawing", 0);
        let responses = random::normal_matrix(responses, samples, &mut rng);
        let predictors = random::normal_matrix(predictors, samples, &mut rng);
        Self { rng, responses, predictors, columns: Vec::new(), keys: Default::default() }
    }

    pub fn samples(&self) -> usize {
        self.responses.width()
    }

    pub fn noise(&mut self) -> Vec<f32> {
        (0..self.samples()).map(|_| random::normal(&mut self.rng)).collect()
    }

    /// Gives the two this correlation.
    pub fn link(&mut self, response: usize, predictor: usize, correlation: f32) {
        mix(self.responses.row_mut(response), self.predictors.row(predictor), correlation);
    }

    pub fn make_alike(&mut self, predictor: usize, original: usize, correlation: f32) {
        let original = self.predictors.row(original).to_vec();
        mix(self.predictors.row_mut(predictor), &original, correlation);
    }

    /// A random share of the samples.
    pub fn some_samples(&mut self, share: f64) -> Vec<usize> {
        (0..self.samples()).filter(|_| self.rng.random_bool(share)).collect()
    }

    /// At random, in the responses and in the predictors.
    pub fn make_gaps(&mut self, shares: [f64; 2]) {
        for (values, share) in [&mut self.responses, &mut self.predictors].into_iter().zip(shares) {
            for value in values.rows_mut().flatten().filter(|_| self.rng.random_bool(share)) {
                *value = f32::NAN;
            }
        }
    }

    /// Writes `NAME.toml` and its files. The samples' ids start with `name` too.
    pub fn write(&self, lab: &Lab, name: &str) {
        let ids = (0..self.samples()).map(|s| format!("{name}{s:04}")).collect_vec();
        for (file, prefix, values) in [("drugs", "DRUG", &self.responses), ("genes", "GENE", &self.predictors)] {
            let rows =
                values.rows().enumerate().map(|(i, row)| format!("{prefix}{i:04}X\t{:.4}\n", row.iter().format("\t")));
            lab.write(&format!("{name}-{file}.tsv"), format!("id\t{}\n{}", ids.join("\t"), rows.format("")));
        }
        let mut samples = String::new();
        if !self.columns.is_empty() {
            let header = self.columns.iter().map(|(name, _)| name).join("\t");
            let row = |(s, id): (usize, &String)| {
                format!("{id}\t{}\n", self.columns.iter().map(|(_, cells)| &cells[s]).join("\t"))
            };
            lab.write(
                &format!("{name}-samples.tsv"),
                format!("id\t{header}\n{}", ids.iter().enumerate().map(row).format("")),
            );
            samples = format!("samples = '{name}-samples.tsv'");
        }
        let [top, of_genes] = &self.keys;
        let drugs = format!("[views.drugs]\nentity = 'Drug'\nfile = '{name}-drugs.tsv'");
        let genes = format!("[views.genes]\nentity = 'Gene'\nfile = '{name}-genes.tsv'\n{of_genes}");
        lab.write(&format!("{name}.toml"), format!("name = '{name}'\n{samples}\n{top}\n{drugs}\n{genes}\n"));
    }

    /// Trains it as `study.toml`, and returns the run's id.
    pub fn train(&self, lab: &Lab, flags: &[&str]) -> String {
        self.write(lab, "study");
        lab.links("study.toml", flags)
    }

    pub fn kept_links(&self, flags: &[&str]) -> Vec<Row> {
        let lab = Lab::new();
        lab.rows(&["export", "pairs", &self.train(&lab, flags)])
    }

    pub fn inferred(&self, flags: &[&str]) -> Vec<Row> {
        self.kept_links(flags).into_iter().filter(|row| row["status"] == "inferred").collect()
    }
}

/// Keeps the variance of `values` at 1.
pub fn mix(values: &mut [f32], other: &[f32], correlation: f32) {
    for (value, other) in values.iter_mut().zip(other) {
        *value = correlation * other + (1.0 - correlation * correlation).sqrt() * *value;
    }
}

pub fn clear(values: &mut [f32], samples: impl IntoIterator<Item = usize>) {
    samples.into_iter().for_each(|s| values[s] = f32::NAN);
}

pub fn drug(number: usize) -> String {
    format!("DRUG{number:04}X")
}

pub fn gene(number: usize) -> String {
    format!("GENE{number:04}X")
}

/// Whether the two ends have the same number.
pub fn is_diagonal(row: &Row) -> bool {
    row["source"][4..] == row["target"][4..]
}

#[track_caller]
pub fn pair(rows: &[Row], response: usize, predictor: usize) -> &Row {
    let found = rows.iter().find(|row| row["source"] == drug(response) && row["target"] == gene(predictor));
    found.unwrap_or_else(|| panic!("no row for {response} and {predictor}"))
}
