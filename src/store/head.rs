//! The current version of a record, and its bytes on disk.

use super::Result;
use crate::model::{Format, Id, Origin};
use serde::{Deserialize, Serialize};
use std::path::Path;
use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Debug)]
pub struct Head {
    pub origin: Origin,
    /// Of its text in the raw table.
    pub serial: u64,
    pub text_hash: u64,
    /// Whether it has any evidence of its own, so that most records need not be read for that.
    pub has_evidence: bool,
    /// Never empty.
    pub givers: Vec<Giver>,
}

/// A file that gave a record, as the hash of its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Giver([u8; 8]);

impl Giver {
    /// Standard input, another host, or a release that did not note its files.
    pub const UNKNOWN: Self = Self([0; 8]);

    pub fn of(file: &Path) -> Self {
        Self(xxh3_64(file.as_os_str().as_encoded_bytes()).to_be_bytes())
    }
}

/// All that store format 1 has.
#[derive(Serialize, Deserialize)]
struct FirstPart {
    format: Format,
    id: Id,
    doi: Option<Id>,
    version: Option<String>,
    serial: u64,
    text_hash: u64,
    has_evidence: bool,
}

/// What format 2 appends.
#[derive(Serialize, Deserialize)]
struct SecondPart {
    others: Vec<Id>,
    givers: Vec<Giver>,
}

impl Head {
    pub(super) fn encode(&self) -> Result<Vec<u8>> {
        let Self { origin: Origin { format, id, doi, version, others }, serial, text_hash, has_evidence, givers } =
            self.clone();
        let first = FirstPart { format, id, doi, version, serial, text_hash, has_evidence };
        Ok(postcard::to_stdvec(&(first, SecondPart { others, givers }))?)
    }

    pub(super) fn decode(bytes: &[u8]) -> Result<Self> {
        let (FirstPart { format, id, doi, version, serial, text_hash, has_evidence }, rest) =
            postcard::take_from_bytes(bytes)?;
        let SecondPart { others, givers } = match rest {
            [] => SecondPart { others: Vec::new(), givers: vec![Giver::UNKNOWN] },
            _ => postcard::from_bytes(rest)?,
        };
        Ok(Self { origin: Origin { format, id, doi, version, others }, serial, text_hash, has_evidence, givers })
    }
}
