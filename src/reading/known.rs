//! Matches known links to the features of two views.

use super::ids::match_references;
use super::spec::KnownSpec;
use super::{Reading, read_file};
use crate::formats::read_known;
use crate::study::{Input, KnownLink, KnownSet, Study, View, examples};
use anyhow::{Context, Result, ensure};
use indexmap::IndexSet;
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Links between two of a study's views from a file that the study does not name.
pub fn read_known_file(path: &Path, study: &Study, views: [usize; 2]) -> Result<(KnownSet, Input)> {
    let file = path.to_string_lossy().into_owned();
    let spec =
        KnownSpec { between: views.map(|v| study.views[v].name.clone()), file, sheet: None, columns: Vec::new() };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Reading { content, input } = read(Path::new(""), &name, &spec, study, &vec![Vec::new(); study.views.len()])?;
    Ok((content, input))
}

pub(super) fn read(
    folder: &Path,
    name: &str,
    spec: &KnownSpec,
    study: &Study,
    aliases: &[Vec<(String, usize)>],
) -> Result<Reading<KnownSet>> {
    let position = |side: usize| study.view_position(&spec.between[side]).with_context(|| format!("[known.{name}]"));
    let views = [position(0)?, position(1)?];
    ensure!(views[0] != views[1], "[known.{name}] must lie between two different views");
    read_file(folder, &spec.file, format!("known links {name}"), |mut source, input| {
        source.sheet = spec.sheet.clone();
        let raw = read_known(source, views.map(|v| study.views[v].entity), &spec.columns, input)?;
        let resolve_as = |order: [usize; 2]| {
            let mut notes = Input::default();
            let features = [0, 1].map(|side| {
                resolve(&raw.ids[order[side]], &study.views[views[side]], &aliases[views[side]], &mut notes)
            });
            let matched = features[0].iter().zip(&features[1]).filter(|(a, b)| !a.is_empty() && !b.is_empty()).count();
            (matched, features, notes.notes)
        };
        let (mut resolved, rows) = (resolve_as([0, 1]), raw.evidence.len());
        if raw.by_position && 2 * resolved.0 < rows {
            let swapped = resolve_as([1, 0]);
            if swapped.0 > resolved.0 {
                input.notes.push("the two id columns are in the other order than `between`".into());
                resolved = swapped;
            }
        }
        let (matched, features, notes) = resolved;
        input.notes.extend(notes);
        input.notes.extend((matched < rows).then(|| format!("rows with an unmeasured id: {}", rows - matched)));
        if matched == 0 {
            let [a, b] = views.map(|v| examples(&study.views[v].features));
            input
                .notes
                .push(format!("warning: no row matches the study, whose ids are like {a} and {b} (setting: aliases)"));
        }
        let mut links = BTreeMap::<_, [BTreeSet<&str>; 2]>::new();
        for (row, (first, second)) in features[0].iter().zip(&features[1]).enumerate() {
            for (&a, &b) in first.iter().cartesian_product(second) {
                let [evidence, cited] = links.entry(if views[0] < views[1] { (a, b) } else { (b, a) }).or_default();
                evidence.extend(raw.evidence[row].split("; ").filter(|text| !text.is_empty()));
                cited.extend(raw.cited[row].split("; ").filter(|text| !text.is_empty()));
            }
        }
        input.summary = format!("{} distinct pairs from {matched} of {rows} rows", links.len());
        let link = |((source, target), texts): (_, [BTreeSet<&str>; 2])| {
            let [evidence, cited] = texts.map(|parts| parts.iter().join("; "));
            KnownLink { source, target, evidence, cited }
        };
        let views = [views[0].min(views[1]), views[0].max(views[1])];
        Ok(KnownSet { name: name.to_owned(), views, links: links.into_iter().map(link).collect() })
    })
}

/// The features of each row, by the first of its spellings that matches.
fn resolve(columns: &[Vec<String>], view: &View, aliases: &[(String, usize)], input: &mut Input) -> Vec<Vec<usize>> {
    let mut features = vec![Vec::new(); columns[0].len()];
    for (place, column) in columns.iter().enumerate() {
        let mut distinct = IndexSet::new();
        let positions: Vec<usize> = column.iter().map(|id| distinct.insert_full(id).0).collect();
        let matches = match_references(&distinct.into_iter().cloned().collect_vec(), view, aliases);
        if place == 0 {
            matches.report(input);
        }
        for (found, position) in features.iter_mut().zip(positions).filter(|(found, _)| found.is_empty()) {
            found.clone_from(&matches.targets[position]);
        }
    }
    let unmatched = columns[0].iter().zip(&features).filter(|(_, found)| found.is_empty()).map(|(id, _)| id);
    input.count(&format!("ids not in view {}", view.name), unmatched.unique());
    features
}
