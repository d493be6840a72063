//! What a matcher proposes, and how that becomes a link or a row to review.

use super::{Findings, Matcher};
use crate::identity::{Correction, Guess, Verdicts};
use crate::model::Id;
use rayon::prelude::*;

pub trait Proposal: Send {
    fn row(&self) -> Correction;
    fn is_sure(&self) -> bool;
    /// In words, for whoever asks why.
    fn evidence(&self) -> String;
    /// The columns of its `suggest-*` query, beside the row and the evidence.
    fn cells(&self) -> Cells;
}

pub struct Suggestion {
    pub row: Correction,
    /// Whether the row lacks its object, for the user to fill in.
    pub is_open: bool,
    pub cells: Cells,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Text(String),
    Number(i64),
    Flag(bool),
    Thing(Id),
}

/// Named values. A column without a value is left out.
#[derive(Clone, Default)]
pub struct Cells(pub Vec<(&'static str, Cell)>);

impl Cells {
    pub fn text(mut self, column: &'static str, text: impl AsRef<str>) -> Self {
        let text = text.as_ref();
        if !text.is_empty() {
            self.0.push((column, Cell::Text(text.into())));
        }
        self
    }

    pub fn number(self, column: &'static str, number: usize) -> Self {
        self.with(column, Some(Cell::Number(number as i64)))
    }

    pub fn year(self, column: &'static str, year: Option<u16>) -> Self {
        self.with(column, year.map(|year| Cell::Number(year.into())))
    }

    pub fn with(mut self, column: &'static str, cell: Option<Cell>) -> Self {
        self.0.extend(cell.map(|cell| (column, cell)));
        self
    }
}

/// Adds the sure proposals to the guesses, and counts the rest, unless the user has decided them.
pub fn add_sure<P: Proposal>(matcher: Matcher, proposals: Vec<P>, verdicts: &Verdicts<'_>, findings: &mut Findings) {
    let decide = |proposal: P| {
        let row = Some(proposal.row()).filter(|row| verdicts.allow(row))?;
        Some(proposal.is_sure().then(|| Guess { row, evidence: proposal.evidence() }))
    };
    let open: Vec<_> = proposals.into_par_iter().filter_map(decide).collect();
    findings.doubtful.push((matcher, open.iter().filter(|guess| guess.is_none()).count()));
    findings.guesses.extend(open.into_iter().flatten());
}

pub fn listed(proposals: Vec<impl Proposal>, verdicts: &Verdicts<'_>) -> Vec<Suggestion> {
    let mut suggestions = Vec::new();
    for proposal in proposals {
        let row = proposal.row();
        if verdicts.allow(&row) {
            let cells = proposal.cells().text("evidence", proposal.evidence());
            let cells = cells.with("sure", Some(Cell::Flag(proposal.is_sure())));
            suggestions.push(Suggestion { row, is_open: false, cells });
        }
    }
    suggestions
}

pub fn with_doubt(evidence: &str, doubt: Option<&str>) -> String {
    doubt.map_or_else(|| evidence.to_owned(), |doubt| format!("{evidence}; but {doubt}"))
}

/// `1 co-author`, `2 co-authors`.
pub fn several(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
