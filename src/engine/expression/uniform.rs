//! The ranges of ids within which an expression of one variable has a single value.
//!
//! Ids are in the order of their terms, so a kind of term, a prefix or a span of integers is a range. One id can then be
//! evaluated for all of its range, and a scan can skip the range, or count its triples without reading them.

use super::{Native, Tree, Value};
use crate::index::{ALL_IDS, FIRST_INLINE, Index, TermId, is_inline};
use crate::term::{BLANK, IRI, STRING, TAGGED, TRIPLE, TYPED};
use spargebra::algebra::Function;
use std::ops::RangeInclusive;

pub type Ids = RangeInclusive<TermId>;

const INTEGERS: Ids = FIRST_INLINE..=TermId::MAX;

/// Ids that a scan has to find.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyRange {
    pub ids: Ids,
    /// Whether the first can stand for all.
    pub are_alike: bool,
}

/// Sorted, apart, and none empty. They leave out the terms that were written since the dictionary was sorted.
pub fn uniform_ranges(tree: &Tree, index: &Index) -> Vec<Ids> {
    let mut ranges = ranges_of(tree, index);
    ranges.retain(|ids| !ids.is_empty() && *ids != ALL_IDS);
    ranges
}

fn ranges_of(tree: &Tree, index: &Index) -> Vec<Ids> {
    let of_all = |trees: &[Tree]| {
        let mut common = vec![ALL_IDS];
        for tree in trees {
            common = intersection(&common, &ranges_of(tree, index));
        }
        common
    };
    match tree {
        Tree::Constant(..) | Tree::Error | Tree::Bound(_) => vec![ALL_IDS],
        Tree::Input(_) | Tree::Among(..) | Tree::Lot => Vec::new(),
        Tree::All(trees) | Tree::Any(trees) | Tree::Coalesce(trees) => of_all(trees),
        Tree::Not(inner) => ranges_of(inner, index),
        Tree::If(trees) => of_all(&trees[..]),
        Tree::SameTerm(trees) => of_all(&trees[..]),
        Tree::Apply { native, operands, .. } => {
            ranges_of_test(native, operands, index).unwrap_or_else(|| of_all(operands))
        }
    }
}

fn intersection(some: &[Ids], others: &[Ids]) -> Vec<Ids> {
    let mut common = Vec::new();
    for a in some {
        common.extend(
            others.iter().map(|b| *a.start().max(b.start())..=*a.end().min(b.end())).filter(|ids| !ids.is_empty()),
        );
    }
    common
}

/// The ids of `whole` before `part`, those of it if they are uniform, and those after it.
fn around(whole: Ids, part: Ids, is_part_uniform: bool) -> Vec<Ids> {
    let before = *whole.start()..=*part.start() - 1;
    let after = part.end().checked_add(1).map(|next| next..=*whole.end());
    [Some(before), is_part_uniform.then_some(part), after].into_iter().flatten().collect()
}

/// `None` unless it reads no more of the input than its kind, its language, a prefix, or its order beside an integer.
fn ranges_of_test(native: &Native, operands: &[Tree], index: &Index) -> Option<Vec<Ids>> {
    let kind = |kind: u8| {
        let end = if kind == TRIPLE { index.sorted_end() } else { index.kind_start(kind + 1) };
        index.kind_start(kind)..=end - 1
    };
    let kinds = |listed: &[u8]| listed.iter().map(|&one| kind(one)).collect::<Vec<_>>();
    let by_prefix = |of: u8, text: &str, is_uniform| {
        around(kind(of), index.starting_with(&[&[of], text.as_bytes()].concat()), is_uniform)
    };
    let after_tagged = || vec![kind(TYPED), kind(TRIPLE), INTEGERS];
    let starting_with = |subject: &Tree, text: &str, is_uniform| match subject {
        Tree::Input(_) => Some([kinds(&[BLANK, IRI]), by_prefix(STRING, text, is_uniform), after_tagged()].concat()),
        _ => {
            subject.argument_of(&Function::Str)?;
            Some([kinds(&[BLANK]), by_prefix(IRI, text, is_uniform), by_prefix(STRING, text, is_uniform)].concat())
        }
    };
    match (native, operands) {
        (Native::Function(Function::IsBlank | Function::IsIri | Function::IsLiteral), [Tree::Input(_)]) => {
            Some([kinds(&[BLANK, IRI, STRING, TAGGED]), after_tagged()].concat())
        }
        (Native::Function(Function::Lang), [Tree::Input(_)]) => {
            Some([kinds(&[BLANK, IRI, STRING]), after_tagged()].concat())
        }
        (Native::Equal, [language, Tree::Constant(_, Value::Text(tag))])
            if language.argument_of(&Function::Lang).is_some() =>
        {
            Some([kinds(&[BLANK, IRI, STRING]), by_prefix(TAGGED, tag, false), after_tagged()].concat())
        }
        (Native::Function(Function::StrStarts), [subject, Tree::Constant(_, Value::Text(text))]) => {
            starting_with(subject, text, true)
        }
        (Native::Regex(pattern), [subject, _]) => {
            let start = fixed_start(pattern.as_str())?;
            starting_with(subject, start, pattern.as_str().len() == start.len() + 1)
        }
        (
            Native::Equal | Native::Compare(_),
            [Tree::Input(_), Tree::Constant(id, _)] | [Tree::Constant(id, _), Tree::Input(_)],
        ) if is_inline(*id) => Some([kinds(&[BLANK, IRI, STRING, TAGGED]), around(INTEGERS, *id..=*id, true)].concat()),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_every_match_starts_with_is_a_prefix() {
        for (pattern, start) in [
            ("^abc", Some("abc")),
            ("^abc?", Some("ab")),
            ("^ab.*", Some("ab")),
            ("^a|b", None),
            ("^(a)", None),
            ("ab", None),
        ] {
            assert_eq!(fixed_start(pattern), start, "{pattern}");
        }
    }
}
