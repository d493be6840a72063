//! What both engines and the rewrites share.

pub mod algebra;
pub mod calendar;
pub mod functions;
pub mod number;
pub mod order;
pub mod replace;
pub mod replay;
