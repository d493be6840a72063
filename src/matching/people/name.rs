//! A person's name as it is compared: whether two can be one person's, and whether many people bear it.

use crate::model::name::{is_folded_suffix, name_key};
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

pub struct PersonName {
    /// Folded, with the spaces.
    pub key: String,
    pub given: Vec<String>,
    pub family: String,
    /// Such as `jr`.
    suffix: Option<String>,
}

/// How one name can be another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameFit {
    /// One spells out a first name that the other shortens, as `Chris` does.
    Shortened,
    /// One has only initials, and the two have not the same number of names.
    SomeInitials,
    /// Each initial of one is a name's in the other.
    Initials,
    /// The first names are the same, and one leaves out or shortens a middle name.
    MiddleName,
    Equal,
}

fn set(words: &'static str) -> FxHashSet<&'static str> {
    words.split_ascii_whitespace().collect()
}

/// A small store cannot tell how common a name is, so the commonest of the large languages are listed.
static COMMON_FAMILIES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| set(include_str!("common-family-names.txt")));
static COMMON_GIVENS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| set(include_str!("common-given-names.txt")));

impl PersonName {
    pub fn of(written: &str) -> Self {
        let key = name_key(written);
        let mut given: Vec<_> = key.split_whitespace().map(str::to_owned).collect();
        let suffix = if given.len() > 2 { given.pop_if(|word| is_folded_suffix(word)) } else { None };
        let family = given.pop().unwrap_or_default();
        Self { key, given, family, suffix }
    }

    pub fn first(&self) -> &str {
        self.given.first().map_or("", String::as_str)
    }

    pub fn initial(&self) -> Option<char> {
        self.first().chars().next()
    }

    pub fn has_initials_only(&self) -> bool {
        self.given.iter().all(|word| is_initial(word))
    }

    pub fn has_common_family(&self) -> bool {
        COMMON_FAMILIES.contains(self.family.as_str())
    }

    pub fn has_common_given(&self) -> bool {
        match &self.given[..] {
            [only] => is_initial(only) || COMMON_GIVENS.contains(only.as_str()),
            _ => self.has_initials_only(),
        }
    }

    pub fn is_common(&self) -> bool {
        self.has_common_family() && self.has_common_given()
    }

    /// `other` has the same family name and first initial.
    pub fn fit(&self, other: &Self) -> Option<NameFit> {
        if self.suffix.is_some() && other.suffix.is_some() && self.suffix != other.suffix {
            return None;
        }
        let is_abbreviated = self.has_initials_only() || other.has_initials_only();
        if !is_abbreviated && self.given.concat() == other.given.concat() {
            return Some(NameFit::Equal);
        }
        let [fewer, more] = if self.given.len() <= other.given.len() { [self, other] } else { [other, self] };
        let mut later = more.given.iter().skip(1);
        let agree =
            |a: &str, b: &str| a == b || (is_initial(a) && b.starts_with(a)) || (is_initial(b) && a.starts_with(b));
        if !fewer.given.iter().skip(1).all(|word| later.any(|other| agree(word, other))) {
            return None;
        }
        let (ours, theirs) = (self.first(), other.first());
        if is_abbreviated || (ours != theirs && agree(ours, theirs)) {
            Some(if self.given.len() == other.given.len() { NameFit::Initials } else { NameFit::SomeInitials })
        } else if ours == theirs {
            Some(NameFit::MiddleName)
        } else {
            (ours.starts_with(theirs) || theirs.starts_with(ours)).then_some(NameFit::Shortened)
        }
    }
}

fn is_initial(word: &str) -> bool {
    word.chars().nth(1).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_father_is_not_his_son() {
        assert_eq!(PersonName::of("Abe Test Jr.").fit(&PersonName::of("Abe Test Sr.")), None);
    }

    #[test]
    fn a_name_fits_those_that_it_abbreviates() {
        for (name, fit) in [
            ("Ann-B. Test 0001", Some(NameFit::Equal)),
            ("Ann Test", Some(NameFit::MiddleName)),
            ("Ann Beth Test Jr.", Some(NameFit::MiddleName)),
            ("A. B. Test", Some(NameFit::Initials)),
            ("A. Test", Some(NameFit::SomeInitials)),
            ("Annabel Test", Some(NameFit::Shortened)),
            ("Ann C. Test", None),
            ("Abe Test", None),
        ] {
            let (one, other) = (PersonName::of(name), PersonName::of("Ann B. Test"));
            assert_eq!([one.fit(&other), other.fit(&one)], [fit; 2], "{name}");
        }
    }
}
