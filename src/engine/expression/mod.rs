//! Expressions over columns. Comparison, arithmetic and the common string functions are done here;
//! any other function or type is left to oxigraph's, one call at a time.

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

use super::classes::Classes;
use super::stretches::{PARALLEL_ROWS, in_stretches, joined};
use super::table::{Column, IdTable, gather};
use super::terms::Terms;
use super::variables::{Var, Vars};
use crate::index::{ALL_IDS, TermId, UNBOUND, is_inline};
use evaluate::Context;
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
        if let [Self::Input(at)] = operands[..] { Some(at).filter(|_| own == function) } else { None }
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
        let mut next = Some(*ALL_IDS.start());
        let mut list_up_to = |next: Option<TermId>, last: TermId, are_alike: bool| {
            ranges.extend(next.filter(|&first| first <= last).map(|first| KeyRange { ids: first..=last, are_alike }));
        };
        for Uniform { ids, holds } in &self.uniform {
            let is_rejected = is_filter && !holds;
            if is_rejected || is_last_reader {
                list_up_to(next, ids.start() - 1, false);
                list_up_to(Some(*ids.start()).filter(|_| !is_rejected), *ids.end(), true);
                next = ids.end().checked_add(1);
            }
        }
        list_up_to(next, *ALL_IDS.end(), false);
        (next != Some(*ALL_IDS.start())).then_some(ranges)
    }

    /// For a condition that ids can settle, what they say of each row.
    pub fn verdicts_of_ids(&self, table: &IdTable) -> Option<Vec<Option<bool>>> {
        let test = self.id_test.as_ref()?;
        let columns: Vec<_> = self.inputs.iter().map(|&var| table.get(var)).collect::<Option<_>>()?;
        Some(test.verdicts(&columns))
    }

    /// Its effective boolean value in each row, which is false for an error.
    pub fn truths(&self, terms: &Terms, table: &IdTable) -> Vec<bool> {
        let truth = |value: Option<Value<'_>>, context: &mut Context<'_>| {
            u32::from(value.and_then(|value| context.truth(value)) == Some(true))
        };
        self.evaluate(terms, table, &truth).into_iter().map(|holds| holds == 1).collect()
    }

    /// Its value in each row, which is unbound for an error.
    pub fn ids(&self, terms: &Terms, table: &IdTable) -> Column {
        self.evaluate(terms, table, &|value, context| value.map_or(UNBOUND, |value| context.intern(value)))
    }

    /// What `finish` makes of its value in each row.
    fn evaluate(
        &self,
        terms: &Terms,
        table: &IdTable,
        finish: &(impl Fn(Option<Value<'_>>, &mut Context<'_>) -> u32 + Sync),
    ) -> Vec<u32> {
        let mut columns: Vec<_> = self.inputs.iter().map(|&var| table.column(var)).collect();
        if !self.uniform.is_empty() {
            columns[0] = columns[0].iter().map(|&id| self.stand_in_for(id)).collect();
        }
        let columns: Vec<&[TermId]> = columns.iter().map(AsRef::as_ref).collect();
        match columns[..] {
            // Sorted ids come from a scan, which gives each only once.
            [ids] if !self.is_cheap && !self.is_volatile && !ids.is_sorted() => {
                self.memo.results(ids, |unknown| self.evaluate_columns(terms, &[unknown], unknown.len(), finish))
            }
            _ => self.evaluate_columns(terms, &columns, table.len(), finish),
        }
    }

    fn evaluate_columns(
        &self,
        terms: &Terms,
        columns: &[&[TermId]],
        len: usize,
        finish: &(impl Fn(Option<Value<'_>>, &mut Context<'_>) -> u32 + Sync),
    ) -> Vec<u32> {
        let classes = self.classes_of(terms, columns, len);
        let rows = classes.as_ref().map(|classes| &classes.firsts[..]);
        let least = if self.is_cheap { PARALLEL_ROWS / 4 } else { 1024 };
        let values = joined(in_stretches(rows.map_or(len, <[u32]>::len), least, |stretch| {
            let mut context = Context::new(terms, columns);
            let value = |at: usize| {
                context.row = rows.map_or(at, |rows| rows[at] as usize);
                finish(context.evaluate(&self.root), &mut context)
            };
            stretch.map(value).collect()
        }));
        match classes {
            Some(classes) => gather(&values, &classes.of_row),
            None => values,
        }
    }

    fn stand_in_for(&self, id: TermId) -> TermId {
        let range = self.uniform.iter().find(|range| range.ids.contains(&id));
        range.map_or(id, |range| *range.ids.start())
    }

    /// The rows that have the same value. `None` where finding them would cost more than the expression.
    fn classes_of(&self, terms: &Terms, columns: &[&[TermId]], len: usize) -> Option<Classes> {
        let text_end = terms.index.kind_start(crate::term::TAGGED);
        let needs_no_decoding =
            |column: &&[TermId]| column.iter().step_by(len / 16 + 1).all(|&id| is_inline(id) || id < text_end);
        match columns {
            _ if self.is_volatile => None,
            [column] if column.is_sorted_by(|a, b| a < b) => None,
            // In the order of their ids, terms are read from the dictionary in one sweep.
            [column] if !self.is_cheap => Some(Classes::of(columns, len).sorted_by(|row| column[row as usize])),
            [_, _, ..] if self.is_cheap && columns.iter().all(needs_no_decoding) => None,
            _ => Some(Classes::of(columns, len)),
        }
    }
}
