//! Comparing dates. Records give a day, a month or only a year, and these compare with each other by their first day.

use oxsdatatypes::{Date, Decimal, Duration, TimezoneOffset};
use spareval::ExpressionTerm::{self, *};
use std::cmp::Ordering;

/// The mean length of a month in the Gregorian calendar.
const SECONDS_A_MONTH: i64 = 2_629_746;

pub fn first_day(term: &ExpressionTerm) -> Option<Date> {
    let day = |year: i64, month: u8, zone: Option<TimezoneOffset>| {
        let sign = if year < 0 { "-" } else { "" };
        let zone = zone.map(|zone| zone.to_string()).unwrap_or_default();
        format!("{sign}{:04}-{month:02}-01{zone}", year.unsigned_abs()).parse().ok()
    };
    match term {
        DateLiteral(date) => Some(*date),
        GYearMonthLiteral(month) => day(month.year(), month.month(), month.timezone_offset()),
        GYearLiteral(year) => day(year.year(), 1, year.timezone_offset()),
        _ => None,
    }
}

/// The outer `None` is for other terms than two days or two times of a day. The inner one is an error: only one of them
/// has a time zone, and the answer depends on the other's.
#[expect(clippy::option_option, reason = "see above")]
pub fn compare(a: &ExpressionTerm, b: &ExpressionTerm) -> Option<Option<Ordering>> {
    match (a, b) {
        (DateTimeLiteral(a), DateTimeLiteral(b)) => Some(a.partial_cmp(b)),
        _ => Some(first_day(a)?.partial_cmp(&first_day(b)?)),
    }
}

/// A number by which dates, times or durations of one kind sort. No time zone counts as UTC.
pub fn seconds(term: &ExpressionTerm) -> Option<Decimal> {
    // These bytes are the seconds on the time line, and then the zone.
    let on_time_line = |bytes: [u8; 18]| Some(Decimal::from_be_bytes(*bytes.first_chunk()?));
    match term {
        DateTimeLiteral(time) => on_time_line(time.to_be_bytes()),
        TimeLiteral(time) => on_time_line(time.to_be_bytes()),
        GMonthLiteral(month) => on_time_line(month.to_be_bytes()),
        GMonthDayLiteral(day) => on_time_line(day.to_be_bytes()),
        GDayLiteral(day) => on_time_line(day.to_be_bytes()),
        DurationLiteral(duration) => length(*duration),
        DayTimeDurationLiteral(duration) => length((*duration).into()),
        YearMonthDurationLiteral(duration) => length((*duration).into()),
        other => on_time_line(first_day(other)?.to_be_bytes()),
    }
}

fn length(duration: Duration) -> Option<Decimal> {
    let months = duration.years().checked_mul(12)?.checked_add(duration.months())?;
    let minutes =
        (duration.days().checked_mul(24)?.checked_add(duration.hours())?).checked_mul(60)? + duration.minutes();
    let whole = months.checked_mul(SECONDS_A_MONTH)?.checked_add(minutes.checked_mul(60)?)?;
    duration.seconds().checked_add(whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn day(text: &str) -> ExpressionTerm {
        let date = text.parse().map(DateLiteral).or_else(|_| text.parse().map(GYearMonthLiteral));
        date.or_else(|_| text.parse().map(GYearLiteral)).unwrap()
    }

    #[test]
    fn years_months_and_days_compare_by_their_first_day() {
        for (a, b, order) in [
            ("2018", "2018-01-01", Some(Ordering::Equal)),
            ("2018", "2018-02", Some(Ordering::Less)),
            ("2024-03-02", "2010-06", Some(Ordering::Greater)),
            ("-0044", "0001-01", Some(Ordering::Less)),
            ("2018Z", "2018-01-01", None),
        ] {
            assert_eq!(compare(&day(a), &day(b)), Some(order), "{a} and {b}");
        }
        assert_eq!(seconds(&day("2018Z")), seconds(&day("2018-01-01")));
    }
}
