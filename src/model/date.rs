//! Dates as sources give them: a year, perhaps with a month and a day.

use serde::{Deserialize, Serialize};
use std::fmt;

/// A calendar date, as exact as its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Date {
    year: u16,
    month: Option<u8>,
    day: Option<u8>,
}

impl Date {
    /// A month or day that no calendar has is left out; an impossible year gives `None`.
    pub fn new(year: i64, month: Option<i64>, day: Option<i64>) -> Option<Self> {
        let year = u16::try_from(year).ok().filter(|y| (1000..=9999).contains(y))?;
        let within = |n: Option<i64>, max| u8::try_from(n?).ok().filter(|n| (1..=max).contains(n));
        let month = within(month, 12);
        let day = month.and_then(|month| within(day, days_in(year, month)));
        Some(Self { year, month, day })
    }

    /// Reads `2020`, `2020-03` or `2020-03-01`, with or without a time after it.
    pub fn parse(text: &str) -> Option<Self> {
        let date = text.trim().split(['T', ' ']).next()?;
        let mut parts = date.split('-').map(|part| part.parse().ok());
        Self::new(parts.next()??, parts.next().flatten(), parts.next().flatten())
    }

    pub fn year(self) -> u16 {
        self.year
    }

    pub fn month(self) -> Option<u8> {
        self.month
    }

    pub fn day(self) -> Option<u8> {
        self.day
    }

    /// Whether it is later in a part that both have.
    pub fn is_after(self, other: Self) -> bool {
        let months = self.month.zip(other.month).unwrap_or_default();
        let days = self.day.zip(other.day).unwrap_or_default();
        (self.year, months.0, days.0) > (other.year, months.1, days.1)
    }

    /// For a source that fills an unknown month or day with 1.
    pub fn without_padding(self) -> Self {
        let day = self.day.filter(|&day| day != 1);
        let month = self.month.filter(|&month| month != 1 || day.is_some());
        Self { month, day, ..self }
    }
}

fn days_in(year: u16, month: u8) -> u8 {
    let leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u8::from(leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.year)?;
        [self.month, self.day].iter().flatten().try_for_each(|part| write!(f, "-{part:02}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn impossible_parts_are_left_out() {
        let spell = |text| Date::parse(text).map(|date| date.to_string());
        assert_eq!(spell("2020-02-29T10:00").as_deref(), Some("2020-02-29"));
        assert_eq!(spell("1900-02-29").as_deref(), Some("1900-02"));
        assert_eq!(spell("2020-21-05").as_deref(), Some("2020"));
        assert_eq!(spell("0"), None);
    }
}
