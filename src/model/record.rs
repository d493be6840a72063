//! What one source says about one work.

use super::{Facts, Id, Register, RegisterEntry, Scheme};
use serde::{Deserialize, Serialize, Serializer};

/// Who published a record. The better source sorts first.
///
/// Stores hold these by position in their tallies, so a new one raises `mapping::VERSION`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Source {
    Ror,
    RetractionWatch,
    Dblp,
    Crossref,
    DataCite,
    PubMed,
    OpenAlex,
    MetaCan,
    Scopus,
    Wos,
    Lens,
    Csl,
    Bibtex,
    Ris,
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ror => "ror",
            Self::RetractionWatch => "retraction-watch",
            Self::Dblp => "dblp",
            Self::Crossref => "crossref",
            Self::DataCite => "datacite",
            Self::PubMed => "pubmed",
            Self::OpenAlex => "openalex",
            Self::MetaCan => "metacan",
            Self::Scopus => "scopus",
            Self::Wos => "wos",
            Self::Lens => "lens",
            Self::Csl => "csl",
            Self::Bibtex => "bibtex",
            Self::Ris => "ris",
        }
    }

    /// `None` for a source of works.
    pub fn register(self) -> Option<Register> {
        Register::ALL.into_iter().find(|register| register.source() == self)
    }

    /// Whether its records are public, as opposed to a vendor's export or somebody's own file.
    pub fn is_registry(self) -> bool {
        self < Self::Scopus
    }

    /// Whether anyone may have typed its records.
    pub fn is_personal(self) -> bool {
        self >= Self::Csl
    }
}

/// How a record is written: a row of `source::FORMATS`. The better format sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Format {
    pub rank: u8,
    /// What stores hold for it, which never changes.
    pub tag: u8,
    pub source: Source,
    pub name: &'static str,
}

impl Serialize for Format {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(self.tag)
    }
}

/// Which record this is, and which version of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub format: Format,
    /// The source's own identifier.
    pub id: Id,
    pub doi: Option<Id>,
    /// The source's timestamp in ISO 8601, which sorts as text.
    pub version: Option<String>,
    /// The work's further identifiers, best first. A DOI among them is an alias of its own.
    pub others: Vec<Id>,
}

impl Origin {
    /// Among a work's records, the least rank is the best.
    pub fn rank(&self) -> (Format, &Id) {
        (self.format, &self.id)
    }

    /// Every identifier that the record gives its work, each once.
    pub fn ids(&self) -> impl Iterator<Item = &Id> {
        [&self.id].into_iter().chain(self.further_ids())
    }

    /// Those of [`Origin::ids`] that are not the record's own.
    pub fn further_ids(&self) -> impl Iterator<Item = &Id> {
        self.doi.iter().filter(|doi| **doi != self.id).chain(&self.others)
    }

    /// Those by which the record finds its work; by the rest, other records find this one.
    ///
    /// Its content counts only where it has nothing else. OpenAlex states no arXiv id: we take one from an address.
    pub fn deciding_ids(&self) -> impl Iterator<Item = &Id> {
        self.ids().filter(|id| match id.scheme() {
            Scheme::Content => **id == self.id,
            Scheme::Arxiv => self.format.source != Source::OpenAlex,
            _ => true,
        })
    }
}

/// What one source says about one work.
#[derive(Clone, Debug, Serialize)]
pub struct Record {
    pub origin: Origin,
    pub facts: Facts,
    /// What a register's record has in the place of facts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<Box<RegisterEntry>>,
}

/// What all sources say about one work.
#[derive(Clone, Debug)]
pub struct Work {
    pub id: Id,
    /// Best first, each with its source's own type.
    pub origins: Vec<(Origin, Option<String>)>,
    pub facts: Facts,
}

impl Work {
    /// Whether any record says something of it, its own or another's.
    pub fn is_described(&self) -> bool {
        !self.origins.is_empty() || !self.facts.links.is_empty()
    }
}

/// A source's word that it has deleted a record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Deletion {
    pub source: Source,
    pub id: Id,
    /// In ISO 8601.
    pub day: Option<String>,
}

impl Deletion {
    /// A version from a later day has been restored.
    pub fn drops(&self, origin: &Origin) -> bool {
        let day_of_version = origin.version.as_ref().and_then(|version| version.get(..10));
        let is_restored = day_of_version.zip(self.day.as_deref()).is_some_and(|(version, deleted)| version > deleted);
        origin.format.source == self.source && origin.id == self.id && !is_restored
    }
}
