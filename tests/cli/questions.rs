//! The questions that follow a first list of links: shortlists, subgroups, contrasts, replication and gene sets.

use crate::harness::*;
use crate::planting::{Halves, Planting};
use crate::statistics::shuffle;
use itertools::Itertools;
use omilink::internal::numeric::random;
use omilink::internal::simulation::Simulated;
use omilink::internal::study::Study;
use parquet::file::reader::{FileReader, SerializedFileReader};
use std::collections::BTreeSet;

fn pairs<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Vec<[&'a str; 2]> {
    rows.into_iter().map(|row| [row["source"].as_str(), &row["target"]]).collect()
}

fn with<'a>(rows: &'a [Row], name: &'a str, value: &'a str) -> impl Iterator<Item = &'a Row> {
    rows.iter().filter(move |row| row[name] == value)
}

/// 40 drugs and 150 genes, of which so many classes of four drugs follow one gene each.
fn planted(seed: u64, linked_classes: usize) -> Simulated {
    Planting { seed, drugs: 40, genes: 150, linked_classes, slopes: 0.5..0.7, ..Planting::default() }.generate()
}

fn rename(study: &mut Study, view: usize, ids: &[&str]) {
    study.views[view].features.iter_mut().zip(ids).for_each(|(feature, id)| *feature = (*id).into());
}

#[test]
fn tables_and_graphml_take_the_same_filters() {
    let lab = Lab::new();
    let run = lab.hold(&small("sifted").generate()).links("study.toml", &["--links", "associated"]);
    let kept = lab.rows(&["export", "pairs", &run]);
    let sifted = |flags: &[&str]| {
        let rows = lab.rows(&[&["export", "pairs", &run], flags].concat());
        let graph = lab.out(&[&["export", "graph", &run], flags].concat());
        let edges = graph.lines().filter(|line| line.starts_with("<edge")).map(|line| line.split('"').collect_vec());
        assert_eq!(edges.map(|parts| [parts[1], parts[3]]).collect_vec(), pairs(&rows));
        assert_eq!(graph.matches("<node ").count(), pairs(&rows).concat().into_iter().unique().count());
        assert!(!rows.is_empty() && rows.len() < kept.len(), "{flags:?}");
        rows
    };
    let check = |flags: &[&str], wanted: &dyn Fn(&&Row) -> bool| {
        assert_eq!(pairs(&sifted(flags)), pairs(kept.iter().filter(wanted)), "{flags:?}");
    };
    check(&["--feature", "SIM-drug-0?", "--feature", "genes:*60"], &|row| {
        row["source"].starts_with("sim-drug-0") || row["target"].ends_with("60")
    });
    check(&["--sign", "negative", "--view", "genes"], &|row| number(row, "correlation") < 0.0);
    check(&["--known"], &|row| !row["known"].is_empty());
    check(&["--novel", "--inferred"], &|row| row["known"].is_empty() && row["status"] == "inferred");
    assert_eq!(sifted(&["--top", "7"]), kept[..7]);
    let spread = sifted(&["--per-feature", "2", "--top", "20"]);
    assert_eq!(pairs(&spread).concat().into_iter().counts().into_values().max(), Some(2));
    assert!(spread.len() == 20 && spread[0] == kept[0]);
    assert_eq!(lab.rows(&["export", "pairs", &run, "--all", "--feature", "sim-drug-03"]).len(), 60);

    assert_mentions(&lab.error(&["export", "graph", &run, "--feature", "drug-0*"]), &["matches", "`sim-drug-01`"]);
    assert_mentions(&lab.error(&["export", "pairs", &run, "--view", "gene"]), &["did you mean `genes`"]);
    assert_mentions(&lab.both(&["export", "pairs", &run, "--same-feature"]).1, &["No rows", "--all"]);
}

#[test]
fn parquet_holds_the_same_rows_with_types_even_in_empty_columns() {
    let lab = Lab::new();
    let run = lab.hold(&small("typed").generate()).links("study.toml", &["--links", "associated"]);
    let read = |args: &[&str]| {
        let output = lab.spawn(&[args, &["--format", "parquet"]].concat()).wait_with_output().unwrap();
        SerializedFileReader::new(bytes::Bytes::from(output.stdout)).unwrap()
    };
    for what in ["pairs", "modules"] {
        let file = read(&["export", what, &run]);
        let rows = file.get_row_iter(None).unwrap().map(Result::unwrap);
        for (row, expected) in rows.zip_eq(lab.rows(&["export", what, &run])) {
            for (name, field) in row.get_column_iter() {
                match field {
                    parquet::record::Field::Str(text) => assert_eq!(*text, expected[name]),
                    parquet::record::Field::Double(value) => assert_eq!(*value, number(&expected, name), "{name}"),
                    parquet::record::Field::Null => assert_eq!(expected[name], ""),
                    other => assert_eq!(other.to_string(), expected[name]),
                }
            }
        }
    }
    let empty = read(&["export", "pairs", &run, "--same-feature"]);
    let schema = empty.metadata().file_metadata().schema_descr();
    let signal = schema.columns().iter().find(|column| column.name() == "signal").unwrap();
    assert_eq!(signal.physical_type(), parquet::basic::Type::INT64);
}

#[test]
fn graphml_is_well_formed_and_its_nodes_distinct_for_any_ids() {
    let mut simulated = small("odd").generate();
    rename(&mut simulated.study, 0, &["a", "a (genes)", "b\u{1}c", "b\u{2}c", "<&>\u{FFFF}"]);
    rename(&mut simulated.study, 1, &["a"]);
    let lab = Lab::new();
    let graph = lab.out(&["export", "graph", &lab.hold(&simulated).links("study.toml", &["--links", "associated"])]);
    assert!(!graph.contains(|c: char| c == '\u{FFFF}' || c.is_control() && c != '\n'));
    let mut reader = quick_xml::Reader::from_str(&graph);
    while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
    let ids = graph.lines().filter_map(|line| line.strip_prefix("<node id=\"")?.split('"').next()).collect_vec();
    assert!(ids.len() == 80 && ids.iter().all_unique(), "{ids:?}");
}

#[test]
fn features_are_found_as_people_write_them_and_rows_say_which() {
    let lab = Lab::with_database();
    let variants = ["ACGT".repeat(30) + "A", "ACGT".repeat(30) + "C"];
    let mut simulated = small("spelt").generate();
    rename(&mut simulated.study, 0, &["Nutlin-3a (-)", "Camptothecin", "MK-1775", "MK-2206"]);
    rename(&mut simulated.study, 1, &["hsa-mir-200c", "BCL2-AS1", &variants[0], &variants[1]]);
    lab.hold(&simulated)
        .write("names.tsv", format!("id\tname\n{}\tPseudomonas\n{}\tPseudomonas\n", variants[0], variants[1]));
    lab.edit("study.toml", |text| text.replace("[views.genes]", "[views.genes]\nnames = 'names.tsv'"));
    lab.out(&["import", "study.toml"]);
    let run = lab.links("spelt", &["--links", "associated"]);
    let ask = |feature: &str| lab.rows(&["query", "partners", "study=spelt", &format!("feature={feature}")]);
    for (given, id) in [("nutlin", "Nutlin-3a (-)"), ("camptothecin", "Camptothecin"), ("mk1775", "MK-1775")] {
        assert_eq!(ask(given)[0]["feature"], id);
        assert_eq!(lab.json(&["explain", &run, "hsa-miR-200c-3p", given])["pair"][0]["source"], id);
    }
    assert_eq!(ask("hsa-miR-200c-3p")[0]["feature"], "hsa-mir-200c");
    assert_mentions(&lab.error(&["query", "partners", "study=spelt", "feature=mk"]), &["`MK-1775`, `MK-2206`"]);
    assert_mentions(&lab.error(&["explain", &run, "nutlin", "BCL2"]), &["did you mean `BCL2-AS1`"]);

    assert_eq!(column(&ask("Pseudomonas"), "feature").into_iter().unique().sorted().collect_vec(), variants);
    let (table, said) = lab.both(&["query", "partners", "study=spelt", "feature=Pseudomonas", "--format", "table"]);
    assert_mentions(&said, &["covers 2 features"]);
    let short = table.split_whitespace().filter(|word| word.starts_with("ACGTACGT")).unique().collect_vec();
    assert!(short.len() == 2 && short.iter().all(|id| id.len() < 20), "{table}");
    assert!(column(&ask(short[0]), "feature").iter().all_equal());

    let of_mechanism =
        |name: &str| lab.rows(&["query", "mechanism-genes", "study=spelt", &format!("mechanism={name}")]);
    assert!(!of_mechanism("Simulated-Mechanism-2").is_empty());
    assert_mentions(&lab.both(&["query", "signals", "study=spelt"]).1, &["No rows.", "associations has no signals"]);
}

#[test]
fn one_gene_in_two_views_is_marked_and_told_apart() {
    let mut simulated = planted(1, 3);
    let study = &mut simulated.study;
    study.name = "twice".into();
    study.views.iter_mut().flat_map(|view| &mut view.features).for_each(|id| id.insert_str(0, "twice-"));
    let mut copies = study.views[1].clone();
    copies.name = "cnv".into();
    let rng = &mut random::stream(1, "copies", 0);
    // The first twenty genes follow their own copy number.
    copies.values = omilink::internal::numeric::Matrix::from_fn(150, 300, |gene, s| {
        random::normal(rng) + if gene < 20 { 0.7 * study.views[1].values[(gene, s)] } else { 0.0 }
    });
    study.views.push(copies);
    let lab = Lab::with_database();
    lab.hold(&simulated).out(&["import", "study.toml"]);
    let (run, said) = lab.both(&["train", "bayrel", "twice", "--set", "fits=1"]);
    assert_mentions(&said, &["Of the 150 features that genes and cnv both have, 20 find themselves"]);
    let links = lab.rows(&["export", "pairs", run.trim()]);
    assert!(links.iter().all(|row| (row["same_feature"] == "true") == (row["source"] == row["target"])));
    let same = lab.rows(&["export", "pairs", run.trim(), "--same-feature", "--inferred"]);
    assert_eq!(pairs(&lab.rows(&["query", "same-feature-links", "study=twice"])), pairs(&same));

    let gene = "twice-sim-genes-0001";
    for view in ["genes", "cnv"] {
        let exported = lab.rows(&["export", "pairs", run.trim(), "--feature", &format!("{view}:{gene}")]);
        let asked =
            lab.rows(&["query", "partners", "study=twice", &format!("feature={gene}"), &format!("view={view}")]);
        assert_eq!(column(&asked, "probability"), column(&exported, "probability"));
        assert_eq!(with(&asked, "partner", gene).count(), 1);
    }
    // The known links are those of drugs and genes, and say nothing of copy number.
    let validated = lab.rows(&["query", "validated-links", "study=twice"]);
    assert!(validated.len() == 12 && validated.iter().all(|row| row["target_view"] == "genes"));
}

#[test]
fn a_subgroup_gives_the_numbers_of_a_study_that_has_no_other_samples() {
    let lab = Lab::with_database();
    let mut simulated = small("part").generate();
    let ages = (0..80).map(|s| if s == 5 { serde_json::Value::Null } else { s.into() });
    simulated.study.samples.columns.insert("age".into(), ages.collect());
    simulated.study.samples.columns.insert("kind".into(), (0..80).map(|s| ["x", "y", "z"][s % 3].into()).collect());
    simulated.study.views[1].priors.clear();
    lab.hold(&simulated).out(&["import", "study.toml"]);
    let flags = ["--where", "kind=X,z", "--where", "age<70"];
    let run = lab.links("part", &flags);
    assert_eq!(lab.links("study.toml", &flags), run);
    let shown = lab.json(&["runs", "show", &run]);
    assert_eq!(shown["settings"]["where"], serde_json::json!(["age<70", "kind=X,z"]));
    assert_eq!(shown["study_changed"], false);
    assert_mentions(shown["summary"][0].as_str().unwrap(), &["46 of the 80 samples"]);
    assert_mentions(&lab.both(&["query", "top-links", "study=part"]).1, &["where age<70 and kind=X,z"]);
    let predicted = lab.predictions("study.toml", "response", &[&flags[..], &["--folds", "2"]].concat());
    assert_eq!(lab.rows(&["export", "predictions", &predicted]).len(), 46);

    let train = |condition: &str| lab.error(&["train", "bayrel", "study.toml", "--where", condition]);
    assert_mentions(&train("kind=w"), &["`w`", "x, y, z"]);
    assert_mentions(&train("kind>1"), &["holds no numbers"]);
    assert_mentions(&train("age>100"), &["no measured sample has age>100"]);
    assert_mentions(&train("age<2"), &["with 2 of the 80 samples", "too few"]);
    assert_mentions(&train("kind"), &["COLUMN=VALUE"]);

    let kept = (0..80).filter(|&s| s < 70 && s != 5 && s % 3 != 1).collect_vec();
    for view in &mut simulated.study.views {
        view.samples = kept.iter().map(|&s| view.samples[s].clone()).collect();
        view.values = view.values.select_columns(&kept);
    }
    let by_hand = lab.hold(&simulated).links("study.toml", &[]);
    assert_eq!(lab.rows(&["export", "pairs", &by_hand]), lab.rows(&["export", "pairs", &run]));
}

fn contrasted(lab: &Lab, halves: &Halves) -> (Study, String) {
    let mut simulated =
        Planting { seed: halves.seed, samples: 500, drugs: 40, genes: 150, linked_classes: 0, ..Planting::default() }
            .generate();
    halves.apply(&mut simulated.study);
    let run = lab.hold(&simulated).out(&["contrast", "study.toml", "--by", "group", "a", "b"]);
    (simulated.study, run.trim().into())
}

#[test]
fn a_contrast_finds_the_links_of_one_group_and_not_those_of_both() {
    let lab = Lab::with_database();
    let (study, run) = contrasted(&lab, &Halves { seed: 1, in_one: 10, in_both: 10, shift: 1.0, ..Halves::default() });
    let found = lab.rows(&["export", "pairs", &run, "--inferred"]);
    assert!(with(&found, "known", "planted").count() >= 9 && with(&found, "known", "").count() <= 1, "{found:?}");
    let best = &found[0];
    assert!(best["links"] == "differential" && number(best, "q_value") < 0.001);
    assert!(number(best, "specific_correlation") * number(best, "correlation_a") > 0.0);

    // Each group's correlation is that of a run on it alone.
    let alone = lab.links("study.toml", &["--where", "group=b"]);
    let explained = lab.json(&["explain", &alone, &best["source"], &best["target"]]);
    assert!((explained["pair"][0]["correlation"].as_f64().unwrap() - number(best, "correlation_b")).abs() < 1e-4);
    let turned = lab.out(&["contrast", "study.toml", "--by", "group", "b", "a"]);
    let turned = &lab.rows(&["export", "pairs", turned.trim()])[0];
    assert!((number(turned, "specific_correlation") + number(best, "specific_correlation")).abs() < 0.01);
    assert_eq!(lab.rows(&["export", "pairs", &run, "--all"]).len(), study.views[0].features.len() * 150);
    assert_mentions(&lab.out(&["explain", &run, &best["source"], &best["target"]]), &["linked differently"]);
    let again = lab.rows(&["replicate", &run, "study.toml"]);
    assert_eq!(with(&again, "outcome", "replicated").count(), found.len());

    // A contrast does not become the study's latest run of links.
    lab.out(&["publish", &run]);
    assert_eq!(pairs(&lab.rows(&["query", "differential-links", "study=planted"])), pairs(&found));
    assert!(lab.rows(&["query", "top-links", "study=planted"]).is_empty());

    let by = |first: &str, second: &str| lab.error(&["contrast", "study.toml", "--by", "group", first, second]);
    assert_mentions(&by("a", "a,b"), &["samples in common"]);
    assert_mentions(&by("a", "c"), &["`c`", "a, b"]);
}

#[test]
fn groups_that_differ_only_in_level_or_spread_have_no_differential_link() {
    let designs = [(0.0, 0.0), (3.0, 0.0), (0.0, 1.5)].into_iter().cartesian_product(0..3).zip(1..);
    let with_any = designs.filter(|&(((stretch, noise), _), seed)| {
        let lab = Lab::new();
        let (_, run) = contrasted(&lab, &Halves { seed, in_one: 0, in_both: 20, shift: 1.0, stretch, noise });
        !lab.rows(&["export", "pairs", &run, "--inferred"]).is_empty()
    });
    assert!(with_any.count() <= 1);
}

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
    assert_mentions(&said, &["Chance gives", "contradicted: sim-drugs-000", "sim-drugs-0005", "no independent test"]);
    let chances = rows.iter().filter(|row| !row["chance"].is_empty()).map(|row| number(row, "chance")).collect_vec();
    assert!((0.02..0.08).contains(&(chances.iter().sum::<f64>() / chances.len() as f64)));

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
    let share = |lab: &Lab| {
        let (table, said) = lab.both(&["replicate", &run, "study.toml", "--where", "group=b"]);
        assert!(!said.contains("Warning"));
        let rows = parse_tsv(&table);
        with(&rows, "outcome", "replicated").count() as f64 / rows.len() as f64
    };
    let replicated = share(&lab);
    assert!(replicated > 0.6, "{replicated}");
    shuffle(&mut simulated.study, 0, 0);
    assert!(share(lab.hold(&simulated)) < 0.2);
}

/// Ten sets of fifteen genes. The first drug falls with each gene of the second set, a little.
fn with_a_pathway(lab: &Lab, seed: u64) -> Simulated {
    let mut simulated = planted(seed, 0);
    let [drugs, genes] = &mut simulated.study.views[..] else { panic!() };
    for gene in 15..30 {
        drugs.values.row_mut(0).iter_mut().zip(genes.values.row(gene)).for_each(|(y, x)| *y -= 0.15 * x);
    }
    let lines =
        genes.features.chunks(15).zip(1..).map(|(ids, set)| format!("set {set}\t\t{}\tunmeasured\n", ids.join("\t")));
    lab.write("sets.gmt", lines.collect::<String>() + "tiny\t\tsim-genes-0001\n");
    simulated
}

#[test]
fn enrichment_finds_a_planted_set_with_its_sign_and_none_in_shuffled_samples() {
    let lab = Lab::new();
    let mut simulated = with_a_pathway(&lab, 1);
    let ask = |run: &str, drug: &str| lab.rows(&["enrich", run, "--sets", "sets.gmt", "--feature", drug]);
    let run = lab.hold(&simulated).links("study.toml", &[]);
    let rows = ask(&run, "sim-drugs-0000");
    let best = ["set", "sign", "level", "measured"].map(|name| rows[0][name].as_str());
    assert_eq!(best, ["set 2", "negative", "specific", "15"]);
    assert!(rows.len() == 10 && with(&rows, "level", "specific").count() == 1);
    assert_mentions(&std::fs::read_to_string(lab.out(&["report", &run]).trim()).unwrap(), &["set 2 (falls)"]);

    let error = |more: &[&str]| lab.error(&[&["enrich", &run, "--sets"], more].concat());
    assert_mentions(&error(&["sets.gmt", "--feature", "sim-genes-0001"]), &["features of genes"]);
    assert_mentions(&error(&["sets.gmt", "--module", "999"]), &["no module 999"]);
    lab.write("mouse.gmt", "p53\t\tTrp53\tMdm2\n").write("empty.gmt", "a name alone\n");
    assert_mentions(&error(&["mouse.gmt"]), &["Trp53", "sim-genes-0000"]);
    assert_mentions(&error(&["empty.gmt"]), &["holds no sets"]);

    shuffle(&mut simulated.study, 0, 0);
    let run = lab.hold(&simulated).links("study.toml", &[]);
    let with_any = simulated.study.views[0].features[..20].iter().filter(|drug| ask(&run, drug)[0]["level"] != "none");
    assert!(with_any.count() <= 2);
}

#[test]
fn a_module_is_enriched_for_its_members_and_for_those_of_the_module_that_it_goes_with() {
    let lab = Lab::with_database();
    lab.hold(&small("modular").generate()).out(&["import", "study.toml"]);
    let run = lab.links("modular", &[]);
    let link = &lab.rows(&["export", "module-links", &run])[0];
    let members = lab.rows(&["export", "modules", &run]);
    let rising = |module: &str| {
        with(&members, "module", module)
            .filter(|row| number(row, "loading") > 0.0)
            .map(|row| &row["feature"])
            .join("\t")
    };
    let modules = with(&members, "view", "genes").map(|row| &row["module"]).dedup();
    lab.write("sets.gmt", modules.map(|module| format!("{module}\t\t{}\n", rising(module))).join(""));
    let best = |module: &str| lab.rows(&["enrich", &run, "--sets", "sets.gmt", "--module", module]).remove(0);
    let own = best(&link["target_module"]);
    assert!(own["set"] == link["target_module"] && own["level"] == "members" && own["sign"] == "positive");
    let across = best(&link["source_module"]);
    assert!(across["set"] == link["target_module"] && across["level"] != "none", "{across:?}");
    assert_eq!(across["sign"] == "positive", number(link, "correlation") > 0.0);

    let all = lab.rows(&["enrich", &run, "--sets", "sets.gmt"]);
    let sorted =
        |rows: &[Row]| rows.iter().map(|row| format!("{} {}", row["module"], row["set"])).sorted().collect_vec();
    assert_eq!(sorted(&lab.rows(&["query", "gene-sets", "study=modular"])), sorted(&all));
}

#[test]
fn holding_the_true_partner_fixed_takes_a_bystander_away() {
    let lab = Lab::new();
    let mut simulated = planted(1, 2);
    let genes = &mut simulated.study.views[1].values;
    (0..300).for_each(|s| genes[(9, s)] = 0.6 * genes[(9, s)] + genes[(0, s)]);
    lab.hold(&simulated);
    let [drug, partner, bystander] = ["sim-drugs-0000", "sim-genes-0000", "sim-genes-0009"];
    for question in ["direct", "associated"] {
        let run = lab.links("study.toml", &["--links", question]);
        let explain = |gene: &str, given: &str| lab.json(&["explain", &run, drug, gene, "--given", given]);
        let p_value = |explained: &serde_json::Value| explained["given"][1]["p_value"].as_f64().unwrap();
        assert!(p_value(&explain(partner, bystander)) < 1e-3 && p_value(&explain(partner, "batch")) < 1e-6);
        // As an association, it keeps what the hidden factors give both.
        assert!(question == "associated" || p_value(&explain(bystander, partner)) > 0.01);
        assert_mentions(&lab.error(&["explain", &run, drug, partner, "--given", partner]), &["one of the pair"]);

        // As a covariate of a run, the feature does the same, and has no links of its own.
        let adjusted = lab.links("study.toml", &["--links", question, "--covariates", partner]);
        assert!(lab.rows(&["export", "pairs", &adjusted, "--feature", partner, "--inferred"]).is_empty());
        let pair = &lab.json(&["explain", &adjusted, drug, bystander])["pair"][0];
        let given = &explain(bystander, partner)["given"][1];
        assert!((pair["correlation"].as_f64().unwrap() - given["correlation"].as_f64().unwrap()).abs() < 1e-5);
    }
}

#[test]
fn in_gdsc_the_p53_pathway_is_specific_to_nutlin() {
    let Some((study, sets)) = shared("data/gdsc/study.toml").zip(shared("formats/h.all.v7.0.symbols.gmt")) else {
        return;
    };
    let lab = Lab::new();
    let run = lab.links(study.to_str().unwrap(), &[]);
    let rows = lab.rows(&["enrich", &run, "--sets", sets.to_str().unwrap(), "--feature", "nutlin"]);
    let best = ["set", "sign", "level"].map(|name| rows[0][name].as_str());
    assert_eq!(best, ["HALLMARK_P53_PATHWAY", "negative", "specific"]);
    assert_mentions(&rows[0]["leading"], &["MDM2"]);
}

#[test]
fn small_groups_gaps_and_constant_features_give_answers_or_clear_errors() {
    let lab = Lab::new();
    let mut simulated = with_a_pathway(&lab, 1);
    let study = &mut simulated.study;
    study.samples.columns.insert("size".into(), (0..300).map(|s: usize| (s.min(40) / 10).into()).collect());
    study.samples.columns.insert("number".into(), (0..300).map(Into::into).collect());
    study.views[0].values.row_mut(1)[..10].fill(2.0);
    study.views[1].values.row_mut(0)[..10].fill(f32::NAN);
    study.views[1].values.row_mut(1).fill(1.0);
    crate::planting::make_gaps(study, 1);
    lab.hold(&simulated);
    let is_finite = |rows: &[Row], name: &str| !rows.is_empty() && rows.iter().all(|row| number(row, name).is_finite());
    for second in ["1", "4"] {
        let run = lab.out(&["contrast", "study.toml", "--by", "size", "0", second]);
        let rows = lab.rows(&["export", "pairs", run.trim(), "--all"]);
        assert!(["probability", "p_value", "correlation_a", "correlation_b"].iter().all(|name| is_finite(&rows, name)));
        assert_eq!(with(&rows, "status", "inferred").count(), 0);
    }
    let too_small = lab.error(&["contrast", "study.toml", "--by", "size", "0", "4", "--where", "number>0"]);
    assert_mentions(&too_small, &["9 are `0`", "a group needs 10"]);

    let run = lab.links("study.toml", &[]);
    assert!(is_finite(&lab.rows(&["enrich", &run, "--sets", "sets.gmt", "--feature", "sim-drugs-0001"]), "q_value"));
    let linked = lab.hold(&planted(1, 2)).links("study.toml", &[]);
    lab.hold(&simulated);
    let rows = lab.rows(&["replicate", &linked, "study.toml", "--where", "number<6"]);
    assert!(column(&rows, "outcome").iter().all(|outcome| *outcome == "not measured"), "{rows:?}");
    assert_mentions(&lab.error(&["replicate", &linked, "study.toml", "--where", "number<2"]), &["too few"]);
}
