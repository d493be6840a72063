//! From identifiers seen together to aliases, in a fixed number of groupings.

use super::{Aliases, Corrections};
use crate::model::{Id, Scheme};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The schemes that each round may elect.
pub const ROUNDS: [&[Scheme]; 4] = [
    &[Scheme::ScopusAuthor, Scheme::Issn, Scheme::Ror],
    &[Scheme::OpenAlexAuthor, Scheme::OpenAlexSource],
    &[Scheme::Orcid, Scheme::FunderDoi],
    &[Scheme::Pid, Scheme::Stream],
];

/// Identifiers that stand for one head, and the better ones that they were seen with.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Cluster {
    members: BTreeSet<Id>,
    seen: BTreeSet<Id>,
    /// Whether a round found several candidates.
    conflict: bool,
}

impl Cluster {
    /// `None` where the user has said that the two differ.
    pub fn of_pair(lesser: &Id, better: &Id, corrections: &Corrections) -> Option<Self> {
        let cluster = || Self { members: [lesser.clone()].into(), seen: [better.clone()].into(), conflict: false };
        (!corrections.differ(lesser, better)).then(cluster)
    }

    pub fn absorb(&mut self, mut other: Self) {
        self.members.append(&mut other.members);
        self.seen.append(&mut other.seen);
        self.conflict |= other.conflict;
    }

    /// Each member with the head that the last round elected.
    pub fn aliases(self, head: &Id) -> impl Iterator<Item = (Id, Id)> {
        self.members.into_iter().filter(move |member| member != head).map(move |member| (member, head.clone()))
    }

    /// The head for the next round: the least ISSN, the only candidate, or `head` again.
    pub fn elect(&mut self, head: Id, round: usize) -> Id {
        let mut candidates = self.seen.iter().filter(|id| ROUNDS[round].contains(&id.scheme()) && **id < head);
        let Some(least) = candidates.next().cloned() else { return head };
        if candidates.next().is_some() && least.scheme() != Scheme::Issn {
            self.conflict = true;
            return head;
        }
        // A head goes with its members, unless it is an ISSN, which may be a member elsewhere.
        if head.scheme() != Scheme::Issn {
            self.members.insert(head);
        }
        least
    }
}

/// By their heads after the last round.
fn clusters<'a>(pairs: impl IntoIterator<Item = &'a (Id, Id)>, corrections: &Corrections) -> BTreeMap<Id, Cluster> {
    let mut by_head = BTreeMap::<Id, Cluster>::new();
    for (lesser, better) in pairs {
        if let Some(cluster) = Cluster::of_pair(lesser, better, corrections) {
            by_head.entry(lesser.clone()).or_default().absorb(cluster);
        }
    }
    for round in 0..ROUNDS.len() {
        for (head, mut cluster) in std::mem::take(&mut by_head) {
            let elected = cluster.elect(head, round);
            by_head.entry(elected).or_default().absorb(cluster);
        }
    }
    by_head
}

/// The aliases of people, venues and organisations that these pairs give.
pub fn aliases<'a>(pairs: impl IntoIterator<Item = &'a (Id, Id)>, corrections: &Corrections) -> Aliases {
    clusters(pairs, corrections)
        .into_iter()
        .flat_map(|(head, cluster)| cluster.aliases(&head).collect::<Vec<_>>())
        .collect()
}

/// The identifiers that stay themselves because they were seen with several better ones.
pub fn conflicted(pairs: &[(Id, Id)], corrections: &Corrections) -> Vec<Id> {
    let stayed = |(head, cluster): &(Id, Cluster)| cluster.conflict && super::may_have_alias(head);
    clusters(pairs, corrections).into_iter().filter(stayed).map(|(head, _)| head).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const ORCID: &str = "0000-0002-1825-0097";

    fn id(text: &str) -> Id {
        Id::candidates(text, "-").remove(0)
    }

    fn elected(pairs: &[(&str, &str)]) -> (Aliases, Vec<Id>) {
        let pairs: Vec<_> = pairs.iter().map(|(a, b)| (id(a), id(b))).collect();
        (aliases(&pairs, &Corrections::default()), conflicted(&pairs, &Corrections::default()))
    }

    #[test]
    fn an_orcid_takes_the_pid_that_its_openalex_id_was_seen_with() {
        let (aliases, _) = elected(&[("A1", ORCID), ("A1", "1/1")]);
        assert_eq!(aliases, [(id("A1"), id("1/1")), (id(ORCID), id("1/1"))].into_iter().collect());
    }

    #[test]
    fn an_identifier_with_two_better_ones_stays_itself() {
        let (aliases, conflicts) = elected(&[("A1", ORCID), (ORCID, "1/1"), (ORCID, "2/2")]);
        assert_eq!(aliases, [(id("A1"), id(ORCID))].into_iter().collect());
        assert_eq!(conflicts, [id(ORCID)]);
    }

    #[test]
    fn both_issns_of_a_journal_stand_for_its_stream() {
        let (aliases, _) =
            elected(&[("2222-2222", "1111-1111"), ("2222-2222", "journals/x"), ("1111-1111", "journals/x")]);
        assert_eq!([&aliases[&id("1111-1111")], &aliases[&id("2222-2222")]], [&id("journals/x"); 2]);
    }
}
