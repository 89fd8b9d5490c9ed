//! Predictions of outcomes as people code them.
