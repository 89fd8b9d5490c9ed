//! Rows of text cells, from whatever container. Blank rows are gone and line numbers are kept.

use crate::limits;
use anyhow::{Result, ensure};

/// Separates cells that were unquoted or came from a binary container: ASCII's unit separator.
const UNIT: char = '\x1f';

#[derive(Clone, Copy, Debug)]
pub struct Line {
    /// From 1, as an editor counts.
    pub number: usize,
    start: usize,
    end: usize,
}

#[derive(Debug)]
pub struct Grid {
    text: String,
    separator: char,
    lines: Vec<Line>,
    /// What separated the cells in the file, where it was text.
    pub written_with: Option<u8>,
}

impl Default for Grid {
    fn default() -> Self {
        Self { text: String::new(), separator: UNIT, lines: Vec::new(), written_with: None }
    }
}

impl Grid {
    /// Splits text that holds no quoted cell, without copying it.
    pub fn from_plain(text: String, separator: u8) -> Result<Self> {
        let newline = if text.contains('\n') { b'\n' } else { b'\r' };
        let ends: Vec<usize> = memchr::memchr_iter(newline, text.as_bytes()).chain([text.len()]).collect();
        let mut grid = Self { text, separator: separator.into(), lines: Vec::new(), written_with: Some(separator) };
        let mut start = 0;
        for (index, end) in ends.into_iter().enumerate() {
            grid.keep(Line { number: index + 1, start, end })?;
            start = end + 1;
        }
        Ok(grid)
    }

    pub fn push<S: AsRef<str>>(&mut self, number: usize, cells: impl IntoIterator<Item = S>) -> Result<()> {
        let start = self.text.len();
        for (column, cell) in cells.into_iter().enumerate() {
            if column > 0 {
                self.text.push(UNIT);
            }
            self.text.push_str(cell.as_ref());
        }
        self.keep(Line { number, start, end: self.text.len() })
    }

    fn keep(&mut self, line: Line) -> Result<()> {
        let longest = limits::LINE_BYTES;
        ensure!(
            line.end - line.start <= longest,
            "line {} is longer than the limit of {} MB",
            line.number,
            longest >> 20
        );
        if self.cells(line).any(|cell| !cell.is_empty()) {
            self.lines.push(line);
        }
        Ok(())
    }

    pub fn drop_first_lines(&mut self, count: usize) {
        self.lines.retain(|line| line.number > count);
    }

    /// Drops empty columns on the left, as of a table that starts in cell B2.
    pub fn drop_margin(&mut self) {
        while !self.lines.is_empty() && self.lines.iter().all(|&line| self.text(line).starts_with(self.separator)) {
            for line in &mut self.lines {
                line.start += 1;
            }
        }
    }

    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    pub fn text(&self, line: Line) -> &str {
        &self.text[line.start..line.end]
    }

    pub fn separator(&self) -> u8 {
        self.separator as u8
    }

    /// Without surrounding white space.
    pub fn cells(&self, line: Line) -> impl Iterator<Item = &str> + Clone {
        self.text(line).split(self.separator).map(str::trim)
    }

    /// Empty where the line is shorter.
    pub fn cell(&self, line: Line, column: usize) -> &str {
        self.cells(line).nth(column).unwrap_or("")
    }

    /// The number of cells up to the last that holds anything.
    pub fn span(&self, line: Line) -> usize {
        let filled = self.text(line).trim_end_matches(|c: char| c == self.separator || c.is_whitespace());
        if filled.is_empty() { 0 } else { 1 + memchr::memchr_iter(self.separator(), filled.as_bytes()).count() }
    }
}
