//! Text with tabs, semicolons, commas, bars or spaces between cells.

use super::grid::Grid;
use anyhow::{Result, bail};
use itertools::Itertools;

/// In order of preference where two fit equally well.
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', b' '];

pub fn parse(text: String, separator: Option<u8>) -> Result<Grid> {
    let separator = separator.unwrap_or_else(|| sniff(&text));
    let quoted = memchr::memchr(b'"', text.as_bytes()).is_some()
        && match unclosed_quote(text.as_bytes(), separator) {
            None => true,
            Some(_) if separator == b'\t' => return unquote_cells(&text),
            Some(offset) => {
                let line = text[..offset].matches('\n').count() + 1;
                bail!(
                    "line {line} opens a quote that does not close at the end of a cell. Close it, or write \"\" for a quote"
                )
            }
        };
    if quoted {
        return unquote(&text, separator);
    }
    if separator != b' ' {
        return Grid::from_plain(text, separator);
    }
    let mut grid = Grid::default();
    for (index, line) in text.lines().enumerate() {
        grid.push(index + 1, line.split_whitespace())?;
    }
    Ok(grid)
}

fn unquote(text: &str, separator: u8) -> Result<Grid> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut grid = Grid::default();
    let mut record = csv::StringRecord::new();
    grid.written_with = Some(separator);
    while reader.read_record(&mut record)? {
        // The reader's position lies before any blank lines that it skipped.
        let (line, offset) = record.position().map_or((0, 0), |at| (at.line() as usize, at.byte() as usize));
        let skipped = text.as_bytes()[offset..].iter().take_while(|byte| b"\r\n".contains(byte));
        grid.push(line + skipped.filter(|&&byte| byte == b'\n').count(), &record)?;
    }
    Ok(grid)
}

/// Tab-separated files, such as GEO's, often leave quotes within a cell as they are. Only those around it are syntax.
fn unquote_cells(text: &str) -> Result<Grid> {
    let mut grid = Grid::default();
    grid.written_with = Some(b'\t');
    let newline = if text.contains('\n') { '\n' } else { '\r' };
    for (index, line) in text.split(newline).enumerate() {
        let cells = line.split('\t').map(str::trim);
        grid.push(
            index + 1,
            cells.map(|cell| cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)),
        )?;
    }
    Ok(grid)
}

/// The separator that gives the most lines one and the same number of cells.
fn sniff(text: &str) -> u8 {
    let is_content = |line: &&str| !line.trim().is_empty() && !line.trim_start_matches('"').starts_with(['#', '!']);
    let lines: Vec<&str> = text.split(['\n', '\r']).filter(is_content).take(50).collect();
    let counts = |separator: u8| {
        let outside_quotes =
            move |line: &str| line.split('"').step_by(2).map(|part| part.matches(char::from(separator)).count()).sum();
        lines.iter().map(move |line| outside_quotes(line)).filter(|count: &usize| *count > 0)
    };
    if 2 * lines.iter().filter(|line| line.contains('\t')).count() > lines.len() {
        return b'\t';
    }
    // Spaces occur inside cells, so they separate only where nothing else is on most lines.
    let widespread = |separator: &u8| 2 * counts(*separator).count() > lines.len();
    let agreeing = |separator: &u8| counts(*separator).counts().into_values().max().unwrap_or(0);
    let punctuation = SEPARATORS[1..4].iter().copied().filter(widespread).rev().max_by_key(agreeing);
    punctuation.or(Some(b' ').filter(widespread)).unwrap_or(b'\t')
}

/// The offset of the first quote that opens a cell and does not close it.
fn unclosed_quote(text: &[u8], separator: u8) -> Option<usize> {
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|&byte| byte == separator || byte == b'\n' || byte == b'\r');
    let mut quotes = memchr::memchr_iter(b'"', text);
    while let Some(open) = quotes.next() {
        if !is_edge(text[..open].last()) {
            continue;
        }
        loop {
            let Some(quote) = quotes.next() else { return Some(open) };
            match text.get(quote + 1) {
                Some(b'"') => _ = quotes.next(),
                next if is_edge(next) || next == Some(&b' ') => break,
                _ => return Some(open),
            }
        }
    }
    None
}
