//! Telling a caller how a write is going.

use crate::input::Position;
use crate::source::Warning;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Waiting,
    Reading,
    Joining,
    Mapping,
    Entities,
    Surveying,
    Matching,
    Comparing,
    Asking,
    Fetching,
    Finishing,
    Done,
}

/// Hears how a write is going.
pub trait Observer {
    /// `total` is the number of steps ahead, where that is known.
    fn phase(&self, _phase: Phase, _total: Option<u64>) {}
    fn advance(&self, _steps: u64) {}
    /// More steps have come into sight.
    fn extend(&self, _steps: u64) {}
    /// A line that should not wait for the end.
    fn tell(&self, _line: &str) {}
    fn rejected(&self, _position: &Position, _cause: &str) {}
    /// `record` is the identifier of the record that the warning is about.
    fn warned(&self, _position: &Position, _record: Option<&str>, _warning: &Warning) {}
}

pub struct Silent;

impl Observer for Silent {}
