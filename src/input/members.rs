//! Whom or what a file lists for a set: a sheet with headings, a bare list, or a library.

use super::identifier::{fault, named_in};
use super::listing::{DELIMITERS, for_each_row, read_whole, without_comment};
use super::member_columns::{Heading, heading};
use super::member_years::{stay, stays};
use super::table::MOST_LINES_ABOVE;
use super::{Item, Position, sniff, text, workbook};
use crate::mapping::DEFAULT_BASE;
use crate::model::name::NameParts;
use crate::model::{Id, Thing, Years};
use crate::source;
use encoding_rs::Encoding;
use std::io::{self, Cursor, Read};
use std::ops::ControlFlow;

/// A shorter number is a row's or a member of staff's, and no PubMed id.
const FEWEST_DIGITS: usize = 7;

/// One member, as it was written.
pub struct MemberRow {
    pub position: Position,
    pub identifiers: Vec<String>,
    /// What those identify, where the sheet says.
    pub thing: Option<Thing>,
    /// Empty if there is none.
    pub name: String,
    /// Whether the given names are known to come first.
    pub is_in_order: bool,
    /// At least one, or why the row cannot be read.
    pub stays: Result<Vec<Years>, String>,
}

impl MemberRow {
    pub fn new(position: Position, identifiers: Vec<String>) -> Self {
        Self {
            position,
            identifiers,
            thing: None,
            name: String::new(),
            is_in_order: false,
            stays: Ok(vec![Years::ALL]),
        }
    }

    pub fn set_name(&mut self, name: &str) {
        self.is_in_order = name.contains(',');
        self.name = crate::model::text::tidy(name);
    }

    /// Its name, or else its identifiers.
    pub fn as_given(&self) -> String {
        if self.name.is_empty() { self.identifiers.join(" ") } else { self.name.clone() }
    }

    /// In the spoken order, where that is known.
    pub fn spoken_name(&self) -> String {
        if self.name.contains(',') { NameParts::inverted(&self.name).whole() } else { self.name.clone() }
    }
}

#[derive(Default)]
pub struct MemberList {
    pub rows: Vec<MemberRow>,
    /// What was passed over.
    pub notes: Vec<String>,
}

/// The rows of a sheet that are not blank, each with its line.
type Grid = Vec<(u64, Vec<String>)>;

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
        let mut grid = Grid::new();
        book.for_each_row(&title, |line, texts| {
            let mut cells = Vec::new();
            for (column, text) in texts.into_iter().filter(|(column, text)| *column < 200 && !text.is_empty()) {
                cells.resize(column, String::new());
                cells.push(text);
            }
            grid.extend((!cells.is_empty()).then_some((line, cells)));
            io::Result::Ok(ControlFlow::Continue(()))
        })?;
        sheets.extend((!grid.is_empty()).then(|| (format!("{name}!{title}"), grid)));
    }
    let has_headings = sheets.iter().any(|(_, grid)| find_headings(grid).is_some());
    for (name, grid) in sheets {
        if has_headings && find_headings(&grid).is_none() {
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
        let width = find_headings(&grid).map_or(0, |at| grid[at].1.len());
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

/// The row near the top with the most headings, of which one says who is meant.
fn find_headings(grid: &Grid) -> Option<usize> {
    let says_who =
        |heading: &Heading| !matches!(heading, Heading::Start | Heading::End | Heading::Years | Heading::Middle);
    let mut best = None;
    for (at, (_, cells)) in grid.iter().enumerate().take(MOST_LINES_ABOVE) {
        if cells.iter().any(|cell| named_in(cell, false).is_some()) {
            if best.is_some() {
                break;
            }
            continue;
        }
        let headings: Vec<_> = cells.iter().filter_map(|cell| heading(cell)).collect();
        if headings.iter().any(says_who) && best.is_none_or(|(_, most)| headings.len() > most) {
            best = Some((at, headings.len()));
        }
    }
    best.map(|(at, _)| at)
}

fn read_grid(name: &str, grid: &Grid, list: &mut MemberList) {
    let header = find_headings(grid);
    let headings: Vec<_> = header.iter().flat_map(|&at| &grid[at].1).map(|cell| heading(cell)).collect();
    let columns = MemberColumns::of(headings);
    for (line, cells) in &grid[header.map_or(0, |at| at + 1)..] {
        let is_header = header.is_some_and(|at| grid[at].1 == *cells);
        if is_header || !cells.iter().any(|cell| cell.contains(char::is_alphanumeric)) {
            continue;
        }
        let row = MemberRow::new(Position { file: name.into(), line: *line }, Vec::new());
        let is_bare = columns.headings.len() < 2 && !columns.has(Heading::Name) && !columns.has(Heading::Body);
        list.rows.push(if is_bare { bare_row(row, cells, columns.thing) } else { columns.row(row, cells) });
    }
    if let Some(cells) = header.map(|at| &grid[at].1) {
        let is_unread = |(cell, heading): &(&String, &Option<Heading>)| heading.is_none() && !cell.trim().is_empty();
        let unread: Vec<_> =
            cells.iter().zip(&columns.headings).filter(is_unread).map(|(cell, _)| cell.trim()).collect();
        if !unread.is_empty() && columns.thing != Some(Thing::Work) {
            list.notes.push(format!("{name}: these columns are not read: {}", unread.join(", ")));
        }
    }
}

struct MemberColumns {
    headings: Vec<Option<Heading>>,
    /// What the sheet lists. An institution beside a person only describes them, as does an author beside a work.
    thing: Option<Thing>,
}

impl MemberColumns {
    fn of(headings: Vec<Option<Heading>>) -> Self {
        let mut columns = Self { headings, thing: None };
        let mut things = [Thing::Work, Thing::Person, Thing::Organisation, Thing::Venue].into_iter();
        columns.thing = things.find(|&thing| {
            columns.has(Heading::Identifier(Some(thing))) || (thing == Thing::Person && columns.has(Heading::Family))
        });
        columns
    }

    fn has(&self, heading: Heading) -> bool {
        self.headings.contains(&Some(heading))
    }

    fn row(&self, mut row: MemberRow, cells: &[String]) -> MemberRow {
        let under = |wanted: Heading| {
            let columns = self.headings.iter().zip(cells).filter(move |(heading, _)| **heading == Some(wanted));
            columns.map(|(_, cell)| cell.trim())
        };
        let first = |wanted| under(wanted).next().unwrap_or_default();
        row.thing = self.thing;
        if self.thing.is_some() {
            row.identifiers.extend(under(Heading::Identifier(self.thing)).flat_map(identifiers_in));
        }
        // A column that is only called "ID" may hold the numbers of staff, and "URL" their home pages.
        let vague = under(Heading::Identifier(None)).chain(under(Heading::Name)).flat_map(identifiers_in);
        let is_fit = |text: &String| is_identifier(text, self.thing) && !text.bytes().all(|byte| byte.is_ascii_digit());
        row.identifiers.extend(vague.filter(is_fit));
        if self.thing == Some(Thing::Work) {
            return row;
        }
        // Beside given names, "Name" is the family's; beside that, it is the given one.
        let or_name = |heading| if self.has(heading) { first(heading) } else { first(Heading::Name) };
        let is_parted = [Heading::Given, Heading::Family].into_iter().any(|heading| self.has(heading));
        let (given, family) = (or_name(Heading::Given), or_name(Heading::Family));
        if is_parted && !given.is_empty() && !given.ends_with(&format!(" {family}")) && !family.contains(',') {
            row.set_name(&format!("{family}, {given} {}", first(Heading::Middle)));
        } else if self.has(Heading::Name) || is_parted {
            let whole = Some(first(Heading::Name)).filter(|name| !name.is_empty()).unwrap_or(family);
            let words = whole.split(' ').filter(|word| !is_identifier(word.trim_matches(['(', ')']), self.thing));
            row.set_name(&words.collect::<Vec<_>>().join(" "));
        } else if self.thing != Some(Thing::Person) {
            row.name = first(Heading::Body).into();
        }
        row.stays = match (first(Heading::Start), first(Heading::End), first(Heading::Years)) {
            ("", "", years) => stays(years),
            (start, end, _) => stay(start, end).map(|stay| vec![stay]),
        };
        row
    }
}

/// Also what was meant for one and is mistyped, so that it can be reported.
fn identifiers_in(cell: &str) -> Vec<String> {
    if let Some(named) = named_in(cell, true).filter(|named| named.is_bare && named.mistyped.is_empty()) {
        return named.ids.iter().map(|id| id.iri("")).collect();
    }
    let words = cell.split(|c: char| c.is_whitespace() || ",;|".contains(c)).map(|word| word.trim_matches(['(', ')']));
    let is_meant = |word: &&str| word.contains(char::is_numeric) || (word.contains('/') && word.len() > 4);
    words.filter(is_meant).map(str::to_owned).collect()
}

fn is_identifier(text: &str, thing: Option<Thing>) -> bool {
    let is_short_number = text.len() < FEWEST_DIGITS && text.bytes().all(|byte| byte.is_ascii_digit());
    let ids = Id::candidates(text, DEFAULT_BASE).into_iter().chain(Id::from_path(text));
    let is_of_thing = |id: Id| thing.is_none_or(|thing| id.scheme().thing() == thing);
    !is_short_number && (ids.into_iter().any(is_of_thing) || fault(text).is_some() || text.contains("/id/"))
}

/// Without headings, each piece of a row is taken for what it looks like.
fn bare_row(mut row: MemberRow, cells: &[String], thing: Option<Thing>) -> MemberRow {
    row.thing = thing;
    let named = cells.iter().filter_map(|cell| named_in(cell, false)).flat_map(|named| named.ids);
    row.identifiers = named.filter(|id| id.scheme().thing() == Thing::Work).map(|id| id.iri("")).collect();
    if !row.identifiers.is_empty() {
        return row;
    }
    let mut names = Vec::new();
    let mut dates = Vec::new();
    for piece in cells.iter().flat_map(|cell| cell.split([',', ';', '\t', '|', '(', ')'])).map(str::trim) {
        let is_id =
            |text: &str| is_identifier(text, None) || text.contains("://") || (thing.is_some() && cells == [text]);
        if piece.len() < 30 && piece.contains(char::is_numeric) && stays(piece).is_ok() {
            dates.push(piece);
        } else if is_id(piece) && !piece.contains(' ') {
            row.identifiers.push(piece.into());
        } else {
            let (ids, words): (Vec<_>, Vec<_>) = piece.split_whitespace().partition(|word| is_id(word));
            row.identifiers.extend(ids.into_iter().map(str::to_owned));
            names
                .extend(Some(words.join(" ")).filter(|name| name.contains(char::is_alphabetic) && !name.contains('@')));
        }
    }
    // "Test, Ann" is a name, and "Ann Test, Physics" a name and a remark.
    let is_inverted = |family: &str| !family.contains(' ') || family.starts_with(char::is_lowercase);
    names.truncate(if names.first().is_some_and(|first| is_inverted(first)) { 2 } else { 1 });
    row.set_name(&names.join(", "));
    row.stays = match dates[..] {
        [start, end] if let Ok(stay) = stay(start, end) => Ok(vec![stay]),
        [start] if start.len() == 4 => Err(format!("without headings, {start} may be the first year or the last")),
        _ => stays(&dates.join(";")),
    };
    row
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
