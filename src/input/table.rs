//! A header and its rows, from CSV or from a workbook.

use super::{FileSink, Item, Stoppage, csv, sniff, text, workbook};
use crate::source::{self, Pairs, Syntax, WarningKind};
use encoding_rs::Encoding;
use std::io::{self, Read};

/// How far down a header may be.
pub const MOST_LINES_ABOVE: usize = 50;

/// Whether these names of columns are the wanted ones.
pub type HeaderTest<'a> = &'a dyn Fn(&[String]) -> bool;

pub struct Row {
    pub line: u64,
    /// Trimmed, under the column's name in lower case.
    pub cells: Pairs,
    /// Whether it has fewer cells than the header.
    pub is_short: bool,
    /// What makes the row doubtful as a whole.
    pub fault: Option<String>,
}

pub(super) const OPEN_QUOTATION: &str = "a quotation mark is never closed";

impl Row {
    /// Whether its fault has cost the rows after it too.
    pub fn swallows_others(&self) -> bool {
        self.fault.as_deref() == Some(OPEN_QUOTATION)
    }

    /// Of two columns of one name, the first counts.
    pub fn cell(&self, column: &str) -> &str {
        self.cells.iter().find(|(name, _)| name == column).map_or("", |(_, cell)| cell)
    }

    /// `None` for a row that is blank or, as in files that were joined, repeats the header.
    pub fn under(header: &[String], line: u64, mut cells: Vec<String>) -> Option<Self> {
        let repeats_header = cells.len() == header.len()
            && cells.iter().zip(header).all(|(cell, name)| cell.len() < 200 && column_name(cell) == *name);
        if repeats_header || cells.iter().all(String::is_empty) {
            return None;
        }
        fit_funding_texts(header, &mut cells);
        let spills = cells.iter().skip(header.len()).any(|cell| !cell.is_empty());
        let fault = spills
            .then(|| format!("{} cells under {} columns; is a quotation mark missing?", cells.len(), header.len()));
        Some(Self {
            line,
            is_short: cells.len() < header.len(),
            cells: header.iter().cloned().zip(cells).collect(),
            fault,
        })
    }
}

/// Older Scopus files give each funding text a cell, whatever the header says. Their last cell, the EID, shows that
/// the row is whole. The texts are not read, so the cells after them only have to line up.
fn fit_funding_texts(header: &[String], cells: &mut Vec<String>) {
    let Some(last_cell) =
        cells.iter().rposition(|cell| !cell.is_empty()).filter(|at| cells[*at].starts_with("2-s2.0-"))
    else {
        return;
    };
    let Some(eid) = header.iter().position(|name| name == "eid") else { return };
    let Some(texts) = header.iter().position(|name| name.starts_with("funding_text")) else { return };
    let after_texts = header.iter().rposition(|name| name.starts_with("funding_text")).unwrap_or(texts) + 1;
    let Some(surplus_ends) = (last_cell + after_texts).checked_sub(eid).filter(|end| (texts..=last_cell).contains(end))
    else {
        return;
    };
    cells.splice(texts..surplus_ends, vec![String::new(); after_texts - texts]);
}

pub fn column_name(cell: &str) -> String {
    cell.trim_matches(|c: char| c.is_whitespace() || c == '"' || c == '\u{FEFF}')
        .to_lowercase()
        .replace([' ', '-', '\u{A0}'], "_")
}

fn listed(columns: &[&str]) -> String {
    match columns {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => columns.concat(),
    }
}

/// Gives each row of a CSV file or a workbook to `each`. `false` when it has no header with `columns`.
pub fn read_table(
    file: impl Read,
    encoding: Option<&'static Encoding>,
    columns: &[&str],
    mut each: impl FnMut(Row),
) -> io::Result<bool> {
    let is_header = |names: &[String]| columns.iter().all(|wanted| names.iter().any(|name| name == wanted));
    let mut take = |row| -> io::Result<()> {
        each(row);
        Ok(())
    };
    let (head, mut bytes) = sniff::peek(file)?;
    if sniff::is_zip(&head) {
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut bytes, &mut copy)?;
        let wanted =
            |cause| io::Error::other(format!("{cause}; it has to be a table with the columns {}", listed(columns)));
        let mut book = workbook::Workbook::open(copy).map_err(wanted)?;
        let mut has_header = false;
        for sheet in book.sheets() {
            has_header |= book.read_sheet(&sheet, &is_header, &mut take)? == workbook::Sheet::Read;
        }
        return Ok(has_header);
    }
    let (head, text) = sniff::peek(text::decode(bytes, encoding))?;
    csv::read_rows(&String::from_utf8_lossy(&head), io::BufReader::new(text), &is_header, take)
}

/// Sends the rows of a table of records on as documents.
#[derive(Default)]
pub struct Records {
    has_named_columns: bool,
}

impl Records {
    pub fn take(&mut self, mut row: Row, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
        if let Some((_, note)) = row.cells.iter().find(|(_, cell)| cell.starts_with("# TRUNCATED")) {
            return out.warn(row.line, WarningKind::Truncated, format!("the export was cut: {note}"));
        }
        if let Some(fault) = row.fault.or_else(|| row.is_short.then(|| "the row is cut short".into())) {
            return out.reject(row.line, fault);
        }
        for (_, cell) in &mut row.cells {
            // R writes NA for nothing, and exports put a quotation mark before what looks like a formula.
            if cell == "NA" {
                cell.clear();
            } else if cell.strip_prefix('\'').is_some_and(|rest| rest.starts_with(['=', '+', '@', '-'])) {
                cell.remove(0);
            }
        }
        match source::deletion(&row.cells) {
            Some(Ok(deletion)) => return out.send(Item::Deletion(deletion)),
            Some(Err(cause)) => return out.reject(row.line, cause),
            None => {}
        }
        if !self.has_named_columns
            && let Some(mut unread) = source::unread_columns(&row.cells)
        {
            self.has_named_columns = true;
            unread.retain(|name| !name.is_empty());
            if !unread.is_empty() {
                out.warn(1, WarningKind::UnreadColumns, format!("these columns are not read: {}", unread.join(", ")))?;
            }
        }
        out.fields(row.line, Syntax::Row, &row.cells)
    }
}
