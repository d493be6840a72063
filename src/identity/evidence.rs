//! What one work tells about identifiers and about other works.

use crate::model::{Facts, Id, Link, Scheme};
use std::collections::BTreeSet;

#[derive(Debug, Default)]
pub struct Evidence {
    /// An identifier, and a better one on the same authorship, venue or organisation.
    pub pairs: BTreeSet<(Id, Id)>,
    /// Another work, and how this one relates to it as seen from there.
    pub links: BTreeSet<(Id, Link)>,
}

impl Evidence {
    pub fn of(facts: &Facts) -> Self {
        let mut evidence = Self::default();
        let people = facts.contributors().map(|person| &person.ids);
        let venue = facts.venue.iter().map(|venue| &venue.ids);
        let organisations = facts.organisations().map(|body| &body.ids);
        for ids in people.chain(venue).chain(organisations) {
            for lesser in ids.iter().filter(|id| super::may_have_alias(id)) {
                let better = ids.range(..lesser).filter(|better| is_target(lesser, better));
                evidence.pairs.extend(better.map(|better| (lesser.clone(), better.clone())));
            }
        }
        for (link, other) in &facts.links {
            let inverse = match link {
                Link::Updates(notice) => Link::UpdatedBy(*notice),
                Link::UpdatedBy(notice) => Link::Updates(*notice),
                Link::HasPreprint => Link::PreprintOf,
                _ => continue,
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
    let scheme = better.scheme();
    super::ROUNDS.iter().any(|elected| elected.contains(&scheme))
        && (scheme == Scheme::Issn || scheme != lesser.scheme())
}
