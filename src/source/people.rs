//! Names and affiliations as exports write them.

use crate::model::name::{NameParts, is_suffix};
use crate::model::text::{fold, is_among};
use crate::model::{Contributor, Facts, ListField, Source};
use regex::Regex;
use std::sync::LazyLock;

/// Words by which a name in one piece is a body's.
const OF_GROUPS: &str = "group consortium collaboration committee council society association organization organisation \
    institute university network team foundation investigators commission agency ministry project center centre";

pub fn is_a_groups_name(name: &str) -> bool {
    fold(name).split(' ').any(|word| is_among(word, OF_GROUPS))
}

/// A name that its source does not part into given and family names.
pub fn unparted_name(source: Source, name: String) -> Option<Contributor> {
    Some(Contributor { is_group: is_a_groups_name(&name), ..Contributor::named(source, name)? })
}

/// `A.B.`, `A.-B.`, `Yu.` or `AB`.
pub fn is_initials(word: &str) -> bool {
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

/// The initials of a name such as `Test AB Jr`.
pub fn trailing_initials(name: &str) -> Option<&str> {
    if name.contains(',') {
        return None;
    }
    let (before, last) = name.rsplit_once(' ')?;
    let (before, last) = if is_suffix(last) { before.rsplit_once(' ')? } else { (before, last) };
    let starts_with_initials = before.split(' ').next().is_some_and(|first| first.contains('.') && is_initials(first));
    (is_initials(last) && !starts_with_initials && !is_a_groups_name(name)).then_some(last)
}

/// Whether one of a byline's names shows that it prints them as PubMed does. `Wei LI` could be in the spoken order.
pub fn has_initials_last(names: &[String]) -> bool {
    let could_be_a_name = |word: &str| {
        ["NG", "X"].contains(&word)
            || (word.len() > 1 && !word.contains('.') && word.contains(|c: char| !c.is_ascii() || "AEIOUY".contains(c)))
    };
    names.iter().filter_map(|name| trailing_initials(name)).any(|initials| !could_be_a_name(initials))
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
        // "Test III A.B."
        let suffix = words.get(start).filter(|word| is_suffix(word) && start + 1 < words.len());
        let given = &words[start + usize::from(suffix.is_some())..];
        NameParts::new(&given.join(" "), &words[..start].join(" "), suffix.unwrap_or(&""))
    };
    NameParts { suffix: parts.suffix.clone().or(Some(suffix.to_owned()).filter(|suffix| !suffix.is_empty())), ..parts }
}

/// Takes affiliations that their source ties to nobody. With one author, or one affiliation, there is no doubt.
pub fn add_affiliations(facts: &mut Facts, affiliations: Vec<String>) {
    let mut affiliations: Vec<_> = affiliations.iter().map(|text| without_address_of_mail(text)).collect();
    affiliations.retain(|text| !text.is_empty());
    let people = &mut facts.authors.people;
    let is_plain =
        people.len() == 1 || (affiliations.len() == 1 && people.iter().all(|person| person.affiliations.is_empty()));
    if is_plain && !people.is_empty() {
        for person in people {
            person.affiliations.extend(affiliations.iter().cloned());
        }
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
            ("Test III A.B.", "A.B. Test III"),
            ("LI X", "X LI"),
            ("Test, Ann", "Ann Test"),
        ] {
            assert_eq!(with_trailing_initials(name).whole(), whole);
        }
    }

    #[test]
    fn a_byline_has_initials_last_only_where_they_spell_no_name() {
        let has = |names: &str| has_initials_last(&names.split("; ").map(str::to_owned).collect::<Vec<_>>());
        for names in ["Test A", "Test A.E.", "Test AB; Sample CD", "Test A. B.", "Test BC Jr", "van der Test BC"] {
            assert!(has(names), "{names}");
        }
        for names in ["Wei LI; Ann NG", "Ann Test III", "Test, A.", "A. B.", "Working Group B", "Test", "Ann Test Jr."]
        {
            assert!(!has(names), "{names}");
        }
    }
}
