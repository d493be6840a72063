//! What one work tells about identifiers and about other works.

use crate::model::{Facts, Id, Link, Scheme};
use std::collections::BTreeSet;

#[derive(Debug, Default)]
pub struct Evidence {
    /// An identifier, and a better one on the same authorship or venue.
    pub pairs: BTreeSet<(Id, Id)>,
    /// Another work, and how this one relates to it as seen from there.
    pub links: BTreeSet<(Id, Link)>,
}

impl Evidence {
    pub fn of(facts: &Facts) -> Self {
        let mut evidence = Self::default();
        for ids in facts.contributors().map(|person| &person.ids).chain(facts.venue.iter().map(|venue| &venue.ids)) {
            for lesser in ids.iter().filter(|id| super::may_have_alias(id)) {
                let better = ids.range(..lesser).filter(|better| is_target(lesser, better));
                evidence.pairs.extend(better.map(|better| (lesser.clone(), better.clone())));
            }
        }
        for (link, other) in &facts.links {
            let inverse = match link {
                Link::Retracts => Link::RetractedBy,
                Link::RetractedBy => Link::Retracts,
                Link::HasPreprint => Link::PreprintOf,
                Link::PreprintOf | Link::PartOf => continue,
            };
            evidence.links.insert((other.clone(), inverse));
        }
        evidence
    }

    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty() && self.links.is_empty()
    }
}

fn is_target(lesser: &Id, better: &Id) -> bool {
    match better.scheme() {
        Scheme::Issn => true,
        Scheme::Pid | Scheme::Orcid | Scheme::Stream | Scheme::OpenAlexSource => better.scheme() != lesser.scheme(),
        _ => false,
    }
}
