//! Matches known links to the features of two views.

use super::aliases::Aliases;
use super::file::{Reading, read_file};
use super::spec::KnownSpec;
use crate::account::Input;
use crate::formats::{RawKnown, intern, read_known};
use crate::study::{KnownLink, KnownSet, Study, View};
use crate::wording::examples;
use anyhow::{Context, Result, ensure};
use indexmap::IndexSet;
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Lower than for a prior: a database may well know few of an untargeted assay's features.
const MIN_OVERLAP: f64 = 0.01;

/// The file's side for each end of the links.
pub const AS_WRITTEN: [usize; 2] = [0, 1];
const SWAPPED: [usize; 2] = [1, 0];

/// One end of the links: a view, and the ways to spell its features.
#[derive(Clone, Copy)]
pub struct End<'a> {
    pub view: &'a View,
    pub aliases: &'a Aliases,
}

/// The features at each end of each row.
pub struct Resolved {
    features: [Vec<Vec<usize>>; 2],
    /// The file's side for each end.
    order: [usize; 2],
    notes: Vec<String>,
}

#[derive(Default)]
struct Support<'a> {
    evidence: BTreeSet<&'a str>,
    cited: BTreeSet<&'a str>,
}

/// Links between two of a study's views from a file that the study does not name.
pub fn read_known_file(path: &Path, study: &Study, views: [usize; 2]) -> Result<(KnownSet, Input)> {
    let file = path.to_string_lossy().into_owned();
    let spec = KnownSpec { between: views.map(|v| study.views[v].name.clone()), file, ..KnownSpec::default() };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let aliases = study.views.iter().map(Aliases::from_names).collect_vec();
    let reading = read(Path::new(""), &name, &spec, study, &aliases)?;
    Ok((reading.content, reading.input))
}

pub(super) fn read(
    folder: &Path,
    name: &str,
    spec: &KnownSpec,
    study: &Study,
    aliases: &[Aliases],
) -> Result<Reading<KnownSet>> {
    let position = |side: usize| study.view_position(&spec.between[side]).with_context(|| format!("[known.{name}]"));
    let first = position(0)?;
    let second = position(1)?;
    ensure!(first != second, "[known.{name}] must lie between two different views");
    let ends = [first, second].map(|v| End { view: &study.views[v], aliases: &aliases[v] });
    read_file(folder, &spec.file, format!("known links {name}"), spec.table_keys(), |source, input| {
        let raw = read_known(source, ends.map(|end| end.view.entity), &spec.columns, input)?;
        let height = raw.evidence.len();
        ensure!(
            height > 0 || spec.min_overlap == Some(0.0),
            "the file holds no link. Fill it, or remove it from the study file"
        );
        let mut resolved = resolve_either_way(&raw, ends, input);
        resolved.ensure_overlap(&raw, ends, spec.min_overlap)?;
        input.notes.append(&mut resolved.notes);
        let mut rows = resolved.rows();
        input.tally("rows with an unmeasured id", height - rows.len());
        keep_one_species(&mut rows, &raw, input);
        let links = resolved.links(&raw, &rows, first > second);
        input.summary = format!("{} distinct pairs from {} of {height} rows", links.len(), rows.len());
        Ok(KnownSet { name: name.to_owned(), views: [first.min(second), first.max(second)], links })
    })
}

/// Where no header says which column is which and few rows match, the other order is tried too.
fn resolve_either_way(raw: &RawKnown, ends: [End; 2], input: &mut Input) -> Resolved {
    let as_written = Resolved::of(raw, ends, AS_WRITTEN);
    if raw.by_position && 2 * as_written.rows().len() < raw.evidence.len() {
        let swapped = Resolved::of(raw, ends, SWAPPED);
        if swapped.rows().len() > as_written.rows().len() {
            input.notes.push("the two id columns are in the other order than `between`".into());
            return swapped;
        }
    }
    as_written
}

/// A mouse's `Pten` matches a human's `PTEN` by letter case. The study's species is the one with the most rows.
fn keep_one_species(rows: &mut Vec<usize>, raw: &RawKnown, input: &mut Input) {
    let counts = rows.iter().map(|&row| &raw.species[row]).filter(|species| !species.is_empty()).counts();
    let Some((&species, _)) = counts.iter().max_by_key(|&(species, count)| (count, std::cmp::Reverse(species))) else {
        return;
    };
    let others = rows.extract_if(.., |row| !raw.species[*row].is_empty() && raw.species[*row] != *species);
    input.count(
        &format!("rows of another species than {species} (setting: where)"),
        others.map(|row| &raw.species[row]),
    );
}

impl Resolved {
    pub fn of(raw: &RawKnown, ends: [End; 2], order: [usize; 2]) -> Self {
        let mut account = Input::default();
        let features = [0, 1].map(|end| resolve(&raw.ids[order[end]], ends[end], &mut account));
        Self { features, order, notes: account.notes }
    }

    /// Those with a measured feature at both ends.
    pub fn rows(&self) -> Vec<usize> {
        let [sources, targets] = &self.features;
        sources.iter().zip(targets).positions(|(sources, targets)| !sources.is_empty() && !targets.is_empty()).collect()
    }

    pub fn ensure_overlap(&self, raw: &RawKnown, ends: [End; 2], min_overlap: Option<f64>) -> Result<()> {
        let min_overlap = min_overlap.unwrap_or(MIN_OVERLAP);
        let ids = |end: usize| raw.ids[self.order[end]][0].iter().unique();
        let overlaps = |end: usize| {
            let matched = self.features[end].iter().flatten().unique().count();
            matched as f64 >= min_overlap * ids(end).count().min(ends[end].view.features.len()) as f64
        };
        let describe = |end: usize| {
            let view = ends[end].view;
            let column = &raw.columns[self.order[end]];
            format!(
                "column `{column}` has {}, and view `{}` has {}",
                examples(ids(end)),
                view.name,
                examples(&view.features)
            )
        };
        let joined = self.rows().len();
        ensure!(
            min_overlap == 0.0 || (joined > 0 && overlaps(0) && overlaps(1)),
            "only {joined} of its {} rows join two measured features: {}; {}. In the study file, choose other columns \
             with columns = [\"A\", \"B\"], give a view a mapping table with aliases = \"FILE\", or accept this with \
             min_overlap = 0",
            raw.evidence.len(),
            describe(0),
            describe(1)
        );
        Ok(())
    }

    /// A link runs from the earlier view to the later, so it is reversed where `between` lists them the other way.
    fn links(&self, raw: &RawKnown, rows: &[usize], is_reversed: bool) -> Vec<KnownLink> {
        let mut supports = BTreeMap::<(usize, usize), Support>::new();
        let [firsts, seconds] = &self.features;
        for &row in rows {
            for (&a, &b) in firsts[row].iter().cartesian_product(&seconds[row]) {
                let support = supports.entry(if is_reversed { (b, a) } else { (a, b) }).or_default();
                support.evidence.extend(raw.evidence[row].split("; ").filter(|text| !text.is_empty()));
                support.cited.extend(raw.cited[row].split("; ").filter(|text| !text.is_empty()));
            }
        }
        let link = |((source, target), support): (_, Support)| KnownLink {
            source,
            target,
            evidence: support.evidence.iter().join("; "),
            cited: support.cited.iter().join("; "),
        };
        supports.into_iter().map(link).collect()
    }
}

/// The features of each row, by the first of its spellings that matches.
fn resolve(columns: &[Vec<String>], end: End, input: &mut Input) -> Vec<Vec<usize>> {
    let mut features = vec![Vec::new(); columns[0].len()];
    for (place, column) in columns.iter().enumerate() {
        let mut distinct = IndexSet::new();
        let positions: Vec<usize> = column.iter().map(|id| intern(&mut distinct, id)).collect();
        let matches = end.aliases.find(&distinct.into_iter().cloned().collect_vec(), end.view);
        if place == 0 {
            matches.report(input);
        }
        for (found, position) in features.iter_mut().zip(positions).filter(|(found, _)| found.is_empty()) {
            found.clone_from(&matches.targets[position]);
        }
    }
    let unmatched = columns[0].iter().zip(&features).filter(|(_, found)| found.is_empty()).map(|(id, _)| id);
    input.count(&format!("ids not in view {}", end.view.name), unmatched.unique());
    features
}
