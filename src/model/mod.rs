//! What a work is: identifiers, what one record says, and what several say together.

pub mod check_digit;
mod date;
mod doi;
mod facts;
mod id;
pub mod iri;
mod kind;
mod license;
mod markup;
pub mod name;
mod notice;
mod prediction;
mod record;
mod register;
mod scheme;
mod set;
pub mod tex;
pub mod text;
mod years;

pub use date::Date;
pub use facts::{
    Byline, Concept, Contributor, Event, Facts, Field, Flag, Funding, Link, ListField, Measure, Organisation,
    Reference, Venue, VenueKind, Volume,
};
pub use id::Id;
pub use kind::Kind;
pub use license::License;
pub use notice::{Nature, Notice};
pub use prediction::{Aspect, Prediction, SCORE_LABELS};
pub use record::{Deletion, Format, Origin, Record, Source, Work};
pub use register::{Body, BodyStatus, Edition, ListedNotice, NoticeRow, Register, RegisterEntry, Site};
pub use scheme::{Scheme, Thing};
pub use set::{NamedSet, SetMember};
pub use years::Years;
