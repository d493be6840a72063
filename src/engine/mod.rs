//! What the answer is, fast: general operators over columns of term ids from the read index.
//!
//! A query is *lowered* to a tree of nodes, *planned* into a pipeline of steps, and *executed* by pushing batches of rows
//! through the steps. The little that cannot be lowered is declined, and oxigraph answers instead.

mod classes;
mod delivery;
mod environment;
mod execution;
mod expression;
mod holder;
mod operators;
mod output;
mod planning;
mod sharing;
mod stretches;
mod table;
mod terms;
mod variables;

use crate::failure::{Cause, Failure};

pub use delivery::{Evaluation, evaluate};
pub use environment::{Allowance, Environment, needs_empty_graphs};

/// Why rows stop flowing before their end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    /// Whoever asked for this catches it again, so it never leaves the engine.
    #[error("no more rows are wanted")]
    Enough,
    #[error("the time is up")]
    OutOfTime,
    #[error("a group has more solutions than an integer can count")]
    Uncountable,
    #[error("the read index is missing or damaged")]
    Damaged,
    #[error("our operators do not cover {0}")]
    NotCovered(&'static str),
}

impl From<Halt> for Failure {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::OutOfTime => Cause::Timeout,
            Halt::Uncountable => Cause::TooHeavy,
            Halt::Enough | Halt::Damaged | Halt::NotCovered(_) => Cause::Internal,
        }
        .because(halt)
    }
}

type Flow<T = ()> = Result<T, Halt>;

#[cfg(test)]
mod tests;
