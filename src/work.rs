//! Splits a training into independent parts (fits, searches, folds) that can be saved, resumed
//! and spread over machines. The models see only this interface, never a file.

use crate::progress::{Progress, Silent};
use anyhow::Result;
use rayon::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

/// Where finished parts are kept.
pub trait Checkpoints: Sync {
    fn load(&self, part: &str) -> Option<Vec<u8>>;

    fn save(&self, part: &str, bytes: &[u8]) -> Result<()>;
}

/// Part `number` of `count`, from 1.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub number: usize,
    pub count: usize,
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const REMEDY: &str = "write it as 2/4, counting from 1";
        let (number, count) = text.split_once('/').ok_or(REMEDY)?;
        let number = number.parse().map_err(|_| REMEDY)?;
        let count = count.parse().map_err(|_| REMEDY)?;
        if (1..=count).contains(&number) { Ok(Self { number, count }) } else { Err(REMEDY) }
    }
}

/// How one training is carried out.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub progress: &'a dyn Progress,
    pub checkpoints: Option<&'a dyn Checkpoints>,
    /// A shard stops after its parts; the same command without it puts them together.
    pub shard: Option<Shard>,
}

impl Work<'_> {
    /// Computes everything, and keeps and says nothing.
    pub const IN_MEMORY: Work<'static> = Work { progress: &Silent, checkpoints: None, shard: None };

    pub fn is_shard(&self) -> bool {
        self.shard.is_some()
    }

    fn takes(&self, index: usize) -> bool {
        self.shard.is_none_or(|shard| index % shard.count + 1 == shard.number)
    }

    /// A stage of `count` parts, each saved as it is finished. `None` in a shard.
    pub fn parts<T: Part>(
        &self,
        stage: &str,
        count: usize,
        compute: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Option<Vec<T>>> {
        Ok(self.round(stage, count, compute)?.filter(|_| !self.is_shard()))
    }

    /// The same, but a shard that finds every part saved gets them too, and so can go on.
    pub fn round<T: Part>(
        &self,
        stage: &str,
        count: usize,
        compute: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Option<Vec<T>>> {
        self.progress.stage(stage, count);
        self.gather(count, |index| self.part(stage, index, true, &compute).inspect(|_| self.progress.step_done()))
    }

    /// Parts within a stage, which only shards save: they are large, and soon computed again.
    pub fn shared_parts<T: Part>(
        &self,
        name: &str,
        count: usize,
        compute: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Option<Vec<T>>> {
        self.gather(count, |index| self.part(name, index, self.is_shard(), &compute))
    }

    /// All the parts of a stage, if they have been saved.
    pub fn finished<T: Part>(&self, stage: &str, count: usize) -> Option<Vec<T>> {
        (0..count).map(|index| self.load(&format!("{stage}-{index}"))).collect()
    }

    /// In a shard, saves what every later job would have to compute again. The others may save the same.
    pub fn leave_for_later_jobs<T: Part>(&self, name: &str, part: &T) -> Result<()> {
        if self.is_shard() { self.save(name, part) } else { Ok(()) }
    }

    fn save<T: Part>(&self, name: &str, part: &T) -> Result<()> {
        let Some(checkpoints) = self.checkpoints else { return Ok(()) };
        checkpoints.save(name, &rmp_serde::to_vec_named(part)?)
    }

    pub fn load<T: Part>(&self, name: &str) -> Option<T> {
        rmp_serde::from_slice(&self.checkpoints?.load(name)?).ok()
    }

    fn gather<T: Part>(
        &self,
        count: usize,
        part: impl Fn(usize) -> Result<Option<T>> + Sync + Send,
    ) -> Result<Option<Vec<T>>> {
        let parts: Vec<Option<T>> = (0..count).into_par_iter().with_max_len(1).map(part).collect::<Result<_>>()?;
        Ok(parts.into_iter().collect())
    }

    /// As it was saved, or else computed. A shard gets only the parts that were saved before.
    fn part<T: Part>(
        &self,
        name: &str,
        index: usize,
        saves: bool,
        compute: impl Fn(usize) -> Result<T>,
    ) -> Result<Option<T>> {
        let name = format!("{name}-{index}");
        let saved = self.load(&name);
        if saved.is_some() || !self.takes(index) {
            return Ok(saved);
        }
        let computed = compute(index)?;
        if saves {
            self.save(&name, &computed)?;
        }
        // The last shard to finish would otherwise go on alone, and the whole round would wait for it.
        Ok(if self.is_shard() { None } else { Some(computed) })
    }
}

pub trait Part: Serialize + DeserializeOwned + Send {}

impl<T: Serialize + DeserializeOwned + Send> Part for T {}

/// What a training will need.
pub struct Cost {
    pub bytes: u64,
    pub core_seconds: f64,
}
