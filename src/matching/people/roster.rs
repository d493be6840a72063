//! Every identity that signs a work, and how common each name and word is in the store.

use super::name::PersonName;
use crate::matching::WorkProfile;
use crate::matching::profile::{SchemeSet, Signer};
use crate::matching::words::key;
use crate::model::Id;
use crate::model::name::without_homonym_number;
use crate::model::text::fold;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// One signature: the places of its work, and of its signer there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seat {
    pub work: u32,
    pub signer: u32,
}

pub struct Identity<'a> {
    pub id: &'a Id,
    /// Places in [`Roster::names`]. The fullest is first.
    pub names: Vec<u32>,
    /// As the fullest is written.
    pub label: &'a str,
    pub schemes: SchemeSet,
    /// Whether dblp tells it from namesakes by a number.
    pub is_numbered: bool,
    pub seats: Vec<Seat>,
}

/// A name, with how many identities bear it.
pub struct BorneName {
    pub name: PersonName,
    /// Of the name without its spaces.
    pub full_key: u64,
    /// Of its first initial and family name.
    pub short_key: u64,
    pub with_name: u32,
    pub with_short_name: u32,
    pub with_family: u32,
    pub with_given: u32,
}

/// The places of a signer's identity and name.
#[derive(Clone, Copy)]
pub struct Signing {
    pub identity: u32,
    pub name: u32,
}

pub struct Roster<'a> {
    pub works: &'a [WorkProfile],
    pub identities: Vec<Identity<'a>>,
    pub names: Vec<BorneName>,
    /// For each work, in the order of its signers.
    pub signings: Vec<Box<[Signing]>>,
    /// For each work, the keys of its title's words, each with how rare it is, up to 1.
    pub topics: Vec<Box<[(u64, f32)]>>,
}

impl<'a> Roster<'a> {
    pub fn of(works: &'a [WorkProfile]) -> Self {
        let mut identities: Vec<Identity<'a>> = Vec::new();
        let mut identity_places = FxHashMap::<&Id, u32>::default();
        let mut spellings = Vec::new();
        let mut name_places = FxHashMap::<&str, u32>::default();
        let mut signings = Vec::with_capacity(works.len());
        for (work, profile) in (0..).zip(works) {
            let mut of_work = Vec::with_capacity(profile.signers.len());
            for (place, signer) in (0..).zip(&profile.signers) {
                let name = *name_places.entry(&signer.name).or_insert_with(|| {
                    spellings.push(&*signer.name);
                    spellings.len() as u32 - 1
                });
                let identity = *identity_places.entry(&signer.person).or_insert_with(|| {
                    identities.push(Identity::new(signer));
                    identities.len() as u32 - 1
                });
                identities[identity as usize].add(Seat { work, signer: place }, signer, name);
                of_work.push(Signing { identity, name });
            }
            signings.push(of_work.into());
        }
        let names = count_bearers(&spellings, &identities);
        Self { works, identities, names, signings, topics: topics(works) }
    }

    pub fn signer(&self, seat: Seat) -> &'a Signer {
        &self.works[seat.work as usize].signers[seat.signer as usize]
    }

    pub fn name(&self, place: u32) -> &BorneName {
        &self.names[place as usize]
    }

    pub fn identity(&self, place: u32) -> &Identity<'a> {
        &self.identities[place as usize]
    }
}

impl<'a> Identity<'a> {
    /// Further spellings add nothing.
    const MOST_NAMES: usize = 8;

    fn new(signer: &'a Signer) -> Self {
        let schemes = SchemeSet::of(signer.person.scheme());
        Self { id: &signer.person, names: Vec::new(), label: "", schemes, is_numbered: false, seats: Vec::new() }
    }

    fn add(&mut self, seat: Seat, signer: &'a Signer, name: u32) {
        self.seats.push(seat);
        self.schemes = self.schemes.with(signer.schemes);
        self.is_numbered |= without_homonym_number(&signer.name) != &*signer.name;
        if self.names.contains(&name) {
            return;
        }
        let fullness = |name: &str| name.chars().filter(|c| c.is_alphanumeric()).count();
        let is_fuller = fullness(&signer.name) > fullness(self.label) || self.names.is_empty();
        self.names.insert(if is_fuller { 0 } else { self.names.len() }, name);
        self.names.truncate(Self::MOST_NAMES);
        if is_fuller {
            self.label = &signer.name;
        }
    }
}

fn count_bearers(spellings: &[&str], identities: &[Identity<'_>]) -> Vec<BorneName> {
    let read = |written: &&str| {
        let name = PersonName::of(written);
        let (full_key, short_key) = (key((name.given.concat(), &name.family)), key((name.initial(), &name.family)));
        BorneName { name, full_key, short_key, with_name: 1, with_short_name: 1, with_family: 1, with_given: 1 }
    };
    let mut names: Vec<_> = spellings.par_iter().map(read).collect();
    let keys = |borne: &BorneName| {
        [borne.full_key, borne.short_key, key(("family", &borne.name.family)), key(("given", borne.name.first()))]
    };
    // A bare name is mostly somebody who is counted already, so it counts only as a name that nobody else has.
    let mut counts = FxHashMap::<u64, u32>::default();
    for is_bare in [false, true] {
        for identity in identities.iter().filter(|identity| identity.id.scheme().is_name() == is_bare) {
            let borne = &names[identity.names[0] as usize];
            let own = if borne.name.has_initials_only() { borne.short_key } else { borne.full_key };
            if !is_bare || !counts.contains_key(&own) {
                for key in keys(borne) {
                    *counts.entry(key).or_default() += 1;
                }
            }
        }
    }
    names.par_iter_mut().for_each(|borne| {
        [borne.with_name, borne.with_short_name, borne.with_family, borne.with_given] =
            keys(borne).map(|key| counts.get(&key).copied().unwrap_or(1));
    });
    names
}

fn topics(works: &[WorkProfile]) -> Vec<Box<[(u64, f32)]>> {
    /// Enough of a word to stand for its other forms.
    const STEM: usize = 6;
    const MOST_WORDS: usize = 30;
    let stems = |work: &WorkProfile| {
        let title = fold(&work.title);
        let words = title.split(' ').filter(|word| word.len() > 2).take(MOST_WORDS);
        let mut stems: Vec<_> = words.map(|word| key(&word[..word.floor_char_boundary(STEM)])).collect();
        stems.sort_unstable();
        stems.dedup();
        stems
    };
    let stems: Vec<_> = works.par_iter().map(stems).collect();
    let mut counts = FxHashMap::<u64, u32>::default();
    for stem in stems.iter().flatten() {
        *counts.entry(*stem).or_default() += 1;
    }
    // A word in one title of a thousand counts a half, and one in a tenth of them hardly at all.
    let rarity = |stem: u64| (stem, 1.0 / (1.0 + (1000.0 * counts[&stem] as f32 / works.len() as f32).sqrt()));
    stems
        .into_par_iter()
        .map(|stems| stems.into_iter().map(rarity).filter(|(_, rarity)| *rarity > 0.1).collect())
        .collect()
}
