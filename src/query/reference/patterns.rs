//! The patterns that oxigraph matches otherwise than the standard says, in forms that it matches rightly.

use crate::failure::Failure;
use crate::sparql::algebra::{self, Variables};
use oxigraph::model::{NamedNode, NamedOrBlankNode};
use oxigraph::store::Store;
use spargebra::algebra::{AggregateExpression, GraphPattern, PropertyPathExpression, QueryDataset};
use spargebra::term::{GroundTerm, NamedNodePattern, TermPattern};
use std::mem::take;

pub fn mend(pattern: &mut GraphPattern, dataset: Option<&QueryDataset>, store: &Store) -> Result<(), Failure> {
    hide_neighbours(pattern, &Variables::new());
    algebra::rewrite(pattern, &mut count_only_variables);
    let merges_graphs = dataset.is_some_and(|dataset| dataset.default.len() > 1);
    if merges_graphs || algebra::contains(pattern, |node| matches!(node, GraphPattern::Path { .. })) {
        algebra::rewrite(pattern, &mut algebra::name_blank_nodes);
        algebra::rewrite(pattern, &mut mend_path);
    }
    if merges_graphs {
        match_each_triple_once(pattern);
    }
    if algebra::contains(pattern, needs_loop) {
        let graphs = match dataset.and_then(|dataset| dataset.named.clone()) {
            Some(listed) => listed.into_iter().map(NamedOrBlankNode::from).collect(),
            None => store.named_graphs().collect::<Result<Vec<_>, _>>()?,
        };
        algebra::rewrite(pattern, &mut |node| loop_over_graphs(node, &graphs));
    }
    Ok(())
}

/// Oxigraph may run a group on the rows of the patterns `beside` it, and an EXISTS in that group then sees their values.
fn hide_neighbours(node: &mut GraphPattern, beside: &Variables) {
    let mut tested = Variables::new();
    for expression in algebra::expressions_mut(node) {
        tested.extend(algebra::tested_mut(expression).into_iter().flat_map(|pattern| algebra::mentioned(pattern)));
    }
    let sees_neighbour = !tested.is_disjoint(beside) && !(&tested & beside).is_subset(&algebra::certain(node));
    let nothing = Variables::new();
    let beside = if sees_neighbour { &nothing } else { beside };
    match node {
        GraphPattern::Join { left, right } | GraphPattern::LeftJoin { left, right, .. } => {
            let (beside_left, beside_right) = (beside | &algebra::in_scope(right), beside | &algebra::in_scope(left));
            hide_neighbours(left, &beside_left);
            hide_neighbours(right, &beside_right);
        }
        // Its right side is meant to see the left one.
        GraphPattern::Lateral { left, .. } => hide_neighbours(left, beside),
        GraphPattern::Project { inner, .. } => hide_neighbours(inner, &nothing),
        _ => algebra::children_mut(node).into_iter().for_each(|child| hide_neighbours(child, beside)),
    }
    if sees_neighbour {
        let variables = algebra::in_scope(node);
        *node = algebra::project(take(node), variables);
    }
}

/// In COUNT(DISTINCT *), oxigraph tells solutions apart by their blank nodes too.
fn count_only_variables(node: &mut GraphPattern) {
    if let GraphPattern::Group { inner, aggregates, .. } = node
        && aggregates.iter().any(|(_, aggregate)| *aggregate == AggregateExpression::CountSolutions { distinct: true })
    {
        let variables = algebra::mentioned(inner);
        **inner = algebra::project(take(inner), variables);
    }
}

fn each_once(pattern: GraphPattern) -> GraphPattern {
    let variables = algebra::in_scope(&pattern);
    algebra::distinct(algebra::project(pattern, variables))
}

/// Oxigraph gives a negated set's pair once for each predicate, and no empty path from a term that the graph lacks.
fn mend_path(node: &mut GraphPattern) {
    let GraphPattern::Path { subject, path, object } = node else { return };
    if matches!(path, PropertyPathExpression::NegatedPropertySet(_)) {
        *node = each_once(take(node));
    } else if algebra::may_be_empty(path)
        && let Some(staying) = empty_path(subject, object)
    {
        *node = each_once(GraphPattern::Union { left: take(node).into(), right: staying.into() });
    }
}

/// The solution in which a path stays at a constant end, if it has one.
fn empty_path(subject: &TermPattern, object: &TermPattern) -> Option<GraphPattern> {
    match (subject, object) {
        (TermPattern::Variable(end), other) | (other, TermPattern::Variable(end)) => {
            let term = match other {
                TermPattern::NamedNode(iri) => GroundTerm::from(iri.clone()),
                TermPattern::Literal(literal) => GroundTerm::from(literal.clone()),
                _ => return None,
            };
            Some(GraphPattern::Values { variables: vec![end.clone()], bindings: vec![vec![Some(term)]] })
        }
        _ if subject == object => Some(GraphPattern::Values { variables: Vec::new(), bindings: vec![Vec::new()] }),
        _ => None,
    }
}

/// The default graph is the merge of those that FROM names, and oxigraph has a triple once for each that holds it.
fn match_each_triple_once(node: &mut GraphPattern) {
    match node {
        GraphPattern::Bgp { patterns } => {
            let triples =
                take(patterns).into_iter().map(|triple| each_once(GraphPattern::Bgp { patterns: vec![triple] }));
            *node = triples.fold(GraphPattern::default(), algebra::join);
        }
        GraphPattern::Graph { .. } | GraphPattern::Service { .. } => {}
        _ => {
            algebra::children_mut(node).into_iter().for_each(match_each_triple_once);
            algebra::expressions_mut(node).into_iter().flat_map(algebra::tested_mut).for_each(match_each_triple_once);
        }
    }
}

/// Oxigraph gives the graph's name to each triple pattern within. That is right only for plain joins of triples.
fn needs_loop(node: &GraphPattern) -> bool {
    let GraphPattern::Graph { name, inner } = node else { return false };
    let is_plain = |part: &GraphPattern| match part {
        GraphPattern::Bgp { patterns } => !patterns.is_empty(),
        GraphPattern::Filter { expr, .. } => algebra::tested_mut(&mut expr.clone()).is_empty(),
        other => matches!(other, GraphPattern::Join { .. } | GraphPattern::Union { .. }),
    };
    let reads_name = matches!(name, NamedNodePattern::Variable(name) if algebra::mentioned(inner).contains(name));
    reads_name || algebra::contains(inner, |part| !is_plain(part))
}

fn loop_over_graphs(node: &mut GraphPattern, graphs: &[NamedOrBlankNode]) {
    if !needs_loop(node) {
        return;
    }
    let GraphPattern::Graph { name, inner } = node else { return };
    let mut branches = Vec::new();
    for graph in graphs {
        let within = |iri: &NamedNode| GraphPattern::Graph { name: iri.clone().into(), inner: inner.clone() };
        match (&*name, graph) {
            (NamedNodePattern::NamedNode(wanted), _) if *graph == wanted.clone().into() => {
                branches.push(within(wanted))
            }
            (NamedNodePattern::NamedNode(_), _) => {}
            (NamedNodePattern::Variable(variable), NamedOrBlankNode::NamedNode(iri)) => {
                let named = GraphPattern::Values {
                    variables: vec![variable.clone()],
                    bindings: vec![vec![Some(iri.clone().into())]],
                };
                branches.push(algebra::join(within(iri), named));
            }
            // No query can name such a graph.
            (NamedNodePattern::Variable(_), NamedOrBlankNode::BlankNode(_)) => return,
        }
    }
    *node = union_of(branches);
}

/// Balanced, since there may be thousands.
fn union_of(mut branches: Vec<GraphPattern>) -> GraphPattern {
    if branches.len() < 2 {
        return branches.pop().unwrap_or(GraphPattern::Values { variables: Vec::new(), bindings: Vec::new() });
    }
    let later = branches.split_off(branches.len() / 2);
    GraphPattern::Union { left: union_of(branches).into(), right: union_of(later).into() }
}
