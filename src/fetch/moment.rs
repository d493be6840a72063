//! Times as a store remembers them, and as services take them.

use oxsdatatypes::{DateTime, DayTimeDuration};
use serde::{Deserialize, Serialize};
use std::time::{SystemTime, UNIX_EPOCH};

const DAY: u64 = 24 * 3_600_000;

/// Milliseconds since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Moment(pub u64);

impl Moment {
    pub fn now() -> Self {
        Self(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64)
    }

    pub fn hours_earlier(self, hours: u64) -> Self {
        Self(self.0.saturating_sub(hours * 3_600_000))
    }

    pub fn is_on_an_earlier_day(self, other: Self) -> bool {
        self.0 / DAY < other.0 / DAY
    }

    /// In UTC, as `2026-01-31`.
    pub fn day(self) -> String {
        let epoch: DateTime = "1970-01-01T00:00:00Z".parse().expect("a valid time");
        let time = epoch.checked_add_day_time_duration(DayTimeDuration::new((self.0 / 1000) as i64)).unwrap_or(epoch);
        format!("{}-{:02}-{:02}", time.year(), time.month(), time.day())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_ends_at_midnight_in_utc() {
        let leap_day = Moment(1_709_164_800_000);
        assert_eq!(leap_day.day(), "2024-02-29");
        assert_eq!(Moment(leap_day.0 - 1).day(), "2024-02-28");
        assert!(Moment(leap_day.0 - 1).is_on_an_earlier_day(leap_day));
        assert!(!leap_day.is_on_an_earlier_day(Moment(leap_day.0 + DAY - 1)));
    }
}
