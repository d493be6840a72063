//! What the user asked for about one target. Stores hold these types as JSON, so a new field needs a default.

use super::moment::Moment;
use super::registry::{PerRegistry, Registry};
use crate::model::{Id, Thing};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Order {
    pub sources: Sources,
    pub years: Years,
    /// The files that listed it, or `missing-references`. An empty text stands for an argument.
    pub given_by: Vec<String>,
    /// Set from the start of a run until one has nothing left to ask.
    pub unfinished: PerRegistry<Option<Unfinished>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Unfinished {
    /// Answers since then count.
    pub began: Moment,
    /// When it was last taken up.
    #[serde(default)]
    pub resumed: Moment,
    /// Whether this registry's part came to its end, and only another's, or a failed request, is left.
    pub has_ended: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sources {
    /// Those that are asked which works a person, an organisation or a journal has.
    pub lists: PerRegistry<bool>,
    /// Those that are asked for a work's record.
    pub records: PerRegistry<bool>,
}

impl Sources {
    /// Without any named, DataCite only fills in for Crossref: its lists are mostly versions of data sets.
    pub fn named(registries: &[Registry]) -> Self {
        let mut sources = Self::default();
        for registry in Registry::ALL {
            sources.records[registry] = registries.is_empty() || registries.contains(&registry);
            sources.lists[registry] =
                registries.contains(&registry) || (registries.is_empty() && registry != Registry::DataCite);
        }
        sources
    }

    pub fn add(&mut self, other: Self) {
        for registry in Registry::ALL {
            self.records[registry] |= other.records[registry];
            self.lists[registry] |= other.lists[registry];
        }
    }

    /// An empty list keeps all.
    pub fn among(mut self, registries: &[Registry]) -> Self {
        for registry in Registry::ALL.into_iter().filter(|one| !registries.is_empty() && !registries.contains(one)) {
            self.records[registry] = false;
            self.lists[registry] = false;
        }
        self
    }

    /// Those that are asked about the target itself.
    pub fn asked_about(self, target: &Id) -> impl Iterator<Item = Registry> {
        let chosen = if is_work(target) { self.records } else { self.lists };
        Registry::ALL.into_iter().filter(move |&registry| chosen[registry] && registry.knows(target.scheme()))
    }
}

/// Any other target has a list of works.
pub fn is_work(target: &Id) -> bool {
    target.scheme().thing() == Thing::Work
}

/// Of publication, both included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Years {
    pub first: Option<u16>,
    pub last: Option<u16>,
}

impl FromStr for Years {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected 2024, 2020-2024, 2020-, -2024 or all";
        if text.trim().eq_ignore_ascii_case("all") {
            return Ok(Self::default());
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
