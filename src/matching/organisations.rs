//! Funders and institutions that are known only by name, and the identified body that bears the name.

use super::affiliations::{is_from_country, is_generic_word, is_passed_over, without_qualifier};
use super::proposal::{Cells, Proposal, several, with_doubt};
use super::words::{plain_name, squeezed};
use super::{Holdings, WorkProfile};
use crate::identity::Correction;
use crate::matching::profile::SchemeSet;
use crate::model::text::fold;
use crate::model::{Body, Id, Scheme};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// A shorter award number is some grant's at many funders.
const SHORTEST_AWARD: usize = 6;

/// An organisation, as the works and ROR have it.
#[derive(Clone, Default)]
struct KnownBody<'a> {
    /// With the number of works that give each.
    names: BTreeMap<&'a str, usize>,
    body: Option<&'a Body>,
    country: Option<&'a str>,
    schemes: SchemeSet,
    works: usize,
    last_work: Option<&'a WorkProfile>,
    /// Kept only for one that has no identifier.
    naming_works: Vec<&'a WorkProfile>,
    awards: FxHashSet<String>,
}

impl KnownBody<'_> {
    fn name(&self) -> &str {
        let commonest = self.names.iter().min_by_key(|(_, works)| Reverse(**works)).map(|(name, _)| *name);
        self.body.map(|body| body.name.as_str()).or(commonest).unwrap_or_default()
    }
}

/// How a body bears a name. The plainer sorts last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Bearing {
    /// Some record calls it so, which may be a depositor's mistake.
    InRecords,
    Acronym,
    Registered,
}

pub struct OrganisationMatch {
    subject: Id,
    object: Id,
    doubt: Option<&'static str>,
    evidence: String,
    cells: Cells,
}

struct Bodies<'a> {
    known: BTreeMap<&'a Id, KnownBody<'a>>,
    /// The identified ones, by each of their folded names.
    bearers: FxHashMap<String, BTreeMap<&'a Id, Bearing>>,
}

pub fn propose(holdings: &Holdings<'_>) -> Vec<OrganisationMatch> {
    let bodies = Bodies::of(holdings);
    let mut spellings = BTreeMap::<String, Vec<&Id>>::new();
    let mut matches = Vec::new();
    for (&id, known) in bodies.known.iter().filter(|(_, known)| known.works > 0) {
        if id.scheme().is_name() {
            spellings.entry(plain_name(known.name())).or_default().push(id);
        } else if id.scheme() == Scheme::Ror && known.body.is_none() {
            matches.extend(bodies.funder_doi_of(id));
        }
    }
    for (key, mut ids) in spellings.into_iter().filter(|(key, _)| !key.is_empty()) {
        ids.sort_by_key(|id| Reverse(bodies.known[id].works));
        let found = bodies.bearer_of(&key, &ids, holdings);
        let commonest = ids[0];
        for &id in &ids {
            match &found {
                Some(found) if found.doubt.is_none() || id == commonest => {
                    matches.push(bodies.matched(id, found.object, &found.evidence, found.doubt));
                }
                _ if id != commonest => {
                    matches.push(bodies.matched(id, commonest, "the names differ only in case or punctuation", None));
                }
                _ => {}
            }
        }
    }
    matches
}

struct Bearer<'a> {
    object: &'a Id,
    evidence: String,
    doubt: Option<&'static str>,
}

impl<'a> Bodies<'a> {
    fn of(holdings: &Holdings<'a>) -> Self {
        let mut known = BTreeMap::<&Id, KnownBody<'a>>::new();
        for work in holdings.works {
            for mention in &work.organisations {
                let body = known.entry(&mention.id).or_default();
                body.works += usize::from(body.last_work.is_none_or(|last| last.id != work.id));
                body.last_work = Some(work);
                if mention.id.scheme().is_name() {
                    body.naming_works.push(work);
                }
                body.country = body.country.or(mention.country.as_deref());
                body.schemes = body.schemes.with(mention.schemes);
                body.awards.extend(mention.awards.iter().flat_map(|award| award_keys(award)));
                if let Some(name) = mention.name.as_deref() {
                    *body.names.entry(name).or_default() += 1;
                }
            }
        }
        let mut bodies = Self { known, bearers: FxHashMap::default() };
        if bodies.known.keys().any(|id| id.scheme().is_name() || id.scheme() == Scheme::Ror) {
            bodies.index(holdings);
        }
        bodies
    }

    fn index(&mut self, holdings: &Holdings<'a>) {
        for body in holdings.bodies {
            let known = self.known.entry(&body.id).or_default();
            known.body = Some(body);
            known.country = body.sites.first().and_then(|site| site.country.as_deref()).or(known.country);
        }
        for (&id, known) in self.known.iter().filter(|(id, _)| !id.scheme().is_name()) {
            let mut names: Vec<_> = known.names.keys().map(|name| (*name, Bearing::InRecords)).collect();
            // "Test Research (Canada)" is one of several such branches, unless ROR shows that it is nobody's part.
            let is_branch = known.body.is_none_or(|body| !body.parents.is_empty());
            names.push((known.name(), Bearing::Registered));
            names.push((
                without_qualifier(known.name()),
                if is_branch { Bearing::InRecords } else { Bearing::Registered },
            ));
            if let Some(body) = known.body {
                names.extend(body.other_names.iter().map(|name| (name.as_str(), Bearing::Registered)));
                names.extend(body.acronyms.iter().map(|name| (name.as_str(), Bearing::Acronym)));
            }
            for (name, bearing) in names {
                let best = self.bearers.entry(plain_name(name)).or_default().entry(id).or_insert(bearing);
                *best = bearing.max(*best);
            }
        }
    }

    /// Also for a name with its acronym beside it, as in "National Science Foundation (NSF)".
    fn bearers_of(&self, key: &str, written: &str) -> (String, BTreeMap<&'a Id, Bearing>) {
        let parted =
            written.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")).or_else(|| written.split_once(" - "));
        let of_whole = self.bearers.get(key).cloned().unwrap_or_default();
        let is_registered = of_whole.values().any(|bearing| *bearing > Bearing::InRecords);
        let Some((first, second)) = parted.filter(|_| !is_registered) else { return (key.to_owned(), of_whole) };
        let (short, long) = if first.len() <= second.len() { (first, second) } else { (second, first) };
        let has_acronym = |id: &Id| {
            let is_borne = self.bearers.get(&plain_name(short)).is_some_and(|bearers| bearers.contains_key(id));
            let initials: String = fold(long)
                .split(' ')
                .filter(|word| !is_passed_over(word))
                .filter_map(|word| word.chars().next())
                .collect();
            is_borne || initials == squeezed(short)
        };
        let mut bearers = self.bearers.get(&plain_name(long)).cloned().unwrap_or_default();
        bearers.retain(|id, _| has_acronym(id));
        if bearers.is_empty() { (key.to_owned(), of_whole) } else { (plain_name(long), bearers) }
    }

    /// The identified body that these spellings of one name mean.
    fn bearer_of(&self, key: &str, spellings: &[&Id], holdings: &Holdings<'_>) -> Option<Bearer<'a>> {
        let (key, bearers) = self.bearers_of(key, self.known[spellings[0]].name());
        let awards: BTreeSet<_> = spellings.iter().flat_map(|id| &self.known[id].awards).collect();
        let mut ranked = Vec::new();
        for (&id, &bearing) in bearers.iter().filter(|(id, _)| !holdings.verdicts.are_apart(spellings[0], id)) {
            let known = &self.known[id];
            let shared = awards.iter().filter(|award| known.awards.contains(**award)).count();
            ranked.push(BearerRank { shared_awards: shared, works: known.works, bearing, id });
        }
        ranked.sort_by_key(|rank| Reverse((rank.shared_awards, rank.works, rank.bearing)));
        let (best, rivals) = ranked.split_first()?;
        if rivals.first().is_some_and(|next| {
            (next.shared_awards, next.works, next.bearing) == (best.shared_awards, best.works, best.bearing)
        }) {
            return None;
        }
        let is_short = !key.contains(' ') && key.is_ascii() && (key.len() <= 6 || best.bearing == Bearing::Acronym);
        let is_generic = key.split(' ').all(|word| is_generic_word(word) || is_passed_over(word));
        let has_rival = rivals.iter().any(|rival| {
            rival.bearing >= best.bearing.min(Bearing::Acronym)
                && (!is_short || rival.works > 0 || self.is_funder(rival.id))
        });
        // Depositors give some of a large funder's awards to its namesakes.
        let is_outweighed =
            |rival: &BearerRank<'_>| 2 * rival.shared_awards < best.shared_awards || 5 * rival.works <= best.works;
        let is_shown_by_awards = best.shared_awards >= 2 && rivals.iter().all(is_outweighed);
        let is_ministry = key.split(' ').any(|word| word.starts_with("minist"));
        let doubt = if self.may_mean_a_rival(spellings, best, rivals) {
            Some("a work that names it is from the country of another body of that name")
        } else if is_shown_by_awards && !(is_generic && is_ministry) {
            None
        } else if has_rival {
            Some("another body bears the name too")
        } else if is_generic && (best.works < 5 || key.split(' ').count() < 5 || is_ministry) {
            Some("bodies in many countries could be called so")
        } else if best.bearing == Bearing::InRecords {
            Some("only some records call it so")
        } else if is_short && (best.works < 3 || key.len() < 3) {
            Some("the name is too short to be one body's")
        } else {
            None
        };
        let mut evidence =
            (if best.bearing == Bearing::Acronym { "the name is its acronym" } else { "it bears the name" }).to_owned();
        if best.shared_awards > 0 {
            evidence += &format!(", and the two share {}", several(best.shared_awards, "award number"));
        }
        Some(Bearer { object: best.id, evidence, doubt })
    }

    /// A row moves every work that gives the name, so one from a namesake's country holds it back.
    fn may_mean_a_rival(&self, spellings: &[&Id], best: &BearerRank<'_>, rivals: &[BearerRank<'_>]) -> bool {
        let home = self.known[best.id].country;
        let namesakes = rivals.iter().filter(|rival| rival.bearing == Bearing::Registered);
        let abroad: BTreeSet<_> = namesakes.filter_map(|rival| self.known[rival.id].country).collect();
        let mut works = spellings.iter().flat_map(|id| &self.known[id].naming_works);
        works.any(|work| {
            abroad.iter().any(|country| is_from_country(work, country))
                && !home.is_some_and(|home| is_from_country(work, home))
        })
    }

    fn is_funder(&self, id: &Id) -> bool {
        self.known[id].body.is_none_or(|body| body.is_of_kind("funder"))
    }

    /// Without ROR's own word, two identifiers of one name are never surely one.
    fn funder_doi_of(&self, ror: &Id) -> Option<OrganisationMatch> {
        let name = plain_name(self.known[ror].name());
        let bearers = self.bearers.get(&name).filter(|_| !name.is_empty())?;
        let main = bearers.iter().filter(|(_, bearing)| **bearing == Bearing::Registered).map(|(id, _)| *id);
        let [doi, _] = main.collect::<Vec<_>>()[..] else { return None };
        let is_open = doi.scheme() == Scheme::FunderDoi && !self.known[doi].schemes.meets(SchemeSet::of(Scheme::Ror));
        is_open.then(|| self.matched(ror, doi, "the two bear one name", Some("each has an identifier")))
    }

    fn matched(&self, subject: &Id, object: &Id, evidence: &str, doubt: Option<&'static str>) -> OrganisationMatch {
        let (ours, theirs) = (&self.known[subject], &self.known[object]);
        let cells = Cells::default()
            .text("name", ours.name())
            .text("objectName", theirs.name())
            .number("works", ours.works)
            .number("objectWorks", theirs.works)
            .text("country", ours.country.unwrap_or_default())
            .text("objectCountry", theirs.country.unwrap_or_default())
            .text("title", ours.last_work.map_or("", |work| &work.title));
        OrganisationMatch { subject: subject.clone(), object: object.clone(), doubt, evidence: evidence.into(), cells }
    }
}

struct BearerRank<'a> {
    shared_awards: usize,
    works: usize,
    bearing: Bearing,
    id: &'a Id,
}

/// The long numbers in an award's text: `CNS-1234567` and `1234567` are one award.
fn award_keys(award: &str) -> Vec<String> {
    let numbers = award.split(|c: char| !c.is_ascii_digit()).filter(|digits| digits.len() >= SHORTEST_AWARD);
    let mut keys: Vec<_> = numbers.map(str::to_owned).collect();
    if keys.is_empty() {
        keys.extend(
            Some(squeezed(award))
                .filter(|key| key.len() > SHORTEST_AWARD && key.contains(|c: char| c.is_ascii_digit())),
        );
    }
    keys
}

impl Proposal for OrganisationMatch {
    fn row(&self) -> Correction {
        Correction::Same { subject: self.subject.clone(), object: self.object.clone() }
    }

    fn is_sure(&self) -> bool {
        self.doubt.is_none()
    }

    fn evidence(&self) -> String {
        with_doubt(&self.evidence, self.doubt)
    }

    fn cells(&self) -> Cells {
        self.cells.clone()
    }
}
