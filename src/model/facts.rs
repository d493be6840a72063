//! What can be said about a work, in terms that no source owns.

use super::{Date, Id, Prediction, Scheme, Source};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    pub kind: Option<Kind>,
    pub date: Option<Date>,
    pub year_print: Option<u16>,
    pub year_online: Option<u16>,
    pub fields: BTreeMap<Field, String>,
    pub lists: BTreeSet<(ListField, String)>,
    pub flags: BTreeMap<Flag, bool>,
    pub authors: Byline,
    pub editors: Byline,
    pub venue: Option<Venue>,
    pub volume: Option<Volume>,
    pub event: Option<Event>,
    pub references: Vec<Reference>,
    pub cited_by: Option<u32>,
    pub links: BTreeSet<(Link, Id)>,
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

    pub fn contributors(&self) -> impl Iterator<Item = &Contributor> {
        self.authors.people.iter().chain(&self.editors.people)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Article,
    InProceedings,
    InCollection,
    ReferenceEntry,
    Proceedings,
    EditedBook,
    Book,
    PhdThesis,
    MastersThesis,
    Report,
    Preprint,
    Dataset,
    Other,
}

/// A text of which a work has one; the best source's wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
    Language,
    Abstract,
    Topic,
    Discipline,
    OpenAccessStatus,
    PubMedId,
    LandingPage,
    ContentsPage,
    NoticeNature,
    NoticeReason,
    NoticeDate,
}

/// A text of which a work has any number; those of all sources are united.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ListField {
    Subject,
    Isbn,
    License,
    DocumentPage,
    FullText,
    Wikidata,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Flag {
    Retracted,
    HasAbstract,
    RouteCaAff,
    RouteCaFund,
    RouteCaVenue,
    RouteAboutCa,
}

/// How another work relates to this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Link {
    Retracts,
    RetractedBy,
    PreprintOf,
    HasPreprint,
    PartOf,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contributor {
    /// Never empty; the best source's is first. dblp's has its homonym number.
    pub names: Vec<Sourced>,
    pub given: Option<String>,
    pub family: Option<String>,
    pub is_group: bool,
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
            is_group: false,
            ids: BTreeSet::new(),
            affiliations: BTreeSet::new(),
            institutions: Vec::new(),
        })
    }

    pub fn name(&self) -> &str {
        &self.names[0].1
    }

    pub fn best_id(&self) -> Id {
        self.ids.first().cloned().unwrap_or_else(|| Id::minted(Scheme::PersonName, self.name()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Organisation {
    pub id: Id,
    pub name: Option<Sourced>,
    pub country: Option<String>,
}

impl Organisation {
    /// `None` when it has neither an identifier nor a name.
    pub fn new(source: Source, id: Option<Id>, name: Option<String>) -> Option<Self> {
        let name = name.filter(|name| name.contains(char::is_alphanumeric));
        let id = id.or_else(|| Some(Id::minted(Scheme::OrganisationName, name.as_ref()?)))?;
        Some(Self { id, name: name.map(|name| (source, name)), country: None })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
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

#[derive(Clone, Debug, Serialize, Deserialize)]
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
}

/// The proceedings or book that holds a work.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Volume {
    pub title: String,
    pub doi: Option<Id>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Event {
    pub name: String,
    pub acronym: Option<String>,
    pub place: Option<String>,
    pub start: Option<Date>,
    pub end: Option<Date>,
    pub sponsors: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reference {
    Work(Id),
    Text(String),
}
