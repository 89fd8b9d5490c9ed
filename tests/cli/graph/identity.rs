//! Studies that use the same ids, and runs that must not be taken for each other.

use crate::harness::*;

fn microbiome(study: &str, file: &str) -> String {
    format!("{}/tests/fixtures/shared-ids/{study}/{file}", env!("CARGO_MANIFEST_DIR"))
}

#[track_caller]
fn assert_lung_is_its_own(lab: &Lab) {
    for query in ["top-links", "novel-links"] {
        let links = lab.rows(&["query", query, "study=lung"]);
        let link = links.iter().find(|link| link["source"] == "OTU_1" && link["target"] == "lactate").expect(query);
        assert_eq!(link["source_name"], "Pseudomonas sp1");
    }
}

#[test]
fn a_running_number_is_a_studys_own_and_a_public_id_is_shared() {
    let lab = Lab::new();
    lab.start_server();
    for study in ["gut", "lung"] {
        lab.out(&["import", &microbiome(study, "study.toml")]);
        lab.links(study, &["--out", study]);
    }
    assert_lung_is_its_own(&lab);
    assert_eq!([lab.count("(:Microbe {id: 'OTU_1'})"), lab.count("(:Metabolite {id: 'lactate'})")], [2, 1]);
    assert_eq!(lab.rows(&["query", "validated-links", "study=gut"])[0]["source_name"], "Bacteroides sp1");
    lab.links(&microbiome("lung", "study.toml"), &["--out", "from-file"]);
    assert_eq!(lab.read("lung/links.tsv"), lab.read("from-file/links.tsv"));

    // As graph format 1 has it: one node for both, with the first study's name.
    lab.cypher(
        "MATCH (own:Microbe {local_study: 'lung'}), (shared:Microbe {local_study: 'gut', id: own.id})
         CALL (own, shared) { MATCH (own)-[r]->(other) CREATE (shared)-[copy:$(type(r))]->(other) SET copy = properties(r) }
         DETACH DELETE own
         WITH shared REMOVE shared.local_study, shared.local_view",
    );
    let links = lab.count("()-[:INFERRED|CANDIDATE|IN_MODULE]->()");
    lab.out(&["import", &microbiome("lung", "study.toml")]);
    assert_lung_is_its_own(&lab);
    assert_eq!(lab.count("()-[:INFERRED|CANDIDATE|IN_MODULE]->()"), links);
    assert_mentions(&lab.said(&["import", &microbiome("gut", "study.toml")]), &["nothing changed"]);

    for study in ["gut", "lung"] {
        lab.out(&["studies", "delete", study, "--yes"]);
    }
    assert_eq!(lab.count("(n) WHERE NOT n:Omilink"), 0);
}

#[test]
fn each_study_trains_with_its_own_names_for_a_shared_gene() {
    let labs = ["named", "nameless"].map(|name| {
        let lab = Lab::with_database();
        lab.hold(&small(name).generate());
        for file in ["genes.tsv", "genes_prior.tsv", "simulated_drugs.tsv"] {
            lab.edit(file, |text| text.replace("SIMG", "NAMG"));
        }
        lab
    });
    let names: String = (1..=60).map(|gene| format!("NAMG{gene:02}\tgene called {gene}\n")).collect();
    labs[0].write("names.tsv", format!("id\tname\n{names}"));
    labs[0].edit("study.toml", |text| text.replace("[views.genes]\n", "[views.genes]\nnames = 'names.tsv'\n"));
    for lab in &labs {
        lab.out(&["import", "study.toml"]);
    }
    assert_eq!(labs[0].count("(:Gene {id: 'NAMG01'})"), 1);
    for (lab, name) in labs.iter().zip(["named", "nameless"]) {
        lab.links(name, &["--out", "run"]);
        assert_eq!(lab.read("run/links.tsv").contains("gene called"), name == "named");
    }
}

#[test]
fn two_views_that_number_their_peaks_alike_do_not_share_them() {
    let mut simulated = small("peaks").generate();
    simulated.study.known.clear();
    for view in &mut simulated.study.views {
        view.entity = omilink::internal::study::Entity::Metabolite;
        view.priors.clear();
        view.features = (0..view.features.len()).map(|peak| format!("peak_{peak:02}")).collect();
    }
    let lab = Lab::with_database();
    lab.hold(&simulated).out(&["import", "study.toml"]);
    lab.links("peaks", &[]);
    assert_eq!(lab.count("(:Metabolite {id: 'peak_01', local_study: 'peaks'})"), 2);
    assert_eq!(
        lab.count("({local_view: 'drugs'})-[:INFERRED|CANDIDATE {study: 'peaks'}]->({local_view: 'genes'})"),
        lab.count("()-[:INFERRED|CANDIDATE {study: 'peaks'}]->()")
    );
}

#[test]
fn an_edit_of_the_derived_graph_makes_another_run() {
    let mut simulated = small("rewired").generate();
    simulated.study.views[1].priors.clear();
    let lab = Lab::with_database();
    lab.hold(&simulated).out(&["import", "study.toml"]);
    let first = lab.links("rewired", &[]);
    let links = lab.read(&format!("home/runs/{first}/links.tsv"));
    lab.cypher("MATCH ()-[r:SIMILAR_TO {study: 'rewired'}]->() WHERE r.sign < 0 DELETE r");
    assert_eq!(lab.json(&["runs", "show", &first])["study_changed"], true);
    assert_ne!(lab.links("rewired", &[]), first);
    assert_eq!(lab.read(&format!("home/runs/{first}/links.tsv")), links);
    lab.out(&["import", "study.toml"]);
    assert_eq!(lab.links("rewired", &[]), first);
}
