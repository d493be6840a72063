//! Expressions over columns. Comparison, arithmetic and the common string functions are done here;
//! any other function or type is left to oxigraph's, one call at a time.

mod columns;
mod compile;
mod evaluate;
mod id_test;
mod memo;
mod native;
mod text;
mod uniform;
mod value;

pub use compile::{Binding, Scope};
pub use uniform::KeyRange;

use super::variables::{Var, Vars};
use crate::index::{ALL_IDS, TermId};
use id_test::IdTest;
use memo::Memo;
use native::Native;
use spargebra::algebra::Function;
use value::Value;

pub struct Expression {
    root: Tree,
    /// What [`Tree::Input`] counts in.
    inputs: Vec<Var>,
    /// Whether it calls no function but STR.
    is_cheap: bool,
    /// Whether it has a new value each time, as RAND has.
    is_volatile: bool,
    /// Sorted. Only an expression of one variable has any.
    uniform: Vec<Uniform>,
    id_test: Option<IdTest>,
    /// It is read either as a condition or as a value, never as both.
    memo: Memo,
}

/// Ids of its variable for which an expression has one value, and whether that is true.
struct Uniform {
    ids: uniform::Ids,
    holds: bool,
}

enum Tree {
    Input(usize),
    Bound(usize),
    /// As an id for comparing, and decoded for computing.
    Constant(TermId, Value<'static>),
    Error,
    /// A random integer, which sorts faster than a random double.
    Lot,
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
    fn equates_inputs(&self) -> bool {
        let operands = match self {
            Self::SameTerm(operands) => &operands[..],
            Self::Apply { native: Native::Equal, operands, .. } => operands,
            _ => return false,
        };
        matches!(operands, [Self::Input(a), Self::Input(b)] if a != b)
    }

    /// The input, if this is that function of just it.
    fn argument_of(&self, function: &Function) -> Option<usize> {
        let Self::Apply { native: Native::Function(own), operands, .. } = self else { return None };
        match operands[..] {
            [Self::Input(at)] if own == function => Some(at),
            _ => None,
        }
    }
}

impl Expression {
    fn plain(root: Tree, inputs: Vec<Var>) -> Self {
        Self {
            root,
            inputs,
            is_cheap: true,
            is_volatile: false,
            uniform: Vec::new(),
            id_test: None,
            memo: Memo::default(),
        }
    }

    pub fn same_term(a: Var, b: Var) -> Self {
        Self::plain(Tree::SameTerm([Tree::Input(0), Tree::Input(1)].into()), vec![a, b])
    }

    pub fn negation(var: Var) -> Self {
        Self::plain(Tree::Not(Tree::Input(0).into()), vec![var])
    }

    pub fn lot() -> Self {
        Self { is_volatile: true, ..Self::plain(Tree::Lot, Vec::new()) }
    }

    pub fn is_volatile(&self) -> bool {
        self.is_volatile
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

    /// The two variables, if it says that they are equal.
    pub fn as_equality(&self) -> Option<Vars> {
        self.root.equates_inputs().then(|| self.vars())
    }

    /// The two variables, if it says that they differ.
    pub fn as_inequality(&self) -> Option<Vars> {
        matches!(&self.root, Tree::Not(inner) if inner.equates_inputs()).then(|| self.vars())
    }

    pub fn only_var(&self) -> Option<Var> {
        if let [var] = self.inputs[..] { Some(var) } else { None }
    }

    /// The ids of its only variable that a scan before it has to find. `None` for all of them, one by one.
    pub fn key_ranges(&self, is_filter: bool, is_last_reader: bool) -> Option<Vec<KeyRange>> {
        let mut ranges = Vec::new();
        // The least id that is not yet dealt with, if one is left.
        let mut next = Some(*ALL_IDS.start());
        for Uniform { ids, holds } in &self.uniform {
            let is_rejected = is_filter && !holds;
            if !is_rejected && !is_last_reader {
                continue;
            }
            if let Some(first) = next
                && first < *ids.start()
            {
                ranges.push(KeyRange { ids: first..=*ids.start() - 1, are_alike: false });
            }
            if !is_rejected {
                ranges.push(KeyRange { ids: ids.clone(), are_alike: true });
            }
            next = ids.end().checked_add(1);
        }
        if next == Some(*ALL_IDS.start()) {
            return None;
        }
        if let Some(first) = next {
            ranges.push(KeyRange { ids: first..=*ALL_IDS.end(), are_alike: false });
        }
        Some(ranges)
    }
}
