//! The aggregate functions, each one pass over a column. As in oxigraph, an unbound or unfit value
//! leaves its group's result unbound, except in COUNT and SAMPLE.

use super::ranks::ranks;
use crate::engine::classes::Classes;
use crate::engine::expression::{Arithmetic, Number};
use crate::engine::table::{Column, in_stretches, joined};
use crate::engine::terms::{Found, Terms};
use crate::index::{Cursor, TermId, UNBOUND, inline_integer, integer_of};
use crate::{order, term};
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
}

impl Members<'_> {
    fn fold<T: Clone>(self, start: T, mut add: impl FnMut(&mut T, usize)) -> Vec<T> {
        let mut states = vec![start; self.groups];
        match self.of_row {
            Some(groups) => groups.iter().enumerate().for_each(|(row, &group)| add(&mut states[group as usize], row)),
            None => (0..self.rows).for_each(|row| add(&mut states[0], row)),
        }
        states
    }
}

pub fn aggregate(terms: &mut Terms, function: &AggregateFunction, members: Members<'_>) -> Column {
    let mut count =
        |count: usize| inline_integer(count as i64).unwrap_or_else(|| terms.intern(Literal::from(count as i64)));
    let Some(values) = members.values else {
        let counts =
            if members.of_row.is_some() { members.fold(0, |count, _| *count += 1) } else { vec![members.rows] };
        return counts.into_iter().map(count).collect();
    };
    match function {
        AggregateFunction::Count => members
            .fold(0, |count, row| *count += usize::from(values[row] != UNBOUND))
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
            (*sum, *count) = (*sum + integer_of(values[row]).unwrap_or(0), *count + 1)
        });
        return sums.into_iter().map(|(sum, count)| (Some(Number::Integer(sum)), count)).collect();
    }
    let (numbers, of_row) = decoded(terms, values, |term| Number::of(&term.into()));
    members.fold((Some(Number::Integer(0)), 0), |(sum, count), row| {
        *sum = sum.zip(numbers[of_row[row] as usize]).and_then(|(sum, number)| sum.apply(Arithmetic::Add, number));
        *count += 1;
    })
}

fn extreme(terms: &Terms, members: Members<'_>, values: &[TermId], wanted: Ordering) -> Column {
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

fn concatenations(terms: &mut Terms, members: Members<'_>, values: &[TermId], separator: &str) -> Column {
    let is_text = |literal: &Literal| literal.language().is_some() || literal.datatype() == crate::vocab::xsd::STRING;
    let (texts, of_row) = decoded(terms, values, |term| Literal::try_from(term).ok().filter(is_text));
    // The text so far, and the member whose language all have had; `None` after an unfit value.
    let states = members.fold(Some((String::new(), None::<Option<&Literal>>)), |state, row| {
        *state = state.take().zip(texts[of_row[row] as usize].as_ref()).map(|((mut text, model), literal)| {
            text.extend([model.map_or("", |_| separator), literal.value()]);
            let agrees =
                |model: &&Literal| (model.language(), model.direction()) == (literal.language(), literal.direction());
            (text, Some(model.unwrap_or(Some(literal)).filter(agrees)))
        });
    });
    numbered(terms, states, |state| {
        let (text, model) = state.as_ref()?;
        // A literal's encoding ends with its value.
        let head = model.flatten().map_or(vec![term::STRING], |model| {
            term::encode(model).split_at(term::encode(model).len() - model.value().len()).0.to_vec()
        });
        term::decode(&[&head, text.as_bytes()].concat())
    })
}
