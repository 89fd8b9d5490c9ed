//! Spreadsheets: xlsx, xls and ods.

use super::grid::Grid;
use crate::limits;
use crate::wording::suggestion;
use anyhow::{Context, Result, bail};
use calamine::{Data, Reader};

pub fn read(bytes: &[u8], sheet: Option<&str>) -> Result<Grid> {
    let mut workbook = calamine::open_workbook_auto_from_rs(std::io::Cursor::new(bytes))
        .context("this is not a workbook that can be read. If it is a zip archive or a QIIME 2 artifact, unpack it")?;
    let names = workbook.sheet_names();
    // One stray cell far from the table would make the library allocate everything in between.
    if let calamine::Sheets::Xlsx(xlsx) = &mut workbook {
        for name in names.iter().filter(|name| sheet.is_none_or(|wanted| wanted == *name)) {
            let Ok(calamine::Dimensions { start, end }) =
                xlsx.worksheet_cells_reader(name).map(|cells| cells.dimensions())
            else {
                continue;
            };
            let cells = u64::from(end.0.saturating_sub(start.0) + 1) * u64::from(end.1.saturating_sub(start.1) + 1);
            limits::ensure_memory(&format!("the sheet `{name}`"), cells * size_of::<Data>() as u64)?;
        }
    }
    let range = match sheet {
        Some(name) if names.iter().any(|other| other == name) => workbook.worksheet_range(name)?,
        Some(name) => bail!("there is no sheet `{name}`: {}", suggestion(name, names.iter().map(String::as_str))),
        None => {
            // A sheet of one column holds notes, not a table.
            let mut filled: Vec<_> = workbook.worksheets().into_iter().filter(|(_, range)| range.width() > 1).collect();
            if filled.len() > 1 {
                let names: Vec<&str> = filled.iter().map(|(name, _)| name.as_str()).collect();
                bail!(
                    "the workbook has several tables ({}). Choose one with sheet = \"{}\"",
                    names.join(", "),
                    names[0]
                );
            }
            filled.pop().context("the workbook holds no table")?.1
        }
    };
    limits::ensure_shape(range.height(), range.width())?;
    let mut grid = Grid::default();
    let first = range.start().map_or(0, |(row, _)| row as usize);
    for (index, row) in range.rows().enumerate() {
        grid.push(first + index + 1, row.iter().map(text))?;
    }
    Ok(grid)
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
