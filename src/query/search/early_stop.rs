//! The first rows by score, without turning every hit into a row.
//!
//! Each row comes from one hit and has its score. So if the best hits, with all their ties, already fill the LIMIT, the
//! others could only add rows after it.

use super::add_hits;
use super::pattern::take_searches;
use crate::failure::Failure;
use crate::query::{Evaluator, collect};
use crate::sparql::algebra;
use crate::sparql::replay::{Replays, Rows};
use crate::vocab::text;
use oxigraph::model::Variable;
use spargebra::Query;
use spargebra::algebra::{Expression, GraphPattern, OrderExpression};

/// How many hits are tried for each wanted row, since other patterns may drop some.
const HITS_PER_ROW: [usize; 2] = [1, 200];

/// `None` if the query has another shape, or needs all hits.
pub fn best_rows(evaluator: &Evaluator, query: &Query) -> Result<Option<Rows>, Failure> {
    let Query::Select { pattern: pattern @ GraphPattern::Slice { length: Some(length), .. }, .. } = query else {
        return Ok(None);
    };
    let Some(skipped) = rows_skipped(pattern).filter(|_| has_one_ranking(pattern)) else { return Ok(None) };
    for factor in HITS_PER_ROW {
        let mut query = query.clone();
        let mut replays = Replays::default();
        let depth = skipped.saturating_add(*length).saturating_mul(factor);
        let is_cut = add_hits(evaluator, algebra::root_mut(&mut query), &mut replays, Some(depth))?;
        let rows = collect(evaluator.evaluate_locally(query, &replays)?)?;
        if !is_cut || rows.rows.len() == *length {
            return Ok(Some(rows));
        }
    }
    Ok(None)
}

fn has_one_ranking(pattern: &GraphPattern) -> bool {
    let triples = algebra::triple_patterns(pattern).into_iter();
    triples.filter(|triple| algebra::has_predicate(triple, text::QUERY)).count() == 1
        && !algebra::contains(pattern, |node| matches!(node, GraphPattern::Service { .. }))
}

/// The sum of the offsets, if the rows are ordered first by a search's score.
fn rows_skipped(pattern: &GraphPattern) -> Option<usize> {
    match pattern {
        GraphPattern::Slice { inner, start, .. } => Some(rows_skipped(inner)?.saturating_add(*start)),
        GraphPattern::Project { inner, .. } | GraphPattern::Distinct { inner } => rows_skipped(inner),
        GraphPattern::OrderBy { inner, expression } => match expression.first()? {
            OrderExpression::Desc(Expression::Variable(score)) => follows_hits(inner, score).then_some(0),
            _ => None,
        },
        _ => None,
    }
}

/// Whether each solution extends one hit, whatever the other hits are.
fn follows_hits(pattern: &GraphPattern, score: &Variable) -> bool {
    match pattern {
        GraphPattern::Bgp { patterns } => {
            let searches = take_searches(&mut patterns.clone()).unwrap_or_default();
            searches.iter().any(|search| {
                search.score.as_ref() == Some(score) && matches!(search.words, spargebra::term::TermPattern::Literal(_))
            })
        }
        GraphPattern::Join { left, right } => follows_hits(left, score) || follows_hits(right, score),
        GraphPattern::LeftJoin { left: inner, .. }
        | GraphPattern::Minus { left: inner, .. }
        | GraphPattern::Filter { inner, .. }
        | GraphPattern::Extend { inner, .. } => follows_hits(inner, score),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::query::parse_query;

    #[test]
    fn only_rows_in_the_order_of_their_hits_stop_early() {
        let search = "(?w ?s) text:query 'a'";
        for (body, order, expected) in [
            (format!("{search} OPTIONAL {{ ?w op:year ?y }} FILTER(?y > 1)"), "DESC(?s) ?w", Some(5)),
            (search.to_owned(), "?s", None),
            (search.to_owned(), "?w DESC(?s)", None),
            (format!("?w op:year ?y OPTIONAL {{ {search} }}"), "DESC(?s)", None),
            (format!("{{ {search} }} UNION {{ ?w op:fwci ?s }}"), "DESC(?s)", None),
            (format!("{{ SELECT (SUM(?s) AS ?t) {{ {search} }} }} BIND(?t AS ?s)"), "DESC(?s)", None),
        ] {
            let query = parse_query(&format!("SELECT * {{ {body} }} ORDER BY {order} OFFSET 5 LIMIT 2"), None).unwrap();
            assert_eq!(rows_skipped(algebra::root(&query)), expected, "{body} {order}");
        }
    }
}
