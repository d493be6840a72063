//! Which of a sheet's identifiers are asked for.
//!
//! An ISSN beside a DOI describes that paper, and is no wish for its whole journal. So a column is passed over if it
//! shares a row with one whose identifiers are surer, and journals and institutions are wherever works are listed.

use super::Position;
use super::identifier::{Named, Sureness, fault, named_in};
use super::table::{MOST_LINES_ABOVE, column_name};
use crate::model::{Id, Scheme, Thing};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

const CHARACTERS_KEPT: usize = 100;
const LINES_NAMED: usize = 10;
const HEADER_WORDS: [&str; 11] =
    ["doi", "dois", "di", "orcid", "orcids", "issn", "issns", "ror", "identifier", "identifiers", "id"];
/// What people and programs write for "none".
const PLACEHOLDERS: [&str; 7] = ["na", "n/a", "#n/a", "nan", "null", "none", "no_doi"];

#[derive(Default)]
pub struct IdentifierList {
    pub ids: Vec<Id>,
    pub rejects: Vec<(Position, String)>,
    /// What was passed over, and why.
    pub notes: Vec<String>,
}

pub struct IdSheet {
    name: Arc<str>,
    rows: Vec<IdRow>,
}

struct IdRow {
    line: u64,
    /// Only those that are not blank.
    cells: Vec<IdCell>,
}

struct IdCell {
    column: usize,
    /// Its start.
    text: String,
    named: Option<Named>,
}

fn says_doi(name: &str) -> bool {
    name.split(|c: char| !c.is_alphanumeric()).any(|word| ["doi", "dois"].contains(&word))
}

impl IdRow {
    fn has_identifier(&self) -> bool {
        self.cells.iter().any(|cell| cell.named.is_some())
    }

    fn names(&self) -> BTreeMap<usize, String> {
        self.cells.iter().map(|cell| (cell.column, column_name(&cell.text))).collect()
    }
}

impl IdSheet {
    pub fn new(name: String) -> Self {
        Self { name: name.into(), rows: Vec::new() }
    }

    pub fn push(&mut self, line: u64, cells: impl IntoIterator<Item = (usize, String)>) {
        let mut row = IdRow { line, cells: Vec::new() };
        for (column, text) in cells.into_iter().filter(|(_, text)| text.contains(char::is_alphanumeric)) {
            let named = named_in(&text, false);
            row.cells.push(IdCell { column, text: text.trim().chars().take(CHARACTERS_KEPT).collect(), named });
        }
        if !row.cells.is_empty() {
            self.rows.push(row);
        }
    }

    /// Adds the identifiers of the columns with these names or, without any, of those that the sheet is about.
    pub fn choose(mut self, wanted: &[String], list: &mut IdentifierList) {
        let wanted: Vec<_> = wanted.iter().map(|name| column_name(name)).collect();
        let header = self.take_header(&wanted, list);
        let names = header.as_ref().map(IdRow::names).unwrap_or_default();
        for cell in self.rows.iter_mut().flat_map(|row| &mut row.cells) {
            if cell.named.is_none() && names.get(&cell.column).is_some_and(|name| name.contains("issn")) {
                cell.named = named_in(&cell.text, true);
            }
        }
        let sureness = self.sureness_of_columns();
        if wanted.is_empty() {
            let describing = self.describing_columns(&sureness, &names);
            let chosen = sureness.keys().copied().filter(|column| !describing.contains(column)).collect();
            let (links, others) = describing.iter().partition(|column| sureness[column] == Sureness::Link);
            self.gather(&chosen, &links, &names, list);
            self.note_columns(&others, header.as_ref(), list);
        } else {
            let chosen = names.iter().filter(|(_, name)| wanted.contains(name)).map(|(column, _)| *column).collect();
            self.gather(&chosen, &BTreeSet::new(), &names, list);
        }
    }

    /// The widest row that names a wanted column or, if none is wanted, a column of identifiers.
    fn find_header(&self, wanted: &[String], first_identified: usize) -> Option<usize> {
        let is_header_name = |name: &String| match wanted {
            [] => {
                name.len() <= 30 && name.split(|c: char| !c.is_alphanumeric()).any(|word| HEADER_WORDS.contains(&word))
            }
            _ => wanted.contains(name),
        };
        let mut widest: Option<usize> = None;
        for (at, row) in self.rows.iter().enumerate().take(MOST_LINES_ABOVE) {
            let is_header = !row.has_identifier()
                && row.cells.iter().all(|cell| fault(&cell.text).is_none())
                && row.names().values().any(is_header_name);
            // Only a row of labels, such as "ORCID" and its value, has an identifier above a header.
            let is_in_place =
                at < first_identified || self.rows[..at].iter().all(|above| above.cells.len() < row.cells.len());
            let is_wider = widest.is_none_or(|other| {
                row.cells.len() + usize::from(at < first_identified) > self.rows[other].cells.len()
            });
            if is_header && is_in_place && is_wider {
                widest = Some(at);
            }
        }
        widest
    }

    /// That row, or else the one above the first identifier. Leaves the rows below it.
    fn take_header(&mut self, wanted: &[String], list: &mut IdentifierList) -> Option<IdRow> {
        let first_identified = self.rows.iter().position(IdRow::has_identifier).unwrap_or(self.rows.len());
        let has_identifiers = first_identified < self.rows.len();
        let titled = self.find_header(wanted, first_identified);
        let header = titled.or(first_identified.checked_sub(1))?;
        let mut above: Vec<_> = self.rows.drain(..=header).collect();
        for row in &above {
            for cell in &row.cells {
                if cell.named.as_ref().is_some_and(|named| named.is_bare) {
                    list.notes.push(format!(
                        "{}: {} is passed over, since it is above the header",
                        self.at(row),
                        cell.text
                    ));
                } else if let Some(fault) = fault(&cell.text).filter(|_| titled.is_none() && !cell.text.contains(' ')) {
                    list.rejects.push((self.at(row), format!("{:?} {fault}", cell.text)));
                }
            }
        }
        // Without a header that says so, they may be identifiers of a kind that is not read.
        let has_digit = |row: &&IdRow| {
            row.cells.iter().any(|cell| fault(&cell.text).is_none() && cell.text.contains(char::is_numeric))
        };
        if titled.is_none() && has_identifiers {
            self.note_blank_lines(above.iter().filter(has_digit).map(|row| row.line).collect(), list);
        }
        above.pop()
    }

    /// What most of each column's identifiers are.
    fn sureness_of_columns(&self) -> BTreeMap<usize, Sureness> {
        let mut counts = BTreeMap::<usize, BTreeMap<Sureness, usize>>::new();
        for cell in self.rows.iter().flat_map(|row| &row.cells) {
            if let Some(named) = &cell.named {
                *counts.entry(cell.column).or_default().entry(named.sureness).or_default() += 1;
            }
        }
        let commonest = |counts: BTreeMap<Sureness, usize>| Some(counts.into_iter().max_by_key(|(_, count)| *count)?.0);
        counts.into_iter().filter_map(|(column, counts)| Some((column, commonest(counts)?))).collect()
    }

    /// The columns of works that are only remarks in a sheet of people: few of its rows have one, and no header says DOI.
    fn remarks(&self, sureness: &BTreeMap<usize, Sureness>, names: &BTreeMap<usize, String>) -> BTreeSet<usize> {
        let count = |column: usize| {
            self.rows
                .iter()
                .flat_map(|row| &row.cells)
                .filter(|cell| cell.column == column && cell.named.is_some())
                .count()
        };
        let of_people = sureness.iter().filter(|(_, sureness)| **sureness == Sureness::Person);
        let people = of_people.map(|(column, _)| count(*column)).max().unwrap_or_default();
        let is_remark = |column: &usize| {
            sureness[column] < Sureness::Person
                && count(*column) * 2 < people
                && !names.get(column).is_some_and(|name| says_doi(name))
        };
        sureness.keys().copied().filter(is_remark).collect()
    }

    fn describing_columns(
        &self,
        sureness: &BTreeMap<usize, Sureness>,
        names: &BTreeMap<usize, String>,
    ) -> BTreeSet<usize> {
        let remarks = self.remarks(sureness, names);
        let surest = sureness.values().min();
        let mut describing = remarks.clone();
        // For each column, its cells with an identifier less those without.
        let mut balance = BTreeMap::<usize, i64>::new();
        for row in &self.rows {
            let identified = || row.cells.iter().filter(|cell| cell.named.is_some()).map(|cell| cell.column);
            let best = identified().filter(|column| !remarks.contains(column)).map(|column| sureness[&column]).min();
            describing.extend(identified().filter(|column| best.is_some_and(|best| sureness[column] > best)));
            for cell in &row.cells {
                *balance.entry(cell.column).or_default() += if cell.named.is_some() { 1 } else { -1 };
            }
        }
        // One range of pages in eleven passes for an ISSN.
        let is_chance = |column: &usize| sureness[column] == Sureness::Body && balance[column] < 0;
        let has_others = surest < Some(&Sureness::Body) || sureness.keys().any(|column| !is_chance(column));
        describing.extend(sureness.keys().copied().filter(|column| has_others && is_chance(column)));
        if surest < Some(&Sureness::Person) || names.values().any(|name| says_doi(name)) {
            let is_own = |column: &usize| names.get(column).is_some_and(|name| says_doi(name));
            describing.extend(
                sureness.keys().copied().filter(|column| sureness[column] == Sureness::Body && !is_own(column)),
            );
        }
        describing
    }

    /// `spare` columns count in the rows in which the chosen ones have nothing.
    fn gather(
        &self,
        chosen: &BTreeSet<usize>,
        spare: &BTreeSet<usize>,
        header: &BTreeMap<usize, String>,
        list: &mut IdentifierList,
    ) {
        if chosen.is_empty() {
            return;
        }
        let mut blank_lines = Vec::new();
        for row in &self.rows {
            let within = |columns: &BTreeSet<usize>| -> Vec<&IdCell> {
                row.cells.iter().filter(|cell| columns.contains(&cell.column)).collect()
            };
            let ids_of = |cells: Vec<&IdCell>| -> Vec<Id> {
                cells.into_iter().flat_map(|cell| &cell.named).flat_map(|named| named.ids.clone()).collect()
            };
            let mut ids = ids_of(within(chosen));
            if ids.is_empty() {
                ids = ids_of(within(spare));
            }
            // In a citation that its commas have split, a range of pages may pass for an ISSN.
            if row.cells.len() > 1 && ids.iter().any(|id| id.scheme().thing() == Thing::Work) {
                ids.retain(|id| id.scheme() != Scheme::Issn);
            }
            for word in within(chosen).into_iter().flat_map(|cell| &cell.named).flat_map(|named| &named.mistyped) {
                list.rejects.push((self.at(row), format!("{word:?} {}", fault(word).unwrap_or_default())));
            }
            let is_mistaken = |cell: &&IdCell| {
                let name = column_name(&cell.text);
                let is_label = PLACEHOLDERS.contains(&name.as_str()) || HEADER_WORDS.contains(&name.as_str());
                cell.named.is_none() && !is_label && (ids.is_empty() || fault(&cell.text).is_some())
            };
            match within(chosen).into_iter().find(is_mistaken) {
                _ if ids.is_empty() && row.names() == *header => {}
                Some(cell) => {
                    let fault = fault(&cell.text).unwrap_or("is no DOI, ORCID, ROR id or ISSN");
                    list.rejects.push((self.at(row), format!("{:?} {fault}", cell.text)));
                }
                None if ids.is_empty() => blank_lines.push(row.line),
                None => {}
            }
            list.ids.extend(ids);
        }
        self.note_blank_lines(blank_lines, list);
    }

    fn note_blank_lines(&self, lines: Vec<u64>, list: &mut IdentifierList) {
        if !lines.is_empty() {
            let named: Vec<_> = lines.iter().take(LINES_NAMED).map(u64::to_string).collect();
            let rest = if lines.len() > LINES_NAMED {
                format!(" and {} more", lines.len() - LINES_NAMED)
            } else {
                String::new()
            };
            list.notes.push(format!("{}: no identifier in line {}{rest}", self.name, named.join(", ")));
        }
    }

    fn note_columns(&self, passed_over: &BTreeSet<usize>, header: Option<&IdRow>, list: &mut IdentifierList) {
        let mut labels = Vec::new();
        for column in passed_over {
            let name = header.and_then(|header| header.cells.iter().find(|cell| cell.column == *column));
            labels.push(name.map_or_else(|| format!("column {}", column + 1), |cell| format!("{:?}", cell.text)));
        }
        if !labels.is_empty() {
            list.notes.push(format!(
                "{}: the identifiers in {} are passed over, since they describe their rows; --column NAME reads a column",
                self.name,
                labels.join(", ")
            ));
        }
    }

    fn at(&self, row: &IdRow) -> Position {
        Position { file: self.name.clone(), line: row.line }
    }
}
