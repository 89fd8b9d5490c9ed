//! What joins the other files decides how a file is read. Where two readings remain, the message's key settles it.

use crate::cases::value;
use crate::tables::*;
use itertools::Itertools;
use omilink::internal::study::{Relations, Samples};
use proptest::prelude::*;
use serde_json::json;

const WITH_TABLE: &str = "samples = 'samples.tsv'";
const PRIOR: &str = "priors = [{ kind = 'regulation', file = 'prior.tsv' }]";

fn numbered() -> Vec<String> {
    spelt(|sample| sample.to_string())
}

/// The numbers 1 to 12, none in its own place.
fn shuffled() -> Vec<String> {
    spelt(|row| (row * 5 % 13).to_string())
}

fn names() -> Vec<String> {
    ["ann", "bob", "cy", "di", "ed", "flo", "gus", "hal", "ida", "jo", "kit", "lou"].map(String::from).to_vec()
}

fn group_of(trial: &Trial, sample: &str) -> Option<String> {
    let samples = trial.lab.study().samples;
    Samples::label(&samples.columns["group"][samples.position(sample)?])
}

fn edges(trial: &Trial) -> Vec<String> {
    let view = trial.genes();
    let Relations::Regulation(edges) = &view.priors[0].relations else { panic!("no edges") };
    edges
        .iter()
        .map(|edge| format!("{} {} {}", view.features[edge.source], view.features[edge.target], edge.sign))
        .collect()
}

/// Ways in which a script or a program clutters a matrix whose features are rows.
const CLUTTER: [fn(Sheet) -> Sheet; 8] = [
    |sheet| sheet.with_column(1, "log2FoldChange", |row| 0.5 * row as f64),
    |sheet| sheet.with_column(1, "my_own_measure", |row| 7 * row + 1),
    |sheet| sheet.with_column(99, "n_detected", |row| row % 3),
    |sheet| sheet.with_column(1, "chrom", |row| if row == 8 { "X".into() } else { row.to_string() }),
    |sheet| sheet.with_row(1, "Label", |column| ["0", "1", "QC"][column % 3]),
    |sheet| sheet.with_row(99, "age", |column| 40 + column),
    |sheet| sheet.with_row(99, "__no_feature", |column| 1000 + column),
    |sheet| sheet.with_column(99, "remark", |row| if row == 5 { "check this" } else { "" }),
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn annotations_row_numbers_and_orientation_change_nothing(
        clutter in prop::sample::subsequence(&CLUTTER[..], 0..4),
        is_turned in any::<bool>(),
        row_numbers in prop::option::of((prop::sample::select(&["", "Unnamed: 0", "...1", "X", "index"][..]), 0..2usize)),
        spelling in prop::sample::select(&["@", "@_TPM", "/runs/7/@.sorted.bam", "LFQ intensity @", "@_S1_L001_R1_001.fastq.gz"][..]),
        has_table in any::<bool>(),
    ) {
        let spelt = samples().iter().map(|id| spelling.replace('@', id)).collect_vec();
        let mut sheet = clutter.iter().fold(Sheet::matrix(&GENES, &spelt), |sheet, add| add(sheet));
        if is_turned {
            sheet = sheet.turned();
        }
        if let Some((title, start)) = row_numbers {
            sheet = sheet.with_column(0, title, |row| row - 1 + start);
        }
        let trial = Trial::new(sheet);
        trial.file("samples.tsv", Sheet::groups("sample", &samples())).keys(if has_table { WITH_TABLE } else { "" }, "");
        trial.assert_clean();
    }
}

#[test]
fn a_column_that_is_called_an_id_beats_row_numbers_that_join_as_well() {
    let trial = Trial::new(Sheet::matrix(&GENES, &numbered()));
    trial.drugs_of(&numbered()).keys(WITH_TABLE, "");
    for (numbers, ids) in [("", "mouse"), ("Nr", "Patient"), ("run_order", "sample_id"), ("id", "Sample"), ("X", "PID")]
    {
        trial.file("samples.tsv", Sheet::groups(ids, &shuffled()).with_column(0, numbers, |row| row));
        assert_eq!(group_of(&trial, "10").as_deref(), Some("a"), "{numbers}, {ids}");
    }
    trial.file("samples.tsv", Sheet::groups("", &numbered()).with_column(1, "age", |row| 40 + row));
    assert_eq!(group_of(&trial, "10").as_deref(), Some("c"));
    trial.assert_says(&["the ids are the row numbers"]);
}

#[test]
fn two_columns_that_join_alike_are_refused_until_one_is_named() {
    let trial = Trial::new(Sheet::matrix(&GENES, &numbered()));
    trial.drugs_of(&numbered()).file("samples.tsv", Sheet::groups("tier", &shuffled()).with_column(0, "", |row| row));
    trial.keys(WITH_TABLE, "").assert_refused(&["samples.tsv", "id_column = \"tier\"", "id_column = 1"]);
    for (column, group) in [("'tier'", "a"), ("1", "c")] {
        trial.keys(&format!("samples = {{ file = 'samples.tsv', id_column = {column} }}"), "");
        assert_eq!(group_of(&trial, "10").as_deref(), Some(group));
    }

    trial.file("genes.tsv", Sheet::matrix(&GENES, &shuffled()).corner("tier").turned().with_column(0, "", |row| row));
    trial.keys("", "").assert_refused(&["genes.tsv", "id_column = \"tier\""]);
    assert_eq!(value(&trial.keys("", "id_column = 'tier'").genes(), "AAA1", "10"), -0.015);
}

#[test]
fn a_sample_table_may_have_its_ids_anywhere_lack_a_header_or_be_turned() {
    let trial = Trial::new(Sheet::genes());
    let table = Sheet::groups("library", &samples());
    trial.keys(WITH_TABLE, "");
    for sheet in [table.clone().with_column(0, "name", |row| names()[row - 1].clone()), table.clone().turned()] {
        assert_eq!(group_of(trial.file("samples.tsv", sheet), "S05").as_deref(), Some("b"));
    }
    trial.file("samples.tsv", Sheet { rows: table.rows[1..].to_vec() });
    assert_eq!(json!(trial.lab.study().samples.columns["column_2"][..1]), json!(["a"]));
}

#[test]
fn a_matrix_may_have_its_ids_after_its_values_but_must_have_them() {
    let reversed =
        |sheet: Sheet| Sheet { rows: sheet.rows.into_iter().map(|row| row.into_iter().rev().collect()).collect() };
    Trial::new(reversed(Sheet::genes().corner("SampleID").turned().with_column(0, "Idx", |row| row))).assert_clean();
    let without_ids = Sheet { rows: Sheet::genes().rows.into_iter().map(|row| row[1..].to_vec()).collect() };
    Trial::new(without_ids).assert_refused(&["genes.tsv", "no ids", "`S01`"]);
}

#[test]
fn a_sample_table_of_which_two_rows_join_is_refused() {
    let ids = spelt(|sample| format!("{}{sample:02}", if sample < 3 { "S" } else { "T" }));
    let trial = Trial::new(Sheet::genes());
    trial.file("samples.tsv", Sheet::groups("id", &ids)).keys(WITH_TABLE, "").assert_refused(&["only 2 of its 12"]);
}

#[test]
fn numbers_match_without_their_leading_zeros_or_decimals() {
    let trial = Trial::new(Sheet::matrix(&GENES, &spelt(|sample| format!("{sample:03}"))));
    trial.drugs_of(&numbered()).file("samples.tsv", Sheet::groups("id", &spelt(|sample| format!("{sample}.0"))));
    assert_eq!(trial.keys(WITH_TABLE, "").lab.study().samples.ids.len(), 12);
}

#[test]
fn matrices_that_share_both_sides_are_refused_until_one_is_said() {
    let turned = Sheet::matrix(&GENES, &names()).turned();
    let trial = Trial::new(&turned);
    trial
        .file("drugs.tsv", Sheet { rows: turned.rows[..7].to_vec() })
        .file("genes.tsv", Sheet { rows: turned.rows[..7].to_vec() });
    trial.assert_refused(&["rows (ann", "columns (AAA1", "samples_as = \"rows\""]);
    let study = trial.keys("", "samples_as = 'rows'").lab.study();
    assert!(study.views.iter().all(|view| view.samples == names()[..6]));
}

#[test]
fn cohorts_that_share_only_their_genes_are_not_turned_to_fit() {
    let trial = Trial::new(Sheet::genes());
    trial.file("drugs.tsv", Sheet::matrix(&GENES, &names())).assert_refused(&["shares no sample"]);
}

#[test]
fn samples_of_one_view_only_stay_samples() {
    let lines = ["HELA", "A549", "MCF7", "PC3", "H1299", "JURKAT"].map(String::from);
    assert_eq!(Trial::new(Sheet::matrix(&GENES, &lines)).drugs_of(&lines[1..5]).genes().samples.len(), 6);
    let more = [vec!["Blank".into(), "QC".into()], samples(), spelt(|sample| format!("S{sample:02}_normal"))].concat();
    assert_eq!(Trial::new(Sheet::matrix(&GENES, &more)).genes().samples.len(), 26);
}

#[test]
fn tumours_and_normals_do_not_meet_by_losing_their_prefixes() {
    let trial = Trial::new(Sheet::matrix(&GENES, &spelt(|sample| format!("tumour_S{sample}"))));
    trial.drugs_of(&spelt(|sample| format!("normal_S{sample}"))).assert_refused(&["shares no sample"]);
}

#[test]
fn a_column_that_goes_with_each_sample_is_no_sample() {
    let with = |name: fn(usize) -> String| {
        (1..=12).fold(Sheet::genes(), |sheet, sample| sheet.with_column(2 * sample, &name(sample), |row| row % 2))
    };
    Trial::new(with(|_| "Flag".into())).assert_clean();
    Trial::new(with(|sample| format!("S{sample:02}_error"))).assert_clean();
}

#[test]
fn columns_that_a_sample_table_has_too_are_no_features() {
    let trial = Trial::new(Sheet::genes().turned().with_column(99, "crp", |row| 2 * row));
    trial.file("samples.tsv", Sheet::groups("id", &samples()).with_column(2, "crp", |row| 2 * row));
    trial.keys(WITH_TABLE, "").assert_clean().assert_says(&["not read as features (setting: keep): 1 (crp)"]);
}

#[test]
fn a_view_of_clinical_variables_keeps_them() {
    let trial = Trial::new(Sheet::matrix(&["age", "bmi", "glucose", "insulin", "urea"], &samples()));
    trial.lab.edit("study.toml", |text| text.replace("'Gene'", "'Feature'"));
    assert_eq!(trial.genes().features.len(), 5);
}

#[test]
fn an_ensembl_matrix_takes_symbols_through_the_hgnc_table() {
    let ensembl = |gene: usize| format!("ENSG9{gene:010}");
    let versioned = (1..=8).map(|gene| format!("{}.{gene}", ensembl(gene))).collect_vec();
    let hgnc = Sheet::matrix(&GENES, &[])
        .corner("symbol")
        .with_column(0, "hgnc_id", |row| format!("HGNC:{row}"))
        .with_column(2, "name", |row| format!("invented gene {row}"))
        .with_column(3, "prev_symbol", |row| format!("\"OLD{row}|SHARED\""))
        .with_column(4, "entrez_id", |row| format!("99000{row}.0"))
        .with_column(5, "ensembl_gene_id", ensembl);
    let trial = Trial::new(Sheet::matrix(&versioned, &samples()));
    trial.file("hgnc.txt", hgnc).file("prior.tsv", "source\ttarget\nAAA1\tbb2\nOLD3\t990004\nSHARED\tG7\n");
    trial.keys("", PRIOR).assert_refused(&["prior.tsv", "aliases = \"FILE\""]);
    trial.keys("", &format!("{PRIOR}\naliases = 'hgnc.txt'\nnames = 'hgnc.txt'"));
    let expected = [format!("{} {} 0", versioned[0], versioned[1]), format!("{} {} 0", versioned[2], versioned[3])];
    assert_eq!(edges(&trial), expected);
    assert_eq!(trial.genes().names, GENES);

    trial.file("study.toml", trial.lab.out(&["init", "drugs.tsv", "genes.tsv", "prior.tsv", "hgnc.txt"]));
    assert_eq!(edges(&trial), expected);

    trial.file("two.tsv", format!("{}\tAAA1\n{}\tBB2\n", ensembl(1), ensembl(2)));
    assert_eq!(edges(trial.keys("", &format!("{PRIOR}\naliases = 'two.tsv'"))), expected[..1]);
}

#[test]
fn collectri_keeps_its_signs_as_omnipath_serves_it() {
    let header = "source\ttarget\tsource_genesymbol\ttarget_genesymbol\tis_directed\tis_stimulation\tis_inhibition";
    let rows = "P1\tP2\tAAA1\tBB2\t1\t1\t0\nP1\tP3\tAAA1\tC3C\tTrue\tFalse\tTrue\nP1\tP4\tAAA1\tDDD\t1\t0\t0\n";
    let trial = Trial::new(Sheet::genes());
    trial.file("prior.tsv", format!("{header}\n{rows}")).keys("", PRIOR);
    assert_eq!(edges(&trial), ["AAA1 BB2 1", "AAA1 C3C -1", "AAA1 DDD 0"]);
}

#[test]
fn mirtarbase_matches_by_entrez_id_and_a_mouse_target_confirms_no_human_link() {
    let trial = Trial::new(Sheet::matrix(&["6541", "PTEN", "MYC"], &samples()));
    trial.file("drugs.tsv", Sheet::matrix(&["miR-1-5p", "miR-2-5p"], &samples())).file(
        "known.csv",
        "miRNA,Species (miRNA),Target Gene,Target Gene (Entrez ID),Species (Target Gene),References (PMID)\n\
         hsa-miR-1-5p,hsa,SLC7A1,6541.0,hsa,17179747.0\nhsa-miR-2-5p,hsa,MYC,4609.0,hsa,1.0\n\
         hsa-miR-1-5p,hsa,Pten,19211.0,mmu,2.0\nmmu-miR-2-5p,mmu,Pten,19211.0,mmu,3.0\n",
    );
    trial.keys("", "[known.db]\nbetween = ['drugs', 'genes']\nfile = 'known.csv'");
    trial.lab.edit("study.toml", |text| text.replace("'Drug'", "'MicroRNA'"));
    let study = trial.lab.study();
    let links =
        study.known[0].links.iter().map(|link| format!("{} {}", study.views[1].features[link.target], link.cited));
    assert_eq!(links.collect_vec(), ["6541 PMID 17179747", "MYC PMID 1"]);
}

#[test]
fn taxa_without_a_name_are_no_class() {
    let genera = [
        "unidentified",
        "Incertae Sedis",
        "gut metagenome",
        "unknown",
        "Ambiguous_taxa",
        "uncultured",
        "Vibrio",
        "Vibrio",
    ];
    let taxonomy =
        Sheet::matrix(&GENES, &[]).with_column(1, "Taxon", |row| format!("d__Bacteria; f__; g__{}", genera[row - 1]));
    let trial = Trial::new(Sheet::genes());
    trial.file("prior.tsv", taxonomy).keys("", &PRIOR.replace("regulation", "taxonomy"));
    assert_eq!(trial.genes().priors[0].len(), 2);
    trial.assert_says(&["rows without a class: 6"]);
}

#[test]
fn geo_and_gct_files_bring_their_sample_annotations() {
    let geo = "!Series_summary\t\"the \"best\" 5\" disc\"\n!Sample_title\t\"S01\"\t\"S02\"\t\"S03\"\n\
               !Sample_characteristics_ch1\t\"age: 61\"\t\"sex: F\"\t\"age: 47\"\n\
               !Sample_characteristics_ch1\t\"sex: M\"\t\"\"\t\"sex: M\"\n!series_matrix_table_begin\n\
               \"ID_REF\"\t\"GSM1\"\t\"GSM2\"\t\"GSM3\"\n\"1_at\"\t1\t2\t3\n\"2_at\"\t3\t1\t2\n!series_matrix_table_end\n";
    let gct = "#1.3\n2\t3\t1\t2\nid\tname\tS01\tS02\tS03\nage\tna\t61\t-666\t47\nsex\tna\tM\tF\tM\n\
               1_at\tA\t1\t2\t3\n2_at\tB\t3\t1\t2\n";
    for text in [geo, gct] {
        let study = Trial::new(text).lab.study();
        assert_eq!(study.views[1].features, ["1_at", "2_at"]);
        assert_eq!(study.views[1].samples, samples()[..3]);
        let columns = &study.samples.columns;
        assert_eq!(json!([columns["age"][..3], columns["sex"][..3]]), json!([[61, null, 47], ["M", "F", "M"]]));
    }
}

#[test]
fn grades_and_genotypes_stay_levels_while_bounds_are_named() {
    let table = Sheet::groups("id", &samples())
        .with_column(9, "grade", |row| ["1", "2", "3", "X"][row % 4])
        .with_column(9, "genotype", |row| ["AA", "Aa", "aa"][row % 3])
        .with_column(9, "age", |row| if row < 6 { "90+".into() } else { (70 + row).to_string() })
        .with_column(9, "site", |row| ["gut", "missing: control sample", "Not Collected"][row % 3]);
    let trial = Trial::new(Sheet::genes());
    let columns = trial.file("samples.tsv", table).keys(WITH_TABLE, "").lab.study().samples.columns;
    let found = ["grade", "genotype", "age", "site"].map(|name| &columns[name][3..6]);
    assert_eq!(json!(found), json!([["1", "2", "3"], ["Aa", "aa", "AA"], [null, null, 76], [null, null, "gut"]]));
    trial.assert_says(&["`90+` in line 2"]);
}

#[test]
fn check_shows_the_first_ids_of_each_side() {
    let shown = Trial::new(Sheet::genes()).lab.json(&["check", "study.toml"]);
    assert_eq!(
        shown["views"][1],
        json!({"view": "genes", "features": "AAA1, BB2, C3C, ...", "samples": "S01, S02, S03, ...", "assay": null})
    );
}
