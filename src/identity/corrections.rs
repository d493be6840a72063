//! A set of corrections, arranged for look-up.

use super::Correction;
use crate::model::text::fold;
use crate::model::{Contributor, Id, Thing, Work};
use aho_corasick::AhoCorasick;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

#[derive(Clone, Debug, Default)]
pub struct Corrections {
    /// Sorted, each once.
    rows: Vec<Correction>,
    /// Of people, venues and organisations, like the next.
    pub(super) same: FxHashMap<Id, Id>,
    /// The lesser is first.
    pub(super) different: BTreeSet<(Id, Id)>,
    /// The stretches of `rows` that say something of a work's own triples.
    by_work: FxHashMap<Id, Vec<Range<usize>>>,
    /// By the folded text.
    whole_affiliations: FxHashMap<String, Vec<Id>>,
    affiliations: Vec<(String, Id)>,
    /// Finds all their texts in one pass.
    searcher: OnceLock<AhoCorasick>,
}

impl FromIterator<Correction> for Corrections {
    fn from_iter<T: IntoIterator<Item = Correction>>(rows: T) -> Self {
        let mut rows: Vec<_> = rows.into_iter().collect();
        // Stored rows come as two sorted runs, which a stable sort only merges.
        rows.sort();
        rows.dedup();
        let mut set = Self::default();
        for (place, row) in rows.iter().enumerate() {
            set.arrange(place, row);
        }
        Self { rows, ..set }
    }
}

/// Folded, and between spaces so that "MIT" is not found in "Smith".
fn padded(text: &str) -> String {
    format!(" {} ", fold(text))
}

impl Corrections {
    fn arrange(&mut self, place: usize, row: &Correction) {
        use Correction::*;
        match row {
            Same { subject, .. } | Different { subject, .. } if subject.scheme().thing() == Thing::Work => {}
            Same { subject, object } => {
                self.same.insert(subject.clone(), object.clone());
            }
            Different { subject, object } => {
                self.different.insert((subject.max(object).clone(), subject.min(object).clone()));
            }
            Affiliation { text, institution } => self.affiliations.push((padded(text), institution.clone())),
            Institution { text, institution } => {
                self.whole_affiliations.entry(fold(text)).or_default().push(institution.clone())
            }
            Author { work, .. }
            | Signed { work, .. }
            | Cites { work, .. }
            | Preprint { subject: work, .. }
            | Erratum { subject: work, .. } => {
                let stretches = self.by_work.entry(work.clone()).or_default();
                match stretches.last_mut().filter(|last| last.end == place) {
                    Some(last) => last.end += 1,
                    None => stretches.push(place..place + 1),
                }
            }
            Duplicate { .. } | Rejected(_) => {}
        }
    }

    pub fn rows(&self) -> &[Correction] {
        &self.rows
    }

    pub fn has(&self, row: &Correction) -> bool {
        self.rows.binary_search(row).is_ok()
    }

    /// The rows that `other` lacks.
    pub fn beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Correction> {
        let mut theirs = other.rows.iter().peekable();
        self.rows.iter().filter(move |row| {
            while theirs.next_if(|their| their < row).is_some() {}
            theirs.peek() != Some(row)
        })
    }

    pub(super) fn differ(&self, lesser: &Id, better: &Id) -> bool {
        !self.different.is_empty() && self.different.contains(&(lesser.clone(), better.clone()))
    }

    /// The rows about a work, by any of its identifiers.
    pub fn about(&self, work: &Work) -> WorkRows<'_> {
        let mut found = WorkRows::default();
        if self.by_work.is_empty() {
            return found;
        }
        let others = work.origins.iter().flat_map(|(origin, _)| origin.ids()).filter(|id| **id != work.id);
        let stretches = [&work.id].into_iter().chain(others).filter_map(|id| self.by_work.get(id)).flatten();
        for row in stretches.flat_map(|stretch| &self.rows[stretch.clone()]) {
            match row {
                Correction::Author { position, .. } | Correction::Signed { position, .. } => {
                    found.authors.entry(*position).or_default().push(row)
                }
                Correction::Cites { text, cited, .. } => {
                    found.cited.entry(fold(text)).or_insert(cited);
                }
                _ => found.relations.push(row),
            }
        }
        found
    }

    /// The institutions for an affiliation's text.
    pub fn institutions(&self, affiliation: &str) -> Vec<&Id> {
        let mut found: Vec<_> =
            self.rows_within(affiliation).into_iter().map(|row| &self.affiliations[row].1).collect();
        if !self.whole_affiliations.is_empty() {
            found.extend(self.whole_affiliations.get(&fold(affiliation)).into_iter().flatten());
        }
        found
    }

    /// The `affiliation` rows that catch this text, by their positions among such rows.
    pub fn rows_within(&self, affiliation: &str) -> BTreeSet<usize> {
        if self.affiliations.is_empty() {
            return BTreeSet::new();
        }
        let searcher = self.searcher.get_or_init(|| {
            let texts = self.affiliations.iter().map(|(text, _)| text);
            AhoCorasick::new(texts).expect("the texts are far below the limit of 2 GB")
        });
        searcher.find_overlapping_iter(&padded(affiliation)).map(|found| found.pattern().as_usize()).collect()
    }
}

/// What the corrections say about one work.
#[derive(Default)]
pub struct WorkRows<'a> {
    authors: FxHashMap<u32, Vec<&'a Correction>>,
    /// By a reference's folded text.
    cited: FxHashMap<String, &'a Id>,
    /// Its `Preprint` and `Erratum` rows.
    pub relations: Vec<&'a Correction>,
}

impl<'a> WorkRows<'a> {
    /// Who the author at a position is, counted from 1.
    pub fn author(&self, position: u32, signer: &Contributor) -> Option<&'a Id> {
        let rows = self.authors.get(&position)?;
        let is_outright = |row: &&&Correction| matches!(row, Correction::Author { .. });
        let fits = |row: &&&Correction| matches!(row, Correction::Signed { name, .. } if signer.ids.is_empty() && name == signer.name());
        rows.iter().find(is_outright).or_else(|| rows.iter().find(fits)).map(|row| row.object())
    }

    /// The work that a reference with this text means.
    pub fn cited(&self, text: &str) -> Option<&'a Id> {
        if self.cited.is_empty() { None } else { self.cited.get(&fold(text)).copied() }
    }
}
