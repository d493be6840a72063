//! The three registries: how each is asked, and where its replies keep the records.

mod crossref;
mod datacite;
mod openalex;

use super::memory::Pass;
use super::moment::Moment;
use crate::model::{Id, Scheme, Years};
use crate::remote::{Api, ApiError, ApiSettings};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::fmt;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, clap::ValueEnum)]
#[value(rename_all = "lower")]
pub enum Registry {
    Crossref,
    OpenAlex,
    DataCite,
}

impl Registry {
    pub const ALL: [Self; 3] = [Self::Crossref, Self::OpenAlex, Self::DataCite];

    pub fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Crossref => &crossref::Crossref,
            Self::OpenAlex => &openalex::OpenAlex,
            Self::DataCite => &datacite::DataCite,
        }
    }

    /// Whether it can be asked about such an identifier.
    pub fn knows(self, scheme: Scheme) -> bool {
        match scheme {
            Scheme::OpenAlexWork => self == Self::OpenAlex,
            Scheme::Issn => self != Self::DataCite,
            _ => true,
        }
    }

    /// Whether its lists can be narrowed to what changed. OpenAlex keeps that for paid plans.
    pub fn lists_changes(self) -> bool {
        self != Self::OpenAlex
    }
}

impl fmt::Display for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, bound(deserialize = "T: Default + Deserialize<'de>"))]
pub struct PerRegistry<T> {
    crossref: T,
    openalex: T,
    datacite: T,
}

impl<T> PerRegistry<T> {
    pub fn new(value: impl Fn(Registry) -> T) -> Self {
        Self {
            crossref: value(Registry::Crossref),
            openalex: value(Registry::OpenAlex),
            datacite: value(Registry::DataCite),
        }
    }
}

impl<T> Index<Registry> for PerRegistry<T> {
    type Output = T;

    fn index(&self, registry: Registry) -> &T {
        match registry {
            Registry::Crossref => &self.crossref,
            Registry::OpenAlex => &self.openalex,
            Registry::DataCite => &self.datacite,
        }
    }
}

impl<T> IndexMut<Registry> for PerRegistry<T> {
    fn index_mut(&mut self, registry: Registry) -> &mut T {
        match registry {
            Registry::Crossref => &mut self.crossref,
            Registry::OpenAlex => &mut self.openalex,
            Registry::DataCite => &mut self.datacite,
        }
    }
}

/// Who the user is to the services.
#[derive(Clone, Default)]
pub struct Credentials {
    pub mailto: Option<String>,
    pub openalex_key: Option<String>,
}

/// What one request may hold.
pub struct Capacity {
    pub dois: usize,
    /// Of their escaped text with what joins them, which leaves room for the rest of the request line.
    pub bytes: usize,
    /// What joins a DOI to the next, in bytes.
    pub joint: usize,
    /// A DOI with one of these would be taken for two.
    pub separators: &'static [char],
    /// Of a page.
    pub rows: usize,
}

/// A page of a list, or the reply to a batch.
pub struct Leaf<'a> {
    pub records: Vec<&'a RawValue>,
    /// On all pages together.
    pub total: u64,
    pub cursor: Option<String>,
}

/// Which work a record is of.
#[derive(Clone, Debug, Default)]
pub struct Sighting {
    pub doi: Option<Id>,
    pub openalex_id: Option<Id>,
    /// Whether its byline is as long as a list allows.
    pub may_be_cut: bool,
}

impl Sighting {
    pub fn ids(&self) -> impl Iterator<Item = &Id> {
        self.openalex_id.iter().chain(&self.doi)
    }
}

/// Each path starts with a slash.
pub trait Dialect {
    fn settings(&self, credentials: &Credentials) -> ApiSettings;
    fn capacity(&self) -> Capacity;

    fn single_path(&self, work: &Id) -> String;
    /// Only Crossref is given a `since`.
    fn batch_path(&self, dois: &[Id], since: Option<Moment>) -> String;
    fn page_path(&self, target: &Id, years: Years, pass: &Pass, rows: usize) -> String;

    fn read_single<'a>(&self, body: &'a [u8]) -> serde_json::Result<&'a RawValue>;
    fn read_leaf<'a>(&self, body: &'a [u8]) -> serde_json::Result<Leaf<'a>>;
    fn sight(&self, record: &RawValue) -> serde_json::Result<Sighting>;

    /// What [`Pass::own_id`] has to be, where the filter does not take the target's own identifier.
    fn own_id(&self, _api: &Api, _target: &Id) -> Result<Option<String>, ApiError> {
        Ok(None)
    }

    /// Whether a record that the target's list gave is not one of its works.
    fn is_stray(&self, _target: &Id, _record: &RawValue) -> bool {
        false
    }
}

/// For a path or a query.
pub fn escaped(text: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'/').remove(b':');
    let escaped = utf8_percent_encode(text, ESCAPED).to_string();
    // A server would resolve such a segment, and answer for another path.
    escaped.replace("/.", "%2F.")
}

pub fn unreadable(error: &serde_json::Error, body: &[u8]) -> ApiError {
    ApiError::Refused(if body.trim_ascii_start().starts_with(b"<") {
        "sent a web page instead of records, perhaps a network's login or a check for robots".into()
    } else {
        format!("sent no readable records (at byte {} of line {})", error.column(), error.line())
    })
}
