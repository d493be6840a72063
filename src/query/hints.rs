//! Likely reasons for an answer that is right by the standard, and empty.

use super::Evaluator;
use crate::failure::suggestion;
use crate::index::{Cursor, GraphView};
use crate::sparql::algebra;
use crate::term;
use crate::vocab::{abbreviate, dblp, dcterms, xsd};
use spargebra::Query;
use spargebra::algebra::{Expression, GraphPattern};
use spargebra::term::{NamedNodePattern, TriplePattern};
use std::collections::BTreeSet;

pub fn hints(evaluator: &Evaluator, query: &Query) -> Vec<String> {
    let pattern = algebra::root(query);
    let looks_elsewhere =
        algebra::contains(pattern, |part| matches!(part, GraphPattern::Service { .. } | GraphPattern::Graph { .. }));
    let mut hints = year_comparisons(pattern);
    if !looks_elsewhere && query.dataset().is_none() {
        hints.extend(absent_predicates(evaluator, pattern));
    }
    hints.into_iter().take(5).collect()
}

fn year_comparisons(pattern: &GraphPattern) -> BTreeSet<String> {
    let is_year = |variable| {
        algebra::triple_patterns(pattern).into_iter().any(|triple| {
            let predicates = [dblp::YEAR_OF_PUBLICATION, dblp::YEAR_OF_EVENT, dcterms::ISSUED];
            algebra::is_variable(&triple.object, variable)
                && predicates.iter().any(|year| triple.predicate == year.into_owned().into())
        })
    };
    let mut hints = BTreeSet::new();
    let mut inspect = |expression| {
        use Expression::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, Literal, Variable};
        let (Equal(a, b) | Greater(a, b) | GreaterOrEqual(a, b) | Less(a, b) | LessOrEqual(a, b)) =
            expression as &Expression
        else {
            return;
        };
        if let (Variable(year), Literal(value)) | (Literal(value), Variable(year)) = (&**a, &**b)
            && value.datatype() != xsd::G_YEAR
            && is_year(year)
        {
            let text = value.value();
            hints.insert(format!("{year} is an xsd:gYear, which no number or string compares with; write \"{text}\"^^xsd:gYear, or use op:year, an integer"));
        }
    };
    algebra::visit(pattern, &mut |node| {
        algebra::expressions(node).into_iter().for_each(|found| algebra::visit_expression(found, &mut inspect))
    });
    hints
}

/// The triple patterns without which there is no solution.
fn required(pattern: &GraphPattern) -> Vec<&TriplePattern> {
    match pattern {
        GraphPattern::Bgp { patterns } => patterns.iter().collect(),
        GraphPattern::LeftJoin { left, .. } | GraphPattern::Minus { left, .. } => required(left),
        GraphPattern::Union { .. } => Vec::new(),
        other => algebra::children(other).into_iter().flat_map(required).collect(),
    }
}

fn absent_predicates(evaluator: &Evaluator, pattern: &GraphPattern) -> Vec<String> {
    let Some(index) = evaluator.index() else { return Vec::new() };
    let graph = GraphView::default_graph(index.clone());
    let spell = |iri: &str| abbreviate(iri).unwrap_or_else(|| format!("<{iri}>"));
    let used = required(pattern).into_iter().filter_map(|triple| match &triple.predicate {
        NamedNodePattern::NamedNode(predicate) => Some(predicate),
        NamedNodePattern::Variable(_) => None,
    });
    let is_held = |id| graph.size(id) > 0;
    let hint = |absent: &oxigraph::model::NamedNode| {
        let held = graph
            .predicates()
            .into_iter()
            .filter(|&id| is_held(id))
            .filter_map(|id| index.term(id, &mut Cursor::default()));
        let held: Vec<_> = held.map(|predicate| spell(&term::text(&predicate))).collect();
        let name = spell(absent.as_str());
        let alike = held.iter().map(String::as_str).filter(|other| strsim::levenshtein(&name, other) <= 3);
        format!("the store has no triple with the predicate {name}{}", suggestion(&name, alike))
    };
    used.filter(|predicate| !index.id(predicate.as_ref().into()).is_some_and(is_held)).take(5).map(hint).collect()
}
