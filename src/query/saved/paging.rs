//! One page of a saved query's answer.

use super::arguments::wrong;
use super::{Arguments, Form, SavedQuery};
use crate::failure::Failure;
use crate::query::Evaluator;
use crate::sparql::algebra;
use serde::{Deserialize, Serialize};
use spareval::QueryResults;
use spargebra::Query;
use std::mem::take;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Paging {
    /// The whole answer, whatever is asked for.
    Never,
    /// The whole answer, unless a `page` is asked for.
    OnRequest,
    /// The file's pages, if it has any.
    AsSaved,
    /// Pages of this many rows.
    Rows(usize),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Page {
    /// From 1.
    pub number: usize,
    pub has_next: bool,
}

impl SavedQuery {
    /// Evaluates what [`SavedQuery::bound`] gave, or the page of it that `arguments` ask for.
    pub fn answer(
        &self,
        evaluator: &Evaluator,
        mut query: Query,
        arguments: &Arguments,
        paging: Paging,
    ) -> Result<(QueryResults<'static>, Option<Page>), Failure> {
        let is_own = self.parameters.iter().any(|parameter| parameter.name == "page");
        let asked = arguments
            .iter()
            .find(|(name, value)| name == "page" && !value.is_empty() && !is_own && paging != Paging::Never)
            .map(|(_, value)| value.as_str());
        let size = match (paging, asked) {
            (_, Some("all")) | (Paging::OnRequest | Paging::Never, None) => None,
            (Paging::Rows(size), _) => Some(size),
            _ => self.pagination,
        };
        let number = asked
            .filter(|&page| page != "all")
            .map_or(Some(1), |page| page.parse::<u32>().ok().filter(|&number| number > 0));
        let number = number.ok_or_else(|| {
            wrong(format!("the parameter page has to be a number from 1, or all, not {:?}", asked.unwrap_or_default()))
        })? as usize;
        let Some(size) = size.filter(|_| self.form != Form::Boolean) else {
            return if number > 1 {
                Err(wrong(format!("{} has no pages, so no page {number}", self.name)))
            } else {
                Ok((evaluator.evaluate(query)?, None))
            };
        };
        let (whole, start) = (take(algebra::root_mut(&mut query)), (number - 1).saturating_mul(size));
        if self.form == Form::Rows {
            *algebra::root_mut(&mut query) = algebra::slice(whole, start, size.saturating_add(1));
            let mut rows = evaluator.rows(query)?;
            let has_next = rows.rows.len() > size;
            rows.rows.truncate(size);
            return Ok((Arc::new(rows).solutions().into(), Some(Page { number, has_next })));
        }
        let beyond = Query::Ask {
            dataset: query.dataset().cloned(),
            pattern: algebra::slice(whole.clone(), start.saturating_add(size), 1),
            base_iri: None,
        };
        let has_next = matches!(evaluator.evaluate(beyond)?, QueryResults::Boolean(true));
        *algebra::root_mut(&mut query) = algebra::slice(whole, start, size);
        Ok((evaluator.evaluate(query)?, Some(Page { number, has_next })))
    }
}
