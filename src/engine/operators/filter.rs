//! FILTER.

use crate::engine::expression::Expression;
use crate::engine::planning::Wanted;
use crate::engine::stretches::positions;
use crate::engine::table::{IdTable, gather};
use crate::engine::terms::Terms;

pub fn filter(terms: &Terms, table: &IdTable, condition: &Expression, wanted: Wanted) -> IdTable {
    let kept = table.only(wanted.columns);
    let Some(mut verdicts) = condition.verdicts_of_ids(table) else {
        let verdicts = evaluated(terms, table, condition);
        return kept.repeated(wanted.repeats, |rows| verdicts[rows].iter().map(|&holds| holds.into()).collect());
    };
    if verdicts.iter().fold(false, |is_open, verdict| is_open | verdict.is_none()) {
        let open = positions(table.len(), |row| verdicts[row].is_none());
        let settled = evaluated(terms, &table.only(condition.vars()).gather(&open), condition);
        open.into_iter().zip(settled).for_each(|(row, verdict)| verdicts[row as usize] = Some(verdict));
    }
    kept.repeated(wanted.repeats, |rows| verdicts[rows].iter().map(|&holds| (holds == Some(true)).into()).collect())
}

fn evaluated(terms: &Terms, table: &IdTable, condition: &Expression) -> Vec<bool> {
    let (verdicts, classes) =
        condition.evaluate(terms, table, |value, context| value.and_then(|value| context.truth(value)) == Some(true));
    classes.map(|classes| gather(&verdicts, &classes)).unwrap_or(verdicts)
}
