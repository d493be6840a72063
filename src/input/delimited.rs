//! The delimiter and the rows of a table that somebody typed, which has no known header to tell them.

use super::identifier::fetchable;
use super::text;
use std::io;

pub const LINES_SAMPLED: usize = 200;
pub const DELIMITERS: [u8; 4] = *b"|,;\t";

/// A table has its delimiter within most lines. A list has it only at their ends, or within a DOI.
pub fn delimiter(text: &str) -> Option<u8> {
    let lines = text.lines().filter(|line| line.contains(char::is_alphanumeric) && !line.starts_with('#'));
    let sample: Vec<_> = lines.take(LINES_SAMPLED).collect();
    let mut best = None;
    for delimiter in DELIMITERS {
        let mut parted = 0;
        let mut identified = 0;
        for line in &sample {
            let cells = rejoined(line.split(char::from(delimiter)).map(str::to_owned), delimiter);
            if cells.iter().filter(|cell| cell.contains(char::is_alphanumeric)).count() > 1 {
                parted += 1;
                identified += usize::from(cells.iter().any(|cell| fetchable(cell).is_some()));
            }
        }
        // Titles above a short table may outnumber its rows, but then its header has the delimiter too.
        let is_table = parted >= 2 && (parted * 2 > sample.len() || identified < parted);
        if is_table && best.is_none_or(|(most, _)| (identified, parted) >= most) {
            best = Some(((identified, parted), delimiter));
        }
    }
    let listed = sample.iter().filter(|line| fetchable(line.trim()).is_some()).count();
    match best {
        Some(((_, parted), delimiter)) if parted * 2 > sample.len() || parted > listed => Some(delimiter),
        _ => DELIMITERS.into_iter().find(|&delimiter| is_sparse_table(&sample, char::from(delimiter))),
    }
}

/// A header of several names, over rows that have as many cells but fill only one.
fn is_sparse_table(lines: &[&str], delimiter: char) -> bool {
    let Some((header, rows)) = lines.split_first() else { return false };
    let names: Vec<_> = header.split(delimiter).collect();
    let is_name = |cell: &&str| cell.contains(char::is_alphabetic) && fetchable(cell).is_none();
    let is_sparse = |row: &&str| {
        let filled = row.split(delimiter).filter(|cell| !cell.trim().is_empty()).count();
        row.split(delimiter).count() == names.len() && filled == 1
    };
    names.len() > 1 && names.iter().all(is_name) && rows.iter().all(is_sparse)
}

/// Many older DOIs end in `.CO;2-X`, and are not always quoted.
fn rejoined(cells: impl Iterator<Item = String>, delimiter: u8) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for cell in cells {
        match joined.last_mut() {
            Some(last)
                if delimiter == b';' && last.to_ascii_lowercase().ends_with(".0.co") && cell.starts_with('2') =>
            {
                last.push(';');
                last.push_str(&cell);
            }
            _ => joined.push(cell),
        }
    }
    joined
}

/// Gives `each` the line and the cells of every row that is no comment. Lines end in LF.
pub fn for_each_row(text: &str, delimiter: u8, mut each: impl FnMut(u64, Vec<String>)) -> io::Result<()> {
    // A quotation mark that is never closed would swallow the rows below it.
    let is_quoted = text.matches('"').count().is_multiple_of(2);
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).quoting(is_quoted).flexible(true).has_headers(false);
    let mut reader = builder.from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    while reader.read_record(&mut record)? {
        // A column of row numbers has "#" and "#1".
        if record
            .get(0)
            .and_then(|first| first.strip_prefix('#'))
            .is_some_and(|rest| rest.starts_with(' ') || fetchable(rest).is_some())
        {
            continue;
        }
        // Counted back from its end, since the reader takes blank lines for a record's start.
        let has_line_end = text.as_bytes()[..reader.position().byte() as usize].ends_with(b"\n");
        let line = reader.position().line() - u64::from(has_line_end) - text::line_ends(record.as_slice().as_bytes());
        each(line, rejoined(record.iter().map(str::to_owned), delimiter));
    }
    Ok(())
}
