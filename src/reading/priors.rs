//! Matches a prior to a view's features and thins it.

use super::aliases::Aliases;
use super::file::{Reading, read_file, read_pairs};
use super::spec::PriorSpec;
use crate::account::Input;
use crate::formats::{PriorOptions, RawPrior, read_prior};
use crate::numeric::Best;
use crate::study::{Edge, Membership, Prior, Relations, View};
use crate::wording::examples;
use anyhow::{Result, ensure};
use itertools::Itertools;
use std::collections::BTreeSet;
use std::path::Path;

/// With less overlap than this, the ids are almost surely of another kind or species.
const MIN_OVERLAP: f64 = 0.1;

pub fn read(folder: &Path, spec: &PriorSpec, view: &View, aliases: &Aliases) -> Result<Reading<Prior>> {
    // A list of ids may number its lines, as MISIM's does.
    let last_cell = |(first, second): (String, String)| if second.is_empty() { first } else { second };
    let labels = spec.labels.as_ref().map(|file| read_pairs(&folder.join(file))).transpose()?;
    let labels = labels.map(|pairs| pairs.into_iter().map(last_cell).collect());
    let options = PriorOptions { columns: spec.columns.clone(), labels, rank: spec.rank };
    read_file(folder, &spec.file, format!("prior of {}", view.name), spec.table_keys(), |source, input| {
        let raw = read_prior(source, spec.kind, &options, input)?;
        matched(raw, spec, view, aliases, input)
    })
}

pub fn matched(raw: RawPrior, spec: &PriorSpec, view: &View, aliases: &Aliases, input: &mut Input) -> Result<Prior> {
    let columns_read = match &raw.columns {
        Some([first, second]) => {
            format!(" The columns read were `{first}` and `{second}`; choose others with columns = [\"A\", \"B\"].")
        }
        None => String::new(),
    };
    ensure!(!raw.ids.is_empty(), "the file holds no relation.{columns_read} Otherwise remove this prior");
    let min_overlap = spec.min_overlap.unwrap_or(MIN_OVERLAP);
    let matches = aliases.find(&raw.ids, view);
    matches.report(input);
    let covered: BTreeSet<usize> = matches.targets.iter().flatten().copied().collect();
    ensure!(
        matches.matched() as f64 >= min_overlap * raw.ids.len().min(view.features.len()) as f64,
        "only {} of its {} ids are among the {} features of view `{}`. The prior has {}; the view has {}.{columns_read} \
         Use ids of one kind and species, give a mapping table with aliases = \"FILE\", or accept the overlap with min_overlap = 0",
        matches.matched(),
        raw.ids.len(),
        view.features.len(),
        view.name,
        examples(matches.unmatched(&raw.ids)),
        examples(view.features.iter().enumerate().filter(|(i, _)| !covered.contains(i)).map(|(_, id)| id))
    );
    input.count("ids that were not measured", matches.unmatched(&raw.ids));

    let mut prior = Prior { source: spec.file.clone(), derived: spec.derived, relations: raw.relations };
    let read = prior.len();
    let targets = &matches.targets;
    let mut left_out = |why: &str, count: usize| input.notes.extend((count > 0).then(|| format!("{why}: {count}")));
    match &mut prior.relations {
        Relations::Mechanism(members) => {
            members.retain(|member| !targets[member.feature].is_empty());
            left_out("rows with an unmeasured id", read - members.len());
            let each = |member: &Membership| {
                targets[member.feature].iter().map(|&feature| Membership { feature, ..member.clone() }).collect_vec()
            };
            *members = members.iter().flat_map(each).collect();
        }
        Relations::Regulation(edges) | Relations::Similarity(edges) => {
            edges.retain(|edge| !targets[edge.source].is_empty() && !targets[edge.target].is_empty());
            left_out("edges with an unmeasured id", read - edges.len());
            if let Some(least) = spec.min_weight {
                let before = edges.len();
                let scaled = if least > 1.0 { least / raw.scale } else { least };
                edges.retain(|edge| edge.weight >= scaled);
                ensure!(
                    before == 0 || !edges.is_empty(),
                    "the filter min_weight = {least} removes all {before} edges. Lower it"
                );
                left_out(&format!("edges below min_weight = {least}"), before - edges.len());
            }
            let ends = |edge: &Edge| targets[edge.source].iter().cartesian_product(&targets[edge.target]);
            *edges = edges
                .iter()
                .flat_map(|edge| ends(edge).map(|(&source, &target)| Edge { source, target, ..*edge }))
                .collect();
            left_out("edges from a feature to itself", edges.extract_if(.., |edge| edge.source == edge.target).count());
        }
    }
    ensure!(
        !prior.is_empty() || min_overlap == 0.0,
        "none of its {read} relations joins two features of view `{}`.{columns_read} Otherwise remove this prior, or \
         accept it with min_overlap = 0",
        view.name
    );
    let with_repeats = prior.len();
    prior.sort();
    left_out("repeats merged", with_repeats - prior.len());
    if let Some(most) = spec.top_k {
        ensure!(most > 0, "the filter top_k = 0 removes every edge. Raise it");
        left_out(
            &format!("edges beyond top_k = {most}"),
            keep_heaviest(&mut prior.relations, most, view.features.len()),
        );
    }
    input.summary = format!(
        "{} {} relations from {read} read; {} of {} features matched",
        prior.len(),
        prior.kind(),
        covered.len(),
        view.features.len()
    );
    Ok(prior)
}

/// Keeps each feature's heaviest edges: its regulators, or its most similar features. Returns how many went.
fn keep_heaviest(relations: &mut Relations, most: usize, features: usize) -> usize {
    let undirected = matches!(relations, Relations::Similarity(_));
    let (Relations::Regulation(edges) | Relations::Similarity(edges)) = relations else { return 0 };
    let mut best = vec![Best::new(most); features];
    for (index, edge) in edges.iter().enumerate() {
        [edge.target, edge.source][..1 + usize::from(undirected)]
            .iter()
            .for_each(|&end| best[end].offer(edge.weight.into(), index, ()));
    }
    let before = edges.len();
    let kept: BTreeSet<_> = best.into_iter().flat_map(Best::into_items).collect();
    *edges = kept.into_iter().map(|(index, ())| edges[index]).collect();
    before - edges.len()
}
