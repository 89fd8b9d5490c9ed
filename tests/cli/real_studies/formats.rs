//! Excerpts of real downloads, under `OMILINK_DATA`. The expected values were read with other programs.

use super::shared;
use crate::harness::*;
use itertools::Itertools;
use omilink::internal::account::Input;
use omilink::internal::formats::{self, Labelled, MatrixOptions, PriorKind, PriorOptions, Source};
use omilink::internal::study::{Entity, Relations};
use serde_json::{Value, json};
use std::path::Path;

fn open(folder: &Path, name: &str) -> Source {
    Source::open(&folder.join(name), &mut Input::default()).unwrap()
}

fn matrix(folder: &Path, name: &str, layer: Option<&str>) -> Labelled {
    let options = MatrixOptions { layer: layer.map(str::to_owned), ..MatrixOptions::default() };
    formats::read_matrix(open(folder, name), &options, &mut Input::default())
        .unwrap_or_else(|error| panic!("{name}: {error:#}"))
}

#[test]
fn matrices_have_their_shape_and_values() {
    let Some(folder) = shared("formats") else { return };
    let expected = [
        ("GSE20333_series_matrix.txt", (229, 12), "1053_at", "GSM509548", 12.8),
        ("biom_feature-table.tsv", (298, 34), "5656d8b980bfee07e29e8fc119850901", "L2S155", 2.0),
        ("cbioportal_data_expression_median.txt", (6, 526), "RPS11", "TCGA-A1-A0SD-01", 0.765),
        ("cbioportal_data_mirna.txt", (99, 85), "hsa-miR-32", "TCGA-AA-3543-01", 2.0),
        ("gdsc2_fitted_dose_response.tsv", (1, 299), "Olaparib", "HGC-27", 0.912_041),
        ("l1000_v1.3.gct", (15, 377), "205607_s_at", "LJP005_A375_24H_X1_B19:P24", 5.3569),
        ("leukemia_v1.2.gct", (200, 48), "AFFX-MurIL2_at", "ALL_2", -231.0),
        ("rich_sparse_otu_table_json.biom", (5, 6), "GG_OTU_3", "Sample4", 4.0),
        ("soil_metabolites.biom", (85, 19), "(2,5-diaminohexanoate)", "9hr_early", 1_217_995.3),
        ("soil_microbes.biom", (466, 20), "rplo 2 (Firmicutes)", "3min_earlymid", 25.0),
        ("t-cells.h5ad", (4, 8), "ENSMUSG00000033845", "AAACCTGGTTACAGAA-1_dLN-66", 1.0),
        ("xena_miRNA_HiSeq_gene.tsv", (99, 311), "MIMAT0019869", "TCGA-B0-5402-01", 0.5171),
    ];
    for (name, shape, row, column, value) in expected {
        let found = matrix(&folder, name, None);
        let place = |ids: &[String], id: &str| {
            ids.iter().position(|other| other == id).unwrap_or_else(|| panic!("{name} lacks {id}"))
        };
        assert_eq!((found.rows.ids.len(), found.columns.ids.len()), shape, "{name}");
        assert_eq!(found.values[(place(&found.rows.ids, row), place(&found.columns.ids, column))], value, "{name}");
    }
    assert_eq!(matrix(&folder, "t-cells.h5ad", Some("raw_counts")).values.data().iter().sum::<f32>(), 12.0);
}

#[test]
fn priors_have_their_edges_weights_and_signs() {
    let Some(folder) = shared("formats") else { return };
    let labels = omilink::internal::reading::read_pairs(&folder.join("misim_names.csv"))
        .unwrap()
        .into_iter()
        .map(|(_, id)| id)
        .collect_vec();
    let read = |name: &str, kind| {
        let options =
            PriorOptions { labels: name.starts_with("misim").then(|| labels.clone()), ..PriorOptions::default() };
        let prior = formats::read_prior(open(&folder, name), kind, &options, &mut Input::default())
            .unwrap_or_else(|error| panic!("{name}: {error:#}"));
        match &prior.relations {
            Relations::Mechanism(members) => {
                members.iter().map(|m| format!("{} in {}", prior.ids[m.feature], m.class)).collect_vec()
            }
            Relations::Regulation(edges) | Relations::Similarity(edges) => edges
                .iter()
                .map(|e| format!("{} {} {} {}", prior.ids[e.source], prior.ids[e.target], e.weight, e.sign))
                .collect(),
        }
    };
    let expected = [
        ("collectri.csv", Some(299), "MYC TERT 1 1"),
        ("trrust_rawdata.human.tsv", Some(300), "AATF BAX 1 -1"),
        ("grnboost2_links.tsv", Some(300), "G261 G1080 182.89287 0"),
        ("galFiltered.sif", Some(300), "YKR026C YGL122C 1 0"),
        ("string_9606.protein.links.v12.0.txt", Some(49), "9606.ENSP00000000233 9606.ENSP00000356607 0.173 0"),
        (
            "string_9606.protein.links.detailed.v12.0.txt",
            Some(299),
            "9606.ENSP00000000233 9606.ENSP00000356607 0.173 0",
        ),
        ("string_interactions.tsv", Some(299), "AKT1 MAPK1 0.988 0"),
        ("misim_matrix.txt", None, "hsa-mir-125a hsa-mir-196a 0.4768 0"),
        ("h.all.v7.0.symbols.gmt", Some(7322), "JUNB in HALLMARK_TNFA_SIGNALING_VIA_NFKB"),
        ("gdsc_screened_compounds_rel_8.4.csv", None, "Erlotinib in EGFR signaling"),
        ("repurposing_drugs_20200324.txt", None, "(R)-(-)-apomorphine in dopamine receptor agonist"),
    ];
    for (name, count, first) in expected {
        let found = read(name, if first.contains(" in ") { PriorKind::Mechanism } else { PriorKind::Regulation });
        assert_eq!((found.len(), &*found[0]), (count.unwrap_or(found.len()), first), "{name}");
    }
}

#[test]
fn known_links_are_read_by_column_name_with_source_and_evidence() {
    let Some(folder) = shared("formats") else { return };
    let dgidb_5 = "gene_claim_name\tgene_name\tinteraction_source_db_name\tinteraction_type\tdrug_claim_name\tdrug_name\nbcl-2\tBCL2\tTTD\tNULL\tABT-199\tVENETOCLAX\n";
    let mirnet = "ID,Accession,Target,TargetID,Experiment,Literature,Tissue\nhsa-mir-21-5p,MIMAT0000076,PTEN,5728,qRT-PCR,17681183,\n";
    let expected = [
        (open(&folder, "dgidb_v2_interactions.tsv"), Entity::Drug, ["DACINOSTAT", "HDAC10", "inhibitor", "TALC"]),
        (
            open(&folder, "dgidb_v4_interactions.tsv"),
            Entity::Drug,
            ["BMS-387032", "CDK7", "inhibitor", "CancerCommons"],
        ),
        (Source::new("interactions.tsv", dgidb_5.into()), Entity::Drug, ["VENETOCLAX", "BCL2", "", "TTD"]),
        (open(&folder, "repurposing_drugs_20200324.txt"), Entity::Drug, ["(R)-(-)-apomorphine", "ADRA2A", "", ""]),
        (
            open(&folder, "miRTarBase_SE_WR.csv"),
            Entity::MicroRna,
            ["hsa-miR-122-5p", "SLC7A1", "Functional MTI; Luciferase", "PMID 17179747"],
        ),
        (
            open(&folder, "miRTarBase_excerpt.xlsx"),
            Entity::MicroRna,
            ["hsa-miR-20a-5p", "HIF1A", "Functional MTI; Luciferase", "PMID 18632605"],
        ),
        (
            Source::new("mirnet.csv", mirnet.into()),
            Entity::MicroRna,
            ["hsa-mir-21-5p", "PTEN", "qRT-PCR", "PMID 17681183"],
        ),
    ];
    for (source, entity, [first, second, evidence, cited]) in expected {
        let known = formats::read_known(source, [entity, Entity::Gene], &[], &mut Input::default()).unwrap();
        assert_eq!([&known.ids[0][0][0], &known.ids[1][0][0], &known.cited[0]], [first, second, cited]);
        assert!(known.evidence[0].starts_with(evidence), "{}", known.evidence[0]);
    }
}

#[test]
fn clinical_files_join_their_matrices_with_typed_columns() {
    let Some(folder) = shared("formats") else { return };
    let columns_of = |tables: &[&str], matrix: &str, sample: &str, names: &[&str]| {
        let lab = Lab::new();
        let path = |name: &&str| json!(folder.join(name));
        lab.write(
            "study.toml",
            format!(
                "name = 'x'\nsamples = [{}]\n[views.v]\nfile = {}",
                tables.iter().map(path).join(", "),
                path(&matrix)
            ),
        );
        let samples = lab.study().samples;
        names.iter().map(|&name| samples.columns[name][samples.position(sample).unwrap()].clone()).collect::<Value>()
    };
    let tables = ["cbioportal_data_clinical_patients.txt", "cbioportal_data_clinical_samples.txt"];
    let found = columns_of(
        &tables,
        "cbioportal_data_expression_median.txt",
        "TCGA-A1-A0SK-01",
        &["SUBTYPE", "OS_STATUS", "OS_MONTHS", "DFS_MONTHS"],
    );
    assert_eq!(found, json!(["basal-like", "1:DECEASED", 31.77, null]));
    let found = columns_of(
        &["xena_KIRC_clinicalMatrix.tsv"],
        "xena_miRNA_HiSeq_gene.tsv",
        "TCGA-3Z-A93Z-01",
        &["OS.time", "OS", "OS.unit"],
    );
    assert_eq!(found, json!([385, 0, "days"]));
}
