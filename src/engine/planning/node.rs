//! A query in the engine's terms. Variables of subqueries are renamed apart, so nothing projects.

use super::estimate::Profile;
use crate::engine::expression::Expression;
use crate::engine::table::{IdTable, Repeats};
use crate::engine::variables::{Var, Vars};
use crate::index::{Direction, GraphView, TermId};
use oxigraph::model::Variable;
use spargebra::algebra::{AggregateFunction, GraphPattern};
use std::sync::Arc;

pub struct Node {
    pub kind: NodeKind,
    /// Bound in every solution.
    pub certain: Vars,
    pub possible: Vars,
    pub profile: Profile,
}

pub enum NodeKind {
    Scan(ScanPattern),
    Path(PathPattern),
    Values(IdTable),
    /// In any order.
    Join(Vec<Node>, Vec<Formula>),
    Optional(Box<Node>, Box<Correlated>),
    Minus(Box<Node>, Box<Node>),
    Union(Vec<Node>),
    /// `GRAPH ?g`. A graph with a name is only the [`GraphChoice`] of the patterns within.
    Graph(Box<Node>, Var),
    /// Reads the row that it is joined with. It stands only in an EXISTS, or on the right of a LATERAL.
    PerRow(RowPattern),
    Lateral(Box<Node>, Box<Node>),
    Extend(Box<Node>, Var, Box<Formula>),
    /// One side of an equality, with a variable that it shares with the other side.
    Keyed(Box<Node>, Vec<JoinKey>),
    Group(Box<Node>, Grouping),
    Distinct(Box<Node>, Vars),
    Order(Box<Node>, Vec<SortKey>),
    Slice(Box<Node>, usize, Option<usize>),
    /// The triples about the values of some variables.
    Describe(Box<Node>, Vars, [Var; 3]),
}

/// `None` for the graph that the execution is in: the default one, or that of a `GRAPH ?g`.
pub type GraphChoice = Option<Arc<GraphView>>;

pub struct ScanPattern {
    /// No variable stands twice.
    pub places: [Place; 3],
    pub graph: GraphChoice,
}

impl ScanPattern {
    pub fn vars(&self) -> Vars {
        self.places.iter().filter_map(|place| place.var()).collect()
    }
}

/// A pattern that is planned anew for each row, with that row's values put in.
pub struct RowPattern {
    pub pattern: GraphPattern,
    pub graph: GraphChoice,
    pub inputs: Vec<(Variable, Var)>,
    /// From the row of a pattern of this kind around it.
    pub given: Vec<(Variable, TermId)>,
    pub outputs: Vec<(Variable, Var)>,
}

/// Values that `=` takes for equal get the same key.
pub struct JoinKey {
    pub var: Var,
    pub expression: Expression,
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
    pub route: PathShape,
    pub object: Place,
    pub graph: GraphChoice,
}

impl PathPattern {
    pub fn vars(&self) -> Vars {
        [self.subject, self.object].iter().filter_map(|place| place.var()).collect()
    }
}

/// A property path, with reversal pushed down to its predicates.
#[derive(Clone)]
pub enum PathShape {
    Link(TermId, Direction),
    /// Any predicate but these.
    Except(Vec<TermId>, Direction),
    Sequence(Box<PathShape>, Box<PathShape>),
    Either(Box<PathShape>, Box<PathShape>),
    Repeat {
        route: Box<PathShape>,
        may_stay: bool,
        may_go_on: bool,
    },
}

impl PathShape {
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

impl Formula {
    /// Whether it may be applied earlier than it was written.
    pub fn may_move(&self) -> bool {
        self.tests.is_empty() && !self.expression.is_volatile()
    }

    fn is_fixed_by(&self, certain: Vars) -> bool {
        self.vars.is_subset(certain) && !self.expression.is_volatile()
    }
}

/// A pattern that is matched for each row of a table, under conditions that see both.
pub struct Correlated {
    /// Of the table's row, for the equalities among the conditions.
    pub keys: Vec<JoinKey>,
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
    /// The keys, and what the aggregates with DISTINCT tell apart.
    pub fn telling(&self) -> Vars {
        let distinct = self.aggregates.iter().flat_map(|aggregate| aggregate.distinct.unwrap_or_default().iter());
        distinct.chain(self.keys.iter().copied()).collect()
    }

    /// Groupings with the same keys, each with the aggregates that tell one thing apart. The first has the plain ones too.
    pub fn by_distinct(&self) -> Vec<Self> {
        let mut parts: Vec<Self> = Vec::new();
        for aggregate in self.aggregates.iter().filter(|aggregate| aggregate.distinct.is_some()) {
            match parts.iter_mut().find(|part| part.aggregates[0].distinct == aggregate.distinct) {
                Some(part) => part.aggregates.push(aggregate.clone()),
                None => parts.push(Self { keys: self.keys.clone(), aggregates: vec![aggregate.clone()] }),
            }
        }
        if let Some(first) = parts.first_mut() {
            first.aggregates.extend(self.aggregates.iter().filter(|aggregate| aggregate.distinct.is_none()).cloned());
        }
        parts
    }

    pub fn inputs(&self) -> Vars {
        self.telling() | self.aggregates.iter().filter_map(|aggregate| aggregate.input).collect()
    }

    pub fn repeats(&self) -> Repeats {
        let mut repeats = Repeats::Ignored;
        for aggregate in self.aggregates.iter().filter(|aggregate| aggregate.distinct.is_none()) {
            match aggregate.function {
                AggregateFunction::Min | AggregateFunction::Max | AggregateFunction::Sample => {}
                AggregateFunction::GroupConcat { .. } => return Repeats::Listed,
                _ => repeats = Repeats::Counted,
            }
        }
        repeats
    }
}

#[derive(Clone)]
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
    /// One with the same variables and about the same rows, that does something to this one.
    pub fn wrapped(self, kind: impl FnOnce(Box<Self>) -> NodeKind) -> Self {
        Self { certain: self.certain, possible: self.possible, profile: self.profile.clone(), kind: kind(self.into()) }
    }

    pub fn values(table: IdTable) -> Self {
        let (certain, possible) = (table.complete_vars(table.vars()), table.vars());
        Self { certain, possible, profile: Profile::of_table(&table), kind: NodeKind::Values(table) }
    }

    pub fn sliced(self, start: usize, length: Option<usize>) -> Self {
        let mut node = self.wrapped(|inner| NodeKind::Slice(inner, start, length));
        node.profile = node.profile.at_most(length.map_or(f64::MAX, |length| length as f64));
        node
    }

    /// The join of the operands, filtered. Joins among them are dissolved where no filter would notice.
    pub fn join(operands: Vec<Self>, mut filters: Vec<Formula>) -> Self {
        let is_alone = operands.len() == 1;
        let mut flat = Vec::new();
        for operand in operands {
            match operand.kind {
                NodeKind::Join(inner, own)
                    if is_alone || own.iter().all(|filter| filter.is_fixed_by(operand.certain)) =>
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
        let mut certain = Vars::default();
        let mut possible = Vars::default();
        let mut profile = Profile::unit();
        for node in &flat {
            certain |= node.certain;
            possible |= node.possible;
            profile = profile.join(&node.profile);
        }
        for _ in &filters {
            profile = profile.filtered();
        }
        Self { kind: NodeKind::Join(flat, filters), certain, possible, profile }
    }

    /// The part of it that a condition on these variables could as well be applied to, if that is not the whole.
    pub fn part_for(&mut self, read: Vars) -> Option<&mut Self> {
        match &mut self.kind {
            NodeKind::Optional(left, right) if (read & right.node.possible).is_subset(left.certain) => Some(left),
            NodeKind::Minus(left, _) | NodeKind::Keyed(left, _) => Some(left),
            NodeKind::Extend(inner, var, _) | NodeKind::Graph(inner, var) if !read.contains(*var) => Some(inner),
            NodeKind::Join(operands, _) => {
                let has_parts = |node: &Self| {
                    use NodeKind::{Extend, Graph, Keyed, Minus, Optional};
                    matches!(node.kind, Optional(..) | Minus(..) | Keyed(..) | Extend(..) | Graph(..))
                };
                operands.iter_mut().find(|operand| has_parts(operand) && read.is_subset(operand.certain))
            }
            _ => None,
        }
    }

    /// Whether these variables have their values from it alone, when it is joined with a row that may bind `outer`.
    pub fn settles(&self, read: Vars, outer: Vars) -> bool {
        read.is_subset(self.possible) && (read & outer).is_subset(self.certain)
    }

    /// Leaves one row that binds nothing in its place.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::join(Vec::new(), Vec::new()))
    }

    /// Puts it under a filter, which sinks below OPTIONAL, MINUS and BIND where it can.
    pub fn filter(&mut self, filter: Formula) {
        // Within GRAPH, an EXISTS would look at another graph.
        let may_sink = match self.kind {
            NodeKind::Optional(..) | NodeKind::Extend(..) => !filter.expression.is_volatile(),
            _ => filter.may_move(),
        };
        match self.part_for(filter.vars).filter(|_| may_sink) {
            Some(part) => {
                part.filter(filter);
                self.profile = self.profile.clone().filtered();
            }
            None => *self = Self::join(vec![self.take()], vec![filter]),
        }
    }

    /// Whether running its steps on a table that may bind `given` is the same as joining the two.
    pub fn accepts(&self, given: Vars) -> bool {
        let is_fixed_by = |read: Vars, node: &Self| (read & given).is_subset(node.certain);
        // A random value is drawn once for each of the node's own solutions.
        let fits =
            |formula: &Formula, node: &Self| is_fixed_by(formula.vars, node) && !formula.expression.is_volatile();
        match &self.kind {
            NodeKind::Scan(_) | NodeKind::Path(_) | NodeKind::Values(_) | NodeKind::PerRow(_) => true,
            NodeKind::Union(_) | NodeKind::Graph(..) => true,
            NodeKind::Join(_, filters) => filters.iter().all(|filter| fits(filter, self)),
            NodeKind::Optional(left, right) => is_fixed_by(right.vars(), left),
            NodeKind::Minus(left, right) | NodeKind::Lateral(left, right) => is_fixed_by(right.possible, left),
            NodeKind::Extend(inner, var, formula) => !given.contains(*var) && fits(formula, inner),
            NodeKind::Keyed(inner, keys) => keys.iter().all(|key| is_fixed_by(key.expression.vars(), inner)),
            NodeKind::Group(..) | NodeKind::Distinct(..) | NodeKind::Order(..) | NodeKind::Slice(..) => false,
            NodeKind::Describe(..) => false,
        }
    }

    /// The variables by which its input may be narrowed without changing any solution that remains.
    pub fn partitioned_by(&self) -> Vars {
        match &self.kind {
            NodeKind::Group(inner, _) => self.certain & inner.certain,
            NodeKind::Distinct(..) => self.certain,
            NodeKind::Extend(inner, var, formula) if !formula.expression.is_volatile() => {
                inner.partitioned_by().without(*var)
            }
            _ => Vars::default(),
        }
    }
}
