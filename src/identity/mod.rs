//! Which identifier another one stands for.

mod corrections;
mod election;
mod evidence;

pub use corrections::{Correction, Corrections};
pub use election::{Cluster, ROUNDS, aliases, conflicted};
pub use evidence::Evidence;

use crate::model::{Id, Origin, Record, Reference, Scheme};
use rustc_hash::FxHashMap;

/// Identifiers, each with the one that it stands for.
pub type Aliases = FxHashMap<Id, Id>;

/// The DOI that a dblp key or an OpenAlex id stands for, given all its current records.
pub fn work_alias<'a>(origins: impl IntoIterator<Item = &'a Origin>) -> Option<Id> {
    let best = origins.into_iter().filter(|origin| origin.doi.is_some()).min_by_key(|origin| origin.rank())?;
    best.doi.clone().filter(|doi| *doi != best.id)
}

/// The work of a record, given the [`work_alias`] of its identifier.
pub fn work_of(origin: &Origin, alias: Option<&Id>) -> Id {
    origin.doi.as_ref().or(alias).unwrap_or(&origin.id).clone()
}

/// Whether the rules can make this identifier stand for another.
pub fn may_have_alias(id: &Id) -> bool {
    use Scheme::{DblpKey, Issn, L3sAuthor, OpenAlexAuthor, OpenAlexSource, OpenAlexWork, Orcid};
    matches!(id.scheme(), DblpKey | OpenAlexWork | Orcid | OpenAlexAuthor | L3sAuthor | OpenAlexSource | Issn)
}

/// The identifiers whose aliases a [`Resolver`] needs for these records.
pub fn wanted(records: &[Record]) -> Vec<Id> {
    let mut ids: Vec<&Id> = Vec::new();
    for Record { origin, facts } in records {
        ids.push(&origin.id);
        ids.extend(facts.contributors().flat_map(|person| &person.ids));
        ids.extend(facts.venue.iter().flat_map(|venue| &venue.ids));
        ids.extend(facts.links.iter().map(|(_, other)| other));
        ids.extend(facts.references.iter().filter_map(|cited| match cited {
            Reference::Work(id) => Some(id),
            Reference::Text(_) => None,
        }));
    }
    ids.retain(|id| may_have_alias(id));
    ids.sort_unstable();
    ids.dedup();
    ids.into_iter().cloned().collect()
}

/// The rules' aliases with the user's corrections on top.
#[derive(Clone, Copy)]
pub struct Resolver<'a> {
    pub rules: &'a Aliases,
    pub corrections: &'a Corrections,
    /// What [`Corrections::settle`] gave.
    pub settled: &'a Aliases,
}

impl<'a> Resolver<'a> {
    /// The identifier that the rules alone give.
    pub fn by_rule<'b>(self, id: &'b Id) -> &'b Id
    where
        'a: 'b,
    {
        self.rules.get(id).unwrap_or(id)
    }

    pub fn resolve(self, id: &Id) -> Id {
        let by_rule = self.by_rule(id);
        self.settled.get(id).or(self.settled.get(by_rule)).unwrap_or(by_rule).clone()
    }
}
