//! People who are one: a signature, or a whole identity, and somebody with a compatible name and a better identifier.

mod clues;
mod name;
mod namesakes;
mod odds;
mod roster;

pub use name::{NameFit, PersonName};

use super::proposal::{Cells, Proposal, several};
use super::{Cell, Holdings, WorkProfile};
use crate::identity::{Correction, Verdicts};
use crate::model::{Id, Scheme};
use clues::ClueKind;
use namesakes::{Choice, NameBearer, Namesakes, Prospects};
use rayon::prelude::*;
use roster::{Identity, Roster, Seat};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub struct PersonMatch<'a> {
    subject: &'a Id,
    name: &'a str,
    /// Where only one signature moves, its position in `work`.
    position: Option<u32>,
    /// The first of those that move.
    work: &'a WorkProfile,
    works: usize,
    object: &'a Id,
    object_name: &'a str,
    object_work: &'a WorkProfile,
    object_works: usize,
    works_in_venue: usize,
    choice: Choice,
}

/// The signatures that move are all of the identity's, unless `seat` names one.
struct Move {
    identity: u32,
    seat: Option<Seat>,
    choice: Choice,
}

pub fn propose<'a>(holdings: &Holdings<'a>) -> Vec<PersonMatch<'a>> {
    let roster = Roster::of(holdings.works);
    let mut bearers: Vec<NameBearer> = Vec::new();
    for (place, identity) in (0..).zip(&roster.identities) {
        if !roster.signer(identity.seats[0]).is_group {
            let names = identity.names.iter().filter(|name| !roster.name(**name).name.family.is_empty());
            bearers.extend(names.map(|&name| NameBearer {
                short_key: roster.name(name).short_key,
                name,
                identity: place,
            }));
        }
    }
    bearers.par_sort_unstable();
    let blocks = bearers
        .par_chunk_by(|a, b| a.short_key == b.short_key)
        .filter(|block| block.iter().any(|bearer| bearer.identity != block[0].identity));
    let mut moves: Vec<_> = blocks.flat_map_iter(|block| moves_within(&roster, holdings.verdicts, block)).collect();
    moves.sort_by_key(|step| (Reverse(step.choice.is_sure), Reverse(step.choice.score), step.identity, step.seat));

    // Two identifiers of one kind are two people, so only the likelier of them may join a third.
    let mut joined = FxHashSet::default();
    moves.retain(|step| {
        let scheme = roster.identity(step.identity).id.scheme();
        scheme.is_name() || joined.insert((step.choice.identity, scheme))
    });
    let venues = works_by_venue(&roster, &moves);
    moves.par_iter().map(|step| PersonMatch::of(&roster, step, &venues)).collect()
}

fn moves_within(roster: &Roster<'_>, verdicts: &Verdicts<'_>, bearers: &[NameBearer]) -> Vec<Move> {
    let is_subject = |bearer: &&NameBearer| {
        let identity = roster.identity(bearer.identity);
        identity.names[0] == bearer.name && identity.id.scheme() != Scheme::Pid
    };
    let subjects: Vec<_> = bearers.iter().filter(is_subject).collect();
    if subjects.is_empty() {
        return Vec::new();
    }
    let mut block = Namesakes::new(roster, verdicts, bearers);
    let mut moves = Vec::new();
    // Identities of one name and of the same kinds of identifier have the same candidates.
    let mut known = FxHashMap::default();
    for &NameBearer { name, identity: place, .. } in subjects {
        let subject = roster.identity(place);
        if subject.id.scheme().is_name() {
            let candidates = block.candidates(subject);
            moves.extend(moves_of_name(&mut block, roster, place, &candidates));
        } else {
            let candidates =
                known.entry((name, subject.id.scheme(), subject.schemes)).or_insert_with(|| block.candidates(subject));
            let choice = block.choose(subject, &subject.seats, candidates);
            moves.extend(choice.map(|choice| Move { identity: place, seat: None, choice }));
        }
    }
    moves
}

/// A bare name may stand for several people, so each of its signatures is weighed alone.
fn moves_of_name(block: &mut Namesakes<'_>, roster: &Roster<'_>, place: u32, candidates: &Prospects) -> Vec<Move> {
    let subject = roster.identity(place);
    let cosigners = block.cosigners(subject);
    let choose = |block: &Namesakes<'_>, seat: &Seat| {
        let choice = block.choose(subject, &[*seat], candidates).filter(|_| !roster.signer(*seat).is_decided)?;
        // The name is known to be somebody else's too.
        (!cosigners.contains(&choice.identity) || choice.overlap.has_tie()).then_some(choice)
    };
    let mut choices: Vec<_> = subject.seats.iter().map(|seat| choose(block, seat)).collect();

    // What the sure signatures show may settle the others.
    let is_sure = |choice: &Option<Choice>| choice.is_some_and(|choice| choice.is_sure);
    if choices.iter().any(is_sure) && !choices.iter().all(is_sure) {
        let mut credited = BTreeMap::<u32, Vec<Seat>>::new();
        for (seat, choice) in subject.seats.iter().zip(&choices) {
            if let Some(choice) = choice.filter(|choice| choice.is_sure) {
                credited.entry(choice.identity).or_default().push(*seat);
            }
        }
        for (identity, seats) in &credited {
            block.credit(*identity, seats);
        }
        for (seat, choice) in subject.seats.iter().zip(&mut choices).filter(|(_, choice)| !is_sure(choice)) {
            *choice = choose(block, seat);
        }
    }

    if let Some(choice) = choice_for_all(roster, subject, &choices, candidates) {
        return vec![Move { identity: place, seat: None, choice }];
    }
    let is_movable = |seat: &Seat| {
        let signer = roster.signer(*seat);
        signer.position.is_some() && *signer.name == *subject.id.as_str()
    };
    let chosen = subject.seats.iter().zip(choices).filter(|(seat, _)| is_movable(seat));
    chosen.filter_map(|(seat, choice)| Some(Move { identity: place, seat: Some(*seat), choice: choice? })).collect()
}

/// The name as a whole moves only if it is a full one that nobody is known to share, and all of its signatures agree.
fn choice_for_all(
    roster: &Roster<'_>,
    subject: &Identity<'_>,
    choices: &[Option<Choice>],
    candidates: &Prospects,
) -> Option<Choice> {
    let first = choices[0]?;
    let name = &roster.name(subject.names[0]).name;
    let agrees = |choice: &Option<Choice>| {
        choice.is_some_and(|choice| choice.identity == first.identity && choice.is_sure == first.is_sure)
    };
    let is_whole = first.fit == NameFit::Equal
        && !candidates.is_shared
        && !roster.identity(first.identity).is_numbered
        && !name.is_common();
    let weakest = choices.iter().flatten().min_by_key(|choice| choice.score)?;
    let clearest = choices.iter().flatten().max_by_key(|choice| choice.overlap.coauthors())?;
    (is_whole && choices.iter().all(agrees)).then_some(Choice { score: weakest.score, ..*clearest })
}

/// For each object and venue, its works there.
fn works_by_venue<'a>(roster: &Roster<'a>, moves: &[Move]) -> FxHashMap<(u32, &'a Id), usize> {
    let objects: FxHashSet<_> = moves.iter().map(|step| step.choice.identity).collect();
    let mut counts = FxHashMap::default();
    for object in objects {
        let works = roster.identity(object).seats.iter().map(|seat| &roster.works[seat.work as usize]);
        for venue in works.filter_map(|work| work.venue.as_ref()) {
            *counts.entry((object, &venue.id)).or_default() += 1;
        }
    }
    counts
}

impl<'a> PersonMatch<'a> {
    fn of(roster: &Roster<'a>, step: &Move, venues: &FxHashMap<(u32, &'a Id), usize>) -> Self {
        let (subject, object) = (roster.identity(step.identity), roster.identity(step.choice.identity));
        let seats = step.seat.as_ref().map_or(&subject.seats[..], std::slice::from_ref);
        let work = |seat: &Seat| &roster.works[seat.work as usize];
        let ours: FxHashSet<_> = seats.iter().filter_map(|seat| Some(&work(seat).venue.as_ref()?.id)).collect();
        Self {
            subject: subject.id,
            name: subject.label,
            position: step.seat.and_then(|seat| roster.signer(seat).position),
            work: work(&seats[0]),
            works: seats.len(),
            object: object.id,
            object_name: object.label,
            object_work: work(&object.seats[0]),
            object_works: object.seats.len(),
            works_in_venue: ours.into_iter().filter_map(|venue| venues.get(&(step.choice.identity, venue))).sum(),
            choice: step.choice,
        }
    }
}

impl Proposal for PersonMatch<'_> {
    fn row(&self) -> Correction {
        let person = self.object.clone();
        match self.position {
            Some(position) => {
                Correction::Signed { work: self.work.id.clone(), position, name: self.subject.to_string(), person }
            }
            None => Correction::Same { subject: self.subject.clone(), object: person },
        }
    }

    fn is_sure(&self) -> bool {
        self.choice.is_sure
    }

    fn evidence(&self) -> String {
        let Choice { fit, overlap, score, .. } = &self.choice;
        let mut shared =
            vec![if *fit == NameFit::Equal { "the name".to_owned() } else { "a compatible name".to_owned() }];
        if overlap.coauthors() > 0 {
            shared.push(several(overlap.coauthors(), "co-author"));
        }
        if overlap.second_circle > 0 {
            shared.push("co-authors of co-authors".to_owned());
        }
        if overlap.has_workplace() {
            shared.push("an affiliation".to_owned());
        }
        if overlap.count(ClueKind::Venue) > 0 {
            shared.push("a venue".to_owned());
        }
        if overlap.count(ClueKind::Topic) > 0 {
            shared.push(several(overlap.count(ClueKind::Topic), "title word"));
        }
        format!("they share {}; score {score}", shared.join(", "))
    }

    fn cells(&self) -> Cells {
        let Choice { score, overlap, years_apart, .. } = &self.choice;
        Cells::default()
            .number("score", usize::from(*score))
            .with("person", Some(Cell::Thing(self.subject.clone())))
            .text("name", self.name)
            .text("objectName", self.object_name)
            .number("sharedCoauthors", overlap.coauthors())
            .number("worksInSameVenue", self.works_in_venue)
            .with("sharedAffiliation", Some(Cell::Flag(overlap.has_workplace())))
            .year("yearsApart", *years_apart)
            .number("objectWorks", self.object_works)
            .number("works", self.works)
            .with("work", Some(Cell::Thing(self.work.id.clone())))
            .text("title", &self.work.title)
            .text("objectTitle", &self.object_work.title)
    }
}
