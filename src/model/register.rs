//! What the registers say: ROR of organisations, and Retraction Watch of notices. Their records are no works.

use super::{Date, Id, Notice, Scheme, Source, Thing};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Register {
    Ror,
    Retractions,
}

impl Register {
    pub const ALL: [Self; 2] = [Self::Ror, Self::Retractions];

    pub fn source(self) -> Source {
        match self {
            Self::Ror => Source::Ror,
            Self::Retractions => Source::RetractionWatch,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Ror => "ROR",
            Self::Retractions => "Retraction Watch",
        }
    }

    /// The one that lists this identifier, if any does.
    pub fn listing(id: &Id) -> Self {
        if id.scheme().thing() == Thing::Organisation || *id == Self::Ror.id() { Self::Ror } else { Self::Retractions }
    }

    /// Of the node that describes the loaded edition.
    pub fn id(self) -> Id {
        Id::minted(Scheme::Register, self.source().name())
    }
}

/// What one record of a register says.
#[derive(Clone, Debug, Serialize)]
pub enum RegisterEntry {
    Body(Body),
    Notice(NoticeRow),
}

/// An organisation, as ROR has it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Body {
    pub id: Id,
    pub name: String,
    pub other_names: Vec<String>,
    pub acronyms: Vec<String>,
    /// ROR's words in lower case, such as `education` or `funder`.
    pub kinds: Vec<String>,
    /// `None` for a body that is known only as another's parent.
    pub status: Option<BodyStatus>,
    pub sites: Vec<Site>,
    /// Each with its name.
    pub parents: Vec<(Id, String)>,
    pub children: Vec<Id>,
    pub successors: Vec<Id>,
    pub funder_dois: Vec<Id>,
}

impl Body {
    pub fn named(id: Id, name: String) -> Self {
        Self {
            id,
            name,
            other_names: Vec::new(),
            acronyms: Vec::new(),
            kinds: Vec::new(),
            status: None,
            sites: Vec::new(),
            parents: Vec::new(),
            children: Vec::new(),
            successors: Vec::new(),
            funder_dois: Vec::new(),
        }
    }

    /// Without its acronyms.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        [&self.name].into_iter().chain(&self.other_names)
    }

    pub fn is_of_kind(&self, kind: &str) -> bool {
        self.kinds.iter().any(|own| own == kind)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum BodyStatus {
    Active,
    /// It has ceased to be.
    Inactive,
    /// The record should not have been made, as with a duplicate.
    Withdrawn,
}

impl BodyStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Inactive => "inactive",
            Self::Withdrawn => "withdrawn",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Active, Self::Inactive, Self::Withdrawn]
            .into_iter()
            .find(|known| known.name().eq_ignore_ascii_case(name))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Site {
    pub city: Option<String>,
    pub region: Option<String>,
    /// The code of ISO 3166.
    pub country: Option<String>,
}

/// A row of Retraction Watch.
#[derive(Clone, Debug, Serialize)]
pub struct NoticeRow {
    /// The identifiers of the paper that it is about.
    pub paper: Vec<Id>,
    /// Those of the published notice.
    pub published_as: Vec<Id>,
    pub listed: ListedNotice,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ListedNotice {
    pub notice: Notice,
    pub reason: Option<String>,
}

/// How much of a register is loaded, and how new it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edition {
    pub records: u64,
    /// The newest day that any record bears.
    pub as_of: Option<Date>,
}
