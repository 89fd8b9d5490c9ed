//! Spreadsheets: xlsx, xls and ods.

use super::grid::Grid;
use super::metabolon;
use crate::limits;
use crate::wording::suggestion;
use anyhow::{Context, Result, bail, ensure};
use calamine::{Data, Range, Reader, Sheets};
use std::io::Cursor;

/// Metabolon's older workbooks repeat this sheet, with its gaps filled in, as `ScaledImpData`.
const RAW_AREAS: &str = "OrigScale";

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

pub fn read(bytes: &[u8], sheet: Option<&str>) -> Result<Grid> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))
        .context("this is not a workbook that can be read. If it is a zip archive or a QIIME 2 artifact, unpack it")?;
    let names = workbook.sheet_names();
    let has = |name: &str| names.iter().any(|other| other == name);
    let mut usual = metabolon::VALUES.into_iter().chain([RAW_AREAS]);
    let Some(sheet) = sheet.or_else(|| usual.find(|name| has(name))) else {
        names.iter().try_for_each(|name| ensure_room(&mut workbook, name))?;
        return as_grid(&only_table(&mut workbook)?);
    };
    ensure!(has(sheet), "there is no sheet `{sheet}`: {}", suggestion(sheet, names.iter().map(String::as_str)));
    let mut read_sheet = |name: &str| {
        ensure_room(&mut workbook, name)?;
        as_grid(&workbook.worksheet_range(name)?)
    };
    let grid = read_sheet(sheet)?;
    if metabolon::VALUES.contains(&sheet) && has(metabolon::COMPOUNDS) && has(metabolon::SAMPLES) {
        let joined = metabolon::joined(&grid, &read_sheet(metabolon::COMPOUNDS)?, &read_sheet(metabolon::SAMPLES)?)?;
        return Ok(joined.unwrap_or(grid));
    }
    Ok(grid)
}

fn as_grid(range: &Range<Data>) -> Result<Grid> {
    limits::ensure_shape(range.height(), range.width())?;
    let mut grid = Grid::default();
    let first = range.start().map_or(0, |(row, _)| row as usize);
    for (index, row) in range.rows().enumerate() {
        grid.push(first + index + 1, row.iter().map(text))?;
    }
    Ok(grid)
}

/// One stray cell far from the table would make the library allocate everything in between.
fn ensure_room(workbook: &mut Workbook, sheet: &str) -> Result<()> {
    let Sheets::Xlsx(xlsx) = workbook else { return Ok(()) };
    let Ok(dimensions) = xlsx.worksheet_cells_reader(sheet).map(|cells| cells.dimensions()) else { return Ok(()) };
    let (first_row, first_column) = dimensions.start;
    let (last_row, last_column) = dimensions.end;
    let height = u64::from(last_row.saturating_sub(first_row) + 1);
    let width = u64::from(last_column.saturating_sub(first_column) + 1);
    limits::ensure_memory(&format!("the sheet `{sheet}`"), height * width * size_of::<Data>() as u64)
}

fn only_table(workbook: &mut Workbook) -> Result<Range<Data>> {
    // A sheet of one column holds notes, not a table.
    let mut tables: Vec<_> = workbook.worksheets().into_iter().filter(|(_, range)| range.width() > 1).collect();
    if tables.len() > 1 {
        let names: Vec<&str> = tables.iter().map(|(name, _)| name.as_str()).collect();
        bail!("the workbook has several tables ({}). Choose one with sheet = \"{}\"", names.join(", "), names[0]);
    }
    let (_, range) = tables.pop().context("the workbook holds no table")?;
    Ok(range)
}

fn text(cell: &Data) -> String {
    match cell {
        Data::DateTime(date) if date.is_datetime() => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        other => other.to_string(),
    }
}
