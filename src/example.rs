//! Public studies that omilink can fetch and set up.

use crate::account::Input;
use crate::files::{self, Notify};
use crate::formats::{Source, Table};
use anyhow::{Result, ensure};
use itertools::Itertools;
use std::path::{Path, PathBuf};

const CF_ADDRESS: &str =
    "https://raw.githubusercontent.com/biocore/mmvec/88ca33b408a85b6bf90fae06982936247b860272/examples/cf";

/// A file at the pinned address.
struct Published {
    name: &'static str,
    sha256: &'static str,
}

const CF_FILES: [Published; 4] = [
    Published { name: "otus_nt.biom", sha256: "13445d4d1c963737a4de62c753d42bd9ab6f53743f74bf28aed330a973b7cbeb" },
    Published { name: "lcms_nt.biom", sha256: "97a332c0b893a21d604a6da6bf459a17166e4eff9ffec5f085f9bbcb5c272805" },
    Published { name: "taxonomy.tsv", sha256: "ade57e616119dee81e4d8544f2ec3540dfa979102723962a4ad34dcd60b72342" },
    Published {
        name: "metabolite-metadata.txt",
        sha256: "58281f7568a51cc4055adfb423bc591c70b760e7a8af8f4f285a09d7b374b205",
    },
];

/// The cystic fibrosis study of Morton et al. (2019). Returns its study file. `mirror` replaces the pinned address.
pub fn cystic_fibrosis(folder: &Path, mirror: Option<&str>, notify: Notify) -> Result<PathBuf> {
    files::create_folder(folder)?;
    let address = mirror.unwrap_or(CF_ADDRESS).trim_end_matches('/');
    for file in &CF_FILES {
        fetch(file, address, folder, notify)?;
    }
    write_unless_present(&folder.join("pseudomonas.tsv"), &pseudomonas_links(folder)?)?;
    let study_file = folder.join("study.toml");
    write_unless_present(&study_file, include_str!("../import/cf/study.toml"))?;
    Ok(study_file)
}

fn fetch(file: &Published, address: &str, folder: &Path, notify: Notify) -> Result<()> {
    let path = folder.join(file.name);
    if files::has_checksum(&path, file.sha256) {
        return Ok(());
    }
    ensure!(
        !path.exists(),
        "{} exists and is not the published file. Move it, or choose another folder",
        path.display()
    );
    notify(&format!("Downloading {}", file.name));
    files::download_checked(&format!("{address}/{}", file.name), file.sha256, &path)
}

/// The table of known links: each Pseudomonas with each annotated molecule.
fn pseudomonas_links(folder: &Path) -> Result<String> {
    let microbes = ids_where(&folder.join("taxonomy.tsv"), "Taxon", |lineage| lineage.contains("g__Pseudomonas"))?;
    let molecules = ids_where(&folder.join("metabolite-metadata.txt"), "expert_annotation", |cell| !cell.is_empty())?;
    let mut table = "microbe\tmetabolite\tevidence\n".to_owned();
    for (microbe, molecule) in microbes.iter().cartesian_product(&molecules) {
        table += &format!("{microbe}\t{molecule}\tannotated by Morton et al.\n");
    }
    Ok(table)
}

/// The first cell of each row whose cell in `column` is wanted.
fn ids_where(path: &Path, column: &str, is_wanted: fn(&str) -> bool) -> Result<Vec<String>> {
    let input = &mut Input::default();
    let table = Table::read(Source::open(path, input)?, input)?;
    let rows = table.pairs([0, table.column(column)?]);
    Ok(rows.filter(|[_, cell]| is_wanted(cell)).map(|[id, _]| id.to_owned()).collect())
}

/// The user may have edited a file that is there.
fn write_unless_present(path: &Path, text: &str) -> Result<()> {
    if path.exists() { Ok(()) } else { files::write_bytes(path, text) }
}
