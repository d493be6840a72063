//! How many matches each row of a table has, where nothing else is wanted of them.

use super::scan::Known;
use crate::engine::Declined;
use crate::engine::execution::Execution;
use crate::engine::planning::{Branch, Operator, Place};
use crate::engine::table::IdTable;
use crate::index::{Direction, Index, Relation, TermId, Values};
use std::ops::Range;

pub enum Accumulator<'a> {
    /// Read from the index, a row at a time.
    Probed {
        relation: Relation<'a>,
        keys: &'a [TermId],
        value: Known<'a>,
    },
    /// One for the keys that have a bit, counted from the id `first`.
    Marked {
        keys: &'a [TermId],
        first: TermId,
        bits: Vec<u64>,
    },
    Listed(Vec<u64>),
}

impl<'a> Accumulator<'a> {
    /// `None` unless the predicate is given, and the table has one end in every row.
    pub fn of_pattern(index: &'a Index, table: &'a IdTable, pattern: [Place; 3]) -> Option<Self> {
        let [subject, Some(Known::Term(predicate)), object] = pattern.map(|place| Known::of(place, table)) else {
            return None;
        };
        let (direction, keys, value) = match (subject?, object?) {
            (Known::Column(keys), value) => (Direction::Forward, keys, value),
            (value, Known::Column(keys)) => (Direction::Backward, keys, value),
            _ => return None,
        };
        if let Known::Term(value) = value
            && let Some(marked) = Self::marked(keys, index.relation(predicate, direction.reversed()).values(value))
        {
            return Some(marked);
        }
        Some(Self::Probed { relation: index.relation(predicate, direction), keys, value })
    }

    /// `None` where marking all the matching keys costs more than searching for the table's.
    fn marked(keys: &'a [TermId], matching: Values<'_>) -> Option<Self> {
        let (first, last) = (matching.iter().next()?, matching.part(matching.len() - 1, 1).iter().next()?);
        let words = (last - first) as usize / 64 + 1;
        let mut bits: Vec<u64> = (matching.len() + words / 4 <= keys.len() * 4).then(|| vec![0; words])?;
        let mut marked = Vec::new();
        matching.append_to(&mut marked);
        marked.into_iter().for_each(|key| bits[(key - first) as usize / 64] |= 1 << ((key - first) % 64));
        Some(Self::Marked { keys, first, bits })
    }

    pub fn of_branch(
        execution: &mut Execution<'_>,
        index: &'a Index,
        table: &'a IdTable,
        branch: &Branch<'_>,
    ) -> Result<Self, Declined> {
        if let [step] = &branch.steps[..]
            && let Operator::Scan { pattern, .. } = step.operator
            && let Some(probed) = Self::of_pattern(index, table, pattern)
        {
            return Ok(probed);
        }
        let (matches, mut counts) = (execution.run_branch(branch, table)?, vec![0_u64; table.len()]);
        let weights = matches.weights();
        for (at, &row) in matches.column(branch.row).iter().enumerate() {
            counts[row as usize] = counts[row as usize].saturating_add(weights.map_or(1, |weights| weights[at]));
        }
        Ok(Self::Listed(counts))
    }

    pub fn counts(&self, rows: Range<usize>) -> Vec<u64> {
        match self {
            Self::Probed { relation, keys, value } => {
                let mut counts = Vec::with_capacity(rows.len());
                relation.batches_of(&keys[rows.clone()], |start, batch| {
                    let has = |at| value.at(rows.start + start + at).is_some_and(|id| batch.values_at(at).contains(id));
                    if value.is_free() {
                        counts.extend(batch.lens.iter().map(|&len| u64::from(len)));
                    } else {
                        counts.extend((0..batch.keys.len()).map(has).map(u64::from));
                    }
                    true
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
        self.counts(rows).into_iter().map(convert).collect()
    }
}
