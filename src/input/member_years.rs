//! The years in which somebody was there, as staff sheets write them. Wording that is not known is refused, not passed over.

use crate::model::Years;
use crate::model::text::{fold, pattern};
use regex::{Captures, Regex};
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

const OPEN: &str = "|present|now|current|currently|ongoing|today|date|to date|open|na|n a|none|permanent|indefinite|\
                    tenured|active|still here|heute|至今";
const MONTH: &str = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|spring|summer|autumn|fall|winter)[a-z]*\.?";
const YEAR: &str = r"((?:19|2[01])\d\d|9999)";
/// What personnel systems write for "no end".
const NEVER: u16 = 9999;

/// Ways to write a day or a month. The group of each is the year.
static DATES: LazyLock<[Regex; 6]> = LazyLock::new(|| {
    [
        format!(r"\b{YEAR}[-/.]\d\d?[-/.]\d\d?(?:[T ]\d\d:[\d:.]+Z?|\b)"),
        format!(r"\b(?:\d\d?[-/.]){{1,2}}{YEAR}\b"),
        format!(r"(?i)\b(?:\d\d?(?:st|nd|rd|th)?[-. ]+)?{MONTH}[- ]+(?:\d\d?(?:st|nd|rd|th)?,? )?{YEAR}\b"),
        format!(r"\b{YEAR}(?:(?:0\d|1[0-2])[0-3]\d|\.0)\b"),
        format!(r"{YEAR}年(?:\d\d?月(?:\d\d?日)?)?"),
        format!(r"(?i)\b(?:ca?\.|about|approx\.?) ?{YEAR}\b"),
    ]
    .map(|source| pattern(&source))
});
/// A year with a month, or with the end of a later year: 2019-09, 2019/20, 2019-22.
static TWO_DIGITS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(\d\d)(\d\d)([-–/])(\d\d)\b"));
/// A year in a cell that is formatted as a number.
static THOUSANDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([12])[,. ](\d{3})$"));
static ANY_YEAR: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"\b{YEAR}\b")));
static STAY: LazyLock<Regex> = LazyLock::new(|| {
    let start = r"since|from|joined|start(?:ed|ing)?(?: in)?|seit|ab|von|depuis|after|>=?";
    let end = r"until|till|(?:up )?to|through|left|ended|bis|before|<=?|[-–—]+|\.\.+";
    let years = r"\d{4}(?:/\d{4})?";
    pattern(&format!(
        r"(?i)^(?<since>{start})? ?(?<first>{years})? ?(?<until>{end}|\+|on(?:wards?)?)? ?(?<last>{years}|[\p{{L}}/ ]+)?$"
    ))
});
static BETWEEN_STAYS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)[,;&\n]|\band\b"));

fn is_open(text: &str) -> bool {
    OPEN.split('|').any(|word| word == fold(text))
}

/// Leaves of each date its year, and spells out years that are cut short.
fn with_bare_years(cell: &str) -> String {
    let mut text = THOUSANDS.replace(&cell.trim().nfkc().collect::<String>(), "$1$2").into_owned();
    for date in DATES.iter() {
        text = date.replace_all(&text, "$1").into_owned();
    }
    let spelt_out = |found: &Captures<'_>| {
        let (century, year, sign, end) = (&found[1], &found[2], &found[3], &found[4]);
        match (end > year, end <= "12") {
            (true, false) => format!("{century}{year}{sign}{century}{end}"),
            (false, true) => format!("{century}{year}"),
            // 2009-11 may be November, or three years.
            _ => found[0].to_owned(),
        }
    };
    TWO_DIGITS.replace_all(&text, spelt_out).into_owned()
}

fn years_in(text: &str) -> Vec<u16> {
    ANY_YEAR.find_iter(text).filter_map(|year| year.as_str().parse().ok()).collect()
}

fn checked(first: Option<u16>, last: Option<u16>) -> Result<Years, String> {
    match (first, last.filter(|&last| last != NEVER)) {
        (Some(first), Some(last)) if first > last => Err(format!("{first} is after {last}")),
        (first, last) => Ok(Years { first, last }),
    }
}

fn unread(cell: &str) -> String {
    format!("{cell:?} is not understood; write years such as 2019, 2019-2022 or since 2019")
}

/// From a cell for the start and one for the end. Their headings say what a year means, so other words do no harm.
pub fn stay(start: &str, end: &str) -> Result<Vec<Years>, String> {
    let read = |cell: &str| match years_in(&with_bare_years(cell)) {
        years if years.is_empty() && !is_open(cell) => Err(unread(cell)),
        years => Ok(years),
    };
    let (starts, ends) = (read(start)?, read(end)?);
    let is_one_year = |years: &[u16]| years.len() < 2 || years == [years[0], years[0] + 1];
    if starts.len() > 1 && ends.is_empty() && !start.contains('/') {
        return stays(start);
    }
    if !is_one_year(&starts) || !is_one_year(&ends) {
        return Err(unread(if is_one_year(&starts) { end } else { start }));
    }
    Ok(vec![checked(starts.first().copied(), ends.last().copied())?])
}

/// From one cell, such as "2015-2017; since 2020". There is at least one.
pub fn stays(cell: &str) -> Result<Vec<Years>, String> {
    if is_open(cell) {
        return Ok(vec![Years::ALL]);
    }
    let mut stays = Vec::new();
    for span in BETWEEN_STAYS.split(&with_bare_years(cell)).map(str::trim).filter(|span| !span.is_empty()) {
        let found = STAY.captures(span).ok_or_else(|| unread(cell))?;
        let [since, first, until, last] =
            ["since", "first", "until", "last"].map(|name| found.name(name).map_or("", |part| part.as_str()));
        let (starts, ends) = (years_in(first), years_in(last));
        if ends.is_empty() && (starts.is_empty() || !is_open(last)) {
            return Err(unread(cell));
        }
        let is_strict = |word: &str| u16::from(["after", "before", ">", "<"].contains(&&*word.to_lowercase()));
        let is_alone = [since, until, last].iter().all(|part| part.is_empty());
        let last_year = if is_alone { starts.last() } else { ends.last() };
        stays.push(checked(
            starts.first().map(|year| year + is_strict(since)),
            last_year.map(|year| year - is_strict(until)),
        )?);
    }
    Ok(stays)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelt(stays: Result<Vec<Years>, String>) -> String {
        stays.map_or("?".into(), |stays| stays.iter().map(Years::to_string).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn a_cell_of_years_is_read_as_it_was_meant_or_refused() {
        for (cells, expected) in [
            ("2019|2019-09|Sept 2019", "2019"),
            ("2019 – 2022|2019-22|from 2019 to 2022|2019-09-01 - 2022-03-31|Sept 1, 2019 - June 30, 2022", "2019-2022"),
            (
                "2019-|2019 to present|2019+|joined 2019|seit 2019|after 2018|>2018|2019-09 - present|2019 onwards",
                "2019-",
            ),
            ("until 2018|-2018|left 2018|before 2019|up to 2018", "-2018"),
            ("2015-2017; since Sept 2020|2015–17, 2020–", "2015-2017 2020-"),
            ("2019/20|2019/2020", "2019-2020"),
            ("|n/a", ""),
            ("long ago|2022-2019|9/1/19|12|2009-11|except 2019|2019 on leave", "?"),
        ] {
            for cell in cells.split('|') {
                assert_eq!(spelt(stays(cell)), expected, "{cell}");
            }
        }
    }

    #[test]
    fn a_date_in_any_order_gives_its_year() {
        let starts = "2019|２０１９|2,019|2019.0|2019-09-01|2019/09/01|01.09.2019|9/1/2019|1-Sep-2019|20190901|2019年9月|2019/20|2019 (50%)";
        for (start, end) in starts.split('|').zip(["-", "permanent", "9999-12-31", "31.12.9999"].into_iter().cycle()) {
            assert_eq!(spelt(stay(start, end)), "2019-", "{start} {end}");
        }
        assert_eq!(spelt(stay("2019-2021", "")), "2019-2021");
        assert_eq!(spelt(stay("", "2020/21")), "-2021");
        assert_eq!(spelt(stay("soon", "")), "?");
    }
}
