//! Enrichment of partners and of modules.

use super::*;
use crate::promises::assert_few_call_anything;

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
    let drugs = &simulated.study.views[0].features[..20];
    let with_any = drugs.iter().filter(|drug| ask(&run, drug)[0]["level"] != "none");
    assert_few_call_anything(with_any.count(), drugs.len());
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
