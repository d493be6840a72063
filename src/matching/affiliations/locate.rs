//! Which of the names that are sighted in an affiliation mean their bodies, given the places and the words beside them.

use super::gazetteer::{Gazetteer, NameSighting, Spelling};
use super::text::{Affiliation, Whereabouts};
use super::wording::{is_passed_over, plain_words};
use crate::matching::words::Gap;
use crate::model::{Body, BodyStatus};
use std::cmp::Reverse;
use std::ops::Range;

pub const TIED: &str = "another body of that name fits as well";

pub struct Located<'a> {
    pub body: &'a Body,
    /// `None` if it is sure.
    pub doubt: Option<&'static str>,
    pub evidence: String,
    is_acronym: bool,
}

pub fn locate<'a>(gazetteer: &'a Gazetteer<'a>, text: &str) -> Vec<Located<'a>> {
    let text = Affiliation::of(gazetteer, text);
    let mut sightings = gazetteer.sightings(&text.tokens);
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
        if let [member] = text.members_named(&pick.sighting.span, body)[..] {
            let evidence = "the text has the words of its name".into();
            located.push(Located { body: member, doubt: None, evidence, is_acronym: false });
            continue;
        }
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

/// How well a body fits a name in the text. The better sorts last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SightingRank {
    whereabouts: Whereabouts,
    /// Whether the words of its name stand in their order.
    is_in_order: bool,
    is_active: bool,
    spelling: Spelling,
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

    fn choose<'s>(&self, rivals: &'s [NameSighting]) -> Option<Pick<'s>> {
        let mut ranked: Vec<(SightingRank, &'s NameSighting)> = Vec::new();
        for sighting in rivals {
            let body = self.body(sighting);
            let whereabouts = self.whereabouts(body, &sighting.span);
            let rank = SightingRank {
                whereabouts,
                is_in_order: sighting.spelling > Spelling::Shuffled,
                is_active: body.status == Some(BodyStatus::Active),
                spelling: sighting.spelling,
            };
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
            // Where the text gives no place, a plainer spelling does not decide between namesakes in two places.
            let but_for_spelling = SightingRank { spelling: best.spelling, ..*rank };
            let is_namesake = best.whereabouts == Whereabouts::Unstated
                && but_for_spelling == best
                && other.spelling == Spelling::MainName
                && self.body(other).sites != self.body(sighting).sites;
            (*rank == best || is_namesake) && other.body != sighting.body
        });
        Some(Pick { sighting, whereabouts: best.whereabouts, is_tied })
    }

    fn doubt(&self, pick: &Pick<'_>, body: &Body, has_kin: bool) -> Option<&'static str> {
        let Pick { sighting, whereabouts, is_tied } = *pick;
        let span = &sighting.span;
        let is_here = whereabouts == Whereabouts::City;
        let is_whole = self.starts_name(span) && self.ends_name(span, body);
        let is_alone = self.tokens[span.start].before == Gap::Break && self.tokens[span.end - 1].after == Gap::Break;
        let is_in_its_country = whereabouts >= Whereabouts::OtherCity && whereabouts != Whereabouts::Unstated;
        let is_national = is_in_its_country && body.children.len() >= 10;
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
        } else if self.is_beside_a_member(span, body)
            || (sighting.spelling != Spelling::MainName
                && self.gazetteer.is_federation(body)
                && body.name.ends_with("System"))
        {
            Some("the text may name a member of it")
        } else {
            None
        }
    }

    fn is_worth_a_look(&self, pick: &Pick<'_>) -> bool {
        let is_telling = pick.sighting.span.len() > 1 && !pick.sighting.is_generic;
        is_telling
            || (pick.whereabouts == Whereabouts::City
                && self.starts_name(&pick.sighting.span)
                && self.is_only_name(&pick.sighting.span))
    }
}
