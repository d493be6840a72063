//! The functions that we add to SPARQL, which cannot fold accents by itself, and those that both engines take from us.

use super::replace::Replacer;
use crate::model::name::name_key;
use crate::vocab::xsd;
use memchr::memmem::Finder;
use oxigraph::model::{BlankNode, Literal, NamedNodeRef, Term};
use std::cell::RefCell;
use xxhash_rust::xxh3::xxh3_128;

/// `op:fold(text)`: the text as `op:nameKey` and `op:titleKey` spell theirs.
pub const FOLD: NamedNodeRef<'static> = NamedNodeRef::new_unchecked("https://w3id.org/offprint/ns#fold");
/// `op:hasWords(key, text)`: whether each word of the folded text starts a word of the key.
pub const HAS_WORDS: NamedNodeRef<'static> = NamedNodeRef::new_unchecked("https://w3id.org/offprint/ns#hasWords");

/// BNODE with a label, given a node that only this solution has.
pub const NODE_OF_ROW: NamedNodeRef<'static> = NamedNodeRef::new_unchecked("urn:offprint:node-of-row");

pub type Function = fn(&[Term]) -> Option<Term>;

pub const ALL: [(NamedNodeRef<'static>, Function); 3] =
    [(FOLD, fold), (HAS_WORDS, has_words_of), (NODE_OF_ROW, node_of_row)];

pub fn fold(arguments: &[Term]) -> Option<Term> {
    let [Term::Literal(text)] = arguments else { return None };
    Some(Literal::from(name_key(text.value())).into())
}

pub fn has_words_of(arguments: &[Term]) -> Option<Term> {
    let [Term::Literal(key), Term::Literal(text)] = arguments else { return None };
    Some(Literal::from(Words::of(text.value()).are_in(key.value().as_bytes())).into())
}

fn plain_text(term: &Term) -> Option<&str> {
    let Term::Literal(literal) = term else { return None };
    (literal.datatype() == xsd::STRING).then(|| literal.value())
}

pub fn node_of_row(arguments: &[Term]) -> Option<Term> {
    let [row, label] = arguments else { return None };
    Some(BlankNode::new_from_unique_id(xxh3_128(format!("{row} {}", plain_text(label)?).as_bytes())).into())
}

/// REPLACE. The last few patterns stay compiled, since the next row is likely to have the same.
pub fn replace(arguments: &[Term]) -> Option<Term> {
    type Compiled = (Vec<Term>, Option<Replacer>);
    thread_local!(static RECENT: RefCell<Vec<Compiled>> = RefCell::default());
    let [Term::Literal(subject), rule @ ..] = arguments else { return None };
    let replaced = RECENT.with_borrow_mut(|recent| {
        if !recent.iter().any(|(known, _)| known == rule) {
            let flags = rule.get(2).map_or(Some(""), plain_text)?;
            recent.truncate(7);
            recent.insert(
                0,
                (rule.to_vec(), Replacer::new(plain_text(rule.first()?)?, plain_text(rule.get(1)?)?, flags)),
            );
        }
        Some(recent.iter().find(|(known, _)| known == rule)?.1.as_ref()?.apply(subject.value()))
    })?;
    let literal = match (subject.language(), subject.direction()) {
        (Some(tag), Some(direction)) => {
            Literal::new_directional_language_tagged_literal_unchecked(replaced, tag, direction)
        }
        (Some(tag), None) => Literal::new_language_tagged_literal_unchecked(replaced, tag),
        _ => (subject.datatype() == xsd::STRING).then(|| replaced.into())?,
    };
    Some(literal.into())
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
