//! The identities of one initial and family name, and the likeliest of them for a signature or another identity.
//!
//! Clues lead to candidates through an index, so the time for one signature does not grow with its namesakes.

use super::clues::{ClueKind, Overlap, clues, second_circle};
use super::name::NameFit;
use super::odds;
use super::roster::{BorneName, Identity, Roster, Seat};
use crate::identity::{Correction, Verdicts};
use crate::matching::profile::SchemeSet;
use crate::model::Scheme;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// A clue that more namesakes share tells none of them apart.
const MOST_HOLDERS: usize = 64;
/// With more candidates, those that share no clue count only as rivals.
const MOST_WEIGHED: usize = 32;
/// With more bearers of an initial and family name, a full name is compared only with its own bearers.
const CROWD: usize = 1000;
/// Namesakes who share nothing else, and publish further apart, are only suggested.
const MOST_YEARS_APART: u16 = 20;
/// The least score of a link, in percent.
const SURE: u8 = 60;
/// The same where the name is abbreviated, or several people are known to bear it.
const SURE_AMONG_NAMESAKES: u8 = 85;
/// And where they are, and no co-author or workplace is shared.
const SURE_AMONG_STRANGERS: u8 = 96;

/// One name of one identity, each by its place in the roster. Namesakes sort together.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct NameBearer {
    pub short_key: u64,
    pub name: u32,
    pub identity: u32,
}

pub struct Namesakes<'a> {
    roster: &'a Roster<'a>,
    verdicts: &'a Verdicts<'a>,
    /// Each name's bearers, by the name's first word.
    by_first_word: BTreeMap<&'a str, Vec<(u32, Vec<u32>)>>,
    /// In a crowd, the same by the key of the whole name.
    by_whole_name: FxHashMap<u64, Vec<(u32, Vec<u32>)>>,
    /// For each clue, the identities that have it, and how often.
    holders: FxHashMap<(ClueKind, u64), Vec<(u32, u16)>>,
    /// Sorted.
    years: FxHashMap<u32, Vec<u16>>,
}

/// The identities that a name may be.
pub struct Prospects {
    name: u32,
    /// With the odds by the names alone.
    fits: FxHashMap<u32, (NameFit, f64)>,
    /// The sum of those, for each kind of identifier.
    rivals: BTreeMap<Scheme, f64>,
    /// Whether several people are known to bear the very name.
    pub is_shared: bool,
}

#[derive(Clone, Copy)]
pub struct Choice {
    pub identity: u32,
    /// Its share of the odds, in percent.
    pub score: u8,
    pub is_sure: bool,
    pub fit: NameFit,
    pub overlap: Overlap,
    pub years_apart: Option<u16>,
}

/// The candidates that have one kind of identifier, and the sums of their odds.
struct Rivals {
    leader: Option<Leader>,
    with_ties: f64,
    strangers: f64,
}

struct Leader {
    choice: Choice,
    by_name: f64,
    odds: f64,
}

impl Rivals {
    /// The weights were fitted on names with few bearers. A crowd must not outweigh a co-author whom only one has.
    const MOST_STRANGERS: f64 = 10.0;

    /// For a candidate who has counted as a stranger, with the odds `by_name`.
    fn weigh(&mut self, choice: Choice, by_name: f64, odds: f64) {
        self.strangers -= by_name;
        *(if choice.overlap.has_tie() { &mut self.with_ties } else { &mut self.strangers }) += odds;
        if self.leader.as_ref().is_none_or(|leader| odds > leader.odds) {
            self.leader = Some(Leader { choice, by_name, odds });
        }
    }

    fn winner(self) -> Option<Choice> {
        let Leader { choice, by_name, odds } = self.leader?;
        let has_rare_coauthor = choice.overlap.weight(ClueKind::Coauthor) >= 1.0;
        let strangers =
            if has_rare_coauthor { self.strangers.min(Self::MOST_STRANGERS * by_name) } else { self.strangers };
        let score = (100.0 * odds / (1.0 + (self.with_ties + strangers).max(odds))).min(99.0) as u8;
        (score > 50).then_some(Choice { score, ..choice })
    }
}

impl<'a> Namesakes<'a> {
    /// `bearers` have one short key, and are sorted.
    pub fn new(roster: &'a Roster<'a>, verdicts: &'a Verdicts<'a>, bearers: &[NameBearer]) -> Self {
        let mut block = Self {
            roster,
            verdicts,
            by_first_word: BTreeMap::new(),
            by_whole_name: FxHashMap::default(),
            holders: FxHashMap::default(),
            years: FxHashMap::default(),
        };
        for of_name in bearers.chunk_by(|a, b| a.name == b.name) {
            let name = of_name[0].name;
            let identities: Vec<_> = of_name.iter().map(|bearer| bearer.identity).collect();
            if bearers.len() > CROWD {
                block.by_whole_name.entry(roster.name(name).full_key).or_default().push((name, identities.clone()));
            }
            block.by_first_word.entry(roster.name(name).name.first()).or_default().push((name, identities));
        }
        for &NameBearer { identity, .. } in bearers {
            if !block.years.contains_key(&identity) {
                block.credit(identity, &roster.identity(identity).seats);
            }
        }
        block
    }

    /// Counts these signatures as the identity's.
    pub fn credit(&mut self, identity: u32, seats: &[Seat]) {
        for clue in clues(self.roster, seats) {
            let holders = self.holders.entry((clue.kind, clue.key)).or_default();
            if holders.len() <= MOST_HOLDERS && holders.iter().all(|(holder, _)| *holder != identity) {
                holders.push((identity, clue.times));
            }
        }
        let years = self.years.entry(identity).or_default();
        years.extend(seats.iter().filter_map(|seat| self.roster.works[seat.work as usize].year));
        years.sort_unstable();
        years.dedup();
    }

    /// The names that may fit this one, each with its bearers.
    fn names_like(&self, name: &'a BorneName) -> Vec<&(u32, Vec<u32>)> {
        if let Some(own) = self.by_whole_name.get(&name.full_key).filter(|_| !name.name.has_initials_only()) {
            return own.iter().collect();
        }
        let first = name.name.first();
        let longer = self.by_first_word.range(first..).take_while(|(word, _)| word.starts_with(first));
        let shorter =
            first.char_indices().skip(1).filter_map(|(end, _)| self.by_first_word.get_key_value(&first[..end]));
        longer.chain(shorter).flat_map(|(_, names)| names).collect()
    }

    /// Those with a better identifier than `subject`'s. Of two bare names, the shorter yields, so there is no circle.
    pub fn candidates(&self, subject: &Identity<'_>) -> Prospects {
        let name = self.roster.name(subject.names[0]);
        let standing = |identity: &Identity<'_>| {
            let is_bare = identity.id.scheme().is_name();
            let length = self.roster.name(identity.names[0]).name.key.len();
            (identity.id.scheme(), is_bare.then(|| (std::cmp::Reverse(length), identity.id.clone())))
        };
        let own = standing(subject);

        let mut fits = BTreeMap::<u32, NameFit>::new();
        for (other, identities) in self.names_like(name) {
            let Some(fit) = name.name.fit(&self.roster.name(*other).name) else { continue };
            for &place in identities {
                let candidate = self.roster.identity(place);
                // "A. Test" among an identity's names does not make it any Test whose name starts with A.
                let fullest = &self.roster.name(candidate.names[0]).name;
                let is_vouched =
                    fit == NameFit::Equal || fullest.family != name.name.family || name.name.fit(fullest).is_some();
                if is_vouched && standing(candidate) < own && !candidate.schemes.meets(subject.schemes) {
                    fits.entry(place).and_modify(|best| *best = fit.max(*best)).or_insert(fit);
                }
            }
        }
        let is_shared = self.is_shared(&fits);
        let mut candidates =
            Prospects { name: subject.names[0], fits: FxHashMap::default(), rivals: BTreeMap::new(), is_shared };
        for (place, fit) in fits {
            let candidate = self.roster.identity(place);
            let odds = odds::of_name(name, fit, candidate, is_shared);
            candidates.fits.insert(place, (fit, odds));
            *candidates.rivals.entry(candidate.id.scheme()).or_default() += odds;
        }
        candidates
    }

    /// The identities of this block that are authors of a work beside the subject.
    pub fn cosigners(&self, subject: &Identity<'_>) -> FxHashSet<u32> {
        let roster = self.roster;
        let mut cosigners = FxHashSet::default();
        for seat in subject.seats.iter().filter(|seat| roster.signer(**seat).position.is_some()) {
            let authors = roster.works[seat.work as usize].creators().len();
            let identities = roster.signings[seat.work as usize][..authors].iter().map(|signing| signing.identity);
            cosigners.extend(identities.filter(|identity| self.years.contains_key(identity)));
        }
        cosigners
    }

    /// Whether two who have the very name are known to differ.
    fn is_shared(&self, fits: &BTreeMap<u32, NameFit>) -> bool {
        let mut seen = SchemeSet::default();
        for (&place, _) in fits.iter().filter(|(_, fit)| **fit == NameFit::Equal) {
            let schemes = self.roster.identity(place).schemes;
            if seen.meets(schemes) {
                return true;
            }
            seen = seen.with(schemes);
        }
        false
    }

    /// The best candidate for these signatures, if it is likelier than not. Candidates of one kind of identifier are
    /// rivals. Those of two kinds may be one person, so the better kind is taken where it is sure.
    pub fn choose(&self, subject: &Identity<'_>, seats: &[Seat], candidates: &Prospects) -> Option<Choice> {
        if candidates.fits.is_empty() {
            return None;
        }
        let mut fields = BTreeMap::<Scheme, Rivals>::new();
        for (place, overlap) in self.overlaps(seats, candidates) {
            let candidate = self.roster.identity(place);
            let (fit, by_name) = candidates.fits[&place];
            let choice = Choice {
                identity: place,
                score: 0,
                is_sure: false,
                fit,
                overlap,
                years_apart: self.years_apart(place, seats),
            };
            let is_possible = !self.is_ruled_out(subject, seats, place);
            let odds =
                if is_possible { by_name * odds::of_overlap(&overlap, choice.years_apart, candidate) } else { 0.0 };
            let scheme = candidate.id.scheme();
            let unweighed = Rivals { leader: None, with_ties: 0.0, strangers: candidates.rivals[&scheme] };
            fields.entry(scheme).or_insert(unweighed).weigh(choice, by_name, odds);
        }
        let mut best: Option<Choice> = None;
        for (scheme, rivals) in fields {
            let Some(mut choice) = rivals.winner() else { continue };
            choice.is_sure = self.is_sure(candidates, &choice) && !self.are_strangers(seats, &choice);
            // A fuller bare name is no answer while the name may be an identified person's.
            if scheme.is_name() && (best.is_some() || (candidates.rivals.len() > 1 && choice.fit != NameFit::Equal)) {
                break;
            }
            if best.is_none_or(|best| !best.is_sure && (choice.is_sure || choice.score > best.score)) {
                best = Some(choice);
            }
        }
        best
    }

    fn overlaps(&self, seats: &[Seat], candidates: &Prospects) -> BTreeMap<u32, Overlap> {
        let mut overlaps = BTreeMap::new();
        if candidates.fits.len() <= MOST_WEIGHED {
            overlaps.extend(candidates.fits.keys().map(|place| (*place, Overlap::default())));
        }
        let holders = |kind, key| {
            let holders = self.holders.get(&(kind, key)).filter(|holders| holders.len() <= MOST_HOLDERS);
            holders.into_iter().flatten().filter(|(place, _)| candidates.fits.contains_key(place))
        };
        let clues = clues(self.roster, seats);
        for clue in &clues {
            for (place, times) in holders(clue.kind, clue.key) {
                overlaps.entry(*place).or_default().add(clue, *times);
            }
        }
        if overlaps.values().all(|overlap| overlap.count(ClueKind::Coauthor) == 0) {
            for key in second_circle(self.roster, seats[0]) {
                for (place, _) in holders(ClueKind::Coauthor, key) {
                    overlaps.entry(*place).or_default().second_circle += 1;
                }
            }
        }
        let coauthors = clues.iter().filter(|clue| clue.kind == ClueKind::Coauthor).count();
        for overlap in overlaps.values_mut() {
            overlap.possible_coauthors = coauthors.try_into().unwrap_or(u16::MAX);
        }
        overlaps
    }

    fn years_apart(&self, identity: u32, seats: &[Seat]) -> Option<u16> {
        let ours = seats.iter().filter_map(|seat| self.roster.works[seat.work as usize].year);
        ours.flat_map(|year| self.years[&identity].iter().map(move |theirs| theirs.abs_diff(year))).min()
    }

    /// Nobody signs a work twice, and the user may have said no.
    fn is_ruled_out(&self, subject: &Identity<'_>, seats: &[Seat], place: u32) -> bool {
        let roster = self.roster;
        let candidate = roster.identity(place);
        let theirs = roster.name(candidate.names[0]);
        let is_taken = |seat: &Seat| {
            let is_author = |signer: u32| roster.signer(Seat { signer, ..*seat }).position.is_some();
            (0..).zip(&roster.signings[seat.work as usize]).any(|(signer, signing)| {
                let name = roster.name(signing.name);
                let could_be = || {
                    !roster.identity(signing.identity).schemes.meets(candidate.schemes)
                        && name.name.fit(&theirs.name).is_some()
                };
                (signing.identity == place || (name.short_key == theirs.short_key && could_be()))
                    && signer != seat.signer
                    && is_author(signer) == is_author(seat.signer)
            })
        };
        let is_rejected = |seat: &Seat| {
            let work = roster.works[seat.work as usize].id.clone();
            let row = |position| Correction::Author { work, position, person: candidate.id.clone() };
            roster.signer(*seat).position.is_some_and(|position| !self.verdicts.allow(&row(position)))
        };
        self.verdicts.are_apart(subject.id, candidate.id)
            || seats.iter().any(|seat| is_taken(seat) || is_rejected(seat))
    }

    /// Whether they share nothing but the name, and are a generation apart or known to work in different places.
    fn are_strangers(&self, seats: &[Seat], choice: &Choice) -> bool {
        let Choice { overlap, years_apart, identity, .. } = choice;
        let is_placed = |seats: &[Seat]| {
            let mut signers = seats.iter().take(MOST_WEIGHED).map(|seat| self.roster.signer(*seat));
            signers.any(|signer| !signer.affiliations.is_empty())
        };
        let shares_a_word = overlap.count(ClueKind::Topic) + overlap.count(ClueKind::PartOfAffiliation) > 0;
        let is_elsewhere = || !shares_a_word && is_placed(seats) && is_placed(&self.roster.identity(*identity).seats);
        !overlap.has_tie()
            && overlap.count(ClueKind::Venue) == 0
            && (years_apart.is_some_and(|years| years > MOST_YEARS_APART) || is_elsewhere())
    }

    fn is_sure(&self, candidates: &Prospects, choice: &Choice) -> bool {
        let Choice { overlap, fit, score, .. } = choice;
        let name = &self.roster.name(candidates.name).name;
        let is_shared = candidates.is_shared || self.roster.identity(choice.identity).is_numbered;
        let is_common = *fit < NameFit::MiddleName || name.is_common();
        // However the weights add up, a name that many bear, or a mere initial, is not enough to link by.
        if is_common && !overlap.has_tie() {
            return false;
        }
        let least = if is_shared && overlap.coauthors() == 0 && !overlap.has_workplace() {
            SURE_AMONG_STRANGERS
        } else if is_shared || *fit < NameFit::Equal {
            SURE_AMONG_NAMESAKES
        } else {
            SURE
        };
        *score >= least
    }
}
