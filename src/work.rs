//! Splits a training into independent parts (fits, shuffles, folds) that can be saved, resumed
//! and spread over machines. The models see only this interface, never a file.

use anyhow::Result;
use rayon::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

pub trait Workplace: Sync {
    /// A stage of `steps` steps begins.
    fn stage(&self, _name: &str, _steps: usize) {}

    fn step_done(&self) {}

    /// Whether this process is to compute part `index` of a stage.
    fn takes(&self, _index: usize) -> bool {
        true
    }

    /// A shard stops after its parts; the same command without it puts them together.
    fn is_shard(&self) -> bool {
        false
    }

    fn saved(&self, _part: &str) -> Option<Vec<u8>> {
        None
    }

    fn save(&self, _part: &str, _bytes: &[u8]) -> Result<()> {
        Ok(())
    }
}

/// Computes everything and keeps nothing.
pub struct InMemory;

impl Workplace for InMemory {}

impl dyn Workplace + '_ {
    /// The `count` parts of a stage, computed in parallel unless already saved. `None` in a shard.
    pub fn parts<T: Serialize + DeserializeOwned + Send>(
        &self,
        stage: &str,
        count: usize,
        compute: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Option<Vec<T>>> {
        self.stage(stage, count);
        let one = |index: usize| -> Result<Option<T>> {
            let name = format!("{stage}-{index}");
            let mut part = self.saved(&name).and_then(|bytes| rmp_serde::from_slice(&bytes).ok());
            if part.is_none() && self.takes(index) {
                let computed = part.insert(compute(index)?);
                self.save(&name, &rmp_serde::to_vec_named(computed)?)?;
            }
            self.step_done();
            Ok(part)
        };
        let parts: Vec<Option<T>> = (0..count).into_par_iter().with_max_len(1).map(one).collect::<Result<_>>()?;
        Ok(parts.into_iter().collect::<Option<_>>().filter(|_| !self.is_shard()))
    }
}

/// What a training will need.
pub struct Cost {
    pub bytes: u64,
    pub core_seconds: f64,
}
