//! Expressions over columns. Comparison, arithmetic and the common string functions are done here;
//! any other function or type is left to oxigraph's, one call at a time.

mod bounds;
mod compile;
mod evaluate;
mod id_test;
mod native;
mod number;
mod text;
mod value;

pub use bounds::Bounds;
pub use compile::Scope;
pub use number::{Arithmetic, Number};

use super::classes::Classes;
use super::stretches::{PARALLEL_ROWS, in_stretches, joined};
use super::table::IdTable;
use super::terms::Terms;
use super::variables::{Var, Vars};
use crate::index::{TermId, is_inline};
use evaluate::Context;
use id_test::IdTest;
use native::Native;
use spargebra::algebra::Function;
use value::Value;

pub struct Expression {
    root: Tree,
    /// What [`Tree::Input`] counts in.
    inputs: Vec<Var>,
    /// Whether it calls no function but STR.
    is_cheap: bool,
    bounds: Option<Bounds>,
    id_test: Option<IdTest>,
}

enum Tree {
    Input(usize),
    Bound(usize),
    /// As an id for comparing, and decoded for computing.
    Constant(TermId, Value<'static>),
    Error,
    All(Vec<Tree>),
    Any(Vec<Tree>),
    Not(Box<Tree>),
    If(Box<[Tree; 3]>),
    Coalesce(Vec<Tree>),
    SameTerm(Box<[Tree; 2]>),
    /// Whether an input is one of these IRIs, or one of these strings.
    Among(usize, Vec<TermId>),
    /// An operation that fails if an operand does. `reference` is the same over variables, for oxigraph.
    Apply {
        native: Native,
        operands: Vec<Tree>,
        reference: sparopt::algebra::Expression,
    },
}

impl Tree {
    /// The input, if this is that function of just it.
    fn argument_of(&self, function: &Function) -> Option<usize> {
        let Self::Apply { native: Native::Function(own), operands, .. } = self else { return None };
        if let [Self::Input(at)] = operands[..] { Some(at).filter(|_| own == function) } else { None }
    }
}

impl Expression {
    fn plain(root: Tree, inputs: Vec<Var>) -> Self {
        Self { root, inputs, is_cheap: true, bounds: None, id_test: None }
    }

    pub fn same_term(a: Var, b: Var) -> Self {
        Self::plain(Tree::SameTerm([Tree::Input(0), Tree::Input(1)].into()), vec![a, b])
    }

    pub fn negation(var: Var) -> Self {
        Self::plain(Tree::Not(Tree::Input(0).into()), vec![var])
    }

    pub fn vars(&self) -> Vars {
        self.inputs.iter().copied().collect()
    }

    pub fn is_cheap(&self) -> bool {
        self.is_cheap
    }

    pub fn is_true(&self) -> bool {
        matches!(self.root, Tree::Constant(_, Value::Boolean(true)))
    }

    pub fn as_variable(&self) -> Option<Var> {
        self.as_test().filter(|(_, negated)| !negated).map(|(var, _)| var)
    }

    /// The variable, if it is just one or its negation, and which.
    pub fn as_test(&self) -> Option<(Var, bool)> {
        match &self.root {
            Tree::Input(at) => Some((self.inputs[*at], false)),
            Tree::Not(inner) if let Tree::Input(at) = **inner => Some((self.inputs[at], true)),
            _ => None,
        }
    }

    /// The variable and the ids, if it is true for just those.
    pub fn as_membership(&self) -> Option<(Var, &[TermId])> {
        if let Tree::Among(at, ids) = &self.root { Some((self.inputs[*at], ids)) } else { None }
    }

    pub fn bounds(&self) -> Option<&Bounds> {
        self.bounds.as_ref()
    }

    /// For a condition that ids can settle, what they say of each row.
    pub fn verdicts_of_ids(&self, table: &IdTable) -> Option<Vec<Option<bool>>> {
        let columns: Option<Vec<_>> = self.inputs.iter().map(|&var| table.get(var)).collect();
        let (test, columns) = self.id_test.as_ref().zip(columns)?;
        Some(joined(in_stretches(table.len(), PARALLEL_ROWS * 2, |rows| test.verdicts(&columns, rows))))
    }

    /// What `finish` makes of its value for each different input and, for each row, which of those
    /// it has. Where telling rows apart would cost more than the expression, it runs for every row.
    pub fn evaluate<T: Send>(
        &self,
        terms: &Terms,
        table: &IdTable,
        finish: impl Fn(Option<Value<'_>>, &mut Context<'_>) -> T + Sync,
    ) -> (Vec<T>, Option<Vec<u32>>) {
        let columns: Vec<_> = self.inputs.iter().map(|&var| table.column(var)).collect();
        let columns: Vec<&[TermId]> = columns.iter().map(AsRef::as_ref).collect();
        let text_end = terms.index.kind_start(crate::term::TAGGED);
        let needs_no_decoding =
            |column: &&[TermId]| column.iter().step_by(column.len() / 16 + 1).all(|&id| is_inline(id) || id < text_end);
        let by_row = self.is_cheap && columns.len() > 1 && columns.iter().all(needs_no_decoding);
        let all_differ = matches!(columns[..], [column] if column.is_sorted_by(|a, b| a < b));
        let classes = (!by_row && !all_differ).then(|| match columns[..] {
            // In the order of their ids, terms are read from the dictionary in one sweep.
            [column] if !self.is_cheap => Classes::of(&columns, table.len()).sorted_by(column),
            _ => Classes::of(&columns, table.len()),
        });
        let rows = classes.as_ref().map(|classes| &classes.firsts[..]);
        let values = in_stretches(
            rows.map_or(table.len(), <[u32]>::len),
            if by_row { PARALLEL_ROWS / 4 } else { 1024 },
            |stretch| {
                let mut context = Context::new(terms, &columns);
                let value = |at: usize| {
                    context.row = rows.map_or(at, |rows| rows[at] as usize);
                    finish(context.evaluate(&self.root), &mut context)
                };
                stretch.map(value).collect()
            },
        );
        (joined(values), classes.map(|classes| classes.of_row))
    }
}
