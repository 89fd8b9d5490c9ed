//! Known cross-view links: plain pairs, DGIdb, miRTarBase, multiMiR, miRNet and the Drug Repurposing Hub.

use super::numbers::is_missing;
use super::source::Source;
use super::table::{Table, line_numbers};
use super::vocabulary::without_decimal_zero;
use crate::account::Input;
use crate::biology::Entity;
use anyhow::{Result, ensure};
use itertools::Itertools;

#[derive(Default)]
pub struct RawKnown {
    /// For each side, columns of one id a row. Later columns hold synonyms of the first.
    pub ids: [Vec<Vec<String>>; 2],
    pub evidence: Vec<String>,
    pub cited: Vec<String>,
    /// The species of each row's target, where the file says it.
    pub species: Vec<String>,
    /// The names of the two columns that were read.
    pub columns: [String; 2],
    /// No header said which column is which.
    pub by_position: bool,
}

const EVIDENCE: [&str; 6] =
    ["evidence", "supporttype", "experiments", "experiment", "interactiontypes", "interactiontype"];
const DATABASE: [&str; 3] = ["interactionclaimsource", "interactionsourcedbname", "database"];
const PAPERS: [&str; 5] = ["referencespmid", "pmids", "pmid", "pubmedid", "literature"];
/// Viruses make miRNAs that act on their host's genes. These are miRBase's codes for the common ones.
const VIRUSES: [&str; 7] = ["virus", "ebv", "kshv", "hcmv", "mcmv", "hsv", "hiv"];

fn id_columns(entity: Entity) -> &'static [&'static str] {
    match entity {
        Entity::Drug => {
            &["drugname", "drugprimaryname", "drugclaimprimaryname", "drugclaimname", "pertiname", "drug", "compound"]
        }
        Entity::Gene | Entity::Protein => &[
            "genename",
            "entrezgenesymbol",
            "targetgene",
            "targetsymbol",
            "genesymbol",
            "gene",
            "protein",
            "geneclaimname",
            "target",
            "entrezid",
            "targetgeneentrezid",
            "targetgeneentrezgeneid",
            "targetentrez",
            "targetensembl",
            "targetid",
        ],
        Entity::MicroRna => &["mirna", "maturemirna", "maturemirnaid", "microrna", "id", "accession", "maturemirnaacc"],
        Entity::Metabolite => &["metabolite", "compound"],
        Entity::Microbe => &["microbe", "taxon"],
        Entity::Feature => &[],
    }
}

/// For each side, the columns of its ids and their synonyms.
struct Sides {
    columns: [Vec<usize>; 2],
    by_position: bool,
}

fn sides(table: &mut Table, entities: [Entity; 2], given: &[String]) -> Result<Sides> {
    if let [first, second] = given {
        return Ok(Sides { columns: [vec![table.column(first)?], vec![table.column(second)?]], by_position: false });
    }
    let named = entities.map(|entity| table.find_all(id_columns(entity)));
    if !named.iter().any(Vec::is_empty) && named[0] != named[1] {
        return Ok(Sides { columns: named, by_position: false });
    }
    let ends = [["sourcegenesymbol", "source"], ["targetgenesymbol", "target"]].map(|names| table.find_all(&names));
    if !ends.iter().any(Vec::is_empty) {
        return Ok(Sides { columns: ends, by_position: true });
    }
    let columns = table.first_two().map(|column| vec![column]);
    if named.iter().all(Vec::is_empty) && table.find(&EVIDENCE).is_none() {
        table.use_header_as_data();
    }
    Ok(Sides { columns, by_position: true })
}

struct Row<'a> {
    cells: Vec<&'a str>,
}

impl<'a> Row<'a> {
    /// Empty where the row is shorter.
    fn cell(&self, column: usize) -> &'a str {
        self.cells.get(column).copied().unwrap_or("")
    }

    fn optional_cell(&self, column: Option<usize>) -> &'a str {
        column.map_or("", |column| self.cell(column))
    }

    /// Those of the cells that are not missing.
    fn present(&self, columns: &[usize]) -> impl Iterator<Item = &'a str> {
        columns.iter().map(|&column| self.cell(column)).filter(|cell| !is_missing(cell))
    }
}

/// The columns that say more of a link than its ids.
struct DetailColumns {
    evidence: Vec<usize>,
    databases: Vec<usize>,
    papers: Vec<usize>,
    mirna_species: Option<usize>,
    target_species: Option<usize>,
}

impl DetailColumns {
    fn of(table: &Table) -> Self {
        Self {
            evidence: table.find_all(&EVIDENCE),
            databases: table.find_all(&DATABASE),
            papers: table.find_all(&PAPERS),
            mirna_species: table.find(&["speciesmirna"]),
            target_species: table.find(&["speciestargetgene"]),
        }
    }

    fn citations(&self, row: &Row) -> String {
        let databases = row.present(&self.databases).map(str::to_owned);
        let papers = row.present(&self.papers).map(|ids| format!("PMID {ids}"));
        databases.chain(papers).join("; ")
    }
}

impl RawKnown {
    /// Adds each side's id, and its synonyms from the side's later columns.
    fn push_ids(&mut self, ids: [&str; 2], row: &Row, sides: &[Vec<usize>; 2]) {
        for (lists, id, columns) in itertools::izip!(&mut self.ids, ids, sides) {
            lists[0].push(id.to_owned());
            for (synonyms, &column) in lists.iter_mut().zip(columns).skip(1) {
                synonyms.push(row.cell(column).to_owned());
            }
        }
    }
}

/// `columns` names the two id columns, in the order of `entities`.
pub fn read_known(source: Source, entities: [Entity; 2], columns: &[String], input: &mut Input) -> Result<RawKnown> {
    let mut table = Table::read(source, input)?;
    ensure!(table.header.len() >= 2, "known links need two columns of ids, with tabs or commas between them");
    ensure!(matches!(columns.len(), 0 | 2), "`columns` names the two id columns");
    let Sides { columns: sides, by_position } = sides(&mut table, entities, columns)?;
    let details = DetailColumns::of(&table);
    // The Hub lists all of a drug's targets in one cell.
    let has_lists = table.find(&["pertiname"]).is_some();
    let mut known = RawKnown {
        ids: sides.each_ref().map(|columns| vec![Vec::new(); columns.len()]),
        columns: sides.each_ref().map(|columns| table.header[columns[0]].clone()),
        by_position,
        ..RawKnown::default()
    };
    let mut refuted = Vec::new();
    let mut across_species = Vec::new();
    for &line in &table.body {
        let row = Row { cells: table.grid.cells(line).map(without_decimal_zero).collect() };
        let evidence = row.present(&details.evidence).join("; ");
        if evidence.to_lowercase().contains("non-functional") {
            refuted.push(line);
            continue;
        }
        let species = row.optional_cell(details.target_species);
        if is_across_species(row.optional_cell(details.mirna_species), species) {
            across_species.push(line);
            continue;
        }
        let cited = details.citations(&row);
        let [firsts, seconds] = sides.each_ref().map(|columns| row.cell(columns[0]).split(|c| has_lists && c == '|'));
        for (first, second) in firsts.cartesian_product(seconds) {
            known.push_ids([first, second], &row, &sides);
            known.evidence.push(evidence.clone());
            known.cited.push(cited.clone());
            known.species.push(species.to_owned());
        }
    }
    input.count("rows whose experiment found no effect", line_numbers(&refuted));
    input.count("rows whose target is of another species than the miRNA", line_numbers(&across_species));
    Ok(known)
}

fn is_across_species(of_mirna: &str, of_target: &str) -> bool {
    let differ = !of_mirna.is_empty() && !of_target.is_empty() && !of_mirna.eq_ignore_ascii_case(of_target);
    differ && !VIRUSES.iter().any(|virus| of_mirna.to_lowercase().contains(virus))
}
