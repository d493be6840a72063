//! The corrections file: a table of `action,subject,object`, as a spreadsheet saves it.

use crate::identity::{Correction, Corrections};
use crate::input::{self, Row};
use crate::model::text::{fold, tidy};
use crate::model::{Id, Scheme, Thing};
use crate::store::{Ledger, StoreError};
use encoding_rs::Encoding;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::{self, Read, Write};

const COLUMNS: [&str; 3] = ["action", "subject", "object"];

#[derive(Debug, thiserror::Error)]
pub enum CorrectionsError {
    #[error("no header line with the columns action, subject and object in this CSV file or workbook")]
    NoHeader,
    #[error("{}", .0.iter().map(|(line, fault)| format!("line {line}: {fault}")).collect::<Vec<_>>().join("\n"))]
    Rows(Vec<(u64, String)>),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Each correction with its line, if all of them are sound and agree.
pub fn read_corrections(
    file: impl Read,
    encoding: Option<&'static Encoding>,
    base: &str,
) -> Result<Vec<(u64, Correction)>, CorrectionsError> {
    let (mut rows, mut faults) = (Vec::new(), Vec::new());
    let has_header = input::read_table(file, encoding, &COLUMNS, |row| match read_row(&row, base) {
        Ok(correction) => rows.extend(correction.map(|correction| (row.line, correction))),
        Err(fault) => faults.push((row.line, fault)),
    })?;
    if !has_header {
        return Err(CorrectionsError::NoHeader);
    }
    faults.extend(contradictions(&rows));
    faults.sort();
    if faults.is_empty() { Ok(rows) } else { Err(CorrectionsError::Rows(faults)) }
}

/// `None` for a comment, and for a row with nothing but notes in further columns.
fn read_row(row: &Row, base: &str) -> Result<Option<Correction>, String> {
    let [action, subject, object] = COLUMNS.map(|column| row.cell(column));
    if let Some(fault) = row.fault.as_ref().filter(|fault| !action.starts_with('#') || fault.contains("never closed")) {
        return Err(fault.clone());
    }
    if action.starts_with('#') || [action, subject, object] == [""; 3] {
        return Ok(None);
    }
    let id = |text: &str, column: &str, fits: &dyn Fn(Thing) -> bool, wanted: &str| {
        let found = Id::candidates(text, base)
            .into_iter()
            .filter(|id| id.scheme() != Scheme::FunderDoi || id.is_in_funder_registry())
            .find(|id| fits(id.scheme().thing()));
        found.ok_or_else(|| format!("the {column} {text:?} is not the identifier of {wanted}"))
    };
    Ok(Some(match action.to_lowercase().as_str() {
        action @ ("same" | "different") => {
            let is_entity = |thing| matches!(thing, Thing::Person | Thing::Organisation | Thing::Venue);
            let subject = id(subject, "subject", &is_entity, "a person, funder, institution or venue")?;
            let thing = subject.scheme().thing();
            let object = id(
                object,
                "object",
                &|other| other == thing,
                &format!("the subject's kind ({})", format!("{thing:?}").to_lowercase()),
            )?;
            if subject == object {
                return Err("the subject and the object are one identifier".into());
            }
            if action == "same" {
                Correction::Same { subject, object }
            } else {
                Correction::Different { subject, object }
            }
        }
        "author" => {
            let placed = subject
                .rsplit_once('#')
                .and_then(|(work, position)| Some((work, position.trim().parse().ok().filter(|&n| n > 0)?)));
            let (work, position) = placed.ok_or_else(|| {
                format!("the subject {subject:?} is not a work, # and a position from 1, as in 10.1145/123#2")
            })?;
            let work = id(work, "subject", &|thing| thing == Thing::Work, "a work")?;
            Correction::Author {
                work,
                position,
                person: id(object, "object", &|thing| thing == Thing::Person, "a person")?,
            }
        }
        "affiliation" if fold(subject).is_empty() => return Err("the subject has no words to look for".into()),
        "affiliation" => {
            let institution = id(object, "object", &|thing| thing == Thing::Organisation, "an institution")?;
            Correction::Affiliation { text: tidy(subject.strip_prefix('\'').unwrap_or(subject)), institution }
        }
        _ => return Err(format!("the action {action:?} is not same, different, author or affiliation")),
    }))
}

/// The same check, once the store has said which identifiers name one work.
pub fn check_against(
    ledger: Ledger<'_>,
    rows: &[(u64, Correction)],
) -> Result<Result<(), CorrectionsError>, StoreError> {
    let mut resolved = rows.to_vec();
    for (_, row) in &mut resolved {
        if let Correction::Author { work, .. } = row
            && let Some(doi) = ledger.alias(work)?
        {
            *work = doi;
        }
    }
    Ok(Some(contradictions(&resolved))
        .filter(|faults| !faults.is_empty())
        .map_or(Ok(()), |faults| Err(CorrectionsError::Rows(faults))))
}

fn contradictions(rows: &[(u64, Correction)]) -> Vec<(u64, String)> {
    let mut faults = Vec::new();
    let mut targets = BTreeMap::<(&Id, Option<u32>), (u64, &Id)>::new();
    for (line, row) in rows {
        let key = match row {
            Correction::Same { subject, .. } => (subject, None),
            Correction::Author { work, position, .. } => (work, Some(*position)),
            _ => continue,
        };
        match targets.entry(key) {
            Entry::Vacant(slot) => drop(slot.insert((*line, row.object()))),
            Entry::Occupied(first) if first.get().1 != row.object() => {
                faults.push((
                    *line,
                    format!("contradicts line {}, which gives this subject another object", first.get().0),
                ));
            }
            Entry::Occupied(_) => {}
        }
    }
    // Where a chain of `same` rows ends, or `None` if it never does; and the lines on the way.
    let follow = |start| {
        let (mut id, mut lines) = (start, Vec::new());
        while let Some(&(line, next)) = targets.get(&(id, None)) {
            if lines.contains(&line) {
                return (None, lines);
            }
            lines.push(line);
            id = next;
        }
        (Some(id), lines)
    };
    let spell = |lines: &[u64]| lines.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
    for (line, row) in rows {
        match row {
            Correction::Same { subject, .. } => {
                if let (None, lines) = follow(subject) {
                    faults.push((*line, format!("leads into a cycle of `same` rows, through lines {}", spell(&lines))));
                }
            }
            Correction::Different { subject, object } => {
                let ((end, lines), (other_end, other_lines)) = (follow(subject), follow(object));
                if end.is_some() && end == other_end {
                    faults.push((
                        *line,
                        format!(
                            "contradicts line {}, by which the two are the same",
                            spell(&[lines, other_lines].concat())
                        ),
                    ));
                }
            }
            _ => {}
        }
    }
    faults
}

/// Writes what [`read_corrections`] reads.
pub fn write_corrections(corrections: &Corrections, base: &str, out: impl Write) -> io::Result<()> {
    let mut out = csv::Writer::from_writer(out);
    out.write_record(COLUMNS)?;
    for row in corrections.rows() {
        let (action, subject) = match row {
            Correction::Same { subject, .. } => ("same", subject.iri(base)),
            Correction::Different { subject, .. } => ("different", subject.iri(base)),
            Correction::Author { work, position, .. } => ("author", format!("{}#{position}", work.iri(base))),
            Correction::Affiliation { text, .. } => ("affiliation", crate::model::text::defused(text).into_owned()),
        };
        out.write_record([action, &subject, &row.object().iri(base)])?;
    }
    out.flush()
}
