//! What one source says about one work.

use super::{Facts, Id};
use serde::{Deserialize, Serialize};

/// Who published a record. The better source sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Source {
    Dblp,
    Crossref,
    OpenAlex,
    MetaCan,
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::Dblp => "dblp",
            Self::Crossref => "crossref",
            Self::OpenAlex => "openalex",
            Self::MetaCan => "metacan",
        }
    }
}

/// How a record is written. The better format sorts first.
///
/// dblp's formats each hold something that the others lack, such as pids or ORCIDs, so one does
/// not replace another. Stores hold these by position: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Format {
    DblpEndpoint,
    DblpXml,
    DblpSearch,
    L3s,
    Crossref,
    OpenAlex,
    MetaCan,
}

impl Format {
    pub fn source(self) -> Source {
        match self {
            Self::DblpEndpoint | Self::DblpXml | Self::DblpSearch | Self::L3s => Source::Dblp,
            Self::Crossref => Source::Crossref,
            Self::OpenAlex => Source::OpenAlex,
            Self::MetaCan => Source::MetaCan,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::DblpEndpoint => "dblp-sparql",
            Self::DblpXml => "dblp-xml",
            Self::DblpSearch => "dblp-search",
            Self::L3s => "dblp-l3s",
            _ => self.source().name(),
        }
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
}

impl Origin {
    /// Among a work's records, the least rank is the best.
    pub fn rank(&self) -> (Source, Format, &Id) {
        (self.format.source(), self.format, &self.id)
    }
}

/// What one source says about one work.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub origin: Origin,
    pub facts: Facts,
}

/// What all sources say about one work.
#[derive(Clone, Debug)]
pub struct Work {
    pub id: Id,
    /// Best first, each with its source's own type.
    pub origins: Vec<(Origin, Option<String>)>,
    pub facts: Facts,
}
