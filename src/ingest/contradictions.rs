//! Corrections that cannot all hold.

use super::CorrectionsError;
use crate::identity::Correction;
use crate::model::Id;
use crate::model::text::fold;
use crate::store::{Ledger, StoreError};
use rustc_hash::FxHashMap;

/// What stands for the line of a row that the store has already.
pub const HELD: u64 = 0;

/// What a row answers, where that has one answer only.
#[derive(PartialEq, Eq, Hash)]
enum RowQuestion<'a> {
    Identity(&'a Id),
    Author(&'a Id, u32),
    Reference(&'a Id, String),
    /// Which may have several.
    Affiliation(String, &'a Id),
}

fn question(row: &Correction) -> Option<RowQuestion<'_>> {
    use Correction::*;
    Some(match row {
        Same { subject, .. } | Duplicate { subject, .. } => RowQuestion::Identity(subject),
        Author { work, position, .. } | Signed { work, position, .. } => RowQuestion::Author(work, *position),
        Cites { work, text, .. } => RowQuestion::Reference(work, fold(text)),
        Affiliation { text, institution } | Institution { text, institution } => {
            RowQuestion::Affiliation(fold(text), institution)
        }
        _ => return None,
    })
}

/// The same check as of a file alone, once the store has said which identifiers name one work.
pub fn check_against(
    ledger: Ledger<'_>,
    rows: &[(u64, Correction)],
) -> Result<Result<(), CorrectionsError>, StoreError> {
    let mut resolved = rows.to_vec();
    for (_, row) in &mut resolved {
        if let Correction::Author { work, .. } | Correction::Cites { work, .. } = row
            && let Some(doi) = ledger.alias(work)?
        {
            *work = doi;
        }
    }
    let mut faults = contradictions(&resolved);
    faults.sort();
    Ok(if faults.is_empty() { Ok(()) } else { Err(CorrectionsError::Rows(faults)) })
}

fn spell(lines: &[u64]) -> String {
    let numbers: Vec<_> = lines.iter().filter(|line| **line != HELD).map(u64::to_string).collect();
    let mut parts = Vec::new();
    match numbers.len() {
        0 => {}
        1 => parts.push(format!("line {}", numbers[0])),
        _ => parts.push(format!("lines {}", numbers.join(", "))),
    }
    if lines.contains(&HELD) {
        parts.push("a correction that the store has".to_owned());
    }
    parts.join(" and ")
}

/// Each with its line. The rows that the store has come first, and agree with each other.
pub fn contradictions(rows: &[(u64, Correction)]) -> Vec<(u64, String)> {
    let mut faults = Vec::new();
    let mut answers = Answers::default();
    for (line, row) in rows {
        let Some(question) = question(row) else { continue };
        let (first_line, object) = *answers.0.entry(question).or_insert((*line, row.object()));
        if object != row.object() {
            let first = spell(&[first_line]);
            faults.push((*line, format!("contradicts {first}, which gives this subject another object")));
        }
    }
    for (line, row) in rows {
        let (lines, fault) = match row {
            Correction::Same { subject, .. } | Correction::Duplicate { subject, .. } if *line != HELD => {
                let (None, lines) = answers.follow(subject) else { continue };
                faults.push((*line, format!("leads into a cycle of `same` rows, through {}", spell(&lines))));
                continue;
            }
            Correction::Different { subject, object } => {
                let (end, lines) = answers.follow(subject);
                let (other_end, other_lines) = answers.follow(object);
                if end.is_none() || end != other_end {
                    continue;
                }
                ([lines, other_lines].concat(), "by which the two are the same")
            }
            Correction::Rejected(rejected) => {
                let answer = question(rejected).and_then(|question| answers.0.get(&question));
                let Some((stated, _)) = answer.filter(|(_, object)| *object == rejected.object()) else { continue };
                (vec![*stated], "which states what it rejects")
            }
            _ => continue,
        };
        // A row that the store has is on no line, so the fault goes to a new row that it contradicts.
        faults.push(match lines.iter().find(|other| **other != HELD) {
            Some(added) if *line == HELD => (*added, format!("contradicts a `different` row, {}", spell(&[HELD]))),
            _ => (*line, format!("contradicts {}, {fault}", spell(&lines))),
        });
    }
    faults
}

/// The line that first answers each question, and its object.
#[derive(Default)]
struct Answers<'a>(FxHashMap<RowQuestion<'a>, (u64, &'a Id)>);

impl<'a> Answers<'a> {
    /// Where a chain of `same` rows ends, or `None` if it never does; and the lines on the way.
    fn follow(&self, start: &'a Id) -> (Option<&'a Id>, Vec<u64>) {
        let mut path = vec![start];
        let mut lines = Vec::new();
        while let Some(&(line, next)) = self.0.get(&RowQuestion::Identity(path[path.len() - 1])) {
            lines.push(line);
            if path.contains(&next) {
                return (None, lines);
            }
            path.push(next);
        }
        (path.pop(), lines)
    }
}
