//! The years in which somebody was there, as staff sheets write them.

use crate::model::Years;
use crate::model::text::fold;
use regex::Regex;
use std::sync::LazyLock;

const OPEN: [&str; 13] =
    ["", "present", "now", "current", "currently", "ongoing", "today", "date", "to date", "open", "na", "n a", "none"];

/// A year, perhaps with the end of an academic one: 2019/20.
static YEAR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b((?:19|2[01])\d\d)\b(?:/(\d\d)\b(?:$|[^/]))?"));
static ISO_DAY: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(\d{4})-\d\d-\d\d\b"));
static SHORT_SPAN: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\d\d)(\d\d) ?[-–] ?(\d\d)$"));
static DASH: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)[-–—]+|\.\.+|\b(?:to|until|till|through)\b"));
static SINCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^(?:since|from)\b|(?:\+|\bon(?:wards?)?)$"));
static BETWEEN_STAYS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)[,;&\n]|\band\b"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// The first and the last year of a day, a month or a year. `Some(None)` for no date, and `None` for other text.
fn years_of(date: &str) -> Option<Option<(u16, u16)>> {
    if OPEN.contains(&fold(date).as_str()) {
        return Some(None);
    }
    let found: Vec<_> = YEAR.captures_iter(date).collect();
    let year = |at: usize| found[at][1].parse::<u16>().ok();
    let first = found.first().and_then(|_| year(0))?;
    match found.len() {
        1 if found[0].get(2).and_then(|end| end.as_str().parse().ok()) == Some((first + 1) % 100) => {
            Some(Some((first, first + 1)))
        }
        1 => Some(Some((first, first))),
        2 if year(1) == Some(first + 1) => Some(Some((first, first + 1))),
        _ => None,
    }
}

/// From a cell for the start and one for the end.
pub fn stay(start: &str, end: &str) -> Result<Years, String> {
    let read = |date: &str| years_of(date).ok_or_else(|| format!("{date:?} has no year of four digits"));
    let years = Years { first: read(start)?.map(|(first, _)| first), last: read(end)?.map(|(_, last)| last) };
    match years {
        Years { first: Some(first), last: Some(last) } if first > last => Err(format!("{first} is after {last}")),
        _ => Ok(years),
    }
}

/// From one cell, such as "2015-2017; since 2020". There is at least one.
pub fn stays(cell: &str) -> Result<Vec<Years>, String> {
    let mut stays = Vec::new();
    let without_days = ISO_DAY.replace_all(cell, "$1");
    for span in BETWEEN_STAYS.split(&without_days).map(str::trim).filter(|span| !span.is_empty()) {
        let span = SHORT_SPAN.replace(span, "$1$2-$1$3");
        stays.push(match DASH.splitn(&span, 2).collect::<Vec<_>>()[..] {
            [start, end] => stay(start.trim(), end.trim())?,
            _ if SINCE.is_match(&span) => stay(&span, "")?,
            _ => stay(&span, &span)?,
        });
    }
    Ok(if stays.is_empty() { vec![Years::ALL] } else { stays })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_of_years_is_read_as_it_was_meant() {
        for (cell, expected) in [
            ("2019", "2019"),
            ("2019 – 2022", "2019-2022"),
            ("2019-22", "2019-2022"),
            ("2015-2017; since Sept 2020", "2015-2017 2020-"),
            ("2019 to present", "2019-"),
            ("until 2018", "-2018"),
            ("2019-09-01 - 2021-03-31", "2019-2021"),
            ("2019/20", "2019-2020"),
            ("2021+", "2021-"),
            ("", ""),
        ] {
            assert_eq!(stays(cell).unwrap().iter().map(Years::to_string).collect::<Vec<_>>().join(" "), expected);
        }
        for cell in ["long ago", "2022-2019", "9/1/19", "12"] {
            assert!(stays(cell).is_err(), "{cell}");
        }
    }

    #[test]
    fn a_date_in_any_order_gives_its_year() {
        for date in ["2019", "2019.0", "2019-09-01", "2019/09/01", "01.09.2019", "9/1/2019", "September 2019"] {
            assert_eq!(stay(date, "-"), Ok(Years { first: Some(2019), last: None }), "{date}");
        }
    }
}
