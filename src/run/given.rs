//! Finds the sets of pairs that the settings name.

use crate::account::Input;
use crate::links::{Given, Settings};
use crate::reading::read_known_file;
use crate::study::{KnownLink, KnownSet, Study};
use crate::wording::suggestion;
use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use std::path::Path;

/// The expected set that joins each feature to its namesake in another view.
const SAME_FEATURE: &str = "same-feature";

/// With an account of each file that was read for them.
pub fn pairs(study: &Study, settings: &Settings) -> Result<(Given, Vec<Input>)> {
    let mut inputs = Vec::new();
    let mut given = Given::default();
    if let Some(name) = &settings.learn_from {
        given.teacher = Some(named_set(study, name, settings, &mut inputs)?);
    }
    for name in settings.expected.iter().flat_map(|list| names_in(study, list)).unique() {
        if name == SAME_FEATURE {
            given.expected.extend(namesakes(study, settings)?);
        } else {
            given.expected.push(named_set(study, name, settings, &mut inputs)?);
        }
    }
    Ok((given, inputs))
}

/// Commas part the names, unless the whole is the name of a set or a file.
fn names_in<'a>(study: &Study, list: &'a str) -> Vec<&'a str> {
    let is_one = study.known.iter().any(|known| known.name == list) || Path::new(list).is_file();
    if is_one { vec![list] } else { list.split(',').map(str::trim).collect() }
}

/// A known set of the study, or a file of links between its two views.
fn named_set(study: &Study, name: &str, settings: &Settings, inputs: &mut Vec<Input>) -> Result<KnownSet> {
    if let Some(known) = study.known.iter().find(|known| known.name == name) {
        return Ok(known.clone());
    }
    let hint = suggestion(name, study.known.iter().map(|known| known.name.as_str()));
    ensure!(Path::new(name).is_file(), "`{name}` is neither a file nor one of the study's known sets: {hint}");
    let views = match &settings.between[..] {
        [[a, b]] => [study.view_position(a)?, study.view_position(b)?],
        _ if study.views.len() == 2 => [0, 1],
        _ => bail!("say which two views the links of {name} join, with --between A,B"),
    };
    let (known, input) = read_known_file(Path::new(name), study, views)?;
    inputs.push(input);
    Ok(known)
}

/// For each pair of views to link, the features that share an id or a display name.
fn namesakes(study: &Study, settings: &Settings) -> Result<Vec<KnownSet>> {
    let mut sets = Vec::new();
    for views in (0..study.views.len()).array_combinations() {
        let [first, second] = views.map(|v| &study.views[v]);
        let is_asked = |names: &[String; 2]| names.contains(&first.name) && names.contains(&second.name);
        if !settings.between.is_empty() && !settings.between.iter().any(is_asked) {
            continue;
        }
        let link = |(source, target)| KnownLink { source, target, evidence: String::new(), cited: String::new() };
        let links = study.namesakes(views).into_iter().map(link).collect_vec();
        if !links.is_empty() {
            sets.push(KnownSet { name: SAME_FEATURE.into(), views, links });
        }
    }
    ensure!(
        !sets.is_empty(),
        "no two views share a feature's id or name, so `{SAME_FEATURE}` is empty. Give the views `names`, or the pairs as a known set"
    );
    Ok(sets)
}
