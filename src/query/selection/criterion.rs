//! The parameters of a selection.

use crate::mapping::kind_classes;
use crate::query::saved::ValueKind;
use serde::Serialize;

/// The kind, or the status, of a work for which no source gives one.
pub const UNKNOWN: &str = "unknown";
const STATUSES: [&str; 7] = ["diamond", "gold", "hybrid", "bronze", "green", "closed", UNKNOWN];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Criterion {
    Set,
    Match,
    Author,
    Institution,
    Funder,
    Venue,
    Coauthor,
    Partner,
    Cofunder,
    Kind,
    Access,
    Topic,
    Keyword,
    From,
    To,
    Parts,
    /// No parameter of every query: the `institution-*` queries give it their `q`.
    Affiliation,
}

impl Criterion {
    /// Each with its parameter's name and description.
    pub const SHARED: [(Self, &str, &str); 16] = [
        (
            Self::Set,
            "set",
            "Only the works of this set, or of its people, organisations or venues. `offprint set` makes one.",
        ),
        (
            Self::Match,
            "match",
            "Only the works with all these words. It takes \"phrases\", AND, OR, NOT, prefix*, author: and title:.",
        ),
        (Self::Author, "author", "Only the works of this person (dblp pid, ORCID, OpenAlex id or IRI)."),
        (Self::Institution, "institution", "Only the works that identify this institution (ROR id or IRI)."),
        (Self::Funder, "funder", "Only the works that name this funder (funder DOI, ROR id or IRI)."),
        (Self::Venue, "venue", "Only the works in this journal or conference series (ISSN, dblp stream or IRI)."),
        (Self::Coauthor, "coauthor", "Only the works that this person wrote too."),
        (Self::Partner, "partner", "Only the works that identify this institution too."),
        (Self::Cofunder, "cofunder", "Only the works that name this funder too."),
        (Self::Kind, "kind", "Only the works of this kind."),
        (Self::Access, "access", "Only the works with this open-access status."),
        (Self::Topic, "topic", "Only the works with this primary topic of OpenAlex's, by its whole name."),
        (Self::Keyword, "keyword", "Only the works with this whole keyword, in any case."),
        (Self::From, "from", "The first year."),
        (Self::To, "to", "The last year."),
        (Self::Parts, "parts", "Whether the works of an institution's or a funder's parts count too."),
    ];

    pub fn kind(self) -> ValueKind {
        match self {
            Self::Author | Self::Institution | Self::Funder | Self::Venue => ValueKind::Iri,
            Self::Coauthor | Self::Partner | Self::Cofunder => ValueKind::Iri,
            Self::From | Self::To => ValueKind::Integer,
            _ => ValueKind::Text,
        }
    }

    pub fn choices(self) -> Option<Vec<String>> {
        match self {
            Self::Kind => Some(kind_classes().into_keys().chain([UNKNOWN]).map(Into::into).collect()),
            Self::Access => Some(STATUSES.map(Into::into).into()),
            Self::Parts => Some(vec!["yes".into(), "no".into()]),
            _ => None,
        }
    }

    pub fn default(self) -> Vec<String> {
        if self == Self::Parts { vec!["no".into()] } else { Vec::new() }
    }
}
