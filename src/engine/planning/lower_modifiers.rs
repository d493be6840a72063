//! From GROUP BY, ORDER BY, DISTINCT and DESCRIBE to nodes.

use super::lower::Lowering;
use super::node::{Aggregate, Grouping, Node, NodeKind, SortKey};
use crate::engine::expression::Expression as Compiled;
use crate::engine::variables::{Var, Vars};
use crate::engine::{Flow, Halt};
use crate::sparql::algebra;
use oxigraph::model::Variable;
use spargebra::algebra::{AggregateExpression, AggregateFunction, Expression, Function, GraphPattern, OrderExpression};

impl Lowering<'_> {
    /// The variable that holds an expression's value, which `node` is extended with unless it is one already.
    fn computed(&mut self, node: &mut Node, expression: &Expression) -> Flow<Var> {
        if let Expression::Variable(variable) = expression {
            return self.variable(variable);
        }
        let var = self.fresh()?;
        *node = self.extend(node.take(), var, expression)?;
        Ok(var)
    }

    pub(super) fn order(&mut self, inner: &GraphPattern, expressions: &[OrderExpression]) -> Flow<Node> {
        let mut node = self.pattern(inner)?;
        let mut keys = Vec::new();
        for key in expressions {
            let (OrderExpression::Asc(expression) | OrderExpression::Desc(expression)) = key;
            let var = if matches!(expression, Expression::FunctionCall(Function::Rand, _)) {
                let lot = self.fresh()?;
                node = node.wrapped(|inner| NodeKind::Extend(inner, lot, Box::new(Compiled::lot().into())));
                lot
            } else {
                self.computed(&mut node, expression)?
            };
            keys.push(SortKey { var, descending: matches!(key, OrderExpression::Desc(_)) });
        }
        Ok(node.wrapped(|inner| NodeKind::Order(inner, keys)))
    }

    pub(super) fn distinct(&mut self, inner: &GraphPattern) -> Flow<Node> {
        let node = self.pattern(inner)?;
        let vars: Vars = self.variables(&algebra::in_scope(inner))?;
        Ok(match node.kind {
            // There is less to sort afterwards, and a LIMIT can reach the sort.
            NodeKind::Order(unsorted, keys) if keys.iter().all(|key| vars.contains(key.var)) => {
                distinct(*unsorted, vars).wrapped(|inner| NodeKind::Order(inner, keys))
            }
            kind => distinct(Node { kind, ..node }, vars),
        })
    }

    pub(super) fn group(
        &mut self,
        inner: &GraphPattern,
        variables: &[Variable],
        expressions: &[(Variable, AggregateExpression)],
    ) -> Flow<Node> {
        let mut node = self.pattern(inner)?;
        let keys: Vec<Var> = self.variables(variables)?;
        let key_set: Vars = keys.iter().copied().collect();
        let mut certain = node.certain & key_set;
        let mut possible = node.possible & key_set;
        let mut profile = node.profile.grouped(key_set);
        let mut aggregates = Vec::new();
        for (variable, expression) in expressions {
            let var = self.variable(variable)?;
            let aggregate = match expression {
                AggregateExpression::CountSolutions { distinct } => {
                    let distinct = distinct.then(|| self.variables(&algebra::in_scope(inner))).transpose()?;
                    Aggregate { var, function: AggregateFunction::Count, input: None, distinct }
                }
                AggregateExpression::FunctionCall { name: AggregateFunction::Custom(_), .. } => {
                    return Err(Halt::NotCovered("custom aggregates"));
                }
                AggregateExpression::FunctionCall { name, expr, distinct } => {
                    let input = self.computed(&mut node, expr)?;
                    // Counting what is always bound is counting rows, which needs no column.
                    let counts_rows = *name == AggregateFunction::Count && node.certain.contains(input);
                    let distinct = distinct.then(|| Vars::of(input));
                    Aggregate { var, function: name.clone(), input: (!counts_rows).then_some(input), distinct }
                }
            };
            if aggregate.function == AggregateFunction::Count {
                certain = certain.with(var);
            }
            possible = possible.with(var);
            profile = profile.with_values(var, f64::MAX);
            aggregates.push(aggregate);
        }
        Ok(Node { kind: NodeKind::Group(node.into(), Grouping { keys, aggregates }), certain, possible, profile })
    }

    /// The node of a DESCRIBE, and the variables of its triples.
    pub fn description(&mut self, pattern: &GraphPattern) -> Flow<(Node, [Var; 3])> {
        let node = self.pattern(pattern)?;
        let resources = self.variables(&algebra::columns(pattern))?;
        let triple = [self.fresh()?, self.fresh()?, self.fresh()?];
        let vars = triple.into_iter().collect();
        let node = node.wrapped(|inner| NodeKind::Describe(inner, resources, triple));
        Ok((Node { certain: vars, possible: vars, ..node }, triple))
    }
}

fn distinct(node: Node, vars: Vars) -> Node {
    Node {
        certain: node.certain & vars,
        possible: node.possible & vars,
        profile: node.profile.grouped(vars),
        kind: NodeKind::Distinct(node.into(), vars),
    }
}
