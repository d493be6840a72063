//! An answer as a visitor's list: filtered, in the order of a column, and counted.

use crate::failure::{Cause, Failure};
use crate::query::{Evaluator, parse_query};
use crate::sparql::algebra;
use crate::sparql::replay::Rows;
use crate::term;
use oxigraph::model::{Literal, Variable};
use spargebra::Query;
use spargebra::algebra::{AggregateExpression, Expression, GraphPattern, OrderExpression};
use std::mem::take;

const MOST_WORDS: usize = 40;

#[derive(Clone, Debug, Default)]
pub struct Arrangement {
    /// A column of the query. The query's own order decides among equals.
    pub order: Option<Variable>,
    pub is_descending: bool,
    /// Words that a row's texts have, or the start of them.
    pub filter: Option<String>,
}

/// A SELECT without its last steps, so that others can come between.
struct Parts {
    rows: GraphPattern,
    keys: Vec<OrderExpression>,
    columns: Vec<Variable>,
    is_distinct: bool,
}

impl Parts {
    fn of(pattern: GraphPattern) -> Self {
        let columns = algebra::columns(&pattern);
        match pattern {
            GraphPattern::Distinct { inner } => Self { is_distinct: true, ..Self::of(*inner) },
            GraphPattern::Project { inner, .. } => match *inner {
                GraphPattern::OrderBy { inner, expression } => {
                    Self { rows: *inner, keys: expression, columns, is_distinct: false }
                }
                rows => Self { rows, keys: Vec::new(), columns, is_distinct: false },
            },
            // Its own LIMIT says which rows there are, so it stays whole.
            GraphPattern::Slice { ref inner, .. } => {
                Self { keys: Self::of((**inner).clone()).keys, rows: pattern, columns, is_distinct: false }
            }
            rows => Self { rows, keys: Vec::new(), columns, is_distinct: false },
        }
    }

    /// Folding every row takes most of a sort's time, so a query may bind `?titleKey` beside its column `?title`.
    fn folded(&self, column: &Variable) -> Option<Variable> {
        let key = Variable::new_unchecked(format!("{}Key", column.as_str()));
        (!self.columns.contains(&key) && algebra::in_scope(&self.rows).contains(&key)).then_some(key)
    }

    /// Each word may be in another cell. All IRIs have `org` or `doi`, so they count only for what looks like part of one.
    fn has_words(&self, words: &str) -> Result<Expression, Failure> {
        let mut conditions = Vec::new();
        for word in words.split_whitespace() {
            let is_of_iri = word.contains(|c: char| c == '/' || c.is_ascii_digit());
            let word = Literal::from(word);
            let mut in_any = vec!["false".to_owned()];
            for cell in &self.columns {
                let known = self.folded(cell).map(|key| format!("{key}, ")).unwrap_or_default();
                in_any
                    .push(format!("(isLiteral({cell}) && op:hasWords(COALESCE({known}op:fold(STR({cell}))), {word}))"));
                if is_of_iri {
                    in_any.push(format!("(isIRI({cell}) && CONTAINS(LCASE(STR({cell})), LCASE({word})))"));
                }
            }
            conditions.push(format!("({})", in_any.join(" || ")));
        }
        if conditions.len() > MOST_WORDS {
            return Err(Cause::Usage.because(format!("a filter has at most {MOST_WORDS} words")));
        }
        expression(&conditions.join(" && "))
    }

    fn joined(self) -> GraphPattern {
        let Self { mut rows, keys, columns, is_distinct } = self;
        if !keys.is_empty() {
            rows = GraphPattern::OrderBy { inner: rows.into(), expression: keys };
        }
        let rows = algebra::project(rows, columns);
        if is_distinct { algebra::distinct(rows) } else { rows }
    }
}

impl Arrangement {
    pub fn apply(&self, select: &mut Query) -> Result<(), Failure> {
        if self.order.is_none() && self.filter.is_none() {
            return Ok(());
        }
        let mut parts = Parts::of(take(algebra::root_mut(select)));
        if let Some(words) = &self.filter {
            parts.rows = GraphPattern::Filter { expr: parts.has_words(words)?, inner: parts.rows.into() };
        }
        if let Some(column) = &self.order {
            // SPARQL puts empty cells first, and small letters after all capitals.
            let is_empty = expression(&format!("!BOUND({column})"))?;
            let is_text = format!("isLiteral({column}) && DATATYPE({column}) IN (xsd:string, rdf:langString)");
            let key = match parts.folded(column) {
                Some(key) => key.into(),
                None => expression(&format!("IF({is_text}, op:fold({column}), {column})"))?,
            };
            let key = if self.is_descending { OrderExpression::Desc(key) } else { OrderExpression::Asc(key) };
            parts.keys.splice(0..0, [OrderExpression::Asc(is_empty), key]);
            // Ties in no order could come on two pages.
            parts.keys.extend(parts.columns.iter().map(|column| OrderExpression::Asc(column.clone().into())));
        }
        *algebra::root_mut(select) = parts.joined();
        Ok(())
    }
}

fn expression(text: &str) -> Result<Expression, Failure> {
    let query = parse_query(&format!("ASK {{ FILTER({text}) }}"), None)?;
    let mut found = Literal::from(true).into();
    algebra::visit(algebra::root(&query), &mut |node| {
        if let GraphPattern::Filter { expr, .. } = node {
            found = expr.clone();
        }
    });
    Ok(found)
}

/// How many rows a SELECT has.
pub fn count_rows(evaluator: &Evaluator, mut select: Query) -> Result<usize, Failure> {
    let unordered = Parts { keys: Vec::new(), ..Parts::of(take(algebra::root_mut(&mut select))) }.joined();
    let count = algebra::fresh_variable();
    let aggregates = vec![(count.clone(), AggregateExpression::CountSolutions { distinct: false })];
    let counted = GraphPattern::Group { inner: unordered.into(), variables: Vec::new(), aggregates };
    *algebra::root_mut(&mut select) = algebra::project(counted, [count]);
    let Rows { rows, .. } = evaluator.rows(select)?;
    Ok(rows.concat().pop().flatten().and_then(|count| term::number(&count)).unwrap_or_default() as usize)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::query::{collect, reference_evaluator};
    use oxigraph::store::Store;

    const ROWS: &str = r#"{ VALUES (?id ?name ?n) {
        (<urn:org:1> "Zed Test" 10) (<urn:org:2> "de Test" 9) (<urn:org:3> UNDEF 100) (<urn:org:4> "Åse Org" 9) } }"#;

    fn ids(modifiers: &str, order: Option<&str>, is_descending: bool, filter: Option<&str>) -> String {
        let mut query = parse_query(&format!("SELECT ?id ?name ?n {ROWS} {modifiers}"), None).unwrap();
        let order = order.map(Variable::new_unchecked);
        Arrangement { order, is_descending, filter: filter.map(Into::into) }.apply(&mut query).unwrap();
        let store = Store::new().unwrap();
        let evaluator = reference_evaluator(&mut query, &store).unwrap();
        let rows = collect(evaluator.for_query(query).on_store(&store).execute().unwrap()).unwrap().rows;
        rows.iter().map(|row| term::text(row[0].as_ref().unwrap()).replace("urn:org:", "")).collect()
    }

    #[test]
    fn names_sort_as_in_a_directory_and_numbers_by_value_with_empty_cells_last() {
        assert_eq!(ids("", Some("name"), false, None), "4213");
        assert_eq!(ids("", Some("name"), true, None), "1243");
        assert_eq!(ids("ORDER BY DESC(?id)", Some("n"), false, None), "4213");
    }

    #[test]
    fn a_filter_keeps_the_order_and_looks_at_iris_only_for_a_part_of_one() {
        assert_eq!(ids("ORDER BY DESC(?id)", None, false, Some("TES")), "21");
        assert_eq!(ids("", None, false, Some("org")), "4");
        assert_eq!(ids("", None, false, Some("org:3")), "3");
        assert_eq!(ids("", None, false, Some("9 \"ase")), "4");
    }

    #[test]
    fn a_limit_of_the_query_comes_first() {
        assert_eq!(ids("ORDER BY DESC(?n) LIMIT 2", Some("name"), false, None), "13");
        assert_eq!(ids("ORDER BY DESC(?n) LIMIT 2", None, false, Some("test")), "1");
    }
}
