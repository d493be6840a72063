//! Works that are one, a preprint and its article, or a paper and its erratum.

mod card;
mod comparison;
mod title;

pub use card::{Accord, Card, first_number};

use super::Holdings;
use super::proposal::{Cells, Proposal, with_doubt};
use super::words::key;
use crate::identity::{Correction, Verdicts};
use crate::model::Id;
use comparison::{Comparison, Kinship};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

/// Where more works share a key, each is compared only with the first, and only if it has the same title.
const LARGEST_BLOCK: usize = 50;

pub struct WorkMatch<'a> {
    subject: &'a super::WorkProfile,
    object: &'a super::WorkProfile,
    kinship: Kinship,
    is_sure: bool,
    score: usize,
    evidence: String,
}

/// Two works by their places, the subject first.
struct Pair {
    places: [usize; 2],
    kinship: Kinship,
    is_sure: bool,
    comparison: Comparison,
    doubt: Option<&'static str>,
}

impl Pair {
    fn merges(&self) -> bool {
        self.kinship == Kinship::Same && self.is_sure
    }
}

pub fn propose<'a>(holdings: &Holdings<'a>, pinned: &FxHashSet<Id>) -> Vec<WorkMatch<'a>> {
    let cards: Vec<_> = holdings.works.par_iter().map(Card::of).collect();
    let mut pairs: Vec<_> = candidates(&cards).into_par_iter().filter_map(|places| judge(&cards, places)).collect();
    let are_apart = |[one, other]: [usize; 2]| holdings.verdicts.are_apart(&cards[one].work.id, &cards[other].work.id);
    pairs.retain(|pair| !are_apart(pair.places));
    pairs.sort_by_key(|pair| (Reverse(pair.comparison.score()), pair.places));
    let mut groups = Mergers {
        cards: &cards,
        verdicts: holdings.verdicts,
        pinned,
        members: FxHashMap::default(),
        heads: FxHashMap::default(),
    };
    groups.doubt_the_torn(&mut pairs);
    for pair in pairs.iter_mut().filter(|pair| pair.merges()) {
        pair.doubt = groups.join(pair.places).err();
        pair.is_sure = pair.doubt.is_none();
    }

    let mut proposed = FxHashSet::default();
    // A work can have one `same` row only, so it gets its best, and the next once that is rejected.
    let mut subjects = FxHashSet::default();
    let mut matches = Vec::new();
    for pair in &pairs {
        let heads = pair.places.map(|place| groups.head(place));
        let ends = match heads {
            [head, _] if pair.merges() => pair.places.map(|place| [place, head]).to_vec(),
            [one, other] if pair.kinship == Kinship::Same => vec![[one.max(other), one.min(other)]],
            _ => vec![heads],
        };
        for [subject, object] in ends.into_iter().filter(|ends| ends[0] != ends[1] && proposed.insert(*ends)) {
            if are_apart([subject, object]) || (pair.kinship == Kinship::Same && !subjects.insert(subject)) {
                continue;
            }
            let doubt = pair.doubt.or(pair.comparison.obstacle.filter(|_| pair.kinship == Kinship::Same));
            matches.push(WorkMatch {
                subject: cards[subject].work,
                object: cards[object].work,
                kinship: pair.kinship,
                is_sure: pair.is_sure,
                score: pair.comparison.score(),
                evidence: with_doubt(&pair.comparison.in_words(), doubt),
            });
        }
    }
    matches
}

fn keys(card: &Card<'_>) -> Vec<u64> {
    let (surname, year) = (card.first_surname(), card.work.year);
    let mut keys = Vec::new();
    for title in card.title.versions() {
        let letters = title.replace(' ', "");
        let start = &letters[..letters.floor_char_boundary(12)];
        let end = &letters[letters.floor_char_boundary(letters.len().saturating_sub(12))..];
        keys.extend([key(&letters), key((&letters, surname, year)), key((start, surname)), key((surname, end))]);
    }
    if !card.first_page.is_empty() {
        keys.extend([key((surname, &card.first_page, year)), key((surname, &card.first_page, &card.volume, ()))]);
        keys.push(key((&card.first_page, card.last_page, &card.volume, year, card.title.words.get(..4))));
    }
    keys
}

/// The pairs that share a key, each once, the later place first.
fn candidates(cards: &[Card<'_>]) -> Vec<[usize; 2]> {
    let keyed = |(place, card)| keys(card).into_iter().map(move |key| (key, place));
    let mut keyed: Vec<(u64, usize)> = cards.par_iter().enumerate().flat_map_iter(keyed).collect();
    keyed.par_sort_unstable();
    keyed.dedup();
    let mut pairs = Vec::new();
    for block in keyed.chunk_by(|a, b| a.0 == b.0) {
        let first = block[0].1;
        for (count, &(_, later)) in block.iter().enumerate().skip(1) {
            if block.len() <= LARGEST_BLOCK {
                pairs.extend(block[..count].iter().map(|(_, earlier)| [later, *earlier]));
            } else if cards[later].title.words == cards[first].title.words {
                pairs.push([later, first]);
            }
        }
    }
    pairs.par_sort_unstable();
    pairs.dedup();
    pairs
}

fn judge(cards: &[Card<'_>], [later, earlier]: [usize; 2]) -> Option<Pair> {
    let is_secondary = |card: &Card<'_>| (card.title.mark.is_some(), card.is_preprint());
    let places =
        if is_secondary(&cards[earlier]) > is_secondary(&cards[later]) { [earlier, later] } else { [later, earlier] };
    let [one, other] = places.map(|place| &cards[place]);
    if one.work.relatives.contains(&other.work.id) || other.work.relatives.contains(&one.work.id) {
        return None;
    }
    let comparison = Comparison::of(one, other);
    let (kinship, is_sure) = comparison.verdict(one, other)?;
    Some(Pair { places, kinship, is_sure, comparison, doubt: None })
}

/// Works that are being merged. The head of a group is its first, which has the best identifier.
struct Mergers<'a> {
    cards: &'a [Card<'a>],
    verdicts: &'a Verdicts<'a>,
    pinned: &'a FxHashSet<Id>,
    /// By the head, which is among them.
    members: FxHashMap<usize, Vec<usize>>,
    heads: FxHashMap<usize, usize>,
}

impl Mergers<'_> {
    fn head(&self, place: usize) -> usize {
        self.heads.get(&place).copied().unwrap_or(place)
    }

    /// Enough of a group to stand for it.
    fn some_members(&self, head: usize) -> Vec<usize> {
        self.members.get(&head).map_or_else(|| vec![head], |all| all[..all.len().min(LARGEST_BLOCK)].to_vec())
    }

    fn are_two(&self, one: usize, other: usize) -> bool {
        let (one, other) = (&self.cards[one], &self.cards[other]);
        self.verdicts.are_apart(&one.work.id, &other.work.id) || Comparison::of(one, other).rules_out_one_work()
    }

    /// A thin record may fit two different works equally well, and then nothing says which it is.
    fn doubt_the_torn(&self, pairs: &mut [Pair]) {
        let mut best = FxHashMap::<usize, (usize, usize)>::default();
        let mut torn = FxHashSet::default();
        for pair in pairs.iter().filter(|pair| pair.merges()) {
            let [one, other] = pair.places;
            for (work, partner) in [(one, other), (other, one)] {
                let (first, score) = *best.entry(work).or_insert((partner, pair.comparison.score()));
                if first != partner && score == pair.comparison.score() && self.are_two(first, partner) {
                    torn.extend([[work, first], [first, work], [work, partner], [partner, work]]);
                }
            }
        }
        for pair in pairs.iter_mut().filter(|pair| pair.merges() && torn.contains(&pair.places)) {
            pair.is_sure = false;
            pair.doubt = Some("another work fits as well");
        }
    }

    fn join(&mut self, places: [usize; 2]) -> Result<(), &'static str> {
        let [one, other] = places.map(|place| self.head(place));
        let (head, joining) = (one.min(other), one.max(other));
        if head == joining {
            return Ok(());
        }
        // Edits follow a work that is merged, and would not come back with it.
        if self.pinned.contains(&self.cards[joining].work.id) {
            return Err("you have edited it");
        }
        let (members, newcomers) = (self.some_members(head), self.some_members(joining));
        if members.iter().any(|&member| newcomers.iter().any(|&newcomer| self.are_two(member, newcomer))) {
            return Err("a copy of one differs from the other");
        }
        let newcomers = self.members.remove(&joining).unwrap_or_else(|| vec![joining]);
        self.heads.extend(newcomers.iter().map(|&newcomer| (newcomer, head)));
        self.members.entry(head).or_insert_with(|| vec![head]).extend(newcomers);
        Ok(())
    }
}

impl Proposal for WorkMatch<'_> {
    fn row(&self) -> Correction {
        let (subject, object) = (self.subject.id.clone(), self.object.id.clone());
        match self.kinship {
            Kinship::Same => Correction::Duplicate { subject, object },
            Kinship::Preprint => Correction::Preprint { subject, object },
            Kinship::Erratum => Correction::Erratum { subject, object },
        }
    }

    fn is_sure(&self) -> bool {
        self.is_sure
    }

    fn evidence(&self) -> String {
        self.evidence.clone()
    }

    fn cells(&self) -> Cells {
        let Self { subject, object, .. } = self;
        Cells::default()
            .number("score", self.score)
            .text("title", &subject.title)
            .text("objectTitle", &object.title)
            .text("authors", subject.byline())
            .text("objectAuthors", object.byline())
            .year("year", subject.year)
            .year("objectYear", object.year)
            .text("place", subject.place())
            .text("objectPlace", object.place())
    }
}
