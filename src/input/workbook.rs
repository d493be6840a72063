//! The sheets of an Excel workbook, a row at a time.

use super::table::{HeaderTest, MOST_LINES_ABOVE, Records, Row, column_name};
use super::{FileSink, MAX_RECORD_BYTES, Stoppage, sniff, too_large};
use crate::source::{self, WarningKind};
use calamine::{DataRef, Reader, Xlsx};
use std::io::{self, BufReader, Read, Seek};
use std::ops::ControlFlow;

/// A workbook has all its texts in one list, which has to be held.
const MAX_TEXT_BYTES: u64 = 1 << 30;

/// Excel's own limit.
const MOST_COLUMNS: usize = 16_384;

pub struct Workbook<R>(Xlsx<BufReader<R>>);

#[derive(Clone, PartialEq, Eq)]
pub enum Sheet {
    Read,
    Empty,
    /// With the cells of its first row.
    WithoutHeader(Vec<String>),
}

fn damaged(cause: calamine::XlsxError) -> io::Error {
    io::Error::other(format!("the workbook cannot be read: {cause}"))
}

impl<R: Read + Seek> Workbook<R> {
    pub fn open(file: R) -> io::Result<Self> {
        let mut archive = zip::ZipArchive::new(BufReader::new(file))?;
        if archive.by_name("xl/sharedStrings.xml").is_ok_and(|texts| texts.size() > MAX_TEXT_BYTES) {
            return Err(io::Error::other("a workbook with over the limit of 1 GiB of text; save it as CSV"));
        }
        if archive.index_for_name("xl/workbook.xml").is_none() {
            return Err(io::Error::other("an office document, but no Excel workbook; save it as CSV or .xlsx"));
        }
        Ok(Self(Xlsx::new(archive.into_inner()).map_err(damaged)?))
    }

    /// Without those that are only a chart.
    pub fn sheets(&self) -> Vec<String> {
        let sheets = self.0.sheets_metadata().iter().filter(|sheet| sheet.typ == calamine::SheetType::WorkSheet);
        sheets.map(|sheet| sheet.name.clone()).collect()
    }

    pub fn is_hidden(&self, name: &str) -> bool {
        self.0
            .sheets_metadata()
            .iter()
            .any(|sheet| sheet.name == name && sheet.visible != calamine::SheetVisible::Visible)
    }

    /// Gives `each` a row's number, and the texts of its cells with their columns, which count from 0.
    pub fn for_each_row<E: From<io::Error>>(
        &mut self,
        name: &str,
        mut each: impl FnMut(u64, Vec<(usize, String)>) -> Result<ControlFlow<()>, E>,
    ) -> Result<(), E> {
        let mut reader = self.0.worksheet_cells_reader(name).map_err(damaged)?;
        let mut next = reader.next_cell().map_err(damaged)?;
        while let Some(row) = next.as_ref().map(|cell| cell.get_position().0) {
            let line = u64::from(row) + 1;
            let mut cells = Vec::new();
            let mut bytes = 0;
            while let Some(cell) = next.take_if(|cell| cell.get_position().0 == row) {
                let text = cell_text(cell.get_value());
                bytes += size_of::<String>() + text.len();
                if bytes > MAX_RECORD_BYTES {
                    return Err(io::Error::other(format!("row {line} is {}", too_large())).into());
                }
                cells.push((cell.get_position().1 as usize, text));
                next = reader.next_cell().map_err(damaged)?;
            }
            if each(line, cells)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    pub fn read_sheet<E: From<io::Error>>(
        &mut self,
        name: &str,
        is_header: HeaderTest<'_>,
        mut each: impl FnMut(Row) -> Result<(), E>,
    ) -> Result<Sheet, E> {
        let mut header: Option<Vec<String>> = None;
        let mut rows_above = Vec::new();
        self.for_each_row::<E>(name, |line, texts| {
            let mut cells = vec![String::new(); header.as_ref().map_or(0, Vec::len)];
            // A note to the right of the table belongs to no column.
            let width = header.as_ref().map_or(MOST_COLUMNS, Vec::len);
            for (column, text) in texts.into_iter().filter(|(column, _)| *column < width) {
                cells.resize(cells.len().max(column + 1), String::new());
                cells[column] = text;
            }
            if let Some(header) = &header {
                if let Some(row) = Row::under(header, line, cells) {
                    each(row)?;
                }
            } else if cells.iter().any(|cell| !cell.is_empty()) {
                let names: Vec<_> = cells.iter().map(|cell| column_name(cell)).collect();
                if is_header(&names) {
                    header = Some(names);
                }
                rows_above.push(cells);
            }
            let has_no_header = header.is_none() && rows_above.len() == MOST_LINES_ABOVE;
            Ok(if has_no_header { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok(if header.is_some() {
            Sheet::Read
        } else {
            rows_above.into_iter().next().map_or(Sheet::Empty, Sheet::WithoutHeader)
        })
    }
}

fn cell_text(value: &DataRef<'_>) -> String {
    match value {
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.trim().to_owned(),
        DataRef::SharedString(text) => text.trim().to_owned(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
            }
        },
        DataRef::Error(_) | DataRef::Empty => String::new(),
    }
}

/// Each sheet is named as a member of an archive is.
pub fn frame(file: impl Read + Seek, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
    let mut book = Workbook::open(file)?;
    let mut others = Vec::new();
    let mut has_records = false;
    for name in book.sheets() {
        let mut out = out.member(&name);
        let mut records = Records::default();
        match book.read_sheet(&name, &source::is_header, |row| records.take(row, &mut out))? {
            Sheet::Read => has_records = true,
            Sheet::WithoutHeader(first_row) => others.push((name, first_row)),
            Sheet::Empty => {}
        }
    }
    if !has_records {
        let first_row = others.first().map(|(_, cells)| cells.join(",")).unwrap_or_default();
        return out.reject(1, sniff::other_table(&first_row));
    }
    others
        .iter()
        .try_for_each(|(name, _)| out.member(name).warn(1, WarningKind::Skipped, "the sheet is no table of records"))
}
