//! A run's links in another cohort.

use super::*;
use crate::promises::{SIGNIFICANCE_LEVEL, assert_at_most};

/// The partners at random with which each link's `chance` is measured.
const DECOYS: usize = 100;

#[test]
fn replication_tells_the_four_outcomes_apart_and_is_kept() {
    let lab = Lab::with_database();
    let mut first = planted(1, 5);
    first.study.name = "discovery".into();
    lab.hold(&first).out(&["import", "study.toml"]);
    let run = lab.links("discovery", &[]);

    // In the second cohort the fifth class has no link, the first gene is upside down, and two drugs are renamed.
    let mut second = planted(2, 4);
    second.study.name = "validation".into();
    second.study.known.clear();
    second.study.views[1].values.row_mut(0).iter_mut().for_each(|x| *x = -*x);
    second.study.views[0].features[4] = "Navitoclax".into();
    second.study.views[0].features[5] = "Venetoclax".into();
    second.study.views[1].name = "mrna".into();
    second.study.views.reverse();
    lab.hold(&second).write("aliases.tsv", "ours\ttheirs\nsim-drugs-0004\tNavitoclax\n");
    let (table, said) = lab.both(&["replicate", &run, "study.toml", "--aliases", "aliases.tsv"]);
    let rows = parse_tsv(&table);
    assert_eq!(pairs(&rows), pairs(&lab.rows(&["export", "pairs", &run, "--inferred"])));
    let drugs = |outcome: &str| -> BTreeSet<usize> {
        with(&rows, "outcome", outcome).map(|row| row["source"][10..].parse().unwrap()).collect()
    };
    assert_eq!(drugs("contradicted").range(..4).count(), 4);
    assert_eq!(drugs("not measured"), [5].into());
    assert_eq!(drugs("replicated").range(4..16).count(), 11);
    assert!(drugs("undecided").range(16..20).count() >= 3);
    assert_mentions(&said, &["Chance gives", "contradicted: sim-drugs-000", "sim-drugs-0005"]);
    assert!(!said.contains("no independent test"), "the ids are the same, but not the samples");
    let chances = rows.iter().filter(|row| !row["chance"].is_empty()).map(|row| number(row, "chance")).collect_vec();
    let chance = chances.iter().sum::<f64>() / chances.len() as f64;
    assert_at_most(chance, SIGNIFICANCE_LEVEL, DECOYS * chances.len());
    assert!(chance >= 0.02, "the test is too cautious: {chance}");

    let kept = || lab.rows(&["query", "replication", "study=discovery"]);
    lab.out(&["replicate", &run, "study.toml", "--aliases", "aliases.tsv"]);
    assert_eq!(column(&kept(), "outcome"), column(&rows, "outcome"));
    assert_mentions(
        &std::fs::read_to_string(lab.out(&["report", &run]).trim()).unwrap(),
        &["Replication in validation"],
    );

    // A link with the opposite sign in the other study's run is no replication.
    lab.out(&["import", "study.toml"]);
    lab.links("validation", &[]);
    let ask = |signs: &str| lab.rows(&["query", "replicated-links", "study=discovery", "other=validation", signs]);
    assert_eq!(ask("signs=same").len(), 10);
    assert_eq!(column(&ask("signs=opposite"), "target"), ["sim-genes-0000"; 4]);

    lab.out(&["runs", "delete", &run, "--yes"]);
    assert_eq!(lab.count("()-[:RETESTED {study: 'discovery'}]->()"), 0);
}

#[test]
fn associations_replicate_far_above_chance_and_shuffled_samples_do_not() {
    let lab = Lab::new();
    let mut simulated = omilink::internal::simulation::Simulation { samples: 200, ..small("halved") }.generate();
    Halves::default().divide(&mut simulated.study);
    let run = lab.hold(&simulated).links("study.toml", &["--links", "associated", "--where", "group=a"]);
    let other_half = ["replicate", &run, "study.toml", "--where", "group=b"];
    assert!(!lab.said(&other_half).contains("Warning"));
    let share = |lab: &Lab| {
        let rows = lab.rows(&other_half);
        with(&rows, "outcome", "replicated").count() as f64 / rows.len() as f64
    };
    let replicated = share(&lab);
    assert!(replicated > 0.6, "{replicated}");
    shuffle(&mut simulated.study, 0, 0);
    // A drug's partners lie in one module and replicate together, so a drug counts once.
    let links = lab.rows(&["export", "pairs", &run, "--inferred"]);
    let drugs = column(&links, "source").into_iter().unique().count();
    assert_at_most(share(lab.hold(&simulated)), SIGNIFICANCE_LEVEL, drugs);
}
