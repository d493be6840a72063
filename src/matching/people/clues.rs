//! What a signature shows of its signer beside the name, and what two people's signatures have in common.

use super::roster::{Roster, Seat, Signing};
use crate::matching::words::key;
use crate::model::text::fold;

/// On a long byline, only so many to either side count as co-authors.
const NEIGHBOURS: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ClueKind {
    /// By the full name.
    Coauthor,
    CoauthorByInitial,
    /// A whole affiliation, or an institution.
    Workplace,
    /// What stands between two commas of an affiliation.
    PartOfAffiliation,
    Venue,
    Topic,
}

#[derive(Clone, Copy)]
pub struct Clue {
    pub kind: ClueKind,
    pub key: u64,
    /// Up to 1, and less the more people could have it by chance.
    pub weight: f32,
    /// How many signatures have it.
    pub times: u16,
}

/// Each once.
pub fn clues(roster: &Roster<'_>, seats: &[Seat]) -> Vec<Clue> {
    let mut clues = Vec::new();
    for &seat in seats {
        add_clues(roster, seat, &mut clues);
    }
    clues.sort_by_key(|clue| (clue.kind, clue.key));
    clues.dedup_by(|repeat, first| {
        let is_repeat = (repeat.kind, repeat.key) == (first.kind, first.key);
        first.times = first.times.saturating_add(is_repeat.into());
        is_repeat
    });
    clues
}

/// The keys of the names that the identified co-authors of a signature have written with elsewhere, each once.
pub fn second_circle(roster: &Roster<'_>, seat: Seat) -> Vec<u64> {
    const MOST_COAUTHORS: usize = 6;
    const MOST_WORKS: usize = 24;
    let own = roster.name(roster.signings[seat.work as usize][seat.signer as usize].name).short_key;
    let coauthors = neighbours(roster, seat).iter().map(|signing| roster.identity(signing.identity));
    let mut keys = Vec::new();
    for coauthor in coauthors.filter(|coauthor| !coauthor.id.scheme().is_name()).take(MOST_COAUTHORS) {
        for other in coauthor.seats.iter().filter(|other| other.work != seat.work).take(MOST_WORKS) {
            let names = neighbours(roster, *other).iter().map(|signing| roster.name(signing.name));
            keys.extend(names.filter(|name| name.short_key != own && name.with_name == 1).map(|name| name.full_key));
        }
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// With the signature itself.
fn neighbours<'d>(roster: &'d Roster<'_>, seat: Seat) -> &'d [Signing] {
    let (signings, place) = (&roster.signings[seat.work as usize], seat.signer as usize);
    &signings[place.saturating_sub(NEIGHBOURS)..signings.len().min(place + NEIGHBOURS + 1)]
}

fn add_clues(roster: &Roster<'_>, seat: Seat, clues: &mut Vec<Clue>) {
    let mut add = |kind, key, weight| clues.push(Clue { kind, key, weight, times: 1 });
    let work = seat.work as usize;
    let own = roster.name(roster.signings[work][seat.signer as usize].name);
    for signing in neighbours(roster, seat) {
        let coauthor = roster.name(signing.name);
        if coauthor.short_key == own.short_key {
            continue;
        }
        let name = &coauthor.name;
        if !name.has_initials_only() {
            let is_common = name.is_common();
            add(
                ClueKind::Coauthor,
                coauthor.full_key,
                1.0 / coauthor.with_name.max(if is_common { 2 } else { 1 }) as f32,
            );
        }
        let bearers = coauthor.with_short_name.max(if name.has_common_family() { 8 } else { 1 });
        add(ClueKind::CoauthorByInitial, coauthor.short_key, 1.0 / bearers as f32);
    }
    let signer = roster.signer(seat);
    for institution in &signer.institutions {
        add(ClueKind::Workplace, key(institution), 1.0);
    }
    for text in &signer.affiliations {
        add(ClueKind::Workplace, key(fold(text)), 1.0);
        // The last part is mostly a country.
        for part in text.split(',').rev().skip(1).map(fold).filter(|part| part.len() > 3) {
            add(ClueKind::PartOfAffiliation, key(&part), if part.contains(' ') { 1.0 } else { 0.5 });
        }
    }
    if let Some(venue) = &roster.works[work].venue {
        add(ClueKind::Venue, key(&venue.id), 1.0);
    }
    for &(stem, rarity) in &roster.topics[work] {
        add(ClueKind::Topic, stem, rarity);
    }
}

/// The clues that two people have in common, by kind.
#[derive(Clone, Copy, Default)]
pub struct Overlap {
    weights: [f32; 6],
    counts: [u16; 6],
    /// How often the candidate has written with the shared co-authors.
    pub joint_works: u16,
    /// How many co-authors with full names the subject has.
    pub possible_coauthors: u16,
    /// The candidate's co-authors who have written with the subject's. Counted only where no candidate shares any.
    pub second_circle: u16,
}

impl Overlap {
    /// The candidate has the clue so many `times`.
    pub fn add(&mut self, clue: &Clue, times: u16) {
        if clue.kind == ClueKind::Coauthor {
            self.joint_works = self.joint_works.saturating_add(times);
        }
        self.weights[clue.kind as usize] += clue.weight;
        self.counts[clue.kind as usize] = self.counts[clue.kind as usize].saturating_add(1);
    }

    pub fn weight(&self, kind: ClueKind) -> f32 {
        self.weights[kind as usize]
    }

    pub fn count(&self, kind: ClueKind) -> usize {
        self.counts[kind as usize].into()
    }

    /// By the full name, or by an initial where that says much.
    pub fn coauthors(&self) -> usize {
        let by_initial =
            if self.weight(ClueKind::CoauthorByInitial) >= 0.25 { self.count(ClueKind::CoauthorByInitial) } else { 0 };
        self.count(ClueKind::Coauthor).max(by_initial)
    }

    /// Whether they share people or a place, which says more than a field does.
    pub fn has_tie(&self) -> bool {
        self.coauthors() > 0 || self.second_circle > 0 || self.has_workplace()
    }

    pub fn has_workplace(&self) -> bool {
        self.count(ClueKind::Workplace) > 0 || self.weight(ClueKind::PartOfAffiliation) >= 1.5
    }
}
