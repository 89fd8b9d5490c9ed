//! The library's stable surface gives what the command line gives.

use crate::harness::*;
use omilink::{Graph, Run, Study};

#[test]
fn a_study_is_read_trained_and_published() {
    let lab = Lab::with_database();
    lab.hold(&small("library").generate()).out(&["train", "bayrel", "study.toml", "--seed", "2", "--out", "command"]);
    let study = Study::read(lab.path("study.toml")).unwrap();
    let run = study.train_links("seed = 2", lab.path("library")).unwrap();
    assert_eq!(lab.read("library/links.tsv"), lab.read("command/links.tsv"));

    let links = Run::open(lab.path("command")).unwrap().links().unwrap();
    assert_eq!(links, run.links().unwrap());
    let exported = lab.rows(&["export", "pairs", "library"]);
    assert_eq!([&links[0].source.id, &links[0].target.id], [&exported[0]["source"], &exported[0]["target"]]);

    let server = shared_server();
    Graph::connect(&server.uri, "neo4j", &server.password).unwrap().publish(&run).unwrap();
    let published = lab.count(&format!("()-[:INFERRED|CANDIDATE {{run: '{}'}}]->()", run.id()));
    assert_eq!(published as usize, links.len());

    let predictions = study.train_predictions("target = 'response'", lab.path("predictions")).unwrap();
    assert!(predictions.links().is_err() && !predictions.summary().is_empty());
    let refused = study.train_links("sed = 2", lab.path("misspelt")).err().unwrap();
    assert_mentions(&format!("{refused:#}"), &["did you mean `seed`"]);
}
