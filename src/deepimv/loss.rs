//! −log p(y | output) for each kind of target: cross-entropy, squared error, and Cox's partial likelihood.

use super::target::Kind;
use super::{Label, Target};
use crate::numeric::{Matrix, stats};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tch::{Device, Tensor};

/// What a model predicts before it has seen any view; outputs are relative to this.
#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    /// Log class shares, or the mean.
    pub offsets: Vec<f32>,
    pub unit: f32,
}

impl Origin {
    pub fn of(target: &Target, labels: &[Label]) -> Self {
        let values = || labels.iter().map(|label| label.value);
        match &target.kind {
            Kind::Classes(classes) => {
                let share = |class| {
                    (labels.iter().filter(|label| label.class() == class).count() as f32 + 0.5) / labels.len() as f32
                };
                Self { offsets: (0..classes.len()).map(|class| share(class).ln()).collect(), unit: 1.0 }
            }
            Kind::Number => Self { offsets: vec![stats::mean(values())], unit: stats::deviation(values()).max(1e-12) },
            Kind::Survival => Self { offsets: vec![0.0], unit: 1.0 },
        }
    }
}

/// The labels of a batch.
pub enum Batch {
    Classes {
        one_hot: Tensor,
        offsets: Tensor,
    },
    Numbers(Tensor),
    /// Many numbers for each sample. `observed` is 0 where one is missing, and else 1.
    Table {
        values: Tensor,
        observed: Tensor,
    },
    /// `order` puts the longest time first; `tie_ends` is the last place in it with each place's time.
    Times {
        order: Tensor,
        tie_ends: Tensor,
        events: Tensor,
    },
}

impl Batch {
    pub fn new(target: &Target, origin: &Origin, labels: &[Label], device: Device) -> Self {
        let floats = |values: Vec<f32>| Tensor::from_slice(&values).to(device);
        match &target.kind {
            Kind::Classes(classes) => Self::Classes {
                one_hot: Matrix::from_fn(classes.len(), labels.len(), |class, s| f32::from(labels[s].class() == class))
                    .tensor(device),
                offsets: floats(origin.offsets.clone()).unsqueeze(1),
            },
            Kind::Number => Self::Numbers(floats(
                labels.iter().map(|label| (label.value - origin.offsets[0]) / origin.unit).collect(),
            )),
            Kind::Survival => {
                let order =
                    (0..labels.len()).sorted_by(|&a, &b| labels[b].value.total_cmp(&labels[a].value)).collect_vec();
                let tie_ends =
                    order.iter().map(|&s| order.partition_point(|&other| labels[other].value >= labels[s].value) - 1);
                let indices = |places: Vec<usize>| {
                    Tensor::from_slice(&places.into_iter().map(|place| place as i64).collect_vec()).to(device)
                };
                let tie_ends = indices(tie_ends.collect());
                let events = floats(order.iter().map(|&s| labels[s].event.into()).collect());
                Self::Times { order: indices(order), tie_ends, events }
            }
        }
    }

    /// `outputs` is `[.., samples, outputs]` and `present` is `[.., samples]`. The loss is summed
    /// over the samples that are present and divided by the number of all.
    pub fn loss(&self, outputs: &Tensor, present: &Tensor) -> Tensor {
        let per_sample = match self {
            // Classes go before samples: a softmax over a short last dimension is not vectorised.
            Self::Classes { one_hot, offsets } => {
                -((outputs.transpose(-1, -2).contiguous() + offsets).log_softmax(-2, None) * one_hot)
                    .sum_dim_intlist(-2, false, None)
                    * present
            }
            Self::Numbers(values) => (outputs.squeeze_dim(-1) - values).square() * present * 0.5,
            Self::Table { values, observed } => {
                ((outputs - values).square() * observed).mean_dim(-1, false, None) * present * 0.5
            }
            Self::Times { order, tie_ends, events } => {
                let risks = outputs.squeeze_dim(-1).index_select(-1, order);
                let present = present.index_select(-1, order);
                let at_risk = ((risks.clamp_max(30.0).exp() * &present).cumsum(-1, None) + 1e-12)
                    .log()
                    .index_select(-1, tie_ends);
                (at_risk - risks) * events * present
            }
        };
        per_sample.mean_dim(-1, false, None)
    }
}

/// Columns that an informative feature correlates with: class indicators, the number, or the
/// martingale residual of the times.
pub fn signals(target: &Target, labels: &[Label]) -> Matrix {
    let ranks = stats::ranks(&labels.iter().map(|label| label.value).collect_vec());
    let mut hazards = vec![0.0; labels.len() + 1];
    labels
        .iter()
        .zip(&ranks)
        .filter(|(label, _)| label.event)
        .for_each(|(_, rank)| hazards[*rank as usize] += (labels.len() as f32 + 1.0 - rank).recip());
    (1..hazards.len()).for_each(|rank| hazards[rank] += hazards[rank - 1]);
    Matrix::from_fn(labels.len(), target.outputs(), |s, class| match target.kind {
        Kind::Classes(_) => f32::from(labels[s].class() == class),
        Kind::Number => ranks[s],
        Kind::Survival => f32::from(labels[s].event) - hazards[ranks[s] as usize],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loss(kind: Kind, origin: Origin, labels: &[(f32, bool)], outputs: &[f32], present: &[f32]) -> f64 {
        let labels = labels.iter().map(|&(value, event)| Label { value, event }).collect_vec();
        let batch = Batch::new(&Target { name: String::new(), kind }, &origin, &labels, Device::Cpu);
        batch
            .loss(&Tensor::from_slice(outputs).view([labels.len() as i64, -1]), &Tensor::from_slice(present))
            .double_value(&[])
    }

    #[test]
    fn each_loss_matches_its_formula() {
        let origin = |offsets: &[f32], unit| Origin { offsets: offsets.to_vec(), unit };
        let classes = Kind::Classes(vec![0.into(), 1.into()]);
        let found =
            loss(classes, origin(&[0.0, 1.0], 1.0), &[(1.0, true), (0.0, true)], &[0.0, 1.0, 5.0, 0.0], &[1.0, 0.0]);
        assert!((found - (1.0 + (-2f64).exp()).ln() / 2.0).abs() < 1e-6);

        let found = loss(Kind::Number, origin(&[10.0], 2.0), &[(14.0, true), (10.0, true)], &[0.0, 1.0], &[1.0, 1.0]);
        assert!((found - 1.25).abs() < 1e-6);

        // Events at times 1 and 2, one censored at 2 and still at risk then, and one absent sample.
        let times = [(2.0, true), (1.0, true), (2.0, false), (3.0, true)];
        let e = std::f64::consts::E;
        let found = loss(Kind::Survival, origin(&[0.0], 1.0), &times, &[1.0, 2.0, 0.0, 4.0], &[1.0, 1.0, 1.0, 0.0]);
        assert!((found - ((e + 1.0).ln() - 1.0 + (e * e + e + 1.0).ln() - 2.0) / 4.0).abs() < 1e-6);
    }
}
