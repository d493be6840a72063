//! Journals and conference series that bear one name.

use super::profile::SchemeSet;
use super::proposal::{Cells, Proposal, with_doubt};
use super::words::plain_name;
use super::{Holdings, WorkProfile};
use crate::identity::Correction;
use crate::model::{Id, Scheme, VenueKind};
use std::collections::{BTreeMap, BTreeSet};

/// A shorter name, and any of one word in capitals, is borne by venues of many fields.
const FEWEST_TELLING_LETTERS: usize = 6;

#[derive(Clone)]
struct Outlet<'a> {
    id: &'a Id,
    /// The first that a work gives.
    name: &'a str,
    keys: BTreeSet<String>,
    kinds: BTreeSet<VenueKind>,
    schemes: SchemeSet,
    /// The prefixes of its works' DOIs, which stand for their publishers.
    registrants: BTreeSet<&'a str>,
    years: BTreeSet<u16>,
    works: usize,
    first_work: &'a WorkProfile,
}

pub struct VenueMatch<'a> {
    subject: Outlet<'a>,
    object: Outlet<'a>,
    doubt: Option<&'static str>,
}

fn outlets(works: &[WorkProfile]) -> BTreeMap<&Id, Outlet<'_>> {
    let mut outlets = BTreeMap::new();
    let mut seen = rustc_hash::FxHashSet::default();
    for (work, venue) in works.iter().filter_map(|work| Some((work, work.venue.as_ref()?))) {
        let outlet = outlets.entry(&venue.id).or_insert_with(|| Outlet {
            id: &venue.id,
            name: venue.names.first().map_or("", String::as_str),
            keys: BTreeSet::new(),
            kinds: BTreeSet::new(),
            schemes: SchemeSet::of(venue.id.scheme()),
            registrants: BTreeSet::new(),
            years: BTreeSet::new(),
            works: 0,
            first_work: work,
        });
        for name in venue.names.iter().chain(&venue.abbreviation).filter(|name| seen.insert((&venue.id, *name))) {
            outlet.keys.extend(Some(plain_name(name)).filter(|key| !key.is_empty()));
        }
        outlet.kinds.insert(venue.kind);
        outlet.schemes = outlet.schemes.with(venue.schemes);
        outlet.registrants.extend(work.id.as_str().split('/').next().filter(|_| work.id.scheme() == Scheme::Doi));
        outlet.years.extend(work.year);
        outlet.works += 1;
    }
    outlets
}

pub fn propose<'a>(holdings: &Holdings<'a>) -> Vec<VenueMatch<'a>> {
    let outlets = outlets(holdings.works);
    let mut bearers = BTreeMap::<&str, Vec<&Outlet<'a>>>::new();
    for outlet in outlets.values() {
        for key in &outlet.keys {
            bearers.entry(key).or_default().push(outlet);
        }
    }
    let mut matches = BTreeMap::new();
    for (key, bearers) in bearers {
        if are_several(&bearers) {
            continue;
        }
        let object = bearers[0];
        for &subject in &bearers[1..] {
            let doubt = doubt(key, subject, object);
            matches.entry(subject.id).or_insert_with(|| VenueMatch {
                subject: subject.clone(),
                object: object.clone(),
                doubt,
            });
        }
    }
    matches.into_values().collect()
}

/// Two identifiers of one kind are two venues, and then nothing says whose the name is.
fn are_several(bearers: &[&Outlet<'_>]) -> bool {
    let mut seen = SchemeSet::default();
    for bearer in bearers {
        if seen.meets(bearer.schemes) {
            return true;
        }
        seen = seen.with(bearer.schemes);
    }
    false
}

fn doubt(key: &str, subject: &Outlet<'_>, object: &Outlet<'_>) -> Option<&'static str> {
    let has_one_publisher = !subject.registrants.is_disjoint(&object.registrants);
    let has_other_publishers = !has_one_publisher && !subject.registrants.is_empty() && !object.registrants.is_empty();
    let is_acronym =
        !key.contains(' ') && subject.name.chars().filter(|c| c.is_uppercase()).count() > 1 && key.len() <= 8;
    if !subject.id.scheme().is_name() {
        Some("each has an identifier")
    } else if subject.kinds.is_disjoint(&object.kinds) {
        Some("they are of different kinds")
    } else if has_other_publishers {
        Some("their DOIs are of different publishers")
    } else if (is_acronym || key.len() < FEWEST_TELLING_LETTERS) && !has_one_publisher {
        Some("the name is too short to be one venue's")
    } else {
        None
    }
}

impl Outlet<'_> {
    fn span(&self) -> String {
        self.years.first().zip(self.years.last()).map(|(first, last)| format!("{first} to {last}")).unwrap_or_default()
    }
}

impl Proposal for VenueMatch<'_> {
    fn row(&self) -> Correction {
        Correction::Same { subject: self.subject.id.clone(), object: self.object.id.clone() }
    }

    fn is_sure(&self) -> bool {
        self.doubt.is_none()
    }

    fn evidence(&self) -> String {
        let has_one_publisher = !self.subject.registrants.is_disjoint(&self.object.registrants);
        let publisher = if has_one_publisher { ", and have DOIs of one publisher" } else { "" };
        with_doubt(&format!("the two bear one name{publisher}"), self.doubt)
    }

    fn cells(&self) -> Cells {
        let Self { subject, object, .. } = self;
        Cells::default()
            .text("name", subject.name)
            .text("objectName", object.name)
            .number("works", subject.works)
            .number("objectWorks", object.works)
            .text("years", subject.span())
            .text("objectYears", object.span())
            .text("title", &subject.first_work.title)
            .text("objectTitle", &object.first_work.title)
    }
}
