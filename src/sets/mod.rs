//! Whom or what a row of the user's means. Where the store has several that it could, none is chosen.

mod names;

use crate::failure::Failure;
use crate::ingest::View;
use crate::input::{self, MemberRow};
use crate::model::name::{NameParts, without_homonym_number};
use crate::model::{Id, NamedSet, Scheme, SetMember, Thing, Years};
use crate::query::{self, Evaluator, collect};
use crate::term;
use crate::vocab::{dblp, foaf, op};
use names::{Likeness, TypedName};
use oxigraph::model::{Literal, NamedNode, NamedNodeRef, Term};

const FACTS: &str = "SELECT ?class ?label ?orcid {
    { ?thing a ?class } UNION { ?thing rdfs:label ?label } UNION { ?thing dblp:orcid ?orcid }
}";
const WORKS: &str =
    "SELECT (COUNT(DISTINCT ?work) AS ?works) (MIN(COALESCE(?year, 9999)) AS ?first) (MAX(COALESCE(?year, 0)) AS ?last)
    (STRAFTER(MAX(CONCAT(STR(COALESCE(?year, 0)), ' ', COALESCE(?title, ''))), ' ') AS ?latest) {
    ?work dblp:authoredBy|op:institution|schema:funder|dblp:publishedInStream ?thing ; a dblp:Publication .
    OPTIONAL { ?work op:year ?year }
    OPTIONAL { ?work rdfs:label ?title }
}";
const BEARERS: &str =
    "SELECT ?thing ?name { ?thing text:query (rdfs:label ?words) ; a ?class ; rdfs:label|skos:altLabel ?name }";
const MATCHES: &str = "SELECT ?work { ?work op:match ?words ; a dblp:Publication }";

const CLASSES: [(Thing, NamedNodeRef<'static>); 4] = [
    (Thing::Work, dblp::PUBLICATION),
    (Thing::Person, dblp::CREATOR),
    (Thing::Organisation, foaf::ORGANIZATION),
    (Thing::Venue, dblp::STREAM),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowStatus {
    Found,
    Ambiguous,
    Unknown,
}

/// What became of a row.
pub struct Identified {
    pub status: RowStatus,
    /// What was found, or the candidates, those with the most works first.
    pub holders: Vec<Holder>,
    pub members: Vec<SetMember>,
    pub notes: Vec<String>,
}

/// Something that the store holds, with what tells it from its namesakes.
pub struct Holder {
    pub id: Id,
    pub name: String,
    /// `None` for a work.
    pub works: Option<u64>,
    pub years: Years,
    pub latest_title: String,
    has_orcid: bool,
    is_only_funder: bool,
}

/// The rows that gave no member.
pub fn left_out(rows: &[MemberRow], outcomes: &[Identified]) -> Vec<String> {
    let without_member = rows.iter().zip(outcomes).filter(|(_, outcome)| outcome.members.is_empty());
    without_member.map(|(row, _)| row.as_given()).filter(|given| !given.is_empty()).collect()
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
        let mut outcome =
            Identified { status: RowStatus::Unknown, holders: Vec::new(), members: Vec::new(), notes: Vec::new() };
        let stays = match &row.stays {
            Ok(stays) => stays,
            Err(fault) => return Ok(Identified { notes: vec![format!("left out, since {fault}")], ..outcome }),
        };
        let mut kept = Vec::new();
        for text in &row.identifiers {
            match self.by_identifier(text, row.thing)? {
                Some((id, Some(holder))) => {
                    kept.push((id.scheme() == Scheme::FunderDoi || holder.is_only_funder, id));
                    if outcome.holders.iter().all(|known| known.id != holder.id) {
                        outcome.holders.push(holder);
                    }
                }
                Some((id, None)) => {
                    outcome.notes.push(format!("the store has no record of {id}, which counts once it has"));
                    kept.push((id.scheme() == Scheme::FunderDoi, id));
                }
                None => {
                    let fault = input::identifier_fault(text).unwrap_or("is no identifier");
                    outcome.notes.push(format!("{text:?} {fault}"));
                }
            }
        }
        if !outcome.holders.is_empty() {
            outcome.status = RowStatus::Found;
            outcome.notes.extend(self.doubts(row, &outcome.holders)?);
        } else if !row.name.is_empty() {
            let has_orcid = kept.iter().any(|(_, id)| id.scheme() == Scheme::Orcid);
            let has_pid = kept.iter().any(|(_, id)| id.scheme() == Scheme::Pid);
            let (mut bearers, is_sure) = self.by_name(row)?;
            // Who has another identifier of the same kind is somebody else.
            bearers.retain(|bearer| !(has_orcid && bearer.has_orcid || has_pid && bearer.id.scheme() == Scheme::Pid));
            outcome.status = match &bearers[..] {
                [] => RowStatus::Unknown,
                [only] if is_sure => {
                    kept.push((only.is_only_funder, only.id.clone()));
                    let is_bare = only.id.scheme() == Scheme::PersonName;
                    outcome
                        .notes
                        .push(if is_bare { "by name only, which may be several people" } else { "by name" }.into());
                    RowStatus::Found
                }
                _ => RowStatus::Ambiguous,
            };
            outcome.holders = bearers;
        } else if row.identifiers.is_empty() {
            outcome.notes.push("the row has no name and no identifier".into());
        }
        for (is_funder, id) in kept {
            let stays = if id.scheme().thing() == Thing::Work { &[Years::ALL] } else { &stays[..] };
            outcome.members.extend(stays.iter().map(|&stay| SetMember { id: id.clone(), is_funder, stay }));
        }
        Ok(outcome)
    }

    /// What the text is as an identifier, and whom the store has for it.
    fn by_identifier(&self, text: &str, thing: Option<Thing>) -> Result<Option<(Id, Option<Holder>)>, Failure> {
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

    /// `None` if the store has no such thing.
    fn holder(&self, id: Id) -> Result<Option<Holder>, Failure> {
        let iri = [Term::from(NamedNode::new_unchecked(id.iri(self.base())))];
        let facts = self.rows(FACTS, &[("thing", &iri)])?;
        let is_a = |class: NamedNodeRef<'_>| facts.iter().any(|row| row[0] == Some(class.into()));
        if !CLASSES.iter().any(|&(thing, class)| thing == id.scheme().thing() && is_a(class)) {
            return Ok(None);
        }
        let text = |cell: &Option<Term>| cell.as_ref().map(|value| term::text(value).into_owned());
        let mut holder = Holder {
            name: facts.iter().find_map(|row| text(&row[1])).unwrap_or_default(),
            works: None,
            years: Years::ALL,
            latest_title: String::new(),
            has_orcid: facts.iter().any(|row| row[2].is_some()),
            is_only_funder: is_a(op::FUNDER) && !is_a(op::INSTITUTION_CLASS),
            id,
        };
        if holder.id.scheme().thing() != Thing::Work
            && let [works, first, last, latest] = &self.rows(WORKS, &[("thing", &iri)])?.concat()[..]
        {
            let year = |cell| text(cell)?.parse().ok().filter(|year| (1..9999).contains(year));
            holder.works = text(works).and_then(|works| works.parse().ok());
            holder.years = Years { first: year(first), last: year(last) };
            holder.latest_title = text(latest).unwrap_or_default();
        }
        Ok(Some(holder))
    }

    /// All that the name may mean, and whether one of them alone would be a sure match.
    fn by_name(&self, row: &MemberRow) -> Result<(Vec<Holder>, bool), Failure> {
        let typed = TypedName::new(&row.spoken_name(), row.is_in_order);
        let mut bearers: Vec<(Likeness, Id)> = Vec::new();
        for &(thing, class) in CLASSES[1..].iter().filter(|(thing, _)| row.thing.is_none_or(|wanted| wanted == *thing))
        {
            let words = if thing == Thing::Person { typed.search() } else { names::search_for(row.name.split(' ')) };
            let Some(words) = words else { continue };
            for found in self.rows(BEARERS, &[("words", &[Literal::from(words).into()]), ("class", &[class.into()])])? {
                let [Some(iri), Some(name)] = &found[..] else { continue };
                let likeness = match thing {
                    Thing::Person => typed.likeness(&term::text(name)),
                    _ => names::is_same_body(&row.name, &term::text(name)).then_some(Likeness::Same),
                };
                bearers.extend(likeness.zip(self.id_of(&term::text(iri), thing)));
            }
        }
        let best = bearers.iter().map(|(likeness, _)| *likeness).min();
        let mut ids: Vec<_> = bearers.into_iter().filter(|bearer| Some(bearer.0) == best).map(|(_, id)| id).collect();
        ids.sort_unstable();
        ids.dedup();
        let mut holders = Vec::new();
        for id in ids {
            holders.extend(self.holder(id)?);
        }
        holders.sort_by_key(|holder| std::cmp::Reverse(holder.works));
        Ok((holders, best.is_some_and(|best| best < Likeness::Initials)))
    }

    /// What a person who was found by identifier should be looked at for.
    fn doubts(&self, row: &MemberRow, holders: &[Holder]) -> Result<Vec<String>, Failure> {
        let mut doubts = Vec::new();
        for holder in holders.iter().filter(|holder| holder.id.scheme().thing() == Thing::Person) {
            if !row.name.is_empty() && !names::share_a_word(&row.name, &holder.name) {
                doubts.push(format!("the store calls {} {:?}", holder.id, holder.name));
            }
            let bare = Id::minted(Scheme::PersonName, without_homonym_number(&holder.name));
            let left_out = self.holder(bare)?.filter(|bare| holders.iter().all(|own| own.id != bare.id));
            if let Some(Holder { id, works: Some(works @ 1..), .. }) = left_out {
                doubts.push(format!("{} is left out: the same name with no identifier, on {works} more", id.path()));
            }
        }
        doubts.dedup();
        Ok(doubts)
    }
}
