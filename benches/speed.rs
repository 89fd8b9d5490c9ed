//! Times what users call, beside the baselines, for docs/performance.md: `./x bench [SECTION...]`.
//!
//! `OMILINK_DATA` names the folder with the real studies and the baselines of the published models. Without
//! it, the sections on simulated data run.

#[allow(dead_code)]
#[path = "../tests/common/harness.rs"]
mod harness;
#[path = "common/link_speed.rs"]
mod link_speed;
#[path = "common/sections.rs"]
mod sections;
#[path = "common/sizes.rs"]
mod sizes;

use harness::*;
use itertools::Itertools;
use omilink::internal::numeric::{Matrix, random, stats};
use omilink::internal::simulation::{Simulated, Simulation};
use omilink::internal::store::{Credentials, Database, saved_queries};
use omilink::internal::study::{Entity, Study, View};
use rand::RngExt;
use std::time::{Duration, Instant};

struct Timing {
    seconds: f64,
    megabytes: f64,
    /// Its standard error.
    said: String,
}

impl std::fmt::Display for Timing {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{:.2} s, {:.0} MB", self.seconds, self.megabytes)
    }
}

/// The whole process. Its output is left in the file `output`.
fn time(lab: &Lab, args: &[&str]) -> Timing {
    time_program(lab, BINARY, args)
}

fn time_program(lab: &Lab, program: &str, args: &[&str]) -> Timing {
    let (file, started) = (|name: &str| std::fs::File::create(lab.path(name)).unwrap(), Instant::now());
    let (mut child, mut kilobytes) =
        (lab.program(program).args(args).stdout(file("output")).stderr(file("said")).spawn().unwrap(), 0.0);
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        kilobytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok())
            .unwrap_or(kilobytes);
        std::thread::sleep(Duration::from_millis(4));
    }
    assert!(child.wait().unwrap().success(), "{args:?}: {}", lab.read("said"));
    Timing { seconds: started.elapsed().as_secs_f64(), megabytes: kilobytes / 1024.0, said: lab.read("said") }
}

fn data(path: &str) -> String {
    let root = std::env::var_os("OMILINK_DATA").expect("OMILINK_DATA is needed");
    std::path::absolute(root).unwrap().join(path).display().to_string()
}

fn study(name: &str) -> String {
    data(&format!("data/{name}/study.toml"))
}

fn python(lab: &Lab, script: &str, args: &[&str]) -> impl Fn(&str) -> f64 + use<> {
    let program = std::env::var("OMILINK_PYTHON").expect("./x bench sets OMILINK_PYTHON");
    let figures: serde_json::Value =
        serde_json::from_str(&succeeded(lab.program(&program).arg(script).args(args).output().unwrap()).0).unwrap();
    move |name| figures[name].as_f64().unwrap()
}

fn peer(lab: &Lab, args: &[&str]) -> f64 {
    python(lab, concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers.py"), args)("seconds")
}

fn versus(name: &str, ours: &Timing, theirs: f64) {
    println!("| {name} | {ours} | {theirs:.1} s | {:.1}x |", theirs / ours.seconds);
}

fn deepimv() {
    println!("| study | whole process | baseline fit | ratio |");
    for (name, target) in [("tcga_pancan", "mortality_1y"), ("ccle", "panobinostat")] {
        let (lab, path) = (Lab::new(), study(name));
        let baseline = python(&lab, &data("tools/peer_deepimv.py"), &[&path])("fit_s");
        versus(name, &time(&lab, &["train", "deepimv", &path, "--target", target, "--split", "split0"]), baseline);
    }
    for (samples, features) in [(8_500, 400), (85_000, 400), (1_000, 2_000), (1_000, 20_000)] {
        let views = vec![
            (Entity::Gene, features, 20),
            (Entity::MicroRna, 300, 20),
            (Entity::Protein, 120, 8),
            (Entity::Feature, 147, 8),
        ];
        let (lab, mut simulated) = (Lab::new(), Simulation { samples, views, ..Simulation::default() }.generate());
        simulated.study.samples.columns.insert(
            "split".into(),
            (0..samples).map(|s| ["train", "train", "train", "val", "test"][s % 5].into()).collect(),
        );
        let found =
            time(lab.hold(&simulated), &["train", "deepimv", "study.toml", "--target", "response", "--split", "split"]);
        println!("| simulated, {samples} samples, {features} features in the widest view | {found} | | |");
    }
}

fn single_view(lab: &Lab, values: Matrix) {
    let ids = |prefix: &str, count: usize| (0..count).map(|id| format!("{prefix}{id:05}")).collect_vec();
    let view = View {
        name: "genes".into(),
        features: ids("G", values.height()),
        samples: ids("s", values.width()),
        values,
        ..View::default()
    };
    lab.hold(&Simulated { study: Study { views: vec![view], ..Study::default() }, ..Default::default() });
    lab.write("study.toml", "name = 'one'\n[views.genes]\nfile = 'genes.tsv'\n");
}

fn reading() {
    let lab = Lab::new();
    single_view(
        &lab,
        random::normal_matrix(20_000, 1_000, &mut random::stream(1, "bench", 0)).map(|x| (x * 2e4 + 8e4).round() / 1e4),
    );
    for _ in 0..3 {
        let (ours, theirs) =
            ((Instant::now(), lab.study()).0.elapsed().as_secs_f64(), peer(&lab, &["read", "genes.tsv"]));
        let whole = time(&lab, &["check", "study.toml"]);
        println!(
            "| a 20,000 x 1,000 TSV | {ours:.2} s | pandas.read_csv: {theirs:.2} s | {:.1}x | all of `check`: {whole} |",
            theirs / ours
        );
    }
}

fn network() {
    let (lab, rng, mut planted) = (Lab::new(), &mut random::stream(1, "bench", 0), std::collections::HashSet::new());
    let mut values = random::normal_matrix(200, 300, rng);
    for (target, _) in (30..200).cartesian_product(0..2) {
        let (source, effect) =
            (rng.random_range(0..30), rng.random_range(0.4..1.2) * if rng.random() { 1.0 } else { -1.0 });
        (0..300).for_each(|s| values[(target, s)] += effect * (1.5 * values[(source, s)]).tanh());
        planted.insert(format!("G{source:05} G{target:05}"));
    }
    single_view(&lab, values);
    let ours = time(&lab, &["prior", "grn", "study.toml", "--top-k", "199"]);
    versus(
        "`prior grn`, 200 genes x 300 samples, against scikit-learn",
        &ours,
        peer(&lab, &["trees", "genes.tsv", "200", "peer.tsv"]),
    );
    let precisions = ["output", "peer.tsv"].map(|file| {
        let ranks = parse_tsv(&lab.read(file))
            .iter()
            .positions(|row| planted.contains(&format!("{} {}", row["source"], row["target"])))
            .collect_vec();
        ranks.iter().zip(1..).map(|(rank, found)| f64::from(found) / (rank + 1) as f64).sum::<f64>()
            / planted.len() as f64
    });
    println!("Average precision: {:.3} against {:.3}.", precisions[0], precisions[1]);
}

fn commands() {
    let lab = Lab::with_database();
    println!("| command | cf | brca |");
    let lines = [
        "check FILE",
        "import FILE",
        "import FILE",
        "train bayrel FILE --out NAME",
        "publish NAME",
        "train bayrel NAME --seed 2",
    ];
    let more = [
        "query validated-links study=NAME",
        "evaluate NAME",
        "export pairs NAME",
        "export pairs NAME --all",
        "export graph NAME",
        "report NAME",
        "--help",
    ];
    for line in lines.into_iter().chain(more) {
        let on = |name: &str| {
            time(
                &lab,
                &line
                    .split(' ')
                    .map(|word| word.replace("NAME", name).replace("FILE", &study(name)))
                    .collect_vec()
                    .iter()
                    .map(String::as_str)
                    .collect_vec(),
            )
        };
        println!("| `{line}` | {} | {} |", on("cf"), on("brca"));
    }
    println!(
        "| `train deepimv brca --target pam50` | | {} |",
        time(&lab, &["train", "deepimv", "brca", "--target", "pam50"])
    );
    for seed in 3..=10 {
        lab.out(&["train", "bayrel", "brca", "--seed", &seed.to_string()]);
    }
    println!("The brca report has {:.1} MB.", lab.read("brca/report.html").len() as f64 / 1e6);

    let Address { uri, password, .. } = shared_server();
    let database = Database::connect(Credentials {
        uri: uri.clone(),
        user: "neo4j".into(),
        password: password.clone(),
        database: None,
    })
    .unwrap();
    for query in saved_queries() {
        let given = [
            ("study", "brca"),
            ("other", "brca"),
            ("feature", "hsa-mir-21"),
            ("drug", "hsa-mir-21"),
            ("mechanism", "none"),
            ("sample", "TCGA-3C-AALI"),
        ];
        let mut parameters = query.bind(&[]).unwrap();
        parameters.extend(given.map(|(name, value)| (name.to_owned(), value.into())));
        let times = (0..9).map(|_| {
            (Instant::now(), database.query(&query.statement(), &parameters, false, true, |_, _| Ok(())).unwrap())
                .0
                .elapsed()
                .as_secs_f32()
        });
        println!("| {} | {:.0} ms |", query.name, 1e3 * stats::quantile(times.skip(4), 0.5));
    }
    ["cf", "brca"].iter().for_each(|name| drop(lab.out(&["studies", "delete", name, "--yes"])));
}

/// Each side gets a new server that has done the same small job once.
fn graph() {
    let (trained, path) = (Lab::new(), study("brca"));
    trained.out(&[
        "train",
        "bayrel",
        &path,
        "--links",
        "associated",
        "--set",
        "links_per_feature=5000",
        "--out",
        "run",
    ]);
    let (run, links) = (trained.path("run").display().to_string(), trained.read("run/links.tsv").lines().count() - 1);
    let on_new_server = |work: &mut dyn FnMut(&Lab)| {
        let host = Lab::new();
        let server = host.start_server();
        let lab = Lab::new().with("NEO4J_URI", &server.uri).with("NEO4J_PASSWORD", &server.password);
        lab.out(&["demo"]);
        work(&lab);
    };
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    on_new_server(&mut |lab| ours.extend([time(lab, &["import", &path]), time(lab, &["publish", &run])]));
    on_new_server(&mut |lab| {
        theirs.extend([peer(lab, &["import", &path]), peer(lab, &["publish", &format!("{run}/links.tsv")])])
    });
    versus("importing brca", &ours[0], theirs[0]);
    versus(&format!("publishing {links} links"), &ours[1], theirs[1]);
}

fn main() {
    let all: &[sections::Section] = &[
        ("susie-simulated", link_speed::susie_simulated),
        ("susie", link_speed::susie),
        ("bayrel", link_speed::bayrel),
        ("release", link_speed::release),
        ("scale", link_speed::scale),
        ("shards", link_speed::shards),
        ("kernel", link_speed::kernel),
        ("questions", link_speed::questions),
        ("deepimv", deepimv),
        ("reading", reading),
        ("network", network),
        ("graph", graph),
        ("large-network", sizes::large_network),
        ("sizes", sizes::sizes),
        ("commands", commands),
    ];
    sections::run(all, &["susie-simulated", "scale", "shards", "kernel", "reading", "network"]);
}
