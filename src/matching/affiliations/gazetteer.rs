//! ROR's names, arranged so that those within a text are found word by word, abbreviated or not.

use super::countries::{self, joined};
use super::wording::{is_generic_word, is_passed_over, plain_place, telling_words, without_qualifier};
use crate::matching::words::{Gap, TextWord, key, tokens};
use crate::model::text::is_among;
use crate::model::{Body, BodyStatus};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::sync::Arc;

/// An abbreviation that more words could complete is not followed further.
const MOST_READINGS: usize = 200;
const FEWEST_MEMBERS: usize = 3;

pub struct Gazetteer<'a> {
    pub bodies: &'a [Arc<Body>],
    /// Sorted. Each word has a space after it.
    names: Vec<KnownName>,
    /// By the key of a name's words in sorted order.
    shuffled: FxHashMap<u64, Vec<u32>>,
    acronyms: FxHashMap<String, Vec<u32>>,
    /// How many names have each word.
    vocabulary: FxHashMap<String, u32>,
    /// Each with its countries.
    cities: FxHashMap<String, FxHashSet<&'a str>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct KnownName {
    words: String,
    body: u32,
    is_main: bool,
}

/// How a name stands in a text. The plainer sorts last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spelling {
    Acronym,
    Shuffled,
    Abbreviated,
    OtherName,
    MainName,
}

pub struct NameSighting {
    /// Among the text's tokens.
    pub span: Range<usize>,
    pub body: u32,
    pub spelling: Spelling,
    /// Whether the name has only such words as "Institute of Physics", which many bodies that ROR lacks could bear.
    pub is_generic: bool,
}

fn shuffled_key(mut words: Vec<&str>) -> u64 {
    words.sort_unstable();
    key(words)
}

impl<'a> Gazetteer<'a> {
    pub fn of(bodies: &'a [Arc<Body>]) -> Self {
        let is_listed = |body: &Body| matches!(body.status, Some(BodyStatus::Active | BodyStatus::Inactive));
        let names_of = |(place, body): (usize, &Arc<Body>)| {
            let known = |name: &String| {
                let words = telling_words(&tokens(without_qualifier(name)));
                KnownName { words: words.join(" ") + " ", body: place as u32, is_main: *name == body.name }
            };
            body.names()
                .filter(|_| is_listed(body))
                .map(known)
                .filter(|name| name.words.split(' ').any(|word| word.len() > 2 && !is_among(word, "ltd inc")))
                .collect::<Vec<_>>()
        };
        let mut names: Vec<_> = bodies.par_iter().enumerate().flat_map_iter(names_of).collect();
        names.par_sort_unstable();
        let mut gazetteer = Self {
            bodies,
            names: Vec::new(),
            shuffled: FxHashMap::default(),
            acronyms: FxHashMap::default(),
            vocabulary: FxHashMap::default(),
            cities: FxHashMap::default(),
        };
        for (place, name) in (0..).zip(&names) {
            let words: Vec<_> = name.words.split_whitespace().collect();
            for word in &words {
                *gazetteer.vocabulary.entry((*word).to_owned()).or_default() += 1;
            }
            gazetteer.shuffled.entry(shuffled_key(words)).or_default().push(place);
        }
        for (place, body) in (0..).zip(bodies).filter(|(_, body)| is_listed(body)) {
            for acronym in &body.acronyms {
                gazetteer.acronyms.entry(joined(&tokens(acronym))).or_default().push(place);
            }
            for (city, country) in body.sites.iter().filter_map(|site| site.city.as_ref().zip(site.country.as_ref())) {
                gazetteer.cities.entry(plain_place(city)).or_default().insert(country);
            }
        }
        Self { names, ..gazetteer }
    }

    /// The countries that have a city of this name, which [`plain_place`] has spelt.
    pub fn countries_of(&self, city: &str) -> Option<&FxHashSet<&'a str>> {
        self.cities.get(city).filter(|_| !city.is_empty())
    }

    /// Its parts that are universities or colleges themselves.
    pub fn schools_of(&self, body: &Body) -> impl Iterator<Item = &'a Body> {
        let bodies = self.bodies;
        let places =
            body.children.iter().filter_map(move |child| bodies.binary_search_by_key(&child, |body| &body.id).ok());
        places.map(move |place| &*bodies[place]).filter(|part| part.is_of_kind("education"))
    }

    /// Whether it is made up of universities, such as the campuses of a state's system.
    pub fn is_federation(&self, body: &Body) -> bool {
        body.is_of_kind("education") && self.schools_of(body).count() >= FEWEST_MEMBERS
    }

    pub fn sightings(&self, tokens: &[TextWord]) -> Vec<NameSighting> {
        let places: Vec<_> = (0..tokens.len()).filter(|&place| !is_passed_over(&tokens[place].word)).collect();
        let words = telling_words(tokens);
        let mut found = Vec::new();
        for start in 0..words.len() {
            let mut readings = vec![NameReading { names: 0..self.names.len(), length: 0, is_abbreviated: false }];
            for end in start..words.len() {
                readings = self.read_on(&readings, &words[end], &tokens[places[end]]);
                if readings.is_empty() {
                    break;
                }
                for reading in &readings {
                    let whole =
                        self.names[reading.names.clone()].iter().take_while(|name| name.words.len() == reading.length);
                    for name in whole.filter(|_| !reading.is_abbreviated || end > start) {
                        let plain = if name.is_main { Spelling::MainName } else { Spelling::OtherName };
                        let spelling = if reading.is_abbreviated { Spelling::Abbreviated } else { plain };
                        found.push(self.sighting(places[start]..places[end] + 1, name, spelling));
                    }
                }
            }
        }
        self.add_shuffled(tokens, &mut found);
        self.add_acronyms(tokens, &mut found);
        found
    }

    fn sighting(&self, span: Range<usize>, name: &KnownName, spelling: Spelling) -> NameSighting {
        let is_generic = name.words.split_whitespace().all(is_generic_word);
        NameSighting { span, body: name.body, spelling, is_generic }
    }

    /// The readings that go on with this word, or with one that it abbreviates.
    fn read_on(&self, readings: &[NameReading], word: &str, token: &TextWord) -> Vec<NameReading> {
        let is_known = self.vocabulary.get(word).is_some_and(|names| *names >= 8);
        let may_abbreviate = word.len() >= 2
            && !token.is_number()
            && !token.is_in_capitals
            && (token.after == Gap::Dot && word.len() <= 8
                || word.len() >= 3 && !is_known
                || is_among(word, "tech med nat bio agr"));
        let mut next = Vec::new();
        for NameReading { names, length, is_abbreviated } in readings {
            let within = &self.names[names.clone()];
            let start = within.partition_point(|name| &name.words[*length..] < word);
            let mut at = start;
            while let Some(name) = within.get(at).filter(|name| name.words[*length..].starts_with(word)) {
                let whole = name.words[*length..].split_inclusive(' ').next().unwrap_or_default();
                let is_exact = whole.len() == word.len() + 1;
                if !(is_exact || may_abbreviate) || next.len() >= MOST_READINGS {
                    break;
                }
                let count = within[at..].partition_point(|name| name.words[*length..].starts_with(whole));
                let first = names.start + at;
                next.push(NameReading {
                    names: first..first + count,
                    length: length + whole.len(),
                    is_abbreviated: *is_abbreviated || !is_exact,
                });
                at += count;
            }
        }
        next
    }

    /// "Cagliari University" for "University of Cagliari", where that is all of a part of the text.
    fn add_shuffled(&self, tokens: &[TextWord], found: &mut Vec<NameSighting>) {
        let mut start = 0;
        for part in tokens.split_inclusive(|token| token.after == Gap::Break) {
            let words = telling_words(part);
            let names = self.shuffled.get(&shuffled_key(words.iter().map(String::as_str).collect()));
            for &name in names.into_iter().flatten().filter(|_| words.len() > 1) {
                let first = start + part.iter().take_while(|token| is_passed_over(&token.word)).count();
                found.push(self.sighting(first..start + part.len(), &self.names[name as usize], Spelling::Shuffled));
            }
            start += part.len();
        }
    }

    fn add_acronyms(&self, tokens: &[TextWord], found: &mut Vec<NameSighting>) {
        for (start, first) in tokens.iter().enumerate() {
            let is_word_in_capitals = first.is_in_capitals || (first.before == Gap::Break && first.word.len() > 4);
            for end in (start + 1..=tokens.len().min(start + 2)).filter(|_| is_word_in_capitals) {
                let acronym = joined(&tokens[start..end]);
                let bodies = self.acronyms.get(&acronym).filter(|_| {
                    acronym.len() >= 3
                        && !self.cities.contains_key(&acronym)
                        && countries::mentions(&tokens[start..end]).is_empty()
                });
                for &body in bodies.into_iter().flatten() {
                    found.push(NameSighting { span: start..end, body, spelling: Spelling::Acronym, is_generic: false });
                }
            }
        }
    }
}

/// The names that start with the words read so far, which take `length` bytes of each.
struct NameReading {
    names: Range<usize>,
    length: usize,
    is_abbreviated: bool,
}
