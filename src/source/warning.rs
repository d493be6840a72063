//! What a reader could not use, or finds doubtful, in a record that still loads.

use crate::model::text::name_key;
use crate::model::{Byline, Field, Id, Record};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub kind: WarningKind,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WarningKind {
    BadField,
    BadIdentifier,
    NoYear,
    NoTitle,
    NamelessAuthor,
    SharedIdentifier,
    ReplacementCharacter,
    Truncated,
    Skipped,
}

impl WarningKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::BadField => "bad-field",
            Self::BadIdentifier => "bad-identifier",
            Self::NoYear => "no-year",
            Self::NoTitle => "no-title",
            Self::NamelessAuthor => "nameless-author",
            Self::SharedIdentifier => "shared-identifier",
            Self::ReplacementCharacter => "replacement-character",
            Self::Truncated => "truncated",
            Self::Skipped => "skipped",
        }
    }
}

#[derive(Default)]
pub struct Warnings(RefCell<Vec<Warning>>);

impl Warnings {
    pub fn push(&self, kind: WarningKind, detail: impl Into<String>) {
        self.0.borrow_mut().push(Warning { kind, detail: detail.into() });
    }

    pub fn into_vec(self) -> Vec<Warning> {
        self.0.into_inner()
    }
}

/// The checks that are the same for every format.
pub fn review(record: &mut Record, text: &str, warnings: &Warnings) {
    let facts = &mut record.facts;
    if facts.date.is_none() {
        warnings.push(WarningKind::NoYear, "no year of publication");
    }
    if facts.get(Field::Title).is_none() {
        warnings.push(WarningKind::NoTitle, "no title");
    }
    if text.contains('\u{FFFD}') {
        warnings.push(WarningKind::ReplacementCharacter, "holds U+FFFD, the mark of a lost character");
    }
    drop_shared_identifiers(&mut facts.authors, warnings);
}

/// An identifier on two different names is wrong for one of them, and nothing says which.
fn drop_shared_identifiers(byline: &mut Byline, warnings: &Warnings) {
    let mut holders: BTreeMap<&Id, &str> = BTreeMap::new();
    let mut shared = BTreeSet::new();
    for person in &byline.people {
        for id in &person.ids {
            if holders.insert(id, person.name()).is_some_and(|other| name_key(other) != name_key(person.name())) {
                shared.insert(id.clone());
            }
        }
    }
    for person in &mut byline.people {
        person.ids.retain(|id| !shared.contains(id));
    }
    for id in shared {
        warnings.push(WarningKind::SharedIdentifier, format!("{id} is given to authors of different names"));
    }
}
