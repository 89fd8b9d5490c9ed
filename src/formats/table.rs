//! A grid with its header and layout found. The rows that are set aside are counted.

use super::grid::{Grid, Line};
use super::header::{self, Parts};
use super::keys::TableKeys;
use super::layouts::Layout;
use super::non_detect::NonDetect;
use super::numbers::{Decimal, is_listed};
use super::pattern::Pattern;
use super::source::Source;
use super::vocabulary::{TOTAL, are_distinct_whole_numbers, heads_row_numbers, plain};
use crate::account::Input;
use crate::wording::{examples, suggestion};
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use std::sync::Arc;

pub struct Table {
    pub(super) grid: Arc<Grid>,
    pub header: Vec<String>,
    pub(super) header_line: Line,
    pub(super) body: Vec<Line>,
    /// Titles and comments.
    pub(super) remarks: Vec<Line>,
    /// The rows that the layout's rules left out.
    pub(super) ruled_out: Vec<Line>,
    pub(super) layout: Option<&'static Layout>,
    /// The user's, and those that the layout adds.
    pub(super) keys: TableKeys,
}

/// The error of a table that holds several matrices, told apart by one column.
#[derive(Debug)]
pub struct SeveralParts {
    pub column: String,
    pub values: Vec<String>,
}

impl std::error::Error for SeveralParts {}

impl std::fmt::Display for SeveralParts {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "the column `{0}` divides the file into {1} tables ({2}). Give each a view of its own, with \
             where = {{ \"{0}\" = \"{3}\" }}",
            self.column,
            self.values.len(),
            examples(&self.values),
            self.values[0]
        )
    }
}

pub(super) fn line_numbers(lines: &[Line]) -> impl Iterator<Item = String> {
    lines.iter().map(|line| format!("line {}", line.number))
}

impl Table {
    pub fn read(source: Source, input: &mut Input) -> Result<Self> {
        let keys = source.keys.clone();
        Self::new(source.into_grid()?, 0, keys, input)
    }

    /// Looks for the header from row `skip` on.
    pub(super) fn new(grid: Arc<Grid>, skip: usize, keys: TableKeys, input: &mut Input) -> Result<Self> {
        let lines = grid.lines().get(skip..).unwrap_or_default();
        let parts = header::divide(&grid, lines, keys.skip_lines.is_some())?;
        let layout = Layout::of(&parts.header);
        Self::from_parts(grid, parts, layout, keys, input)
    }

    pub(super) fn from_parts(
        grid: Arc<Grid>,
        parts: Parts,
        layout: Option<&'static Layout>,
        keys: TableKeys,
        input: &mut Input,
    ) -> Result<Self> {
        let Parts { header, header_line, mut body, remarks } = parts;
        let totals = body.pop_if(|line| TOTAL.has(grid.cell(*line, 0)));
        input.count("rows of totals skipped", line_numbers(totals.as_slice()));
        input.count("titles, comments and repeated headers skipped", line_numbers(&remarks));
        if let Some(count) = keys.skip_lines {
            input.notes.push(format!("lines skipped by skip_lines: {count}"));
        }

        let mut table = Self { grid, header, header_line, body, remarks, ruled_out: Vec::new(), layout, keys };
        if let Some(pattern) = table.keys.skip_columns.iter().find(|pattern| table.matching(pattern).is_empty()) {
            return Err(table.no_such_column(&pattern.to_string()).context("skip_columns"));
        }
        table.skip_rows(0, input);
        table.keep_wanted_rows(input)?;
        if let Some(layout) = layout {
            table.follow(layout, input);
        }
        Ok(table)
    }

    /// Takes out the rows whose cell in `column` fails the test, and returns them.
    fn take_out(&mut self, column: usize, stays: impl Fn(&str) -> bool) -> Vec<Line> {
        self.body.extract_if(.., |line| !stays(self.grid.cell(*line, column))).collect()
    }

    /// Applies `skip_rows` to the column that holds the rows' ids.
    pub(super) fn skip_rows(&mut self, column: usize, input: &mut Input) {
        let patterns = self.keys.skip_rows.clone();
        if !patterns.is_empty() {
            let skipped = self.take_out(column, |cell| !Pattern::any_matches(&patterns, cell));
            input.count("rows skipped by skip_rows", skipped.iter().map(|&line| self.grid.cell(line, column)));
        }
    }

    fn keep_wanted_rows(&mut self, input: &mut Input) -> Result<()> {
        for (name, wanted) in self.keys.only.clone() {
            let column = self.column(&name).context("where")?;
            let others = self.take_out(column, |cell| Pattern::any_matches(&wanted, cell));
            let values = others.iter().map(|&line| self.grid.cell(line, column)).unique();
            ensure!(
                !self.body.is_empty(),
                "`where` leaves no row: none has `{}` in `{name}`, which holds {}",
                wanted.iter().format("` or `"),
                examples(values)
            );
            input.count(&format!("rows with another `{name}` (setting: where)"), line_numbers(&others));
            let mut rules = self.layout.iter().flat_map(|layout| &layout.leave_out);
            if rules.any(|rule| self.named(&rule.column) == Some(column)) {
                self.ruled_out.extend(others);
            }
        }
        Ok(())
    }

    fn follow(&mut self, layout: &Layout, input: &mut Input) {
        input.notes.push(format!("layout: {}", layout.name));
        self.keys.missing.extend_from_slice(&layout.missing);
        let summaries = self.take_out(0, |cell| !Pattern::any_matches(&layout.skip_rows, cell));
        input.count("rows that describe the columns, skipped", line_numbers(&summaries));
        for rule in &layout.leave_out {
            // The user's own condition on a column replaces the layout's.
            let Some(column) = self.named(&rule.column).filter(|&column| !self.has_condition(column)) else { continue };
            let lines = self.take_out(column, |cell| !rule.leaves_out(cell));
            input.count(&format!("{}, left out", rule.why), line_numbers(&lines));
            self.ruled_out.extend(lines);
        }
    }

    fn has_condition(&self, column: usize) -> bool {
        self.keys.only.keys().any(|name| self.column(name).is_ok_and(|other| other == column))
    }

    /// Refuses a table whose rows differ in `column`, unless the user has chosen among them.
    pub(super) fn ensure_one_part(&self, column: usize) -> Result<()> {
        let values = self.cells(column).unique().map(str::to_owned).collect_vec();
        if values.len() > 1 && !self.has_condition(column) {
            return Err(SeveralParts { column: self.header[column].clone(), values }.into());
        }
        Ok(())
    }

    /// For a file that turns out to have no header.
    pub(super) fn use_header_as_data(&mut self) {
        self.body.insert(0, self.header_line);
    }

    /// The columns that have any of the [`plain`] `names`, in the order of `names`.
    pub fn find_all(&self, names: &[&str]) -> Vec<usize> {
        let header = self.header.iter().map(|name| plain(name)).collect_vec();
        let found = names.iter().filter_map(|name| header.iter().position(|column| column == name));
        found.filter(|&column| !self.is_skipped(column)).collect()
    }

    pub fn find(&self, names: &[&str]) -> Option<usize> {
        self.find_all(names).first().copied()
    }

    pub(super) fn named(&self, name: &str) -> Option<usize> {
        let exact = self.header.iter().position(|column| column == name);
        let wanted = plain(name);
        exact.or_else(|| self.header.iter().position(|column| plain(column) == wanted))
    }

    pub(super) fn matching(&self, pattern: &Pattern) -> Vec<usize> {
        self.header.iter().positions(|name| pattern.matches(name)).collect()
    }

    pub(super) fn is_skipped(&self, column: usize) -> bool {
        Pattern::any_matches(&self.keys.skip_columns, &self.header[column])
    }

    /// The column that the user named, or numbered from 1.
    pub fn column(&self, name: &str) -> Result<usize> {
        let numbered = name.parse::<usize>().ok().filter(|number| (1..=self.header.len()).contains(number));
        self.named(name).or(numbered.map(|number| number - 1)).ok_or_else(|| self.no_such_column(name))
    }

    pub(super) fn no_such_column(&self, name: &str) -> anyhow::Error {
        anyhow::anyhow!("there is no column `{name}`: {}", suggestion(name, self.header.iter().map(String::as_str)))
    }

    /// The first two columns, not counting the row numbers of R or pandas.
    pub fn first_two(&self) -> [usize; 2] {
        if self.header.len() > 2 && self.has_row_numbers(0) { [1, 2] } else { [0, 1] }
    }

    pub(super) fn has_row_numbers(&self, column: usize) -> bool {
        heads_row_numbers(&self.header[column]) && are_distinct_whole_numbers(&self.cells(column).collect_vec())
    }

    /// What the user or the layout has declared to be a missing value.
    pub(super) fn is_declared_missing(&self, cell: &str) -> bool {
        is_listed(cell, &self.keys.missing)
    }

    pub(super) fn non_detect(&self, cell: &str, decimal: Decimal) -> Option<NonDetect> {
        NonDetect::parse(cell, decimal).filter(|_| !self.is_declared_missing(cell))
    }

    /// NaN for a missing value; `None` for text.
    pub(super) fn number(&self, cell: &str, decimal: Decimal) -> Option<f64> {
        decimal.parse(cell).or_else(|| self.is_declared_missing(cell).then_some(f64::NAN))
    }

    /// The decimal mark that was given, or that the cells show, each with its line.
    pub(super) fn decimal<'a>(&self, cells: impl Iterator<Item = (usize, &'a str)>) -> Result<Decimal> {
        match self.keys.decimal {
            Some(given) => Ok(given),
            None => Decimal::of(cells, self.grid.written_with),
        }
    }

    /// As [`Self::decimal`], for a table with at most one column of numbers.
    pub(super) fn decimal_of(&self, column: Option<usize>) -> Result<Decimal> {
        self.decimal(self.body.iter().filter_map(|&line| Some((line.number, self.grid.cell(line, column?)))))
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.body.iter().map(move |&line| self.grid.cell(line, column))
    }

    /// Two cells of each row.
    pub fn pairs(&self, columns: [usize; 2]) -> impl Iterator<Item = [&str; 2]> {
        self.body.iter().map(move |&line| columns.map(|column| self.grid.cell(line, column)))
    }

    /// Like [`Self::pairs`], for a file that may have no header: its first line comes too.
    pub fn all_pairs(&self, columns: [usize; 2]) -> impl Iterator<Item = [&str; 2]> {
        let names = columns.map(|column| self.header.get(column).map_or("", String::as_str));
        std::iter::once(names).chain(self.pairs(columns))
    }

    pub fn height(&self) -> usize {
        self.body.len()
    }
}
