//! How many matches each row of a table has, where nothing else is wanted of them.

use super::scan::Known;
use crate::engine::Declined;
use crate::engine::execution::Execution;
use crate::engine::planning::{Branch, Operator, Place};
use crate::engine::table::Table;
use crate::index::{Direction, Index, Relation, TermId};

pub enum Tally<'a> {
    /// Read from the index, a row at a time.
    Probed {
        relation: Relation<'a>,
        keys: &'a [TermId],
        value: Known<'a>,
    },
    Listed(Vec<u64>),
}

impl<'a> Tally<'a> {
    /// `None` unless the predicate is given, and the table has one end in every row.
    pub fn of_pattern(index: &'a Index, table: &'a Table, pattern: [Place; 3]) -> Option<Self> {
        let [subject, Some(Known::Term(predicate)), object] = pattern.map(|place| Known::of(place, table)) else {
            return None;
        };
        let (direction, keys, value) = match (subject?, object?) {
            (Known::Column(keys), value) => (Direction::Forward, keys, value),
            (value, Known::Column(keys)) => (Direction::Backward, keys, value),
            _ => return None,
        };
        Some(Self::Probed { relation: index.relation(predicate, direction), keys, value })
    }

    pub fn of_branch(
        execution: &mut Execution<'_>,
        index: &'a Index,
        table: &'a Table,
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

    #[inline(always)]
    pub fn at(&self, row: usize) -> u64 {
        match self {
            Self::Probed { relation, keys, value } => {
                let values = relation.values(keys[row]);
                value.at(row).map_or(values.len() as u64, |value| values.contains(value).into())
            }
            Self::Listed(counts) => counts[row],
        }
    }
}
