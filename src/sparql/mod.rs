//! What both engines and the rewrites share.

pub mod algebra;
pub mod functions;
pub mod order;
pub mod replay;
