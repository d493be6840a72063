//! Whether a name in a sheet is one that the store has.

use crate::fulltext::{QUOTES, is_syllabic};
use crate::matching::{NameFit, PersonName, without_umlaut_spellings};
use crate::model::name::{is_folded_suffix, name_key, short_name_key, without_homonym_number};
use crate::model::text::fold;
use std::collections::BTreeSet;

const TITLES: [&str; 12] = ["dr", "prof", "professor", "mr", "mrs", "ms", "mx", "ing", "assoc", "asst", "sir", "dame"];
const DEGREES: [&str; 4] = ["phd", "dphil", "msc", "md"];

/// How a held name fits a typed one. The closest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Resemblance {
    Same,
    /// It has middle names that the typed one lacks or cuts short.
    Fuller,
    /// The other way round.
    Shorter,
    /// It has only an initial in common, another spelling, or a further family name.
    Possible,
}

pub struct TypedName {
    /// As typed, without titles.
    typed: Vec<String>,
    /// The folded words in each order that may be meant, the family name last.
    orders: Vec<Vec<String>>,
    suffix: Option<String>,
    /// With dblp's homonym number, if it was typed with one.
    numbered: Option<String>,
}

fn words_of(name: &str) -> Vec<String> {
    let key = name_key(name);
    key.split(' ').filter(|word| !word.is_empty() && !is_folded_suffix(word)).map(str::to_owned).collect()
}

fn suffix_of(name: &str) -> Option<String> {
    name_key(name).split(' ').skip(1).find(|word| is_folded_suffix(word)).map(str::to_owned)
}

fn is_initial(word: &str) -> bool {
    word.len() == 1
}

impl TypedName {
    pub fn new(name: &str, is_in_order: bool) -> Self {
        let bare = without_homonym_number(name);
        let is_title = |word: &&str| fold(word).split(' ').all(|part| TITLES.contains(&part));
        let mut typed: Vec<_> = bare.split_whitespace().skip_while(is_title).map(str::to_owned).collect();
        while typed.len() > 2 && typed.pop_if(|word| DEGREES.contains(&&*fold(word).replace(' ', ""))).is_some() {}
        let words = words_of(&typed.join(" "));
        let mut orders = vec![words.clone()];
        // A family name that comes first may have several words.
        for start in (1..words.len()).filter(|_| !is_in_order) {
            orders.push([&words[start..], &words[..start]].concat());
        }
        Self { typed, orders, suffix: suffix_of(name), numbered: (bare != name).then(|| fold(name)) }
    }

    /// The values of `op:shortNameKey` under which it may be filed.
    pub fn short_keys(&self) -> BTreeSet<String> {
        let keys = self.orders.iter().map(|words| short_name_key(&words.join(" ")));
        keys.flat_map(|key| [without_umlaut_spellings(&key), key]).collect()
    }

    /// A search for its words, which also finds somebody's other names and longer ones.
    pub fn search(&self) -> Option<String> {
        let mut words = Vec::new();
        for word in self.typed.iter().filter(|word| words_of(word).iter().any(|part| !is_initial(part))) {
            if word.starts_with(is_syllabic) {
                // The store has a space after the given name, and the other order.
                words.extend(word.split_inclusive(is_syllabic));
            } else {
                words.push(word);
            }
        }
        search_for(words)
    }

    pub fn likeness(&self, name: &str) -> Option<Resemblance> {
        if let Some(numbered) = &self.numbered {
            return (*numbered == fold(name)).then_some(Resemblance::Same);
        }
        if self.suffix.as_ref().zip(suffix_of(name)).is_some_and(|(ours, theirs)| *ours != theirs) {
            return None;
        }
        let theirs = words_of(name);
        self.orders.iter().filter_map(|ours| compare(ours, &theirs).or_else(|| could_be(ours, &theirs))).min()
    }
}

fn compare(ours: &[String], theirs: &[String]) -> Option<Resemblance> {
    if ours.len() < 2 || theirs.len() < 2 {
        // Written without a space, a Chinese or Japanese name starts with the family's.
        let reversed = |words: &[String]| words.iter().rev().cloned().collect::<String>();
        let is_unspaced =
            ours.iter().all(|word| !word.is_ascii()) && [ours.concat(), reversed(ours)].contains(&reversed(theirs));
        return (is_unspaced || (ours == theirs && !ours.is_empty())).then_some(Resemblance::Same);
    }
    let [ours, theirs] = [ours, theirs].map(|words| PersonName::of(&words.join(" ")));
    if ours.family != theirs.family || ours.initial() != theirs.initial() {
        return None;
    }
    // "Wei Wang" is not "Wei Ping Wang", though "Ann Test" may be "Ann Marie Test".
    let mut middle_names = ours.given[1..].iter().chain(&theirs.given[1..]);
    let adds_name = ours.given.len() != theirs.given.len() && !middle_names.all(|word| is_initial(word));
    Some(match ours.fit(&theirs)? {
        NameFit::Equal => Resemblance::Same,
        NameFit::MiddleName if !adds_name && ours.key.len() < theirs.key.len() => Resemblance::Fuller,
        NameFit::MiddleName if !adds_name => Resemblance::Shorter,
        _ => Resemblance::Possible,
    })
}

/// "Mueller" for "Müller", or "Juan García" for "Juan García López".
fn could_be(ours: &[String], theirs: &[String]) -> Option<Resemblance> {
    let plain = |words: &[String]| without_umlaut_spellings(&words.join(" "));
    (ours.len() > 1 && (plain(ours) == plain(theirs) || theirs.starts_with(ours))).then_some(Resemblance::Possible)
}

/// A search for what has all these words, none of which is taken for syntax.
pub fn search_for<'a>(words: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let harmless = |word: &str| word.replace(|c: char| QUOTES.contains(&c) || c == '*' || c.is_control(), " ");
    let quoted = words.into_iter().filter(|word| word.contains(char::is_alphanumeric));
    let quoted: Vec<_> = quoted.map(|word| format!("\"{}\"", harmless(word))).collect();
    (!quoted.is_empty()).then(|| quoted.join(" "))
}

pub fn is_same_body(typed: &str, name: &str) -> bool {
    fold(typed) == fold(name)
}

/// Names in two scripts cannot be compared.
pub fn are_unlike(a: &str, b: &str) -> bool {
    let (ours, theirs) = (words_of(a), words_of(b));
    ours.concat().is_ascii()
        && theirs.concat().is_ascii()
        && !ours.iter().any(|word| !is_initial(word) && theirs.contains(word))
}

#[cfg(test)]
mod tests {
    use super::Resemblance::{Fuller, Possible, Same, Shorter};
    use super::*;

    #[test]
    fn names_are_alike_as_far_as_they_can_be_one_persons() {
        for (typed, held, expected) in [
            ("Prof. Dr. Zoë Test", "Zoe Test 0002", Some(Same)),
            ("TEST Ann", "Ann Test", Some(Same)),
            ("Ann Test", "Ann B. Test Jr.", Some(Fuller)),
            ("Ann Bea Test", "Ann B. Test", Some(Shorter)),
            ("Ann C. Test", "Ann B. Test", None),
            ("Wei Test", "Wei-Ping Test", Some(Possible)),
            ("A. Test", "Ann Test", Some(Possible)),
            ("A. Test", "A. Test", Some(Possible)),
            ("Ann Test 0002", "Ann Test 0002", Some(Same)),
            ("Ann Test 0002", "Ann Test 0001", None),
            ("Ed Ing PhD", "Ed Ing", Some(Same)),
            ("García López José", "José García López", Some(Same)),
            ("José García", "José García López", Some(Possible)),
            ("Xiaoming Test", "Xiao-Ming Test", Some(Same)),
            ("张伟", "伟 张", Some(Same)),
            ("Zoe Mueller", "Zoë Müller", Some(Possible)),
            ("Tom Test Sr.", "Tom Test Jr.", None),
            ("Chris Test", "Christine Test", Some(Possible)),
            ("Amy Test", "Ann Test", None),
            ("Test", "Ann Test", None),
        ] {
            assert_eq!(TypedName::new(typed, false).likeness(held), expected, "{typed}, {held}");
        }
        assert_eq!(TypedName::new("Test Ann", true).likeness("Ann Test"), None);
    }
}
