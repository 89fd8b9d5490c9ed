//! The saved queries of predictions, against the exports.

use super::screens::{screen, train};
use super::*;

/// With ids of its own, since other tests' known links would count too.
fn import(mut simulated: Simulated) -> Lab {
    let lab = Lab::with_database();
    let prefix = simulated.study.name.clone();
    simulated.study.views.iter_mut().flat_map(|view| &mut view.features).for_each(|id| id.insert_str(0, &prefix));
    lab.hold(&simulated).out(&["import", "study.toml"]);
    lab
}

#[test]
fn classes_have_their_own_drivers_and_samples() {
    let lab = import(cohort("graded"));
    let run = lab.predictions("graded", "grade", &["--folds", "2"]);
    let ask = |name: &str, more: &[&str]| lab.rows(&[&["query", name, "study=graded"], more].concat());
    let exported = lab.rows(&["export", "predictions", &run]);
    let likeliest = |class: &str| {
        let name = format!("p_{class}");
        let sorted = exported.iter().sorted_by(|a, b| number(b, &name).total_cmp(&number(a, &name)));
        sorted.map(|row| row["sample"].as_str()).collect_vec()
    };
    assert_eq!(column(&ask("risky-samples", &["class=2", "limit=20"]), "sample"), likeliest("2")[..20]);
    let in_turn = ask("risky-samples", &["limit=3"]);
    assert_eq!(column(&in_turn, "sample"), ["0", "1", "2"].map(|class| likeliest(class)[0]));
    assert_eq!(column(&in_turn, "class"), ["0", "1", "2"]);

    for (class, effect) in [("class=0", "lowers the probability of 0"), ("class=2", "raises the probability of 2")] {
        let top = ask("drivers", &[class, "limit=2"]);
        assert_eq!(top.iter().find(|row| row["feature"] == "gradedSIMG007").unwrap()["effect"], effect);
    }
    let evaluated = lab.json(&["evaluate", &run]);
    let features = evaluated["drivers"].as_array().unwrap().iter().map(|row| row["feature"].as_str().unwrap());
    assert_eq!(column(&ask("drivers", &["limit=20"]), "feature"), features.collect_vec());
    assert_eq!(column(&ask("drivers", &["view=mirna", "limit=3"]), "view"), ["mirna"; 3]);

    let sample = &exported[5]["sample"];
    let explained = lab.json(&["predict", &run, "--explain", sample]);
    let features = explained["features"].as_array().unwrap().iter().map(|row| row["feature"].as_str().unwrap());
    assert_eq!(column(&ask("sample-features", &[&format!("sample={sample}")]), "feature"), features.collect_vec());
}

#[test]
fn a_screen_answers_which_drugs_and_which_links() {
    let lab = import(screen("dosed"));
    let run = train(&lab, "dosed", &["--folds", "2"]);
    let ask = |name: &str, more: &[&str]| lab.rows(&[&["query", name, "study=dosed"], more].concat());
    assert_eq!(column(&ask("predictable-drugs", &[]), "predictable"), [["true"; 10], ["false"; 10]].concat());

    let exported = lab.rows(&["export", "predictions", &run]);
    let sample = &exported.last().unwrap()["sample"];
    let of_sample = exported.iter().filter(|row| row["sample"] == *sample && row["predictable"] == "true");
    let lowest_first = of_sample.sorted_by(|a, b| number(a, "standard_score").total_cmp(&number(b, "standard_score")));
    let mut expected = lowest_first.map(|row| row["target"].as_str()).collect_vec();
    let sample = format!("sample={sample}");
    assert_eq!(column(&ask("sample-drugs", &[&sample]), "drug"), expected);
    expected.reverse();
    assert_eq!(column(&ask("sample-drugs", &[&sample, "sensitive=high"]), "drug"), expected);

    let drug = format!("drug={}", exported[1]["target"]);
    let top = || ask("prediction-links", &[&drug]).remove(0);
    assert_eq!([&top()["driver"], &top()["link"]], ["dosedSIMG011", ""]);
    lab.links("dosed", &["--between", "drugs,genes"]);
    assert_eq!(top()["link"], "inferred");

    lab.out(&["publish", &run]);
    assert_eq!(lab.count(&format!("()-[:PREDICTED]->(:Run {{id: '{run}'}})")), SAMPLES as u64 + 20);
    lab.out(&["runs", "delete", &run, "--yes"]);
    assert_eq!(lab.count(&format!("(:Run {{id: '{run}'}})")), 0);
}

#[test]
fn one_id_in_two_views_is_two_drivers() {
    let mut simulated = cohort("twice");
    let mut copies = simulated.study.views[1].clone();
    copies.name = "cnv".into();
    let mut rng = random::stream(1, "copies", 0);
    copies.values = omilink::internal::numeric::Matrix::from_fn(150, SAMPLES, |gene, s| {
        random::normal(&mut rng) + if gene == 6 { copies.values[(gene, s)] } else { 0.0 }
    });
    simulated.study.views.push(copies);
    let lab = import(simulated);
    lab.predictions("twice", "level", &["--folds", "2"]);
    lab.links("twice", &["--between", "genes,cnv"]);
    let ask = |name: &str, more: &[&str]| lab.rows(&[&["query", name, "study=twice"], more].concat());
    let drivers = ask("drivers", &[]).into_iter().filter(|row| row["feature"] == "twiceSIMG007").collect_vec();
    assert_eq!(column(&drivers, "view"), ["genes", "cnv"]);
    for (view, partner_view) in [("genes", "cnv"), ("cnv", "genes")] {
        let links = ask("driver-links", &[&format!("view={view}")]);
        let own = links.into_iter().filter(|row| row["driver"] == "twiceSIMG007" && row["partner"] == row["driver"]);
        assert_eq!(column(&own.collect_vec(), "partner_view"), [partner_view]);
    }
}

#[test]
fn a_logged_screen_has_the_same_bounds_and_scores_in_the_graph_as_in_its_export() {
    let lab = Lab::with_database();
    let mut simulated = screens::screen("raw-screen");
    let drugs = &mut simulated.study.views[0].values;
    drugs.update(|drug, row| row.iter_mut().filter(|_| drug % 2 == 0).for_each(|x| *x = (2.0 * *x - 10.0).exp()));
    lab.hold(&simulated).out(&["import", "study.toml"]);
    let run = screens::train(&lab, "raw-screen", &["--folds", "2"]);
    let exported = lab.rows(&["export", "predictions", &run]);
    let found = lab.rows(&["query", "sample-drugs", "study=raw-screen", &format!("sample={}", exported[0]["sample"])]);
    assert_eq!(found.len(), 10);
    for row in &found {
        let same = exported.iter().find(|other| other["target"] == row["drug"]).unwrap();
        for name in ["prediction", "low", "high", "standard_score"] {
            let expected = number(same, name);
            assert!((number(row, name) - expected).abs() < 1e-3 * expected.abs().max(1.0), "{name}: {row:?}");
        }
    }
}
