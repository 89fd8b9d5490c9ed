//! Finds a run's folder by the run's id.

use super::opening::has_damaged_manifest;
use crate::files;
use crate::run::Manifest;
use crate::wording::suggestion;
use anyhow::{Context, Result};
use itertools::Itertools;
use std::path::{Path, PathBuf};

/// Holds each run's folder under its id, or a link to where it lies.
fn registry() -> Result<PathBuf> {
    Ok(files::home()?.join("runs"))
}

/// Where the run is kept, unless the user chooses a place. A link that no longer leads to the run is removed.
pub fn entry(id: &str) -> Result<PathBuf> {
    files::create_private_folder(&registry()?)?;
    let entry = registry()?.join(id);
    if entry.is_symlink() && !Manifest::open(&entry).is_ok_and(|manifest| manifest.id == id) {
        std::fs::remove_file(&entry)?;
    }
    Ok(entry)
}

/// Lets a folder elsewhere be found by its id.
pub fn register(id: &str, folder: &Path) -> Result<()> {
    let entry = entry(id)?;
    let is_unusable = || !entry.join(super::MANIFEST).exists() || has_damaged_manifest(&entry);
    if entry.is_dir() && is_unusable() {
        // An interrupted or damaged attempt at the same run, unless it is still going on.
        let _lock = files::lock(&entry, false, &|_| {})?;
        if is_unusable() {
            std::fs::remove_dir_all(&entry)?;
        }
    }
    if !entry.exists() {
        std::os::unix::fs::symlink(std::path::absolute(folder)?, entry)?;
    }
    Ok(())
}

/// The finished runs of this home, oldest first, each with its entry in the registry.
pub fn saved_runs() -> Result<Vec<(Manifest, PathBuf)>> {
    let entries = std::fs::read_dir(registry()?).into_iter().flatten().flatten();
    let mut runs = Vec::new();
    for entry in entries {
        if let Ok(manifest) = Manifest::open(&entry.path())
            && *manifest.id == entry.file_name()
        {
            runs.push((manifest, entry.path()));
        }
    }
    runs.sort_by_key(|(manifest, _)| manifest.created.clone());
    Ok(runs)
}

/// The runs of this home whose `run.json` is damaged, each as its id and its entry in the registry.
pub fn damaged_runs() -> Result<Vec<(String, PathBuf)>> {
    let entries = std::fs::read_dir(registry()?).into_iter().flatten().flatten();
    let damaged = entries.filter(|entry| has_damaged_manifest(&entry.path()));
    Ok(damaged.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path())).sorted().collect())
}

/// The folder of a run that is given by its folder or its id.
pub fn locate(run: &str) -> Result<PathBuf> {
    if Path::new(run).is_dir() {
        return Ok(std::path::absolute(run)?);
    }
    // Opening it says what is wrong.
    if let Some((_, entry)) = damaged_runs()?.into_iter().find(|(id, _)| id == run) {
        return Ok(entry);
    }
    let runs = saved_runs()?;
    let found = runs.iter().find(|(manifest, _)| manifest.id == run).map(|(_, folder)| folder.clone());
    found.with_context(|| {
        let hint = suggestion(run, runs.iter().rev().map(|(manifest, _)| manifest.id.as_str()));
        format!("`{run}` is neither a run folder nor the id of a run on this machine: {hint}")
    })
}
