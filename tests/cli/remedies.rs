//! Each key that a message offers does what the message says.

use crate::cases::value;
use crate::tables::*;
use itertools::Itertools;

fn with_cell(row: usize, column: usize, text: &str) -> Sheet {
    let mut sheet = Sheet::genes();
    sheet.rows[row][column] = text.to_owned();
    sheet
}

#[test]
fn text_among_the_values_can_be_declared_missing_or_left_out() {
    let trial = Trial::new(with_cell(2, 3, "failed"));
    trial.assert_refused(&["line 3", "`S03`", "missing = [\"failed\"]", "skip_rows", "skip_columns"]);
    assert!(value(&trial.keys("", "missing = ['failed']").genes(), "BB2", "S03").is_nan());
    assert_eq!(trial.keys("", "skip_rows = 'BB*'").genes().features.len(), 7);
    assert_eq!(trial.keys("", "skip_columns = 'S03'").genes().samples.len(), 11);
    trial.keys("", "skip_columns = 'S3'").assert_refused(&["skip_columns", "no column `S3`"]);

    let trial = Trial::new(with_cell(2, 3, "-999"));
    assert!(value(&trial.keys("", "missing = -999").genes(), "BB2", "S03").is_nan());
}

#[test]
fn a_sample_of_nothing_but_text_is_not_taken_for_an_annotation() {
    let trial = Trial::new(Sheet::matrix(&GENES, &samples()[..11]).with_column(99, "S12", |_| "failed"));
    trial.assert_refused(&["`S12`", "missing = [\"failed\"]"]);
    trial.keys("", "missing = 'failed'").assert_says(&["without any value, left out: 1 (S12)"]);
}

#[test]
fn sample_columns_choose_one_of_several_measures() {
    let both = (1..=12).fold(Sheet::matrix(&GENES, &spelt(|sample| format!("S{sample:02} TPM"))), |sheet, sample| {
        sheet.with_column(99, &format!("S{sample:02} count"), |row| row)
    });
    let trial = Trial::new(both);
    trial.assert_refused(&["genes.tsv shares no sample", "`sample_columns`"]);
    trial.keys("", "sample_columns = '* TPM'").assert_clean();
    trial.keys("", "sample_columns = '* FPKM'").assert_refused(&["sample_columns", "no column `* FPKM`"]);
}

#[test]
fn strip_and_sample_ids_respell_the_samples_of_views_and_tables() {
    let trial = Trial::new(Sheet::matrix(&GENES, &spelt(|sample| format!("S{sample:02}x{}", sample % 5))).turned());
    trial.assert_refused(&["shares no sample", "strip = \"TEXT\"", "sample_ids = \"FILE\""]);
    trial.keys("", "strip = 'x*'").assert_clean();
    trial.keys("", "strip = '*'").assert_refused(&["`strip` leaves nothing"]);
    trial.keys("", "strip = 'y'").assert_refused(&["`strip` is no part"]);

    let runs = spelt(|sample| format!("run{}", 100 - sample));
    let map = Sheet::groups("sample", &samples()).with_column(1, "run", |row| runs[row - 1].clone());
    trial.file("genes.tsv", Sheet::matrix(&GENES, &runs)).file("map.tsv", &map);
    trial.keys("", "sample_ids = 'map.tsv'").assert_clean();
    trial.file("map.tsv", map.clone().with_column(0, "note", |_| "fine"));
    trial.keys("", "sample_ids = { file = 'map.tsv', columns = ['run', 'sample'] }").assert_clean();

    trial.file("map.tsv", &map).file("genes.tsv", Sheet::genes()).file("samples.tsv", Sheet::groups("id", &runs));
    trial.keys("samples = 'samples.tsv'", "").assert_refused(&[
        "only 0 of its 12 rows",
        "run99",
        "S01",
        "`sample_ids`",
    ]);
    trial.keys("samples = { file = 'samples.tsv', sample_ids = 'map.tsv' }", "");
    assert_eq!(trial.lab.study().samples.ids, samples());
    trial.file("map.tsv", format!("{map}S02\trun99\n")).assert_refused(&["maps `run99` to S01, S02"]);
    trial.keys("samples = { file = 'samples.tsv', min_overlap = 0 }", "");
    assert_eq!(trial.lab.study().samples.ids.len(), 24);
    trial.file("samples.tsv", Sheet::groups("id", &spelt(|sample| format!("S{sample:02}x{sample}"))));
    assert_eq!(trial.keys("samples = { file = 'samples.tsv', strip = 'x*' }", "").lab.study().samples.ids, samples());
}

#[test]
fn an_odd_column_of_two_views_is_kept_or_skipped_as_the_user_says() {
    let trial = Trial::new(Sheet::genes().with_column(1, "foo", |row| row * row));
    trial.drugs_of(&[vec!["foo".to_owned()], samples()].concat());
    trial.assert_refused(&["`foo`", "keep = [\"foo\"]", "skip_columns = [\"foo\"]"]);
    for (key, count) in [("keep", 13), ("skip_columns", 12)] {
        trial.keys("", "").lab.edit("study.toml", |text| text.replace("entity", &format!("{key} = ['foo']\nentity")));
        assert_eq!(trial.lab.study().samples.ids.len(), count);
    }
}

#[test]
fn keep_holds_on_to_what_would_be_set_aside() {
    let sheet = Sheet::genes().with_column(1, "mz", |row| 3 * row).with_row(1, "age", |column| column);
    let view =
        Trial::new(sheet.with_row(99, "N_unmapped", |column| column)).keys("", "keep = ['mz', 'age', 'N_*']").genes();
    assert_eq!([view.features.len(), view.samples.len()], [10, 13]);
}

#[test]
fn long_names_the_columns_of_a_long_table_and_where_its_rows() {
    let wide = Sheet::genes().rows;
    let rows = (1..=8).cartesian_product(1..=12).flat_map(|(i, j)| {
        [
            format!("{}\t{}\t0h\t{}", wide[0][j], wide[i][0], wide[i][j]),
            format!("{}\t{}\t6h\t7", wide[0][j], wide[i][0]),
        ]
    });
    let trial = Trial::new(format!("who\twhat\twhen\tlevel\n{}\n", rows.format("\n")));
    trial.drugs_of(&samples()).keys("", "samples_as = 'columns'").assert_refused(&["`long`"]);
    let long = "long = { feature = 'what', sample = 'who', value = 'level' }";
    trial.keys("", long).assert_refused(&["`AAA1`", "line 2 and line 3", "duplicates"]);
    trial.keys("", &format!("{long}\nduplicates = 'max'")).assert_says(&["apart (setting: where): 1 (when)"]);
    trial.keys("", &format!("{long}\nwhere = {{ when = '0h' }}")).assert_clean();
    trial.keys("", &format!("{long}\nwhere = {{ when = '1h' }}")).assert_refused(&["`where` leaves no row", "0h, 6h"]);
}

#[test]
fn skip_lines_passes_over_a_preamble_that_looks_like_a_table() {
    let trial = Trial::new(format!("{}{}", "instrument,setting,unit\n".repeat(40), Sheet::genes()));
    trial.assert_refused(&["genes.tsv"]).keys("", "skip_lines = 40").assert_clean();
    trial.keys("", "skip_lines = 99").assert_refused(&["skip_lines = 99 leaves nothing"]);
}

#[test]
fn rows_of_a_sample_that_differ_name_the_column() {
    let table = Sheet::groups("id", &samples()).with_column(2, "visit", |_| "first");
    let trial = Trial::new(Sheet::genes());
    trial.file("samples.tsv", format!("{table}S01\ta\tsecond\n")).keys("samples = 'samples.tsv'", "");
    trial.assert_refused(&["lines 2 and 14", "`S01`", "skip_columns = [\"visit\"]", "`where`"]);
    for remedy in ["skip_columns = ['visit']", "where = { visit = 'first' }"] {
        trial.keys(&format!("samples = [{{ file = 'samples.tsv', {remedy} }}]"), "").assert_says(&["12 rows"]);
    }
}

#[test]
fn a_sample_table_takes_a_decimal_mark_and_the_types_of_its_columns() {
    let table = Sheet::groups("id", &samples()).with_column(2, "dose", |row| format!("{row},250")).with_column(
        3,
        "cage",
        |row| row % 2,
    );
    let trial = Trial::new(Sheet::genes());
    trial.file("samples.tsv", table).keys("samples = 'samples.tsv'", "").assert_refused(&["`1,250`", "decimal"]);
    let keys = "samples = { file = 'samples.tsv', decimal = ',' }\ncolumn_types = { cage = 'factor' }";
    let columns = trial.keys(keys, "").lab.study().samples.columns;
    assert_eq!(serde_json::json!([columns["dose"][0], columns["cage"][0]]), serde_json::json!([1.25, "1"]));
    trial.keys(&keys.replace("cage", "cages"), "").assert_refused(&["column_types", "did you mean `cage`"]);
    trial.keys(&keys.replace("decimal", "decimals"), "").assert_refused(&["line 2", "did you mean `decimal`"]);
}

#[test]
fn columns_choose_the_ids_of_priors_and_known_links() {
    let trial = Trial::new(Sheet::genes());
    trial.file("pairs.tsv", "n\tkind\tleft\tright\tby\nx\ty\tAAA1\tBB2\talphanib\n");
    let prior = |more: &str| format!("priors = [{{ kind = 'similarity', file = 'pairs.tsv'{more} }}]");
    trial.keys("", &prior("")).assert_refused(&["`n` and `kind`", "columns = ["]);
    assert_eq!(trial.keys("", &prior(", columns = ['left', 'right']")).genes().priors[0].len(), 1);
    let known = "[known.db]\nbetween = ['drugs', 'genes']\nfile = 'pairs.tsv'";
    trial.keys("", known).assert_refused(&["`n`", "`kind`", "columns = ["]);
    trial.keys("", &format!("{known}\ncolumns = ['by', 3]")).assert_says(&["1 distinct pairs"]);
}

#[test]
fn rank_sums_features_to_their_taxa() {
    let lineage =
        |row: usize| format!("k__Bacteria; p__P; c__C; o__O; f__F{}; g__{}", row / 5, ["", "A", "B"][row % 3]);
    let trial = Trial::new(Sheet::genes());
    trial.keys("", "rank = 'family'").assert_refused(&["`rank` needs lineages", "names = \"FILE\""]);
    trial.file("taxonomy.tsv", Sheet::matrix(&GENES, &[]).with_column(1, "Taxon", lineage));
    let families = trial.keys("", "rank = 'family'\nnames = 'taxonomy.tsv'").genes();
    assert_eq!(families.names, ["F0", "F1"]);
    assert!((families.values[(0, 0)] + 6.02).abs() < 1e-5);

    trial.file("genes.tsv", Sheet::genes().with_column(99, "taxonomy", lineage));
    assert_eq!(trial.keys("", "rank = 'family'").genes().values, families.values);
    let prior = "priors = [{ kind = 'taxonomy', file = 'taxonomy.tsv', rank = 'family' }]";
    trial.keys("", &format!("rank = 'genus'\n{prior}")).assert_says(&[
        "4 features x",
        "without a genus, left out: 2",
        "4 mechanism",
    ]);
}

#[test]
fn points_that_may_group_thousands_are_refused_until_the_decimal_mark_is_given() {
    let trial = Trial::new("id\tS01\tS02\tS03\nAAA1\t718\t1.073\t604\nBB2\t13\t78\t2.100\n");
    trial.assert_refused(&["line 2", "`1.073`", "decimal"]);
    assert_eq!(value(&trial.keys("", "decimal = ','").genes(), "AAA1", "S02"), 1073.0);
    assert_eq!(value(&trial.keys("", "decimal = '.'").genes(), "AAA1", "S02"), 1.073);
}

#[test]
fn text_too_long_for_an_index_is_refused_by_check_or_else_imported() {
    let long = "x".repeat(10_000);
    let trial = Trial { lab: crate::harness::Lab::with_database() };
    trial.file("genes.tsv", Sheet::genes().with_column(1, "name", |row| format!("{row}{long}"))).drugs_of(&samples());
    let table = Sheet::groups("sample", &samples());
    trial.file("samples.tsv", table.clone().with_column(2, &long, |row| row)).keys("samples = 'samples.tsv'", "");
    trial.assert_refused(&["sample column", "longer than the limit"]);
    trial.file("samples.tsv", table.clone().with_row(1, &long, |_| "a")).assert_refused(&["the sample x", "limit"]);

    trial.file("samples.tsv", table.with_column(2, &long[..7800], |_| &long));
    trial.file("sets.gmt", format!("{long}\t-\tAAA1\tBB2\tC3C\n"));
    trial.file("known.tsv", format!("drug\tgene\tevidence\nalphanib\tBB2\t{long}\n"));
    let known = "[known.k]\nbetween = ['drugs', 'genes']\nfile = 'known.tsv'";
    trial.keys("samples = 'samples.tsv'", &format!("priors = [{{ kind = 'mechanism', file = 'sets.gmt' }}]\n{known}"));
    trial.assert_refused(&["the class", "limit"]);
    trial.file("sets.gmt", format!("{}\t-\tAAA1\tBB2\tC3C\n", &long[..7800]));
    trial.lab.edit("study.toml", |text| text.replace("name = 'x'", "name = 'long-text'"));
    assert!(trial.lab.said(&["import", "study.toml"]).contains("names cut to 7800 bytes: 8"));
}
