//! Lets an import that is too large for one transaction still count all at once.
//!
//! The study's Nth large import commits in batches. It gives the relationships that it adds
//! `import_number: N`, and those that it drops `import_number: -N`. Readers pass over the number that the
//! study has in `hidden_import`. That is N until the import's last transaction makes it -N. Whenever a
//! kill comes, deleting the hidden relationships leaves one whole study.

use crate::store::connection::Transaction;
use crate::store::{Database, cypher};
use anyhow::Result;
use neo4rs::query;

/// Bounds what one statement holds in the server's memory.
const DELETIONS_PER_BATCH: usize = 20_000;

/// Writes a study's relationships. Its transaction holds the writers' lock throughout.
pub struct Writer<'a, 'b> {
    pub transaction: &'a mut Transaction<'b>,
    pub study: &'a str,
    /// `None` where everything goes into the one transaction.
    pub version: Option<i64>,
}

impl Writer<'_, '_> {
    /// A batch would wait for ever on a node that the main transaction has changed, so batches come first.
    pub fn batch<T>(&mut self, work: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        let Some(version) = self.version else { return work(self.transaction) };
        self.transaction.database.batch(|batch| {
            batch.run(
                query(cypher!("writes/hide-version")).param("study", self.study).param("import_number", version),
            )?;
            work(batch)
        })
    }

    /// `ids` are internal ids of relationships.
    pub fn drop_relationships(&mut self, ids: &[i64]) -> Result<()> {
        let statement = match self.version {
            None => query(cypher!("writes/delete-relationships")),
            Some(version) => query(cypher!("writes/drop-relationships")).param("import_number", version),
        };
        for ids in ids.chunks(DELETIONS_PER_BATCH) {
            self.batch(|batch| batch.run(statement.clone().param("ids", ids)))?;
        }
        Ok(())
    }
}

impl Database {
    /// A transaction beside the one that holds the writers' lock.
    fn batch<T>(&self, work: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        self.transact(|transaction| {
            // The server may still be committing the batch of a writer that was killed.
            transaction.wait_for_turn("batch")?;
            work(transaction)
        })
    }

    /// Deletes what large imports have left hidden. The caller holds the writers' lock.
    pub(super) fn discard_hidden(&self) -> Result<()> {
        for study in self.batch(|batch| batch.read(query(cypher!("reads/hiding-studies"))))? {
            let name: &str = study.get("name")?;
            let hidden: i64 = study.get("hidden")?;
            let statement = |text: &str| query(text).param("study", name).param("hidden", hidden);
            let mut ids: Vec<i64> = Vec::new();
            self.batch(|batch| {
                batch.stream(statement(cypher!("reads/hidden-relationships")), |row| {
                    ids.push(row.get("id")?);
                    Ok(())
                })
            })?;
            for ids in ids.chunks(DELETIONS_PER_BATCH) {
                self.batch(|batch| batch.run(statement(cypher!("writes/discard-relationships")).param("ids", ids)))?;
            }
            while self.batch(|batch| batch.sweep_some(name))? {}
            self.batch(|batch| {
                batch.run(statement(cypher!("writes/stop-hiding")))?;
                batch.sweep_some(name)
            })?;
        }
        Ok(())
    }
}

impl Transaction<'_> {
    /// Deletes a batch of the nodes that are no longer needed, and says whether more may be left.
    fn sweep_some(&mut self, study: &str) -> Result<bool> {
        let statement = query(cypher!("writes/sweep")).param("study", study).param("most", DELETIONS_PER_BATCH as i64);
        Ok(self.read(statement)?[0].get::<usize>("entities")? == DELETIONS_PER_BATCH)
    }

    pub(in crate::store) fn sweep(&mut self, study: &str) -> Result<()> {
        while self.sweep_some(study)? {}
        Ok(())
    }
}
