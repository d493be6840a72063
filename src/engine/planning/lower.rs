//! From graph patterns to nodes, or to the reason why our operators do not cover them.

use super::estimate::Profile;
use super::node::{Aggregate, Correlated, Grouping, Node, NodeKind, PathPattern, Place, Route, SortKey};
use crate::engine::Declined;
use crate::engine::expression::Expression as Compiled;
use crate::engine::table::IdTable;
use crate::engine::terms::Terms;
use crate::engine::variables::{MOST_VARIABLES, Var, Vars};
use crate::index::{Direction, TermId, UNBOUND};
use crate::sparql::algebra;
use crate::sparql::replay::Replays;
use oxigraph::model::{Term, Variable};
use oxiri::Iri;
use rustc_hash::FxHashMap;
use spargebra::algebra::{
    AggregateExpression, AggregateFunction, Expression, GraphPattern, OrderExpression, PropertyPathExpression,
};
use spargebra::term::{NamedNodePattern, TermPattern};

pub type Lowered<T = Node> = Result<T, Declined>;

pub struct Lowering<'a> {
    pub(super) terms: &'a mut Terms,
    replays: &'a Replays,
    pub(super) base: Option<&'a Iri<String>>,
    pub(super) now: Option<Term>,
    /// The variables, and blank node labels, of the innermost subquery.
    scope: FxHashMap<String, Var>,
    names: Vec<String>,
}

impl<'a> Lowering<'a> {
    pub fn new(terms: &'a mut Terms, replays: &'a Replays, base: Option<&'a Iri<String>>) -> Self {
        Self { terms, replays, base, now: None, scope: FxHashMap::default(), names: Vec::new() }
    }

    pub fn into_names(self) -> Vec<String> {
        self.names
    }

    pub(super) fn fresh(&mut self) -> Lowered<Var> {
        self.names.push(format!("?_{}", self.names.len()));
        Some(self.names.len() - 1).filter(|&var| var < MOST_VARIABLES).ok_or(Declined::NotCovered("so many variables"))
    }

    fn named(&mut self, name: String) -> Lowered<Var> {
        if let Some(&var) = self.scope.get(&name) {
            return Ok(var);
        }
        let var = self.fresh()?;
        // The parser's own variables have long random names.
        if name.len() < 24 {
            self.names[var].clone_from(&name);
        }
        self.scope.insert(name, var);
        Ok(var)
    }

    pub fn variable(&mut self, variable: &Variable) -> Lowered<Var> {
        self.named(variable.to_string())
    }

    fn variables<'v, T: FromIterator<Var>>(&mut self, variables: impl IntoIterator<Item = &'v Variable>) -> Lowered<T> {
        variables.into_iter().map(|variable| self.variable(variable)).collect()
    }

    pub fn place(&mut self, term: &TermPattern) -> Lowered<Place> {
        Ok(match term {
            TermPattern::Variable(variable) => Place::Var(self.variable(variable)?),
            TermPattern::BlankNode(node) => Place::Var(self.named(node.to_string())?),
            TermPattern::NamedNode(iri) => Place::Term(self.terms.intern(iri.clone())),
            TermPattern::Literal(literal) => Place::Term(self.terms.intern(literal.clone())),
            TermPattern::Triple(_) => return Err(Declined::NotCovered("triple terms in patterns")),
        })
    }

    pub fn pattern(&mut self, pattern: &GraphPattern) -> Lowered {
        use GraphPattern as P;
        Ok(match pattern {
            P::Bgp { patterns } => {
                let scans = patterns
                    .iter()
                    .map(|triple| self.leaf([&triple.subject, &triple.predicate.clone().into(), &triple.object], scan));
                Node::join(scans.collect::<Lowered<_>>()?, Vec::new())
            }
            P::Path { subject, path, object } => {
                let route = self.route(path);
                self.leaf([subject, object], |terms, [subject, object]| {
                    let path = PathPattern { subject, route, object };
                    (Profile::of_path(&terms.index, &path), NodeKind::Path(path))
                })?
            }
            P::Values { variables, bindings } => {
                self.values(variables, bindings.len(), |row, at| bindings[row][at].clone().map(Into::into))?
            }
            P::Service { name: NamedNodePattern::NamedNode(name), .. } if let Some(rows) = self.replays.get(name) => {
                self.values(&rows.variables, rows.rows.len(), |row, at| rows.rows[row][at].clone())?
            }
            P::Join { left, right } => Node::join(vec![self.pattern(left)?, self.pattern(right)?], Vec::new()),
            P::LeftJoin { left, right, expression } => {
                let (left, right) = (self.pattern(left)?, self.pattern(right)?);
                let right = self.correlated(left.possible, right, expression.iter().collect())?;
                let (certain, possible, profile) =
                    (left.certain, left.possible | right.node.possible, left.profile.left_join(&right.node.profile));
                Node { kind: NodeKind::Optional(left.into(), right.into()), certain, possible, profile }
            }
            P::Minus { left, right } => {
                let (left, right) = (self.pattern(left)?, self.pattern(right)?);
                self.minus(left, right)?
            }
            P::Union { left, right } => union(self.pattern(left)?, self.pattern(right)?),
            P::Filter { expr, inner } => algebra::conjuncts(expr)
                .into_iter()
                .try_fold(self.pattern(inner)?, |node, condition| self.filter(node, condition))?,
            P::Extend { inner, variable, expression } => {
                let (inner, var) = (self.pattern(inner)?, self.variable(variable)?);
                self.extend(inner, var, expression)?
            }
            P::Project { inner, variables } => self.project(inner, variables)?,
            P::Distinct { inner } | P::Reduced { inner } => {
                let (node, vars): (_, Vars) = (self.pattern(inner)?, self.variables(&algebra::in_scope(inner))?);
                Node {
                    certain: node.certain & vars,
                    possible: node.possible & vars,
                    profile: node.profile.grouped(vars),
                    kind: NodeKind::Distinct(node.into(), vars),
                }
            }
            P::OrderBy { inner, expression } => self.order(inner, expression)?,
            P::Slice { inner, start, length } => {
                let node = self.pattern(inner)?;
                let profile = node.profile.clone().at_most(length.map_or(f64::MAX, |length| length as f64));
                Node {
                    certain: node.certain,
                    possible: node.possible,
                    profile,
                    kind: NodeKind::Slice(node.into(), *start, *length),
                }
            }
            P::Group { inner, variables, aggregates } => self.group(inner, variables, aggregates)?,
            P::Graph { .. } => return Err(Declined::NotCovered("GRAPH")),
            P::Lateral { .. } => return Err(Declined::NotCovered("LATERAL")),
            P::Service { .. } => return Err(Declined::NotCovered("SERVICE")),
        })
    }

    /// A variable that stands twice gets a second name, and a filter that the two agree.
    fn leaf<const N: usize>(
        &mut self,
        terms: [&TermPattern; N],
        make: impl FnOnce(&Terms, [Place; N]) -> (Profile, NodeKind),
    ) -> Lowered {
        let (mut places, mut filters) = ([Place::Term(UNBOUND); N], Vec::new());
        for (at, term) in terms.into_iter().enumerate() {
            places[at] = self.place(term)?;
            if let Some(var) = places[at].var().filter(|_| places[..at].contains(&places[at])) {
                let twin = self.fresh()?;
                places[at] = Place::Var(twin);
                filters.push(Compiled::same_term(var, twin).into());
            }
        }
        let (vars, (profile, kind)) =
            (places.iter().filter_map(|place| place.var()).collect(), make(self.terms, places));
        Ok(Node::join(vec![Node { kind, certain: vars, possible: vars, profile }], filters))
    }

    fn route(&mut self, path: &PropertyPathExpression) -> Route {
        use PropertyPathExpression as P;
        let mut repeat =
            |inner, may_stay, may_go_on| Route::Repeat { route: self.route(inner).into(), may_stay, may_go_on };
        match path {
            P::ZeroOrMore(inner) => repeat(inner, true, true),
            P::OneOrMore(inner) => repeat(inner, false, true),
            P::ZeroOrOne(inner) => repeat(inner, true, false),
            P::NamedNode(iri) => Route::Link(self.terms.intern(iri.clone()), Direction::Forward),
            P::Reverse(inner) => self.route(inner).reversed(),
            P::Sequence(a, b) => Route::Sequence(self.route(a).into(), self.route(b).into()),
            P::Alternative(a, b) => Route::Either(self.route(a).into(), self.route(b).into()),
            P::NegatedPropertySet(iris) => {
                Route::Except(iris.iter().map(|iri| self.terms.intern(iri.clone())).collect(), Direction::Forward)
            }
        }
    }

    fn values(&mut self, variables: &[Variable], len: usize, cell: impl Fn(usize, usize) -> Option<Term>) -> Lowered {
        let mut table = IdTable::with_len(len);
        for (at, variable) in variables.iter().enumerate() {
            let column = (0..len).map(|row| cell(row, at).map_or(UNBOUND, |term| self.terms.intern(term))).collect();
            table = table.with(self.variable(variable)?, column);
        }
        Ok(constant(table))
    }

    /// Where both sides always bind what they share, MINUS is NOT EXISTS.
    fn minus(&mut self, left: Node, right: Node) -> Lowered {
        let shared = left.possible & right.possible;
        Ok(if shared.is_empty() {
            left
        } else if shared.is_subset(left.certain & right.certain) {
            let (mark, test) = (self.fresh()?, Correlated { node: right, conditions: Vec::new(), row: self.fresh()? });
            // Variables of the right side alone are its own, even if a pattern beside this one has them too.
            let vars = test.vars();
            let filter = super::node::Formula { tests: vec![(mark, test)], expression: Compiled::negation(mark), vars };
            Node::join(vec![left], vec![filter])
        } else {
            Node {
                certain: left.certain,
                possible: left.possible,
                profile: left.profile.clone(),
                kind: NodeKind::Minus(left.into(), right.into()),
            }
        })
    }

    fn filter(&mut self, node: Node, condition: &Expression) -> Lowered {
        let filter = self.formula(condition, node.possible)?;
        // Asking that a variable be one of a few IRIs or strings is a join, which can start from them.
        Ok(match filter.expression.as_membership().filter(|(var, _)| node.certain.contains(*var)) {
            Some((var, ids)) => narrowed(node, var, ids),
            None if filter.expression.is_true() => node,
            None => node.filtered(filter),
        })
    }

    fn extend(&mut self, inner: Node, var: Var, expression: &Expression) -> Lowered {
        if inner.possible.contains(var) {
            return Err(Declined::NotCovered("BIND of a variable that is bound already"));
        }
        let formula = self.formula(expression, inner.possible)?;
        let is_certain = formula.expression.as_variable().is_some_and(|source| inner.certain.contains(source));
        let certain = if is_certain { inner.certain.with(var) } else { inner.certain };
        Ok(Node {
            certain,
            possible: inner.possible.with(var),
            profile: inner.profile.clone().extended(var),
            kind: NodeKind::Extend(inner.into(), var, formula.into()),
        })
    }

    /// The variable that holds an expression's value, which `node` is extended with unless it is one already.
    fn computed(&mut self, node: Node, expression: &Expression) -> Lowered<(Node, Var)> {
        if let Expression::Variable(variable) = expression {
            return Ok((node, self.variable(variable)?));
        }
        let var = self.fresh()?;
        Ok((self.extend(node, var, expression)?, var))
    }

    fn project(&mut self, inner: &GraphPattern, variables: &[Variable]) -> Lowered {
        let visible = variables
            .iter()
            .map(|variable| Ok((variable.to_string(), self.variable(variable)?)))
            .collect::<Lowered<_>>()?;
        let outer = std::mem::replace(&mut self.scope, visible);
        let node = self.pattern(inner);
        self.scope = outer;
        node
    }

    fn order(&mut self, inner: &GraphPattern, expressions: &[OrderExpression]) -> Lowered {
        let (mut node, mut keys) = (self.pattern(inner)?, Vec::new());
        for key in expressions {
            let (OrderExpression::Asc(expression) | OrderExpression::Desc(expression)) = key;
            let var;
            (node, var) = self.computed(node, expression)?;
            keys.push(SortKey { var, descending: matches!(key, OrderExpression::Desc(_)) });
        }
        Ok(Node {
            certain: node.certain,
            possible: node.possible,
            profile: node.profile.clone(),
            kind: NodeKind::Order(node.into(), keys),
        })
    }

    fn group(
        &mut self,
        inner: &GraphPattern,
        variables: &[Variable],
        expressions: &[(Variable, AggregateExpression)],
    ) -> Lowered {
        let (mut node, keys): (_, Vec<_>) = (self.pattern(inner)?, self.variables(variables)?);
        let key_set: Vars = keys.iter().copied().collect();
        let (mut certain, mut possible, mut profile) =
            (node.certain & key_set, node.possible & key_set, node.profile.grouped(key_set));
        let mut aggregates = Vec::new();
        for (variable, expression) in expressions {
            let (function, input, distinct) = match expression {
                AggregateExpression::CountSolutions { distinct } => (
                    AggregateFunction::Count,
                    None,
                    distinct.then(|| self.variables(&algebra::in_scope(inner))).transpose()?,
                ),
                AggregateExpression::FunctionCall { name: AggregateFunction::Custom(_), .. } => {
                    return Err(Declined::NotCovered("custom aggregates"));
                }
                AggregateExpression::FunctionCall { name, expr, distinct } => {
                    let input;
                    (node, input) = self.computed(node, expr)?;
                    // Counting what is always bound is counting rows, which needs no column.
                    let counts_rows = *name == AggregateFunction::Count && node.certain.contains(input);
                    (name.clone(), (!counts_rows).then_some(input), distinct.then(|| Vars::default().with(input)))
                }
            };
            let var = self.variable(variable)?;
            certain = if function == AggregateFunction::Count { certain.with(var) } else { certain };
            (possible, profile) = (possible.with(var), profile.extended(var));
            aggregates.push(Aggregate { var, function, input, distinct });
        }
        Ok(Node { kind: NodeKind::Group(node.into(), Grouping { keys, aggregates }), certain, possible, profile })
    }
}

fn scan(terms: &Terms, places: [Place; 3]) -> (Profile, NodeKind) {
    (Profile::of_scan(&terms.index, places), NodeKind::Scan(places))
}

fn constant(table: IdTable) -> Node {
    let certain = table.columns().filter(|(_, column)| !column.contains(&UNBOUND)).map(|(var, _)| var).collect();
    Node { certain, possible: table.vars(), profile: Profile::of_table(&table), kind: NodeKind::Values(table) }
}

fn narrowed(node: Node, var: Var, ids: &[TermId]) -> Node {
    Node::join(vec![constant(IdTable::with_len(ids.len()).with(var, ids.to_vec())), node], Vec::new())
}

fn union(left: Node, right: Node) -> Node {
    let (certain, possible, profile) =
        (left.certain & right.certain, left.possible | right.possible, left.profile.union(&right.profile));
    let mut branches = match left.kind {
        NodeKind::Union(branches) => branches,
        kind => vec![Node { kind, ..left }],
    };
    branches.push(right);
    Node { kind: NodeKind::Union(branches), certain, possible, profile }
}
