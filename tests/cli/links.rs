//! `train bayrel` on study files, and the commands that read its runs.

use crate::harness::*;
use crate::promises::{FALSE_DISCOVERY_RATE, assert_at_most};
use calamine::Reader;
use itertools::Itertools;
use omilink::internal::numeric::{Matrix, random};
use omilink::internal::simulation::Simulation;
use omilink::internal::study::{Edge, Entity, Relations, Study, View};

fn all_pairs(lab: &Lab, more: &[&str]) -> String {
    lab.out(&["export", "pairs", &lab.links("study.toml", more), "--all"])
}

#[test]
fn the_numbers_depend_on_the_seed_and_not_on_order_threads_or_shards() {
    // The second shard finds all the fits done, and so goes on to its view's modules.
    assert_reproducible("direct", 3);
    assert_reproducible("associated", 10);
}

fn assert_reproducible(links: &str, parts: usize) {
    let lab = Lab::new();
    lab.hold(&small("order").generate()).edit("study.toml", |text| format!("{text}[bayrel]\nlinks = '{links}'\n"));
    let train = |more: &[&str]| lab.out(&[&["train", "bayrel", "study.toml", "--set", "fits=2"], more].concat());
    let pairs = |folder: &str, more: &[&str]| {
        train(&[&["--out", folder], more].concat());
        lab.out(&["export", "pairs", folder, "--all"])
    };
    let expected = pairs("first", &["--threads", "3"]);
    assert_ne!(pairs("reseeded", &["--seed", "2"]), expected);

    fn reversed<'a>(items: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        let mut items = items.collect_vec();
        items[1..].reverse();
        items
    }
    lab.edit("genes.tsv", |text| {
        reversed(text.lines()).into_iter().map(|line| reversed(line.split('\t')).join("\t")).join("\n")
    });
    lab.edit("genes_prior.tsv", |text| reversed(text.lines()).join("\n"));
    assert_eq!(pairs("reordered", &["--threads", "1"]), expected);

    assert_eq!(["1/2", "2/2"].map(|shard| train(&["--out", "sharded", "--shard", shard])), ["", ""]);
    assert_mentions(&lab.error(&["export", "pairs", "sharded"]), &["no finished run"]);
    assert_mentions(
        &lab.both(&["train", "bayrel", "study.toml", "--set", "fits=2", "--out", "sharded"]).1,
        &[&format!("Resuming from {parts} finished parts")],
    );
    assert_eq!(lab.out(&["export", "pairs", "sharded", "--all"]), expected);

    let same = lab.rows(&["runs", "compare", "first", "sharded"]);
    assert_eq!(column(&same, "value"), ["1200", "0.0", "0.0", "1.0", "1.0", "1.0"]);
    assert!(number(&lab.rows(&["runs", "compare", "first", "reseeded"])[2], "value") > 0.0);
}

#[test]
fn exports_agree_with_each_other_and_with_the_cap() {
    let (lab, simulated) = (Lab::new(), small("exports").generate());
    let (id, said) = lab.hold(&simulated).both(&[
        "train",
        "bayrel",
        "study.toml",
        "--set",
        "fits=2",
        "--set",
        "links_per_feature=2",
        "--links",
        "associated",
    ]);
    let (all, kept) = (lab.rows(&["export", "pairs", id.trim(), "--all"]), lab.rows(&["export", "pairs", id.trim()]));
    assert_eq!(all.len(), 20 * 60);
    assert!(
        all.iter().tuple_windows().all(|(a, b)| number(a, "probability") >= number(b, "probability")
            && number(a, "q_value") <= number(b, "q_value"))
    );
    let passing = all.iter().filter(|row| number(row, "q_value") <= 0.05).collect_vec();
    let inferred = kept.iter().filter(|row| row["status"] == "inferred").collect_vec();
    let degrees = inferred.iter().flat_map(|row| [&row["source"], &row["target"]]).counts();
    assert_eq!(degrees.into_values().max(), Some(2));
    assert!(inferred[0] == passing[0] && inferred.iter().all(|row| passing.contains(row)));
    assert_mentions(&said, &[&format!("That left out {}", passing.len() - inferred.len())]);

    let best = &all[0];
    let explained = lab.json(&["explain", id.trim(), &best["target"].to_lowercase(), &best["source"]]);
    assert_eq!(explained["pair"][0]["probability"], number(best, "probability"));
    assert!(
        explained["pair"][0]["affinity_sd"].as_f64().unwrap() > 0.0
            && !explained["neighbours"].as_array().unwrap().is_empty()
    );
    assert_mentions(
        &lab.error(&["explain", id.trim(), "sim-drug-1", "SIMG01"]),
        &["no feature `sim-drug-1`", "did you mean"],
    );

    let graph = lab.out(&["export", "graph", id.trim()]);
    let mut reader = quick_xml::Reader::from_str(&graph);
    let events = std::iter::from_fn(|| {
        Some(reader.read_event().unwrap()).filter(|event| *event != quick_xml::events::Event::Eof)
    });
    assert_eq!(
        events.filter(|event| matches!(event, quick_xml::events::Event::End(_))).count(),
        graph.matches("</").count()
    );
    assert_eq!(graph.matches("<edge ").count(), kept.len());
}

#[test]
fn ids_stay_text_in_a_workbook() {
    let lab = Lab::new();
    lab.hold(&small("sheet").generate())
        .edit("genes.tsv", |text| text.replace("SIMG01", "SEPT2").replace("SIMG02", "=1+1").replace("SIMG03", "007"));
    let bytes = lab
        .spawn(&["export", "pairs", &lab.links("study.toml", &[]), "--all", "--format", "xlsx"])
        .wait_with_output()
        .unwrap()
        .stdout;
    let (_, sheet) = calamine::open_workbook_auto_from_rs(std::io::Cursor::new(bytes)).unwrap().worksheets().remove(0);
    for id in ["SEPT2", "=1+1", "007"] {
        assert_eq!(sheet.rows().filter(|row| row[1] == calamine::Data::String(id.into())).count(), 20);
    }
    assert!(matches!(sheet[(1, 2)], calamine::Data::Float(_)));
}

#[test]
fn three_views_with_partial_samples_and_gaps_link_in_all_or_chosen_pairs() {
    let lab = Lab::new();
    let views = vec![(Entity::Drug, 40, 5), (Entity::MicroRna, 60, 7), (Entity::Gene, 300, 25)];
    let mut simulated = Simulation { samples: 200, views, shared_modules: 5, ..Simulation::default() }.generate();
    let genes = &mut simulated.study.views[2];
    genes.values = genes.values.select_columns(&(0..150).collect_vec());
    genes.samples.truncate(150);
    simulated.study.views[0].values.update(|i, row| row.iter_mut().skip(i % 9).step_by(9).for_each(|x| *x = f32::NAN));
    let rows = parse_tsv(&all_pairs(lab.hold(&simulated), &["--links", "associated"]));
    let end = |row: &Row, side: &str| {
        let view = simulated.study.view_position(&row[&format!("{side}_view")]).unwrap();
        (view, simulated.study.views[view].feature_position(&row[side]).unwrap())
    };
    let found = rows
        .iter()
        .filter(|row| row["status"] == "inferred")
        .map(|row| [end(row, "source"), end(row, "target")])
        .collect_vec();
    assert_eq!(found.iter().map(|[a, b]| (a.0, b.0)).unique().sorted().collect_vec(), [(0, 1), (0, 2), (1, 2)]);
    assert!(found.len() > 900);
    let false_calls = found.iter().filter(|&&ends| !simulated.is_link(ends)).count();
    // One wrong module member is wrong with every partner, so a source counts once.
    let sources = found.iter().map(|[source, _]| source).unique().count();
    assert_at_most(false_calls as f64 / found.len() as f64, FALSE_DISCOVERY_RATE, sources);
    let shared = simulated.study.views[0].shared_samples(&simulated.study.views[2]).len() as f64;
    assert!(
        rows.iter()
            .filter(|row| row["source_view"] == "drugs" && row["target_view"] == "genes")
            .all(|row| number(row, "samples") < shared)
    );
    assert_eq!(parse_tsv(&all_pairs(&lab, &["--between", "genes,mirna"])).len(), 60 * 300);
}

#[test]
fn constant_rows_and_outliers_give_finite_numbers_and_no_link() {
    let (lab, mut simulated) =
        (Lab::new(), Simulation { shared_modules: 0, direct_links: 0, ..small("outliers") }.generate());
    for view in &mut simulated.study.views {
        view.values.update(|i, row| {
            row[4] = 0.0;
            row[3] = if i % 5 == 0 { 1e9 } else { row[3] };
            if i < 2 {
                row.fill(5.0 * i as f32);
                row[0] = 5.0;
            }
        });
    }
    lab.hold(&simulated);
    for links in ["direct", "associated"] {
        let (id, said) = lab.both(&["train", "bayrel", "study.toml", "--set", "fits=1", "--links", links]);
        assert_mentions(&said, &["No pair of the 1200 passes", "The best pair is", "constant features"]);
        let rows = lab.rows(&["export", "pairs", id.trim(), "--all"]);
        let numbers = ["probability", "q_value", "affinity", "correlation", "specific_correlation_low", "p_value"];
        assert!(rows.iter().cartesian_product(numbers).all(|(row, name)| number(row, name).is_finite()));
    }
}

#[test]
fn learning_from_known_links_ranks_hidden_ones_and_confirms_none_of_its_own() {
    // Links that follow the priors' modules and have nothing to do with the measurements.
    let (lab, simulated) = (
        Lab::new(),
        Simulation { shared_modules: 0, private_modules: 4, direct_links: 0, ..small("taught") }.generate(),
    );
    let pairs = (0..20)
        .cartesian_product(0..48)
        .filter(|(drug, gene)| drug / 5 == gene / 12)
        .map(|(drug, gene)| format!("sim-drug-{:02}\tSIMG{:02}\n", drug + 1, gene + 1));
    let (pairs, order) = (pairs.collect_vec(), random::permutation(240, &mut random::stream(1, "test", 0)));
    lab.hold(&simulated)
        .write("all.tsv", pairs.concat())
        .write("given.tsv", order[..160].iter().map(|&k| &pairs[k]).join(""));
    lab.edit("study.toml", |text| text + "[known.all]\nbetween = ['drugs', 'genes']\nfile = 'all.tsv'\n");
    let run = lab.links("study.toml", &["--learn-from", "given.tsv"]);
    let found = lab.json(&["evaluate", &run]);
    assert_eq!(found["known"][0], serde_json::json!({"known": "all", "scored": 80, "learned_from": 160}));
    assert!(
        found["recovery"][1]["ranking"] == "affinity" && found["recovery"][1]["ap"].as_f64().unwrap() > 0.9,
        "{found}"
    );
    assert_eq!(lab.json(&["runs", "show", &run])["settings"]["learn_from"], "given.tsv");
    assert_eq!(
        lab.json(&["evaluate", &lab.links("study.toml", &["--learn-from", "all"])])["recovery"],
        serde_json::json!([])
    );
}

#[test]
fn what_cannot_work_is_refused_before_training() {
    let lab = Lab::new();
    lab.hold(&small("refused").generate()).write("taken/links.tsv", "mine").links("study.toml", &["--out", "run"]);
    let refusal = |more: &[&str]| {
        let output = lab.spawn(&[&["train", "bayrel", "study.toml"], more].concat()).wait_with_output().unwrap();
        assert!(!String::from_utf8_lossy(&output.stderr).contains("] fits"));
        failed(output)
    };
    assert_mentions(&refusal(&["--out", "study.toml/run"]), &["cannot create"]);
    assert_mentions(&refusal(&["--out", "taken"]), &["links.tsv", "overwritten"]);
    assert_mentions(&refusal(&["--out", "run", "--seed", "9"]), &["already holds the run"]);
    assert_mentions(&refusal(&["--covariates", "respones"]), &["did you mean `response`"]);
    assert_mentions(&refusal(&["--between", "drugs,gene"]), &["did you mean `genes`"]);
    assert_mentions(&refusal(&["--learn-from", "nothing"]), &["simulated_drugs"]);
    assert_mentions(&refusal(&["--fdr", "5"]), &["between 0 and 1"]);
    assert_mentions(&refusal(&["--links", "associated", "--expected", "simulated_drugs"]), &["concern direct links"]);
    if !tch::Cuda::is_available() {
        assert_mentions(&refusal(&["--device", "cuda"]), &["no CUDA GPU"]);
    }
    assert_eq!(lab.read("taken/links.tsv"), "mine");
}

#[test]
fn tree_ensembles_recover_a_simulated_network_with_its_signs() {
    let rng = &mut random::stream(1, "test", 0);
    let mut values = random::normal_matrix(40, 150, rng);
    let planted = (10..40)
        .map(|target| Edge { source: target % 10, target, weight: 1.0, sign: if target % 3 == 0 { -1 } else { 1 } })
        .collect_vec();
    values = Matrix::from_fn(40, 150, |i, s| {
        values[(i, s)]
            + i.checked_sub(10).map_or(0.0, |e| 1.5 * f32::from(planted[e].sign) * values[(i % 10, s)].tanh())
    });
    let (features, samples) =
        ((10..50).map(|i| format!("G{i}")).collect_vec(), (100..250).map(|s| format!("s{s}")).collect_vec());
    let view = View { name: "genes".into(), entity: Entity::Gene, features, samples, values, ..View::default() };
    let lab = Lab::new();
    lab.write("regulators.txt", view.features[..10].join("\n"));
    lab.hold(&omilink::internal::simulation::Simulated {
        study: Study { name: "grn".into(), views: vec![view], ..Study::default() },
        ..Default::default()
    });
    lab.edit("study.toml", |text| text.replace("samples = \"samples.tsv\"", ""));
    lab.write("grn.tsv", lab.out(&["prior", "grn", "study.toml", "--regulators", "regulators.txt", "--top-k", "1"]));
    lab.edit("study.toml", |text| text + "priors = [{ kind = 'regulation', file = 'grn.tsv', derived = true }]");
    let Relations::Regulation(found) = &lab.study().views[0].priors[0].relations else { panic!() };
    assert!(planted.iter().all(|edge| found.iter().any(|other| Edge { weight: 1.0, ..*other } == *edge)));
}

#[test]
fn every_command_has_an_example_and_a_closed_pipe_is_no_error() {
    let lab = Lab::new();
    let mut pending = vec![Vec::<String>::new()];
    while let Some(words) = pending.pop() {
        let help = lab.out(&words.iter().map(String::as_str).chain(["-h"]).collect_vec());
        assert!(
            help.contains("Example")
                && help.rsplit("Example").next().unwrap().contains(&format!("omilink {}", words.join(" "))),
            "{words:?}"
        );
        let listed = help
            .lines()
            .skip_while(|line| *line != "Commands:")
            .skip(1)
            .map_while(|line| line.split_whitespace().next());
        pending.extend(listed.filter(|name| *name != "help").map(|name| [&words[..], &[name.to_owned()]].concat()));
    }
    let mut child = lab.spawn(&["completions", "bash"]);
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}
