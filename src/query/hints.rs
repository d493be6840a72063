//! Likely reasons for an answer that is right by the standard, and empty.

use super::Evaluator;
use super::selection::is_selecting;
use crate::failure::suggestion;
use crate::index::{Cursor, Direction, GraphView, TermId};
use crate::sparql::algebra;
use crate::term;
use crate::vocab::{abbreviate, dblp, dcterms, op, owl, rdf, text, xsd};
use oxigraph::model::{Literal, NamedNode, NamedNodeRef, Variable};
use spargebra::Query;
use spargebra::algebra::{Expression, Function, GraphPattern};
use spargebra::term::{GroundTerm, NamedNodePattern, TermPattern, TriplePattern};
use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::fmt::Display;

const FUNDER_DOIS: &str = "https://doi.org/10.13039/";
const MOST_HINTS: usize = 5;
const YEARS: [NamedNodeRef<'static>; 3] = [dblp::YEAR_OF_PUBLICATION, dblp::YEAR_OF_EVENT, dcterms::ISSUED];

pub fn hints(evaluator: &Evaluator, query: &Query) -> Vec<String> {
    let pattern = algebra::root(query);
    let mut hints = year_slips(pattern);
    if !looks_elsewhere(query) {
        hints.extend(absent_terms(evaluator, pattern));
    }
    hints.into_iter().take(MOST_HINTS).collect()
}

/// A year of dblp's is an xsd:gYear, which neither equals a number nor casts to one.
fn year_slips(pattern: &GraphPattern) -> BTreeSet<String> {
    let mut hints = BTreeSet::new();
    let mut years = Vec::new();
    for triple in algebra::triple_patterns(pattern) {
        let NamedNodePattern::NamedNode(predicate) = &triple.predicate else { continue };
        match &triple.object {
            TermPattern::Literal(value) if *predicate == op::YEAR && term::number(&value.clone().into()).is_none() => {
                hints.insert(format!("op:year is an integer, so write {} without quotation marks", value.value()));
            }
            _ if !YEARS.contains(&predicate.as_ref()) => {}
            TermPattern::Variable(year) => years.push(year),
            TermPattern::Literal(value) => hints.extend(mismatch(&spell(predicate.as_str()), [value])),
            _ => {}
        }
    }
    algebra::visit(pattern, &mut |node| {
        if let GraphPattern::Values { variables, bindings } = node {
            for (at, year) in variables.iter().enumerate().filter(|(_, variable)| years.contains(variable)) {
                let values = bindings
                    .iter()
                    .filter_map(|row| if let Some(GroundTerm::Literal(value)) = &row[at] { Some(value) } else { None });
                hints.extend(mismatch(year, values));
            }
        }
        for expression in algebra::expressions(node) {
            algebra::visit_expression(expression, &mut |part| hints.extend(slip_in(part, &years)));
        }
    });
    hints
}

fn slip_in(expression: &Expression, years: &[&Variable]) -> Option<String> {
    use Expression::{Equal, FunctionCall, Greater, GreaterOrEqual, In, Less, LessOrEqual};
    let operands = algebra::operands(expression);
    let year = operands.iter().find_map(|operand| match operand {
        Expression::Variable(name) if years.contains(&name) => Some(name),
        _ => None,
    })?;
    match expression {
        Equal(..) | Greater(..) | GreaterOrEqual(..) | Less(..) | LessOrEqual(..) | In(..) => mismatch(
            year,
            operands
                .iter()
                .filter_map(|operand| if let Expression::Literal(value) = operand { Some(value) } else { None }),
        ),
        FunctionCall(Function::Custom(cast), _)
            if [xsd::INTEGER, xsd::INT, xsd::DECIMAL, xsd::DOUBLE].contains(&cast.as_ref()) =>
        {
            Some(format!(
                "{year} is an xsd:gYear, which cannot be cast to a number; write YEAR({year}), or use op:year, an integer"
            ))
        }
        _ => None,
    }
}

fn mismatch<'v>(year: &impl Display, values: impl IntoIterator<Item = &'v Literal>) -> Option<String> {
    let is_date = |value: &Literal| [xsd::G_YEAR, xsd::G_YEAR_MONTH, xsd::DATE].contains(&value.datatype());
    let text = values.into_iter().find(|value| !is_date(value))?.value();
    Some(format!(
        "{year} is an xsd:gYear, which no number or string compares with; write {text:?}^^xsd:gYear, or use op:year, an integer"
    ))
}

fn spell(iri: &str) -> String {
    abbreviate(iri).unwrap_or_else(|| format!("<{iri}>"))
}

/// The triple patterns without which there is no solution.
fn required(pattern: &GraphPattern) -> Vec<&TriplePattern> {
    match pattern {
        GraphPattern::Bgp { patterns } => patterns.iter().filter(|triple| is_stored(triple)).collect(),
        GraphPattern::LeftJoin { left, .. } | GraphPattern::Minus { left, .. } => required(left),
        GraphPattern::Union { .. } => Vec::new(),
        other => algebra::children(other).into_iter().flat_map(required).collect(),
    }
}

/// Not one that a search or a selection stands for.
fn is_stored(triple: &TriplePattern) -> bool {
    let of_search = [text::QUERY, op::MATCH, rdf::FIRST, rdf::REST];
    !of_search.into_iter().any(|predicate| algebra::has_predicate(triple, predicate)) && !is_selecting(triple)
}

/// For any answer, since one that lacks a funder's works may still have other rows.
pub fn renamings(evaluator: &Evaluator, query: &Query) -> Vec<String> {
    let pattern = algebra::root(query);
    if looks_elsewhere(query) {
        Vec::new()
    } else {
        renamed_things(evaluator, pattern).into_iter().take(MOST_HINTS).collect()
    }
}

fn looks_elsewhere(query: &Query) -> bool {
    let is_elsewhere = |part: &GraphPattern| matches!(part, GraphPattern::Service { .. } | GraphPattern::Graph { .. });
    query.dataset().is_some() || algebra::contains(algebra::root(query), is_elsewhere)
}

/// The funder DOIs in the pattern that stand for a ROR id.
fn renamed_things(evaluator: &Evaluator, pattern: &GraphPattern) -> BTreeSet<String> {
    let mut named = BTreeSet::new();
    for triple in algebra::triple_patterns(pattern)
        .into_iter()
        .filter(|triple| triple.predicate != owl::SAME_AS.into_owned().into())
    {
        for place in [&triple.subject, &triple.object] {
            if let TermPattern::NamedNode(iri) = place {
                named.insert(iri.clone());
            }
        }
    }
    algebra::visit(pattern, &mut |node| {
        if let GraphPattern::Values { bindings, .. } = node {
            for value in bindings.iter().flatten().flatten() {
                if let GroundTerm::NamedNode(iri) = value
                    && iri.as_str().starts_with(FUNDER_DOIS)
                {
                    named.insert(iri.clone());
                }
            }
        }
        for expression in algebra::expressions(node) {
            algebra::visit_expression(expression, &mut |part| {
                if let Expression::NamedNode(iri) = part {
                    named.insert(iri.clone());
                }
            });
        }
    });
    named.retain(|iri| iri.as_str().starts_with(FUNDER_DOIS));
    let Some(index) = (!named.is_empty()).then(|| evaluator.index()).flatten() else { return BTreeSet::new() };
    let head_of = |iri: &NamedNode| {
        let same = index.pairs(index.id(owl::SAME_AS.into())?, Direction::Backward);
        let head = same.values(index.id(iri.as_ref().into())?).iter().next()?;
        Some(format!(
            "the funder {iri} is {} in this store, and owl:sameAs ties the two",
            index.term(head, &mut Cursor::default())?
        ))
    };
    named.iter().filter_map(head_of).collect()
}

/// The predicates and classes that the pattern needs, and that the store does not use.
fn absent_terms(evaluator: &Evaluator, pattern: &GraphPattern) -> Vec<String> {
    let Some(index) = evaluator.index() else { return Vec::new() };
    let graph = GraphView::default_graph(index.clone());
    let mut predicates = graph.predicates();
    predicates.retain(|&id| graph.size(id) > 0);
    let classes = LazyCell::new(|| {
        let mut classes = Vec::new();
        if let Some(is_a) = index.id(rdf::TYPE.into()) {
            graph.relation(is_a, Direction::Backward).for_each(|class, _| classes.push(class));
        }
        classes
    });
    let lack = |what: &str, iri: &NamedNode, held: &[TermId]| {
        if index.id(iri.as_ref().into()).is_some_and(|id| held.contains(&id)) {
            return None;
        }
        let name = spell(iri.as_str());
        let mut cursor = Cursor::default();
        let held: Vec<_> =
            held.iter().filter_map(|&id| Some(spell(&term::text(&index.term(id, &mut cursor)?)))).collect();
        let alike = held.iter().map(String::as_str).filter(|other| strsim::levenshtein(&name, other) <= 3);
        Some(format!("the store has {what} {name}{}", suggestion(&name, alike)))
    };
    let hint = |triple: &TriplePattern| match (&triple.predicate, &triple.object) {
        (NamedNodePattern::NamedNode(is_a), TermPattern::NamedNode(class)) if *is_a == rdf::TYPE => {
            lack("nothing of the class", class, &classes)
        }
        (NamedNodePattern::NamedNode(predicate), _) => lack("no triple with the predicate", predicate, &predicates),
        (NamedNodePattern::Variable(_), _) => None,
    };
    required(pattern).into_iter().filter_map(hint).take(MOST_HINTS).collect()
}
