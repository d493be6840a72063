//! A query in the engine's terms. Variables of subqueries are renamed apart, so nothing projects.

use super::estimate::Profile;
use crate::engine::expression::Expression;
use crate::engine::table::{IdTable, Repeats};
use crate::engine::variables::{Var, Vars};
use crate::index::{Direction, TermId};
use spargebra::algebra::AggregateFunction;

pub struct Node {
    pub kind: NodeKind,
    /// Bound in every solution.
    pub certain: Vars,
    pub possible: Vars,
    pub profile: Profile,
}

pub enum NodeKind {
    /// No variable stands twice in it.
    Scan([Place; 3]),
    Path(PathPattern),
    Values(IdTable),
    /// In any order.
    Join(Vec<Node>, Vec<Formula>),
    Optional(Box<Node>, Box<Correlated>),
    Minus(Box<Node>, Box<Node>),
    Union(Vec<Node>),
    Extend(Box<Node>, Var, Box<Formula>),
    Group(Box<Node>, Grouping),
    Distinct(Box<Node>, Vars),
    Order(Box<Node>, Vec<SortKey>),
    Slice(Box<Node>, usize, Option<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Term(TermId),
    Var(Var),
}

impl Place {
    pub fn var(self) -> Option<Var> {
        if let Self::Var(var) = self { Some(var) } else { None }
    }
}

pub struct PathPattern {
    pub subject: Place,
    pub route: Route,
    pub object: Place,
}

/// A property path, with reversal pushed down to its predicates.
#[derive(Clone)]
pub enum Route {
    Link(TermId, Direction),
    /// Any predicate but these.
    Except(Vec<TermId>, Direction),
    Sequence(Box<Route>, Box<Route>),
    Either(Box<Route>, Box<Route>),
    Repeat {
        route: Box<Route>,
        may_stay: bool,
        may_go_on: bool,
    },
}

impl Route {
    pub fn reversed(&self) -> Self {
        match self {
            Self::Link(predicate, direction) => Self::Link(*predicate, direction.reversed()),
            Self::Except(predicates, direction) => Self::Except(predicates.clone(), direction.reversed()),
            Self::Sequence(a, b) => Self::Sequence(b.reversed().into(), a.reversed().into()),
            Self::Either(a, b) => Self::Either(a.reversed().into(), b.reversed().into()),
            Self::Repeat { route, may_stay, may_go_on } => {
                Self::Repeat { route: route.reversed().into(), may_stay: *may_stay, may_go_on: *may_go_on }
            }
        }
    }
}

/// An expression, and each EXISTS in it under the variable by which it reads the answer.
pub struct Formula {
    pub tests: Vec<(Var, Correlated)>,
    pub expression: Expression,
    /// What it reads from the table.
    pub vars: Vars,
}

/// A pattern that is matched for each row of a table, under conditions that see both.
pub struct Correlated {
    pub node: Node,
    pub conditions: Vec<Formula>,
    /// Numbers the table's rows on the way through.
    pub row: Var,
}

impl Correlated {
    pub fn vars(&self) -> Vars {
        self.conditions.iter().fold(self.node.possible, |vars, condition| vars | condition.vars)
    }
}

pub struct Grouping {
    pub keys: Vec<Var>,
    pub aggregates: Vec<Aggregate>,
}

impl Grouping {
    pub fn inputs(&self) -> Vars {
        let read = |aggregate: &Aggregate| aggregate.distinct.unwrap_or_default().iter().chain(aggregate.input);
        self.aggregates.iter().flat_map(read).chain(self.keys.iter().copied()).collect()
    }

    pub fn repeats(&self) -> Repeats {
        use AggregateFunction::{GroupConcat, Max, Min, Sample};
        let plain = self.aggregates.iter().filter(|aggregate| aggregate.distinct.is_none());
        plain.fold(Repeats::Ignored, |repeats, aggregate| match aggregate.function {
            Min | Max | Sample => repeats,
            GroupConcat { .. } => Repeats::Listed,
            _ if repeats == Repeats::Listed => repeats,
            _ => Repeats::Counted,
        })
    }
}

pub struct Aggregate {
    pub var: Var,
    pub function: AggregateFunction,
    /// `None` counts rows.
    pub input: Option<Var>,
    /// Of rows that agree on these, only one counts.
    pub distinct: Option<Vars>,
}

#[derive(Clone, Copy)]
pub struct SortKey {
    pub var: Var,
    pub descending: bool,
}

impl Node {
    /// The join of the operands, filtered. Joins among them are dissolved where no filter would notice.
    pub fn join(operands: Vec<Self>, mut filters: Vec<Formula>) -> Self {
        let (is_alone, mut flat) = (operands.len() == 1, Vec::new());
        for operand in operands {
            match operand.kind {
                NodeKind::Join(inner, own)
                    if is_alone || own.iter().all(|filter| filter.vars.is_subset(operand.certain)) =>
                {
                    flat.extend(inner);
                    filters.extend(own);
                }
                kind => flat.push(Self { kind, ..operand }),
            }
        }
        if flat.len() == 1 && filters.is_empty() {
            return flat.remove(0);
        }
        let (certain, possible) =
            flat.iter().fold((Vars::default(), Vars::default()), |(c, p), node| (c | node.certain, p | node.possible));
        let profile = filters
            .iter()
            .fold(flat.iter().fold(Profile::unit(), |all, node| all.join(&node.profile)), |profile, _| {
                profile.filtered()
            });
        Self { kind: NodeKind::Join(flat, filters), certain, possible, profile }
    }

    /// The same solutions under a filter, which sinks below OPTIONAL, MINUS and BIND where it can.
    pub fn filtered(self, filter: Formula) -> Self {
        let sinks = |inner: &Self| filter.tests.is_empty() && filter.vars.is_subset(inner.certain);
        let kind = match self.kind {
            NodeKind::Optional(left, right) if sinks(&left) => NodeKind::Optional(left.filtered(filter).into(), right),
            NodeKind::Minus(left, right) if sinks(&left) => NodeKind::Minus(left.filtered(filter).into(), right),
            NodeKind::Extend(inner, var, formula) if sinks(&inner) => {
                NodeKind::Extend(inner.filtered(filter).into(), var, formula)
            }
            kind => return Self::join(vec![Self { kind, ..self }], vec![filter]),
        };
        Self { kind, profile: self.profile.filtered(), ..self }
    }

    /// Whether running its steps on a table that may bind `given` is the same as joining the two.
    pub fn accepts(&self, given: Vars) -> bool {
        let is_fixed_by = |read: Vars, node: &Self| (read & given).is_subset(node.certain);
        match &self.kind {
            NodeKind::Scan(_) | NodeKind::Path(_) | NodeKind::Values(_) | NodeKind::Union(_) => true,
            NodeKind::Join(_, filters) => filters.iter().all(|filter| is_fixed_by(filter.vars, self)),
            NodeKind::Optional(left, right) => is_fixed_by(right.vars(), left),
            NodeKind::Minus(left, right) => is_fixed_by(right.possible, left),
            NodeKind::Extend(inner, var, formula) => !given.contains(*var) && is_fixed_by(formula.vars, inner),
            NodeKind::Group(..) | NodeKind::Distinct(..) | NodeKind::Order(..) | NodeKind::Slice(..) => false,
        }
    }

    /// The variables by which its input may be narrowed without changing any solution that remains.
    pub fn partitioned_by(&self) -> Vars {
        match &self.kind {
            NodeKind::Group(..) | NodeKind::Distinct(..) => self.certain,
            NodeKind::Extend(inner, var, _) => inner.partitioned_by() - Vars::default().with(*var),
            _ => Vars::default(),
        }
    }
}
