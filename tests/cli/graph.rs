//! Importing, publishing and deleting, on the real server.

mod ad_hoc;
mod identity;
mod two_gene_views;

use crate::harness::*;
use itertools::Itertools;
use omilink::internal::simulation::Simulated;
use serde_json::{Value, json};

fn imported(simulated: &Simulated) -> Lab {
    let lab = Lab::with_database();
    lab.hold(simulated).out(&["import", "study.toml"]);
    lab
}

#[test]
fn import_stores_every_part_once_and_a_repeat_changes_nothing() {
    let mut simulated = small("stored").generate();
    simulated.study.views[1].values[(0, 1)] = f32::NAN;
    let lab = imported(&simulated);
    let study = &simulated.study;
    let counts = ["MEASURED_IN", "HAS_SAMPLE", "HAS_MECHANISM", "REGULATES", "VALIDATED"]
        .map(|kind| lab.count(&format!("()-[:{kind} {{study: 'stored'}}]->()")) as usize);
    assert_eq!(counts, [80, 80, 15, study.views[1].priors[0].len(), study.known[0].links.len()]);
    let measured = &lab.cypher("MATCH (:Gene:Entity {id: 'SIMG01'})-[m:MEASURED_IN]->(:View {study: 'stored'}) RETURN m.values AS v, m.missing AS gaps")[0];
    assert_eq!(
        (measured["v"][0].to_string(), &measured["gaps"]),
        (study.views[1].values[(0, 0)].to_string(), &json!([1]))
    );
    assert_eq!(
        lab.count("(:Entity {id: 'SIMG01'})-[m:MEASURED_IN]->(:View {study: 'stored'}) WHERE isNaN(m.values[1])"),
        1
    );

    let before = lab.snapshot("stored");
    assert_mentions(&lab.said(&["import", "study.toml"]), &["nothing changed"]);
    assert_eq!(lab.snapshot("stored"), before);
}

#[test]
fn the_graph_and_the_file_give_the_same_run_until_cypher_edits_it() {
    let mut simulated = small("same").generate();
    simulated.study.views[1].priors.clear();
    simulated.study.views[0].values[(2, 3)] = f32::NAN;
    let lab = imported(&simulated);
    assert!(lab.count("()-[:SIMILAR_TO {study: 'same', source: 'co-expression', derived: true}]->()") >= 300);
    let from_graph = lab.links("same", &["--out", "graph"]);
    let from_file = lab.links("study.toml", &["--out", "file"]);
    assert_eq!((&from_graph, lab.read("graph/links.tsv")), (&from_file, lab.read("file/links.tsv")));
    let kept = lab.rows(&["export", "pairs", &from_graph]);
    let published = "(:Drug)-[:INFERRED|CANDIDATE {study: 'same', knowledge_level: 'prediction', agent_type: 'computational_model'}]->(:Gene)";
    assert_eq!(lab.count(published) as usize, kept.len());

    lab.cypher("MATCH (:Drug {id: 'sim-drug-20'})-[d:MEASURED_IN {study: 'same'}]->(), (:Gene {id: 'SIMG60'})-[g:MEASURED_IN {study: 'same'}]->() SET g.values = [x IN d.values | -x]");
    assert_eq!(lab.json(&["runs", "show", &from_graph])["study_changed"], true);
    lab.links("same", &[]);
    let best = &lab.rows(&["query", "top-links", "study=same"])[0];
    assert_eq!(
        (&*best["source"], &*best["target"], number(best, "correlation").round()),
        ("sim-drug-20", "SIMG60", -1.0)
    );
    assert_mentions(&lab.said(&["import", "study.toml"]), &["0 relationships created, 1 updated"]);
}

#[test]
fn replacing_and_deleting_leave_other_studies_and_a_users_own_data() {
    let neighbour = imported(&small("neighbour").generate());
    let lab = Lab::with_database();
    neighbour.links("neighbour", &[]);
    lab.hold(&small("replaced").generate());
    ["genes.tsv", "genes_prior.tsv", "simulated_drugs.tsv"]
        .iter()
        .for_each(|file| lab.edit(file, |text| text.replace("SIMG0", "OWN0")));
    lab.out(&["import", "study.toml"]);
    let run = lab.links("replaced", &[]);
    let untouched = neighbour.snapshot("neighbour");
    lab.predictions("replaced", "response", &["--folds", "2"]);
    lab.cypher(
        "MATCH (kept:Sample {study: 'replaced', id: 'sample-000001'}), (lost:Sample {study: 'replaced', id: 'sample-000080'}), (g:Gene {id: 'OWN01'}),
               (r:Run {study: 'replaced', model: 'bayrel'})
         SET kept.freezer = 3, g.note = 'mine' CREATE (n:Notebook {of: 'replaced'})-[:ABOUT]->(lost), (n)-[:ABOUT]->(r), (g)-[:REGULATES {source: 'my bench'}]->(g)
         WITH n MATCH ()-[v:VALIDATED {study: 'replaced'}]->() SET v.checked = true",
    );
    let users_own = || {
        [
            "(:Sample {study: 'replaced', freezer: 3})",
            "(:Notebook {of: 'replaced'})-[:ABOUT]->()",
            "(:Gene {note: 'mine'})-[:REGULATES {source: 'my bench'}]->()",
        ]
        .map(|pattern| lab.count(pattern))
    };

    let without_last_column = |text: String| text.lines().map(|line| line.rsplit_once('\t').unwrap().0).join("\n");
    ["drugs.tsv", "genes.tsv"].iter().for_each(|file| lab.edit(file, without_last_column));
    lab.edit("samples.tsv", |text| text.lines().take(80).join("\n").replace("response", "outcome"));
    assert_mentions(&lab.said(&["import", "study.toml"]), &["has changed since", &run]);
    assert_eq!(
        [
            lab.count("(:Study {name: 'replaced'})-[:HAS_SAMPLE]->(s) WHERE s.outcome >= 0"),
            lab.count("(s:Sample {study: 'replaced'}) WHERE s.response >= 0")
        ],
        [79, 0]
    );
    assert!(lab.count("()-[:VALIDATED {study: 'replaced', checked: true}]->()") > 0);
    assert_mentions(&lab.said(&["query", "top-links", "study=replaced"]), &["has changed since"]);
    assert_eq!(users_own(), [1, 2, 1]);

    assert_mentions(&lab.error(&["runs", "delete", &run]), &["--yes"]);
    assert_mentions(&lab.error(&["studies", "delete", "replaced"]), &["--yes"]);
    lab.out(&["runs", "delete", &run, "--yes"]);
    assert!(
        lab.count("()-[:INFERRED|CANDIDATE|IN_MODULE {study: 'replaced'}]->()") == 0
            && !lab.path("home/runs").join(&run).exists()
    );
    assert!(!column(&lab.rows(&["runs", "list"]), "id").contains(&&*run));
    lab.out(&["studies", "delete", "replaced", "--yes"]);
    assert_eq!(
        [lab.count("()-[{study: 'replaced'}]->()"), lab.count("(n) WHERE n.study = 'replaced' OR n.name = 'replaced'")],
        [0, 3]
    );
    assert_eq!((users_own(), neighbour.snapshot("neighbour")), ([1, 2, 1], untouched));
}

#[test]
fn odd_names_stay_text_and_overwrite_nothing() {
    let ids =
        ["123138", "007", "NA", "Nutlin-3a (-)", "3',5'-cAMP", "a\\b", "β-catenin", "x\"}) DETACH DELETE n //", "TP53"];
    let name = "../it's `odd` \"$name\"";
    let view = "../v`}) //";
    let mut simulated = small(name).generate();
    simulated.study.known.clear();
    for view in &mut simulated.study.views {
        view.priors.clear();
        view.features.iter_mut().zip(ids).for_each(|(feature, id)| *feature = id.into());
    }
    for column in ["id", "study", "a`b c", "response_prediction"] {
        simulated.study.samples.columns.insert(column.into(), vec!["mine".into(); 80]);
    }
    let lab = Lab::with_database();
    lab.hold(&simulated).edit("study.toml", |text| {
        text.replace("[views.drugs]", &format!("[views.'{view}']")).replace("\"Drug\"", "\"Gene\"")
    });
    lab.out(&["import", "study.toml"]);
    let run = lab.links(name, &[]);
    lab.predictions(name, "response", &["--folds", "2"]);
    assert!(lab.path("home/runs").join(&run).join("run.json").exists() && !run.contains(['/', '.']));

    let study = format!("study={}", Value::from(name));
    let measured = lab.rows(&["query", "--cypher", "MATCH (e)-[:MEASURED_IN]->(v:View {study: $study}) RETURN e.id AS id, count(DISTINCT e) AS nodes, count(v) AS views", &study]);
    let exported = lab.rows(&["export", "pairs", &run, "--all"]);
    for id in ids {
        assert!(measured.iter().any(|row| (&*row["id"], &*row["nodes"], &*row["views"]) == (id, "1", "2")), "{id}");
        assert!(
            exported.iter().any(|row| row["source"] == id && row["target"] == id && row["source_view"] == view),
            "{id}"
        );
        assert!(
            !lab.rows(&["query", "partners", &format!("study={name}"), &format!("feature={id}")]).is_empty(),
            "{id}"
        );
    }
    let sample =
        &lab.json(&["query", "--cypher", "MATCH (s:Sample {study: $study, id: 'sample-000001'}) RETURN s", &study])[0]
            ["s"]["properties"];
    assert!(
        ["column_id", "column_study", "a`b c", "response_prediction"].iter().all(|key| sample[key] == "mine")
            && sample["omilink_response_probability"].is_f64(),
        "{sample}"
    );
}

#[test]
fn samples_show_the_latest_run_and_each_run_keeps_its_own_values() {
    let lab = imported(&small("latest").generate());
    let runs = ["1", "2"].map(|seed| lab.predictions("latest", "response", &["--seed", seed, "--folds", "2"]));
    let shown = || {
        lab.cypher("MATCH (s:Sample {study: 'latest', id: 'sample-000001'}) RETURN s").remove(0)["s"]["properties"]
            .clone()
    };
    let exported = |run: &str| number(&lab.rows(&["export", "predictions", run])[0], "p_1");
    let sample = shown();
    assert_eq!(
        (&sample["response_probability"], &sample["response_role"], &sample["response_views"]),
        (&json!(exported(&runs[1])), &json!("out-of-fold"), &json!(["drugs", "genes"]))
    );
    assert!(sample["response_prediction"].is_i64() && sample["response_uncertainty"].is_f64());
    assert_eq!(lab.count("(:Sample {study: 'latest'})-[:PREDICTED]->(:Run)"), 160);

    let other = imported(&omilink::internal::simulation::Simulation { seed: 2, ..small("newcomers") }.generate());
    lab.out(&["predict", &runs[0], "newcomers"]);
    assert_eq!(other.count("(:Sample {study: 'newcomers', response_role: 'new'})"), 80);

    lab.out(&["runs", "delete", &runs[1], "--yes"]);
    assert_eq!(shown()["response_probability"], exported(&runs[0]));
    lab.out(&["runs", "delete", &runs[0], "--yes"]);
    assert_eq!(shown().as_object().unwrap().keys().collect_vec(), ["id", "response", "study"]);
}

#[test]
fn a_derived_network_is_stored_marked_and_kept_while_the_study_stays() {
    let lab = imported(&small("derived").generate());
    let derived = || lab.count("(:Gene)-[:REGULATES {study: 'derived', derived: true}]->(:Gene)");
    for _ in 0..2 {
        lab.out(&["prior", "grn", "derived", "--top-k", "2"]);
    }
    lab.out(&["import", "study.toml"]);
    assert_eq!(derived(), 120);
    lab.edit("genes.tsv", |text| text.lines().take(60).join("\n"));
    lab.out(&["import", "study.toml"]);
    assert_eq!(derived(), 0);
}
