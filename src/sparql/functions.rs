//! The functions that we add to SPARQL, which cannot fold accents by itself, and those that both engines take from us.

use super::replace::{Replacer, regex};
use crate::model::name::name_key;
use crate::vocab::xsd;
use memchr::memmem::Finder;
use oxigraph::model::{BlankNode, Literal, NamedNodeRef, Term};
use regex::bytes::Regex;
use rustc_hash::FxHashMap;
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

/// Compiled patterns by their arguments, since later rows are likely to have the same. `None` for an invalid one.
struct RecentRules<T>(FxHashMap<Vec<Term>, Option<T>>);

impl<T> RecentRules<T> {
    const MOST: usize = 256;

    fn compiled(&mut self, rule: &[Term], compile: impl FnOnce() -> Option<T>) -> Option<&T> {
        if !self.0.contains_key(rule) {
            if self.0.len() == Self::MOST {
                self.0.clear();
            }
            self.0.insert(rule.to_vec(), compile());
        }
        self.0.get(rule)?.as_ref()
    }
}

thread_local! {
    static PATTERNS: RefCell<RecentRules<Regex>> = RefCell::new(RecentRules(FxHashMap::default()));
    static REPLACERS: RefCell<RecentRules<Replacer>> = RefCell::new(RecentRules(FxHashMap::default()));
}

/// The text of a string, with or without a language.
pub fn string_text(term: &Term) -> Option<&str> {
    match term {
        Term::Literal(literal) if literal.language().is_some() => Some(literal.value()),
        other => plain_text(other),
    }
}

/// REGEX, with a pattern that may differ from row to row.
pub fn matches(arguments: &[Term]) -> Option<Term> {
    let (subject, rule) = arguments.split_first()?;
    let subject = string_text(subject)?;
    let compile = || regex(plain_text(rule.first()?)?, rule.get(1).map_or(Some(""), plain_text)?);
    let is_match =
        PATTERNS.with_borrow_mut(|recent| Some(recent.compiled(rule, compile)?.is_match(subject.as_bytes())));
    Some(Literal::from(is_match?).into())
}

/// REPLACE.
pub fn replace(arguments: &[Term]) -> Option<Term> {
    let [Term::Literal(subject), rule @ ..] = arguments else { return None };
    let compile = || {
        let flags = rule.get(2).map_or(Some(""), plain_text)?;
        Replacer::new(plain_text(rule.first()?)?, plain_text(rule.get(1)?)?, flags)
    };
    let replaced = REPLACERS.with_borrow_mut(|recent| Some(recent.compiled(rule, compile)?.apply(subject.value())))?;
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
