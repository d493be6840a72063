//! Named values, which is what an entry of BibTeX or RIS and a row of a table have in common.

use super::warning::{WarningKind, Warnings};
use super::{dates, values};
use crate::model::name::NameParts;
use crate::model::text::plain;
use crate::model::{Contributor, Date, Facts, Field, Id, Source};
use std::cell::RefCell;
use std::collections::BTreeSet;

/// Names and their values, in the order of the file. A name may repeat.
pub type Pairs = Vec<(String, String)>;

/// The text that a store keeps for them.
pub fn document(pairs: &Pairs) -> String {
    serde_json::to_string(pairs).expect("texts are JSON")
}

/// Where a method takes `names`, they are parted by spaces, and the first that has a value counts.
pub struct Fields<'a> {
    pub pairs: Pairs,
    pub warnings: &'a Warnings,
    /// The names that were asked for, if that is being watched.
    asked: Option<RefCell<BTreeSet<String>>>,
}

impl<'a> Fields<'a> {
    pub fn new(mut pairs: Pairs, warnings: &'a Warnings) -> Self {
        // Readers part lists at separators that end in a space.
        for (_, value) in pairs.iter_mut().filter(|(_, value)| value.contains('\u{A0}')) {
            *value = value.replace('\u{A0}', " ");
        }
        Self { pairs, warnings, asked: None }
    }

    pub fn watched(pairs: Pairs, warnings: &'a Warnings) -> Self {
        Self { pairs, warnings, asked: Some(RefCell::default()) }
    }

    /// Keeps the names that are never asked for from being reported.
    pub fn expect_unread(&self) {
        if let Some(asked) = &self.asked {
            asked.borrow_mut().extend(self.pairs.iter().map(|(name, _)| name.clone()));
        }
    }

    pub fn unasked(self) -> Vec<String> {
        let asked = self.asked.unwrap_or_default().into_inner();
        self.pairs.into_iter().map(|(name, _)| name).filter(|name| !asked.contains(name)).collect()
    }

    /// The same values under another reader's names. `renaming` has words such as `theirs=ours`.
    pub fn renamed(&self, renaming: &str) -> Self {
        let mut pairs = Pairs::new();
        for (from, to) in renaming.split_ascii_whitespace().map(|word| word.split_once('=').unwrap_or((word, word))) {
            pairs.extend(self.all(from).map(|value| (to.to_owned(), value.to_owned())));
        }
        Self::new(pairs, self.warnings)
    }

    pub fn push(&mut self, name: &str, value: impl Into<String>) {
        self.pairs.push((name.to_owned(), value.into()));
    }

    /// Whether any of these is there, with a value or without.
    pub fn has(&self, names: &str) -> bool {
        names.split(' ').any(|wanted| self.pairs.iter().any(|(name, _)| name == wanted))
    }

    /// Every value that is not empty.
    pub fn all<'s>(&'s self, names: &str) -> impl Iterator<Item = &'s str> + use<'s> {
        if let Some(asked) = &self.asked {
            asked.borrow_mut().extend(names.split(' ').map(str::to_owned));
        }
        let has_value = |wanted: &str| self.pairs.iter().find(|(name, value)| name == wanted && !value.is_empty());
        let found = names.split(' ').find_map(has_value).map(|(name, _)| name);
        self.pairs
            .iter()
            .filter(move |(name, value)| Some(name) == found && !value.is_empty())
            .map(|(_, value)| value.as_str())
    }

    pub fn raw(&self, names: &str) -> Option<&str> {
        self.all(names).next()
    }

    pub fn text(&self, names: &str) -> Option<String> {
        self.raw(names).map(plain).filter(|text| !text.is_empty())
    }

    /// The items of every value, as plain text. Markup goes first, since an entity holds a semicolon.
    pub fn list(&self, names: &str, separators: &[char]) -> Vec<String> {
        let lines = self.all(names).flat_map(|value| value.split(|c| c == '\n' && separators.contains(&c)));
        let mut items = Vec::new();
        for text in lines.map(plain) {
            items.extend(text.split(separators).map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned));
        }
        items
    }

    pub fn set_texts(&self, facts: &mut Facts, texts: &[(&str, Field)]) {
        for (names, field) in texts {
            facts.set(*field, self.text(names));
        }
    }

    /// The value as `parse` reads it, or else a warning that it is not what was `expected`.
    pub fn parsed<T>(&self, names: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let text = self.raw(names)?;
        parse(text).or_else(|| self.warnings.not(WarningKind::BadField, first_name(names), expected, text))
    }

    pub fn count(&self, names: &str) -> Option<u32> {
        self.parsed(names, "a count", |text| values::whole_number(text)?.try_into().ok())
    }

    pub fn date(&self, names: &str) -> Option<Date> {
        let date = self.parsed(names, "a date", dates::date)?;
        if let Some(text) = self.raw(names).filter(|text| date.month().is_none() && dates::ends_in_year(text)) {
            let detail =
                format!("of {text:?} only the year is read, since its day and month could be either way round");
            self.warnings.push(WarningKind::BadField, detail);
        }
        Some(date)
    }

    pub fn id(&self, names: &str, parse: impl Fn(&str) -> Option<Id>) -> Option<Id> {
        self.warnings.id(first_name(names), self.raw(names)?, parse)
    }

    /// A DOI, also with the full stop or the words that people type around it.
    pub fn doi(&self, names: &str) -> Option<Id> {
        self.id(names, values::typed_doi)
    }

    /// A person of that name, or else a warning.
    pub fn person(&self, source: Source, parts: NameParts) -> Option<Contributor> {
        let person = Contributor::parted(source, parts);
        if person.is_none() {
            self.warnings.push(WarningKind::NamelessAuthor, "an author or editor has no name");
        }
        person
    }
}

fn first_name(names: &str) -> &str {
    names.split(' ').next().unwrap_or(names)
}
