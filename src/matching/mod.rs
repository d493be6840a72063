//! What is probably the same, where no identifier says so.
//!
//! Each matcher has keys that propose a few candidates, and then weighs the evidence of each. None compares all pairs.
//! `link` applies the proposals that are sure, and the `suggest-*` queries list them all.

mod affiliations;
mod organisations;
mod people;
mod profile;
mod proposal;
mod references;
mod venues;
mod words;
mod works;

#[cfg(test)]
mod tests;

pub use affiliations::country_name;
pub use people::{NameFit, PersonName};
pub use profile::WorkProfile;
pub use proposal::{Cell, Suggestion};
pub use words::without_umlaut_spellings;

use crate::identity::{Guess, Verdicts};
use crate::model::{Body, Id};
use proposal::{add_sure, listed};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// What the matchers see of a store.
pub struct Holdings<'a> {
    /// In the order of their ids.
    pub works: &'a [WorkProfile],
    /// All that ROR has, or none.
    pub bodies: &'a [Arc<Body>],
    pub verdicts: &'a Verdicts<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matcher {
    Works,
    References,
    People,
    Affiliations,
    Organisations,
    Venues,
}

impl Matcher {
    pub const ALL: [(Self, &str); 6] = [
        (Self::Works, "works"),
        (Self::References, "references"),
        (Self::People, "people"),
        (Self::Affiliations, "affiliations"),
        (Self::Organisations, "organisations"),
        (Self::Venues, "venues"),
    ];

    pub fn needs_ror(self) -> bool {
        matches!(self, Self::Affiliations | Self::Organisations)
    }

    /// Every proposal, sure or not, that the user has not decided.
    pub fn suggestions(self, holdings: &Holdings<'_>) -> Vec<Suggestion> {
        let verdicts = holdings.verdicts;
        match self {
            Self::Works => listed(works::propose(holdings, &FxHashSet::default()), verdicts),
            Self::References => listed(references::propose(holdings), verdicts),
            Self::People => listed(people::propose(holdings), verdicts),
            Self::Affiliations => affiliations::suggestions(holdings),
            Self::Organisations => listed(organisations::propose(holdings), verdicts),
            Self::Venues => listed(venues::propose(holdings), verdicts),
        }
    }
}

/// What one stage of `link` found.
#[derive(Default)]
pub struct Findings {
    pub guesses: Vec<Guess>,
    /// How many proposals of each matcher are left to the user.
    pub doubtful: Vec<(Matcher, usize)>,
}

/// Duplicates come first, since all else is said of the merged works. Those in `pinned` keep their identifiers.
pub fn link_works(holdings: &Holdings<'_>, pinned: &FxHashSet<Id>) -> Findings {
    let mut findings = Findings::default();
    add_sure(Matcher::Works, works::propose(holdings, pinned), holdings.verdicts, &mut findings);
    findings
}

pub fn link_the_rest(holdings: &Holdings<'_>, findings: &mut Findings) {
    let verdicts = holdings.verdicts;
    add_sure(Matcher::References, references::propose(holdings), verdicts, findings);
    add_sure(Matcher::People, people::propose(holdings), verdicts, findings);
    add_sure(Matcher::Affiliations, affiliations::propose(holdings), verdicts, findings);
    add_sure(Matcher::Organisations, organisations::propose(holdings), verdicts, findings);
    add_sure(Matcher::Venues, venues::propose(holdings), verdicts, findings);
}
