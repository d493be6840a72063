//! Searching in text, on the dictionary's bytes and without a value for each step.

use super::{Native, Tree, Value};
use crate::engine::terms::Terms;
use crate::index::{Cursor, TermId, UNBOUND};
use crate::term;
use spargebra::algebra::Function;

#[derive(Default)]
pub struct Searcher {
    cursor: Cursor,
    computed: Vec<u8>,
}

/// One row of an expression's inputs.
#[derive(Clone, Copy)]
pub struct RowText<'a> {
    pub terms: &'a Terms,
    pub columns: &'a [&'a [TermId]],
    pub at: usize,
}

impl Searcher {
    /// `None` unless it is a search for a constant in a text without a language.
    #[inline]
    pub fn verdict(&mut self, row: RowText<'_>, native: &Native, operands: &[Tree]) -> Option<bool> {
        Some(match (native, operands) {
            (Native::Contains(part), [subject, _]) => part.find(self.text(row, subject)?).is_some(),
            (Native::Words(words), [subject]) => words.are_in(self.text(row, subject)?),
            (Native::Regex(pattern), [subject, ..]) => pattern.is_match(str::from_utf8(self.text(row, subject)?).ok()?),
            (Native::Function(Function::StrStarts), [subject, Tree::Constant(_, Value::Text(start))]) => {
                self.text(row, subject)?.starts_with(start.as_bytes())
            }
            (Native::Function(Function::StrEnds), [subject, Tree::Constant(_, Value::Text(end))]) => {
                self.text(row, subject)?.ends_with(end.as_bytes())
            }
            _ => return None,
        })
    }

    #[inline]
    fn text<'a>(&'a mut self, row: RowText<'a>, tree: &Tree) -> Option<&'a [u8]> {
        if let Some(id) = row.text_id(tree) {
            return row.terms.bytes(id, &mut self.cursor).get(1..);
        }
        self.computed.clear();
        self.append(row, tree)?;
        Some(&self.computed)
    }

    fn append(&mut self, row: RowText<'_>, tree: &Tree) -> Option<()> {
        match tree {
            Tree::Constant(_, Value::Text(text)) => self.computed.extend_from_slice(text.as_bytes()),
            Tree::Apply { native: Native::Function(Function::Concat), operands, .. } => {
                operands.iter().try_for_each(|part| self.append(row, part))?;
            }
            Tree::Apply { native: Native::Function(Function::LCase), operands, .. } => {
                let start = self.computed.len();
                self.append(row, operands.first()?)?;
                // The general way knows the other letters.
                Some(&mut self.computed[start..]).filter(|text| text.is_ascii())?.make_ascii_lowercase();
            }
            _ => self.computed.extend_from_slice(row.terms.bytes(row.text_id(tree)?, &mut self.cursor).get(1..)?),
        }
        Some(())
    }
}

impl RowText<'_> {
    /// The id of an input that is a string, or of a string or an IRI under STR.
    #[inline]
    pub fn text_id(self, tree: &Tree) -> Option<TermId> {
        let (input, first_kind) = match tree {
            Tree::Input(input) => (*input, term::STRING),
            _ => (tree.argument_of(&Function::Str)?, term::IRI),
        };
        let id = self.columns[input][self.at];
        (id != UNBOUND && (first_kind..=term::STRING).contains(&self.terms.kind(id))).then_some(id)
    }
}
