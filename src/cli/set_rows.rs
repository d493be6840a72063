//! What `set` made of each row: a table on a terminal, and otherwise CSV.

use super::listing::write_listing;
use crate::input::MemberRow;
use crate::model::Years;
use crate::sets::{HeldThing, Identified, RowStatus};
use std::io::{self, IsTerminal};

const COLUMNS: [&str; 8] = ["row", "asked", "years", "status", "id", "name", "works", "note"];
/// Of a longer list, a terminal shows only the rows that need a look.
const MOST_ROWS_SHOWN: usize = 60;
const MOST_CANDIDATES_SHOWN: usize = 5;

pub fn write_rows(rows: &[MemberRow], outcomes: &[Identified], base: &str) -> anyhow::Result<()> {
    let is_terminal = io::stdout().is_terminal();
    let has_one_file = rows.iter().all(|row| row.position.file == rows[0].position.file);
    let mut lines = Vec::new();
    for (row, outcome) in rows.iter().zip(outcomes) {
        if is_terminal && rows.len() > MOST_ROWS_SHOWN && outcome.status == RowStatus::Found {
            continue;
        }
        let place = if has_one_file { row.position.line.to_string() } else { row.position.to_string() };
        let stays: Vec<_> = row.stays.iter().flatten().map(spelt).collect();
        let status = format!("{:?}", outcome.status).to_lowercase();
        let start = [place, row.as_given(), stays.join(", "), status];
        let mut add = |rest: [String; 4]| lines.push([start.clone(), rest].concat());
        let shown = if is_terminal { MOST_CANDIDATES_SHOWN } else { usize::MAX };
        for holder in outcome.holders.iter().take(shown) {
            let iri = holder.id.iri(base);
            let id = iri.strip_prefix(base).unwrap_or(&iri).to_owned();
            let works = holder.works.map(|works| works.to_string()).unwrap_or_default();
            let clue = (outcome.status == RowStatus::Ambiguous).then(|| clue(holder));
            add([id, holder.name.clone(), works, [&outcome.notes[..], clue.as_slice()].concat().join("; ")]);
        }
        match outcome.holders.len() {
            0 => add([String::new(), String::new(), String::new(), outcome.notes.join("; ")]),
            count if count > shown => {
                let more = format!("and {} more; `offprint query find-person` lists them", count - shown);
                add([String::new(), String::new(), String::new(), more]);
            }
            _ => {}
        }
    }
    if lines.is_empty() {
        return Ok(());
    }
    write_listing(&COLUMNS, lines)
}

/// A spreadsheet would take "-2018" for a number.
fn spelt(years: &Years) -> String {
    match years {
        Years { first: None, last: Some(last) } => format!("until {last}"),
        other => other.to_string(),
    }
}

/// What tells a candidate from the others.
fn clue(holder: &HeldThing) -> String {
    let years = if holder.years == Years::ALL { String::new() } else { format!("{}, ", holder.years) };
    if holder.latest_title.is_empty() { String::new() } else { format!("{years}latest: {}", holder.latest_title) }
}
