//! Lists and deletes runs and studies. A node that a user has added to stays, marked `removed`.

use super::connection::Transaction;
use super::results::{clear_some_results, refresh_sample_properties};
use super::{Database, cypher};
use crate::progress::Silent;
use crate::study::Study;
use anyhow::Result;
use neo4rs::query;

#[derive(Clone, serde::Deserialize)]
pub struct StoredRun {
    pub id: String,
    pub study: String,
    pub model: String,
    pub status: String,
    pub created: String,
    pub folder: String,
    pub target: Option<String>,
    /// It predicts a whole view.
    pub is_screen: bool,
    /// Another version of the study has been imported since.
    pub is_stale: bool,
    /// It was trained with `--where`.
    pub is_subgroup: bool,
    /// It holds direct links.
    pub is_direct: bool,
    pub is_combined: bool,
    /// The studies that it combined or borrowed from, and those of them that the graph now has in another version.
    pub drawn_on: Vec<String>,
    pub changed_studies: Vec<String>,
}

/// Another study, with the number of its links that a study could borrow.
#[derive(serde::Deserialize)]
pub struct Lender {
    pub study: String,
    pub links: usize,
}

impl Database {
    /// Oldest first.
    pub fn runs(&self) -> Result<Vec<StoredRun>> {
        self.read(query(cypher!("reads/runs")))?.iter().map(|row| Ok(row.to()?)).collect()
    }

    /// Those with most links first.
    pub fn lenders(&self, study: &str) -> Result<Vec<Lender>> {
        self.read(query(cypher!("reads/lenders")).param("study", study))?.iter().map(|row| Ok(row.to()?)).collect()
    }

    /// The run leaves the saved queries first, so an interrupted deletion shows no part of it.
    pub fn delete_run(&self, run: &StoredRun) -> Result<()> {
        let statement = |text: &str| query(text).param("run", run.id.as_str()).param("study", run.study.as_str());
        self.exclusively(|transaction| {
            transaction.run(statement(cypher!("writes/hide-run")))?;
            refresh_sample_properties(transaction, &run.study)
        })?;
        let finish = |transaction: &mut Transaction| {
            // Someone has published it again meanwhile, and it is theirs.
            if transaction.read(statement(cypher!("reads/writer")).param("token", "deleting"))?.is_empty() {
                return Ok(true);
            }
            let is_cleared = !clear_some_results(transaction, &run.id)?;
            if is_cleared {
                transaction.run(statement(cypher!("writes/retire-run")))?;
                transaction.sweep(&run.study)?;
            }
            Ok(is_cleared)
        };
        while !self.exclusively(finish)? {}
        Ok(())
    }

    /// With its runs. Run folders stay.
    pub fn delete_study(&self, name: &str) -> Result<()> {
        for run in self.runs()? {
            if run.study == name {
                self.delete_run(&run)?;
            }
        }
        let empty = Study { name: name.to_owned(), ..Study::default() };
        let retire = |transaction: &mut Transaction| {
            transaction.run(query(cypher!("writes/retire-study")).param("study", name))?;
            transaction.sweep(name)
        };
        self.replace_input(&empty, &Silent, retire).map(drop)
    }
}
