//! From times and risks to probabilities: the estimators of Kaplan and Meier (1958) and of Breslow (1972).

use super::Label;
use itertools::Itertools;

/// What happens at one time.
pub struct Step {
    pub time: f32,
    pub events: usize,
    pub censored: usize,
    /// The share that is free of the event after this time.
    pub survival: f32,
}

/// One step for each distinct time. A sample that is censored at a time is still at risk then.
pub fn kaplan_meier(labels: &[Label]) -> Vec<Step> {
    let sorted = labels.iter().sorted_by(|a, b| a.value.total_cmp(&b.value)).collect_vec();
    let mut at_risk = labels.len();
    let mut survival = 1.0;
    let mut steps = Vec::new();
    for tied in sorted.chunk_by(|a, b| a.value == b.value) {
        let events = tied.iter().filter(|label| label.event).count();
        survival *= 1.0 - events as f32 / at_risk as f32;
        steps.push(Step { time: tied[0].value, events, censored: tied.len() - events, survival });
        at_risk -= tied.len();
    }
    steps
}

/// The positions of the labels, from the longest time to the shortest.
pub(super) fn latest_first(labels: &[Label]) -> Vec<usize> {
    (0..labels.len()).sorted_by(|&a, &b| labels[b].value.total_cmp(&labels[a].value)).collect()
}

/// The cumulative hazard of a sample whose log hazard ratio is 0.
pub struct BaselineHazard {
    /// Distinct and increasing.
    times: Vec<f32>,
    hazards: Vec<f32>,
}

impl BaselineHazard {
    /// `risks` are log hazard ratios.
    pub fn new(labels: &[Label], risks: &[f32]) -> Self {
        let mut at_risk = 0.0;
        let mut times = Vec::new();
        let mut hazards = Vec::new();
        for tied in latest_first(labels).chunk_by(|&a, &b| labels[a].value == labels[b].value) {
            at_risk += tied.iter().map(|&s| f64::from(risks[s]).exp()).sum::<f64>();
            let events = tied.iter().filter(|&&s| labels[s].event).count();
            times.push(labels[tied[0]].value);
            hazards.push((events as f64 / at_risk) as f32);
        }
        times.reverse();
        hazards.reverse();
        for step in 1..hazards.len() {
            hazards[step] += hazards[step - 1];
        }
        Self { times, hazards }
    }

    /// Of a sample with this log hazard ratio.
    pub fn cumulative(&self, time: f32, risk: f32) -> f32 {
        let passed = self.times.partition_point(|&other| other <= time);
        passed.checked_sub(1).map_or(0.0, |step| self.hazards[step] * risk.exp())
    }

    /// `None` after the longest follow-up, where nothing is known.
    pub fn survival(&self, time: f32, risk: f32) -> Option<f32> {
        (time <= *self.times.last()?).then(|| (-self.cumulative(time, risk)).exp())
    }

    /// When the sample's cumulative hazard reaches `limit`, or else the longest follow-up.
    pub fn time_of(&self, limit: f32, risk: f32) -> Option<f32> {
        let step = self.hazards.partition_point(|hazard| hazard * risk.exp() < limit);
        self.times.get(step).or(self.times.last()).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels() -> [Label; 4] {
        [(2.0, false), (1.0, true), (2.0, true), (5.0, true)].map(|(value, event)| Label { value, event })
    }

    #[test]
    fn the_censored_are_at_risk_until_they_leave() {
        let curve = kaplan_meier(&labels());
        assert_eq!(curve.iter().map(|step| step.time).collect_vec(), [1.0, 2.0, 5.0]);
        for (step, expected) in curve.iter().zip([3.0 / 4.0, 3.0 / 4.0 * 2.0 / 3.0, 0.0]) {
            assert!((step.survival - expected).abs() < 1e-6);
        }
    }

    #[test]
    fn the_hazard_weighs_those_at_risk_by_their_hazard_ratios() {
        // The hazard ratios at risk add up to 8 at time 1, and to 4 at time 2.
        let hazard = BaselineHazard::new(&labels(), &[1f32, 4.0, 2.0, 1.0].map(f32::ln));
        assert_eq!(hazard.survival(0.5, 0.0), Some(1.0));
        assert!((hazard.survival(3.0, 2f32.ln()).unwrap() - (-0.75f32).exp()).abs() < 1e-6);
        assert_eq!(hazard.survival(5.5, 0.0), None);
        assert_eq!(hazard.time_of(0.3, 0.0), Some(2.0));
    }
}
