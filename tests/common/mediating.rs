//! A simulated study in which microbes act on outcomes through metabolites. Shared by the tests and the quality
//! benchmark.

use itertools::Itertools;
use omilink::internal::numeric::{Matrix, random};
use omilink::internal::simulation::Simulated;
use omilink::internal::study::{Entity, Samples, Study, View};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::ops::Range;

const FEATURES: usize = 60;
/// Microbe i is linked to metabolite i.
const LINKS: usize = 30;
const LINK_SLOPE: f32 = 0.7;
const OUTCOME_SLOPE: f32 = 0.35;
const MEDIATORS: Range<usize> = 0..10;
/// Linked microbes that act on the outcome, but not through their metabolites.
const ACTING_DIRECTLY: Range<usize> = 10..20;
/// Metabolites that act on the outcome, and have no microbe.
const UNLINKED: Range<usize> = LINKS..LINKS + 10;

#[derive(Clone, Copy)]
pub struct Mediating {
    pub seed: u64,
    pub subjects: usize,
    /// Each subject's samples share its outcomes, and most of each feature's variance.
    pub repeats: usize,
    /// How far every metabolite follows one hidden factor.
    pub loading: f32,
}

impl Default for Mediating {
    fn default() -> Self {
        Self { seed: 1, subjects: 500, repeats: 1, loading: 0.0 }
    }
}

fn id(kind: &str, feature: usize) -> String {
    format!("sim-{kind}-{feature:02}")
}

/// Whether a pair acts on the outcomes that have mediators.
pub fn is_mediation(exposure: &str, mediator: &str) -> bool {
    MEDIATORS.into_iter().any(|feature| exposure == id("microbe", feature) && mediator == id("metabolite", feature))
}

impl Mediating {
    /// The sample columns:
    /// - `mediated` follows the ten mediators, as do `ill` (two classes), `stage` (three) and `days` with `died`;
    /// - `mixed` follows them, the microbes that act directly and the unlinked metabolites;
    /// - `unmediated` follows only those last two kinds;
    /// - `noise` and `batch` follow nothing.
    pub fn generate(&self) -> Simulated {
        let rng = &mut random::stream(self.seed, "mediating", 0);
        let microbes = random::normal_matrix(FEATURES, self.subjects, rng);
        let factor = random::normal_matrix(1, self.subjects, rng);
        let metabolites = Matrix::from_fn(FEATURES, self.subjects, |feature, subject| {
            let slope = if feature < LINKS { LINK_SLOPE } else { 0.0 };
            slope * microbes[(feature, subject)] + self.loading * factor[(0, subject)] + random::normal(rng)
        });

        let mut columns = BTreeMap::<String, Vec<Value>>::new();
        for subject in 0..self.subjects {
            let effect = |values: &Matrix, acting: Range<usize>| {
                OUTCOME_SLOPE * acting.map(|feature| values[(feature, subject)]).sum::<f32>()
            };
            let indirect = effect(&metabolites, MEDIATORS);
            let other = effect(&microbes, ACTING_DIRECTLY) + effect(&metabolites, UNLINKED);
            let mediated = indirect + random::normal(rng);
            // Half of a chi-squared variable with two degrees of freedom is exponential.
            let mut wait = || (random::normal(rng).powi(2) + random::normal(rng).powi(2)) / 2.0;
            let death = wait() * (-indirect).exp();
            let last_contact = 2.0 * wait();
            let values = [
                ("mediated", json!(mediated)),
                ("mixed", json!(indirect + other + random::normal(rng))),
                ("unmediated", json!(other + random::normal(rng))),
                ("noise", json!(random::normal(rng))),
                ("ill", json!(if mediated > 0.0 { "yes" } else { "no" })),
                (
                    "stage",
                    json!(["early", "middle", "late"][usize::from(mediated > -1.0) + usize::from(mediated > 1.0)]),
                ),
                ("days", json!((100.0 * death.min(last_contact)).ceil())),
                ("died", json!(u8::from(death < last_contact))),
                ("batch", json!(["a", "b", "c"][subject % 3])),
                ("subject", json!(format!("p{subject}"))),
            ];
            for (name, value) in values {
                columns.entry(name.into()).or_default().extend(vec![value; self.repeats]);
            }
        }

        let ids = (0..self.subjects * self.repeats).map(|sample| format!("s{sample:04}")).collect_vec();
        let repeat_noise = if self.repeats > 1 { 0.4 } else { 0.0 };
        let mut view = |kind: &str, entity: Entity, values: &Matrix| {
            let features = (0..FEATURES).map(|feature| id(kind, feature)).collect_vec();
            let measure =
                |feature, sample| values[(feature, sample / self.repeats)] + repeat_noise * random::normal(rng);
            let values = Matrix::from_fn(FEATURES, ids.len(), measure);
            let name = format!("{kind}s");
            View { name, entity, names: features.clone(), features, samples: ids.clone(), values, ..View::default() }
        };
        let views =
            vec![view("metabolite", Entity::Metabolite, &metabolites), view("microbe", Entity::Microbe, &microbes)];
        Simulated { study: Study::new("mediating", views, Samples { ids, columns }), ..Simulated::default() }
    }
}
