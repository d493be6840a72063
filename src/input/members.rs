//! Whom or what a file lists for a set: a sheet with headings, a bare list, or a library.

use super::delimited::{DELIMITERS, for_each_row};
use super::listing::{read_whole, without_comment};
use super::member_rows::{Grid, first_header, is_header, read_grid};
use super::table::MOST_LINES_ABOVE;
use super::{Item, Position, sniff, text, workbook};
use crate::model::name::NameParts;
use crate::model::{Thing, Years};
use crate::source;
use encoding_rs::Encoding;
use std::io::{self, Cursor, Read};
use std::ops::ControlFlow;

/// One member, as it was written.
pub struct MemberRow {
    pub position: Position,
    pub identifiers: Vec<String>,
    /// What those identify, where the sheet says.
    pub thing: Option<Thing>,
    /// Empty if there is none.
    pub name: String,
    /// At least one, or why the row cannot be read.
    pub stays: Result<Vec<Years>, String>,
}

impl MemberRow {
    pub fn new(position: Position, identifiers: Vec<String>) -> Self {
        Self { position, identifiers, thing: None, name: String::new(), stays: Ok(vec![Years::ALL]) }
    }

    pub fn set_name(&mut self, name: &str) {
        self.name = crate::model::text::tidy(name);
    }

    /// Its name, or else its identifiers.
    pub fn as_given(&self) -> String {
        if self.name.is_empty() { self.identifiers.join(" ") } else { self.name.clone() }
    }

    /// Whether it is written "Family, Given", so that its order is known.
    pub fn is_inverted(&self) -> bool {
        self.name.contains(',')
    }

    /// In the spoken order, where that is known.
    pub fn spoken_name(&self) -> String {
        if self.is_inverted() { NameParts::inverted(&self.name).whole() } else { self.name.clone() }
    }
}

#[derive(Default)]
pub struct MemberList {
    pub rows: Vec<MemberRow>,
    /// What was passed over.
    pub notes: Vec<String>,
}

pub fn read_members(name: &str, file: impl Read, encoding: Option<&'static Encoding>) -> io::Result<MemberList> {
    let bytes = read_whole(file)?;
    let mut list = MemberList::default();
    if let Some(rows) = read_library(name, &bytes, encoding) {
        list.rows = rows;
    } else if sniff::is_zip(&bytes) {
        read_workbook(name, &bytes, &mut list)?;
    } else {
        read_text(name, &bytes, encoding, &mut list)?;
    }
    Ok(list)
}

/// Each record is a member. `None` if the file has no record.
fn read_library(name: &str, bytes: &[u8], encoding: Option<&'static Encoding>) -> Option<Vec<MemberRow>> {
    let mut rows = Vec::new();
    let mut has_records = false;
    super::read_bytes(name, bytes, encoding, &mut |item| {
        let (position, outcome) = match item {
            Item::Document(position, syntax, text) => {
                (position, source::recognise(syntax, &text).map_err(|cause| cause.to_string()))
            }
            Item::Rejected(position, cause) => (position, Err(cause)),
            _ => return ControlFlow::Continue(()),
        };
        has_records |= outcome.is_ok();
        rows.push(match outcome {
            Ok((record, _)) => {
                let id = record.origin.doi.unwrap_or(record.origin.id);
                MemberRow { thing: Some(Thing::Work), ..MemberRow::new(position, vec![id.iri("")]) }
            }
            Err(cause) => MemberRow { stays: Err(cause), ..MemberRow::new(position, Vec::new()) },
        });
        ControlFlow::Continue(())
    });
    has_records.then_some(rows)
}

fn read_workbook(name: &str, bytes: &[u8], list: &mut MemberList) -> io::Result<()> {
    let mut book = workbook::Workbook::open(Cursor::new(bytes))?;
    let mut sheets = Vec::new();
    for title in book.sheets() {
        if book.is_hidden(&title) {
            list.notes.push(format!("{name}!{title} is passed over, since it is hidden"));
            continue;
        }
        let mut grid = Grid::new();
        book.for_each_row(&title, |line, texts| {
            let mut cells = Vec::new();
            for (column, text) in texts.into_iter().filter(|(column, text)| *column < 200 && !text.is_empty()) {
                cells.resize(column, String::new());
                cells.push(text);
            }
            if !cells.is_empty() {
                grid.push((line, cells));
            }
            io::Result::Ok(ControlFlow::Continue(()))
        })?;
        if !grid.is_empty() {
            sheets.push((format!("{name}!{title}"), grid));
        }
    }
    let has_headings = sheets.iter().any(|(_, grid)| first_header(grid).is_some());
    for (name, grid) in sheets {
        if has_headings && first_header(&grid).is_none() {
            list.notes.push(format!("{name} is passed over, since it has no column of names or identifiers"));
        } else {
            read_grid(&name, &grid, list);
        }
    }
    Ok(())
}

fn read_text(name: &str, bytes: &[u8], encoding: Option<&'static Encoding>, list: &mut MemberList) -> io::Result<()> {
    let mut decoded = Vec::new();
    text::decode(bytes, encoding).read_to_end(&mut decoded)?;
    if let sniff::Content::Unknown(cause) = sniff::content(&decoded[..decoded.len().min(1 << 16)], "")
        && decoded.contains(&0)
    {
        return Err(io::Error::other(cause));
    }
    let text = String::from_utf8_lossy(&decoded).replace("\r\n", "\n").replace('\r', "\n");
    let mut best: Option<(usize, Grid)> = None;
    for delimiter in DELIMITERS {
        let mut grid = Grid::new();
        for_each_row(&text, delimiter, |line, cells| grid.push((line, cells)))?;
        // One heading alone stands over whole lines, whose commas are those of names.
        let width = grid
            .iter()
            .take(MOST_LINES_ABOVE)
            .filter(|(_, cells)| is_header(cells))
            .map(|(_, cells)| cells.len())
            .max()
            .unwrap_or_default();
        if width > best.as_ref().map_or(1, |(widest, _)| *widest) {
            best = Some((width, grid));
        }
    }
    let lines = || (1..).zip(text.lines()).map(|(line, text)| (line, vec![unquoted(without_comment(text))])).collect();
    read_grid(name, &best.map_or_else(lines, |(_, grid)| grid), list);
    // A title in another encoding beside a DOI does no harm, but a name would be another name.
    if list.rows.iter().any(|row| row.name.contains('\u{FFFD}')) && str::from_utf8(&decoded).is_err() {
        return Err(io::Error::other(text::NOT_UTF8));
    }
    Ok(())
}

fn unquoted(line: &str) -> String {
    line.replace('"', "").trim_matches(|c: char| c.is_whitespace() || ",;\u{FEFF}".contains(c)).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const ORCID: &str = "0000-0002-1825-0097";

    fn read(text: &str) -> String {
        let row = |row: &MemberRow| {
            let stays =
                row.stays.as_ref().map(|stays| stays.iter().map(Years::to_string).collect::<Vec<_>>().join("+"));
            let parts = [row.spoken_name(), row.identifiers.join("+"), stays.unwrap_or("?".into())];
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
        };
        let list = read_members("list", text.replace("ORCID1", ORCID).as_bytes(), None).unwrap();
        let rows = list.rows.iter().map(row).collect::<Vec<_>>().join(" | ");
        rows.replace("https://orcid.org/", "").replace(ORCID, "ORCID1").replace("https://doi.org/", "")
    }

    #[test]
    fn sheets_and_lists_give_their_members() {
        for (text, expected) in [
            (
                "Name,ORCID,From,To\nAnn Test,ORCID1,2019,\n\"Test, Bo\",,,2020\n",
                "Ann Test ORCID1 2019- | Bo Test -2020",
            ),
            (
                "Our staff\n\nSurname;First name;dblp;Years\nTest;Ann;00/1;2015-2016, 2020-\n",
                "Ann Test 00/1 2015-2016+2020-",
            ),
            ("Name\tVorname\tID\nTest\tAnn\t12345678\n", "Ann Test"),
            ("Name,ORCID,ROR,Supervisor ORCID\nAnn Test,n/a,02y72wh86,ORCID1\n", "Ann Test"),
            ("Name\nTest, Ann\nBo Test (ORCID1)\n", "Ann Test | Bo Test ORCID1"),
            (
                "Test, Ann\n# Cy Test\nBo Test,ORCID1,2019,2021\ny/Test\n",
                "Ann Test | Bo Test ORCID1 2019-2021 | y/Test",
            ),
            ("1,Ann Test,Physics\n2,Bo Test,2019\n", "Ann Test | Bo Test ?"),
            ("Author,Title,DOI\nAnn Test,A,10.5555/a\n", "10.5555/a"),
            (
                "10.5555/a,1\nTest, A. (2020). B. https://doi.org/10.5555/b\nconf/x/Test20\n",
                "10.5555/a,1 | 10.5555/b | conf/x/Test20",
            ),
            ("PMID\n123\n", "123"),
            (
                "Faculty\nName,From\nAnn Test,2019\nStaff\nBo Test,2018\n\nName,To\nCy Test,2018\n",
                "Ann Test 2019- | Bo Test 2018- | Cy Test -2018",
            ),
            ("Ann Test\nStaff\nBo Test\n", "Ann Test | Bo Test"),
            ("Ann Test\tProfessor\nBo Test\tResearcher\n", "Ann Test | Bo Test"),
            ("Name,Employment,\n,From,To\nAnn Test,2015,2016\n,2020,\n", "Ann Test 2015-2016+2020-"),
            (
                "Name,From,To,From,To\nAnn Test,2015,2016,2020,\nBo Test,2015,2016,,\n",
                "Ann Test 2015-2016+2020- | Bo Test 2015-2016",
            ),
            ("Name,Institution,ROR\nAnn Test,Queens,02y72wh86\n", "Ann Test"),
            ("Name,ORCID,PubMed\nAnn Test (on leave),https://orcid.org/my-orcid?orcid=ORCID1,yes\n", "Ann Test ORCID1"),
            ("Name,Start\nAnn Test,soon\n", "Ann Test ?"),
            ("@article{a, title = {A}, doi = {10.5555/a}}", "10.5555/a"),
        ] {
            assert_eq!(read(text), expected, "{text}");
        }
    }

    #[test]
    fn a_name_in_another_encoding_is_refused() {
        let error = read_members("list", &b"Name\nZo\xEB Test\n"[..], None).err().unwrap();
        assert!(error.to_string().contains("--encoding"));
    }
}
