//! The rates that the manual promises, and how far a test's own sample may stray from them.
//!
//! A test's limit is the promised rate plus an allowance for sampling error, which shrinks with the test's count.

/// The default `fdr`. Where no link is real, it is also the chance that a run calls any.
pub const FALSE_DISCOVERY_RATE: f64 = 0.05;
/// Of a single p-value, as in replication.
pub const SIGNIFICANCE_LEVEL: f64 = 0.05;
/// The chance that a signal (a credible set) holds the true partner.
pub const SIGNAL_COVERAGE: f64 = 0.95;
/// The share of labels within a prediction's conformal bounds.
pub const BOUNDS_COVERAGE: f64 = 0.9;

/// The normal quantiles of a test at the 5% level, against one side and against both.
const ONE_SIDED: f64 = 1.645;
const TWO_SIDED: f64 = 1.96;

fn binomial_standard_error(rate: f64, trials: usize) -> f64 {
    (rate * (1.0 - rate) / trials.max(1) as f64).sqrt()
}

/// The largest share of so many independent trials that agrees with the promised rate.
fn upper_limit(promised: f64, trials: usize) -> f64 {
    promised + ONE_SIDED * binomial_standard_error(promised, trials)
}

fn lower_limit(promised: f64, trials: usize) -> f64 {
    promised - ONE_SIDED * binomial_standard_error(promised, trials)
}

#[track_caller]
pub fn assert_at_most(share: f64, promised: f64, trials: usize) {
    let limit = upper_limit(promised, trials);
    assert!(share <= limit, "{share:.4} is above {limit:.4}, the limit for a rate of {promised} in {trials} trials");
}

#[track_caller]
pub fn assert_at_least(share: f64, promised: f64, trials: usize) {
    let limit = lower_limit(promised, trials);
    assert!(share >= limit, "{share:.4} is below {limit:.4}, the limit for a rate of {promised} in {trials} trials");
}

#[track_caller]
pub fn assert_near(share: f64, promised: f64, trials: usize) {
    let allowance = TWO_SIDED * binomial_standard_error(promised, trials);
    assert!((share - promised).abs() <= allowance, "{share:.4} is not within {allowance:.4} of {promised}");
}

#[track_caller]
pub fn assert_few_are_false(false_calls: usize, calls: usize) {
    assert_at_most(false_calls as f64 / calls.max(1) as f64, FALSE_DISCOVERY_RATE, calls);
}

/// Of runs in which nothing is real.
#[track_caller]
pub fn assert_few_call_anything(runs_with_calls: usize, runs: usize) {
    assert_at_most(runs_with_calls as f64 / runs as f64, FALSE_DISCOVERY_RATE, runs);
}
