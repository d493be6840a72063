//! Which identifier another one stands for.

mod corrections;
mod election;
mod evidence;
mod recency;
mod works;

pub use corrections::{Correction, Corrections};
pub use election::{Cluster, ROUNDS, aliases, conflicted};
pub use evidence::Evidence;
pub use recency::{Fullness, Recency};
pub use works::{Claim, Ruling, work_aliases, work_of};

use crate::model::{Id, Record, Scheme};
use rustc_hash::FxHashMap;

/// Identifiers, each with the one that it stands for.
pub type Aliases = FxHashMap<Id, Id>;

/// Whether the rules can make this identifier stand for another.
pub fn may_have_alias(id: &Id) -> bool {
    use Scheme::{Event, FunderDoi, Goal, Grant, Pid, Stream, Topic, Volume};
    !id.scheme().is_name() && !matches!(id.scheme(), Pid | FunderDoi | Stream | Volume | Event | Grant | Topic | Goal)
}

/// The identifiers whose aliases a [`Resolver`] needs for some records.
pub struct NeededAliases {
    pub ids: Vec<Id>,
    /// Apart, since they are many and hardly any has an alias.
    pub cited_dois: Vec<Id>,
}

impl NeededAliases {
    pub fn of(records: &[Record]) -> Self {
        let mut ids: Vec<&Id> = Vec::new();
        let mut cited_dois = Vec::new();
        for Record { origin, facts } in records {
            ids.extend(origin.ids().filter(|id| Some(*id) != origin.doi.as_ref()));
            ids.extend(facts.contributors().flat_map(|person| &person.ids));
            ids.extend(facts.organisations().flat_map(|body| body.ids.iter().chain(&body.ancestors)));
            ids.extend(facts.venue.iter().flat_map(|venue| &venue.ids));
            ids.extend(facts.links.iter().map(|(_, other)| other));
            for cited in facts.references.iter().filter_map(|reference| reference.work.as_ref()) {
                if cited.scheme() == Scheme::Doi {
                    cited_dois.extend([cited.clone()].into_iter().chain(cited.retyped()));
                } else {
                    ids.push(cited);
                }
            }
        }
        ids.retain(|id| may_have_alias(id));
        ids.sort_unstable();
        ids.dedup();
        Self { ids: ids.into_iter().cloned().collect(), cited_dois }
    }

    pub fn all(&self) -> impl Iterator<Item = &Id> {
        self.ids.iter().chain(&self.cited_dois)
    }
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

    /// The work that a reference means. A DOI that looks mistyped is mended, unless a work has just that one.
    pub fn cited(self, id: &Id) -> Id {
        let mended = id.retyped().filter(|_| !self.rules.contains_key(id));
        self.by_rule(mended.as_ref().unwrap_or(id)).clone()
    }

    pub fn resolve(self, id: &Id) -> Id {
        let by_rule = self.by_rule(id);
        self.settled.get(id).or(self.settled.get(by_rule)).unwrap_or(by_rule).clone()
    }
}
