//! The registers' records, arranged by the identifiers that works give.

use crate::model::{Body, BodyStatus, Date, Edition, Id, ListedNotice, Record, Register, RegisterEntry, Thing};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// What the registers say of one identifier. Stores hold these by position, so a change raises `mapping::VERSION`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RegisterListing {
    Body(Arc<Body>),
    /// A funder DOI, or a withdrawn ROR id, of this body.
    StandsFor(Id),
    Work(ListedWork),
    Edition(Edition),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListedWork {
    pub notices: BTreeSet<ListedNotice>,
    /// The papers of which it is the notice of retraction.
    pub retracts: BTreeSet<Id>,
}

pub trait Registers: Sync {
    fn listing(&self, id: &Id) -> Option<RegisterListing>;

    fn body(&self, id: &Id) -> Option<Arc<Body>> {
        if let Some(RegisterListing::Body(body)) = self.listing(id) { Some(body) } else { None }
    }

    fn work(&self, id: &Id) -> Option<ListedWork> {
        if let Some(RegisterListing::Work(work)) = self.listing(id) { Some(work) } else { None }
    }

    fn edition(&self, register: Register) -> Option<Edition> {
        if let Some(RegisterListing::Edition(edition)) = self.listing(&register.id()) { Some(edition) } else { None }
    }

    /// The ROR id that an organisation's identifier is, or stands for.
    fn head(&self, id: &Id) -> Option<Id> {
        if id.scheme().thing() != Thing::Organisation || id.scheme().is_name() {
            return None;
        }
        match self.listing(id)? {
            RegisterListing::StandsFor(head) => Some(head),
            _ => Some(id.clone()),
        }
    }
}

pub type Listings = BTreeMap<Id, RegisterListing>;

impl Registers for Listings {
    fn listing(&self, id: &Id) -> Option<RegisterListing> {
        self.get(id).cloned()
    }
}

/// The order of the records does not matter.
pub fn listings(records: impl IntoIterator<Item = Record>) -> Listings {
    let mut editions = BTreeMap::<Register, Edition>::new();
    let mut count = |register, day: Option<Date>| {
        let edition = editions.entry(register).or_default();
        edition.records += 1;
        edition.as_of = edition.as_of.max(day);
    };
    let mut bodies = BTreeMap::new();
    let mut works = BTreeMap::<Id, ListedWork>::new();
    for record in records {
        match record.entry.map(|entry| *entry) {
            Some(RegisterEntry::Body(body)) => {
                count(Register::Ror, record.origin.version.as_deref().and_then(Date::parse));
                bodies.insert(body.id.clone(), body);
            }
            Some(RegisterEntry::Notice(row)) => {
                count(Register::Retractions, row.listed.notice.date);
                for notice in row.published_as.into_iter().filter(|_| row.listed.notice.nature.retracts()) {
                    works.entry(notice).or_default().retracts.extend(row.paper.first().cloned());
                }
                for paper in row.paper {
                    works.entry(paper).or_default().notices.insert(row.listed.clone());
                }
            }
            None => {}
        }
    }
    let mut listings = of_bodies(bodies);
    listings.extend(works.into_iter().map(|(id, work)| (id, RegisterListing::Work(work))));
    listings.extend(editions.into_iter().map(|(register, edition)| (register.id(), RegisterListing::Edition(edition))));
    listings
}

fn of_bodies(mut bodies: BTreeMap<Id, Body>) -> Listings {
    let mut stands_for = replaced(&bodies);
    stands_for.extend(funder_dois(&bodies, &stands_for));
    bodies.retain(|id, _| !stands_for.contains_key(id));
    complete_parents(&mut bodies, &stands_for);
    for body in bodies.values_mut() {
        body.funder_dois.clear();
    }
    for (id, head) in stands_for.iter().filter(|(id, _)| id.is_in_funder_registry()) {
        bodies.entry(head.clone()).and_modify(|body| body.funder_dois.push(id.clone()));
    }
    let bodies = bodies.into_iter().map(|(id, body)| (id, RegisterListing::Body(body.into())));
    bodies.chain(stands_for.into_iter().map(|(id, head)| (id, RegisterListing::StandsFor(head)))).collect()
}

/// Each withdrawn record that has one successor, with the record that is listed in its place.
fn replaced(bodies: &BTreeMap<Id, Body>) -> BTreeMap<Id, Id> {
    let successor = |body: &Body| match &body.successors[..] {
        [only] if body.status == Some(BodyStatus::Withdrawn) => bodies.get(only),
        _ => None,
    };
    let mut replaced = BTreeMap::new();
    for body in bodies.values() {
        // The bound ends a circle.
        let last = std::iter::successors(successor(body), |next| successor(next)).take(8).last();
        if let Some(last) = last.filter(|last| successor(last).is_none()) {
            replaced.insert(body.id.clone(), last.id.clone());
        }
    }
    replaced
}

/// A DOI that several bodies claim stays itself.
fn funder_dois(bodies: &BTreeMap<Id, Body>, replaced: &BTreeMap<Id, Id>) -> Vec<(Id, Id)> {
    let mut claimants = BTreeMap::<&Id, BTreeSet<&Id>>::new();
    for body in bodies.values() {
        for doi in &body.funder_dois {
            claimants.entry(doi).or_default().insert(replaced.get(&body.id).unwrap_or(&body.id));
        }
    }
    let mut sole = Vec::new();
    for (doi, claimants) in claimants.into_iter().filter(|(_, claimants)| claimants.len() == 1) {
        sole.extend(claimants.into_iter().map(|body| (doi.clone(), body.clone())));
    }
    sole
}

/// In a part of the registry, only one of two records may state their tie, and a parent may have no record.
fn complete_parents(bodies: &mut BTreeMap<Id, Body>, stands_for: &BTreeMap<Id, Id>) {
    let mut ties = BTreeMap::<(Id, Id), String>::new();
    for body in bodies.values_mut() {
        for (parent, name) in std::mem::take(&mut body.parents) {
            ties.insert((body.id.clone(), stands_for.get(&parent).cloned().unwrap_or(parent)), name);
        }
        for child in &body.children {
            ties.insert((child.clone(), body.id.clone()), body.name.clone());
        }
    }
    for ((child, parent), name) in ties.into_iter().filter(|((child, parent), _)| child != parent) {
        let Some(part) = bodies.get_mut(&child).filter(|part| part.status.is_some()) else { continue };
        part.parents.push((parent.clone(), name.clone()));
        bodies.entry(parent.clone()).or_insert_with(|| Body::named(parent, name));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ror(number: u8) -> Id {
        Id::ror(&format!("0aaaaaa{number:02}")).unwrap()
    }

    fn doi(number: u8) -> Id {
        Id::funder_doi(&format!("10.13039/{number}")).unwrap()
    }

    fn body(number: u8, dois: &[u8]) -> Body {
        let funder_dois = dois.iter().map(|&number| doi(number)).collect();
        Body { status: Some(BodyStatus::Active), funder_dois, ..Body::named(ror(number), format!("Body {number}")) }
    }

    fn withdrawn(number: u8, dois: &[u8], successor: u8) -> Body {
        Body { status: Some(BodyStatus::Withdrawn), successors: vec![ror(successor)], ..body(number, dois) }
    }

    fn listed(bodies: impl IntoIterator<Item = Body>) -> Listings {
        of_bodies(bodies.into_iter().map(|body| (body.id.clone(), body)).collect())
    }

    #[test]
    fn a_doi_stands_for_its_one_claimant() {
        let listings = listed([body(1, &[1, 2]), body(2, &[2]), withdrawn(3, &[1, 3], 1)]);
        assert_eq!([1, 2, 3].map(|number| listings.head(&doi(number))), [Some(ror(1)), None, Some(ror(1))]);
        assert_eq!(listings.body(&ror(1)).unwrap().funder_dois, [doi(1), doi(3)]);
    }

    #[test]
    fn only_a_withdrawn_record_gives_way_and_never_in_a_circle() {
        let ceased = Body { status: Some(BodyStatus::Inactive), ..withdrawn(2, &[], 1) };
        let listings = listed([body(1, &[]), ceased, withdrawn(3, &[], 2), withdrawn(4, &[], 5), withdrawn(5, &[], 4)]);
        assert_eq!([2, 3, 4].map(|number| listings.head(&ror(number)).unwrap()), [ror(2), ror(2), ror(4)]);
    }

    #[test]
    fn either_record_may_state_a_tie_and_an_absent_parent_keeps_its_name() {
        let parent = Body { children: vec![ror(2)], parents: vec![(ror(9), "Absent".into())], ..body(1, &[]) };
        let listings = listed([parent, body(2, &[])]);
        assert_eq!(listings.body(&ror(2)).unwrap().parents, [(ror(1), "Body 1".into())]);
        assert_eq!(listings.body(&ror(9)).unwrap().name, "Absent");
    }
}
