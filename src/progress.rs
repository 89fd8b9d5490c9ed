//! How a long job says where it is.

pub trait Progress: Sync {
    /// A stage of `steps` steps begins.
    fn stage(&self, _name: &str, _steps: usize) {}

    fn step_done(&self) {}

    /// The last stage has ended.
    fn finish(&self) {}
}

pub struct Silent;

impl Progress for Silent {}
