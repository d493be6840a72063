//! From a sheet's cells to members. A sheet may hold several tables, each under its own headings, or have none.

use super::Position;
use super::identifier::{fault, named_in};
use super::member_columns::{Heading, heading, is_vague};
use super::member_years::{stay, stays};
use super::members::{MemberList, MemberRow};
use super::table::MOST_LINES_ABOVE;
use crate::mapping::DEFAULT_BASE;
use crate::model::{Id, Thing, Years};

/// A shorter number is a row's or a member of staff's, and no PubMed id.
const FEWEST_DIGITS: usize = 7;

/// The rows of a sheet that are not blank, each with its line.
pub type Grid = Vec<(u64, Vec<String>)>;

fn filled(cells: &[String]) -> impl Iterator<Item = &String> {
    cells.iter().filter(|cell| cell.contains(char::is_alphanumeric))
}

fn says_who(heading: Heading) -> bool {
    !matches!(heading, Heading::Start | Heading::End | Heading::Years | Heading::Middle)
}

/// Whether the cells are headings, of which one says who is meant. "Researcher" beside a name is a post.
pub fn is_header(cells: &[String]) -> bool {
    let known: Vec<_> = filled(cells).filter_map(|cell| Some((cell, heading(cell)?))).collect();
    let is_telling = |&(cell, heading): &(&String, Heading)| {
        says_who(heading) && (!is_vague(cell) || known.len() > 1 || filled(cells).next() == Some(cell))
    };
    known.iter().any(is_telling) && !cells.iter().any(|cell| named_in(cell, false).is_some())
}

/// "Staff" alone on a line, over a part of a list.
fn is_subheading(cells: &[String]) -> bool {
    filled(cells).count() == 1 && filled(cells).all(|cell| is_vague(cell))
}

pub fn first_header(grid: &[(u64, Vec<String>)]) -> Option<usize> {
    let mut top = grid.iter().enumerate().take(MOST_LINES_ABOVE);
    let first = top.clone().find(|(_, (_, cells))| is_header(cells) && !is_subheading(cells));
    first.or_else(|| top.next().filter(|(_, (_, cells))| is_header(cells))).map(|(at, _)| at)
}

pub fn read_grid(name: &str, grid: &Grid, list: &mut MemberList) {
    let grid: Grid = grid.iter().filter(|(_, cells)| filled(cells).next().is_some()).cloned().collect();
    let (above, mut rest) = grid.split_at(first_header(&grid).unwrap_or_default());
    for (line, cells) in above {
        let text: Vec<_> = filled(cells).map(|cell| cell.trim()).collect();
        list.notes.push(format!("{name}:{line}: {:?} is passed over, since it is above the headings", text.join(" ")));
    }
    while !rest.is_empty() {
        let header = if is_header(&rest[0].1) { take_header(&mut rest) } else { Vec::new() };
        let next_header = rest.iter().position(|(_, cells)| is_header(cells) && !is_subheading(cells));
        let (rows, later) = rest.split_at(next_header.unwrap_or(rest.len()));
        read_table(name, &header, rows, list);
        rest = later;
    }
}

/// With the row below, where "From" and "To" stand under one heading for both.
fn take_header(rest: &mut &[(u64, Vec<String>)]) -> Vec<String> {
    let mut header = rest.split_off_first().map(|(_, cells)| cells.clone()).unwrap_or_default();
    let is_second =
        |cells: &[String]| filled(cells).all(|cell| heading(cell).is_some_and(|heading| !says_who(heading)));
    if let Some(((_, below), later)) = rest.split_first().filter(|((_, cells), _)| is_second(cells)) {
        header.resize(header.len().max(below.len()), String::new());
        for (cell, lower) in header.iter_mut().zip(below).filter(|(_, lower)| !lower.trim().is_empty()) {
            cell.clone_from(lower);
        }
        *rest = later;
    }
    header
}

fn read_table(name: &str, header: &[String], rows: &[(u64, Vec<String>)], list: &mut MemberList) {
    let columns = MemberColumns::of(header, rows);
    let is_bare = header.len() < 2 && !columns.has(Heading::Name) && !columns.has(Heading::Body);
    let earlier = list.rows.len();
    for (line, cells) in rows.iter().filter(|(_, cells)| !is_subheading(cells)) {
        let row = MemberRow::new(Position { file: name.into(), line: *line }, Vec::new());
        let row = if is_bare { bare_row(row, cells, columns.thing) } else { columns.row(row, cells) };
        // Years alone are a further stay of the person above, whose cell may be merged over both rows.
        if let (Some(Ok(held)), Ok(stays)) = (list.rows[earlier..].last_mut().map(|above| &mut above.stays), &row.stays)
            && row.as_given().is_empty()
            && *stays != [Years::ALL]
        {
            held.extend(stays);
        } else {
            list.rows.push(row);
        }
    }
    let is_read = |cell: &&String| heading(cell).is_some_and(|heading| columns.has(heading));
    let unread: Vec<_> = filled(header).filter(|cell| !is_read(cell)).map(|cell| cell.trim()).collect();
    if !unread.is_empty() && columns.thing != Some(Thing::Work) {
        list.notes.push(format!("{name}: these columns are not read: {}", unread.join(", ")));
    }
}

struct MemberColumns {
    headings: Vec<Option<Heading>>,
    /// What the table lists. An institution beside a person only describes them, as does an author beside a work.
    thing: Option<Thing>,
}

impl MemberColumns {
    fn of(header: &[String], rows: &[(u64, Vec<String>)]) -> Self {
        let mut columns = Self { headings: header.iter().map(|cell| heading(cell)).collect(), thing: None };
        let has_ids = |thing| columns.has(Heading::Identifier(Some(thing)));
        let has_people = has_ids(Thing::Person)
            || columns.has(Heading::Family)
            || (columns.has(Heading::Name) && columns.has(Heading::Body))
            || header.iter().any(|cell| is_vague(cell));
        let names_work = |(_, cells): &&(u64, Vec<String>)| {
            let mut cells = columns.under(Heading::Identifier(Some(Thing::Work)), cells);
            cells.any(|cell| identifiers_in(cell).iter().any(|text| is_identifier(text, Some(Thing::Work))))
        };
        let has_works =
            has_ids(Thing::Work) && (!has_people || rows.iter().filter(names_work).count() * 2 >= rows.len());
        let listed = [
            (Thing::Work, has_works),
            (Thing::Person, has_people),
            (Thing::Organisation, has_ids(Thing::Organisation)),
            (Thing::Venue, has_ids(Thing::Venue)),
        ];
        columns.thing = listed.into_iter().find(|(_, is_listed)| *is_listed).map(|(thing, _)| thing);
        // Beside a start, "Years" counts them.
        if columns.has(Heading::Start) {
            columns.headings.iter_mut().filter(|own| **own == Some(Heading::Years)).for_each(|own| *own = None);
        }
        columns
    }

    fn has(&self, heading: Heading) -> bool {
        self.headings.contains(&Some(heading))
    }

    fn under<'c>(&self, wanted: Heading, cells: &'c [String]) -> impl Iterator<Item = &'c str> {
        let columns = self.headings.iter().enumerate().filter(move |(_, heading)| **heading == Some(wanted));
        columns.map(|(at, _)| cells.get(at).map_or("", |cell| cell.trim()))
    }

    fn row(&self, mut row: MemberRow, cells: &[String]) -> MemberRow {
        row.thing = self.thing;
        if self.thing.is_some() {
            row.identifiers.extend(self.under(Heading::Identifier(self.thing), cells).flat_map(identifiers_in));
        }
        // A column that is only called "ID" may hold the numbers of staff, and "URL" their home pages.
        let vague = self.under(Heading::Identifier(None), cells).chain(self.under(Heading::Name, cells));
        let is_fit = |text: &String| is_identifier(text, self.thing) && !text.bytes().all(|byte| byte.is_ascii_digit());
        row.identifiers.extend(vague.flat_map(identifiers_in).filter(is_fit));
        if self.thing == Some(Thing::Work) {
            return row;
        }
        if [Heading::Name, Heading::Given, Heading::Family].into_iter().any(|heading| self.has(heading)) {
            row.set_name(&self.name(cells));
        } else if self.thing != Some(Thing::Person) {
            row.name = self.under(Heading::Body, cells).next().unwrap_or_default().into();
        }
        row.stays = self.stays(cells);
        row
    }

    /// As "Family, Given" where the two have columns of their own.
    fn name(&self, cells: &[String]) -> String {
        let first = |heading| self.under(heading, cells).next().unwrap_or_default();
        let whole = first(Heading::Name);
        // Beside a column of given names, "Name" is the family's, and the other way round.
        let (given, family) = match (self.has(Heading::Given), self.has(Heading::Family)) {
            (true, true) => (first(Heading::Given), first(Heading::Family)),
            (true, false) => (first(Heading::Given), whole),
            (false, true) => (whole, first(Heading::Family)),
            (false, false) => ("", ""),
        };
        let is_whole_already =
            given.ends_with(&format!(" {family}")) || family.starts_with(&format!("{given} ")) || family.contains(',');
        if !given.is_empty() && !is_whole_already {
            return format!("{family}, {given} {}", first(Heading::Middle));
        }
        let whole = if whole.is_empty() { family } else { whole };
        let without_remark = whole.split_once('(').filter(|_| self.thing != Some(Thing::Organisation));
        let words = without_remark.map_or(whole, |(name, _)| name).split(' ');
        words.filter(|word| !is_identifier(word, self.thing)).collect::<Vec<_>>().join(" ")
    }

    fn stays(&self, cells: &[String]) -> Result<Vec<Years>, String> {
        let [starts, ends] = [Heading::Start, Heading::End].map(|end| self.under(end, cells).collect::<Vec<_>>());
        let mut found = Vec::new();
        for at in 0..starts.len().max(ends.len()) {
            found.extend(stay(starts.get(at).unwrap_or(&""), ends.get(at).unwrap_or(&""))?);
        }
        for cell in self.under(Heading::Years, cells) {
            found.extend(stays(cell)?);
        }
        found.retain(|stay| *stay != Years::ALL);
        Ok(if found.is_empty() { vec![Years::ALL] } else { found })
    }
}

/// Also what was meant for one and is mistyped, so that it can be reported.
fn identifiers_in(cell: &str) -> Vec<String> {
    // The address that ORCID shows to somebody who is signed in.
    let cell = cell.split_once("?orcid=").map_or(cell, |(_, orcid)| orcid);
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
    let mut names: Vec<String> = Vec::new();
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
            let name = words.join(" ");
            if name.contains(char::is_alphabetic) && !name.contains('@') {
                names.push(name);
            }
        }
    }
    // "Test, Ann" is a name, and "Ann Test, Physics" a name and a remark.
    let is_inverted = |family: &str| !family.contains(' ') || family.starts_with(char::is_lowercase);
    names.truncate(if names.first().is_some_and(|first| is_inverted(first)) { 2 } else { 1 });
    row.set_name(&names.join(", "));
    row.stays = match dates[..] {
        [start, end] if start.len() == 4 && end.len() == 4 => stay(start, end),
        [start] if start.len() == 4 => Err(format!("without headings, {start} may be the first year or the last")),
        _ => stays(&dates.join(";")),
    };
    row
}
