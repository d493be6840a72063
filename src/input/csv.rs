//! Tables as spreadsheets and websites save them as text.

use super::table::{HeaderTest, MOST_LINES_ABOVE, OPEN_QUOTATION, Row, column_name};
use super::{MAX_RECORD_BYTES, text, too_large};
use std::io::{self, BufRead, Read};

const END_MARK: &[u8] = b"\0";

/// The number of lines above the header, and its delimiter.
pub fn find_header(head: &str, is_header: HeaderTest<'_>) -> Option<(usize, u8)> {
    head.split('\n').take(MOST_LINES_ABOVE).enumerate().find_map(|(above, line)| {
        let line = line.split('\r').next()?;
        let fits = |&delimiter: &u8| is_header(&line.split(char::from(delimiter)).map(column_name).collect::<Vec<_>>());
        Some((above, b",;\t|".iter().copied().find(fits)?))
    })
}

/// Gives each row that is not blank to `each`. `false` when there is no such header.
pub fn read_rows<E: From<io::Error>>(
    head: &str,
    mut text: impl BufRead,
    is_header: HeaderTest<'_>,
    mut each: impl FnMut(Row) -> Result<(), E>,
) -> Result<bool, E> {
    let Some((above, delimiter)) = find_header(head, is_header) else { return Ok(false) };
    for _ in 0..above {
        text.skip_until(b'\n')?;
    }
    // Web of Science quotes nothing, so a title of its may start with a quotation mark.
    let is_quoted =
        !head.lines().nth(above).is_some_and(|header| header.trim_start_matches('\u{FEFF}').starts_with("PT\t"));
    let line_end: &[u8] = if head.contains("\r\n") { b"\r\n" } else { b"\n" };
    let mut sheet = TextSheet { delimiter, is_quoted, line_end, header: None };
    if let Some(swallowed) = sheet.read(text, above as u64, &mut each)? {
        // Its quotation marks are all paired, so this happens once at most.
        sheet.read(&swallowed.text[..], swallowed.lines_above, &mut each)?;
    }
    Ok(true)
}

struct TextSheet {
    delimiter: u8,
    is_quoted: bool,
    line_end: &'static [u8],
    header: Option<Vec<String>>,
}

/// The lines after one whose quotation mark is never closed.
struct Swallowed {
    text: Vec<u8>,
    lines_above: u64,
}

impl TextSheet {
    fn read<E: From<io::Error>>(
        &mut self,
        text: impl Read,
        lines_above: u64,
        each: &mut impl FnMut(Row) -> Result<(), E>,
    ) -> Result<Option<Swallowed>, E> {
        let Self { delimiter, is_quoted, line_end, .. } = *self;
        // A last line of our own shows a quotation mark that is never closed, by ending up within its cell.
        let last_line = [line_end, END_MARK, line_end].concat();
        let limited = text.chain(&last_line[..]).take(MAX_RECORD_BYTES as u64);
        let mut builder = csv::ReaderBuilder::new();
        let mut reader =
            builder.delimiter(delimiter).quoting(is_quoted).flexible(true).has_headers(false).from_reader(limited);
        let mut record = csv::ByteRecord::new();
        while reader.read_byte_record(&mut record).map_err(io::Error::from)? {
            let is_unclosed = record.as_slice().ends_with(&last_line);
            // The reader counts a line when it meets the LF, which after a CR is within the next record.
            let end = reader.position().line() - u64::from(line_end == b"\n" && !is_unclosed);
            let line = lines_above + end.saturating_sub(text::line_ends(record.as_slice())).max(1);
            if reader.get_ref().limit() == 0 {
                return Err(io::Error::other(format!("line {line} starts {}", too_large())).into());
            }
            reader.get_mut().set_limit(MAX_RECORD_BYTES as u64);
            let Some(header) = &self.header else {
                let mut header: Vec<_> =
                    record.iter().map(|cell| column_name(&String::from_utf8_lossy(cell))).collect();
                while header.pop_if(|name| name.is_empty() && !is_quoted).is_some() {}
                self.header = Some(header);
                continue;
            };
            let cells = record.iter().filter(|cell| *cell != END_MARK).map(|cell| cell_text(cell, is_quoted)).collect();
            let Some(mut row) = Row::under(header, line, cells) else { continue };
            if is_unclosed {
                row.fault = Some(OPEN_QUOTATION.to_owned());
                each(row)?;
                return Ok(swallowed(&record, line, last_line.len()));
            } else if str::from_utf8(record.as_slice()).is_err() {
                row.fault = Some(text::NOT_UTF8.to_owned());
            }
            each(row)?;
        }
        Ok(None)
    }
}

/// `record` starts at `line`, and ends in `added` bytes of our own.
fn swallowed(record: &csv::ByteRecord, line: u64, added: usize) -> Option<Swallowed> {
    let cell = record.iter().next_back()?;
    let rest = cell[..cell.len().checked_sub(added)?].splitn(2, |&byte| byte == b'\n').nth(1)?;
    let pieces: Vec<_> = rest.split(|&byte| byte == b'"').collect();
    let within_row = text::line_ends(&record.as_slice()[..record.as_slice().len() - cell.len()]);
    Some(Swallowed { text: pieces.join(&b"\"\""[..]), lines_above: line + within_row })
}

/// A spreadsheet that saves an unquoted file again quotes the cells that hold commas or quotation marks.
fn cell_text(cell: &[u8], is_quoted: bool) -> String {
    let text = String::from_utf8_lossy(cell);
    let text = text.trim();
    let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match inner.filter(|inner| !is_quoted && !inner.replace("\"\"", "").contains('"')) {
        Some(inner) => inner.replace("\"\"", "\""),
        None => text.to_owned(),
    }
}
