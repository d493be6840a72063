//! Some rows of any form of answer, and how many it has in all.

use super::Evaluator;
use super::saved::count_rows;
use crate::failure::Failure;
use crate::sparql::algebra;
use crate::sparql::replay::Rows;
use spareval::QueryResults;
use spargebra::Query;
use spargebra::algebra::GraphPattern;
use std::mem::take;

#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// How many rows are skipped.
    pub start: usize,
    pub size: usize,
}

pub struct Excerpt {
    pub table: Rows,
    pub total: usize,
}

impl Window {
    pub const WHOLE: Self = Self { start: 0, size: usize::MAX };

    /// Only the rows that are shown get decoded. Rows beyond a `known_total` are left out.
    pub fn of_query(self, evaluator: &Evaluator, whole: Query, known_total: Option<usize>) -> Result<Excerpt, Failure> {
        // Counting apart would call another endpoint, or a matcher, twice.
        let is_costly = algebra::contains(algebra::root(&whole), |part| matches!(part, GraphPattern::Service { .. }));
        if is_costly || !matches!(whole, Query::Select { .. }) {
            return self.of_results(evaluator.evaluate(whole)?);
        }
        let size = known_total.map_or(self.size, |total| self.size.min(total.saturating_sub(self.start)));
        let mut page = whole.clone();
        *algebra::root_mut(&mut page) = algebra::slice(take(algebra::root_mut(&mut page)), self.start, size);
        let table = evaluator.rows(page)?;
        let is_last = table.rows.len() < size && (self.start == 0 || !table.rows.is_empty());
        let total = match known_total {
            _ if is_last => self.start + table.rows.len(),
            Some(total) => total,
            None => count_rows(evaluator, whole)?,
        };
        Ok(Excerpt { table, total })
    }

    pub fn of_results(self, results: QueryResults<'_>) -> Result<Excerpt, Failure> {
        match results {
            QueryResults::Boolean(answer) => Ok(Excerpt { table: Rows::of_boolean(answer), total: 1 }),
            QueryResults::Solutions(solutions) => {
                let variables = solutions.variables().to_vec();
                let (shown, total) = self.of_items(solutions)?;
                let rows = shown.iter().map(|solution| solution.values().to_vec()).collect();
                Ok(Excerpt { table: Rows { variables, rows }, total })
            }
            QueryResults::Graph(triples) => {
                let (shown, total) = self.of_items(triples)?;
                Ok(Excerpt { table: Rows::of_triples(shown), total })
            }
        }
    }

    fn of_items<T, E>(self, items: impl Iterator<Item = Result<T, E>>) -> Result<(Vec<T>, usize), E> {
        let mut shown = Vec::new();
        let mut total = 0;
        for item in items {
            let item = item?;
            if total >= self.start && shown.len() < self.size {
                shown.push(item);
            }
            total += 1;
        }
        Ok((shown, total))
    }
}
