//! One file for each operator, which opens with what it holds and what it costs. A batch's own size is not counted.
//! Unless it says otherwise, an operator keeps its input's order.

mod aggregate;
mod concatenate;
mod counts;
pub mod describe;
pub mod distinct;
pub mod extend;
pub mod filter;
pub mod graph;
pub mod group;
mod group_apart;
pub mod join;
pub mod key;
mod matches;
pub mod minus;
pub mod optional;
pub mod order;
pub mod path;
pub mod per_row;
mod probe;
mod ranks;
pub mod scan;
pub mod semi_join;
pub mod slice;
pub mod squeeze;
pub mod union;
mod walk;
