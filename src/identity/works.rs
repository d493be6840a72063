//! Which work a record belongs to, from the identifiers that records share, in a fixed number of groupings.
//!
//! A record with a DOI belongs to that DOI, and claims it for its other identifiers. A record without one passes on
//! what it hears of one identifier to its others, so that a vendor's id reaches a DOI by way of a PubMed id.

use super::Aliases;
use crate::model::{Id, Origin, Scheme};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// How many records without a DOI a claim may pass through.
const RELAYS: usize = 2;

/// A record's word on which work one of its identifiers stands for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claim {
    origin: Origin,
    work: Id,
}

/// What one round makes of the claims on an identifier.
pub enum Ruling {
    /// With the work that the identifier stands for, unless that is simply itself.
    Final(Option<Id>),
    /// Claims for the next round, each with the identifier that it is on.
    Relayed(Vec<(Id, Claim)>),
}

impl Claim {
    /// A record's claim on each of its identifiers.
    pub fn of(origin: &Origin) -> impl Iterator<Item = (Id, Self)> {
        let work = work_of(origin, &Aliases::default());
        origin.ids().map(move |id| (id.clone(), Self { origin: origin.clone(), work: work.clone() }))
    }

    /// An article's entry names its preprint on arXiv, which is another work where a registry has a record of it.
    fn would_annex_a_preprint(&self, id: &Id) -> bool {
        id.scheme() == Scheme::Arxiv && !self.origin.format.source.is_registry() && !self.work.is_arxivs_doi()
    }

    /// The least wins: a DOI that is held stays itself, and of two DOIs, the better record's counts.
    fn weakness(&self, id: &Id) -> impl Ord + use<'_> {
        let Self { origin, work } = self;
        let rank = (work.scheme() == Scheme::Doi).then_some(origin.format);
        (
            self.would_annex_a_preprint(id),
            origin.doi.as_ref() != Some(id),
            work.scheme(),
            origin.doi.is_none(),
            rank,
            work,
        )
    }

    /// `round` counts from 0.
    pub fn rule(id: &Id, mut claims: Vec<Self>, round: usize) -> Ruling {
        claims.sort_by(|a, b| a.weakness(id).cmp(&b.weakness(id)));
        let Some(work) = claims.first().map(|claim| claim.work.clone()) else { return Ruling::Final(None) };
        if round >= RELAYS || claims.iter().all(|claim| claim.origin.doi.is_some() || claim.origin.others.is_empty()) {
            // A held DOI that looks mistyped stands for itself, so that references to it are not mended.
            return Ruling::Final((work != *id || id.retyped().is_some()).then_some(work));
        }
        let mut heard = BTreeSet::new();
        let mut relayed = Vec::new();
        for claim in claims {
            let origin = &claim.origin;
            if !heard.insert((origin.format, origin.id.clone())) {
                continue;
            }
            if origin.doi.is_none() && origin.deciding_ids().any(|own| own == id) {
                relayed
                    .extend(origin.ids().map(|own| (own.clone(), Self { origin: origin.clone(), work: work.clone() })));
            } else {
                relayed.push((id.clone(), claim));
            }
        }
        Ruling::Relayed(relayed)
    }
}

/// The aliases that these records give. Each is right if all records that bear on it are among them.
pub fn work_aliases(origins: &[Origin]) -> Aliases {
    let mut aliases = Aliases::default();
    let mut claims: Vec<_> = origins.iter().flat_map(Claim::of).collect();
    for round in 0..=RELAYS {
        let mut groups = BTreeMap::<Id, Vec<Claim>>::new();
        for (id, claim) in claims.drain(..) {
            groups.entry(id).or_default().push(claim);
        }
        for (id, group) in groups {
            match Claim::rule(&id, group, round) {
                Ruling::Final(alias) => aliases.extend(alias.map(|work| (id, work))),
                Ruling::Relayed(relayed) => claims.extend(relayed),
            }
        }
    }
    aliases
}

/// The work of a record, given the aliases of its identifiers.
pub fn work_of(origin: &Origin, aliases: &Aliases) -> Id {
    let best = || origin.deciding_ids().map(|id| aliases.get(id).unwrap_or(id)).min();
    origin.doi.as_ref().or_else(best).unwrap_or(&origin.id).clone()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Format, Source};

    fn id(text: &str) -> Id {
        Id::candidates(text, "/").remove(0)
    }

    /// Each record is its identifiers, its own first. The better record comes first.
    fn works(records: &[&[&str]]) -> Vec<Id> {
        let mut origins = Vec::new();
        for (rank, ids) in (0..).zip(records) {
            let doi = ids.iter().find_map(|text| Id::doi(text));
            let others = ids[1..].iter().map(|text| id(text)).filter(|other| Some(other) != doi.as_ref()).collect();
            let format = Format { rank, tag: rank, source: Source::Ris, name: "test" };
            origins.push(Origin { format, id: id(ids[0]), doi, version: None, others });
        }
        let aliases = work_aliases(&origins);
        origins.iter().map(|origin| work_of(origin, &aliases)).collect()
    }

    #[test]
    fn a_vendors_id_reaches_a_doi_by_way_of_a_pubmed_id() {
        let records: [&[&str]; 4] =
            [&["pmid:1", "10.5555/a"], &["wos:00001", "pmid:1"], &["wos:00001", "/work/1"], &["/work/1"]];
        assert_eq!(works(&records), vec![id("10.5555/a"); 4]);
    }

    #[test]
    fn a_doi_reaches_the_better_identifier_through_the_lesser() {
        let records: [&[&str]; 3] = [&["pmid:1"], &["wos:00001", "pmid:1"], &["wos:00001", "10.5555/a"]];
        assert_eq!(works(&records), vec![id("10.5555/a"); 3]);
    }

    #[test]
    fn two_dois_stay_two_and_the_better_record_has_the_shared_identifier() {
        let records: [&[&str]; 3] = [&["10.5555/b", "pmid:1"], &["10.5555/a", "pmid:1"], &["pmid:1"]];
        assert_eq!(works(&records), [id("10.5555/b"), id("10.5555/a"), id("10.5555/b")]);
    }

    #[test]
    fn equal_content_does_not_join_two_identified_works() {
        assert_eq!(works(&[&["pmid:1", "/work/1"], &["pmid:2", "/work/1"]]), [id("pmid:1"), id("pmid:2")]);
    }
}
