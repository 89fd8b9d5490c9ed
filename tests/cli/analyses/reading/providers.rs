//! Layouts in which numbers describe the samples or the features, and are no measurements.

use super::sheet_of;
use crate::analyses::case;
use crate::cases::{account, value};
use crate::harness::assert_mentions;
use crate::tables::*;
use itertools::Itertools;
use serde_json::{Value, json};

#[test]
fn gdsc_two_drug_ids() {
    let lab = case("gdsc-two-drug-ids");
    lab.write("known.tsv", "drug\tgene\nBetaxel\tg001\n");
    lab.edit("study.toml", |text| text + "\n[known.targets]\nbetween = ['drugs', 'genes']\nfile = 'known.tsv'\n");
    let study = lab.study();
    assert_eq!(study.views[0].names, ["Alphatinib", "Betaxel", "Betaxel", "Gammanib"]);
    assert_eq!(study.views[0].labels(), study.views[0].features);
    assert_eq!(study.known[0].links.len(), 2);
    assert_mentions(&account(&lab), &["more than one `DRUG_ID`, kept apart"]);
    lab.edit("study.toml", |text| text.replace("\"gdsc.csv\"", "'gdsc.csv'\nskip_columns = 'DRUG_ID'"));
    assert_eq!(lab.study().views[0].features, ["Alphatinib", "Betaxel", "Gammanib"]);
}

#[test]
fn two_compounds_of_one_name_may_share_their_cell_lines() {
    let rows =
        samples().into_iter().cartesian_product(1..=2).map(|(id, batch)| format!("BRD-{batch}\t{id}\t0.{batch}\tnib"));
    let trial = Trial::new(format!("broad_id\tdepmap_id\tauc\tname\n{}\n", rows.format("\n")));
    assert_eq!(trial.genes().features, ["nib (BRD-1)", "nib (BRD-2)"]);
    assert!(!trial.lab.out(&["init", "genes.tsv", "drugs.tsv"]).contains("duplicates"));
}

#[test]
fn metabolon_origscale() {
    let study = case("metabolon-origscale").study();
    let view = &study.views[0];
    assert_eq!((view.features.len(), &view.samples), (20, &study.views[1].samples));
    assert_eq!([value(view, "metabolite0", "S001"), value(view, "X - 90015", "S000")], [237_741.0, 149_972.0]);
    assert_eq!(study.samples.columns["Group"][..2], ["case", "control"]);
}

#[test]
fn the_sheets_of_metabolons_data_tables_are_joined() {
    let vials = spelt(|sample| format!("LAB-{}", 500 + sample));
    let compounds = ["35", "50", "55"];
    let sheets = [
        (
            "Chemical Annotation",
            Sheet::matrix(&compounds, &[]).corner("CHEM_ID").with_column(1, "CHEMICAL_NAME", |row| GENES[row]),
        ),
        (
            "Sample Meta Data",
            Sheet::groups("PARENT_SAMPLE_NAME", &vials).with_column(0, "CLIENT_SAMPLE_ID", |row| format!("S{row:02}")),
        ),
        ("Peak Area Data", Sheet::matrix(&compounds[..2], &vials).corner("PARENT_SAMPLE_NAME").turned()),
        ("Batch-normalized Data", Sheet::matrix(&compounds, &vials).corner("PARENT_SAMPLE_NAME").turned()),
    ];
    let mut workbook = rust_xlsxwriter::Workbook::new();
    for (name, sheet) in sheets {
        workbook.add_worksheet().set_name(name).unwrap().write_row_matrix(0, 0, &sheet.rows).unwrap();
    }
    let trial = Trial::new("");
    trial.lab.write("tables.xlsx", workbook.save_to_buffer().unwrap());
    let study = trial.keys("", "file = 'tables.xlsx'").lab.study();
    assert_eq!(study.views[1].names, GENES[1..4]);
    assert_eq!(value(&study.views[1], "50", "S02"), -1.015);
    assert_eq!(study.samples.columns["group"][11], "c");
    assert_eq!(trial.keys("", "file = 'tables.xlsx'\nsheet = 'Peak Area Data'").genes().features, compounds[..2]);
}

#[test]
fn somascan_adat() {
    let lab = case("somascan-adat");
    let study = lab.study();
    let view = &study.views[0];
    assert_eq!((view.features.len(), &view.samples), (10, &study.views[1].samples));
    assert_eq!((value(view, "90001-2", "S000"), view.names[1].as_str()), (1965.5, "GENE1"));
    assert_mentions(&account(&lab), &["control samples, left out: 4"]);
    assert_mentions(&lab.out(&["init", "soma.adat", "genes.tsv"]), &["[views.soma]\nentity = \"Protein\""]);

    // Real files start with a checksum, and have control reagents.
    lab.edit("soma.adat", |text| format!("!Checksum\tabc\n{}", text.replace("\tType\tProtein", "\tType\tSpuriomer")));
    lab.edit("study.toml", |text| text.replace("\"soma.adat\"", "'soma.adat'\nid_column = 'Target'"));
    assert_eq!(lab.study().views[0].features[..2], ["Prot1", "Prot2"]);
}

#[test]
fn the_numbers_beside_a_matrix_are_not_part_of_it() {
    let metabolon = ["PATHWAY SORTORDER", "COMP ID", "CHEMICAL ID"]
        .iter()
        .fold(Sheet::genes().corner("BIOCHEMICAL"), |sheet, name| sheet.with_column(0, name, |row| 7 * row));
    let nightingale = ["EDTA_plasma", "Low_glucose", "High lactate", "Below_limit_of_quantification"]
        .iter()
        .fold(Sheet::genes().corner("Sample_id").turned(), |sheet, name| sheet.with_column(1, name, |row| row % 2))
        .with_row(1, "success %", |_| 100);
    let htseq = ["no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"]
        .iter()
        .fold(Sheet::genes(), |sheet, name| sheet.with_row(99, name, |column| column));
    for (name, sheet) in [("Metabolon", metabolon), ("Nightingale", nightingale), ("HTSeq", htseq)] {
        Trial::new(sheet).assert_says(&[name]).assert_clean();
    }
    let reagents = Sheet::matrix(&["seq.10000.28", "seq.10001.7"], &samples()).corner("SampleId").turned();
    let trial = Trial::new(reagents.with_column(99, "NormScale_20", |row| row));
    assert_eq!(trial.genes().features, ["seq.10000.28", "seq.10001.7"]);
}

#[test]
fn a_nightingale_report_has_lines_above_and_below_its_header() {
    let above = "Results\n,Low glucose,Cholesterol,,\nsampleid,,Serum-C,VLDL-C,Gp\n,,mmol/l,mmol/l,mmol/l\nsuccess %,,100,100,92";
    let rows =
        (1..=12).map(|row| format!("S{row:02},{},4.{row},0.{row},{}", ["X", ""][row % 2], ["1.5", "TAG"][row / 12]));
    let view = Trial::new(format!("{above}\n{}\n", rows.format("\n"))).genes();
    assert_eq!((view.features.join(" "), &view.samples), ("Gp Serum-C VLDL-C".to_owned(), &samples()));
    assert!(value(&view, "Gp", "S12").is_nan());
}

#[test]
fn plinks_files_give_their_genotypes() {
    let genotypes = sheet_of(|snp, sample| (snp + sample) % 3);
    let expected = Trial::new(&genotypes).genes();
    let raw = (genotypes.clone().corner("IID").turned())
        .with_column(0, "FID", |row| row.div_ceil(2))
        .with_column(2, "PAT", |_| 0)
        .with_column(3, "MAT", |_| 0)
        .with_column(4, "SEX", |row| row % 3)
        .with_column(5, "PHENOTYPE", |row| [1, 2, -9][row % 3]);
    let study = Trial::new(raw.to_string().replace('\t', " ").replace('\n', "\r")).lab.study();
    assert_eq!((&study.views[1].features, &study.views[1].values), (&expected.features, &expected.values));
    assert_eq!(study.samples.columns["SEX"][..3], [json!(1), json!(2), Value::Null]);
    assert_eq!(study.samples.columns["PHENOTYPE"][..3], [json!(2), Value::Null, json!(1)]);

    let mut traw = genotypes.corner("SNP");
    traw.rows[0].splice(1.., spelt(|sample| format!("F{}_S{sample:02}", sample.div_ceil(2))));
    let traw = ["ALT", "COUNTED"].iter().fold(traw, |sheet, name| sheet.with_column(1, name, |_| "A"));
    let traw = traw.with_column(1, "POS", |row| 100 * row).with_column(1, "(C)M", |_| 0).with_column(0, "CHR", |_| 1);
    let found = Trial::new(traw).genes();
    assert_eq!(
        (&found.features, &found.samples, &found.values),
        (&expected.features, &expected.samples, &expected.values)
    );
}

#[test]
fn init_transposed_clinical() {
    let lab = case("init-transposed-clinical");
    lab.write("study.toml", lab.out(&["init", "genes.tsv", "clinical.tsi"]));
    let study = lab.study();
    assert_eq!((study.views.len(), &study.samples.columns["overall_survival"][0]), (1, &json!(2003)));
}

#[test]
fn init_tells_covariates_in_rows_from_a_small_view() {
    let trial = Trial::new(Sheet::genes());
    let tables = [
        ("blood.txt", &["PC1", "PC2", "InferredCov1", "InferredCov2", "pcr", "sex"][..], true),
        ("Covariates.txt", &["cigarettes", "fasting"], true),
        ("panel.txt", &["PC 34:1", "PC 36:2", "PC 38:4"], false),
    ];
    for (file, rows, is_table) in tables {
        let draft = trial.file(file, Sheet::matrix(rows, &samples())).lab.out(&["init", "genes.tsv", file]);
        assert_eq!(draft.contains(&format!("samples = [\"{file}\"]")), is_table, "{draft}");
    }
}
