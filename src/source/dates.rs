//! Dates and times, as exports spell them.

use super::values::whole_number;
use crate::model::Date;
use oxsdatatypes::{DateTime, TimezoneOffset};

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// A date, or a time in UTC, spelt so that later ones sort later.
pub fn timestamp(text: &str) -> Option<String> {
    let Ok(time) = text.trim().replacen(' ', "T", 1).replace(" UTC", "Z").parse::<DateTime>() else {
        return text.trim().parse::<oxsdatatypes::Date>().ok().map(|date| date.to_string());
    };
    Some(time.timezone().map_or(Some(time), |_| time.adjust(Some(TimezoneOffset::UTC)))?.to_string())
}

/// From its English name or its number.
pub fn month(text: &str) -> Option<i64> {
    let text = text.trim().to_lowercase();
    MONTHS.iter().zip(1..).find(|(name, _)| text.starts_with(*name)).map(|(_, number)| number).or(text.parse().ok())
}

/// `2020-03-05`, `2020/03//`, `2020 Mar 5`, `5 March 2020` and so on. Of `05/03/2020` only the year is sure.
pub fn date(text: &str) -> Option<Date> {
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(12).collect();
    let number = |word: &str| word.trim_end_matches(|c: char| c.is_ascii_alphabetic()).parse::<i64>().ok();
    let Some(at) =
        words.iter().position(|word| word.len() >= 4 && number(word).is_some_and(|year| (1000..3000).contains(&year)))
    else {
        // A spreadsheet may have written the year as 2,020.
        return Date::new(whole_number(text)?, None, None);
    };
    let year = number(words[at])?;
    let day = |at: usize| {
        words.get(at).and_then(|word| word.get(..2).filter(|_| word.contains('T')).unwrap_or(word).parse().ok())
    };
    match words.iter().position(|word| word.starts_with(char::is_alphabetic) && month(word).is_some()) {
        // A second year makes it a span, such as 2019-2020 Dec.
        Some(named) if at == 0 && named > 1 => Date::new(year, None, None),
        Some(named) if at == 0 => Date::new(year, month(words[named]), day(named + 1)),
        Some(named) => Date::new(year, month(words[named]), day(if named > 0 { named - 1 } else { 1 })),
        None if at == 0 && text.contains("//") && !text.starts_with(&format!("{year}//")) => {
            Date::new(year, day(1), None)
        }
        None if at == 0 && !text.contains("//") => Date::new(year, day(1), day(2)),
        None if at == 2 => match (day(0), day(1)) {
            (Some(month), Some(day)) if day > 12 || day == month => Date::new(year, Some(month), Some(day)),
            (Some(day), Some(month)) if day > 12 || text.contains('.') => Date::new(year, Some(month), Some(day)),
            _ => Date::new(year, None, None),
        },
        None => Date::new(year, None, None),
    }
}

/// Whether it is three numbers, as in `05/03/2020`.
pub fn ends_in_year(text: &str) -> bool {
    let lengths: Vec<_> = text.trim().split(['/', '-', '.']).map(str::len).collect();
    matches!(lengths[..], [1 | 2, 1 | 2, 4])
}

/// The year, with the month and day of `exact` where that is in it.
pub fn date_in_year(year: Option<Date>, exact: Option<Date>) -> Option<Date> {
    exact.filter(|exact| year.is_none_or(|year| year.year() == exact.year() && year.month().is_none())).or(year)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_read_as_far_as_it_is_sure() {
        for (text, expected) in [
            ("2020-03-05T10:00:00Z", "2020-03-05"),
            ("1999/08//undefined", "1999-08"),
            ("1993///", "1993"),
            ("2019/12/24/", "2019-12-24"),
            ("2022 Jun 9", "2022-06-09"),
            ("2020 NOV-DEC", "2020-11"),
            ("2020 Spring", "2020"),
            ("16 May 2024", "2024-05-16"),
            ("JUN 14-19, 2015", "2015-06-14"),
            ("March 2020", "2020-03"),
            ("05/03/2020", "2020"),
            ("22/11/2020", "2020-11-22"),
            ("11/22/2020", "2020-11-22"),
            ("05.03.2020", "2020-03-05"),
            ("2020a", "2020"),
            ("2020.0", "2020"),
            ("2,020", "2020"),
            ("2019/2020", "2019"),
        ] {
            assert_eq!(date(text).map(|date| date.to_string()).as_deref(), Some(expected), "{text}");
        }
        assert_eq!(date("in press"), None);
    }
}
