//! Groups of rows that wait in a temporary file, which has no name and goes with the process.

use super::Cell;
use anyhow::{Context, Result};
use serde_json::Value;
use std::fs::File;
use std::io::{BufReader, Seek, Write};

const NO_ROOM: &str = "cannot keep the rows in a temporary file. Set TMPDIR to a folder with more room";

pub type Group = Vec<Vec<Cell<'static>>>;

pub struct Spool {
    file: File,
    groups: usize,
}

impl Spool {
    pub fn new() -> Result<Self> {
        Ok(Self { file: tempfile::tempfile().context(NO_ROOM)?, groups: 0 })
    }

    pub fn push(&mut self, group: &Group) -> Result<()> {
        let rows: Vec<Vec<Value>> = group.iter().map(|row| row.iter().map(Cell::json).collect()).collect();
        self.groups += 1;
        self.file.write_all(&rmp_serde::to_vec(&rows)?).context(NO_ROOM)
    }

    /// In the order in which they came.
    pub fn into_groups(mut self) -> Result<impl Iterator<Item = Result<Group>>> {
        self.file.rewind()?;
        let mut reader = BufReader::new(self.file);
        Ok((0..self.groups).map(move |_| {
            let rows: Vec<Vec<Value>> = rmp_serde::from_read(&mut reader)?;
            Ok(rows.into_iter().map(|row| row.into_iter().map(Cell::from).collect()).collect())
        }))
    }
}
