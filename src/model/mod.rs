//! What a work is: identifiers, what one record says, and what several say together.

mod date;
mod facts;
mod id;
pub mod iri;
mod prediction;
mod record;
pub mod text;

pub use date::Date;
pub use facts::{
    Byline, Contributor, Event, Facts, Field, Flag, Funding, Kind, Link, ListField, Organisation, Reference, Venue,
    VenueKind, Volume,
};
pub use id::{Id, Scheme, Thing};
pub use prediction::{Aspect, Prediction, SCORE_LABELS};
pub use record::{Format, Origin, Record, Source, Work};
