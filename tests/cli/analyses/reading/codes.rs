//! Numbers such as -9 that stand for a missing value.

use super::{planted_links, sheet_of, table_with};
use crate::analyses::case;
use crate::cases::{account, refusal, value};
use crate::harness::assert_mentions;
use crate::tables::*;
use omilink::internal::study::Study;

fn gaps_in(study: &Study, column: &str) -> usize {
    study.samples.columns[column].iter().filter(|value| value.is_null()).count()
}

#[test]
fn minus_nine_missing() {
    let lab = case("minus-nine-missing");
    assert_mentions(&refusal(&lab), &["snp.tsv", "`rs000` is -9", "missing = [-9]", "true_values = [-9]"]);
    assert_mentions(&lab.out(&["init", "snp.tsv", "genes.tsv"]), &["missing = [-9]"]);
    lab.edit("study.toml", |text| text.replace("\"snp.tsv\"", "\"snp.tsv\"\nmissing = [-9]"));
    assert_mentions(&account(&lab), &["warning: `height` is -9", "warning: `PHENOTYPE` is -9"]);
    assert!(planted_links(&lab) >= 14);
    for [model, flag, column] in [["deepimv", "--target", "height"], ["bayrel", "--covariates", "PHENOTYPE"]] {
        let message = lab.error(&["train", model, "study.toml", flag, column]);
        assert_mentions(&message, &[&format!("error: samples.tsv: `{column}` is -9"), "missing = [-9]"]);
    }
    lab.edit("study.toml", |text| format!("covariates = 'height'\n{text}"));
    assert_mentions(&refusal(&lab), &["`height` is -9"]);
    lab.edit("study.toml", |text| text.replace("\"samples.tsv\"", "{ file = 'samples.tsv', true_values = -9 }"));
    assert_eq!(gaps_in(&lab.study(), "height"), 0);
}

#[test]
fn missing_key_decimal_spelling() {
    let lab = case("missing-key-decimal-spelling");
    assert_eq!(gaps_in(&lab.study(), "height"), 12);
    lab.edit("samples.tsv", |text| text.replace('.', ","));
    assert_eq!(gaps_in(&lab.study(), "height"), 12);
    assert!(!account(&lab).contains("warning"));
}

#[test]
fn a_declared_code_is_still_a_sample_id() {
    let ids = spelt(|sample| (90 + sample).to_string());
    let trial = Trial::new(Sheet::matrix(&GENES, &ids));
    trial.drugs_of(&ids).file("samples.tsv", Sheet::groups("sample", &ids));
    trial.keys("samples = { file = 'samples.tsv', missing = 99 }", "");
    assert_eq!(gaps_in(&trial.lab.study(), "group"), 0);
}

#[test]
fn a_code_in_a_view_is_refused_until_it_is_explained() {
    for code in [-9.0, -99.0, -999.0, 999.0, 9999.0] {
        let trial = Trial::new(sheet_of(
            |gene, sample| if (gene, sample) == (1, 0) { code } else { sample as f32 / 4.0 - 1.0 },
        ));
        trial.assert_refused(&["genes.tsv", &format!("`BB2` is {code} in S01")]);
        assert!(value(&trial.keys("", &format!("missing = {code}")).genes(), "BB2", "S01").is_nan());
        assert_eq!(value(&trial.keys("", &format!("true_values = {code}")).genes(), "BB2", "S01"), code);
    }
}

#[test]
fn a_floor_or_a_count_among_its_like_is_no_code() {
    let floored = sheet_of(|_, sample| if sample < 4 { -9.9658 } else { sample as f32 / 4.0 });
    let sparse = sheet_of(|gene, sample| if sample == 0 { 995 + gene } else { sample % 3 });
    for sheet in [floored, sparse] {
        assert!(!Trial::new(sheet).genes().values.has_gaps());
    }
}

#[test]
fn a_code_in_a_sample_column_is_told_from_a_true_value() {
    let columns = [
        ("-9 18 25 31 44 47 52 58 63 70 81 90", 1),
        ("999 18 25 31 44 47 52 58 63 70 81 99", 1),
        ("-9 case case case case case case well well well well well", 1),
        ("9999 9999 9999 20 300 900 1500 2100 2800 3500 4100 5000", 3),
        ("99 18 25 31 44 47 52 58 63 70 81 85", 0),
        ("-9 -7 -5 -2 0 1 1 3 4 6 8 11", 0),
        ("9 0 0 0 0 1 1 1 2 2 0 0", 0),
        ("0 0 0 0 1 1 1 1 9 9 9 9", 0),
    ];
    let trial = Trial::new(Sheet::genes());
    for (cells, codes) in columns {
        trial.file("samples.tsv", table_with("fact", cells)).keys("samples = 'samples.tsv'", "");
        assert_eq!(gaps_in(&trial.lab.study(), "fact"), codes, "{cells}");
    }
}
