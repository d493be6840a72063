//! An affiliation's text: the places that it names, and where a name within it starts and ends.

use super::countries::{self, CountryMention};
use super::gazetteer::Gazetteer;
use super::wording::{is_generic_word, is_passed_over, plain_place, plain_words, usual};
use crate::matching::words::{Gap, TextWord, tokens};
use crate::model::text::is_among;
use crate::model::{Body, Site};
use rustc_hash::FxHashSet;
use std::ops::Range;

/// No affiliation is longer; the rest is a biography, or a whole list in one piece.
const MOST_WORDS: usize = 200;

const LEGAL_FORMS: &str = "inc ltd co corp corporation gmbh llc ag company";
/// Before a name, each makes another body's of it.
const QUALIFIERS: &str = "new north south east west northern southern eastern western central technical \
    technological medical state national federal normal city catholic polytechnic open free agricultural \
    international islamic american royal first second";
/// Each starts the name of a part of an institution.
const UNITS: &str = "department dept dep dipartimento departamento departement school college faculty fac institute \
    center division div laboratory unit section program programme group graduate chair clinic service library campus";

/// What a text says of where a body is. The better sorts last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Whereabouts {
    OtherCountry,
    OtherCity,
    Unstated,
    Country,
    Region,
    City,
}

pub struct Affiliation<'a> {
    pub gazetteer: &'a Gazetteer<'a>,
    pub tokens: Vec<TextWord>,
    /// As [`plain_place`] spells a city.
    words: String,
    countries: Vec<CountryMention>,
}

impl<'a> Affiliation<'a> {
    pub fn of(gazetteer: &'a Gazetteer<'a>, text: &str) -> Self {
        let mut tokens = tokens(text);
        tokens.truncate(MOST_WORDS);
        // The number of a footnote, as in "1West Virginia University".
        for token in tokens.iter_mut().filter(|token| token.before == Gap::Break) {
            let word = token.word.trim_start_matches(|c: char| c.is_ascii_digit());
            if word.len() > 2 {
                token.word = word.to_owned();
            }
        }
        Self { gazetteer, words: plain_words(&tokens), countries: countries::mentions(&tokens), tokens }
    }

    pub fn has_break_within(&self, span: &Range<usize>) -> bool {
        self.tokens[span.start..span.end - 1].iter().any(|token| token.after == Gap::Break)
    }

    fn words_beside(&self, span: &Range<usize>) -> String {
        format!("{} , {}", plain_words(&self.tokens[..span.start]), plain_words(&self.tokens[span.end..]))
    }

    /// For a body whose name stands at `span`.
    pub fn whereabouts(&self, body: &Body, span: &Range<usize>) -> Whereabouts {
        body.sites.iter().map(|site| self.whereabouts_of_site(site, span)).max().unwrap_or(Whereabouts::Unstated)
    }

    fn whereabouts_of_site(&self, site: &Site, span: &Range<usize>) -> Whereabouts {
        let country = site.country.as_deref().unwrap_or_default();
        let beside = self.countries.iter().filter(|other| other.span.start >= span.end || other.span.end <= span.start);
        let named: Vec<_> = beside.flat_map(|mention| mention.codes).collect();
        let is_named = named.iter().any(|code| countries::includes(code, country));
        if !named.is_empty() && !is_named {
            return Whereabouts::OtherCountry;
        }
        let cities: Vec<_> = self.cities(span).collect();
        let has_city_there = cities.iter().any(|countries| countries.contains(country));
        let is_abroad = !is_named && !cities.is_empty() && !has_city_there;
        // The York in "University of York, Toronto" says nothing of where it is.
        let words = if is_abroad { &self.words_beside(span) } else { &self.words };
        let has = |place: &Option<String>| place.as_ref().is_some_and(|place| has_run(words, &plain_place(place)));
        if has(&site.city) {
            Whereabouts::City
        } else if has(&site.region) {
            Whereabouts::Region
        } else if has_city_there {
            Whereabouts::OtherCity
        } else if is_named {
            Whereabouts::Country
        } else if is_abroad {
            Whereabouts::OtherCountry
        } else {
            Whereabouts::Unstated
        }
    }

    /// For each part after a name that is a city, the countries that have such a one.
    fn cities(&self, span: &Range<usize>) -> impl Iterator<Item = &FxHashSet<&str>> {
        let parts = self.tokens[span.end..].split_inclusive(|token| token.after == Gap::Break);
        parts.filter_map(|part| {
            let words: Vec<_> =
                part.iter().filter(|token| !token.is_number() && token.word.len() > 2).cloned().collect();
            let is_country = !countries::mentions(&words).is_empty();
            let is_of_name = words.iter().all(|word| self.tokens[span.clone()].iter().any(|own| own.word == word.word));
            self.gazetteer.countries_of(&plain_words(&words)).filter(|_| !is_country && !is_of_name)
        })
    }

    /// Whether nothing before it seems to belong to the name, as "New" does to "York University".
    pub fn starts_name(&self, span: &Range<usize>) -> bool {
        let first = &self.tokens[span.start];
        let Some(previous) = self.tokens[..span.start].last().filter(|_| first.before != Gap::Break) else {
            return true;
        };
        let is_joint =
            is_among(&previous.word, "and at the from with und et") || previous.word.len() == 1 || previous.is_number();
        is_joint || first.before == Gap::Dash && previous.is_in_capitals
    }

    /// The same for a text without commas, where a department's name comes first.
    pub fn follows_a_unit(&self, span: &Range<usize>) -> bool {
        let before = &self.tokens[..span.start];
        let part = &before[before.iter().rposition(|token| token.before == Gap::Break).unwrap_or(0)..];
        let has = |is_wanted: fn(&str) -> bool| part.iter().any(|token| is_wanted(&token.word));
        has(is_unit) && !has(is_hospital) && part.last().is_some_and(|last| !is_among(&last.word, QUALIFIERS))
    }

    /// Whether nothing after it seems to belong to the name, as "of Technology" does to "Zhejiang University".
    pub fn ends_name(&self, span: &Range<usize>, body: &Body) -> bool {
        let last = &self.tokens[span.end - 1];
        let Some(next) = self.tokens.get(span.end).filter(|_| last.after != Gap::Break) else { return true };
        let after =
            self.tokens[span.end..].split_inclusive(|token| token.after == Gap::Break).next().unwrap_or_default();
        let words = plain_words(after) + " ";
        // A university's hospital is mostly a body of its own.
        if after.iter().take(2).any(|token| is_hospital(&token.word))
            || words.starts_with("medical center ")
            || words.starts_with("health science center ")
        {
            return !body.is_of_kind("education") && !body.is_of_kind("facility");
        }
        let mut places = body.sites.iter().flat_map(|site| [&site.city, &site.region]).flatten();
        is_among(&next.word, "and und et")
            || is_among(&next.word, LEGAL_FORMS)
            || (last.after == Gap::Dot && last.word.len() > 5)
            || next.is_number()
            || next.is_in_capitals && !last.is_in_capitals
            || places.any(|place| words.starts_with(&(plain_place(place) + " ")))
            || self.countries.iter().any(|mention| mention.span.start == span.end)
            || (!self.gazetteer.is_federation(body) && self.gazetteer.countries_of(&plain_words(&after[..1])).is_some())
            || (!is_passed_over(&next.word) && after.iter().take(4).any(|token| is_unit(&token.word)))
    }

    pub fn is_before_legal_form(&self, span: &Range<usize>) -> bool {
        self.starts_name(span) && self.tokens.get(span.end).is_some_and(|next| is_among(&next.word, LEGAL_FORMS))
    }

    /// The members of a federation whose own words stand anywhere beside its name, as "Royal Holloway" may.
    pub fn members_named(&self, span: &Range<usize>, body: &Body) -> Vec<&'a Body> {
        if !self.gazetteer.is_federation(body) {
            return Vec::new();
        }
        let (shared, beside) = (plain_words(&self.tokens[span.clone()]), self.words_beside(span));
        let is_named = |member: &&Body| {
            let name = plain_place(&member.name);
            let own: Vec<_> = name.split(' ').filter(|word| !is_among(word, &shared)).collect();
            has_run(&name, &shared) && !own.iter().all(|word| is_generic_word(word)) && has_run(&beside, &own.join(" "))
        };
        self.gazetteer.schools_of(body).filter(is_named).collect()
    }

    /// "Royal Holloway, University of London" is a member that ROR may lack, and not the federation.
    pub fn is_beside_a_member(&self, span: &Range<usize>, body: &Body) -> bool {
        let ends_part = |token: &TextWord| token.after == Gap::Break;
        let is_proper =
            |token: &TextWord| !token.is_number() && !is_generic_word(&token.word) && !is_passed_over(&token.word);
        let is_name = |part: &[TextWord]| {
            let is_of_unit = part.iter().any(|token| is_unit(&token.word) && usual(&token.word) != "college");
            part.iter().any(is_proper) && !is_of_unit
        };
        let is_address = |part: &[TextWord]| {
            let is_of_place =
                |token: &TextWord| token.is_number() || self.gazetteer.countries_of(&token.word).is_some();
            part.iter().any(is_of_place) || !countries::mentions(part).is_empty()
        };
        let before = self.tokens[..span.start].split_inclusive(ends_part).next_back();
        let after = self.tokens[span.end..].split_inclusive(ends_part).next();
        self.gazetteer.is_federation(body)
            && (before.is_some_and(is_name) || after.is_some_and(|part| is_name(part) && !is_address(part)))
    }

    /// Whether no university or academy is named beside it, whose department it would be.
    pub fn is_only_name(&self, span: &Range<usize>) -> bool {
        let others = self.tokens[..span.start].iter().chain(&self.tokens[span.end..]);
        !others.map(|token| usual(&token.word)).any(|word| is_among(word, "university academy"))
    }
}

fn has_run(words: &str, run: &str) -> bool {
    format!(" {words} ").contains(&format!(" {run} "))
}

fn is_hospital(word: &str) -> bool {
    usual(word) == "hospital"
}

fn is_unit(word: &str) -> bool {
    is_among(usual(word), UNITS)
}
