//! Which of two versions of a record counts.

use crate::model::{Origin, Record};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// How much a record says, however its text is laid out. The hash only settles ties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fullness(usize, u64);

impl Fullness {
    pub fn of(record: &Record) -> Self {
        let bytes = postcard::to_stdvec(record).expect("a record has nothing that postcard refuses");
        Self(bytes.len(), xxh3_64(&bytes))
    }
}

/// The greater wins: the newer, then the one of this load, then the fuller.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Recency<'a> {
    version: Option<&'a str>,
    fullness: Option<Fullness>,
}

impl<'a> Recency<'a> {
    /// `fullness` is `None` for a version from an earlier load.
    pub fn of(origin: &'a Origin, fullness: Option<Fullness>) -> Self {
        Self { version: origin.version.as_deref(), fullness }
    }
}
