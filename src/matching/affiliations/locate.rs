//! Which of the names that are sighted in an affiliation mean their bodies, given the places and the words beside them.

use super::countries::{self, CountryMention};
use super::gazetteer::{
    Gazetteer, NameSighting, Spelling, is_generic_word, is_passed_over, plain_place, plain_words, usual,
};
use crate::matching::words::{Gap, TextWord, is_among, tokens};
use crate::model::{Body, BodyStatus, Id};
use std::cmp::Reverse;
use std::ops::Range;

/// No affiliation is longer; the rest is a biography, or a whole list in one piece.
const MOST_WORDS: usize = 200;

const FEWEST_MEMBERS: usize = 3;
const LEGAL_FORMS: &str = "inc ltd co corp corporation gmbh llc ag company";

pub const TIED: &str = "another body of that name fits as well";

pub struct Located<'a> {
    pub body: &'a Body,
    /// `None` if it is sure.
    pub doubt: Option<&'static str>,
    pub evidence: String,
    is_acronym: bool,
}

/// What a text says of where a body is. The better sorts last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Whereabouts {
    OtherCountry,
    OtherCity,
    Unstated,
    Country,
    Region,
    City,
}

struct Affiliation<'a> {
    gazetteer: &'a Gazetteer<'a>,
    tokens: Vec<TextWord>,
    /// As [`plain_place`] spells a city, between spaces.
    words: String,
    countries: Vec<CountryMention>,
}

pub fn locate<'a>(gazetteer: &Gazetteer<'a>, text: &str) -> Vec<Located<'a>> {
    let mut tokens = tokens(text);
    tokens.truncate(MOST_WORDS);
    // The number of a footnote, as in "1West Virginia University".
    for token in tokens.iter_mut().filter(|token| token.before == Gap::Break) {
        let word = token.word.trim_start_matches(|c: char| c.is_ascii_digit());
        if word.len() > 2 {
            token.word = word.to_owned();
        }
    }
    let mut sightings = gazetteer.sightings(&tokens);
    let text = Affiliation {
        gazetteer,
        words: format!(" {} ", plain_words(&tokens)),
        countries: countries::mentions(&tokens),
        tokens,
    };
    sightings.sort_by_key(|sighting| (Reverse(sighting.span.len()), sighting.span.start));

    let mut taken: Vec<Range<usize>> = Vec::new();
    let mut chosen = Vec::new();
    for rivals in sightings.chunk_by(|a, b| a.span == b.span) {
        let span = &rivals[0].span;
        if taken.iter().any(|other| other.start < span.end && span.start < other.end) {
            continue;
        }
        let found = text.choose(rivals);
        // A name hides those within it even when it is another country's, unless it was read into the text.
        if found.is_some()
            || (rivals.iter().any(|rival| rival.spelling >= Spelling::OtherName) && !text.has_break_within(span))
        {
            taken.push(span.clone());
        }
        chosen.extend(found);
    }
    let body_of = |pick: &Pick<'_>| -> &'a Body { &gazetteer.bodies[pick.sighting.body as usize] };
    let mut located = Vec::new();
    for pick in &chosen {
        let body = body_of(pick);
        let has_kin = chosen.iter().any(|other| are_kin(body, body_of(other)));
        let doubt = text.doubt(pick, body, has_kin);
        if doubt.is_none() || text.is_worth_a_look(pick) {
            located.push(Located {
                body,
                doubt,
                evidence: pick.in_words(),
                is_acronym: pick.sighting.spelling == Spelling::Acronym,
            });
        }
    }
    keep_to_employers(&mut located);
    located.sort_by_key(|found| (&found.body.id, found.doubt));
    located.dedup_by_key(|found| &found.body.id);
    located
}

/// Beside a university, a laboratory or an agency is mostly its department or its sponsor, and an acronym is no better.
fn keep_to_employers(located: &mut [Located<'_>]) {
    let spelt_out =
        || located.iter().filter(|found| found.doubt.is_none() && !found.is_acronym).map(|found| found.body);
    let named = spelt_out().count();
    let universities: Vec<_> =
        spelt_out().filter(|body| body.is_of_kind("education")).map(|body| body.id.clone()).collect();
    for found in located.iter_mut().filter(|found| found.doubt.is_none()) {
        let body = found.body;
        let is_part = body.parents.iter().any(|(parent, _)| universities.contains(parent));
        let is_employer = ["education", "healthcare", "company"].iter().any(|kind| body.is_of_kind(kind));
        let is_laboratory = body.name.contains("Key Laboratory");
        if is_part
            || (found.is_acronym && named > 0)
            || (!is_employer && !universities.is_empty())
            || (is_laboratory && named > 1)
        {
            found.doubt = Some("the text names another institution more plainly");
        }
    }
}

fn are_kin(one: &Body, other: &Body) -> bool {
    [(one, other), (other, one)].iter().any(|(part, whole)| part.parents.iter().any(|(parent, _)| *parent == whole.id))
}

struct Pick<'s> {
    sighting: &'s NameSighting,
    whereabouts: Whereabouts,
    /// Whether another body fits as well.
    is_tied: bool,
}

impl Pick<'_> {
    fn in_words(&self) -> String {
        let name = match self.sighting.spelling {
            Spelling::MainName => "its name",
            Spelling::OtherName => "another of its names",
            Spelling::Abbreviated => "its name, abbreviated",
            Spelling::Shuffled => "the words of its name",
            Spelling::Acronym => "its acronym",
        };
        let place = match self.whereabouts {
            Whereabouts::City => ", and its city",
            Whereabouts::Region => ", and its region",
            Whereabouts::Country | Whereabouts::OtherCity => ", and its country",
            Whereabouts::Unstated | Whereabouts::OtherCountry => "",
        };
        format!("the text has {name}{place}")
    }
}

impl Affiliation<'_> {
    fn body(&self, sighting: &NameSighting) -> &Body {
        &self.gazetteer.bodies[sighting.body as usize]
    }

    fn has_break_within(&self, span: &Range<usize>) -> bool {
        self.tokens[span.start..span.end - 1].iter().any(|token| token.after == Gap::Break)
    }

    fn choose<'s>(&self, rivals: &'s [NameSighting]) -> Option<Pick<'s>> {
        let mut ranked = Vec::new();
        for sighting in rivals {
            let body = self.body(sighting);
            let whereabouts = self.whereabouts(body, &sighting.span);
            let is_loose = sighting.spelling <= Spelling::Shuffled;
            let rank = (whereabouts, !is_loose, body.status == Some(BodyStatus::Active), sighting.spelling);
            // "Northeastern University, China" is not Boston's, and a part of a name does not run over a comma.
            if whereabouts != Whereabouts::OtherCountry
                && (!self.has_break_within(&sighting.span) || self.starts_name(&sighting.span))
            {
                ranked.push((rank, sighting));
            }
        }
        ranked.sort_by_key(|(rank, sighting)| (Reverse(*rank), sighting.body));
        let (best, sighting) = *ranked.first()?;
        let is_tied = ranked.iter().any(|(rank, other)| {
            let is_as_good = *rank == best
                || (best.0 < Whereabouts::Region
                    && (rank.1, rank.2) == (best.1, best.2)
                    && rank.0 == best.0
                    && best.0 == Whereabouts::Unstated
                    && self.body(other).sites != self.body(sighting).sites
                    && other.spelling >= Spelling::MainName);
            is_as_good && other.body != sighting.body
        });
        Some(Pick { sighting, whereabouts: best.0, is_tied })
    }

    fn whereabouts(&self, body: &Body, span: &Range<usize>) -> Whereabouts {
        let is_outside = |other: &Range<usize>| other.start >= span.end || other.end <= span.start;
        let named: Vec<_> = self
            .countries
            .iter()
            .filter(|mention| is_outside(&mention.span))
            .flat_map(|mention| mention.codes)
            .collect();
        let has = |place: &Option<String>| {
            place.as_ref().is_some_and(|place| self.words.contains(&format!(" {} ", plain_place(place))))
        };
        let mut best = Whereabouts::OtherCountry;
        for site in &body.sites {
            let country = site.country.as_deref().unwrap_or_default();
            let is_named = named.iter().any(|code| countries::includes(code, country));
            let cities = || self.cities(span);
            best = best.max(match () {
                () if !named.is_empty() && !is_named => Whereabouts::OtherCountry,
                () if has(&site.city) => Whereabouts::City,
                () if has(&site.region) => Whereabouts::Region,
                () if cities().any(|countries| countries.contains(country)) => Whereabouts::OtherCity,
                () if is_named => Whereabouts::Country,
                () if cities().next().is_some() => Whereabouts::OtherCountry,
                () => Whereabouts::Unstated,
            });
        }
        if body.sites.is_empty() { Whereabouts::Unstated } else { best }
    }

    /// For each part after a name that is a city, the countries that have such a one.
    fn cities(&self, span: &Range<usize>) -> impl Iterator<Item = &rustc_hash::FxHashSet<&str>> {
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
    fn starts_name(&self, span: &Range<usize>) -> bool {
        let first = &self.tokens[span.start];
        let Some(previous) = self.tokens[..span.start].last().filter(|_| first.before != Gap::Break) else {
            return true;
        };
        let is_joint =
            is_among(&previous.word, "and at the from with und et") || previous.word.len() == 1 || previous.is_number();
        is_joint || first.before == Gap::Dash && previous.is_in_capitals
    }

    /// The same for a text without commas, where a department's name comes first.
    fn follows_a_unit(&self, span: &Range<usize>) -> bool {
        let before = &self.tokens[..span.start];
        let part = &before[before.iter().rposition(|token| token.before == Gap::Break).unwrap_or(0)..];
        let changes_name = |word: &str| {
            is_among(
                word,
                "new north south east west northern southern eastern western central technical technological medical state national federal normal city catholic polytechnic open free agricultural international islamic american royal first second",
            )
        };
        let has = |is_wanted: fn(&str) -> bool| part.iter().any(|token| is_wanted(&token.word));
        has(is_unit) && !has(is_hospital) && part.last().is_some_and(|last| !changes_name(&last.word))
    }

    /// Whether nothing after it seems to belong to the name, as "of Technology" does to "Zhejiang University".
    fn ends_name(&self, span: &Range<usize>, body: &Body) -> bool {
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
            || (!self.is_federation(body) && self.gazetteer.countries_of(&plain_words(&after[..1])).is_some())
            || (!is_passed_over(&next.word) && after.iter().take(4).any(|token| is_unit(&token.word)))
    }

    fn is_before_legal_form(&self, span: &Range<usize>) -> bool {
        self.starts_name(span) && self.tokens.get(span.end).is_some_and(|next| is_among(&next.word, LEGAL_FORMS))
    }

    /// Whether it is made up of universities, such as the campuses of a state's system.
    fn is_federation(&self, body: &Body) -> bool {
        let is_school = |child: &&Id| {
            let found = self.gazetteer.bodies.binary_search_by_key(child, |body| &body.id);
            found.is_ok_and(|place| self.gazetteer.bodies[place].is_of_kind("education"))
        };
        body.is_of_kind("education") && body.children.iter().filter(is_school).count() >= FEWEST_MEMBERS
    }

    /// "Royal Holloway, University of London" is a member that ROR may lack, and not the federation.
    fn follows_a_member(&self, span: &Range<usize>, body: &Body) -> bool {
        let mut parts = self.tokens[..span.start].split_inclusive(|token| token.after == Gap::Break);
        let Some(part) = parts.next_back() else { return false };
        let is_proper =
            |token: &TextWord| !token.is_number() && !is_generic_word(&token.word) && !is_passed_over(&token.word);
        let is_of_unit = part.iter().any(|token| is_unit(&token.word) && usual(&token.word) != "college");
        part.iter().any(is_proper) && !is_of_unit && self.is_federation(body)
    }

    fn doubt(&self, pick: &Pick<'_>, body: &Body, has_kin: bool) -> Option<&'static str> {
        let Pick { sighting, whereabouts, is_tied } = *pick;
        let span = &sighting.span;
        let is_here = whereabouts == Whereabouts::City;
        let is_whole = self.starts_name(span) && self.ends_name(span, body);
        let is_alone = self.tokens[span.start].before == Gap::Break && self.tokens[span.end - 1].after == Gap::Break;
        let is_national =
            whereabouts >= Whereabouts::OtherCity && whereabouts != Whereabouts::Unstated && body.children.len() >= 10;
        let is_single = self.tokens[span.clone()].iter().filter(|token| !is_passed_over(&token.word)).count() == 1;
        let is_place = self.gazetteer.countries_of(&plain_words(&self.tokens[span.clone()])).is_some();
        let is_vouched = match sighting.spelling {
            Spelling::Acronym => is_alone && is_here,
            _ if is_single => {
                (is_alone || self.is_before_legal_form(span))
                    && !is_place
                    && !sighting.is_generic
                    && (whereabouts >= Whereabouts::Country
                        || is_national
                        || body.is_of_kind("company") && whereabouts >= Whereabouts::OtherCity)
            }
            _ if sighting.is_generic => {
                has_kin
                    || is_national
                    || (is_whole && is_here && self.is_only_name(span))
                    || (is_whole && whereabouts >= Whereabouts::Country && body.name.starts_with("National "))
            }
            Spelling::Shuffled => whereabouts >= Whereabouts::Region,
            // Hospitals and colleges of one name stand in many towns.
            _ if whereabouts == Whereabouts::OtherCity => {
                is_national || body.name.to_lowercase().contains("univ") || body.is_of_kind("company")
            }
            _ => true,
        };
        if is_tied {
            Some(TIED)
        } else if !is_vouched {
            Some("many bodies could be called so")
        } else if sighting.spelling != Spelling::Acronym
            && !((self.starts_name(span) || self.follows_a_unit(span)) && self.ends_name(span, body))
        {
            Some("the name may be part of a longer one")
        } else if self.follows_a_member(span, body)
            || (sighting.spelling != Spelling::MainName && self.is_federation(body) && body.name.ends_with("System"))
        {
            Some("the text may name a member of it")
        } else {
            None
        }
    }

    /// Whether no university or academy is named beside it, whose department it would be.
    fn is_only_name(&self, span: &Range<usize>) -> bool {
        let others = self.tokens[..span.start].iter().chain(&self.tokens[span.end..]);
        !others.map(|token| usual(&token.word)).any(|word| is_among(word, "university academy"))
    }

    fn is_worth_a_look(&self, pick: &Pick<'_>) -> bool {
        let is_telling = pick.sighting.span.len() > 1 && !pick.sighting.is_generic;
        is_telling
            || (pick.whereabouts == Whereabouts::City
                && self.starts_name(&pick.sighting.span)
                && self.is_only_name(&pick.sighting.span))
    }
}

fn is_hospital(word: &str) -> bool {
    usual(word) == "hospital"
}

/// Whether the word starts the name of a part of an institution.
fn is_unit(word: &str) -> bool {
    is_among(
        usual(word),
        "department dept dep dipartimento departamento departement school college faculty fac institute center division div laboratory unit section program programme group graduate chair clinic service library campus",
    )
}
