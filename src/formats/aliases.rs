//! Tables whose rows each give several ids of one thing: two plain columns, or HGNC's and BioMart's downloads.

use super::numbers::is_missing;
use super::table::Table;
use super::vocabulary::{plain, spells_features, without_decimal_zero};
use itertools::Itertools;

/// Columns of current ids in HGNC's complete set and custom downloads, BioMart, NCBI's gene_info and STRING's proteins.
const CURRENT: [&str; 27] = [
    "symbol",
    "approvedsymbol",
    "hgncsymbol",
    "genesymbol",
    "genename",
    "externalgenename",
    "preferredname",
    "hgncid",
    "geneid",
    "ensembl",
    "ensemblgeneid",
    "ensemblidsuppliedbyensembl",
    "genestableid",
    "proteinstableid",
    "transcriptstableid",
    "stringproteinid",
    "entrezid",
    "entrezgeneid",
    "ncbigeneid",
    "ncbigeneidsuppliedbyncbi",
    "ncbigeneformerlyentrezgeneid",
    "uniprot",
    "uniprotids",
    "uniprotidsuppliedbyuniprot",
    "refseqaccession",
    "refseqids",
    "mirbase",
];
/// Symbols that were withdrawn. HGNC's mere synonyms are too ambiguous to match by.
const FORMER: [&str; 3] = ["prevsymbol", "previoussymbols", "previoussymbol"];
/// In any other table, such as a screen's list of its compounds.
const SYNONYMS: [&str; 2] = ["synonyms", "aliases"];

pub struct RawAliases {
    /// For each column of ids, each row's ids.
    pub current: Vec<Vec<Vec<String>>>,
    /// Each row's former ids or synonyms, which may also be something else's.
    pub former: Vec<Vec<String>>,
    /// The header names two or more kinds of id.
    pub is_recognised: bool,
}

pub fn read_aliases(table: &Table) -> RawAliases {
    let named = table.find_all(&CURRENT);
    let is_recognised = named.len() >= 2;
    // The header comes along as a row, since a plain table may have none.
    let column = |column: usize, is_list: bool| -> Vec<Vec<String>> {
        let cells = table.all_pairs([column, column]).map(|[cell, _]| cell);
        cells.skip(usize::from(is_recognised)).map(|cell| ids_in(cell, is_list)).collect()
    };
    // NCBI's table starts with the species, which is no id of a row.
    let leading = table.first_two().into_iter().filter(|&j| !is_recognised || !table.cells(j).all_equal());
    let synonyms = table.find(&SYNONYMS).filter(|_| !is_recognised);
    // A list of compounds also has columns such as their targets, which are no ids.
    let heads_ids = |name: &String| spells_features(name) || plain(name) == "drugname";
    let of_ids = table.header.iter().positions(heads_ids).filter(|_| synonyms.is_some()).collect_vec();
    let is_list_of_compounds = !of_ids.is_empty() && table.header.len() > 2;
    let columns = if is_list_of_compounds { of_ids } else { leading.chain(named.iter().copied()).unique().collect() };
    let current = columns.into_iter().map(|j| column(j, is_recognised && named.contains(&j))).collect_vec();
    let former = match synonyms {
        Some(j) => table.all_pairs([j, j]).map(|[cell, _]| synonyms_in(cell)).collect(),
        None => table.find(&FORMER).map(|j| column(j, true)).unwrap_or_default(),
    };
    RawAliases { current, former, is_recognised }
}

/// A comma without a space after it is part of a name, as in `1,3-dimethylurate`.
fn synonyms_in(cell: &str) -> Vec<String> {
    let cell = cell.split_whitespace().join(" ");
    let listed = cell.split(['|', ';']).flat_map(|part| part.split(", ")).map(|name| name.trim_matches([' ', ',']));
    listed.filter(|name| !is_missing(name)).unique().map(str::to_owned).collect()
}

fn ids_in(cell: &str, is_list: bool) -> Vec<String> {
    if is_list {
        let listed = cell.split(['|', ',']).map(str::trim).map(without_decimal_zero);
        return listed.filter(|id| !is_missing(id)).map(str::to_owned).collect();
    }
    let id = without_decimal_zero(cell.trim());
    if id.is_empty() { Vec::new() } else { vec![id.to_owned()] }
}
