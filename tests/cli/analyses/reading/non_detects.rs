//! `ND` and `<LOD` mean low, not absent.

use super::{planted_links, sheet_of, table_with};
use crate::analyses::case;
use crate::cases::{account, value};
use crate::harness::assert_mentions;
use crate::resavings::workbook;
use crate::tables::*;
use itertools::Itertools;
use serde_json::{Value, json};

/// Amounts from 0.4 up, of which the second gene's in the first sample is `cell`.
fn amounts_with(cell: &str) -> Sheet {
    sheet_of(
        |gene, sample| if (gene, sample) == (1, 0) { cell.to_owned() } else { format!("{}.4", sample - sample.min(1)) },
    )
}

fn low_value(trial: &Trial) -> f32 {
    value(&trial.genes(), "BB2", "S01")
}

#[test]
fn nd_as_missing() {
    let lab = case("nd-as-missing");
    assert_mentions(&account(&lab), &["read as low values (setting: missing)", "m000"]);
    assert!(!lab.study().views[1].values.has_gaps());
    assert!(planted_links(&lab) >= 14);
}

#[test]
fn a_non_detect_is_half_the_limit_unless_it_is_declared_missing() {
    for (cell, expected) in [("ND", 0.2), ("< LOD", 0.2), ("not detected", 0.2), ("<0.1", 0.05), ("<5", 0.2)] {
        let trial = Trial::new(amounts_with(cell));
        assert_eq!(low_value(&trial), expected, "{cell}");
        assert!(low_value(trial.keys("", &format!("missing = ['{cell}']"))).is_nan(), "{cell}");
    }
}

#[test]
fn it_is_so_in_every_shape_of_file() {
    let sheet = amounts_with("<LOQ");
    let wide = &sheet.rows;
    let lines =
        (1..=8).cartesian_product(1..=12).map(|(i, j)| format!("{}\t{}\t{}", wide[i][0], wide[0][j], wide[i][j]));
    assert_eq!(low_value(&Trial::new(format!("gene\tsample\tvalue\n{}\n", lines.format("\n")))), 0.2);
    let with_more = sheet.clone().with_row(1, "__no_feature", |_| 5).with_column(1, "mz", |row| row);
    assert_eq!(low_value(&Trial::new(with_more)), 0.2);

    let trial = Trial::new(sheet.clone().turned());
    assert_eq!(low_value(&trial), 0.2);
    trial.lab.write("genes.xlsx", workbook(&sheet.to_string()));
    assert_eq!(low_value(trial.keys("", "file = 'genes.xlsx'")), 0.2);
    for j in 1..=12 {
        trial.file(
            &format!("each/{}.txt", wide[0][j]),
            (2..=8).map(|i| format!("{}\t{}\n", wide[i][0], wide[i][j])).join(""),
        );
    }
    assert_eq!(low_value(trial.keys("", "file = 'each/*.txt'")), 0.2);
}

#[test]
fn its_value_follows_the_scale() {
    let low_among = |detected: fn(usize) -> f32| {
        let cell = |gene, sample| if (gene, sample) == (1, 0) { "ND".to_owned() } else { detected(sample).to_string() };
        low_value(&Trial::new(sheet_of(cell)))
    };
    assert_eq!(low_among(|sample| 3.0 * sample as f32 + 3.0), 0.0, "counts");
    assert_eq!(low_among(|sample| 5000.0 * sample as f32 + 1001.0), 3000.0, "peak areas");
    assert!((-3.0..-2.0).contains(&low_among(|sample| 0.25 * sample as f32 - 2.0)), "log-ratios");
    assert!((21.0..22.0).contains(&low_among(|sample| 0.25 * sample as f32 + 22.0)), "log intensities");
    assert!(low_among(|sample| (sample % 3) as f32).is_nan(), "genotypes");
}

#[test]
fn a_drug_response_and_a_whole_sample_of_nd_were_not_determined() {
    let trial = Trial::new(Sheet::genes());
    trial.file("drugs.tsv", amounts_with("ND")).assert_says(&["read as missing: 1 (in BB2)"]);
    let features = spelt(|feature| format!("gene{feature}"));
    let sheet = Sheet::matrix(&features, &samples()[..11]).with_column(99, "S12", |_| "ND");
    Trial::new(sheet).assert_says(&["without any value, left out: 1 (S12)"]);
}

#[test]
fn a_sample_column_has_non_detects_only_where_it_is_an_amount() {
    let first_of = |name: &str, cells: &str| {
        let trial = Trial::new(Sheet::genes());
        trial.file("samples.tsv", table_with(name, cells)).keys("samples = 'samples.tsv'", "");
        trial.lab.study().samples.columns[name][0].clone()
    };
    assert_eq!(first_of("crp", "<0.3 0.5 0.7 1.1 1.5 2.2 3.1 4.5 8.1 12.5 <0.3 20.1"), json!(0.15));
    assert_eq!(first_of("il6", "ND 0.5 0.7 1.1 1.5 2.2 3.1 4.5 8.1 12.5 BDL 20.1"), json!(0.25));
    assert_eq!(first_of("age at onset", "ND 12 25 31 44 47 52 58 63 70 71 80"), Value::Null);
    assert_eq!(first_of("sodium", "ND 135 136 137 138 139 140 141 142 143 144 145"), Value::Null);
}
