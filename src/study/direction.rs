//! Which way a screen runs. An activity area is high in sensitive samples, and an AUC or IC50 in resistant ones.

use super::{Assay, View};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HighMeans {
    #[serde(alias = "sensitivity")]
    Sensitive,
    #[serde(alias = "resistance")]
    Resistant,
}

impl View {
    /// `None` unless both declare their direction.
    pub fn is_opposite_of(&self, other: &Self) -> Option<bool> {
        Some(self.high_means? != other.high_means?)
    }

    /// Whether it measures responses, which are published in either direction.
    pub fn is_screen(&self) -> bool {
        self.high_means.is_some() || matches!(self.likely_assay(), Some(Assay::DrugResponse | Assay::Dependency))
    }
}
