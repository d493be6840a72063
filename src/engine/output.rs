//! From the last step's batches to results. Only here are their terms decoded.

use super::Flow;
use super::environment::Environment;
use super::planning::{Lowering, Node, Place, Wanted};
use super::table::{IdTable, Repeats};
use super::terms::Terms;
use super::variables::{Var, Vars};
use crate::failure::Failure;
use crate::index::{Cursor, TermId, UNBOUND};
use crate::sparql::algebra;
use crate::term;
use oxigraph::model::{BlankNode, Term, Triple, Variable};
use rustc_hash::{FxHashMap, FxHashSet};
use spareval::{QueryEvaluationError, QueryResults, QuerySolutionIter, QueryTripleIter};
use spargebra::Query;
use spargebra::term::{TermPattern, TriplePattern};
use std::sync::Arc;

pub enum AnswerShape {
    Boolean,
    Rows(Vec<Variable>, Vec<Var>),
    Graph(Template),
}

pub struct Template {
    triples: Vec<[TemplatePart; 3]>,
    /// The triples made so far. `None` where no two rows can make the same.
    made: Option<FxHashSet<[TermId; 3]>>,
    cursors: [Cursor; 3],
}

enum TemplatePart {
    Place(Place),
    /// A new node for each row.
    Blank(BlankNode),
}

impl AnswerShape {
    /// The node that gives a query's rows, and what becomes of them.
    pub fn of(query: &Query, lowering: &mut Lowering<'_>) -> Flow<(Node, Self)> {
        Ok(match query {
            Query::Select { pattern, .. } => {
                let node = lowering.pattern(pattern)?;
                let columns = algebra::columns(pattern);
                let vars = lowering.variables(&columns)?;
                (node, Self::Rows(columns, vars))
            }
            Query::Ask { pattern, .. } => (lowering.pattern(pattern)?.sliced(0, Some(1)), Self::Boolean),
            Query::Construct { pattern, template, .. } => {
                (lowering.pattern(pattern)?, Self::Graph(Template::of(template, lowering)?))
            }
            Query::Describe { pattern, .. } => {
                let (node, triple) = lowering.description(pattern)?;
                let triples = vec![triple.map(|var| TemplatePart::Place(Place::Var(var)))];
                (node, Self::Graph(Template { triples, made: None, cursors: Default::default() }))
            }
        })
    }

    pub fn wanted(&self) -> Wanted {
        let columns = match self {
            Self::Boolean => Vars::default(),
            Self::Rows(_, vars) => vars.iter().copied().collect(),
            Self::Graph(template) => template.triples.iter().flatten().filter_map(TemplatePart::var).collect(),
        };
        Wanted { columns, repeats: Repeats::Listed }
    }

    pub fn results(
        self,
        batches: impl Iterator<Item = Flow<IdTable>> + 'static,
        environment: Arc<Environment>,
    ) -> QueryResults<'static> {
        let mut rows = RowReader { batches, table: IdTable::default(), next: 0 };
        match self {
            Self::Boolean => rows.advance().is_some().into(),
            Self::Rows(names, vars) => {
                let mut cursors: Vec<Cursor> = vars.iter().map(|_| Cursor::default()).collect();
                let next_row = move || {
                    let decode = |row: AnswerRow<'_>| {
                        let cells = vars.iter().zip(&mut cursors);
                        cells.map(|(&var, cursor)| environment.terms.term(row.id(var), cursor)).collect()
                    };
                    Some(rows.advance()?.map(decode))
                };
                QuerySolutionIter::from_tuples(names.into(), std::iter::from_fn(next_row)).into()
            }
            Self::Graph(mut template) => {
                let next_triples = move || {
                    Some(match rows.advance()? {
                        Ok(row) => template.fill_in(row, &environment.terms).into_iter().map(Ok).collect(),
                        Err(error) => vec![Err(error)],
                    })
                };
                QueryTripleIter::new(std::iter::from_fn(next_triples).flatten()).into()
            }
        }
    }
}

struct RowReader<I> {
    batches: I,
    table: IdTable,
    next: usize,
}

#[derive(Clone, Copy)]
struct AnswerRow<'t> {
    table: &'t IdTable,
    at: usize,
}

impl AnswerRow<'_> {
    fn id(self, var: Var) -> TermId {
        self.table.get(var).map_or(UNBOUND, |column| column[self.at])
    }
}

impl<I: Iterator<Item = Flow<IdTable>>> RowReader<I> {
    fn advance(&mut self) -> Option<Result<AnswerRow<'_>, QueryEvaluationError>> {
        while self.next == self.table.len() {
            match self.batches.next()? {
                Ok(table) => {
                    self.table = table;
                    self.next = 0;
                }
                Err(halt) => return Some(Err(QueryEvaluationError::Dataset(Box::new(Failure::from(halt))))),
            }
        }
        self.next += 1;
        Some(Ok(AnswerRow { table: &self.table, at: self.next - 1 }))
    }
}

impl TemplatePart {
    fn var(&self) -> Option<Var> {
        if let Self::Place(place) = self { place.var() } else { None }
    }

    /// `None` for a blank node.
    fn id(&self, row: AnswerRow<'_>) -> Option<TermId> {
        match *self {
            Self::Place(Place::Term(id)) => Some(id),
            Self::Place(Place::Var(var)) => Some(row.id(var)),
            Self::Blank(_) => None,
        }
    }
}

impl Template {
    fn of(patterns: &[TriplePattern], lowering: &mut Lowering<'_>) -> Flow<Self> {
        let mut part = |term: &TermPattern| match term {
            TermPattern::BlankNode(node) => Ok(TemplatePart::Blank(node.clone())),
            other => lowering.place(other).map(TemplatePart::Place),
        };
        let mut triples = Vec::new();
        for triple in patterns {
            triples.push([part(&triple.subject)?, part(&triple.predicate.clone().into())?, part(&triple.object)?]);
        }
        Ok(Self { triples, made: Some(FxHashSet::default()), cursors: Default::default() })
    }

    /// The triples of a row that are complete, well formed and new.
    fn fill_in(&mut self, row: AnswerRow<'_>, terms: &Terms) -> Vec<Triple> {
        let mut blanks = FxHashMap::<&BlankNode, BlankNode>::default();
        let mut triples = Vec::new();
        for triple in &self.triples {
            let ids = triple.each_ref().map(|part| part.id(row));
            if let (Some(made), [Some(subject), Some(predicate), Some(object)]) = (&mut self.made, ids)
                && !made.insert([subject, predicate, object])
            {
                continue;
            }
            let parts = [0, 1, 2].map(|at| match &triple[at] {
                TemplatePart::Blank(label) => Some(Term::from(blanks.entry(label).or_default().clone())),
                TemplatePart::Place(_) => terms.term(ids[at]?, &mut self.cursors[at]),
            });
            if let [Some(subject), Some(predicate), Some(object)] = parts {
                triples.extend(term::triple(subject, predicate, object));
            }
        }
        triples
    }
}
