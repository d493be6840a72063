//! A saved query's answer as a template sees it: its first rows, or one page of a list that a visitor arranges.

use super::Visit;
use crate::failure::{Cause, Failure};
use crate::query::saved::{Arguments, Arrangement, Form, Page, Paging, SavedQuery};
use crate::query::{Excerpt, Window};
use crate::sparql::replay::Rows;
use crate::term;
use crate::vocab::xsd;
use oxigraph::model::{Term, Variable};
use serde_json::{Map, Value as Json, json};
use spargebra::Query;
use std::sync::Arc;

const USUAL_PAGE: usize = 100;

pub struct ListWish {
    /// Makes it a list. The page's arguments `ID`, `ID-sort` and `ID-filter` then say which rows are shown.
    pub id: Option<String>,
    pub size: Option<usize>,
    /// How many rows the list has before it is filtered, if that is known. Any further ones are left out.
    pub total: Option<usize>,
}

impl Visit {
    /// What the visitor can mend, and what went wrong elsewhere, comes back as `error`.
    pub(super) fn query(&self, name: &str, mut arguments: Arguments, wish: ListWish) -> Result<Json, Failure> {
        arguments.retain(|(_, value)| !value.is_empty());
        let earlier_warnings = self.evaluator.notes().warnings.len();
        let answer = match &wish.id {
            Some(id) => self.list(name, &arguments, id, &wish),
            None => self.first_rows(name, &arguments, wish.size),
        };
        let mut answer = or_error(answer)?;
        answer["name"] = json!(name);
        answer["id"] = json!(wish.id);
        answer["arguments"] = json!(arguments);
        answer["warnings"] = json!(self.evaluator.notes().warnings[earlier_warnings..]);
        Ok(answer)
    }

    fn first_rows(&self, name: &str, arguments: &Arguments, size: Option<usize>) -> Result<Json, Failure> {
        let (table, page) = self.page_of(name, arguments, size.map_or(Paging::Never, Paging::Rows))?;
        let mut answer = described(&table);
        answer["has_more"] = json!(page.is_some_and(|page| page.has_next));
        Ok(answer)
    }

    fn list(&self, name: &str, arguments: &Arguments, id: &str, wish: &ListWish) -> Result<Json, Failure> {
        let (saved, mut query) = self.bound(name, arguments)?;
        let (page, size) = self.page_wanted(id, wish.size.or(saved.pagination).unwrap_or(USUAL_PAGE))?;
        let start = (page - 1).saturating_mul(size);
        let arrangement = self.arrangement(id, &saved)?;
        if saved.form == Form::Rows {
            arrangement.apply(&mut query)?;
        }
        let known_total = wish.total.filter(|_| arrangement.filter.is_none());
        let Excerpt { table, total } = Window { start, size }.of_query(&self.evaluator, query, known_total)?;
        let mut answer = described(&table);
        answer["page"] = json!(page);
        answer["pages"] = json!(total.div_ceil(size));
        answer["start"] = json!(start);
        answer["total"] = json!(total);
        answer["sort"] = json!(arrangement.order.as_ref().map(Variable::as_str));
        answer["is_descending"] = json!(arrangement.is_descending);
        answer["filter"] = json!(arrangement.filter);
        answer["can_arrange"] = json!(saved.form == Form::Rows);
        answer["is_federated"] = json!(saved.is_federated);
        Ok(answer)
    }

    fn argument(&self, name: &str) -> Option<&str> {
        let (_, value) = self.request.arguments.iter().find(|(given, _)| given == name)?;
        Some(value.trim()).filter(|value| !value.is_empty())
    }

    /// Its number and its size.
    fn page_wanted(&self, id: &str, size: usize) -> Result<(usize, usize), Failure> {
        match self.argument(id) {
            None => Ok((1, size)),
            Some("all") => Ok((1, u32::MAX as usize)),
            Some(page) => match page.parse::<u32>() {
                Ok(number @ 1..) => Ok((number as usize, size)),
                _ => Err(Cause::Usage.because(format!("a page is a number from 1, or all, not {page:?}"))),
            },
        }
    }

    /// A minus before the column's name turns the order round.
    fn arrangement(&self, id: &str, saved: &SavedQuery) -> Result<Arrangement, Failure> {
        let filter = self.argument(&format!("{id}-filter")).map(str::to_owned);
        let Some(sort) = self.argument(&format!("{id}-sort")) else {
            return Ok(Arrangement { filter, ..Arrangement::default() });
        };
        let column = sort.trim_start_matches('-');
        if !saved.columns.iter().any(|known| known == column) {
            return Err(Cause::Usage.because(format!("this list has no column {column:?} to sort by")));
        }
        Ok(Arrangement { order: Some(Variable::new_unchecked(column)), is_descending: column != sort, filter })
    }

    pub(super) fn bound(&self, name: &str, arguments: &Arguments) -> Result<(Arc<SavedQuery>, Query), Failure> {
        let saved = self.site.catalogue.get(name)?;
        if saved.is_federated && !self.request.submitted {
            return Err(
                Cause::NotAllowed.because("this query calls another endpoint, so it runs only when its form is sent")
            );
        }
        let query = saved.bound(&self.evaluator, self.base(), arguments)?;
        Ok((saved, query))
    }

    /// Any form of answer as rows.
    pub(super) fn page_of(
        &self,
        name: &str,
        arguments: &Arguments,
        paging: Paging,
    ) -> Result<(Rows, Option<Page>), Failure> {
        let (saved, query) = self.bound(name, arguments)?;
        let (results, page) = saved.answer(&self.evaluator, query, arguments, paging)?;
        Ok((Window::WHOLE.of_results(results)?.table, page))
    }
}

pub fn or_error(answer: Result<Json, Failure>) -> Result<Json, Failure> {
    match answer {
        Err(Failure { cause, message }) if cause != Cause::Internal => {
            Ok(json!({ "error": message, "status": cause.http_status(), "rows": [] }))
        }
        other => other,
    }
}

pub fn described(table: &Rows) -> Json {
    let columns: Vec<_> = table.variables.iter().map(Variable::as_str).collect();
    let mut answer = json!({ "columns": columns });
    answer["rows"] = plain_rows(table).into_iter().map(Json::Object).collect();
    answer
}

/// Each row has plain values under its bound columns, and under `_iris` the columns that hold IRIs.
pub fn plain_rows(table: &Rows) -> Vec<Map<String, Json>> {
    let mut rows = Vec::new();
    for cells in &table.rows {
        let mut row = Map::new();
        let mut iris = Vec::new();
        for (variable, cell) in table.variables.iter().zip(cells) {
            let Some(value) = cell else { continue };
            row.insert(variable.as_str().into(), plain(value));
            iris.extend(value.is_named_node().then_some(variable.as_str()));
        }
        row.insert("_iris".into(), json!(iris));
        rows.push(row);
    }
    rows
}

fn plain(value: &Term) -> Json {
    match value {
        Term::Literal(literal) if literal.datatype() == xsd::BOOLEAN => json!(literal.value() == "true"),
        _ => term::number(value)
            .and_then(|_| term::text(value).parse().ok())
            .map_or_else(|| json!(term::text(value)), Json::Number),
    }
}
