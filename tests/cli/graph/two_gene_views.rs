//! A gene's copy number and its mRNA share a node, and no path may change between them there.

use crate::harness::*;
use itertools::Itertools;
use omilink::internal::numeric::{Matrix, random};

const SAMPLES: usize = 150;
const FEATURES: usize = 12;

/// Simulated. The copy number of gene 0 drives the mRNA of gene 1, a drug follows the copy number of gene 2 and
/// another the mRNA of gene 3, and likewise two miRNAs with genes 6 and 7. The networks are of mRNA alone.
fn hold(lab: &Lab, name: &str, [copies, transcripts]: [&str; 2]) {
    let rng = &mut random::stream(1, "two gene views", 0);
    let [mut mirna, cnv, mut mrna, mut drugs] = [(); 4].map(|()| random::normal_matrix(FEATURES, SAMPLES, rng));
    let add = |effect: &mut [f32], cause: &[f32], slope: f32| {
        effect.iter_mut().zip(cause).for_each(|(effect, cause)| *effect += slope * cause);
    };
    add(mrna.row_mut(1), cnv.row(0), 1.0);
    add(drugs.row_mut(0), cnv.row(2), 1.0);
    add(drugs.row_mut(1), mrna.row(3), 1.0);
    add(mirna.row_mut(0), cnv.row(6), -1.0);
    add(mrna.row_mut(7), mirna.row(1), -1.0);
    let mut study = format!("name = '{name}'\n");
    let mut view = |name: &str, entity: &str, prefix: &str, values: &Matrix, more: &str| {
        let rows =
            values.rows().enumerate().map(|(i, row)| format!("{prefix}{i}\t{}\n", row.iter().join("\t"))).join("");
        lab.write(&format!("{name}.tsv"), format!("id\t{}\n{rows}", (0..SAMPLES).map(|s| format!("s{s}")).join("\t")));
        study += &format!("[views.{name}]\nentity = '{entity}'\nfile = '{name}.tsv'\n{more}\n");
    };
    view("mirna", "MicroRNA", "two-mir-", &mirna, "");
    view(copies, "Gene", "TWOV", &cnv, "");
    view(transcripts, "Gene", "TWOV", &mrna, "priors = [{ kind = 'regulation', file = 'regulators.tsv' }]");
    view("drugs", "Drug", "two-drug-", &drugs, "");
    lab.write("regulators.tsv", "source\ttarget\nTWOV4\tTWOV2\nTWOV5\tTWOV3\n");
    // The reverse of the planted link.
    lab.write("reverse.tsv", "source\ttarget\nTWOV1\tTWOV0\n");
    lab.write(
        "study.toml",
        format!("{study}[known.reverse]\nbetween = ['{copies}', '{transcripts}']\nfile = 'reverse.tsv'\n"),
    );
}

fn documented(start: &str) -> &'static str {
    let blocks = include_str!("../../../docs/graph.md").split("```cypher\n").skip(1);
    blocks.map(|block| block.split("```").next().unwrap()).find(|block| block.starts_with(start)).unwrap()
}

#[test]
fn saved_queries_and_the_manual_keep_a_path_within_its_views() {
    let lab = Lab::with_database();
    hold(&lab, "two-views", ["cnv", "mrna"]);
    lab.out(&["import", "study.toml"]);
    let run = lab.links("two-views", &[]);
    let ask = |words: &[&str]| lab.rows(&[&["query"], words, &["study=two-views"]].concat());
    let is_planted = |row: &&Row| row["source"] == "TWOV0" && row["target"] == "TWOV1";

    assert!(ask(&["novel-links"]).iter().any(|row| is_planted(&row)));
    let of_copies = ["feature=TWOV0", "view=cnv"];
    assert_eq!(ask(&[&["partners"], &of_copies[..]].concat())[0]["known"], "[]");
    assert!(column(&ask(&[&["next-targets"], &of_copies[..]].concat()), "partner").contains(&"TWOV1"));
    assert_eq!(ask(&["feature-picture", "feature=TWOV0"])[0]["known"], "[]");

    assert_eq!(ask(&["partners", "feature=two-drug-0"])[0]["partner"], "TWOV2");
    let paths = |drug: &str, regulator: &str| {
        column(&ask(&["paths", &format!("from={drug}"), &format!("to={regulator}"), "limit=999"]), "sentence").concat()
    };
    assert!(!paths("two-drug-0", "TWOV4").contains("rises with TWOV2, which is regulated by TWOV4"));
    assert_mentions(&paths("two-drug-1", "TWOV5"), &["rises with TWOV3, which is regulated by TWOV5"]);
    assert_eq!(ask(&["feature-picture", "feature=two-drug-0"])[0]["regulators"], "[]");
    assert_mentions(&ask(&["feature-picture", "feature=two-drug-1"])[0]["regulators"], &["TWOV5"]);
    assert_eq!(ask(&["partners", "feature=two-mir-0"])[0]["partner"], "TWOV6");
    assert_eq!(column(&ask(&["mirna-repression"]), "gene"), ["TWOV7"]);

    // The mRNA of gene 1 is explained, and here its copy number gets a link onwards.
    let onwards = |view: &str| {
        lab.cypher(&format!(
            "MATCH (a:Gene {{id: 'TWOV1'}}), (b:Drug {{id: 'two-drug-9'}})
             CREATE (a)-[:INFERRED {{run: '{run}', source_view: '{view}', target_view: 'drugs'}}]->(b)"
        ));
        lab.rows(&["query", "--cypher", documented("MATCH (a)-[first"), &format!("run={run}")]).len()
    };
    assert_eq!([onwards("cnv"), onwards("mrna")], [0, 1]);
    let means = lab.rows(&["query", "--cypher", documented("MATCH (e:Entity)-[m"), "study=two-views"]);
    assert_eq!(means.len(), 4 * FEATURES);

    // The same numbers, in views whose names say the same or the opposite.
    for (other, views, is_replicated) in [("two-alike", ["cna", "rna"], true), ("two-turned", ["rna", "cna"], false)] {
        hold(&lab, other, views);
        lab.out(&["import", "study.toml"]);
        lab.links(other, &[]);
        let again = ask(&["replicated-links", &format!("other={other}")]);
        assert_eq!(again.iter().any(|row| is_planted(&row)), is_replicated, "{other}");
    }
}
