//! Sample tables, with each column under its proper type.

use super::numbers::{is_missing, is_number};
use super::{Decimal, Source, Table};
use crate::study::{Input, limits};
use anyhow::{Result, bail, ensure};
use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::Value;

pub struct RawSamples {
    /// The name of the id column.
    pub key: String,
    pub ids: Vec<String>,
    pub columns: Vec<(String, Vec<Value>)>,
}

pub fn read_samples(source: Source, input: &mut Input) -> Result<RawSamples> {
    let table = Table::read(source, input)?;
    let (grid, mut header) = (&table.grid, table.header.clone());
    // R leaves out the name of the id column.
    if 2 * table.body.iter().filter(|&&line| grid.span(line) == header.len() + 1).count() > table.body.len() {
        header.insert(0, String::new());
    }
    // cBioPortal puts the patient before the sample, and pandas a row number.
    let numbered = header[0].is_empty() && table.body.iter().map(|&line| grid.cell(line, 0)).take(2).eq(["0", "1"]);
    let first_is_no_id = table.find(&["patientid"]) == Some(0) || !table.pairs([0, 0]).all_unique();
    let named =
        table.find(&["sampleid", "sample", "id"]).filter(|_| first_is_no_id && header.len() == table.header.len());
    let key = named.unwrap_or(usize::from(numbered && header.len() > 1));

    let (mut rows, mut nameless, mut repeated) = (IndexMap::<&str, (usize, Vec<&str>)>::new(), Vec::new(), Vec::new());
    for &line in &table.body {
        let (found, expected) = (grid.span(line), header.len());
        ensure!(
            found <= expected,
            "line {} has {found} cells where the header has {expected}. Quote text that holds the separator",
            line.number
        );
        let cells: Vec<&str> = grid.cells(line).pad_using(expected, |_| "").take(expected).collect();
        match rows.get(cells[key]) {
            _ if cells[key].is_empty() => nameless.push(format!("line {}", line.number)),
            Some((_, earlier)) if *earlier == cells => repeated.push(cells[key]),
            Some((earlier, _)) => {
                bail!("lines {earlier} and {} both describe `{}`, and differ. Keep one", line.number, cells[key])
            }
            None => _ = rows.insert(cells[key], (line.number, cells)),
        }
    }
    ensure!(rows.len() <= limits::SAMPLES, "{} samples are past the limit of {}", rows.len(), limits::SAMPLES);
    input.count("rows without an id", nameless);
    input.count("repeated rows", repeated);

    let (mut columns, mut empty) = (Vec::new(), Vec::new());
    for (j, name) in header.iter().enumerate().filter(|(j, _)| *j != key && !(numbered && *j == 0)) {
        let cells: Vec<(usize, &str)> = rows.values().map(|(line, cells)| (*line, cells[j])).collect();
        let name = if name.is_empty() { format!("column_{}", j + 1) } else { name.clone() };
        match typed(&cells, grid.written_with)? {
            values if values.iter().all(Value::is_null) => empty.push(name),
            values => columns.push((name, values)),
        }
    }
    input.count("empty columns", empty);
    Ok(RawSamples { key: header[key].clone(), ids: rows.keys().map(|&id| id.to_owned()).collect(), columns })
}

fn typed(cells: &[(usize, &str)], separator: Option<u8>) -> Result<Vec<Value>> {
    let present = || cells.iter().map(|(_, cell)| *cell).filter(|cell| !is_missing(cell));
    let convert = |value: &dyn Fn(&str) -> Value| {
        Ok(cells.iter().map(|(_, cell)| if is_missing(cell) { Value::Null } else { value(cell) }).collect())
    };
    if present().all(|cell| cell.eq_ignore_ascii_case("true") || cell.eq_ignore_ascii_case("false")) {
        return convert(&|cell| cell.eq_ignore_ascii_case("true").into());
    }
    // `007` and numbers too long to be exact are ids.
    let is_id = |cell: &str| {
        cell.bytes().all(|byte| byte.is_ascii_digit()) && (cell.len() > 15 || (cell.len() > 1 && cell.starts_with('0')))
    };
    let fits = |cell: &str| is_number(cell) || Decimal::Point.parse(cell).is_some();
    if present().any(is_number) && present().all(fits) && !present().any(is_id) {
        let decimal = Decimal::of(cells.iter().copied(), separator)?;
        if let Some(numbers) = present().map(|cell| decimal.parse(cell)).collect::<Option<Vec<f64>>>() {
            let whole = numbers.iter().all(|x| !x.is_finite() || (x.fract() == 0.0 && x.abs() < 1e15));
            return convert(&|cell| match decimal.parse(cell) {
                Some(number) if whole && number.is_finite() => (number as i64).into(),
                number => number.into(),
            });
        }
    }
    convert(&|cell| cell.into())
}
