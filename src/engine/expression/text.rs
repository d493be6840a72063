//! Searching and measuring text, on the dictionary's bytes and without a value for each step.

use super::{Native, Tree, Value};
use crate::engine::terms::Terms;
use crate::index::{Cursor, TermId, UNBOUND};
use crate::term;
use memchr::memmem;
use regex::bytes::Regex;
use spargebra::algebra::Function;

#[derive(Default)]
pub struct Searcher {
    texts: TextReader,
    /// Threads that share a pattern contend for its scratch space, so each has copies, under the originals' addresses.
    patterns: Vec<(usize, Regex)>,
}

#[derive(Default)]
struct TextReader {
    cursor: Cursor,
    computed: Vec<u8>,
}

/// One row of an expression's inputs.
#[derive(Clone, Copy)]
pub struct InputRow<'a> {
    pub terms: &'a Terms,
    pub columns: &'a [&'a [TermId]],
    pub at: usize,
}

impl Searcher {
    /// `None` unless it is a search for a constant in a text without a language.
    #[inline]
    pub fn verdict(&mut self, row: InputRow<'_>, native: &Native, operands: &[Tree]) -> Option<bool> {
        let texts = &mut self.texts;
        Some(match (native, operands) {
            (Native::Contains(part), [subject, _]) => part.find(texts.text(row, subject)?).is_some(),
            (Native::Words(words), [subject]) => words.are_in(texts.text(row, subject)?),
            (Native::Regex(pattern), [subject, ..]) => {
                own_copy(&mut self.patterns, pattern).is_match(texts.text(row, subject)?)
            }
            (Native::Function(Function::StrStarts), [subject, Tree::Constant(_, Value::Text(start))]) => {
                texts.text(row, subject)?.starts_with(start.as_bytes())
            }
            (Native::Function(Function::StrEnds), [subject, Tree::Constant(_, Value::Text(end))]) => {
                texts.text(row, subject)?.ends_with(end.as_bytes())
            }
            _ => return None,
        })
    }

    /// STRLEN of a text without a language.
    #[inline]
    pub fn length(&mut self, row: InputRow<'_>, subject: &Tree) -> Option<i64> {
        let text = self.texts.text(row, subject)?;
        if text.is_ascii() {
            return Some(text.len() as i64);
        }
        let continues_character = |byte: &&u8| (0x80..0xC0).contains(*byte);
        Some((text.len() - text.iter().filter(continues_character).count()) as i64)
    }
}

fn own_copy<'c>(copies: &'c mut Vec<(usize, Regex)>, pattern: &Regex) -> &'c Regex {
    let address = std::ptr::from_ref(pattern).addr();
    let position = copies.iter().position(|(original, _)| *original == address).unwrap_or_else(|| {
        copies.push((address, pattern.clone()));
        copies.len() - 1
    });
    &copies[position].1
}

impl TextReader {
    #[inline]
    fn text<'a>(&'a mut self, row: InputRow<'a>, tree: &Tree) -> Option<&'a [u8]> {
        if let Some(id) = row.text_id(tree) {
            return row.terms.bytes(id, &mut self.cursor).get(1..);
        }
        self.computed.clear();
        self.append(row, tree)?;
        Some(&self.computed)
    }

    fn append(&mut self, row: InputRow<'_>, tree: &Tree) -> Option<()> {
        let start = self.computed.len();
        match tree {
            Tree::Constant(_, Value::Text(text)) => self.computed.extend_from_slice(text.as_bytes()),
            Tree::Apply { native: Native::Function(Function::Concat), operands, .. } => {
                operands.iter().try_for_each(|part| self.append(row, part))?;
            }
            Tree::Apply { native: Native::Function(Function::LCase), operands, .. } => {
                self.append(row, operands.first()?)?;
                let text = &mut self.computed[start..];
                // The general way knows the other letters.
                if !text.is_ascii() {
                    return None;
                }
                text.make_ascii_lowercase();
            }
            Tree::Apply {
                native: Native::Function(side @ (Function::StrBefore | Function::StrAfter)),
                operands,
                ..
            } => {
                let [subject, Tree::Constant(_, Value::Text(mark))] = &operands[..] else { return None };
                self.append(row, subject)?;
                match (memmem::find(&self.computed[start..], mark.as_bytes()), side) {
                    (None, _) => self.computed.truncate(start),
                    (Some(at), Function::StrBefore) => self.computed.truncate(start + at),
                    (Some(at), _) => drop(self.computed.drain(start..start + at + mark.len())),
                }
            }
            _ => self.computed.extend_from_slice(row.terms.bytes(row.text_id(tree)?, &mut self.cursor).get(1..)?),
        }
        Some(())
    }
}

impl InputRow<'_> {
    /// The id of an input that is a string, or of a string or an IRI under STR.
    #[inline(always)]
    pub fn text_id(self, tree: &Tree) -> Option<TermId> {
        let (input, first_kind) = match tree {
            Tree::Input(input) => (*input, term::STRING),
            _ => (tree.argument_of(&Function::Str)?, term::IRI),
        };
        let id = self.columns[input][self.at];
        let sorted = self.terms.index.kind_start(first_kind)..self.terms.index.kind_start(term::TAGGED);
        (sorted.contains(&id) || (id != UNBOUND && (first_kind..=term::STRING).contains(&self.terms.kind(id))))
            .then_some(id)
    }
}
