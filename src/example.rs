//! Public studies that omilink can fetch and set up.

use crate::account::Input;
use crate::files::{self, Notify};
use crate::formats::{Source, Table};
use anyhow::{Result, ensure};
use itertools::Itertools;
use std::path::{Path, PathBuf};

const CF_ADDRESS: &str =
    "https://raw.githubusercontent.com/biocore/mmvec/88ca33b408a85b6bf90fae06982936247b860272/examples/cf";
const CF_FILES: [(&str, &str); 4] = [
    ("otus_nt.biom", "13445d4d1c963737a4de62c753d42bd9ab6f53743f74bf28aed330a973b7cbeb"),
    ("lcms_nt.biom", "97a332c0b893a21d604a6da6bf459a17166e4eff9ffec5f085f9bbcb5c272805"),
    ("taxonomy.tsv", "ade57e616119dee81e4d8544f2ec3540dfa979102723962a4ad34dcd60b72342"),
    ("metabolite-metadata.txt", "58281f7568a51cc4055adfb423bc591c70b760e7a8af8f4f285a09d7b374b205"),
];

/// The cystic fibrosis study of Morton et al. (2019). Returns its study file. `mirror` replaces the pinned address.
pub fn cystic_fibrosis(folder: &Path, mirror: Option<&str>, notify: Notify) -> Result<PathBuf> {
    files::create_folder(folder)?;
    for (name, sha256) in CF_FILES {
        let path = folder.join(name);
        if !files::has_checksum(&path, sha256) {
            ensure!(
                !path.exists(),
                "{} exists and is not the published file. Move it, or choose another folder",
                path.display()
            );
            notify(&format!("Downloading {name}"));
            files::download_checked(
                &format!("{}/{name}", mirror.unwrap_or(CF_ADDRESS).trim_end_matches('/')),
                sha256,
                &path,
            )?;
        }
    }
    let ids_where = |file: &str, column: &str, wanted: fn(&str) -> bool| -> Result<Vec<String>> {
        let input = &mut Input::default();
        let table = Table::read(Source::open(&folder.join(file), input)?, input)?;
        Ok(table
            .pairs([0, table.column(column)?])
            .filter(|[_, cell]| wanted(cell))
            .map(|[id, _]| id.to_owned())
            .collect())
    };
    let microbes = ids_where("taxonomy.tsv", "Taxon", |lineage| lineage.contains("g__Pseudomonas"))?;
    let molecules = ids_where("metabolite-metadata.txt", "expert_annotation", |annotation| !annotation.is_empty())?;
    let pairs = microbes
        .iter()
        .cartesian_product(&molecules)
        .map(|(microbe, molecule)| format!("{microbe}\t{molecule}\tannotated by Morton et al.\n"));
    // Files that the user has edited stay.
    let known = format!("microbe\tmetabolite\tevidence\n{}", pairs.format(""));
    for (name, text) in [("pseudomonas.tsv", known.as_str()), ("study.toml", include_str!("../import/cf/study.toml"))] {
        if !folder.join(name).exists() {
            files::write_bytes(&folder.join(name), text)?;
        }
    }
    Ok(folder.join("study.toml"))
}
