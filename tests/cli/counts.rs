//! Counts, estimated counts and proportions: neither a filter nor a strong module changes what is linked.

use crate::harness::*;
use crate::promises::assert_few_are_false;
use itertools::Itertools;
use omilink::internal::numeric::{Matrix, random};
use omilink::internal::simulation::Simulated;
use omilink::internal::study::{Entity, Samples, Study, View};
use rand::RngExt;
use rand_distr::Poisson;

const SAMPLES: usize = 200;
const MODULE: usize = 20;

#[derive(Clone, Copy, Debug)]
enum Unit {
    Counts,
    EstimatedCounts,
    Proportions,
}

/// 300 genes, of which the first 20 rise with one signal, and 30 drugs, of which the first 10 do.
fn study(name: &str, unit: Unit) -> Simulated {
    let rng = &mut random::stream(1, "counts", 0);
    let signal = (0..SAMPLES).map(|_| random::normal(rng)).collect_vec();
    let depths = (0..SAMPLES).map(|_| (11.0 + 0.5 * random::normal(rng)).exp()).collect_vec();
    let follows = |is_member: bool, s: usize| if is_member { signal[s] } else { 0.0 };
    let drugs = Matrix::from_fn(30, SAMPLES, |i, s| follows(i < 10, s) + 0.8 * random::normal(rng));
    let abundances =
        Matrix::from_fn(300, SAMPLES, |i, s| (1.5 * follows(i < MODULE, s) + 0.3 * random::normal(rng)).exp());
    let totals = (0..SAMPLES).map(|s| abundances.column(s).sum::<f32>()).collect_vec();
    let genes = Matrix::from_fn(300, SAMPLES, |i, s| {
        let share = abundances[(i, s)] / totals[s];
        match unit {
            Unit::Counts => rng.sample(Poisson::new(depths[s] * share).unwrap()),
            Unit::EstimatedCounts => depths[s] * share,
            Unit::Proportions => share,
        }
    });
    let samples = (0..SAMPLES).map(|s| format!("s{s:03}")).collect_vec();
    let view = |name: &str, entity: Entity, values: Matrix| {
        let features = (0..values.height()).map(|i| format!("counted-{name}-{i:03}")).collect();
        View { name: name.into(), entity, features, samples: samples.clone(), values, ..View::default() }
    };
    let views = vec![view("drugs", Entity::Drug, drugs), view("genes", Entity::Gene, genes)];
    let columns = [("group".to_owned(), vec!["one".into(); SAMPLES])].into();
    let study = Study { name: name.into(), views, samples: Samples { ids: samples, columns }, ..Study::default() };
    Simulated { study, ..Simulated::default() }
}

fn gene(row: &Row) -> usize {
    row["target"].rsplit('-').next().unwrap().parse().unwrap()
}

#[test]
fn a_strong_module_links_no_other_gene_and_a_filter_keeps_its_correlations() {
    for unit in [Unit::Counts, Unit::EstimatedCounts, Unit::Proportions] {
        let lab = Lab::new();
        lab.hold(&study("counted", unit));
        let all = |links: &str| lab.rows(&["export", "pairs", &lab.links("study.toml", &["--links", links]), "--all"]);
        let outside =
            |rows: &[Row]| rows.iter().filter(|row| row["status"] == "inferred" && gene(row) >= MODULE).count();
        let unfiltered = all("associated");
        let calls = unfiltered.iter().filter(|row| row["status"] == "inferred").count();
        assert_few_are_false(outside(&unfiltered), calls);
        assert_eq!(outside(&all("direct")), 0, "{unit:?}");

        lab.edit("study.toml", |text| text + "top_variable = 20\n");
        let filtered = all("associated");
        assert_eq!(
            filtered.iter().filter(|row| row["status"] == "inferred" && number(row, "correlation") > 0.6).count(),
            200
        );
        for row in &filtered {
            let same =
                unfiltered.iter().find(|other| other["source"] == row["source"] && other["target"] == row["target"]);
            assert!((number(row, "correlation") - number(same.unwrap(), "correlation")).abs() < 1e-4, "{unit:?}");
        }
    }
}

#[test]
fn the_graph_keeps_the_sizes_from_before_a_filter() {
    let lab = Lab::with_database();
    lab.hold(&study("filtered-counts", Unit::Counts)).edit("study.toml", |text| text + "top_variable = 20\n");
    lab.out(&["import", "study.toml"]);
    let by_name = lab.links("filtered-counts", &["--links", "associated", "--out", "by-name"]);
    assert_eq!(lab.links("study.toml", &["--links", "associated", "--out", "by-file"]), by_name);
    assert_eq!(lab.read("by-name/links.tsv"), lab.read("by-file/links.tsv"));
}
