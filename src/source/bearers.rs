//! Which author is meant by a name that another field spells in its own way.

use super::people::is_initials;
use crate::model::name::NameParts;
use crate::model::text::fold;
use crate::model::{Byline, Contributor};

pub struct Bearers {
    /// Each author's name and position; sorted.
    names: Vec<(FoldedName, usize)>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FoldedName {
    /// Without spaces.
    family: String,
    given: Vec<String>,
    has_initials_only: bool,
}

impl FoldedName {
    fn new(family: Option<&str>, given: Option<&str>) -> Self {
        let given = given.unwrap_or_default();
        Self {
            family: fold(family.unwrap_or_default()).replace(' ', ""),
            given: fold(given).split_whitespace().map(str::to_owned).collect(),
            has_initials_only: given.split(' ').all(|word| is_initials(word) || word.chars().count() == 1),
        }
    }

    /// Initials fit any names with the same first letter; "Ann" and "Ann B." fit "Ann Beth".
    fn fits(&self, other: &Self) -> bool {
        let (Some(own), Some(others)) = (self.given.first(), other.given.first()) else { return true };
        if self.has_initials_only || other.has_initials_only {
            return own.chars().next() == others.chars().next();
        }
        let abbreviates = |short: &String, long: &String| short.chars().count() == 1 && long.starts_with(short);
        self.given.iter().zip(&other.given).all(|(a, b)| a == b || abbreviates(a, b) || abbreviates(b, a))
    }
}

impl Bearers {
    pub fn of(byline: &Byline) -> Self {
        let folded = |person: &Contributor| FoldedName::new(person.family.as_deref(), person.given.as_deref());
        let mut names: Vec<_> = byline.people.iter().map(folded).zip(0..).collect();
        names.sort_unstable();
        Self { names }
    }

    /// The position of the only author of that name, or else of the only one whose given names fit it.
    pub fn find(&self, name: &NameParts) -> Option<usize> {
        let name = FoldedName::new(name.family.as_deref(), name.given.as_deref());
        let from = self.names.partition_point(|(known, _)| known.family < name.family);
        let only = |test: &dyn Fn(&FoldedName) -> bool| {
            let relatives = self.names[from..].iter().take_while(|(known, _)| known.family == name.family);
            let mut found = relatives.filter(|(known, _)| test(known));
            found.next().filter(|_| found.next().is_none()).map(|(_, position)| *position)
        };
        let letters = name.given.concat();
        only(&|known| known.given.concat() == letters).or_else(|| only(&|known| known.fits(&name)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Source;

    #[test]
    fn a_name_that_two_authors_could_bear_is_nobodys() {
        let names = ["Test, Wei", "Test, Wen", "Sample, Ann Beth", "Other, Yu"];
        let bearers = Bearers::of(
            &names.iter().filter_map(|name| Contributor::parted(Source::Wos, NameParts::inverted(name))).collect(),
        );
        let find = |name| bearers.find(&NameParts::inverted(name));
        assert_eq!(
            [find("test, wen"), find("Sample, AB"), find("Test, W"), find("Sample, Alice")],
            [Some(1), Some(2), None, None]
        );
        assert_eq!([find("Other, Yifan"), find("Other, Yuan"), find("Sample, Ann B.")], [None, None, Some(2)]);
    }
}
