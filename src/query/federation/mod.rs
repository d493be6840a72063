//! The bind join. Each SERVICE is replaced by its rows, fetched only for the bindings that the rest
//! of the query can use; the query is then evaluated as any other.
//!
//! The walk down the algebra carries a [`Surroundings`]: patterns with which a solution has to be
//! compatible to matter. Leaving out remote rows that are not cannot change the answer.

mod endpoint;
mod push;
mod surroundings;
mod text;

pub use endpoint::Endpoint;

use super::{Evaluator, collect};
use crate::failure::{Cause, Failure};
use crate::sparql::algebra::{self, Variables};
use crate::sparql::replay::{Replays, Rows, calls_remote, is_remote};
use oxigraph::model::{NamedNode, Term, Variable};
use spargebra::Query;
use spargebra::algebra::GraphPattern;
use spargebra::term::NamedNodePattern;
use std::collections::BTreeMap;
use std::mem::take;
use surroundings::Surroundings;

pub fn fetch_services(evaluator: &Evaluator, query: &mut Query, replays: Replays) -> Result<Replays, Failure> {
    if !calls_remote(algebra::root(query)) {
        return Ok(replays);
    }
    let mut pattern = take(algebra::root_mut(query));
    refuse_unlisted(evaluator, &pattern)?;
    let mut join = BindJoin { evaluator, query, replays };
    join.descend(&mut pattern, &Surroundings::default())?;
    let replays = join.replays;
    *algebra::root_mut(query) = pattern;
    Ok(replays)
}

/// Before any request, and even where no request would be needed.
fn refuse_unlisted(evaluator: &Evaluator, pattern: &GraphPattern) -> Result<(), Failure> {
    match pattern {
        GraphPattern::Service { name: NamedNodePattern::NamedNode(name), silent: false, .. } if is_remote(pattern) => {
            Endpoint::new(evaluator, name).map(drop)
        }
        GraphPattern::Service { .. } => Ok(()),
        other => algebra::children(other).into_iter().try_for_each(|child| refuse_unlisted(evaluator, child)),
    }
}

struct BindJoin<'a> {
    evaluator: &'a Evaluator,
    /// For its dataset and base.
    query: &'a Query,
    replays: Replays,
}

impl BindJoin<'_> {
    fn local_rows(&self, pattern: GraphPattern) -> Result<Rows, Failure> {
        let query =
            Query::Select { dataset: self.query.dataset().cloned(), pattern, base_iri: self.query.base_iri().cloned() };
        collect(self.evaluator.evaluate_locally(query, &self.replays)?)
    }

    fn descend(&mut self, pattern: &mut GraphPattern, context: &Surroundings) -> Result<(), Failure> {
        use GraphPattern::*;
        if !calls_remote(pattern) {
            return Ok(());
        }
        let is_lateral = matches!(pattern, Lateral { .. });
        match pattern {
            // Under EXISTS, a filter may read the outer row, which the endpoint does not see.
            Service { name, inner, silent: false }
                if let Filter { expr, inner: body } = &**inner
                    && context.is_correlated
                    && !algebra::used_by(expr).is_subset(&algebra::certain(body))
                    && algebra::tested_mut(&mut expr.clone()).is_empty() =>
            {
                *pattern = Filter {
                    expr: expr.clone(),
                    inner: Service { name: name.clone(), inner: body.clone(), silent: false }.into(),
                };
                self.descend(pattern, context)?;
            }
            Service { name, inner, silent } => {
                let rows = self.call(name, inner, *silent, context)?;
                *pattern = self.replays.add(rows);
            }
            Join { .. } => self.join(pattern, context)?,
            LeftJoin { left, right, .. } | Minus { left, right } | Lateral { left, right } => {
                self.descend(left, context)?;
                let after_left = self.after(left, context)?;
                self.descend(right, &if is_lateral { after_left.correlated() } else { after_left })?;
                self.tests(pattern, context)?;
            }
            Filter { expr, inner } => {
                self.descend(inner, &context.filtered(expr, inner))?;
                self.tests(pattern, context)?;
            }
            Extend { inner, .. } | OrderBy { inner, .. } | Distinct { inner } | Reduced { inner } => {
                self.descend(inner, context)?;
                self.tests(pattern, context)?;
            }
            Union { left, right } => {
                self.descend(left, context)?;
                self.descend(right, context)?;
            }
            Project { inner, variables } => {
                self.descend(inner, &context.seen_through(&variables.iter().cloned().collect()))?
            }
            Graph { name, inner } => self.descend(inner, &context.within_graph(name))?,
            // What a limit keeps, and what an aggregate gives, depends on every row.
            Slice { inner, .. } | Group { inner, .. } => {
                let unconstrained = context.seen_through(&Variables::new());
                self.descend(inner, &unconstrained)?;
                self.tests(pattern, &unconstrained)?;
            }
            Bgp { .. } | Path { .. } | Values { .. } => {}
        }
        Ok(())
    }

    /// The context of what only ever extends or tests the solutions of `left`.
    fn after(&mut self, left: &mut GraphPattern, context: &Surroundings) -> Result<Surroundings, Failure> {
        let mut context = context.seen_through(&algebra::certain(left));
        self.constrain(&mut context, left)?;
        Ok(context)
    }

    /// The patterns of EXISTS in this node's expressions.
    fn tests(&mut self, node: &mut GraphPattern, context: &Surroundings) -> Result<(), Failure> {
        if !algebra::expressions_mut(node).into_iter().flat_map(algebra::tested_mut).any(|tested| calls_remote(tested))
        {
            return Ok(());
        }
        let Some(left) = algebra::children_mut(node).into_iter().next() else { return Ok(()) };
        let mut context = self.after(left, context)?;
        if let GraphPattern::Filter { expr, inner } = node {
            context = context.filtered(expr, inner);
        }
        let context = context.correlated();
        for tested in algebra::expressions_mut(node).into_iter().flat_map(algebra::tested_mut) {
            self.descend(tested, &context)?;
        }
        Ok(())
    }

    fn join(&mut self, pattern: &mut GraphPattern, context: &Surroundings) -> Result<(), Failure> {
        fn operands(pattern: &mut GraphPattern) -> Vec<&mut GraphPattern> {
            match pattern {
                GraphPattern::Join { left, right } => operands(left).into_iter().chain(operands(right)).collect(),
                other => vec![other],
            }
        }
        let (mut waiting, local): (Vec<_>, Vec<_>) =
            operands(pattern).into_iter().partition(|operand| calls_remote(operand));
        let mut context = context.clone();
        for operand in local {
            self.constrain(&mut context, operand)?;
        }
        while !waiting.is_empty() {
            // One that can be sent bindings goes first, and then gives the others more.
            let bound = context.variables();
            let is_ready = |operand: &&mut GraphPattern| match &**operand {
                GraphPattern::Service { name: NamedNodePattern::Variable(name), .. } => bound.contains(name),
                other => !algebra::in_scope(other).is_disjoint(&bound),
            };
            let has_address = |operand: &&mut GraphPattern| {
                !matches!(operand, GraphPattern::Service { name: NamedNodePattern::Variable(_), .. })
            };
            let next = waiting.iter().position(is_ready).or(waiting.iter().position(has_address));
            let operand = waiting.remove(next.unwrap_or(0));
            self.descend(operand, &context)?;
            if !waiting.is_empty() {
                self.constrain(&mut context, operand)?;
            }
        }
        Ok(())
    }

    /// Adds a local pattern to the context. One that may give other rows the next time is evaluated
    /// now, once and for all.
    fn constrain(&mut self, context: &mut Surroundings, pattern: &mut GraphPattern) -> Result<(), Failure> {
        let may_vary = algebra::contains(pattern, |part| {
            matches!(part, GraphPattern::Slice { .. } | GraphPattern::Group { .. })
                || algebra::expressions(part).into_iter().any(algebra::is_volatile)
        });
        if may_vary && context.stands_alone() {
            let rows = self.local_rows(algebra::project(pattern.clone(), algebra::in_scope(pattern)))?;
            *pattern = self.replays.add(rows);
        }
        if !may_vary || context.stands_alone() {
            context.add(pattern);
        }
        Ok(())
    }

    fn call(
        &self,
        name: &NamedNodePattern,
        inner: &GraphPattern,
        silent: bool,
        context: &Surroundings,
    ) -> Result<Rows, Failure> {
        let address = if let NamedNodePattern::Variable(variable) = name { Some(variable) } else { None };
        let mut bindings = self.bindings(context, &push::pushable(inner), address)?;
        let mut by_endpoint = BTreeMap::<NamedNode, Vec<_>>::new();
        match name {
            NamedNodePattern::NamedNode(name) => by_endpoint.extend([(name.clone(), take(&mut bindings.rows))]),
            NamedNodePattern::Variable(variable) => {
                let unbound = || {
                    Cause::Invalid.because(format!(
                        "SERVICE {variable} needs {variable} bound to an IRI by the patterns beside it"
                    ))
                };
                let Some(column) = bindings.column(variable.as_str()) else {
                    return if silent { Ok(Rows::unit()) } else { Err(unbound()) };
                };
                bindings.variables.remove(column);
                for mut row in take(&mut bindings.rows) {
                    let Some(Term::NamedNode(name)) = row.remove(column) else { return Err(unbound()) };
                    by_endpoint.entry(name).or_default().push(row);
                }
            }
        }
        let variables: Vec<Variable> =
            algebra::in_scope(inner).into_iter().filter(|variable| Some(variable) != address).collect();
        let mut fetched = Rows { variables: variables.iter().chain(address).cloned().collect(), rows: Vec::new() };
        for (name, rows) in by_endpoint {
            let wanted = Rows { variables: bindings.variables.clone(), rows };
            let endpoint = Endpoint::new(self.evaluator, &name);
            let rows: Vec<Vec<Option<Term>>> =
                match endpoint.and_then(|endpoint| endpoint.fetch(inner, &variables, wanted)) {
                    Err(failure) if silent && failure.cause != Cause::Internal => {
                        let warning = format!("SERVICE SILENT goes on without an answer: {failure}");
                        self.evaluator.notes().warnings.push(warning);
                        vec![vec![None; variables.len()]]
                    }
                    outcome => outcome?,
                };
            for mut row in rows {
                if address.is_some() {
                    row.push(Some(name.clone().into()));
                }
                fetched.rows.push(row);
            }
        }
        Ok(fetched)
    }

    /// The distinct values that the context gives for some of `wanted`, each bound in every row.
    fn bindings(
        &self,
        context: &Surroundings,
        wanted: &Variables,
        address: Option<&Variable>,
    ) -> Result<Rows, Failure> {
        let mut best = Rows::unit();
        for (mut variables, pattern) in context.candidates(wanted, address) {
            let distinct = |variables: &Variables| {
                self.local_rows(algebra::distinct(algebra::project(pattern.clone(), variables.clone())))
            };
            let mut rows = distinct(&variables)?;
            // A row that leaves a variable unbound is compatible with any value of it.
            let sometimes_unbound: Vec<_> = (0..rows.variables.len())
                .filter(|&at| !rows.is_always_bound(at))
                .map(|at| rows.variables[at].clone())
                .collect();
            if !sometimes_unbound.is_empty() {
                variables.retain(|variable| !sometimes_unbound.contains(variable));
                rows = distinct(&variables)?;
            }
            if !variables.is_empty() && (best.variables.is_empty() || rows.rows.len() < best.rows.len()) {
                best = rows;
            }
        }
        Ok(best)
    }
}
