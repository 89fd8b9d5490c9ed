//! Finds a table's header among titles, comments and footnotes.

use super::grid::{Grid, Line};
use super::layouts::{COLUMNS_SEARCHED, Layout};
use super::numbers::{Decimal, is_number};
use super::vocabulary::heads_ids;
use anyhow::{Context, Result};
use itertools::Itertools;

/// Enough lines to tell a table's width.
const LINES_SAMPLED: usize = 50;
/// A provider's report has fewer lines than this above its header.
const MOST_TITLES: usize = 20;

/// The lines between which one of Metabolomics Workbench's mwTab files keeps its measurements.
struct Block {
    start: &'static str,
    end: &'static str,
}

const BLOCKS: [Block; 3] = [
    Block { start: "MS_METABOLITE_DATA_START", end: "MS_METABOLITE_DATA_END" },
    Block { start: "NMR_METABOLITE_DATA_START", end: "NMR_METABOLITE_DATA_END" },
    Block { start: "NMR_BINNED_DATA_START", end: "NMR_BINNED_DATA_END" },
];

pub struct Parts {
    pub header: Vec<String>,
    pub header_line: Line,
    pub body: Vec<Line>,
    pub remarks: Vec<Line>,
}

fn is_comment(grid: &Grid, line: Line) -> bool {
    grid.text(line).starts_with(['#', '!']) || grid.text(line).starts_with("```")
}

/// Divides `lines`. With `starts_with_header`, nothing is guessed of where the header is.
pub fn divide(grid: &Grid, lines: &[Line], starts_with_header: bool) -> Result<Parts> {
    let (lines, mut remarks) = data_block(grid, lines);
    let content = lines.iter().filter(|&&line| !is_comment(grid, line));
    let spans = content.take(LINES_SAMPLED).map(|&line| grid.span(line)).sorted().collect_vec();
    // The upper tercile, since titles and rows that end in gaps are shorter than the table.
    let width = *spans.get(spans.len() * 2 / 3).context("the file holds only comments")?;
    let place = if starts_with_header { 0 } else { header_place(grid, lines, width)? };
    let header_line = lines[place];

    let is_data = |&line: &Line| {
        let is_remark =
            (is_comment(grid, line) && grid.span(line) < width.max(2)) || grid.cell(line, 0).starts_with("#q2:");
        !is_remark && grid.text(line) != grid.text(header_line)
    };
    let (body, later_remarks): (Vec<Line>, Vec<Line>) = lines[place + 1..].iter().copied().partition(is_data);
    remarks.extend(&lines[..place]);
    remarks.extend(later_remarks);
    Ok(Parts { header: column_names(grid, header_line, &body), header_line, body, remarks })
}

/// The lines of the table, and those around it.
fn data_block<'a>(grid: &Grid, lines: &'a [Line]) -> (&'a [Line], Vec<Line>) {
    let place = |mark: &str| lines.iter().position(|&line| grid.text(line).starts_with(mark));
    let bounds = BLOCKS.iter().find_map(|block| place(block.start).zip(place(block.end)));
    match bounds {
        Some((start, end)) if start < end => (&lines[start + 1..end], [&lines[..=start], &lines[end..]].concat()),
        _ => (lines, Vec::new()),
    }
}

fn header_place(grid: &Grid, lines: &[Line], width: usize) -> Result<usize> {
    let is_title = |line: Line| {
        let span = grid.span(line);
        let filled = grid.cells(line).filter(|cell| !cell.is_empty()).count();
        (span == 1 && width > 1) || (filled == 1 && width > 2) || (2 * span <= width && span + 1 < width)
    };
    let first = lines.iter().position(|&line| !is_comment(grid, line) && !is_title(line));
    let first = first.context("no header line was found. Say how many lines stand above it with skip_lines = N")?;

    // One full line among the comments is a header, as in `#OTU ID`; several are cBioPortal's remarks.
    let has_numbers = grid.cells(lines[first]).skip(1).any(is_number);
    let is_marked_header = |place: &usize| {
        let text = grid.text(lines[*place]);
        let span = grid.span(lines[*place]);
        if text.starts_with("# ") {
            // HUMAnN's `# Pathway`, unlike a sentence that happens to hold separators.
            return span == width && width > 1 && has_numbers && grid.written_with != Some(b' ');
        }
        text.starts_with('#') && !text.starts_with("#q2:") && span >= width.max(2)
    };
    if let Ok(place) = (0..first).filter(is_marked_header).exactly_one() {
        return Ok(place);
    }

    let is_known_header = |place: &usize| {
        let names = grid.cells(lines[*place]).take(COLUMNS_SEARCHED).map(str::to_owned).collect_vec();
        !names.iter().any(|name| is_number(name)) && Layout::of(&names).is_some_and(|layout| layout.has_titles)
    };
    if let Some(place) = (first..lines.len().min(first + MOST_TITLES)).find(is_known_header) {
        return Ok(place);
    }

    // Merged cells above the header leave gaps in a row that a full row of words follows.
    let has_gaps = grid.cells(lines[first]).take(width).skip(1).any(str::is_empty);
    let is_words = |&line: &Line| {
        grid.span(line) == width && grid.cells(line).take(width).all(|cell| Decimal::Point.parse(cell).is_none())
    };
    let is_above_header = has_gaps && lines.get(first + 1).is_some_and(is_words);
    Ok(if is_above_header { first + 1 } else { first })
}

fn column_names(grid: &Grid, header_line: Line, body: &[Line]) -> Vec<String> {
    let mut names = grid.cells(header_line).take(grid.span(header_line)).map(str::to_owned).collect_vec();
    names[0] = names[0].trim_start_matches('#').trim_start().to_owned();
    let sampled = &body[..body.len().min(LINES_SAMPLED)];
    let longer = sampled.iter().filter(|&&line| grid.span(line) == names.len() + 1).count();
    if 2 * longer <= sampled.len() {
        return names;
    }
    let ends_in_blank = grid.cells(header_line).count() > names.len();
    if ends_in_blank && (names[0].is_empty() || heads_ids(&names[0])) {
        names.push(String::new());
    } else if !names[0].is_empty() {
        // R leaves out the name of the id column.
        names.insert(0, String::new());
    }
    names
}
