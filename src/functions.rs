//! The functions that we add to SPARQL, which cannot fold accents by itself.

use crate::model::text::name_key;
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
    Some(Literal::from(has_words(key.value(), &name_key(text.value()))).into())
}

pub fn has_words(key: &str, folded: &str) -> bool {
    // Scripts without spaces have no word starts to look for.
    let starts_word = |word: &str| !word.is_ascii() || key.split(' ').any(|own| own.starts_with(word));
    !folded.is_empty() && folded.split(' ').all(|word| key.contains(word) && starts_word(word))
}
