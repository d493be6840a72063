//! Which identifiers a file lists: a bare list, a sheet with other columns, or a library.

use super::delimited::{LINES_SAMPLED, delimiter, for_each_row};
use super::identifier::fetchable;
use super::sheet_of_ids::{IdSheet, IdentifierList};
use super::{FileSink, Item, sniff, text, workbook};
use crate::model::{Scheme, Thing};
use crate::source;
use encoding_rs::Encoding;
use regex::Regex;
use std::io::{self, Cursor, Read};
use std::ops::ControlFlow;
use std::sync::LazyLock;

const MOST_BYTES: u64 = 256 << 20;

/// Fixed-width exports fill a cell up with NULs. A binary file has them elsewhere too.
static PADDING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"\x00+([|,;\t"\n]|$)"#).expect("a valid pattern"));

pub fn read_whole(file: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if file.take(MOST_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_BYTES {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", MOST_BYTES >> 20)));
    }
    Ok(bytes)
}

/// With `columns`, only the columns of those names are read.
pub fn read_identifiers(
    name: &str,
    file: impl Read,
    encoding: Option<&'static Encoding>,
    columns: &[String],
) -> io::Result<IdentifierList> {
    let bytes = read_whole(file)?;
    let mut list = IdentifierList::default();
    if sniff::is_zip(&bytes) {
        read_workbook(name, &bytes, columns, &mut list)?;
        return Ok(list);
    }
    if bytes.starts_with(b"\x1F\x8B") || bytes.starts_with(b"\x28\xB5\x2F\xFD") {
        return Err(io::Error::other("it is compressed; unpack it, or pipe it to `offprint fetch -`"));
    }
    let mut decoded = Vec::new();
    text::decode(&bytes[..], encoding).read_to_end(&mut decoded)?;
    // Identifiers are ASCII, whatever the titles beside them are in.
    let text = String::from_utf8_lossy(&decoded).replace("\r\n", "\n").replace('\r', "\n");
    let text = PADDING.replace_all(&text, "$1");
    match sniff::content(&decoded[..decoded.len().min(1 << 16)], "") {
        sniff::Content::Unknown(cause) if text.contains('\0') => return Err(io::Error::other(cause)),
        sniff::Content::Json if let Some(dois) = dois_of_objects(&text) => {
            read_lines(name, &dois.join("\n"), &[], &mut list)
        }
        sniff::Content::Json | sniff::Content::Xml(_) | sniff::Content::Bibtex | sniff::Content::Tagged(_) => {
            read_library(name, text.as_bytes(), &mut list)
        }
        _ => match delimiter(&text) {
            Some(delimiter) => read_table(name, &text, delimiter, columns, &mut list)?,
            None => read_lines(name, &text, columns, &mut list),
        },
    }
    Ok(list)
}

/// Whether a text that is no record starts as a list of identifiers does.
pub fn is_list(head: &str) -> bool {
    head.lines().take(LINES_SAMPLED).any(|line| line.split([',', ';', '\t']).any(|cell| fetchable(cell).is_some()))
}

fn read_workbook(name: &str, bytes: &[u8], columns: &[String], list: &mut IdentifierList) -> io::Result<()> {
    let mut book = workbook::Workbook::open(Cursor::new(bytes))?;
    let mut sheets = Vec::new();
    for title in book.sheets() {
        let mut sheet = IdSheet::new(format!("{name}!{title}"));
        book.for_each_row(&title, |line, cells| {
            sheet.push(line, cells);
            io::Result::Ok(ControlFlow::Continue(()))
        })?;
        let mut own = IdentifierList::default();
        sheet.choose(columns, &mut own);
        sheets.push((title, own));
    }
    let has_any =
        |sheet: &IdentifierList, things: &[Thing]| sheet.ids.iter().any(|id| things.contains(&id.scheme().thing()));
    let lists_works = columns.is_empty() && sheets.iter().any(|(_, sheet)| has_any(sheet, &[Thing::Work]));
    for (title, sheet) in sheets {
        // A table of journals beside the works is there to be looked up in.
        if lists_works && !sheet.ids.is_empty() && !has_any(&sheet, &[Thing::Work, Thing::Person]) {
            list.notes
                .push(format!("{name}!{title} is passed over, since it lists no works; --column NAME reads a column"));
            continue;
        }
        list.ids.extend(sheet.ids);
        list.rejects.extend(sheet.rejects);
        list.notes.extend(sheet.notes);
    }
    Ok(())
}

/// Of a list like `[{"doi": "…"}]`, which is no known kind of record.
fn dois_of_objects(text: &str) -> Option<Vec<String>> {
    #[derive(serde::Deserialize)]
    struct WithDoi {
        doi: String,
    }
    Some(serde_json::from_str::<Vec<WithDoi>>(text).ok()?.into_iter().map(|object| object.doi).collect())
}

/// A `#` within a DOI or an address has no space before it.
pub fn without_comment(line: &str) -> &str {
    let is_start = |&at: &usize| line[..at].chars().next_back().is_none_or(char::is_whitespace);
    let comment = line.match_indices('#').map(|(at, _)| at).find(is_start);
    // A citation may have "#3" before its DOI.
    comment
        .map(|at| &line[..at])
        .filter(|before| before.trim().is_empty() || fetchable(before).is_some())
        .unwrap_or(line)
}

fn read_lines(name: &str, text: &str, columns: &[String], list: &mut IdentifierList) {
    let mut sheet = IdSheet::new(name.to_owned());
    for (number, line) in (1..).zip(text.lines().map(without_comment)) {
        sheet.push(number, [(0, line.trim_matches([',', ';', '\t', '"', ' ', '[', '\u{FEFF}']).to_owned())]);
    }
    sheet.choose(columns, list);
}

fn read_table(name: &str, text: &str, delimiter: u8, columns: &[String], list: &mut IdentifierList) -> io::Result<()> {
    let mut sheet = IdSheet::new(name.to_owned());
    for_each_row(text, delimiter, |line, cells| sheet.push(line, cells.into_iter().enumerate()))?;
    sheet.choose(columns, list);
    Ok(())
}

/// The DOI of each record, and not those of its references.
fn read_library(name: &str, mut text: &[u8], list: &mut IdentifierList) {
    let mut without_doi = 0;
    let mut take = |item| {
        match item {
            Item::Document(position, syntax, text) => match source::recognise(syntax, &text) {
                Ok((record, _)) => {
                    let own = Some(record.origin.id).filter(|id| id.scheme() == Scheme::OpenAlexWork);
                    match record.origin.doi.or(own) {
                        Some(id) => list.ids.push(id),
                        None => without_doi += 1,
                    }
                }
                Err(cause) => list.rejects.push((position, cause.to_string())),
            },
            Item::Rejected(position, cause) => list.rejects.push((position, cause)),
            _ => {}
        }
        ControlFlow::Continue(())
    };
    let mut out = FileSink { file: name.into(), sink: &mut take };
    let outcome = super::read_text(&mut text, Some(encoding_rs::UTF_8), &mut out);
    let _never_stopped = out.conclude(outcome);
    if without_doi > 0 {
        list.notes.push(format!("{name}: entries without a DOI: {without_doi}; `offprint load` reads those too"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, columns: &[&str]) -> IdentifierList {
        let columns: Vec<_> = columns.iter().map(|name| name.to_string()).collect();
        read_identifiers("list", text.as_bytes(), None, &columns).unwrap()
    }

    fn values(list: &IdentifierList) -> String {
        list.ids.iter().map(|id| id.as_str().trim_start_matches("10.5555/")).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn lists_and_sheets_give_what_they_are_about() {
        for (text, expected) in [
            ("10.5555/a\r\n\r\n# 10.5555/c\r\n10.5555/b", "a b"),
            ("[\n  \"10.5555/a\",\n  \"10.5555/b\"\n]\n", "a b"),
            ("DOI\n10.5555/a,1\n10.5555/b\n10.5555/c\n", "a,1 b c"),
            ("10.5555/1>3.0.CO;2-A\n10.5555/2>2.0.CO;2\n", "1>3.0.co;2-a 2>2.0.co;2"),
            ("10.5555/a,A title\n10.5555/b,2020\n", "a b"),
            ("Reading\nfor\nthe\nterm\n\nTitle;DOI\nOne, two;10.5555/1>3.0.CO;2-A\n", "1>3.0.co;2-a"),
            ("ORCID,0000-0002-1825-0097\nTitle,DOI,ISSN\nA,10.5555/a,0003-987X\nB,,1932-6203\n", "a"),
            ("DOI\tReferences\n10.5555/a\t10.5555/x; 10.5555/y\n10.5555/b\tTest, doi:10.5555/z\n", "a b"),
            ("doi,url\n10.5555/a,https://example.org/10.5555/x\n,https://example.org/10.5555/b\n", "a b"),
            ("Name,ORCID,ROR\nA,0000-0002-1825-0097,https://ror.org/02y72wh86\n", "0000-0002-1825-0097"),
            ("paper,journal\n10.5555/a,\n,0003-987X\n", "a"),
            ("paper\tjournal\n10.5555/a\t\n\t0003-987X\n", "a"),
            ("Title,DOI,ISSN\nA,,0003-987X\n", ""),
            (
                "Name,ORCID,Notes\nA,0000-0002-1825-0097,see 10.5555/a\nB,0000-0001-5109-3700,\nC,0000-0002-1694-233X,\n",
                "0000-0002-1825-0097 0000-0001-5109-3700 0000-0002-1694-233X",
            ),
            ("10.5555/a  # not 10.5555/c\n10.5555/b#1\n", "a b#1"),
            ("Title,DOI\nA,10.5555/a\n# C,10.5555/c\n#2,10.5555/b\n", "a b"),
            ("[{\"doi\": \"10.5555/a\"}, {\"doi\": \"10.5555/b\", \"note\": 1}]", "a b"),
            ("Title,DOI\nA\0,10.5555/a\0\0\n\"B\0\",10.5555/b\0", "a b"),
            ("Journal,ISSN\nA,19326203\n", "1932-6203"),
            ("Title,DOI\n\"Unclosed,10.5555/a\nB,10.5555/b\n", "a b"),
            ("@article{a, doi = {10.5555/a}, note = {see 10.5555/x}}\n@book{b, title = {B}}", "a"),
        ] {
            let list = read(text, &[]);
            assert_eq!((values(&list).as_str(), list.rejects.len()), (expected, 0), "{text}");
        }
    }

    #[test]
    fn nothing_that_may_be_an_identifier_is_dropped_in_silence() {
        assert_eq!(read("PMC1234567\nPMC7654321\n10.5555/a\n", &[]).notes, ["list: no identifier in line 1, 2"]);
        let list = read("0000-0002-1825-0097 0000-0002-1825-0098\n", &[]);
        assert_eq!((list.ids.len(), list.rejects.len()), (1, 1));
    }

    #[test]
    fn a_binary_file_is_refused_though_it_holds_a_doi() {
        let error = read_identifiers("list", &b"SQLite format 3\0\x10\0\n10.5555/a\n"[..], None, &[]).err();
        assert!(error.is_some());
    }

    #[test]
    fn a_named_column_is_read_instead() {
        assert_eq!(values(&read("Paper,Journal ISSN\n10.5555/a,0003-987X\n", &["journal issn"])), "0003-987X");
    }

    #[test]
    fn a_mistyped_row_is_rejected_by_its_line_even_the_first() {
        for (text, lines) in
            [("10.5555\n10.5555/a\n\nnothing\n", vec![1, 4]), ("a,doi\n\nA,10.5555/a\n\nB,soon", vec![5])]
        {
            assert_eq!(read(text, &[]).rejects.iter().map(|(position, _)| position.line).collect::<Vec<_>>(), lines);
        }
    }
}
