//! Conditions that most rows' ids settle alone, in a loop without the tree.

use super::{Native, Tree};
use crate::index::{FIRST_INLINE, Index, TermId, is_inline};
use crate::term;
use spargebra::algebra::Function;
use std::cmp::Ordering;
use std::ops::Range;

#[derive(Clone, Copy)]
pub enum Operand {
    Input(usize),
    Constant(TermId),
}

#[derive(Clone)]
pub enum IdTest {
    /// Two ids within one of the `ordered` ranges compare as their terms do.
    Order { operands: [Operand; 2], ordered: [Range<TermId>; 2], if_less_equal_greater: [bool; 3] },
    /// Ids in `known` and integers are of a known kind.
    NodeKind { input: usize, known: Range<TermId>, ids: Range<TermId>, if_within: bool, if_integer: bool },
}

impl IdTest {
    pub fn of(tree: &Tree, index: &Index) -> Option<Self> {
        let [iris, strings, tagged, triples] =
            [term::IRI, term::STRING, term::TAGGED, term::TRIPLE].map(|kind| index.kind_start(kind));
        let integers = FIRST_INLINE..TermId::MAX;
        let order = |operands, ordered, holds: fn(Ordering) -> bool| {
            let if_less_equal_greater = [Ordering::Less, Ordering::Equal, Ordering::Greater].map(holds);
            Some(Self::Order { operands, ordered, if_less_equal_greater })
        };
        let kind = |input: &usize, ids, if_integer| {
            Some(Self::NodeKind { input: *input, known: 1..index.sorted_end(), ids, if_within: true, if_integer })
        };
        let operand = |tree: &Tree| match tree {
            Tree::Input(at) => Some(Operand::Input(*at)),
            Tree::Constant(id, _) => Some(Operand::Constant(*id)),
            _ => None,
        };
        match tree {
            Tree::Not(inner) => Self::of(inner, index).map(Self::negated),
            Tree::Among(at, ids) if let [id] = ids[..] => {
                order([Operand::Input(*at), Operand::Constant(id)], [1..tagged, 0..0], Ordering::is_eq)
            }
            Tree::Apply { native, operands, .. } => match (native, &operands[..]) {
                (Native::Equal, [a, b]) => order([operand(a)?, operand(b)?], [1..tagged, integers], Ordering::is_eq),
                (Native::Compare(holds), [a, b]) => match [a, b].map(|tree| tree.argument_of(&Function::Str)) {
                    [Some(a), Some(b)] => order([a, b].map(Operand::Input), [iris..strings, strings..tagged], *holds),
                    _ => order([operand(a)?, operand(b)?], [strings..tagged, integers], *holds),
                },
                (Native::Function(Function::IsBlank), [Tree::Input(at)]) => kind(at, 1..iris, false),
                (Native::Function(Function::IsIri), [Tree::Input(at)]) => kind(at, iris..strings, false),
                (Native::Function(Function::IsLiteral), [Tree::Input(at)]) => kind(at, strings..triples, true),
                _ => None,
            },
            _ => None,
        }
    }

    fn negated(mut self) -> Self {
        match &mut self {
            Self::Order { if_less_equal_greater: verdicts, .. } => *verdicts = verdicts.map(|verdict| !verdict),
            Self::NodeKind { if_within, if_integer, .. } => {
                *if_within = !*if_within;
                *if_integer = !*if_integer;
            }
        }
        self
    }

    /// `None` for the rows that it does not settle.
    pub fn verdicts(&self, columns: &[&[TermId]]) -> Vec<Option<bool>> {
        // Without branches or borrowed values, the compiler does several rows with each instruction.
        let within = |ids: &Range<TermId>, id: TermId| id.wrapping_sub(ids.start) < ids.end - ids.start;
        let column = |at: usize| columns[at].iter().copied();
        match self.clone() {
            Self::Order { operands, ordered: [some, others], if_less_equal_greater: [less, equal, greater] } => {
                let verdict = move |a, b| {
                    let is_known = (within(&some, a) & within(&some, b)) | (within(&others, a) & within(&others, b));
                    is_known.then_some((less & (a < b)) | (equal & (a == b)) | (greater & (a > b)))
                };
                match operands {
                    [Operand::Input(a), Operand::Input(b)] => {
                        column(a).zip(column(b)).map(move |(a, b)| verdict(a, b)).collect()
                    }
                    [Operand::Input(a), Operand::Constant(b)] => column(a).map(move |a| verdict(a, b)).collect(),
                    [Operand::Constant(a), Operand::Input(b)] => column(b).map(move |b| verdict(a, b)).collect(),
                    [Operand::Constant(_), Operand::Constant(_)] => {
                        unreachable!("constants are compared while compiling")
                    }
                }
            }
            Self::NodeKind { input, known, ids, if_within, if_integer } => {
                let verdict = move |id| {
                    let holds = if is_inline(id) { if_integer } else { within(&ids, id) == if_within };
                    (is_inline(id) | within(&known, id)).then_some(holds)
                };
                column(input).map(verdict).collect()
            }
        }
    }
}
