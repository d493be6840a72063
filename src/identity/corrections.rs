//! The user's decisions about identity.

use super::Aliases;
use crate::model::text::fold;
use crate::model::{Id, Work};
use aho_corasick::AhoCorasick;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

/// Stores hold these by position: add new ones at the end.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Correction {
    Same { subject: Id, object: Id },
    Different { subject: Id, object: Id },
    Author { work: Id, position: u32, person: Id },
    Affiliation { text: String, institution: Id },
}

impl Correction {
    pub fn object(&self) -> &Id {
        match self {
            Self::Same { object, .. } | Self::Different { object, .. } => object,
            Self::Author { person, .. } => person,
            Self::Affiliation { institution, .. } => institution,
        }
    }
}

/// A set of corrections, arranged for look-up.
#[derive(Clone, Debug, Default)]
pub struct Corrections {
    rows: BTreeSet<Correction>,
    same: BTreeMap<Id, Id>,
    different: BTreeSet<(Id, Id)>,
    authors: BTreeMap<Id, BTreeMap<u32, Id>>,
    affiliations: Vec<(String, Id)>,
    /// Finds all their texts in one pass.
    searcher: OnceLock<AhoCorasick>,
}

impl FromIterator<Correction> for Corrections {
    fn from_iter<T: IntoIterator<Item = Correction>>(rows: T) -> Self {
        let mut set = Self { rows: rows.into_iter().collect(), ..Self::default() };
        for row in set.rows.iter().cloned() {
            match row {
                Correction::Same { subject, object } => set.same.extend([(subject, object)]),
                Correction::Different { subject, object } => {
                    set.different.insert(if subject < object { (object, subject) } else { (subject, object) });
                }
                Correction::Author { work, position, person } => {
                    set.authors.entry(work).or_default().extend([(position, person)])
                }
                Correction::Affiliation { text, institution } => set.affiliations.push((padded(&text), institution)),
            }
        }
        set
    }
}

/// Folded, and between spaces so that "MIT" is not found in "Smith".
fn padded(text: &str) -> String {
    format!(" {} ", fold(text))
}

impl Corrections {
    pub fn rows(&self) -> &BTreeSet<Correction> {
        &self.rows
    }

    pub(super) fn differ(&self, lesser: &Id, better: &Id) -> bool {
        !self.different.is_empty() && self.different.contains(&(lesser.clone(), better.clone()))
    }

    /// The person at a position of the byline, counted from 1.
    pub fn author(&self, work: &Work, position: u32) -> Option<&Id> {
        let mut ids = [&work.id].into_iter().chain(work.origins.iter().flat_map(|(origin, _)| origin.ids()));
        ids.find_map(|id| self.authors.get(id)?.get(&position))
    }

    /// The institutions for an affiliation's text.
    pub fn institutions(&self, affiliation: &str) -> Vec<&Id> {
        self.rows_within(affiliation).into_iter().map(|row| &self.affiliations[row].1).collect()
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

    /// The identifiers whose aliases [`Corrections::settle`] needs.
    pub fn wanted(&self) -> BTreeSet<&Id> {
        let subjects = self.same.keys().chain(self.different.iter().flat_map(|(a, b)| [a, b]));
        subjects.chain(self.rows.iter().map(Correction::object)).collect()
    }

    /// Where each identifier that the corrections name ends up, given the rules' aliases.
    pub fn settle(&self, rules: &Aliases) -> Aliases {
        let head = |id| rules.get(id).unwrap_or(id);
        let kept_apart: BTreeSet<&Id> =
            self.different.iter().filter(|(a, b)| head(a) == head(b)).map(|(lesser, _)| lesser).collect();
        let follow = |start: &Id| {
            let mut path = vec![start];
            loop {
                let last = path[path.len() - 1];
                let by_rule = || rules.get(last).filter(|_| !kept_apart.contains(last));
                let Some(next) = self.same.get(last).or_else(by_rule) else { return last.clone() };
                if let Some(again) = path.iter().position(|seen| *seen == next) {
                    // A correction that points against a rule wins over it.
                    let cycle = path[again..].iter().copied();
                    return cycle.min_by_key(|id| (self.same.contains_key(id), *id)).unwrap_or(last).clone();
                }
                path.push(next);
            }
        };
        self.wanted().into_iter().map(|id| (id.clone(), follow(id))).collect()
    }
}
