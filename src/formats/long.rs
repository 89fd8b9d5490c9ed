//! Tables with one measurement a line, such as GDSC's dose responses.

use super::{Decimal, Labelled, Table};
use crate::study::Input;
use anyhow::{Context, Result};
use indexmap::IndexSet;
use std::collections::HashMap;

#[derive(Clone, Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LongColumns {
    pub feature: String,
    pub sample: String,
    pub value: String,
}

const FEATURE: [&str; 7] = ["drugname", "feature", "featureid", "gene", "drug", "metabolite", "mirna"];
const SAMPLE: [&str; 5] = ["celllinename", "sample", "sampleid", "cellline", "patient"];
const VALUE: [&str; 7] = ["auc", "lnic50", "value", "expression", "abundance", "count", "response"];

/// The feature, sample and value columns: those given, or those that the header names.
pub fn columns(table: &Table, given: Option<&LongColumns>, input: &mut Input) -> Result<Option<[usize; 3]>> {
    let found = match given {
        Some(given) => Some([table.column(&given.feature)?, table.column(&given.sample)?, table.column(&given.value)?]),
        None => (|| Some([table.find(&FEATURE)?, table.find(&SAMPLE)?, table.find(&VALUE)?]))(),
    };
    if let Some([feature, sample, value]) = found.map(|columns| columns.map(|j| &table.header[j])) {
        input
            .notes
            .push(format!("read as a long table: `{value}` of each `{feature}` in each `{sample}` (setting: long)"));
    }
    Ok(found)
}

/// A feature measured twice in one sample gets a second row, which the caller merges or refuses.
pub fn read(
    table: &Table,
    [feature, sample, value]: [usize; 3],
    decimal: Option<Decimal>,
    input: &mut Input,
) -> Result<Labelled> {
    let grid = &table.grid;
    let cells = table.body.iter().map(|&line| (line.number, grid.cell(line, value)));
    let decimal = decimal.map_or_else(|| Decimal::of(cells, grid.written_with), Ok)?;
    let (mut rows, mut samples) = (IndexSet::new(), IndexSet::new());
    let (mut repeats, mut lines, mut entries, mut nameless) = (HashMap::new(), Vec::new(), Vec::new(), Vec::new());
    for &line in &table.body {
        let [feature, sample, cell] = [feature, sample, value].map(|column| grid.cell(line, column));
        if feature.is_empty() || sample.is_empty() {
            nameless.push(format!("line {}", line.number));
            continue;
        }
        let number = decimal.parse(cell).with_context(|| {
            format!("line {}: `{cell}` is not a number. Correct it, or write NA for a missing value", line.number)
        })?;
        let repeat = *repeats.entry((feature, sample)).and_modify(|count| *count += 1).or_insert(0);
        let (row, is_new) = rows.insert_full((feature, repeat));
        lines.extend(is_new.then_some(line.number));
        entries.push((row, samples.insert_full(sample).0, number as f32));
    }
    input.count("rows without a feature or sample", nameless);
    let rows = rows.into_iter().map(|(id, _)| id.to_owned()).collect();
    let matrix = Labelled::from_entries(rows, samples.into_iter().map(str::to_owned).collect(), f32::NAN, entries)?;
    Ok(Labelled { lines, ..matrix })
}
