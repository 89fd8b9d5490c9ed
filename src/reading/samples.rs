//! Joins sample tables on their ids. A table of patients applies to each of a patient's samples.

use super::roster::{Roster, barcode};
use super::{Reading, read_file};
use crate::formats::{RawSamples, read_samples};
use crate::study::{Samples, View};
use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::Value;
use std::path::Path;

pub fn read_table(folder: &Path, file: &str) -> Result<Reading<RawSamples>> {
    read_file(folder, file, "samples".into(), read_samples)
}

/// The column of another table that holds this one's ids, as cBioPortal's `PATIENT_ID` does.
pub fn joining_column(table: &RawSamples, tables: &[Reading<RawSamples>]) -> Option<String> {
    let others = tables.iter().map(|other| &other.content).filter(|other| !other.key.eq_ignore_ascii_case(&table.key));
    let mut columns = others.flat_map(|other| &other.columns).filter(|(name, _)| name.eq_ignore_ascii_case(&table.key));
    let holds_ids =
        |values: &[Value]| values.iter().take(100).filter_map(Samples::label).any(|id| table.ids.contains(&id));
    columns.find(|(_, values)| holds_ids(values)).map(|(name, _)| name.clone())
}

pub fn join(tables: &mut [Reading<RawSamples>], roster: &Roster, views: &[View]) -> Result<Samples> {
    let mut samples = Samples { ids: roster.ids.iter().cloned().sorted().collect(), ..Samples::default() };
    let sorted = Roster { ids: samples.ids.clone() };
    let joins: Vec<Option<String>> = tables.iter().map(|table| joining_column(&table.content, tables)).collect();
    for (Reading { content: table, input }, join) in
        tables.iter_mut().zip(joins).sorted_by_key(|(_, join)| join.is_some())
    {
        let targets = match join {
            Some(column) => {
                let by_label = samples.column(&column)?.iter().map(Samples::label).zip(0..).into_group_map();
                table.ids.iter().map(|id| by_label.get(&Some(id.clone())).cloned().unwrap_or_default()).collect()
            }
            None => {
                let matches = sorted.find(&table.ids);
                matches.report(input);
                let by_patient =
                    samples.ids.iter().zip(0..).filter_map(|(id, s)| Some((barcode(id)?.0, s))).into_group_map();
                let of_patient = |id: &str| {
                    barcode(id)
                        .filter(|(_, kind)| kind.is_none())
                        .and_then(|(patient, _)| by_patient.get(&patient).cloned())
                };
                table
                    .ids
                    .iter()
                    .zip(matches.targets)
                    .map(|(id, found)| of_patient(id).unwrap_or(found))
                    .collect::<Vec<Vec<usize>>>()
            }
        };
        let is_measured = |s: &usize| views.iter().any(|view| view.sample_position(&samples.ids[*s]).is_some());
        let unmeasured = table.ids.iter().zip(&targets).filter(|(_, found)| !found.iter().any(is_measured));
        input.count("samples that are in no view", unmeasured.map(|(id, _)| id));
        let described: std::collections::HashSet<usize> = targets.iter().flatten().copied().collect();
        let undescribed = (0..samples.ids.len()).filter(|s| !described.contains(s) && is_measured(s));
        input.count("measured samples without a row", undescribed.map(|s| &samples.ids[s]));
        input.summary = format!("{} rows x {} columns", table.ids.len(), table.columns.len());

        for (name, values) in &table.columns {
            let mut name = name.clone();
            if Samples::RESERVED.contains(&name.as_str()) {
                input.notes.push(format!("the column `{name}` is stored as `column_{name}`"));
                name.insert_str(0, "column_");
            }
            let column = samples.columns.entry(name.clone()).or_insert_with(|| vec![Value::Null; samples.ids.len()]);
            for (value, &s) in
                values.iter().zip(&targets).flat_map(|(value, found)| found.iter().map(move |s| (value, s)))
            {
                ensure!(
                    value.is_null() || column[s].is_null() || Samples::label(&column[s]) == Samples::label(value),
                    "{}: `{name}` of sample `{}` is {value} here and {} in an earlier column or table. Rename one of the columns",
                    input.file,
                    samples.ids[s],
                    column[s]
                );
                if column[s].is_null() {
                    column[s] = value.clone();
                }
            }
        }
    }
    samples.columns.retain(|_, values| !values.iter().all(Value::is_null));
    Ok(samples)
}
