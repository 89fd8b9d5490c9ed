//! An import in several transactions shows the old study whole or the new one whole.

use super::{failing_route, timed};
use crate::harness::*;
use itertools::Itertools;
use omilink::internal::simulation::Simulation;
use omilink::internal::store::Database;
use omilink::internal::study::{Edge, Entity, Relations};

/// 120,000 prior edges, which are too many for one transaction. Between seeds, the measurements,
/// the known links and some of the edges differ.
fn dense(lab: &Lab, seed: u64) -> String {
    let views = vec![(Entity::Drug, 20, 5), (Entity::Gene, 520, 12)];
    let mut simulated = Simulation { seed, views, ..small("dense") }.generate();
    let pairs = (0..520).array_combinations().skip(seed as usize * 5000).take(120_000);
    let edge = |[source, target]: [usize; 2]| {
        let weight = if source % 20 == 0 { seed as f32 } else { 1.0 };
        Edge { source, target, weight, sign: 0 }
    };
    simulated.study.views[1].priors[0].relations = Relations::Regulation(pairs.map(edge).collect());
    simulated.write(&lab.path(&seed.to_string())).unwrap();
    omilink::internal::reading::read_study(&lab.path(&format!("{seed}/study.toml"))).unwrap().fingerprint()
}

/// What a reader finds in the graph: the study, and the answers of three saved queries.
#[derive(PartialEq)]
struct Seen {
    fingerprint: String,
    answers: [String; 3],
}

#[test]
fn kills_and_a_cut_connection_leave_the_old_study_or_the_new_one() {
    let host = Lab::new();
    let server = host.start_server();
    let lab = Lab::using(&server);
    let database = Database::connect_patiently(server.credentials()).unwrap();
    let hashes = [dense(&lab, 1), dense(&lab, 2)];
    let imports = [["import", "1/study.toml"], ["import", "2/study.toml"]];
    let cut_short = |import: &[&str], bytes: u64| {
        let route = failing_route(&server.uri, bytes);
        assert_mentions(
            &failed(lab.program(BINARY).args(import).env("NEO4J_URI", route).output().unwrap()),
            &["nothing was imported"],
        );
        assert!(
            lab.count("(:Study {name: 'dense'}) WHERE EXISTS { ()-[r:MEASURED_IN]->() WHERE r.import_number > 0 }") > 0
        );
    };

    cut_short(&imports[0], 3_000_000);
    assert!(lab.rows(&["studies", "list"]).is_empty());
    lab.out(&imports[0]);
    lab.links("dense", &[]);
    lab.cypher("MATCH ()-[r:MEASURED_IN]->() SET r.checked = true");
    let seen = || {
        let best_drug = format!("drug={}", lab.rows(&["query", "top-links"])[0]["source"]);
        let queries: [&[&str]; 3] = [&["validated-links"], &["novel-links"], &["drug-paths", &best_drug, "limit=9999"]];
        let answers = queries.map(|query| lab.out(&[&["query"], query].concat()));
        Seen { fingerprint: database.load("dense").unwrap().study.fingerprint(), answers }
    };
    let old = seen();
    cut_short(&imports[1], 700_000);
    assert!(seen() == old);
    let replacing_time = timed(&lab, &imports[1]);
    let wholes = [old, seen()];
    assert!(wholes[0].fingerprint == hashes[0] && wholes[1].fingerprint == hashes[1]);
    assert!(wholes[0].answers != wholes[1].answers);

    let mut current = 1;
    for point in 1..=7 {
        let mut child = lab.spawn(&imports[1 - current]);
        std::thread::sleep(replacing_time * point / 8);
        child.kill().unwrap();
        child.wait().unwrap();
        // Waits until the server has finished with the dead import.
        database.load("dense").unwrap();
        let now = seen();
        current = wholes.iter().position(|whole| *whole == now).unwrap_or_else(|| panic!("a mixture at point {point}"));
    }
    lab.out(&imports[0]);
    assert!(seen() == wholes[0]);
    let counts =
        ["REGULATES", "MEASURED_IN", "MEASURED_IN {checked: true}"].map(|kind| lab.count(&format!("()-[:{kind}]->()")));
    assert_eq!(counts, [120_000, 540, 540]);
    assert_mentions(&lab.said(&imports[0]), &["nothing changed"]);
    lab.out(&["studies", "delete", "dense", "--yes"]);
    assert_eq!(lab.count("(n) WHERE NOT n:Omilink"), 0);
}
