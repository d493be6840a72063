//! FILTER.
//!
//! Holds nothing. Costs a comparison of ids for a row where that settles it, and otherwise an evaluation for each
//! different input in a batch.

use crate::engine::expression::Expression;
use crate::engine::planning::Wanted;
use crate::engine::stretches::positions;
use crate::engine::table::IdTable;
use crate::engine::terms::Terms;

pub fn filter(terms: &Terms, table: &IdTable, condition: &Expression, wanted: Wanted) -> IdTable {
    let kept = table.only(wanted.columns);
    let Some(mut verdicts) = condition.verdicts_of_ids(table) else {
        let verdicts = condition.truths(terms, table);
        return kept.repeated(wanted.repeats, |rows| verdicts[rows].iter().map(|&holds| holds.into()).collect());
    };
    if verdicts.iter().fold(false, |is_open, verdict| is_open | verdict.is_none()) {
        let open = positions(table.len(), |row| verdicts[row].is_none());
        let settled = condition.truths(terms, &table.only(condition.vars()).gather(&open));
        for (row, verdict) in open.into_iter().zip(settled) {
            verdicts[row as usize] = Some(verdict);
        }
    }
    kept.repeated(wanted.repeats, |rows| verdicts[rows].iter().map(|&holds| (holds == Some(true)).into()).collect())
}
