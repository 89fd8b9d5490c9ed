//! A grid with its header found: titles, comments and footnotes are set aside and counted.

use super::grid::{Grid, Line};
use super::{Decimal, Source};
use crate::study::{Input, suggestion};
use anyhow::{Context, Result};
use itertools::Itertools;

pub struct Table {
    pub(super) grid: Grid,
    pub header: Vec<String>,
    header_line: Line,
    pub(super) body: Vec<Line>,
}

/// A column name without case, spaces and punctuation.
pub fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// What a spreadsheet's last row or column is called when it sums up the others.
pub(super) fn is_total(name: &str) -> bool {
    ["total", "totals", "grandtotal", "sum", "mean", "average"].contains(&plain(name).as_str())
}

impl Table {
    pub fn read(source: Source, input: &mut Input) -> Result<Self> {
        Self::new(source.into_grid()?, 0, input)
    }

    /// Looks for the header from row `skip` on.
    pub(super) fn new(mut grid: Grid, skip: usize, input: &mut Input) -> Result<Self> {
        grid.drop_margin();
        let lines = grid.lines().get(skip..).unwrap_or_default();
        let is_comment = |line: &Line| grid.text(*line).starts_with(['#', '!']) || grid.text(*line).starts_with("```");
        let spans: Vec<usize> =
            lines.iter().filter(|line| !is_comment(line)).take(50).map(|&line| grid.span(line)).sorted().collect();
        let width = *spans.get(spans.len() * 2 / 3).context("the file holds only comments")?;
        let is_title = |line: &Line| {
            let (span, filled) = (grid.span(*line), grid.cells(*line).filter(|cell| !cell.is_empty()).count());
            (span == 1 && width > 1) || (filled == 1 && width > 2) || (2 * span <= width && span + 1 < width)
        };
        let mut first =
            lines.iter().position(|line| !is_comment(line) && !is_title(line)).context("no header line was found")?;
        // Merged cells above the header leave gaps in a row that a full row of words follows.
        let has_gaps = grid.cells(lines[first]).take(width).skip(1).any(str::is_empty);
        let is_words = |line: &Line| {
            grid.span(*line) == width && grid.cells(*line).take(width).all(|cell| Decimal::Point.parse(cell).is_none())
        };
        first += usize::from(has_gaps && lines.get(first + 1).is_some_and(is_words));
        // One full line among the comments is a header, as in `#OTU ID`; several are cBioPortal's remarks.
        let is_marked_header = |line: &&Line| {
            let text = grid.text(**line);
            text.starts_with('#')
                && !text.starts_with("#q2:")
                && !text.starts_with("# ")
                && grid.span(**line) >= width.max(2)
        };
        let header_line = *lines[..first].iter().filter(is_marked_header).exactly_one().unwrap_or(&lines[first]);
        let mut header: Vec<String> = grid.cells(header_line).take(grid.span(header_line)).map(str::to_owned).collect();
        header[0] = header[0].trim_start_matches('#').to_owned();

        let is_data = |line: &Line| {
            let repeats_header = grid.text(*line) == grid.text(header_line);
            !repeats_header
                && !(is_comment(line) && (grid.span(*line) < width.max(2) || grid.text(*line).starts_with("#q2:")))
        };
        let (mut body, remarks): (Vec<Line>, Vec<Line>) = lines[first..].iter().copied().partition(is_data);
        let totals = body.pop_if(|line| is_total(grid.cell(*line, 0)));
        input.count("rows of totals skipped", totals.map(|line| format!("line {}", line.number)));
        let skipped = lines[..first].iter().chain(&remarks).filter(|line| line.number != header_line.number);
        input.count(
            "titles, comments and repeated headers skipped",
            skipped.map(|line| format!("line {}", line.number)),
        );
        Ok(Self { grid, header, header_line, body })
    }

    /// For a file that turns out to have no header.
    pub(super) fn use_header_as_data(&mut self) {
        self.body.insert(0, self.header_line);
    }

    /// The columns that have any of the [`plain`] `names`, in the order of `names`.
    pub(super) fn find_all(&self, names: &[&str]) -> Vec<usize> {
        names.iter().filter_map(|name| self.header.iter().position(|column| plain(column) == *name)).collect()
    }

    pub(super) fn find(&self, names: &[&str]) -> Option<usize> {
        self.find_all(names).first().copied()
    }

    /// The column that the user named.
    pub fn column(&self, name: &str) -> Result<usize> {
        let exact = self.header.iter().position(|column| column == name);
        exact.or_else(|| self.find(&[&plain(name)])).with_context(|| {
            format!("there is no column `{name}`: {}", suggestion(name, self.header.iter().map(String::as_str)))
        })
    }

    /// Two cells of each row.
    pub fn pairs(&self, columns: [usize; 2]) -> impl Iterator<Item = [&str; 2]> {
        self.body.iter().map(move |&line| columns.map(|column| self.grid.cell(line, column)))
    }

    /// Like [`Self::pairs`], for a file that may have no header: its first line comes too.
    pub fn all_pairs(&self, columns: [usize; 2]) -> impl Iterator<Item = [&str; 2]> {
        std::iter::once(columns.map(|column| self.grid.cell(self.header_line, column))).chain(self.pairs(columns))
    }

    pub fn height(&self) -> usize {
        self.body.len()
    }
}
