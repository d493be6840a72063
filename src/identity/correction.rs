//! One decision about identity, the user's or that of `link`.

use crate::model::{Id, Thing};
use serde::{Deserialize, Serialize};

/// Stores hold these by position: add new ones at the end.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Correction {
    Same {
        subject: Id,
        object: Id,
    },
    Different {
        subject: Id,
        object: Id,
    },
    Author {
        work: Id,
        position: u32,
        person: Id,
    },
    /// For every affiliation that has these words.
    Affiliation {
        text: String,
        institution: Id,
    },
    /// For the affiliation that is these words and no more.
    Institution {
        text: String,
        institution: Id,
    },
    Cites {
        work: Id,
        text: String,
        cited: Id,
    },
    Preprint {
        subject: Id,
        object: Id,
    },
    Erratum {
        subject: Id,
        object: Id,
    },
    /// `Same` for works, but never for two DOIs. The subject may get one after the row was written.
    Duplicate {
        subject: Id,
        object: Id,
    },
    /// `Author`, for as long as the signature has this name and no identifier.
    Signed {
        work: Id,
        position: u32,
        name: String,
        person: Id,
    },
    /// `different`, said of an `Author`, an `Institution` or a `Cites`.
    Rejected(Box<Correction>),
}

impl Correction {
    pub fn object(&self) -> &Id {
        match self {
            Self::Same { object, .. }
            | Self::Different { object, .. }
            | Self::Preprint { object, .. }
            | Self::Erratum { object, .. }
            | Self::Duplicate { object, .. } => object,
            Self::Author { person, .. } | Self::Signed { person, .. } => person,
            Self::Affiliation { institution, .. } | Self::Institution { institution, .. } => institution,
            Self::Cites { cited, .. } => cited,
            Self::Rejected(row) => row.object(),
        }
    }

    /// The identifier in its subject, which a text has not.
    pub fn subject(&self) -> Option<&Id> {
        match self {
            Self::Same { subject, .. }
            | Self::Different { subject, .. }
            | Self::Preprint { subject, .. }
            | Self::Erratum { subject, .. }
            | Self::Duplicate { subject, .. } => Some(subject),
            Self::Author { work, .. } | Self::Signed { work, .. } | Self::Cites { work, .. } => Some(work),
            Self::Affiliation { .. } | Self::Institution { .. } => None,
            Self::Rejected(row) => row.subject(),
        }
    }

    /// The word for it in a file.
    pub fn action(&self) -> &'static str {
        match self {
            Self::Same { .. } | Self::Duplicate { .. } => "same",
            Self::Different { .. } | Self::Rejected(_) => "different",
            Self::Author { .. } | Self::Signed { .. } => "author",
            Self::Affiliation { .. } => "affiliation",
            Self::Institution { .. } => "institution",
            Self::Cites { .. } => "cites",
            Self::Preprint { .. } => "preprint",
            Self::Erratum { .. } => "erratum",
        }
    }

    /// Its subject, as a file has it.
    pub fn subject_text(&self, base: &str) -> String {
        match self {
            Self::Author { work, position, .. } | Self::Signed { work, position, .. } => {
                format!("{}#{position}", work.iri(base))
            }
            Self::Cites { work, text, .. } => format!("{}#{text}", work.iri(base)),
            Self::Affiliation { text, .. } | Self::Institution { text, .. } => text.clone(),
            Self::Rejected(row) => row.subject_text(base),
            other => other.subject().map(|id| id.iri(base)).unwrap_or_default(),
        }
    }

    pub fn merges_works(&self) -> bool {
        matches!(self, Self::Same { .. } | Self::Duplicate { .. }) && self.object().scheme().thing() == Thing::Work
    }
}

/// A correction that `link` wrote.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Guess {
    pub row: Correction,
    pub evidence: String,
}
