//! The ids that a condition can hold for. Ids are in the order of their terms, so a kind of term,
//! a prefix or a span of integers is a range, and a scan can skip the rest.

use super::{Native, Tree, Value};
use crate::engine::variables::Var;
use crate::index::{FIRST_INLINE, Index, TermId, is_inline};
use crate::term;
use spargebra::algebra::Function;
use std::cmp::Ordering;
use std::ops::RangeInclusive;

type Ids = RangeInclusive<TermId>;

const INTEGERS: Ids = FIRST_INLINE..=TermId::MAX;

pub struct Bounds {
    pub var: Var,
    /// Sorted and apart. They may hold ids that fail the condition.
    pub ranges: Vec<Ids>,
}

impl Bounds {
    pub(super) fn of(tree: &Tree, inputs: &[Var], index: &Index) -> Option<Self> {
        let (input, mut ranges) = ranges(tree, index)?;
        // Terms written since the dictionary was sorted are in no order.
        ranges.push(index.sorted_end()..=index.end() - 1);
        ranges.retain(|ids| !ids.is_empty());
        ranges.sort_by_key(|ids| *ids.start());
        Some(Self { var: inputs[input], ranges })
    }
}

fn ranges(tree: &Tree, index: &Index) -> Option<(usize, Vec<Ids>)> {
    let Tree::Apply { native, operands, .. } = tree else { return None };
    let kinds = |first: u8, last: u8| *index.starting_with(&[first]).start()..=*index.starting_with(&[last]).end();
    let prefixed = |kind: u8, text: &str| index.starting_with(&[&[kind], text.as_bytes()].concat());
    let starting_with = |subject: &Tree, text: &str| match subject {
        Tree::Input(at) => Some((*at, vec![prefixed(term::STRING, text), kinds(term::TAGGED, term::TAGGED)])),
        _ => subject.argument_of(&Function::Str).map(|at| {
            let others = kinds(term::TAGGED, term::TRIPLE);
            (at, vec![prefixed(term::IRI, text), prefixed(term::STRING, text), others, INTEGERS])
        }),
    };
    let numbers = |pivot: TermId, holds: &dyn Fn(Ordering) -> bool| {
        let least = if holds(Ordering::Less) { FIRST_INLINE } else { pivot };
        let greatest = if holds(Ordering::Greater) { TermId::MAX } else { pivot };
        vec![kinds(term::TYPED, term::TYPED), least..=greatest]
    };
    match (native, &operands[..]) {
        (Native::Function(Function::IsBlank), [Tree::Input(at)]) => Some((*at, vec![kinds(term::BLANK, term::BLANK)])),
        (Native::Function(Function::IsIri), [Tree::Input(at)]) => Some((*at, vec![kinds(term::IRI, term::IRI)])),
        (Native::Function(Function::IsLiteral), [Tree::Input(at)]) => {
            Some((*at, vec![kinds(term::STRING, term::TYPED), INTEGERS]))
        }
        (Native::Function(Function::StrStarts), [subject, Tree::Constant(_, Value::Text(text))]) => {
            starting_with(subject, text)
        }
        (Native::Regex(pattern), [subject, _]) => starting_with(subject, fixed_start(pattern.as_str())?),
        (Native::Equal, [language, Tree::Constant(_, Value::Text(tag))]) if !tag.is_empty() => {
            Some((language.argument_of(&Function::Lang)?, vec![prefixed(term::TAGGED, tag)]))
        }
        (Native::Equal, [Tree::Input(at), Tree::Constant(id, _)]) if is_inline(*id) => {
            Some((*at, numbers(*id, &Ordering::is_eq)))
        }
        (Native::Compare(holds), [Tree::Input(at), Tree::Constant(id, _)]) if is_inline(*id) => {
            Some((*at, numbers(*id, holds)))
        }
        _ => None,
    }
}

/// Text that every match of a pattern without flags starts with.
fn fixed_start(pattern: &str) -> Option<&str> {
    let rest = pattern.strip_prefix('^').filter(|rest| !rest.contains('|'))?;
    let end =
        rest.find(|letter: char| !letter.is_ascii_alphanumeric() && !" :/".contains(letter)).unwrap_or(rest.len());
    // What follows may make the last letter optional.
    let is_certain = rest[end..].is_empty() || rest[end..].starts_with(['.', '$', '\\', '[']);
    Some(&rest[..if is_certain { end } else { end.checked_sub(1)? }])
}
