//! The aggregate functions, each one pass over a column. As in oxigraph, an unbound or unfit value
//! leaves its group's result unbound, except in COUNT and SAMPLE.

use super::concatenate::concatenations;
use super::ranks::ranks;
use crate::engine::classes::Classes;
use crate::engine::expression::{Arithmetic, Number};
use crate::engine::stretches::{in_stretches, joined};
use crate::engine::table::Column;
use crate::engine::terms::{Found, Terms};
use crate::index::{Cursor, TermId, UNBOUND, inline_integer, integer_of, is_inline};
use crate::sparql::order;
use crate::term;
use oxigraph::model::{Literal, Term};
use spareval::ExpressionTerm;
use spargebra::algebra::AggregateFunction;
use std::cmp::Ordering;

#[derive(Clone, Copy)]
pub struct Members<'t> {
    pub groups: usize,
    pub rows: usize,
    /// `None` when there is just one group.
    pub of_row: Option<&'t [u32]>,
    /// `None` when rows are counted.
    pub values: Option<&'t [TermId]>,
    /// `None` for 1 each. Their sum fits an `i64`.
    pub weights: Option<&'t [u64]>,
}

impl Members<'_> {
    #[inline]
    fn weight(self, row: usize) -> i64 {
        self.weights.map_or(1, |weights| weights[row].cast_signed())
    }

    pub fn fold<T: Clone>(self, start: T, mut add: impl FnMut(&mut T, usize)) -> Vec<T> {
        let mut states = vec![start; self.groups];
        match self.of_row {
            Some(groups) => groups.iter().enumerate().for_each(|(row, &group)| add(&mut states[group as usize], row)),
            None => (0..self.rows).for_each(|row| add(&mut states[0], row)),
        }
        states
    }
}

pub fn aggregate(terms: &mut Terms, function: &AggregateFunction, members: Members<'_>) -> Column {
    let mut count = |count: i64| inline_integer(count).unwrap_or_else(|| terms.intern(Literal::from(count)));
    let Some(values) = members.values else {
        return members.fold(0, |count, row| *count += members.weight(row)).into_iter().map(count).collect();
    };
    match function {
        AggregateFunction::Count => members
            .fold(0, |count, row| *count += i64::from(values[row] != UNBOUND) * members.weight(row))
            .into_iter()
            .map(&mut count)
            .collect(),
        AggregateFunction::Sample | AggregateFunction::Custom(_) => {
            members.fold(UNBOUND, |sample, row| *sample = if *sample == UNBOUND { values[row] } else { *sample })
        }
        AggregateFunction::Min => extreme(terms, members, values, Ordering::Less),
        AggregateFunction::Max => extreme(terms, members, values, Ordering::Greater),
        AggregateFunction::Sum => numbered(terms, sums(terms, members, values), |(sum, _)| sum.map(Into::into)),
        AggregateFunction::Avg => numbered(terms, sums(terms, members, values), |(sum, count)| match count {
            0 => Some(Number::Integer(0).into()),
            _ => Some((*sum)?.apply(Arithmetic::Divide, Number::Integer(*count))?.into()),
        }),
        AggregateFunction::GroupConcat { separator } => {
            concatenations(terms, members, values, separator.as_deref().unwrap_or(" "))
        }
    }
}

/// The id of each group's result.
fn numbered<T: Sync>(terms: &mut Terms, states: Vec<T>, result: impl Fn(&T) -> Option<Term> + Sync) -> Column {
    let find = |state: &T| result(state).map_or(Found::Id(UNBOUND), |term| terms.find(&term));
    let found = joined(in_stretches(states.len(), 1024, |stretch| states[stretch].iter().map(find).collect()));
    found.into_iter().map(|found| terms.number(found)).collect()
}

/// Each different value decoded once, and for each row which it has.
fn decoded<T: Send>(
    terms: &Terms,
    values: &[TermId],
    read: impl Fn(Term) -> Option<T> + Sync,
) -> (Vec<Option<T>>, Vec<u32>) {
    let Classes { of_row, firsts } = Classes::of(&[values], values.len());
    let decode = |stretch: std::ops::Range<usize>| {
        let mut cursor = Cursor::default();
        firsts[stretch].iter().map(|&row| terms.term(values[row as usize], &mut cursor).and_then(&read)).collect()
    };
    (joined(in_stretches(firsts.len(), 2048, decode)), of_row)
}

/// Each group's sum and size.
fn sums(terms: &Terms, members: Members<'_>, values: &[TermId]) -> Vec<(Option<Number>, i64)> {
    if values.iter().all(|&id| integer_of(id).is_some()) {
        let sums = members.fold((0, 0), |(sum, count), row| {
            *sum += i128::from(integer_of(values[row]).unwrap_or(0)) * i128::from(members.weight(row));
            *count += members.weight(row);
        });
        return sums.into_iter().map(|(sum, count)| (sum.try_into().ok().map(Number::Integer), count)).collect();
    }
    let (numbers, of_row) = decoded(terms, values, |term| Number::of(&term.into()));
    members.fold((Some(Number::Integer(0)), 0), |(sum, count), row| {
        let weight = members.weight(row);
        let add = |(sum, number): (Number, Number)| {
            if sum.is_exact() && number.is_exact() {
                return sum.apply(Arithmetic::Add, number.apply(Arithmetic::Multiply, Number::Integer(weight))?);
            }
            // Multiplying would round otherwise than oxigraph's adding does.
            (0..weight).try_fold(sum, |sum, _| sum.apply(Arithmetic::Add, number))
        };
        *sum = sum.zip(numbers[of_row[row] as usize]).and_then(add);
        *count += weight;
    })
}

fn extreme(terms: &Terms, members: Members<'_>, values: &[TermId], wanted: Ordering) -> Column {
    // Such ids are in the order of their terms.
    let text_end = terms.index.kind_start(term::TAGGED);
    if values.iter().all(|&id| id != UNBOUND && id < text_end) || values.iter().all(|&id| is_inline(id)) {
        let keep_best = |best: &mut TermId, row: usize| {
            if *best == UNBOUND || values[row].cmp(best) == wanted {
                *best = values[row];
            }
        };
        return members.fold(UNBOUND, keep_best);
    }
    let best = |compare: &dyn Fn(usize, usize) -> Ordering| {
        members.fold(None, |best: &mut Option<usize>, row| match *best {
            Some(held) if values[held] == UNBOUND || (values[row] != UNBOUND && compare(row, held) != wanted) => {}
            _ => *best = Some(row),
        })
    };
    let rows = match ranks(terms, values) {
        (ranks, false) => best(&|a, b| ranks[a].cmp(&ranks[b])),
        // Among literals of different kinds, oxigraph's MIN and MAX go by spelling.
        (_, true) => {
            let (decoded, of_row) = decoded(terms, values, |term| Some(ExpressionTerm::from(term)));
            let at = |row: usize| decoded[of_row[row] as usize].as_ref();
            best(&|a, b| at(a).zip(at(b)).map_or(Ordering::Equal, |(a, b)| order::compare(a, b)))
        }
    };
    rows.into_iter().map(|row| row.map_or(UNBOUND, |row| values[row])).collect()
}
