//! `predict` and `replicate` where each study has its own `OTU_1`.

use super::*;

const TAXA: usize = 60;

fn otu(number: usize) -> String {
    format!("OTU_{number:02}")
}

/// A batch of samples whose second view has the ids `OTU_00` and so on, forwards or backwards.
fn hold(lab: &Lab, name: &str, sample_prefix: &str, is_backwards: bool) {
    let mut simulated = small(name).generate();
    let study = &mut simulated.study;
    study.known.clear();
    for view in &mut study.views {
        view.priors.clear();
        view.samples.iter_mut().for_each(|id| id.insert_str(0, sample_prefix));
    }
    study.samples.ids.iter_mut().for_each(|id| id.insert_str(0, sample_prefix));
    study.views[1].features = (0..TAXA).map(|taxon| otu(if is_backwards { TAXA - 1 - taxon } else { taxon })).collect();
    lab.hold(&simulated).edit("study.toml", |text| text.replace("\"Gene\"", "\"Microbe\""));
}

fn name_taxa(lab: &Lab, is_backwards: bool) {
    let row =
        |taxon: usize| format!("{}\tTaxon sp. {taxon}\n", otu(if is_backwards { TAXA - 1 - taxon } else { taxon }));
    lab.write("names.tsv", format!("id\tname\n{}", (0..TAXA).map(row).join("")));
    lab.edit("study.toml", |text| text.replace("\"genes.tsv\"", "\"genes.tsv\"\nnames = \"names.tsv\""));
}

#[test]
fn local_ids_match_within_one_table_and_else_by_name_or_alias() {
    let lab = Lab::new();
    hold(&lab, "first", "a", false);
    name_taxa(&lab, false);
    let model = lab.predictions("study.toml", "response", &["--folds", "2"]);
    let links = lab.links("study.toml", &[]);
    let predict = ["predict", &model, "study.toml"];
    let replicate = ["replicate", &links, "study.toml"];
    let answers = |more: &[&str]| {
        let predictions = lab.rows(&[&predict, more].concat());
        let replications = lab.rows(&[&replicate, more].concat());
        (column(&predictions, "prediction").join(" "), column(&replications, "outcome").join(" "))
    };
    let assert_withheld = || {
        assert_mentions(&lab.error(&predict), &["60 ids of view genes (OTU_00", "--same-ids genes", "--aliases"]);
        let (table, said) = lab.both(&replicate);
        assert!(parse_tsv(&table).iter().all(|row| row["outcome"] == "not measured"));
        assert_mentions(&said, &["--same-ids genes"]);
    };
    let expected = answers(&[]);
    assert!(expected.1.contains("replicated"));

    // New samples of the same study, and the same samples in a study of another name.
    for (name, samples) in [("first", "b"), ("second", "a")] {
        hold(&lab, name, samples, false);
        assert_eq!(answers(&[]), expected, "{name}");
    }
    hold(&lab, "second", "b", false);
    assert_withheld();
    assert_eq!(answers(&["--same-ids", "genes"]), expected);

    // The study's name is the same, but its samples show that it was numbered anew.
    hold(&lab, "first", "a", true);
    assert_withheld();
    hold(&lab, "first", "b", true);
    name_taxa(&lab, true);
    assert_eq!(answers(&[]), expected);

    hold(&lab, "second", "b", true);
    lab.write("aliases.tsv", (0..TAXA).map(|taxon| format!("{}\t{}\n", otu(taxon), otu(TAXA - 1 - taxon))).join(""));
    assert_eq!(answers(&["--aliases", "aliases.tsv"]), expected);
}
