//! A span of years.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// Of publication, both included. Either end may be open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Years {
    pub first: Option<u16>,
    pub last: Option<u16>,
}

impl Years {
    pub const ALL: Self = Self { first: None, last: None };
}

impl FromStr for Years {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected 2024, 2020-2024, 2020-, -2024 or all";
        if text.trim().eq_ignore_ascii_case("all") {
            return Ok(Self::ALL);
        }
        let year = |text: &str| match text.trim() {
            "" => Ok(None),
            text => text.parse().ok().filter(|year| (1000..=9999).contains(year)).map(Some).ok_or(EXPECTED),
        };
        let text = text.replace("..", "-").replace(['–', ':'], "-");
        let (first, last) = text.split_once('-').unwrap_or((&text, &text));
        match (year(first)?, year(last)?) {
            (None, None) => Err(EXPECTED),
            (Some(first), Some(last)) if first > last => Err("the first year is after the last"),
            (first, last) => Ok(Self { first, last }),
        }
    }
}

impl fmt::Display for Years {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = |year: Option<u16>| year.map(|year| year.to_string()).unwrap_or_default();
        if self.first == self.last {
            f.write_str(&text(self.first))
        } else {
            write!(f, "{}-{}", text(self.first), text(self.last))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn years_are_shown_as_they_are_typed() {
        for text in ["2024", "2020-2024", "2020-", "-2024"] {
            assert_eq!(text.parse::<Years>().unwrap().to_string(), text);
        }
        assert_eq!("2020-".parse(), Ok(Years { first: Some(2020), last: None }));
        for text in ["", "-", "20-24", "2024-2020", "last year"] {
            assert!(text.parse::<Years>().is_err(), "{text}");
        }
    }
}
