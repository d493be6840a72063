//! One file for each operator. Unless it says otherwise, an operator keeps its input's order.

mod accumulator;
mod aggregate;
mod concatenate;
pub mod distinct;
pub mod extend;
pub mod filter;
pub mod group;
pub mod join;
mod matches;
pub mod minus;
pub mod optional;
pub mod order;
pub mod path;
mod probe;
mod ranks;
pub mod scan;
pub mod semi_join;
pub mod slice;
pub mod subquery;
pub mod union;
