//! What can be said about a work, in terms that no source owns.

use super::name::NameParts;
use super::{Date, Id, Kind, License, Notice, Prediction, Scheme, Source};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Facts {
    pub kind: Option<Kind>,
    pub date: Option<Date>,
    pub year_print: Option<u16>,
    pub year_online: Option<u16>,
    pub fields: BTreeMap<Field, String>,
    pub lists: BTreeSet<(ListField, String)>,
    pub flags: BTreeMap<Flag, bool>,
    pub measures: BTreeMap<Measure, f64>,
    pub authors: Byline,
    pub editors: Byline,
    pub venue: Option<Venue>,
    pub volume: Option<Volume>,
    pub event: Option<Event>,
    pub references: Vec<Reference>,
    pub cited_by: Option<u32>,
    pub links: BTreeSet<(Link, Id)>,
    pub licenses: BTreeSet<License>,
    /// Each is a topic followed by its subfield, field and domain. The primary one is first.
    pub topics: Vec<Vec<Concept>>,
    pub goals: Vec<Concept>,
    pub funding: Vec<Funding>,
    /// Institutions that the source ties to no author.
    pub institutions: Vec<Organisation>,
    pub predictions: Vec<Prediction>,
    /// Predicate and object IRIs that an L3S page states, kept as they are.
    pub statements: BTreeSet<(String, String)>,
}

impl Facts {
    pub fn get(&self, field: Field) -> Option<&str> {
        self.fields.get(&field).map(String::as_str)
    }

    pub fn set(&mut self, field: Field, text: Option<String>) {
        self.fields.extend(text.filter(|text| !text.is_empty()).map(|text| (field, text)));
    }

    pub fn add(&mut self, field: ListField, texts: impl IntoIterator<Item = String>) {
        self.lists.extend(texts.into_iter().filter(|text| !text.is_empty()).map(|text| (field, text)));
    }

    pub fn list(&self, field: ListField) -> impl Iterator<Item = &str> {
        self.lists.iter().filter(move |entry| entry.0 == field).map(|entry| entry.1.as_str())
    }

    pub fn flag(&mut self, flag: Flag, value: Option<bool>) {
        self.flags.extend(value.map(|value| (flag, value)));
    }

    pub fn measure(&mut self, measure: Measure, value: Option<f64>) {
        self.measures.extend(value.map(|value| (measure, value)));
    }

    /// Those of its creators, its own, and its funders.
    pub fn organisations(&self) -> impl Iterator<Item = &Organisation> {
        let funders = self.funding.iter().map(|funding| &funding.funder);
        self.contributors().flat_map(|person| &person.institutions).chain(&self.institutions).chain(funders)
    }

    pub fn is_only_edited(&self) -> bool {
        self.authors.people.is_empty() && !self.editors.people.is_empty()
    }

    pub fn contributors(&self) -> impl Iterator<Item = &Contributor> {
        self.authors.people.iter().chain(&self.editors.people)
    }
}

/// A text of which a work has one; the best source's wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Field {
    Title,
    OriginalTitle,
    ShortTitle,
    SourceType,
    Container,
    Series,
    Volume,
    Issue,
    Pages,
    ArticleNumber,
    Edition,
    Publisher,
    PublisherPlace,
    School,
    Degree,
    /// The body behind a report.
    IssuedBy,
    Language,
    Abstract,
    Topic,
    Discipline,
    OpenAccessStatus,
    OpenAccessLicense,
    OpenAccessVersion,
    ListedFeeCurrency,
    PaidFeeCurrency,
    LandingPage,
    ContentsPage,
    NoticeNature,
    NoticeReason,
    NoticeDate,
}

/// A text of which a work has any number; those of all sources are united.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum ListField {
    Subject,
    Isbn,
    MeshHeading,
    /// One that the source ties to no author.
    Affiliation,
    DocumentPage,
    FullText,
    Wikidata,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Flag {
    Retracted,
    WithdrawnInDblp,
    HasAbstract,
    RouteCaAff,
    RouteCaFund,
    RouteCaVenue,
    RouteAboutCa,
}

/// A number of which a work has one; the best source's wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Measure {
    Fwci,
    CitationPercentile,
    ListedFee,
    ListedFeeUsd,
    PaidFee,
    PaidFeeUsd,
}

/// How another work relates to this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Link {
    /// This work is the notice.
    Updates(Notice),
    UpdatedBy(Notice),
    PreprintOf,
    HasPreprint,
    PartOf,
    VersionOf,
    SupplementTo,
    Related,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Byline {
    pub people: Vec<Contributor>,
    /// The source has lost their order.
    pub unordered: bool,
    /// The source has cut the list.
    pub truncated: bool,
}

impl FromIterator<Contributor> for Byline {
    fn from_iter<T: IntoIterator<Item = Contributor>>(people: T) -> Self {
        Self { people: people.into_iter().collect(), ..Self::default() }
    }
}

/// A name, and the source that gave it.
pub type Sourced = (Source, String);

#[derive(Clone, Debug, Serialize)]
pub struct Contributor {
    /// Never empty; the best source's is first. dblp's has its homonym number.
    pub names: Vec<Sourced>,
    pub given: Option<String>,
    pub family: Option<String>,
    pub suffix: Option<String>,
    pub is_group: bool,
    pub is_corresponding: bool,
    pub ids: BTreeSet<Id>,
    pub affiliations: BTreeSet<String>,
    pub institutions: Vec<Organisation>,
}

impl Contributor {
    /// `None` for an entry without a name, which some sources write as `.` or `-`.
    pub fn named(source: Source, name: String) -> Option<Self> {
        name.contains(|c| !".,- ".contains(c)).then(|| Self {
            names: vec![(source, name)],
            given: None,
            family: None,
            suffix: None,
            is_group: false,
            is_corresponding: false,
            ids: BTreeSet::new(),
            affiliations: BTreeSet::new(),
            institutions: Vec::new(),
        })
    }

    pub fn parted(source: Source, parts: NameParts) -> Option<Self> {
        let whole = Self::named(source, parts.whole())?;
        Some(Self { given: parts.given, family: parts.family, suffix: parts.suffix, ..whole })
    }

    pub fn group(source: Source, name: String) -> Option<Self> {
        Some(Self { is_group: true, ..Self::named(source, name)? })
    }

    pub fn name(&self) -> &str {
        &self.names[0].1
    }

    pub fn best_id(&self) -> Id {
        self.ids.first().cloned().unwrap_or_else(|| Id::minted(Scheme::PersonName, self.name()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Organisation {
    /// Never empty.
    pub ids: BTreeSet<Id>,
    pub name: Option<Sourced>,
    pub country: Option<String>,
    /// The bodies that it is part of, at any remove.
    pub ancestors: Vec<Id>,
}

impl Organisation {
    /// `None` when it has neither an identifier nor a name.
    pub fn new(source: Source, ids: impl IntoIterator<Item = Id>, name: Option<String>) -> Option<Self> {
        let name = name.filter(|name| name.contains(char::is_alphanumeric));
        let mut ids: BTreeSet<Id> = ids.into_iter().collect();
        if ids.is_empty() {
            ids.insert(Id::minted(Scheme::OrganisationName, name.as_ref()?));
        }
        Some(Self { ids, name: name.map(|name| (source, name)), country: None, ancestors: Vec::new() })
    }

    pub fn best_id(&self) -> &Id {
        self.ids.first().expect("an organisation has an identifier")
    }
}

/// A topic, a level above it, or a development goal.
#[derive(Clone, Debug, Serialize)]
pub struct Concept {
    pub id: Id,
    pub name: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Funding {
    pub funder: Organisation,
    pub awards: BTreeSet<String>,
}

impl Funding {
    /// Leaves out what depositors write for "no award", which would join unrelated works.
    pub fn new(funder: Organisation, awards: impl IntoIterator<Item = String>) -> Self {
        let is_award =
            |award: &String| !["", "n a", "na", "none", "not applicable"].contains(&super::text::fold(award).as_str());
        Self { funder, awards: awards.into_iter().filter(is_award).collect() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum VenueKind {
    Journal,
    Conference,
    Series,
    Repository,
}

#[derive(Clone, Debug, Serialize)]
pub struct Venue {
    pub kind: VenueKind,
    /// Never empty.
    pub ids: BTreeSet<Id>,
    pub names: Vec<Sourced>,
    pub abbreviation: Option<String>,
}

impl Venue {
    /// `None` when it has neither an identifier nor a name.
    pub fn new(
        source: Source,
        kind: VenueKind,
        ids: impl IntoIterator<Item = Id>,
        name: Option<String>,
    ) -> Option<Self> {
        let mut ids: BTreeSet<Id> = ids.into_iter().collect();
        if ids.is_empty() {
            let key = Some(super::text::fold(name.as_ref()?)).filter(|key| !key.is_empty())?;
            ids.insert(Id::minted(Scheme::VenueName, &key));
        }
        let names = name.map(|name| (source, name)).into_iter().collect();
        Some(Self { kind, ids, names, abbreviation: None })
    }

    pub fn best_id(&self) -> &Id {
        self.ids.first().expect("a venue has an identifier")
    }
}

/// The proceedings or book that holds a work.
#[derive(Clone, Debug, Serialize)]
pub struct Volume {
    pub title: Sourced,
    pub doi: Option<Id>,
    pub isbn: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Event {
    pub name: Sourced,
    /// What tells it from other events, where its name does not.
    pub distinction: Option<String>,
    pub acronym: Option<String>,
    pub place: Option<String>,
    pub start: Option<Date>,
    pub end: Option<Date>,
    pub sponsors: Vec<String>,
}

impl Event {
    pub fn named(source: Source, name: String) -> Self {
        Self {
            name: (source, name),
            distinction: None,
            acronym: None,
            place: None,
            start: None,
            end: None,
            sponsors: Vec::new(),
        }
    }
}

/// An entry of a work's list of references. It has at least one of the two.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Reference {
    pub work: Option<Id>,
    pub text: Option<String>,
}

impl Reference {
    pub fn to(work: Id) -> Self {
        Self { work: Some(work), text: None }
    }

    /// Without a stated `work`, it cites the DOI in its text, if there is one.
    pub fn new(work: Option<Id>, text: Option<String>) -> Option<Self> {
        let work = work.or_else(|| Id::doi_cited_in(text.as_ref()?));
        let text = text.filter(|text| text.contains(char::is_alphabetic) && (work.is_none() || Id::doi(text) != work));
        (work.is_some() || text.is_some()).then_some(Self { work, text })
    }
}
