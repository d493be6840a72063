//! How many matches each row of a batch has, where nothing else is wanted of them.

use super::probe::Known;
use crate::engine::Flow;
use crate::engine::execution::Execution;
use crate::engine::planning::{Branch, Operator, Place, Scan};
use crate::engine::table::IdTable;
use crate::index::{Direction, Relation, TermId, Values};
use std::convert::Infallible;
use std::ops::Range;

pub enum MatchCounts<'a> {
    /// Read from the index, a row at a time.
    Probed {
        relation: Relation<'a>,
        keys: &'a [TermId],
        value: Known<'a>,
        other_than: Option<&'a [TermId]>,
    },
    /// One for the keys that have a bit, counted from the id `first`.
    Marked {
        keys: &'a [TermId],
        first: TermId,
        bits: Vec<u64>,
    },
    Listed(Vec<u64>),
}

impl<'a> MatchCounts<'a> {
    /// `None` unless the predicate is given, and the table has one end in every row and the other in all or none.
    pub fn of_scan(execution: Execution<'a>, table: &'a IdTable, scan: &'a Scan<'_>) -> Option<Self> {
        let [subject, Place::Term(predicate), object] = scan.pattern.places else { return None };
        let (direction, keys, value) = match (Known::of(subject, table), Known::of(object, table)) {
            (Known::Column(keys), value) => (Direction::Forward, keys, value),
            (value, Known::Column(keys)) => (Direction::Backward, keys, value),
            _ => return None,
        };
        let graph = execution.graph_for(&scan.pattern.graph);
        if let Known::Term(value) = value
            && let Some(marked) = Self::marked(keys, graph.relation(predicate, direction.reversed()).values(value))
        {
            return Some(marked);
        }
        let other_than = scan.other_than.and_then(|var| table.get(var));
        Some(Self::Probed { relation: graph.relation(predicate, direction), keys, value, other_than })
    }

    /// `None` where marking all the matching keys costs more than searching for the table's.
    fn marked(keys: &'a [TermId], matching: Values<'_>) -> Option<Self> {
        let first = matching.iter().next()?;
        let last = matching.part(matching.len() - 1, 1).iter().next()?;
        let words = (last - first) as usize / 64 + 1;
        if matching.len() + words / 4 > keys.len() * 8 {
            return None;
        }
        let mut bits = vec![0_u64; words];
        let mut marked = Vec::new();
        matching.append_to(&mut marked);
        for key in marked {
            bits[(key - first) as usize / 64] |= 1 << ((key - first) % 64);
        }
        Some(Self::Marked { keys, first, bits })
    }

    /// `None` unless the branch is one scan that the index has the counts of.
    pub fn of_lone_scan(execution: Execution<'a>, table: &'a IdTable, branch: &'a Branch<'_>) -> Option<Self> {
        let [step] = &branch.steps[..] else { return None };
        let Operator::Scan(scan) = &step.operator else { return None };
        let known = scan.pattern.vars() & table.vars();
        if table.complete_vars(known) != known {
            return None;
        }
        Self::of_scan(execution, table, scan)
    }

    pub fn of_branch(execution: Execution<'a>, table: &'a IdTable, branch: &'a Branch<'_>) -> Flow<Self> {
        if let Some(counts) = Self::of_lone_scan(execution, table, branch) {
            return Ok(counts);
        }
        let mut counts = vec![0_u64; table.len()];
        execution.unhurried().run(&branch.steps, &branch.input_from(table), &mut |matches| {
            let weights = matches.weights();
            for (at, &row) in matches.column(branch.row).iter().enumerate() {
                counts[row as usize] = counts[row as usize].saturating_add(weights.map_or(1, |weights| weights[at]));
            }
            Ok(())
        })?;
        Ok(Self::Listed(counts))
    }

    pub fn of(&self, rows: Range<usize>) -> Vec<u64> {
        match self {
            Self::Probed { relation, keys, value, other_than } => {
                let mut counts = Vec::with_capacity(rows.len());
                let Ok(()) = relation.batches_of(&keys[rows.clone()], |start, batch| {
                    let first_row = rows.start + start;
                    let has = |at, id| u64::from(batch.values_at(at).contains(id));
                    let all = 0..batch.keys.len();
                    match (value, other_than) {
                        (Known::Term(id), _) => counts.extend(all.map(|at| has(at, *id))),
                        (Known::Column(ids), _) => counts.extend(all.map(|at| has(at, ids[first_row + at]))),
                        (Known::Nothing, None) => counts.extend(batch.lens.iter().map(|&len| u64::from(len))),
                        (Known::Nothing, Some(ids)) => {
                            counts.extend(all.map(|at| u64::from(batch.lens[at]) - has(at, ids[first_row + at])));
                        }
                    }
                    Ok::<_, Infallible>(())
                });
                counts
            }
            Self::Marked { keys, first, bits } => {
                let (first, bits) = (*first, &bits[..]);
                let bit = move |offset: u32| bits.get(offset as usize / 64).map_or(0, |word| word >> (offset % 64) & 1);
                keys[rows].iter().map(move |key| bit(key.wrapping_sub(first))).collect()
            }
            Self::Listed(counts) => counts[rows].to_vec(),
        }
    }

    /// What `convert` makes of each row's count.
    pub fn converted<T>(&self, rows: Range<usize>, convert: impl Fn(u64) -> T) -> Vec<T> {
        self.of(rows).into_iter().map(convert).collect()
    }
}
