//! Whether a name in a sheet is one that the store has.

use crate::model::name::{is_folded_suffix, name_key, without_homonym_number};
use crate::model::text::fold;

const TITLES: [&str; 14] =
    ["dr", "prof", "professor", "mr", "mrs", "ms", "mx", "phd", "msc", "ing", "assoc", "asst", "sir", "dame"];

/// The closest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Same,
    /// One of the two has middle names that the other lacks or cuts short.
    MiddleNames,
    /// One of the two has only an initial, which many names share.
    Initials,
}

pub struct TypedName {
    /// As typed, without titles.
    typed: Vec<String>,
    /// The folded words in each order that may be meant, the family name last.
    orders: Vec<Vec<String>>,
    /// With dblp's homonym number, if it was typed with one.
    numbered: Option<String>,
}

fn words_of(name: &str) -> Vec<String> {
    let key = name_key(name);
    key.split(' ').filter(|word| !word.is_empty() && !is_folded_suffix(word)).map(str::to_owned).collect()
}

fn is_initial(word: &str) -> bool {
    word.len() == 1
}

impl TypedName {
    pub fn new(name: &str, is_in_order: bool) -> Self {
        let bare = without_homonym_number(name);
        let is_title = |word: &&str| fold(word).split(' ').all(|part| TITLES.contains(&part));
        let typed: Vec<_> = bare.split_whitespace().filter(|word| !is_title(word)).map(str::to_owned).collect();
        let words = words_of(&typed.join(" "));
        let mut orders = vec![words.clone()];
        if !is_in_order && let Some((family, given)) = words.split_first() {
            orders.push([given, std::slice::from_ref(family)].concat());
        }
        Self { typed, orders, numbered: (bare != name).then(|| fold(name)) }
    }

    /// A search that finds every name with a likeness: by each word that may be the family's.
    pub fn search(&self) -> Option<String> {
        let words: Vec<_> =
            self.typed.iter().filter(|word| !words_of(word).iter().all(|part| is_initial(part))).collect();
        let ends = [words.last()?, words.first()?];
        let searches = ends[..self.orders.len()].iter().filter_map(|word| search_for([word.as_str()]));
        Some(searches.collect::<Vec<_>>().join(" OR "))
    }

    pub fn likeness(&self, name: &str) -> Option<Likeness> {
        if let Some(numbered) = &self.numbered {
            return (*numbered == fold(name)).then_some(Likeness::Same);
        }
        let theirs = words_of(name);
        self.orders.iter().filter_map(|ours| compare(ours, &theirs)).min()
    }
}

fn compare(ours: &[String], theirs: &[String]) -> Option<Likeness> {
    let ([given, middle @ .., family], [their_given, their_middle @ .., their_family]) = (ours, theirs) else {
        return (ours == theirs && !ours.is_empty()).then_some(Likeness::Same);
    };
    let agree =
        |a: &String, b: &String| a == b || (is_initial(a) || is_initial(b)) && a.as_bytes()[0] == b.as_bytes()[0];
    if family != their_family
        || !agree(given, their_given)
        || !middle.iter().zip(their_middle).all(|(a, b)| agree(a, b))
    {
        return None;
    }
    Some(if is_initial(given) || is_initial(their_given) {
        Likeness::Initials
    } else if middle == their_middle {
        Likeness::Same
    } else if middle.len() == their_middle.len() || middle.iter().chain(their_middle).all(|word| is_initial(word)) {
        Likeness::MiddleNames
    } else {
        // "Wei Wang" is not "Wei Ping Wang", though "Ann Test" may be "Ann Marie Test".
        Likeness::Initials
    })
}

/// A search for what has all these words, none of which is taken for syntax.
pub fn search_for<'a>(words: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let harmless = |word: &str| word.replace(|c: char| "\"“”„«»「」*".contains(c) || c.is_control(), " ");
    let quoted = words.into_iter().filter(|word| word.contains(char::is_alphanumeric));
    let quoted: Vec<_> = quoted.map(|word| format!("\"{}\"", harmless(word))).collect();
    (!quoted.is_empty()).then(|| quoted.join(" "))
}

pub fn is_same_body(typed: &str, name: &str) -> bool {
    fold(typed) == fold(name)
}

pub fn share_a_word(a: &str, b: &str) -> bool {
    let theirs = words_of(b);
    words_of(a).iter().any(|word| !is_initial(word) && theirs.contains(word))
}

#[cfg(test)]
mod tests {
    use super::Likeness::{Initials, MiddleNames, Same};
    use super::*;

    #[test]
    fn names_are_alike_as_far_as_they_can_be_one_persons() {
        for (typed, held, expected) in [
            ("Prof. Dr. Zoë Test", "Zoe Test 0002", Some(Same)),
            ("TEST Ann", "Ann Test", Some(Same)),
            ("Ann Test", "Ann B. Test Jr.", Some(MiddleNames)),
            ("Ann Bea Test", "Ann B. Test", Some(MiddleNames)),
            ("Ann C. Test", "Ann B. Test", None),
            ("Wei Test", "Wei-Ping Test", Some(Initials)),
            ("A. Test", "Ann Test", Some(Initials)),
            ("A. Test", "A. Test", Some(Initials)),
            ("Ann Test 0002", "Ann Test 0002", Some(Same)),
            ("Ann Test 0002", "Ann Test 0001", None),
            ("Anna Test", "Ann Test", None),
            ("Test", "Ann Test", None),
        ] {
            assert_eq!(TypedName::new(typed, false).likeness(held), expected, "{typed}, {held}");
        }
        assert_eq!(TypedName::new("Test Ann", true).likeness("Ann Test"), None);
    }
}
