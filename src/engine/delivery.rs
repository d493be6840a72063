//! From a query to its results. Most answers are complete before their first row is read. A very long one is made by a
//! thread of its own while it is read, so that it is never held whole.

use super::environment::Environment;
use super::execution::{Execution, until_enough};
use super::holder::{Holder, Pile};
use super::output::AnswerShape;
use super::planning::{self, Lowering, Node, Step};
use super::sharing::fill;
use super::table::IdTable;
use super::{Flow, Halt};
use crate::index::Index;
use spareval::QueryResults;
use spargebra::Query;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;

/// As much as a worker's own thread has. Only the pages that a query reaches are ever used.
const STACK_BYTES: usize = 256 << 20;

pub struct Evaluation {
    pub results: Flow<QueryResults<'static>>,
    /// With what each step did. Empty unless it was asked for and the query has run.
    pub plan: String,
}

pub fn evaluate(environment: Environment, query: &Query) -> Evaluation {
    let mut plan = String::new();
    let results = results(Arc::new(environment), query, &mut plan);
    Evaluation { results, plan }
}

fn results(environment: Arc<Environment>, query: &Query, plan: &mut String) -> Flow<QueryResults<'static>> {
    let index = &environment.terms.index;
    let mut lowering = Lowering::new(&environment);
    let (node, shape) = AnswerShape::of(query, &mut lowering)?;
    let steps = planning::plan(&node, shape.wanted());

    // What a step holds anyway is not worth making twice.
    let most_cells = if Step::holds_answer(&steps) { usize::MAX } else { environment.spare_cells() };
    let mut answer = ShortAnswer { pile: Pile::default(), most_cells };
    let is_long = until_enough(|| fill(Execution::new(&environment), &steps, &IdTable::unit(), &mut answer));
    if environment.allowance.explain {
        *plan = planning::explain(&steps, &lowering.into_names(), &environment.terms);
        if is_long == Ok(true) {
            plan.push_str("The answer is long, and these figures cover only its beginning.\n");
        }
    }
    let is_long = is_long?;
    // Rows are decoded while they are sent, when it is too late to fall back.
    if is_long {
        index.check_whole().map_err(|_| Halt::Damaged)?;
        drop(steps);
        let batches = produce(environment.clone(), node, &shape)?;
        return Ok(shape.results(batches.into_iter(), environment));
    }
    check_terms(index, &answer.pile.tables)?;
    Ok(shape.results(answer.pile.tables.into_iter().map(Ok), environment))
}

fn check_terms(index: &Index, tables: &[IdTable]) -> Flow {
    for (_, column) in tables.iter().flat_map(IdTable::columns) {
        for &id in column {
            index.touch(id);
        }
    }
    index.check().map_err(|_| Halt::Damaged)
}

/// The thread ends when the batches are no longer read.
fn produce(environment: Arc<Environment>, node: Node, shape: &AnswerShape) -> Flow<Receiver<Flow<IdTable>>> {
    let (sender, receiver) = sync_channel(2);
    let wanted = shape.wanted();
    let work = move || {
        let send = &mut |table| sender.send(Ok(table)).map_err(|_| Halt::Enough);
        let run = || Execution::new(&environment).run(&planning::plan(&node, wanted), &IdTable::unit(), send);
        // A panic must not pass for the end of the answer.
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run));
        if let Err(halt) = outcome.unwrap_or(Err(Halt::NotCovered("this query, through a fault of ours"))) {
            let _ = sender.send(Err(halt));
        }
    };
    let spawned = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
    spawned.map(|_| receiver).map_err(|_| Halt::NotCovered("a long answer, where no thread can be started"))
}

struct ShortAnswer {
    pile: Pile,
    most_cells: usize,
}

impl Holder for ShortAnswer {
    fn empty(&self) -> Self {
        Self { pile: Pile::default(), most_cells: self.most_cells }
    }

    fn add(&mut self, table: IdTable) -> Flow {
        self.pile.push(table);
        if self.pile.cells > self.most_cells { Err(Halt::Enough) } else { Ok(()) }
    }

    fn absorb(&mut self, later: Self) -> Flow {
        later.pile.tables.into_iter().try_for_each(|table| self.add(table))
    }
}
