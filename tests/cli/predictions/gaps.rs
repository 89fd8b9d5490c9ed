//! Features and samples that are mostly gaps.

use super::*;

/// Leaves the first ten genes of some samples.
fn blank(simulated: &mut Simulated, samples: std::ops::Range<usize>) {
    simulated.study.views[1].values.update(|gene, row| {
        if gene >= 10 {
            row[samples.clone()].fill(f32::NAN);
        }
    });
}

#[test]
fn what_is_mostly_gaps_is_treated_as_absent() {
    let lab = Lab::new();
    let mut simulated = cohort("gaps");
    blank(&mut simulated, 0..30);
    let (run, said) =
        lab.hold(&simulated).both(&["train", "deepimv", "study.toml", "--target", "level", "--split", "part"]);
    let run = run.trim();
    assert_mentions(&said, &["lack most values of view genes, predicted without it: 30"]);
    let with_genes =
        |rows: &[Row]| rows.iter().map(|row| row["views"].contains("genes")).dedup_with_count().collect_vec();
    assert_eq!(with_genes(&lab.rows(&["export", "predictions", run])), [(30, false), (SAMPLES - 30, true)]);

    let predict = ["predict", run, "study.toml"];
    blank(&mut simulated, 0..300);
    let with_gaps = lab.hold(&simulated).rows(&predict);
    assert_eq!(with_genes(&with_gaps), [(300, false), (SAMPLES - 300, true)]);
    let mut without = cohort("gaps");
    let genes = &mut without.study.views[1];
    genes.values = genes.values.select_columns(&(300..SAMPLES).collect_vec());
    genes.samples.drain(..300);
    assert_eq!(with_gaps, lab.hold(&without).rows(&predict));

    blank(&mut simulated, 0..SAMPLES);
    assert_mentions(&lab.hold(&simulated).error(&predict), &["lacks 140 of the run's 150 features"]);
}

#[test]
fn a_view_in_which_every_sample_has_many_gaps_is_used() {
    let lab = Lab::new();
    let mut simulated = cohort("sparse");
    let genes = &mut simulated.study.views[1].values;
    genes.update(|gene, row| (0..SAMPLES).filter(|s| (s + gene) % 3 > 0).for_each(|s| row[s] = f32::NAN));
    let run = lab.hold(&simulated).predictions("study.toml", "level", &["--split", "part"]);
    assert!(lab.rows(&["predict", &run, "study.toml"]).iter().all(|row| row["views"].contains("genes")));
}
