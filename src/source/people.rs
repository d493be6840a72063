//! Names and affiliations as exports write them.

use crate::model::name::{NameParts, is_suffix};
use crate::model::text::fold;
use crate::model::{Byline, Contributor, Facts, ListField, Source};
use regex::Regex;
use std::sync::LazyLock;

/// Words by which a name in one piece is a body's.
const OF_GROUPS: &str = "group consortium collaboration committee council society association organization organisation \
    institute university network team foundation investigators commission agency ministry project center centre";

/// A name that its source does not part into given and family names.
pub fn unparted_name(source: Source, name: String) -> Option<Contributor> {
    let is_group = fold(&name).split(' ').any(|word| OF_GROUPS.split(' ').any(|known| known == word));
    Some(Contributor { is_group, ..Contributor::named(source, name)? })
}

/// `A.B.`, `A.-B.`, `Yu.` or `AB`.
fn is_initials(word: &str) -> bool {
    static INITIALS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:(?:-?\p{Lu}\p{Ll}?\.|-\p{Ll}\.)+\p{Lu}?|\p{Lu}{1,3})$").expect("a valid pattern")
    });
    INITIALS.is_match(word) && (!is_suffix(word) || word.bytes().all(|byte| byte.is_ascii_uppercase()))
}

pub fn ends_in_initials(name: &str) -> bool {
    let mut words = name.rsplit(' ');
    let last = words.next().unwrap_or_default();
    words
        .next()
        .is_some_and(|before| is_initials(last) || (is_suffix(last) && is_initials(before.trim_end_matches(','))))
}

/// `Test A.B.`, or `Test, Ann`.
pub fn with_trailing_initials(name: &str) -> NameParts {
    let (name, suffix) = name
        .rsplit_once(' ')
        .filter(|(rest, last)| is_suffix(last) && ends_in_initials(rest.trim_end_matches(',')))
        .unwrap_or((name, ""));
    let name = name.trim_end_matches(',');
    let words: Vec<_> = name.split(' ').collect();
    let start = words.iter().rposition(|word| !is_initials(word)).unwrap_or(0) + 1;
    let parts = if name.contains(',') {
        NameParts::inverted(name)
    } else {
        NameParts::new(&words[start..].join(" "), &words[..start].join(" "), "")
    };
    NameParts { suffix: parts.suffix.clone().or(Some(suffix.to_owned()).filter(|suffix| !suffix.is_empty())), ..parts }
}

/// Finds the author who is meant by a name that another field spells in its own way.
pub struct Bearers {
    /// Each author's folded family name, given names, and position; sorted.
    keys: Vec<(String, String, usize)>,
}

fn keys(family: &Option<String>, given: &Option<String>) -> (String, String) {
    let joined = |part: &Option<String>| fold(part.as_deref().unwrap_or_default()).replace(' ', "");
    (joined(family), joined(given))
}

impl Bearers {
    pub fn of(byline: &Byline) -> Self {
        let mut sorted = Vec::new();
        for (position, person) in byline.people.iter().enumerate() {
            let (family, given) = keys(&person.family, &person.given);
            sorted.push((family, given, position));
        }
        sorted.sort_unstable();
        Self { keys: sorted }
    }

    /// The position of the only author of that name, or else of the only one whose given names fit it.
    pub fn find(&self, name: &NameParts) -> Option<usize> {
        let (family, given) = keys(&name.family, &name.given);
        let from = self.keys.partition_point(|(known, ..)| *known < family);
        let relatives = || self.keys[from..].iter().take_while(|(known, ..)| *known == family);
        // Initials fit any names with the same first letter, and a name fits those that it starts.
        let is_abbreviated = |text: &str| text.chars().count() <= 2 || name.given.as_deref().is_some_and(is_initials);
        let fits = |own: &str| {
            own.starts_with(&given)
                || given.starts_with(own)
                || (own.chars().next() == given.chars().next() && (is_abbreviated(own) || is_abbreviated(&given)))
        };
        let only = |test: &dyn Fn(&str) -> bool| {
            let mut found = relatives().filter(|(_, own, _)| test(own));
            found.next().filter(|_| found.next().is_none()).map(|(.., position)| *position)
        };
        only(&|own| own == given).or_else(|| only(&fits))
    }
}

/// Takes affiliations that their source ties to nobody. With one author, or one affiliation, there is no doubt.
pub fn add_affiliations(facts: &mut Facts, affiliations: Vec<String>) {
    let people = &mut facts.authors.people;
    let is_plain =
        people.len() == 1 || (affiliations.len() == 1 && people.iter().all(|person| person.affiliations.is_empty()));
    if is_plain && !people.is_empty() {
        people.iter_mut().for_each(|person| person.affiliations.extend(affiliations.iter().cloned()));
    } else {
        facts.add(ListField::Affiliation, affiliations);
    }
}

/// An affiliation or name without the address of mail that some end in, since the graph may be published.
pub fn without_address_of_mail(affiliation: &str) -> String {
    static MAIL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i),?\s*\(?(?:(?:electronic address|e-?mail):\s*)?[^\s;]+@[^\s;]+").expect("a valid pattern")
    });
    MAIL.replace_all(affiliation, "").trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn initials_after_a_name_are_its_given_names() {
        for (name, whole) in [
            ("Test A.-B.", "A.-B. Test"),
            ("van der Test A. B.", "A. B. van der Test"),
            ("Test A., Jr.", "A. Test Jr."),
            ("Test AB Jr", "AB Test Jr"),
            ("LI X", "X LI"),
            ("Test, Ann", "Ann Test"),
        ] {
            assert_eq!(with_trailing_initials(name).whole(), whole);
        }
    }

    #[test]
    fn a_name_that_two_authors_could_bear_is_nobodys() {
        let names = ["Test, Wei", "Test, Wen", "Sample, Ann Beth"];
        let bearers = Bearers::of(
            &names.iter().filter_map(|name| Contributor::parted(Source::Wos, NameParts::inverted(name))).collect(),
        );
        let find = |name| bearers.find(&NameParts::inverted(name));
        assert_eq!(
            [find("test, wen"), find("Sample, AB"), find("Test, W"), find("Sample, Alice")],
            [Some(1), Some(2), None, None]
        );
    }
}
