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

/// `columns` names the two id columns, in the order of `entities`.
pub fn read_known(source: Source, entities: [Entity; 2], columns: &[String], input: &mut Input) -> Result<RawKnown> {
    let mut table = Table::read(source, input)?;
    ensure!(table.header.len() >= 2, "known links need two columns of ids, with tabs or commas between them");
    ensure!(matches!(columns.len(), 0 | 2), "`columns` names the two id columns");
    let Sides { columns: sides, by_position } = sides(&mut table, entities, columns)?;
    let evidence_columns = table.find_all(&EVIDENCE);
    let database_columns = table.find_all(&DATABASE);
    let paper_columns = table.find_all(&PAPERS);
    let mirna_species = table.find(&["speciesmirna"]);
    let target_species = table.find(&["speciestargetgene"]);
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
        let cells: Vec<&str> = table.grid.cells(line).map(without_decimal_zero).collect();
        let cell = |column: usize| cells.get(column).copied().unwrap_or("");
        let present = |columns: &[usize]| {
            columns.iter().map(|&column| cell(column)).filter(|cell| !is_missing(cell)).collect_vec()
        };
        let evidence = present(&evidence_columns).join("; ");
        if evidence.to_lowercase().contains("non-functional") {
            refuted.push(line);
            continue;
        }
        let species = target_species.map_or("", cell);
        if mirna_species.map(cell).is_some_and(|of_mirna| is_across_species(of_mirna, species)) {
            across_species.push(line);
            continue;
        }
        let papers = present(&paper_columns).into_iter().map(|ids| format!("PMID {ids}"));
        let cited = present(&database_columns).into_iter().map(str::to_owned).chain(papers).join("; ");
        let listed = |side: usize| cell(sides[side][0]).split(|c| has_lists && c == '|');
        for (first, second) in listed(0).cartesian_product(listed(1).collect_vec()) {
            for (side, id) in [first, second].into_iter().enumerate() {
                let spellings = std::iter::once(id).chain(sides[side][1..].iter().map(|&column| cell(column)));
                known.ids[side].iter_mut().zip(spellings).for_each(|(column, id)| column.push(id.to_owned()));
            }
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
