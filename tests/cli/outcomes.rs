//! Features against outcomes, and mediators.
