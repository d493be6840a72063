//! Whom or what a row of the user's means. Where the store has several that it could, none is chosen.

mod holder;
mod names;

pub use holder::HeldThing;

use crate::failure::Failure;
use crate::ingest::View;
use crate::input::{self, MemberRow, Position};
use crate::mapping::DEFAULT_BASE;
use crate::model::name::{NameParts, without_homonym_number};
use crate::model::{Id, NamedSet, Scheme, SetMember, Thing, Years};
use crate::query::{self, Evaluator, collect};
use crate::term;
use holder::CLASSES;
use names::{Resemblance, TypedName};
use oxigraph::model::{Literal, Term};
use std::collections::BTreeMap;

const BEARERS: &str =
    "SELECT ?thing ?name { ?thing text:query (rdfs:label ?words) ; a ?class ; rdfs:label|skos:altLabel ?name }";
const FILED: &str = "SELECT ?thing ?name { ?thing op:shortNameKey ?key ; rdfs:label|skos:altLabel ?name }";
const MATCHES: &str = "SELECT ?work { ?work op:match ?words ; a dblp:Publication }";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RowStatus {
    Found,
    Ambiguous,
    #[default]
    Unknown,
}

/// What became of a row.
#[derive(Default)]
pub struct Identified {
    pub status: RowStatus,
    /// What was found, or the candidates, those with the most works first.
    pub holders: Vec<HeldThing>,
    pub members: Vec<SetMember>,
    pub notes: Vec<String>,
    /// Whether the row's name is not that of its identifier's holder.
    pub has_other_name: bool,
}

/// The row of one identifier or name, which is the argument of this number.
pub fn typed_row(text: &str, number: u64) -> MemberRow {
    let mut row = MemberRow::new(Position { file: "argument".into(), line: number }, Vec::new());
    if text.contains('/') || !Id::candidates(text, DEFAULT_BASE).is_empty() || input::identifier_fault(text).is_some() {
        row.identifiers.push(text.trim().into());
    } else {
        row.set_name(text);
    }
    row
}

/// The set of these members and of those that the rows gave. It remembers the rows that gave none.
pub fn gathered(name: &str, mut members: Vec<SetMember>, rows: &[MemberRow], outcomes: &[Identified]) -> NamedSet {
    let mut left_out = Vec::new();
    for (row, outcome) in rows.iter().zip(outcomes) {
        members.extend_from_slice(&outcome.members);
        if outcome.members.is_empty() && !row.as_given().is_empty() {
            left_out.push(row.as_given());
        }
    }
    NamedSet { left_out, ..NamedSet::new(name, members) }
}

/// A row that was left out no longer is, once somebody of that name has been added.
pub fn sum_of(held: &NamedSet, added: NamedSet, outcomes: &[Identified]) -> NamedSet {
    let found = outcomes.iter().filter(|outcome| outcome.status == RowStatus::Found);
    let found: Vec<_> = found.flat_map(|outcome| &outcome.holders).collect();
    let mut left_out = held.left_out.clone();
    left_out.retain(|row| {
        let typed = TypedName::new(&NameParts::inverted(row).whole(), false);
        found.iter().all(|holder| typed.likeness(&holder.name).is_none())
    });
    left_out.extend(added.left_out);
    left_out.sort_unstable();
    left_out.dedup();
    NamedSet { left_out, ..NamedSet::new(&held.name, [&held.members[..], &added.members].concat()) }
}

pub struct MemberFinder<'a> {
    pub evaluator: &'a Evaluator,
    pub view: &'a View<'a>,
}

impl MemberFinder<'_> {
    fn base(&self) -> &str {
        &self.view.settings.base
    }

    fn rows(&self, query: &str, bound: &[(&str, &[Term])]) -> Result<Vec<Vec<Option<Term>>>, Failure> {
        Ok(collect(self.evaluator.run(query, bound)?)?.rows)
    }

    /// The works that have all these words.
    pub fn matching(&self, words: &str) -> Result<Vec<SetMember>, Failure> {
        let works = self.rows(MATCHES, &[("words", &[Literal::from(words).into()])])?.concat();
        let ids = works.iter().flatten().filter_map(|work| self.id_of(&term::text(work), Thing::Work));
        Ok(ids.map(|id| SetMember { id, is_funder: false, stay: Years::ALL }).collect())
    }

    fn id_of(&self, iri: &str, thing: Thing) -> Option<Id> {
        Id::candidates(iri, self.base())
            .into_iter()
            .find(|id| id.scheme().thing() == thing && id.iri(self.base()) == iri)
    }

    pub fn identify(&self, row: &MemberRow) -> Result<Identified, Failure> {
        let stays = match &row.stays {
            Ok(stays) => stays,
            Err(fault) => {
                return Ok(Identified { notes: vec![format!("left out, since {fault}")], ..Identified::default() });
            }
        };
        let mut outcome = Identified::default();
        let mut is_mistyped = false;
        for text in &row.identifiers {
            match self.by_identifier(text, row.thing)? {
                Some((id, holder)) => outcome.add(id, holder, stays),
                None => {
                    is_mistyped = true;
                    outcome
                        .notes
                        .push(format!("{text:?} {}", input::identifier_fault(text).unwrap_or("is no identifier")));
                }
            }
        }
        // A ROR id or an ISSN beside a person's name only says where they work or publish.
        let is_of_body = |member: &SetMember| matches!(member.id.scheme().thing(), Thing::Organisation | Thing::Venue);
        let mut thing = row.thing;
        if outcome.members.iter().any(is_of_body)
            && outcome.holders.iter().all(|body| names::are_unlike(&row.name, &body.name))
            && !self.by_name(row, Some(Thing::Person))?.holders.is_empty()
        {
            (outcome, thing) = (Identified::default(), Some(Thing::Person));
        }
        if !outcome.holders.is_empty() {
            outcome.status = RowStatus::Found;
            self.note_doubts(row, &mut outcome)?;
        } else if !row.name.is_empty() {
            let mut bearers = self.by_name(row, thing)?;
            bearers.is_sure &= !is_mistyped;
            outcome.choose(bearers, stays);
        } else if row.identifiers.is_empty() {
            outcome.notes.push("the row has no name and no identifier".into());
        }
        Ok(outcome)
    }

    /// What the text is as an identifier, and whom the store has for it.
    fn by_identifier(&self, text: &str, thing: Option<Thing>) -> Result<Option<(Id, Option<HeldThing>)>, Failure> {
        let mut readings: Vec<_> = input::fetchable(text).into_iter().collect();
        readings.extend(Id::candidates(text, self.base()));
        readings.extend(Id::from_path(text));
        let is_fit = |id: &Id| {
            let own = id.scheme().thing();
            own != Thing::Other && thing.is_none_or(|thing| thing == own)
        };
        readings.retain(is_fit);
        for id in &readings {
            if let Some(holder) = self.holder(self.view.resolve(id)?)? {
                return Ok(Some((id.clone(), Some(holder))));
            }
        }
        // A page's address, or a DOI with a full stop after it.
        let iri = query::resolve(self.evaluator, text, self.base())?;
        for id in iri.iter().flat_map(|iri| Id::candidates(iri.as_str(), self.base())).filter(is_fit) {
            if let Some(holder) = self.holder(id.clone())? {
                return Ok(Some((id, Some(holder))));
            }
        }
        Ok(readings.into_iter().find(Id::is_sound).map(|id| (id, None)))
    }

    fn by_name(&self, row: &MemberRow, wanted: Option<Thing>) -> Result<NameBearers, Failure> {
        let typed = TypedName::new(&row.spoken_name(), row.is_inverted());
        let mut alike = BTreeMap::<Id, Resemblance>::new();
        for &(thing, class) in CLASSES[1..].iter().filter(|(thing, _)| wanted.is_none_or(|wanted| wanted == *thing)) {
            let mut named = Vec::new();
            let words = if thing == Thing::Person { typed.search() } else { names::search_for(row.name.split(' ')) };
            if let Some(words) = words {
                named = self.rows(BEARERS, &[("words", &[Literal::from(words).into()]), ("class", &[class.into()])])?;
            }
            if thing == Thing::Person {
                let keys: Vec<Term> = typed.short_keys().into_iter().map(|key| Literal::from(key).into()).collect();
                named.extend(self.rows(FILED, &[("key", &keys)])?);
            }
            for found in named {
                let [Some(iri), Some(name)] = &found[..] else { continue };
                let likeness = match thing {
                    Thing::Person => typed.likeness(&term::text(name)),
                    _ => names::is_same_body(&row.name, &term::text(name)).then_some(Resemblance::Same),
                };
                if let Some(likeness) = likeness
                    && let Some(id) = self.id_of(&term::text(iri), thing)
                {
                    alike.entry(id).and_modify(|best| *best = likeness.min(*best)).or_insert(likeness);
                }
            }
        }
        let best = alike.values().min().copied();
        let mut bearers =
            NameBearers { is_sure: best.is_some_and(|best| best < Resemblance::Possible), ..NameBearers::default() };
        for (id, likeness) in alike {
            match likeness {
                _ if Some(likeness) == best => bearers.holders.extend(self.holder(id)?),
                // A fuller name may be the one that was meant, but a bare name is no known other person.
                Resemblance::Fuller if id.scheme() == Scheme::PersonName => bearers.fuller_names.push(id),
                Resemblance::Fuller => bearers.holders.extend(self.holder(id)?),
                _ => {}
            }
        }
        bearers.holders.sort_by_key(|holder| std::cmp::Reverse(holder.works));
        Ok(bearers)
    }

    /// What a row that was found by identifier should be looked at for.
    fn note_doubts(&self, row: &MemberRow, outcome: &mut Identified) -> Result<(), Failure> {
        for holder in &outcome.holders {
            if !row.name.is_empty() && names::are_unlike(&row.name, &holder.name) {
                outcome.has_other_name |= holder.id.scheme().thing() == Thing::Person;
                outcome.notes.push(format!("the store calls {} {:?}", holder.id, holder.name));
            }
            if holder.id.scheme().thing() != Thing::Person {
                continue;
            }
            let bare = self.holder(Id::minted(Scheme::PersonName, without_homonym_number(&holder.name)))?;
            let left_out = bare.filter(|bare| outcome.holders.iter().all(|own| own.id != bare.id));
            if let Some(HeldThing { id, works: Some(works @ 1..), .. }) = left_out {
                outcome
                    .notes
                    .push(format!("{} is left out: the same name with no identifier, on {works} more", id.path()));
            }
        }
        outcome.notes.dedup();
        Ok(())
    }
}

/// All that a name may mean.
#[derive(Default)]
struct NameBearers {
    holders: Vec<HeldThing>,
    /// Whether one of them alone would be a sure match.
    is_sure: bool,
    /// Bare names that add middle names to it.
    fuller_names: Vec<Id>,
}

impl Identified {
    fn add(&mut self, id: Id, holder: Option<HeldThing>, stays: &[Years]) {
        let is_funder = id.scheme() == Scheme::FunderDoi || holder.as_ref().is_some_and(HeldThing::is_only_funder);
        match holder {
            None => self.notes.push(format!("the store has no record of {id}, which counts once it has")),
            Some(holder) if self.holders.iter().any(|known| known.id == holder.id) => {}
            Some(holder) => {
                if holder.is_funder && !is_funder {
                    self.notes
                        .push("as an institution; its funder DOI would stand for the works that it funded".into());
                }
                self.holders.push(holder);
            }
        }
        let stays = if id.scheme().thing() == Thing::Work { &[Years::ALL] } else { stays };
        self.members.extend(stays.iter().map(|&stay| SetMember { id: id.clone(), is_funder, stay }));
    }

    /// Takes a name's bearer, if there is surely just one.
    fn choose(&mut self, mut bearers: NameBearers, stays: &[Years]) {
        // Who has another identifier of the kind that the row has is somebody else.
        let has = |scheme| self.members.iter().any(|member| member.id.scheme() == scheme);
        let is_other = |bearer: &HeldThing| {
            (has(Scheme::Orcid) && bearer.has_orcid) || (has(Scheme::Pid) && bearer.id.scheme() == Scheme::Pid)
        };
        bearers.holders.retain(|bearer| !is_other(bearer));
        if bearers.holders.len() != 1 || !bearers.is_sure {
            self.status = if bearers.holders.is_empty() { RowStatus::Unknown } else { RowStatus::Ambiguous };
            self.holders = bearers.holders;
            return;
        }
        let only = bearers.holders.remove(0);
        let is_bare = only.id.scheme() == Scheme::PersonName;
        self.status = RowStatus::Found;
        self.notes.push(if is_bare { "by name only, which may be several people" } else { "by name" }.into());
        self.notes.extend(bearers.fuller_names.iter().map(|other| format!("{} is left out", other.path())));
        self.add(only.id.clone(), Some(only), stays);
    }
}
