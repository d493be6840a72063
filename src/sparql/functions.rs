//! The functions that we add to SPARQL, which cannot fold accents by itself.

use crate::model::name::name_key;
use memchr::memmem::Finder;
use oxigraph::model::{Literal, NamedNodeRef, Term};

/// `op:fold(text)`: the text as `op:nameKey` and `op:titleKey` spell theirs.
pub const FOLD: NamedNodeRef<'static> = NamedNodeRef::new_unchecked("https://w3id.org/offprint/ns#fold");
/// `op:hasWords(key, text)`: whether each word of the folded text starts a word of the key.
pub const HAS_WORDS: NamedNodeRef<'static> = NamedNodeRef::new_unchecked("https://w3id.org/offprint/ns#hasWords");

pub type Function = fn(&[Term]) -> Option<Term>;

pub const ALL: [(NamedNodeRef<'static>, Function); 2] = [(FOLD, fold), (HAS_WORDS, has_words_of)];

pub fn fold(arguments: &[Term]) -> Option<Term> {
    let [Term::Literal(text)] = arguments else { return None };
    Some(Literal::from(name_key(text.value())).into())
}

pub fn has_words_of(arguments: &[Term]) -> Option<Term> {
    let [Term::Literal(key), Term::Literal(text)] = arguments else { return None };
    Some(Literal::from(Words::of(text.value()).are_in(key.value().as_bytes())).into())
}

/// The folded words of a text, ready to be looked for.
pub struct Words(Vec<Finder<'static>>);

impl Words {
    pub fn of(text: &str) -> Self {
        Self(name_key(text).split_whitespace().map(|word| Finder::new(word).into_owned()).collect())
    }

    pub fn are_in(&self, key: &[u8]) -> bool {
        // Scripts without spaces have no word starts to look for.
        let is_in = |word: &Finder<'_>| {
            word.find_iter(key).any(|at| at == 0 || key[at - 1] == b' ' || !word.needle().is_ascii())
        };
        !self.0.is_empty() && self.0.iter().all(is_in)
    }
}
