//! From graph patterns to nodes, or to the reason why our operators do not cover them.

use super::estimate::Profile;
use super::node::{
    Correlated, Formula, GraphChoice, Node, NodeKind, PathPattern, PathShape, Place, RowPattern, ScanPattern,
};
use crate::engine::environment::Environment;
use crate::engine::expression::Expression as Compiled;
use crate::engine::table::IdTable;
use crate::engine::terms::Terms;
use crate::engine::variables::{MOST_VARIABLES, Var, Vars};
use crate::engine::{Flow, Halt};
use crate::index::{Direction, GraphView, TermId, UNBOUND};
use crate::sparql::algebra;
use crate::sparql::replay::Replay;
use oxigraph::model::{Term, Variable};
use rustc_hash::FxHashMap;
use spargebra::algebra::{Expression, GraphPattern, PropertyPathExpression};
use spargebra::term::{NamedNodePattern, TermPattern, TriplePattern};
use std::mem::replace;
use std::sync::Arc;

pub struct Lowering<'a> {
    pub(super) environment: &'a Environment,
    pub(super) terms: &'a Terms,
    graph: GraphChoice,
    /// Where the estimates come from.
    counted_graph: Arc<GraphView>,
    /// The variables, and blank node labels, of the innermost subquery.
    scope: FxHashMap<String, Var>,
    names: Vec<String>,
    /// The values of the row that a [`RowPattern`] is planned for.
    pub(super) given: FxHashMap<Var, TermId>,
}

impl<'a> Lowering<'a> {
    pub fn new(environment: &'a Environment) -> Self {
        Self {
            environment,
            terms: &environment.terms,
            graph: None,
            counted_graph: environment.default_graph.clone(),
            scope: FxHashMap::default(),
            names: Vec::new(),
            given: FxHashMap::default(),
        }
    }

    /// For a pattern in `graph`, with the ids of its inputs in one row.
    pub fn for_row(
        environment: &'a Environment,
        pattern: &RowPattern,
        graph: &Arc<GraphView>,
        ids: &[TermId],
    ) -> Flow<Self> {
        let mut lowering =
            Self { graph: pattern.graph.clone(), counted_graph: graph.clone(), ..Self::new(environment) };
        let of_row = pattern.inputs.iter().zip(ids).map(|((variable, _), &id)| (variable, id));
        let around = pattern.given.iter().map(|(variable, id)| (variable, *id));
        for (variable, id) in of_row.chain(around).filter(|(_, id)| *id != UNBOUND) {
            let var = lowering.variable(variable)?;
            lowering.given.insert(var, id);
        }
        Ok(lowering)
    }

    pub fn into_names(self) -> Vec<String> {
        self.names
    }

    pub(super) fn fresh(&mut self) -> Flow<Var> {
        let var = self.names.len();
        self.names.push(format!("?_{var}"));
        if var < MOST_VARIABLES { Ok(var) } else { Err(Halt::NotCovered("so many variables")) }
    }

    fn named(&mut self, name: String) -> Flow<Var> {
        if let Some(&var) = self.scope.get(&name) {
            return Ok(var);
        }
        let var = self.fresh()?;
        if !algebra::is_generated(&name[1..]) && !name.starts_with('_') {
            self.names[var].clone_from(&name);
        }
        self.scope.insert(name, var);
        Ok(var)
    }

    pub fn variable(&mut self, variable: &Variable) -> Flow<Var> {
        self.named(variable.to_string())
    }

    pub fn variables<'v, T: FromIterator<Var>>(
        &mut self,
        variables: impl IntoIterator<Item = &'v Variable>,
    ) -> Flow<T> {
        variables.into_iter().map(|variable| self.variable(variable)).collect()
    }

    pub fn place(&mut self, term: &TermPattern) -> Flow<Place> {
        Ok(match term {
            TermPattern::Variable(variable) => Place::Var(self.variable(variable)?),
            TermPattern::BlankNode(node) => Place::Var(self.named(node.to_string())?),
            TermPattern::NamedNode(iri) => Place::Term(self.terms.intern(iri.clone())),
            TermPattern::Literal(literal) => Place::Term(self.terms.intern(literal.clone())),
            TermPattern::Triple(_) => return Err(Halt::NotCovered("triple terms in patterns")),
        })
    }

    pub fn pattern(&mut self, pattern: &GraphPattern) -> Flow<Node> {
        use GraphPattern as P;
        Ok(match pattern {
            P::Bgp { patterns } => {
                Node::join(patterns.iter().map(|triple| self.scan(triple)).collect::<Flow<_>>()?, Vec::new())
            }
            P::Path { subject, path, object } => self.path(subject, path, object)?,
            P::Values { variables, bindings } => {
                self.values(variables, bindings.len(), |row, at| bindings[row][at].clone().map(Into::into))?
            }
            P::Service { name: NamedNodePattern::NamedNode(name), .. }
                if let Some(replay) = self.environment.replays.get(name) =>
            {
                self.replay(replay)?
            }
            P::Service { .. } => return Err(Halt::NotCovered("SERVICE")),
            P::Join { left, right } => Node::join(vec![self.pattern(left)?, self.pattern(right)?], Vec::new()),
            P::LeftJoin { left, right, expression } => self.optional(left, right, expression.as_ref())?,
            P::Minus { left, right } => self.minus(left, right)?,
            P::Union { left, right } => union(self.pattern(left)?, self.pattern(right)?),
            P::Lateral { left, right } => self.lateral(left, right)?,
            P::Graph { name, inner } => self.graph(name, inner)?,
            P::Filter { expr, inner } => self.filter(inner, expr)?,
            P::Extend { inner, variable, expression } => {
                let inner = self.pattern(inner)?;
                let var = self.variable(variable)?;
                self.extend(inner, var, expression)?
            }
            P::Project { inner, variables } => self.project(inner, variables)?,
            P::Distinct { inner } | P::Reduced { inner } => self.distinct(inner)?,
            P::OrderBy { inner, expression } => self.order(inner, expression)?,
            P::Slice { inner, start, length } => self.pattern(inner)?.sliced(*start, *length),
            P::Group { inner, variables, aggregates } => self.group(inner, variables, aggregates)?,
        })
    }

    fn scan(&mut self, triple: &TriplePattern) -> Flow<Node> {
        let (places, filters) = self.places([&triple.subject, &triple.predicate.clone().into(), &triple.object])?;
        let scan = ScanPattern { places, graph: self.graph.clone() };
        let profile = Profile::of_scan(&self.counted_graph, places);
        let node = Node { certain: scan.vars(), possible: scan.vars(), profile, kind: NodeKind::Scan(scan) };
        Ok(self.leaf(node, filters))
    }

    fn path(&mut self, subject: &TermPattern, path: &PropertyPathExpression, object: &TermPattern) -> Flow<Node> {
        let ([subject, object], filters) = self.places([subject, object])?;
        let path = PathPattern { subject, route: self.route(path), object, graph: self.graph.clone() };
        let profile = Profile::of_path(&self.counted_graph, &path, self.terms.index.end());
        let node = Node { certain: path.vars(), possible: path.vars(), profile, kind: NodeKind::Path(path) };
        Ok(self.leaf(node, filters))
    }

    /// A variable that stands twice gets a second name, and a filter that the two agree.
    fn places<const N: usize>(&mut self, terms: [&TermPattern; N]) -> Flow<([Place; N], Vec<Formula>)> {
        let mut places = [Place::Term(UNBOUND); N];
        let mut filters = Vec::new();
        for (at, term) in terms.into_iter().enumerate() {
            places[at] = self.place(term)?;
            if let Some(var) = places[at].var().filter(|_| places[..at].contains(&places[at])) {
                let twin = self.fresh()?;
                places[at] = Place::Var(twin);
                filters.push(Compiled::same_term(var, twin).into());
            }
        }
        Ok((places, filters))
    }

    /// The node, held to the given values of its variables.
    fn leaf(&self, node: Node, filters: Vec<Formula>) -> Node {
        let mut operands = Vec::new();
        for var in node.possible.iter() {
            if let Some(&id) = self.given.get(&var) {
                operands.push(one_of(var, vec![id]));
            }
        }
        operands.push(node);
        Node::join(operands, filters)
    }

    fn route(&self, path: &PropertyPathExpression) -> PathShape {
        use PropertyPathExpression as P;
        let repeat =
            |inner, may_stay, may_go_on| PathShape::Repeat { route: self.route(inner).into(), may_stay, may_go_on };
        match path {
            P::ZeroOrMore(inner) => repeat(inner, true, true),
            P::OneOrMore(inner) => repeat(inner, false, true),
            P::ZeroOrOne(inner) => repeat(inner, true, false),
            P::NamedNode(iri) => PathShape::Link(self.terms.intern(iri.clone()), Direction::Forward),
            P::Reverse(inner) => self.route(inner).reversed(),
            P::Sequence(a, b) => PathShape::Sequence(self.route(a).into(), self.route(b).into()),
            P::Alternative(a, b) => PathShape::Either(self.route(a).into(), self.route(b).into()),
            P::NegatedPropertySet(iris) => {
                PathShape::Except(iris.iter().map(|iri| self.terms.intern(iri.clone())).collect(), Direction::Forward)
            }
        }
    }

    fn replay(&mut self, replay: &Replay) -> Flow<Node> {
        if let Some(things) = replay.numbered.as_ref().filter(|things| Arc::ptr_eq(&things.index, &self.terms.index)) {
            let table =
                IdTable::with_len(things.ids.len()).with(self.variable(&replay.variables[0])?, things.ids.to_vec());
            return Ok(self.leaf(Node::values(table), Vec::new()));
        }
        let rows = replay.rows().map_err(|_| Halt::NotCovered("rows that could not be read"))?;
        self.values(&rows.variables, rows.rows.len(), |row, at| rows.rows[row][at].clone())
    }

    fn values(
        &mut self,
        variables: &[Variable],
        len: usize,
        cell: impl Fn(usize, usize) -> Option<Term>,
    ) -> Flow<Node> {
        let mut table = IdTable::with_len(len);
        for (at, variable) in variables.iter().enumerate() {
            let column = (0..len).map(|row| cell(row, at).map_or(UNBOUND, |term| self.terms.intern(term))).collect();
            table = table.with(self.variable(variable)?, column);
        }
        Ok(self.leaf(Node::values(table), Vec::new()))
    }

    fn optional(&mut self, left: &GraphPattern, right: &GraphPattern, condition: Option<&Expression>) -> Flow<Node> {
        let (left, right) = (self.pattern(left)?, self.pattern(right)?);
        let right = self.correlated(left.possible, right, condition.into_iter().collect())?;
        Ok(Node {
            certain: left.certain,
            possible: left.possible | right.node.possible,
            profile: left.profile.left_join(&right.node.profile),
            kind: NodeKind::Optional(left.into(), right.into()),
        })
    }

    /// Where both sides always bind what they share, MINUS is NOT EXISTS.
    fn minus(&mut self, left: &GraphPattern, right: &GraphPattern) -> Flow<Node> {
        let (left, right) = (self.pattern(left)?, self.pattern(right)?);
        let shared = left.possible & right.possible;
        if shared.is_empty() {
            return Ok(left);
        }
        if !shared.is_subset(left.certain & right.certain) {
            return Ok(left.wrapped(|left| NodeKind::Minus(left, right.into())));
        }
        let test = self.correlated(shared, right, Vec::new())?;
        self.anti_join(left, test)
    }

    /// The rows that have no match.
    pub(super) fn anti_join(&mut self, rows: Node, test: Correlated) -> Flow<Node> {
        let mark = self.fresh()?;
        // Variables of the test alone are its own, even if a pattern beside this one has them too.
        let vars = test.vars();
        let lacks_match = Formula { tests: vec![(mark, test)], expression: Compiled::negation(mark), vars };
        Ok(Node::join(vec![rows], vec![lacks_match]))
    }

    fn lateral(&mut self, left: &GraphPattern, right: &GraphPattern) -> Flow<Node> {
        let left = self.pattern(left)?;
        let right = self.per_row(right.clone(), left.possible, algebra::in_scope(right))?;
        Ok(Node {
            certain: left.certain,
            possible: left.possible | right.possible,
            profile: left.profile.clone(),
            kind: NodeKind::Lateral(left.into(), right.into()),
        })
    }

    /// A pattern that reads the `visible` variables of a row, and adds `outputs` to it.
    pub(super) fn per_row(&mut self, pattern: GraphPattern, visible: Vars, outputs: algebra::Variables) -> Flow<Node> {
        // What is not covered has to be declined before any row is sent.
        Self::new(self.environment).pattern(&pattern)?;
        let mut per_row = RowPattern {
            graph: self.graph.clone(),
            inputs: Vec::new(),
            given: Vec::new(),
            outputs: Vec::new(),
            pattern,
        };
        for variable in algebra::mentioned(&per_row.pattern) {
            let var = self.variable(&variable)?;
            if let Some(&id) = self.given.get(&var) {
                per_row.given.push((variable.clone(), id));
            } else if visible.contains(var) {
                per_row.inputs.push((variable.clone(), var));
            }
            if outputs.contains(&variable) {
                per_row.outputs.push((variable, var));
            }
        }
        let possible: Vars = per_row.inputs.iter().chain(&per_row.outputs).map(|(_, var)| *var).collect();
        Ok(Node { certain: Vars::default(), possible, profile: Profile::unit(), kind: NodeKind::PerRow(per_row) })
    }

    fn graph(&mut self, name: &NamedNodePattern, inner: &GraphPattern) -> Flow<Node> {
        match self.place(&name.clone().into())? {
            Place::Term(name) => {
                let view = self.environment.view(vec![name]);
                let node = self.within(Some(view.clone()), view, inner)?;
                Ok(if self.environment.has_graph(name) {
                    node
                } else {
                    Node::join(vec![Node::values(IdTable::default()), node], Vec::new())
                })
            }
            Place::Var(var) => {
                let graphs = self.environment.named_graphs();
                let mut node = self.within(None, self.environment.view(graphs.to_vec()), inner)?;
                node = node.wrapped(|inner| NodeKind::Graph(inner, var));
                node.certain = node.certain.with(var);
                node.possible = node.possible.with(var);
                node.profile = node.profile.with_values(var, graphs.len() as f64);
                Ok(self.leaf(node, Vec::new()))
            }
        }
    }

    fn within(&mut self, graph: GraphChoice, counted_graph: Arc<GraphView>, inner: &GraphPattern) -> Flow<Node> {
        let outer_graph = replace(&mut self.graph, graph);
        let outer_counted_graph = replace(&mut self.counted_graph, counted_graph);
        let node = self.pattern(inner);
        self.graph = outer_graph;
        self.counted_graph = outer_counted_graph;
        node
    }

    pub(super) fn extend(&mut self, inner: Node, var: Var, expression: &Expression) -> Flow<Node> {
        if inner.possible.contains(var) {
            return Err(Halt::NotCovered("BIND of a variable that is bound already"));
        }
        let formula = self.formula(expression, inner.possible)?;
        let is_certain = formula.expression.as_variable().is_some_and(|source| inner.certain.contains(source));
        let node = Node {
            certain: if is_certain { inner.certain.with(var) } else { inner.certain },
            possible: inner.possible.with(var),
            profile: inner.profile.clone().extended(var, &formula),
            kind: NodeKind::Extend(inner.into(), var, formula.into()),
        };
        Ok(if self.given.contains_key(&var) { self.leaf(node, Vec::new()) } else { node })
    }

    fn project(&mut self, inner: &GraphPattern, variables: &[Variable]) -> Flow<Node> {
        let mut visible = FxHashMap::default();
        for variable in variables {
            visible.insert(variable.to_string(), self.variable(variable)?);
        }
        let outer = replace(&mut self.scope, visible);
        let node = self.pattern(inner);
        self.scope = outer;
        node
    }
}

pub(super) fn one_of(var: Var, ids: Vec<TermId>) -> Node {
    Node::values(IdTable::with_len(ids.len()).with(var, ids))
}

pub(super) fn union(left: Node, right: Node) -> Node {
    let certain = left.certain & right.certain;
    let possible = left.possible | right.possible;
    let profile = left.profile.union(&right.profile);
    let mut branches = match left.kind {
        NodeKind::Union(branches) => branches,
        kind => vec![Node { kind, ..left }],
    };
    branches.push(right);
    Node { kind: NodeKind::Union(branches), certain, possible, profile }
}
