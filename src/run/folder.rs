//! The run folder. `run.json` is written last, so a folder that has it is whole.

use super::{FORMAT, Manifest, Model, Run};
use crate::files::{self, Notify};
use crate::links::{Question, format1};
use crate::study::suggestion;
use crate::work::Workplace;
use crate::{deepimv, export, table};
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::path::{Path, PathBuf};

const MANIFEST: &str = "run.json";
const STUDY: &str = "study.msgpack";
const MODEL: &str = "model.msgpack";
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
            None => registry()?.join(id),
        };
        // A link left by an earlier --out folder that is gone.
        if out.is_none() && folder.is_symlink() && !folder.exists() {
            std::fs::remove_file(&folder)?;
        }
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

    pub fn save(self, run: &Run) -> Result<PathBuf> {
        fn pack(path: &Path, value: &impl Serialize) -> Result<()> {
            files::write_whole(path, |out| Ok(rmp_serde::encode::write_named(out, value)?))
        }
        let tsv = table::Format::Tsv;
        let (packed, listed) = rayon::join(
            || pack(&self.folder.join(STUDY), &run.study).and_then(|()| pack(&self.folder.join(MODEL), &run.model)),
            || match &run.model {
                Model::Bayrel(_) => {
                    files::write_whole(&self.folder.join("links.tsv"), |out| export::pairs(run, false, tsv, out))
                }
                Model::Deepimv(_) => files::write_whole(&self.folder.join("predictions.tsv"), |out| {
                    export::predictions::write(run, tsv, out)
                }),
            },
        );
        packed.and(listed).context("the finished parts are kept: make room, then repeat the command")?;
        files::write_bytes(&self.folder.join(MANIFEST), serde_json::to_string_pretty(&run.manifest)? + "\n")?;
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

impl Manifest {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(MANIFEST);
        let unfinished =
            || format!("{} holds no finished run. If a training was interrupted, repeat its command", folder.display());
        let damaged = || format!("{} is damaged", path.display());
        let json: serde_json::Value =
            serde_json::from_slice(&std::fs::read(&path).with_context(unfinished)?).with_context(damaged)?;
        let format = json["format"].as_u64().with_context(damaged)?;
        ensure!(
            format <= FORMAT.into(),
            "{} has format {format}, from a newer omilink; this one reads up to {FORMAT}. Upgrade omilink",
            folder.display()
        );
        let manifest: Self = serde_json::from_value(json).with_context(damaged)?;
        ensure!(is_id(&manifest.id), damaged());
        Ok(manifest)
    }
}

impl Run {
    pub fn open(folder: &Path) -> Result<Self> {
        fn unpack<T: DeserializeOwned>(path: PathBuf) -> Result<T> {
            let bytes = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            rmp_serde::from_slice(&bytes).with_context(|| format!("{} is damaged. Train the run again", path.display()))
        }
        let mut manifest = Manifest::open(folder)?;
        let mut study = unpack(folder.join(STUDY))?;
        let model = match manifest.format {
            1 => match unpack(folder.join(MODEL))? {
                Format1::Bayrel(model) => {
                    manifest.settings["links"] = Question::Associated.name().into();
                    Model::Bayrel(model.upgrade(&mut study)?.into())
                }
                Format1::Deepimv(model) => Model::Deepimv(deepimv::Model::Single(model).into()),
            },
            _ => unpack(folder.join(MODEL))?,
        };
        Ok(Self { manifest, study, model })
    }
}

/// `model.msgpack` in a folder of format 1.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format1 {
    Bayrel(Box<format1::Model>),
    Deepimv(Box<deepimv::Single>),
}

fn is_id(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}

/// Holds each run's folder under its id, or a link to where it lies.
fn registry() -> Result<PathBuf> {
    Ok(files::home()?.join("runs"))
}

/// Lets a folder elsewhere be found by its id.
pub fn register(id: &str, folder: &Path) -> Result<()> {
    let entry = registry()?.join(id);
    if !entry.join(MANIFEST).exists() {
        files::create_folder(&registry()?)?;
        let _ = std::fs::remove_file(&entry);
        std::os::unix::fs::symlink(std::path::absolute(folder)?, entry)?;
    }
    Ok(())
}

/// The finished runs of this home, oldest first, each with its entry in the registry.
pub fn saved_runs() -> Result<Vec<(Manifest, PathBuf)>> {
    let entries = std::fs::read_dir(registry()?).into_iter().flatten().flatten();
    let opened = entries.filter_map(|entry| {
        Some((Manifest::open(&entry.path()).ok().filter(|manifest| *manifest.id == entry.file_name())?, entry.path()))
    });
    Ok(itertools::Itertools::sorted_by_key(opened, |(manifest, _)| manifest.created.clone()).collect())
}

/// The folder of a run that is given by its folder or its id.
pub fn locate(run: &str) -> Result<PathBuf> {
    if Path::new(run).is_dir() {
        return Ok(std::path::absolute(run)?);
    }
    let runs = saved_runs()?;
    let found = runs.iter().find(|(manifest, _)| manifest.id == run).map(|(_, folder)| folder.clone());
    found.with_context(|| {
        let hint = suggestion(run, runs.iter().rev().map(|(manifest, _)| manifest.id.as_str()));
        format!("`{run}` is neither a run folder nor the id of a run on this machine: {hint}")
    })
}
