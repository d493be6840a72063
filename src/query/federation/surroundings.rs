//! What the rest of a query asks of a solution for it to matter.

use crate::sparql::algebra::{self, Variables};
use crate::sparql::replay::is_remote;
use oxigraph::model::Variable;
use spargebra::algebra::{Expression, GraphPattern};
use spargebra::term::NamedNodePattern;

#[derive(Clone, Default)]
pub struct Surroundings {
    /// To be joined.
    patterns: Vec<GraphPattern>,
    /// Each applies once the patterns are certain to bind all its variables.
    conditions: Vec<Expression>,
    graph: Option<NamedNodePattern>,
    /// Within EXISTS or LATERAL, where a pattern may use variables from outside.
    pub is_correlated: bool,
}

impl Surroundings {
    /// Whether a pattern here has the same solutions when taken out of the query.
    pub fn stands_alone(&self) -> bool {
        !self.is_correlated && self.graph.is_none()
    }

    pub fn correlated(self) -> Self {
        Self { is_correlated: true, ..self }
    }

    pub fn within_graph(&self, name: &NamedNodePattern) -> Self {
        Self { graph: Some(name.clone()), ..self.clone() }
    }

    pub fn add(&mut self, pattern: &GraphPattern) {
        let is_plain = matches!(
            pattern,
            GraphPattern::Bgp { .. }
                | GraphPattern::Path { .. }
                | GraphPattern::Values { .. }
                | GraphPattern::Service { .. }
        );
        if is_plain || !self.is_correlated {
            let in_graph = |name| GraphPattern::Graph { name, inner: pattern.clone().into() };
            self.patterns.push(self.graph.clone().map_or_else(|| pattern.clone(), in_graph));
        }
    }

    /// With the conditions of a filter over `inner` that see nothing but its certain variables.
    pub fn filtered(&self, filter: &Expression, inner: &GraphPattern) -> Self {
        let certain = algebra::certain(inner);
        let is_usable = |condition: &&Expression| {
            self.stands_alone() && is_local(condition) && algebra::used_by(condition).is_subset(&certain)
        };
        let mut context = self.clone();
        context.conditions.extend(algebra::conjuncts(filter).into_iter().filter(is_usable).cloned());
        context
    }

    /// As a place sees it that shares only these variables with it.
    pub fn seen_through(&self, visible: &Variables) -> Self {
        let patterns = self.components().into_iter().filter_map(|pattern| {
            let shared = &algebra::in_scope(&pattern) & visible;
            (!shared.is_empty()).then(|| algebra::distinct(algebra::project(pattern, shared)))
        });
        let conditions = self.conditions.iter().filter(|condition| algebra::used_by(condition).is_subset(visible));
        Self { patterns: patterns.collect(), conditions: conditions.cloned().collect(), ..self.clone() }
    }

    pub fn variables(&self) -> Variables {
        self.patterns.iter().flat_map(algebra::in_scope).collect()
    }

    /// The joins of those patterns that share variables, so that no product has to be built.
    fn components(&self) -> Vec<GraphPattern> {
        let mut components: Vec<GraphPattern> = Vec::new();
        for pattern in &self.patterns {
            let variables = algebra::in_scope(pattern);
            let (apart, joined): (Vec<_>, Vec<_>) =
                components.into_iter().partition(|other| algebra::in_scope(other).is_disjoint(&variables));
            components = apart;
            components.push(joined.into_iter().rfold(pattern.clone(), |right, left| algebra::join(left, right)));
        }
        let filtered = |pattern: GraphPattern| {
            let certain = algebra::certain(&pattern);
            let conditions = self.conditions.iter().filter(|condition| algebra::used_by(condition).is_subset(&certain));
            conditions
                .fold(pattern, |inner, condition| GraphPattern::Filter { expr: condition.clone(), inner: inner.into() })
        };
        components.into_iter().map(filtered).collect()
    }

    /// Patterns whose solutions bound some of `wanted`, and the endpoint's `address` if that is a variable.
    pub fn candidates(&self, wanted: &Variables, address: Option<&Variable>) -> Vec<(Variables, GraphPattern)> {
        let shared = |pattern: &GraphPattern| -> Variables {
            algebra::in_scope(pattern)
                .into_iter()
                .filter(|variable| wanted.contains(variable) || Some(variable) == address)
                .collect()
        };
        let mut useful: Vec<_> = self.components().into_iter().filter(|pattern| !shared(pattern).is_empty()).collect();
        if let Some(address) = address {
            let Some(at) = useful.iter().position(|pattern| shared(pattern).contains(address)) else {
                return Vec::new();
            };
            let addresses = useful.swap_remove(at);
            // Endpoints that are listed apart from the data are each asked about all of it.
            let data = useful.pop().filter(|_| shared(&addresses).len() == 1);
            useful = vec![data.into_iter().fold(addresses, algebra::join)];
        }
        useful.into_iter().map(|pattern| (shared(&pattern), pattern)).collect()
    }
}

/// Whether a filter can be evaluated early, on the local side alone.
fn is_local(condition: &Expression) -> bool {
    let mut tests_pattern = false;
    algebra::visit_expression(condition, &mut |part| {
        tests_pattern |= matches!(part, Expression::Exists(tested) if algebra::contains(tested, is_remote))
    });
    !tests_pattern && !algebra::is_volatile(condition)
}
