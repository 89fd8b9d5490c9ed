//! Detection limits, codes for missing values, and the layouts of assay providers.

mod codes;
mod non_detects;
mod providers;

use crate::tables::{GENES, Sheet, samples};

/// The genes by the samples. `cell` takes the places of the gene and the sample, from 0.
fn sheet_of<T: ToString>(cell: impl Fn(usize, usize) -> T) -> Sheet {
    let mut sheet = Sheet::matrix(&GENES, &samples());
    for (gene, row) in sheet.rows[1..].iter_mut().enumerate() {
        for (sample, text) in row[1..].iter_mut().enumerate() {
            *text = cell(gene, sample).to_string();
        }
    }
    sheet
}

/// A sample table whose column `name` has these cells, with spaces between them.
fn table_with(name: &str, cells: &str) -> Sheet {
    let cells: Vec<&str> = cells.split(' ').collect();
    Sheet::groups("sample", &samples()).with_column(2, name, |row| cells[row - 1])
}

/// How many of the planted links, from feature 0 of one view to feature 0 of the other and so on, pass.
fn planted_links(lab: &crate::harness::Lab) -> usize {
    let rows = lab.rows(&["export", "pairs", &lab.links("study.toml", &[]), "--inferred"]);
    let number = |id: &str| id.trim_start_matches(char::is_alphabetic).to_owned();
    rows.iter().filter(|row| number(&row["source"]) == number(&row["target"])).count()
}
