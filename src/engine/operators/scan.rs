//! Joins a table with a triple pattern by probing the index, in constant time for a row and a match.

use super::join::join;
use crate::engine::Declined;
use crate::engine::execution::{Execution, Outcome};
use crate::engine::planning::Place;
use crate::engine::table::{Column, PARALLEL_ROWS, Table, in_stretches, joined};
use crate::engine::variables::Vars;
use crate::index::{Direction, Relation, TermId, UNBOUND, Values};
use std::iter::repeat_n;
use std::ops::Range;

/// What is known of one place of a pattern.
#[derive(Clone, Copy)]
pub enum Known<'t> {
    Term(TermId),
    Column(&'t [TermId]),
    Nothing,
}

impl<'t> Known<'t> {
    /// `None` if a column binds the place in only some rows.
    pub fn of(place: Place, table: &'t Table) -> Option<Self> {
        match place {
            Place::Term(id) => Some(Self::Term(id)),
            Place::Var(var) => table
                .get(var)
                .map_or(Some(Self::Nothing), |column| (!column.contains(&UNBOUND)).then_some(Self::Column(column))),
        }
    }

    #[inline]
    pub fn at(self, row: usize) -> Option<TermId> {
        match self {
            Self::Term(id) => Some(id),
            Self::Column(column) => Some(column[row]),
            Self::Nothing => None,
        }
    }

    pub fn is_free(self) -> bool {
        matches!(self, Self::Nothing)
    }
}

/// Matches, with only the columns that are wanted: the input's row, the key, the predicate and the value.
struct Matches {
    len: usize,
    most: usize,
    columns: [Option<Column>; 4],
}

impl Matches {
    /// Returns whether there is room for more.
    #[inline]
    fn add(&mut self, repeated: [TermId; 3], values: Values<'_>) -> bool {
        let values = values.take(self.most - self.len);
        let count = values.len();
        for (column, id) in self.columns.iter_mut().zip(repeated) {
            match (column, count) {
                (Some(column), 1) => column.push(id),
                (Some(column), _) => column.extend(repeat_n(id, count)),
                (None, _) => {}
            }
        }
        if let Some(column) = &mut self.columns[3] {
            values.append_to(column);
        }
        self.len += count;
        self.len < self.most
    }
}

struct Probe<'a> {
    relations: Vec<(TermId, Relation<'a>)>,
    key: Known<'a>,
    predicate: Known<'a>,
    value: Known<'a>,
    once: bool,
}

impl Probe<'_> {
    fn run(&self, rows: Range<usize>, matches: &mut Matches) {
        let most_each = if self.once { 1 } else { usize::MAX };
        for row in rows {
            let relations = match self.predicate {
                Known::Column(column) => self
                    .relations
                    .binary_search_by_key(&column[row], |(id, _)| *id)
                    .map_or(&[][..], |at| &self.relations[at..=at]),
                _ => &self.relations,
            };
            for (predicate, relation) in relations {
                let mut add =
                    |key, values: Values<'_>| matches.add([row as u32, key, *predicate], values.take(most_each));
                match (self.key.at(row), self.value.at(row)) {
                    (Some(key), None) => add(key, relation.values(key)),
                    (Some(key), Some(value)) => {
                        relation.values(key).contains(value) && add(key, Values::Listed(&[value]))
                    }
                    (None, _) => relation.all(|key, values| add(key, values) && !self.once),
                };
                if matches.len == matches.most {
                    return;
                }
            }
        }
    }
}

pub fn scan(execution: &mut Execution<'_>, table: &Table, pattern: [Place; 3], keep: Vars, once: bool) -> Outcome {
    let [Some(subject), Some(predicate), Some(object)] = pattern.map(|place| Known::of(place, table)) else {
        let vars = pattern.iter().filter_map(|place| place.var()).collect();
        let all = execution.uncapped(|execution| scan(execution, &Table::unit(), pattern, vars, false))?;
        return join(execution, table, &all, keep);
    };
    let wanted = |at: usize, known: Known<'_>| pattern[at].var().filter(|&var| known.is_free() && keep.contains(var));
    // With both ends free, going by object gives it in runs when it alone is wanted.
    let by_object =
        subject.is_free() && (!object.is_free() || (wanted(0, subject).is_none() && wanted(2, object).is_some()));
    let (direction, key_at, key, value) =
        if by_object { (Direction::Backward, 2, object, subject) } else { (Direction::Forward, 0, subject, object) };
    let index = execution.terms.index.clone();
    let predicates = if let Known::Term(id) = predicate { vec![id] } else { index.predicates() };
    let (carried, new) = (table.only(keep), [wanted(key_at, key), wanted(1, predicate), wanted(2 - key_at, value)]);
    let columns = carried.vars() | new.iter().flatten().copied().collect();
    let room = execution.room(columns);
    if columns.is_empty() && key.is_free() && !matches!(predicate, Known::Column(_)) {
        let triples: usize = predicates.iter().map(|&id| index.statistics(id).triples).sum();
        return triples.checked_mul(table.len()).map(Table::with_len).ok_or(Declined::TooLarge);
    }

    let relations = predicates.into_iter().map(|id| (id, index.relation(id, direction))).collect();
    let probe = Probe { relations, key, predicate, value, once };
    let most = room.min(execution.cap) + 1;
    let least = if execution.cap == usize::MAX && !key.is_free() { PARALLEL_ROWS / 4 } else { usize::MAX };
    let mut parts = in_stretches(table.len(), least, |rows| {
        let is_wanted = [!carried.vars().is_empty(), new[0].is_some(), new[1].is_some(), new[2].is_some()];
        // Stretches share the room, within a factor that allows for skew.
        let most = if rows.len() == table.len() { most } else { most / 2 };
        let mut matches = Matches {
            len: 0,
            most,
            columns: is_wanted.map(|wanted| wanted.then(|| Vec::with_capacity(rows.len().min(most)))),
        };
        probe.run(rows, &mut matches);
        matches
    });
    let len = parts.iter().map(|part| part.len).sum();
    if len > room || (parts.len() > 1 && parts.iter().any(|part| part.len == part.most)) {
        return Err(Declined::TooLarge);
    }
    let mut column = |at: usize| joined(parts.iter_mut().filter_map(|part| part.columns[at].take()));
    let found = if carried.vars().is_empty() { Table::with_len(len) } else { carried.gather(&column(0)) };
    Ok((1..)
        .zip(new)
        .filter_map(|(at, var)| Some((var?, column(at))))
        .fold(found, |found, (var, column)| found.with(var, column)))
}
