//! The features that matter most to a prediction, in order.

use super::Attribution;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Driver {
    pub view: usize,
    pub feature: usize,
    /// From 1, among all features.
    pub rank: usize,
    /// From 1, among those of its view. The features of a small view each weigh more, and crowd the first ranks.
    pub view_rank: usize,
    pub attribution: Attribution,
}

/// The `most` important features, with the `most_per_view` of each view. `attributions` is by view and feature.
pub fn select(attributions: &[Vec<Attribution>], most: usize, most_per_view: usize) -> Vec<Driver> {
    let mut drivers = Vec::new();
    for (view, features) in attributions.iter().enumerate() {
        for (feature, &attribution) in features.iter().enumerate() {
            if attribution.importance > 0.0 {
                drivers.push(Driver { view, feature, rank: 0, view_rank: 0, attribution });
            }
        }
    }
    drivers.sort_by(|a, b| b.attribution.importance.total_cmp(&a.attribution.importance));
    let mut counts = vec![0; attributions.len()];
    for (driver, rank) in drivers.iter_mut().zip(1..) {
        counts[driver.view] += 1;
        driver.rank = rank;
        driver.view_rank = counts[driver.view];
    }
    drivers.retain(|driver| driver.rank <= most || driver.view_rank <= most_per_view);
    drivers.shrink_to_fit();
    drivers
}
