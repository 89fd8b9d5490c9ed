//! One exposure x, mediator m and outcome y, by the product of coefficients (Baron and Kenny 1986):
//!
//! ```text
//! m = covariates + a x + e        y = covariates + c x + b m + f        indirect = a b,  direct = c
//! ```
//!
//! A class is 1 or 0, so that effects are on its probability. For survival, y is the logarithm of the hazard.

use super::product;
use crate::links::outcome::Slope;
use crate::links::outcome::frame::Frame;
use crate::links::outcome::profile::{Profile, Response};

#[derive(Clone, Copy)]
pub struct Triple {
    /// a
    pub first: Slope,
    /// b
    pub second: Slope,
    /// c
    pub direct: Slope,
}

impl Triple {
    /// The frame must be complete for all three.
    pub(super) fn fit(frame: &Frame, exposure: &Profile, mediator: &Profile, outcome: &Response) -> Option<Self> {
        Some(Self {
            first: frame.slope(mediator, exposure)?,
            second: frame.holding(&[exposure]).effect(outcome, mediator)?,
            direct: frame.holding(&[mediator]).effect(outcome, exposure)?,
        })
    }

    pub fn indirect(&self) -> f64 {
        self.first.estimate * self.second.estimate
    }

    /// At 95%.
    pub fn interval(&self) -> [f64; 2] {
        product::interval(&self.first, &self.second)
    }

    /// Of the total effect. It lies outside 0 to 1 where the two effects have opposite signs.
    pub fn share(&self) -> f64 {
        self.indirect() / (self.indirect() + self.direct.estimate)
    }

    /// By joint significance.
    pub fn p_value(&self) -> f64 {
        self.first.p_value().max(self.second.p_value())
    }

    /// The correlation of e and f at which the indirect effect is 0 (Imai, Keele and Yamamoto 2010). A confounder
    /// gives it if it explains this share of the variance of each.
    pub fn confounding(&self) -> f64 {
        self.second.correlation.abs()
    }
}
