//! Guesses what a matrix measures.

use super::given::Given;
use crate::formats::Lineage;
use crate::reading::looks::{has_common_genes, mostly};
use crate::reading::view_file::ViewFile;
use crate::study::Entity;
use std::path::Path;

/// Words of a name that tell an entity.
struct Hint {
    entity: Entity,
    words: &'static [&'static str],
}

/// Earlier ones win.
const HINTS: [Hint; 6] = [
    Hint { entity: Entity::MicroRna, words: &["mirna", "microrna"] },
    Hint { entity: Entity::Drug, words: &["drug", "response", "ic50", "auc"] },
    Hint { entity: Entity::Metabolite, words: &["metabol", "lcms", "lipid", "peak", "mwtab"] },
    Hint { entity: Entity::Microbe, words: &["microb", "otu", "asv", "taxa", "biom", "species", "seqtab"] },
    Hint { entity: Entity::Protein, words: &["prot", "rppa"] },
    Hint { entity: Entity::Gene, words: &["gene", "expr", "rna", "cnv", "gct", "h5ad", "rsem"] },
];

/// An id of more bases than this is an amplicon's sequence, and no name.
const LONGEST_NAME: usize = 40;

pub fn is_called_omics(given: &Given) -> bool {
    HINTS.iter().any(|hint| given.is_called(hint.words))
}

/// From the surest evidence that there is.
pub fn guess(file: &ViewFile) -> Entity {
    let features = &file.matrix.rows;
    let file_name = Path::new(&file.spec.file).file_name().unwrap_or_default().to_string_lossy();
    by_ids(&features.ids)
        .or(file.matrix.layout.and_then(|layout| layout.entity))
        .or_else(|| by_name(&file.name))
        .or_else(|| by_name(&file_name))
        .or_else(|| by_name(&features.title))
        .unwrap_or(if has_common_genes(&features.ids) { Entity::Gene } else { Entity::Feature })
}

fn by_ids(ids: &[String]) -> Option<Entity> {
    let is_micro_rna = |id: &str| ["mir-", "let-", "mimat"].iter().any(|word| id.to_lowercase().contains(word));
    let starts_with = |id: &str, starts: &[&str]| starts.iter().any(|start| id.to_lowercase().starts_with(start));
    let is_sequence = |id: &str| id.len() > LONGEST_NAME && id.bytes().all(|base| b"ACGT".contains(&base));
    if mostly(ids, is_micro_rna) {
        Some(Entity::MicroRna)
    } else if mostly(ids, |id| starts_with(id, &["ensg", "ensmusg"])) {
        Some(Entity::Gene)
    } else if mostly(ids, |id| starts_with(id, &["otu", "asv"]))
        || mostly(ids, |id| Lineage::is_one(id) || is_sequence(id))
    {
        Some(Entity::Microbe)
    } else {
        None
    }
}

fn by_name(name: &str) -> Option<Entity> {
    let name = name.to_lowercase();
    let hint = HINTS.iter().find(|hint| hint.words.iter().any(|word| name.contains(word)))?;
    Some(hint.entity)
}
