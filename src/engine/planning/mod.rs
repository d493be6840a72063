//! From SPARQL's algebra to a pipeline of operators.

mod estimate;
mod explain;
mod lower;
mod lower_expression;
mod node;
mod pipeline;
mod planner;
mod refine;

pub use explain::explain;
pub use lower::Lowering;
pub use node::{Grouping, Node, PathPattern, Place, Route, SortKey};
pub use pipeline::{Branch, Operator, Step, Wanted};

/// The steps that turn one empty row into the node's solutions, or as much of them as is `wanted`.
pub fn plan(node: &Node, wanted: Wanted) -> Vec<Step<'_>> {
    let mut steps = planner::plan(node);
    refine::prune(&mut steps, wanted);
    steps
}
