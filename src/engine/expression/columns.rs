//! An expression's value in each row of a table, computed once for equal rows where finding those pays.

use super::evaluate::Context;
use super::{Expression, Value};
use crate::engine::classes::Classes;
use crate::engine::stretches::{PARALLEL_ROWS, in_stretches, joined};
use crate::engine::table::{Column, IdTable, gather};
use crate::engine::terms::Terms;
use crate::index::{TermId, UNBOUND, is_inline};
use crate::term;

impl Expression {
    /// For a condition that ids can settle, what they say of each row.
    pub fn verdicts_of_ids(&self, table: &IdTable) -> Option<Vec<Option<bool>>> {
        let test = self.id_test.as_ref()?;
        let columns: Vec<_> = self.inputs.iter().map(|&var| table.get(var)).collect::<Option<_>>()?;
        Some(test.verdicts(&columns))
    }

    /// Its effective boolean value in each row, which is false for an error.
    pub fn truths(&self, terms: &Terms, table: &IdTable) -> Vec<bool> {
        let truth = |value: Option<Value<'_>>, context: &mut Context<'_>| {
            u32::from(value.and_then(|value| context.truth(value)) == Some(true))
        };
        self.evaluate(terms, table, &truth).into_iter().map(|holds| holds == 1).collect()
    }

    /// Its value in each row, which is unbound for an error.
    pub fn ids(&self, terms: &Terms, table: &IdTable) -> Column {
        self.evaluate(terms, table, &|value, context| value.map_or(UNBOUND, |value| context.intern(value)))
    }

    /// What `finish` makes of its value in each row.
    fn evaluate(
        &self,
        terms: &Terms,
        table: &IdTable,
        finish: &(impl Fn(Option<Value<'_>>, &mut Context<'_>) -> u32 + Sync),
    ) -> Vec<u32> {
        let mut columns: Vec<_> = self.inputs.iter().map(|&var| table.column(var)).collect();
        if !self.uniform.is_empty() {
            columns[0] = columns[0].iter().map(|&id| self.stand_in_for(id)).collect();
        }
        let columns: Vec<&[TermId]> = columns.iter().map(AsRef::as_ref).collect();
        match columns[..] {
            // Sorted ids come from a scan, which gives each only once.
            [ids] if !self.is_cheap && !self.is_volatile && !ids.is_sorted() => {
                self.memo.results(ids, |unknown| self.evaluate_columns(terms, &[unknown], unknown.len(), finish))
            }
            _ => self.evaluate_columns(terms, &columns, table.len(), finish),
        }
    }

    fn evaluate_columns(
        &self,
        terms: &Terms,
        columns: &[&[TermId]],
        len: usize,
        finish: &(impl Fn(Option<Value<'_>>, &mut Context<'_>) -> u32 + Sync),
    ) -> Vec<u32> {
        let classes = self.classes_of(terms, columns, len);
        let rows = classes.as_ref().map(|classes| &classes.firsts[..]);
        let least = if self.is_cheap { PARALLEL_ROWS / 4 } else { 1024 };
        let values = joined(in_stretches(rows.map_or(len, <[u32]>::len), least, |stretch| {
            let mut context = Context::new(terms, columns);
            let value = |at: usize| {
                context.row = rows.map_or(at, |rows| rows[at] as usize);
                finish(context.evaluate(&self.root), &mut context)
            };
            stretch.map(value).collect()
        }));
        match classes {
            Some(classes) => gather(&values, &classes.of_row),
            None => values,
        }
    }

    fn stand_in_for(&self, id: TermId) -> TermId {
        let range = self.uniform.iter().find(|range| range.ids.contains(&id));
        range.map_or(id, |range| *range.ids.start())
    }

    /// The rows that have the same value. `None` where finding them would cost more than the expression.
    fn classes_of(&self, terms: &Terms, columns: &[&[TermId]], len: usize) -> Option<Classes> {
        if self.is_volatile {
            return None;
        }
        let text_end = terms.index.kind_start(term::TAGGED);
        let needs_no_decoding =
            |column: &&[TermId]| column.iter().step_by(len / 16 + 1).all(|&id| is_inline(id) || id < text_end);
        match columns {
            [column] if column.is_sorted_by(|a, b| a < b) => None,
            // In the order of their ids, terms are read from the dictionary in one sweep.
            [column] if !self.is_cheap => Some(Classes::of(columns, len).sorted_by(|row| column[row as usize])),
            [_, _, ..] if self.is_cheap && columns.iter().all(needs_no_decoding) => None,
            _ => Some(Classes::of(columns, len)),
        }
    }
}
