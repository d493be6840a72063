//! The aggregate functions, each one pass over a column. As in oxigraph, an unbound or unfit value
//! leaves its group's result unbound, except in COUNT and SAMPLE.

use super::concatenate::concatenations;
use super::ranks::ranks;
use crate::engine::classes::Classes;
use crate::engine::stretches::{in_stretches, joined};
use crate::engine::table::Column;
use crate::engine::terms::Terms;
use crate::index::{Cursor, TermId, UNBOUND, integer_of, is_inline};
use crate::sparql::number::{Arithmetic, Number};
use crate::term;
use spargebra::algebra::AggregateFunction;
use std::cmp::Ordering;

/// Which group each row of a table is in.
#[derive(Clone, Copy)]
pub struct Partition<'t> {
    pub groups: usize,
    pub rows: usize,
    /// `None` when there is just one group.
    pub of_row: Option<&'t [u32]>,
}

#[derive(Clone, Copy)]
pub struct Members<'t> {
    pub partition: Partition<'t>,
    pub values: &'t [TermId],
    /// `None` for 1 each. Their sum fits an `i64`.
    pub weights: Option<&'t [u64]>,
}

impl<'t> Partition<'t> {
    pub fn of(classes: &'t Classes) -> Self {
        Self { groups: classes.firsts.len(), rows: classes.of_row.len(), of_row: Some(&classes.of_row) }
    }

    pub fn one_of(rows: usize) -> Self {
        Self { groups: 1, rows, of_row: None }
    }

    /// A state for each group, to which `add` has added each of its rows.
    #[inline]
    pub fn fold<T: Clone>(self, mut start: T, mut add: impl FnMut(&mut T, usize)) -> Vec<T> {
        let Some(groups) = self.of_row else {
            for row in 0..self.rows {
                add(&mut start, row);
            }
            return vec![start];
        };
        let mut states = vec![start; self.groups];
        for (row, &group) in groups.iter().enumerate() {
            add(&mut states[group as usize], row);
        }
        states
    }

    /// The solutions of each group.
    pub fn sizes(self, weights: Option<&[u64]>) -> Vec<u64> {
        match weights {
            Some(weights) => self.fold(0_u64, |size, row| *size = size.saturating_add(weights[row])),
            None if self.of_row.is_some() && self.groups == self.rows => vec![1; self.groups],
            None => self.fold(0, |size, _| *size += 1),
        }
    }
}

impl Members<'_> {
    #[inline]
    fn weight(self, row: usize) -> i64 {
        self.weights.map_or(1, |weights| weights[row].cast_signed())
    }
}

/// For AVG it is the sum, of which [`means`] makes the result.
pub fn aggregate(terms: &Terms, function: &AggregateFunction, members: Members<'_>) -> Column {
    let Members { partition, values, .. } = members;
    match function {
        AggregateFunction::Count => {
            let counts =
                partition.fold(0, |count, row| *count += i64::from(values[row] != UNBOUND) * members.weight(row));
            counts.into_iter().map(|count| terms.integer(count)).collect()
        }
        AggregateFunction::Sample | AggregateFunction::Custom(_) => {
            partition.fold(UNBOUND, |sample, row| *sample = if *sample == UNBOUND { values[row] } else { *sample })
        }
        AggregateFunction::Min => extreme(terms, members, Ordering::Less),
        AggregateFunction::Max => extreme(terms, members, Ordering::Greater),
        AggregateFunction::Sum | AggregateFunction::Avg => {
            let sums = sums(terms, members);
            numbered(terms, sums.len(), |group, _| sums[group])
        }
        AggregateFunction::GroupConcat { separator } => {
            concatenations(terms, members, separator.as_deref().unwrap_or(" "))
        }
    }
}

pub fn means(terms: &Terms, sums: &[TermId], sizes: &[u64]) -> Column {
    numbered(terms, sums.len(), |group, cursor| number(terms, sums[group], cursor)?.mean_of(sizes[group].cast_signed()))
}

fn number(terms: &Terms, id: TermId, cursor: &mut Cursor) -> Option<Number> {
    integer_of(id).map(Number::Integer).or_else(|| Number::of(&terms.term(id, cursor)?.into()))
}

/// The id of each group's result.
fn numbered(terms: &Terms, groups: usize, result: impl Fn(usize, &mut Cursor) -> Option<Number> + Sync) -> Column {
    joined(in_stretches(groups, 4096, |groups| {
        let mut cursor = Cursor::default();
        let id = |group| match result(group, &mut cursor) {
            Some(Number::Integer(integer)) => terms.integer(integer),
            Some(other) => terms.intern_canonical(&other.into()),
            None => UNBOUND,
        };
        groups.map(id).collect()
    }))
}

fn sums(terms: &Terms, members: Members<'_>) -> Vec<Option<Number>> {
    let Members { partition, values, .. } = members;
    if values.iter().fold(true, |all, &id| all & is_inline(id)) {
        let sums = partition.fold(0, |sum, row| {
            *sum += i128::from(integer_of(values[row]).unwrap_or(0)) * i128::from(members.weight(row));
        });
        return sums.into_iter().map(|sum| sum.try_into().ok().map(Number::Integer)).collect();
    }
    let Classes { of_row, firsts } = Classes::of(&[values], values.len());
    let mut cursor = Cursor::default();
    let numbers: Vec<_> = firsts.iter().map(|&row| number(terms, values[row as usize], &mut cursor)).collect();
    partition.fold(Some(Number::Integer(0)), |sum, row| {
        let add = |(sum, number): (Number, Number)| match members.weight(row) {
            1 => sum.apply(Arithmetic::Add, number),
            weight => sum.apply(Arithmetic::Add, number.apply(Arithmetic::Multiply, Number::Integer(weight))?),
        };
        *sum = sum.zip(numbers[of_row[row] as usize]).and_then(add);
    })
}

fn extreme(terms: &Terms, Members { partition, values, .. }: Members<'_>, wanted: Ordering) -> Column {
    // Such ids are in the order of their terms.
    let text_end = terms.index.kind_start(term::TAGGED);
    let (least, greatest) =
        values.iter().fold((TermId::MAX, UNBOUND), |(least, greatest), &id| (least.min(id), greatest.max(id)));
    if least != UNBOUND && !values.is_empty() && (greatest < text_end || is_inline(least)) {
        return match wanted {
            Ordering::Less => partition.fold(TermId::MAX, |best, row| *best = values[row].min(*best)),
            _ => partition.fold(UNBOUND, |best, row| *best = values[row].max(*best)),
        };
    }
    let ranks = ranks(terms, values);
    let best_rows = partition.fold(None, |best: &mut Option<usize>, row| {
        let is_better =
            |held: usize| values[held] != UNBOUND && (values[row] == UNBOUND || ranks[row].cmp(&ranks[held]) == wanted);
        if best.is_none_or(is_better) {
            *best = Some(row);
        }
    });
    best_rows.into_iter().map(|row| row.map_or(UNBOUND, |row| values[row])).collect()
}
