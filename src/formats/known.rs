//! Known cross-view links: plain pairs, DGIdb, miRTarBase, miRNet and the Drug Repurposing Hub.

use super::numbers::is_missing;
use super::{Source, Table};
use crate::study::{Entity, Input};
use anyhow::{Result, ensure};
use itertools::Itertools;

pub struct RawKnown {
    /// For each side, columns of one id a row. Later columns hold synonyms of the first.
    pub ids: [Vec<Vec<String>>; 2],
    pub evidence: Vec<String>,
    pub cited: Vec<String>,
    /// No header said which column is which.
    pub by_position: bool,
}

const EVIDENCE: [&str; 6] =
    ["evidence", "supporttype", "experiments", "experiment", "interactiontypes", "interactiontype"];
const DATABASE: [&str; 3] = ["interactionclaimsource", "interactionsourcedbname", "database"];
const PAPERS: [&str; 4] = ["referencespmid", "pmids", "pmid", "literature"];

fn id_columns(entity: Entity) -> &'static [&'static str] {
    match entity {
        Entity::Drug => {
            &["drugname", "drugprimaryname", "drugclaimprimaryname", "drugclaimname", "pertiname", "drug", "compound"]
        }
        Entity::Gene | Entity::Protein => &[
            "genename",
            "entrezgenesymbol",
            "targetgene",
            "genesymbol",
            "gene",
            "protein",
            "geneclaimname",
            "target",
            "entrezid",
            "targetgeneentrezid",
            "targetid",
        ],
        Entity::MicroRna => &["mirna", "maturemirna", "microrna", "id", "accession"],
        Entity::Metabolite => &["metabolite", "compound"],
        Entity::Microbe => &["microbe", "taxon"],
        Entity::Feature => &[],
    }
}

/// `columns` names the two id columns, in the order of `entities`.
pub fn read_known(source: Source, entities: [Entity; 2], columns: &[String], input: &mut Input) -> Result<RawKnown> {
    let mut table = Table::read(source, input)?;
    ensure!(table.header.len() >= 2, "known links need two columns of ids, with tabs or commas between them");
    ensure!(matches!(columns.len(), 0 | 2), "`columns` names the two id columns");
    let named = entities.map(|entity| table.find_all(id_columns(entity)));
    let by_position = columns.is_empty() && (named.iter().any(Vec::is_empty) || named[0] == named[1]);
    let sides = match (columns, table.find(&["source"]).zip(table.find(&["target"]))) {
        ([first, second], _) => [vec![table.column(first)?], vec![table.column(second)?]],
        _ if !by_position => named,
        (_, Some((source, target))) => [vec![source], vec![target]],
        _ => {
            if named.iter().all(Vec::is_empty) && table.find(&EVIDENCE).is_none() {
                table.use_header_as_data();
            }
            [vec![0], vec![1]]
        }
    };
    let (evidence, databases, papers) = (table.find_all(&EVIDENCE), table.find_all(&DATABASE), table.find_all(&PAPERS));
    let ids = sides.each_ref().map(|columns| vec![Vec::new(); columns.len()]);
    let (mut known, mut refuted) = (RawKnown { ids, evidence: Vec::new(), cited: Vec::new(), by_position }, Vec::new());
    for &line in &table.body {
        let cells: Vec<&str> = table.grid.cells(line).collect();
        let cell = |column: usize| cells.get(column).copied().unwrap_or("");
        let present = |columns: &[usize]| {
            columns.iter().map(|&column| cell(column)).filter(|cell| !is_missing(cell)).collect_vec()
        };
        let evidence = present(&evidence).join("; ");
        if evidence.to_lowercase().contains("non-functional") {
            refuted.push(format!("line {}", line.number));
            continue;
        }
        let papers = present(&papers).into_iter().map(|ids| format!("PMID {ids}"));
        let cited = present(&databases).into_iter().map(str::to_owned).chain(papers).join("; ");
        // The Hub lists all of a drug's targets in one cell.
        let listed = |side: usize| cell(sides[side][0]).split(|c| c == '|' && table.find(&["pertiname"]).is_some());
        for (first, second) in listed(0).cartesian_product(listed(1).collect_vec()) {
            for (side, id) in [first, second].into_iter().enumerate() {
                let spellings = std::iter::once(id).chain(sides[side][1..].iter().map(|&column| cell(column)));
                known.ids[side].iter_mut().zip(spellings).for_each(|(column, id)| column.push(id.to_owned()));
            }
            known.evidence.push(evidence.clone());
            known.cited.push(cited.clone());
        }
    }
    input.count("rows whose experiment found no effect", refuted);
    Ok(known)
}
