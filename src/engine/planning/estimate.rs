//! How many rows to expect, from the index's counts and the usual assumption that they are independent.

use super::node::{Formula, PathPattern, PathShape, Place};
use crate::engine::table::IdTable;
use crate::engine::variables::{Var, Vars};
use crate::index::{Direction, GraphView, Statistics};

const FILTER_SELECTIVITY: f64 = 0.3;
/// How many times as many pairs a repeated path is taken to have as one step of it.
const CLOSURE_GROWTH: f64 = 20.0;

#[derive(Clone, Debug)]
pub struct Profile {
    pub rows: f64,
    /// How many rows are made on the way, if nothing narrows it.
    pub work: f64,
    /// How many different values each variable has.
    values: Vec<(Var, f64)>,
}

impl Profile {
    pub fn unit() -> Self {
        Self { rows: 1.0, work: 0.0, values: Vec::new() }
    }

    fn new(rows: f64, values: impl IntoIterator<Item = (Option<Var>, f64)>) -> Self {
        Self {
            rows,
            work: rows,
            values: values.into_iter().filter_map(|(var, count)| Some((var?, count.min(rows).max(1.0)))).collect(),
        }
    }

    pub fn of_table(table: &IdTable) -> Self {
        Self::new(table.len() as f64, table.vars().iter().map(|var| (Some(var), f64::MAX)))
    }

    pub fn of_scan(graph: &GraphView, [subject, predicate, object]: [Place; 3]) -> Self {
        let predicates = if let Place::Term(id) = predicate { vec![id] } else { graph.predicates() };
        let mut sum = Statistics::default();
        for &id in &predicates {
            let all = graph.statistics(id);
            sum.subjects = sum.subjects.max(all.subjects);
            sum.objects += all.objects;
            // The count for a constant is exact, but opening every predicate's columns for it would cost more than it tells.
            sum.triples += match (subject, object, predicate) {
                (Place::Term(_), Place::Term(_), _) => all.triples.min(1),
                (Place::Term(key), _, Place::Term(_)) => graph.most_values(id, Direction::Forward, key),
                (_, Place::Term(key), Place::Term(_)) => graph.most_values(id, Direction::Backward, key),
                (Place::Term(_), ..) | (_, Place::Term(_), _) => all.triples.min(1),
                _ => all.triples,
            };
        }
        let values = [(subject, sum.subjects), (predicate, predicates.len()), (object, sum.objects)];
        Self::new(sum.triples as f64, values.map(|(place, count)| (place.var(), count as f64)))
    }

    /// `nodes` is at least the number of the graph's subjects and objects.
    pub fn of_path(graph: &GraphView, path: &PathPattern, nodes: u32) -> Self {
        let RouteCounts { pairs, starts, ends } = RouteCounts::of(graph, &path.route, nodes.into());
        let share = |place: Place, values: f64| if place.var().is_some() { 1.0 } else { 1.0 / values.max(1.0) };
        Self::new(
            pairs * share(path.subject, starts) * share(path.object, ends),
            [(path.subject.var(), starts), (path.object.var(), ends)],
        )
    }

    fn values_of(&self, var: Var) -> Option<f64> {
        self.values.iter().find(|(known, _)| *known == var).map(|(_, count)| *count)
    }

    pub fn rows_of_join(&self, other: &Self) -> f64 {
        let shared = other.values.iter().filter_map(|&(var, count)| Some(count.max(self.values_of(var)?)));
        shared.fold((self.rows * other.rows).min(1e100), |rows, count| rows / count)
    }

    pub fn join(&self, other: &Self) -> Self {
        let mut values = self.values.clone();
        for &(var, count) in &other.values {
            match values.iter_mut().find(|(known, _)| *known == var) {
                Some((_, known)) => *known = known.min(count),
                None => values.push((var, count)),
            }
        }
        // Guesses that multiply down to nothing would make every later choice look free.
        let rows = self.rows_of_join(other).max(self.rows.min(other.rows).min(1.0));
        // The smaller side leads, and the larger is probed.
        let work = if self.values.is_empty() { other.work } else { self.work.min(other.work) + rows };
        Self { rows, work, values }
    }

    pub fn left_join(&self, other: &Self) -> Self {
        let mut values = self.values.clone();
        values.extend(other.values.iter().filter(|(var, _)| self.values_of(*var).is_none()));
        let rows = self.rows.max(self.rows_of_join(other));
        Self { rows, work: self.work + rows, values }
    }

    pub fn union(&self, other: &Self) -> Self {
        let mut sum = self.left_join(other);
        for (var, count) in &mut sum.values {
            *count = count.max(other.values_of(*var).unwrap_or(0.0));
        }
        Self { rows: self.rows + other.rows, work: self.work + other.work, ..sum }
    }

    pub fn filtered(self) -> Self {
        Self { rows: (self.rows * FILTER_SELECTIVITY).max(self.rows.min(1.0)), ..self }
    }

    pub fn at_most(self, rows: f64) -> Self {
        Self { rows: self.rows.min(rows), ..self }
    }

    /// With a variable that has no more values than what it is computed from.
    pub fn extended(self, var: Var, formula: &Formula) -> Self {
        let is_function = formula.tests.is_empty() && !formula.expression.is_volatile();
        let values = if is_function { self.grouped(formula.vars).rows } else { f64::MAX };
        self.with_values(var, values)
    }

    pub fn with_values(mut self, var: Var, count: f64) -> Self {
        self.values.retain(|(known, _)| *known != var);
        self.values.push((var, count.min(self.rows).max(1.0)));
        self
    }

    /// One row for each combination of these variables.
    pub fn grouped(&self, keys: Vars) -> Self {
        let values: Vec<_> = self.values.iter().copied().filter(|(var, _)| keys.contains(*var)).collect();
        Self {
            rows: values.iter().map(|(_, count)| count).product::<f64>().min(self.rows.max(1.0)),
            work: self.work + self.rows,
            values,
        }
    }
}

struct RouteCounts {
    pairs: f64,
    starts: f64,
    ends: f64,
}

impl RouteCounts {
    fn of(graph: &GraphView, route: &PathShape, nodes: f64) -> Self {
        let of = |route| Self::of(graph, route, nodes);
        match route {
            PathShape::Link(predicate, direction) => {
                let Statistics { triples, subjects, objects } = graph.statistics(*predicate);
                let (starts, ends) =
                    if *direction == Direction::Forward { (subjects, objects) } else { (objects, subjects) };
                Self { pairs: triples as f64, starts: starts as f64, ends: ends as f64 }
            }
            PathShape::Except(..) => {
                let triples: usize = graph.predicates().into_iter().map(|id| graph.statistics(id).triples).sum();
                Self { pairs: triples as f64, starts: nodes, ends: nodes }
            }
            PathShape::Sequence(a, b) => {
                let (a, b) = (of(a), of(b));
                Self { pairs: a.pairs * b.pairs / a.ends.max(b.starts).max(1.0), starts: a.starts, ends: b.ends }
            }
            PathShape::Either(a, b) => {
                let (a, b) = (of(a), of(b));
                Self { pairs: a.pairs + b.pairs, starts: a.starts + b.starts, ends: a.ends + b.ends }
            }
            PathShape::Repeat { route, may_stay, may_go_on } => {
                let once = of(route);
                let staying = if *may_stay { nodes } else { 0.0 };
                let growth = if *may_go_on { CLOSURE_GROWTH } else { 1.0 };
                Self { pairs: once.pairs * growth + staying, starts: once.starts + staying, ends: once.ends + staying }
            }
        }
    }
}
