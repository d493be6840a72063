//! The held work that a reference in words means.

mod citation;

use super::proposal::{Cells, Proposal};
use super::words::key;
use super::works::Card;
use super::{Cell, Holdings, WorkProfile};
use crate::identity::Correction;
use citation::{Citation, ReferenceFit};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// A key that more works share proposes none.
const LARGEST_BLOCK: usize = 24;
/// So many words at either end of a title are a key.
const KEY_WORDS: usize = 3;
const SURE: i32 = 10;
const WORTH_A_LOOK: i32 = 7;
/// By which the best candidate has to lead.
const MARGIN: i32 = 4;

pub struct ReferenceMatch<'a> {
    citing: &'a WorkProfile,
    text: &'a str,
    cited: &'a WorkProfile,
    fit: ReferenceFit,
    is_sure: bool,
}

pub fn propose<'a>(holdings: &Holdings<'a>) -> Vec<ReferenceMatch<'a>> {
    if holdings.works.iter().all(|work| work.references.is_empty()) {
        return Vec::new();
    }
    let cards: Vec<_> = holdings.works.par_iter().map(Card::of).collect();
    let shelf = Shelf::of(&cards);
    let references =
        holdings.works.par_iter().flat_map_iter(|work| work.references.iter().map(move |text| (work, text)));
    let best = |(citing, text): (&'a WorkProfile, &'a String)| {
        let reference = Citation::of(text);
        let mut fits = Vec::new();
        for card in shelf.candidates(&reference).into_iter().map(|place| &cards[place]) {
            let fit = reference.fit(card);
            let row = || Correction::Cites { work: citing.id.clone(), text: text.clone(), cited: card.work.id.clone() };
            if fit.points >= WORTH_A_LOOK && card.work.id != citing.id && holdings.verdicts.allow(&row()) {
                fits.push((fit, card.work));
            }
        }
        fits.sort_by_key(|(fit, _)| -fit.points);
        let rival = fits.get(1).map_or(0, |(fit, _)| fit.points);
        let (fit, cited) = fits.into_iter().next()?;
        let is_sure = fit.points >= SURE && fit.points >= rival + MARGIN;
        Some(ReferenceMatch { citing, text, cited, fit, is_sure })
    };
    references.filter_map(best).collect()
}

/// The works under their keys.
struct Shelf {
    /// Sorted by key.
    places: Vec<(u64, u32)>,
    blocks: FxHashMap<u64, std::ops::Range<u32>>,
}

impl Shelf {
    fn of(cards: &[Card<'_>]) -> Self {
        let keyed = |(place, card): (usize, _)| Self::keys(card).into_iter().map(move |key| (key, place as u32));
        let mut places: Vec<_> = cards.par_iter().enumerate().flat_map_iter(keyed).collect();
        places.par_sort_unstable();
        let mut blocks = FxHashMap::default();
        let mut start = 0;
        for block in places.chunk_by(|a, b| a.0 == b.0) {
            let end = start + block.len() as u32;
            if block.len() <= LARGEST_BLOCK {
                blocks.insert(block[0].0, start..end);
            }
            start = end;
        }
        Self { places, blocks }
    }

    fn keys(card: &Card<'_>) -> Vec<u64> {
        let words: Vec<_> = card.title.words.split_whitespace().collect();
        let count = words.len().min(KEY_WORDS);
        let mut keys = vec![key(&words[..count]), key(&words[words.len() - count..])];
        if let Some(year) = card.work.year {
            let surname = card.first_surname();
            keys.extend(["", &card.volume, &card.first_page].map(|number| key((surname, year, number))));
        }
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    fn candidates(&self, reference: &Citation) -> Vec<usize> {
        let words: Vec<_> = reference.tokens.iter().map(|token| token.word.as_str()).collect();
        let mut keys: Vec<_> = (1..=KEY_WORDS).flat_map(|count| words.windows(count).map(key)).collect();
        for surname in words.iter().filter(|word| word.len() > 1).take(4) {
            for &year in reference.years.iter().take(3) {
                let numbers = reference.numbers.iter().take(8).map(String::as_str).chain([""]);
                keys.extend(numbers.map(|number| key((surname, year, number))));
            }
        }
        let blocks = keys.iter().filter_map(|key| self.blocks.get(key));
        let mut places: Vec<_> =
            blocks.flat_map(|block| block.clone().map(|at| self.places[at as usize].1 as usize)).collect();
        places.sort_unstable();
        places.dedup();
        places
    }
}

impl Proposal for ReferenceMatch<'_> {
    fn row(&self) -> Correction {
        Correction::Cites { work: self.citing.id.clone(), text: self.text.into(), cited: self.cited.id.clone() }
    }

    fn is_sure(&self) -> bool {
        self.is_sure
    }

    fn evidence(&self) -> String {
        let ReferenceFit { agreeing, differing, points } = &self.fit;
        let mut evidence = format!("the reference agrees in {}", agreeing.join(", "));
        if !differing.is_empty() {
            evidence += &format!("; it differs in {}", differing.join(", "));
        }
        if *points >= SURE && !self.is_sure {
            evidence += "; but another work fits as well";
        }
        evidence
    }

    fn cells(&self) -> Cells {
        Cells::default()
            .number("score", (self.fit.points as usize * 6).min(100))
            .with("work", Some(Cell::Thing(self.citing.id.clone())))
            .text("reference", self.text)
            .text("objectTitle", &self.cited.title)
            .text("objectAuthors", self.cited.byline())
            .year("objectYear", self.cited.year)
            .text("objectPlace", self.cited.place())
    }
}
