//! The run folder. `run.json` is written last, so a folder that has it is whole.

mod opening;
mod registry;

pub use registry::{locate, register, saved_runs};

use super::{Manifest, Model, Run};
use crate::files::{self, Notify};
use crate::hashing::Hashing;
use crate::work::Workplace;
use crate::{export, table};
use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde_json::json;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

const MANIFEST: &str = "run.json";
const STUDY: &str = "study.msgpack";
const MODEL: &str = "model.msgpack";
/// The key of `run.json` that holds the SHA-256 of those two files.
const CHECKSUMS: &str = "checksums";
const FILES: [&str; 6] = [MANIFEST, STUDY, MODEL, "links.tsv", "predictions.tsv", "report.html"];

/// Part `number` of `count`, from 1.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub number: usize,
    pub count: usize,
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = text
            .split_once('/')
            .and_then(|(number, count)| Some(Self { number: number.parse().ok()?, count: count.parse().ok()? }));
        parsed.filter(|shard| (1..=shard.count).contains(&shard.number)).ok_or("write it as 2/4, counting from 1")
    }
}

/// A run folder while training: it keeps each finished part, so that a repeat resumes.
pub struct Workshop<'a> {
    folder: PathBuf,
    parts: PathBuf,
    shard: Option<Shard>,
    progress: &'a dyn Workplace,
    _lock: std::fs::File,
}

impl<'a> Workshop<'a> {
    /// Finds out now whether the folder can be used. Shards share it; anyone else waits their turn.
    pub fn open(
        out: Option<&Path>,
        id: &str,
        shard: Option<Shard>,
        progress: &'a dyn Workplace,
        notify: Notify,
    ) -> Result<Self> {
        let folder = match out {
            Some(out) => std::path::absolute(out)?,
            None => registry::entry(id)?,
        };
        let (lock, parts) = (files::lock(&folder, shard.is_some(), notify)?, folder.join(format!("parts-{id}")));
        if folder.join(MANIFEST).exists() {
            let other = Manifest::open(&folder)?.id;
            ensure!(
                other == id,
                "{} already holds the run {other}. Choose another --out, or remove that folder",
                folder.display()
            );
        } else if let Some(name) = FILES.iter().find(|name| folder.join(name).exists() && !parts.exists()) {
            bail!("{} already has a file {name}, which would be overwritten. Choose another --out", folder.display());
        }
        files::create_folder(&parts)?;
        let finished = std::fs::read_dir(&parts)?
            .flatten()
            .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
            .count();
        if finished > 0 && shard.is_none() {
            notify(&format!("Resuming from {finished} finished parts"));
        }
        Ok(Self { folder, parts, shard, progress, _lock: lock })
    }

    /// Returns the file's checksum.
    fn pack(&self, name: &str, value: &impl Serialize) -> Result<String> {
        let mut checksum = String::new();
        files::write_whole(&self.folder.join(name), |out| {
            let mut hashing = BufWriter::new(Hashing::new(out));
            rmp_serde::encode::write_named(&mut hashing, value)?;
            checksum = hashing.into_inner().map_err(|error| error.into_error())?.finish();
            Ok(())
        })?;
        Ok(checksum)
    }

    pub fn save(self, run: &Run) -> Result<PathBuf> {
        let pack_both =
            || anyhow::Ok(json!({STUDY: self.pack(STUDY, &run.study)?, MODEL: self.pack(MODEL, &run.model)?}));
        let tsv = table::Format::Tsv;
        let (checksums, listed) = rayon::join(pack_both, || match &run.model {
            Model::Bayrel(_) => {
                files::write_whole(&self.folder.join("links.tsv"), |out| export::pairs(run, false, tsv, out))
            }
            Model::Deepimv(_) => files::write_whole(&self.folder.join("predictions.tsv"), |out| {
                export::predictions::write(run, tsv, out)
            }),
        });
        let mut manifest = json!(run.manifest);
        manifest[CHECKSUMS] =
            listed.and(checksums).context("the finished parts are kept: make room, then repeat the command")?;
        files::write_bytes(&self.folder.join(MANIFEST), serde_json::to_string_pretty(&manifest)? + "\n")?;
        std::fs::remove_dir_all(&self.parts)?;
        let entries = std::fs::read_dir(&self.folder)?.flatten();
        for left_by_a_kill in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(".partial-")) {
            let _ = std::fs::remove_file(left_by_a_kill.path());
        }
        Ok(self.folder)
    }
}

impl Workplace for Workshop<'_> {
    fn stage(&self, name: &str, steps: usize) {
        self.progress.stage(name, steps);
    }

    fn step_done(&self) {
        self.progress.step_done();
    }

    fn takes(&self, index: usize) -> bool {
        self.shard.is_none_or(|shard| index % shard.count + 1 == shard.number)
    }

    fn is_shard(&self) -> bool {
        self.shard.is_some()
    }

    fn saved(&self, part: &str) -> Option<Vec<u8>> {
        std::fs::read(self.parts.join(part)).ok()
    }

    fn save(&self, part: &str, bytes: &[u8]) -> Result<()> {
        files::write_bytes(&self.parts.join(part), bytes)
    }
}
