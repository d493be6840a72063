//! What the matchers need of a work, with every identifier resolved. A million of these fit in memory.

use crate::identity::Resolver;
use crate::model::{Contributor, Field, Id, Kind, Link, ListField, Organisation, Scheme, VenueKind, Work};

pub struct WorkProfile {
    pub id: Id,
    /// Its ids in the sources that hold each work once.
    pub catalogued_as: Box<[Id]>,
    pub kind: Option<Kind>,
    pub title: Box<str>,
    pub year: Option<u16>,
    pub container: Box<str>,
    pub volume: Box<str>,
    pub issue: Box<str>,
    /// Or else its article number.
    pub pages: Box<str>,
    pub edition: Box<str>,
    /// The authors, and then the editors.
    pub signers: Box<[Signer]>,
    pub venue: Option<Box<VenueMention>>,
    pub organisations: Box<[OrganisationMention]>,
    pub has_institution: bool,
    /// The affiliations that belong to no author, unless the work has an institution.
    pub loose_affiliations: Box<[String]>,
    /// The references that name no work.
    pub references: Box<[String]>,
    /// The works that it is known to be a preprint, a version or a notice of, or to have as such.
    pub relatives: Box<[Id]>,
}

pub struct Signer {
    pub person: Id,
    pub name: Box<str>,
    /// From 1. An editor has none.
    pub position: Option<u32>,
    /// The kinds of identifier that the signature gives.
    pub schemes: SchemeSet,
    pub is_group: bool,
    /// Whether a correction has said who it is.
    pub is_decided: bool,
    pub affiliations: Box<[String]>,
    pub institutions: Box<[Id]>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct SchemeSet(u64);

impl SchemeSet {
    pub fn of(scheme: Scheme) -> Self {
        Self(u64::from(!scheme.is_name()) << u8::from(scheme))
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

pub struct VenueMention {
    pub id: Id,
    pub kind: VenueKind,
    pub names: Vec<String>,
    pub abbreviation: Option<String>,
    pub schemes: SchemeSet,
}

pub struct OrganisationMention {
    pub id: Id,
    pub name: Option<String>,
    pub country: Option<String>,
    pub is_funder: bool,
    pub awards: Vec<String>,
    pub schemes: SchemeSet,
}

fn schemes<'a>(ids: impl IntoIterator<Item = &'a Id>) -> SchemeSet {
    ids.into_iter().fold(SchemeSet::default(), |set, id| set.with(SchemeSet::of(id.scheme())))
}

impl WorkProfile {
    /// Once for each signature that has it.
    pub fn affiliations(&self) -> impl Iterator<Item = &String> {
        self.signers.iter().flat_map(|signer| &signer.affiliations).chain(&self.loose_affiliations)
    }

    pub fn of(work: &Work, resolver: Resolver<'_>) -> Self {
        let facts = &work.facts;
        let rows = resolver.corrections.about(work);
        let text = |field| Box::from(facts.get(field).unwrap_or_default());

        let mut signers = Vec::new();
        for (position, author) in (1..).zip(&facts.authors.people) {
            signers.push(Signer::of(author, Some(position), rows.author(position, author), resolver));
        }
        signers.extend(facts.editors.people.iter().map(|editor| Signer::of(editor, None, None, resolver)));

        let mut references = Vec::new();
        for reference in facts.references.iter().filter(|reference| reference.work.is_none()) {
            references.extend(reference.text.clone().filter(|text| rows.cited(text).is_none()));
        }
        references.sort_unstable();
        references.dedup();

        let is_kinship = |link: &Link| !matches!(link, Link::PartOf | Link::Related);
        let relatives = facts.links.iter().filter(|(link, _)| is_kinship(link)).map(|(_, other)| other);
        let relatives = relatives.chain(rows.relations.iter().map(|row| row.object()));
        let is_catalogued = |id: &&Id| matches!(id.scheme(), Scheme::DblpKey | Scheme::Pmid | Scheme::Arxiv);
        let catalogued = work.origins.iter().flat_map(|(origin, _)| origin.ids()).filter(is_catalogued);
        let is_open = |text: &&str| facts.institutions.is_empty() && resolver.corrections.institutions(text).is_empty();
        let loose_affiliations: Box<[_]> =
            facts.list(ListField::Affiliation).filter(is_open).map(str::to_owned).collect();
        let has_institution = !facts.institutions.is_empty()
            || loose_affiliations.len() < facts.list(ListField::Affiliation).count()
            || signers.iter().any(|signer| !signer.institutions.is_empty());
        Self {
            id: work.id.clone(),
            catalogued_as: catalogued.cloned().collect(),
            kind: facts.kind,
            title: text(Field::Title),
            year: facts.date.map(|date| date.year()),
            container: text(Field::Container),
            volume: text(Field::Volume),
            issue: text(Field::Issue),
            pages: text(if facts.get(Field::Pages).is_some() { Field::Pages } else { Field::ArticleNumber }),
            edition: text(Field::Edition),
            signers: signers.into(),
            venue: venue(work, resolver),
            organisations: organisations(work, resolver).into(),
            has_institution,
            loose_affiliations,
            references: references.into(),
            relatives: relatives.map(|other| resolver.resolve(other)).collect(),
        }
    }

    /// Its authors, or else its editors.
    pub fn creators(&self) -> &[Signer] {
        let authors = self.signers.partition_point(|signer| signer.position.is_some());
        if authors == 0 { &self.signers } else { &self.signers[..authors] }
    }

    /// The first few, for a person to read.
    pub fn byline(&self) -> String {
        let names: Vec<_> = self.creators().iter().take(4).map(|signer| &*signer.name).collect();
        names.join("; ") + if self.creators().len() > names.len() { "; et al." } else { "" }
    }

    /// Where it appeared, as in `Nature, 12 (3), 45-67`.
    pub fn place(&self) -> String {
        let issue = if self.issue.is_empty() { String::new() } else { format!(" ({})", self.issue) };
        let numbering = format!("{}{issue}", self.volume);
        let parts = [&*self.container, numbering.trim(), &self.pages];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
    }
}

impl Signer {
    fn of(person: &Contributor, position: Option<u32>, corrected: Option<&Id>, resolver: Resolver<'_>) -> Self {
        let stated = person.institutions.iter().map(Organisation::best_id);
        let corrected_institutions =
            person.affiliations.iter().flat_map(|text| resolver.corrections.institutions(text));
        Self {
            person: resolver.resolve(&corrected.cloned().unwrap_or_else(|| person.best_id())),
            name: person.name().into(),
            position,
            schemes: if corrected.is_some() { SchemeSet::default() } else { schemes(&person.ids) },
            is_group: person.is_group,
            is_decided: corrected.is_some(),
            affiliations: person.affiliations.iter().cloned().collect(),
            institutions: stated.chain(corrected_institutions).map(|id| resolver.resolve(id)).collect(),
        }
    }
}

fn venue(work: &Work, resolver: Resolver<'_>) -> Option<Box<VenueMention>> {
    let venue = work.facts.venue.as_ref()?;
    Some(Box::new(VenueMention {
        id: resolver.resolve(venue.best_id()),
        kind: venue.kind,
        names: venue.names.iter().map(|(_, name)| name.clone()).collect(),
        abbreviation: venue.abbreviation.clone(),
        schemes: schemes(&venue.ids),
    }))
}

fn organisations(work: &Work, resolver: Resolver<'_>) -> Vec<OrganisationMention> {
    let facts = &work.facts;
    let mention = |body: &Organisation| OrganisationMention {
        id: resolver.resolve(body.best_id()),
        name: body.name.as_ref().map(|(_, name)| name.clone()),
        country: body.country.clone(),
        is_funder: false,
        awards: Vec::new(),
        schemes: schemes(&body.ids),
    };
    let institutions = facts.contributors().flat_map(|person| &person.institutions).chain(&facts.institutions);
    let mut mentions: Vec<_> = institutions.map(mention).collect();
    mentions.sort_by(|a, b| (&a.id, &a.name).cmp(&(&b.id, &b.name)));
    mentions.dedup_by(|a, b| (&a.id, &a.name) == (&b.id, &b.name));
    for funding in &facts.funding {
        let awards = funding.awards.iter().cloned().collect();
        mentions.push(OrganisationMention { is_funder: true, awards, ..mention(&funding.funder) });
    }
    mentions
}
