//! From SPARQL's algebra to a pipeline of operators.

mod equality;
mod estimate;
mod explain;
mod join_order;
mod lower;
mod lower_expression;
mod lower_modifiers;
mod node;
mod pipeline;
mod planner;
mod refine;
mod rewrite;

pub use explain::explain;
pub use lower::Lowering;
pub use node::{
    Aggregate, GraphChoice, Grouping, Node, PathPattern, PathShape, Place, RowPattern, ScanPattern, SortKey,
};
pub use pipeline::{Branch, Operator, Scan, Side, Step, Wanted};

/// The steps that turn one empty row into the node's solutions, or as much of them as is `wanted`.
pub fn plan(node: &Node, wanted: Wanted) -> Vec<Step<'_>> {
    let mut steps = planner::plan(node);
    refine::refine(&mut steps, wanted);
    steps
}

#[cfg(test)]
mod tests;
