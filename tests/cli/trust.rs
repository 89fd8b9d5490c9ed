//! The `probability` and `q_value` of associations mean what they say. `./x bench quality` measures this at length.

use crate::harness::small;
use crate::promises::{FALSE_DISCOVERY_RATE, assert_at_most, assert_few_call_anything};
use crate::statistics::{Outcome, all_pairs, assess, shuffle, train};
use itertools::Itertools;
use omilink::internal::bayrel::Encoder;
use omilink::internal::links::{Ablation, Answer, Question, Settings};
use omilink::internal::numeric::{Matrix, random};
use omilink::internal::simulation::Simulation;
use omilink::internal::study::{Entity, Study, Transform};
use rand::RngExt;
use rand_distr::Poisson;

fn quick() -> Settings {
    Settings { fits: 2, links: Question::Associated, ..Settings::default() }
}

#[track_caller]
fn assert_error_rate_holds(found: &Outcome) {
    assert_at_most(found.false_share, FALSE_DISCOVERY_RATE, found.called_sources);
}

fn passing(study: &mut Study, settings: Settings) -> u64 {
    train(study, settings).selection.passing
}

fn unrelated(seed: u64) -> Study {
    Simulation { seed, shared_modules: 0, private_modules: 2, samples: 120, direct_links: 0, ..small("unrelated") }
        .generate()
        .study
}

#[test]
fn planted_modules_are_found_at_the_stated_error_rate_and_the_embeddings_help() {
    let found = assess(&Simulation::default(), 3, &quick(), |_| {});
    assert_error_rate_holds(&found);
    assert!(found.power >= 3.0 * found.spearman_power && found.calibration.error() <= 0.05, "{found:?}");
    let without = assess(&Simulation::default(), 3, &Settings { ablation: Ablation::Embeddings, ..quick() }, |_| {});
    assert!(without.power < found.power - 0.1, "{without:?} against {found:?}");
}

#[test]
fn the_error_rate_holds_where_the_assumptions_are_strained() {
    let base = Simulation::default;
    let designs = [
        Simulation { random_edges: 1.0, ..base() },
        Simulation { samples: 30, ..base() },
        Simulation { samples: 500, ..base() },
        Simulation { heavy_tails: true, lone_pairs: 30, ..base() },
    ];
    for (index, design) in designs.iter().enumerate() {
        let found = assess(design, 2, &quick(), |_| {});
        assert_error_rate_holds(&found);
        assert!(found.power >= found.spearman_power, "design {index}: {found:?}");
    }
}

#[test]
fn every_encoder_finds_planted_links() {
    for encoder in [Encoder::Sage, Encoder::Gin] {
        let found = assess(&Simulation::default(), 1, &Settings { encoder, ..quick() }, |_| {});
        assert_error_rate_holds(&found);
        assert!(found.power > 2.0 * found.spearman_power, "{encoder:?}: {found:?}");
    }
}

#[test]
fn shuffled_samples_give_no_links_even_where_features_are_mostly_ties() {
    let mut study = Simulation::default().generate().study;
    for view in &mut study.views {
        view.values.update(|i, row| {
            let detection_limit = (i % 3) as f32;
            row.iter_mut().for_each(|x| *x = (*x - detection_limit).max(0.0));
        });
    }
    let shuffles = 6;
    let with_links = (0..shuffles).filter(|&index| {
        shuffle(&mut study, 0, index);
        passing(&mut study, Settings { fits: 1, ..quick() }) > 0
    });
    assert_few_call_anything(with_links.count(), shuffles);
}

#[test]
fn a_batch_effect_or_gradient_in_both_views_gives_no_links_once_named() {
    let mut study = unrelated(1);
    let batch = |s: usize| s % 3;
    let age = |s: usize| (s as f32 / 40.0).exp();
    study.samples.columns.insert("batch".into(), (0..120).map(|s| ["a", "b", "c"][batch(s)].into()).collect());
    study.samples.columns.insert("age".into(), (0..120).map(|s| f64::from(age(s)).into()).collect());
    for view in &mut study.views {
        view.values.update(|i, row| {
            let effects = random::normal_matrix(1, 4, &mut random::stream(1, &view.name, i));
            row.iter_mut().enumerate().for_each(|(s, x)| {
                *x = *x * (1 + batch(s)) as f32 + 3.0 * effects[(0, batch(s))] + 0.2 * effects[(0, 3)] * age(s)
            });
        });
    }
    assert!(passing(&mut study, quick()) > 300);
    assert_eq!(passing(&mut study, Settings { covariates: vec!["batch".into(), "age".into()], ..quick() }), 0);
}

#[test]
fn independent_compositions_that_share_their_depths_give_no_links() {
    let mut study = unrelated(2);
    let rng = &mut random::stream(2, "test", 0);
    let depths = (0..120).map(|_| (8.0 + 1.2 * random::normal(rng)).exp()).collect_vec();
    for view in &mut study.views {
        let abundance = Matrix::from_fn(view.features.len(), 120, |i, s| (view.values[(i, s)] - (i % 9) as f32).exp());
        let totals = (0..120).map(|s| abundance.column(s).sum::<f32>()).collect_vec();
        view.values = Matrix::from_fn(abundance.height(), 120, |i, s| {
            rng.sample(Poisson::new(depths[s] * abundance[(i, s)] / totals[s]).unwrap())
        });
    }
    assert!(passing(&mut study, quick()) > 500, "depth alone links raw counts");
    study.views.iter_mut().for_each(|view| view.transform = Transform::suited_to(&view.values, view.entity));
    assert_eq!(passing(&mut study, quick()), 0);
}

#[test]
fn specific_links_stay_on_top_of_a_global_factor_in_order_of_strength() {
    let views = vec![(Entity::Drug, 40, 1), (Entity::Gene, 120, 1)];
    let mut simulated = Simulation {
        samples: 500,
        views,
        shared_modules: 0,
        lone_pairs: 10,
        global_loading: 0.45,
        direct_links: 0,
        ..small("global")
    }
    .generate();
    let model = train(&mut simulated.study, quick());
    let links = all_pairs(&simulated.study, &model);
    let Answer::Associated(associations) = &model.blocks[0].answer else { panic!() };
    assert!(associations.global.dominate() && model.selection.passing > 3000);
    assert!(links[..10].iter().all(|link| simulated.is_link(model.ends(link))));
    // The strength lies in the order, and not in the probability's digits.
    assert!(links[..100].iter().map(|link| link.scores.probability).all_equal() && links[0].scores.probability < 1.0);
    assert!(links[..100].iter().tuple_windows().all(|(a, b)| a.scores.strength >= b.scores.strength));
    assert!(links.iter().all(|link| link.scores.correlation.abs() >= 0.03 || link.scores.probability < 0.9));
}

#[test]
fn small_modules_keep_the_error_rate() {
    // Above the nominal rate, as docs/results.md says of these very studies.
    const DOCUMENTED_RATE: f64 = 0.07;
    let views = vec![(Entity::MicroRna, 48, 4), (Entity::Gene, 300, 15)];
    let found = assess(&Simulation { views, ..Simulation::default() }, 10, &quick(), |_| {});
    assert!(found.false_share <= DOCUMENTED_RATE && found.power >= 2.0 * found.spearman_power, "{found:?}");
}
