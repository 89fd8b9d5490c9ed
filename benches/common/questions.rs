//! The sections of the quality benchmark that measure contrasts, replication and enrichment.

use crate::direct::{gdsc, plant};
use crate::halves::Halves;
use crate::recovered::Recovered;
use crate::statistics::shuffle;
use crate::{real, shared, study};
use itertools::Itertools;
use omilink::internal::export::replication::Cohort;
use omilink::internal::export::{enrichment, replication};
use omilink::internal::links::enrichment::Subject;
use omilink::internal::links::{Contrast, Covariates, Filter};
use omilink::internal::reading::beside::GeneSets;
use omilink::internal::reading::lookup::Directory;
use omilink::internal::run::{Request, Run};
use omilink::internal::study::{Condition, Options, Study};
use omilink::internal::table::Format;
use omilink::internal::work::Work;
use serde_json::json;

pub const SECTIONS: &[crate::sections::Section] =
    &[("contrast", contrast), ("no-contrast", no_contrast), ("replication", replication), ("enrichment", enrichment)];

/// The seeds that a row of contrasts pools.
const PLANTINGS: u64 = 5;
/// At a false discovery rate of 0.05, about one of so many runs calls something where nothing is real.
const NULL_RUNS: u64 = 20;
/// The random halvings of a study in which replication is measured.
const SPLITS: u64 = 5;

fn trained(request: Request, study: Study) -> Run {
    request.train(study, tch::Device::Cpu, Work::IN_MEMORY).unwrap().unwrap()
}

fn links(study: Study, options: serde_json::Value) -> Run {
    trained(Request::bayrel(&study, options.as_object().unwrap()).unwrap(), study)
}

fn contrasted(mut study: Study, [column, first, second]: [&str; 3]) -> Run {
    let contrast = Contrast { column: column.into(), groups: [first.into(), second.into()] };
    trained(Request::contrast(&mut study, contrast, &Options::new()).unwrap(), study)
}

fn recovered(runs: u64, halves: &Halves, study_of: impl Fn(u64) -> Study) -> Recovered {
    let mut found = Recovered::default();
    for seed in 1..=runs {
        let mut study = study_of(seed);
        Halves { seed, ..halves.clone() }.apply(&mut study);
        let run = contrasted(study, ["group", "a", "b"]);
        found.add(&run.study, run.bayrel().unwrap());
    }
    found
}

fn contrast() {
    println!("| 40 links in one half and 40 in both, planted in | false share | power |");
    let halves = Halves { in_one: 40, in_both: 40, shift: 0.5, ..Halves::default() };
    let report = |name: &str, study_of: &dyn Fn(u64) -> Study| {
        let found = recovered(PLANTINGS, &halves, study_of);
        println!("| {name} | {:.3} | {:.3} |", found.false_share(), found.power());
    };
    let [gdsc_study, brca] = ["gdsc", "brca"].map(real);
    report("gdsc", &|_| gdsc_study.clone());
    report("gdsc's genes, and drugs that follow hidden factors", &|seed| plant(&gdsc(), seed, &["--partners", "0"]));
    report("brca", &|_| {
        let mut study = brca.clone();
        study.views.reverse();
        study
    });
    for (name, by) in [("brca", ["pam50", "Basal", "LumA"]), ("ibd", ["study_group", "CD", "Control"])] {
        let run = contrasted(real(name), by);
        println!("{name}: {}", run.manifest.summary[..3].join(" "));
        let passing = Filter { only_inferred: true, ..Filter::default() };
        omilink::internal::export::shortlist(&run, false, &passing, Format::Table, &mut std::io::stdout()).unwrap();
    }
}

fn no_contrast() {
    println!("| groups | of {NULL_RUNS} runs, those with any link |");
    let with_links = Halves { in_both: 40, ..Halves::default() };
    let designs = [
        ("random halves of gdsc", "gdsc", Halves::default()),
        ("random halves of ibd", "ibd", Halves::default()),
        (
            "gdsc with 40 shared links, each feature stretched up to 3 times in one half",
            "gdsc",
            Halves { stretch: 2.0, ..with_links },
        ),
        (
            "gdsc with 40 shared links, and as much noise again in one half's drugs",
            "gdsc",
            Halves { noise: 1.0, ..with_links },
        ),
    ];
    for (name, study, halves) in designs {
        let study = real(study);
        println!("| {name} | {} |", recovered(NULL_RUNS, &halves, |_| study.clone()).runs_with_calls);
    }
}

fn subgroup(study: &Study, column: &str, level: &str) -> Study {
    let mut study = study.clone();
    study.keep_where(&[Condition::equal(column, level)]).unwrap();
    study
}

/// Prints the summary, and returns each tested link's outcome.
fn replicated(name: &str, run: &Run, other: &Study) -> Vec<String> {
    let cohort = Cohort {
        study: other,
        name: other.name.clone(),
        covariates: Covariates::default(),
        identities: Default::default(),
        views: &[],
    };
    let (table, finding) = replication::table(run, &cohort).unwrap();
    println!("{name}: {}", finding.summary.iter().take(2).join(" "));
    table.with_columns(&["outcome"]).rows.iter().map(|row| row[0].short()).collect()
}

fn replication() {
    let mut outcomes = Vec::new();
    let mut gdsc = real("gdsc");
    for seed in 1..=SPLITS {
        Halves { seed, ..Halves::default() }.divide(&mut gdsc);
        let [first, second] = ["a", "b"].map(|level| subgroup(&gdsc, "group", level));
        outcomes.extend(replicated(&format!("gdsc, split {seed}"), &links(first, json!({})), &second));
    }
    println!("All splits, of {}: {:?}", outcomes.len(), outcomes.iter().counts().into_iter().sorted().collect_vec());
    let ibd = study("ibd");
    for question in ["direct", "associated"] {
        let run = links(subgroup(&ibd, "cohort", "PRISM"), json!({"links": question}));
        replicated(&format!("ibd, {question}"), &run, &subgroup(&ibd, "cohort", "Validation"));
    }
}

fn enrichment() {
    const DRUGS: [&str; 2] = ["Nutlin-3a (-)", "Trametinib"];
    let sets = GeneSets::read(&shared("formats/h.all.v7.0.symbols.gmt")).unwrap();
    let ask = |run: &Run, drug: &str| {
        let (view, feature) = Directory::new(&run.study).find_one(drug).unwrap();
        enrichment::table(run, &sets, "the hallmarks", Some(Subject::Feature { view, feature })).unwrap()
    };
    let mut run = links(real("gdsc"), json!({}));
    for drug in DRUGS {
        let (_, finding) = ask(&run, drug);
        println!("{}", finding.summary.join(" "));
    }
    // The test reads only the measurements and the covariates, so the model need not be trained again.
    let mut with_any = [0; DRUGS.len()];
    for index in 0..NULL_RUNS as usize {
        shuffle(&mut run.study, 0, index);
        for (count, drug) in with_any.iter_mut().zip(DRUGS) {
            let (table, _) = ask(&run, drug);
            let best_level = table.with_columns(&["level"]).rows[0][0].short();
            *count += usize::from(best_level != "none");
        }
    }
    println!("With the drugs' samples shuffled, any set passes in {with_any:?} of {NULL_RUNS} runs.");
}
