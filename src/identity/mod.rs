//! Which identifier another one stands for.

mod correction;
mod corrections;
mod election;
mod evidence;
mod recency;
mod registers;
mod settlement;
mod verdicts;
mod works;

pub use correction::{Correction, Guess};
pub use corrections::{Corrections, WorkRows};
pub use election::{Cluster, ROUNDS, aliases, conflicted};
pub use evidence::Evidence;
pub use recency::{Fullness, Recency};
pub use registers::{Listings, RegisterListing, Registers, listings};
pub use verdicts::Verdicts;
pub use works::{Claim, Ruling, work_aliases, work_of};

use crate::model::{Id, Record, Scheme};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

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
        for Record { origin, facts, .. } in records {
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

/// What an identifier stands for before corrections. A register's word outranks what records show together.
fn head_of(id: &Id, rules: &Aliases, registers: &dyn Registers) -> Id {
    let by_rule = rules.get(id);
    registers.head(id).or_else(|| registers.head(by_rule?)).unwrap_or_else(|| by_rule.unwrap_or(id).clone())
}

/// The rules' aliases and the registers, with the corrections on top.
#[derive(Clone, Copy)]
pub struct Resolver<'a> {
    pub rules: &'a Aliases,
    pub registers: &'a dyn Registers,
    pub corrections: &'a Corrections,
    /// What [`Corrections::settle`] gave.
    pub settled: &'a Aliases,
}

impl<'a> Resolver<'a> {
    /// One for which everything stands for itself.
    pub fn idle() -> Self {
        static NO_ALIASES: LazyLock<Aliases> = LazyLock::new(Aliases::default);
        static NO_LISTINGS: Listings = Listings::new();
        static NO_CORRECTIONS: LazyLock<Corrections> = LazyLock::new(Corrections::default);
        Self { rules: &NO_ALIASES, registers: &NO_LISTINGS, corrections: &NO_CORRECTIONS, settled: &NO_ALIASES }
    }

    /// The identifier that the rules alone give.
    pub fn by_rule<'b>(self, id: &'b Id) -> &'b Id
    where
        'a: 'b,
    {
        self.rules.get(id).unwrap_or(id)
    }

    /// The one that the rules and the registers give.
    pub fn uncorrected(self, id: &Id) -> Id {
        head_of(id, self.rules, self.registers)
    }

    /// The work that a reference means. A DOI that looks mistyped is mended, unless a work has just that one.
    pub fn cited(self, id: &Id) -> Id {
        let mended = id.retyped().filter(|_| !self.rules.contains_key(id));
        self.resolve(mended.as_ref().unwrap_or(id))
    }

    pub fn resolve(self, id: &Id) -> Id {
        self.settled.get(id).cloned().unwrap_or_else(|| {
            let head = self.uncorrected(id);
            self.settled.get(&head).cloned().unwrap_or(head)
        })
    }
}
