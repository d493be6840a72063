//! What all works say about one entity: counts, so that they add up in any order and can be taken back.

use crate::model::text::fold;
use crate::model::{Body, Date, Id, ListedNotice, Source, VenueKind};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Facet {
    Role(Role),
    Name(Source, String),
    /// Another identifier that stands for the entity.
    Alias(Id),
    Detail(Detail, String),
    Start(Date),
    End(Date),
    /// A grant's funder; the venue of a volume; an organisation's ancestor; the level above a topic.
    Parent(Id),
    /// What ROR says of an organisation.
    Registered(Arc<Body>),
    /// The body that an organisation is directly part of.
    PartOf(Id),
    /// What Retraction Watch says of a cited work.
    Notice(Box<ListedNotice>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    Person,
    Group,
    Funder,
    Institution,
    Venue(VenueKind),
    Proceedings,
    Book,
    Event,
    Grant,
    Concept,
    /// A work that states its own standing.
    SelfDescribed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Detail {
    Abbreviation,
    Country,
    Acronym,
    Place,
    Sponsor,
    Award,
    Doi,
}

/// Facets in order, each with the number of works that mention it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally(Vec<(Facet, i64)>);

impl Tally {
    pub fn add(&mut self, facet: Facet, count: i64) {
        match self.0.binary_search_by(|(known, _)| known.cmp(&facet)) {
            Ok(at) if self.0[at].1 + count == 0 => drop(self.0.remove(at)),
            Ok(at) => self.0[at].1 += count,
            Err(at) => {
                // Most entities have two facets, and a large load holds millions of entities.
                self.0.reserve_exact(1 + self.0.len() / 4);
                self.0.insert(at, (facet, count));
            }
        }
    }

    pub fn absorb(&mut self, other: Self) {
        other.0.into_iter().for_each(|(facet, count)| self.add(facet, count));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// About the memory that it takes.
    pub fn size(&self) -> usize {
        let text = |facet: &Facet| match facet {
            Facet::Name(_, text) | Facet::Detail(_, text) => text.len(),
            Facet::Alias(id) | Facet::Parent(id) | Facet::PartOf(id) => id.as_str().len(),
            Facet::Registered(body) => size_of::<Body>() + body.names().map(String::len).sum::<usize>(),
            Facet::Notice(listed) => listed.reason.as_ref().map_or(0, String::len),
            Facet::Role(_) | Facet::Start(_) | Facet::End(_) => 0,
        };
        self.facets().map(|facet| size_of::<(Facet, i64)>() + text(facet)).sum()
    }

    pub(super) fn facets(&self) -> impl Iterator<Item = &Facet> {
        self.0.iter().map(|(facet, _)| facet)
    }

    /// Of the values that `pick` takes, the commonest, then the least.
    pub(super) fn commonest<'a, T>(&'a self, pick: impl Fn(&'a Facet) -> Option<T>) -> Option<T> {
        let picked = self.0.iter().filter_map(|(facet, count)| Some((pick(facet)?, count)));
        picked.min_by_key(|&(_, count)| -count).map(|(value, _)| value)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = (Source, &str)> {
        self.facets().filter_map(|facet| match facet {
            Facet::Name(source, name) => Some((*source, name.as_str())),
            _ => None,
        })
    }

    /// ROR's name, or else the commonest in the best source. Spellings that fold alike vote together, and then among themselves.
    pub(super) fn name(&self) -> Option<&str> {
        if let Some(body) = self.registered().filter(|body| !body.name.is_empty()) {
            return Some(&body.name);
        }
        let (best, first) = self.names().next()?;
        let counted = self.0.iter().filter_map(|(facet, count)| match facet {
            Facet::Name(source, name) if *source == best => Some((name.as_str(), *count)),
            _ => None,
        });
        if counted.clone().count() == 1 {
            return Some(first);
        }
        let spellings: Vec<_> = counted.map(|(name, count)| (fold(name), name, count)).collect();
        let mut votes = BTreeMap::<&str, i64>::new();
        for (key, _, count) in &spellings {
            *votes.entry(key).or_default() += count;
        }
        spellings.iter().min_by_key(|(key, _, count)| (-votes[key.as_str()], -count)).map(|(_, name, _)| *name)
    }

    pub(super) fn detail(&self, wanted: Detail) -> Option<&str> {
        self.commonest(|facet| match facet {
            Facet::Detail(detail, text) if *detail == wanted => Some(text.as_str()),
            _ => None,
        })
    }

    pub(super) fn registered(&self) -> Option<&Body> {
        self.facets().find_map(|facet| if let Facet::Registered(body) = facet { Some(&**body) } else { None })
    }

    pub(super) fn has(&self, role: Role) -> bool {
        self.facets().any(|facet| *facet == Facet::Role(role))
    }
}
