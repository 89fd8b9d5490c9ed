//! Finds numbers such as -9 and 999 that stand for a missing value, where nobody has said so.
//!
//! Such a code is one of a few customary numbers, and lies far outside the other values of its feature or column.

use crate::account::Input;
use crate::formats::vocabulary::heads_ids;
use crate::formats::{Labelled, as_number};
use crate::study::Plan;
use crate::wording::{counted, examples};
use anyhow::{Result, bail};
use itertools::Itertools;
use serde_json::Value;

const CODES: [f32; 19] = [
    -9.0, -99.0, -999.0, -9999.0, -99999.0, -999999.0, -99.9, -999.9, -77.0, -88.0, -666.0, -777.0, -888.0, 9.0, 99.0,
    999.0, 9999.0, 99999.0, 999999.0,
];
/// The code that is nearest to zero, and so the likeliest to be a true value.
const SINGLE_DIGIT: f32 = 9.0;
/// A number that stands so often at a column's very end is not there by chance.
const REPEATS: usize = 3;
/// How far out a code lies, in ranges of the other values: where its sign or its repeats speak for it, and where not.
const NEAR_GAP: f32 = 0.5;
const FAR_GAP: f32 = 2.0;
/// A 9 in more than this share of the samples is a level like the others, such as the last month of three.
const MOST_NINES: f32 = 0.2;
/// In a view, the neighbours of a code differ from it by at most this share,
const NEIGHBOURHOOD: f32 = 1.0 / 3.0;
/// and it is more than this many times as frequent as any of them. A count of 999 is not.
const SPIKE: usize = 3;

fn is_customary(value: f32) -> bool {
    value.abs() >= SINGLE_DIGIT && CODES.contains(&value)
}

/// The customary numbers that lie far outside the rest of `values`, in which NaN is a gap.
fn outlying(values: &[f32]) -> Vec<f32> {
    let suspects = values.iter().copied().filter(|&x| is_customary(x)).collect_vec();
    if suspects.is_empty() {
        return suspects;
    }
    let others = values.iter().copied().filter(|&x| !x.is_nan() && !is_customary(x));
    let (least, greatest) = others.minmax().into_option().unwrap_or_default();
    let range = greatest - least;
    let lies_outside = |&code: &f32| {
        let times = suspects.iter().filter(|&&x| x == code).count();
        if code < 0.0 {
            return least >= 0.0 || least - code > NEAR_GAP * range;
        }
        let is_digit = code == SINGLE_DIGIT;
        let is_level = is_digit && (times < REPEATS || times as f32 > MOST_NINES * values.len() as f32);
        let gap = if times >= REPEATS && !is_digit { NEAR_GAP } else { FAR_GAP };
        !is_level && range > 0.0 && code - greatest > gap * range
    };
    CODES.into_iter().filter(|code| suspects.contains(code)).filter(lies_outside).collect()
}

/// Among thousands of features, some have an outlier that happens to be such a number. Its neighbours then occur too.
fn is_spike(code: f32, values: &[f32]) -> bool {
    let neighbours = values.iter().filter(|x| (*x - code).abs() <= NEIGHBOURHOOD * code.abs());
    let mut counts = neighbours.map(|x| x.to_bits()).counts();
    let own = counts.remove(&code.to_bits()).unwrap_or(0);
    own > SPIKE * counts.into_values().max().unwrap_or(0)
}

/// The codes in a matrix whose rows are features, each with the first row in which it lies far out.
pub fn in_matrix(matrix: &Labelled, true_values: &[f32]) -> Vec<(f32, usize)> {
    let by_row = matrix.values.map_rows(outlying);
    let first_row = |code: f32| Some((code, by_row.iter().position(|codes| codes.contains(&code))?));
    let suspects = CODES.into_iter().filter(|code| !true_values.contains(code)).filter_map(first_row);
    suspects.filter(|&(code, _)| is_spike(code, matrix.values.data())).collect()
}

fn remedy(codes: &[f32], place: &str) -> String {
    let listed = codes.iter().join(", ");
    format!(
        "If it stands for a missing value, set missing = [{listed}] {place}. If it was measured, set true_values = [{listed}]"
    )
}

pub fn ensure_none_in(matrix: &Labelled, true_values: &[f32]) -> Result<()> {
    let (codes, rows): (Vec<f32>, Vec<usize>) = in_matrix(matrix, true_values).into_iter().unzip();
    let (Some(&code), Some(&row)) = (codes.first(), rows.first()) else { return Ok(()) };
    let samples = matrix.values.row(row).iter().positions(|&x| x == code).map(|j| &matrix.columns.ids[j]);
    bail!(
        "`{}` is {code} in {}, far outside its other values, and the file has that number in {}. {}",
        matrix.rows.ids[row],
        examples(samples),
        counted(matrix.values.data().iter().filter(|&&x| x == code).count(), "cell"),
        remedy(&codes, "for the view")
    )
}

/// Makes the codes in a sample column missing, so that nothing can take them for values. Where there were any,
/// returns why the column may not be modelled until the study file says what they are.
pub fn clear_column(name: &str, values: &mut [Value], true_values: &[f32], input: &mut Input) -> Option<String> {
    if heads_ids(name) {
        return None;
    }
    let number = |value: &Value| value.as_f64().or_else(|| as_number(value.as_str()?)).map_or(f32::NAN, |x| x as f32);
    let numbers = values.iter().map(number).collect_vec();
    // A factor's levels may be any numbers, but are not negative.
    let is_factor = values.iter().any(Value::is_string);
    let mut codes = outlying(&numbers);
    codes.retain(|code| !true_values.contains(code) && (*code < 0.0 || !is_factor));
    let cells = numbers.iter().positions(|x| codes.contains(x)).collect_vec();
    let code = numbers[*cells.first()?];
    for &cell in &cells {
        values[cell] = Value::Null;
    }
    let finding = format!("`{name}` is {code} in {}, far outside its other values", counted(cells.len(), "sample"));
    let remedy = remedy(&codes, "beside the file's name, as in { file = \"...\", missing = ... }");
    input.notes.push(format!("warning: {finding}, and is left empty there. {remedy}"));
    Some(format!("{}: {finding}. {remedy}", input.file))
}

/// Refuses the settings of a model whose target, event or covariate holds a code.
pub fn ensure_none_is_modelled(plan: &Plan, settings: &Value) -> Result<()> {
    let covariates = settings["covariates"].as_array().into_iter().flatten();
    for name in covariates.chain([&settings["target"], &settings["event"]]).filter_map(Value::as_str) {
        if let Some((_, why)) = plan.coded_columns.iter().find(|(column, _)| column.eq_ignore_ascii_case(name)) {
            bail!("{why}");
        }
    }
    Ok(())
}
