//! From the last table to results. Only here are its terms decoded.

use super::Declined;
use super::planning::{Lowering, Place, Wanted};
use super::table::{IdTable, Repeats};
use super::terms::Terms;
use super::variables::{Var, Vars};
use crate::index::{Cursor, TermId, UNBOUND};
use crate::term;
use oxigraph::model::{BlankNode, Term, Variable};
use rustc_hash::{FxHashMap, FxHashSet};
use spareval::{QueryResults, QuerySolutionIter, QueryTripleIter};
use spargebra::term::{TermPattern, TriplePattern};

pub enum AnswerShape {
    Boolean,
    Rows(Vec<Variable>, Vec<Var>),
    Graph(Vec<[Slot; 3]>),
}

pub enum Slot {
    Place(Place),
    /// A new node for each row.
    Blank(BlankNode),
}

impl AnswerShape {
    pub fn rows(lowering: &mut Lowering<'_>, columns: Vec<Variable>) -> Result<Self, Declined> {
        let vars = columns.iter().map(|column| lowering.variable(column)).collect::<Result<_, _>>()?;
        Ok(Self::Rows(columns, vars))
    }

    pub fn graph(lowering: &mut Lowering<'_>, template: &[TriplePattern]) -> Result<Self, Declined> {
        let mut slot = |term: &TermPattern| match term {
            TermPattern::BlankNode(node) => Ok(Slot::Blank(node.clone())),
            other => lowering.place(other).map(Slot::Place),
        };
        let triples = template
            .iter()
            .map(|triple| Ok([slot(&triple.subject)?, slot(&triple.predicate.clone().into())?, slot(&triple.object)?]));
        triples.collect::<Result<_, _>>().map(Self::Graph)
    }

    pub fn wanted(&self) -> Wanted {
        let columns = match self {
            Self::Boolean => Vars::default(),
            Self::Rows(_, vars) => vars.iter().copied().collect(),
            Self::Graph(template) => template
                .iter()
                .flatten()
                .filter_map(|slot| if let Slot::Place(place) = slot { place.var() } else { None })
                .collect(),
        };
        Wanted { columns, repeats: Repeats::Listed }
    }

    pub fn results(self, table: IdTable, terms: Terms) -> QueryResults<'static> {
        let rows = 0..table.len();
        let cell = move |var, row: usize| table.get(var).map_or(UNBOUND, |column| column[row]);
        match self {
            Self::Boolean => (!rows.is_empty()).into(),
            Self::Rows(names, vars) => {
                let mut cursors: Vec<Cursor> = vars.iter().map(|_| Cursor::default()).collect();
                let decode = move |row| {
                    Ok(vars.iter().zip(&mut cursors).map(|(&var, cursor)| terms.term(cell(var, row), cursor)).collect())
                };
                QuerySolutionIter::from_tuples(names.into(), rows.map(decode)).into()
            }
            Self::Graph(template) => {
                let (mut seen, mut cursor) = (FxHashSet::<[TermId; 3]>::default(), Cursor::default());
                let instantiate = move |row| {
                    let id = |slot: &Slot| match *slot {
                        Slot::Place(Place::Term(id)) => id,
                        Slot::Place(Place::Var(var)) => cell(var, row),
                        Slot::Blank(_) => UNBOUND,
                    };
                    let mut blanks = FxHashMap::<&BlankNode, BlankNode>::default();
                    let new = template.iter().filter(|slots| {
                        slots.iter().any(|slot| matches!(slot, Slot::Blank(_))) || seen.insert(slots.each_ref().map(id))
                    });
                    let triples = new.filter_map(|slots| {
                        let [subject, predicate, object] = slots.each_ref().map(|slot| match slot {
                            Slot::Blank(label) => Some(Term::from(blanks.entry(label).or_default().clone())),
                            Slot::Place(_) => terms.term(id(slot), &mut cursor),
                        });
                        term::triple(subject?, predicate?, object?)
                    });
                    triples.map(Ok).collect::<Vec<_>>()
                };
                QueryTripleIter::new(rows.flat_map(instantiate)).into()
            }
        }
    }
}
