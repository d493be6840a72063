//! Tables as spreadsheets save them, and MetaCan's CSV export.

use super::{Halt, Item, MAX_RECORD_BYTES, Output, text, too_large};
use crate::source::{Syntax, Warning, WarningKind};
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::io::{self, BufRead, Read};

const EXPORT_COLUMNS: [&str; 3] = ["id", "doi", "title"];

/// The columns of an export that hold JSON, and the members that they stand for.
const JSON_COLUMNS: [(&str, &str); 2] = [("labels_json", "labels"), ("prediction_json", "prediction")];

const END_MARK: &[u8] = b"\0";

pub struct Row {
    pub line: u64,
    /// Trimmed, under the column's name in lower case.
    pub cells: BTreeMap<String, String>,
    /// Whether it has fewer cells than the header.
    pub is_short: bool,
    /// What makes the row doubtful as a whole.
    pub fault: Option<String>,
}

fn column_name(cell: &str) -> String {
    cell.trim_matches(|c: char| c.is_whitespace() || c == '"' || c == '\u{FEFF}')
        .to_lowercase()
        .replace([' ', '-'], "_")
}

/// The number of lines above the header that has these columns, and its delimiter.
fn find_header(head: &str, columns: &[&str]) -> Option<(usize, u8)> {
    head.split('\n').take(50).enumerate().find_map(|(above, line)| {
        let line = line.split('\r').next()?;
        let has_all = |&delimiter: &u8| {
            columns.iter().all(|wanted| line.split(char::from(delimiter)).any(|cell| column_name(cell) == *wanted))
        };
        Some((above, b",;\t|".iter().copied().find(has_all)?))
    })
}

/// Gives each row that is not blank to `each`. `false` when the file has no header with `columns`.
pub fn read_table<E: From<io::Error>>(
    file: impl Read,
    encoding: Option<&'static encoding_rs::Encoding>,
    columns: &[&str],
    each: impl FnMut(Row) -> Result<(), E>,
) -> Result<bool, E> {
    let (head, text) = super::sniff::peek(text::decode(file, encoding))?;
    read_rows(&String::from_utf8_lossy(&head), io::BufReader::new(text), columns, each)
}

fn read_rows<E: From<io::Error>>(
    head: &str,
    mut text: impl BufRead,
    columns: &[&str],
    mut each: impl FnMut(Row) -> Result<(), E>,
) -> Result<bool, E> {
    let Some((above, delimiter)) = find_header(head, columns) else { return Ok(false) };
    for _ in 0..above {
        text.skip_until(b'\n')?;
    }
    // A last line of our own shows a quotation mark that is never closed, by ending up within its cell.
    let line_end: &[u8] = if head.contains("\r\n") { b"\r\n" } else { b"\n" };
    let last_line = [line_end, END_MARK, line_end].concat();
    let limited = text.chain(&last_line[..]).take(MAX_RECORD_BYTES as u64);
    let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).flexible(true).from_reader(limited);
    let names = |record: &csv::ByteRecord| {
        record.iter().map(|cell| column_name(&String::from_utf8_lossy(cell))).collect::<Vec<_>>()
    };
    let header = names(reader.byte_headers().map_err(io::Error::from)?);
    let mut record = csv::ByteRecord::new();
    while reader.read_byte_record(&mut record).map_err(io::Error::from)? {
        let is_unclosed = record.as_slice().ends_with(&last_line);
        // The reader counts a line when it meets the LF, which after a CR is within the next record.
        let end = reader.position().line() - u64::from(line_end == b"\n" && !is_unclosed);
        let line = above as u64 + end.saturating_sub(text::line_ends(record.as_slice())).max(1);
        if reader.get_ref().limit() == 0 {
            return Err(io::Error::other(format!("line {line} starts {}", too_large())).into());
        }
        reader.get_mut().set_limit(MAX_RECORD_BYTES as u64);
        // Files that were joined repeat their header.
        if record.iter().all(|cell| cell.trim_ascii().is_empty() || cell == END_MARK) || names(&record) == header {
            continue;
        }
        let cells: Vec<_> = record.iter().map(|cell| String::from_utf8_lossy(cell).trim().to_owned()).collect();
        let fault = if str::from_utf8(record.as_slice()).is_err() {
            Some(text::NOT_UTF8.to_owned())
        } else if is_unclosed {
            Some("a quotation mark is never closed, so this row swallows all that follow".to_owned())
        } else {
            let spills = cells.iter().skip(header.len()).any(|cell| !cell.is_empty());
            spills
                .then(|| format!("{} cells under {} columns; is a quotation mark missing?", cells.len(), header.len()))
        };
        // Of two columns of one name, the first counts.
        each(Row {
            line,
            is_short: cells.len() < header.len(),
            cells: header.iter().cloned().zip(cells).rev().collect(),
            fault,
        })?;
    }
    Ok(true)
}

pub fn is_export(head: &str) -> bool {
    find_header(head, &EXPORT_COLUMNS).is_some()
}

/// Each row becomes the JSON object that the same export has in JSON.
pub fn frame(head: &[u8], text: impl BufRead, out: &mut Output<'_, '_>) -> Result<(), Halt> {
    read_rows(&String::from_utf8_lossy(head), text, &EXPORT_COLUMNS, |row| {
        if let Some(note) = row.cells.values().find(|cell| cell.starts_with("# TRUNCATED")) {
            let warning = Warning { kind: WarningKind::Truncated, detail: format!("the export was cut: {note}") };
            return out.send(Item::Warning(out.at(row.line), warning));
        }
        if let Some(fault) = row.fault.or_else(|| row.is_short.then(|| "the row is cut short".into())) {
            return out.reject(row.line, fault);
        }
        let mut object = Map::new();
        for (name, cell) in row.cells {
            let defused = cell.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '@', '-']));
            let (name, value) = match JSON_COLUMNS.iter().find(|(column, _)| *column == name) {
                Some((_, member)) if !cell.is_empty() => {
                    ((*member).to_owned(), serde_json::from_str(&cell).unwrap_or(cell.into()))
                }
                _ => (name, defused.unwrap_or(&cell).into()),
            };
            object.insert(name, value);
        }
        out.document(row.line, Syntax::Json, Value::Object(object).to_string().into_bytes())
    })
    .map(drop)
}
