//! Turns what a person calls a feature or a mechanism into what a saved query matches.

use super::console::say;
use crate::reading::lookup::{self, Entry};
use crate::store::{Database, StoredFeature};
use crate::study::{Entity, Options, short_id};
use crate::wording::{examples, suggestion};
use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::Value;

/// The parameters that name a feature.
const FEATURES: [&str; 5] = ["feature", "partner", "drug", "member", "mirna"];

/// Those that name a feature of any study.
const ENDS: [&str; 2] = ["from", "to"];

fn text(parameters: &Options, name: &str) -> Option<String> {
    parameters.get(name)?.as_str().map(str::to_owned)
}

pub fn resolve(database: &Database, study: &str, parameters: &mut Options) -> Result<()> {
    for parameter in FEATURES {
        resolve_feature(database, study, parameter, parameters)?;
    }
    for parameter in ENDS {
        resolve_end(database, parameter, parameters)?;
    }
    resolve_mechanism(database, study, parameters)
}

fn resolve_end(database: &Database, parameter: &str, parameters: &mut Options) -> Result<()> {
    let Some(given) = text(parameters, parameter) else { return Ok(()) };
    if database.has_entity(&given)? {
        return Ok(());
    }
    let mut all = Vec::new();
    for study in database.studies()?.keys() {
        all.extend(database.features(study, None)?);
    }
    let places = lookup::find(&given, &all.iter().map(entry).collect_vec(), "feature")?;
    take_as_meant(&given, &at_places(all, &places), parameter, parameters);
    Ok(())
}

fn at_places(features: Vec<StoredFeature>, places: &[usize]) -> Vec<StoredFeature> {
    features.into_iter().enumerate().filter(|(place, _)| places.contains(place)).map(|(_, own)| own).collect()
}

fn resolve_mechanism(database: &Database, study: &str, parameters: &mut Options) -> Result<()> {
    let Some(given) = text(parameters, "mechanism") else { return Ok(()) };
    let names = database.mechanisms(study)?;
    ensure!(
        !names.is_empty(),
        "the study {study} has no mechanisms. Give a view a prior with kind = \"mechanism\", and import it again"
    );
    // Mechanisms are spelt as freely as the drugs that have them.
    let entries = names.iter().map(|name| Entry { view: "", id: name, name, entity: Entity::Drug }).collect_vec();
    let found = &names[lookup::find(&given, &entries, "mechanism")?[0]];
    if *found != given {
        say(&format!("`{given}` is taken to be {found}."));
    }
    parameters.insert("mechanism".into(), found.as_str().into());
    Ok(())
}

fn resolve_feature(database: &Database, study: &str, parameter: &str, parameters: &mut Options) -> Result<()> {
    let Some(given) = text(parameters, parameter) else { return Ok(()) };
    let mut found = database.features(study, Some(&given))?;
    if found.is_empty() {
        let all = database.features(study, None)?;
        let places = match lookup::find(&given, &all.iter().map(entry).collect_vec(), "feature") {
            Ok(places) => places,
            // An earlier run may have measured it.
            Err(_) if all.is_empty() || database.has_entity(&given)? => {
                say(&format!("The study {study} does not measure `{given}`."));
                return Ok(());
            }
            Err(error) => return Err(error.context(format!("in the study {study}"))),
        };
        found = at_places(all, &places);
        take_as_meant(&given, &found, parameter, parameters);
    }
    if let Some(view) = text(parameters, "view") {
        let hint = suggestion(&view, found.iter().map(|feature| feature.view.as_str()).unique());
        found.retain(|feature| feature.view == view);
        ensure!(!found.is_empty(), "`{given}` is not in a view `{view}`: {hint}");
    }
    if found.len() > 1 {
        let each = found.iter().map(|feature| format!("{}:{}", feature.view, short_id(&feature.id)));
        say(&format!(
            "`{given}` covers {} features ({}). Each row says which, and any can be asked for alone.",
            found.len(),
            examples(each)
        ));
    }
    Ok(())
}

/// Puts the ids of the features that were found in place of what was given, and says so.
fn take_as_meant(given: &str, found: &[StoredFeature], parameter: &str, parameters: &mut Options) {
    let ids = found.iter().map(|feature| feature.id.as_str()).unique().collect_vec();
    let meant = examples(ids.iter().map(|id| short_id(id)));
    if meant != given {
        say(&format!("`{given}` is taken to be {meant}."));
    }
    parameters.insert(parameter.into(), if let [id] = ids[..] { id.into() } else { ids.into() });
    // `cnv:ERBB2` chooses a view as well.
    let view = found.iter().map(|feature| &feature.view).find(|view| given.starts_with(&format!("{view}:")));
    let is_view_open = parameters.get("view").is_some_and(Value::is_null);
    if is_view_open && let Some(view) = view {
        parameters.insert("view".into(), view.as_str().into());
    }
}

fn entry(feature: &StoredFeature) -> Entry<'_> {
    Entry { view: &feature.view, id: &feature.id, name: &feature.name, entity: feature.entity }
}
